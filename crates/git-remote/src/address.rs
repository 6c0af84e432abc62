//! Where a git remote is, in a form that is safe to store, to print and to hand to git.

use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

/// Marks a web address as git's when it does not end in `.git`, and so would pass for a team server's.
const MARK: &str = "git+";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GitAddress {
    /// Absolute.
    Folder(PathBuf),
    /// `ssh://`, `git://`, `http(s)://` or `host:path`.
    Network(String),
    /// Reached through a `git-remote-NAME` program.
    Helper(String),
}

/// Does not quote the address, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("that cannot be a git remote: {0}")]
pub struct NotAGitAddress(&'static str);

impl GitAddress {
    /// Whether `text` names a git repository, and not a team server.
    pub fn is_meant_by(text: &str) -> bool {
        let text = text.trim();
        let Some((scheme, _)) = text.split_once("://") else {
            // `example.com:8080` is a server that lacks its scheme.
            let is_port = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'/');
            let is_ssh = text.split_once(':').is_some_and(|(_, rest)| !is_port(rest));
            return is_ssh || text.starts_with(['.', '/', '\\']) || text.ends_with(".git");
        };
        let scheme = scheme.to_ascii_lowercase();
        matches!(&*scheme, "ssh" | "git" | "file")
            || scheme.starts_with(MARK)
            || scheme.contains("::")
            || text.trim_end_matches('/').ends_with(".git")
    }

    /// Reads any spelling that git takes, leaving out credentials. A relative path starts at `base`.
    pub fn parse(text: &str, base: &Path) -> Result<GitAddress, NotAGitAddress> {
        let text = without_credentials(text.trim());
        if text.is_empty() || text.starts_with('-') || ctx_pages::text::inert(&text) != text {
            return Err(NotAGitAddress("it is empty, starts with '-' or has invisible characters"));
        }
        if text.contains(['\n', '\t', '<', '>']) || !ctx_redact::find(&text).is_empty() {
            return Err(NotAGitAddress("it seems to hold a secret, or more than an address"));
        }
        let folder = |path: &str| {
            let path = base.join(path);
            Ok(GitAddress::Folder(dunce::canonicalize(&path).unwrap_or(path)))
        };
        let Some((start, rest)) = text.split_once(':').filter(|(start, _)| !is_part_of_a_path(start)) else {
            return folder(&text);
        };
        let scheme = start.to_ascii_lowercase();
        let scheme = scheme.strip_prefix(MARK).unwrap_or(&scheme);
        let is_helper = rest.starts_with(':') && !start.contains('[');
        let (authority, spelling) = match (scheme, rest.strip_prefix("//")) {
            ("ext" | "fd", _) if is_helper || rest.starts_with("//") => {
                return Err(NotAGitAddress("it is a command to run, not an address"));
            }
            ("file", Some(path)) => {
                let path = percent_decode_str(path.trim_start_matches("localhost")).decode_utf8_lossy();
                let on_a_drive =
                    path.strip_prefix('/').filter(|rest| cfg!(windows) && rest.get(1..2) == Some(":"));
                return folder(on_a_drive.unwrap_or(&path));
            }
            ("http" | "https", Some(rest)) if rest.contains(['?', '#', ' ']) => {
                return Err(NotAGitAddress("it must have no query, fragment or space"));
            }
            ("http" | "https" | "ssh" | "git", Some(rest)) => {
                (rest.split('/').next().unwrap_or(rest), format!("{scheme}://{}", rest.trim_end_matches('/')))
            }
            (_, None) if !is_helper => (start, text.trim_end_matches('/').to_owned()),
            _ => return Ok(GitAddress::Helper(text)),
        };
        // Ssh may put the user and the host into a command line.
        let is_plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('-')
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._:[]+".contains(&byte))
        };
        match authority.split('@').all(is_plain) {
            true => Ok(GitAddress::Network(spelling)),
            false => Err(NotAGitAddress("its host is not a plain name or number")),
        }
    }

    /// Whether [`GitAddress::parse`] leaves something out of `text`.
    pub fn has_credentials(text: &str) -> bool {
        without_credentials(text) != text
    }

    /// As git takes it.
    pub fn url(&self) -> String {
        match self {
            GitAddress::Folder(path) => path.display().to_string(),
            GitAddress::Network(url) | GitAddress::Helper(url) => url.clone(),
        }
    }

    /// Whether the two may be one repository. Hosts are not compared, since one has many names.
    pub fn resembles(&self, other: &GitAddress) -> bool {
        let is_folder = |address: &GitAddress| matches!(address, GitAddress::Folder(_));
        let (ours, theirs) = (self.names(), other.names());
        // Below the owner and the name, a forge's ssh and web paths differ.
        let compared = if is_folder(self) && is_folder(other) { usize::MAX } else { 2 };
        let mut pairs = ours.iter().rev().zip(theirs.iter().rev()).take(compared).peekable();
        pairs.peek().is_some() && pairs.all(|(first, second)| first == second)
    }

    pub(crate) fn host(&self) -> Option<String> {
        let GitAddress::Network(url) = self else { return None };
        let authority =
            url.split_once("://").map_or(url.as_str(), |(_, rest)| rest).split(['/', ':']).next()?;
        authority.rsplit('@').next().map(str::to_lowercase)
    }

    /// The steps of its path, without what git and the forges ignore.
    fn names(&self) -> Vec<String> {
        let url = percent_decode_str(&self.url()).decode_utf8_lossy().to_lowercase();
        let path = match (self, url.split_once("://")) {
            (GitAddress::Folder(_), _) => &url,
            (_, Some((_, rest))) => rest.split_once('/').map_or("", |(_, path)| path),
            (_, None) => url.rsplit(':').next().unwrap_or_default(),
        };
        let mut names = Vec::new();
        for name in path.split(['/', '\\']).map(|name| name.trim_end_matches(".git")) {
            match name {
                "" | "." | "~" | "_git" => {}
                ".." => drop(names.pop()),
                name => names.push(name.to_owned()),
            }
        }
        names
    }
}

