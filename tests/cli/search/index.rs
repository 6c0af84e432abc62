//! The index is a cache: fresh, shared, and rebuilt when it has to be.

use std::fs;

use serde_json::json;

use super::{data_file, found, hits, initialized};
use crate::support::{CTX, Chat, Mcp, Person, assert_has, assert_lacks, is_anywhere_in, run, write};

fn with_a_page_and_a_session() -> Person {
    let person = initialized();
    write(&person.concept("page"), "The heron nests here.");
    Chat::new(&person, "chat").turn("Where is the heron?");
    assert_eq!(found(&person, &["heron"]), "page chat");
    person
}

#[test]
fn every_change_is_seen_at_once_by_a_running_server_and_by_a_new_process() {
    let person = initialized();
    let (mut mcp, chat) = (Mcp::start(&person), Chat::new(&person, "chat"));
    let mut check = |word: &str, expected: &str| {
        let answer = mcp.call("ctx_search", json!({"query": word}));
        assert_has(
            &answer,
            &if expected.is_empty() { "No match".to_owned() } else { format!("1. {expected}:") },
        );
        assert_eq!(found(&person, &[word]), expected, "{word}");
    };
    check("otter", "");
    write(&person.concept("page"), "otter");
    check("otter", "page");
    let time = fs::metadata(person.concept("page")).unwrap().modified().unwrap();
    write(&person.concept("page"), "bison");
    fs::File::options().write(true).open(person.concept("page")).unwrap().set_modified(time).unwrap();
    check("otter", "");
    check("bison", "page");
    let moved = person.store("wiki/analyses/old/My notes.MD");
    write(&moved, "");
    fs::rename(person.concept("page"), &moved).unwrap();
    check("bison", "My-notes");
    fs::remove_dir_all(person.store("wiki")).unwrap();
    check("bison", "");
    chat.say("user", "A lemur?");
    check("lemur", "chat");
    chat.say("assistant", "No, a tapir.");
    check("tapir", "chat");
}

#[test]
fn an_index_that_grew_by_many_edits_answers_as_a_new_one_does() {
    let (person, mut random) = (initialized(), fastrand::Rng::with_seed(6));
    let (mut mcp, chats) = (Mcp::start(&person), ["one", "two"].map(|id| Chat::new(&person, id)));
    let animals = ["otter", "bison", "lemur", "tapir", "heron", "okapi", "gecko", "stoat"];
    for _ in 0..150 {
        let text: Vec<_> =
            (0..random.usize(1..300)).map(|_| animals[random.usize(..8).min(random.usize(..8))]).collect();
        let page = person.concept(&format!("page-{}", random.u8(..12)));
        match random.u8(..8) {
            0 => drop(fs::remove_file(page)),
            1..4 => write(&page, format!("---\nupdated: 2026-01-01\n---\n{}", text.join(" "))),
            chat => chats[usize::from(chat % 2)].turn(&text.join(" ")),
        }
        mcp.call("ctx_search", json!({"query": "stoat", "limit": 1}));
    }
    let answers = || animals.map(|animal| hits(&person, &[animal, "gecko", "--limit", "20"]));
    let (grown, index) = (answers(), data_file(&person, "index.db"));
    let count = "SELECT count(*) FROM segments";
    let segments: u32 =
        rusqlite::Connection::open(&index).unwrap().query_row(count, [], |row| row.get(0)).unwrap();
    assert!((3..20).contains(&segments), "{segments}");
    fs::remove_file(index).unwrap();
    assert_eq!(grown, answers());
}

