//! Reads which hooks the user has approved in Codex.
//!
//! Its config keeps a hash of each approved hook under a key made of the hook's file, event and position.

use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};
use toml_edit::Item;

use crate::wiring::Syntax;
use crate::wiring::approval::{Approval, Evidence};
use crate::wiring::document::toml;
use crate::wiring::hooks::{Handler, Hook};

/// The timeout that goes into the hash of a hook that has none.
const DEFAULT_TIMEOUT_SECONDS: u32 = 600;

pub fn approval(evidence: &Evidence, hook: &Hook) -> Approval {
    let config = (evidence.open)(&evidence.places.folder.join(super::codex::CONFIG), Syntax::Toml);
    let state = config.and_then(|config| toml::get(&config, &["hooks", "state"]).ok()?);
    // Codex may have reached the file by another path.
    decision(state.as_ref(), hook, |file| (evidence.is_same)(file, &evidence.site.file))
}

fn decision(state: Option<&Item>, hook: &Hook, is_its_file: impl Fn(&Path) -> bool) -> Approval {
    let place = format!(":{}:{}:{}", snake_case(&hook.event), hook.group, hook.index.unwrap_or_default());
    let entries = state.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter());
    let own =
        entries.filter(|(key, _)| key.strip_suffix(&place).is_some_and(|file| is_its_file(file.as_ref())));
    let Some((_, entry)) = own.last() else { return Approval::NotApproved };
    match entry.get("trusted_hash").and_then(Item::as_str) {
        _ if entry.get("enabled").and_then(Item::as_bool) == Some(false) => Approval::Disabled,
        Some(approved) if approved == hash(hook) => Approval::Approved,
        Some(_) => Approval::Changed,
        None => Approval::NotApproved,
    }
}

/// SHA-256 of the hook as compact JSON with sorted keys.
fn hash(hook: &Hook) -> String {
    let timeout = hook.handler.timeout.clone().or(Some(DEFAULT_TIMEOUT_SECONDS.into()));
    let mut handler = json!(Handler { timeout, ..hook.handler.clone() });
    handler["type"] = "command".into();
    let mut identity = json!({"event_name": snake_case(&hook.event), "hooks": [handler]});
    // Codex ignores the matcher of the two events that have nothing to match.
    if let Some(matcher) =
        hook.matcher.as_ref().filter(|_| !matches!(&*hook.event, "UserPromptSubmit" | "Stop"))
    {
        identity["matcher"] = matcher.as_str().into();
    }
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}

fn snake_case(event: &str) -> String {
    let mut snake = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agent;
    use crate::wiring::{Document, Profile, Reach, Site, hooks};

    /// As Codex 0.177.4 hashes the two hooks below.
    const PROMPT: &str = "sha256:0aef4223cd55d438f01a73131be993a3d2d6f3aca269e9b674a0281f359369ba";
    const STOP: &str = "sha256:5db3482c538643cd89f218d4eecf76fbb75258aa682781678f53e10d398c814f";
    const HOOKS: &str = r#"{"hooks": {
        "UserPromptSubmit": [{"hooks": [{"command": "ctx capture turn --agent codex", "timeout": 10}]}],
        "Stop": [{"hooks": []}, {"matcher": "", "hooks": [{"command": "ctx capture turn --agent codex"}]}]}}"#;

    #[test]
    fn an_approval_is_for_one_file_position_and_content() {
        use Approval::*;
        // Columns: key, hash, further settings, the state of each hook.
        let cases = [
            ("C:/h.json:user_prompt_submit:0:0", PROMPT, "", [Approved, NotApproved]),
            ("C:/h.json:stop:1:0", STOP, "", [NotApproved, Approved]),
            ("C:/h.json:stop:1:0", PROMPT, "", [NotApproved, Changed]),
            ("C:/h.json:stop:1:0", STOP, "enabled = false", [NotApproved, Disabled]),
            ("C:/h.json:stop:0:0", STOP, "", [NotApproved, NotApproved]),
            ("C:/other.json:stop:1:0", STOP, "", [NotApproved, NotApproved]),
        ];
        let site = Site::hooks(Reach::User, "C:/h.json".into(), Syntax::Json);
        let hooks = hooks::list(&Document::of(HOOKS), &site, &Profile::of(Agent::Codex).hooks).unwrap();
        for (key, hash, more, expected) in cases {
            let config = Document::of(&format!("[hooks.state.'{key}']\ntrusted_hash = '{hash}'\n{more}"));
            let state = toml::get(&config, &["hooks", "state"]).unwrap();
            let of = |hook| decision(state.as_ref(), hook, |file| file == site.file);
            assert_eq!([of(&hooks[0]), of(&hooks[1])], expected, "{key} {more}");
        }
    }
}
