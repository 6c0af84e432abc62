//! Everything printed goes through here, so that stored text can never drive the terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, bail};
use ctx_pages::text::inert;
use indicatif::{ProgressBar, ProgressStyle};
use unicode_width::UnicodeWidthStr;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();
pub const MATCH: Style = Style::new().bold();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Prints one line of the result on stdout.
macro_rules! say {
    ($($argument:tt)*) => { $crate::output::styled(anstyle::Style::new(), format_args!($($argument)*)) };
}
pub(crate) use say;

pub fn styled(style: Style, line: impl Display) {
    print(format_args!("{style}{}{style:#}", inert(&line.to_string())));
}

/// Prints a line that is inert already. A reader that has left is no failure, but a full disk is.
pub fn print(line: impl Display) {
    if let Err(cause) = writeln!(anstream::stdout().lock(), "{line}")
        && cause.kind() != ErrorKind::BrokenPipe
    {
        error(format_args!("cannot write the output: {cause}"));
        std::process::exit(1);
    }
}

/// `text` made inert, with `style` on each of `marks`, which are in order and apart.
pub fn marked(text: &str, marks: &[Range<usize>], style: Style) -> String {
    let (mut styled, mut end) = (String::new(), 0);
    for mark in marks {
        styled += &format!("{}{style}{}{style:#}", inert(&text[end..mark.start]), inert(&text[mark.clone()]));
        end = mark.end;
    }
    styled + &inert(&text[end..])
}

/// Prints many lines in one write.
pub fn lines(lines: &[String]) {
    if !lines.is_empty() {
        say!("{}", lines.join("\n"));
    }
}

/// Rows in aligned columns, or `when_empty`.
pub fn table<const N: usize>(rows: impl Iterator<Item = [String; N]>, when_empty: &str) -> Vec<String> {
    let rows: Vec<_> = rows.map(|row| row.map(|cell| cell.replace(['\n', '\t'], " "))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
        let padded: String =
            cells.map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width() + 2)).collect();
        padded.trim_end().to_owned()
    };
    if rows.is_empty() { vec![when_empty.to_owned()] } else { rows.iter().map(line).collect() }
}

pub fn unix_time(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).map(ctx_project::describe::time).unwrap_or_default()
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    print(escaped(&serde_json::to_string_pretty(value)?));
    Ok(())
}

/// JSON that reads back the same, with escapes for what a terminal would obey. `serde_json` escapes only C0.
fn escaped(json: &str) -> Cow<'_, str> {
    if let safe @ Cow::Borrowed(_) = inert(json) {
        return safe;
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if inert(character.encode_utf8(&mut [0; 4])).is_empty() {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

pub fn warning(message: impl Display) {
    labelled(NOTICE, "warning", message);
}

pub fn error(message: impl Display) {
    labelled(BAD, "error", message);
}

pub fn hint(message: impl Display) {
    labelled(NOTICE, "hint", message);
}

fn labelled(style: Style, label: &str, message: impl Display) {
    // Where stderr fails there is nobody to tell.
    let _ = writeln!(anstream::stderr().lock(), "{style}{label}:{style:#} {}", inert(&message.to_string()));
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

/// Runs `work` under a progress bar, which shows only on a terminal and only for a long job.
pub fn with_progress<T>(verb: &'static str, work: impl FnOnce(ctx_sync::Progress) -> T) -> T {
    const LONG_JOB: usize = 200;
    let mut bar = None;
    let result = work(&mut |done, total| {
        if total >= LONG_JOB {
            let style = || {
                ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} pages")
                    .expect("a valid template")
            };
            let bar = bar.get_or_insert_with(|| ProgressBar::new(0).with_style(style()).with_prefix(verb));
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    });
    bar.inspect(ProgressBar::finish_and_clear);
    result
}

/// Whether a browser that this process opens would be in front of the person.
pub fn has_screen() -> bool {
    let is_set = |name| std::env::var_os(name).is_some();
    !is_set("SSH_CONNECTION")
        && (cfg!(not(target_os = "linux")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
}
