//! Readiness, metrics and the log.

use super::*;
use crate::support::{assert_lacks, eventually, run};

#[test]
fn a_stopping_server_says_so_and_serves_until_its_delay_is_over() {
    let mut server = Server::with(&[("CONTEXO_SHUTDOWN_DELAY", "600")]);
    let owner = Client::new(&server, "owner");
    assert_eq!(owner.get("/ready").json(200), json!({"status": "ready"}));
    server.signal("TERM");
    eventually(|| owner.get("/ready").status == 503);
    owner.get("/ready").assert_error(503, "stopping");
    Client::new(&server, "owner").write("trials", "Text", "");
    server.signal("TERM");
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
}

#[test]
fn a_server_whose_database_was_upgraded_is_alive_but_not_ready() {
    let (server, owner) = start();
    server.database().run_either("PRAGMA user_version = 99", "INSERT INTO ctx_migrations VALUES (99)");
    owner.get("/ready").assert_error(503, "upgrade this server");
    owner.get("/health").json(200);
}

#[test]
fn metrics_have_a_port_of_their_own_and_name_nobody() {
    let server = Server::with(&[("CONTEXO_METRICS_ADDR", "127.0.0.1:0")]);
    let owner = Client::new(&server, "owner");
    owner.write("trials", "Text", "");
    owner.page("trials").text(200);
    owner.get("/metrics").assert_error(404, "no such route");
    let mut stream = std::net::TcpStream::connect(server.address()).unwrap();
    std::io::Write::write_all(&mut stream, b"MADEUP /billing HTTP/1.1\r\nHost: test\r\n\r\n").unwrap();
    assert_eq!(raw::status_of(&mut stream), 404);

    let metrics = metrics_of(&server);
    assert_has(
        &metrics,
        r#"ctx_requests_total{method="POST",route="/v1/repos/{repo}/sync/push",status="200"} 1"#,
    );
    assert_has(
        &metrics,
        r#"ctx_request_duration_seconds_bucket{route="/v1/repos/{repo}/sync/push",le="+Inf"} 1"#,
    );
    for private in ["billing", "owner", "trials", "MADEUP"] {
        assert_lacks(&metrics, private);
    }
    let clash = run(
        server.ctx().args(["serve", "--listen-addr=127.0.0.1:0", "--metrics-addr", server.address()]),
        b"",
    );
    assert_has(&clash.failed(), "choose another address with --metrics-addr");
}

#[test]
fn the_log_can_be_json() {
    let mut server = Server::with(&[("CONTEXO_LOG_FORMAT", "json"), ("CONTEXO_METRICS_ADDR", "")]);
    let owner = Client::new(&server, "owner");
    owner.write("trials", "Confidential", "");
    server.stop();

    let log = server.log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let push = lines.iter().find(|line| line["route"] == "/v1/repos/{repo}/sync/push").unwrap();
    assert_eq!((&push["method"], &push["status"]), (&json!("POST"), &json!(200)));
    let who =
        json!({"name": "request", "client": "127.0.0.1", "user": "owner@example.com", "repo": "billing"});
    assert_eq!(push["span"], who);
    for private in ["Confidential", owner.token.as_deref().unwrap(), "metrics"] {
        assert_lacks(&log, private);
    }
}
