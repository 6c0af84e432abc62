use ctx_agents::Agent;
use serde_json::{Value, json};

use crate::support::{Home, PROJECT, check_reading_on, check_sample};

const THREAD: &str = "00000000-0000-7000-8000-000000000001";

fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn item(payload: Value) -> Value {
    json!({"type": "response_item", "payload": payload})
}

fn prompt(text: &str) -> Value {
    event(json!({"type": "user_message", "message": text}))
}

fn write_rollout(home: &Home, name: &str, base: Option<(&str, u64)>, records: &[Value]) {
    let first = base.map_or(0, |(_, end)| end);
    let base = base.map(|(file, end)| json!({"thread_id": file, "end_ordinal_exclusive": end}));
    let header = json!({"type": "session_meta", "payload": {"id": THREAD, "cwd": PROJECT, "history_base": base, "git": {"branch": "fix"}}});
    let started = event(json!({"type": "task_started", "turn_id": THREAD}));
    let line = |(mut record, ordinal): (Value, u64)| {
        record["ordinal"] = ordinal.into();
        format!("{record}\n")
    };
    let text: String = [header, started].iter().chain(records).cloned().zip(first..).map(line).collect();
    home.write(&format!(".codex/archived_sessions/rollout-2027-01-04T00-00-00-{name}.jsonl"), text);
}

#[test]
fn the_sample_gives_its_turns() {
    check_sample(Agent::Codex, "codex");
    check_reading_on(&Home::of_sample("codex"), Agent::Codex);
}

#[test]
fn a_command_belongs_to_the_turn_that_began_it() {
    let parsed = Home::of_sample("codex").parse(Agent::Codex);
    let commands: Vec<_> = parsed.sessions["01a2de34-200c-71e3-9e3c-86dace49ae50"]
        .1
        .iter()
        .map(|turn| turn.commands.concat())
        .collect();
    assert_eq!(commands, ["", "", "sleep 4", ""]);
    let last = &parsed.sessions["01a2de2e-47d0-7883-841a-e07b089621c0"].1[3];
    assert_eq!(last.failures, ["ls: cannot access 'CHANGELOG.md': No such file or directory"]);
}

#[test]
fn a_legacy_rollout_has_rollbacks_editor_context_and_failures() {
    let told = |output: &str| item(json!({"type": "function_call_output", "output": output}));
    let home = Home::empty();
    let records = [
        prompt("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\none"),
        item(
            json!({"type": "local_shell_call", "action": {"type": "exec", "command": ["bash", "-lc", "make"]}}),
        ),
        told(r#"{"output":"first","metadata":{"exit_code":2}}"#),
        told("Exit code: 1\nWall time: 0 seconds\nOutput:\nsecond"),
        told("Chunk ID: 1\nProcess exited with code 0\nOutput:\nExit code: 1"),
        prompt("two"),
        prompt("three"),
        event(json!({"type": "thread_rolled_back", "num_turns": 2})),
        event(json!({"type": "never_seen"})),
        prompt("four"),
        event(json!({"type": "item_completed", "item": {"type": "Plan", "text": "A plan"}})),
    ];
    write_rollout(&home, THREAD, None, &records);
    let parsed = home.parse(Agent::Codex);
    assert_eq!(
        (parsed.dialogue(), parsed.not_understood),
        (vec!["one => ".to_owned(), "four => A plan".to_owned()], 1)
    );
    let first = parsed.turns()[0];
    assert_eq!(
        (first.commands.concat(), first.failures.join("|"), first.branch.as_deref()),
        ("make".into(), "first|second".into(), Some("fix"))
    );
    check_reading_on(&home, Agent::Codex);
}

#[test]
fn a_thread_that_went_back_is_one_session_across_its_files() {
    let home = Home::empty();
    write_rollout(&home, THREAD, None, &[prompt("one"), prompt("undone")]);
    write_rollout(&home, &format!("{THREAD}_b"), Some((THREAD, 3)), &[prompt("two"), prompt("undone too")]);
    write_rollout(&home, &format!("{THREAD}_c"), Some(("b", 6)), &[prompt("three")]);
    assert_eq!(home.parse(Agent::Codex).dialogue(), ["one => ", "two => ", "three => "]);
    check_reading_on(&home, Agent::Codex);
}

#[test]
fn the_earliest_format_has_no_envelopes() {
    let message = |role, text: &str| json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]});
    let records = [
        json!({"id": THREAD, "timestamp": "2025-08-20T10:00:00.000Z", "instructions": null}),
        json!({"record_type": "state"}),
        message("user", &format!("<environment_context>\n  <cwd>{PROJECT}</cwd>\n</environment_context>")),
        message("user", "one"),
        json!({"type": "function_call", "name": "shell", "arguments": r#"{"command":["ls"]}"#}),
        message("assistant", "1"),
    ];
    let home = Home::empty();
    home.write(
        &format!(".codex/sessions/rollout-2025-08-20T10-00-00-{THREAD}.jsonl"),
        records.map(|record| format!("{record}\n")).concat(),
    );
    let parsed = home.parse(Agent::Codex);
    assert_eq!(
        (parsed.dialogue().concat(), parsed.turns()[0].commands.concat(), parsed.not_understood),
        ("one => 1".into(), "ls".into(), 0)
    );
}

#[test]
fn a_damaged_file_costs_only_itself() {
    let home = Home::of_sample("codex");
    home.write(".codex/sessions/rollout-a.jsonl.zst", "not packed");
    home.write(".codex/sessions/rollout-b.jsonl", "\0\0\0");
    let parsed = home.parse(Agent::Codex);
    assert_eq!((parsed.sessions.len(), parsed.damage.len()), (6, 2));
}
