//! A client of `ctx mcp` that speaks JSON-RPC by hand, so that a test can send what sloppy clients do.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{CTX, Person};

pub struct Mcp {
    process: Child,
    replies: BufReader<ChildStdout>,
    /// The workspace that this client names when it is asked.
    root: Option<String>,
    /// Sent with each tool call.
    pub meta: Value,
    pub greeting: Value,
}

impl Mcp {
    pub fn start(person: &Person) -> Mcp {
        Mcp::launch(&mut person.command(CTX), None)
    }

    /// The server as Claude Code starts it for a session.
    pub fn in_session(person: &Person, session: &str) -> Mcp {
        Mcp::launch(person.command(CTX).env("CLAUDE_CODE_SESSION_ID", session), None)
    }

    pub fn launch(ctx: &mut Command, root: Option<String>) -> Mcp {
        Mcp::launch_as("test-client", ctx, root)
    }

    pub fn launch_as(client: &str, ctx: &mut Command, root: Option<String>) -> Mcp {
        let mut process = ctx.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let capabilities = if root.is_some() { json!({"roots": {}}) } else { json!({}) };
        let mut mcp = Mcp { process, replies, root, meta: json!({}), greeting: Value::Null };
        let client = json!({"name": client, "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client});
        mcp.greeting = mcp.request("initialize", hello)["result"].take();
        mcp.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    /// The whole reply, with its `result` or `error`.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": "request", "method": method, "params": params}));
        loop {
            let mut line = String::new();
            self.replies.read_line(&mut line).unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            if message["method"] != "roots/list" {
                return message;
            }
            self.send(
                json!({"jsonrpc": "2.0", "id": message["id"], "result": {"roots": [{"uri": self.root}]}}),
            );
        }
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.call_expecting(tool, arguments, false)
    }

    /// The text of a call that must fail.
    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value) -> String {
        self.call_expecting(tool, arguments, true)
    }

    #[track_caller]
    pub fn write(&mut self, slug: &str, kind: &str, body: &str) -> String {
        self.call("ctx_write_page", json!({"slug": slug, "type": kind, "body": body}))
    }

    #[track_caller]
    pub fn resource(&mut self, uri: &str) -> String {
        let reply = self.request("resources/read", json!({"uri": uri}));
        reply["result"]["contents"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned()
    }

    /// Every result is one text block within the size that clients pass on whole.
    #[track_caller]
    fn call_expecting(&mut self, tool: &str, arguments: Value, is_error: bool) -> String {
        let reply =
            self.request("tools/call", json!({"name": tool, "arguments": arguments, "_meta": self.meta}));
        let result = &reply["result"];
        assert_eq!(
            (result["isError"] == true, result["content"].as_array().map(Vec::len)),
            (is_error, Some(1)),
            "{reply}"
        );
        assert!(result.to_string().len() < 39_000, "{tool} answered {} bytes", result.to_string().len());
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    fn send(&mut self, message: Value) {
        self.process.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}
