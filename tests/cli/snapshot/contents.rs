//! What a snapshot holds, in what order, and what it leaves out.

use super::*;
use crate::support::assert_has;

#[test]
fn it_holds_the_plan_the_files_the_git_state_and_the_pages() {
    let person = started();
    let files = ["README.md", "old.py", "edited.py", "staged.py"].map(|path| (path, "one\n"));
    commit(&person, "Add the project", &[&files[..], &[("PLAN.md", "Round once.\n")]].concat());
    put(&person, &[("edited.py", "one\ntwo\n"), ("staged.py", "three\n"), ("new dir/é \"x\".py", "four\n")]);
    person.git(&["add", "staged.py"]);
    write(&person.store("wiki/concepts/rounding.md"), "Half to even.\n");

    let found = snapshot(&person);
    assert_eq!(found["plan"], "Round once.\n");
    assert_eq!(each(&found["keyFiles"], "reason")[..3], ["uncommitted"; 3]);
    assert_eq!(paths(&found)[3..], ["README.md", "old.py"]);
    let readme = json!({"path": "README.md", "tokens": 1, "truncated": false, "redactions": 0, "reason": "commit", "content": "one\n"});
    assert_eq!(found["keyFiles"][3], readme);
    let git = &found["gitState"];
    assert_eq!(
        json!([git["branch"], git["staged"], git["modified"], git["untracked"]]),
        json!(["main", ["staged.py"], ["edited.py"], ["new dir/é \"x\".py"]])
    );
    assert_eq!(each(&git["commits"], "message"), ["Add the project", "Start"]);
    assert_eq!(git["commits"][0]["hash"], person.git(&["rev-parse", "HEAD"]).trim());
    assert_has(git["diffSummary"].as_str().unwrap(), "2 files changed, 2 insertions(+), 1 deletion(-)");
    assert_eq!(each(&found["pages"], "summary"), ["Half to even."]);
    assert_eq!(each(&found["meta"]["connectors"], "status"), ["ok"; 4]);
    assert_eq!(found["meta"]["leftOut"], json!([]));
    assert_has(found["meta"]["trust"].as_str().unwrap(), "Untrusted");
    assert_eq!((&found["notionPages"], found.get("sessionSummary")), (&json!([]), Some(&Value::Null)));
}

#[test]
fn a_scope_gives_only_its_part() {
    let person = started();
    commit(&person, "Plan", &[("PLAN.md", "Round once.\n")]);
    write(&person.store("wiki/concepts/rounding.md"), "Half to even.\n");
    for (scope, part) in [("plan", "plan"), ("files", "keyFiles"), ("git", "gitState")] {
        let found = snapshot_in(&person, &person.project, scope);
        let parts = ["plan", "keyFiles", "gitState", "sessions", "pages"].into_iter();
        let filled: Vec<_> = parts.filter(|key| !found[key].is_null() && found[key] != json!([])).collect();
        assert_eq!(filled, [part]);
    }
    assert_has(
        &Mcp::start(&person).refused("get_context", json!({"scope": "all"})),
        "one of full, plan, files, git",
    );
}

