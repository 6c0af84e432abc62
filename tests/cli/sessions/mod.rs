//! Sessions that are read from the agents' own stores.

mod agents;
mod digests;
mod pause;
mod removal;
mod scanning;
mod stores;

use std::fs;
use std::path::Path;

use ctx_agents::sessions::{files_in, slug};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::{CTX, Chat, Person, run, write};

const PARENT: &str = "671af091-34ff-4629-9e9c-47d008f224a5";
const FORK: &str = "40738cee-51fa-47c9-8b40-e1daf194f93c";

pub fn initialized() -> Person {
    let person = Person::new("dev");
    person.ctx(&["init", "--no-hooks", "--no-mcp"]).ok();
    person
}

/// Puts a sample's text files and databases in the person's home, as if they had been recorded in the person's project.
pub fn lay_out(person: &Person, sample: &str) {
    let home = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(sample).join("home");
    for file in files_in(&home, usize::MAX) {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        let name = file.strip_prefix(&home).unwrap().to_str().unwrap();
        let path = person.home.join(name.replace("home-dev-work-billing-api", &slug(&person.project)[1..]));
        let text = text.replace("/home/dev/work/billing-api", person.project.to_str().unwrap());
        write(&path, &text);
        if path.extension().is_some_and(|extension| extension == "sql") {
            rusqlite::Connection::open(path.with_extension("")).unwrap().execute_batch(&text).unwrap();
        }
    }
}

fn column(rows: &Value, name: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap_or_default().to_owned()).collect()
}

/// In order of name.
fn ids(person: &Person) -> Vec<String> {
    let mut ids = column(&person.ctx(&["sessions", "list", "--json"]).json(), "id");
    ids.sort();
    ids
}

pub fn shown(person: &Person, id: &str) -> Value {
    person.ctx(&["sessions", "show", id, "--json"]).json()
}

pub fn prompts(person: &Person, id: &str) -> Vec<String> {
    column(&shown(person, id)["turns"], "user")
}

/// Whether `text` is in the bytes of any file that ctx keeps.
pub fn is_kept(person: &Person, text: &str) -> bool {
    let mut files = files_in(&person.store(""), usize::MAX)
        .chain(files_in(&person.home.join(".local/share/ctx-memory"), usize::MAX));
    files.any(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text))
}
