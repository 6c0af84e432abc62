//! Getting a first token. None of these has `Debug`, since each carries a secret.

use serde::{Deserialize, Serialize};

use super::{Joined, MintedToken};

/// How a server lets people in.
#[derive(Serialize, Deserialize)]
pub struct Entrance {
    /// People sign in through an OpenID Connect provider. Otherwise an invite alone makes an account.
    pub provider: bool,
}

/// Asks for an account from an invite.
#[derive(Serialize, Deserialize)]
pub struct Registration {
    pub key: String,
    /// Counts only when the invite names no address.
    pub email: Option<String>,
    pub name: Option<String>,
    #[serde(default)]
    pub label: String,
}

#[derive(Serialize, Deserialize)]
pub struct Registered {
    #[serde(flatten)]
    pub minted: MintedToken,
    #[serde(flatten)]
    pub joined: Joined,
}

/// Begins a terminal's sign-in through the provider.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LoginRequest {
    pub label: String,
    /// The key that gets a newcomer their account.
    pub invite: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct LoginOffer {
    /// The page to open, on any machine.
    pub url: String,
    /// To be typed into that page.
    pub code: String,
    /// For the terminal alone, which claims its token with it.
    pub secret: String,
}

#[derive(Serialize, Deserialize)]
pub struct LoginClaim {
    pub secret: String,
}
