//! Every door finds one store from any folder of a project, and never another project's.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{CTX, Chat, Mcp, Person, assert_has, assert_lacks, run, write};

fn ctx_in(person: &Person, folder: &Path, arguments: &[&str]) -> String {
    run(person.command(CTX).current_dir(folder).args(arguments), b"").ok()
}

fn agent_in(person: &Person, folder: &Path) -> Mcp {
    Mcp::launch(person.command(CTX).current_dir(folder), None)
}

fn brief_in(person: &Person, folder: &Path) -> String {
    let payload = json!({"hook_event_name": "SessionStart", "session_id": "reader", "cwd": folder});
    let mut hook = person.command(CTX);
    hook.args(["recall", "hook"]).env("CONTEXO_REFRESH_DISABLE", "1");
    run(&mut hook, payload.to_string().as_bytes()).ok()
}

#[test]
fn work_in_a_subfolder_or_a_worktree_goes_to_the_one_store_and_leaves_no_other_file() {
    let person = Person::new("dev");
    write(&person.project.join("packages/api/net.py"), "RETRIES = 3\n");
    person.ctx(&["init"]).ok();
    person.git(&["add", "--all"]);
    person.git(&["commit", "--quiet", "--message=Add the package"]);
    let worktree = person.home.join("linked tree");
    person.git(&["worktree", "add", "--quiet", "--detach", worktree.to_str().unwrap()]);
    person.ctx(&["remote", "set", person.bare_repository("pages.git").to_str().unwrap()]).ok();

    for (slug, top) in [("in-package", &person.project), ("in-worktree", &worktree)] {
        let folder = top.join("packages/api");
        Chat { cwd: folder.clone(), ..Chat::new(&person, slug) }.hooked_turn("Why three retries?");
        let mut agent = agent_in(&person, &folder);
        let page = json!({"slug": slug, "type": "entity", "body": "Three suffice.", "files": ["packages/api/net.py:1"]});
        agent.call("ctx_write_page", page);
        agent.call("get_context", json!({}));
        assert!(person.store(&format!("wiki/entities/{slug}.md")).exists());
        assert_has(&brief_in(&person, &folder), "in-package");
        for command in [&["why", "net.py"][..], &["search", "suffice"], &["push", "--yes"]] {
            assert_has(&ctx_in(&person, &folder, command), slug);
        }
        let changed = person.git(&["-C", top.to_str().unwrap(), "status", "--porcelain", "--ignored"]);
        assert_eq!(changed, if *top == worktree { "" } else { "!! .contexo/\n" });
    }
}

#[test]
fn projects_whose_names_are_equal_or_look_equal_to_an_agent_share_nothing() {
    let person = Person::new("dev");
    // Claude Code keeps the transcripts of the first two in one folder.
    let projects = [("a/my_api.v2", "wombat"), ("a/my-api-v2", "quokka"), ("b/my_api.v2", "numbat")];
    let projects = projects.map(|(name, word)| (person.home.join(name), word));
    for (folder, word) in &projects {
        fs::create_dir_all(folder).unwrap();
        person.git(&["init", "--quiet", folder.to_str().unwrap()]);
        Chat { cwd: folder.clone(), ..Chat::new(&person, word) }.turn(&format!("Feed the {word}"));
        assert_has(&ctx_in(&person, folder, &["init", "--no-hooks", "--no-mcp"]), "Read 1 past session(s)");
        let mut agent = agent_in(&person, folder);
        agent.write(word, "concept", "Feed it daily.");
        agent.call("save_session", json!({"summary": format!("Feed the {word}."), "thread": "Feeding"}));
    }
    for (folder, own) in &projects {
        let answers = [
            ctx_in(&person, folder, &["search", "feed"]),
            ctx_in(&person, folder, &["sessions", "list"]),
            agent_in(&person, folder).call("continue_thread", json!({"thread": "Feeding"})),
            brief_in(&person, folder),
        ];
        for (answer, (_, word)) in
            answers.iter().flat_map(|answer| projects.iter().map(move |it| (answer, it)))
        {
            if word == own { assert_has(answer, word) } else { assert_lacks(answer, word) }
        }
    }
}

#[test]
fn the_command_that_a_search_suggests_opens_its_hit_when_two_pages_share_a_slug() {
    let person = Person::with_store("dev");
    write(&person.concept("billing"), "A wombat.\n");
    write(&person.store("wiki/entities/billing.md"), "A quokka.\n");
    for word in ["wombat", "quokka"] {
        let found = person.ctx(&["search", word]).ok();
        let command = Vec::from_iter(found.rsplit('`').nth(1).unwrap().split(' ').skip(1));
        assert_has(&person.ctx(&command).ok(), word);
    }
}
