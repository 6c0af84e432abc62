use super::*;
use crate::support::mcp::Mcp;
use crate::support::team::Team;
use crate::support::{assert_has, assert_lacks};

const NOWHERE: [PathBuf; 0] = [];

fn save_in_two_revisions(person: &Person, thread: &str) {
    let session = |summary: String| json!({"session_id": "gone", "summary": summary, "thread": thread, "transcript": "quokka ".repeat(9_000)});
    import_sessions(person, [session("quokka first ".repeat(500)), session("quokka second".to_owned())]);
}

#[test]
fn a_removed_session_is_in_no_file_while_the_database_is_open_elsewhere() {
    let person = Person::with_store("author");
    let others =
        |from: usize| (from..from + 40).map(|number| json!({"summary": "kept ".repeat(number * 9 + 1)}));
    import_sessions(&person, others(0));
    let database = files_holding(&person, "kept").remove(0);
    let elsewhere = rusqlite::Connection::open(database).unwrap();
    elsewhere.query_row("SELECT count(*) FROM threads", [], |_| Ok(())).unwrap();
    let mut mcp = Mcp::start(&person);
    save_in_two_revisions(&person, "quokka plans");
    import_sessions(&person, others(40));
    person.ctx(&["threads", "share", "quokka"]).ok();
    assert_has(&mcp.call("continue_thread", json!({})), "quokka second");

    assert_has(&person.ctx(&["ingest", "rm", "gone"]).ok(), "Erased");
    assert_eq!(files_holding(&person, "quokka"), NOWHERE);
    assert_eq!(reported(&person).len(), 80);
    assert_has(&mcp.call("list_threads", json!({})), "No threads");
    assert_has(&person.ctx(&["ingest", "rm", "gone"]).failed(), "no reported session");
}

#[test]
fn a_removed_session_leaves_the_spare_copy_of_a_deleted_page() {
    let person = Person::with_store("author");
    save_in_two_revisions(&person, "Plans");
    person.ctx(&["threads", "share", "plans"]).ok();
    person.ctx(&["rm", "thread-plans"]).ok();
    person.ctx(&["ingest", "rm", "gone"]).ok();
    assert_eq!(files_holding(&person, "quokka"), NOWHERE);
}

#[test]
fn removing_a_pushed_session_says_what_is_left_and_reaches_the_team() {
    let Team { server: _server, owner, teammate } = Team::new();
    save_in_two_revisions(&owner, "Plans");
    import_sessions(&owner, [json!({"summary": "This one stays.", "thread": "Plans"})]);
    owner.ctx(&["threads", "share", "plans"]).ok();
    owner.push().ok();
    teammate.pull().ok();

    assert_has(&owner.ctx(&["ingest", "rm", "gone"]).stderr, "the remote's history keeps");
    assert_eq!(files_holding(&owner, "quokka"), NOWHERE);
    owner.push().ok();
    teammate.pull().ok();
    let shown = teammate.ctx(&["threads", "show", "plans"]).ok();
    assert_has(&shown, "This one stays.");
    assert_lacks(&shown, "quokka");
    assert_eq!(files_holding(&owner, "quokka"), NOWHERE);
}

#[test]
fn a_full_export_that_still_holds_a_removed_session_is_named() {
    let person = Person::with_store("author");
    save_in_two_revisions(&person, "Plans");
    person.ctx(&["export", "--profile", "full"]).ok();
    assert_has(&person.ctx(&["ingest", "rm", "gone"]).stderr, ".ctxfile still holds it");
    person.ctx(&["export", "--profile", "full"]).ok();
    assert_eq!(files_holding(&person, "quokka"), NOWHERE);
}

#[test]
fn removing_the_whole_session_takes_it_out_of_its_page_too() {
    let person = Person::with_store("author");
    save_in_two_revisions(&person, "quokka plans");
    person.ctx(&["threads", "share", "plans"]).ok();
    person.ctx(&["sessions", "rm", "gone"]).ok();
    assert_eq!(files_holding(&person, "quokka"), NOWHERE);
}

#[test]
fn a_page_that_lost_its_base_to_a_removal_still_merges() {
    let Team { server: _server, owner, teammate } = Team::new();
    let share = |person: &Person, summary: &str| {
        import_sessions(person, [json!({"summary": summary, "thread": "Plans"})]);
        person.ctx(&["threads", "share", "plans"]).ok();
        person.push().ok();
    };
    save_in_two_revisions(&owner, "Plans");
    share(&owner, "This one stays.");
    teammate.pull().ok();
    share(&teammate, "Added meanwhile.");

    owner.ctx(&["ingest", "rm", "gone"]).ok();
    owner.push().ok();
    let shown = owner.ctx(&["threads", "show", "plans"]).ok();
    assert_in_order(&shown, &["This one stays.", "Added meanwhile."]);
    assert_lacks(&shown, "quokka");
}
