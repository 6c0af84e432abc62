//! Takes a secret out of everything that a repo has stored.
//!
//! Versions are rewritten where they lie and commits keep their ids, so no client has to start over.
//! Rows are searched here and not in SQL, since a database may log a statement's parameters.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use ctx_pages::purge::{self, Purge, Secret};
use ctx_pages::{ContentHash, PagePath};
use ctx_sync::wire::{EventDetail, PurgeReply, RepoId};

use super::activity::Action;
use super::commits::Seq;
use super::{Repo, an_owner, read_repo_id};
use crate::Result;
use crate::db::{Row, Sql, converted, params};
use crate::error::Refusal;
use crate::secret::new_id;

/// Every push is searched once for each length, and every client keeps them all.
const MAX_FINGERPRINTS: usize = 1000;

/// Where a secret is. History is searched on a snapshot, so that writers wait only for what came after it.
pub struct Sightings {
    purge: Purge,
    /// The last commit and event that were searched.
    head: Seq,
    last_event: i64,
    versions: Vec<(PagePath, Seq)>,
    messages: Vec<(Seq, String)>,
    events: Vec<(i64, String)>,
    labels: Vec<(String, String)>,
    names: BTreeSet<PagePath>,
}

impl Sightings {
    pub fn summary(&self) -> PurgeReply {
        let paths: BTreeSet<_> = self.versions.iter().map(|(path, _)| path).collect();
        let clean = |path: &PagePath| self.scrub(&path.to_string()).unwrap_or_else(|| path.to_string());
        PurgeReply {
            paths: paths.into_iter().map(clean).collect(),
            versions: self.versions.len(),
            notes: self.messages.len() + self.events.len() + self.labels.len(),
            names: self.names.len(),
            caveat: None,
        }
    }

    /// `None` if `text` does not have the secret.
    fn scrub(&self, text: &str) -> Option<String> {
        let purges = std::slice::from_ref(&self.purge);
        purge::find(purges, text).map(|_| purge::scrub(purges, text).into_owned())
    }
}

