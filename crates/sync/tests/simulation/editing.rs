//! What people do to the text of a page.

use super::chaos::{Chaos, words};

pub fn new_page(chaos: &Chaos) -> String {
    let [tag, prose, note] = [(); 3].map(|()| chaos.new_word());
    format!("---\ntags:\n  - {tag}\n---\n# Page\n\nProse {prose}.\n\n## Notes\n\n- {note}\n")
}

pub fn add_note(chaos: &Chaos, text: &str) -> String {
    format!("{text}- {}\n", chaos.new_word())
}

pub fn edit(chaos: &Chaos, text: &str) -> String {
    let ending = if text.contains('\r') != (chaos.below(25) == 0) { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let worded = chaos.pick((0..lines.len()).filter(|&at| words(&lines[at]).next().is_some()).collect());
    match (chaos.below(8), worded) {
        (0, Some(at)) => chaos.release(&lines.remove(at)),
        (1, Some(at)) => {
            let old = words(&lines[at]).next().unwrap().to_owned();
            chaos.release(&old);
            lines[at] = lines[at].replace(&old, &chaos.new_word());
        }
        (2 | 3, Some(at)) => {
            let old = words(&lines[at]).next().unwrap();
            let sibling = lines[at].replace(old, &chaos.new_word());
            lines.insert(at + 1, sibling);
        }
        (4, _) => lines.extend([
            String::new(),
            format!("## Topic {}", chaos.new_word()),
            String::new(),
            format!("- {}", chaos.new_word()),
        ]),
        _ => lines.push(format!("- {}", chaos.new_word())),
    }
    lines.iter().map(|line| format!("{line}{ending}")).collect()
}

/// Mends each conflict by keeping both sides.
pub fn keep_both(text: &str) -> String {
    let is_marker =
        |line: &&str| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker));
    text.split_inclusive('\n').filter(|line| !is_marker(line)).collect()
}
