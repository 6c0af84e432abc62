//! Pushes that wait together share a transaction, and each is still judged as if it had come alone.

use std::io::Write;

use super::raw::{begin, status_of};
use super::*;

/// The statuses of pushes that all arrive while another process writes. That process ends with `meanwhile`.
fn queued(server: &Server, pushes: &[(&Client, Value)], meanwhile: &str) -> Vec<u16> {
    let mut writer = server.database();
    writer.begin_writing();
    let send = |(client, file): &(&Client, Value)| {
        let body = json!({"files": [file], "exact": true}).to_string();
        let framing = format!("Content-Length: {}\r\nExpect: 100-continue", body.len());
        let mut stream = begin(server, client, &format!("{REPO}/sync/push"), &framing);
        assert_eq!(status_of(&mut stream), 100);
        stream.write_all(body.as_bytes()).unwrap();
        stream
    };
    let mut streams: Vec<_> = pushes.iter().map(send).collect();
    writer.run(&format!("{meanwhile}; COMMIT"));
    streams.iter_mut().map(status_of).collect()
}

#[test]
fn each_push_of_a_group_sees_those_before_it() {
    let server = Server::with(&[("CONTEXO_METRICS_ADDR", "127.0.0.1:0")]);
    let owner = Client::new(&server, "owner");
    let parent = owner.write("trials", "Seven days", "");
    let leaver = owner.invite(&server, "leaver");
    let pushes = [
        (&owner, file("first", "Text", "")),
        (&owner, file("trials", "Fourteen days", &parent)),
        (&owner, file("trials", "Thirty days", &parent)),
        (&owner, file("Tax", "Text", "")),
        (&owner, file("tax", "Text", "")),
        (&leaver, file("parting-shot", "Text", "")),
        (&owner, file("last", "Text", "")),
    ];
    let mut statuses = queued(&server, &pushes, "DELETE FROM members WHERE role <> 'owner'");
    statuses[1..3].sort();
    statuses[3..5].sort();
    assert_eq!(statuses, [200, 200, 409, 200, 400, 403, 200]);
    assert_eq!(owner.get("timeline").json(200)["commits"].as_array().unwrap().len(), 5);

    let metrics = metrics_of(&server);
    let transactions = metrics.lines().find_map(|line| line.strip_prefix("ctx_push_transactions_total "));
    assert!(transactions.unwrap().parse::<usize>().unwrap() < pushes.len(), "{metrics}");
}

#[test]
fn a_push_that_the_database_fails_takes_no_other_with_it() {
    let (mut server, owner) = start();
    owner.write("trials", "Text", "");
    server.database().run_either(
        "CREATE TRIGGER fault BEFORE INSERT ON versions WHEN new.text = 'Confidential'
         BEGIN SELECT raise(ABORT, 'fault'); END",
        "ALTER TABLE versions ADD CHECK (text <> 'Confidential')",
    );
    let pushes = [("a", "Text"), ("b", "Text"), ("c", "Confidential"), ("d", "Text")];
    let pushes = pushes.map(|(slug, text)| (&owner, file(slug, text, "")));
    assert_eq!(queued(&server, &pushes, ""), [200, 200, 500, 200]);
    assert_eq!(owner.paths(), ["a", "b", "d", "trials"].map(path));
    assert_eq!(server.database().column("SELECT count(*) FROM commits"), ["4"]);
    server.stop();
    crate::support::assert_lacks(&server.log(), "Confidential");
}
