//! Other programs' files come through installing and uninstalling undisturbed.

use std::time::{Duration, SystemTime};

use super::*;
use crate::support::assert_has;
use crate::support::savings::{SAVINGS, still_saved_by};

const SETTINGS: &str = "{\n\t\"z\": 1.50,\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{\"hooks\": [{\"command\": \"echo ctx capture turn\"}]}\n\t\t]\n\t},\n\t\"mcpServers\": { }\n}\n";
const CONFIG: &str = "# mine\nmodel = 'x'\n\n[mcp_servers.db]\ncommand = 'db'  # local\n";

fn json_files(person: &Person) -> Vec<PathBuf> {
    let in_home = [".claude.json", ".codex/hooks.json", ".cursor/hooks.json", ".cursor/mcp.json"];
    in_home.iter().map(|file| person.home.join(file)).chain([person.project.join(LOCAL_SETTINGS)]).collect()
}

/// Whether `edited` is `original` with some bytes put in.
fn only_adds(original: &str, edited: &str) -> bool {
    let mut rest = edited.chars();
    original.chars().filter(|&character| character != ' ').all(|wanted| rest.any(|found| found == wanted))
}

#[test]
fn installing_twice_then_detaching_gives_every_byte_back() {
    let commented = SETTINGS.replace("1.50,", "1.50, // why").replace("{ }", "{ },");
    let texts = [(&*commented, CONFIG), ("", ""), ("\n", "\n")];
    let cases = SAVINGS.map(|saving| (saving, (SETTINGS, CONFIG)));
    for ((name, save), (settings, config)) in cases.into_iter().chain(texts.map(|texts| (SAVINGS[0], texts)))
    {
        let person = equipped();
        let mut files: Vec<_> = json_files(&person).into_iter().map(|file| (file, settings)).collect();
        files.push((person.home.join(".codex/config.toml"), config));
        files.iter().for_each(|(file, text)| write(file, save(text)));
        let before = snapshot(&person);

        install(&person, &[]);
        for (file, original) in &files {
            let edited = still_saved_by(save, file);
            assert!(
                edited.contains("ctx") && edited != *original && only_adds(original.trim_end(), &edited),
                "{name}: {edited}"
            );
        }
        let wired = snapshot(&person);
        assert_has(&install(&person, &[]), "already in");
        assert_eq!(snapshot(&person), wired, "{name}");
        detach(&person);
        assert_eq!(snapshot(&person), before, "{name}");
    }
}

#[test]
fn links_stay_links() {
    let person = equipped();
    write(&person.home.join("dotfiles/claude.json"), SETTINGS);
    symlink("dotfiles/claude.json", person.home.join(".claude.json")).unwrap();
    fs::create_dir(person.home.join(".codex")).unwrap();
    symlink("../dotfiles/not-yet.toml", person.home.join(".codex/config.toml")).unwrap();
    let before = snapshot(&person);

    install(&person, &[]);
    assert_has(&read(&person.home.join("dotfiles/claude.json")), "\"ctx\"");
    assert_has(&read(&person.home.join("dotfiles/not-yet.toml")), "mcp_servers.ctx");
    detach(&person);
    assert_eq!(snapshot(&person), before);
}

#[test]
fn a_file_in_utf16_is_pointed_out_unless_its_agent_reads_it() {
    let (person, (_, utf16)) = (equipped(), SAVINGS[4]);
    write(&person.home.join(".codex/config.toml"), utf16(CONFIG));
    write(&person.project.join(LOCAL_SETTINGS), utf16(SETTINGS));
    assert_has(
        &install(&person, &[]),
        "config.toml until you mend it: line 1, column 1: the file must be saved as UTF-8",
    );
    assert_eq!(status(&person, "mcp", "codex")["state"], "broken");
    assert_eq!(status(&person, "hooks", "claude")["state"], "wired");
}

#[test]
fn a_file_that_cannot_be_edited_costs_only_itself() {
    // Columns: file, content, mode, message.
    let cases: [(&str, &[u8], u32, &str); 5] = [
        (".codex/hooks.json", b"{\n  \"hooks\": {\n", 0o644, "hooks.json: line 2, column 12"),
        (".codex/hooks.json", b"{\"hooks\": []}", 0o644, "line 1, column 11: expected an object"),
        (
            ".codex/hooks.json",
            b"{\"caf\xe9\": 1}",
            0o644,
            "line 1, column 6: the file must be saved as UTF-8",
        ),
        (".codex/config.toml", b"a = 1\ntoken = sk-secret\n", 0o644, "config.toml: line 2"),
        (".codex/config.toml", b"", 0o444, "config.toml is read-only"),
    ];
    for (file, content, mode, message) in cases {
        let person = equipped();
        let path = person.home.join(file);
        write(&path, content);
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        let printed = person.ctx(&["init"]).failed();
        assert_has(&printed, message);
        assert_has(&printed, "run this again");
        assert!(!printed.contains("sk-secret"));
        assert_eq!(fs::read(&path).unwrap(), content);
        assert_eq!(status(&person, "hooks", "cursor")["state"], "wired");
        detach(&person);
    }
}

#[test]
fn claudes_lock_is_waited_for_and_what_it_saved_is_kept() {
    let person = equipped();
    let (state, lock) = (person.home.join(".claude.json"), person.home.join(".claude.json.lock"));
    fs::create_dir(&lock).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| person.ctx(&["mcp", "install", "--tool", "claude"]).ok());
        std::thread::sleep(Duration::from_millis(500));
        assert!(!state.exists());
        write(&state, r#"{"numStartups": 2}"#);
        fs::remove_dir(&lock).unwrap();
    });
    assert_eq!(json(&state)["numStartups"], 2);
    assert_eq!(claude_servers(&person)["ctx"]["command"], "ctx");

    fs::create_dir(&lock).unwrap();
    fs::File::open(&lock).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    detach(&person);
    assert_eq!(read(&state), r#"{"numStartups": 2}"#);
    assert!(!lock.exists());
}
