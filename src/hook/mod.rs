//! The hooks, `ctx capture turn` and `ctx recall hook`, which an agent runs in every turn and waits for.
//!
//! Agents take exit code 2 as "block the prompt" and stdout as text for the model. So this path
//! always succeeds and prints its problems on stderr. It reads its own arguments, because the parser
//! for the other commands exits 2 and takes longer to build than a turn takes to record.

mod recall;

use std::env;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{self, IsTerminal, Read, Write};
use std::panic;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap_lex::RawArgs;
use ctx_agents::hook::{Caller, Event};
use ctx_agents::wiring::Role;
use ctx_agents::{Agent, UnknownAgent};
use ctx_pages::text::{inert, one_line};
use ctx_project::capture;
use ctx_store::{HookLog, Layout};

// The flags of a hook. Each wins over the payload.
#[derive(clap::Args, Debug, Default, PartialEq)]
pub struct Flags {
    /// The agent that runs the hook, such as claude, codex or gemini [default: claude]
    #[arg(long, value_name = "AGENT")]
    agent: Option<OsString>,
    /// Folder from which to look for the project [default: the payload's, else the current one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<OsString>,
    /// Session id [default: the payload's]
    #[arg(long, value_name = "ID")]
    session: Option<OsString>,
    /// The session's transcript [default: the payload's]
    #[arg(long, value_name = "FILE")]
    transcript: Option<OsString>,
}

/// Runs the hook if that is what the command line asks for, and says whether it did.
pub fn run_if_called() -> bool {
    let arguments = RawArgs::from_args();
    let call = Role::ALL.into_iter().find_map(|role| Some((role, Flags::of_hook_call(role, &arguments)?)));
    call.map(|(role, flags)| run(role, flags)).is_some()
}

pub fn run(role: Role, flags: Flags) {
    if env::var_os("CONTEXO_CAPTURE_DISABLE").is_some_and(|value| value == "1") {
        return;
    }
    panic::set_hook(Box::new(move |panic| {
        // The message could quote text that has not been redacted yet.
        let place = panic.location().map_or_else(String::new, ToString::to_string);
        warn(role, format_args!("internal error at {place}"));
    }));
    let _ = panic::catch_unwind(|| match role {
        Role::Capture => capture_turn(flags),
        Role::Recall => recall::run(flags),
    });
}

fn capture_turn(flags: Flags) {
    let (caller, known) = flags.caller();
    let Some(mut event) = Event::read(caller, payload()) else { return };

    event.session = flags.session().or(event.session);
    event.transcript = flags.transcript.map(PathBuf::from).or(event.transcript);
    let Some((layout, _)) = find_project(flags.cwd, event.agent, &event.folders) else { return };
    // This waits until here because outside a project the hook says nothing at all.
    if let Err(unknown) = known {
        return warn(Role::Capture, unknown);
    }
    if HookLog::new(&layout, caller.hook_of).is_off() {
        return;
    }
    for problem in capture::record(&layout, &event, SystemTime::now()) {
        warn(Role::Capture, problem);
    }
}

/// Someone who types the command has no payload to give.
fn payload() -> impl Read {
    let stdin = io::stdin();
    let limit = if stdin.is_terminal() { 0 } else { u64::MAX };
    stdin.take(limit)
}

/// The project, and the folder of it that the agent works in. Only the first source that names a folder
/// counts, so that a turn never lands in some other project.
fn find_project(flag: Option<OsString>, agent: Agent, folders: &[PathBuf]) -> Option<(Layout, PathBuf)> {
    let in_folder = |folder: &Path| Some((Layout::find(folder)?, std::path::absolute(folder).ok()?));
    if flag.is_none() && !folders.is_empty() {
        return folders.iter().find_map(|folder| in_folder(folder));
    }
    let cursors =
        || env::var_os("CURSOR_PROJECT_DIR").filter(|dir| agent == Agent::Cursor && !dir.is_empty());
    in_folder(flag.or_else(cursors).as_deref().unwrap_or(".".as_ref()).as_ref())
}

fn warn(role: Role, problem: impl Display) {
    let line = format!("ctx {}: {}\n", role.words().join(" "), one_line(&inert(&problem.to_string())));
    // With stderr closed there is nobody to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

impl Flags {
    /// Who calls, and whether `--agent` named an agent.
    fn caller(&self) -> (Caller, Result<(), UnknownAgent>) {
        let agent = self.agent.as_ref().map_or(Ok(Agent::Claude), |name| name.to_string_lossy().parse());
        let hook_of = *agent.as_ref().unwrap_or(&Agent::Claude);
        (Caller { hook_of, under_copilot: env::var_os("COPILOT_CLI").is_some() }, agent.map(drop))
    }

    fn session(&self) -> Option<String> {
        self.session.as_ref().map(|id| id.to_string_lossy().into_owned())
    }

    /// The flags, if `arguments` call the hook. Unknown flags are passed over; help is left to the parser.
    fn of_hook_call(role: Role, arguments: &RawArgs) -> Option<Flags> {
        let mut cursor = arguments.cursor();
        arguments.next_os(&mut cursor);
        let mut flags = Flags::default();
        let mut ignored_root = None;
        let mut command = role.words().into_iter();
        while let Some(argument) = arguments.next(&mut cursor) {
            let (slot, attached) = match argument.to_long() {
                Some((Ok("agent"), value)) => (&mut flags.agent, value),
                Some((Ok("cwd"), value)) => (&mut flags.cwd, value),
                Some((Ok("session"), value)) => (&mut flags.session, value),
                Some((Ok("transcript"), value)) => (&mut flags.transcript, value),
                Some((Ok("root"), value)) => (&mut ignored_root, value),
                Some((Ok("help"), None)) => return None,
                _ if argument.to_value_os() == "-h" => return None,
                _ if argument.is_long() || argument.is_short() || argument.is_escape() => continue,
                _ if command.next().is_some_and(|word| argument.to_value_os() != word) => return None,
                _ => continue,
            };
            // An unset shell variable leaves a flag with no value, and the next flag is not that value.
            let value_follows = arguments.peek(&cursor).is_some_and(|next| !next.is_long());
            let value = attached.or_else(|| value_follows.then(|| arguments.next_os(&mut cursor))?);
            *slot = value.filter(|value| !value.is_empty()).map(OsStr::to_owned);
        }
        command.next().is_none().then_some(flags)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recognises_hook_calls() {
        let session = |id: &str| Some(Flags { session: Some(id.into()), ..Flags::default() });
        let cases = [
            ("ctx capture turn", Some(Flags::default())),
            ("ctx --root capture capture --root=x turn --session s", session("s")),
            ("ctx -v capture turn --new value extra --session=a=b", session("a=b")),
            ("ctx capture turn --cwd --session s --agent", session("s")),
            ("ctx capture turn --help", None),
            ("ctx capture status", None),
            ("ctx capture", None),
            ("ctx search capture turn", None),
        ];
        for (line, expected) in cases {
            assert_eq!(
                Flags::of_hook_call(Role::Capture, &RawArgs::new(line.split(' '))),
                expected,
                "{line}"
            );
        }
    }
}
