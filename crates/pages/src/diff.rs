//! What changed between two versions of a page, by frontmatter key and by section.
//! Line endings and the blank lines around a section are not changes.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::frontmatter::{Document, Entry};
use crate::merge::hunks;
use crate::sections::{self, Section};

/// The share of its words that a section keeps under a new heading to count as renamed.
const RENAME_OVERLAP: f64 = 0.6;
/// Each new heading is compared with this many vanished ones at most, which keeps the search linear.
const RENAME_CANDIDATES: usize = 32;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FieldChanges {
    pub changed: Vec<FieldChange>,
    pub added: Vec<FieldChange>,
    pub removed: Vec<FieldChange>,
}

/// A changed value, or one item that a list gained or lost. Other servers send any JSON here.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FieldChange {
    pub field: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub from: Value,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub to: Value,
}

impl FieldChanges {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.added.is_empty() && self.removed.is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Unchanged,
    Added,
    Removed,
    Modified,
    Renamed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SectionChange {
    /// Empty for the preamble.
    pub heading: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_heading: Option<String>,
    pub status: Status,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub from: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub to: String,
    /// Every line of the section, behind `- `, `+ ` or two spaces.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub line_diff: String,
}

impl SectionChange {
    /// The heading, or words that stand for the preamble.
    pub fn title(&self) -> &str {
        title(&self.heading)
    }
}

/// A section's heading as shown to a reader.
pub fn title(heading: &str) -> &str {
    if heading.is_empty() { "(opening text)" } else { heading }
}

/// Prints as `~ ## Trials`.
impl fmt::Display for SectionChange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self.status {
            Status::Unchanged => '=',
            Status::Added => '+',
            Status::Removed => '-',
            Status::Modified | Status::Renamed => '~',
        };
        write!(formatter, "{sign} {}", self.title())?;
        self.old_heading.iter().try_for_each(|old| write!(formatter, " (was {old})"))
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PageDiff {
    pub frontmatter: FieldChanges,
    /// The preamble if it changed, the new version's sections in order, then the removed ones.
    pub sections: Vec<SectionChange>,
}

impl PageDiff {
    pub fn between(from: &str, to: &str) -> PageDiff {
        let parse = |text: &str| Document::parse(&text.replace("\r\n", "\n"));
        let (from, to) = (parse(from), parse(to));
        PageDiff { frontmatter: diff_fields(&from, &to), sections: diff_sections(&from.body, &to.body) }
    }

    pub fn changed_sections(&self) -> impl Iterator<Item = &SectionChange> {
        self.sections.iter().filter(|section| section.status != Status::Unchanged)
    }

    /// One line for the frontmatter and one for each section that changed.
    pub fn summary(&self) -> Vec<String> {
        let frontmatter = (!self.frontmatter.is_empty()).then(|| "~ frontmatter changed".to_owned());
        frontmatter.into_iter().chain(self.changed_sections().map(SectionChange::to_string)).collect()
    }
}

fn diff_fields(from: &Document, to: &Document) -> FieldChanges {
    fn by_key(document: &Document) -> HashMap<&str, &Entry> {
        document.entries.iter().filter_map(|entry| Some((entry.key.as_deref()?, entry))).collect()
    }
    let (old_entries, new_entries) = (by_key(from), by_key(to));
    let mut changes = FieldChanges::default();
    let mut seen = HashSet::new();
    let keys = to.entries.iter().chain(&from.entries).filter_map(|entry| entry.key.as_deref());
    for key in keys.filter(|key| seen.insert(*key)) {
        let (old, new) = (old_entries.get(key).copied(), new_entries.get(key).copied());
        let change = |from: Option<&String>, to: Option<&String>| FieldChange {
            field: key.to_owned(),
            from: from.cloned().into(),
            to: to.cloned().into(),
        };
        if old.into_iter().chain(new).any(Entry::is_list) {
            let [old, new] = [old, new].map(|entry| entry.map(Entry::list).unwrap_or_default());
            let [had, has] = [&old, &new].map(|items| items.iter().collect::<HashSet<_>>());
            changes
                .added
                .extend(new.iter().filter(|item| !had.contains(item)).map(|item| change(None, Some(item))));
            changes
                .removed
                .extend(old.iter().filter(|item| !has.contains(item)).map(|item| change(Some(item), None)));
            continue;
        }
        let (old, new) = (old.and_then(Entry::scalar), new.and_then(Entry::scalar));
        let list = match (&old, &new) {
            _ if old == new => continue,
            (None, _) => &mut changes.added,
            (_, None) => &mut changes.removed,
            _ => &mut changes.changed,
        };
        list.push(change(old.as_ref(), new.as_ref()));
    }
    changes
}

fn diff_sections(from: &str, to: &str) -> Vec<SectionChange> {
    let (old, new) = (sections::split(from), sections::split(to));
    let partners = pair_up(&old, &new);
    let kept: HashSet<usize> = partners.iter().flatten().copied().collect();
    let present = new
        .iter()
        .zip(&partners)
        .map(|(section, partner)| compare(partner.map(|at| &old[at]), Some(section)));
    let removed = old
        .iter()
        .enumerate()
        .filter(|(at, _)| !kept.contains(at))
        .map(|(_, gone)| compare(Some(gone), None));
    let changes = present.chain(removed);
    changes.filter(|change| !(change.heading.is_empty() && change.status == Status::Unchanged)).collect()
}

/// For each new section, the old one that it continues. Equal sections pair first, so that a
/// repeated heading does not shift its namesakes.
fn pair_up(old: &[Section], new: &[Section]) -> Vec<Option<usize>> {
    let mut partners = vec![None; new.len()];
    let mut is_free = vec![true; old.len()];
    for by_content in [true, false] {
        let key =
            |section: &Section| (section.heading.clone(), by_content.then(|| text_of(section).to_owned()));
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for at in (0..old.len()).filter(|&at| is_free[at]) {
            waiting.entry(key(&old[at])).or_default().push_back(at);
        }
        for (section, partner) in new.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = waiting.get_mut(&key(section)).and_then(VecDeque::pop_front);
            partner.inspect(|&at| is_free[at] = false);
        }
    }
    let mut vanished: Vec<_> =
        (0..old.len()).filter(|&at| is_free[at]).map(|at| (at, words(&old[at]))).collect();
    for (section, partner) in new.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
        let own = words(section);
        let is_alike = |other: &HashSet<&str>| {
            !own.is_empty()
                && own.intersection(other).count() as f64
                    >= RENAME_OVERLAP * own.len().max(other.len()) as f64
        };
        let found = vanished.iter().take(RENAME_CANDIDATES).position(|(_, other)| is_alike(other));
        *partner = found.map(|index| vanished.remove(index).0);
    }
    partners
}

