//! `ctx init`, and what outlives the checkout's ignored files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::savings::SAVINGS;
use crate::support::team::BILLING;
use crate::support::{
    CTX, Mcp, Person, Team, assert_has, assert_lacks, is_anywhere_in, made_up_secret, read, run, write,
};

fn ctx_in(person: &Person, folder: &Path, arguments: &[&str]) -> String {
    run(person.command(CTX).current_dir(folder).args(arguments), b"").ok()
}

#[test]
fn init_makes_a_private_store_that_git_ignores_and_is_safe_to_repeat() {
    let person = Person::new("author");
    write(&person.project.join(".gitignore"), "target\r\nlast");
    fs::create_dir(person.project.join("src")).unwrap();
    assert_has(&ctx_in(&person, &person.project.join("src"), &["init"]), "Created the store");
    let ignored = read(&person.project.join(".gitignore"));
    assert!(ignored.starts_with("target\r\nlast\r\n") && ignored.ends_with("\r\n.contexo"), "{ignored:?}");

    assert_has(&person.ctx(&["init"]).ok(), "Found the store");
    person.ctx(&["new", "billing"]).ok();
    assert_eq!(read(&person.project.join(".gitignore")), ignored);
    assert_eq!(person.git(&["status", "--porcelain"]), "?? .gitignore\n");
    for folder in [person.store(""), person.home.join(".local/share/ctx-memory")] {
        assert_eq!(fs::metadata(folder).unwrap().permissions().mode() & 0o777, 0o700);
    }

    person.ctx(&["detach", "--yes", "--purge"]).ok();
    assert_eq!(read(&person.project.join(".gitignore")), "target\r\nlast");
    assert!(!person.store("").exists() && !is_anywhere_in(&person.home, "# billing"));
}

#[test]
fn detach_gives_gitignore_back_unless_our_lines_were_committed() {
    let saved = SAVINGS.map(|(_, save)| Some(save("# é\ntarget\n")));
    let odd = [&b""[..], b"\n", b"target\r", b"a\r\nb\n", b"# caf\xe9\n"].map(|bytes| Some(bytes.to_vec()));
    let person = Person::new("author");
    let file = person.project.join(".gitignore");
    for before in [None].into_iter().chain(saved).chain(odd) {
        before.iter().for_each(|bytes| write(&file, bytes));
        person.ctx(&["init"]).ok();
        write(&person.concept("billing"), BILLING);
        person.ctx(&["detach", "--yes"]).ok();
        assert_eq!(fs::read(&file).ok(), before);
        assert_eq!(read(&person.concept("billing")), BILLING);
        assert_lacks(&person.git(&["status", "--porcelain"]), ".contexo");
    }
    person.ctx(&["init"]).ok();
    person.git(&["add", ".gitignore"]);
    person.git(&["commit", "--quiet", "--message=Ignore the store"]);
    person.ctx(&["detach", "--yes"]).ok();
    assert_eq!(person.git(&["status", "--porcelain"]), "");
}

#[test]
fn without_the_gitignore_line_the_store_still_ignores_itself() {
    let person = Person::new("author");
    person.ctx(&["init", "--no-gitignore"]).ok();
    person.ctx(&["new", "billing"]).ok();
    assert_eq!(person.git(&["status", "--porcelain"]), "");
}

#[test]
fn init_refuses_the_home_folder() {
    let person = Person::new("author");
    assert_has(&run(person.command(CTX).current_dir(&person.home).arg("init"), b"").failed(), "home folder");
    assert!(!person.home.join(".contexo").exists());
}

#[test]
fn worktrees_share_the_store_and_a_namesake_shares_nothing() {
    let person = Person::with_store("author");
    let (worktree, namesake) = (person.home.join("worktree"), person.home.join("billing àpi"));
    person.git(&["worktree", "add", "--quiet", worktree.to_str().unwrap()]);
    ctx_in(&person, &worktree, &["init"]);
    ctx_in(&person, &worktree, &["new", "shared"]);
    assert!(person.concept("shared").exists() && !worktree.join(".contexo").exists());

    person.git(&["clone", "--quiet", ".", namesake.to_str().unwrap()]);
    ctx_in(&person, &namesake, &["init"]);
    assert_lacks(&ctx_in(&person, &namesake, &["list"]), "shared");
}

