//! Everyday work through a git remote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Pair, program, script};
use crate::support::team::BILLING;
use crate::support::{CTX, Mcp, Person, assert_has, assert_lacks, read, run, write};

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files =
        walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|entry| (entry.path().to_owned(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn pages_are_plain_markdown_in_real_commits_on_a_ref_of_their_own() {
    let pair = Pair::new();
    pair.teammate.ctx(&["mv", "billing", "payments"]).ok();
    assert_has(&pair.teammate.ctx(&["push", "-y", "-m", "A better name"]).ok(), &pair.url);
    assert_eq!(pair.remote(&["for-each-ref", "--format=%(refname)"]), "refs/ctx/pages\n");
    assert_eq!(pair.remote(&["show", "refs/ctx/pages~:wiki/concepts/billing.md"]), BILLING);
    assert_eq!(
        pair.remote(&["log", "-1", "--format=%an <%ae>: %B", "refs/ctx/pages"]).trim_end(),
        "teammate <teammate@example.com>: A better name\n\nRenamed: wiki/concepts/billing.md -> wiki/concepts/payments.md\nCtx-Format: 1"
    );
    assert_has(&pair.owner.ctx(&["log"]).ok(), &pair.remote(&["rev-parse", "refs/ctx/pages"])[..8]);
    pair.remote(&["fsck", "--strict"]);
}

#[test]
fn edits_merge_and_true_conflicts_are_shown() {
    let Pair { owner, teammate, .. } = Pair::new();
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();
    teammate.edit("billing", "are cents\n", "are cents\n- tax is extra\n");
    teammate.push().ok();
    owner.pull().ok();
    assert_eq!(read(&owner.concept("billing")), BILLING.replace("7 days", "14 days") + "- tax is extra\n");

    owner.edit("billing", "14 days", "21 days");
    owner.push().ok();
    teammate.edit("billing", "14 days", "30 days");
    assert_has(&teammate.push().failed(), "owner changed the same lines");
    let mut agent = Mcp::start(&teammate);
    assert_has(&agent.resource("ctx://wiki/billing"), "owner: ~ ## Trials");
    assert_has(&agent.call("ctx_push", json!({"no_distill": true})), "<MERGE_REQUIRED>");
    agent.write("billing", "concept", "Trials last 21 or 30 days.");
    agent.call("ctx_push", json!({"no_distill": true}));
    owner.pull().ok();
    assert_has(&read(&owner.concept("billing")), "21 or 30 days");
}

#[test]
fn the_background_refresh_brings_a_teammates_change() {
    let Pair { owner, teammate, .. } = Pair::new();
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();
    teammate.ctx(&["recall", "refresh"]).ok();
    assert_has(&read(&teammate.concept("billing")), "14 days");
}

#[test]
fn history_removal_and_restoring_work_as_with_a_server() {
    let Pair { owner, teammate, url } = Pair::new();
    let first = owner.ctx(&["log"]).ok()[..8].to_owned();
    owner.ctx(&["mv", "billing", "payments"]).ok();
    owner.push().ok();
    teammate.edit("billing", "7 days", "14 days");
    teammate.push().ok();
    assert_eq!(owner.ctx(&["history", "payments"]).ok().lines().count(), 3);
    assert_has(&owner.ctx(&["diff", "payments", "--blame"]).ok(), "~ ## Trials  (added by owner");
    assert_has(&owner.ctx(&["evolution", "payments"]).ok(), "+ Trials last 14 days.");
    assert_has(&owner.ctx(&["diff", "payments", "--from", "0000"]).failed(), "has no commit 0000");
    assert_has(&Mcp::start(&owner).call("ctx_read", json!({"slug": "payments", "version": first})), "7 days");

    teammate.ctx(&["rm", "payments"]).ok();
    teammate.push().ok();
    owner.pull().ok();
    assert!(!owner.concept("payments").exists());
    let newcomer = Person::pulling("newcomer", &url);
    newcomer.ctx(&["restore", "payments", "--to", &first]).ok();
    newcomer.push().ok();
    owner.pull().ok();
    assert_has(&read(&owner.concept("payments")), "7 days");
}

#[test]
fn status_and_doctor_know_a_git_remote_and_other_commands_ask_for_a_server() {
    let Pair { owner, url, .. } = Pair::new();
    let commands = [
        &["members"][..],
        &["invite", "mint"],
        &["activity"],
        &["join", "ctxi_x"],
        &["login"],
        &["auth", "status"],
    ];
    for command in commands {
        assert_has(&owner.ctx(command).failed(), "needs a team server");
    }
    assert_has(&owner.ctx(&["doctor"]).stdout, &format!("{url}: answers"));
    fs::remove_dir_all(&url).unwrap();
    assert_has(&owner.ctx(&["status"]).ok(), &format!("Remote:  {url} (git)"));
    assert_has(&owner.ctx(&["doctor"]).failed(), "does not appear to be a git repository");
    assert_has(&owner.pull().failed(), "Check the address with `ctx remote get`");
}

#[test]
fn the_checkout_is_untouched_and_none_of_its_hooks_run() {
    let Pair { owner, teammate, url } = Pair::new();
    owner.git(&["remote", "add", "origin", &url]);
    owner.git(&["push", "--quiet", "origin", "main"]);
    owner.git(&["tag", "--annotate", "--message=One", "v1"]);
    write(&owner.project.join("staged.txt"), "staged");
    owner.git(&["add", "staged.txt"]);
    let (ran, hooks) = (owner.home.join("ran"), owner.project.join(".git/hooks"));
    for hook in ["pre-push", "pre-commit", "commit-msg", "post-commit", "reference-transaction"] {
        script(&hooks.join(hook), &format!("echo {hook} >> '{}'", ran.display()));
    }
    let hostile = format!(
        "[core]\nhooksPath = {}\nautocrlf = true\n[push]\nfollowTags = true\ngpgSign = true\npushOption = x\n\
         [commit]\ngpgSign = true\n[log]\nshowSignature = true\n[fetch]\npruneTags = true\n[safe]\nbareRepository = explicit\n",
        hooks.display()
    );
    write(&owner.home.join(".gitconfig"), read(&owner.home.join(".gitconfig")) + &hostile);
    write(
        &Path::new(&url).join("config"),
        read(&Path::new(&url).join("config")) + "[core]\nhooksPath = hooks\n",
    );

    let git_dir = owner.project.join(".git");
    let before = files_in(&git_dir);
    write(&teammate.concept("tax"), "Tax.\n");
    teammate.push().ok();
    owner.edit("billing", "7 days", "14 days");
    for command in [&["push", "--yes"][..], &["pull"], &["log"]] {
        // As when ctx is run by one of git's hooks.
        let variables = [("GIT_DIR", git_dir.clone()), ("GIT_INDEX_FILE", git_dir.join("index"))];
        run(owner.command(CTX).envs(variables).args(command), b"").ok();
    }
    assert!(files_in(&git_dir) == before && !ran.exists());
    assert_eq!(teammate.git(&["ls-remote", "--refs", &url]).lines().count(), 2);
    assert_eq!(read(&owner.concept("tax")), "Tax.\n");
}

#[test]
fn a_race_lost_between_fetch_and_push_is_run_again_without_force() {
    let pair = Pair::new();
    let Pair { owner, teammate, url } = &pair;
    teammate.edit("billing", "are cents\n", "are cents\n- tax is extra\n");
    let (once, rival) = (owner.home.join("once"), format!("HOME='{}' '{CTX}'", teammate.home.display()));
    owner.fake_ssh(&format!(
        "case \"$*\" in *receive-pack*) [ -e '{once}' ] || {{ : > '{once}'; {rival} --root '{}' push -y <&- >&2; }} esac",
        teammate.project.display(),
        once = once.display(),
    ));
    owner.git(&["config", &format!("url.pages.test:{url}.insteadOf"), url]);
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();
    assert_eq!(pair.remote(&["log", "--format=%an", "refs/ctx/pages"]), "owner\nteammate\nowner\n");
    assert_eq!(read(&owner.concept("billing")), BILLING.replace("7 days", "14 days") + "- tax is extra\n");
}

#[test]
fn a_remote_that_declines_is_quoted_and_the_edit_stays() {
    let Pair { owner, url, .. } = Pair::new();
    let hook = Path::new(&url).join("hooks/pre-receive");
    script(&hook, "echo 'read-only today' >&2; exit 1");
    owner.edit("billing", "7 days", "14 days");
    assert_has(&owner.push().failed(), "read-only today");
    assert_eq!(owner.ctx(&["log"]).ok().lines().count(), 1);
    fs::remove_file(hook).unwrap();
    assert_has(&owner.push().ok(), "Pushed 1 page(s)");
}

#[test]
fn commits_made_by_hand_are_pulled_and_other_files_are_kept() {
    let pair = Pair::new();
    let (Pair { owner, teammate, url }, editor) = (&pair, Person::new("editor"));
    editor.git(&["fetch", "--quiet", url, "refs/ctx/pages"]);
    editor.git(&["switch", "--quiet", "--create", "side", "FETCH_HEAD"]);
    let concepts = editor.project.join("wiki/concepts");
    write(&concepts.join("billing.md"), BILLING.replace("7 days", "14 days"));
    write(&concepts.join("huge.md"), "x".repeat(3 << 20));
    write(&concepts.join("small.md"), "After the huge one.\n");
    write(&editor.project.join("README.md"), "Not a page.\n");
    std::os::unix::fs::symlink("../../README.md", concepts.join("link.md")).unwrap();
    editor.git(&["add", "."]);
    editor.git(&["commit", "--quiet", "--message=By hand"]);
    editor.git(&["switch", "--quiet", "--detach", "FETCH_HEAD"]);
    editor.git(&["merge", "--quiet", "--no-ff", "--no-edit", "side"]);
    editor.git(&["push", "--quiet", url, "HEAD:refs/ctx/pages"]);

    assert_has(&owner.pull().ok(), "huge.md");
    assert_has(&read(&owner.concept("billing")), "14 days");
    assert!(
        owner.concept("small").exists() && !owner.concept("link").exists() && !owner.concept("huge").exists()
    );
    teammate.edit("billing", "cents", "euro cents");
    teammate.push().ok();
    assert_eq!(pair.remote(&["show", "refs/ctx/pages:README.md"]), "Not a page.\n");
}

#[test]
fn a_damaged_mirror_is_fetched_again() {
    let Pair { owner, teammate, .. } = Pair::new();
    for (number, damaged) in
        [".pack", ".idx", "ctx-log.v1", "fetched", "HEAD", "config"].into_iter().enumerate()
    {
        let files = files_in(&teammate.home.join(".local/share")).into_keys();
        let files: Vec<_> = files.filter(|file| file.to_str().unwrap().ends_with(damaged)).collect();
        assert!(!files.is_empty(), "{damaged}");
        for file in files {
            fs::remove_file(&file).unwrap();
            write(&file, "[damaged");
        }
        let slug = format!("page-{number}");
        write(&owner.concept(&slug), "New.\n");
        owner.push().ok();
        assert_lacks(&teammate.pull().ok(), "compared by content");
        assert!(teammate.concept(&slug).exists(), "{damaged}");
    }
}

#[test]
fn a_deleted_ref_is_noticed_and_filled_again() {
    let pair = Pair::new();
    pair.remote(&["update-ref", "-d", "refs/ctx/pages"]);
    assert_has(&pair.owner.ctx(&["doctor"]).failed(), "has no pages");
    assert_has(&pair.owner.push().ok(), "Pushed 1 page(s)");
    assert_eq!(pair.remote(&["show", "refs/ctx/pages:wiki/concepts/billing.md"]), BILLING);
}

#[test]
fn two_hundred_pages_start_no_more_processes_than_one() {
    let Pair { owner, teammate, .. } = Pair::new();
    for person in [&owner, &teammate] {
        fs::remove_file(person.bin.join("git")).unwrap();
        script(
            &person.bin.join("git"),
            &format!("echo >> \"$HOME/started\"; exec '{}' \"$@\"", program("git")),
        );
    }
    let counts = [1, 200].map(|pages| {
        (0..pages).for_each(|number| write(&owner.concept(&format!("p{pages}-{number}")), "Text.\n"));
        [(&owner, "push"), (&teammate, "pull")].map(|(person, command)| {
            write(&person.home.join("started"), "");
            person.ctx(&[command]).ok();
            read(&person.home.join("started")).len()
        })
    });
    assert_eq!(counts[0], counts[1]);
    assert!(counts[0].iter().all(|count| (1..=12).contains(count)), "{counts:?}");
}
