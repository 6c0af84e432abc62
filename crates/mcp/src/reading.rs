//! A page, the index and the tags as an agent reads them, through a tool or a resource alike.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use ctx_pages::text::{clip, one_line};
use ctx_pages::{Page, PagePath, PageType, ShaPrefix, folded_tag};
use ctx_project::anchors;
use ctx_project::describe;
use ctx_project::read::{Filter, Listed, PageName};
use ctx_project::status::Standing;

use crate::call::Call;
use crate::directives::drift_notice;
use crate::quote;

/// Leaves room for the index's own words within its 10,240 bytes.
const INDEX_BYTES: usize = 9_400;
const MOST_CAUTIONS: usize = 8;

pub fn page(call: &Call, name: &PageName, offset: usize) -> Result<String> {
    let shown = call.project.read(name)?;
    let path = &shown.info.path;
    let mut attributes = vec![("path", path.to_string())];
    if shown.sha.is_some() {
        attributes.extend(quote::provenance(shown.pushed_by.as_ref()));
    }
    if shown.is_edited {
        let state = if shown.sha.is_some() {
            "edited on this machine since"
        } else {
            "written on this machine, not pushed"
        };
        attributes.push(("state", state.to_owned()));
        attributes.extend(
            shown.info.meta.author.clone().filter(|_| shown.sha.is_none()).map(|author| ("author", author)),
        );
        attributes.extend(shown.info.meta.updated.map(|updated| ("updated", describe::time(updated))));
    }
    let notice = if offset == 0 { call.drift(&shown).map(|drift| drift_notice(path, &drift)) } else { None };
    let mut parts = Vec::from_iter(notice);
    if offset == 0 {
        let checked = call.project.verdict(&call.folder, &shown)?;
        attributes.extend(checked.as_ref().map(|checked| ("code", checked.verdict.name().to_owned())));
        let successor = call.project.successor(&shown.info)?;
        let cautions = anchors::describe::cautions(&shown.info, successor.as_ref(), checked.as_ref());
        parts.extend(
            cautions.iter().take(MOST_CAUTIONS).map(|it| format!("Note on this page: {}", quote::inline(it))),
        );
    }
    // A person's own file may hold a secret, and what an agent reads goes to its model.
    let text = Page::parse(&shown.content).without_fingerprints();
    let text = ctx_redact::redact(text.as_deref().unwrap_or(&shown.content));
    call.unread(path, |unread| unread.expect(None, &text));
    parts.push(excerpt(call, path, None, &attributes, &text, offset, call.room())?);
    parts.extend(
        shown.problems.iter().map(|problem| format!("Note on this page: {}", quote::inline(problem))),
    );
    if offset == 0 {
        call.mark_seen(path, &shown.content);
    }
    Ok(parts.join("\n"))
}

pub fn version(call: &Call, name: &PageName, sha: &ShaPrefix, offset: usize) -> Result<String> {
    let (path, version) = call.project.version(name, sha)?;
    let mut attributes = vec![("path", path.to_string()), ("version", version.sha.short())];
    attributes.extend(quote::provenance(version.pushed_by.as_ref()));
    excerpt(
        call,
        &path,
        Some(version.sha.short()),
        &attributes,
        &ctx_redact::redact(&version.text),
        offset,
        call.room(),
    )
}

/// As much of a page as fits, from byte `offset`, and the call that reads on.
pub fn excerpt(
    call: &Call,
    path: &PagePath,
    version: Option<String>,
    attributes: &[(&str, String)],
    text: &str,
    offset: usize,
    budget: usize,
) -> Result<String> {
    ensure!(
        offset <= text.len(),
        "offset {offset} is past the end of the page, which has {} bytes",
        text.len()
    );
    let start = text.floor_char_boundary(offset);
    let shown = quote::prefix(&text[start..], budget);
    let (quoted, end) = (quote::block("ctx-page", attributes, shown), start + shown.len());
    call.unread(path, |unread| unread.mark_shown(&version, start..end));
    if end == text.len() {
        return Ok(quoted);
    }
    Ok(format!(
        "{quoted}\nThat was bytes {start} to {end} of {}. {}",
        text.len(),
        read_on(path, version, end)
    ))
}

pub fn read_on(path: &PagePath, version: Option<String>, offset: usize) -> String {
    let version = version.map(|version| format!(", version=\"{version}\"")).unwrap_or_default();
    format!(
        "Read on with ctx_read(slug=\"{}\", type=\"{}\"{version}, offset={offset}).",
        path.slug, path.kind
    )
}

