//! What a pull sends, and in what order.

use ctx_pages::{ContentHash, MAX_PAGE_BYTES};

use super::*;

fn pull(client: &Client, query: &str) -> Value {
    client.get(&format!("sync/pull?{query}")).json(200)
}

fn pull_after(client: &Client, query: &str, earlier: &Value) -> Value {
    pull(client, &format!("{query}&after={}", text(&earlier["next"])))
}

fn contents(reply: &Value) -> Vec<String> {
    column(&reply["files"], "content")
}

#[test]
fn sends_each_path_once_oldest_change_first() {
    let (server, owner) = start();
    let first = owner.commit(&["z", "y", "a", "old"].map(|slug| file(slug, slug, "")), &[]);
    let second = owner.invite(&server, "teammate").write("a", "a2", &first);
    let third = owner.rename("old", "new", "old", &first);

    let all = pull(&owner, "since=");
    assert_eq!(all["new_head"], third);
    assert_eq!(column(&all["files"], "path"), ["y", "z", "a", "new"].map(path));
    assert_eq!(column(&all["files"], "sha"), [&*first, &first, &second, &third]);
    assert_eq!(all["files"][2]["pushed_by"]["author"], "teammate");
    let tombstone =
        json!({"path": path("old"), "sha": third, "hash": ContentHash::of("old"), "moved_to": path("new")});
    assert_eq!(all["deleted"], json!([tombstone]));
    assert_eq!(contents(&pull(&owner, &format!("since={first}&known_head={third}"))), ["a2", "old"]);
    assert_eq!(pull(&owner, &format!("since={third}")), json!({"new_head": third, "files": []}));
}

#[test]
fn paging_misses_nothing_that_changes_on_the_way() {
    let (_server, owner) = start();
    let base = owner.commit(&["a", "b", "c", "d", "e"].map(|slug| file(slug, slug, "")), &[]);
    let first = pull(&owner, "limit=2");
    assert_eq!((contents(&first), &first["remaining"]), (vec!["a".into(), "b".into()], &json!(3)));
    let head = owner.commit(&[file("a", "a2", &base)], &[removal("c", &base)]);

    let second = pull_after(&owner, "limit=3", &first);
    assert_eq!(contents(&second), ["d", "e", "a2"]);
    assert_eq!(second["remaining"], 1);
    let last = pull_after(&owner, "limit=1", &second);
    assert_eq!(column(&last["deleted"], "path"), [path("c")]);
    assert_eq!((&last["next"], &last["new_head"]), (&Value::Null, &json!(head)));
}

#[test]
fn a_limit_also_bounds_the_bytes() {
    let (_server, owner) = start();
    let large = "x".repeat(MAX_PAGE_BYTES);
    owner.commit(&Vec::from_iter((0..9).map(|number| file(&format!("page-{number}"), &large, ""))), &[]);
    let bounded = pull(&owner, "limit=1000");
    assert_eq!((contents(&bounded).len(), &bounded["remaining"]), (8, &json!(1)));
    assert_eq!(contents(&pull(&owner, "")).len(), 9);
}

#[test]
fn an_unknown_commit_starts_over_once() {
    let (_server, owner) = start();
    owner.write("a", "a", "");
    let head = owner.write("b", "b", "");
    for query in [format!("since={UNKNOWN_COMMIT}"), format!("since={head}&known_head={UNKNOWN_COMMIT}")] {
        let query = query + "&limit=1";
        let first = pull(&owner, &query);
        assert_eq!((contents(&first), &first["reset"]), (vec!["a".into()], &json!(true)));
        assert_eq!(contents(&pull_after(&owner, &query, &first)), ["b"]);
        assert_eq!(contents(&pull_after(&owner, "limit=1", &first)), ["b"]);
    }
}

#[test]
fn a_history_that_changes_between_two_replies_starts_over() {
    let (_server, owner) = start();
    owner.commit(&[file("a", "a", ""), file("b", "b", "")], &[]);
    let earlier = pull(&owner, "limit=1");
    owner
        .post("/v1/repos/swapped/sync/push", json!({"files": [file("a", "a", ""), file("b", "b", "")]}))
        .json(200);
    let replies = [
        pull_after(&owner, &format!("known_head={UNKNOWN_COMMIT}"), &earlier),
        owner.get(&format!("/v1/repos/swapped/sync/pull?after={}", text(&earlier["next"]))).json(200),
    ];
    for reply in replies {
        assert_eq!(reply["reset"], true);
        assert_eq!(contents(&reply), ["a", "b"]);
    }
}
