//! Runs the `console` blocks of each page in order, and compares what they show.

use super::markdown::{Document, typed};
use super::scene::Scene;
use crate::support::write;

const ANYTHING: &str = "…";

#[test]
fn every_example_runs_and_prints_what_is_shown() {
    let documents = Document::all();
    let commands: usize = std::thread::scope(|scope| {
        let pages = Vec::from_iter(documents.iter().map(|document| scope.spawn(|| follow(document))));
        pages.into_iter().map(|page| page.join().unwrap()).sum()
    });
    assert!(commands > 30, "{commands}");
}

/// Returns how many commands it ran.
fn follow(document: &Document) -> usize {
    let blocks = document.blocks();
    if blocks.iter().all(|block| block.info != "console") {
        return 0;
    }
    let starts_by_itself = blocks.iter().any(|block| block.text.starts_with("$ ctx init"));
    let (mut scene, mut count) = (Scene::new(!starts_by_itself), 0);
    for block in blocks {
        if let Some((_, file)) = block.info.split_once(" file=") {
            write(&scene.project().join(file), &block.text);
        }
        let lines = Vec::from_iter(block.text.lines().filter(|_| block.info == "console"));
        for step in lines.chunk_by(|_, next| typed(next).is_none()) {
            let place = format!("{}: {}", document.path.display(), step[0]);
            let (who, command) = typed(step[0]).unwrap_or_else(|| panic!("{place} is no command"));
            let done = scene.run(who, command);
            assert_eq!(done.code, Some(command.ends_with("# exits 1").into()), "{place}\n{}", done.stdout);
            let shown = step[1..].join("\n");
            assert!(shown.is_empty() || shows(&shown, &done.stdout), "{place} printed:\n{}", done.stdout);
            count += 1;
        }
    }
    count
}

fn shows(shown: &str, printed: &str) -> bool {
    let (shown, printed) = (masked(shown), masked(printed));
    let (shown, printed) = (Vec::from_iter(shown.lines()), Vec::from_iter(printed.lines()));
    fits(&shown, &printed, &ANYTHING, &|shown, printed| {
        let [shown, printed, anything] = [*shown, *printed, ANYTHING].map(|it| Vec::from_iter(it.chars()));
        fits(&shown, &printed, &anything[0], &char::eq)
    })
}

/// Whether `items` fit `pattern`, in which `gap` stands for any number of them.
fn fits<T: PartialEq>(pattern: &[T], items: &[T], gap: &T, is_like: &dyn Fn(&T, &T) -> bool) -> bool {
    match pattern.split_first() {
        None => items.is_empty(),
        Some((first, rest)) if first == gap => {
            (0..=items.len()).any(|skipped| fits(rest, &items[skipped..], gap, is_like))
        }
        Some((first, rest)) => {
            items.first().is_some_and(|item| is_like(first, item)) && fits(rest, &items[1..], gap, is_like)
        }
    }
}

/// The text without what differs from run to run: dates, times of day and short hashes.
fn masked(text: &str) -> String {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || "-:".contains(letter);
    let letters = Vec::from_iter(text.chars());
    let words = letters.chunk_by(|a, b| is_part(*a) && is_part(*b)).map(String::from_iter);
    let mask = |word: String| match word.replace(|letter: char| letter.is_ascii_digit(), "0") {
        _ if word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) => "HASH".to_owned(),
        shape if ["0000-00-00", "00:00"].contains(&&*shape) => shape,
        _ => word,
    };
    words.map(mask).collect()
}

#[test]
fn only_gaps_dates_and_hashes_may_differ() {
    let printed = "Pushed 1 page(s); HEAD=0123abcd\nat 2031-12-24 18:05 UTC\n";
    let cases = [
        ("Pushed 1 page(s); HEAD=5cb72fa0\nat 2027-01-04 09:30 UTC", true),
        ("…\nPushed 1 …\n…", true),
        ("Pushed 2 …\n…", false),
        ("Pushed 1 …", false),
        ("…\nat … CET", false),
    ];
    for (shown, expected) in cases {
        assert_eq!(shows(shown, printed), expected, "{shown}");
    }
}
