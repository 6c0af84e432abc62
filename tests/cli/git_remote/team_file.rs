//! `ctx.toml`.

use std::fs;

use serde_json::json;

use super::{Pair, script};
use crate::support::savings::{SAVINGS, still_saved_by};
use crate::support::{Mcp, Person, Run, Team, assert_has, assert_lacks, read, write};

impl Person {
    /// Someone who has cloned a repository with this `ctx.toml`.
    fn offered(team_file: impl AsRef<[u8]>) -> Person {
        let person = Person::new("newcomer");
        write(&person.project.join("ctx.toml"), team_file);
        person
    }

    fn init_store(&self, flags: &[&str]) -> Run {
        self.ctx(&[&["init", "--no-hooks", "--no-mcp"], flags].concat())
    }

    fn shared_file(&self) -> String {
        assert_has(&self.ctx(&["remote", "share"]).ok(), "Commit it");
        read(&self.project.join("ctx.toml"))
    }
}

#[test]
fn one_command_takes_a_newcomer_from_a_clone_to_the_teams_pages() {
    let pair = Pair::new();
    let printed = Person::offered(pair.owner.shared_file()).init_store(&["--yes"]).ok();
    assert_has(&printed, &format!("ctx.toml names the team's git remote: {}", pair.url));
    assert_has(&printed, "Pulled 1 page(s)");
}

#[cfg(target_os = "linux")]
#[test]
fn init_asks_at_a_terminal() {
    use crate::support::{CTX, run};
    let pair = Pair::new();
    for (answer, expected) in [("n", "It is not used"), ("y", "Pulled 1 page(s)")] {
        let newcomer = Person::offered(pair.owner.shared_file());
        let mut terminal = newcomer.command(super::program("script"));
        terminal.args(["-qec", &format!("'{CTX}' init --no-hooks --no-mcp"), "/dev/null"]);
        assert_has(&run(&mut terminal, format!("{answer}\n").as_bytes()).ok(), expected);
    }
}

#[test]
fn a_server_hears_nothing_before_the_person_agrees() {
    let Team { owner, server, .. } = Team::new();
    let file = owner.shared_file();
    assert_lacks(&file, "ctxp_");
    let newcomer = Person::offered(file);
    newcomer.ctx(&["login", "--server", &server.url, "--token", &server.token("owner")]).ok();
    let printed = newcomer.init_store(&[]).ok();
    assert_has(&printed, &format!("acme on {}\nIt is not used until you agree", server.url));
    write(&newcomer.concept("mine"), "Mine.\n");
    for command in [&["push"][..], &["pull"], &["log"], &["members"], &["remote", "accept"]] {
        assert_has(&newcomer.ctx(command).failed(), "ctx.toml names");
    }
    assert_has(
        &Mcp::start(&newcomer).refused("ctx_push", json!({"no_distill": true})),
        "a person must agree",
    );
    assert_lacks(&owner.pull().ok(), "mine");
    assert_has(&newcomer.ctx(&["remote", "accept", "--yes"]).ok(), "Pulled 1 page(s)");
}

#[test]
fn nothing_is_run_before_the_person_agrees() {
    let newcomer = Person::offered("remote = 'git@pages.test:acme/pages.git'\n");
    script(&newcomer.bin.join("ssh"), ": > \"$HOME/ran\"");
    newcomer.init_store(&[]).ok();
    write(&newcomer.concept("mine"), "Mine.\n");
    for command in [&["status"][..], &["doctor"], &["push"], &["pull"], &["remote", "accept"]] {
        assert_has(&format!("{:?}", newcomer.ctx(command)), "ctx.toml names");
    }
    Mcp::start(&newcomer).resource("ctx://wiki/mine");
    newcomer.ctx(&["recall", "refresh"]).ok();
    assert!(!newcomer.home.join("ran").exists());
}

