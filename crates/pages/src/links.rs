//! Finds the links between pages, and mends those to a page that has been renamed.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use crate::frontmatter::Document;
use crate::{Meta, Page, PagePath, PageType, Slug, markdown_stem};

/// What Obsidian keeps beside notes, and links to in the same way.
const ATTACHMENTS: [&str; 11] =
    ["pdf", "png", "jpg", "jpeg", "gif", "svg", "webp", "mp3", "mp4", "canvas", "base"];

pub struct Rename<'a> {
    pub from: &'a PagePath,
    pub to: &'a Slug,
    /// No other page has the old slug, so a link by slug alone means this one.
    pub is_slug_unique: bool,
}

impl Rename<'_> {
    /// `text`, a page of type `kind`, with its links mended. Code and plain prose are left alone.
    pub fn mend(&self, kind: PageType, text: &str) -> String {
        let mut document = Document::parse(text);
        // In place, so that they stay links for the editor that made them.
        for entry in document.entries.iter_mut().filter(|entry| entry.text.contains("[[")) {
            self.mend_markdown(kind, &mut entry.text);
        }
        for key in ["related", "sources"] {
            let items = document.get(key).map(|entry| entry.list()).unwrap_or_default();
            let mended: Vec<_> =
                items.into_iter().map(|item| self.retarget(kind, &item).unwrap_or(item)).collect();
            document.set_list(key, &mended);
        }
        let successor = document.get("superseded_by").and_then(|entry| entry.list().into_iter().next());
        if let Some(mended) = successor.and_then(|slug| self.retarget(kind, &slug).filter(|new| *new != slug))
        {
            document.set_scalar("superseded_by", &mended);
        }
        self.mend_markdown(kind, &mut document.body);
        document.render()
    }

    fn mend_markdown(&self, kind: PageType, text: &mut String) {
        let mut edits = self.edits(kind, text);
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        for (range, target) in edits {
            text.replace_range(range, &target);
        }
    }

    fn edits(&self, kind: PageType, body: &str) -> Vec<(Range<usize>, String)> {
        let mut edits = Vec::new();
        let mut consider = |span: Range<usize>, target: &str| {
            if let (Some(at), Some(mended)) = (body[span.clone()].rfind(target), self.retarget(kind, target))
            {
                edits.push((span.start + at..span.start + at + target.len(), mended));
            }
        };
        let events = Parser::new_ext(body, Options::ENABLE_WIKILINKS).into_offset_iter();
        for (_, definition) in events.reference_definitions().iter() {
            consider(definition.span.clone(), &definition.dest);
        }
        for (event, span) in events {
            if let Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) = event
            {
                match link_type {
                    LinkType::WikiLink { .. } => {
                        let alias = body[span.clone()].find('|').map_or(span.end, |at| span.start + at);
                        consider(span.start..alias, wiki_target(&dest_url))
                    }
                    LinkType::Inline | LinkType::Autolink => consider(span, &dest_url),
                    _ => {}
                }
            }
        }
        edits
    }

    /// The link with the new slug in it, if it led to the renamed page.
    fn retarget(&self, kind: PageType, link: &str) -> Option<String> {
        let link = Link::parse(link)?;
        let is_certain = match link.folder() {
            "" if link.extension.is_empty() => self.is_slug_unique,
            "" => self.is_slug_unique || kind == self.from.kind,
            "ctx://wiki" => self.is_slug_unique,
            _ => true,
        };
        let Link { prefix, extension, fragment, .. } = link;
        (is_certain && link.may_lead_to(self.from))
            .then(|| format!("{prefix}{}{extension}{fragment}", self.to))
    }
}

/// A link's target, cut around the page's name.
pub struct Link<'a> {
    prefix: &'a str,
    pub slug: Slug,
    extension: &'a str,
    fragment: &'a str,
}

