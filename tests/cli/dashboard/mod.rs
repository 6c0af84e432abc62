//! The dashboard over plain HTTP. `tests/browser` goes through it as a person does.

mod editing;
mod guard;
mod reading;
mod saved;
pub mod team;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use ureq::http::{HeaderMap, Request};

use crate::support::{CTX, Person};

struct Reply {
    status: u16,
    headers: HeaderMap,
    text: String,
}

impl Reply {
    #[track_caller]
    fn text(self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.text);
        self.text
    }

    fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

#[derive(Clone)]
struct Browser {
    origin: String,
    cookie: String,
}

impl Browser {
    fn stranger(origin: &str) -> Browser {
        Browser { origin: origin.to_owned(), cookie: String::new() }
    }

    fn with_cookie_of(self, reply: &Reply) -> Browser {
        Browser { cookie: reply.header("set-cookie").split(';').next().unwrap().to_owned(), ..self }
    }

    fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let config = ureq::Agent::config_builder().max_redirects(0).proxy(None).http_status_as_error(false);
        let request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let request = headers
            .iter()
            .fold(request.header("cookie", &self.cookie), |it, (name, value)| it.header(*name, *value));
        let (head, mut body) =
            config.build().new_agent().run(request.body(body).unwrap()).unwrap().into_parts();
        Reply { status: head.status.as_u16(), headers: head.headers, text: body.read_to_string().unwrap() }
    }

    fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    #[track_caller]
    fn page(&self, path: &str) -> String {
        self.get(path).text(200)
    }

    fn post(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let encode = |text: &str| text.bytes().map(|byte| format!("%{byte:02x}")).collect::<String>();
        let pairs: Vec<_> = fields.iter().map(|(name, value)| format!("{name}={}", encode(value))).collect();
        self.send("POST", path, &[("origin", &self.origin)], &pairs.join("&"))
    }
}

/// `ctx ui`, and a browser that has opened its address.
struct Ui {
    process: Child,
    token: String,
    browser: Browser,
}

impl Ui {
    fn start(person: &Person) -> Ui {
        let mut command = person.command(CTX);
        let mut process = command
            .args(["ui", "--port=0", "--no-open"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let url = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let (origin, token) = url.split_once("/?token=").unwrap();
        let entered = Browser::stranger(origin).get(&format!("/?token={token}"));
        Ui { process, token: token.to_owned(), browser: Browser::stranger(origin).with_cookie_of(&entered) }
    }
}

impl std::ops::Deref for Ui {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
