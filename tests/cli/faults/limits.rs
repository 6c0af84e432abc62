//! Input just under each limit, and far over it, with memory and processor time capped. See docs/limits.md.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{report, stop};
use crate::support::{CTX, Chat, Mcp, Person, Run, assert_has, run, write};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// Far more than any case needs. Work that grows with the square of its input does not fit.
fn capped(person: &Person) -> Command {
    let mut command = person.command(which::which("prlimit").unwrap());
    command.args([&format!("--data={}", 600 * MIB), "--cpu=20", "--core=0", CTX]);
    command
}

fn ctx(person: &Person, line: &str, input: &str) -> Run {
    run(capped(person).args(line.split(' ')), input.as_bytes())
}

/// Numbered pieces, to about `size` bytes.
fn many(size: usize, piece: impl Fn(usize) -> String) -> String {
    let mut length = 0;
    let fits = |piece: &String| {
        length += piece.len();
        length <= size
    };
    (0..).map(piece).take_while(fits).collect()
}

/// YAML whose aliases would expand to 9^30 values.
fn alias_bomb() -> String {
    let level = |n: usize| format!(", &a{n} [{}]", vec![format!("*a{}", n - 1); 9].join(","));
    format!("[&a0 [x]{}]", (1..=30).map(level).collect::<String>())
}

/// A file of zeros that takes no room on disk.
fn hollow(file: &Path, size: usize) {
    write(file, "");
    File::options().write(true).open(file).unwrap().set_len(size as u64).unwrap();
}

#[test]
fn a_page_of_any_shape_is_read_searched_and_renamed() {
    // An unoptimised build takes seconds for a whole MiB of each.
    const SIZE: usize = 200 * KIB;
    let keys = |yaml: String| format!("---\n{yaml}\n---\n");
    let cases = [
        ("one line", "a".repeat(MIB - KIB)),
        ("nested YAML", keys(many(MIB - KIB, |n| format!("k{n}: {}\n", "[".repeat(16_000))))),
        ("an alias bomb", keys(format!("tags: {0}\nfiles: {0}\nauthor: {0}", alias_bomb()))),
        ("tags", keys(format!("tags: {}", many(SIZE, |n| format!("t{n}, "))))),
        ("anchors", keys(format!("files:\n{}", many(SIZE, |n| format!("- f{n}.py:1\n"))))),
        ("stacked blocks", "---\na: b\n---\n".repeat(SIZE / 13)),
        ("links", many(SIZE, |n| format!("[[p{n}]] "))),
        ("nested Markdown", ">[".repeat(SIZE / 2)),
    ];
    for (name, text) in cases {
        println!("{name}");
        let person = Person::with_store("dev");
        write(&person.concept("odd"), text + "\n\nquokka\n");
        assert_has(&ctx(&person, "search quokka", "").ok(), "odd");
        ctx(&person, "diff odd --local", "").ok();
        ctx(&person, "mv odd renamed", "").ok();
    }
}

