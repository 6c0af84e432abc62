//! `ctx admin export`, and the way back.

use serde_json::Value;

use crate::support::{Person, Server, Team, assert_has, read, write};

/// An edit, a rename, a removal and a page with a name in another script.
fn busy_team() -> Team {
    let team = Team::new();
    let Team { owner, teammate, .. } = &team;
    teammate.edit("billing", "7 days", "14 days");
    write(&teammate.concept("請求"), "Kept.\r\n");
    write(&teammate.concept("scratch"), "Gone soon.\n");
    teammate.ctx(&["push", "-y", "-m", "Longer trials"]).ok();
    owner.pull().ok();
    owner.ctx(&["mv", "billing", "payments"]).ok();
    owner.ctx(&["rm", "scratch"]).ok();
    owner.push().ok();
    team
}

/// A page's history without its ids.
fn past(person: &Person, slug: &str) -> Value {
    let mut commits = person.ctx(&["history", slug, "--json"]).json();
    commits.as_array_mut().unwrap().iter_mut().for_each(|commit| commit["sha"] = Value::Null);
    commits
}

#[test]
fn an_export_can_be_cloned_and_works_at_once_as_a_git_remote() {
    let Team { server, owner, .. } = busy_team();
    let (bare, clone) = (owner.home.join("new/acme.git"), owner.home.join("clone"));
    let url = bare.to_str().unwrap();
    assert_has(&server.admin_with_git(&["export", "acme"], &bare).ok(), "Exported 3 commit(s)");
    owner.git(&["-C", url, "fsck", "--strict"]);
    let head = owner.ctx(&["log", "--json"]).json()[0]["sha"].as_str().unwrap().to_owned();
    assert_has(&owner.git(&["-C", url, "log", "-1"]), &format!("Server-Commit: {head}"));

    let newcomer = Person::pulling("newcomer", url);
    for slug in ["payments", "scratch", "請求"] {
        assert_eq!(past(&newcomer, slug), past(&owner, slug));
    }
    owner.edit("payments", "cents", "euro cents");
    owner.ctx(&["remote", "set", url]).ok();
    assert_has(&owner.pull().ok(), "compared by content");
    owner.push().ok();
    owner.git(&["clone", "--quiet", url, clone.to_str().unwrap()]);
    for slug in ["payments", "請求"] {
        assert_eq!(read(&clone.join(format!("wiki/concepts/{slug}.md"))), read(&owner.concept(slug)));
    }
    assert!(!clone.join("wiki/concepts/scratch.md").exists());
}

#[test]
fn an_export_overwrites_nothing_and_leaves_nothing_when_it_fails() {
    let Team { server, owner, .. } = Team::new();
    assert_has(&server.admin_with_git(&["export", "acme"], &owner.project).failed(), "not an empty folder");
    assert_has(&server.admin_with_git(&["export", "other"], &owner.home.join("out/x")).failed(), "other");
    assert!(!owner.home.join("out").exists());
}

#[test]
fn a_git_remote_moves_to_a_server_with_its_ids_and_renames() {
    let (Team { server, owner, .. }, next) = (busy_team(), Server::start());
    let bare = owner.home.join("acme.git");
    server.admin_with_git(&["export", "acme"], &bare).ok();
    let before = Person::pulling("reader", bare.to_str().unwrap());
    assert_has(&next.admin_with_git(&["import"], &bare).failed(), "--owner");
    assert_has(&next.admin_with_git(&["import", "--owner", "heir@example.com"], &bare).ok(), "acme: 3 new");
    let after = Person::logged_in("heir", &next, &next.url);
    after.pull().ok();
    for command in
        [&["log", "--json"][..], &["evolution", "payments", "--json"], &["history", "scratch", "--json"]]
    {
        assert_eq!(after.ctx(command).json(), before.ctx(command).json());
    }
}
