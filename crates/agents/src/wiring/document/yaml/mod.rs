//! Reads, sets and removes one value in a YAML file.
//!
//! YAML has more spellings than splices can allow for. So a second parser reads the result of each edit,
//! and one that changed anything else, as through an alias, is refused.

mod render;
mod tree;

use std::ops::Range;

use serde_json::Value;

use self::tree::{Member, Node, Shape, find_sign};
use super::{Document, Filled, Flaw, Step, lines, wrap};

pub fn get(document: &Document, path: &[Step]) -> Result<Option<Value>, Flaw> {
    let mut root = meaning(&document.text)?;
    Ok(value_at(&mut root, path).map(Value::take).filter(|value| !value.is_null()))
}

/// Replaces the scalar at `path`, or adds a value last in its parent, with any parents that are missing.
pub fn set(document: &mut Document, path: &[Step], value: Value) -> Result<(), Flaw> {
    // YAML takes it for the end of a line, and the splices here do not.
    if let Some((at, _)) =
        document.text.match_indices('\r').find(|(at, _)| !document.text[at + 1..].starts_with('\n'))
    {
        return Err(Flaw::at(&document.text, at, "a line ends in CR alone; save the file with LF or CRLF"));
    }
    let mut expected = meaning(&document.text)?;
    let Some(root) = tree::parse(&document.text)? else {
        let whole = wrap(path, value);
        let block = render::block(&whole, 0, render::USUAL_INDENT);
        let is_at_line_start = document.text.is_empty() || document.text.ends_with('\n');
        let addition = if is_at_line_start { block + "\n" } else { format!("\n{block}") };
        document.text += &addition.replace('\n', lines::newline(&document.text));
        return verify(document, whole, 0);
    };
    let trail = descend(&root, path);
    let node = trail.last().map_or(&root, |(_, member)| &member.value);
    let (reached, missing) = path.split_at(trail.len());
    let refuse = |problem| Flaw::at(&document.text, node.span.start, problem);
    let slot = value_at(&mut expected, reached).ok_or_else(|| refuse("expected a plain key"))?;
    let addition = wrap(missing, value);
    match (slot, addition.clone()) {
        (Value::Object(old), Value::Object(new)) if node.shape == Shape::Mapping => old.extend(new),
        (Value::Array(old), Value::Array(new)) if node.shape == Shape::Sequence => old.extend(new),
        (slot, new) if missing.is_empty() || node.shape == Shape::Null => *slot = new,
        (_, Value::Array(_)) => return Err(refuse("expected a list, written out in place")),
        _ => return Err(refuse("expected a mapping, written out in place")),
    }
    if missing.is_empty() {
        document.text.replace_range(node.span.clone(), &addition.to_string());
    } else {
        let made = &path[..=reached.len()];
        document.undo.filled.retain(|filled| !filled.path.starts_with(made));
        let step = indentation_step(&document.text, &root);
        if node.members.is_empty() {
            let text = fill(document, node, trail.last().copied(), &addition, step);
            document.undo.filled.retain(|filled| filled.path != reached);
            document.undo.filled.push(Filled { path: reached.to_vec(), text });
        } else {
            append(document, node, &addition, step);
        }
    }
    verify(document, expected, node.span.start)
}

/// Puts `content` in the place of an empty value, and returns how that was written.
fn fill(
    document: &mut Document,
    node: &Node,
    owner: Option<(&Node, &Member)>,
    content: &Value,
    step: usize,
) -> String {
    let range = owner.map_or(node.span.start, |(_, member)| member.label_end)..node.span.end;
    let replacement = match owner {
        Some((parent, member)) if !parent.is_flow => {
            let block = render::block(content, column(&document.text, member.span.start) + step, step);
            insert_below(document, end_of_line(&document.text, range.end), &block);
            String::new()
        }
        Some(_) => format!(" {content}"),
        None => content.to_string(),
    };
    let old = document.text[range.clone()].to_owned();
    document.text.replace_range(range, &replacement);
    old
}

/// Adds the one member of `content` to a collection that has some.
fn append(document: &mut Document, node: &Node, content: &Value, step: usize) {
    let text = &document.text;
    let end = node.members.last().map_or(node.span.end, |last| last.span.end);
    if node.is_flow {
        let json = content.to_string();
        return document.text.insert_str(end, &format!(", {}", &json[1..json.len() - 1]));
    }
    let indent = column(text, node.span.start);
    // Comments that are indented under the last member belong to it.
    let mut at = end_of_line(text, end);
    while let Some(next) = text[at..].find('\n').map(|newline| at + newline + 1)
        && lines::indentation(text, next).len() > indent
    {
        at = end_of_line(text, next);
    }
    insert_below(document, at, &render::block(content, indent, step));
}

fn insert_below(document: &mut Document, end_of_line: usize, block: &str) {
    // The line keeps its own ending, in a file that mixes them.
    let own_ending = document.text[end_of_line..].split_inclusive('\n').next();
    let lines = format!("\n{block}").replace('\n', lines::newline(own_ending.unwrap_or(&document.text)));
    document.text.insert_str(end_of_line, &lines);
}

