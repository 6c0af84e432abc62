//! How well search finds the right session, and how seldom a prompt gets a pointer that it should not.
//!
//! `cargo bench --bench quality -- PATH...`, where each path is a folder of LoCoMo conversations or a git
//! repository with a changelog. Sessions are written as Claude Code transcripts, and queries go through the binary.

mod commits;
mod locomo;
mod store;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use store::Store;

/// Sessions, and the queries that should find them.
pub struct Set {
    pub name: String,
    pub sessions: Vec<Session>,
    pub queries: Vec<Query>,
}

pub struct Session {
    pub id: String,
    pub began: Timestamp,
    /// Prompts and replies in turn.
    pub lines: Vec<String>,
    pub files: Vec<String>,
}

pub struct Query {
    pub text: String,
    /// Any of these sessions is right.
    pub answers: Vec<String>,
}

fn main() {
    let paths: Vec<PathBuf> =
        std::env::args().skip(1).filter(|word| word != "--bench").map(Into::into).collect();
    let (chats, repositories): (Vec<_>, Vec<_>) =
        paths.iter().partition(|path| !locomo::files(path).is_empty());
    let conversations: Vec<_> =
        chats.iter().flat_map(|path| locomo::files(path)).map(|file| locomo::read(&file)).collect();
    let histories: Vec<_> = repositories.into_iter().map(|path| commits::read(Path::new(path))).collect();

    println!("| Set | Sessions | Queries | hit@1 | hit@5 |\n|---|--:|--:|--:|--:|");
    let ranks: Vec<_> = conversations.iter().flat_map(search).collect();
    if !ranks.is_empty() {
        print_hits("All conversations", conversations.iter().map(|set| set.sessions.len()).sum(), &ranks);
    }
    histories.iter().for_each(|set| drop(search(set)));

    println!(
        "\n| Store | Kept as | Pointer to the right one | Silent: other work here | Silent: other projects |"
    );
    println!("|---|---|--:|--:|--:|");
    for set in &histories {
        let others = histories.iter().chain(&conversations).filter(|other| other.name != set.name);
        let foreign: Vec<_> = others.flat_map(|other| other.queries.iter().take(100)).collect();
        [false, true].into_iter().for_each(|as_pages| pointers(set, &foreign, as_pages));
    }
}

/// The place of the first right hit for each query.
fn search(set: &Set) -> Vec<Option<usize>> {
    let store = Store::of_sessions(set.sessions.iter());
    let rank = |query: &Query| store.search(&query.text).iter().position(|id| query.answers.contains(id));
    let ranks: Vec<_> = set.queries.iter().map(rank).collect();
    print_hits(&set.name, set.sessions.len(), &ranks);
    ranks
}

fn print_hits(name: &str, sessions: usize, ranks: &[Option<usize>]) {
    let within = |first| share(ranks.iter().map(|rank| rank.is_some_and(|rank| rank < first)));
    println!("| {name} | {sessions} | {} | {} | {} |", ranks.len(), within(1), within(5));
}

/// Every second query's session is left out, so that query is about other work on the same project.
fn pointers(set: &Set, foreign: &[&Query], as_pages: bool) {
    let [related, unrelated] = [0, 1].map(|first| Vec::from_iter(set.queries.iter().skip(first).step_by(2)));
    let answers = |queries: &[&Query], session: &Session| {
        queries.iter().any(|query| query.answers.contains(&session.id))
    };
    let store = match as_pages {
        true => Store::of_pages(set.sessions.iter().filter(|session| answers(&related, session))),
        false => Store::of_sessions(set.sessions.iter().filter(|session| !answers(&unrelated, session))),
    };
    let is_right = |query: &&Query| store.pointer(&query.text).contains(&query.answers[0][..8]);
    let silent =
        |queries: &[&Query]| share(queries.iter().map(|query| store.pointer(&query.text).is_empty()));
    // Other work is often on the same feature, so a reader has to judge these.
    for query in &unrelated {
        let pointer = store.pointer(&query.text);
        let subject = set.sessions.iter().find(|session| pointer.contains(&session.id));
        subject.inspect(|session| eprintln!("{:?} got {:?}", query.text, session.lines[0]));
    }
    let (kind, found) = (if as_pages { "pages" } else { "sessions" }, share(related.iter().map(is_right)));
    println!(
        "| {} | {kind} | {found} of {} | {} of {} | {} of {} |",
        set.name,
        related.len(),
        silent(&unrelated),
        unrelated.len(),
        silent(foreign),
        foreign.len()
    );
}

fn share(outcomes: impl ExactSizeIterator<Item = bool>) -> String {
    let all = outcomes.len();
    format!("{:.1}%", 100.0 * outcomes.filter(|outcome| *outcome).count() as f64 / all as f64)
}
