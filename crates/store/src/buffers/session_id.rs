//! A session's id, as a name that is safe for a file on any system.

use std::fmt;

use ctx_pages::is_windows_device;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const LONGEST: usize = 128;
const READABLE_PART: usize = 40;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct SessionId(String);

impl SessionId {
    /// Keeps an ordinary id. Any other becomes its letters and digits followed by its hash, which is
    /// itself an ordinary id.
    pub fn new(raw: &str) -> SessionId {
        if is_safe(raw) {
            return SessionId(raw.to_owned());
        }
        let readable: String = raw.chars().filter(char::is_ascii_alphanumeric).take(READABLE_PART).collect();
        SessionId(format!("{readable}_{}", hex::encode(&Sha256::digest(raw)[..16])))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn is_safe(id: &str) -> bool {
    (1..=LONGEST).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
        && !id.starts_with(['.', '-'])
        && !is_windows_device(id)
}

impl From<String> for SessionId {
    fn from(raw: String) -> SessionId {
        SessionId::new(&raw)
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn ordinary_ids_are_unchanged() {
        for id in ["671af091-34ff-4629-9e9c-47d008f224a5", "unknown-20270104", "ses_3Fa.1", "console"] {
            assert_eq!(SessionId::new(id).as_str(), id);
        }
    }

    #[test]
    fn other_ids_become_distinct_safe_names() {
        let (long, longer) = ("x".repeat(300), "x".repeat(301));
        let ids = [
            "", "..", "../a", "/a", "a/b", r"a\b", "a:b", "a\0b", "-a", "NUL", "com1.x", "é", &long, &longer,
        ];
        let names: BTreeSet<_> = ids.map(SessionId::new).into();
        assert_eq!(names.len(), ids.len());
        for name in names {
            assert!(!ids.contains(&name.as_str()) && is_safe(name.as_str()), "{name}");
            assert_eq!(SessionId::new(name.as_str()), name);
        }
        assert_eq!(serde_json::from_str::<SessionId>(r#""../a""#).unwrap(), SessionId::new("../a"));
    }
}
