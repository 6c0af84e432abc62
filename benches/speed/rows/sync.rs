//! Pushing and pulling, beside git doing the same with the same files and a `file://` remote.

use std::fs;
use std::path::{Path, PathBuf};

use super::plain;
use crate::Row;
use crate::scene::{CTX, PAGES, Scene, write};
use crate::timing::{Sample, run};

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("First `push`", |scene| {
            in_scratch(scene, |folder| {
                scene.join(folder, &format!("repo-{}", scene.fresh()));
                scene.write_pages(&folder.join(PAGES));
                run(&mut scene.command("sync", folder), "");
                run(scene.command(CTX, folder).arg("push"), &format!("Pushed {} page(s)", scene.size.pages()))
            })
        })
        .beside("git", |scene| in_scratch(scene, |folder| first_git_push(scene, folder))),
        Row::new("First `pull`", |scene| {
            in_scratch(scene, |folder| {
                scene.join(folder, "main");
                run(&mut scene.command("sync", folder), "");
                run(scene.command(CTX, folder).arg("pull"), &format!("Pulled {} page(s)", scene.size.pages()))
            })
        })
        .beside("`git clone`", |scene| {
            let remote = remote_of(&twin(scene));
            in_scratch(scene, |folder| {
                run(&mut scene.command("sync", folder), "");
                scene.git(folder, &[&["clone", &remote, "clone"]])
            })
        }),
        plain("status", "Pages:")
            .beside("`git status`", |scene| scene.git(&twin(scene).join("work"), &[&["status"]])),
        Row::new("`push` of one edit", push_edit).beside("git", git_push_edit),
        Row::new("`pull` of one edit", |scene| {
            let reader = scene.home.join("reader");
            if !reader.exists() {
                scene.join(&reader, "main");
            }
            push_edit(scene);
            run(scene.command(CTX, &reader).arg("pull"), "page-0")
        })
        .beside("git", |scene| {
            git_push_edit(scene);
            scene.git(&twin(scene).join("clone"), &[&["pull"]])
        }),
    ]
}

pub fn edit(scene: &Scene, folder: &Path) {
    let file = folder.join("page-0.md");
    let text = fs::read_to_string(&file).unwrap();
    write(&file, &format!("{}Edit {}.\n", text.split("Edit ").next().unwrap(), scene.fresh()));
}

pub fn push_edit(scene: &Scene) -> Sample {
    edit(scene, &scene.project.join(PAGES));
    run(&mut scene.ctx(&["push", "--yes"]), "Pushed")
}

fn git_push_edit(scene: &Scene) -> Sample {
    let twin = twin(scene);
    edit(scene, &twin.join("work"));
    git_push(scene, &twin)
}

fn in_scratch(scene: &Scene, work: impl FnOnce(&Path) -> Sample) -> Sample {
    work(tempfile::tempdir_in(&scene.home).unwrap().path())
}

/// The project's pages in git: a checkout, its remote, and a clone of that.
fn twin(scene: &Scene) -> PathBuf {
    let twin = scene.home.join("twin");
    if fs::create_dir(&twin).is_ok() {
        first_git_push(scene, &twin);
        scene.git(&twin, &[&["clone", &remote_of(&twin), "clone"]]);
        scene.settle();
        scene.git(&twin.join("work"), &[&["status"]]);
    }
    twin
}

fn first_git_push(scene: &Scene, folder: &Path) -> Sample {
    scene.git(
        folder,
        &[&["init", "--bare", "--initial-branch=main", "bare"], &["init", "--initial-branch=main", "work"]],
    );
    scene.write_pages(&folder.join("work"));
    run(&mut scene.command("sync", folder), "");
    git_push(scene, folder)
}

fn git_push(scene: &Scene, folder: &Path) -> Sample {
    scene.git(
        &folder.join("work"),
        &[&["add", "."], &["commit", "--message=Pages"], &["push", &remote_of(folder), "main"]],
    )
}

fn remote_of(folder: &Path) -> String {
    format!("file://{}", folder.join("bare").display())
}
