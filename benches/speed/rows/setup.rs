//! Commands that set a project up, and those that run a team.

use std::fs;

use super::plain;
use crate::Row;
use crate::scene::{CTX, Scene, fed};
use crate::timing::{Sample, run};

pub fn rows() -> Vec<Row> {
    vec![
        plain("init --no-hooks --no-mcp", ""),
        plain("hooks status", ""),
        plain("mcp status", ""),
        plain("completions bash", "search"),
        Row::new("`hooks install`", |scene| wire(scene)[0]),
        Row::new("`mcp install`", |scene| wire(scene)[1]),
        Row::new("`doctor`", |scene| wire(scene)[2]),
        Row::new("`detach`", |scene| wire(scene)[3]),
        Row::new("`login`", |scene| run(&mut scene.ctx(&["login", "--token", &scene.token]), "bench")),
        Row::new("`remote set`", |scene| run(&mut scene.ctx(&["remote", "set", &scene.url]), "")),
        plain("remote get", "main"),
        plain("auth status", "bench"),
        plain("members", "bench"),
        plain("activity", "bench"),
        plain("invite mint", "ctxi_").at_most(15),
        plain("invite list", ""),
        plain("token mint", "ctxp_").at_most(15),
        plain("token list", ""),
        Row::new("`purge --dry-run`", |scene| {
            run(&mut fed(scene.ctx(&["purge", "--dry-run"]), &"k7Qw2ZxV9bNm4LpR8sTd".into()), "")
        }),
        plain("admin users", "bench"),
        Row::new("`admin backup`", |scene| {
            let sample = run(scene.ctx(&["admin", "backup"]).arg(scene.home.join("backup")), "");
            fs::remove_file(scene.home.join("backup")).unwrap();
            sample
        }),
        Row::new("`admin export`", |scene| {
            let folder = tempfile::tempdir_in(&scene.home).unwrap();
            run(scene.ctx(&["admin", "export", "main"]).arg(folder.path()), "")
        }),
    ]
}

fn wire(scene: &Scene) -> [Sample; 4] {
    let path = [
        std::path::Path::new(CTX).parent().unwrap().to_owned(),
        which::which("git").unwrap().with_file_name(""),
    ];
    ["hooks install --tool claude", "mcp install --tool claude", "doctor", "detach --yes"].map(|line| {
        let mut command = scene.ctx(&line.split(' ').collect::<Vec<_>>());
        run(command.env("PATH", std::env::join_paths(&path).unwrap()), "")
    })
}
