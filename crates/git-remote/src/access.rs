//! Lets the mirror reach a remote just as the user's checkout would.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::process::{self, Patience, Variables};
use crate::{GitAddress, Result};

/// The settings that say how to reach a remote, and as whom.
const WANTED: &str =
    r"^((credential|http|url|protocol|ssh)\.|core\.(sshcommand|gitproxy)$|remote\..*\.(url|pushurl)$)";

/// Ssh then asks nothing, and gives up on a dead peer even if ctx is no longer there to stop it.
const UNATTENDED_SSH: &str = "-o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=15";

const SILENCE: Duration = Duration::from_secs(30);
/// Leaves time to type a password.
const ATTENDED_SILENCE: Duration = Duration::from_secs(120);
const LONGEST: Duration = Duration::from_secs(600);

/// A repository with more branches than this shows whose code it holds in the first of them.
const BRANCHES_COMPARED: usize = 200;

type Setting = (String, String);

pub struct Access {
    pub(crate) variables: Variables,
    checkout: PathBuf,
    /// A person at a terminal can answer git's questions.
    is_attended: bool,
    settings: OnceLock<Vec<Setting>>,
}

impl Access {
    pub fn new(variables: Variables, checkout: &Path, is_attended: bool) -> Access {
        Access { variables, checkout: checkout.to_owned(), is_attended, settings: OnceLock::new() }
    }

    /// The address of the checkout's remote called `name`, credentials and all.
    pub fn url_of(&self, name: &str) -> Option<&str> {
        self.setting(&format!("remote.{name}.url"))
    }

    /// Whether `address` spells one of the checkout's own remotes. This needs no network.
    pub fn is_code_remote(&self, address: &GitAddress) -> bool {
        let ours = self.spellings(&address.url());
        let mut theirs = self.remote_urls().flat_map(|url| self.spellings(url));
        theirs.any(|theirs| ours.iter().any(|ours| ours.resembles(&theirs)))
    }

    /// Whether `address` is one of the checkout's own remotes, on a host of the same name.
    pub fn is_on_code_host(&self, address: &GitAddress) -> bool {
        let mut remotes = self.remote_urls().flat_map(|url| self.spellings(url));
        remotes.any(|remote| remote.resembles(address) && remote.host() == address.host())
    }

    /// Whether a branch at `address` is a commit of the checkout, as under an alias or a former name, or in a fork.
    pub fn holds_code(&self, address: &GitAddress, within: Duration) -> Result<bool> {
        let patience = self.patience(Some(within));
        let mut git = self.in_checkout();
        self.connect(&mut git, address, Vec::new(), patience);
        let listed = process::watched(git.args(["ls-remote", "--heads", "--", &address.url()]), patience)?;
        let listed = String::from_utf8_lossy(&listed);
        let ids = listed.lines().filter_map(|line| line.split('\t').next()?.parse::<ctx_pages::Sha>().ok());
        let mut git = self.in_checkout();
        git.args(["rev-list", "--ignore-missing", "--max-count=1"]);
        git.args(ids.take(BRANCHES_COMPARED).map(|id| id.to_string()));
        Ok(process::output(git.env("GIT_ALLOW_PROTOCOL", "none")).is_ok_and(|known| !known.is_empty()))
    }

    /// Nobody is asked anything under a time limit.
    pub(crate) fn patience(&self, within: Option<Duration>) -> Patience {
        let is_attended = self.is_attended && within.is_none();
        let silence = if is_attended { ATTENDED_SILENCE } else { SILENCE };
        Patience { silence, deadline: Instant::now() + within.unwrap_or(LONGEST), is_attended }
    }

    /// The checkout's settings that `mirror` lacks: its own, and those included for its folder.
    pub(crate) fn missing_from(&self, mirror: &Path) -> Vec<Setting> {
        let mut missing = self.settings().to_vec();
        missing.retain(|(key, _)| !key.starts_with("remote."));
        if !missing.is_empty() {
            for shared in read_settings(process::git(&self.variables).arg("--git-dir").arg(mirror)) {
                missing.iter().position(|setting| *setting == shared).map(|at| missing.remove(at));
            }
        }
        missing
    }

    /// Prepares `git` to talk to `address`.
    pub(crate) fn connect(
        &self,
        git: &mut Command,
        address: &GitAddress,
        mut settings: Vec<Setting>,
        patience: Patience,
    ) {
        // Credentials that the user keeps in a remote's URL are used from there.
        let with_credentials = self.remote_urls().find(|url| {
            GitAddress::has_credentials(url) && self.parse(url).is_some_and(|remote| remote == *address)
        });
        settings.extend(with_credentials.map(|url| (format!("url.{url}.insteadOf"), address.url())));
        // In the environment they are hidden from other users, which arguments are not.
        let given = self.variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
        git.env("GIT_CONFIG_COUNT", (given + settings.len()).to_string());
        for (number, (key, value)) in (given..).zip(settings) {
            git.env(format!("GIT_CONFIG_KEY_{number}"), key).env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
        git.current_dir(&self.checkout);
        if patience.is_attended {
            return;
        }
        git.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_ASKPASS", ""),
            ("SSH_ASKPASS_REQUIRE", "never"),
            ("GCM_INTERACTIVE", "never"),
            ("GIT_HTTP_LOW_SPEED_LIMIT", "1"),
            ("GIT_HTTP_LOW_SPEED_TIME", "60"),
        ]);
        let usual = self.variable("GIT_SSH").is_none().then_some("ssh");
        let ssh = self.variable("GIT_SSH_COMMAND").or(self.setting("core.sshcommand")).or(usual);
        // Another program may not take OpenSSH's options.
        let is_openssh = |command: &&str| {
            command.split(' ').next().and_then(|program| Path::new(program).file_stem())
                == Some("ssh".as_ref())
        };
        git.envs(ssh.filter(is_openssh).map(|ssh| ("GIT_SSH_COMMAND", format!("{ssh} {UNATTENDED_SSH}"))));
    }

    fn in_checkout(&self) -> Command {
        let mut git = process::git(&self.variables);
        git.current_dir(&self.checkout);
        git
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(OsStr::new(name))?.to_str()
    }

    fn settings(&self) -> &[Setting] {
        self.settings.get_or_init(|| read_settings(&mut self.in_checkout()))
    }

    fn setting(&self, wanted: &str) -> Option<&str> {
        self.settings().iter().rfind(|(key, _)| key == wanted).map(|(_, value)| value.as_str())
    }

    fn remote_urls(&self) -> impl Iterator<Item = &str> {
        self.settings().iter().filter(|(key, _)| key.starts_with("remote.")).map(|(_, url)| url.as_str())
    }

    fn parse(&self, url: &str) -> Option<GitAddress> {
        GitAddress::parse(url, &self.checkout).ok()
    }

    /// `url`, and whatever the user's `insteadOf` rules make of it.
    fn spellings(&self, url: &str) -> Vec<GitAddress> {
        let rewritten = self.settings().iter().filter_map(|(key, start)| {
            let (base, _) = key.strip_prefix("url.")?.rsplit_once('.')?;
            self.parse(&format!("{base}{}", url.strip_prefix(start)?))
        });
        rewritten.chain(self.parse(url)).collect()
    }
}

/// Git fails when no setting matches, and any other fault shows in the command that follows.
fn read_settings(git: &mut Command) -> Vec<Setting> {
    let listed = process::output(git.args(["config", "--null", "--get-regexp", WANTED])).unwrap_or_default();
    let listed = String::from_utf8_lossy(&listed);
    let settings =
        listed.split_terminator('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
    settings.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}
