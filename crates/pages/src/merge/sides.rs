//! Takes a page with conflict markers apart, so that a person can choose between the sides.

use super::markers::{OURS_MARKER, THEIRS_MARKER};

/// Every text is made of whole lines, as they are in the page.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sides<'a> {
    /// The agreed text since the conflict before this one.
    pub lead: &'a str,
    pub ours: &'a str,
    pub theirs: &'a str,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Marked<'a> {
    pub conflicts: Vec<Sides<'a>>,
    /// The agreed text after the last.
    pub rest: &'a str,
}

impl<'a> Marked<'a> {
    /// `None` if there is no conflict, or its markers can be read in more than one way.
    pub fn parse(text: &'a str) -> Option<Marked<'a>> {
        const MARKERS: [&str; 3] = [OURS_MARKER, "=======", THEIRS_MARKER];
        let (mut conflicts, mut open) = (Vec::new(), Vec::new());
        let (mut agreed, mut at) = (0, if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
        for line in text[at..].split_inclusive('\n') {
            let place = at..at + line.len();
            at = place.end;
            match MARKERS.iter().position(|marker| *marker == line.trim()) {
                Some(marker) if marker == open.len() => open.push(place),
                // Outside a conflict, a row of equals signs underlines a heading.
                Some(1) if open.is_empty() => {}
                Some(_) => return None,
                None => {}
            }
            if let [first, middle, last] = &open[..] {
                let (ours, theirs) = (&text[first.end..middle.start], &text[middle.end..last.start]);
                conflicts.push(Sides { lead: &text[agreed..first.start], ours, theirs });
                agreed = last.end;
                open.clear();
            }
        }
        (open.is_empty() && !conflicts.is_empty()).then(|| Marked { conflicts, rest: &text[agreed..] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_sides_only_when_there_is_no_doubt() {
        let conflict = |ours: &str| format!("{OURS_MARKER}\r\n{ours}=======\r\nb\r\n{THEIRS_MARKER}\r\n");
        let text = format!("\u{feff}{}Title\n=======\n{}end", conflict("a\r\n"), conflict(""));
        let conflicts = vec![
            Sides { lead: "\u{feff}", ours: "a\r\n", theirs: "b\r\n" },
            Sides { lead: "Title\n=======\n", ours: "", theirs: "b\r\n" },
        ];
        assert_eq!(Marked::parse(&text), Some(Marked { conflicts, rest: "end" }));
        let unclosed = format!("{}{OURS_MARKER}\n", conflict(""));
        for unclear in
            ["plain\n", THEIRS_MARKER, &unclosed, &conflict("Title\n=======\n"), &conflict(&conflict(""))]
        {
            assert_eq!(Marked::parse(unclear), None, "{unclear:?}");
        }
    }
}
