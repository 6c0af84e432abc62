//! The routes under one repo.

use ctx_pages::purge::Purge;
use ctx_pages::{PagePath, Sha, ShaPrefix};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::http::Method;

use super::{Result, Server};
use crate::wire::{
    Activity, Commit, Commits, Diff, DistillReply, DistillRequest, Evolution, Invite, Invites, Member,
    Members, MintedInvite, NewInvite, NewRole, PullQuery, PullReply, PurgeReply, PurgeRequest, Purges,
    PushReply, PushRequest, RepoId, Role,
};
use crate::{Remote, RemoteHistory};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub struct HttpRemote {
    server: Server,
    repo: RepoId,
}

impl HttpRemote {
    pub fn new(server: Server, repo: RepoId) -> HttpRemote {
        HttpRemote { server, repo }
    }

    pub fn repo(&self) -> &RepoId {
        &self.repo
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    /// The page's current text, if it has one.
    pub fn current(&self, path: &PagePath) -> Result<Option<String>> {
        self.markdown(&self.page_route("pages", path))
    }

    pub fn activity(&self, limit: usize) -> Result<Activity> {
        self.server.get(&self.route(&format!("activity?limit={limit}")))
    }

    pub fn mint_invite(&self, wanted: &NewInvite) -> Result<MintedInvite> {
        self.server.post(&self.route("invite-keys"), wanted)
    }

    pub fn invites(&self) -> Result<Vec<Invite>> {
        Ok(self.server.get::<Invites>(&self.route("invite-keys"))?.keys)
    }

    pub fn revoke_invite(&self, id: &str) -> Result<()> {
        self.server.delete(&self.route(&format!("invite-keys/{}", escaped(id))))
    }

    pub fn members(&self) -> Result<Vec<Member>> {
        Ok(self.server.get::<Members>(&self.route("members"))?.members)
    }

    pub fn remove_member(&self, user_id: &str) -> Result<()> {
        self.server.delete(&self.route(&format!("members/{}", escaped(user_id))))
    }

    /// `who` is a user id or an e-mail address.
    pub fn set_role(&self, who: &str, role: Role) -> Result<Member> {
        self.server.post(&self.route(&format!("members/{}/role", escaped(who))), &NewRole { role })
    }

    pub fn purge(&self, secret: &str, dry_run: bool) -> Result<PurgeReply> {
        self.server
            .patient()
            .post(&self.route("purges"), &PurgeRequest { secret: secret.to_owned(), dry_run })
    }

    pub fn distill(&self, request: &DistillRequest) -> Result<DistillReply> {
        self.server.patient().post(&self.route("sync/distill"), request)
    }

    fn markdown(&self, route: &str) -> Result<Option<String>> {
        let answer = self.server.call(Method::GET, route, Vec::new())?;
        if answer.status == 404 {
            return Ok(None);
        }
        String::from_utf8(self.server.checked(answer)?)
            .map(Some)
            .map_err(|error| self.server.nonsense(&error))
    }

    fn route(&self, rest: &str) -> String {
        format!("repos/{}/{rest}", self.repo)
    }

    fn page_route(&self, verb: &str, path: &PagePath) -> String {
        self.route(&format!("{verb}/{}/{}.md", path.kind.folder(), escaped(path.slug.as_str())))
    }
}

pub(super) fn escaped(segment: &str) -> String {
    utf8_percent_encode(segment, ESCAPED).to_string()
}

impl Remote for HttpRemote {
    fn id(&self) -> String {
        format!("{}/v1/repos/{}", self.server.url, self.repo)
    }

    fn push(&self, request: &PushRequest) -> Result<PushReply> {
        let answer = self.server.post_unchecked(&self.route("sync/push"), request)?;
        if matches!(answer.status, 400 | 409)
            && let Ok(reply) = serde_json::from_slice(&answer.body)
        {
            return Ok(reply);
        }
        self.server.parse(&self.server.checked(answer)?)
    }

    fn pull(&self, query: &PullQuery) -> Result<PullReply> {
        let digits = |sha: Option<Sha>| sha.map(|sha| sha.to_string());
        let parameters = [
            ("since", digits(query.since)),
            ("known_head", digits(query.known_head)),
            ("limit", query.limit.map(|limit| limit.to_string())),
            ("after", query.after.as_deref().map(escaped)),
            ("known_purge", query.known_purge.as_deref().map(escaped)),
        ];
        let given: Vec<_> = parameters
            .iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", value.as_ref()?)))
            .collect();
        match self.server.get(&self.route(&format!("sync/pull?{}", given.join("&")))) {
            // This is how Contexo's server answers a cursor that it has lost.
            Err(error) if error.status() == Some(500) && query.since.is_some() => Ok(PullReply {
                reset: true,
                ..self.pull(&PullQuery { since: None, known_head: None, after: None, ..query.clone() })?
            }),
            reply => reply,
        }
    }

    fn history(&self, path: &PagePath, limit: usize) -> Result<Vec<Commit>> {
        match self.server.get::<Commits>(&format!("{}?limit={limit}", self.page_route("history", path))) {
            Err(error) if error.status() == Some(404) => Ok(Vec::new()),
            reply => Ok(reply?.commits),
        }
    }

    fn version(&self, path: &PagePath, sha: &ShaPrefix) -> Result<Option<String>> {
        self.markdown(&self.page_route(&format!("versions/{}", sha.as_str()), path))
    }

    fn purges(&self, known: &str) -> Result<Vec<Purge>> {
        let route = self.route(&format!("purges?known={}", escaped(known)));
        match self.server.get::<Purges>(&route) {
            // The repo is yet to be created, or the server is Contexo's.
            Err(error) if error.status() == Some(404) => Ok(Vec::new()),
            reply => Ok(reply?.purges),
        }
    }
}

impl RemoteHistory for HttpRemote {
    fn name(&self) -> String {
        self.repo.to_string()
    }

    fn timeline(&self, limit: usize) -> Result<Vec<Commit>> {
        Ok(self.server.get::<Commits>(&self.route(&format!("timeline?limit={limit}")))?.commits)
    }

    fn diff(
        &self,
        path: &PagePath,
        from: Option<&ShaPrefix>,
        to: Option<&ShaPrefix>,
        blame: bool,
    ) -> Result<Diff> {
        let [from, to] = [from, to].map(|sha| sha.map_or("", ShaPrefix::as_str));
        self.server.get(&format!("{}?from={from}&to={to}&blame={blame}", self.page_route("diff", path)))
    }

    fn evolution(&self, path: &PagePath, limit: usize, blame: bool) -> Result<Evolution> {
        self.server.get(&format!("{}?limit={limit}&blame={blame}", self.page_route("evolution", path)))
    }
}
