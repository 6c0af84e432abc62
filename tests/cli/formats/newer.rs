//! What a later release wrote is refused, and left as it is.

use super::fixture::{Fixture, REMOTE, VERSIONS, git_remote, places};
use crate::support::{Person, assert_has, read, write};

/// The fixture's file for `format`, and the words that give it its version and a later one.
fn respelling(fixture: &Fixture, format: &str) -> (&'static str, String, String) {
    let at = VERSIONS.iter().position(|(own, ..)| *own == format).unwrap();
    let ((_, file, lead), (_, version)) = (VERSIONS[at], fixture.versions()[at]);
    (file, format!("{lead}{version}"), format!("{lead}{}", version + 1))
}

#[test]
fn a_file_is_named_and_not_written() {
    let cases: [(&str, &[&str]); 7] = [
        ("config.json", &["remote", "set-repo", "other"]),
        ("sync state", &["rm", "tax"]),
        ("buffer", &["capture", "status"]),
        ("ctx.toml", &["remote", "share"]),
        ("project ids", &["detach", "--yes", "--purge"]),
        ("credentials", &["logout"]),
        ("wiring record", &["detach", "--yes"]),
    ];
    let fixture = Fixture::all().pop().unwrap();
    for (format, command) in cases {
        let (person, (name, now, later)) = (fixture.person("https://ctx.test"), respelling(&fixture, format));
        let (top, rest) = name.split_once('/').unwrap();
        let file = places(&person).into_iter().find(|(own, _)| *own == top).unwrap().1.join(rest);
        let newer = read(&file).replacen(&now, &later, 1);
        write(&file, &newer);
        let said = person.ctx(command).failed();
        assert_has(&said, file.file_name().unwrap().to_str().unwrap());
        assert_has(&said, "newer ctx");
        assert_eq!(read(&file), newer, "{format}");
    }
}

#[test]
fn a_git_remote_is_neither_read_nor_pushed_to() {
    let (fixture, person) = (Fixture::all().pop().unwrap(), Person::with_store("dev"));
    let (_, now, later) = respelling(&fixture, "git remote");
    let remote = git_remote(&person, &fixture.text(REMOTE).replace(&now, &later));
    let tip = || person.git(&["--git-dir", &remote, "for-each-ref"]);
    let before = tip();
    person.ctx(&["remote", "set", &remote]).ok();
    write(&person.concept("mine"), "Mine.\n");
    [person.pull(), person.push()].into_iter().for_each(|refused| assert_has(&refused.failed(), "newer ctx"));
    assert!(tip() == before && !person.concept("billing").exists());
}
