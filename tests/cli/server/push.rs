//! What a push lands, refuses and reports.

use ctx_pages::{ContentHash, MAX_PAGE_BYTES};

use super::*;

#[test]
fn the_first_push_creates_the_repo_in_the_name_of_the_tokens_holder() {
    let (_server, owner) = start();
    let content = "\u{feff}---\r\nodd:   kept\r\n---\r\n請求 \n";
    let request = json!({
        "author_name": "Someone else", "author_email": "else@example.com", "message": " Two\nlines\u{202e} ",
        "files": [{"path": path("café"), "content": content}, file("empty", "", ZEROS)],
    });
    let reply = owner.post("sync/push", request).json(200);
    let sha = text(&reply["new_head"]);
    assert_eq!(
        reply["pushed"],
        json!([{"path": path("café"), "sha": sha}, {"path": path("empty"), "sha": sha}])
    );
    assert_eq!(owner.page("caf%C3%A9").text(200), content);
    assert_eq!(owner.page("empty").text(200), "");
    assert_eq!(owner.get("/v1/repos").json(200)["repos"][0]["role"], "owner");
    let commits = &owner.get("timeline").json(200)["commits"];
    for (field, expected) in [("author", "owner"), ("email", "owner@example.com"), ("message", "Two lines")] {
        assert_eq!(column(commits, field), [expected]);
    }
}

#[test]
fn a_message_is_bounded_and_never_blank() {
    let (_server, owner) = start();
    owner.write("a", "A", "");
    owner.commit(&[file("b", "B", ""), file("c", "C", "")], &[]);
    owner.post("sync/push", json!({"message": "é".repeat(9000), "files": [file("d", "D", "")]})).json(200);
    let expected = [&format!("{}...", "é".repeat(500)), "Change 2 pages", "Change wiki/concepts/a.md"];
    assert_eq!(column(&owner.get("timeline").json(200)["commits"], "message"), expected);
}

#[test]
fn a_push_that_lands_nothing_creates_no_repo() {
    let (_server, owner) = start();
    assert_eq!(owner.push(&[], &[]).json(200)["new_head"], "");
    owner.push(&[json!({"path": "../x.md", "content": ""})], &[]).assert_error(400, "is not a page's path");
    assert_eq!(
        owner.push(&[], &[removal("a", "")]).json(200)["deleted"],
        json!([{"path": path("a"), "sha": ZEROS}])
    );
    let reply = owner.post("sync/push", json!({"known_head": UNKNOWN_COMMIT, "files": [file("a", "A", "")]}));
    assert_eq!(reply.json(409)["reset"], true);
    assert_eq!(owner.get("/v1/repos").json(200), json!({"repos": []}));
}

#[test]
fn an_unknown_head_applies_nothing() {
    let (_server, owner) = start();
    let head = owner.write("a", "A", "");
    let push =
        |known: &str| owner.post("sync/push", json!({"known_head": known, "files": [file("b", "B", "")]}));
    let reply = push(UNKNOWN_COMMIT).json(409);
    assert_eq!(
        (&reply["reset"], &reply["new_head"], &reply["pushed"]),
        (&json!(true), &json!(head), &json!([]))
    );
    assert_eq!(owner.paths(), [path("a")]);
    push(&head).json(200);
    assert_eq!(owner.paths(), [path("a"), path("b")]);
}

#[test]
fn a_stale_edit_conflicts_while_the_rest_lands() {
    let (server, owner) = start();
    let base = owner.write("trials", "7 days", "");
    let theirs = owner.invite(&server, "teammate").write("trials", "14 days", &base);

    let reply = owner.push(&[file("trials", "30 days", &base), file("taxes", "VAT", "")], &[]).json(409);
    assert_eq!(column(&reply["pushed"], "path"), [path("taxes")]);
    let reply: ctx_sync::wire::PushReply = serde_json::from_value(reply).unwrap();
    let [conflict] = &reply.conflicts[..] else { panic!("{reply:?}") };
    assert_eq!(conflict.current_sha.to_string(), theirs);
    assert_eq!(conflict.expected_parent_sha.unwrap().to_string(), base);
    assert_eq!(conflict.current_content.as_deref(), Some("14 days"));
    assert_eq!(conflict.ancestor_content.as_deref(), Some("7 days"));
    assert_eq!(conflict.pushed_by.as_ref().unwrap().email, "teammate@example.com");

    for parent in ["", ZEROS, UNKNOWN_COMMIT] {
        let reply = owner.push(&[file("trials", "Also new", parent)], &[]).json(409);
        assert_eq!(reply["conflicts"][0]["ancestor_content"], Value::Null);
    }
    assert_eq!(owner.page("trials").text(200), "14 days");
}

