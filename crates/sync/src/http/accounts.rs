//! The routes that give, list and revoke tokens.

use super::repo::escaped;
use super::{Result, Server};
use crate::RemoteError;
use crate::wire::{
    Entrance, LoginClaim, LoginOffer, LoginRequest, MintedToken, NewToken, Registered, Registration, Token,
    Tokens,
};

impl Server {
    /// `None` for a server that gives no tokens itself, as Contexo's does not.
    pub fn entrance(&self) -> Result<Option<Entrance>> {
        match self.get("auth") {
            Err(RemoteError::BadToken { .. } | RemoteError::Refused { status: 404, .. }) => Ok(None),
            reply => reply.map(Some),
        }
    }

    pub fn register(&self, request: &Registration) -> Result<Registered> {
        self.post("auth/register", request)
    }

    pub fn start_login(&self, request: &LoginRequest) -> Result<LoginOffer> {
        self.post("auth/logins", request)
    }

    /// `None` until the person has approved this terminal.
    pub fn claim_login(&self, offer: &LoginOffer) -> Result<Option<MintedToken>> {
        let claim = LoginClaim { secret: offer.secret.clone() };
        let body = self.checked(self.post_unchecked("auth/logins/claim", &claim)?)?;
        (!body.is_empty()).then(|| self.parse(&body)).transpose()
    }

    pub fn mint_token(&self, wanted: &NewToken) -> Result<MintedToken> {
        self.post("pats", wanted)
    }

    pub fn tokens(&self) -> Result<Vec<Token>> {
        Ok(self.get::<Tokens>("pats")?.pats)
    }

    /// The tokens that stem from it end too, but for the one in use, unless `keep_minted`.
    pub fn revoke_token(&self, id: &str, keep_minted: bool) -> Result<()> {
        self.delete(&format!("pats/{}?keep_minted={keep_minted}", escaped(id)))
    }
}
