//! Spells the commands that run ctx, and recognises them however they were spelled.

use std::path::Path;

use super::profile::portable;
use super::{HookLayout, HookStyle, Role};

pub const BARE_NAME: &str = "ctx";

/// Hides the output and exit code of a `ctx` that is missing or is some other tool.
const SILENCER: &str = " >/dev/null 2>&1 || true";
/// The same for a hook whose output the agent needs. Another tool's would reach the model too.
const SIEVE: &str = " 2>/dev/null | grep -F '<ctx-' || true";

/// The program of an MCP entry, which no shell reads.
pub fn for_server(program: &Path) -> String {
    portable(program)
}

pub fn personal_hook(program: &Path, style: &HookStyle, role: Role) -> String {
    format!("{} {}", shell_words::quote(&portable(program)), arguments(style, role))
}

/// A hook to commit: it names no path, and does no harm on a machine without this ctx.
pub fn shared_hook(style: &HookStyle, role: Role) -> String {
    let ending = match (style.layout, role) {
        (HookLayout::Plugin { .. }, _) => "",
        (_, Role::Capture) => SILENCER,
        (_, Role::Recall) => SIEVE,
    };
    format!("{BARE_NAME} {}{ending}", arguments(style, role))
}

fn arguments(style: &HookStyle, role: Role) -> String {
    format!("{} {}", role.words().join(" "), style.flags).trim_end().to_owned()
}

pub fn is_named_ctx(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    name.to_ascii_lowercase().trim_end_matches(".exe") == BARE_NAME
}

/// A shell command that runs one of our hooks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HookCall {
    pub program: String,
    pub role: Role,
    /// The user has set variables or added commands, so it is theirs to change.
    pub is_customised: bool,
}

impl HookCall {
    /// `own_program` is the running binary, which may have been given any name.
    pub fn parse(command: &str, own_program: &Path) -> Option<HookCall> {
        let command = command.strip_suffix(SILENCER).or(command.strip_suffix(SIEVE)).unwrap_or(command);
        let words = shell_words::split(command).ok()?;
        let is_operator = |word: &str| word.contains([';', '&', '|', '>', '<']);
        let (at, role) = Role::ALL.into_iter().find_map(|role| {
            let at =
                words.windows(3).position(|run| [&run[1], run[2].trim_end_matches(';')] == role.words())?;
            Some((at, role))
        })?;
        let (before, program, after) = (&words[..at], &words[at], &words[at + 2..]);
        let is_prefix = |word: &&String| word.contains('=') || ["env", "exec"].contains(&word.as_str());
        let starts_a_command =
            before.iter().rfind(|word| !is_prefix(word)).is_none_or(|word| word.ends_with([';', '&', '|']));
        (starts_a_command && (is_named_ctx(program) || *program == portable(own_program))).then(|| HookCall {
            program: program.clone(),
            role,
            is_customised: at > 0
                || command.trim().contains('\n')
                || after.iter().any(|word| is_operator(word)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agent;
    use crate::wiring::Profile;

    #[test]
    fn tells_our_hooks_from_the_users() {
        // Columns: command, its program and whether it is customised (`None` is not ours).
        let cases = [
            ("ctx capture turn", Some(("ctx", false))),
            ("  ctx  capture turn --agent=codex ", Some(("ctx", false))),
            ("ctx capture turn >/dev/null 2>&1 || true", Some(("ctx", false))),
            ("\"/my tools/ctx\" capture turn", Some(("/my tools/ctx", false))),
            (r"'C:\bin\ctx.exe' capture turn", Some((r"C:\bin\ctx.exe", false))),
            ("/opt/memory capture turn", Some(("/opt/memory", false))),
            ("ctx recall hook 2>/dev/null | grep -F '<ctx-' || true", Some(("ctx", false))),
            ("env A=1 ctx capture turn", Some(("ctx", true))),
            ("ctx capture turn; say done", Some(("ctx", true))),
            ("ctx capture turn\nsay done", Some(("ctx", true))),
            ("make lint && ctx capture turn", Some(("ctx", true))),
            ("echo ctx capture turn", None),
            ("echo 'ctx capture turn'", None),
            ("kubectx capture turn", None),
            ("ctx capture status", None),
            ("ctx push", None),
            ("say it's done", None),
        ];
        for (command, expected) in cases {
            let call = HookCall::parse(command, Path::new("/opt/memory"));
            let found = call.as_ref().map(|call| (call.program.as_str(), call.is_customised));
            assert_eq!(found, expected, "{command}");
        }
    }

    #[test]
    fn any_path_is_read_back() {
        for program in ["ctx", "/a b/é/ctx", "/it's/$HOME/`x`/a;b=c/ctx"] {
            let command = personal_hook(Path::new(program), &Profile::of(Agent::Codex).hooks, Role::Recall);
            let expected = HookCall { program: program.to_owned(), role: Role::Recall, is_customised: false };
            assert_eq!(HookCall::parse(&command, Path::new("ctx")), Some(expected));
        }
    }
}