#[test]
fn a_retried_push_is_acknowledged_without_a_second_commit() {
    let (_server, owner) = start();
    let base = owner.commit(&[file("a", "A", ""), file("b", "B", ""), file("c", "C", "")], &[]);
    let (files, deleted) =
        ([file("a", "A2", &base), file("d", "C", "")], [removal("b", &base), renaming("c", "d", &base)]);
    let first = owner.push(&files, &deleted).json(200);
    assert_eq!(owner.push(&files, &deleted).json(200), first);
    assert_eq!(column(&owner.get("timeline").json(200)["commits"], "sha"), [text(&first["new_head"]), base]);
}

#[test]
fn a_bad_file_is_named_and_the_others_land() {
    let (_server, owner) = start();
    owner.write("Taken", "Text", "");
    let cases = [
        (json!({"path": ".git/config", "content": ""}), "is not a page's path"),
        (file("large", &"x".repeat(MAX_PAGE_BYTES + 1), ""), "1 MiB"),
        (file("binary", "a\0b", ""), "text"),
        (file("good", "Again", ""), "twice"),
        (file("GOOD", "Text", ""), "only in case from wiki/concepts/good.md"),
        (file("taken", "Text", ""), "only in case from wiki/concepts/Taken.md"),
    ];
    let mut files = vec![file("good", &"x".repeat(MAX_PAGE_BYTES), "")];
    files.extend(cases.iter().map(|(file, _)| file.clone()));
    let reply = owner.push(&files, &[]).json(200);
    assert_eq!(column(&reply["rejected"], "path"), column(&json!(files[1..]), "path"));
    for (error, (_, words)) in column(&reply["rejected"], "error").iter().zip(&cases) {
        assert_has(error, words);
    }
    assert_eq!(owner.paths(), [path("Taken"), path("good")]);
    owner.push(&[], &[json!({"path": "config.json"})]).assert_error(400, "config.json");
}

#[test]
fn a_removal_names_the_version_that_it_removes() {
    let (_server, owner) = start();
    let first = owner.write("trials", "7 days", "");
    let second = owner.write("trials", "14 days", &first);
    for stale in ["", &first] {
        let reply = owner.push(&[], &[removal("trials", stale)]).json(409);
        assert_eq!((&reply["conflicts"][0]["current_sha"], &reply["deleted"]), (&json!(second), &json!([])));
    }
    let reply = owner.push(&[], &[removal("trials", &second)]).json(200);
    let tombstone =
        json!({"path": path("trials"), "sha": reply["new_head"], "hash": ContentHash::of("14 days")});
    assert_eq!(reply["deleted"], json!([tombstone]));
    owner.page("trials").assert_error(404, "no page");
    owner.write("TRIALS", "The name is free.", "");
    owner.push(&[file("trials", "Edited", &second)], &[]).assert_error(400, "only in case");
}

#[test]
fn a_removed_page_returns_by_an_edit_or_a_restore_but_not_by_a_stale_copy() {
    let (_server, owner) = start();
    let base = owner.commit(&[file("a", "A", ""), file("b", "B", ""), file("c", "C", "")], &[]);
    let gone = owner.commit(&[], &[removal("a", &base), removal("b", &base), removal("c", &base)]);
    let reply = owner.push(&[file("a", "A", &base), file("b", "Edited", &base), file("c", "C", &gone)], &[]);
    assert_eq!(reply.json(200)["pushed"][0], json!({"path": path("a"), "sha": gone, "removed": true}));
    assert_eq!(owner.paths(), [path("b"), path("c")]);
}
