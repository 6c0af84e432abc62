//! Adding and removing whole lines, whichever way a file ends them.

use std::ops::Range;

use super::Document;

pub fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

pub fn start_of_line(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

/// The white space that opens the line on which `offset` is.
pub fn indentation(text: &str, offset: usize) -> &str {
    let line = &text[start_of_line(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl Document {
    pub fn has_line(&self, line: &str) -> bool {
        self.text.lines().any(|other| other == line)
    }

    /// Adds `block` at the end, after an empty line. A file without a final newline stays without one.
    pub fn append_paragraph(&mut self, block: &str) {
        let addition = match self.text.chars().next_back() {
            None => format!("{block}\n"),
            Some('\n') => format!("\n{block}\n"),
            Some(_) => format!("\n\n{block}"),
        };
        self.text += &addition.replace('\n', newline(&self.text));
    }

    /// The inverse of [`Document::append_paragraph`], wherever the block is by now.
    pub fn remove_paragraph(&mut self, block: &str) {
        let spellings = [block.to_owned(), block.replace('\n', "\r\n")];
        let found = spellings.iter().find_map(|block| self.text.find(block).map(|at| at..at + block.len()));
        if let Some(range) = found {
            self.remove_lines(range, true);
        }
    }

    /// Removes the lines that `range` touches, and if asked an empty line above them.
    pub(super) fn remove_lines(&mut self, range: Range<usize>, with_empty_line: bool) {
        let without_newline =
            |text: &str| text.strip_suffix("\r\n").or(text.strip_suffix('\n')).map(str::len);
        let mut start = start_of_line(&self.text, range.start);
        if with_empty_line
            && let Some(above) = without_newline(&self.text[..start])
            && start_of_line(&self.text, above) == above
        {
            start = above;
        }
        match self.text[range.end..].find('\n') {
            Some(rest) => self.text.replace_range(start..=range.end + rest, ""),
            None => self.text.truncate(without_newline(&self.text[..start]).unwrap_or(start)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paragraph_comes_and_goes_without_trace() {
        let cases = [
            ("", "x\ny\n"),
            ("\n", "\n\nx\ny\n"),
            ("a\n", "a\n\nx\ny\n"),
            ("a", "a\n\nx\ny"),
            ("a\n\n", "a\n\n\nx\ny\n"),
            ("\u{feff}a\r\nb", "\u{feff}a\r\nb\r\n\r\nx\r\ny"),
        ];
        for (before, after) in cases {
            let mut document = Document::of(before);
            document.append_paragraph("x\ny");
            assert_eq!(document.text().unwrap(), after);
            document.remove_paragraph("x\ny");
            assert_eq!(document.text().unwrap(), before);
        }
    }
}
