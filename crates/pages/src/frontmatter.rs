//! A page cut into its frontmatter entries and its body, with every byte kept.
//!
//! Each top-level key is cut out by its lines and only then read as YAML. So one typo costs one
//! value, an edit or a merge touches one entry, and unknown keys and comments pass through.

use std::collections::HashMap;

use crate::links::wiki_target;

const BOM: char = '\u{feff}';
/// The YAML parser is quadratic in bracket depth, and no real value is this long.
const MAX_YAML_VALUE_BYTES: usize = 16 * 1024;
/// The parser's time grows with the square of the nesting.
const MAX_YAML_BRACKETS: usize = 512;

/// One top-level key with its value's lines, or a run of comments and blank lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The key in lower case; `None` for comments.
    pub key: Option<String>,
    pub text: String,
}

impl Entry {
    /// The value as one string, or `None` when it is empty.
    pub fn scalar(&self) -> Option<String> {
        let raw = self.raw_value();
        let is_plain = raw.trim().starts_with(char::is_alphanumeric) && !raw.trim().contains(['#', '\n']);
        let parsed = if is_plain && raw.trim() != "null" { None } else { yaml::<Option<String>>(raw) };
        parsed.unwrap_or_else(|| Some(raw.trim().to_owned())).filter(|value| !value.trim().is_empty())
    }

    /// The value as a list, also when typed as `a, b`, `#a #b` or `[[a]], [[b]]`.
    pub fn list(&self) -> Vec<String> {
        let items = self.yaml_list().unwrap_or_else(|| {
            let raw = self.raw_value().trim();
            let text =
                if self.is_hashtags() { raw.replace('#', ",") } else { self.scalar().unwrap_or_default() };
            split_items(&text).map(|item| item.trim().trim_start_matches("- ").to_owned()).collect()
        });
        let bare = |item: &str| {
            let inner = item.trim_matches([' ', '[', ']', '"', '\'']);
            if item.contains("[[") { wiki_target(inner) } else { inner }.trim_start_matches('#').to_owned()
        };
        items.iter().map(|item| bare(item)).filter(|item| !item.is_empty()).collect()
    }

    /// The value as a list of paths, in which brackets may belong to a name, as in `[id]/page.tsx`.
    pub fn paths(&self) -> Vec<String> {
        self.yaml_list().unwrap_or_else(|| self.list())
    }

    /// Whether the value is a list: by its form, or because its key always holds one.
    pub fn is_list(&self) -> bool {
        matches!(self.key.as_deref(), Some("tags" | "sources" | "related" | "files" | "fingerprints"))
            || self.yaml_list().is_some()
    }

    /// The value, if YAML itself reads it as a list of strings.
    pub fn yaml_list(&self) -> Option<Vec<String>> {
        let raw = self.raw_value();
        let first = raw.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
        if first.starts_with(['[', '-']) && !self.has_hashtag_items() { yaml(raw) } else { None }
    }

    /// To YAML, `- #a` is an empty item and a comment.
    fn has_hashtag_items(&self) -> bool {
        self.raw_value().lines().filter_map(|line| line.trim_start().strip_prefix("- ")).any(is_hashtag)
    }

    fn is_hashtags(&self) -> bool {
        is_hashtag(self.raw_value().trim())
    }

    pub(crate) fn raw_value(&self) -> &str {
        split_key(&self.text).map_or("", |(_, value)| value)
    }

    /// The comments among the value's lines, which a new value must not erase.
    pub(crate) fn comments(&self) -> Vec<&str> {
        let raw = self.raw_value();
        // Where YAML does not read the value, a `#` is part of it.
        if raw.len() > MAX_YAML_VALUE_BYTES
            || self.has_hashtag_items()
            || (self.is_hashtags() && self.is_list() && self.yaml_list().is_none())
        {
            return Vec::new();
        }
        let value = self.scalar().filter(|_| self.yaml_list().is_none()).unwrap_or_default();
        let is_unquoted =
            |before: &str| ['"', '\''].iter().all(|&quote| before.matches(quote).count().is_multiple_of(2));
        let comments = raw.lines().filter_map(|line| {
            let mut starts = line.match_indices('#').map(|(at, _)| at);
            let at = starts
                .find(|&at| (at == 0 || line[..at].ends_with([' ', '\t'])) && is_unquoted(&line[..at]))?;
            Some(line[at..].trim_end())
        });
        comments.filter(|comment| !value.contains(comment)).collect()
    }
}

