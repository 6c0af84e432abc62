//! An edit that cannot be saved is never lost, and one that can changes nothing else.

use ctx_pages::merge::{OURS_MARKER, THEIRS_MARKER};

use super::*;
use crate::support::{assert_has, read, write};

const EDIT: &str = "/pages/concept/plans/edit";

#[test]
fn a_refused_edit_comes_back_and_leaves_the_file_alone() {
    let person = Person::with_store("dev");
    let (file, ui) = (person.concept("plans"), Ui::start(&person));
    let save = |text: &str| ui.post(EDIT, &[("seen", "Seven.\r\n"), ("text", text)]);

    write(&file, "Eight.\n");
    let reply = save("Mine.\r\n").text(409);
    assert_has(&reply, "Mine.\n=======\nEight.");
    assert_eq!(read(&file), "Eight.\n");

    write(&file, "Seven.\n");
    let reply = save(&"Mine.\r\n".repeat(200_000)).text(400);
    assert_has(&reply, "1 MiB at most");
    assert_eq!((read(&file).as_str(), reply.matches("Mine.").count()), ("Seven.\n", 200_000));

    write(&file, b"Seven\xff.\n");
    assert_has(&save("Mine.").text(400), "Mine.</textarea>");
    assert_eq!(std::fs::read(&file).unwrap(), b"Seven\xff.\n");

    std::fs::remove_file(&file).unwrap();
    assert_has(&save("Mine.").text(404), "Mine.</textarea>");
    assert!(!file.exists());
}

#[test]
fn a_resolved_page_keeps_its_mark_and_line_endings() {
    let person = Person::with_store("dev");
    let conflict = format!("{OURS_MARKER}\r\nours\r\n=======\r\ntheirs\r\n{THEIRS_MARKER}\r\n");
    write(&person.concept("plans"), format!("\u{feff}a\r\n{conflict}b\r\n{conflict}c"));
    let (ui, resolve) = (Ui::start(&person), "/pages/concept/plans/resolve");
    let page = ui.page(resolve);
    let seen = ("seen", &page.split_once("name=\"seen\" value=\"").unwrap().1[..32]);
    assert_has(&ui.post(resolve, &[seen, ("choice-1", "ours")]).text(400), "2 conflict(s)");
    ui.post(resolve, &[seen, ("choice-1", "ours"), ("choice-2", "own"), ("own-2", "x\ny")]).text(303);
    assert_eq!(read(&person.concept("plans")), "\u{feff}a\r\nours\r\nb\r\nx\r\ny\r\nc");
}

#[test]
fn a_page_in_utf16_stays_in_it() {
    let person = Person::with_store("dev");
    let ui = Ui::start(&person);
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let wide = |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(unit));
        write(&person.concept("plans"), wide("Größe\r\n"));
        ui.post(EDIT, &[("seen", "Größe\r\n"), ("text", "Maße\r\n")]).text(303);
        assert_eq!(std::fs::read(person.concept("plans")).unwrap(), wide("Maße\r\n"));
    }
}

#[test]
fn a_refused_wording_of_a_conflict_comes_back() {
    let person = Person::with_store("dev");
    let conflict = format!("{OURS_MARKER}\nours\n=======\ntheirs\n{THEIRS_MARKER}\n");
    write(&person.concept("plans"), &conflict);
    let (ui, resolve) = (Ui::start(&person), "/pages/concept/plans/resolve");
    let page = ui.page(resolve);
    let seen = ("seen", &page.split_once("name=\"seen\" value=\"").unwrap().1[..32]);
    let reword = |text: &str| ui.post(resolve, &[seen, ("choice-1", "own"), ("own-1", text)]);

    let reply = reword(&"Mine.\n".repeat(200_000)).text(400);
    assert_has(&reply, "1 MiB at most");
    assert!(reply.matches("Mine.").count() >= 200_000);
    assert_eq!(read(&person.concept("plans")), conflict);

    std::fs::remove_file(person.concept("plans")).unwrap();
    assert_has(&reword("Mine.").text(404), "Mine.");
}
