//! What every release stored, opened by this one. `tests/formats` has a numbered folder for each set of formats.

mod fixture;
mod making;
mod newer;
mod server;
mod store;

use std::fs;

use tempfile::TempDir;

use self::fixture::Fixture;

const ADVICE: &str = "A stored format has changed. Raise its version, add a migration, and keep a fixture with \
    `KEEP_FORMATS=N cargo test --test cli formats::the_latest`, where N follows the last folder in tests/formats";

#[test]
fn the_latest_fixture_has_each_format_as_it_is_written_now() {
    let scratch = TempDir::new().unwrap();
    let folder =
        std::env::var("KEEP_FORMATS").map_or(scratch.path().to_owned(), |name| Fixture::home().join(name));
    let _ = fs::remove_dir_all(&folder);
    let (now, latest) = (making::make(&folder), Fixture::all().pop().unwrap());
    assert_eq!(now.versions(), latest.versions(), "{ADVICE}");
    assert_eq!(now.tables(), latest.tables(), "{ADVICE}");
    assert_eq!(now.names(), latest.names(), "{ADVICE}");
}
