//! Merges frontmatter key by key. Values are compared by meaning, since each client spells YAML its own way.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{Merged, body, hunks, lists, markers, prefer_ours, undisputed};
use crate::frontmatter::{Document, Entry, indentation, yaml};
use crate::{Page, dates};

/// What becomes of a key that truly conflicts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rivals {
    Mark,
    KeepOurs,
}

/// A key, or the text of a comment line, and how many more like it follow.
type Name = (String, usize);

/// The merged block of `[base, ours, theirs]`, with its `---` lines.
pub(super) fn merge(documents: &[Document; 3], rivals: Rivals) -> Merged {
    let [base, ours, theirs] = documents.each_ref().map(|it| (&it.opening, &it.entries, &it.closing));
    if let Some((opening, entries, closing)) = undisputed(base, ours, theirs)
        && !documents.iter().flat_map(|it| &it.entries).any(|entry| is_private(&entry.text))
    {
        let entries: String = entries.iter().map(|entry| entry.text.as_str()).collect();
        return Merged { text: [opening.as_str(), &entries, closing].concat(), conflicts: Vec::new() };
    }
    let (opening, closing) = prefer_ours((base.0, base.2), (ours.0, ours.2), (theirs.0, theirs.2));

    let Merged { text: block, conflicts } = merge_entries(documents, rivals);
    let text = match (closing.is_empty(), block.trim().is_empty()) {
        (true, true) => String::new(),
        (true, false) => format!("---\n{block}---\n"),
        (false, _) => format!("{opening}{block}{closing}"),
    };
    Merged { text, conflicts }
}

fn merge_entries(documents: &[Document; 3], rivals: Rivals) -> Merged {
    let indent = documents[1..].iter().find_map(first_indent).unwrap_or_default();
    let [(base_names, base), (our_names, ours), (their_names, theirs)] =
        documents.each_ref().map(|document| named_entries(document, indent));
    let base: HashMap<_, _> = base_names.iter().zip(&base).collect();

    // The side that moved keys about, if one did, sets the order.
    let our_old_names = our_names.iter().filter(|name| base.contains_key(name));
    let base_places: HashMap<_, _> = base_names.iter().zip(0..).collect();
    let places = if !base.is_empty() && our_old_names.map(|name| base_places[name]).is_sorted() {
        hunks::interleave(&their_names, &our_names).into_iter().map(|(theirs, ours)| (ours, theirs)).collect()
    } else {
        hunks::interleave(&our_names, &their_names)
    };

    let mut merged = Merged { text: String::new(), conflicts: Vec::new() };
    for (our_place, their_place) in places {
        let name = our_place.map(|at| &our_names[at]).or(their_place.map(|at| &their_names[at]));
        let Some(name @ (key, _)) = name else { continue };
        let (ours, theirs) = (our_place.map(|at| &ours[at]), their_place.map(|at| &theirs[at]));
        match merge_entry(key, base.get(name).copied(), ours, theirs) {
            Some(text) => merged.text.push_str(&text),
            None if rivals == Rivals::KeepOurs => merged.text.push_str(text_of(ours)),
            None => {
                merged.text.push_str(&markers::enclose(text_of(ours), text_of(theirs)));
                merged.conflicts.push(format!("frontmatter: {key}"));
            }
        }
    }
    merged
}

fn first_indent(document: &Document) -> Option<&str> {
    let first = document.entries.iter().find(|entry| entry.key.is_some())?;
    Some(indentation(&first.text))
}

