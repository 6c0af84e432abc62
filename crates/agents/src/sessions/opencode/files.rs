//! OpenCode before 1.2: `session/<project>/<id>.json`, `message/<session>/<id>.json`, `part/<message>/<id>.json`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::messages::{Conversation, Times, Undone};
use crate::sessions::lookup::{Membership, json_in, name_of, record_in};
use crate::sessions::{Error, Recorder, Result, Search, Session, Source, Stamp, files_in};

#[derive(Deserialize)]
struct Info {
    directory: PathBuf,
    title: Option<String>,
    #[serde(rename = "parentID")]
    parent: Option<String>,
    #[serde(default)]
    time: Times,
    revert: Option<Undone>,
}

pub fn find(search: &Search, storage: &Path, found: &mut Vec<Source>) {
    let migrated: HashSet<_> = found.iter().filter_map(|source| source.session.clone()).collect();
    let mut project = Membership::of(&search.project);
    for (id, file) in records(&storage.join("session"), 2).filter(|(id, _)| !migrated.contains(id)) {
        // A file that cannot be parsed is kept, so that it is reported.
        if json_in::<Info>(&file).is_none_or(|info| info.parent.is_none() && project.contains(info.directory))
        {
            let newest = records(&storage.join("message").join(&id), 1).last();
            let newest = newest.and_then(|(_, message)| Stamp::of_file(&message)).unwrap_or(Stamp::of("-"));
            found.extend(
                Stamp::of_file(&file).map(|stamp| Source::new(file, stamp.and(newest)).of_session(id)),
            );
        }
    }
}

pub fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    let info: Info = json_in(&source.path).ok_or(Error::Malformed("the file does not describe a session"))?;
    let (Some(id), Some(storage)) = (&source.session, source.path.ancestors().nth(3)) else { return Ok(()) };
    let session =
        Session { title: info.title, started: info.time.created.0, ..Session::new(id, info.directory) };
    if !out.start(session) {
        return Ok(());
    }
    // Ids begin with a clock that wraps around every two years, so the order comes from the times.
    #[derive(Deserialize)]
    struct Dated {
        time: Times,
    }
    let mut messages: Vec<_> = records(&storage.join("message").join(id), 1).collect();
    let mut latest = None;
    let mut created = |file: &Path| {
        latest = json_in::<Dated>(file).and_then(|message| message.time.created.0).or(latest);
        latest
    };
    messages.sort_by_cached_key(|(_, file)| created(file));

    let mut conversation = Conversation::new(info.revert);
    for (id, file) in messages {
        conversation.start_message(&id, &record_in(&file).unwrap_or_default(), out);
        for (id, file) in records(&storage.join("part").join(id), 1) {
            conversation.add_part(&id, &record_in(&file).unwrap_or_default(), out);
        }
        conversation.end_message(out);
    }
    Ok(())
}

/// The id and the file of each record.
fn records(folder: &Path, depth: usize) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    files_in(folder, depth).filter_map(|file| Some((name_of(&file).strip_suffix(".json")?.to_owned(), file)))
}
