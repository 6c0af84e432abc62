//! Reads back a full export, or takes payloads from an agent that has no way to call a tool.

use std::collections::BTreeMap;

use ctx_pages::text::{clip, decode};
use ctx_store::reported::Reports;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::export::FORMAT;
use super::save::{Arrival, join_thread, pass_thread_on, removed_among, store};
use super::{
    Action, Door, ExportedSession, Harness, Reported, ReportedSession, Revision, Thread, clean, pasted,
};
use crate::sessions::{self, Exported};
use crate::{Error, Project, Result, contract};

pub const MAX_IMPORT_BYTES: usize = 256 * 1024 * 1024;

/// What became of one session.
#[derive(Debug, Serialize)]
pub struct Imported {
    pub id: String,
    pub action: Action,
    /// Of its digest, or 0 if it has none.
    pub revision: u32,
    pub thread: Option<String>,
}

impl Imported {
    fn of(session: ReportedSession, action: Action) -> Imported {
        Imported { id: session.id, action, revision: session.revision, thread: session.thread }
    }
}

enum Document {
    Export(Reported, Option<Exported>),
    Report(Box<Arrival>),
}

impl Project {
    /// Imports all of `bytes` or nothing. What is here already stays as it is.
    pub fn import(&self, bytes: &[u8]) -> Result<Vec<Imported>> {
        let mut documents = documents(bytes).map_err(Error::NotImportable)?;
        let arrivals = documents.iter_mut().filter_map(|document| match document {
            Document::Report(arrival) => Some(&mut **arrival),
            Document::Export(..) => None,
        });
        self.find_shared_threads(arrivals.collect())?;
        self.memory()?.change_reports(|reports| {
            let mut imported = Vec::new();
            for document in documents {
                match document {
                    Document::Export(reported, parsed) => {
                        imported.extend(restore_both(reports, reported, parsed)?)
                    }
                    Document::Report(arrival) => {
                        let saved = store(reports, &arrival, Timestamp::now())?;
                        imported.push(Imported::of(saved.session, saved.action));
                    }
                }
            }
            Ok(imported)
        })
    }
}

fn documents(bytes: &[u8]) -> Result<Vec<Document>, String> {
    if bytes.len() > MAX_IMPORT_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_IMPORT_BYTES >> 20));
    }
    let (text, is_malformed) = decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err("it is not UTF-8 text; save it as UTF-8".to_owned());
    }
    let objects = pasted::objects(&text)?;
    if objects.is_empty() {
        return Err("it holds no JSON payload. Give the context.json of `ctx export --profile full`, \
            or an agent's answer to `ctx ingest prompt`"
            .to_owned());
    }
    objects.into_iter().map(document).collect()
}

fn document(mut object: Value) -> Result<Document, String> {
    let keys = object.as_object().into_iter().flat_map(|fields| fields.keys());
    let has = |key: &str| keys.clone().any(|own| own.eq_ignore_ascii_case(key));
    if has("reported") {
        let parsed = object
            .get_mut("parsed")
            .map(|parsed| part(parsed.take(), sessions::export::FORMAT))
            .transpose()?;
        return Ok(Document::Export(export(object["reported"].take())?, parsed));
    }
    if has("ctxfile_schema") || has("profile") {
        return Err("this export has no reported sessions, as a repo-safe one never has. \
            Make one with `ctx export --profile full`"
            .to_owned());
    }
    let arrival = if has("summary") && !has("ctxfile_ingest_schema") {
        contract::parse(object).map(|report| Arrival::direct(report, Door::Import, ""))
    } else {
        contract::parse(object).map(|payload| Arrival::enveloped(payload, Door::Import))
    };
    let explain =
        |faults| format!("the payload has bad fields. Mend them, or show this to the agent:\n{faults}");
    arrival.map(|arrival| Document::Report(Box::new(arrival))).map_err(explain)
}

/// One of an export's parts, whose format may be at most `known`.
fn part<T: DeserializeOwned>(value: Value, known: u32) -> Result<T, String> {
    if let Some(version) = value["version"].as_u64().filter(|version| *version > known.into()) {
        return Err(format!("a newer ctx wrote this export (format {version}); upgrade ctx to read it"));
    }
    serde_json::from_value(value).map_err(|error| damaged(&error.to_string()))
}

fn damaged(cause: &str) -> String {
    format!("the export is damaged ({}); export it again", clip(&clean::line(cause), 300))
}

