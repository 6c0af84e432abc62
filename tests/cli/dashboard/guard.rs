//! Who `ctx ui` lets in.

use super::*;
use crate::support::{assert_has, assert_lacks, write};

#[test]
fn only_the_printed_token_opens_it() {
    let person = Person::with_store("dev");
    write(&person.concept("plans"), "Fourteen days.");
    let (ui, other) = (Ui::start(&person), Ui::start(&person));
    assert!(ui.origin.starts_with("http://127.0.0.1:"));
    assert_has(&ui.page("/pages"), "Fourteen");

    let name = ui.cookie.split('=').next().unwrap();
    let others_value = other.cookie.split('=').nth(1).unwrap();
    for cookie in
        [String::new(), format!("{name}="), format!("{name}={others_value}"), format!("{name}={}", ui.token)]
    {
        let stranger = Browser { cookie, ..ui.browser.clone() };
        for path in ["/", "/pages", "/search?q=days", "/?token=", &format!("/?token={}", other.token)] {
            assert_lacks(&stranger.get(path).text(401), "billing");
        }
        stranger.post(&format!("/pages/concept/plans/remove?token={}", ui.token), &[]).text(401);
    }
    assert!(person.concept("plans").exists());
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_cookie() {
    let person = Person::with_store("dev");
    write(&person.concept("plans"), "Fourteen days.");
    let ui = Ui::start(&person);
    let foreign: [&[(&str, &str)]; 6] = [
        &[("host", "other.invalid"), ("origin", "http://other.invalid")],
        &[("host", "127.0.0.1.other.invalid:80")],
        &[("origin", "https://other.invalid")],
        &[("origin", "http://127.0.0.1:1")],
        &[("origin", "null")],
        &[("origin", &ui.origin), ("sec-fetch-site", "same-site")],
    ];
    for headers in foreign {
        for (method, path) in [("GET", "/pages"), ("POST", "/pages/concept/plans/remove")] {
            let reply = ui.send(method, path, headers, "");
            assert!(!reply.headers.contains_key("access-control-allow-origin"));
            assert_has(reply.header("content-security-policy"), "default-src 'none'");
            assert_lacks(&reply.text(403), "Fourteen");
        }
    }
    ui.send("POST", "/pages/concept/plans/remove", &[], "").text(403);
    ui.get("/pages/concept/plans/remove").text(405);
    assert!(person.concept("plans").exists());
    // As through a tunnel.
    ui.send(
        "POST",
        "/pages/concept/plans/remove",
        &[("host", "localhost:1"), ("origin", "http://localhost:1")],
        "",
    )
    .text(303);
}

#[test]
fn a_taken_port_or_no_project_says_what_to_do() {
    let person = Person::with_store("dev");
    let ui = Ui::start(&person);
    let port = ui.origin.rsplit(':').next().unwrap();
    assert_has(&person.ctx(&["ui", "--no-open", "--port", port]).failed(), "choose another with --port");
    assert_has(&Person::new("dev").ctx(&["ui", "--no-open", "--port=0"]).failed(), "ctx init");
}