impl Repo<'_> {
    /// Oldest first.
    pub fn purges(&self) -> Result<Vec<Purge>> {
        self.sql.all("SELECT purge FROM purges WHERE repo = ?1 ORDER BY seq", params![self.key], read_purge)
    }

    /// `purges`, or none for a client that knows the latest or has not asked.
    pub fn purges_unless(&self, known: Option<&str>) -> Result<Vec<Purge>> {
        let query = "SELECT purge FROM purges WHERE repo = ?1 ORDER BY seq DESC LIMIT 1";
        let latest = self.sql.first(query, params![self.key], read_purge)?;
        if purge::are_news(latest.as_slice(), known) { self.purges() } else { Ok(Vec::new()) }
    }

    pub fn seek(&self, secret: &Secret) -> Result<Sightings> {
        self.seek_by_fingerprint(Purge::new(new_id()? + &new_id()?, secret))
    }

    fn seek_by_fingerprint(&self, purge: Purge) -> Result<Sightings> {
        self.require_owner()?;
        let (versions, messages, events, labels, names) = Default::default();
        let mut found =
            Sightings { purge, head: 0, last_event: 0, versions, messages, events, labels, names };
        self.seek_further(&mut found).map(|()| found)
    }

    /// Replaces the secret wherever it is, and refuses it from now on.
    pub fn purge(&self, mut found: Sightings) -> Result<PurgeReply> {
        self.require_owner()?;
        let earlier = self.purges()?;
        if earlier.iter().chain([&found.purge]).map(|purge| purge.fingerprints.len()).sum::<usize>()
            > MAX_FINGERPRINTS
        {
            return Err(Refusal::TooManyPurges(MAX_FINGERPRINTS).into());
        }
        // Another purge may have changed the rows that were seen, and their old text must not come back.
        let rescrub = |text: &str| purge::scrub(&earlier, text).into_owned();
        self.seek_further(&mut found)?;
        let mut live = Vec::new();
        for (path, seq) in &found.versions {
            live.extend(self.rewrite_version(&found, path, *seq)?.map(|text| (path.clone(), text)));
        }
        for (seq, text) in &found.messages {
            let statement = "UPDATE commits SET message = ?3 WHERE repo = ?1 AND seq = ?2";
            self.sql.queue(statement, params![self.key, *seq, rescrub(text)])?;
        }
        for (seq, json) in &found.events {
            let statement = "UPDATE events SET detail = ?3 WHERE repo = ?1 AND seq = ?2";
            self.sql.queue(statement, params![self.key, *seq, scrub_event(json, rescrub)])?;
        }
        for (id, text) in &found.labels {
            self.sql.queue("UPDATE invites SET label = ?2 WHERE id = ?1", params![id, text])?;
        }
        let reply = found.summary();
        self.sql.run(
            "INSERT INTO purges (repo, seq, purge, is_erased) VALUES (?1, ?2, ?3, ?4)",
            params![
                self.key,
                earlier.len() as i64 + 1,
                serde_json::json!(found.purge).to_string(),
                reply.versions + reply.notes == 0
            ],
        )?;
        // A client that knows nothing of purges then pulls the clean pages over its own.
        self.commit_again("Purge a secret", live)?;
        self.record(Action::Purge, EventDetail { count: Some(reply.versions), ..EventDetail::default() })?;
        Ok(reply)
    }

    /// The latest purge whose text may still be in the database's free space.
    pub fn unerased_purge(&self) -> Result<Option<i64>> {
        self.sql.one(
            "SELECT max(seq) FROM purges WHERE repo = ?1 AND is_erased = 0",
            params![self.key],
            |row| row.get(0),
        )
    }

    pub fn mark_erased(&self, through: i64) -> Result<()> {
        self.sql.queue(
            "UPDATE purges SET is_erased = 1 WHERE repo = ?1 AND seq <= ?2",
            params![self.key, through],
        )
    }

    fn seek_further(&self, found: &mut Sightings) -> Result<()> {
        let sql = self.sql.without_deadline()?;
        let (searched, last_event) = (found.head, found.last_event);
        let head = self.latest_commit()?.map_or(0, |(seq, _)| seq);
        // Every path that a later commit changed has its latest version later too.
        let versions = "SELECT versions.path, versions.seq, text FROM pages
             CROSS JOIN versions ON (versions.repo = ?1 AND versions.path = pages.path AND versions.seq > ?2)
             WHERE pages.repo = ?1 AND pages.seq > ?2";
        sql.scan(versions, params![self.key, searched], |row| {
            let path: PagePath = converted(row, "path", |path: String| path.parse())?;
            found.names.extend(found.scrub(path.slug.as_str()).map(|_| path.clone()));
            if row.get::<_, Option<String>>("text")?.is_some_and(|text| found.scrub(&text).is_some()) {
                found.versions.push((path, row.get("seq")?));
            }
            Ok(ControlFlow::<()>::Continue(()))
        })?;
        sql.scan(
            "SELECT seq, message FROM commits WHERE repo = ?1 AND seq > ?2",
            params![self.key, searched],
            |row| {
                let seq = row.get("seq")?;
                found.messages.extend(found.scrub(&row.get::<_, String>("message")?).map(|text| (seq, text)));
                Ok(ControlFlow::<()>::Continue(()))
            },
        )?;
        sql.scan(
            "SELECT seq, detail FROM events WHERE repo = ?1 AND seq > ?2",
            params![self.key, last_event],
            |row| {
                let (seq, json): (i64, String) = (row.get("seq")?, row.get("detail")?);
                let clean = scrub_event(&json, |text| found.scrub(text).unwrap_or_else(|| text.to_owned()));
                found.events.extend((clean != json).then_some((seq, clean)));
                found.last_event = found.last_event.max(seq);
                Ok(ControlFlow::<()>::Continue(()))
            },
        )?;
        let labels: Vec<(String, String)> =
            sql.all("SELECT id, label FROM invites WHERE repo = ?1", params![self.key], |row| {
                Ok((row.get(0)?, row.get(1)?))
            })?;
        found.labels =
            labels.into_iter().filter_map(|(id, label)| Some((id, found.scrub(&label)?))).collect();
        found.head = head;
        Ok(())
    }

    /// Returns the clean text if this is the page's current version.
    fn rewrite_version(&self, found: &Sightings, path: &PagePath, seq: Seq) -> Result<Option<String>> {
        let path = path.to_string();
        let (text, latest): (String, Seq) = self.sql.one(
            "SELECT text, pages.seq FROM versions JOIN pages USING (repo, path) WHERE repo = ?1 AND path = ?2 AND versions.seq = ?3",
            params![self.key, path, seq],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;
        let Some(clean) = found.scrub(&text) else { return Ok(None) };
        let hash = ContentHash::of(&clean);
        self.sql.queue(
            "UPDATE versions SET text = ?4, hash = ?5 WHERE repo = ?1 AND path = ?2 AND seq = ?3",
            params![self.key, path, seq, clean, hash.0],
        )?;
        // A removal carries the hash of the text that it removed.
        self.sql.queue(
            "UPDATE versions SET hash = ?4 WHERE repo = ?1 AND path = ?2 AND text IS NULL
               AND seq = (SELECT min(seq) FROM versions WHERE repo = ?1 AND path = ?2 AND seq > ?3)",
            params![self.key, path, seq, hash.0],
        )?;
        Ok((seq == latest).then_some(clean))
    }
}

/// Of every repo, oldest first. A damaged row is left out, since it must not stop a restore.
pub fn every_purge(sql: Sql) -> Result<Vec<(RepoId, Purge)>> {
    let query = "SELECT name, purge FROM purges JOIN repos ON id = repo ORDER BY repo, seq";
    let rows = sql.all(query, &[], |row| Ok(read_repo_id(row).ok().zip(read_purge(row).ok())))?;
    Ok(rows.into_iter().flatten().collect())
}

/// Carries out, in an owner's name, each of `purges` that its repo has not had. Says how many.
pub fn purge_again(sql: Sql, purges: Vec<(RepoId, Purge)>) -> Result<usize> {
    let mut repeated = 0;
    for (id, purge) in purges {
        let Some(owner) = an_owner(sql, &id)? else { continue };
        let repo = Repo::open(sql, &owner, &id)?;
        if !repo.purges()?.contains(&purge) {
            repo.purge(repo.seek_by_fingerprint(purge)?)?;
            repeated += 1;
        }
    }
    Ok(repeated)
}

fn read_purge(row: &Row) -> Result<Purge> {
    converted(row, "purge", |json: String| serde_json::from_str(&json))
}

/// Changes only an event's free text, so that its JSON stays whole.
fn scrub_event(json: &str, scrub: impl Fn(&str) -> String) -> String {
    let Ok(mut detail) = serde_json::from_str::<EventDetail>(json) else { return json.to_owned() };
    let mut is_changed = false;
    for text in detail.paths.iter_mut().chain(&mut detail.member) {
        let clean = scrub(text);
        is_changed |= clean != *text;
        *text = clean;
    }
    if is_changed { serde_json::json!(detail).to_string() } else { json.to_owned() }
}
