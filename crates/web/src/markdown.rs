//! Renders Markdown that anyone may have written.
//!
//! There is nothing to sanitise afterwards, because no markup gets in: HTML in the source is shown as text, a link
//! keeps its address only if that is a page or on the web, and an image becomes a link.

use std::collections::HashMap;
use std::fmt;

use askama::Template;
use askama::filters::HtmlSafe;
use ctx_pages::links::wiki_target;
use ctx_project::library::Reading;
use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use crate::Site;
use crate::parts::Code;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_WIKILINKS);
/// Goes before a heading's id, so that none can take the place of one of the frame's.
const ID_PREFIX: &str = "section-";

pub struct Prose {
    html: String,
    /// The id and the words of each section's heading.
    pub sections: Vec<(String, String)>,
}

impl HtmlSafe for Prose {}

impl fmt::Display for Prose {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.html)
    }
}

#[derive(Template)]
#[template(path = "parts/link.html")]
struct LinkStart<'a> {
    url: Option<String>,
    written: &'a str,
    is_image: bool,
}

struct Renderer<'a> {
    /// The address of the page that a link means.
    page_url: &'a dyn Fn(&str) -> Option<String>,
    /// It is the view's own text, and not a quotation in it.
    is_main: bool,
}

impl Prose {
    /// A page without its title.
    pub fn page(site: &Site, reading: &Reading, is_main: bool) -> Prose {
        let page_url = |target: &str| Some(site.page(&reading.links.get(target)?.as_ref()?.path));
        let body = reading.page.body();
        Renderer { page_url: &page_url, is_main }
            .render(&body[ctx_pages::sections::title(body).map_or(0, |it| it.1)..])
    }

    /// Something that an agent said.
    pub fn quote(text: &str) -> Prose {
        Renderer { page_url: &|_| None, is_main: false }.render(text)
    }
}

impl Renderer<'_> {
    fn render(&self, text: &str) -> Prose {
        let (mut source, mut events, mut sections) = (Parser::new_ext(text, OPTIONS), Vec::new(), Vec::new());
        let (mut heading_start, mut link_depth, mut ids) = (0, 0, HashMap::new());
        while let Some(event) = source.next() {
            let event = match event {
                Event::Start(Tag::CodeBlock(kind)) => code_block(&kind, &mut source),
                Event::Start(Tag::HtmlBlock) => {
                    code_block(&CodeBlockKind::Fenced("html".into()), &mut source)
                }
                Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
                Event::Start(Tag::Link { .. } | Tag::Image { .. }) if link_depth > 0 => {
                    link_depth += 1;
                    continue;
                }
                Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                    link_depth += 1;
                    let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                    let is_wiki = matches!(link_type, LinkType::WikiLink { .. });
                    let target = if is_wiki { wiki_target(&dest_url) } else { &dest_url };
                    self.link(&format!("{scheme}{target}"), false)
                }
                Event::Start(Tag::Image { dest_url, .. }) => {
                    link_depth += 1;
                    self.link(&dest_url, true)
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    link_depth -= 1;
                    if link_depth > 0 {
                        continue;
                    }
                    Event::End(TagEnd::Link)
                }
                // Alignment is written as inline style, which the policy forbids.
                Event::Start(Tag::Table(columns)) => {
                    Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
                }
                Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
                event @ Event::Start(Tag::Heading { .. }) => {
                    heading_start = events.len();
                    event
                }
                Event::End(TagEnd::Heading(level)) => {
                    let (level, words) = (self.level(level), words_in(&events[heading_start..]));
                    let id = self.is_main.then(|| unique(section_id(&words), &mut ids));
                    sections.extend(id.clone().filter(|_| level == HeadingLevel::H2).map(|id| (id, words)));
                    let heading = Tag::Heading {
                        level,
                        id: id.map(Into::into),
                        classes: Vec::new(),
                        attrs: Vec::new(),
                    };
                    events[heading_start] = Event::Start(heading);
                    Event::End(TagEnd::Heading(level))
                }
                event => event,
            };
            events.push(event);
        }
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events.into_iter());
        Prose { html, sections }
    }

    /// The view has the only first-level heading, and a quotation stands under one of the second.
    fn level(&self, level: HeadingLevel) -> HeadingLevel {
        let level = level.max(HeadingLevel::H2) as usize + usize::from(!self.is_main);
        HeadingLevel::try_from(level).unwrap_or(HeadingLevel::H6)
    }

    fn link(&self, written: &str, is_image: bool) -> Event<'static> {
        let (target, fragment) = written.split_once('#').unwrap_or((written, ""));
        let section = if fragment.is_empty() { String::new() } else { format!("#{}", section_id(fragment)) };
        let on_the_web = || {
            url::Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
        };
        let url = match (self.page_url)(written) {
            Some(page) => Some(page + &section),
            None if target.is_empty() => Some(section).filter(|section| self.is_main && !section.is_empty()),
            None => on_the_web().map(String::from),
        };
        Event::InlineHtml(LinkStart { url, written, is_image }.to_string().into())
    }
}

