//! Whether the project's store and memory can be read and written.

use std::path::PathBuf;

use ctx_store::buffers::Buffers;
use ctx_store::files;
use serde::Serialize;

use super::Findings;
use crate::{Error, Project, Result};

const SUBJECT: &str = "store";

#[derive(Debug, Default, Serialize)]
pub struct StoreHealth {
    pub path: PathBuf,
    pub exists: bool,
    /// Every check passed.
    pub is_sound: bool,
    pub pages: usize,
    /// Sessions that hooks recorded and no agent has distilled yet.
    pub pending_buffers: usize,
    #[serde(skip)]
    pub(super) has_synced: bool,
}

pub fn check(project: &Project, findings: &mut Findings) -> StoreHealth {
    let path = project.layout.store().to_owned();
    let mut health = StoreHealth { exists: path.is_dir(), path, ..StoreHealth::default() };
    if !health.exists {
        let message = format!("there is no ctx project at or above {}", project.layout.root().display());
        findings.problem(SUBJECT, message, "Run `ctx init` in your project.");
        return health;
    }
    let results = [
        check_buffers(project, &mut health),
        project.memory().map(drop),
        check_pages(project, &mut health, findings),
    ];
    health.is_sound = results.iter().all(Result::is_ok);
    results.into_iter().filter_map(Result::err).for_each(|error| report(error, findings));
    health
}

/// A hook that cannot write here cannot note its failure either.
fn check_buffers(project: &Project, health: &mut StoreHealth) -> Result<()> {
    health.pending_buffers = Buffers::new(&project.layout).pending()?.len();
    let pending = project.layout.pending_dir();
    Ok(files::check_writable(pending.ancestors().find(|path| path.exists()).unwrap_or(&pending))?)
}

fn check_pages(project: &Project, health: &mut StoreHealth, findings: &mut Findings) -> Result<()> {
    let status = project.status()?;
    (health.pages, health.has_synced) = (status.pages, status.last_pull_sha.is_some());
    if !status.problems.is_empty() {
        let message = format!("{} thing(s) in the pages could not be read as written", status.problems.len());
        findings.note(SUBJECT, message, "`ctx status` lists them.");
    }
    Ok(())
}

/// Lists a failure to use something that ctx keeps on this machine.
pub(super) fn report(error: Error, findings: &mut Findings) {
    use ctx_store::Error::{Damaged, Database, TooNew};
    let (Error::Store(error) | Error::Sync(ctx_sync::Error::Store(error))) = &error else {
        return findings.problem(SUBJECT, error, "Mend that, then run `ctx init`.");
    };
    match error {
        Damaged { path, cause, advice } => {
            findings.problem(
                SUBJECT,
                format!("{} is damaged: {cause}", path.display()),
                format!("{advice}."),
            );
        }
        TooNew { .. } => findings.problem(SUBJECT, error, "Upgrade ctx; `ctx --version` shows this one's."),
        Database { .. } => findings.problem(
            SUBJECT,
            error,
            "If the disk has room and the file is yours, it is damaged: move it away, then run `ctx init`.",
        ),
        _ => findings.problem(
            SUBJECT,
            error,
            "Make it a path that you can read and write, then run `ctx init`.",
        ),
    }
}
