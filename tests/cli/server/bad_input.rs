//! Whatever a client sends, it gets `{error}` and a 4xx.

use std::io::{Read, Write};
use std::net::Shutdown;

use ctx_sync::wire::{MAX_PUSH_BYTES, MAX_PUSH_FILES};

use super::raw::{begin, status_of};
use super::*;

#[test]
fn every_error_says_what_is_wrong() {
    let (_server, owner) = start();
    owner.write("a", "Text", "");
    let (nested, long_label) = ("[".repeat(10_000), json!({"label": "x".repeat(70_000)}).to_string());
    let cases = [
        ("GET", "/elsewhere", "", 404, "no such route"),
        ("GET", "nothing", "", 404, "no such route"),
        ("DELETE", "/v1/me", "", 405, "method"),
        ("GET", "sync/push", "", 405, "method"),
        ("GET", "/v1/repos/a%2Fb/pages", "", 400, "cannot be a repo id"),
        ("POST", "/v1/repos", r#"{"id": "join"}"#, 400, "cannot be a repo id"),
        ("POST", "/v1/repos", "", 400, "missing field `id`"),
        ("POST", "/v1/repos/join", r#"{"key": "\u0000"}"#, 404, "invite key"),
        ("POST", "/v1/pats", &long_label, 413, "64 KiB"),
        ("DELETE", "/v1/pats/%00", "", 400, "NUL character"),
        ("GET", "pages/config.json", "", 400, "not a page's path"),
        ("GET", "pages/wiki/concepts/..%2F..%2Fa.md", "", 400, "not a page's path"),
        ("GET", "history/%FF", "", 400, "UTF-8"),
        ("GET", "versions/HEAD/wiki/concepts/a.md", "", 400, "not a commit id"),
        ("GET", "diff/wiki/concepts/a.md?from=ab", "", 400, "not a commit id"),
        ("GET", "diff/wiki/concepts/a.md?blame=maybe", "", 400, "blame"),
        ("GET", "timeline?limit=-1", "", 400, "limit"),
        ("GET", "activity?offset=99999999999999999999", "", 400, "offset"),
        ("GET", "sync/pull?since=main", "", 400, "since"),
        ("GET", "sync/pull?after=x", "", 400, "earlier reply"),
        ("GET", "sync/pull?limit=0", "", 400, "at least 1"),
        ("POST", "sync/push", "", 400, "JSON"),
        ("POST", "sync/push", &nested, 400, "JSON"),
        (
            "POST",
            "sync/push",
            r#"{"files": [{"path": "wiki/concepts/a.md"}]}"#,
            400,
            "missing field `content`",
        ),
        ("POST", "sync/push", r#"{"message": "\ud800"}"#, 400, "JSON"),
    ];
    for (method, route, body, status, words) in cases {
        let reply = owner.send(method, route, body.as_bytes());
        assert_eq!(reply.status, status, "{method} {route}: {}", reply.text);
        reply.assert_error(status, words);
    }
}

#[test]
fn a_push_has_size_limits() {
    let (server, owner) = start();
    let half = vec![removal("a", ""); MAX_PUSH_FILES / 2];
    owner.push(&vec![file("a", "", ""); MAX_PUSH_FILES / 2 + 1], &half).assert_error(413, "smaller batches");
    // The reason arrives even though this client reads nothing until it has sent everything.
    let large = vec![b' '; MAX_PUSH_BYTES + 1];
    owner.send("POST", "sync/push", &large).assert_error(413, "send less");
    Client::with_token(&server, Some("ctxp_unknown"))
        .send("POST", "sync/push", &large)
        .assert_error(401, "token");
}

#[test]
fn a_refusal_does_not_wait_for_the_body() {
    let (server, owner) = start();
    owner.write("a", "Text", "");
    let callers =
        [(Client::with_token(&server, None), 401), (Client::new(&server, "stranger"), 403), (owner, 413)];
    for (client, status) in callers {
        let mut stream = begin(&server, &client, &format!("{REPO}/sync/push"), "Content-Length: 999999999");
        assert_eq!(status_of(&mut stream), status);
    }
}

#[test]
fn a_body_that_comes_after_its_refusal_does_not_cost_the_connection() {
    let (server, owner) = start();
    owner.write("a", "Text", "");
    let stranger = Client::new(&server, "stranger");
    let routes =
        [("sync/push", 403), ("invite-keys", 403), ("purges", 403), ("nowhere", 404), ("pages", 405)];
    for (route, status) in routes {
        let mut stream = begin(&server, &stranger, &format!("{REPO}/{route}"), "Content-Length: 2");
        assert_eq!(status_of(&mut stream), status, "{route}");
        write!(stream, "{{}}GET /health HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n").unwrap();
        assert_has(&std::io::read_to_string(stream).unwrap(), "HTTP/1.1 200");
    }
}

#[test]
fn a_body_of_unknown_length_is_bounded_too() {
    let (server, owner) = start();
    let mut stream = begin(&server, &owner, "/v1/pats", "Transfer-Encoding: chunked");
    write!(stream, "20000\r\n{}\r\n", " ".repeat(0x20000)).unwrap();
    assert_eq!(status_of(&mut stream), 413);
}

#[test]
fn a_body_that_is_cut_short_lands_nothing() {
    let (server, owner) = start();
    let body = json!({"files": [file("a", "Text", "")]}).to_string();
    let mut stream =
        begin(&server, &owner, &format!("{REPO}/sync/push"), "Content-Length: 1000\r\nExpect: 100-continue");
    assert_eq!(status_of(&mut stream), 100);
    stream.write_all(body.as_bytes()).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    stream.read_to_end(&mut Vec::new()).unwrap();
    owner.get("pages").assert_error(404, "no repo");
}
