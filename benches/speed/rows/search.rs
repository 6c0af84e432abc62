//! Reading transcripts, and searching them.

use std::fs;

use super::deja_vu;
use crate::scene::{CTX, PAGES, Scene, write};
use crate::text::word;
use crate::timing::{Sample, run};
use crate::{Options, Row};

pub fn rows(options: &Options) -> Vec<Row> {
    let has_deja_vu = options.deja_vu.is_some();
    let search = |scene: &Scene, query: &str| run(&mut scene.ctx(&["search", query]), "match(es)");
    vec![
        Row::new("Read and index all transcripts", first_index).beside_if(has_deja_vu, "deja-vu", |scene| {
            let _ = fs::remove_dir_all(scene.home.join(".cache"));
            run(&mut deja_vu(scene, &["index"]), "")
        }),
        Row::new("`search`, three words", move |scene| search(scene, &few_words(scene)))
            .beside("ripgrep", |scene| {
                let mut ripgrep = scene.command("rg", &scene.home);
                run(ripgrep.args(["--count", "--fixed-strings", &word(900), ".claude/projects"]), ".jsonl")
            })
            .beside_if(has_deja_vu, "deja-vu", |scene| {
                run(&mut deja_vu(scene, &["search", &few_words(scene)]), "")
            }),
        Row::new("`search`, a long question", move |scene| {
            let question = scene.text.borrow_mut().words(25);
            search(scene, &question)
        }),
        Row::new("`search` after a new turn", move |scene| {
            scene.add_turn(&scene.transcript(1));
            search(scene, &few_words(scene))
        }),
        Row::new("`search` after an edit", move |scene| {
            let file = scene.project.join(PAGES).join("page-9.md");
            write(&file, &scene.text.borrow_mut().body());
            search(scene, &few_words(scene))
        }),
    ]
}

/// A common word, a middling one and a rare one.
pub fn few_words(scene: &Scene) -> String {
    let random = &mut scene.text.borrow_mut().0;
    [16..40, 100..1_000, 1_000..20_000].map(|ranks| word(random.usize(ranks))).join(" ")
}

/// With a data folder of its own, so that the project's memory stays as it is.
fn first_index(scene: &Scene) -> Sample {
    let data = scene.home.join("other-data");
    let mut search = scene.command(CTX, &scene.project);
    let sample =
        run(search.env("XDG_DATA_HOME", &data).args(["search", "invoice", "--type", "session"]), "match(es)");
    fs::remove_dir_all(data).unwrap();
    sample
}
