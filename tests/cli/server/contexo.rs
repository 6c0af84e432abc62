//! Contexo's client sends every page on every push, rewritten with only the keys that it knows.

use ctx_pages::MAX_PAGE_BYTES;

use super::*;

const ORIGINAL: &str = "---\ntags: [billing]\nfiles: [net.py]\n---\nFourteen days.\n";
const COPY: &str = "---\nslug: trials\ntags:\n  - billing\n---\nFourteen days.\n";

fn push(client: &Client, content: &str, parent: &str) -> Reply {
    client.post("sync/push", json!({"message": null, "files": [file("trials", content, parent)]}))
}

#[test]
fn its_copy_of_a_page_changes_nothing() {
    let (_server, owner) = start();
    let base = owner.write("trials", ORIGINAL, "");
    for parent in ["", &base] {
        assert_eq!(
            push(&owner, COPY, parent).json(200)["pushed"],
            json!([{"path": path("trials"), "sha": base}])
        );
    }
    assert_eq!(owner.page("trials").text(200), ORIGINAL);
}

#[test]
fn its_edit_keeps_the_keys_that_it_dropped() {
    let (_server, owner) = start();
    let base = owner.write("trials", ORIGINAL, "");
    let filling = format!("{COPY}{}", "x".repeat(MAX_PAGE_BYTES - COPY.len()));
    push(&owner, &filling, &base).assert_error(400, "1 MiB");
    let edited = text(&push(&owner, &COPY.replace("Fourteen", "Thirty"), &base).json(200)["new_head"]);
    let stored = owner.page("trials").text(200);
    assert_has(&stored, "files: [net.py]\n");
    assert_has(&stored, "Thirty days.");

    owner.write("trials", COPY, &edited);
    assert_eq!(owner.page("trials").text(200), COPY, "our own client means what it leaves out");
}

#[test]
fn its_copy_never_revives_a_page_but_its_edit_does() {
    let (_server, owner) = start();
    let base = owner.write("trials", ORIGINAL, "");
    let renamed = owner.rename("trials", "periods", ORIGINAL, &base);
    for (content, parent) in [(COPY, &*base), (ORIGINAL, ""), (ORIGINAL, &renamed)] {
        assert_eq!(push(&owner, content, parent).json(200)["pushed"][0]["removed"], true);
    }
    assert_eq!(owner.paths(), [path("periods")]);
    push(&owner, &COPY.replace("Fourteen", "Thirty"), &base).json(200);
    assert_has(&owner.page("trials").text(200), "Thirty days.");
}