/// An export is a file that anyone may have edited, so it is checked and cleaned like a report.
fn export(value: Value) -> Result<Reported, String> {
    let mut export: Reported = part(value, FORMAT)?;
    for thread in &mut export.threads {
        thread.title = clean::line(&thread.title);
    }
    let mut harnesses = BTreeMap::new();
    for (at, ExportedSession { revisions }) in export.sessions.iter_mut().enumerate() {
        for Revision { session, transcript } in revisions.iter_mut() {
            let harness =
                harnesses.entry(session.harness.clone()).or_insert_with_key(|name| name.parse::<Harness>());
            session.harness = clean::harness(harness.as_ref().map_err(|cause| damaged(cause))?);
            session.session_id = clean::id(&session.session_id);
            session.id = ReportedSession::id_for(&session.harness, &session.session_id);
            for id in [&mut session.native_id, &mut session.continues_from].into_iter().flatten() {
                *id = clean::id(id);
            }
            for line in [&mut session.thread, &mut session.harness_version] {
                *line = line.as_deref().map(clean::line).filter(|line| !line.is_empty());
            }
            clean::digest(&mut session.digest);
            *transcript = transcript.as_deref().map(clean::text);
        }
        if revisions.is_empty() || revisions.iter().any(|own| own.session.id != revisions[0].session.id) {
            return Err(damaged(&format!("sessions[{at}] does not hold the revisions of one session")));
        }
    }
    Ok(export)
}

/// A session that was both parsed and reported gets one row.
fn restore_both(reports: &Reports, reported: Reported, parsed: Option<Exported>) -> Result<Vec<Imported>> {
    let latest = reported.sessions.iter().filter_map(|session| session.revisions.last());
    let rows: BTreeMap<_, _> = latest.map(|it| it.session.native_id.clone()).zip(0..).collect();
    let mut imported = restore(reports, reported)?;
    for (id, action) in
        parsed.map(|parsed| parsed.restore(&reports.parsed())).transpose()?.into_iter().flatten()
    {
        match rows.get(&Some(id.clone())).map(|&row: &usize| &mut imported[row].action) {
            Some(joined @ Action::Unchanged) if matches!(action, Action::Created | Action::Updated) => {
                *joined = Action::Updated
            }
            Some(_) => {}
            None => imported.push(Imported { id, action, revision: 0, thread: None }),
        }
    }
    Ok(imported)
}

fn restore(reports: &Reports, export: Reported) -> Result<Vec<Imported>> {
    let unknown = |thread: &&Thread| reports.thread(&thread.title).is_ok_and(|own| own.is_none());
    let added: Vec<_> = export.threads.iter().filter(unknown).collect();
    for thread in &export.threads {
        let own = reports.thread(&thread.title)?.unwrap_or_else(|| thread.clone());
        reports.put_thread(&Thread { closed_at: own.closed_at.max(thread.closed_at), ..own })?;
    }
    let mut imported: Vec<_> = export
        .sessions
        .into_iter()
        .map(|session| unite(reports, session.revisions))
        .collect::<Result<_>>()?;
    // Inheriting a thread adds no revision, so uniting revisions does not bring it.
    for Imported { id, .. } in &imported {
        reports.session(id)?.map(|session| pass_thread_on(reports, &session)).transpose()?;
    }
    for row in imported.iter_mut().filter(|row| row.thread.is_none() && row.action != Action::Removed) {
        row.thread = reports.session(&row.id)?.and_then(|session| session.thread);
        if row.thread.is_some() && row.action == Action::Unchanged {
            row.action = Action::Updated;
        }
    }
    // Its sessions may have moved to another thread here since the export was made.
    for thread in added.into_iter().filter(|thread| thread.closed_at.is_none()) {
        reports.remove_thread_if_empty(&thread.title)?;
    }
    Ok(imported)
}

/// Keeps every revision that either store has, in the order of their times.
fn unite(reports: &Reports, theirs: Vec<Revision>) -> Result<Imported> {
    let id = theirs[0].session.id.clone();
    let ReportedSession { session_id, native_id, .. } = &theirs[theirs.len() - 1].session;
    if removed_among(reports, [Some(session_id), native_id.as_ref()])?.is_some() {
        return Ok(Imported { id, action: Action::Removed, revision: 0, thread: None });
    }
    let ours = reports.revisions(&id)?;
    let (known, latest) = (ours.len(), ours.last().map(|revision| revision.session.clone()));
    let all = theirs.into_iter().chain(ours).map(|revision| (revision.session.updated_at, revision));
    let mut all: Vec<_> = all.collect::<BTreeMap<_, _>>().into_values().collect();
    if let Some(latest) = latest.clone().filter(|_| all.len() == known) {
        return Ok(Imported::of(latest, Action::Unchanged));
    }
    reports.remove(&id)?;
    for (number, Revision { session, transcript }) in (1..).zip(&mut all) {
        session.revision = number;
        reports.put(session, transcript.as_deref())?;
    }
    let session = all.pop().expect("an exported session has a revision").session;
    session.thread.clone().map(|title| join_thread(reports, title, session.ingested_at)).transpose()?;
    let action = if latest.is_some() { Action::Updated } else { Action::Created };
    latest
        .and_then(|latest| latest.thread)
        .map(|former| reports.remove_thread_if_empty(&former))
        .transpose()?;
    Ok(Imported::of(session, action))
}
