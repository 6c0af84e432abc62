//! Where a page's examples run: the project `/home/you/shop`, with `src/net.py` and one past session of Claude
//! Code. A teammate, a git remote and a team server appear when an example first names them.

use std::cell::OnceCell;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::support::{CTX, Chat, Person, Run, Server, run, write};

const PROJECT: &str = "/home/you/shop";
const GIT_REMOTE: &str = "git@example.com:acme/pages.git";
const SERVER: &str = "https://ctx.example.com";
/// In a command, one of these and `…` stands for the last such token or key that was printed.
const SECRET_PREFIXES: [&str; 2] = ["ctxp_", "ctxi_"];
const CODE: &str = "\
import time

def fetch(url, get):
    for attempt in range(5):
        try:
            return get(url)
        except OSError:
            time.sleep(min(2 ** attempt, 30))
    raise TimeoutError(url)
";

pub struct Scene {
    you: Person,
    teammate: OnceCell<Person>,
    server: OnceCell<Server>,
    /// What the manual writes, and what that is here. The latest counts.
    stand_ins: Vec<(String, String)>,
}

impl Scene {
    pub fn new(is_initialised: bool) -> Scene {
        let you = person("you");
        write(&you.project.join("src/net.py"), CODE);
        you.git(&["add", "."]);
        you.git(&["commit", "--quiet", "--message=Retry"]);
        let chat = Chat::new(&you, "671af091-34ff-4629-9e9c-47d008f224a5");
        chat.say("user", "Why does the gateway answer 429 when we retry?");
        chat.say("assistant", "It bans clients that retry fast. Double the wait, up to 30 seconds.");
        if is_initialised {
            you.ctx(&["init"]).ok();
        }
        let stand_ins = vec![(PROJECT.to_owned(), you.project.display().to_string())];
        Scene { you, teammate: OnceCell::new(), server: OnceCell::new(), stand_ins }
    }

    pub fn project(&self) -> &Path {
        &self.you.project
    }

    /// Runs a line of shell as `who`. The result is in the manual's terms, with stderr among stdout.
    pub fn run(&mut self, who: &str, line: &str) -> Run {
        let is_new = |name| line.contains(name) && self.stand_ins.iter().all(|(shown, _)| shown != name);
        let remote = is_new(GIT_REMOTE).then(|| self.you.bare_repository("pages.git").display().to_string());
        let server = is_new(SERVER).then(|| self.server().url.clone());
        let places = [(GIT_REMOTE, remote), (SERVER, server)].into_iter();
        self.stand_ins.extend(places.filter_map(|(shown, real)| Some((shown.to_owned(), real?))));

        let latest_first = || self.stand_ins.iter().rev();
        let line = latest_first().fold(line.to_owned(), |line, (shown, real)| line.replace(shown, real));
        let mut done = run(self.shell(who).arg("-c").arg(format!("exec 2>&1\n{line}")), b"");
        done.stdout = latest_first().fold(done.stdout, |text, (shown, real)| text.replace(real, shown));
        for prefix in SECRET_PREFIXES {
            let secret = done.stdout.lines().find(|line| line.starts_with(prefix));
            self.stand_ins.extend(secret.map(|secret| (format!("{prefix}…"), secret.to_owned())));
        }
        done
    }

    fn shell(&self, who: &str) -> Command {
        let person = if who == "teammate" { self.teammate() } else { &self.you };
        let mut shell = person.command("/bin/sh");
        if who == "operator" {
            shell.env("CONTEXO_DATA_ROOT", &self.server().data_root).current_dir(&person.home);
        }
        shell
    }

    fn teammate(&self) -> &Person {
        self.teammate.get_or_init(|| {
            let teammate = person("teammate");
            teammate.git(&["fetch", "--quiet", self.you.project.to_str().unwrap()]);
            teammate.git(&["reset", "--quiet", "--hard", "FETCH_HEAD"]);
            teammate
        })
    }

    fn server(&self) -> &Server {
        self.server.get_or_init(|| Server::on(None))
    }
}

/// Only these programs can be run, so that no example can install anything or reach a network.
fn person(name: &str) -> Person {
    let person = Person::new(name);
    symlink(CTX, person.bin.join("ctx")).unwrap();
    for program in ["cat", "sed"] {
        symlink(which::which(program).unwrap(), person.bin.join(program)).unwrap();
    }
    person
}
