//! Tokens, invite keys and random ids.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// All that the server keeps of a secret. Looking it up by index leaks nothing useful through
/// timing, since nobody can choose a hash.
#[derive(Clone, Copy)]
pub struct SecretHash(pub [u8; 32]);

impl SecretHash {
    pub fn of(secret: &str) -> SecretHash {
        SecretHash(Sha256::digest(secret.trim()).into())
    }
}

pub fn new_secret(prefix: &str) -> Result<String> {
    Ok(format!("{prefix}{}", BASE64_URL_SAFE_NO_PAD.encode(random::<32>()?)))
}

/// The public name of a user, token or invite key.
pub fn new_id() -> Result<String> {
    Ok(hex::encode(random::<8>()?))
}

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::Random)?;
    Ok(bytes)
}