fn words<'a>(section: &Section<'a>) -> HashSet<&'a str> {
    section.content.split_whitespace().collect()
}

fn text_of<'a>(section: &Section<'a>) -> &'a str {
    section.content.trim_start_matches('\n').trim_end()
}

fn compare(old: Option<&Section>, new: Option<&Section>) -> SectionChange {
    let (from, to) = (old.map_or("", text_of), new.map_or("", text_of));
    let status = match (old, new) {
        (None, _) => Status::Added,
        (_, None) => Status::Removed,
        (Some(old), Some(new)) if old.heading != new.heading => Status::Renamed,
        _ if from == to => Status::Unchanged,
        _ => Status::Modified,
    };
    let (from, to) = if status == Status::Unchanged { ("", "") } else { (from, to) };
    SectionChange {
        heading: new.or(old).map(|section| section.heading.clone()).unwrap_or_default(),
        old_heading: old.filter(|_| status == Status::Renamed).map(|section| section.heading.clone()),
        status,
        from: from.to_owned(),
        to: to.to_owned(),
        line_diff: if from == to { String::new() } else { line_diff(from, to) },
    }
}

fn line_diff(from: &str, to: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (from.lines().collect(), to.lines().collect());
    let (mut lines, mut shown) = (Vec::new(), 0);
    let mut add = |sign, text: &[&str]| lines.extend(text.iter().map(|line| format!("{sign} {line}")));
    for hunk in hunks::between(&from, &to) {
        add(' ', &from[shown..hunk.before.start]);
        shown = hunk.before.end;
        add('-', &from[hunk.before]);
        add('+', &to[hunk.after]);
    }
    add(' ', &from[shown..]);
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summarises_by_section() {
        // Columns: name, from, to, summary.
        let cases: [(&str, &str, &str, &[&str]); 7] = [
            ("line endings", "## A\nx\n", "## A\r\nx\r\n\r\n", &[]),
            ("each kind", "## A\nx\n## B\ny\n", "## A\nx2\n## C\nz\n", &["~ ## A", "+ ## C", "- ## B"]),
            ("renamed", "## A\none two three\n", "## B\none two three four\n", &["~ ## B (was ## A)"]),
            ("repeated heading", "## N\nx\n## N\ny\n", "## N\nw\n## N\nx\n## N\ny\n", &["+ ## N"]),
            ("fenced heading", "## A\n```\n```\n", "## A\n```\n## B\n```\n", &["~ ## A"]),
            ("preamble", "# T\nx\n## A\n", "# T\ny\n## A\n", &["~ (opening text)"]),
            ("list respelled", "---\ntags: a, b\n---\n", "---\ntags: [b, a]\n---\n", &[]),
        ];
        for (name, from, to, expected) in cases {
            assert_eq!(PageDiff::between(from, to).summary(), expected, "{name}");
        }
    }

    #[test]
    fn reports_fields_and_lines() {
        let diff = PageDiff::between(
            "---\ntags: [a, b]\nauthor: x\nold: 1\n---\n## A\nsame\nwas\n",
            "---\ntags: [b, c]\nauthor: y\n---\n## A\nsame\nis\n",
        );
        assert_eq!(
            serde_json::to_value(&diff.frontmatter).unwrap(),
            serde_json::json!({
                "changed": [{"field": "author", "from": "x", "to": "y"}],
                "added": [{"field": "tags", "to": "c"}],
                "removed": [{"field": "tags", "from": "a"}, {"field": "old", "from": "1"}],
            })
        );
        assert_eq!(diff.sections[0].line_diff, "  same\n- was\n+ is");
    }
}
