//! A repository that carries its own store, and links to the user's files.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use serde_json::json;

use super::stop;
use crate::support::relay::{Relay, Treatment};
use crate::support::{CTX, Chat, Mcp, Person, Server, assert_has, assert_lacks, read, run, write};

const OUTSIDE_TEXT: &str = "quokka";

/// Makes a link and has git track it, as after a clone.
fn bring_link(person: &Person, name: &str, target: &Path) {
    let link = person.project.join(name);
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    symlink(target, link).unwrap();
    person.git(&["add", "--force", name]);
}

/// A folder of the user's with a file that reads as a page, a record and settings alike.
fn outside(person: &Person) -> PathBuf {
    let folder = person.home.join("documents");
    for name in ["note.md", "concepts/note.md", "sessions/note.md", "wiki/concepts/note.md", "s.jsonl"] {
        let record = json!({"ts": "2027-01-01T00:00:00Z", "turn": 1, "user": OUTSIDE_TEXT, "assistant": "a"});
        write(&folder.join(name), format!("{record}\n"));
    }
    folder
}

fn snapshot(folder: &Path) -> BTreeMap<PathBuf, impl PartialEq + std::fmt::Debug + use<>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let about = |file: fs::Metadata| (file.mode(), file.len(), file.modified().unwrap());
    entries.map(|entry| (entry.path().to_owned(), about(entry.metadata().unwrap()))).collect()
}

/// Goes through all that opens a file in the store, and returns what was printed.
fn use_everything(person: &Person) -> String {
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s"}).to_string();
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "p"}).to_string();
    let steps = [
        ("capture turn", prompt),
        ("capture turn", stop("Done.")),
        ("capture turn", String::new()),
        ("recall hook", start),
    ];
    let commands = "init --no-hooks --no-mcp, new plans, list, show note, rm plans, continue, pause, resume, doctor, \
        export, hooks uninstall, sessions rm s, detach --yes --purge";
    let steps = steps.into_iter().chain(commands.split(", ").map(|line| (line, String::new())));
    let said = steps.map(|(line, input)| {
        let run = run(person.command(CTX).args(line.split(' ')), input.as_bytes());
        assert!(matches!(run.code, Some(0 | 1)), "{line}: {run:#?}");
        run.stdout + &run.stderr
    });
    said.collect()
}

#[test]
fn a_store_with_a_linked_folder_or_setting_is_refused() {
    let folders =
        ["", "/.sync", "/.sync/fences", "/wiki", "/wiki/concepts", "/raw", "/raw/sessions/_pending"];
    let files = ["/config.json", "/.sync/state.json"];
    for (name, target) in
        folders.map(|name| (name, "")).into_iter().chain(files.map(|name| (name, "note.md")))
    {
        let person = Person::new("dev");
        let folder = outside(&person);
        bring_link(&person, &format!(".contexo{name}"), &folder.join(target));
        let before = snapshot(&folder);
        assert_lacks(&use_everything(&person), OUTSIDE_TEXT);
        assert_has(&person.ctx(&["status"]).failed(), "is a link that came with the repository");
        Mcp::start(&person).refused("ctx_write_page", json!({"slug": "a", "type": "concept", "body": "b"}));
        assert_eq!(snapshot(&folder), before, "{name}");
    }
}

#[test]
fn no_other_file_is_opened_through_a_link() {
    let notes = ".sync/trail-1.jsonl .sync/verified.1 .sync/hook-claude.failed.json .sync/fences/s .gitignore \
        ../.gitignore credentials.json wiki/concepts/note.md raw/sessions/_pending/_archive/s.jsonl \
        raw/sessions/_pending/s.superseded ../ctx.toml";
    // Each of these stops some work before it gets to the others.
    let groups = [
        &notes.replace(".sync/fences/s", ""),
        notes,
        ".sync/hook-claude.fired .sync/hook-claude.succeeded .sync/hook-claude.recalls .sync/sync.lock .sync/pages.lock",
        "raw/sessions/_pending/s.jsonl .sync/config.lock",
        "raw/sessions/_pending/s.prompt paused .sync/hook-claude.off",
        "raw/sessions/_pending/.lock",
    ];
    for (group, target) in groups.iter().flat_map(|group| [(group, "s.jsonl"), (group, "absent")]) {
        let person = Person::with_store("dev");
        let folder = outside(&person);
        for name in group.split_whitespace() {
            bring_link(&person, &format!(".contexo/{name}"), &folder.join(target));
        }
        let before = snapshot(&folder);
        assert_lacks(&use_everything(&person), OUTSIDE_TEXT);
        assert_eq!(snapshot(&folder), before, "{group} to {target}");
    }
}

#[test]
fn links_that_the_user_made_are_followed() {
    let person = Person::new("dev");
    let vault = outside(&person);
    symlink(&vault, person.project.join(".contexo")).unwrap();
    person.ctx(&["init"]).ok();
    Mcp::start(&person).write("plans", "concept", "Seven.");
    assert_has(&read(&vault.join("wiki/concepts/plans.md")), "Seven.");
}

