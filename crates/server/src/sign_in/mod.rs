//! Signing in through the provider. Every step leaves its state in the database, so any replica can take the next.

pub mod browser;
mod provider;
pub mod terminal;

pub use provider::Provider;

use crate::error::Refusal;
use crate::{Result, Settings};

/// How long a person has to finish signing in.
pub const PATIENCE_SECONDS: i64 = 15 * 60;

fn provider(settings: &Settings) -> Result<&Provider> {
    Ok(settings.provider.as_ref().ok_or(Refusal::NoProvider)?)
}