/// Each key and each comment line, with keys indented by `indent` so that all versions can mix.
fn named_entries(document: &Document, indent: &str) -> (Vec<Name>, Vec<Entry>) {
    let mut document = Document { body: String::new(), ..document.clone() };
    document.unfold_flow_mapping();
    let mut entries = Vec::new();
    for Entry { key, text } in &document.entries {
        let (lines, own) = (text.split_inclusive('\n'), indentation(text));
        let reindent =
            |line: &str| line.strip_prefix(own).map_or(line.to_owned(), |rest| [indent, rest].concat());
        match key {
            Some(_) => entries.push(Entry { key: key.clone(), text: lines.map(reindent).collect() }),
            None => entries.extend(lines.map(|line| Entry { key: None, text: line.to_owned() })),
        }
    }
    // Of repeated keys the last counts, so that is the one to pair with the other side's.
    let mut counts = HashMap::new();
    let mut names = Vec::new();
    for entry in entries.iter().rev() {
        let label = entry.key.as_ref().unwrap_or(&entry.text);
        names.push((label.clone(), *counts.entry(label).and_modify(|count| *count += 1).or_insert(0)));
    }
    names.reverse();
    (names, entries)
}

pub(super) fn text_of(entry: Option<&Entry>) -> &str {
    entry.map_or("", |entry| &entry.text)
}

/// The lines of the merged entry, which are none if it was removed; `None` for a conflict.
fn merge_entry(
    key: &str,
    base: Option<&Entry>,
    ours: Option<&Entry>,
    theirs: Option<&Entry>,
) -> Option<String> {
    let [base_text, our_text, their_text] = [base, ours, theirs].map(text_of);
    let private = [our_text, their_text].into_iter().find(|text| key == "private" && is_private(text));
    if let Some(text) = private.or(undisputed(base_text, our_text, their_text)) {
        return Some(text.to_owned());
    }
    let either = || ours.or(theirs);
    let dated = || [theirs, ours].into_iter().flatten().filter_map(|entry| Some((time(entry)?, entry)));
    let winner = match key {
        "updated" => dated().max_by_key(|(time, _)| *time).map(|(_, entry)| entry).or_else(either),
        "created" => dated().min_by_key(|(time, _)| *time).map(|(_, entry)| entry).or_else(either),
        "slug" | "type" | "private" => either(),
        _ if lists::are_lists([base, ours, theirs]) => return Some(lists::merge(base, ours, theirs)),
        _ if means_the_same(theirs, base) || means_the_same(theirs, ours) => {
            return Some(with_comments(our_text, base, theirs));
        }
        _ if means_the_same(ours, base) => return Some(with_comments(their_text, base, ours)),
        "author" | "agent" | "parent_sha" | "schema" => either(),
        _ => return merge_lines(base, ours, theirs),
    };
    Some(text_of(winner).to_owned())
}

/// A value of many lines, such as a nested map, merges as text does.
pub(super) fn merge_lines(
    base: Option<&Entry>,
    ours: Option<&Entry>,
    theirs: Option<&Entry>,
) -> Option<String> {
    let draft = body::merge(text_of(base), &ours?.text, &theirs?.text);
    // With no base, a longer scalar would pass for an addition that contains the shorter.
    (draft.is_clean() && (base.is_some() || ours?.raw_value().trim_start().starts_with('-')))
        .then(|| draft.render())
}

/// `text`, under any comments that were added to `replaced` and would go with it.
pub(super) fn with_comments(text: &str, base: Option<&Entry>, replaced: Option<&Entry>) -> String {
    let comments_of = |entry: Option<&Entry>| -> Vec<String> {
        entry.map(Entry::comments).unwrap_or_default().into_iter().map(str::to_owned).collect()
    };
    let is_new = |comment: &String| !text.contains(comment) && !text_of(base).contains(comment);
    let added = comments_of(replaced).into_iter().filter(is_new);
    added.map(|comment| comment + "\n").chain([text.to_owned()]).collect()
}

fn means_the_same(first: Option<&Entry>, second: Option<&Entry>) -> bool {
    let structure = |entry: Option<&Entry>| yaml::<yaml_serde::Value>(entry?.raw_value());
    first.and_then(Entry::scalar) == second.and_then(Entry::scalar)
        || structure(first).is_some_and(|value| Some(value) == structure(second))
}

fn time(entry: &Entry) -> Option<Timestamp> {
    dates::parse(&entry.scalar()?)
}

fn is_private(entry: &str) -> bool {
    entry.to_lowercase().contains("private") && Page::parse(&format!("---\n{entry}---\n")).is_private()
}
