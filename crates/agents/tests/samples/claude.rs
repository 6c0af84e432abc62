use ctx_agents::Agent;
use serde_json::{Value, json};

use crate::support::{Home, PROJECT, Parsed, check_reading_on, check_sample};

const FILE: &str = ".claude/projects/-home-dev-work-billing-api/s.jsonl";

/// Records from steps such as `id<parent u:prompt`. The kinds are user, assistant and system.
fn transcript(steps: &[&str]) -> String {
    let record = |(second, step): (usize, &&str)| {
        if step.starts_with('{') {
            return format!("{step}\n");
        }
        let (place, said) = step.split_once(' ').unwrap();
        let ((id, parent), (kind, text)) = (place.split_once('<').unwrap(), said.split_once(':').unwrap());
        let kind = ["user", "assistant", "system"].into_iter().find(|name| name.starts_with(kind));
        let parent = if parent.is_empty() { Value::Null } else { parent.into() };
        let time = format!("2027-01-04T00:00:{:02}Z", id.parse().unwrap_or(second));
        format!(
            "{}\n",
            json!({"type": kind, "uuid": id, "parentUuid": parent, "timestamp": time, "cwd": PROJECT, "message": {"content": text}})
        )
    };
    steps.iter().enumerate().map(record).collect()
}

fn parse(steps: &[&str]) -> Parsed {
    let home = Home::empty();
    home.write(FILE, transcript(steps));
    check_reading_on(&home, Agent::Claude);
    home.parse(Agent::Claude)
}

#[test]
fn the_sample_gives_its_turns() {
    check_sample(Agent::Claude, "claude");
    check_reading_on(&Home::of_sample("claude"), Agent::Claude);
}

#[test]
fn turns_have_commands_failures_times_and_a_branch_and_forks_name_their_origin() {
    let parsed = Home::of_sample("claude").parse(Agent::Claude);
    let (fork, turns) = &parsed.sessions["40738cee-51fa-47c9-8b40-e1daf194f93c"];
    assert_eq!(fork.forked_from.as_deref(), Some("671af091-34ff-4629-9e9c-47d008f224a5"));
    assert_eq!(turns[0].commands, ["ls CHANGELOG.md"]);
    assert_eq!(
        turns[0].failures,
        ["Exit code 2\nls: cannot access 'CHANGELOG.md': No such file or directory"]
    );
    assert_eq!(turns[0].branch.as_deref(), Some("main"));
    assert_eq!(
        (turns[0].started, turns[0].ended),
        ("2027-01-04T00:51:43.601Z".parse().ok(), "2027-01-04T00:51:43.775Z".parse().ok())
    );
}

#[test]
fn rewinds_and_repeats_give_each_turn_once() {
    let start = ["1< u:one", "2<1 a:1", "3<2 s:", "4<3 u:two", "5<4 a:2", "6<5 u:three", "7<6 a:3"];
    let cases: [(&[&str], &[&str]); 7] = [
        (&["8<3 u:again", "9<8 a:4"], &["one => 1", "again => 4"]),
        (&["8<2 s:", "9<8 u:again"], &["one => 1", "again => "]),
        (&["8<5 u:again", "9<8 a:4", "10<3 u:last"], &["one => 1", "last => "]),
        (&["8<7 u:four", "9<7 u:four", "10<9 a:4"], &["one => 1", "two => 2", "three => 3", "four => 4"]),
        (&["4<3 u:two", "5<4 a:2"], &["one => 1", "two => 2", "three => 3"]),
        (&["5<4 a:2"], &["one => 1", "two => 2", "three => 3"]),
        (
            &["8< s:", "9<8 u:This session is being continued from a previous conversation", "10<9 u:four"],
            &["one => 1", "two => 2", "three => 3", "four => "],
        ),
    ];
    for (rest, expected) in cases {
        assert_eq!(parse(&[&start, rest].concat()).dialogue(), expected, "{rest:?}");
    }
}

#[test]
fn what_is_not_understood_costs_only_itself() {
    let parsed = parse(&[
        r#"{"type":"summary","summary":"Of some other session"}"#,
        "1< u:one",
        r#"{"type":"never-seen"}"#,
        r#"{"type":"user","message":{"content":7}}"#,
        r#"{"type":"assistant","message":{"model":"<synthetic>","content":"No response requested."}}"#,
        r#"{"type":"user","isSidechain":true,"message":{"content":"A subagent's task"}}"#,
        r#"{"type":"custom-title","customTitle":"Chosen"}"#,
        r#"{"type":"ai-title","aiTitle":"Generated"}"#,
        "2<1 u:two",
        r#"{"type":"assistant","message":{"content":"half \ud83d"}}"#,
        r#"{"type":"assistant","message":{"con"#,
    ]);
    assert_eq!(parsed.dialogue(), ["one => ", "two => half \u{fffd}"]);
    assert_eq!((parsed.not_understood, parsed.sessions["s"].0.title.as_deref()), (3, Some("Chosen")));
}

#[test]
fn the_folder_inside_decides_the_project() {
    let mut home = Home::empty();
    home.variables.insert("CLAUDE_CONFIG_DIR".into(), "~/moved".into());
    for (name, suffix) in [("sub", "/v2"), ("sibling", "-v2")] {
        let text = transcript(&["1< u:one"]).replace(PROJECT, &format!("{PROJECT}{suffix}"));
        home.write(&format!("moved/projects/-home-dev-work-billing-api-v2/{name}.jsonl"), text);
    }
    assert_eq!(Vec::from_iter(home.parse(Agent::Claude).sessions.into_keys()), ["sub"]);
}
