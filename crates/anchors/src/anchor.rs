//! A page's `files` and `fingerprints` lists, read together.
//!
//! They are two flat lists of one-line entries, so that people can edit the first and both merge as sets.
//! An entry of the second is `FINGERPRINT CITATION`, and then ` <- PATH` if it was taken in another file.

use crate::{BadCitation, Citation, Fingerprint, Lines, Source};

const ORIGIN: &str = " <- ";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Anchor {
    pub citation: Citation,
    /// One for each time that the lines were cited in another form, oldest first. Any one counts.
    pub prints: Vec<Print>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Print {
    /// The file that it was taken in.
    pub path: String,
    pub fingerprint: Fingerprint,
}

#[derive(Debug, Clone, Default)]
pub struct Anchors {
    pub anchors: Vec<Anchor>,
    /// Entries of `files` that are no citation.
    pub faults: Vec<(String, BadCitation)>,
    /// Fingerprints that are damaged or from a newer ctx, with their citation. They are kept as they are.
    pub unreadable: Vec<(Citation, String)>,
}

impl Anchor {
    /// The line at which the search starts.
    pub fn near(&self) -> u32 {
        self.citation.lines.map_or(1, |lines| lines.first)
    }

    /// Whether `source` has the cited lines, edited or not.
    pub fn is_recognised_in(&self, source: &Source) -> bool {
        let mut prints = self.prints.iter().map(|print| &print.fingerprint);
        prints.any(|print| print.may_be_in(source) && print.locate(source, self.near()).is_some())
    }

    /// A range that was typed by hand, with nothing to say what it held.
    pub fn is_bare(&self) -> bool {
        self.citation.lines.is_some() && self.prints.is_empty()
    }
}

/// Joins what a list parts: `a.py:1-2, 5-6`, and `path: a.py` with its `lines: 1-2`.
fn spelt_out(files: &[String]) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for entry in files {
        let value =
            |keys: &[&str]| entry.split_once(": ").filter(|(key, _)| keys.contains(key)).map(|it| it.1);
        let (named, last) = (value(&["lines", "line"]), || entries.last()?.parse::<Citation>().ok());
        let lines = Lines::read(named.unwrap_or(entry).trim_matches(['"', '\'']));
        match lines.and_then(|lines| Some((lines, last()?))) {
            Some((lines, last)) if named.is_some() || last.lines.is_some() && entry.contains('-') => {
                entries.pop_if(|_| last.lines.is_none());
                entries.push(Citation { lines: Some(lines), ..last }.to_string());
            }
            _ => entries.push(value(&["path", "file"]).unwrap_or(entry).to_owned()),
        }
    }
    entries
}

impl Anchors {
    pub fn read(files: &[String], fingerprints: &[String]) -> Anchors {
        let mut read = Anchors::default();
        let mut places = std::collections::HashMap::new();
        for entry in spelt_out(files) {
            match Citation::listed(&entry) {
                Ok(citation) if places.contains_key(&citation) => {}
                Ok(citation) => {
                    places.insert(citation.clone(), read.anchors.len());
                    read.anchors.push(Anchor { citation, prints: Vec::new() });
                }
                Err(fault) => read.faults.push((entry, fault)),
            }
        }
        for entry in fingerprints {
            let Some((print, rest)) = entry.split_once(' ') else { continue };
            let (cited, origin) = rest.split_once(ORIGIN).unwrap_or((rest, rest));
            let Some(&place) = cited.parse().ok().and_then(|cited| places.get(&cited)) else { continue };
            let anchor = &mut read.anchors[place];
            match (print.parse(), origin.parse()) {
                (Ok(fingerprint), Ok(Citation { path, .. })) => {
                    anchor.prints.push(Print { path, fingerprint })
                }
                _ => read.unreadable.push((anchor.citation.clone(), entry.clone())),
            }
        }
        read
    }

    pub fn files(&self) -> Vec<String> {
        self.anchors.iter().map(|anchor| anchor.citation.to_string()).collect()
    }

    pub fn fingerprints(&self) -> Vec<String> {
        let entries = self.anchors.iter().flat_map(|Anchor { citation, prints }| {
            let own = prints.iter().map(move |Print { path, fingerprint }| match *path == citation.path {
                true => format!("{fingerprint} {citation}"),
                false => format!("{fingerprint} {citation}{ORIGIN}{path}"),
            });
            own.chain(
                self.unreadable
                    .iter()
                    .filter(move |(cited, _)| cited == citation)
                    .map(|(_, entry)| entry.clone()),
            )
        });
        entries.collect()
    }
}
