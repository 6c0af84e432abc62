//! The team API, over HTTP against the real binary. Bodies are plain JSON, so the tests pin the wire format.

mod access;
mod accounts;
mod backup;
mod bad_input;
mod browser;
mod contention;
mod contexo;
mod diffs;
mod groups;
mod history;
mod limits;
mod postgres;
mod pull;
mod push;
mod rations;
mod raw;
mod renames;
mod revocation;
mod roles;
mod running;
mod watching;

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

use crate::support::{Server, assert_has, eventually};

const REPO: &str = "/v1/repos/billing";
const ZEROS: &str = "0000000000000000000000000000000000000000";
const UNKNOWN_COMMIT: &str = "1111111111111111111111111111111111111111";

/// Someone who calls the API.
struct Client {
    agent: ureq::Agent,
    url: String,
    token: Option<String>,
}

#[derive(Debug)]
struct Reply {
    status: u16,
    headers: HeaderMap,
    text: String,
}

/// A new server, and the person who is about to create its first repo.
fn start() -> (Server, Client) {
    let server = Server::start();
    let owner = Client::new(&server, "owner");
    (server, owner)
}

/// Of a server that was given a metrics address.
fn metrics_of(server: &Server) -> String {
    eventually(|| server.log().contains("metrics are at"));
    let url =
        server.log().split_whitespace().find_map(|word| word.strip_suffix("/metrics")).unwrap().to_owned();
    Client { url, ..Client::with_token(server, None) }.get("/metrics").text(200)
}

impl Client {
    fn new(server: &Server, name: &str) -> Client {
        Client::with_token(server, Some(&server.token(name)))
    }

    fn with_token(server: &Server, token: Option<&str>) -> Client {
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .max_redirects(0)
            .build()
            .into();
        Client { agent, url: server.url.clone(), token: token.map(str::to_owned) }
    }

    /// A route without a leading slash is under the repo.
    fn try_send(&self, method: &str, route: &str, body: &[u8]) -> Result<Reply, ureq::Error> {
        let route = if route.starts_with('/') { route.to_owned() } else { format!("{REPO}/{route}") };
        let mut request = Request::builder().method(method).uri(format!("{}{route}", self.url));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = if method == "POST" {
            self.agent.run(request.body(body)?)
        } else {
            self.agent.run(request.body(())?)
        };
        let (head, mut body) = response?.into_parts();
        let text = body.with_config().read_to_string()?;
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, text })
    }

    fn send(&self, method: &str, route: &str, body: &[u8]) -> Reply {
        self.try_send(method, route, body).unwrap()
    }

    fn get(&self, route: &str) -> Reply {
        self.send("GET", route, b"")
    }

    fn delete(&self, route: &str) -> Reply {
        self.send("DELETE", route, b"")
    }

    fn post(&self, route: &str, body: Value) -> Reply {
        self.send("POST", route, body.to_string().as_bytes())
    }

    /// Pushes as our own client does.
    fn push(&self, files: &[Value], deleted: &[Value]) -> Reply {
        self.post("sync/push", json!({"files": files, "deleted": deleted, "exact": true}))
    }

    /// The id of the commit that a push must make.
    #[track_caller]
    fn commit(&self, files: &[Value], deleted: &[Value]) -> String {
        let reply = self.push(files, deleted).json(200);
        assert_eq!(reply["rejected"], Value::Null);
        text(&reply["new_head"])
    }

    #[track_caller]
    fn write(&self, slug: &str, content: &str, parent: &str) -> String {
        self.commit(&[file(slug, content, parent)], &[])
    }

    #[track_caller]
    fn rename(&self, from: &str, to: &str, content: &str, parent: &str) -> String {
        self.commit(&[file(to, content, "")], &[renaming(from, to, parent)])
    }

    fn page(&self, slug: &str) -> Reply {
        self.get(&format!("pages/{}", path(slug)))
    }

    /// The paths of the repo's pages.
    fn paths(&self) -> Vec<String> {
        column(&self.get("pages").json(200)["pages"], "path")
    }

    fn mint_invite(&self) -> String {
        text(&self.post("invite-keys", json!({})).json(201)["token"])
    }

    fn join(&self, key: &str) -> Reply {
        self.post("/v1/repos/join", json!({"key": key}))
    }

    /// A new user whom this owner has let in.
    fn invite(&self, server: &Server, name: &str) -> Client {
        let teammate = Client::new(server, name);
        teammate.join(&self.mint_invite()).json(200);
        teammate
    }
}

impl Reply {
    #[track_caller]
    fn text(self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.text);
        self.text
    }

    #[track_caller]
    fn json(self, status: u16) -> Value {
        assert_eq!(self.headers["content-type"], "application/json", "{self:?}");
        serde_json::from_str(&self.text(status)).unwrap()
    }

    #[track_caller]
    fn assert_error(self, status: u16, words: &str) {
        assert_has(&text(&self.json(status)["error"]), words);
    }
}

fn path(slug: &str) -> String {
    format!("wiki/concepts/{slug}.md")
}

fn file(slug: &str, content: &str, parent: &str) -> Value {
    json!({"path": path(slug), "content": content, "parent_sha": parent})
}

fn removal(slug: &str, parent: &str) -> Value {
    json!({"path": path(slug), "parent_sha": parent})
}

fn renaming(from: &str, to: &str, parent: &str) -> Value {
    json!({"path": path(from), "parent_sha": parent, "moved_to": path(to)})
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

/// One field of each object in a list, with `""` where it is absent. An absent list is empty.
fn column(list: &Value, field: &str) -> Vec<String> {
    let rows = list.as_array().into_iter().flatten();
    rows.map(|row| row[field].as_str().unwrap_or_default().to_owned()).collect()
}
