//! Why a piece of code is as it is: the team's pages about it, and then this machine's sessions that touched it.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::path::Path;

use ctx_anchors::{Citation, Lines};
use ctx_pages::text::{clip, one_line};
use ctx_pages::{PagePath, PageType, Slug, sections};
use ctx_store::{PageFiles, Stamp};
use jiff::Timestamp;
use serde::Serialize;

use super::ledger::Ledger;
use super::successor::{Lookup, card};
use super::{CheckedAnchor, Verdict};
use crate::catalog::{Card, read_redacted};
use crate::sessions::Reread;
use crate::workplace::Workplace;
use crate::{Error, Project, Result};

const MOST_PAGES: usize = 8;
const MOST_SOURCES: usize = 3;
const MOST_SESSIONS: usize = 5;
/// Only the latest reports are searched for the file.
const MOST_REPORTS: usize = 200;
const PASSAGE_BYTES: usize = 600;
/// The headings under which a page says what was decided, and why.
const REASONING: [&str; 8] =
    ["decision", "why", "reason", "rationale", "rejected", "alternative", "dead", "gotcha"];

#[derive(Debug, Serialize)]
pub struct Why {
    pub place: Citation,
    /// Whether this checkout has its file or folder.
    pub exists: bool,
    pub pages: Vec<Explained>,
    /// Pages about the place that were left out for size.
    pub more: Vec<Slug>,
    /// What pages cite elsewhere in the file.
    pub nearby: Vec<Citation>,
    pub sessions: Vec<Toucher>,
}

#[derive(Debug, Serialize)]
pub struct Explained {
    pub slug: Slug,
    pub path: PagePath,
    pub summary: String,
    pub pushed_by: Option<Stamp>,
    pub updated: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Those that are about the place.
    pub anchors: Vec<CheckedAnchor>,
    /// The retired page that led here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<Slug>,
    /// A successor that is not on this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    pub passages: Vec<Passage>,
    /// The source pages behind it.
    pub trail: Vec<Explained>,
}

#[derive(Debug, Serialize)]
pub struct Passage {
    pub heading: String,
    pub text: String,
}

/// A session that read or changed the file.
#[derive(Debug, Serialize)]
pub struct Toucher {
    pub id: String,
    pub harness: String,
    pub time: Timestamp,
    pub is_written: bool,
    pub turn: Option<usize>,
    /// What was asked in that turn, or the summary of a reported session.
    pub about: String,
}

impl Project {
    /// `typed` is `PATH`, `PATH:LINE` or `PATH:FROM-TO`.
    pub fn why(&self, folder: &Path, typed: &str, line: Option<u32>) -> Result<Why> {
        let at = self.workplace(folder);
        let mut place = at
            .citation(typed, [folder, &at.root])
            .map_err(|fault| Error::NoPlace(typed.to_owned(), fault))?;
        place.lines =
            line.filter(|line| *line > 0).map(|line| Lines { first: line, last: line }).or(place.lines);
        let exists = at.root.join(&place.path).exists();
        let why = self.with_ledger(&at, |ledger| self.pages_about(ledger, place.clone(), exists))?;
        Ok(Why { sessions: self.touchers(&at, &place.path), ..why })
    }

    fn pages_about(&self, ledger: &Ledger, place: Citation, exists: bool) -> Result<Why> {
        let files = ledger.catch_up()?;
        // Code that is gone has no lines any more, but its page may be just what is sought.
        let is_about = |anchor: &CheckedAnchor| match &anchor.finding.at {
            Some(now) if now.path == place.path || (place.lines.is_some() && exists) => now.overlaps(&place),
            now => anchor.cited.overlaps(&place) || now.as_ref().is_some_and(|now| now.overlaps(&place)),
        };
        let (mut found, mut nearby) = (Vec::new(), Vec::new());
        for checked in ledger.around(&place)?.into_iter().map(|entry| entry.checked(String::new())) {
            let (about, others): (Vec<_>, Vec<_>) =
                checked.anchors.iter().partition(|anchor| is_about(anchor));
            nearby.extend(
                others
                    .iter()
                    .filter_map(|it| it.finding.at.as_ref())
                    .filter(|it| it.path == place.path)
                    .cloned(),
            );
            if !about.is_empty() {
                let about = Vec::from_iter(about.into_iter().cloned());
                let citing = card(&files, &checked.path);
                let speakers = speakers(ledger, &files, &citing)?.into_iter();
                found.extend(
                    speakers.map(|speaker| (speaker, citing.clone(), about.clone(), checked.verdict)),
                );
            }
        }
        found.sort_by_key(|(speaker, citing, anchors, _)| {
            let fit = anchors.iter().map(|it| (!it.finding.verdict.holds(), it.cited.lines.is_none())).min();
            (
                speaker.path.kind == PageType::Source,
                fit,
                speaker.path != citing.path,
                Reverse(speaker.meta.updated),
            )
        });

        let mut why =
            Why { sessions: Vec::new(), exists, place, pages: Vec::new(), more: Vec::new(), nearby };
        for (speaker, citing, anchors, verdict) in found {
            if why
                .pages
                .iter()
                .flat_map(|page| page.trail.iter().chain([page]))
                .any(|page| page.path == speaker.path)
                || why.more.contains(&speaker.path.slug)
            {
                continue;
            }
            if why.pages.len() == MOST_PAGES {
                why.more.push(speaker.path.slug.clone());
                continue;
            }
            let sources =
                speaker.meta.sources.iter().rev().filter_map(|name| files.linked(name, PageType::Source));
            let is_another = speaker.path != citing.path && !speaker.meta.files.is_empty();
            let own = if is_another {
                ledger.some(&[(&speaker.path, files.file(&speaker.path))])?.pop()
            } else {
                None
            };
            why.pages.push(Explained {
                verdict: Some(own.map_or(verdict, |own| own.verdict())),
                anchors,
                supersedes: (citing.meta.superseded_by.is_some() && citing.path != speaker.path)
                    .then(|| citing.path.slug.clone()),
                trail: sources.take(MOST_SOURCES).map(|source| self.explain(&source)).collect(),
                ..self.explain(&speaker)
            });
        }
        why.nearby.sort();
        why.nearby.dedup();
        Ok(why)
    }

