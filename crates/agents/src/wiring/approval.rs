//! Reads which hooks the user has approved in Codex, which skips the others without a word.
//!
//! Its config keeps a hash of each approved hook under a key made of the hook's file, event and
//! position. ctx never writes these: approving is the user's decision.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use toml_edit::Item;

use super::document::toml;
use super::hooks::{Handler, Hook};
use super::{Document, Flaw};

/// The timeout that goes into the hash of a hook that has none.
const DEFAULT_TIMEOUT_SECONDS: u32 = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    Approved,
    NotApproved,
    /// The hook was edited or moved after the user approved it.
    Changed,
    /// The user switched the hook off.
    Disabled,
}

/// The decisions about the hooks of one file, by `event:group:index`.
#[derive(Debug, Default)]
pub struct Approvals(BTreeMap<String, Decision>);

#[derive(Debug)]
struct Decision {
    hash: Option<String>,
    is_enabled: bool,
}

impl Approvals {
    /// `is_our_file` picks the hooks file, which Codex may have reached by another path.
    pub fn read(config: &Document, is_our_file: impl Fn(&Path) -> bool) -> Result<Approvals, Flaw> {
        let state = toml::get(config, &["hooks", "state"])?;
        let entries = state.iter().filter_map(Item::as_table_like).flat_map(|table| table.iter());
        let decisions = entries.filter_map(|(key, entry)| {
            let (end_of_file, _) = key.rmatch_indices(':').nth(2)?;
            let decision = Decision {
                hash: entry.get("trusted_hash").and_then(Item::as_str).map(str::to_owned),
                is_enabled: entry.get("enabled").and_then(Item::as_bool).unwrap_or(true),
            };
            is_our_file(Path::new(&key[..end_of_file])).then(|| (key[end_of_file + 1..].to_owned(), decision))
        });
        Ok(Approvals(decisions.collect()))
    }

    pub fn of(&self, hook: &Hook) -> Approval {
        let key = format!("{}:{}:{}", snake_case(&hook.event), hook.group, hook.index.unwrap_or_default());
        match self.0.get(&key) {
            Some(Decision { is_enabled: false, .. }) => Approval::Disabled,
            Some(Decision { hash: Some(approved), .. }) if *approved == hash(hook) => Approval::Approved,
            Some(Decision { hash: Some(_), .. }) => Approval::Changed,
            _ => Approval::NotApproved,
        }
    }

    /// Whether taking `hook` out of the list would move one of `others` that the user has decided on.
    pub fn depend_on_place_of(&self, hook: &Hook, others: &[Hook]) -> bool {
        let follows = |other: &Hook| other.event == hook.event && other.group > hook.group;
        others.iter().any(|other| follows(other) && self.of(other) != Approval::NotApproved)
    }
}

/// SHA-256 of the hook as compact JSON with sorted keys.
fn hash(hook: &Hook) -> String {
    let timeout = hook.handler.timeout.clone().or(Some(DEFAULT_TIMEOUT_SECONDS.into()));
    let mut handler = json!(Handler { timeout, ..hook.handler.clone() });
    handler["type"] = "command".into();
    let mut identity = json!({"event_name": snake_case(&hook.event), "hooks": [handler]});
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
    use crate::wiring::{Profile, Reach, Site, Syntax, hooks};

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
        let hooks =
            hooks::list(&Document::of(HOOKS), &site, &Profile::of(Agent::Codex).unwrap().hooks).unwrap();
        for (key, hash, more, expected) in cases {
            let config = Document::of(&format!("[hooks.state.'{key}']\ntrusted_hash = '{hash}'\n{more}"));
            let approvals = Approvals::read(&config, |file| file == site.file).unwrap();
            assert_eq!([approvals.of(&hooks[0]), approvals.of(&hooks[1])], expected, "{key} {more}");
        }
    }
}
