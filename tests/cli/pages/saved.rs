//! A page gives the same through every door, however it was saved, spelt and named.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::savings::{SAVINGS, Saving, still_saved_by};
use crate::support::{Mcp, Person, Team, assert_has, assert_lacks, read, write};

const CLEAN: &str = "created: 2027-01-24\ntags: [café, money]\nrelated: [billing]\nfiles: [net.py]";
const TYPED: [&str; 5] = [
    "CREATED: 24.01.2027\nTags: café, money\nRelated: billing\nFILES: net.py\nType: CONCEPT",
    "created: Sunday, January 24th 2027, 12:00:00 am\ntags:\n  - #café\n  - #money\nrelated:\n  - \"[[billing|How we bill]]\"\nfiles:\n  - net.py",
    "created:\t1/24/2027\ntags:\n\t- café\n\t- money\nrelated: [[billing]]\nfiles:\tnet.py",
    "created: \"[[2027-01-24]]\"\ntags: #café #money\nrelated: \"[[Vault/billing]]\"\nfiles: [net.py,]",
    "created: 2027-01-24 00:00 UTC\ntags: [cafe\u{301}, money]\nrelated: [billing]\nfiles: [net.py]",
];

pub struct Saved {
    pub slug: String,
    file: PathBuf,
    save: Saving,
    /// Found in this page alone.
    pub word: String,
}

/// Writes one page for each case.
pub fn lay_out(person: &Person) -> Vec<Saved> {
    // Columns: file, slug, frontmatter.
    let cases = [
        ("wiki/concepts/clean.md", "clean", CLEAN),
        ("wiki/concepts/Upper.MD", "Upper", TYPED[0]),
        ("wiki/concepts/EU/2027/Tax notes.md", "Tax-notes", TYPED[1]),
        ("wiki/concepts/Re\u{301}sume\u{301} (old).markdown", "Résumé-old", TYPED[2]),
        ("Wiki/Concepts/capitals.md", "capitals", TYPED[3]),
        ("wiki/concepts/Größe.md", "Größe", TYPED[4]),
    ];
    write(&person.project.join("net.py"), "RETRIES = 3\n");
    for ignored in [".obsidian/snippets/notes.md", ".trash/clean.md", "wiki/concepts/.trash/old.md"] {
        write(&person.store(ignored), "Discarded.\n");
    }
    let pages = cases.into_iter().zip(SAVINGS).zip('b'..).map(|(((file, slug, keys), (_, save)), letter)| {
        let (file, word) = (person.store(file), format!("qu{letter}{letter}kka"));
        write(&file, save(&format!("---\n{keys}\nowner: payments\n---\n{}", body(&word))));
        Saved { slug: slug.to_owned(), file, save, word }
    });
    pages.collect()
}

fn body(word: &str) -> String {
    format!(
        "# Trials\n\nAmounts are in øre.\n\n## Length\n\nA {word} trial lasts 7 days.\n\n## Notes\n\n- first\n"
    )
}

fn slugs(rows: &Value, key: &str) -> Vec<String> {
    let mut slugs =
        Vec::from_iter(rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().to_owned()));
    slugs.sort();
    slugs
}

#[test]
fn is_listed_read_found_and_checked_like_a_clean_one() {
    let person = Person::with_store("author");
    let pages = lay_out(&person);
    write(&person.concept("billing"), "No frontmatter, and a wombat.");
    let mut all = Vec::from_iter(pages.iter().map(|page| page.slug.clone()));
    all.sort();

    let listing = person.ctx(&["list", "--tag", "CAFÉ", "--json"]);
    assert_eq!(listing.stderr, "");
    let listed = listing.json();
    assert_eq!(slugs(&listed, "slug"), all);
    for row in listed.as_array().unwrap() {
        let found = json!([row["created"], row["tags"][1], row["related"], row["files"], row["summary"]]);
        let clean = json!(["2027-01-24T00:00:00Z", "money", ["billing"], ["net.py"], "Amounts are in øre."]);
        assert_eq!(found, clean, "{row}");
    }
    let search =
        |words: &[&str]| slugs(&person.ctx(&[&["search", "--json"], words].concat()).json()["hits"], "id");
    assert_eq!(search(&["øre", "--tag", "café"]), all);
    assert_eq!([search(&["wombat"]), search(&["discarded"])], [vec!["billing"], vec![]]);
    let check = person.ctx(&["check", "--json"]).json();
    assert_eq!([&check["broken_links"], &check["problems"]], [&json!([]); 2]);

    let (mut mcp, brief) = (Mcp::start(&person), person.ctx(&["brief"]).ok());
    assert_has(&mcp.resource("ctx://tags"), "- café (6)");
    let why = person.ctx(&["why", "net.py", "--json"]).ok();
    for Saved { slug, file, word, .. } in &pages {
        assert_eq!(search(&[word]), [&**slug]);
        assert_has(&why, slug);
        assert_has(&brief, slug);
        assert_has(&mcp.call("ctx_read", json!({"slug": slug})), body(word).trim_end());
        assert_has(&person.ctx(&["show", file.to_str().unwrap()]).ok(), body(word).trim_end());
    }
    assert_has(&person.ctx(&["show", r".contexo\wiki\concepts\clean.md"]).ok(), "øre");
}

