//! A session's turns, one JSON object to a line, made to fit a reply.

use ctx_pages::text::clip;
use ctx_project::describe;
use ctx_project::distill::Session;
use ctx_store::buffers::{Record, Truncation};

use crate::quote;

const FIRST_TURNS: usize = 10;
const LAST_TURNS: usize = 40;
/// What the turns leave of a reply's room, since long directions go with them.
const SPARED_BYTES: usize = 3_000;
const MOST_SESSIONS: usize = 20;

/// The first and last turns, with the longest texts shortened as far as the budget needs.
pub fn overview(session: &Session, room: usize) -> String {
    let turns: Vec<_> = session.turns().collect();
    let dropped = turns.len().saturating_sub(FIRST_TURNS + LAST_TURNS);
    let gap = Truncation { dropped: dropped as u64, reason: "directive_cap".to_owned() };
    let render = |limit: usize| {
        let lost = session.records.iter().filter_map(|record| record.truncated.as_ref()).take(1).map(marker);
        let (first, rest) = turns.split_at(FIRST_TURNS.min(turns.len()));
        let lines =
            lost.chain(first.iter().map(|turn| line(turn, limit))).chain((dropped > 0).then(|| marker(&gap)));
        lines.chain(rest[dropped..].iter().map(|turn| line(turn, limit))).collect::<Vec<_>>().join("\n")
    };
    let whole = render(usize::MAX);
    let limits =
        std::iter::successors(Some(4096), |limit| Some(limit * 7 / 8)).take_while(|limit| *limit > 0);
    let fitted = std::iter::once(whole.clone())
        .chain(limits.map(render))
        .find(|text| quote::size(text) <= room - SPARED_BYTES);
    let fitted = fitted.unwrap_or_else(|| render(0));
    let quoted = block(session, &fitted);
    if dropped == 0 && fitted == whole {
        return quoted;
    }
    format!("{quoted}\nSome turns were shortened or left out. {}", read_on(session, "N"))
}

/// Whole turns from `first` on, as many as fit.
pub fn from_turn(session: &Session, first: u64, room: usize) -> String {
    let mut spent = 0;
    let mut lines = Vec::new();
    for turn in session.turns().filter(|turn| turn.turn >= first) {
        let line = line(turn, 4200);
        spent += quote::size(&line) + 2;
        if spent > room - SPARED_BYTES && !lines.is_empty() {
            return format!(
                "{}\n{}",
                block(session, &lines.join("\n")),
                read_on(session, &turn.turn.to_string())
            );
        }
        lines.push(line);
    }
    block(session, &lines.join("\n"))
}

/// The sessions that could be the caller's, each by its latest prompt.
pub fn choices(sessions: &[Session], room: usize) -> String {
    let describe = |session: &Session| {
        let latest = session.turns().rfind(|turn| !turn.user.is_empty());
        let when = latest.map(|turn| describe::time(turn.ts)).unwrap_or_default();
        let prompt = latest.map(|turn| quote::inline(&turn.user)).unwrap_or_default();
        format!(
            "- session_id \"{}\": {} turn(s); last prompt at {when}: {prompt}",
            session.id,
            session.turns().count()
        )
    };
    let lines: Vec<_> = sessions.iter().take(MOST_SESSIONS).map(describe).collect();
    quote::data(
        "active sessions",
        &lines,
        "`ctx sessions list` and `ctx capture status` list them all.",
        room - SPARED_BYTES,
    )
}

fn read_on(session: &Session, turn: &str) -> String {
    format!(
        "ctx_capture_session(session_id=\"{}\", from_turn={turn}) shows whole turns from that one on.",
        session.id
    )
}

fn block(session: &Session, lines: &str) -> String {
    let mut attributes = vec![("what", "captured turns".to_owned()), ("session", session.id.to_string())];
    attributes
        .extend(session.turns().find_map(|turn| turn.agent).map(|agent| ("agent", agent.id().to_owned())));
    quote::block("ctx-data", &attributes, lines)
}

fn line(turn: &Record, limit: usize) -> String {
    // A buffer that Contexo wrote was never redacted.
    let shortened = |text| clip(&ctx_redact::redact(text), limit).into_owned();
    let mut tools: Vec<&str> = Vec::new();
    let mut room = limit.min(1000);
    for tool in &turn.tools {
        if !tools.contains(&tool.as_str()) && tool.len() < room {
            room -= tool.len();
            tools.push(tool);
        }
    }
    let (user, assistant) = (shortened(&turn.user), shortened(&turn.assistant));
    serde_json::json!({"ts": turn.ts, "turn": turn.turn, "user": user, "assistant": assistant, "tools": tools}).to_string()
}

fn marker(gap: &Truncation) -> String {
    serde_json::json!({"truncated": {"dropped": gap.dropped, "reason": clip(&gap.reason, 40)}}).to_string()
}
