//! `ctx mcp --http`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use ureq::http::Response;

use crate::support::{CTX, Person, assert_has, assert_lacks, read, run, write};

const START: [&str; 4] = ["mcp", "--http", "--port", "0"];

struct Server {
    process: Child,
    url: String,
    token: String,
}

impl Server {
    fn start(person: &Person, own_token: Option<&str>) -> Server {
        let mut command = person.command(CTX);
        command.args(START).envs(own_token.map(|token| ("CONTEXO_MCP_TOKEN", token)));
        let log = File::create(person.home.join("log")).unwrap();
        let mut process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let token = own_token.map_or_else(|| read(&token_file(person)).trim().to_owned(), str::to_owned);
        Server { process, url: url.trim().to_owned(), token }
    }

    fn post(&self, headers: &[(&str, &str)], message: Value) -> Response<ureq::Body> {
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
        let request = agent.post(&self.url).header("Accept", "application/json, text/event-stream");
        headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, *value))
            .send_json(message)
            .unwrap()
    }

    fn greet(&self, headers: &[(&str, &str)]) -> Response<ureq::Body> {
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        self.post(headers, json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}))
    }

    fn bearer(&self) -> String {
        format!("Bearer {}", self.token)
    }

    /// Opens a session, and returns the way to call its tools.
    fn client(&self) -> impl Fn(&str, Value) -> String {
        let greeting = self.greet(&[("Authorization", &self.bearer())]);
        let session = greeting.headers()["Mcp-Session-Id"].to_str().unwrap().to_owned();
        let send = move |message| {
            self.post(&[("Authorization", &self.bearer()), ("Mcp-Session-Id", &session)], message)
        };
        send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        move |name, arguments| {
            let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}});
            send(call).body_mut().read_to_string().unwrap()
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn token_file(person: &Person) -> PathBuf {
    let files = fs::read_dir(person.home.join(".config/ctx-memory/mcp-tokens")).unwrap();
    files.map(|file| file.unwrap().path()).find(|file| !file.ends_with("lock")).unwrap()
}

#[test]
fn only_a_local_client_with_the_token_gets_in() {
    let person = Person::with_store("author");
    let server = Server::start(&person, None);
    assert!(server.url.starts_with("http://127.0.0.1:"), "{}", server.url);
    let (right, own_origin) = (server.bearer(), server.url.trim_end_matches("/mcp"));
    let token = ("Authorization", right.as_str());
    let cases: [(&[(&str, &str)], u16); 12] = [
        (&[token], 200),
        (&[("Authorization", &right.replace("Bearer", "bearer"))], 200),
        (&[token, ("Host", "localhost:4949"), ("Origin", own_origin)], 200),
        (&[], 401),
        (&[("Authorization", "Bearer ")], 401),
        (&[("Authorization", &right[..right.len() - 1])], 401),
        (&[("Authorization", &server.token)], 401),
        (&[token, ("Host", "evil.example")], 403),
        (&[token, ("Host", "127.0.0.1.evil.example")], 403),
        (&[token, ("Origin", "https://evil.example")], 403),
        (&[token, ("Origin", "http://localhost:1")], 403),
        (&[token, ("Origin", "null")], 403),
    ];
    for (headers, status) in cases {
        let response = server.greet(headers);
        assert_eq!(response.status(), status, "{headers:?}");
        assert!(!response.headers().contains_key("Access-Control-Allow-Origin"));
    }
}

#[test]
fn the_token_is_private_never_printed_and_outlives_the_server() {
    let person = Person::with_store("author");
    let first = Server::start(&person, None).token.clone();
    let server = Server::start(&person, None);
    assert_eq!(server.greet(&[("Authorization", &format!("Bearer {first}"))]).status(), 200);
    assert_eq!(fs::metadata(token_file(&person)).unwrap().permissions().mode() & 0o777, 0o600);
    assert_has(&read(&person.home.join("log")), token_file(&person).to_str().unwrap());
    assert_lacks(&read(&person.home.join("log")), &first);

    write(&person.project.join("notes.txt"), format!("connect with {first}"));
    assert_has(&server.client()("get_context", json!({})), "connect with [REDACTED:ctx-token]");

    let own = Server::start(&person, Some("a-token-of-my-own-choosing"));
    assert_eq!(own.greet(&[("Authorization", &own.bearer())]).status(), 200);
    assert_eq!(own.greet(&[("Authorization", &server.bearer())]).status(), 401);
}

#[test]
fn it_says_why_it_cannot_start() {
    assert_has(&Person::new("author").ctx(&START).failed(), "run `ctx init`");
    let person = Person::with_store("author");
    let weak = run(person.command(CTX).args(START).env("CONTEXO_MCP_TOKEN", "short"), b"");
    assert_has(&weak.failed(), "16 or more");
    let server = Server::start(&person, None);
    let port = server.url.trim_end_matches("/mcp").rsplit(':').next().unwrap();
    assert_has(&person.ctx(&["mcp", "--http", "--port", port]).failed(), "choose another with --port");
}

#[test]
fn what_one_client_has_read_does_not_count_for_another() {
    let person = Person::with_store("author");
    let server = Server::start(&person, None);
    let (first, second) = (server.client(), server.client());
    let page = |body| json!({"slug": "trial", "type": "concept", "body": body});
    first("ctx_write_page", page("7 days"));
    assert_has(&second("ctx_read", json!({"slug": "trial"})), "7 days");
    second("ctx_write_page", page("14 days"));

    assert_has(&first("ctx_write_page", page("30 days")), "changed since you read it");
    assert_has(&read(&person.store("wiki/concepts/trial.md")), "14 days");
}
