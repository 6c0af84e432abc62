//! A sample of an agent's store with one piece replaced: a file, or a value in a database. The first two bytes
//! choose the piece.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ctx_agents::Agent;
use ctx_agents::hook::latest_exchanges;
use ctx_agents::sessions::{Bookmark, Event, Parser, ProjectFolders, Search, Source, Turn, files_in};
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use tempfile::TempDir;

use super::{assert_redacted, samples};

/// Short seeds make for quick runs, and a larger file is left out of the other pieces' stores.
const SEED_BYTES: usize = 6000;
const VALUES_OF_A_COLUMN: usize = 12;

struct Piece {
    agent: Agent,
    sample: PathBuf,
    /// From the sample's home.
    file: PathBuf,
    /// The statement that replaces the value.
    update: Option<String>,
    seeds: Vec<Vec<u8>>,
}

static PIECES: LazyLock<Vec<Piece>> = LazyLock::new(|| {
    let mut pieces = Vec::new();
    for path in files_in(&samples(), usize::MAX) {
        let Some(sample) = path.ancestors().find(|folder| folder.parent() == Some(&samples())) else {
            continue;
        };
        let Ok(file) = path.strip_prefix(sample.join("home")) else { continue };
        let agent =
            sample.file_name().unwrap().to_str().unwrap().trim_end_matches("-legacy").parse().unwrap();
        let piece =
            |(update, seeds)| Piece { agent, sample: sample.join("home"), file: file.into(), update, seeds };
        let Ok(text) = fs::read_to_string(&path) else { continue };
        match is_dump(file) {
            true => pieces.extend(
                values_in(&text).into_iter().map(|(update, value)| piece((Some(update), vec![value]))),
            ),
            false => pieces.push(piece((None, stretches_of(file, &text)))),
        }
    }
    pieces
});

pub fn seeds() -> Vec<Vec<u8>> {
    let pieces = PIECES.iter().zip(0_u16..);
    pieces
        .flat_map(|(piece, at)| piece.seeds.iter().map(move |seed| [&at.to_le_bytes(), &seed[..]].concat()))
        .collect()
}

pub fn check(input: &[u8]) {
    let Some((choice, content)) = input.split_first_chunk() else { return };
    let piece = &PIECES[usize::from(u16::from_le_bytes(*choice)) % PIECES.len()];
    let home = home_for(piece);
    let top = home.path().canonicalize().unwrap();
    let roots = vec!["/home/dev/work/billing-api".into(), top.join("work/billing-api")];
    let project = ProjectFolders::new(roots, ".contexo");
    let (file, parser) = (top.join(&piece.file), Parser::of(piece.agent).unwrap());
    let search = Search { home: top, variables: BTreeMap::new(), project, lister: None };
    let read_all =
        || parser.sources(&search).0.into_iter().map(|source| (read(parser, &source, &search, None), source));

    if let Some(update) = &piece.update {
        // The table's own constraints may refuse the value.
        if Connection::open(file.with_extension("")).unwrap().execute(update, [content]).is_ok() {
            read_all().for_each(drop);
        }
        return;
    }
    fs::write(&file, &content[..content.len() / 2]).unwrap();
    let mut halves: BTreeMap<_, _> = read_all().map(|(half, source)| (source.path, half)).collect();
    fs::write(&file, content).unwrap();
    for (whole, source) in read_all() {
        if let Some(half) = halves.remove(&source.path).filter(|half| half.bookmark.is_some()) {
            assert_eq!(read(parser, &source, &search, Some(half)).turns, whole.turns, "reading on differs");
        }
    }
    assert!(latest_exchanges(piece.agent, &file).unwrap().iter().all(|it| it.offset <= content.len() as u64));
}

#[derive(Default)]
struct Reading {
    /// Of the last session.
    turns: Vec<Turn>,
    bookmark: Option<Bookmark>,
}

