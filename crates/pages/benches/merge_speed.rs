//! Times the merge on a small page, and on large and hostile ones at two sizes to show how it scales.
//!
//! `cargo bench -p ctx-memory-pages --bench merge_speed`

use std::hint::black_box;
use std::time::{Duration, Instant};

use ctx_pages::MAX_PAGE_BYTES;
use ctx_pages::merge::{merge, merge_without_base};

#[derive(Clone, Copy, PartialEq, Debug)]
enum Version {
    Base,
    Ours,
    Theirs,
}
use Version::{Base, Ours, Theirs};

/// A name, and the text at each index of a version. The shape's page is these texts in a row.
type Shape = (&'static str, fn(Version, usize) -> String);

fn random(version: Version, index: usize, choices: u32) -> u32 {
    fastrand::Rng::with_seed(index as u64 * 3 + version as u64).u32(..choices)
}

fn added(version: Version, text: String) -> String {
    if version == Base { String::new() } else { text }
}

const BODIES: [Shape; 10] = [
    ("a few edits", |v, i| format!("- item {i} {}\n", i % 5000 == v as usize * 1000 + 1)),
    ("alternate items edited", |v, i| format!("- item {i} {}\n", v == [Ours, Theirs][i % 2])),
    ("every line in conflict", |v, i| format!("line {i} {v:?}\n")),
    ("every section in conflict", |v, i| format!("## {i}\n\n{v:?}\n\na\n\nb\n\n")),
    ("items added at one place", |v, i| added(v, format!("- {v:?} {i}\n"))),
    ("one set of new headings", |v, i| added(v, format!("## {i}\n- {v:?}\n"))),
    ("deep nesting", |v, i| added(v, format!("{}- {}\n", "  ".repeat(i % 200), random(v, i, 2)))),
    ("shuffled lines", |v, i| format!("- {}\n", random(v, i, 50_000))),
    ("two lines at random", |v, i| format!("{}\n", random(v, i, 2))),
    ("unclosed brackets", |v, i| {
        format!("[*a `{}", if i % 1000 == 0 { format!("{v:?}\n") } else { String::new() })
    }),
];

const FRONTMATTER: [Shape; 3] = [
    ("many keys", |v, i| format!("k{i}: '{}'\n", if v == Base { 0 } else { random(v, i, 3) })),
    ("one long list", |v, i| if i == 0 { "tags:\n".into() } else { format!("- {v:?}{i}\n") }),
    (
        "many comments in lists",
        |v, i| if i % 500 == 0 { format!("k{i}:\n") } else { format!("- {i} # {v:?}{i}\n") },
    ),
];

/// Three versions, of which the longest has about `bytes` bytes.
fn pages(text_at: fn(Version, usize) -> String, fence: &str, bytes: usize) -> [String; 3] {
    let mut pages = [fence; 3].map(str::to_owned);
    let mut index = 0;
    while pages.iter().all(|page| page.len() < bytes) {
        for version in [Base, Ours, Theirs] {
            pages[version as usize].push_str(&text_at(version, index));
        }
        index += 1;
    }
    pages.map(|page| page + fence)
}

fn time<T>(runs: u32, run: impl Fn() -> T) -> Duration {
    let start = Instant::now();
    for _ in 0..runs {
        black_box(run());
    }
    start.elapsed() / runs
}

fn main() {
    let page = |day: u8, note: &str| {
        let notes: String = (0..20).map(|number| format!("- note number {number}\n")).collect();
        format!(
            "---\nslug: billing\nupdated: 2027-01-0{day}T00:00:00Z\ntags: [a]\n---\n# Billing\n\n{notes}{note}"
        )
    };
    let (base, ours, theirs) = (page(1, ""), page(2, "- ours\n"), page(3, "- theirs\n"));
    println!("both append to a page of 20 items: {:.0?}\n", time(20_000, || merge(&base, &ours, &theirs)));

    println!("{:<28}{:>10}{:>10}{:>18}", "", "256 KiB", "1 MiB", "1 MiB, no base");
    let shapes =
        BODIES.iter().map(|shape| (shape, "")).chain(FRONTMATTER.iter().map(|shape| (shape, "---\n")));
    for (&(name, text_at), fence) in shapes {
        let [base, ours, theirs] = pages(text_at, fence, MAX_PAGE_BYTES / 4);
        let quarter = time(1, || merge(&base, &ours, &theirs));
        let [base, ours, theirs] = pages(text_at, fence, MAX_PAGE_BYTES);
        let whole = time(1, || merge(&base, &ours, &theirs));
        let baseless = time(1, || merge_without_base(&ours, &theirs));
        let [quarter, whole, baseless] = [quarter, whole, baseless].map(|time| time.as_millis());
        println!("{name:<28}{quarter:>7} ms{whole:>7} ms{baseless:>15} ms");
    }
}
