//! What holds for any text. The inputs are fragments that the detectors react to, joined at random.

#[expect(dead_code, reason = "these tests do not need to know where the secrets are")]
mod samples;

use ctx_redact::{find, redact, redact_prefix};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "password", "DB_PASSWORD=", "password: ", "token", "api_key", "secret", "--password ", " is ", "value",
    "Authorization: ", "Bearer ", "Cookie: ", "sid=", "https://", "bob:", "@", "@tcp(", "curl ", " -u ", "mysql", " -p",
    "machine h login u ", "-----BEGIN ", "PRIVATE KEY-----", "-----END ", "[REDACTED:", "[REDACTED:key]",
    "hunter2", "swordfish", "‹a20›", "‹b64›", "‹h32›", "‹a250›", "xxxx", "...",
    "=", " = ", ":", ": ", " ", " ", "\n", "\\n", "\\", "\"", "\\\"", "'", "`", ";", "; ", ",", "&", "?", "/", "-", ".", "|",
    "(", ")", "[", "]", "<", ">", "${", "}", "é", "密", "🔑",
];

fn texts() -> impl Strategy<Value = String> {
    let fragment = prop_oneof![
        20 => select(FRAGMENTS).prop_map(str::to_owned),
        2 => select(samples::VENDOR_TOKENS).prop_map(|(_, template)| template.to_owned()),
        1 => "[ -~]{1,3}",
    ];
    (prop::collection::vec(fragment, 0..24), any::<u64>()).prop_map(|(parts, seed)| {
        samples::assemble(&parts.concat(), &mut fastrand::Rng::with_seed(seed)).text
    })
}

proptest! {
    // `PROPTEST_CASES` raises the number of cases.
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn redaction_replaces_exactly_the_findings(text in texts()) {
        let mut expected = String::new();
        let mut copied = 0;
        for finding in find(&text) {
            prop_assert!(copied <= finding.range.start && !finding.range.is_empty());
            // Slicing panics off a character boundary.
            expected += &format!("{}[REDACTED:{}]", &text[copied..finding.range.start], finding.kind);
            copied = finding.range.end;
        }
        prop_assert_eq!(redact(&text), expected + &text[copied..]);
    }

    #[test]
    fn redacted_text_has_no_findings(text in texts()) {
        let redacted = redact(&text);
        prop_assert_eq!(find(&redacted), [], "in {:?}", redacted);
    }

    #[test]
    fn a_prefix_is_the_start_of_the_whole(text in texts(), wanted in 0..400_usize) {
        let (whole, prefix) = (redact(&text), redact_prefix(&text, wanted));
        prop_assert!(whole.starts_with(&*prefix), "{prefix:?} does not start {whole:?}");
        prop_assert!(prefix.len() >= wanted.min(whole.len()));
    }
}

#[test]
fn redaction_does_not_uncover_a_finding() {
    // In each, a marker changes what a detector sees after a value that it refused.
    for template in [
        "curl -u LTAI‹a20›",
        "Cookie: ‹a25›|ctxp_‹a43›",
        "Cookie: ‹a20›'ghp_‹a36›",
        "DB_PASSWORD='first ops_eyJ‹b600›",
        "--password swordfish🔑BBDC-‹b44›",
        "https://‹a24›:sk_‹h48›@",
        "1000.‹h32›.‹h32›.ghp_‹a36›",
        "AKIA‹U16›‹d10›:AA‹u33›",
        "SG.‹u22›.‹u43›.pul-‹h40›...more[REDACTED:key]",
    ] {
        let text = samples::assemble(template, &mut fastrand::Rng::with_seed(1)).text;
        assert_eq!(find(&redact(&text)), [], "{template}");
    }
}