/// Takes the block's text from `source`, up to its end.
fn code_block<'a>(kind: &CodeBlockKind, source: &mut impl Iterator<Item = Event<'a>>) -> Event<'static> {
    let text = words_in(&Vec::from_iter(source.take_while(|event| !matches!(event, Event::End(_)))));
    let language = match kind {
        CodeBlockKind::Fenced(info) => info.split([' ', ',']).next().unwrap_or_default(),
        CodeBlockKind::Indented => "",
    };
    Event::Html(Code::new(&text, language, None).to_string().into())
}

fn words_in(events: &[Event]) -> String {
    let texts = events.iter().filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) => Some(&**text),
        _ => None,
    });
    texts.collect()
}

fn section_id(heading: &str) -> String {
    let words = heading.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    format!("{ID_PREFIX}{}", words.collect::<Vec<_>>().join("-").to_lowercase())
}

/// A repeated id is numbered, after a sign that no heading's own id has.
fn unique(id: String, uses: &mut HashMap<String, usize>) -> String {
    match *uses.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => id,
        count => format!("{id}_{count}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str) -> String {
        let page_url =
            |target: &str| target.starts_with("trials").then(|| "/pages/concept/trials".to_owned());
        Renderer { page_url: &page_url, is_main: true }.render(text).html
    }

    #[test]
    fn renders_what_pages_use() {
        let cases = [
            ("# Second title", r#"<h2 id="section-second-title">Second title</h2>"#),
            ("## Why\n## Why", r#"<h2 id="section-why_2">Why</h2>"#),
            ("[[trials#Grace period]]", r#"href="/pages/concept/trials#section-grace-period""#),
            ("[up](#grace-period)", r##"href="#section-grace-period""##),
            ("<dev@example.com>", r#"href="mailto:dev@example.com""#),
            ("[[missing]]", r#"<a class="unlinked""#),
            ("- [x] done", "☑ done"),
            ("```rust,ignore\nlet a;\n```", r#"<span class="keyword">let</span>"#),
            ("![plan](https://example.com/a.png)", r#"href="https://example.com/a.png""#),
        ];
        for (text, expected) in cases {
            assert!(render(text).contains(expected), "{}", render(text));
        }
    }

    #[test]
    fn no_markup_or_script_address_gets_through() {
        let texts = [
            "<script>alert(1)</script>",
            "a <img src=x onerror=alert(1)> b",
            "<div>\n<iframe src=//example.com>",
            "[a](javascript:alert(1)) [b](JaVaScRiPt&#58;alert(1)) [c](<java\tscript:alert(1)>) <javascript:alert(1)>",
            "[a](data:text/html,x) [b](//example.com) [c](/session/delete) [[javascript:alert(1)]]",
            "[![a](https://example.com/a.png)](vbscript:x)",
            "```\"><script>\n</code><script>\n```",
            "## <svg onload=alert(1)>",
            "| a |\n|:-:|\n| <b> |",
        ];
        for text in texts {
            let html = render(text);
            for forbidden in ["<script", "<img", "<iframe", "<svg", "<b>", "href=", "style="] {
                assert!(!html.contains(forbidden), "{html}");
            }
        }
    }
}
