//! What the recorder does for every parser.

use ctx_agents::sessions::{Parser, Recorder, Session, Source};

use crate::support::{Home, PROJECT, Parsed};

fn record(steps: fn(&Source, &mut Recorder) -> ctx_agents::sessions::Result<()>) -> Parsed {
    let home = Home::empty();
    home.write("store", "");
    let parser = Parser {
        find: |search, found| {
            found.extend(Source::file(search.home.join("store")));
            Ok(())
        },
        parse: steps,
    };
    home.parse_with(&parser, PROJECT.as_ref())
}

#[test]
fn a_turn_is_what_a_person_typed_and_what_followed() {
    let parsed = record(|_, out| {
        assert!(!out.start(Session::new("other", format!("{PROJECT}-v2"))));
        out.prompt("Not ours", None);
        assert!(out.start(Session::new("ours", PROJECT)));
        out.reply("Before any prompt");
        out.prompt("<ctx-brief>\nrecalled\n</ctx-brief>One, DB_PASSWORD=hunter2", None);
        out.read("src/../a.py");
        out.read("a.py");
        out.failed("1\n\n2\n3\n4\n5\n6");
        out.prompt("<command-name>/model</command-name>", None);
        out.prompt("<task-notification>done</task-notification>", None);
        out.reply("Late answer");
        out.prompt("Undone", None);
        out.prompt("Undone too", None);
        out.rewind(1);
        out.prompt("<bash-input>ls</bash-input>", None);
        out.reply("One file");
        Ok(())
    });
    assert_eq!(parsed.dialogue(), ["One, DB_PASSWORD=[REDACTED:password] => Late answer", "!ls => One file"]);
    assert_eq!(parsed.turns()[0].files_read, [format!("{PROJECT}/a.py")]);
    assert_eq!(parsed.turns()[0].failures, ["1\n2\n3\n4\n5"]);
}

#[test]
fn an_endless_turn_keeps_its_first_and_last_words() {
    let parsed = record(|_, out| {
        out.start(Session::new("ours", PROJECT));
        out.prompt("Go", None);
        (0..2000).for_each(|step| out.reply(&format!("{step} {}", "word ".repeat(200))));
        Ok(())
    });
    let turn = parsed.turns()[0];
    assert!(turn.reply_parts[0].starts_with("0 ") && turn.reply().starts_with("1999 "));
    assert!(turn.reply_parts.concat().len() <= 128 * 1024);
}
