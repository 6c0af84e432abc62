//! Gives each anchor its verdict.
//!
//! Most anchors are settled by their own file, with no git. For the rest, the file's history shows the
//! commit in which the lines left it, and that commit shows where they went. Only lines with no such
//! trail are searched for in other files.

mod elsewhere;
mod trail;
mod whole;

use crate::history::History;
use crate::tree::Content;
use crate::{Anchor, Citation, Finding, Fingerprint, Lines, Tree, Verdict};

/// How many moves from file to file are followed.
const MOST_MOVES: usize = 16;

/// One fingerprint that its own file does not have.
#[derive(Clone, Copy)]
struct Sought<'a> {
    print: &'a Fingerprint,
    /// The file that it was taken in.
    path: &'a str,
    /// The file that the page names.
    cited: &'a str,
    near: u32,
}

impl Sought<'_> {
    fn unedited(&self, path: &str, lines: Lines) -> Finding {
        let verdict = if path == self.path || path == self.cited { Verdict::Current } else { Verdict::Moved };
        Finding { at: Some(Citation { path: path.to_owned(), lines: Some(lines) }), ..verdict.into() }
    }

    fn edited(&self, path: &str, lines: Lines) -> Finding {
        Finding { verdict: Verdict::Changed, ..self.unedited(path, lines) }
    }
}

struct Judge<'a> {
    tree: &'a Tree,
    history: History<'a>,
}

impl Tree {
    /// One finding for each anchor, in order.
    pub fn judge(&self, anchors: &[&Anchor]) -> Vec<Finding> {
        let mut findings: Vec<_> = anchors.iter().map(|anchor| self.at_a_glance(anchor)).collect();
        let open: Vec<_> = (0..anchors.len()).filter(|&index| findings[index].is_none()).collect();
        let (owners, sought): (Vec<usize>, Vec<Sought>) = open
            .iter()
            .flat_map(|&index| self.sought(anchors[index]).map(move |sought| (index, sought)))
            .unzip();
        // Of a range with no fingerprint, only the fate of its file can be known.
        let is_whole = |anchor: &Anchor| {
            anchor.citation.lines.is_none() || (anchor.is_bare() && !self.exists(&anchor.citation.path))
        };
        let whole: Vec<_> = open.into_iter().filter(|&index| is_whole(anchors[index])).collect();

        let judge = Judge { tree: self, history: History::new(self) };
        let in_history = sought.iter().filter(|sought| judge.left_on_disk(sought, sought.path).is_none());
        let whole_paths = whole.iter().map(|&index| &*anchors[index].citation.path);
        judge.history.load_paths(in_history.map(|sought| sought.path).chain(whole_paths));
        let departures: Vec<_> = sought.iter().map(|sought| judge.departure(sought, sought.path)).collect();
        judge.history.load_commits(departures.iter().flatten().filter_map(|change| change.commit.clone()));

        let followed =
            sought.iter().zip(departures).map(|(sought, left)| judge.follow(sought, sought.path, left, 0));
        let mut results: Vec<_> = followed.collect();
        for (&index, result) in owners.iter().zip(&results).filter(|(_, result)| result.at.is_some()) {
            keep_better(&mut findings[index], result);
        }
        let lost =
            results.iter_mut().zip(&sought).zip(&owners).filter(|(_, owner)| findings[**owner].is_none());
        judge.search_elsewhere(lost.map(|((result, sought), _)| (*sought, result)).collect());
        owners.iter().zip(&results).for_each(|(&index, result)| keep_better(&mut findings[index], result));
        for index in whole {
            let finding = judge.follow_whole(&anchors[index].citation.path);
            findings[index] =
                Some(finding).filter(|finding| !(anchors[index].is_bare() && finding.verdict.holds()));
        }
        let can_be_named = |finding: &Finding| finding.at.as_ref().is_none_or(Citation::reads_back);
        findings
            .into_iter()
            .map(|finding| finding.filter(can_be_named).unwrap_or(Verdict::Unknown.into()))
            .collect()
    }

    /// The finding, if the cited file alone settles it.
    fn at_a_glance(&self, anchor: &Anchor) -> Option<Finding> {
        let path = &anchor.citation.path;
        let unedited = self.sought(anchor).find_map(|sought| {
            [sought.cited, sought.path].into_iter().find_map(|path| {
                Some(sought.unedited(path, sought.print.exact(&*self.source(path)?, sought.near)?))
            })
        });
        unedited.or_else(|| match (self.content(path, false), anchor.citation.lines) {
            (Content::Forbidden, _) => Some(Verdict::Unknown.into()),
            (Content::Missing, _) => None,
            (_, None) => Some(Finding { at: Some(anchor.citation.clone()), ..Verdict::Current.into() }),
            (_, Some(_)) => (self.read(path) == Content::Opaque).then(|| Verdict::Unknown.into()),
        })
    }

    /// The newest fingerprint comes first.
    fn sought<'a>(&self, anchor: &'a Anchor) -> impl Iterator<Item = Sought<'a>> {
        let readable = anchor
            .prints
            .iter()
            .rev()
            .filter(|print| anchor.citation.lines.is_some() && !self.is_forbidden(&print.path));
        readable.map(|print| Sought {
            print: &print.fingerprint,
            path: &print.path,
            cited: &anchor.citation.path,
            near: anchor.near(),
        })
    }
}

impl Judge<'_> {
    /// The verdict for code of which history shows no trace.
    fn never_seen(&self, path: &str) -> Finding {
        if self.tree.has_whole_history(path) { Verdict::Unmerged } else { Verdict::Unknown }.into()
    }
}

fn keep_better(best: &mut Option<Finding>, other: &Finding) {
    if best.as_ref().is_none_or(|best| other.verdict.preference() < best.verdict.preference()) {
        *best = Some(other.clone());
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}
