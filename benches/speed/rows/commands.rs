//! The commands that have no row elsewhere.

use super::plain;
use crate::Row;
use crate::scene::{Scene, fed};
use crate::timing::{Sample, run};

pub fn rows() -> Vec<Row> {
    vec![
        plain("list", "page-1"),
        plain("show page-1", "##"),
        plain("why packages/p0/m0/file2.py:13", "page-2"),
        plain("check", "cite code"),
        plain("check --base HEAD", ""),
        plain("cite page-4", "file4.py"),
        plain("continue 00000002", "Continue"),
        plain("recall refresh", ""),
        plain("log", "bench"),
        plain("history page-0", "bench"),
        plain("diff page-0", "page-0"),
        plain("evolution page-0", "page-0"),
        plain("sessions list", "claude"),
        plain("sessions show 00000002", "Turn 1"),
        plain("sessions scan", "session(s)"),
        plain("threads", "Topic"),
        plain("threads show Topic-0", "Topic 0"),
        plain("ingest list", "codex"),
        plain("ingest show digest-1", "digest-1"),
        plain("ingest prompt", "ingest_context"),
        plain("ingest schema", "ctxfile_ingest_schema"),
        plain("capture status", ""),
        plain("export --stdout", "keyFiles"),
        plain("export", ""),
        plain("threads share Topic-0", ""),
        Row::new("`new`", |scene| life_of_a_page(scene)[0]),
        Row::new("`mv`", |scene| life_of_a_page(scene)[1]),
        Row::new("`rm`", |scene| life_of_a_page(scene)[2]),
        Row::new("`restore`", |scene| steps(scene, [&["rm", "page-3"], &["restore", "page-3"]])[1]),
        Row::new("`pause`", |scene| steps(scene, [&["pause"], &["resume"]])[0]),
        Row::new("`resume`", |scene| steps(scene, [&["pause"], &["resume"]])[1]),
        Row::new("`import`", |scene| import(scene, "imported")),
        Row::new("`ingest rm`", |scene| {
            import(scene, "erased");
            run(&mut scene.ctx(&["ingest", "rm", "erased"]), "rased")
        }),
        Row::new("`sessions rm`", |scene| {
            let transcript = scene.transcript(1_000_000 + scene.fresh());
            scene.add_turn(&transcript);
            run(&mut scene.ctx(&["sessions", "rm", &transcript.id]), "Erased")
        }),
    ]
}

fn steps<const N: usize>(scene: &Scene, commands: [&[&str]; N]) -> [Sample; N] {
    commands.map(|arguments| run(&mut scene.ctx(arguments), ""))
}

fn life_of_a_page(scene: &Scene) -> [Sample; 3] {
    let [first, second] = ["draft", "final"].map(|name| format!("{name}-{}", scene.fresh()));
    steps(scene, [&["new", &first], &["mv", &first, &second], &["rm", &second]])
}

fn import(scene: &Scene, id: &str) -> Sample {
    run(&mut fed(scene.ctx(&["import", "-"]), &Scene::payload(scene.digest(id, 0))), "")
}
