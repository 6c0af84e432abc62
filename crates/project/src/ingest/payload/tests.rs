use super::*;

fn with(session: Value) -> Value {
    let mut payload =
        json!({"ctxfile_ingest_schema": "2", "source": {"harness": "codex"}, "session": {"summary": "Done"}});
    payload["session"].as_object_mut().unwrap().extend(session.as_object().unwrap().clone());
    payload
}

fn faults(payload: Value) -> String {
    contract::parse::<Payload>(payload).unwrap_err().to_string()
}

#[test]
fn each_limit_counts_characters_and_is_exact() {
    let text = |length: usize| json!("🦀".repeat(length));
    let in_list = |length| json!(["a", text(length)]);
    let items = |count| json!(vec!["a"; count]);
    let artifacts = |count| json!(vec![json!({"ref": "a", "role": "b"}); count]);
    let (reference, role) = (
        |length| json!([{"ref": text(length), "role": "b"}]),
        |length| json!([{"ref": "a", "role": text(length)}]),
    );
    type OfSize<'a> = &'a dyn Fn(usize) -> Value;
    // Columns: field, the rest of the path, limit, a value of a given size.
    let cases: [(&str, &str, usize, OfSize); 18] = [
        ("summary", "", 8_000, &text),
        ("state", "", 4_000, &text),
        ("suggested_first_prompt", "", 4_000, &text),
        ("thread", "", 200, &text),
        ("session_id", "", 128, &text),
        ("continues_from", "", 128, &text),
        ("transcript", "", 150_000, &text),
        ("key_decisions", "[1]", 500, &in_list),
        ("files_touched", "[1]", 500, &in_list),
        ("open_items", "[1]", 500, &in_list),
        ("gotchas", "[1]", 500, &in_list),
        ("key_decisions", "", 50, &items),
        ("open_items", "", 50, &items),
        ("gotchas", "", 50, &items),
        ("files_touched", "", 100, &items),
        ("artifacts", "", 100, &artifacts),
        ("artifacts", "[0].ref", 500, &reference),
        ("artifacts", "[0].role", 300, &role),
    ];
    for (field, rest, most, value) in cases {
        assert!(contract::parse::<Payload>(with(json!({field: value(most)}))).is_ok(), "{field}");
        let fault = faults(with(json!({field: value(most + 1)})));
        assert!(fault.starts_with(&format!("- session.{field}{rest} has {}", most + 1)), "{fault}");
        assert!(fault.ends_with(&format!("keep it to {most}")), "{fault}");
    }
}

#[test]
fn names_every_bad_field_at_once() {
    let payload = json!({
        "ctxfile_ingest_schema": "3",
        "source": {"harness": "vim", "model": "x"},
        "session": {
            "summary": " \u{200b}", "open_items": ["fine", 7, ""], "started_at": "yesterday", "trigger": "often",
            "decisions": null, "handoff": true, "gotchas": [], "artifacts": [{"ref": "a", "why": "b"}, "c"],
        },
        "extra": 1,
    });
    let expected = [
        "ctxfile_ingest_schema must be one of 1, 2",
        "source.harness must be one of claude-code, cursor,",
        "\"source.model\" is not a parameter (there are: harness, harness_version)",
        "session.open_items[1] must be a string",
        "session.open_items[2] is empty",
        "session.started_at must be an ISO 8601 time",
        "session.trigger must be one of auto, manual",
        "\"session.decisions\" is not a parameter (there are: summary, thread, key_decisions,",
        "\"session.artifacts[0].why\" is not a parameter",
        "session.artifacts[0].role is required",
        "session.artifacts[1] must be an object {ref, role}",
        "session.summary is required",
        "session.state is required for a handoff",
        "session.key_decisions is required for a handoff",
        "session.gotchas is required for a handoff",
        "session.suggested_first_prompt is required for a handoff",
        "\"extra\" is not a parameter",
    ];
    let faults = faults(payload);
    assert_eq!(faults.lines().count(), expected.len(), "{faults}");
    for (line, start) in faults.lines().zip(expected) {
        assert!(line.starts_with(&format!("- {start}")), "{line}");
    }
}

#[test]
fn understands_sloppy_clients() {
    let session = json!({
        "summary": "Done", "key_decisions": "Round once, at the end", "open_items": "[\"a\", \"b\"]",
        "gotchas": "[WIP] flaky", "artifacts": "{\"ref\": \"a\", \"role\": \"b\"}", "files_touched": "",
        "thread": "", "state": null, "handoff": "False", "started_at": "2027-01-24 10:00", "ended_at": null,
    });
    let payload = json!({"ctxfile_ingest_schema": 1, "source": "{\"harness\": \"custom:my-tool\"}", "session": session.to_string()});
    let report = contract::parse::<Payload>(payload).unwrap().session;
    assert_eq!(report.key_decisions.unwrap(), ["Round once, at the end"]);
    assert_eq!(report.open_items.unwrap(), ["a", "b"]);
    assert_eq!(report.gotchas.unwrap(), ["[WIP] flaky"]);
    assert_eq!(report.artifacts.unwrap()[0].role, "b");
    assert_eq!((report.files_touched, report.thread, report.handoff), (None, None, Some(false)));
    assert_eq!(report.started_at.unwrap().to_string(), "2027-01-24T10:00:00Z");
}

#[test]
fn a_flood_of_faults_is_counted() {
    let unknown: serde_json::Map<_, _> =
        (0..1_000).map(|number| (format!("field{number}"), json!(1))).collect();
    assert!(faults(with(unknown.into())).ends_with("- and 550 more"));
}
