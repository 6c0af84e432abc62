//! `ctx capture turn`, which an agent runs twice a turn and waits for.
//!
//! Agents take exit code 2 as "block the prompt" and stdout as text for the model. So this path
//! always succeeds and prints only to stderr. It reads its own arguments, because the parser for
//! the other commands exits 2 and takes longer to build than a turn takes to record.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::panic;
use std::path::PathBuf;
use std::time::SystemTime;

use clap_lex::RawArgs;
use ctx_agents::Agent;
use ctx_agents::hook::{Caller, Event};
use ctx_pages::text::{inert, one_line};
use ctx_project::capture;
use ctx_store::{HookLog, Layout};

/// The flags of `ctx capture turn`. Each wins over the payload.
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
    Flags::of_hook_call(&RawArgs::from_args()).map(run).is_some()
}

pub fn run(flags: Flags) {
    panic::set_hook(Box::new(|panic| {
        // The message could quote text that has not been redacted yet.
        warn(format_args!(
            "internal error at {}",
            panic.location().map_or_else(String::new, ToString::to_string)
        ));
    }));
    let _ = panic::catch_unwind(|| capture_turn(flags));
}

fn capture_turn(flags: Flags) {
    if env::var_os("CONTEXO_CAPTURE_DISABLE").is_some_and(|value| value == "1") {
        return;
    }
    let agent = flags.agent.map_or(Ok(Agent::Claude), |name| name.to_string_lossy().parse());
    let hook_of = *agent.as_ref().unwrap_or(&Agent::Claude);
    let caller = Caller { hook_of, under_copilot: env::var_os("COPILOT_CLI").is_some() };
    // Someone who types the command has no payload to give.
    let stdin = io::stdin();
    let event =
        if stdin.is_terminal() { Event::read(caller, io::empty()) } else { Event::read(caller, stdin) };
    let Some(mut event) = event else { return };

    event.session = flags.session.map(|id| id.to_string_lossy().into_owned()).or(event.session);
    event.transcript = flags.transcript.map(PathBuf::from).or(event.transcript);
    let Some(layout) = find_project(flags.cwd, &event) else { return };
    // This waits until here because outside a project the hook says nothing at all.
    if let Err(unknown) = agent {
        return warn(unknown);
    }
    if HookLog::new(&layout, hook_of).is_off() {
        return;
    }
    capture::record(&layout, &event, SystemTime::now()).into_iter().for_each(warn);
}

/// Only the first source that names a folder counts, so that a turn never lands in some other project.
fn find_project(flag: Option<OsString>, event: &Event) -> Option<Layout> {
    if flag.is_none() && !event.folders.is_empty() {
        return event.folders.iter().find_map(|folder| Layout::find(folder));
    }
    let cursors =
        || env::var_os("CURSOR_PROJECT_DIR").filter(|dir| event.agent == Agent::Cursor && !dir.is_empty());
    Layout::find(flag.or_else(cursors).as_deref().unwrap_or(".".as_ref()).as_ref())
}

fn warn(problem: impl Display) {
    let line = format!("ctx capture turn: {}\n", one_line(&inert(&problem.to_string())));
    // With stderr closed there is nobody to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

impl Flags {
    /// The flags, if `arguments` call the hook. Unknown flags are passed over; help is left to the parser.
    fn of_hook_call(arguments: &RawArgs) -> Option<Flags> {
        let mut cursor = arguments.cursor();
        arguments.next_os(&mut cursor);
        let mut flags = Flags::default();
        let mut ignored_root = None;
        let mut command = ["capture", "turn"].into_iter();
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
            assert_eq!(Flags::of_hook_call(&RawArgs::new(line.split(' '))), expected, "{line}");
        }
    }
}
