//! Keeps what both sides added at one place: each section, list item and table row once.
//!
//! The additions are cut at their outermost headings or items. Whatever comes before the first cut
//! belongs to the text above, so it goes first: an appended item stays in its list, ahead of the
//! other side's new section. Parts with the same name are united in turn. Rival prose has no cuts,
//! and is a conflict.

use super::draft::Draft;
use super::hunks;
use super::outline::{Kind, Line, texts};

/// Each level of nesting rereads its lines, and no real page has this many.
const MAX_NESTING: usize = 24;

/// Writes both additions. `below` is the text that follows them.
pub(super) fn write<'a>(ours: &[Line<'a>], theirs: &[Line<'a>], below: &[Line], draft: &mut Draft<'a>) {
    let [our_text, their_text] = [ours, theirs].map(Spaced::new);
    if let Some(both) = containing(ours, theirs) {
        return draft.keep(&texts(both));
    }
    if are_rival_titles(our_text.lines, their_text.lines, below) {
        return draft.contrast(&texts(ours), &texts(theirs));
    }
    let mut writer = Writer { draft, last: None, gap: Vec::new() };
    writer.unite(ours, theirs, 0);
    draft.keep(&texts(longer(our_text.after, their_text.after)));
}

/// The addition that has all the lines of the other, in order.
fn containing<'l, 'a>(ours: &'l [Line<'a>], theirs: &'l [Line<'a>]) -> Option<&'l [Line<'a>]> {
    let contains = |whole: &[Line], part: &[Line]| {
        let mut whole = whole.iter();
        part.iter().all(|line| whole.any(|own| own.text == line.text))
    };
    if contains(theirs, ours) { Some(theirs) } else { contains(ours, theirs).then_some(ours) }
}

/// Whether each side put its own heading over the same existing text.
fn are_rival_titles(ours: &[Line], theirs: &[Line], below: &[Line]) -> bool {
    let (Some(ours), Some(theirs)) = (closing_heading(ours), closing_heading(theirs)) else { return false };
    let is_beneath =
        |line: &Line| Rank::of(line).is_none_or(|rank| Some(rank) > Rank::of(ours).max(Rank::of(theirs)));
    ours.text != theirs.text && below.iter().find(|line| !line.is_blank()).is_some_and(is_beneath)
}

fn closing_heading<'l, 'a>(lines: &'l [Line<'a>]) -> Option<&'l Line<'a>> {
    lines.iter().rfind(|line| line.kind != Kind::Underline).filter(|line| line.is_heading())
}

fn longer<'l, T>(first: &'l [T], second: &'l [T]) -> &'l [T] {
    if second.len() > first.len() { second } else { first }
}

/// What a line opens, outermost first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Section { level: u8 },
    Item { depth: u16 },
    Row { depth: u16 },
}

impl Rank {
    fn of(line: &Line) -> Option<Rank> {
        match line.kind {
            Kind::Heading(level) => Some(Rank::Section { level }),
            Kind::Item => Some(Rank::Item { depth: line.depth }),
            Kind::Row => Some(Rank::Row { depth: line.depth }),
            _ => None,
        }
    }

    fn is_ended_by(self, line: &Line) -> bool {
        match self {
            Rank::Section { .. } => false,
            Rank::Item { depth } | Rank::Row { depth } => !line.is_blank() && line.depth < depth,
        }
    }
}

/// Lines, apart from the blank ones around them.
struct Spaced<'l, 'a> {
    before: &'l [Line<'a>],
    lines: &'l [Line<'a>],
    after: &'l [Line<'a>],
}

impl<'l, 'a> Spaced<'l, 'a> {
    fn new(all: &'l [Line<'a>]) -> Self {
        let end = all.iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1);
        let start = all.iter().position(|line| !line.is_blank()).unwrap_or(0);
        Spaced { before: &all[..start], lines: &all[start..end], after: &all[end..] }
    }
}

/// An addition cut at the lines of one rank. Blank lines go with the part below them.
struct Cut<'l, 'a> {
    lead: &'l [Line<'a>],
    parts: Vec<&'l [Line<'a>]>,
    /// What follows the end of the list or table.
    tail: &'l [Line<'a>],
}

impl<'l, 'a> Cut<'l, 'a> {
    fn new(lines: &'l [Line<'a>], rank: Rank) -> Self {
        let with_blanks = |at: usize| at - Spaced::new(&lines[..at]).after.len();
        let end = lines.iter().position(|line| rank.is_ended_by(line));
        let openers = (0..end.unwrap_or(lines.len())).filter(|&at| Rank::of(&lines[at]) == Some(rank));
        let mut cuts: Vec<_> = openers.chain(end).map(with_blanks).collect();
        cuts.extend(end.is_none().then_some(lines.len()));
        let parts = cuts.windows(2).map(|pair| &lines[pair[0]..pair[1]]).collect();
        Cut { lead: &lines[..cuts[0]], parts, tail: &lines[cuts[cuts.len() - 1]..] }
    }

    fn names(&self) -> Vec<&'a str> {
        self.parts.iter().map(|part| name(&Spaced::new(part).lines[0])).collect()
    }

    /// Whether these parts begin a list of their own where the other side wrote prose instead.
    fn rivals_prose_of(&self, other: &Cut) -> bool {
        let first = self.parts.first().map(|part| Spaced::new(part).lines[0]);
        let starts_list = first.is_some_and(|first| first.kind == Kind::Item && !first.follows_list);
        starts_list && other.parts.is_empty() && !other.tail.is_empty()
    }
}

