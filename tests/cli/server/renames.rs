//! A rename is a removal and a write, and never leaves the team without the page.

use super::*;

#[test]
fn an_edit_of_a_renamed_page_is_sent_after_it() {
    let (_server, owner) = start();
    let base = owner.write("old", "Text", "");
    let renamed = owner.rename("old", "new", "Text", &base);
    let conflict = &owner.push(&[file("old", "Edited", &base)], &[]).json(409)["conflicts"][0];
    assert_eq!((&conflict["moved_to"], &conflict["current_sha"]), (&json!(path("new")), &json!(renamed)));
    assert_eq!(conflict["current_content"], Value::Null);

    owner.write("old", "An unrelated page takes the free name.", "");
    assert_eq!(owner.paths(), [path("new"), path("old")]);
}

#[test]
fn a_rename_may_change_only_case() {
    let (_server, owner) = start();
    let base = owner.write("trials", "Text", "");
    let renamed = owner.rename("trials", "Trials", "Text", &base);
    assert_eq!(owner.paths(), [path("Trials")]);
    // The name goes to another page, so the removal holds although its own target never lands.
    owner.commit(&[file("TRIALS", "Other", "")], &[renaming("Trials", "absent", &renamed)]);
    assert_eq!(owner.paths(), [path("TRIALS")]);
}

#[test]
fn a_rename_waits_until_its_new_page_has_landed() {
    let (_server, owner) = start();
    let base =
        owner.commit(&[file("old", "Text", ""), file("taken", "Other", ""), file("gone", "Text", "")], &[]);
    owner.commit(&[], &[removal("gone", &base)]);
    let cases = [
        ("the new name conflicts", "taken", Some("Text"), 409),
        ("the new page is rejected", "new", Some("\0"), 400),
        ("the new name is no slug", "no slug", Some("Text"), 400),
        ("the new page stays removed", "gone", Some("Text"), 200),
        ("the new page is not sent", "new", None, 200),
    ];
    for (name, target, content, status) in cases {
        let files = Vec::from_iter(content.map(|content| file(target, content, "")));
        assert_eq!(
            owner.push(&files, &[renaming("old", target, &base)]).json(status)["deleted"],
            json!([]),
            "{name}"
        );
        assert_eq!(owner.paths(), [path("old"), path("taken")], "{name}");
    }
    owner.write("new", "Text", "");
    assert_eq!(
        owner.push(&[], &[renaming("old", "new", &base)]).json(200)["deleted"][0]["moved_to"],
        path("new")
    );
    assert_eq!(owner.paths(), [path("new"), path("taken")]);
}

#[test]
fn a_rename_to_itself_is_a_removal() {
    let (_server, owner) = start();
    let base = owner.write("trials", "Text", "");
    let deleted = &owner.push(&[], &[renaming("trials", "trials", &base)]).json(200)["deleted"];
    assert_eq!(column(deleted, "moved_to"), [""]);
}
