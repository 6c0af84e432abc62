//! Rate limits.

use std::thread;

use super::*;
use crate::support::relay::{Relay, Treatment};
use crate::support::{Person, assert_lacks, write};

/// How many of ten requests are answered before one is refused for coming too soon.
fn answered(mut request: impl FnMut() -> u16) -> usize {
    (0..10).take_while(|_| request() != 429).count()
}

#[test]
fn each_token_has_a_limit_of_its_own() {
    let server = Server::with(&[("CONTEXO_RATE_LIMIT", "2")]);
    let (eager, calm) = (Client::new(&server, "owner"), Client::new(&server, "owner"));
    assert_eq!(answered(|| eager.get("/v1/me").status), 2);

    let refused = eager.push(&[file("large", &"x".repeat(1 << 20), "")], &[]);
    let seconds: u32 = refused.headers["retry-after"].to_str().unwrap().parse().unwrap();
    assert!((1..=31).contains(&seconds), "{seconds}");
    refused.assert_error(429, "too many requests");
    assert_eq!(calm.get("/v1/repos").json(200), json!({"repos": []}));
}

#[test]
fn requests_without_a_valid_token_are_limited_by_address_and_shut_out_nobody_else() {
    let server = Server::with(&[("CONTEXO_ANONYMOUS_RATE_LIMIT", "2")]);
    let stranger = Client::with_token(&server, None);
    let status = |address: &str, route: &str, token: &str| {
        let request = stranger.agent.get(format!("{}{route}", server.url)).header("x-forwarded-for", address);
        request.header("authorization", format!("Bearer {token}")).call().unwrap().status().as_u16()
    };
    let guess = || format!("ctxp_{}", fastrand::u64(..));
    assert_eq!(answered(|| stranger.get("/v1/me").status), 2);
    assert_eq!(answered(|| status("192.0.2.1", "/v1/me", &guess())), 2);
    assert_eq!(answered(|| status("192.0.2.2", "/no-such-route", &guess())), 2);
    assert_eq!(answered(|| status(&format!("2001:db8::{:x}", fastrand::u16(..)), "/v1/me", "")), 2);

    Client::new(&server, "owner").get("/v1/me").json(200);
    stranger.get("/health").json(200);
    stranger.get("/ready").json(200);
}

#[test]
fn the_client_waits_when_told_to() {
    let server = Server::start();
    let relay = Relay::to(server.address());
    let owner = Person::logged_in("owner", &server, &relay.url);
    let mut refusals = 0..2;
    relay.set(move |request| match request.starts_with("POST") && refusals.next().is_some() {
        true => Treatment::Answer(429, String::new()),
        false => Treatment::Pass,
    });
    write(&owner.concept("trials"), "Fourteen days.\n");
    owner.push().ok();
    assert!(server.stores("Fourteen days."));
}

#[test]
fn a_first_push_of_10000_pages_and_then_eight_agents_meet_no_limit() {
    let server = Server::start();
    let owner = Person::logged_in("owner", &server, &server.url);
    (0..10_000).for_each(|number| write(&owner.concept(&format!("page-{number}")), "Text\n"));
    owner.push().ok();

    let agents = Client::new(&server, "owner");
    thread::scope(|scope| {
        for agent in 0..8 {
            let agents = &agents;
            scope.spawn(move || {
                for round in 0..25 {
                    agents.write(&format!("{agent}-{round}"), "Text", "");
                    agents.page(&format!("{agent}-{round}")).text(200);
                }
            });
        }
    });
    assert_eq!(server.database().column("SELECT count(*) FROM pages"), ["10200"]);
    assert_lacks(&server.log(), "status=429");
}
