//! Who gets an account without the operator: someone with an invite, or a verified address at an allowed domain.

use ctx_sync::wire::{Registered, Registration, User};

use super::journal::{self, Happening};
use super::{Account, Email, Grant, days_from_now, mint_token};
use crate::db::{Sql, params};
use crate::error::Refusal;
use crate::repo::InviteKey;
use crate::secret::SecretHash;
use crate::{Result, Settings};

/// A person as the provider describes them. Only the issuer and subject say who they are.
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    pub email: Option<Email>,
    pub is_verified: bool,
    pub name: Option<String>,
}

/// Finds or makes the account of someone who has signed in at the provider.
pub fn admit(
    sql: Sql,
    settings: &Settings,
    identity: &Identity,
    invite: Option<&SecretHash>,
) -> Result<Grant> {
    let known = sql.first(
        "SELECT users.* FROM identities JOIN users ON id = user_id WHERE issuer = ?1 AND subject = ?2",
        params![identity.issuer, identity.subject],
        Account::read,
    )?;
    let user = match known {
        Some(account) if account.is_blocked => return Err(Refusal::Blocked.into()),
        Some(account) => refresh(sql, account, identity)?,
        None => {
            let user = first_sign_in(sql, settings, identity, invite)?;
            sql.run(
                "INSERT INTO identities (issuer, subject, user_id) VALUES (?1, ?2, ?3)",
                params![identity.issuer, identity.subject, user.id],
            )?;
            user
        }
    };
    Ok(Grant { user, horizon: Some(days_from_now(sql, settings.token_days)), parent: None })
}

fn first_sign_in(
    sql: Sql,
    settings: &Settings,
    identity: &Identity,
    invite: Option<&SecretHash>,
) -> Result<User> {
    let (email, name) = (identity.email.as_ref().ok_or(Refusal::NoAddress)?, identity.name.as_deref());
    let holder = Account::with_address(sql, email)?;
    if let Some(account) = holder.filter(|_| identity.is_verified) {
        if account.is_blocked {
            return Err(Refusal::Blocked.into());
        }
        account.vouch(sql)?;
        // Providers give a leaver's address to someone new, who must not inherit the account.
        let linked = "SELECT 1 FROM identities WHERE user_id = ?1 AND issuer = ?2";
        if sql.exists(linked, params![account.user.id, identity.issuer])? {
            return Err(Refusal::OtherSubject(email.clone()).into());
        }
        return account.renamed(sql, name);
    }
    if identity.is_verified && settings.allows(email) {
        return Account::create(sql, email, name, true);
    }
    let uninvited = if identity.is_verified { Refusal::Uninvited } else { Refusal::Unverified };
    let key = InviteKey::find(sql, invite.ok_or_else(|| uninvited(email.clone()))?)?;
    create_invited(sql, &key, email, name, identity.is_verified)
}

/// Follows a change of name, or of verified address, at the provider.
fn refresh(sql: Sql, mut account: Account, identity: &Identity) -> Result<User> {
    if let Some(email) = identity.email.as_ref().filter(|_| identity.is_verified) {
        let holder = Account::with_address(sql, email)?.map(|holder| holder.user.id);
        if holder.is_none() {
            journal::record(sql, &account.user, Happening::ChangeAddress, &account.user.email)?;
            account.user.email = email.to_string();
            sql.run(
                "UPDATE users SET email = ?2, folded_email = ?3 WHERE id = ?1",
                params![account.user.id, account.user.email, email.folded()],
            )?;
        }
        if !account.is_verified && holder.is_none_or(|id| id == account.user.id) {
            account.mark_verified(sql)?;
        }
    }
    account.renamed(sql, identity.name.as_deref())
}

/// Makes an account from an invite alone, on a server that has no provider.
pub fn register(sql: Sql, settings: &Settings, request: &Registration) -> Result<Registered> {
    if settings.provider.is_some() {
        return Err(Refusal::ProviderOnly.into());
    }
    let key = InviteKey::find(sql, &SecretHash::of(&request.key))?;
    let address = key.email.as_ref().or(request.email.as_ref()).ok_or(Refusal::AddressNeeded)?;
    let email = address.parse().map_err(Refusal::malformed)?;
    let user = create_invited(sql, &key, &email, request.name.as_deref(), false)?;
    let grant = Grant { user, horizon: None, parent: None };
    let minted = mint_token(sql, &grant, &request.label, settings.token_days)?;
    Ok(Registered { minted, joined: key.offer() })
}

fn create_invited(
    sql: Sql,
    key: &InviteKey,
    email: &Email,
    name: Option<&str>,
    is_verified: bool,
) -> Result<User> {
    key.require_open_to_newcomers()?;
    if Account::with_address(sql, email)?.is_some() {
        return Err(Refusal::AddressTaken(email.clone()).into());
    }
    let user = Account::create(sql, email, name, is_verified)?;
    key.admit(sql, &user)?;
    Ok(user)
}
