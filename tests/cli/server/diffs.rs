//! Diffs, evolution and blame.

use super::*;

const FIRST: &str = "Intro.\n\n## Length\nTrials last fourteen days for everyone.\n";
const SECOND: &str =
    "Intro, edited.\n\n## Length\nTrials last fourteen days for everyone.\n\n## Cards\nNone.\n";
const THIRD: &str = "---\ntags: [billing]\n---\nIntro, edited.\n\n## Duration\nTrials last fourteen days for everyone.\n\n## Cards\nOne.\n";

/// Three versions of a page, the last under the new name `trials`.
fn three_versions(owner: &Client) -> [String; 3] {
    let first = owner.write("draft", FIRST, "");
    let second = owner.write("draft", SECOND, &first);
    let third = owner.rename("draft", "trials", THIRD, &second);
    [first, second, third]
}

fn diff(client: &Client, query: &str) -> Reply {
    client.get(&format!("diff/{}?{query}", path("trials")))
}

fn ends(diff: &Value) -> [String; 2] {
    [text(&diff["from_sha"]), text(&diff["to_sha"])]
}

/// The commit that introduced the preamble, if that changed, then each section.
fn origins(diff: &Value) -> Vec<String> {
    let parts = diff.get("preamble").into_iter().chain(diff["sections"].as_array().unwrap());
    parts.map(|part| text(&part["introduced_by"]["sha"])).collect()
}

#[test]
fn a_diff_defaults_to_the_last_change() {
    let (_server, owner) = start();
    let [first, second, third] = three_versions(&owner);
    owner.write("unrelated", "Text", "");

    let last = diff(&owner, "from=&to=").json(200);
    assert_eq!(ends(&last), [&*second, &third]);
    assert_eq!(last["frontmatter"]["added"][0]["field"], "tags");
    assert_eq!(column(&last["sections"], "status"), ["renamed", "modified"]);
    assert_eq!(last["sections"][1]["line_diff"], "- None.\n+ One.");
    assert_eq!(last["sections"][1]["introduced_by"], Value::Null);

    let whole = diff(&owner, &format!("from={}", &first[..8])).json(200);
    assert_eq!(ends(&whole), [&*first, &third]);
    assert_eq!(column(&whole["sections"], "status"), ["renamed", "added"]);
    assert_eq!(ends(&diff(&owner, &format!("to={}", &second[..8])).json(200)), [&*first, &second]);
    assert_eq!(ends(&diff(&owner, &format!("to={first}")).json(200)), ["", &first]);
}

#[test]
fn a_diff_needs_the_page_at_one_end() {
    let (_server, owner) = start();
    let before = owner.write("unrelated", "Text", "");
    diff(&owner, "").assert_error(404, "no page");
    owner.get(&format!("evolution/{}", path("trials"))).assert_error(404, "no page");
    let created = owner.write("trials", FIRST, "");
    owner.commit(&[], &[removal("trials", &created)]);

    assert_eq!(column(&diff(&owner, "").json(200)["sections"], "status"), ["removed"]);
    assert_eq!(
        column(&diff(&owner, &format!("from={before}&to={created}")).json(200)["sections"], "status"),
        ["added"]
    );
    diff(&owner, &format!("from={before}")).assert_error(404, "did not exist");
    diff(&owner, &format!("from={UNKNOWN_COMMIT}")).assert_error(404, "no commit");
}

#[test]
fn blame_follows_a_section_through_new_headings_and_page_names() {
    let (_server, owner) = start();
    let [first, second, _] = three_versions(&owner);
    assert_eq!(origins(&diff(&owner, "blame=true").json(200)), [&*first, &second]);
    let earlier = diff(&owner, &format!("blame=1&to={second}")).json(200);
    assert_eq!(origins(&earlier), [&*first, &first, &second]);
}

#[test]
fn evolution_gives_each_change_with_its_diff() {
    let (_server, owner) = start();
    let [first, second, third] = three_versions(&owner);
    let evolution = |query: &str| owner.get(&format!("evolution/{}?{query}", path("trials"))).json(200);

    let whole = evolution("");
    assert_eq!(whole["path"], path("trials"));
    let steps: Vec<_> =
        whole["entries"].as_array().unwrap().iter().map(|entry| ends(&entry["diff"])).collect();
    assert_eq!(steps, [[&*second, &third], [&first, &second], ["", &first]]);
    assert_eq!(whole["entries"][1]["commit"]["former_path"], path("draft"));
    assert_eq!(evolution("limit=1")["entries"], json!([whole["entries"][0]]));

    let blamed = &evolution("limit=1&blame=true")["entries"];
    assert_eq!(blamed.as_array().unwrap().len(), 1);
    assert_eq!(origins(&blamed[0]["diff"]), [&*first, &second]);
}
