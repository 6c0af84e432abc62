//! Our own settings, as people edit them.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::savings::{SAVINGS, still_saved_by};
use crate::support::{CTX, Person, Server, assert_has, read, run, write};

#[test]
fn config_json_is_read_however_it_was_saved_and_keeps_its_comments() {
    let text = "{\n\t// Ask in #docs.\n\t\"Server_URL\": \"https://ctx.test\",\n\t\"repo_id\": \"acme\", /* ours */\n\t\"Mine\": 1,\n}\n";
    for (name, save) in SAVINGS {
        let person = Person::with_store("dev");
        write(&person.home.join("dotfiles/ctx.json"), save(text));
        symlink(person.home.join("dotfiles/ctx.json"), person.store("config.json")).unwrap();
        let remote = person.ctx(&["remote", "get", "--json"]).json();
        assert_eq!([&remote["server_url"], &remote["repo_id"]], ["https://ctx.test", "acme"], "{name}");

        person.ctx(&["remote", "set-repo", "shop"]).ok();
        let edited = still_saved_by(save, &person.home.join("dotfiles/ctx.json"));
        for kept in [
            "\t// Ask in #docs.\n",
            "\"shop\", /* ours */\n\t\"Mine\": 1,",
            "\"server_url\": \"https://ctx.test\"",
        ] {
            assert_has(&edited, kept);
        }
    }
}

#[test]
fn a_setting_with_no_one_reading_names_its_file() {
    let person = Person::with_store("dev");
    for (text, cause) in
        [("{\n\"repo_id\": \"a\"\n\"b\": 1}", "line 2"), ("{\"Retention_Days\": \"ten\"}", "\"ten\"")]
    {
        write(&person.store("config.json"), text);
        let said = person.ctx(&["remote", "get"]).failed();
        assert_has(&said, "config.json");
        assert_has(&said, cause);
        assert_eq!(read(&person.store("config.json")), text);
    }
}

#[test]
fn tokens_are_read_however_they_were_saved() {
    let (server, person) = (Server::start(), Person::with_store("dev"));
    let (url, token) = (json!(server.url), server.token("dev"));
    let file = person.home.join(".config/ctx-memory/credentials.json");
    for (name, save) in SAVINGS {
        write(
            &file,
            save(&format!("{{\n  // Work.\n  \"servers\": {{{url}: {{\"token\": \"{token}\",}}}},\n}}\n")),
        );
        assert_has(&person.ctx(&["auth", "status", "--server", &server.url]).ok(), "dev@example.com");
        run(person.command(CTX).args(["login", "--server", &server.url]), &save(&format!("{token}\n"))).ok();
        assert!(still_saved_by(save, &file).contains("// Work."), "{name}");
    }
}

#[test]
fn the_servers_variables_may_be_blank_or_end_in_a_carriage_return() {
    let server = Server::with(&[
        ("CONTEXO_DATA_ROOT", "data\r"),
        ("CONTEXO_LOG_FORMAT", "JSON\r"),
        ("CONTEXO_BEHIND_PROXY", "false\r"),
        ("CONTEXO_ANONYMOUS_RATE_LIMIT", " 1\r"),
        ("CONTEXO_TOKEN_DAYS", ""),
        ("CONTEXO_RATE_LIMIT", "\r"),
    ]);
    assert!(!server.data_root.with_file_name("data\r").exists());
    Person::with_store("dev").log_in(&server, &server.url);
    let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent();
    let status = |_| agent.get(format!("{}/v1/me", server.url)).call().unwrap().status();
    assert!((0..5).map(status).any(|status| status == 429));
    crate::support::eventually(|| server.log().starts_with('{'));
}
