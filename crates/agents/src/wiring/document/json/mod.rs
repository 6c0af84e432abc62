//! Reads, sets and removes one value in a JSON file, which may have comments and trailing commas.

mod layout;
mod tree;

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use self::layout::{Gap, Style};
pub(super) use self::tree::check_plain;
use self::tree::{descend, members, span};
use super::{Document, Filled, Flaw, Step, lines, path, wrap};

/// A range of the text and what replaces it.
type Splice = (Range<usize>, String);

fn apply(document: &mut Document, mut splices: Vec<Splice>) {
    splices.sort_by_key(|(range, _)| range.start);
    for (range, replacement) in splices.into_iter().rev() {
        document.text.replace_range(range, &replacement);
    }
}

pub fn get(document: &Document, path: &[Step]) -> Result<Option<Value>, Flaw> {
    let source = tree::readable(&document.text);
    let Some(root) = tree::parse(&source, document.syntax)? else { return Ok(None) };
    let (node, depth) = descend(&source, &root, path)?;
    Ok((depth == path.len()).then(|| node.clone().into()))
}

/// Replaces the value at `path`, or adds it last in its parent, with any parents that are missing.
pub fn set(document: &mut Document, path: &[Step], value: Value) -> Result<(), Flaw> {
    let source = tree::readable(&document.text);
    let Some(root) = tree::parse(&source, document.syntax)? else {
        let content = Style::of(&source, None).render(&wrap(path, value), "");
        document.text.insert_str(0, &(content + lines::newline(&source)));
        return Ok(());
    };
    let style = Style::of(&source, Some(&root));
    let (node, depth) = descend(&source, &root, path)?;
    let (reached, missing) = path.split_at(depth);
    let indentation = lines::indentation(&source, node.start());
    let splices = match missing.split_first() {
        None => vec![(span(node), style.render(&value, indentation))],
        Some(_) if members(node).is_empty() && !Gap::inside(&source, node).has_comment() => {
            document.undo.filled.retain(|filled| filled.path != reached);
            document.undo.filled.push(Filled { path: reached.to_vec(), text: source[span(node)].to_owned() });
            vec![(span(node), style.render(&wrap(missing, value), indentation))]
        }
        Some((step, rest)) => append(&source, &style, node, step, &wrap(rest, value)),
    };
    // What was noted about the parents made here is from a time before somebody removed them.
    let made = &path[..path.len().min(depth + 1)];
    document.undo.filled.retain(|filled| !filled.path.starts_with(made));
    apply(document, splices);
    Ok(())
}

fn append(text: &str, style: &Style, parent: &Node, step: &Step, value: &Value) -> Vec<Splice> {
    let last = members(parent).pop();
    let tail = Gap::new(text, last.as_ref().map_or(parent.start() + 1, |last| last.end)..parent.end() - 1);
    let own_line = |at| text[lines::start_of_line(text, at)..at].trim().is_empty();
    let indentation = match &last {
        Some(last) if own_line(last.start) => Some(lines::indentation(text, last.start).to_owned()),
        _ if tail.ends_in_line_comment() => Some(style.deeper(lines::indentation(text, parent.start()))),
        _ => None,
    };
    let mut member = style.member(step, value, indentation.as_deref());
    let mut splices = Vec::new();
    match last {
        Some(_) if tail.comma().is_some() => member.push(','),
        Some(last) => splices.push((last.end..last.end, ",".to_owned())),
        None => {}
    }
    let end = text[..parent.end() - 1].trim_end().len();
    splices.push((end..end, member));
    splices
}

/// Removes the value at `path`, and each parent that holds nothing else and was not there before.
pub fn remove(document: &mut Document, path: &[Step]) -> Result<(), Flaw> {
    let source = tree::readable(&document.text);
    let Some(root) = tree::parse(&source, document.syntax)? else { return Ok(()) };
    let (node, depth) = descend(&source, &root, path)?;
    if depth < path.len() {
        return Ok(());
    }
    let mut doomed = span(node);
    for depth in (0..path.len()).rev() {
        let (parent, _) = descend(&source, &root, &path[..depth])?;
        let siblings = members(parent);
        let index = siblings.partition_point(|member| member.end < doomed.end);
        let from = index.checked_sub(1).map_or(parent.start() + 1, |previous| siblings[previous].end);
        let to = siblings.get(index + 1).map_or(parent.end() - 1, |next| next.start);
        let member = siblings[index].clone();
        let (before, after) = (Gap::new(&source, from..member.start), Gap::new(&source, member.end..to));
        if siblings.len() > 1 || before.has_comment() || after.has_comment() {
            let splices = cut(&source, member, &before, &after);
            apply(document, splices);
            return Ok(());
        }
        if let Some(at) = document.undo.filled.iter().position(|filled| filled.path == path[..depth]) {
            let splices = vec![(span(parent), document.undo.filled.remove(at).text)];
            apply(document, splices);
            return Ok(());
        }
        doomed = span(parent);
    }
    if source[doomed.end..].starts_with(lines::newline(&source)) {
        doomed.end += lines::newline(&source).len();
    }
    apply(document, vec![(doomed, String::new())]);
    Ok(())
}

/// Takes out a member, one comma and the white space that set the member apart.
fn cut(text: &str, member: Range<usize>, before: &Gap, after: &Gap) -> Vec<Splice> {
    let space_before = text[..member.start].trim_end().len()..member.start;
    let end = after.comma().filter(|comma| comma.start == member.end).map_or(member.end, |comma| comma.end);
    let space_after = end..text.len() - text[end..].trim_start().len();
    // What follows on the member's line must not end up inside a comment above it.
    let would_join = before.ends_in_line_comment() && !text[space_after.clone()].contains('\n');
    let opens_a_row = space_before.is_empty() && before.comma().is_none() && after.comma().is_some();
    let space = if would_join || opens_a_row { space_after } else { space_before };
    let comma = after.comma().or(before.comma());
    let ranges = [Some(member), Some(space), comma].into_iter().flatten();
    ranges.filter(|range| !range.is_empty()).map(|range| (range, String::new())).collect()
}

/// Adds a top-level key that the agent requires, unless it is there.
pub fn require(document: &mut Document, key: &str, value: Value) -> Result<(), Flaw> {
    let was_there = get(document, &path([key]))?.is_some();
    document.undo.had_key.insert(key.to_owned(), was_there);
    if was_there { Ok(()) } else { set(document, &path([key]), value) }
}

/// The inverse of [`require`]. If that was done on another machine, the key goes when nothing else is left.
pub fn unrequire(document: &mut Document, key: &str) -> Result<(), Flaw> {
    let is_alone = matches!(get(document, &[])?, Some(Value::Object(root)) if root.len() == 1);
    let stays = document.undo.had_key.remove(key).unwrap_or(!is_alone);
    if stays { Ok(()) } else { remove(document, &path([key])) }
}

#[cfg(test)]
mod tests;
