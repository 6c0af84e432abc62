//! Finds what there is to import. Nothing is written at the source.

use std::fs;
use std::path::{Path, PathBuf};

use ctx_git_remote::{Ledger, PagesRef, Variables, read_history};
use ctx_pages::PagePath;
use ctx_sync::wire::RepoId;

use super::ImportError;
use super::contexo::{self, Accounts};

type Result<T> = std::result::Result<T, ImportError>;

#[derive(Default)]
pub struct Source {
    pub(super) repos: Vec<SourceRepo>,
    pub(super) accounts: Accounts,
    pub(super) left_out: Vec<String>,
}

pub(super) struct SourceRepo {
    pub id: RepoId,
    pub history: Ledger,
}

impl Source {
    /// `path` is Contexo's data folder, from which `repo` picks one, or a git repository, which `repo` names.
    pub fn read(path: &Path, repo: Option<&RepoId>, variables: &Variables) -> Result<Source> {
        let path = &dunce::canonicalize(path).map_err(|error| unreadable(path, error))?;
        match git_dir(path) {
            Some(git_dir) if !path.join(contexo::DATABASE).exists() => {
                Source::one(path, &git_dir, repo, variables)
            }
            _ => Source::data_folder(path, repo, variables),
        }
    }

    fn one(path: &Path, git_dir: &Path, repo: Option<&RepoId>, variables: &Variables) -> Result<Source> {
        let (own, usual) = (PagesRef::of(repo), PagesRef::of(None));
        let history = read_history(git_dir, &[own.as_str(), usual.as_str(), "HEAD"], variables);
        let history = history.map_err(|error| unreadable(path, error))?;
        let mut changes = history.entries().iter().flat_map(|entry| &entry.changes);
        if !changes.any(|change| change.path.parse::<PagePath>().is_ok()) {
            return Err(ImportError::NothingThere(path.to_owned()));
        }
        let id = repo.cloned().or_else(|| name_of(path).trim_end_matches(".git").parse().ok());
        let id = id.ok_or_else(|| ImportError::BadName(path.to_owned()))?;
        Ok(Source { repos: vec![SourceRepo { id, history }], ..Source::default() })
    }

    fn data_folder(path: &Path, wanted: Option<&RepoId>, variables: &Variables) -> Result<Source> {
        let accounts =
            Accounts::read(path).map_err(|error| unreadable(&path.join(contexo::DATABASE), error))?;
        let mut source = Source { accounts, ..Source::default() };
        let listed = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut folders: Vec<PathBuf> = listed.map_err(|error| unreadable(path, error))?;
        folders.sort();
        for folder in folders.iter().filter(|folder| folder.is_dir() && !folder.ends_with("lost+found")) {
            let git_dir = folder.join(".git");
            // A folder that cannot be entered may be a repo, and must not be passed over.
            if !git_dir.try_exists().map_err(|error| unreadable(folder, error))? {
                continue;
            }
            let name = name_of(folder);
            if wanted.is_some_and(|wanted| contexo::folder_of(wanted.as_str()) != name) {
                continue;
            }
            let id = source.id_of(&name).parse().map_err(|_| ImportError::BadName(folder.clone()))?;
            let history =
                read_history(&git_dir, &["HEAD"], variables).map_err(|error| unreadable(folder, error))?;
            source.repos.push(SourceRepo { id, history });
        }
        match (source.repos.first(), wanted) {
            (None, None) => return Err(ImportError::NothingThere(path.to_owned())),
            (None, Some(wanted)) => return Err(ImportError::NoSuchRepo(wanted.clone())),
            (Some(only), Some(_)) => {
                let Accounts { users, members, .. } = &mut source.accounts;
                members.retain(|member| member.repo == only.id.as_str());
                users.retain(|user| members.iter().any(|member| member.user == user.id));
            }
            (Some(_), None) => {}
        }
        Ok(source)
    }

    /// A folder's name lacks some of the id's characters, which only the members' rows still have.
    fn id_of(&mut self, folder: &str) -> String {
        let mut members =
            self.accounts.members.iter().filter(|member| contexo::folder_of(&member.repo) == folder);
        let Some(first) = members.next() else { return folder.to_owned() };
        let others = members.filter(|member| member.repo != first.repo);
        self.left_out.extend(others.map(|other| {
            format!("a member of {:?}, which shares the folder of {:?}", other.repo, first.repo)
        }));
        first.repo.clone()
    }
}

fn git_dir(path: &Path) -> Option<PathBuf> {
    [path.join(".git"), path.to_owned()]
        .into_iter()
        .find(|folder| folder.is_file() || folder.join("objects").is_dir())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn unreadable(path: &Path, cause: impl ToString) -> ImportError {
    ImportError::Unreadable { path: path.to_owned(), cause: cause.to_string() }
}