fn read(parser: &Parser, source: &Source, search: &Search, earlier: Option<Reading>) -> Reading {
    let Reading { turns: mut kept, bookmark } = earlier.unwrap_or_default();
    let mut turns = Vec::new();
    let outcome = parser.read_on(source, bookmark, &search.project, &mut |event| match event {
        Event::Start(session) => {
            assert!(search.project.contains(&session.cwd), "{session:?} is another project's")
        }
        Event::Turn(position, turn) => {
            assert!(position <= kept.len(), "turn {position} follows {} turns", kept.len());
            let lists =
                [&turn.reply_parts, &turn.commands, &turn.failures, &turn.files_read, &turn.files_written];
            let uncut =
                lists.into_iter().flatten().chain([&turn.prompt]).filter(|text| !text.ends_with("..."));
            uncut.for_each(|text| assert_redacted(text));
            kept.truncate(position);
            kept.push(*turn);
        }
        Event::End(_, count) => turns = kept[..count].to_vec(),
    });
    Reading { turns, bookmark: outcome.bookmark }
}

/// The piece's file, and the small ones that a parser may need beside it.
fn home_for(piece: &Piece) -> TempDir {
    let home = tempfile::tempdir().unwrap();
    for path in files_in(&piece.sample, usize::MAX) {
        let file = path.strip_prefix(&piece.sample).unwrap();
        if file != piece.file && (is_dump(file) || path.metadata().unwrap().len() > SEED_BYTES as u64 / 3) {
            continue;
        }
        let place = home.path().join(file);
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        match is_dump(file) {
            true => drop(loaded(&place.with_extension(""), &fs::read_to_string(&path).unwrap())),
            false => drop(fs::copy(&path, place).unwrap()),
        }
    }
    home
}

fn is_dump(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "sql")
}

fn loaded(place: &Path, dump: &str) -> Connection {
    let database = Connection::open(place).unwrap();
    database.execute_batch(&format!("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; {dump}")).unwrap();
    database
}

/// The dump's values that hold JSON, each with the statement that replaces it.
fn values_in(dump: &str) -> Vec<(String, Vec<u8>)> {
    let database = loaded(":memory:".as_ref(), dump);
    let columns = "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c \
                   WHERE t.type = 'table' AND NOT t.wr ORDER BY 1, 2";
    let mut values = Vec::new();
    for names in
        database.prepare(columns).unwrap().query_map([], |row| <(String, String)>::try_from(row)).unwrap()
    {
        let (table, column) = names.unwrap();
        let query = format!(
            "SELECT rowid, `{column}` FROM `{table}` WHERE substr(CAST(`{column}` AS TEXT), 1, 1) IN ('{{', '[') \
             ORDER BY length(`{column}`) DESC LIMIT {VALUES_OF_A_COLUMN}"
        );
        let value = |row: &rusqlite::Row| {
            let (id, value): (i64, _) = (row.get(0)?, row.get_ref(1)?);
            let kind = if matches!(value, ValueRef::Blob(_)) { "BLOB" } else { "TEXT" };
            let update = format!("UPDATE `{table}` SET `{column}` = CAST(?1 AS {kind}) WHERE rowid = {id}");
            Ok((update, value.as_bytes()?.to_vec()))
        };
        values.extend(database.prepare(&query).unwrap().query_map([], value).unwrap().map(Result::unwrap));
    }
    values
}

/// A file of lines in short runs of them, each under the first line, which may be a header.
fn stretches_of(file: &Path, text: &str) -> Vec<Vec<u8>> {
    let mut lines = text.split_inclusive('\n');
    let Some(header) = lines.next().filter(|_| file.extension().is_some_and(|it| it == "jsonl")) else {
        return vec![text.into()];
    };
    let mut stretches = vec![header.to_owned()];
    for line in lines.filter(|line| line.len() < SEED_BYTES) {
        match stretches.last_mut().filter(|last| last.len() < header.len() + SEED_BYTES) {
            Some(last) => last.push_str(line),
            None => stretches.push([header, line].concat()),
        }
    }
    stretches.into_iter().map(String::into_bytes).collect()
}