/// What makes two parts the same one: a heading's or item's words, or a row's first cell.
fn name<'a>(opener: &Line<'a>) -> &'a str {
    let text = wording(opener);
    match opener.kind {
        Kind::Row => text.trim_start_matches('|').split('|').next().unwrap_or(text).trim(),
        _ => ["[ ] ", "[x] ", "[X] "].iter().find_map(|task| text.strip_prefix(task)).unwrap_or(text),
    }
}

/// The line without its bullet, number or heading marks.
fn wording<'a>(opener: &Line<'a>) -> &'a str {
    let text = opener.text.trim();
    match opener.kind {
        Kind::Item => text.split_once([' ', '\t']).map_or("", |(_, words)| words.trim_start()),
        Kind::Heading(_) => text.trim_start_matches('#').trim_start(),
        _ => text,
    }
}

/// Writes parts from either side, with the blank lines between them that their writers would have put.
struct Writer<'d, 'a> {
    draft: &'d mut Draft<'a>,
    last: Option<Line<'a>>,
    /// The blank lines after the last part, held back until it is known what follows.
    gap: Vec<Line<'a>>,
}

impl<'a> Writer<'_, 'a> {
    fn unite(&mut self, ours: &[Line<'a>], theirs: &[Line<'a>], nesting: usize) {
        let shared = ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs).count();
        let shared = shared - Spaced::new(&ours[..shared]).after.len();
        self.write(&theirs[..shared]);
        let (ours, theirs) = (&ours[shared..], &theirs[shared..]);

        let their_text = Spaced::new(theirs).lines;
        if let Some(both) = containing(Spaced::new(ours).lines, their_text) {
            return self.write(if both.len() == their_text.len() { theirs } else { ours });
        }
        let rank = ours.iter().chain(theirs).filter_map(Rank::of).min().filter(|_| nesting < MAX_NESTING);
        let Some([our_cut, their_cut]) = rank.map(|rank| [ours, theirs].map(|lines| Cut::new(lines, rank)))
        else {
            return self.conflict(ours, theirs);
        };
        if (our_cut.parts.is_empty() && their_cut.parts.is_empty())
            || our_cut.rivals_prose_of(&their_cut)
            || their_cut.rivals_prose_of(&our_cut)
        {
            return self.conflict(ours, theirs);
        }

        self.unite(our_cut.lead, their_cut.lead, nesting + 1);
        for (theirs, ours) in hunks::interleave(&their_cut.names(), &our_cut.names()) {
            match (ours.map(|at| our_cut.parts[at]), theirs.map(|at| their_cut.parts[at])) {
                (Some(ours), Some(theirs)) => self.unite_namesakes(ours, theirs, nesting + 1),
                (ours, theirs) => self.write(ours.or(theirs).unwrap_or_default()),
            }
        }
        self.unite(our_cut.tail, their_cut.tail, nesting + 1);
    }

    fn unite_namesakes(&mut self, ours: &[Line<'a>], theirs: &[Line<'a>], nesting: usize) {
        let [our_opener, their_opener] = [ours, theirs].map(|part| Spaced::new(part).before.len());
        if wording(&ours[our_opener]) != wording(&theirs[their_opener]) {
            return self.conflict(ours, theirs);
        }
        self.write(&theirs[..=their_opener]);
        self.unite(&ours[our_opener + 1..], &theirs[their_opener + 1..], nesting);
    }

    fn write(&mut self, part: &[Line<'a>]) {
        let part = Spaced::new(part);
        self.open(&part);
        self.draft.keep(&texts(part.lines));
    }

    fn conflict(&mut self, ours: &[Line<'a>], theirs: &[Line<'a>]) {
        let (ours, theirs) = (Spaced::new(ours), Spaced::new(theirs));
        let (before, after) = (longer(ours.before, theirs.before), longer(ours.after, theirs.after));
        self.open(&Spaced { before, lines: theirs.lines, after });
        self.draft.contrast(&texts(ours.lines), &texts(theirs.lines));
    }

    /// Writes the blank lines that go before `part`, and notes those that come after it.
    fn open(&mut self, part: &Spaced<'_, 'a>) {
        let Some(first) = part.lines.first() else {
            self.gap = longer(&self.gap, part.after).to_vec();
            return;
        };
        let last_depth = self.last.map_or(0, |last| last.depth);
        // Blank lines that stood around a list do not belong between its items.
        let continues_list = last_depth > 0
            && first.is_entry()
            && self.last.is_some_and(|last| (last.kind == Kind::Row) == (first.kind == Kind::Row));
        let fits = |gap: &&[Line]| !continues_list || gap.iter().all(|blank| blank.depth > 0);
        let gap = [&self.gap[..], part.before].into_iter().filter(fits).fold(&[][..], longer);
        // Straight after other text, a paragraph or an underlined heading would become part of it.
        let is_underlined = first.is_heading() && !first.text.trim_start().starts_with('#');
        let runs_on = (first.kind == Kind::Text && first.depth < last_depth)
            || (is_underlined && self.last.is_some_and(|last| last.kind == Kind::Text || last.depth > 0));
        let needs_gap = gap.is_empty() && runs_on;
        self.draft.keep(&if needs_gap { vec!["\n"] } else { texts(gap) });
        self.last = part.lines.last().copied();
        self.gap = part.after.to_vec();
    }
}