#[test]
fn a_changed_file_needs_agreement_again() {
    let pair = Pair::new();
    let newcomer = Person::offered(pair.owner.shared_file());
    newcomer.init_store(&["--yes"]).ok();
    assert_lacks(&newcomer.init_store(&[]).ok(), "ctx.toml");

    let other = pair.owner.bare_repository("other.git").display().to_string();
    write(&newcomer.project.join("ctx.toml"), format!("remote = '{other}'\n"));
    write(&newcomer.concept("mine"), "Mine.\n");
    assert_has(&newcomer.push().stderr, "ctx.toml names a remote that is not in use");
    assert_has(&newcomer.init_store(&[]).ok(), "not used until you agree");
    assert_eq!(newcomer.git(&["ls-remote", &other]), "");
    assert_has(&pair.owner.pull().ok(), "mine");

    // Choosing another remote on purpose is an answer too.
    newcomer.ctx(&["remote", "set", &pair.url]).ok();
    assert_lacks(&newcomer.ctx(&["status"]).ok(), "ctx.toml");
    newcomer.ctx(&["remote", "accept", "--yes"]).ok();
    assert_has(&newcomer.push().ok(), &other);
}

#[test]
fn a_file_that_could_run_something_or_holds_a_secret_is_refused_even_with_yes() {
    let newcomer = Person::new("newcomer");
    newcomer.git(&["init", "--quiet", "--bare", "vendor/pages.git"]);
    let cases = [
        ("remote = 'vendor/pages.git'", "inside the checkout"),
        ("remote = 'ext::sh -c true'", "a command to run"),
        ("remote = 'helper::pages'", "a program to run"),
        ("remote = 'ssh://-oProxyCommand=true/p'", "not a plain name"),
        ("remote = '--upload-pack=true:p'", "starts with '-'"),
        ("remote = 'https://me:hunter2@pages.test/p.git'", "has credentials in it"),
        ("\nremote = https://me:hunter2@pages.test/p.git", "line 2 is not valid TOML"),
        ("remote = 'https://ctx.test'\nrepo = '../x'", "cannot be a repo id"),
        ("version = '1'", "must be a number"),
        ("remote = 7", "must be text in quotes"),
        ("", "it needs a line such as"),
        ("version = 2\nremote = 'https://ctx.test'", "upgrade ctx"),
        (&"#".repeat(20_000), "at most 16 KiB"),
    ];
    for (text, expected) in cases {
        write(&newcomer.project.join("ctx.toml"), text);
        assert_eq!(newcomer.init_store(&["--yes"]).code, Some(0));
        let refusal = newcomer.ctx(&["remote", "accept", "--yes"]).failed();
        assert_has(&refusal, expected);
        assert_lacks(&refusal, "hunter2");
    }
    assert_eq!(newcomer.ctx(&["remote", "get", "--json"]).json()["server_url"], json!(null));
}

#[test]
fn the_file_is_read_as_editors_save_it_and_keeps_its_comments() {
    let pair = Pair::new();
    let text = format!("# Ask in #docs.\nRemote\t= '{}' # ours\nfuture = true\n", pair.url);
    for (name, save) in SAVINGS {
        let newcomer = Person::offered(save(&text));
        let (file, kept) = (newcomer.project.join("ctx.toml"), newcomer.project.join("team.toml"));
        if name == "CRLF" {
            fs::rename(&file, &kept).and_then(|()| std::os::unix::fs::symlink("team.toml", &file)).unwrap();
        }
        assert_has(&newcomer.init_store(&["--yes"]).ok(), "Pulled 1 page(s)");
        newcomer.ctx(&["remote", "share"]).ok();
        assert_eq!(still_saved_by(save, &file), text.replace('\'', "\"") + "version = 1\n", "{name}");
    }
    let (file, target) = (pair.owner.project.join("ctx.toml"), pair.owner.home.join("settings.toml"));
    write(&target, "");
    std::os::unix::fs::symlink(&target, file).unwrap();
    assert_has(&pair.owner.ctx(&["remote", "share"]).failed(), "must be a plain file");
    assert_eq!(fs::read(target).unwrap(), b"");
}
