//! Merges a frontmatter list as a set, honouring both sides' additions and removals.

use std::collections::HashSet;

use super::hunks;
use super::keys::{merge_lines, text_of, with_comments};
use crate::frontmatter::{Entry, indent_of, to_yaml};

/// Whether each version is a list of plain values, or empty. A list of maps is not one.
pub(super) fn are_lists(versions: [Option<&Entry>; 3]) -> bool {
    let is_plain_list = |entry: &Entry| {
        entry.yaml_list().is_some() || (entry.is_list() && !entry.raw_value().trim_end().contains('\n'))
    };
    let mut filled = versions.into_iter().flatten().filter(|entry| !entry.list().is_empty()).peekable();
    filled.peek().is_some() && filled.all(is_plain_list)
}

pub(super) fn merge(base: Option<&Entry>, ours: Option<&Entry>, theirs: Option<&Entry>) -> String {
    let [base_items, our_items, their_items] =
        [base, ours, theirs].map(|it| it.map(Entry::list).unwrap_or_default());
    let old: HashSet<_> = base_items.iter().collect();
    let [our_spellings, their_spellings] =
        [(ours, &our_items), (theirs, &their_items)].map(|(entry, items)| {
            entry
                .and_then(Entry::yaml_list)
                .filter(|typed| typed.len() == items.len())
                .unwrap_or_else(|| items.clone())
        });

    let (mut wanted, mut spellings) = (HashSet::new(), Vec::new());
    for places in hunks::interleave(&their_items, &our_items) {
        let (item, spelling) = match places {
            (Some(_), Some(at)) => (&our_items[at], &our_spellings[at]),
            (None, Some(at)) if !old.contains(&our_items[at]) => (&our_items[at], &our_spellings[at]),
            (Some(at), None) if !old.contains(&their_items[at]) => (&their_items[at], &their_spellings[at]),
            _ => continue,
        };
        if wanted.insert(item) {
            spellings.push(spelling.as_str());
        }
    }

    // Text that already says the right thing is kept as its writers typed it.
    let is_right = |text: &String| {
        let entry = Entry { key: None, text: text.clone() };
        let items = entry.list();
        items.len() == wanted.len() && items.iter().collect::<HashSet<_>>() == wanted
    };
    let is_yaml = |text: &String| Entry { key: None, text: text.clone() }.yaml_list().is_some();
    let merged_lines = merge_lines(base, ours, theirs).filter(is_yaml);
    let mut candidates =
        merged_lines.into_iter().chain([ours, theirs].map(|entry| text_of(entry).to_owned()));
    let text = candidates.find(is_right).unwrap_or_else(|| {
        ours.or(theirs).map(|model| render(model, &spellings, [ours, theirs])).unwrap_or_default()
    });
    // A comment stays unless a side removed it.
    let kept_by_both = ours.filter(|_| theirs.is_some()).map(Entry::comments).unwrap_or_default();
    let lost = kept_by_both.into_iter().filter(|it| text_of(theirs).contains(it) && !text.contains(it));
    let text: String = lost.map(|comment| format!("{comment}\n")).chain([text.clone()]).collect();
    with_comments(&with_comments(&text, base, theirs), base, ours)
}

/// `items` under the key of `model`, on one line or many as `model` has them.
fn render(model: &Entry, items: &[&str], sources: [Option<&Entry>; 2]) -> String {
    let key = &model.text[..model.text.len() - model.raw_value().len()];
    let is_flow = items.is_empty() || !model.raw_value().trim_end().contains('\n');
    let has_quotes = sources.iter().any(|entry| text_of(*entry).contains(['"', '\'']));
    let spell = |item: &&str| {
        if is_flow && item.contains([',', '[', ']', '{', '}']) {
            serde_json::Value::from(*item).to_string()
        } else if !has_quotes && item.chars().all(|letter| letter.is_alphanumeric() || letter == '.') {
            // Quoting a number would make it a string.
            (*item).to_owned()
        } else {
            to_yaml(item)
        }
    };
    let items: Vec<_> = items.iter().map(spell).collect();
    if is_flow {
        return format!("{key} [{}]\n", items.join(", "));
    }
    let indent = &key[..indent_of(key)];
    let lines: String = items.iter().map(|item| format!("{indent}  - {item}\n")).collect();
    format!("{key}\n{lines}")
}
