//! What happens in the background after a session has started.

use std::fs;
use std::io::Read;
use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;

use super::{Hooks, brief, page, refresh};
use crate::support::{Chat, Person, Team, assert_has, read, run, write};

#[test]
fn only_pages_with_no_edits_here_are_refreshed() {
    let Team { owner, teammate, server: _server } = Team::new();
    let slugs = ["kept", "edited", "dropped", "edited-and-dropped", "removed-here"];
    slugs.iter().for_each(|slug| write(&owner.concept(slug), "One.\n\nTwo.\n"));
    owner.push().ok();
    refresh(&teammate);
    ["edited", "edited-and-dropped"].iter().for_each(|slug| teammate.edit(slug, "One", "Mine"));
    teammate.ctx(&["rm", "removed-here"]).ok();
    write(&teammate.concept("twin"), "Mine.\n");
    ["kept", "edited", "removed-here"].iter().for_each(|slug| owner.edit(slug, "Two", "Theirs"));
    ["dropped", "edited-and-dropped"].iter().for_each(|slug| drop(owner.ctx(&["rm", slug]).ok()));
    write(&owner.concept("twin"), "Theirs.\n");
    owner.push().ok();

    refresh(&teammate);
    let mine = Some("Mine.\n\nTwo.\n");
    let texts = slugs.map(|slug| fs::read_to_string(teammate.concept(slug)).ok());
    assert_eq!(texts.each_ref().map(Option::as_deref), [Some("One.\n\nTheirs.\n"), mine, None, mine, None]);
    assert_eq!(read(&teammate.concept("twin")), "Mine.\n");

    fs::remove_file(teammate.concept("twin")).unwrap();
    teammate.pull().ok();
    assert_eq!(read(&teammate.concept("edited")), "Mine.\n\nTheirs.\n");
}

/// The hook's pipes close while the refresh that it started is still waiting for the remote.
#[test]
fn a_remote_that_never_answers_delays_no_session() {
    let remote = TcpListener::bind("127.0.0.1:0").unwrap();
    let person = Person::with_store("dev");
    person.ctx(&["remote", "set", &format!("http://{}", remote.local_addr().unwrap())]).ok();
    person.ctx(&["remote", "set-repo", "acme"]).ok();
    write(&person.concept("rounding"), page("Half to even."));
    Chat::new(&person, "unhooked").turn("Plan the launch");

    let hooks = Hooks::new(&person, "claude", "s");
    let mut hook = hooks.command();
    hook.env_remove("CONTEXO_REFRESH_DISABLE").env("CONTEXO_TOKEN", "token");
    assert_has(&run(&mut hook, &hooks.payload("SessionStart", json!({}))).ok(), "Half to even.");
    let (mut request, _) = remote.accept().unwrap();
    request.read_exact(&mut [0; 4]).unwrap();
    assert_has(&brief(&person), "Plan the launch");

    // A second refresh leaves the work to the first.
    run(person.command(crate::support::CTX).args(["recall", "refresh"]).env("CONTEXO_TOKEN", "token"), b"")
        .ok();
    remote.set_nonblocking(true).unwrap();
    assert!(remote.accept().is_err());

    drop((request, remote));
    let mut files = ctx_agents::sessions::files_in(&person.home, usize::MAX);
    let lock = files.find(|file| file.ends_with("refresh.lock")).unwrap();
    ctx_store::files::Lock::acquire(&lock, Duration::from_mins(1)).expect("the refresh ends");
}
