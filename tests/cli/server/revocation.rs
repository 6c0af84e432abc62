//! What ends with a token.

use super::*;
use crate::support::Person;

/// Who revokes whom, and the query.
type Revocation = (usize, usize, &'static str);

/// The holder of a new token, and its id.
fn mint(server: &Server, maker: &Client) -> (Client, String) {
    let minted = maker.post("/v1/pats", json!({})).json(201);
    (Client::with_token(server, minted["token"].as_str()), text(&minted["pat"]["id"]))
}

#[test]
fn what_stems_from_a_token_ends_with_it() {
    let (server, owner) = start();
    let replica = server.replica();
    // Each of four tokens minted the next. Columns: the revocations in turn, and who is left.
    let cases: [(&[Revocation], &[usize]); 6] = [
        (&[(0, 1, "")], &[0]),
        (&[(1, 1, "")], &[0]),
        (&[(0, 1, "?keep_minted=true")], &[0, 2, 3]),
        (&[(3, 1, "")], &[0, 3]),
        (&[(2, 1, ""), (0, 0, "")], &[]),
        (&[(1, 1, "?keep_minted=true"), (0, 0, "")], &[]),
    ];
    for (revocations, expected) in cases {
        let mut chain = vec![mint(&server, &owner)];
        (0..3).for_each(|maker| chain.push(mint(&replica, &chain[maker].0)));
        for (who, whom, query) in revocations {
            chain[*who].0.delete(&format!("/v1/pats/{}{query}", chain[*whom].1)).text(204);
        }
        let left: Vec<_> = (0..4).filter(|link| chain[*link].0.get("/v1/me").status == 200).collect();
        assert_eq!(left, expected, "{revocations:?}");
    }
}

#[test]
fn a_token_outlives_its_makers_expiry_and_stays_within_reach() {
    let (server, owner) = start();
    let (first, first_id) = mint(&server, &owner);
    let (second, second_id) = mint(&server, &first);
    let (third, _) = mint(&server, &second);
    server.database().run(&format!("UPDATE tokens SET expires_at = 1 WHERE id = '{second_id}'"));
    mint(&server, &third);
    Client::new(&server, "stranger").delete(&format!("/v1/pats/{first_id}?keep_minted=true")).text(404);
    owner.delete(&format!("/v1/pats/{first_id}")).text(204);
    third.get("/v1/me").text(401);
}

#[test]
fn renewing_and_logging_out_leave_a_scripts_token() {
    let server = Server::start();
    let person = Person::logged_in("owner", &server, &server.url);
    person.ctx(&["token", "renew"]).ok();
    let script = Client::with_token(&server, Some(person.ctx(&["token", "mint"]).ok().trim()));
    person.ctx(&["token", "renew"]).ok();
    person.ctx(&["logout"]).ok();
    // The operator's, and the script's.
    assert_eq!(column(&script.get("/v1/pats").json(200)["pats"], "id").len(), 2);
}
