//! Small templates that views are made of.

use askama::Template;
use askama::filters::HtmlSafe;
use ctx_project::anchors::{Verdict, describe};
use ctx_project::library::Window;
use ctx_project::status::Standing;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::fields::{Fields, PAGE};
use crate::highlight::{self, Token};
use crate::words;

// A template has escaped what it holds.
impl HtmlSafe for When {}
impl HtmlSafe for Label {}
impl HtmlSafe for Pager {}
impl HtmlSafe for Code<'_> {}
impl HtmlSafe for Copyable<'_> {}
impl HtmlSafe for Sentence<'_> {}
impl HtmlSafe for AgentName {}

#[derive(Template)]
#[template(ext = "html", source = r#"<time datetime="{{ time }}" title="{{ exact }}">{{ words }}</time>"#)]
pub struct When {
    time: Timestamp,
    exact: String,
    words: String,
}

impl When {
    pub fn at(time: &Timestamp) -> When {
        let local = time.to_zoned_datetime(TimeZone::system());
        let words = match Timestamp::now().duration_since(*time).as_mins() {
            0 => "just now".to_owned(),
            minutes @ 1..60 => format!("{minutes} min ago"),
            minutes @ 60..1440 => format!("{} ago", words::count(minutes / 60, "hour")),
            minutes @ 1440..20160 => format!("{} ago", words::count(minutes / 1440, "day")),
            _ => local.strftime("%-d %b %Y").to_string(),
        };
        When { time: *time, exact: local.strftime("%F %R %Z").to_string(), words }
    }

    pub fn unix(seconds: &i64) -> When {
        When::at(&Timestamp::from_second(*seconds).unwrap_or_default())
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Tone {
    Plain,
    Good,
    Notice,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Tone::Plain => "plain",
            Tone::Good => "good",
            Tone::Notice => "notice",
            Tone::Bad => "bad",
        }
    }
}

#[derive(Template)]
#[template(ext = "html", source = r#"<span class="label {{ tone.class() }}">{{ text }}</span>"#)]
pub struct Label {
    tone: Tone,
    text: String,
}

impl Label {
    pub fn new(tone: Tone, text: impl Into<String>) -> Label {
        Label { tone, text: text.into() }
    }

    /// `None` for a page that needs no word.
    pub fn standing(standing: Standing, has_remote: bool) -> Option<Label> {
        let tone = match standing {
            Standing::Synced => return None,
            Standing::New if !has_remote => return None,
            Standing::Conflict | Standing::Held => Tone::Bad,
            _ => Tone::Plain,
        };
        Some(Label::new(tone, standing.name()))
    }

    pub fn caution(verdict: Option<Verdict>, superseded_by: Option<&str>) -> Option<Label> {
        describe::label(verdict, superseded_by).map(|text| Label::new(Tone::Notice, text))
    }

    pub fn verdict(verdict: &Verdict) -> Label {
        let tone = match verdict {
            Verdict::Current | Verdict::Moved => Tone::Good,
            Verdict::Unknown => Tone::Plain,
            Verdict::Unmerged | Verdict::Changed => Tone::Notice,
            Verdict::Gone => Tone::Bad,
        };
        Label::new(tone, verdict.name())
    }
}

/// An agent, after a dot of its colour.
#[derive(Template)]
#[template(ext = "html", source = r#"<span class="agent hue-{{ hue }}">{{ name }}</span>"#)]
pub struct AgentName {
    pub name: String,
    pub hue: usize,
}

impl AgentName {
    pub fn of(harness: &str) -> AgentName {
        let known = ctx_agents::Agent::ALL.iter().position(|agent| agent.harness() == harness);
        AgentName { name: words::agent(harness), hue: known.map_or(0, |at| at + 1) }
    }
}

#[derive(Template)]
#[template(path = "parts/pager.html")]
pub struct Pager {
    previous: Option<String>,
    next: Option<String>,
    place: String,
    is_past_the_end: bool,
}

impl Pager {
    pub fn new(fields: &Fields, Window { skip, take }: Window, total: usize) -> Pager {
        let (page, last) = (skip / take + 1, total.div_ceil(take).max(1));
        let address = |page: usize| fields.with(PAGE, &page.to_string());
        Pager {
            previous: (page > 1).then(|| address(last.min(page - 1))),
            next: (page < last).then(|| address(page + 1)),
            place: format!("Page {} of {}", words::number(page), words::number(last)),
            is_past_the_end: page > last,
        }
    }

    /// The last page's address, for a reader who is beyond it.
    pub(crate) fn way_back(&self) -> Option<&str> {
        self.previous.as_deref().filter(|_| self.is_past_the_end)
    }
}

/// One of a row of links that narrow a list.
pub struct Choice {
    pub name: String,
    pub url: String,
    pub is_chosen: bool,
}

impl Choice {
    pub fn of(fields: &Fields, field: &str, value: &str, name: impl Into<String>) -> Choice {
        Choice { name: name.into(), url: fields.with(field, value), is_chosen: fields.text(field) == value }
    }
}

#[derive(Template)]
#[template(path = "parts/code.html")]
pub struct Code<'a> {
    tokens: Vec<Token<'a>>,
    /// The numbers of its lines, if it is cut from a file.
    numbers: std::ops::Range<usize>,
}

impl<'a> Code<'a> {
    /// `language` is a language's name or a file's.
    pub fn new(text: &'a str, language: &str, first_line: Option<u32>) -> Code<'a> {
        let text = text.trim_end_matches(['\r', '\n']);
        let numbers = first_line.map_or(0..0, |first| first as usize..first as usize + text.lines().count());
        Code { tokens: highlight::tokens(text, language), numbers }
    }
}

/// A text with a button that copies it.
#[derive(Template)]
#[template(path = "parts/copyable.html")]
pub struct Copyable<'a> {
    what: &'a str,
    text: &'a str,
}

impl<'a> Copyable<'a> {
    pub fn new(what: &'a str, text: &'a str) -> Copyable<'a> {
        Copyable { what, text }
    }
}

/// A message that was written for a terminal, with its commands between backticks.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for piece in text.split('`') %}{% if loop.index % 2 == 0 %}<code>{{ piece }}</code>\
              {% else %}{{ piece }}{% endif %}{% endfor %}"
)]
pub struct Sentence<'a> {
    text: &'a str,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str) -> Sentence<'a> {
        Sentence { text }
    }
}
