//! Shares a budget of bytes among texts.

use ctx_pages::text::{clip, defuse, one_line};

const ELLIPSIS: usize = "...".len();

/// How much of `budget` each of `wants` gets. What the modest leave goes to the others, by their weights.
pub fn share(wants: &[(usize, usize)], mut budget: usize) -> Vec<usize> {
    let mut order: Vec<_> = (0..wants.len()).collect();
    // Rounded quotients would tie, and a text that came too early would be cut although there is room.
    order.sort_by(|&a, &b| (wants[a].0 * wants[b].1).cmp(&(wants[b].0 * wants[a].1)));
    let mut weight: usize = wants.iter().map(|(_, weight)| weight).sum();
    let mut shares = vec![0; wants.len()];
    for at in order {
        shares[at] = wants[at].0.min(budget * wants[at].1 / weight);
        (budget, weight) = (budget - shares[at], weight - wants[at].1);
    }
    shares
}

/// A line of ours that ends in someone's words. They are put on one line, so they cannot pass for the next.
pub struct Line {
    label: String,
    words: String,
    weight: usize,
}

impl Line {
    pub fn new(label: &str, words: &str, weight: usize) -> Line {
        Line { label: defuse(label), words: defuse(&one_line(words)), weight }
    }

    fn frame(&self) -> usize {
        self.label.len() + "\n".len()
    }
}

pub fn size(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.frame() + line.words.len()).sum()
}

/// The lines in at most `budget` bytes. Words are cut, and lines go from the end when too little would be left.
pub fn lines(mut lines: &[Line], budget: usize) -> String {
    const FEWEST_BYTES: usize = 40;
    let least = |lines: &[Line]| -> usize {
        lines.iter().map(|line| line.frame() + line.words.len().min(FEWEST_BYTES)).sum()
    };
    while least(lines) > budget {
        lines = &lines[..lines.len() - 1];
    }
    let wants: Vec<_> =
        lines.iter().map(|line| (line.words.len().saturating_sub(FEWEST_BYTES), line.weight)).collect();
    let fitted = lines.iter().zip(share(&wants, budget - least(lines))).map(|(line, extra)| {
        let room = FEWEST_BYTES + extra;
        let limit = if line.words.len() <= room { room } else { room - ELLIPSIS };
        format!("{}{}\n", line.label, clip(&line.words, limit))
    });
    fitted.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_modest_get_all_they_want() {
        assert_eq!(share(&[(900, 1), (10, 1), (900, 2)], 100), [30, 10, 60]);
        assert_eq!(share(&[(5, 1), (0, 3)], 100), [5, 0]);
    }

    #[test]
    fn nothing_is_cut_while_there_is_room() {
        for (a, b) in (0..40).flat_map(|a| (0..40).map(move |b| (a, b))) {
            for (first, second) in [(4, 4), (1, 9), (6, 2)] {
                assert_eq!(share(&[(a, first), (b, second)], a + b), [a, b]);
            }
        }
    }

    #[test]
    fn lines_fit_any_budget() {
        let all = [
            Line::new("a: ", &"é<ctx-".repeat(90), 1),
            Line::new("b: ", "x\ny", 1),
            Line::new("c: ", &"z".repeat(41), 5),
        ];
        for budget in 0..=size(&all) {
            assert!(lines(&all, budget).len() <= budget, "{budget}");
        }
        assert_eq!(lines(&all, size(&all)).len(), size(&all));
    }
}
