//! The OpenID Connect provider: discovery, and the authorization code flow with PKCE.
//!
//! Its description and keys are fetched for each sign-in. That is rare enough, and so a provider
//! that is down at start-up, or that changes its keys, needs no care.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ctx_sync::ServerUrl;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use crate::accounts::Identity;
use crate::error::Refusal;
use crate::upstream::{Failure, Upstream};
use crate::{Error, Result};

const DEADLINE: Duration = Duration::from_secs(10);

/// Has no `Debug`, because of the secret.
pub struct Provider {
    pub issuer: ServerUrl,
    pub client_id: String,
    /// `None` for a public client, which PKCE alone protects.
    pub client_secret: Option<String>,
    /// Take every address as verified, for a provider that manages addresses itself and does not say so.
    pub trusts_email: bool,
}

/// What ties the provider's answer to the sign-in that asked for it.
pub struct Proof {
    pub nonce: String,
    pub verifier: String,
}

#[derive(Deserialize)]
struct Description {
    issuer: String,
    authorization_endpoint: Url,
    token_endpoint: Url,
    jwks_uri: Url,
    userinfo_endpoint: Option<Url>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Grant {
    id_token: String,
    access_token: String,
}

/// Loose, so that one key of an unknown kind does not hide the others.
#[derive(Deserialize)]
struct Keys {
    keys: Vec<Value>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    nonce: Option<String>,
    /// One audience, or a list.
    #[serde(default)]
    aud: Value,
    azp: Option<String>,
    email: Option<String>,
    /// Amazon Cognito writes it as a string.
    #[serde(default)]
    email_verified: Value,
    name: Option<String>,
}

impl Provider {
    /// Where to send the browser.
    pub(super) fn authorization_url(&self, callback: &str, state: &str, proof: &Proof) -> Result<String> {
        let mut url = self.describe()?.authorization_endpoint;
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("scope", "openid email profile"),
            ("client_id", &self.client_id),
            ("redirect_uri", callback),
            ("state", state),
            ("nonce", &proof.nonce),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&proof.verifier))),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url.into())
    }

    /// Who the provider says has signed in.
    pub(super) fn identify(&self, callback: &str, code: &str, proof: &Proof) -> Result<Identity> {
        let description = self.describe()?;
        let grant = self.redeem(&description, callback, code, proof)?;
        let keys: Keys = self.upstream().get(description.jwks_uri.as_str(), None)?;
        let mut claims = self.verify(&grant.id_token, &description.issuer, keys, proof)?;
        // With a code, the specification puts the address here. Many providers put it in the token too, and
        // Okta does so without saying whether it is verified.
        let is_thin = claims.email.is_none() || (claims.email_verified.is_null() && !self.trusts_email);
        if let Some(endpoint) = description.userinfo_endpoint.filter(|_| is_thin) {
            let bearer = format!("Bearer {}", grant.access_token);
            let info: Claims = self.upstream().get(endpoint.as_str(), Some(&bearer))?;
            if info.sub != claims.sub {
                return Err(fault("described another person than the one who signed in"));
            }
            claims.name = info.name.or(claims.name);
            if info.email.is_some() {
                (claims.email, claims.email_verified) = (info.email, info.email_verified);
            }
        }
        let is_verified = match claims.email_verified {
            Value::Null => self.trusts_email,
            said => said == true || said == "true",
        };
        Ok(Identity {
            issuer: description.issuer,
            subject: claims.sub,
            email: claims.email.and_then(|address| address.parse().ok()),
            is_verified,
            name: claims.name,
        })
    }

    fn describe(&self) -> Result<Description> {
        let url = format!("{}/.well-known/openid-configuration", self.issuer);
        let found: Description = self.upstream().get(&url, None)?;
        if found.issuer.parse::<ServerUrl>().ok().is_none_or(|own| own.to_string() != self.issuer.to_string())
        {
            return Err(fault(format_args!("calls itself {}, and --oidc-issuer must be that", found.issuer)));
        }
        let endpoints = [&found.authorization_endpoint, &found.token_endpoint, &found.jwks_uri];
        let is_safe = |url: &Url| {
            url.origin().ascii_serialization().parse::<ServerUrl>().is_ok_and(|origin| !origin.is_cleartext())
        };
        if !endpoints.into_iter().chain(&found.userinfo_endpoint).all(is_safe) {
            return Err(fault("has an endpoint that is not HTTPS"));
        }
        Ok(found)
    }

    fn redeem(&self, description: &Description, callback: &str, code: &str, proof: &Proof) -> Result<Grant> {
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs([
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", callback),
            ("code_verifier", &proof.verifier),
        ]);
        let methods = description.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic =
            methods.is_none_or(|methods| methods.iter().any(|one| one == "client_secret_basic"));
        let authorization = self.client_secret.as_ref().filter(|_| takes_basic).map(|secret| {
            let [id, secret] = [&self.client_id, secret]
                .map(|part| form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>());
            format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")))
        });
        if authorization.is_none() {
            form.append_pair("client_id", &self.client_id);
            form.extend_pairs(self.client_secret.iter().map(|secret| ("client_secret", secret)));
        }
        let (url, kind) = (description.token_endpoint.as_str(), "application/x-www-form-urlencoded");
        Ok(self.upstream().post(url, authorization.as_deref(), kind, form.finish())?)
    }

    fn verify(&self, token: &str, issuer: &str, keys: Keys, proof: &Proof) -> Result<Claims> {
        let invalid = |cause: &dyn std::fmt::Display| {
            fault(format_args!("gave an ID token that is not valid ({cause})"))
        };
        let header = jsonwebtoken::decode_header(token).map_err(|cause| invalid(&cause))?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[issuer]);
        validation.set_audience(&[&self.client_id]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.validate_nbf = true;
        let candidates = (keys.keys.into_iter())
            .filter_map(|key| serde_json::from_value::<Jwk>(key).ok())
            .filter(|key| header.kid.is_none() || key.common.key_id == header.kid)
            .filter_map(|key| DecodingKey::from_jwk(&key).ok())
            .filter(|key| key.family() != AlgorithmFamily::Hmac);
        let outcome =
            candidates.map(|key| jsonwebtoken::decode::<Claims>(token, &key, &validation)).reduce(Result::or);
        let outcome = outcome.ok_or_else(|| invalid(&"none of its public keys signed it"))?;
        let claims = outcome.map_err(|cause| invalid(&cause))?.claims;
        // A token that other clients would accept too must say that it was issued to this one.
        let is_shared =
            claims.aud.as_array().is_some_and(|all| all.iter().any(|one| *one != *self.client_id));
        let is_ours = claims.azp.as_ref().map_or(!is_shared, |party| *party == self.client_id);
        if claims.nonce.as_ref() != Some(&proof.nonce) || !is_ours || claims.sub.is_empty() {
            return Err(invalid(&"it belongs to another sign-in"));
        }
        Ok(claims)
    }

    fn upstream(&self) -> Upstream {
        Upstream::new(&self.issuer, DEADLINE)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        fault(failure)
    }
}

fn fault(what: impl ToString) -> Error {
    let refusal = Refusal::Provider(what.to_string());
    tracing::warn!("{}", crate::line::bounded(&refusal.to_string(), crate::line::MAX_MESSAGE_BYTES));
    refusal.into()
}