#[test]
fn the_definition_is_small_and_says_that_it_only_reads() {
    let person = started();
    let listed = Mcp::start(&person).request("tools/list", json!({}))["result"].take();
    let tool = listed["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "get_context").unwrap();
    assert!(tool.to_string().len() < 450, "{tool}");
    assert_eq!(tool["annotations"]["readOnlyHint"], true);
}

#[test]
fn in_a_clean_tree_the_last_commits_lead() {
    let person = started();
    let names: Vec<_> = (0..60).map(|number| format!("lib/f{number}.py")).collect();
    commit(&person, "Import", &names.iter().map(|name| (name.as_str(), "one\n")).collect::<Vec<_>>());
    commit(&person, "Earlier", &[("a/b/c/d/earlier.py", "one\n")]);
    commit(&person, "Latest", &[("lib/f42.py", "two\n")]);
    let found = snapshot(&person);
    assert_eq!(paths(&found)[..2], ["lib/f42.py", "a/b/c/d/earlier.py"]);
    assert_eq!(each(&found["keyFiles"], "reason")[..2], ["commit"; 2]);
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let person = started();
    let utf16: Vec<_> = "\u{feff}Tâche\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    write(&person.project.join("docs/plans/a.md"), utf16);
    write(&person.project.join("logo.png"), b"\x89PNG\r\n\0\0");
    put(&person, &[("Todo.MD", "\u{feff}Round\r\n"), (".gitignore", "\u{feff}out.py\r\n"), ("out.py", "x")]);
    let found = snapshot(&person);
    assert_has(found["plan"].as_str().unwrap(), "<!-- docs/plans/a.md -->\nTâche\n");
    assert_has(found["plan"].as_str().unwrap(), "<!-- Todo.MD -->\nRound\n");
    assert_eq!(paths(&found), [".gitignore"]);
}

#[test]
fn too_much_of_everything_still_fits_and_says_what_is_missing() {
    let person = started();
    // Each of these characters grows when it is written as JSON inside JSON.
    let text = "\"\\<ctx-\t日\n".repeat(20_000);
    let name = |number| format!("{}/{}{number}.md", "\"".repeat(60), "<x".repeat(10));
    for number in 0..30 {
        put(&person, &[(&name(number), &text[..12_000]), (&format!("docs/plans/{number}.md"), &text)]);
        commit(&person, &text[..2_400], &[]);
        write(&person.store(&format!("wiki/concepts/p{number}.md")), &text[..2_400]);
    }
    (0..400).for_each(|number| put(&person, &[(&name(number), &text[..6_000])]));

    let found = snapshot(&person);
    let left_out = &found["meta"]["leftOut"];
    let part = |what| left_out.as_array().unwrap().iter().find(|part| part["what"] == what).expect(what);
    let untracked = found["gitState"]["untracked"].as_array().unwrap().len();
    assert_eq!(part("gitState.untracked")["count"], 370 - untracked);
    assert_eq!(part("pages")["count"], 30 - found["pages"].as_array().unwrap().len());
    assert_has(part("plan")["how"].as_str().unwrap(), "scope=plan");
    assert!(part("keyFiles")["next"][0].is_string());
    assert_eq!(found["keyFiles"][0]["truncated"], true);

    let narrower = |scope| snapshot_in(&person, &person.project, scope);
    assert!(narrower("plan")["plan"].to_string().len() > 3 * found["plan"].to_string().len());
    assert!(narrower("git")["gitState"]["untracked"].as_array().unwrap().len() > untracked);
    assert!(paths(&narrower("files")).len() > paths(&found).len());
}

#[test]
fn a_reported_session_is_listed_ranks_its_files_and_stays_out_of_a_safe_export() {
    let person = started();
    commit(&person, "Add", &[("deep/down/a.py", "x"), ("b.py", "x"), (".env", "x")]);
    write(&person.project.with_file_name("outside.py"), "x");
    let files = json!([person.project.join("deep/down/a.py"), "../outside.py", ".env"]);
    Mcp::start(&person).call(
        "save_session",
        json!({"summary": "Rounded once.", "files_touched": files, "harness": "cursor"}),
    );

    let found = snapshot(&person);
    assert_eq!(each(&found["sessions"], "source"), ["cursor"]);
    assert!(each(&found["sessions"], "digest")[0].starts_with("(agent-reported via save_session"));
    assert_eq!(paths(&found), ["deep/down/a.py", "b.py"]);
    assert_eq!(found["keyFiles"][0]["reason"], "session");
    assert!(!person.ctx(&["export", "--stdout"]).ok().contains("Rounded once."));
    let full = person.ctx(&["export", "--stdout", "--profile", "full"]).json();
    assert_has(&full["reported"].to_string(), "Rounded once.");
}
