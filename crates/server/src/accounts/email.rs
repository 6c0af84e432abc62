//! The address by which people know a user. The server sends no mail, so only its shape is checked.

use std::fmt;
use std::str::FromStr;

use ctx_pages::text::{clip, inert};

const MAX_EMAIL_BYTES: usize = 254;

#[derive(Debug, Clone)]
pub struct Email(String);

#[derive(Debug, thiserror::Error)]
#[error("{:?} is not an e-mail address; give one like owner@example.com", clip(.0, 80))]
pub struct NotAnEmail(String);

impl Email {
    pub(crate) fn domain(&self) -> &str {
        self.0.rsplit('@').next().unwrap_or_default()
    }

    pub(crate) fn folded(&self) -> String {
        fold_email(&self.0)
    }
}

impl FromStr for Email {
    type Err = NotAnEmail;

    fn from_str(given: &str) -> Result<Email, NotAnEmail> {
        let address = given.trim();
        let has_parts =
            |(name, host): (&str, &str)| !name.is_empty() && !host.is_empty() && !host.contains('@');
        let is_valid = address.len() <= MAX_EMAIL_BYTES
            && address.split_once('@').is_some_and(has_parts)
            && !address.contains(char::is_whitespace)
            && inert(address) == address;
        if is_valid { Ok(Email(address.to_owned())) } else { Err(NotAnEmail(given.to_owned())) }
    }
}

impl fmt::Display for Email {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// Equal for addresses that differ only in ASCII case. Unicode's rules would make the Kelvin sign a `k`,
/// and so give one person's account to the holder of another address.
pub fn fold_email(address: &str) -> String {
    address.to_ascii_lowercase()
}