/// Reads back as the same address, and never as a team server's.
impl fmt::Display for GitAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = self.url();
        let needs_mark = url.starts_with("http") && url.contains("://") && !GitAddress::is_meant_by(&url);
        write!(formatter, "{}{url}", if needs_mark { MARK } else { "" })
    }
}

/// Of the text before the first colon.
fn is_part_of_a_path(start: &str) -> bool {
    start.contains(['/', '\\']) || (cfg!(windows) && start.len() == 1)
}

/// `text` without the credentials of any URL in it. Over the web a user name alone is often a token.
pub(crate) fn without_credentials(text: &str) -> String {
    let mut pieces = text.split("://");
    let mut clean = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_ssh = clean.to_ascii_lowercase().ends_with("ssh");
        clean += "://";
        let address = piece.split([' ', '\n']).next().unwrap_or(piece);
        let authority = address.split('/').next().unwrap_or(address);
        // People paste passwords with slashes in them, which leave a colon that no port follows.
        let is_cut_short = !authority.ends_with(']')
            && authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
        let Some(at) = if is_cut_short { address } else { authority }.rfind('@') else {
            clean += piece;
            continue;
        };
        if is_ssh {
            clean.extend([piece[..at].split(':').next().unwrap_or_default(), "@"]);
        }
        clean += &piece[at + 1..];
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<GitAddress, NotAGitAddress> {
        GitAddress::parse(text, Path::new("/nowhere"))
    }

    #[test]
    fn tells_git_remotes_from_servers() {
        let git = ["/srv/p", "../p", "p.git", "git@h.test:a/b", "h:b", "SSH://h/b", "https://h.test/b.git/"];
        for text in git.into_iter().chain(["git+https://h.test/b", "file:///p", "gcrypt::rsync://h/p"]) {
            assert!(GitAddress::is_meant_by(text), "{text}");
        }
        for text in ["https://ctx.test", "http://h:8080/ctx", "ctx.test", "localhost:8080", "ftp://h"] {
            assert!(!GitAddress::is_meant_by(text), "{text}");
        }
    }

    #[test]
    fn is_stored_without_credentials_and_reads_back() {
        let cases = [
            ("https://me:hunter2@h.test/a/b.git", "https://h.test/a/b.git"),
            ("https://me:hun/t@r2@h.test/a/b.git", "https://h.test/a/b.git"),
            ("HTTPS://hunter2@h.test:8443/a/b/", "git+https://h.test:8443/a/b"),
            ("ssh://git:hunter2@h.test:22/a/b", "ssh://git@h.test:22/a/b"),
            ("git+ssh://git@[::1]/a@b", "ssh://git@[::1]/a@b"),
            ("gcrypt::https://me:hunter2@h.test/b", "gcrypt::https://h.test/b"),
            (" git@h.test:a/b.git ", "git@h.test:a/b.git"),
            ("file:///srv/team%20pages", "/srv/team pages"),
            #[cfg(unix)]
            ("pages.git", "/nowhere/pages.git"),
            #[cfg(windows)]
            ("file:///C:/nowhere/pages", "C:/nowhere/pages"),
        ];
        for (given, stored) in cases {
            let address = parse(given).unwrap();
            assert_eq!(address.to_string(), stored);
            assert!(GitAddress::is_meant_by(stored), "{stored}");
            assert_eq!(parse(stored).unwrap(), address);
        }
    }

    #[test]
    fn refuses_options_commands_and_hidden_text() {
        let cases = [
            "--upload-pack=x:y",
            "ssh://-oProxyCommand=x/b",
            "git@-oX:b",
            "ssh://`id`/b",
            "ext::sh -c x",
            "EXT::x",
            "https://h.test/b.git?private_token=1",
            "https://h.test/\u{202e}b.git",
            "git@h.test:a\nb",
            "git@gіthub.test:a/b",
        ];
        for text in cases {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn knows_one_repository_under_any_spelling() {
        let cases = [
            ("git@h.test:acme/shop.git", "https://me:pw@H.test:443/Acme/Shop/", true),
            ("git@h.test:acme/shop.git", "ssh://git@ssh.h.test:443/acme/x/../sh%6fp.git", true),
            ("git@h.test:acme/shop.git", "work-alias:/acme/shop", true),
            ("git@ssh.h.test:v3/org/team/shop", "https://h.test/org/team/_git/shop", true),
            ("h.test:shop.git", "ssh://h.test/home/git/shop.git", true),
            ("/srv/shop.git", "file:///srv/./shop/.git/", true),
            ("/srv/shop.git", "localhost:/srv/shop", true),
            ("git@h.test:acme/shop.git", "git@h.test:acme/shop-pages.git", false),
            ("git@h.test:acme/shop.git", "git@h.test:notes/shop.git", false),
            ("https://h.test/acme/shop.git", "https://h.test:8080", false),
            ("/a/srv/shop.git", "/b/srv/shop.git", false),
        ];
        for (first, second, expected) in cases {
            assert_eq!(parse(first).unwrap().resembles(&parse(second).unwrap()), expected, "{second}");
        }
    }
}