#[test]
fn a_missing_damaged_or_foreign_index_is_rebuilt() {
    let person = with_a_page_and_a_session();
    let index = data_file(&person, "index.db");
    let sql = |statement| rusqlite::Connection::open(&index).unwrap().execute_batch(statement).unwrap();
    let rewrite = |change: &dyn Fn(&mut Vec<u8>)| {
        let mut bytes = fs::read(&index).unwrap();
        change(&mut bytes);
        fs::write(&index, bytes).unwrap();
    };
    let damages: [&dyn Fn(); 9] = [
        &|| fs::remove_file(&index).unwrap(),
        &|| rewrite(&|bytes| bytes.clear()),
        &|| rewrite(&|bytes| bytes.fill(b'x')),
        &|| rewrite(&|bytes| bytes.truncate(9_000)),
        &|| rewrite(&|bytes| bytes[4_096..].fill(0xa5)),
        &|| sql("PRAGMA user_version = 999"),
        &|| sql("DROP TABLE parts"),
        &|| sql("UPDATE blocks SET terms = CAST(replace(terms, 'heron', 'egret') AS BLOB)"),
        &|| sql("UPDATE documents SET card = '{'"),
    ];
    for (number, damage) in damages.iter().enumerate() {
        damage();
        assert_eq!(found(&person, &["heron"]), "page chat", "{number}");
        assert!(String::from_utf8_lossy(&fs::read(&index).unwrap()).contains("heron"), "{number}");
    }
}

#[test]
fn many_processes_write_and_search_at_once() {
    let person = with_a_page_and_a_session();
    fs::remove_file(data_file(&person, "index.db")).unwrap();
    std::thread::scope(|scope| {
        for writer in ["alfa", "bravo", "delta", "hotel", "india", "kilo"] {
            let person = &person;
            scope.spawn(move || {
                let (mut mcp, chat) = (Mcp::start(person), Chat::new(person, writer));
                for round in ["red", "green", "blue", "white", "black"] {
                    let word = format!("{writer}{round}");
                    mcp.write(&format!("by-{writer}"), "concept", &word);
                    assert_has(&mcp.call("ctx_search", json!({"query": word})), &format!("1. by-{writer}:"));
                    chat.turn(&word);
                    assert_eq!(found(person, &[&word]), format!("by-{writer} {writer}"));
                }
            });
        }
    });
}

#[test]
fn search_answers_where_nothing_can_be_written() {
    let person = with_a_page_and_a_session();
    Chat::new(&person, "secret").turn("The heron is a secret");
    person.ctx(&["sessions", "rm", "secret"]).ok();
    assert_eq!(found(&person, &["heron"]), "page chat");
    write(&person.concept("newer"), "A second heron nests here, somewhat later.");
    Chat::new(&person, "newest").turn("Tell me all that you know of the grey heron and its habits");
    // Permissions do not stop root, but this limit stops anyone from adding a byte to a file.
    let sandboxed = |arguments: &[&str]| {
        let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" \"$@\"";
        run(person.command("/bin/sh").args(["-c", script, CTX]).args(arguments), b"").ok()
    };
    let before = ["index.db", "memory.db"].map(|name| fs::read(data_file(&person, name)).unwrap());
    let answer = sandboxed(&["search", "heron"]);
    ["4 of 4", "newer", "newest"].iter().for_each(|expected| assert_has(&answer, expected));
    assert_has(&sandboxed(&["sessions", "show", "newest"]), "grey heron");
    assert_has(&sandboxed(&["brief"]), "grey heron");
    assert!(before == ["index.db", "memory.db"].map(|name| fs::read(data_file(&person, name)).unwrap()));

    // With no memory to say what was removed or paused, no transcript may be read.
    fs::write(data_file(&person, "memory.db"), "damaged".repeat(999)).unwrap();
    let pages_only = person.ctx(&["search", "heron"]);
    assert_has(&pages_only.stderr, "Only pages were searched");
    assert_has(&pages_only.ok(), "2 of 2");
}

#[test]
fn a_removed_session_leaves_the_index_and_a_copied_project_sees_no_session() {
    let person = with_a_page_and_a_session();
    let chat = Chat::new(&person, "private");
    chat.turn("The quokka is confidential");
    assert_eq!(found(&person, &["quokka"]), "private");

    let copy = person.project.with_file_name("copy");
    write(&copy.join(".contexo/config.json"), fs::read(person.store("config.json")).unwrap());
    assert_lacks(
        &person.ctx(&["--root", copy.to_str().unwrap(), "search", "quokka heron"]).ok(),
        "session with",
    );

    person.ctx(&["sessions", "rm", "private"]).ok();
    assert!(!is_anywhere_in(&person.home.join(".local"), "quokka"));
    assert_eq!(found(&person, &["quokka heron"]), "page chat");
}
