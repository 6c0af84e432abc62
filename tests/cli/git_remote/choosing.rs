//! `ctx remote set` with a git remote.

use serde_json::json;

use super::Pair;
use crate::support::team::BILLING;
use crate::support::{Person, Server, assert_has, assert_lacks, read, write};

#[test]
fn the_codes_own_remote_needs_confirmation_however_it_is_spelled() {
    let person = Person::with_store("owner");
    let (bare, fork) = (person.bare_repository("shop.git"), person.bare_repository("renamed.git"));
    let (url, fork) = (bare.to_str().unwrap(), fork.to_str().unwrap());
    person.git(&["remote", "add", "origin", url]);
    person.git(&["remote", "add", "upstream", "git@code.test:acme/shop.git"]);
    person.git(&["config", "url.git@code.test:acme/.insteadOf", "acme:"]);
    person.git(&["config", "url.git@code.test:acme/shop.git.pushInsteadOf", "work:main"]);
    person.git(&["push", "--quiet", fork, "main"]);
    let link = person.home.join("link");
    std::os::unix::fs::symlink(&bare, &link).unwrap();
    let spellings = [
        "origin",
        "upstream",
        url,
        url.trim_end_matches(".git"),
        &format!("file://{url}/"),
        "../../home/shop.git",
        link.to_str().unwrap(),
        "https://CODE.test/acme/shop",
        "ssh://git@alias:22/acme/shop.git",
        "acme:shop",
        "work:main",
        fork,
    ];
    for spelling in spellings {
        let refusal = person.ctx(&["remote", "set", spelling]).failed();
        assert_has(&refusal, "whoever can read the code will be able to read every page");
        assert_has(&refusal, "--yes");
    }
    assert_has(&person.ctx(&["remote", "set", "orign"]).failed(), "or a git remote");
    assert_has(&person.push().failed(), "For a team with no server, `ctx remote set GIT-URL` is enough");
    assert_has(&person.ctx(&["remote", "set", ".", "--yes"]).failed(), "own checkout");
    assert_has(&person.ctx(&["remote", "set", "https://example.com/acme/pages"]).stderr, "put git+ in front");

    assert_eq!(person.ctx(&["remote", "set", "origin", "--yes"]).ok(), format!("Git:    {url}\n"));
    write(&person.concept("billing"), BILLING);
    person.push().ok();
    assert_has(&person.git(&["ls-remote", "origin"]), "refs/ctx/pages");
}

#[test]
fn settings_that_came_in_an_archive_choose_no_git_remote() {
    let (pair, victim) = (Pair::new(), Person::with_store("victim"));
    write(&victim.store("config.json"), read(&pair.owner.store("config.json")));
    write(&victim.concept("mine"), "Mine.\n");
    assert_has(&victim.push().failed(), "was not chosen on this machine");
    assert_lacks(&pair.owner.pull().ok(), "mine");
}

#[test]
fn the_remote_outlives_git_clean() {
    let Pair { owner, .. } = Pair::new();
    owner.git(&["clean", "-xfd"]);
    owner.ctx(&["init", "--no-hooks", "--no-mcp"]).ok();
    owner.edit("billing", "7 days", "14 days");
    assert_has(&owner.push().ok(), "Pushed 1 page(s)");
}

#[test]
fn a_repo_id_keeps_projects_apart_and_a_servers_is_left_behind() {
    let (pair, server) = (Pair::new(), Server::start());
    let mover = Person::logged_in("mover", &server, &server.url);
    mover.ctx(&["remote", "set", &pair.url]).ok();
    assert_eq!(
        mover.ctx(&["remote", "get", "--json"]).json(),
        json!({"server_url": pair.url, "repo_id": null})
    );

    mover.ctx(&["remote", "set-repo", "docs..lock"]).ok();
    write(&mover.concept("style"), "Short.\n");
    mover.push().ok();
    mover.pull().ok();
    pair.owner.pull().ok();
    assert!(!mover.concept("billing").exists() && !pair.owner.concept("style").exists());
}