/// One line for each page, by type and newest first but doubtful ones last, from entry `offset` on.
pub fn index(call: &Call, filter: &Filter, offset: usize) -> Result<String> {
    let listing = call.project.list(filter)?;
    let mut pages = listing.pages;
    let verdicts = call.project.verdicts(&call.folder)?;
    let label = |page: &Listed| {
        let verdict = verdicts.get(&page.info.path).copied();
        anchors::describe::label(verdict, page.info.meta.superseded_by.as_deref())
    };
    pages.sort_by_cached_key(|page| {
        (page.info.kind, label(page).is_some(), std::cmp::Reverse(page.info.meta.updated))
    });
    if pages.is_empty() {
        return Ok(
            "No pages here match. ctx_pull fetches the team's, and ctx_write_page writes one.".to_owned()
        );
    }
    let mut lines = Vec::new();
    let (mut spent, mut end, mut kind) = (0, offset, None);
    for page in pages.iter().skip(offset) {
        let heading = (kind != Some(page.info.kind)).then(|| format!("## {}\n", heading(page.info.kind)));
        let line = heading.unwrap_or_default() + &entry(call, page, label(page));
        spent += quote::size(&line) + 2;
        if spent > INDEX_BYTES {
            break;
        }
        lines.push(line);
        (end, kind) = (end + 1, Some(page.info.kind));
    }
    let mut reply = format!("# Knowledge index: {} page(s). Open one with ctx_read(slug).\n", pages.len());
    reply += &quote::block("ctx-data", &[("what", "index".to_owned())], &lines.join("\n"));
    if end < pages.len() {
        reply += &format!(
            "\n{} more page(s) were left out. Read on with ctx_read(offset={end}), keeping any filter, or narrow it with tag or type.",
            pages.len() - end
        );
    }
    if !listing.problems.is_empty() {
        reply += &format!(
            "\n{} problem(s) with files in the store; `ctx list` names them.",
            listing.problems.len()
        );
    }
    Ok(reply)
}

fn heading(kind: PageType) -> &'static str {
    match kind {
        PageType::Concept => "Concepts",
        PageType::Entity => "Entities",
        PageType::Analysis => "Analyses",
        PageType::Source => "Sources",
    }
}

fn entry(call: &Call, Listed { info, status }: &Listed, label: Option<String>) -> String {
    let label = label.map(|label| format!(" [{label}]")).unwrap_or_default();
    let pushed = call.project.pushed_by(&info.path).filter(|_| *status == Standing::Synced);
    let origin = match (pushed, status) {
        (Some(stamp), _) => {
            format!("pushed by {} {}", clip(&one_line(&stamp.author), 60), stamp.time.strftime("%F"))
        }
        (None, Standing::Synced) => "pulled".to_owned(),
        (None, status) => format!("{} on this machine", status.name()),
    };
    let tags = if info.meta.tags.is_empty() {
        String::new()
    } else {
        format!(" | tags: {}", clip(&info.meta.tags.join(", "), 120))
    };
    ctx_redact::redact(&one_line(&format!("- {}{label}: {}{tags} | {origin}", info.slug, info.summary)))
        .into_owned()
}

/// Each tag with its pages, the most used first.
pub fn tags(call: &Call) -> Result<String> {
    const SLUGS_SHOWN: usize = 20;
    let mut by_tag = BTreeMap::<String, Vec<String>>::new();
    for page in call.project.list(&Filter::default())?.pages {
        for tag in &page.info.meta.tags {
            by_tag.entry(folded_tag(&ctx_redact::redact(tag))).or_default().push(page.info.slug.to_string());
        }
    }
    let mut tags = Vec::from_iter(by_tag);
    tags.sort_by_key(|(_, slugs)| std::cmp::Reverse(slugs.len()));
    let line = |(tag, slugs): &(String, Vec<String>)| {
        let rest = if slugs.len() > SLUGS_SHOWN { ", ..." } else { "" };
        format!(
            "- {} ({}): {}{rest}",
            clip(&one_line(tag), 80),
            slugs.len(),
            slugs[..slugs.len().min(SLUGS_SHOWN)].join(", ")
        )
    };
    let lines: Vec<_> = tags.iter().map(line).collect();
    let quoted = call.data("tags", &lines, "`ctx list --json` has every page's tags.");
    Ok(format!("# {} tag(s). ctx_read(tag) lists the pages of one.\n{quoted}", tags.len()))
}
