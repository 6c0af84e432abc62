//! The team server's pages: who sees them, and that every replica shows the same.

use super::*;
use crate::support::{Server, Team, assert_has, assert_lacks, run, write};

/// Whether the server's route is for a signed-in browser.
pub fn is_signed_in_page(route: &str) -> bool {
    !["/v1/", "/auth/", "/assets/", "/health", "/ready"].iter().any(|other| route.starts_with(other))
}

pub(super) fn sign_in(server: &Server, name: &str) -> Browser {
    let browser = Browser::stranger(&server.url);
    let entered = browser.post("/auth/login", &[("token", &server.token(name))]);
    browser.with_cookie_of(&entered)
}

#[test]
fn every_server_page_checks_who_is_asking() {
    let team = Team::new();
    let [stranger, teammate] = ["stranger", "teammate"].map(|name| sign_in(&team.server, name));
    let routes: Vec<_> = ctx_server::route_patterns()
        .into_iter()
        .filter(|route| is_signed_in_page(route))
        .chain(["/".to_owned()])
        .collect();
    assert!(routes.iter().any(|route| route.ends_with("/search")));
    for route in &routes {
        let filled =
            [("{repo}", "acme"), ("{kind}", "concept"), ("{slug}", "billing"), ("{id}", "owner@example.com")];
        let path = filled.iter().fold(route.to_owned(), |path, (name, value)| path.replace(name, value))
            + "?q=trials";
        let allowed = stranger.send("DELETE", &path, &[], "").header("allow").to_owned();
        for method in allowed.split(',').filter(|method| *method != "HEAD") {
            let send =
                |who: &Browser, origin: &str| who.send(method, &path, &[("origin", origin)], "role=reader");
            let nobody = send(&Browser::stranger(&team.server.url), &team.server.url);
            assert!(nobody.header("location").starts_with("/auth/login"), "{method} {route}");
            if route.starts_with("/repos/") {
                assert_lacks(&send(&stranger, &team.server.url).text(403), "Trials");
                let is_for_owners = method == "POST" || route.ends_with("/invites");
                assert_eq!(
                    send(&teammate, &team.server.url).status == 403,
                    is_for_owners,
                    "{method} {route}"
                );
            }
            if method == "POST" {
                assert_has(&send(&teammate, "https://other.invalid").text(403), "another site");
            }
        }
    }
}

#[test]
fn every_server_replica_follows_pushes_renames_and_purges() {
    let team = Team::new();
    let (owner, replica) = (&team.owner, team.server.replica());
    let first = sign_in(&team.server, "teammate");
    let browsers = [first.clone(), Browser { origin: replica.url.clone(), ..first }];
    let everywhere = |path: &str, check: fn(&str, &str), text: &str| {
        browsers.iter().for_each(|browser| check(&browser.page(&format!("/repos/acme/{path}")), text));
    };
    everywhere("search?q=trials", assert_has, "<mark>Trials</mark> last 7 days");

    // Enough pushes that the index is tidied.
    for number in 0..6 {
        write(
            &owner.concept("vault"),
            format!("# Vault {number}\n\nThe door opens to swordfishing. [[billing]]\n"),
        );
        owner.push().ok();
        everywhere("pages/concept/billing", assert_has, &format!("Vault {number}"));
    }
    owner.ctx(&["mv", "billing", "plans"]).ok();
    owner.push().ok();
    everywhere("search?q=trials", assert_has, "/pages/concept/plans");
    everywhere("pages", assert_lacks, "concept/billing");
    everywhere("pages/concept/plans/history", assert_has, "2 pushed versions");

    everywhere("search?q=swordfishing", assert_has, "Vault 5");
    run(owner.command(CTX).args(["purge", "--yes"]), b"swordfishing\n").ok();
    everywhere("search?q=swordfishing", assert_has, "No match");
    for path in ["search?q=door", "pages", "pages/concept/vault", "pages/concept/vault/history"] {
        everywhere(path, assert_lacks, "swordfishing");
    }
}

#[test]
fn a_server_session_has_its_own_rate_limit() {
    let server = Server::with(&[("CONTEXO_ANONYMOUS_RATE_LIMIT", "5")]);
    let (browser, stranger) = (sign_in(&server, "owner"), Browser::stranger(&server.url));
    assert!((0..50).any(|_| stranger.get("/").status == 429));
    assert_has(&browser.page("/"), "Your repos");
}