    fn explain(&self, info: &Card) -> Explained {
        let (_, page) = read_redacted(&self.layout.store().join(&info.file));
        Explained {
            slug: info.path.slug.clone(),
            path: info.path.clone(),
            summary: info.summary.clone(),
            pushed_by: self.pushed_by(&info.path),
            updated: info.meta.updated,
            verdict: None,
            anchors: Vec::new(),
            supersedes: None,
            superseded_by: info.meta.superseded_by.clone(),
            passages: passages(page.body()),
            trail: Vec::new(),
        }
    }

    /// Pages need no memory, so one that a sandbox hides only leaves the sessions out.
    fn touchers(&self, at: &Workplace, path: &str) -> Vec<Toucher> {
        let mut roots = self.session_search().project.roots().to_vec();
        roots.extend(Some(at.root.clone()).filter(|root| !roots.contains(root)));
        let files: Vec<_> = roots.iter().map(|root| root.join(path).to_string_lossy().into_owned()).collect();
        let mut found = self.parsed_touchers(&files).unwrap_or_default();
        for report in self.newest_reported(MOST_REPORTS).unwrap_or_default() {
            let is_it = |file: &String| file.trim_start_matches("./") == path || files.contains(file);
            let is_known =
                |it: &Toucher| it.id == report.session_id || Some(&it.id) == report.native_id.as_ref();
            if report.digest.files_touched.iter().any(is_it) && !found.iter().any(is_known) {
                found.push(Toucher {
                    time: report.last_active(),
                    about: brief(&report.digest.summary),
                    id: report.session_id,
                    harness: report.harness,
                    is_written: true,
                    turn: None,
                });
            }
        }
        found.sort_by_key(|session| Reverse((session.is_written, session.time)));
        found.truncate(MOST_SESSIONS);
        found
    }

    fn parsed_touchers(&self, files: &[String]) -> Result<Vec<Toucher>> {
        // A sandbox may forbid the scan, and still allow reading.
        self.scan_sessions(Reread::Changed).ok();
        self.readable_memory()?.read_parsed(|store| {
            let mut touches = Vec::new();
            for file in files {
                for touch in store.touching(file)? {
                    touches.extend(store.numbered(touch.session)?.map(|session| (session, touch)));
                }
            }
            touches.sort_by_key(|(session, touch)| Reverse((touch.is_written, session.last_active)));
            let mut found: Vec<Toucher> = Vec::new();
            for (session, touch) in touches {
                if found.len() == MOST_SESSIONS {
                    break;
                }
                store.each_turn(session.number, touch.turn, |stored| {
                    if stored.copy_of.is_none() && found.iter().all(|other| other.id != session.id) {
                        found.push(Toucher {
                            id: session.id.clone(),
                            harness: session.agent.harness().to_owned(),
                            time: stored.turn.started.unwrap_or(session.last_active),
                            is_written: touch.is_written,
                            turn: Some(stored.number),
                            about: brief(&stored.turn.prompt),
                        });
                    }
                    ControlFlow::Break(())
                })?;
            }
            Ok(found)
        })
    }
}

/// The pages that speak for code which `citing` cites: itself or its successor, and for a session's record
/// also the conclusions that were drawn from it and cite nothing themselves.
fn speakers(ledger: &Ledger, files: &PageFiles, citing: &Card) -> Result<Vec<Card>> {
    let is_record = citing.path.kind == PageType::Source;
    let drawn = if is_record { ledger.drawn_from(&citing.path.slug)? } else { Vec::new() };
    let all = drawn.iter().map(|path| card(files, path)).chain([citing.clone()]);
    Ok(all.map(|page| files.successor(&page.path, &page.meta).unwrap_or(page)).collect())
}

/// The sections that give reasons, or else the page's opening.
fn passages(body: &str) -> Vec<Passage> {
    let all = sections::split(body).into_iter().filter_map(|section| {
        let prose = section.content.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("# "));
        let text = clip(&prose.collect::<Vec<_>>().join("\n"), PASSAGE_BYTES).into_owned();
        (!text.is_empty()).then(|| Passage {
            heading: clip(section.heading.trim_start_matches(['#', ' ']), 80).into_owned(),
            text,
        })
    });
    let (mut reasons, mut others): (Vec<_>, Vec<_>) =
        all.partition(|passage| REASONING.iter().any(|word| passage.heading.to_lowercase().contains(word)));
    others.truncate(2);
    reasons.truncate(4);
    if reasons.is_empty() { others } else { reasons }
}

fn brief(text: &str) -> String {
    clip(&one_line(text), 160).into_owned()
}
