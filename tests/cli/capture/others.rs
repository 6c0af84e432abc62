//! Recorded payloads of Gemini CLI, Hermes and Copilot CLI, and the notes that every hook leaves.

use std::path::Path;

use super::*;
use crate::support::{assert_has, assert_lacks, read};

const FIRST: &str = "Invoice totals are off by a cent. Fix the rounding.";
const SECOND: &str = "Is \"half up\" right for refunds < 0?\nKeep it short, café style ☕";

fn payloads(person: &Person, agent: &str) -> Vec<Value> {
    let sample =
        read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/samples/{agent}/hooks.jsonl")));
    let sample = sample.replace("/home/dev/work/billing-api", person.project.to_str().unwrap());
    sample.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn notes(person: &Person, agent: &str) -> Value {
    person.ctx(&["hooks", "status", "--tool", agent, "--json"]).json()[0].clone()
}

#[test]
fn gemini_and_hermes_give_each_turn_once_even_through_two_hooks() {
    let cases = [
        ("gemini", "I'll look at the invoice module.\nTotals now round half up.", json!([])),
        ("hermes", "Done.", json!(["read_file", "patch"])),
    ];
    for (agent, reply, tools) in cases {
        let person = Person::with_store("dev");
        let payloads = payloads(&person, agent);
        for payload in payloads.iter().flat_map(|payload| [payload; 2]) {
            assert_eq!(hook(&person, &["--agent", agent], payload), "");
        }
        let turns = records(&person, payloads[0]["session_id"].as_str().unwrap());
        assert_eq!(turns.iter().map(|turn| &turn["user"]).collect::<Vec<_>>(), [FIRST, SECOND]);
        assert_eq!(
            [&turns[0]["agent"], &turns[0]["assistant"], &turns[0]["tools"]],
            [&json!(agent), &json!(reply), &tools]
        );
    }
}

#[test]
fn copilot_is_noted_under_its_own_name_whichever_hook_it_runs() {
    for (flags, through_claude) in [(&["--agent", "copilot"][..], false), (&[], true)] {
        let person = Person::with_store("dev");
        let payloads = payloads(&person, "copilot");
        for payload in payloads.iter().filter(|it| it["hook_event_name"].is_string() == through_claude) {
            let mut command = person.command(CTX);
            command.env("COPILOT_CLI", "1").args(["capture", "turn"]).args(flags);
            assert_eq!(harmless(run(&mut command, payload.to_string().as_bytes())), "");
        }
        assert!(notes(&person, "copilot")["last_fired"].is_string());
        assert_eq!(notes(&person, "claude")["last_fired"], Value::Null);
        assert_eq!(person.ctx(&["capture", "status", "--json"]).json(), json!([]));
    }
}

#[test]
fn the_last_error_is_redacted_and_stands_until_a_turn_is_recorded() {
    let person = Person::with_store("dev");
    let token = format!("ghp_{}", "a1B2c3D4e".repeat(4));
    hook(&person, &[], with(stop("r"), "transcript_path", format!("/missing/{token}/s.jsonl")));
    send(&person, [prompt("p")]);
    let error = &notes(&person, "claude")["last_error"];
    assert_has(error["message"].as_str().unwrap(), "open transcript");
    assert_lacks(&error.to_string(), &token);
    assert_eq!(error["is_past"], false);

    send(&person, [stop("r2")]);
    fs::remove_dir_all(person.store("raw")).unwrap();
    assert_eq!(notes(&person, "claude")["last_error"]["is_past"], true);
    let printed = person.ctx(&["hooks", "status", "--tool", "claude"]).ok();
    assert_has(&printed, "Last fired ");
    assert_has(&printed, "Last error, ");
}
