//! Any text is a query.

use jiff::{SignedDuration, Timestamp};

use super::{found, initialized};
use crate::support::{Chat, Mcp, assert_has, write};

#[test]
fn any_text_is_a_query() {
    let person = initialized();
    let pages = [
        ("trials", "We set `trialEnd` in src/billing/trial_clock.py, because Stripe's webhooks arrive late."),
        ("sockets", "Error: read ECONNRESET at TCP.onStreamRead (node:internal/stream_base_commons:217:20)"),
        ("menu", "Le café est fermé à Zürich."),
        ("chinese", "我们用Redis缓存会话，请求超时后重试。税也要算。"),
        ("japanese", "データベースの接続プールを増やしました。"),
        ("korean", "결제가 실패하면 다시 시도합니다."),
        ("hamlet", "To be, or not to be."),
        ("plans", "The subscription was rewritten in commit 9f3a7c1d20be."),
    ];
    pages.iter().for_each(|(slug, text)| write(&person.concept(slug), text));
    let cases = [
        ("Why do webhooks from Stripe arrive so late?", "trials"),
        ("trial_end", "trials"),
        ("TRIALEND", "trials"),
        ("billing/trial_clock.py", "trials"),
        ("\"stripe AND (webhook* OR -x) NEAR/2 col:'", "trials"),
        ("--webhooks", "trials"),
        ("read ECONNRESET at TCP.onStreamRead", "sockets"),
        ("CONNRESET", "sockets"),
        ("streamRead", "sockets"),
        ("cafe zurich", "menu"),
        ("FERMÉ", "menu"),
        ("缓存", "chinese"),
        ("redis", "chinese"),
        ("为什么请求会超时", "chinese"),
        ("税", "chinese"),
        ("接続プール", "japanese"),
        ("ﾃﾞｰﾀﾍﾞｰｽ", "japanese"),
        ("결제", "korean"),
        ("or not", "hamlet"),
        ("subs", "plans"),
        ("subscriptio", "plans"),
        ("rewrote", "plans"),
        ("9f3a7c1", "plans"),
        ("kangaroo", ""),
        ("\"' * ()", ""),
    ];
    for (query, expected) in cases {
        assert_eq!(found(&person, &["--", query]), expected, "{query}");
    }
    assert_has(&person.ctx(&["search", "kangaroo"]).ok(), "No match");
    assert_has(&person.ctx(&["search", " "]).failed(), "the query is empty");
    assert_has(&person.ctx(&["search", &"word ".repeat(14_000)]).failed(), "64 KiB at most");
    assert_eq!(found(&person, &["-Wall webhooks", "late", "--limit", "1"]), "trials");
    let log: String = (0..3_000).map(|line| format!("frame{line}x ")).collect();
    assert_eq!(found(&person, &[&format!("{log} ECONNRESET")]), "sockets");
}

#[test]
fn a_date_raises_a_hit_and_hides_none() {
    let person = initialized();
    let now = Timestamp::now();
    let days_ago = |days: i64| now - SignedDuration::from_hours(24 * days);
    for (id, time) in
        [("may", "2023-05-08T12:00:00Z".parse().unwrap()), ("week", days_ago(7)), ("today", now)]
    {
        let chat = Chat::new(&person, id);
        chat.say_at("user", "The deploy script hangs", time);
        chat.say_at("assistant", "It waits for a password.", time);
    }
    let cases = [
        ("deploy hangs", "today week may"),
        ("deploy hangs last week", "week today may"),
        ("deploy hangs on 8 May 2023", "may today week"),
        ("deploy hangs in 1999", "today week may"),
        ("what did we do last week", "week"),
    ];
    for (query, expected) in cases {
        assert_eq!(found(&person, &[query]), expected, "{query}");
    }
    assert_eq!(found(&person, &["deploy", "--since", "3d"]), "today");
    assert_eq!(found(&person, &["deploy", "--since", "1 June 2023"]), "today week");
    assert_has(&person.ctx(&["search", "deploy", "--since", "soon"]).stderr, "is not a time");
}

#[test]
fn filters_are_the_same_through_every_door() {
    let person = initialized();
    write(&person.concept("limits"), "---\ntags: Rate Limits, api\nagent: codex\n---\nThe bucket refills.\n");
    write(&person.store("wiki/entities/gateway.md"), "---\nagent: claude-code\n---\nIt owns a bucket too.\n");
    Chat::new(&person, "chat").turn("Which bucket?");
    let mut mcp = Mcp::start(&person);
    let cases = [
        ("type", "entity", &["gateway"][..]),
        ("type", "Session", &["chat"]),
        ("type", "page", &["limits", "gateway"]),
        ("tag", "rate limits", &["limits"]),
        ("tag", "rate", &[]),
        ("agent", "claude", &["gateway", "chat"]),
        ("agent", "Codex", &["limits"]),
    ];
    for (filter, value, expected) in cases {
        let answers = [
            found(&person, &["bucket", &format!("--{filter}"), value]),
            mcp.call("ctx_search", serde_json::json!({"query": "bucket", filter: value})),
            mcp.resource(&format!("ctx://search?q=bucket%20%26&{filter}={}", value.replace(' ', "+"))),
        ];
        for (answer, id) in
            answers.iter().flat_map(|answer| ["limits", "gateway", "chat"].map(|id| (answer, id)))
        {
            let is_listed = answer.split(' ').any(|word| word.trim_end_matches(':') == id);
            assert_eq!(is_listed, expected.contains(&id), "{filter}={value}: {answer}");
        }
    }
    for (filter, listed, other) in
        [("q=&type=&tag=api", "limits", "gateway"), ("type=entity", "gateway", "limits")]
    {
        let answer = mcp.resource(&format!("ctx://search?{filter}"));
        assert!(answer.contains(listed) && !answer.contains(other), "{filter}: {answer}");
    }
    assert_has(&mcp.resource("ctx://search?q=refills&type=&tag="), "limits");
    assert_has(
        &mcp.refused("ctx_search", serde_json::json!({"query": "x", "type": "note"})),
        "use session, page",
    );
}