fn is_hashtag(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

/// A `[[link]]` is one item, even with a comma in it or none after it.
fn split_items(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive("]]").flat_map(|piece| {
        let (plain, link) =
            piece.split_at(piece.rfind("[[").filter(|_| piece.ends_with("]]")).unwrap_or(piece.len()));
        plain.split([',', ';', '\n']).filter(|item| item.trim() != "-").chain([link])
    })
}

pub(crate) fn yaml<T: serde::de::DeserializeOwned>(raw: &str) -> Option<T> {
    (raw.len() <= MAX_YAML_VALUE_BYTES && raw.matches(['[', '{']).count() <= MAX_YAML_BRACKETS)
        .then(|| yaml_serde::from_str(raw).ok())
        .flatten()
}

/// The key that `line` starts with, and all that follows its colon.
fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.' | ' ' | '/');
    let is_key =
        key.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_') && key.chars().all(is_word);
    (is_key && !value.starts_with("//")).then_some((key, value))
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    /// Everything up to the end of the opening `---` line. Without frontmatter, only a byte-order mark.
    pub opening: String,
    pub entries: Vec<Entry>,
    /// The closing `---` line; empty without frontmatter.
    pub closing: String,
    pub body: String,
}

impl Document {
    pub fn parse(text: &str) -> Document {
        if let Some((opening, block, closing, body)) = split_block(text) {
            let entries = split_entries(block);
            // Two rules around a paragraph are Markdown, not frontmatter.
            if block.trim().is_empty()
                || is_flow_mapping(block)
                || entries.iter().any(|entry| entry.key.is_some())
            {
                return Document {
                    opening: opening.into(),
                    entries,
                    closing: closing.into(),
                    body: body.into(),
                };
            }
        }
        let (mark, body) = text.split_at(text.len() - text.trim_start_matches(BOM).len());
        Document { opening: mark.into(), entries: Vec::new(), closing: String::new(), body: body.into() }
    }

    pub fn has_frontmatter(&self) -> bool {
        !self.closing.is_empty()
    }

    /// The entries of a block that was opened and never closed, and so counts as body.
    pub(crate) fn unclosed_entries(&self) -> Vec<Entry> {
        if self.has_frontmatter() { Vec::new() } else { unclosed(&self.body) }
    }

    /// The blocks that stand right under the first, as a template or a paste leaves them. They count as body.
    pub(crate) fn stacked_blocks(&self) -> impl Iterator<Item = Document> {
        let mut rest = self.has_frontmatter().then_some(self.body.as_str());
        std::iter::from_fn(move || {
            let text = rest.take()?;
            let Some((.., body)) = split_block(text) else {
                return Some(Document { entries: unclosed(text), ..Document::parse("") });
            };
            rest = Some(body);
            let mut block = Document::parse(&text[..text.len() - body.len()]);
            block.unfold_flow_mapping();
            Some(block)
        })
        .filter(|block| !block.entries.is_empty())
    }

    pub(crate) fn mark_private(&mut self) {
        self.put(Entry { key: Some("private".to_owned()), text: "private: true\n".to_owned() });
    }

