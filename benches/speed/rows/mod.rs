//! The rows of the table. They run in this order on one project, so those that change it much come last.

mod commands;
mod dashboard;
mod hooks;
mod search;
mod setup;
mod sync;
mod tools;

use crate::scene::Scene;
use crate::timing::{Sample, run};
use crate::{Options, Row};

pub fn all(options: &Options) -> Vec<Row> {
    let groups = [
        hooks::rows(options),
        search::rows(options),
        sync::rows(),
        tools::rows(options),
        dashboard::rows(),
        commands::rows(),
        setup::rows(),
    ];
    groups.into_iter().flatten().collect()
}

/// With no index, deja-vu's hook has nothing to say, and starts to build one in the background.
pub fn prepare_peers(scene: &Scene) {
    if scene.options.deja_vu.is_some() {
        run(&mut deja_vu(scene, &["index"]), "");
    }
}

/// A process that does nothing.
fn idle(scene: &Scene) -> Sample {
    run(&mut scene.command("true", &scene.project), "")
}

/// A command that is the same every time. Its words are between spaces.
fn plain(line: &'static str, expected: &'static str) -> Row {
    Row::new(format!("`{line}`"), move |scene| {
        run(&mut scene.ctx(&line.split(' ').collect::<Vec<_>>()), expected)
    })
}

fn deja_vu(scene: &Scene, arguments: &[&str]) -> std::process::Command {
    let mut command = scene.command(scene.options.deja_vu.as_ref().unwrap(), &scene.project);
    command.args(arguments);
    command
}
