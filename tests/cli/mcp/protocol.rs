//! What clients need of the server, whatever the tool.

use serde_json::{Value, json};

use crate::support::{CTX, Mcp, Person, assert_has, assert_lacks, made_up_secret, read, run, write};

fn tools(mcp: &mut Mcp) -> Vec<Value> {
    mcp.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
}

#[test]
fn the_tool_list_is_small_flat_and_honest() {
    fn check(schema: &Value) {
        assert!(
            schema["type"].is_string() && (schema["type"] != "array" || schema["items"].is_object()),
            "{schema}"
        );
        schema["properties"].as_object().into_iter().flatten().for_each(|(_, property)| check(property));
    }
    let person = Person::with_store("author");
    let mut mcp = Mcp::start(&person);
    let tools = tools(&mut mcp);
    let listed = json!(tools).to_string();
    assert!(listed.len() <= 11_000, "{} bytes", listed.len());
    ["$ref", "$defs", "anyOf", "oneOf", "allOf"].iter().for_each(|word| assert_lacks(&listed, word));
    tools.iter().for_each(|tool| check(&tool["inputSchema"]));

    let hints = |name: &str| &tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"];
    assert_eq!(hints("ctx_read")["readOnlyHint"], true);
    assert_eq!(hints("ctx_write_page")["readOnlyHint"], Value::Null);
    assert_eq!(hints("ctx_push"), &json!({"destructiveHint": true, "openWorldHint": true}));
    assert!(mcp.greeting["instructions"].as_str().unwrap().lines().next().unwrap().len() <= 250);
}

#[test]
fn a_reply_fits_what_its_client_passes_on_whole() {
    let person = Person::with_store("author");
    write(&person.concept("long"), "A line of the page.\n".repeat(3000));
    let limits =
        [("claude-code", 39_000), ("copilot-cli", 20_000), ("pi", 20_000), ("openclaw-bundle-mcp", 16_000)];
    for (client, limit) in limits {
        let mut mcp = Mcp::launch_as(client, &mut person.command(CTX), None);
        let read = mcp.call("ctx_read", json!({"slug": "long"}));
        for reply in [read, mcp.call("ctx_diff", json!({"slug": "long", "local": true}))] {
            assert!((limit / 2..limit).contains(&reply.len()), "{client} gets {} bytes", reply.len());
        }
    }
}

#[test]
fn every_request_is_answered_even_before_the_handshake() {
    let person = Person::with_store("author");
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "c", "version": "1"}});
    let requests = [
        ("server/discover", json!({"_meta": meta})),
        ("initialize", hello),
        ("no/such", json!({})),
        ("ping", json!({})),
    ];
    let lines = requests.iter().enumerate().map(|(id, (method, params))| {
        json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string() + "\n"
    });
    let output = run(person.command(CTX).arg("mcp"), lines.collect::<String>().as_bytes()).ok();
    let mut replies: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(replies.len(), 4, "{output}");
    assert_eq!(replies[1]["result"]["protocolVersion"], "2025-06-18");
    assert_eq!(replies[2]["error"]["code"], -32601);
}

#[test]
fn started_in_the_home_folder_it_uses_the_workspace_that_the_client_names() {
    let person = Person::with_store("author");
    let in_home = |root| Mcp::launch(person.command(CTX).current_dir(&person.home), root);
    let uri = format!("file://{}", person.project.display()).replace(' ', "%20").replace('à', "%C3%A0");
    in_home(Some(uri)).write("billing", "concept", "Cents.");
    assert_has(&read(&person.concept("billing")), "Cents.");

    let mut lost = in_home(None);
    assert_eq!(tools(&mut lost), [Value::Null; 0]);
    assert_has(&lost.refused("ctx_status", json!({})), "run `ctx init`");
    assert!(!person.home.join(".contexo").exists());
}

#[test]
fn sloppy_arguments_are_understood_and_wrong_ones_are_all_named() {
    let person = Person::with_store("author");
    let mut mcp = Mcp::start(&person);
    let sloppy = json!({"slug": "a", "type": "Concept", "body": "x", "tags": "solo", "related": "[\"b\", \"c\"]", "sources": null});
    mcp.call("ctx_write_page", sloppy);
    let page = person.ctx(&["show", "a", "--json"]).json();
    assert_eq!([&page["tags"], &page["related"]], [&json!(["solo"]), &json!(["b", "c"])]);
    assert_has(&mcp.call("ctx_read", json!({"slug": "a", "offset": "0", "type": "", "version": ""})), "solo");

    let refusal = mcp
        .refused("ctx_write_page", json!({"type": "note", "body": ["x"], "tag": "x", made_up_secret(): 1}));
    for fault in [
        "slug is required",
        "type must be one of concept",
        "body must be a string",
        "\"tag\" is not a parameter",
    ] {
        assert_has(&refusal, fault);
    }
    assert_lacks(&refusal, &made_up_secret());
}

#[test]
fn a_directive_fits_a_client_that_cuts_replies() {
    let team = crate::support::Team::new();
    let person = &team.owner;
    for number in 0..100 {
        let name = format!("docs/{number}-{}.md", "long-name-".repeat(20));
        crate::support::write(
            &person.project.join(name),
            format!("# {}\n\nText.\n", "A long title. ".repeat(9)),
        );
    }
    for turn in 0..8 {
        let stop = json!({"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": format!("turn{turn} ").repeat(650)});
        crate::support::run(person.command(CTX).args(["capture", "turn"]), stop.to_string().as_bytes()).ok();
    }
    let mut mcp = Mcp::launch_as("openclaw-bundle-mcp", &mut person.command(CTX), None);
    mcp.write("tax", "concept", "VAT is included.");
    for (tool, arguments) in [
        ("ctx_migrate", json!({})),
        ("ctx_capture_session", json!({"session_id": "s"})),
        ("ctx_capture_session", json!({"session_id": "s", "from_turn": 1})),
        ("ctx_push", json!({"session_id": "s"})),
    ] {
        let size = mcp.call(tool, arguments).len();
        assert!((8_000..16_000).contains(&size), "{tool} gives {size} bytes");
    }
}