#[test]
fn after_git_clean_init_brings_back_pages_and_settings_without_the_network() {
    let Team { mut server, owner, .. } = Team::new();
    owner.edit("billing", "7 days", "9 days");
    write(&owner.concept("mine"), "---\nprivate: true\n---\nMine.\n");
    write(&owner.concept("scrap"), "Scrap.\n");
    owner.ctx(&["status"]).ok();
    owner.ctx(&["rm", "scrap"]).ok();
    Mcp::start(&owner).write("refunds", "entity", "Negative lines.");
    let (before, status) = (read(&owner.store("wiki/entities/refunds.md")), owner.ctx(&["status"]).ok());

    server.kill();
    owner.git(&["clean", "-xfdq"]);
    assert_has(&owner.ctx(&["status"]).failed(), "run `ctx init`");
    assert_has(&owner.ctx(&["init"]).ok(), "Restored 3 page(s)");
    assert_eq!(read(&owner.concept("billing")), BILLING.replace("7 days", "9 days"));
    assert_eq!(read(&owner.store("wiki/entities/refunds.md")), before);
    assert_eq!(owner.ctx(&["status"]).ok(), status);

    server.restart();
    assert_has(&owner.push().ok(), "Pushed 2 page(s)");
}

#[test]
fn a_moved_checkout_keeps_its_memory_and_a_copy_gets_its_own() {
    let person = Person::with_store("author");
    person.ctx(&["new", "first"]).ok();
    let (moved, copy) = (person.home.join("moved"), person.home.join("copy"));
    let clean_and_init = |folder: &Path| {
        fs::remove_dir_all(folder.join(".contexo")).unwrap();
        ctx_in(&person, folder, &["init"]);
        ctx_in(&person, folder, &["list"])
    };
    fs::rename(&person.project, &moved).unwrap();
    assert_has(&clean_and_init(&moved), "first");

    run(
        person.command(which::which("cp").unwrap()).current_dir(&person.home).arg("-r").args([&moved, &copy]),
        b"",
    )
    .ok();
    ctx_in(&person, &copy, &["new", "second"]);
    assert_lacks(&clean_and_init(&moved), "second");
    assert_has(&clean_and_init(&copy), "second");
}

#[test]
fn the_spare_copy_of_a_page_holds_no_secret() {
    let person = Person::with_store("author");
    write(&person.concept("keys"), format!("Use {}\n", made_up_secret()));
    assert_has(&person.ctx(&["status"]).ok(), "line 1 seems to hold a secret");
    assert!(
        is_anywhere_in(&person.home, "Use [REDACTED") && !is_anywhere_in(&person.home, &made_up_secret())
    );
}

#[test]
fn pages_can_be_read_where_the_memory_is_out_of_reach() {
    let person = Person::with_store("author");
    write(&person.concept("billing"), BILLING);
    for command in [&["status"][..], &["list"], &["show", "billing"]] {
        let output =
            run(person.command(CTX).env("XDG_DATA_HOME", person.concept("billing")).args(command), b"").ok();
        assert_has(&output.to_lowercase(), "billing");
    }
}

#[test]
fn a_store_from_a_newer_ctx_is_refused_and_left_alone() {
    let person = Person::with_store("author");
    write(&person.store("config.json"), r#"{"version": 2}"#);
    assert_has(&person.ctx(&["init"]).failed(), "newer ctx");
    assert_eq!(read(&person.store("config.json")), r#"{"version": 2}"#);
}

#[test]
fn a_folder_that_became_a_repository_later_keeps_its_memory_through_a_clean() {
    let person = Person::new("author");
    fs::remove_dir_all(person.project.join(".git")).unwrap();
    person.ctx(&["init"]).ok();
    person.git(&["init", "--quiet"]);
    person.ctx(&["new", "billing"]).ok();
    person.git(&["clean", "-xfdq"]);
    assert_has(&person.ctx(&["init"]).ok(), "Restored 1 page(s)");
}

#[test]
fn blank_settings_are_not_set() {
    let person = Person::with_store("author");
    write(&person.store("config.json"), r#"{"version": 1, "repo_id": "", "server_url": ""}"#);
    assert_has(&person.ctx(&["status"]).ok(), "Remote:  none");
    assert_has(&person.push().failed(), "server not configured");
}

#[test]
fn markdown_anywhere_else_in_the_store_is_named() {
    let person = Person::with_store("author");
    let strays = ["note.md", "raw/note.md", "concepts/note.md"];
    strays.iter().chain(&["index.md", "tags.md"]).for_each(|file| write(&person.store(file), "Text."));
    write(&person.concept("billing"), BILLING);
    std::os::unix::fs::symlink(&person.home, person.store("wiki/concepts/linked")).unwrap();
    let status = person.ctx(&["status", "--json"]).json();
    let mut named: Vec<_> =
        status["problems"].as_array().unwrap().iter().map(|found| found["file"].as_str().unwrap()).collect();
    named.sort();
    assert_eq!(named, ["concepts/note.md", "note.md", "raw/note.md", "wiki/concepts/linked"]);
}

#[test]
fn a_page_answers_to_its_file() {
    let person = Person::with_store("author");
    let file = person.ctx(&["new", "billing"]).ok();
    for name in [file.trim(), "./.contexo/wiki/concepts/billing.md", "./concepts/billing.md"] {
        assert_has(&person.ctx(&["show", name]).ok(), "# billing");
    }
}
