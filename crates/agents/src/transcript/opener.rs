//! Tells a person's words from the other text that agents send in the user's role.

use super::strip_injected;

/// Elements that start a turn which nobody asked for.
const NOTICES: &[&str] =
    &["task-notification", "subagent_notification", "system_notification", "teammate-message", "hook_prompt"];
/// How Claude Code's own sentence after a task notice starts.
const NOTICE_FOOTERS: &[&str] = &["Read the output file to retrieve", "Full transcript available at"];
/// Elements that carry context or a command's output.
const CONTEXT: &[&str] = &[
    "bash-stderr",
    "bash-stdout",
    "environment_context",
    "ide_opened_file",
    "ide_selection",
    "local-command-caveat",
    "local-command-stderr",
    "local-command-stdout",
    "system-reminder",
    "system_reminder",
    "turn_aborted",
    "user_instructions",
    "user_info",
    "user_shell_command",
];
/// How messages start that are context from end to end.
const CONTEXT_HEADINGS: &[&str] =
    &["# AGENTS.md instructions", "[Request interrupted by user", "Stop hook feedback:"];

/// What starts a turn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Opener {
    /// A person's words.
    Prompt(String),
    /// A `/command` or `!command`, as it was typed. It is a turn only if the model answers it.
    Command(String),
    /// Something other than a person, such as a background task that has finished.
    Notice,
}

impl Opener {
    /// What a message in the user's role starts, or `None` if it is only context.
    ///
    /// Machine text counts only as whole elements at the start, so a question about a tag stays a prompt.
    pub fn of(message: &str) -> Option<Opener> {
        let message = strip_injected(message);
        let mut rest = message.trim();
        let mut is_notice = false;
        while let Some(element) = Element::at_start_of(rest) {
            match element.name {
                "bash-input" => return Some(Opener::Command(format!("!{}", element.inside))),
                "command-name" | "command-message" => return slash_command(rest).map(Opener::Command),
                name if NOTICES.contains(&name) => is_notice = true,
                name if CONTEXT.contains(&name) => {}
                _ => break,
            }
            rest = element.after;
        }
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start));
        if rest.is_empty() || starts_with_any(if is_notice { NOTICE_FOOTERS } else { CONTEXT_HEADINGS }) {
            return is_notice.then_some(Opener::Notice);
        }
        Some(Opener::Prompt(rest.to_owned()))
    }

    /// What the person typed, which for a notice is nothing.
    pub fn words(&self) -> &str {
        match self {
            Opener::Prompt(words) | Opener::Command(words) => words,
            Opener::Notice => "",
        }
    }
}

fn slash_command(elements: &str) -> Option<String> {
    let inside = |name| {
        std::iter::successors(Element::at_start_of(elements), |element| Element::at_start_of(element.after))
            .find_map(|element| (element.name == name).then_some(element.inside))
    };
    let typed = format!("{} {}", inside("command-name")?, inside("command-args").unwrap_or_default());
    Some(typed.trim_end().to_owned())
}

struct Element<'a> {
    name: &'a str,
    inside: &'a str,
    after: &'a str,
}

impl Element<'_> {
    fn at_start_of(text: &str) -> Option<Element<'_>> {
        let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
        let name = tag.split_whitespace().next()?;
        let (inside, after) = rest.split_once(&format!("</{name}>"))?;
        Some(Element { name, inside: inside.trim(), after: after.trim_start() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_people_from_machines() {
        let prompt = |words: &str| Some(Opener::Prompt(words.to_owned()));
        let command = |words: &str| Some(Opener::Command(words.to_owned()));
        let cases = [
            (" Fix it\n", prompt("Fix it")),
            ("<div>a</div> is off centre", prompt("<div>a</div> is off centre")),
            ("<task-notification> means what?", prompt("<task-notification> means what?")),
            ("<task-notification>a</task-notification>\nWhy this?", prompt("Why this?")),
            ("<system-reminder>a</system-reminder><ide_selection>b</ide_selection> Fix it", prompt("Fix it")),
            ("<task-notification>\n<status>done</status>\n</task-notification>", Some(Opener::Notice)),
            (
                "<task-notification>a</task-notification>\nFull transcript available at: /a",
                Some(Opener::Notice),
            ),
            ("<hook_prompt hook_run_id=\"1\">Go on</hook_prompt>", Some(Opener::Notice)),
            ("<bash-input>ls src</bash-input>", command("!ls src")),
            (
                "<command-message>a</command-message>\n<command-name>/review</command-name>\n<command-args>12</command-args>",
                command("/review 12"),
            ),
            ("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>", None),
            ("# AGENTS.md instructions for /work\n\nBe brief.", None),
            ("<ctx-brief>\nrecalled\n</ctx-brief>", None),
            ("", None),
        ];
        for (message, expected) in cases {
            assert_eq!(Opener::of(message), expected, "{message}");
        }
    }
}
