//! What the operator has chosen about accounts and the model. Every replica is given the same.

use std::net::{Ipv4Addr, SocketAddr};

use ctx_sync::ServerUrl;

use crate::accounts::{Email, USUAL_TOKEN_DAYS};
use crate::distill::Model;
use crate::sign_in::Provider;

pub struct Settings {
    /// Where browsers reach the server.
    pub public_url: ServerUrl,
    pub provider: Option<Provider>,
    /// A verified address at one of these gets an account without an invite.
    pub allowed_domains: Vec<String>,
    /// The longest life of a token that a user gets for themselves.
    pub token_days: u32,
    /// How many repos one user may create.
    pub max_repos_per_user: Option<u32>,
    pub model: Option<Model>,
}

impl Settings {
    /// The defaults for a server on this machine's `address`.
    pub fn new(address: SocketAddr, provider: Option<Provider>) -> Settings {
        let host = if address.ip().is_loopback() { address.ip() } else { Ipv4Addr::LOCALHOST.into() };
        Settings {
            public_url: format!("http://{}", SocketAddr::new(host, address.port()))
                .parse()
                .expect("a loopback URL"),
            // Without a provider, someone whose token lapses has to ask the operator.
            token_days: if provider.is_some() { 90 } else { USUAL_TOKEN_DAYS },
            provider,
            allowed_domains: Vec::new(),
            max_repos_per_user: None,
            model: None,
        }
    }

    pub(crate) fn allows(&self, email: &Email) -> bool {
        self.allowed_domains.iter().any(|allowed| allowed.eq_ignore_ascii_case(email.domain()))
    }
}
