//! The handshake with the server's model in the agent's place.

use ctx_pages::text::{clip, one_line};
use ctx_pages::{Edit, Page, PagePath, PageType, check_content, purge};
use ctx_redact::redact;
use ctx_store::Viewer;
use ctx_store::buffers::Record;
use ctx_sync::wire::{DistillReply, DistillRequest};
use ctx_sync::{HttpRemote, Progress};
use jiff::Timestamp;

use super::{Caller, Material, Offer, PUSH_WINDOW, Pause, Session, conclusions, link_source, pause};
use crate::push::{Push, Pushed};
use crate::write::page_path;
use crate::{Error, Project, Result};

const SESSIONS_LISTED: usize = 10;

pub enum Fallback {
    /// The push has no concept or analysis page.
    NoConclusions,
    NoSession,
    Ready(Box<Distillation>),
}

/// A session whose reasoning is to go with a push.
pub struct Distillation {
    pub server: HttpRemote,
    pub session: Session,
    pub source: PagePath,
    tags: Vec<String>,
    /// An earlier push got the page and then failed, so no turn need be sent again.
    pub is_written: bool,
}

impl Project {
    /// Chooses the session to distil for `push`: the named one, else the latest. Sends nothing.
    pub fn plan_fallback(&self, push: &Push, named: Option<&str>) -> Result<Fallback> {
        let server = match self.server() {
            Err(Error::NeedsServer) => return Err(Error::FallbackOnGit),
            server => server?,
        };
        let caller = Caller { viewer: &Viewer::Process(String::new()), agent: None };
        let Some(first) = conclusions(push).into_iter().next() else { return Ok(Fallback::NoConclusions) };
        let Some(material) = self.material(named, caller, PUSH_WINDOW)? else {
            return Ok(Fallback::NoSession);
        };
        let written = self.unfinished(&material)?.map(|(_, source)| source);
        let written = written.filter(|source| push.text(source).is_some());
        let Pause { suggested_slug, tags, material, .. } = pause(push, &first, material);
        let session = match material {
            Material::One(session) => session,
            Material::Several(sessions) => {
                let ids: Vec<_> =
                    sessions.iter().take(SESSIONS_LISTED).map(|one| one.id.to_string()).collect();
                return Err(Error::SeveralSessions(ids.join(", ")));
            }
        };
        let is_written = written.is_some();
        let source = written.map_or_else(|| page_path(&suggested_slug, PageType::Source), Ok)?;
        Ok(Fallback::Ready(Box::new(Distillation { server, session, source, tags, is_written })))
    }

    /// Has the server write the source page, links it, pushes, and only then archives the turns.
    pub fn push_distilled(
        &self,
        mut push: Push,
        distillation: Distillation,
        message: Option<&str>,
        progress: Progress,
    ) -> Result<Pushed> {
        let Distillation { server, session, source, tags, is_written } = distillation;
        push.ask_for_purges()?;
        if !is_written {
            let reply = server.distill(&request(&push, &session)).map_err(Error::NotDistilled)?;
            let text = self.source_page(&source, reply, tags);
            check_content(&text).map_err(|cause| Error::Content { path: source.clone(), cause })?;
            push.engine.put(&source, &text)?;
            // No agent was shown these turns, so none may claim them as the ones that it distilled.
            let offer = Offer::new(&session, &Viewer::Session(String::new()));
            self.keep_offer(&session.id, Offer { source: Some(source.clone()), ..offer })?;
        }
        link_source(&mut push, source)?;
        let pushed = push.send(message, "ctx", progress)?;
        if pushed.is_complete() {
            self.close_offer(&session.id, session.reach)?;
        }
        Ok(pushed)
    }

    fn source_page(&self, path: &PagePath, reply: DistillReply, tags: Vec<String>) -> String {
        let (now, body) = (Timestamp::now(), redact(&reply.body));
        let given = Page::parse(&body);
        let edit = Edit {
            // The empty line keeps a rule at the top from being read as more frontmatter.
            body: Some(format!("\n{}", given.body().trim_start())),
            agent: Some(format!("server model {}", clip(&one_line(&reply.model), 100))),
            reasoning_summary: given.meta().reasoning_summary,
            tags: Some(tags),
            ..Edit::default()
        };
        let mut page = Page::new(path, &self.stamp().author, now);
        page.apply(path, &edit, now);
        page.render()
    }
}

/// The turns as the server gets them. A buffer that Contexo wrote was never redacted.
fn request(push: &Push, session: &Session) -> DistillRequest {
    let clean = |text: &String| redact(&purge::scrub(push.engine.purges(), text)).into_owned();
    let line = |record: &Record| {
        let sent = Record {
            ts: record.ts,
            turn: record.turn,
            user: clean(&record.user),
            assistant: clean(&record.assistant),
            tools: record.tools.iter().map(clean).collect(),
            truncated: record.truncated.clone(),
            ..Record::default()
        };
        format!("{}\n", serde_json::json!(sent))
    };
    DistillRequest {
        session_id: session.id.to_string(),
        buffer: Some(session.records.iter().map(line).collect()),
        page_slugs: conclusions(push).iter().map(|path| path.slug.to_string()).collect(),
    }
}
