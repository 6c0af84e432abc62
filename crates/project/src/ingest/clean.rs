//! Makes reported text fit to store. Everything that reaches the memory comes through here.

use ctx_agents::transcript::strip_injected;
use ctx_pages::ContentHash;
use ctx_pages::text::{inert, one_line};
use ctx_redact::redact;

use super::{Digest, Harness};

/// Invisible characters go first: one inside a secret would hide it from the rules, though not from a reader.
pub fn text(text: &str) -> String {
    redact(inert(text).trim()).into_owned()
}

pub fn line(line: &str) -> String {
    text(&one_line(&text(line)))
}

pub fn transcript(transcript: &str) -> String {
    text(&strip_injected(transcript))
}

/// Redacting would make two ids that look like secrets one, so such an id is hashed instead.
pub fn id(id: &str) -> String {
    let id = one_line(&inert(id));
    if ctx_redact::find(&id).is_empty() { id } else { hashed_id(&id) }
}

pub fn hashed_id(content: &str) -> String {
    format!("sha-{:016x}", u128::from_be_bytes(ContentHash::of(content).0) >> 64)
}

pub fn harness(harness: &Harness) -> String {
    let name = harness.to_string();
    if ctx_redact::find(&name).is_empty() { name } else { "custom:redacted".to_owned() }
}

pub fn digest(digest: &mut Digest) {
    let lists =
        [&mut digest.key_decisions, &mut digest.files_touched, &mut digest.open_items, &mut digest.gotchas];
    let artifacts =
        digest.artifacts.iter_mut().flat_map(|artifact| [&mut artifact.reference, &mut artifact.role]);
    let prose = [Some(&mut digest.summary), digest.state.as_mut(), digest.suggested_first_prompt.as_mut()];
    for field in lists.into_iter().flatten().chain(artifacts).chain(prose.into_iter().flatten()) {
        *field = text(field);
    }
}
