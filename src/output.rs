//! Everything printed goes through here, so that stored text can never drive the terminal.

use std::fmt::Display;
use std::io::IsTerminal;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, bail};
use ctx_pages::text::inert;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Prints one line of the result on stdout.
macro_rules! say {
    ($($argument:tt)*) => { $crate::output::styled(anstyle::Style::new(), format_args!($($argument)*)) };
}
pub(crate) use say;

pub fn styled(style: Style, line: impl Display) {
    anstream::println!("{style}{}{style:#}", inert(&line.to_string()));
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    anstream::println!("{}", serde_json::to_string_pretty(value)?);
    Ok(())
}

pub fn warning(message: impl Display) {
    labelled(NOTICE, "warning", message);
}

pub fn error(message: impl Display) {
    labelled(BAD, "error", message);
}

fn labelled(style: Style, label: &str, message: impl Display) {
    anstream::eprintln!("{style}{label}:{style:#} {}", inert(&message.to_string()));
}

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Asks a yes-or-no question. With nobody to ask, `action` fails and names the flag that answers.
pub fn confirm(question: &str, action: &str) -> Result<bool> {
    if !has_terminal() {
        bail!("{action} needs confirmation, and there is no terminal to ask on; run it again with --yes");
    }
    Ok(dialoguer::Confirm::new().with_prompt(inert(question)).default(false).interact()?)
}
