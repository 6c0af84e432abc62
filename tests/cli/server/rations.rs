//! The daily limit on calls to the server's model.

use ctx_sync::wire::DistillRequest;

use super::*;
use crate::support::relay::{Relay, Treatment};

#[test]
fn neither_a_new_token_nor_another_replica_nor_made_up_accounts_get_round_it() {
    let model = Relay::to("");
    model.set(|_| Treatment::Answer(200, json!({"choices": [{"message": {"content": "Why."}}]}).to_string()));
    let server = Server::with(&[
        ("CONTEXO_MODEL_URL", &model.url),
        ("CONTEXO_MODEL", "scribe"),
        ("CONTEXO_MODEL_CALLS_PER_DAY", "1"),
    ]);
    let turn = json!({"ts": "2026-01-01T00:00:00Z", "turn": 1, "user": "Why?", "assistant": "Because."});
    let request = json!(DistillRequest {
        session_id: "s".into(),
        buffer: Some(turn.to_string()),
        page_slugs: Vec::new()
    });
    let distill = |client: &Client| client.post("sync/distill", request.clone());
    let owner = Client::new(&server, "owner");
    owner.write("trials", "Text", "");

    distill(&owner).json(200);
    let replica = server.replica();
    distill(&Client::new(&replica, "owner")).assert_error(429, "try again in 24 hour(s)");
    let key = owner.mint_invite();
    let newcomer = |number: usize| {
        let body = json!({"key": key, "email": format!("{number}@example.com"), "label": ""});
        let registered = Client::with_token(&server, None).post("/v1/auth/register", body).json(201);
        distill(&Client::with_token(&server, registered["token"].as_str())).status
    };
    assert_eq!([0, 1, 2, 3, 4, 5].map(newcomer), [200, 200, 200, 200, 200, 429]);
    distill(&owner.invite(&server, "teammate")).json(200);

    server.database().run("UPDATE account_events SET created_at = created_at - 86400");
    distill(&owner).json(200);
}