    /// The entry for a lower-case key. Of repeated keys the last counts.
    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.key.as_deref() == Some(key))
    }

    pub fn set_scalar(&mut self, key: &str, value: &str) {
        if self.get(key).and_then(Entry::scalar).unwrap_or_default() != value {
            self.set_value(key, &format!(" {}", to_yaml(value)));
        }
    }

    pub fn set_list(&mut self, key: &str, items: &[String]) {
        let entry = self.get(key);
        if [Entry::list, Entry::paths].iter().all(|read| entry.map(read).unwrap_or_default() != items) {
            let lines: String = items.iter().map(|item| format!("\n  - {}", to_yaml(item))).collect();
            self.set_value(key, if items.is_empty() { " []" } else { &lines });
        }
    }

    fn set_value(&mut self, key: &str, value: &str) {
        let comments = self.get(key).map(Entry::comments).unwrap_or_default();
        let kept: Vec<_> = comments.iter().map(|comment| format!("{comment}\n")).collect();
        self.put(Entry { key: Some(key.to_owned()), text: format!("{key}:{value}\n") });
        if !kept.is_empty()
            && let Some(at) = self.position(key)
        {
            let text = self.restyled(&kept.concat(), indentation(&self.entries[at].text));
            self.entries.insert(at, Entry { key: None, text });
        }
    }

    /// Puts an entry in the place of the one with its key, or last.
    pub fn put(&mut self, entry: Entry) {
        self.put_all(vec![entry]);
    }

    pub fn put_all(&mut self, entries: Vec<Entry>) {
        if !self.has_frontmatter() && !entries.is_empty() {
            self.closing = format!("---{}", self.line_ending());
            self.opening.push_str(&self.closing);
        }
        self.unfold_flow_mapping();
        let keyed = self.entries.iter().enumerate().filter_map(|(at, entry)| Some((entry.key.clone()?, at)));
        let mut places: HashMap<String, usize> = keyed.collect();
        // Keys may be indented unevenly, and one that is deeper than the key above it joins that key's value.
        let last_key = self.entries.iter().rfind(|entry| entry.key.is_some());
        let last_indent = last_key.map_or("", |entry| indentation(&entry.text)).to_owned();
        for Entry { key, text } in entries {
            let last = self.entries.len();
            let at = key.clone().map_or(last, |key| *places.entry(key).or_insert(last));
            let indent = self.entries.get(at).map_or(&*last_indent, |old| indentation(&old.text));
            let entry = Entry { key, text: self.restyled(&text, indent) };
            match self.entries.get_mut(at) {
                Some(old) => *old = entry,
                None => self.entries.push(entry),
            }
        }
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.key.as_deref() == Some(key))
    }

    /// The entry's lines with `indent` in place of its own, and with this document's line endings.
    fn restyled(&self, lines: &str, indent: &str) -> String {
        let (own, ending) = (indentation(lines), self.line_ending());
        lines
            .lines()
            .map(|line| format!("{indent}{}{ending}", line.strip_prefix(own).unwrap_or(line)))
            .collect()
    }

    /// Rewrites frontmatter that is one `{...}` mapping as a key on each line.
    pub(crate) fn unfold_flow_mapping(&mut self) {
        if !self.entries.first().is_some_and(|first| is_flow_mapping(&first.text)) {
            return;
        }
        let block: String = self.entries.iter().map(|entry| entry.text.as_str()).collect();
        if let Some(lines) =
            yaml::<yaml_serde::Mapping>(&block).and_then(|map| yaml_serde::to_string(&map).ok())
        {
            self.entries = split_entries(&lines.replace('\n', self.line_ending()));
        }
    }

    /// The ending of the first line, which new lines copy.
    pub fn line_ending(&self) -> &'static str {
        let sample = if self.opening.contains('\n') { &self.opening } else { &self.body };
        if sample.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    pub fn render(&self) -> String {
        let entries: String = self.entries.iter().map(|entry| entry.text.as_str()).collect();
        let is_run_on = self.has_frontmatter() && !self.closing.ends_with('\n') && !self.body.is_empty();
        let gap = if is_run_on { self.line_ending() } else { "" };
        [&self.opening, &entries, &self.closing, gap, &self.body].concat()
    }
}

/// One line of YAML that reads back as `value`.
pub(crate) fn to_yaml(value: &str) -> String {
    let plain = yaml_serde::to_string(value).ok().filter(|yaml| yaml.trim_end().lines().count() == 1);
    plain.map_or_else(|| serde_json::Value::from(value).to_string(), |yaml| yaml.trim_end().to_owned())
}

fn is_flow_mapping(block: &str) -> bool {
    block.trim_start().starts_with('{')
}

pub(crate) fn indentation(lines: &str) -> &str {
    &lines[..indent_of(lines)]
}

pub(crate) fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The opening, the block, the closing line and the body.
fn split_block(text: &str) -> Option<(&str, &str, &str, &str)> {
    let start = text.trim_start_matches(|letter: char| letter == BOM || letter.is_whitespace());
    let mut lines = start.split_inclusive('\n');
    let first = lines.next().filter(|line| line.trim_end() == "---")?;
    let block_start = text.len() - start.len() + first.len();
    let mut at = block_start;
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&text[..block_start], &text[block_start..at], line, &text[at + line.len()..]));
        }
        at += line.len();
    }
    None
}

fn unclosed(text: &str) -> Vec<Entry> {
    let rest = text.trim_start().strip_prefix("---");
    let entries = rest.and_then(|rest| rest.split_once('\n')).map(|(_, block)| split_entries(block));
    entries.filter(|entries| entries.first().is_some_and(|first| first.key.is_some())).unwrap_or_default()
}

/// The key in lower case. Our own keys of two words may also be joined by a hyphen or a space.
fn usual_key(key: &str) -> String {
    let lower = key.to_lowercase();
    let own = ["reasoning_summary", "superseded_by"]
        .into_iter()
        .find(|own| own.split('_').eq(lower.split([' ', '-'])));
    own.map_or(lower, str::to_owned)
}