#[test]
fn a_file_past_its_limit_is_named_and_not_read() {
    // Columns: the file, a command, and what it says.
    let cases = [
        (".contexo/wiki/concepts/huge.md", "status", "1 MiB at most"),
        (".contexo/config.json", "push --yes", "larger than 256 MiB"),
        (".contexo/.sync/state.json", "pull", "larger than 256 MiB"),
        (".claude/settings.local.json", "hooks install --tool claude", "larger than 256 MiB"),
        ("ctx.toml", "remote accept --yes", "16 KiB"),
        ("export.json", "import export.json", "larger than 256 MiB"),
    ];
    for (file, line, expected) in cases {
        let person = Person::with_store("dev");
        write(&person.store("config.json"), r#"{"server_url": "http://127.0.0.1:0", "repo_id": "a"}"#);
        hollow(&person.project.join(file), 64 * 1024 * MIB);
        let run = run(capped(&person).env("CONTEXO_TOKEN", "ctxp_mine").args(line.split(' ')), b"");
        assert!(matches!(run.code, Some(0 | 1)), "{run:#?}");
        assert_has(&(run.stdout + &run.stderr), expected);
    }
}

#[test]
fn an_import_of_tiny_values_is_refused_before_it_fills_the_memory() {
    let person = Person::with_store("dev");
    assert_has(
        &ctx(&person, "import -", &format!("[{}0]", "0,".repeat(10 * MIB))).failed(),
        "tiny JSON values",
    );
}

#[test]
fn a_pipe_or_a_device_in_a_files_place_holds_nothing_up() {
    let files = ".contexo/config.json .contexo/.sync/state.json .contexo/.sync/verified.1 .contexo/.sync/sync.lock \
        .contexo/.sync/trail-1.jsonl .contexo/wiki/concepts/a.md .contexo/raw/sessions/_pending/s.jsonl .gitignore \
        .aider.conf.yml .aider.chat.history.md ctx.toml";
    for (file, is_pipe) in files.split_whitespace().flat_map(|file| [(file, true), (file, false)]) {
        let person = Person::with_store("dev");
        let path = person.project.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match is_pipe {
            true => drop(run(person.command(which::which("mkfifo").unwrap()).arg(&path), b"").ok()),
            false => std::os::unix::fs::symlink("/dev/zero", &path).unwrap(),
        }
        assert_eq!(ctx(&person, "capture turn", &stop("Done.")).code, Some(0), "{file}");
        for line in ["init --no-hooks --no-mcp", "continue"] {
            let run = ctx(&person, line, "");
            assert!(matches!(run.code, Some(0 | 1)), "{file}: {run:#?}");
        }
    }
}

#[test]
fn deep_nesting_in_a_file_or_on_stdin_is_refused_or_passed_over() {
    let deep = "[".repeat(MIB);
    // Columns: the file, its text, a command, and its exit code.
    let cases = [
        (".contexo/config.json", format!("{{\"a\": {deep}"), "status", 1),
        (".claude/settings.local.json", format!("{{\"a\": {deep}"), "hooks install --tool claude", 1),
        ("../../home/.codex/config.toml", format!("a = {deep}"), "mcp install --tool codex", 1),
        ("../../home/.hermes/config.yaml", format!("a: {deep}"), "hooks install --tool hermes", 1),
        (
            "../../home/.hermes/config.yaml",
            format!("hooks: {}", alias_bomb()),
            "hooks install --tool hermes",
            1,
        ),
        ("ctx.toml", format!("a = {}", &deep[..16_000]), "remote accept --yes", 1),
        (".aider.conf.yml", format!("a: {deep}\nchat-history-file: {deep}"), "sessions scan", 0),
        ("stdin", format!("{{\"summary\": {deep}"), "import -", 1),
        ("stdin", deep.clone(), "login --server http://127.0.0.1:0 --token -", 1),
        ("stdin", deep.clone(), "capture turn", 0),
        ("stdin", deep.clone(), "recall hook", 0),
    ];
    for (file, text, line, code) in cases {
        let person = Person::with_store("dev");
        write(&person.project.join(file), &text);
        let run = ctx(&person, line, &text);
        assert!(run.code == Some(code) && run.stderr.len() < 2 * KIB, "{file}: {line} gave {:?}", run.code);
    }
}

#[test]
fn each_argument_of_a_tool_is_taken_at_its_limit_and_refused_past_it() {
    let person = Person::with_store("dev");
    write(&person.project.join("net.py"), many(KIB, |n| format!("value_{n} = {n}\n")));
    let page = |slug: &str, body: &str| json!({"slug": slug, "type": "concept", "body": body});
    let citing = |count| {
        let files: Vec<_> = (1..=count).map(|line| format!("net.py:{line}")).collect();
        json!({"slug": "cites", "type": "concept", "body": "b", "files": files})
    };
    let text = |size| "word ".repeat(size / 5);
    let items = |count| json!({"summary": "s", "open_items": vec!["item"; count]});
    // Columns: the tool, what it takes, what it refuses, and what it then says.
    let cases = [
        ("ctx_write_page", page("a", &text(MIB - KIB)), page("a", &text(7 * MIB)), "1 MiB at most"),
        ("ctx_write_page", page(&"s".repeat(200), "b"), page(&"s".repeat(MIB), "b"), "longer than 200"),
        ("ctx_write_page", citing(50), citing(100_000), "50"),
        ("ctx_search", json!({"query": text(64 * KIB)}), json!({"query": text(7 * MIB)}), "64 KiB"),
        ("save_session", items(50), items(100_000), "50"),
    ];
    let mut agent = Mcp::launch(&mut capped(&person), None);
    for (tool, under, over, expected) in cases {
        agent.call(tool, under);
        assert_has(&agent.refused(tool, over), expected);
    }

    let call = json!({"name": "ctx_write_page", "arguments": page("a", &text(10 * MIB))});
    assert_has(agent.request("tools/call", call)["error"]["message"].as_str().unwrap(), "8 MiB at most");
    assert_has(&agent.call("ctx_status", json!({})), "cites");
}

#[test]
fn a_line_larger_than_memory_costs_only_itself() {
    let person = Person::with_store("dev");
    let chat = Chat::new(&person, "chat");
    chat.turn("before");
    let mut transcript = File::options().append(true).open(chat.file()).unwrap();
    transcript.set_len(700 * MIB as u64).unwrap();
    transcript.write_all(b"\n").unwrap();
    chat.turn("after");
    let shown = ctx(&person, "sessions show chat", "").ok();
    ["Re: before", "Re: after"].iter().for_each(|text| assert_has(&shown, text));

    // Frames of zstd that each repeat one byte 128 KiB times.
    let frame = [0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x58, 0x03, 0x00, 0x10, b'x'];
    let bomb = ".codex/sessions/2027/01/01/rollout-2027-01-01T00-00-00-671af091-34ff-4629-9e9c-47d008f224a5.jsonl.zst";
    write(&person.home.join(bomb), frame.repeat(700 * MIB / (128 * KIB)));
    ctx(&person, "sessions scan", "").ok();
    ctx(&person, "import -", &report("Still works.")).ok();
}

#[test]
fn a_reply_that_never_ends_is_given_up() {
    let person = super::servers::client_of(|mut client| {
        let _ = client.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
        while client.write_all(&[b' '; 64 * KIB]).is_ok() {}
    });
    let pull = run(capped(&person).env("CONTEXO_TOKEN", "ctxp_mine").arg("pull"), b"");
    assert_has(&pull.failed(), "larger than 256 MiB");
}
