//! Each view of the dashboard, from the request to the last byte.

use ctx_pages::merge::{OURS_MARKER, THEIRS_MARKER};

use super::search::few_words;
use crate::Row;
use crate::clients::Browser;
use crate::scene::{PAGES, Scene, write};
use crate::timing::Sample;

/// Each view's name, its address, and words that it must show.
type View = (&'static str, &'static str, &'static str);

const SHARED: &[View] = &[
    ("pages", "/pages", "row-title"),
    ("a page", "/pages/concept/page-1", "Neighbours"),
    ("history", "/pages/concept/page-1/history", "pushed version"),
    ("search, a common word, filtered", "/search?q=invoice&type=concept", "result"),
];
const LOCAL: &[View] = &[
    ("overview", "/", "In conflict"),
    ("unpushed pages", "/pages?state=unpushed", "Unpushed"),
    ("stale pages", "/pages?state=stale", "Stale"),
    ("editor", "/pages/concept/page-1/edit", "Save"),
    ("a conflict", "/pages/concept/disputed/resolve", "Keep theirs"),
    ("sessions", "/sessions", "row-title"),
    ("a reported session", "/session?id=digest-7", "Its report"),
    ("threads", "/threads", "Topic "),
    ("a thread", "/thread?title=Topic+0", "Open the session"),
];
const TEAM: &[View] = &[
    ("repos", "/", "last pushed by"),
    ("tokens", "/tokens", "this one"),
    ("activity", "/repos/main/activity", "pushed"),
    ("members", "/repos/main/members", "owner"),
    ("invites", "/repos/main/invites", "Make an invite"),
];

pub fn rows() -> Vec<Row> {
    let (here, there) =
        (|name: &str| format!("Dashboard: {name}"), |name: &str| format!("Dashboard, server: {name}"));
    let search = |scene: &Scene| format!("/search?q=invoice+{}&alone=1", few_words(scene).replace(' ', "+"));
    let far_down = |scene: &Scene| format!("/pages?type=concept&page={}", scene.size.pages().div_ceil(33));
    let mut rows = Vec::new();
    for &(name, path, expected) in LOCAL.iter().chain(SHARED) {
        rows.push(Row::new(here(name), move |scene| local(scene, path, expected)));
    }
    rows.extend([
        Row::new(here("pages of a type, far down"), move |scene| local(scene, &far_down(scene), "row-title")),
        Row::new(there("pages of a type, far down"), move |scene| {
            team(scene, &format!("/repos/main{}", far_down(scene)), "row-title")
        }),
        Row::new(here("search, four words"), move |scene| local(scene, &search(scene), "result")),
        Row::new(here("a session"), |scene| {
            local(scene, &format!("/session?id={}", scene.transcript(0).id), "Turn 1")
        }),
        Row::new(here("overview after an edit"), |scene| {
            write(&scene.project.join(PAGES).join("page-8.md"), &scene.text.borrow_mut().body());
            local(scene, "/", "Unpushed")
        }),
        Row::new(here("overview after a new turn"), |scene| {
            scene.add_turn(&scene.transcript(1));
            local(scene, "/", &scene.transcript(1).id)
        }),
        Row::new(there("search, four words"), move |scene| {
            team(scene, &format!("/repos/main{}", search(scene)), "result")
        }),
    ]);
    let in_repo = SHARED.iter().map(|&(name, path, expected)| (name, format!("/repos/main{path}"), expected));
    for (name, path, expected) in in_repo.chain(TEAM.iter().map(|view| (view.0, view.1.to_owned(), view.2))) {
        rows.push(Row::new(there(name), move |scene| team(scene, &path, expected)));
    }
    let idle = |scene: &Scene| local(scene, "/assets/icon.svg", "svg");
    rows.into_iter().map(|row| row.beside("a static file", idle)).collect()
}

fn local(scene: &Scene, path: &str, expected: &str) -> Sample {
    let ui = scene.ui.get_or_init(|| {
        // It is private, so that the pushes of later rows pass it over.
        let conflict = format!("---\nprivate: true\n---\n{OURS_MARKER}\na\n=======\nb\n{THEIRS_MARKER}\n");
        write(&scene.project.join(PAGES).join("disputed.md"), &conflict);
        Browser::of_ui(&mut scene.ctx(&["ui", "--port=0", "--no-open"]))
    });
    ui.view(ui.process.as_ref().unwrap(), path, expected)
}

fn team(scene: &Scene, path: &str, expected: &str) -> Sample {
    scene.team.get_or_init(|| Browser::signed_in(&scene.url, &scene.token)).view(
        &scene.server,
        path,
        expected,
    )
}
