//! OpenCode: `~/.local/share/opencode/opencode.db`, and the JSON files in `storage/` that came before it.
//!
//! Both hold the same sessions, messages and parts. The database also has the person's credentials, in
//! tables that no query here names.

mod database;
mod files;
mod messages;

use super::lookup::name_of;
use super::{Parser, Recorder, Result, Search, Source, files_in};

pub use self::messages::unquoted;

pub const PARSER: Parser = Parser { find, parse };

fn find(search: &Search, found: &mut Vec<Source>) -> Result<()> {
    let data = search.folder("XDG_DATA_HOME", ".local/share").join("opencode");
    let chosen = search.variable("OPENCODE_DB").map(|name| data.join(name));
    // A build that is not a release has its own `opencode-<channel>.db`.
    let is_channel = |name: &str| name.starts_with("opencode-") && name.ends_with(".db");
    let channels = files_in(&data, 1).filter(|file| is_channel(name_of(file)));
    let mut result = Ok(());
    for path in chosen.into_iter().chain([data.join("opencode.db")]).chain(channels) {
        if path.is_file() {
            result = result.and(database::find(search, &path, found));
        }
    }
    files::find(search, &data.join("storage"), found);
    result
}

fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    if name_of(&source.path).ends_with(".json") {
        files::parse(source, out)
    } else {
        database::parse(source, out)
    }
}
