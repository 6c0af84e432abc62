//! The processes that stay: the team server, the dashboard and the MCP server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::timing::Sample;

pub struct Running {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        Running { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line
    }

    /// The address that ends its first line.
    pub fn address(&mut self) -> String {
        self.line().split_whitespace().last().unwrap().to_owned()
    }

    /// The time since `started`, and the most memory that the process has had so far.
    pub fn sample(&self, started: Instant) -> Sample {
        let time = started.elapsed();
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap_or_default();
        let kilobytes = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
        Sample { time, peak_bytes: kilobytes.map_or(0, |count| count.parse::<u64>().unwrap() * 1024) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Mcp(Running);

impl Mcp {
    /// Also gives the time from the start to the list of tools.
    pub fn start(command: &mut Command, client: &str) -> (Mcp, Sample) {
        let started = Instant::now();
        let mut mcp = Mcp(Running::start(command));
        let client = json!({"name": client, "version": "1"});
        mcp.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        mcp.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        let tools = mcp.ask("tools/list", json!({}));
        let sample = mcp.0.sample(started);
        assert!(tools.contains("get_context"), "{tools}");
        (mcp, sample)
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value, expected: &str) -> Sample {
        let started = Instant::now();
        let reply = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let sample = self.0.sample(started);
        assert!(
            reply.contains(expected) && !reply.contains("\"isError\":true"),
            "{tool} did not say {expected:?}: {reply}"
        );
        sample
    }

    fn ask(&mut self, method: &str, params: Value) -> String {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.0.line()
    }

    fn send(&mut self, message: &Value) {
        self.0.child.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

/// Asks a dashboard for its views, over one connection.
pub struct Browser {
    agent: ureq::Agent,
    origin: String,
    cookie: String,
    /// `ctx ui`, if that is what serves them.
    pub process: Option<Running>,
}

impl Browser {
    pub fn of_ui(command: &mut Command) -> Browser {
        let (mut process, agent) = (Running::start(command), Browser::agent());
        let address = process.address();
        let cookie = cookie_in(&agent.get(&address).call().unwrap());
        Browser {
            agent,
            origin: address.split("/?").next().unwrap().to_owned(),
            cookie,
            process: Some(process),
        }
    }

    pub fn signed_in(url: &str, token: &str) -> Browser {
        let agent = Browser::agent();
        let request = agent.post(format!("{url}/auth/login")).header("origin", url);
        let cookie = cookie_in(&request.send_form([("token", token)]).unwrap());
        Browser { agent, origin: url.to_owned(), cookie, process: None }
    }

    fn agent() -> ureq::Agent {
        ureq::Agent::config_builder().max_redirects(0).proxy(None).build().into()
    }

    /// The time to the last byte, and the memory of `server`.
    pub fn view(&self, server: &Running, path: &str, expected: &str) -> Sample {
        let (request, started) = (self.agent.get(format!("{}{path}", self.origin)), Instant::now());
        let text =
            request.header("cookie", &self.cookie).call().unwrap().body_mut().read_to_string().unwrap();
        let sample = server.sample(started);
        assert!(text.contains(expected), "{path} does not show {expected:?}: {text}");
        sample
    }
}

fn cookie_in<Body>(reply: &ureq::http::Response<Body>) -> String {
    reply.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
}
