//! Settles a stretch that both sides changed, where git would report a conflict.
//!
//! Git stops whenever two changes touch, because neighbouring lines of a program depend on each
//! other. So do the lines of a paragraph or a code block, and those still conflict. List items,
//! table rows, headings and whole paragraphs stand alone.

use std::collections::HashSet;
use std::ops::Range;

use super::draft::Draft;
use super::hunks::Hunk;
use super::outline::{Kind, Line, texts};
use super::regions::{self, Changes, Region};
use super::{edits, union};

/// The three bodies, read as Markdown.
pub(super) struct Outlines<'a> {
    base: Vec<Line<'a>>,
    ours: Vec<Line<'a>>,
    theirs: Vec<Line<'a>>,
    /// Lines that one side moved while the other moved, rewrote or removed them.
    contested_moves: HashSet<&'a str>,
}

/// What one side made of some lines of the base.
#[derive(Clone, Copy)]
struct Edit<'v, 'a> {
    old: &'v [Line<'a>],
    new: &'v [Line<'a>],
}

/// The smallest stretch of the base whose edits overlap no others.
struct Step<'v, 'a> {
    base: Range<usize>,
    ours: Option<Edit<'v, 'a>>,
    theirs: Option<Edit<'v, 'a>>,
    only_removes: bool,
}

impl<'a> Outlines<'a> {
    pub fn new([base, ours, theirs]: [Vec<Line<'a>>; 3], our_hunks: &[Hunk], their_hunks: &[Hunk]) -> Self {
        let our_removals: HashSet<_> = our_hunks.iter().flat_map(|hunk| hunk.before.clone()).collect();
        let both_removed: HashSet<_> = (their_hunks.iter().flat_map(|hunk| hunk.before.clone()))
            .filter(|at| our_removals.contains(at))
            .map(|at| base[at].text)
            .collect();
        let contested_moves = (Changes(our_hunks).added(&ours).chain(Changes(their_hunks).added(&theirs)))
            .filter(|text| both_removed.contains(text))
            .collect();
        Outlines { base, ours, theirs, contested_moves }
    }

    pub fn settle(&self, region: &Region, draft: &mut Draft<'a>) {
        let [our_edits, their_edits] = edits::split(region, &self.base, &self.ours, &self.theirs);
        let overlaps = regions::group(&our_edits, &their_edits, |end, next| next.start < end);
        let steps: Vec<_> = overlaps.iter().map(|overlap| self.step(overlap)).collect();
        if self.has_contested_move(region) || regions::repeat_a_line(&overlaps, &self.ours, &self.theirs) {
            return self.write_conflict(&steps, draft);
        }

        // Every line of a region was changed by one side or the other, so its steps leave no gaps.
        let is_tied = |first: &Step, second: &Step| {
            !first.stands_apart_from(second) || (first.is_disputed() && second.is_disputed())
        };
        for run in steps.chunk_by(is_tied) {
            match run {
                [step] if !step.is_disputed() => self.write_step(step, draft),
                _ => self.write_conflict(run, draft),
            }
        }
    }

    fn step(&self, overlap: &Region) -> Step<'_, 'a> {
        let old = &self.base[overlap.base.clone()];
        let only_removes = |changes: Changes| changes.0.iter().all(|edit| edit.after.is_empty());
        Step {
            base: overlap.base.clone(),
            ours: overlap.ours.span(&overlap.base).map(|span| Edit { old, new: &self.ours[span] }),
            theirs: overlap.theirs.span(&overlap.base).map(|span| Edit { old, new: &self.theirs[span] }),
            only_removes: only_removes(overlap.ours) && only_removes(overlap.theirs),
        }
    }

    fn has_contested_move(&self, region: &Region) -> bool {
        let removed = self.base[region.base.clone()].iter().map(|line| line.text);
        let mut lines = removed.chain(region.ours.added(&self.ours)).chain(region.theirs.added(&self.theirs));
        !self.contested_moves.is_empty() && lines.any(|text| self.contested_moves.contains(text))
    }

    fn write_step(&self, step: &Step<'_, 'a>, draft: &mut Draft<'a>) {
        match (step.ours, step.theirs) {
            _ if step.only_removes => {}
            (Some(ours), Some(theirs)) if step.base.is_empty() => {
                union::write(ours.new, theirs.new, &self.base[step.base.end..], draft);
            }
            (ours, theirs) => draft.keep(&texts(ours.or(theirs).map_or(&[], |edit| edit.new))),
        }
    }

    fn write_conflict(&self, steps: &[Step<'_, 'a>], draft: &mut Draft<'a>) {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for step in steps {
            let unchanged = &self.base[step.base.clone()];
            ours.extend(texts(step.ours.map_or(unchanged, |edit| edit.new)));
            theirs.extend(texts(step.theirs.map_or(unchanged, |edit| edit.new)));
        }
        draft.contrast(&ours, &theirs);
    }
}

impl Step<'_, '_> {
    fn is_agreed(&self) -> bool {
        matches!((self.ours, self.theirs), (Some(ours), Some(theirs)) if ours.new == theirs.new)
    }

    /// Whether the sides made different things of the same lines.
    fn is_disputed(&self) -> bool {
        let is_shared = self.ours.is_some() && self.theirs.is_some();
        is_shared && !self.base.is_empty() && !self.only_removes && !self.is_agreed()
    }

    fn stands_apart_from(&self, next: &Step) -> bool {
        let is_safe = |first: Option<Edit>, second: Option<Edit>| match (first, second) {
            (Some(first), Some(second)) => first.can_precede(second),
            _ => true,
        };
        self.is_agreed()
            || next.is_agreed()
            || (is_safe(self.ours, next.theirs) && is_safe(self.theirs, next.ours))
    }
}

impl Edit<'_, '_> {
    /// Whether the other side's edit, which begins where this one ends, can be taken along with it.
    fn can_precede(self, next: Edit) -> bool {
        let closes = |line: &Line| matches!(line.kind, Kind::Blank | Kind::Heading(_) | Kind::Underline);
        let opens = |line: &Line| line.is_blank() || line.is_heading() || line.is_entry();
        let is_boundary = [self.old, self.new].iter().filter_map(|lines| lines.last()).all(closes)
            || [next.old, next.new].iter().filter_map(|lines| lines.first()).all(opens);
        is_boundary && !next.new.iter().find(|line| !line.is_blank()).is_some_and(|line| self.strands(line))
    }

    /// Whether this edit takes away the section, item or columns that `line` was written for.
    fn strands(self, line: &Line) -> bool {
        let removes = |is_parent: &dyn Fn(&Line) -> bool| {
            self.old.iter().any(is_parent) && !self.new.iter().any(is_parent)
        };
        let in_table = |line: &&Line| matches!(line.kind, Kind::Row | Kind::TableHead);
        let bars = |lines: &[Line]| lines.last().filter(in_table).map(|row| row.text.matches('|').count());
        let reshapes_table = bars(self.old).zip(bars(self.new)).is_some_and(|(old, new)| old != new);
        match line.kind {
            Kind::Heading(level) => removes(&|old| matches!(old.kind, Kind::Heading(above) if above < level)),
            Kind::Row if reshapes_table || removes(&|old| old.kind == Kind::TableHead) => true,
            _ => {
                let parents = line.depth.saturating_sub(line.is_entry().into());
                removes(&|old| old.is_heading())
                    || removes(&|old| old.kind == Kind::Item && old.depth <= parents)
            }
        }
    }
}