/// Removes the value at `path`, and each parent that holds nothing else and was not there before.
pub fn remove(document: &mut Document, path: &[Step]) -> Result<(), Flaw> {
    let mut expected = meaning(&document.text)?;
    let Some(root) = tree::parse(&document.text)? else { return Ok(()) };
    let trail = descend(&root, path);
    let Some((last, above)) = path.split_last().filter(|_| trail.len() == path.len()) else { return Ok(()) };
    match (value_at(&mut expected, above), last) {
        (Some(Value::Object(members)), Step::Key(key)) => drop(members.shift_remove(key)),
        (Some(Value::Array(items)), &Step::Index(index)) if index < items.len() => drop(items.remove(index)),
        _ => {}
    }
    for (depth, &(parent, member)) in trail.iter().enumerate().rev() {
        let owner = trail[..depth].last().map(|(_, owner)| owner);
        let start = owner.map_or(parent.span.start, |owner| owner.label_end);
        let filled = document.undo.filled.iter().position(|filled| filled.path == path[..depth]);
        match filled {
            _ if parent.members.len() > 1 => cut(document, parent, member),
            Some(at) => {
                let old = document.undo.filled.remove(at).text;
                if !parent.is_flow {
                    cut(document, parent, member);
                }
                document
                    .text
                    .replace_range(start..if parent.is_flow { parent.span.end } else { start }, &old);
            }
            None if depth == 0 || document.text[start..member.span.start].contains('#') => {
                cut(document, parent, member);
            }
            None => continue,
        }
        break;
    }
    verify(document, expected, trail[above.len()].1.span.start)
}

/// Takes out a member with its lines, or between brackets with one comma.
fn cut(document: &mut Document, parent: &Node, member: &Member) {
    let Range { start, end } = member.span;
    if !parent.is_flow {
        return document.remove_lines(start..end, false);
    }
    let text = &document.text;
    let previous = parent.members.iter().rfind(|other| other.span.end <= start);
    let comma =
        find_sign(text, previous.map_or(end, |it| it.span.end), &[',']).filter(|&at| at < parent.span.end);
    let ranges = match comma {
        Some(at) if at > start => [at..text.len() - text[at + 1..].trim_start_matches(' ').len(), start..end],
        Some(at) if text[at + 1..start].trim().is_empty() => [start..end, at..start],
        Some(at) => [start..end, at..at + 1],
        None => [start..end, start..start],
    };
    ranges.into_iter().for_each(|range| document.text.replace_range(range, ""));
}

/// Each collection on `path` with the member that the path takes, as far as they exist.
fn descend<'a>(root: &'a Node, path: &[Step]) -> Vec<(&'a Node, &'a Member)> {
    let step_into = |node: &mut &'a Node, step| {
        let parent = *node;
        let member = &parent.members[parent.position(step)?];
        *node = &member.value;
        Some((parent, member))
    };
    path.iter().scan(root, step_into).collect()
}

fn value_at<'a>(root: &'a mut Value, path: &[Step]) -> Option<&'a mut Value> {
    path.iter().try_fold(root, |value, step| match step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    })
}

fn meaning(text: &str) -> Result<Value, Flaw> {
    // This parser's messages name the place, and never quote a value.
    if tree::parse(text)?.is_none() {
        return Ok(Value::Null);
    }
    yaml_serde::from_str(text).map_err(|error| {
        Flaw::at(text, error.location().map_or(0, |at| at.index()), "expected one document of plain values")
    })
}

fn verify(document: &Document, expected: Value, offset: usize) -> Result<(), Flaw> {
    if meaning(&document.text).is_ok_and(|found| substance(found) == substance(expected)) {
        return Ok(());
    }
    Err(Flaw::at(&document.text, offset, "an edit here would change other settings; write this part plainly"))
}

/// `value` without what is empty, which an edit may leave or take away.
fn substance(value: Value) -> Option<Value> {
    let kept: Value = match value {
        Value::Object(members) => {
            members.into_iter().filter_map(|(key, it)| Some((key, substance(it)?))).collect()
        }
        Value::Array(items) => items.into_iter().filter_map(substance).collect(),
        other => other,
    };
    let is_empty =
        kept.as_object().is_some_and(|it| it.is_empty()) || kept.as_array().is_some_and(Vec::is_empty);
    (!kept.is_null() && !is_empty).then_some(kept)
}

/// How far the file indents a mapping under a key.
fn indentation_step(text: &str, root: &Node) -> usize {
    let mut values = root.members.iter().map(|member| &member.value);
    let nested = values.find(|value| value.shape == Shape::Mapping && !value.is_flow);
    let step = nested.and_then(|it| column(text, it.span.start).checked_sub(column(text, root.span.start)));
    step.filter(|&step| step > 0).unwrap_or(render::USUAL_INDENT)
}

fn column(text: &str, offset: usize) -> usize {
    offset - lines::start_of_line(text, offset)
}

fn end_of_line(text: &str, offset: usize) -> usize {
    text[offset..].find(['\r', '\n']).map_or(text.len(), |at| offset + at)
}

#[cfg(test)]
mod tests;
