//! A browser's session, opened with a token. `tests/oidc` covers the provider.

use super::*;
use crate::support::{assert_lacks, run};

/// A GET, or a POST of `form`.
fn visit(server: &Server, route: &str, headers: &[(&str, &str)], form: Option<&str>) -> Reply {
    let request = Request::builder().method(if form.is_some() { "POST" } else { "GET" });
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let request = request.uri(format!("{}{route}", server.url)).body(form.unwrap_or_default()).unwrap();
    let (head, mut body) = Client::with_token(server, None).agent.run(request).unwrap().into_parts();
    Reply { status: head.status.as_u16(), headers: head.headers, text: body.read_to_string().unwrap() }
}

fn sign_in(server: &Server, token: &str, next: &str) -> Reply {
    visit(server, "/auth/login", &[("origin", &server.url)], Some(&format!("token={token}&next={next}")))
}

fn cookie(reply: &Reply) -> &str {
    reply.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap()
}

fn is_signed_in(server: &Server, cookie: &str) -> bool {
    visit(server, "/auth/login", &[("cookie", cookie)], None).text(200).contains("Sign out")
}

#[test]
fn a_session_works_on_every_replica_until_it_or_its_token_ends() {
    let (server, owner) = start();
    let replica = server.replica();
    let minted = owner.post("/v1/pats", json!({})).json(201);
    let [first, second, third] = [(); 3].map(|()| sign_in(&server, &text(&minted["token"]), "/repos"));
    assert_has(first.headers["set-cookie"].to_str().unwrap(), "HttpOnly; SameSite=Lax");
    assert_eq!((first.status, first.headers["location"].to_str().unwrap()), (303, "/repos"));
    assert!(is_signed_in(&replica, cookie(&first)));
    let value = cookie(&first).split_once('=').unwrap().1;
    assert!(!server.stores(value));

    // Neither kind of credential passes for the other.
    Client::with_token(&server, Some(value)).get("/v1/me").assert_error(401, "ctx login");
    assert_eq!(visit(&server, "/v1/me", &[("cookie", cookie(&first))], None).status, 401);
    assert!(!is_signed_in(&server, &format!("ctx_session={}", text(&minted["token"]))));

    visit(&replica, "/auth/logout", &[("cookie", cookie(&first)), ("origin", &replica.url)], Some(""))
        .text(303);
    assert!(!is_signed_in(&server, cookie(&first)) && is_signed_in(&server, cookie(&second)));
    owner.delete(&format!("/v1/pats/{}", text(&minted["pat"]["id"]))).text(204);
    assert!(!is_signed_in(&replica, cookie(&second)) && !is_signed_in(&replica, cookie(&third)));
}

#[test]
fn a_token_from_a_session_outlives_signing_out_but_not_the_token_that_signed_in() {
    let (server, owner) = start();
    let first = owner.post("/v1/pats", json!({})).json(201);
    let session = sign_in(&server, &text(&first["token"]), "/");
    let headers = [("cookie", cookie(&session)), ("origin", &server.url)];
    let page = visit(&server, "/tokens", &headers, Some("label=script&days=1")).text(200);
    let mut words = page.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter));
    let script = Client::with_token(&server, words.find(|word| word.starts_with("ctxp_")));

    visit(&server, "/auth/logout", &headers, Some("")).text(303);
    script.get("/v1/me").json(200);
    owner.delete(&format!("/v1/pats/{}", text(&first["pat"]["id"]))).text(204);
    script.get("/v1/me").text(401);
}

#[test]
fn another_site_can_neither_post_nor_be_the_destination() {
    let server = Server::start();
    let token = server.token("owner");
    let form = format!("token={token}");
    let foreign: [&[(&str, &str)]; 4] = [
        &[],
        &[("origin", "https://other.invalid")],
        &[("origin", "null")],
        &[("origin", &server.url), ("sec-fetch-site", "same-site")],
    ];
    for headers in foreign {
        assert_has(&visit(&server, "/auth/login", headers, Some(&form)).text(403), "another site");
    }
    for next in ["https://other.invalid", "//other.invalid", "/%5Cother.invalid", "/%09/other.invalid", ""] {
        assert_eq!(sign_in(&server, &token, next).headers["location"], "/", "{next}");
    }
}

#[test]
fn names_stay_text_under_a_strict_policy() {
    let server = Server::with(&[("CONTEXO_PUBLIC_URL", "https://ctx.invalid")]);
    let token =
        run(server.ctx().args(["admin", "token", "--email", "a@example.com", "--name", "<script>x"]), b"")
            .ok();
    let entered = sign_in(&server, token.trim(), "/");
    assert!(cookie(&entered).starts_with("__Host-ctx_session="));
    assert_has(entered.headers["set-cookie"].to_str().unwrap(), "; Secure");
    for headers in [&[("cookie", cookie(&entered))][..], &[]] {
        let page = visit(&server, "/auth/login?next=/%22%3E%3Cscript%3Ex", headers, None);
        assert_has(page.headers["content-security-policy"].to_str().unwrap(), "default-src 'none'");
        assert_has(&page.text, "&#60;script&#62;x");
        assert_lacks(&page.text, "<script>");
    }
}
