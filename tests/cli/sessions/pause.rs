use super::*;
use crate::support::{assert_has, read};

#[test]
fn what_happens_in_a_pause_is_never_read_with_or_without_times() {
    for has_times in [true, false] {
        let person = initialized();
        let [chat, brief] = ["chat", "brief"].map(|id| Chat { has_times, ..Chat::new(&person, id) });
        chat.hooked_turn("before");
        chat.hooked_prompt("into");
        person.ctx(&["pause"]).ok();
        chat.hooked_reply("walrus reply");
        chat.hooked_turn("walrus");
        brief.hooked_turn("walrus too");
        assert_has(&person.ctx(&["pause"]).ok(), "already");
        assert_has(&person.ctx(&["status"]).ok(), "ctx is paused");
        let listed = person.ctx(&["sessions", "scan", "--rebuild"]);
        assert_has(&listed.stderr, "paused");
        chat.hooked_prompt("walrus out of");
        chat.append("{\"type\":\"ai-title\",\"aiTitle\":\"About a walrus\"}\n");
        person.ctx(&["resume"]).ok();
        chat.hooked_reply("walrus late reply");
        chat.hooked_turn("after");
        if has_times {
            chat.fork("fork");
        }
        assert_eq!(prompts(&person, "chat"), ["before", "into", "after"]);
        person.ctx(&["sessions", "scan", "--rebuild"]).ok();
        assert_eq!(prompts(&person, "chat"), ["before", "into", "after"]);
        assert!(!ids(&person).contains(&"brief".to_owned()) && !is_kept(&person, "walrus"));
        assert_has(&read(&person.store("raw/sessions/_pending/chat.jsonl")), "Re: after");
        assert_has(&person.ctx(&["resume"]).ok(), "not paused");
    }
}

#[test]
fn a_transcript_that_turns_up_after_the_pause_is_judged_by_its_times() {
    let person = initialized();
    let (chat, before) = (Chat::new(&person, "chat"), Timestamp::now());
    person.ctx(&["pause"]).ok();
    let during = Timestamp::now();
    person.ctx(&["resume"]).ok();
    chat.say_at("user", "before", before);
    chat.say_at("user", "walrus", during);
    chat.turn("after");
    assert_eq!(prompts(&person, "chat"), ["before", "after"]);
}

#[test]
fn a_stop_alone_takes_nothing_from_the_pause() {
    let person = initialized();
    let chat = Chat::new(&person, "chat");
    person.ctx(&["pause"]).ok();
    chat.say("user", "walrus, interrupted");
    person.ctx(&["resume"]).ok();
    chat.say("user", "after");
    chat.hooked_reply("Re: after");
    assert_has(&read(&person.store("raw/sessions/_pending/chat.jsonl")), r#""user":"after""#);
    assert!(!is_kept(&person, "walrus"));
}

#[test]
fn a_pause_outlives_git_clean_and_deleting_its_file_ends_it_properly() {
    let person = initialized();
    let chat = Chat { has_times: false, ..Chat::new(&person, "chat") };
    person.ctx(&["pause"]).ok();
    person.git(&["clean", "-xfdq"]);
    assert_has(&person.ctx(&["init", "--no-hooks", "--no-mcp"]).ok(), "paused");
    chat.hooked_turn("walrus");
    fs::remove_file(person.store("paused")).unwrap();
    assert_eq!(ids(&person), [""; 0]);
    chat.turn("after");
    assert_eq!(prompts(&person, "chat"), ["after"]);
}

#[test]
fn aider_whose_sessions_share_a_file_and_have_no_times_is_paused_too() {
    let person = initialized();
    let mut history = "\n# aider chat started at 2020-01-04 00:52:49\n\n".to_owned();
    let mut turn = |prompt: &str| {
        history += &format!("#### {prompt}  \n\nRe: {prompt}\n\n> Tokens: 1 sent  \n\n");
        write(&person.project.join(".aider.chat.history.md"), &history);
    };
    turn("again");
    person.ctx(&["pause"]).ok();
    turn("walrus");
    turn("again");
    person.ctx(&["resume"]).ok();
    turn("again");
    person.ctx(&["sessions", "scan", "--rebuild"]).ok();
    let turns = &shown(&person, "2020-01-04")["turns"];
    assert_eq!((column(turns, "user").len(), &turns[1]["turn"]), (2, &json!(4)));
    assert!(!is_kept(&person, "walrus"));
}
