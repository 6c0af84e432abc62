//! Pages, their versions and their commits.

use ctx_pages::ContentHash;

use super::*;

fn history(client: &Client, slug: &str, query: &str) -> Value {
    client.get(&format!("history/{}?{query}", path(slug))).json(200)["commits"].take()
}

fn version(client: &Client, sha: &str, slug: &str) -> Reply {
    client.get(&format!("versions/{sha}/{}", path(slug)))
}

#[test]
fn a_version_is_the_page_as_of_any_commit() {
    let (_server, owner) = start();
    let before = owner.write("other", "Other", "");
    let first = owner.write("trials", "<b>7</b> days", "");
    let unrelated = owner.write("other", "Other, edited", &before);
    let second = owner.write("trials", "14 days", &first);
    assert_eq!(column(&owner.get("pages").json(200)["pages"], "sha"), [&*unrelated, &second]);
    assert_eq!(owner.page("trials").headers["x-page-sha"], second);
    let gone = owner.commit(&[], &[removal("trials", &second)]);

    let reply = version(&owner, &unrelated[..9].to_uppercase(), "trials");
    assert_eq!(reply.headers["x-page-sha"], first);
    assert_eq!(reply.headers["content-type"], "text/markdown; charset=utf-8");
    assert_eq!(reply.headers["x-content-type-options"], "nosniff");
    assert_eq!(reply.text(200), "<b>7</b> days");
    version(&owner, &before, "trials").assert_error(404, "did not exist");
    version(&owner, &gone, "trials").assert_error(404, "did not exist");
    version(&owner, UNKNOWN_COMMIT, "trials").assert_error(404, "no commit");

    let commits = history(&owner, "trials", "");
    assert_eq!(column(&commits, "sha"), [&*gone, &second, &first]);
    assert_eq!((&commits[0]["removed"], &commits[0]["hash"]), (&json!(true), &Value::Null));
    assert_eq!(commits[1]["hash"], json!(ContentHash::of("14 days")));
    assert_eq!(history(&owner, "absent", ""), json!([]));
}

#[test]
fn a_prefix_must_name_one_commit() {
    let (server, owner) = start();
    let first = owner.write("trials", "1", "");
    owner.write("trials", "2", &first);
    server.database().run_either(
        "UPDATE commits SET sha = unhex(printf('abcd%d%035d', seq, 0))",
        "UPDATE commits SET sha = decode(rpad('abcd' || seq, 40, '0'), 'hex')",
    );
    version(&owner, "abcd", "trials").assert_error(400, "give more digits");
    assert_eq!(version(&owner, "abcd1", "trials").text(200), "1");
}

#[test]
fn history_follows_renames_there_and_back() {
    let (_server, owner) = start();
    let created = owner.write("a", "1", "");
    let moved = owner.rename("a", "b", "2", &created);
    let edited = owner.write("b", "3", &moved);
    let returned = owner.rename("b", "a", "4", &edited);

    let commits = history(&owner, "a", "");
    assert_eq!(column(&commits, "sha"), [&*returned, &edited, &moved, &created]);
    assert_eq!(column(&commits, "former_path"), ["", &path("b"), &path("b"), ""]);
    assert_eq!(column(&history(&owner, "a", "limit=2"), "sha"), [&*returned, &edited]);
    for (sha, expected) in [(&created, "1"), (&moved, "2"), (&edited, "3"), (&returned, "4")] {
        assert_eq!(version(&owner, sha, "a").text(200), expected);
    }
    assert_eq!(history(&owner, "b", "")[0]["removed"], true);
}

#[test]
fn history_follows_a_rename_that_took_two_pushes() {
    let (_server, owner) = start();
    let created = owner.write("old", "Text", "");
    let copied = owner.write("new", "Text", "");
    owner.commit(&[], &[renaming("old", "new", &created)]);
    assert_eq!(column(&history(&owner, "new", ""), "sha"), [copied, created]);
}

#[test]
fn a_page_keeps_its_own_history_when_another_is_folded_into_it() {
    let (_server, owner) = start();
    let folded = owner.write("folded", "A", "");
    let kept = owner.write("kept", "B", "");
    let younger = owner.write("younger", "C", "");
    owner.commit(&[], &[renaming("younger", "kept", &younger)]);
    let merged = owner.commit(&[file("kept", "A and B", &kept)], &[renaming("folded", "kept", &folded)]);
    assert_eq!(column(&history(&owner, "kept", ""), "sha"), [merged, kept]);
}

#[test]
fn an_earlier_page_at_a_reused_path_stays_readable() {
    let (_server, owner) = start();
    let base = owner.commit(&[file("name", "Earlier\n", ""), file("draft", "Draft\n", "")], &[]);
    owner.commit(&[], &[removal("name", &base)]);
    owner.rename("draft", "name", "Final\n", &base);
    assert_eq!(version(&owner, &base, "name").text(200), "Earlier\n");
    assert_eq!(owner.get(&format!("diff/{}", path("name"))).json(200)["preamble"]["from"], "Draft");
}

#[test]
fn lists_are_bounded() {
    let (_server, owner) = start();
    (0..1001).fold(String::new(), |parent, number| owner.write("trials", &number.to_string(), &parent));
    let page = path("trials");
    let lists = [
        ("timeline".to_owned(), "commits", 50, 1000),
        (format!("history/{page}"), "commits", 50, 1000),
        (format!("evolution/{page}"), "entries", 20, 100),
        ("activity".to_owned(), "events", 50, 1000),
    ];
    for (route, list, default, max) in lists {
        for (query, expected) in
            [("", default), ("limit=0", default), ("limit=3", 3), ("limit=99999999999", max)]
        {
            let reply = owner.get(&format!("{route}?{query}")).json(200);
            assert_eq!(reply[list].as_array().unwrap().len(), expected, "{route}?{query}");
        }
    }
}
