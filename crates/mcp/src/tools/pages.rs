//! Reading and writing pages.

use anyhow::{Result, bail, ensure};
use ctx_pages::{Edit, Page};
use ctx_project::read::{Filter, PageName};
use ctx_project::write::{Writer, page_path};
use ctx_project::{Error, anchors};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Kind, Tool, given, kind};
use crate::call::Call;
use crate::{quote, reading, session};

#[derive(Deserialize, JsonSchema)]
pub struct Read {
    /// Or a session id
    slug: Option<String>,
    r#type: Option<Kind>,
    /// Narrows the index
    tag: Option<String>,
    /// Commit id of an old version
    version: Option<String>,
    /// Where to read on from
    offset: Option<usize>,
}

impl Tool for Read {
    const NAME: &'static str = "ctx_read";
    const DESCRIPTION: &'static str = "Read one of the team's knowledge pages, or with no slug their index. Use it to learn why the code is as it is.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        let (kind, offset) = (kind(self.r#type), self.offset.unwrap_or(0));
        match (given(self.slug), given(self.version)) {
            (None, _) => reading::index(call, &Filter { tag: self.tag, kind }, offset),
            (Some(slug), None) => {
                reading::page(call, &PageName::new(&slug, kind), offset).or_else(|no_page| {
                    if !matches!(no_page.downcast_ref(), Some(Error::NoSuchPage { .. } | Error::Name(_))) {
                        return Err(no_page);
                    }
                    match call.project.session(&slug) {
                        Ok(found) => session::read(call, &found, offset),
                        Err(ambiguous @ Error::AmbiguousSession { .. }) => Err(ambiguous.into()),
                        Err(_) => Err(no_page),
                    }
                })
            }
            (Some(slug), Some(sha)) => {
                reading::version(call, &PageName::new(&slug, kind), &sha.parse()?, offset)
            }
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct WritePage {
    /// Such as stripe-trials
    slug: String,
    /// concept: a decision; entity: a system or service; analysis: a comparison; source: a session's reasoning
    r#type: Kind,
    /// The whole Markdown body, in ## sections
    body: String,
    tags: Option<Vec<String>>,
    /// Slugs
    related: Option<Vec<String>>,
    /// Slugs of source pages
    sources: Option<Vec<String>>,
    /// One line for the index
    reasoning_summary: Option<String>,
    /// The code that it is about, such as src/net.py:31-35. Citing again confirms the page
    files: Option<Vec<String>>,
    /// Retires it for the page with this slug
    superseded_by: Option<String>,
    author: Option<String>,
    agent: Option<String>,
}

impl Tool for WritePage {
    const NAME: &'static str = "ctx_write_page";
    const DESCRIPTION: &'static str = "Save a decision or finding that later sessions will need. It stays local until ctx_push. \
        To change a page, read it first: body replaces it, and fields left out are kept.";
    const EFFECT: Effect = Effect::ChangesPagesHere;

    fn run(self, call: &Call) -> Result<String> {
        ensure!(!self.body.trim().is_empty(), "body is empty; send the page's whole text");
        let path = page_path(&self.slug, self.r#type.0)?;
        if let Some((version, offset)) = call.unread(&path, |unread| unread.dropped_by(&self.body)) {
            bail!(
                "{path} was not written: body replaces the whole page, and would drop lines that you have not been shown. {}",
                reading::read_on(&path, version, offset)
            );
        }
        let mut edit = Edit {
            body: Some(self.body),
            author: given(self.author),
            agent: given(self.agent),
            sources: self.sources,
            related: self.related,
            tags: self.tags,
            reasoning_summary: self.reasoning_summary,
            superseded_by: self
                .superseded_by
                .map(|name| call.project.superseding(&path, &name))
                .transpose()?,
            ..Edit::default()
        };
        let cited = call.project.cite_in(&mut edit, &call.folder, &path, self.files)?;
        let (seen, agent) =
            (call.seen(&path), given(Some(call.client.trim_end_matches("-mcp-client").to_owned())));
        let writer = Writer {
            agent: agent.as_deref(),
            viewer: Some(&call.viewer),
            seen: seen.as_deref(),
            must_be_new: false,
        };
        let written = match call.project.write(&path, edit, &writer) {
            Err(error @ Error::Stale { .. }) => {
                let current = reading::page(call, &PageName::of(&path), 0)?;
                bail!("{error}. Merge your text with this, and write it again:\n{current}");
            }
            written => written?,
        };
        call.mark_seen(&path, &written.intended);
        call.unread(&path, std::mem::take);

        let mut lines = vec![match written.diff.as_ref().map(|diff| diff.summary()) {
            None => format!("Wrote {path} (new)."),
            Some(changes) if changes.is_empty() => format!("{path} already says that; nothing changed."),
            Some(changes) => format!("Wrote {path} ({}).", quote::inline(&changes.join(", "))),
        }];
        lines.extend(anchors::describe::cited(&cited).iter().map(|line| quote::defuse(line)));
        if written.kept_unseen {
            lines.push(
                "The page had changed since you last saw it, and those changes were kept; ctx_read shows it."
                    .into(),
            );
        }
        if !written.set_aside.is_empty() {
            lines.push(format!(
                "You had not read the page, and replaced the unpushed lines below. Write it again with those that still hold; \
                `ctx restore {path}` also brings them back."
            ));
            lines.push(call.data("replaced lines", &written.set_aside, ""));
        }
        if written.redactions > 0 {
            lines.push(format!("{} secret(s) were replaced by [REDACTED].", written.redactions));
        }
        lines.extend(written.not_remembered.map(|why| format!("No spare copy could be kept: {why}")));
        lines.push(match Page::parse(&written.intended).is_private() {
            true => "It is marked private, so it stays on this machine.".into(),
            false => "It is on this machine only until ctx_push.".into(),
        });
        Ok(lines.join("\n"))
    }
}