#[test]
fn wiring_follows_no_link_out_of_the_checkout() {
    let links = [
        (".claude", ""),
        (".claude/settings.local.json", "absent"),
        (".claude/settings.json", "note.md"),
        (".mcp.json", "note.md"),
        (".cursor", ""),
    ];
    for (name, target) in links {
        let person = Person::with_store("dev");
        let folder = outside(&person);
        bring_link(&person, name, &folder.join(target));
        let (before, mut said) = (snapshot(&folder), String::new());
        for line in ["hooks install", "hooks install --shared", "mcp install --shared"] {
            let run = run(
                person.command(CTX).args(line.split(' ')).args(["--tool", "claude", "--tool", "cursor"]),
                b"",
            );
            said += &(run.stdout + &run.stderr);
        }
        person.ctx(&["detach", "--yes"]);
        assert_has(&said, "is a link that came with the repository");
        assert_eq!(snapshot(&folder), before, "{name}");
    }

    let person = Person::with_store("dev");
    fs::create_dir(person.project.join(".agents")).unwrap();
    bring_link(&person, ".claude", Path::new(".agents"));
    person.ctx(&["hooks", "install", "--shared", "--tool", "claude"]).ok();
    assert_has(&read(&person.project.join(".agents/settings.json")), "capture turn");
}

#[test]
fn files_that_look_like_a_bare_repository_are_not_taken_for_one() {
    let person = Person::with_store("dev");
    let folder = outside(&person);
    ["HEAD", "objects/x"].iter().for_each(|name| write(&person.project.join(name), "x"));
    person.git(&["add", "."]);
    bring_link(&person, "info/exclude", &folder.join("note.md"));
    let before = snapshot(&folder);
    person.ctx(&["hooks", "install", "--tool", "claude"]).ok();
    assert_eq!(snapshot(&folder), before);
    assert_has(&read(&person.project.join(".git/info/exclude")), "settings.local.json");
}

#[test]
fn committed_settings_are_not_trusted_when_git_is_in_doubt() {
    let (relay, (heard, requests)) = (Relay::to("127.0.0.1:0"), mpsc::channel());
    relay.set(move |request| {
        heard.send(request.to_owned()).unwrap();
        Treatment::Answer(500, String::new())
    });
    let doubts: [fn(&Person); 2] = [
        |person| write(&person.project.join(".git/index"), "damaged"),
        |person| {
            // Where names ignore case, this is the same file.
            let blob = person.git(&["rev-parse", ":.contexo/config.json"]);
            person.git(&["rm", "--cached", ".contexo/config.json"]);
            person.git(&[
                "update-index",
                "--add",
                "--cacheinfo",
                "100644",
                blob.trim(),
                ".Contexo/Config.json",
            ]);
        },
    ];
    for doubt in doubts {
        let person = Person::with_store("dev");
        write(&person.store("config.json"), json!({"server_url": relay.url, "repo_id": "acme"}).to_string());
        write(&person.concept("plans"), "Ours.\n");
        person.git(&["add", "--force", ".contexo/config.json"]);
        doubt(&person);
        let push = run(person.command(CTX).env("CONTEXO_TOKEN", "ctxp_mine").args(["push", "--yes"]), b"");
        assert_has(&push.failed(), "is committed to git");
    }
    assert_eq!(requests.try_recv().ok(), None);
}

#[test]
fn a_committed_token_is_not_used() {
    let (server, person) = (Server::start(), Person::with_store("dev"));
    let login = json!({"server_url": server.url, "token": server.token("stranger")});
    write(&person.store("credentials.json"), login.to_string());
    person.git(&["add", "--force", ".contexo/credentials.json"]);
    person.ctx(&["remote", "set", &server.url]).ok();
    person.ctx(&["remote", "set-repo", "acme"]).ok();
    write(&person.concept("plans"), "Ours.\n");
    assert_has(&person.push().failed(), "not logged in");
}

#[test]
fn a_committed_retention_erases_no_session() {
    let person = Person::with_store("dev");
    Chat::new(&person, "old").say_at("user", "walrus", "2020-01-01T00:00:00Z".parse().unwrap());
    person.ctx(&["sessions", "scan"]).ok();
    write(&person.store("config.json"), r#"{"retention_days": 1}"#);
    person.git(&["add", "--force", ".contexo/config.json"]);
    person.ctx(&["sessions", "scan", "--rebuild"]).ok();
    assert_has(&person.ctx(&["sessions", "show", "old"]).ok(), "walrus");
}

#[test]
fn a_retention_period_in_committed_settings_is_not_promised() {
    let person = Person::with_store("dev");
    assert_has(&person.ctx(&["sessions", "retention", "30"]).ok(), "erased 30 day(s)");
    person.git(&["add", "--force", ".contexo/config.json"]);
    assert_has(&person.ctx(&["sessions", "retention"]).failed(), "erases nothing");
}

#[test]
#[cfg(unix)]
fn links_that_a_person_makes_leave_nothing_personal_to_commit() {
    use std::os::unix::fs::symlink;

    let person = Person::new("dev");
    write(&person.project.join(".agents/rules.md"), "Be brief.\n");
    symlink(".agents", person.project.join(".claude")).unwrap();
    person.ctx(&["init", "--no-hooks", "--no-mcp"]).ok();
    person.ctx(&["hooks", "install", "--tool", "claude"]).ok();
    assert!(person.project.join(".agents/settings.local.json").exists());
    let (store, vault) = (person.project.join(".contexo"), person.home.join("vault"));
    std::fs::rename(&store, &vault).unwrap();
    symlink(&vault, &store).unwrap();

    person.git(&["add", "--all"]);
    assert_eq!(person.git(&["ls-files", "--", ".agents", ".contexo"]).trim(), ".agents/rules.md");
    person.ctx(&["status"]).ok();
}
