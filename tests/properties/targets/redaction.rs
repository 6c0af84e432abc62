//! Any text, on its way to the disk.

use ctx_agents::transcript::strip_injected;
use ctx_redact::{redact, redact_keeping_lines, redact_prefix};

use super::{assert_redacted, texts};

pub fn seeds() -> Vec<Vec<u8>> {
    let random = "q7Zp2Lx9Vb4Nc8Rt1Yw6Hs3Jd5Kf0GmAeUiO";
    let seeds = [
        "DB_PASSWORD=hunter2 psql --password swordfish; mysql -u bob -pswordfish",
        "curl -u bob:hunter2 -H 'Authorization: Bearer @' -H \"Cookie: sid=@; a=b\"",
        "https://bob:hunter2%40h.test/a?token=@&b=c machine h login u password hunter2",
        "{\"api_key\": \"@\", \"name\": \"secret\", \"value\": \"${X}\"} the password is hunter2",
        "-----BEGIN RSA PRIVATE KEY-----\n@@\\n@\n-----END RSA PRIVATE KEY-----",
        "ghp_@ sk-ant-api03-@@ xoxb-1234567890-@ eyJ@.eyJ@.@ [REDACTED:key] <password>hunter2</password>",
        "a <ctx-brief>\nb &lt;ctx-page&gt;c&lt;/ctx-page&gt;</ctx-brief> `<PUSH_PAUSED>` d",
    ];
    seeds.map(|seed| seed.replace('@', random).replace("%40", "@").into_bytes()).into()
}

pub fn check(input: &[u8]) {
    let [text] = texts(input);
    let whole = redact(&text);
    assert_redacted(&whole);
    assert_eq!(redact_keeping_lines(&text).matches('\n').count(), text.matches('\n').count());
    let wanted = text.len() / 2;
    let start = redact_prefix(&text, wanted);
    assert!(whole.starts_with(&*start) && start.len() >= wanted.min(whole.len()), "{start:?} of {whole:?}");

    let mut letters = text.chars();
    assert!(strip_injected(&text).chars().all(|kept| letters.any(|letter| letter == kept)));
}
