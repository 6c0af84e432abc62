//! The flags of `ctx serve` that concern accounts and the model.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::value_parser;
use ctx_server::{Model, ModelSettings, Provider, Settings};
use ctx_sync::ServerUrl;

// URLs are parsed here and not by clap, whose errors would repeat a password in one.
#[derive(clap::Args)]
#[command(next_help_heading = "Accounts")]
pub struct Flags {
    /// Where browsers reach this server, such as https://ctx.example.com
    #[arg(long, env = "CONTEXO_PUBLIC_URL", value_name = "URL")]
    public_url: Option<String>,
    /// Sign people in through this OpenID Connect provider; the secret goes in CONTEXO_OIDC_CLIENT_SECRET
    #[arg(long, env = "CONTEXO_OIDC_ISSUER", value_name = "URL")]
    oidc_issuer: Option<String>,
    /// The client that is registered there, with the redirect PUBLIC-URL/auth/callback
    #[arg(long, env = "CONTEXO_OIDC_CLIENT_ID", value_name = "ID")]
    oidc_client_id: Option<String>,
    /// Take an address as verified when the provider does not say either way
    #[arg(long, env = "CONTEXO_OIDC_TRUST_EMAIL", value_parser = clap::builder::BoolishValueParser::new())]
    oidc_trust_email: bool,
    /// Give an account, without an invite, to verified addresses at these domains
    #[arg(long, env = "CONTEXO_ALLOWED_DOMAINS", value_name = "A,B", value_delimiter = ',')]
    allowed_domains: Vec<String>,
    /// The longest life of a token that users get themselves [default: 90 with a provider, else 365]
    #[arg(long, env = "CONTEXO_TOKEN_DAYS", value_name = "DAYS", value_parser = value_parser!(u32).range(1..=3650))]
    token_days: Option<u32>,
    /// How many repos one user may create [default: any number]
    #[arg(long, env = "CONTEXO_MAX_REPOS_PER_USER", value_name = "N")]
    max_repos_per_user: Option<u32>,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model for `ctx push --fallback-server`")]
struct ModelFlags {
    /// An OpenAI-compatible endpoint, such as http://127.0.0.1:8081/v1; a key goes in CONTEXO_MODEL_API_KEY
    #[arg(long, env = "CONTEXO_MODEL_URL", value_name = "URL")]
    model_url: Option<String>,
    /// The model to ask there
    #[arg(long, env = "CONTEXO_MODEL", value_name = "NAME")]
    model: Option<String>,
    /// How much of a session the model is shown
    #[arg(long, env = "CONTEXO_MODEL_INPUT_BYTES", value_name = "N", default_value_t = 48_000, value_parser = value_parser!(u32).range(1000..))]
    model_input_bytes: u32,
    /// How much it may write
    #[arg(long, env = "CONTEXO_MODEL_OUTPUT_TOKENS", value_name = "N", default_value_t = 4000, value_parser = value_parser!(u32).range(1..))]
    model_output_tokens: u32,
    /// How long to wait for it
    #[arg(long, env = "CONTEXO_MODEL_TIMEOUT", value_name = "SECONDS", default_value_t = 180, value_parser = value_parser!(u64).range(1..=540))]
    model_timeout: u64,
    /// How often each user may call it in 24 hours; 0 means no limit
    #[arg(long, env = "CONTEXO_MODEL_CALLS_PER_DAY", value_name = "N", default_value_t = 50)]
    model_calls_per_day: u32,
}

impl Flags {
    /// For a server that listens on `address`.
    pub fn settings(self, address: SocketAddr) -> Result<Settings> {
        let public_url = url(self.public_url, "--public-url")?;
        let (issuer, client_id) = (url(self.oidc_issuer, "--oidc-issuer")?, given(self.oidc_client_id));
        let domains =
            self.allowed_domains.iter().map(|domain| domain.trim().trim_start_matches('@').to_owned());
        let allowed_domains: Vec<_> = domains.filter(|domain| !domain.is_empty()).collect();
        ensure!(
            issuer.is_some() == client_id.is_some(),
            "--oidc-issuer and --oidc-client-id go together; give both"
        );
        ensure!(
            !allowed_domains.iter().any(|domain| domain.contains(['*', '@', '/', ' ', ';'])),
            "--allowed-domains takes whole domains between commas, such as example.com,eng.example.com"
        );
        ensure!(
            issuer.is_some() || allowed_domains.is_empty(),
            "--allowed-domains needs --oidc-issuer, since only a provider can verify an address"
        );
        ensure!(
            !issuer.as_ref().is_some_and(ServerUrl::is_cleartext),
            "--oidc-issuer is plain HTTP, so anyone on the network could sign in as anyone; use https://"
        );
        ensure!(
            issuer.is_none() || public_url.is_some() || address.ip().is_loopback(),
            "the provider must be told where to send browsers back to; give --public-url"
        );
        ensure!(
            public_url.as_ref().is_none_or(|url| url.to_string().matches('/').count() == 2),
            "--public-url must have no path; give the server a host name of its own"
        );
        let provider = issuer.zip(client_id).map(|(issuer, client_id)| Provider {
            issuer,
            client_id,
            client_secret: secret("CONTEXO_OIDC_CLIENT_SECRET"),
            trusts_email: self.oidc_trust_email,
        });
        let usual = Settings::new(address, provider);
        Ok(Settings {
            public_url: public_url.unwrap_or(usual.public_url),
            allowed_domains,
            token_days: self.token_days.unwrap_or(usual.token_days),
            max_repos_per_user: self.max_repos_per_user,
            model: self.model.model()?,
            provider: usual.provider,
        })
    }
}

impl ModelFlags {
    fn model(self) -> Result<Option<Model>> {
        let (url, name) = (url(self.model_url, "--model-url")?, given(self.model));
        ensure!(url.is_some() == name.is_some(), "--model-url and --model go together; give both");
        Ok(url.zip(name).map(|(url, name)| {
            Model::new(ModelSettings {
                url,
                name,
                api_key: secret("CONTEXO_MODEL_API_KEY"),
                input_bytes: self.model_input_bytes as usize,
                output_tokens: self.model_output_tokens,
                deadline: Duration::from_secs(self.model_timeout),
                calls_per_day: self.model_calls_per_day,
            })
        }))
    }
}

/// Service managers pass on a variable that is not set as an empty one.
fn given(value: Option<String>) -> Option<String> {
    value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Secrets have no flag, since other users can read a command line.
fn secret(variable: &str) -> Option<String> {
    given(std::env::var(variable).ok())
}

fn url(value: Option<String>, flag: &str) -> Result<Option<ServerUrl>> {
    let problem =
        || format!("{flag} must start with https:// or http://, and have no user name, password or query");
    given(value).map(|text| text.parse().ok().with_context(problem)).transpose()
}
