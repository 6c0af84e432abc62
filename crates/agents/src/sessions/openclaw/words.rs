//! Tells what a person typed into OpenClaw from chat messages and from OpenClaw's own prompts.

use crate::sessions::entry_tree::{Dialect, Message};
use crate::sessions::text::{before, starts_with_any, without_blocks};

pub const DIALECT: Dialect = Dialect { words, tidy };

/// How the prompts start that OpenClaw sends by itself.
const AUTOMATIC: &[&str] = &[
    "A new session was started via /new or /reset",
    "Continue the OpenClaw runtime event.",
    "Follow the heartbeat monitor",
    "Pre-compaction memory flush",
    "Read HEARTBEAT.md",
    "[Chat messages since your last reply",
    "[Inter-session message]",
    "[OpenClaw ",
    "[Queued ",
    "[Subagent Context]",
    "[System Message]",
    "[cron:",
];
/// Early releases put `[<channel> <sender> <time>]` in front of a chat message.
const ENVELOPES: &[&str] = &[
    "[BlueBubbles ",
    "[Discord ",
    "[Google Chat ",
    "[Matrix ",
    "[Signal ",
    "[Slack ",
    "[Teams ",
    "[Telegram ",
    "[WhatsApp ",
    "[iMessage ",
];
/// How OpenClaw's own interfaces appear as the sender.
const OWN_SENDERS: &[&str] = &["\"cli\"", "\"gateway-client\"", "\"openclaw-", "\"webchat"];
/// Ends the heading of each block of context. Earlier releases wrote `(untrusted ...):`.
const CONTEXT_MARK: &str = "⟦openclaw:ctx⟧";

pub fn is_own_channel(channel: &str) -> bool {
    ["cli", "tui", "webchat"].contains(&channel)
}

fn words(message: &Message) -> Option<String> {
    let channel = message.delivery["transport"]["channel"].as_str();
    if message.provenance["kind"].as_str().is_some_and(|kind| kind != "external_user")
        || message.delivery["senderIsOwner"] == false
        || channel.is_some_and(|channel| !is_own_channel(channel))
    {
        return None;
    }
    let text = message.content.text();
    let text =
        without_blocks(&text, "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>");
    let text = without_blocks(&text, "Context:\n<active_memory_plugin>", "</active_memory_plugin>");
    if channel.is_none() && text.lines().any(|line| line.starts_with("Conversation info") && is_heading(line))
    {
        return None;
    }
    let mut rest = without_time(text.trim());
    loop {
        let (line, below) = rest.split_once('\n').unwrap_or((rest, ""));
        rest = if line.starts_with("System: [") {
            below
        } else if is_heading(line) {
            let end = if below.starts_with("```json") { "\n```\n" } else { "\n\n" };
            let (block, after) = below.split_once(end).unwrap_or((below, ""));
            let is_ours = channel.is_some() || OWN_SENDERS.iter().any(|sender| block.contains(sender));
            if line.starts_with("Sender") && !is_ours {
                return None;
            }
            after
        } else {
            break;
        };
        rest = without_time(rest.trim_start());
    }
    let typed = before(rest, &format!("\nContext: {CONTEXT_MARK}"));
    let is_chat = typed.lines().any(|line| starts_with_any(line, ENVELOPES));
    (!is_chat && !starts_with_any(typed, AUTOMATIC)).then(|| typed.to_owned())
}

fn is_heading(line: &str) -> bool {
    line.ends_with(CONTEXT_MARK) || line.contains(" (untrusted") && line.ends_with("):")
}

/// Without a leading `[Mon 2027-01-04 09:00 UTC]`.
fn without_time(text: &str) -> &str {
    let is_time =
        |stamp: &str| stamp.get(4..14).is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok());
    let stamped = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    stamped.filter(|(stamp, _)| is_time(stamp)).map_or(text, |(_, rest)| rest.trim_start())
}

fn tidy(reply: &str) -> &str {
    match reply.trim().trim_start_matches("[[reply_to_current]]").trim_start() {
        "NO_REPLY" | "HEARTBEAT_OK" => "",
        reply => reply,
    }
}
