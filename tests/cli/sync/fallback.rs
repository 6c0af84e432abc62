//! `ctx push --fallback-server`, against a scripted model.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::relay::{Relay, Treatment};
use crate::support::{CTX, Person, Run, Server, assert_has, assert_lacks, made_up_secret, read, run, write};

const PROMPT: &str = "Should trials need a card, like the walrus plan?";

/// An OpenAI-compatible endpoint, and the requests that it has had.
struct Model {
    relay: Relay,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Model {
    fn answer(&self, mut script: impl FnMut(&str) -> Treatment + Send + 'static) {
        let requests = self.requests.clone();
        self.relay.set(move |request| {
            requests.lock().unwrap().push(request.to_owned());
            script(request)
        });
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn says(text: &str) -> Treatment {
    Treatment::Answer(
        200,
        json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}).to_string(),
    )
}

fn start() -> (Model, Server) {
    // Every request is answered here, so none is passed on to that address.
    let model = Model { relay: Relay::to(""), requests: Arc::default() };
    model.answer(|_| says("## Decision\nTrials need no card."));
    let url = format!("{}/v1/", model.relay.url);
    let settings = [
        ("CONTEXO_MODEL_URL", &*url),
        ("CONTEXO_MODEL", "scribe"),
        ("CONTEXO_MODEL_API_KEY", "model-key"),
        ("CONTEXO_MODEL_TIMEOUT", "3"),
    ];
    (model, Server::with(&settings))
}

fn buffer(person: &Person, session: &str) -> std::path::PathBuf {
    person.store(&format!("raw/sessions/_pending/{session}.jsonl"))
}

/// Someone with an unpushed concept, and a buffer as Contexo writes it: with a secret left in.
fn worker(server: &Server, url: &str) -> Person {
    let person = Person::logged_in("owner", server, url);
    write(&person.concept("trials"), "---\ntags: [stripe]\n---\nNo card.\n");
    let turn = json!({"ts": "2026-01-01T00:00:00Z", "turn": 1, "user": PROMPT, "assistant": format!("No: {}", made_up_secret())});
    write(&buffer(&person, "first"), format!("{turn}\n"));
    person
}

fn push(person: &Person, flags: &[&str]) -> Run {
    person.ctx(&[&["push", "--fallback-server"], flags].concat())
}

fn source(person: &Person) -> Option<String> {
    let files = std::fs::read_dir(person.store("raw/sessions")).unwrap().map(|entry| entry.unwrap().path());
    files.into_iter().find(|file| file.is_file()).map(|file| read(&file))
}

#[test]
fn the_model_writes_a_marked_page_that_is_linked_and_pushed() {
    let (model, server) = start();
    model.answer(|_| {
        says(&format!(
            "---\nprivate: true\nagent: human\n---\n## Decision\nTrials need no card. {}",
            made_up_secret()
        ))
    });
    let relay = Relay::to(server.address());
    let owner = worker(&server, &relay.url);
    assert_has(
        &push(&owner, &["--dry-run"]).ok(),
        "About to send 1 redacted turn(s) of session first to http",
    );
    assert_eq!(model.requests().len(), 0);
    let sent = Arc::new(Mutex::new(Vec::new()));
    let seen = sent.clone();
    relay.set(move |request| {
        let body = request.split_once("\r\n\r\n").unwrap().1;
        let distill = serde_json::from_str::<ctx_sync::wire::DistillRequest>(body).ok();
        seen.lock().unwrap().extend(distill.and_then(|request| request.buffer));
        Treatment::Pass
    });

    let said = push(&owner, &[]).ok();
    assert!(said.find("About to send").unwrap() < said.find("Pushed 2 page(s)").unwrap(), "{said}");
    assert_has(&sent.lock().unwrap().concat(), "No: [REDACTED:");
    let [asked] = &model.requests()[..] else { panic!("the model was not asked once") };
    for part in [
        "POST /v1/chat/completions",
        "Bearer model-key",
        r#""model":"scribe""#,
        PROMPT,
        "## Dead-ends",
        "trials",
    ] {
        assert_has(asked, part);
    }
    assert!(!buffer(&owner, "first").exists() && owner.store("raw/sessions/_pending/_archive").is_dir());
    assert!(!server.stores("walrus") && !server.log().contains("walrus"));

    let teammate = owner.invite("teammate", &server, &server.url);
    let page = source(&teammate).unwrap();
    for part in [
        "agent: server model scribe",
        "> Written by a model (scribe)",
        "Model-written",
        "stripe",
        "need no card. [REDACTED:",
    ] {
        assert_has(&page, part);
    }
    assert_has(&read(&teammate.concept("trials")), "-trials-reasoning");
    assert_eq!(teammate.ctx(&["log", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
fn when_the_model_fails_or_is_missing_nothing_is_pushed_or_archived() {
    let (model, server) = start();
    let unconfigured = Server::start();
    let check = |server: &Server, words: &str| {
        let owner = worker(server, &server.url);
        let error = push(&owner, &[]).failed();
        assert_has(&error, words);
        assert_has(&error, "the turns stay pending");
        assert_lacks(&error, "model-key");
        assert!(buffer(&owner, "first").exists() && source(&owner).is_none() && !server.stores("No card"));
        assert_lacks(&read(&owner.concept("trials")), "sources");
    };
    check(&unconfigured, "--model-url");
    let failures = [
        (
            Treatment::Answer(400, r#"{"error": {"message": "context too long"}}"#.into()),
            "400 (context too long)",
        ),
        (Treatment::Answer(401, r#"{"error": {"message": "bad key model-key"}}"#.into()), "answered 401"),
        (Treatment::Answer(200, "<html>".into()), "did not answer with the JSON"),
        (Treatment::Answer(200, r#"{"choices": []}"#.into()), "wrote nothing"),
        (says("<think>Hm."), "wrote nothing"),
        (Treatment::Hang, "gave no answer"),
    ];
    for (failure, words) in failures {
        let mut failure = Some(failure);
        model.answer(move |_| failure.take().unwrap());
        check(&server, words);
    }
}

#[test]
fn a_push_that_fails_keeps_the_turns_and_asks_the_model_only_once() {
    let (model, server) = start();
    let relay = Relay::to(server.address());
    let owner = worker(&server, &relay.url);
    relay.set(|request| {
        if request.contains("sync/push") { Treatment::Answer(500, String::new()) } else { Treatment::Pass }
    });
    push(&owner, &[]).failed();
    assert!(buffer(&owner, "first").exists());
    relay.set(|_| Treatment::Pass);
    assert_has(&push(&owner, &[]).ok(), "Pushed 2 page(s)");
    assert!(model.requests().len() == 1 && !buffer(&owner, "first").exists());
}

#[test]
fn only_the_chosen_session_goes_and_only_with_a_conclusion() {
    let (model, server) = start();
    // As OpenAI's reasoning models answer.
    model.answer(|request| match request.contains("\"max_tokens\"") {
        true => {
            Treatment::Answer(400, r#"{"error": {"message": "Use 'max_completion_tokens' instead."}}"#.into())
        }
        false => says("## Decision\nNo card."),
    });
    let owner = worker(&server, &server.url);
    write(
        &buffer(&owner, "second"),
        format!("{}\n", json!({"turn": 1, "user": "Unrelated, about plum-orchard."})),
    );
    write(&owner.store("wiki/entities/stripe.md"), "Payments.\n");
    assert_has(&push(&owner, &["--type", "entity"]).stderr, "no concept or analysis page");
    assert_has(&push(&owner, &[]).failed(), "--session ID");
    assert_eq!(model.requests().len(), 0);

    run(owner.command(CTX).args(["purge", "--yes"]), b"plum-orchard").ok();
    push(&owner, &["--session", "second"]).ok();
    let asked = model.requests().concat();
    assert!(asked.contains("Unrelated, about [PURGED].") && !asked.contains("walrus"), "{asked}");
    assert!(buffer(&owner, "first").exists() && !buffer(&owner, "second").exists());
}