impl<'a> Link<'a> {
    /// `None` if `link` cannot lead to a page, as with an address on the web.
    pub fn parse(link: &'a str) -> Option<Link<'a>> {
        let (target, fragment) = link.split_at(link.find('#').unwrap_or(link.len()));
        let (prefix, name) = target.split_at(target.rfind('/').map_or(0, |slash| slash + 1));
        let (name, extension) = name.split_at(markdown_stem(name).unwrap_or(name).len());
        let slug = Slug::from_title(&percent_decode_str(name).decode_utf8_lossy()).ok()?;
        let link = Link { prefix, slug, extension, fragment };
        PageType::ALL.into_iter().any(|kind| link.admits(kind)).then_some(link)
    }

    pub fn may_lead_to(&self, page: &PagePath) -> bool {
        self.admits(page.kind) && self.slug.folded() == page.slug.folded()
    }

    fn folder(&self) -> &str {
        self.prefix.trim_start_matches(['.', '/']).trim_end_matches('/')
    }

    /// Whether it may mean a page of this type.
    pub fn admits(&self, kind: PageType) -> bool {
        match self.folder() {
            "" => true,
            "ctx://wiki" => kind != PageType::Source,
            "ctx://raw" => kind == PageType::Source,
            other => kind.has_folder(other.trim_start_matches("contexo/")),
        }
    }
}

/// The page that the inside of a `[[link]]` names: without its alias, or a subfolder that only its writer has.
pub fn wiki_target(inside: &str) -> &str {
    // In a table the bar is escaped.
    let target = inside.split('|').next().unwrap_or_default().trim_end_matches('\\').trim();
    let path = target.split('#').next().unwrap_or_default();
    match path.rfind('/') {
        Some(slash) if !path.contains(':') && Link::parse(target).is_none() => &target[slash + 1..],
        _ => target,
    }
}

fn is_attachment(target: &str) -> bool {
    let extension = target.split('#').next().and_then(|name| name.rsplit_once('.'));
    extension.is_some_and(|(_, own)| ATTACHMENTS.iter().any(|known| known.eq_ignore_ascii_case(own)))
}

/// What a page's frontmatter and body link to, where that is meant to be another page.
pub fn targets(page: &Page) -> Vec<String> {
    let Meta { related, sources, superseded_by, .. } = page.meta();
    let is_page = |target: &str| {
        // `../README.md` is a file of the project.
        Link::parse(target).is_some_and(|link| {
            let is_in_store = !link.folder().is_empty() || !target.starts_with("..");
            target.starts_with("ctx://") || (is_in_store && !link.extension.is_empty())
        })
    };
    let in_body = Parser::new_ext(page.body(), Options::ENABLE_WIKILINKS).filter_map(|event| match event {
        Event::Start(Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. }) => {
            Some(wiki_target(&dest_url).to_owned()).filter(|target| !is_attachment(target))
        }
        Event::Start(Tag::Link { dest_url, .. }) => is_page(&dest_url).then(|| dest_url.to_string()),
        _ => None,
    });
    let mut targets: Vec<_> =
        related.into_iter().chain(sources).chain(superseded_by).chain(in_body).collect();
    targets.retain(|target| Link::parse(target).is_some());
    targets.sort();
    targets.dedup();
    targets
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mend(text: &str, is_slug_unique: bool) -> String {
        let (from, to) = ("wiki/concepts/old.md".parse().unwrap(), "new".parse().unwrap());
        Rename { from: &from, to: &to, is_slug_unique }.mend(PageType::Entity, text)
    }

    #[test]
    fn mends_every_kind_of_link() {
        let cases = [
            ("[[old]] [[Old|the old way]] ![[old#Why]]", "[[new]] [[new|the old way]] ![[new#Why]]"),
            ("[old.md](../concepts/old.md#why)", "[old.md](../concepts/new.md#why)"),
            ("[a](wiki/concepts/old.md) <ctx://wiki/old>", "[a](wiki/concepts/new.md) <ctx://wiki/new>"),
            ("[a][r]\n\n[r]: ../concepts/old.md\n", "[a][r]\n\n[r]: ../concepts/new.md\n"),
            ("---\nrelated: [old, older]\n---\n", "---\nrelated:\n  - new\n  - older\n---\n"),
            ("[[old/old|old]] | [[old\\|old]] [[Old.MD]]", "[[old/new|old]] | [[new\\|old]] [[new.MD]]"),
            ("[a](../concepts/EU/%6Fld.md)", "[a](../concepts/EU/new.md)"),
            ("---\nrelated:\n  - \"[[old|it]]\"\n---\n", "---\nrelated:\n  - \"[[new|it]]\"\n---\n"),
            ("---\nSuperseded-By: \"[[old]]\"\n---\n", "---\nSuperseded-By: \"[[new]]\"\n---\n"),
            ("---\nsuperseded_by: old\n---\n", "---\nsuperseded_by: new\n---\n"),
        ];
        for (text, expected) in cases {
            assert_eq!(mend(text, true), expected);
        }
    }

    #[test]
    fn leaves_what_does_not_lead_to_the_page() {
        let text = "---\ntags: old\n---\nold `[[old]]` [[older]] [a](https://example.com/old.md) [b](../entities/old.md)\n";
        assert_eq!(mend(text, true), text);
        assert_eq!(mend("[[old]] [a](old.md)", false), "[[old]] [a](old.md)");
    }
}
