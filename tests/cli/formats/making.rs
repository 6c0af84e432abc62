//! Does a little of everything that ctx keeps a record of, and copies what that leaves into a fixture.

use std::os::unix::fs::symlink;
use std::path::Path;

use ctx_agents::sessions::files_in;
use serde_json::json;

use super::fixture::{Fixture, MEMORY, REMOTE, SERVER, places, stand_ins};
use crate::search::data_file;
use crate::support::database::Session;
use crate::support::{CTX, Chat, Mcp, Person, Server, read, run, write};
use crate::wiring::script;

pub const CODE: &str =
    "def total(lines):\n    cents = sum(line.cents for line in lines)\n    return round_half_even(cents)\n";
pub const PURGED: &str = "the swordfish door";
pub const SETTINGS: &str = "{ \"mcpServers\": { } }\n";
/// The year 2100, so that no token or invite lapses.
const FAR_OFF: u64 = 4_102_444_800;

pub fn make(folder: &Path) -> Fixture {
    let server = Server::on(None);
    let person = Person::new("dev");
    script(&person.bin.join("cursor"), "exit 0");
    symlink(CTX, person.bin.join("ctx")).unwrap();
    write(&person.home.join(".cursor/mcp.json"), SETTINGS);
    write(&person.project.join("net.py"), CODE);
    person.ctx(&["init", "--no-gitignore", "--no-hooks"]).ok();
    person.log_in(&server, &server.url);
    person.ctx(&["remote", "set-repo", "acme"]).ok();
    person.ctx(&["remote", "share"]).ok();
    push_history(&person);
    run(person.command(CTX).args(["purge", "--yes"]), PURGED.as_bytes()).ok();
    person.invite("teammate", &server, &server.url);
    person.pull().ok();
    leave_work_undone(&person);

    let keep = |name: &str, text: String| {
        let pairs = stand_ins(&person, &server.url);
        let text = pairs.iter().fold(text, |text, (real, stand_in)| text.replace(real, stand_in));
        let text = text.replace(person.bin.to_str().unwrap(), "/usr/local/bin");
        assert!(!text.contains(person.home.parent().unwrap().to_str().unwrap()), "{text}");
        write(&folder.join(name), text);
    };
    keep("export.json", person.ctx(&["export", "--stdout", "--profile", "full"]).ok());
    keep(MEMORY, dump(&data_file(&person, "memory.db")));
    let lasting: [&[&str]; 5] = [
        &[".contexo", "ctx.toml", "net.py"],
        &["ctx-memory.json"],
        &[".cursor"],
        &["credentials.json"],
        &["wiring.json"],
    ];
    for ((top, place), names) in places(&person).into_iter().zip(lasting) {
        let files = files_in(&place, usize::MAX).map(|file| file.strip_prefix(&place).unwrap().to_owned());
        for file in files.filter(|file| names.iter().any(|name| file.starts_with(name)) && !is_scrap(file)) {
            keep(&format!("{top}/{}", file.display()), read(&place.join(file)));
        }
    }
    server
        .database()
        .run(&format!("UPDATE tokens SET expires_at = {FAR_OFF}; UPDATE invites SET expires_at = {FAR_OFF}"));
    let backup = person.home.join("backup");
    run(server.ctx().args(["admin", "backup"]).arg(&backup), b"").ok();
    keep(SERVER, dump(&backup));
    keep(REMOTE, git_history());
    Fixture(folder.to_owned())
}

/// Locks, caches and marks, and the file that would hide the fixture from git.
fn is_scrap(file: &Path) -> bool {
    let name = file.file_name().unwrap().to_str().unwrap();
    name.ends_with(".lock")
        || ["verified.", "hook-", ".gitignore"].iter().any(|start| name.starts_with(start))
}

/// Three commits, with an edit, a rename and a removal.
fn push_history(person: &Person) {
    write(&person.project.join("net.py"), CODE);
    let page = json!({"slug": "billing", "type": "concept", "tags": ["money"], "files": ["net.py:2-3"],
        "body": "Trials last 7 days.\n\n## Notes\n\n- Größe is kept in øre\n"});
    Mcp::start(person).call("ctx_write_page", page);
    for (slug, text) in
        [("vat", format!("Ask at {PURGED}.\n")), ("scrap", "Scrap.\n".into()), ("old", "Old.\n".into())]
    {
        write(&person.concept(slug), text);
    }
    person.ctx(&["push", "--yes", "-m", "Start"]).ok();
    person.edit("billing", "7 days", "14 days");
    person.ctx(&["push", "--yes", "-m", "Lengthen trials"]).ok();
    person.ctx(&["mv", "vat", "tax"]).ok();
    person.ctx(&["rm", "scrap"]).ok();
    person.ctx(&["push", "--yes", "-m", "Tidy up"]).ok();
}

fn leave_work_undone(person: &Person) {
    person.edit("billing", "øre\n", "øre\n- not pushed yet\n");
    write(&person.concept("diary"), "---\nprivate: true\n---\nMine.\n");
    person.ctx(&["rm", "old"]).ok();
    person.ctx(&["pause"]).ok();
    person.ctx(&["resume"]).ok();
    Chat::new(person, "erased").turn("Forget this");
    person.ctx(&["sessions", "rm", "erased"]).ok();
    let chat = Chat::new(person, "chat");
    chat.hooked_turn("Why is the total off?");
    chat.hook("UserPromptSubmit", "prompt", "And refunds?");
    let mut agent = Mcp::start(person);
    for report in
        [json!({"summary": "Began.", "open_items": ["Convert refunds"]}), json!({"summary": "Went on."})]
    {
        agent.call(
            "save_session",
            crate::reports::with(report, json!({"session_id": "report", "thread": "Billing"})),
        );
    }
    person.ctx(&["sessions", "scan"]).ok();
    person.ctx(&["status"]).ok();
}

fn git_history() -> String {
    let person = Person::with_store("dev");
    let remote = person.bare_repository("pages.git").display().to_string();
    person.ctx(&["remote", "set", &remote]).ok();
    push_history(&person);
    person.git(&["--git-dir", &remote, "fast-export", "--all"])
}

/// A SQLite database as the statements that make it again.
fn dump(file: &Path) -> String {
    let mut database = Session::Sqlite(rusqlite::Connection::open(file).unwrap());
    let mut statements = vec![format!("PRAGMA user_version = {}", database.column("PRAGMA user_version")[0])];
    statements.extend(
        database.column("SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid"),
    );
    for table in database.column("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid") {
        let cells =
            database.column(&format!("SELECT 'quote(\"' || name || '\")' FROM pragma_table_info('{table}')"));
        let rows = database.column(&format!("SELECT {} FROM {table}", cells.join(" || ', ' || ")));
        statements.extend(rows.iter().map(|row| format!("INSERT INTO {table} VALUES ({row})")));
    }
    statements.join(";\n") + ";\n"
}