fn split_entries(block: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    // Comments belong to a value only if more of that value follows them.
    let mut loose = String::new();
    let mut key_indent = None;
    for line in block.split_inclusive('\n') {
        let is_nested = key_indent.is_some_and(|indent| indent_of(line) > indent);
        let key = split_key(line).filter(|_| !is_nested).map(|(key, _)| usual_key(key));
        let is_aside = line.trim().is_empty() || (line.trim_start().starts_with('#') && !is_nested);
        match (key, entries.last_mut()) {
            (Some(key), _) => {
                key_indent = Some(indent_of(line));
                entries.extend(
                    (!loose.is_empty()).then(|| Entry { key: None, text: std::mem::take(&mut loose) }),
                );
                entries.push(Entry { key: Some(key), text: line.to_owned() });
            }
            (None, Some(last)) if !is_aside => last.text.extend([std::mem::take(&mut loose).as_str(), line]),
            (None, _) => loose.push_str(line),
        }
    }
    entries.extend((!loose.is_empty()).then_some(Entry { key: None, text: loose }));
    entries
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn tags(block: &str) -> Vec<String> {
        Document::parse(&format!("---\n{block}\n---\n")).get("tags").unwrap().list()
    }

    #[test]
    fn a_key_stays_a_key_however_the_others_are_indented() {
        for block in [" a: 1\nb: 2\n", "  a: 1\n  b: 2\n", "  a: 1\n  d: 0\n b: 2\n", "a: 1\nb: 2\n"] {
            let mut document = Document::parse(&format!("---\n{block}---\n"));
            document.set_scalar("a", "x");
            document.set_scalar("c", "y");
            document.put(Entry { key: Some("d".into()), text: "    d: z\n".into() });
            let read = Document::parse(&document.render());
            let values = ["a", "b", "c", "d"].map(|key| read.get(key).and_then(Entry::scalar));
            assert_eq!(values, ["x", "2", "y", "z"].map(|value| Some(value.to_owned())), "{block:?}");
        }
    }

    #[test]
    fn reads_lists_however_they_are_typed() {
        let spellings = [
            "tags: [a, 1.10]",
            "tags: a, 1.10",
            "Tags: a; 1.10 # why",
            "tags: \"a, 1.10\"",
            "tags:a,1.10",
            "tags:\n- a\n# why\n- 1.10",
            "tags: # why\n  - 'a'\n  - 1.10\nother: x",
            "tags:\n\t- a\n\t- 1.10",
            "tags: #a #1.10",
            "tags: [#a, #1.10]",
            "tags:\n  - #a\n  - #1.10",
            "tags: [[a]], [[1.10]]",
            "tags: [[a|the first, as it were]] [[Folder/1.10]]",
            "tags:\n  - [[a]]\n  - [[1.10]]",
            "tags: [\"[[a|first]]\", 1.10]",
            "tags:\n  - \"[[a]]\"\n  - '#1.10'",
            "broken: [\ntags: [a, 1.10",
        ];
        for block in spellings {
            assert_eq!(tags(block), ["a", "1.10"], "{block}");
        }
        for block in ["tags:", "tags: []", "tags: null", "tags: ~"] {
            assert_eq!(tags(block), [""; 0], "{block}");
        }
    }

    #[test]
    fn an_edit_keeps_other_keys_comments_and_line_endings() {
        let mut document = Document::parse(
            "\u{feff}---\r\n# top\r\nTags: a # why\r\nowner:\r\n  team: x\r\n---\r\nBody\r\n",
        );
        document.set_list("tags", &["a".into(), "b: c".into()]);
        document.set_scalar("agent", "codex");
        assert_eq!(
            document.render(),
            "\u{feff}---\r\n# top\r\n# why\r\ntags:\r\n  - a\r\n  - 'b: c'\r\nowner:\r\n  team: x\r\nagent: codex\r\n---\r\nBody\r\n"
        );
    }

    #[test]
    fn rules_around_a_paragraph_are_body() {
        let text = "---\nJust a thought.\n---\nMore.\n";
        assert_eq!(Document::parse(text).body, text);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn parsing_loses_no_byte(text in "(\u{feff}|---|\n|\r\n|a:|  |- |#|\\{|é|\\.\\.\\.){0,24}") {
            prop_assert_eq!(Document::parse(&text).render(), text);
        }

        #[test]
        fn any_value_reads_back_and_cannot_add_a_key(value in "x(\n|---|: | #|private|true|null|'|\"|\\\\|é| ){0,8}") {
            let mut document = Document::parse("Body\n");
            document.set_scalar("note", &value);
            let again = Document::parse(&document.render());
            prop_assert_eq!((again.entries.len(), again.body.as_str()), (1, "Body\n"));
            prop_assert_eq!(again.entries[0].scalar(), Some(value));
        }
    }
}
