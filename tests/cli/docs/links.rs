//! Every relative link, in the Markdown and in the files that point to it.

use std::path::Path;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::markdown::{Document, TOP};
use super::quotes::source;
use crate::support::read;

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (mut broken, mut count) = (Vec::new(), 0);
    for document in Document::all() {
        for event in document.events() {
            let Event::Start(Tag::Link { dest_url: link, .. } | Tag::Image { dest_url: link, .. }) = event
            else {
                continue;
            };
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target =
                if file.is_empty() { document.path.clone() } else { document.path.with_file_name(file) };
            let has_anchor =
                || anchor.is_empty() || anchors(&Document::at(&target)).contains(&anchor.to_owned());
            if !(link.contains("://") || target.exists() && has_anchor()) {
                broken.push(format!("{}: {link}", document.path.display()));
            }
            count += 1;
        }
    }
    assert!(broken.is_empty() && count > 100, "of {count} links, these are broken: {broken:#?}");
}

#[test]
fn messages_and_deployment_files_name_pages_that_exist() {
    let files = ["Dockerfile", "deploy/Caddyfile", "deploy/ctx.service", "deploy/nginx.conf"];
    let text = files.map(|file| read(&Path::new(TOP).join(file))).concat() + &source();
    let words = text.split_whitespace().map(|word| word.trim_end_matches(['.', ',', ';']));
    let pages = Vec::from_iter(words.filter(|word| word.starts_with("docs/") && word.ends_with(".md")));
    assert!(pages.len() > 3, "{pages:?}");
    pages.iter().for_each(|page| assert!(Path::new(TOP).join(page).exists(), "{page}"));
}

/// The headings, as GitHub spells them in a link.
fn anchors(document: &Document) -> Vec<String> {
    let (mut anchors, mut words) = (Vec::new(), String::new());
    for event in document.events() {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(text) | Event::Code(text) => words += &text.to_lowercase(),
            Event::End(TagEnd::Heading(_)) => {
                words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
                anchors.push(words.replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}
