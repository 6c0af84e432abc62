//! Servers that never finish, or send the client elsewhere. `sync/failures.rs` has those that answer nonsense.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::json;

use crate::support::relay::{Relay, Treatment};
use crate::support::team::BILLING;
use crate::support::{CTX, Mcp, Person, Run, Team, assert_has, read, run, write};

/// A person with one unpushed page, whose server gives each connection to `answer`.
pub fn client_of(answer: impl Fn(TcpStream) + Send + Sync + 'static) -> Person {
    let (listener, person) = (TcpListener::bind("127.0.0.1:0").unwrap(), Person::with_store("dev"));
    let settings =
        json!({"server_url": format!("http://{}", listener.local_addr().unwrap()), "repo_id": "acme"});
    write(&person.store("config.json"), settings.to_string());
    write(&person.concept("billing"), BILLING);
    std::thread::spawn(move || {
        std::thread::scope(|scope| {
            for mut client in listener.incoming().flatten() {
                let _ = client.read(&mut [0; 8192]);
                scope.spawn(|| answer(client));
            }
        })
    });
    person
}

fn ctx(person: &Person, line: &str) -> Run {
    run(person.command(CTX).env("CONTEXO_TOKEN", "ctxp_mine").args(line.split(' ')), b"")
}

/// Keeps the connection open until the client has read the reply and left.
fn reply(mut client: TcpStream, bytes: &[u8]) {
    let _ = client.write_all(bytes).and_then(|()| client.shutdown(std::net::Shutdown::Write));
    let _ = std::io::copy(&mut client, &mut std::io::sink());
}

#[test]
fn a_reply_that_is_not_whole_http_is_a_clear_error() {
    let replies = [
        "",
        "SSH-2.0-OpenSSH\r\n",
        "HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\n{\"new_head\"",
        "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\nzz\r\n",
        "HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: 2\r\n\r\n{}",
        &format!("HTTP/1.1 200 OK\r\nx: {}\r\n\r\n", "a".repeat(1 << 20)),
        &format!("HTTP/1.1 200 OK\r\n\r\n{{\"files\": {}", "[".repeat(1 << 20)),
    ];
    for text in replies.map(str::to_owned) {
        let person = client_of(move |client| reply(client, text.as_bytes()));
        for line in ["push --yes", "pull"] {
            let said = ctx(&person, line).failed();
            assert!(said.contains("http://127.0.0.1") && said.len() < 1000, "{said}");
        }
        assert_eq!(read(&person.concept("billing")), BILLING);
    }
}

#[test]
fn a_redirect_takes_neither_the_token_nor_a_page_along() {
    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    let redirect = format!("HTTP/1.1 307 X\r\nlocation: http://{}/\r\n\r\n", elsewhere.local_addr().unwrap());
    let person = client_of(move |client| reply(client, redirect.as_bytes()));
    assert_has(&ctx(&person, "push --yes").failed(), "it redirects");
    elsewhere.set_nonblocking(true).unwrap();
    assert!(elsewhere.accept().is_err());
}

#[test]
fn a_trickle_does_not_hold_up_a_read() {
    let person = client_of(|mut client| {
        let _ = client.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
        while client.write_all(b" ").is_ok() {
            std::thread::sleep(Duration::from_millis(50));
        }
    });
    let mut agent = Mcp::launch(person.command(CTX).env("CONTEXO_TOKEN", "ctxp_mine"), None);
    assert_has(&agent.call("ctx_read", json!({"slug": "billing"})), "7 days");
}

#[test]
fn a_pull_that_would_never_end_is_given_up() {
    let team = Team::new();
    let relay = Relay::to(team.server.address());
    let member = team.owner.invite("member", &team.server, &relay.url);
    for reset in [false, true] {
        let mut cursor = 0;
        relay.set(move |_| {
            cursor += 1;
            let batch =
                json!({"new_head": "ab".repeat(20), "files": [], "reset": reset, "next": cursor.to_string()});
            Treatment::Answer(200, batch.to_string())
        });
        assert_has(&member.pull().failed(), "again and again");
    }
    relay.set(|_| Treatment::Pass);
    member.pull().ok();
    assert_eq!(read(&member.concept("billing")), BILLING);
}