#[test]
fn is_pushed_edited_by_an_agent_and_merged_and_stays_as_it_was_saved() {
    let Team { owner, teammate, server: _server } = Team::new();
    let pages = lay_out(&owner);
    assert_has(&owner.push().ok(), "Pushed 6 page(s)");
    teammate.pull().ok();
    let mut agent = Mcp::start(&owner);
    for Saved { slug, word, .. } in &pages {
        teammate.edit(slug, "7 days", "14 days");
        agent.call("ctx_read", json!({"slug": slug}));
        agent.write(slug, "concept", &(body(word) + "- second\n"));
    }
    teammate.push().ok();
    owner.pull().ok();
    owner.push().ok();
    teammate.pull().ok();
    for Saved { slug, file, save, word } in &pages {
        let text = still_saved_by(*save, file);
        assert_has(&text, "\nowner: payments\n");
        assert!(text.trim_end().ends_with(&(body(word).replace("7 days", "14 days") + "- second")), "{text}");
        assert_eq!(read(&teammate.concept(slug)).replace(['\r', '\u{feff}'], ""), text);
    }
    assert_has(&owner.push().ok(), "Nothing to push");
}

#[test]
fn obsidians_links_lead_to_their_pages_and_follow_a_rename() {
    let person = Person::with_store("author");
    write(&person.store("wiki/concepts/EU/Café rules.md"), "Text.\n");
    let hub = |wiki: &str, url: &str| {
        format!(
            "---\nrelated:\n  - \"[[{wiki}|rules]]\"\n---\n[[EU/{wiki}#Why|why]] [[wiki/concepts/EU/{wiki}]] [a]({url}.md)\n\
            ![[plan.png]] [[offer.pdf]]\n\n| a |\n|---|\n| [[{wiki}\\|rules]] |\n"
        )
    };
    write(&person.concept("hub"), hub("Cafe\u{301} rules", "Caf%C3%A9%20rules"));
    assert_eq!(person.ctx(&["check", "--json"]).json()["broken_links"], json!([]));
    person.ctx(&["mv", "café rules", "menu"]).ok();
    assert_eq!(read(&person.concept("hub")), hub("menu", "menu"));
    assert_eq!(read(&person.store("wiki/concepts/EU/menu.md")), "Text.\n");
}

#[test]
fn what_has_no_one_reading_is_named_at_each_door_and_never_rewritten() {
    let person = Person::with_store("author");
    let western = b"---\ntags: [a]\n---\nThe wombat's Gr\xf6\xdfe\n";
    write(&person.concept("western"), western);
    write(&person.concept("quoting"), "A true \u{fffd} is text.\n");
    write(&person.store("wiki/concepts/notes.md.txt"), "Saved by Notepad.\n");
    let (mut mcp, cause) = (Mcp::start(&person), "line 4 is not UTF-8 or UTF-16");
    let listed = person.ctx(&["list"]).stderr;
    assert_has(&listed, &format!("western.md: {cause}"));
    assert_has(&listed, "notes.md.txt: not read as a page");
    assert_lacks(&listed, "quoting");
    assert_has(&person.ctx(&["show", "western"]).stderr, cause);
    assert_has(&mcp.call("ctx_read", json!({"slug": "western"})), cause);
    assert_has(&person.ctx(&["search", "wombat"]).ok(), "western");
    assert_has(
        &mcp.refused("ctx_write_page", json!({"slug": "western", "type": "concept", "body": "x"})),
        "UTF-8",
    );
    assert_eq!(std::fs::read(person.concept("western")).unwrap(), western);
}

#[test]
fn lines_that_end_in_cr_alone_read_like_any_others() {
    let person = Person::with_store("author");
    let text = format!("---\n{CLEAN}\n---\n{}", body("wombat"));
    write(&person.project.join("net.py"), "RETRIES = 3\n");
    write(&person.concept("old"), text.replace('\n', "\r"));
    let shown = person.ctx(&["show", "old"]);
    assert_eq!(shown.stderr, "");
    assert_has(&shown.ok(), "## Length\n\nA wombat");
    assert_has(&person.ctx(&["search", "wombat", "--tag", "money"]).ok(), "old.md");
}
