//! `ctx.toml`, in which a repository names its team's remote.
//!
//! The file is only ever an offer. Syncing reads the person's own settings, which the offer enters
//! when they agree, so neither a new file nor a changed one can send anything anywhere.

use std::fs;
use std::path::{Path, PathBuf};

use ctx_git_remote::GitAddress;
use ctx_pages::retype;
use ctx_pages::text::{decode, encode_like};
use ctx_store::files::{self, if_present};
use ctx_store::{Checkout, Config, IoContext};
use toml_edit::{DocumentMut, Item, Value, value};

use crate::account::own_config;
use crate::remote::{Address, Candidate, Choice};
use crate::{Error, Project, Result};

const NAME: &str = "ctx.toml";
const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 16 * 1024;
const HEADING: &str =
    "# Where this project's ctx pages sync. `ctx init` shows it, and asks before using it.\n";

impl Project {
    /// What `ctx.toml` names in the working tree that holds `folder`.
    pub fn team_remote(&self, folder: &Path) -> Result<Option<Candidate>> {
        let file = self.team_file(folder);
        let Some(document) = load(&file)? else { return Ok(None) };
        self.read_offer(&document, &file).map(Some)
    }

    /// The same, unless it is in use, or the person has chosen another since it last changed.
    pub fn offered_remote(&self, folder: &Path) -> Result<Option<Candidate>> {
        let Some(offer) = self.team_remote(folder)? else { return Ok(None) };
        let Config { server_url, repo_id, .. } = Config::load(&self.layout)?;
        let is_in_use = server_url == Some(offer.address.to_string())
            && offer.repo.as_ref().is_none_or(|repo| repo_id.as_deref() == Some(repo.as_str()));
        let choice = self.memory().ok().and_then(|memory| memory.fact::<Choice>().ok()?);
        let is_answered =
            server_url.is_some() && choice.is_some_and(|choice| choice.offered == Some(offer.to_string()));
        Ok((!is_in_use && !is_answered).then_some(offer))
    }

    pub fn is_offered_remote(&self) -> bool {
        self.has_team_file() && self.offered_remote(self.layout.root()).is_ok_and(|offer| offer.is_some())
    }

    pub(crate) fn has_team_file(&self) -> bool {
        self.layout.root().join(NAME).is_file()
    }

    /// Writes the project's remote into `ctx.toml`, keeping whatever else is there.
    pub fn share_remote(&self, folder: &Path) -> Result<PathBuf> {
        let Config { server_url, repo_id, .. } = own_config(&self.layout)?;
        let url = server_url.ok_or(Error::NotConfigured("no server is set"))?;
        if repo_id.is_none() && !GitAddress::is_meant_by(&url) {
            return Err(Error::NotConfigured("no repo is set"));
        }
        let file = self.team_file(folder);
        let existing = load(&file)?;
        let heading = if existing.is_some() { "" } else { HEADING };
        let mut document = existing.unwrap_or_default();
        let [version, remote, repo] = ["version", "remote", "repo"].map(|key| as_typed(&document, key));
        document.entry(&version).or_insert(value(FORMAT));
        set(&mut document[&remote], url);
        match repo_id {
            Some(id) => set(&mut document[&repo], id),
            None => drop(document.remove(&repo)),
        }
        self.read_offer(&document, &file)?;
        // Created first, the file gets the mode of any other in the checkout.
        fs::OpenOptions::new().create(true).append(true).open(&file).during("write", &file)?;
        let saved = files::read(&file)?.unwrap_or_default();
        let text = retype::like(&decode(&saved).0, &format!("{heading}{document}"));
        files::write(&file, &encode_like(&saved, &text))?;
        Ok(file)
    }

    fn team_file(&self, folder: &Path) -> PathBuf {
        self.workplace(folder).root.join(NAME)
    }

    fn read_offer(&self, document: &DocumentMut, file: &Path) -> Result<Candidate> {
        let text = |key: &str| match document.get(&as_typed(document, key)).map(|item| item.as_str()) {
            Some(None) => Err(unusable(file, format!("`{key}` must be text in quotes"))),
            found => Ok(found.flatten().map(str::trim).filter(|text| !text.is_empty())),
        };
        let remote =
            text("remote")?.ok_or_else(|| unusable(file, "it needs a line such as remote = \"URL\""))?;
        if GitAddress::has_credentials(remote) {
            return Err(unusable(file, "its remote has credentials in it; take them out, and revoke them"));
        }
        let folder = files::folder_of(file);
        let mut offer = self.candidate(remote, folder).map_err(|error| unusable(file, error))?;
        offer.repo = text("repo")?.map(str::parse).transpose().map_err(|error| unusable(file, error))?;
        let is_inside = |path: &Path| {
            let checkouts = [self.checkout(), self.workplace(folder).checkout].into_iter().flatten();
            path.starts_with(folder) || checkouts.into_iter().any(|checkout| path.starts_with(checkout.top))
        };
        match &offer.address {
            Address::Git(GitAddress::Helper(_)) => {
                Err(unusable(file, "its remote names a program to run; only `ctx remote set` may do that"))
            }
            // A repository that came with the clone would bring its own hooks.
            Address::Git(GitAddress::Folder(path)) if is_inside(path) => {
                Err(unusable(file, "its remote is a folder inside the checkout"))
            }
            _ => Ok(offer),
        }
    }
}

fn load(file: &Path) -> Result<Option<DocumentMut>> {
    let Some(metadata) = if_present(fs::symlink_metadata(file)).during("read", file)? else {
        return Ok(None);
    };
    let metadata = if is_linked_inside(file) { fs::metadata(file).during("read", file)? } else { metadata };
    if !metadata.is_file() || metadata.len() > MAX_BYTES {
        let rule = "it must be a plain file of at most 16 KiB, or a link to a .toml file in the checkout";
        return Err(unusable(file, rule));
    }
    let bytes = files::read(file)?.unwrap_or_default();
    let (text, is_malformed) = decode(&bytes);
    if is_malformed {
        return Err(unusable(file, "it is not UTF-8 or UTF-16 text; save it as UTF-8"));
    }
    // The parser's own message quotes the line, which may hold a password.
    let document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        unusable(file, format!("line {} is not valid TOML", before.matches('\n').count() + 1))
    })?;
    match document.get(&as_typed(&document, "version")).map_or(Some(FORMAT), |version| version.as_integer()) {
        Some(..=FORMAT) => Ok(Some(document)),
        Some(_) => Err(unusable(file, "a newer ctx wrote it; upgrade ctx to read it")),
        None => Err(unusable(file, "`version` must be a number, without quotes")),
    }
}

/// A link that came with a clone could lead anywhere.
fn is_linked_inside(file: &Path) -> bool {
    let folder = files::folder_of(file);
    let top = Checkout::around(folder).map_or(folder.to_owned(), |checkout| checkout.top);
    dunce::canonicalize(file).is_ok_and(|it| it.starts_with(top) && it.extension() == Some("toml".as_ref()))
}

/// One of our keys as the file spells it, which may be with capitals.
fn as_typed(document: &DocumentMut, key: &str) -> String {
    let typed = document.iter().map(|(typed, _)| typed).filter(|typed| typed.eq_ignore_ascii_case(key));
    typed.max().unwrap_or(key).to_owned()
}

/// Keeps a comment on the value's line.
fn set(item: &mut Item, text: String) {
    let mut new = Value::from(text);
    *new.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
    *item = value(new);
}

fn unusable(file: &Path, cause: impl ToString) -> Error {
    Error::TeamFile { path: file.to_owned(), cause: cause.to_string() }
}
