//! Pages as people make them.

use serde_json::json;

use crate::support::team::BILLING;
use crate::support::{Person, Team, assert_has, assert_lacks, read, write};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn are_listed_and_travel_byte_for_byte_without_being_rewritten() {
    let Team { owner, teammate, server: _server } = Team::new();
    let windows =
        "\u{feff}---\r\nTags: a, b # why\r\ncreated: 2027-01-04\r\nowner: payments\r\n---\r\nCents.\r\n";
    // Columns: file, its bytes, slug, what the teammate gets.
    let pages = [
        ("windows.md", windows.as_bytes().to_vec(), "windows", windows),
        ("bare.md", b"No frontmatter".to_vec(), "bare", "No frontmatter"),
        ("wide.md", utf16("Größe\r\n"), "wide", "Größe\r\n"),
        ("EU/Tax notes.MD", b"VAT.\n".to_vec(), "Tax-notes", "VAT.\n"),
        ("請求.md", "円\n".into(), "請求", "円\n"),
    ];
    for (file, bytes, ..) in &pages {
        write(&owner.store("wiki/concepts").join(file), bytes);
    }
    let listed = owner.ctx(&["list", "--tag", "A", "--json"]).json();
    assert_eq!((&listed[0]["slug"], &listed[0]["tags"]), (&json!("windows"), &json!(["a", "b"])));
    assert_eq!(listed[0]["created"], "2027-01-04T00:00:00Z");

    assert_has(&owner.push().ok(), "Pushed 5 page(s)");
    teammate.pull().ok();
    for (file, bytes, slug, received) in pages {
        assert_eq!(std::fs::read(owner.store("wiki/concepts").join(file)).unwrap(), bytes);
        assert_eq!(read(&teammate.concept(slug)), received);
        assert_eq!(teammate.ctx(&["history", slug, "--json"]).json().as_array().unwrap().len(), 1);
    }

    teammate.edit("Tax-notes", "VAT", "VAT at 20%");
    teammate.push().ok();
    owner.pull().ok();
    assert_eq!(read(&owner.store("wiki/concepts/EU/Tax notes.MD")), "VAT at 20%.\n");
}

#[test]
fn a_file_that_cannot_be_a_page_is_named_and_stops_no_other() {
    let Team { owner, teammate, server: _server } = Team::new();
    write(&owner.home.join("id_key"), "outside the store");
    std::os::unix::fs::symlink(owner.home.join("id_key"), owner.concept("link")).unwrap();
    write(&owner.concept("aux"), "A device on Windows.\n");
    write(&owner.store("wiki/concepts/old/BILLING.md"), "A namesake.\n");
    write(&owner.store("wiki/loose.md"), "In no folder.\n");
    write(&owner.concept("latin"), b"Gr\xf6\xdfe\n");
    write(&owner.concept("huge"), "line\n".repeat(300_000));
    write(&owner.concept("empty"), "");
    write(&owner.concept("fine"), "Fine.\n");

    let status = owner.ctx(&["status"]);
    for said in [owner.push().failed(), status.stdout + &status.stderr] {
        for expected in [
            "link.md: not read as a page: it is a link",
            "aux.md: not read as a page",
            "old/BILLING.md: not read as a page: its name gives the same slug as wiki/concepts/billing.md",
            "wiki/loose.md: not read as a page",
            "save it as UTF-8",
            "1 MiB at most",
            "it is empty",
        ] {
            assert_has(&said, expected);
        }
    }
    assert_has(&teammate.pull().ok(), "Pulled 1 page(s)");
    assert_eq!(read(&teammate.concept("billing")), BILLING);
}

#[test]
fn new_starts_a_page_and_never_replaces_one() {
    let person = Person::with_store("author");
    let file = person.ctx(&["new", "stripe", "--type", "entity", "--tag", "a,b", "--private"]).ok();
    assert_eq!(file.trim_end(), person.store("wiki/entities/stripe.md").to_str().unwrap());
    let shown = person.ctx(&["show", "Stripe", "--json"]).json();
    assert_eq!(
        [&shown["author"], &shown["tags"], &shown["private"]],
        [&json!("author"), &json!(["a", "b"]), &json!(true)]
    );

    assert_has(&person.ctx(&["new", "stripe", "--type", "entity"]).failed(), "already exists");
    assert_has(&person.ctx(&["new", "STRIPE", "--type", "entity"]).failed(), "differs only in case");
    assert_has(&person.ctx(&["new", "../../x"]).failed(), "cannot be a slug");
    assert_eq!(person.ctx(&["new", "x", "--type", "note"]).code, Some(2));

    person.ctx(&["new", "stripe"]).ok();
    assert_has(&person.ctx(&["show", "stripe"]).failed(), "wiki/concepts/stripe.md, wiki/entities/stripe.md");
    assert_has(&person.ctx(&["show", "entities/stripe"]).ok(), "type: entity");
    assert_has(&person.ctx(&["show", "strip"]).failed(), "did you mean");
}

#[test]
fn stored_text_cannot_drive_the_terminal() {
    let person = Person::with_store("author");
    write(&person.concept("loud"), "Before \x1b]0;title\x07\x1b[2J\u{9b}\u{202e} after\n");
    for command in [&["list"][..], &["show", "loud"], &["diff", "loud", "--local"]] {
        let output = crate::support::run(
            person.command(crate::support::CTX).env("CLICOLOR_FORCE", "1").args(command),
            b"",
        )
        .ok();
        assert_has(&output, "after");
        ["\x1b", "\x07", "\u{9b}", "\u{202e}"].iter().for_each(|escape| assert_lacks(&output, escape));
    }
}
