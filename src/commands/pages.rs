//! `ctx list`, `show`, `new`, `status`, `rm`, `mv` and `restore`.

use std::process::ExitCode;

use anyhow::Result;
use ctx_pages::{Edit, PageType, ShaPrefix};
use ctx_project::anchors::{self, Verdict};
use ctx_project::describe;
use ctx_project::organize::Restored;
use ctx_project::read::{Filter, Listed, PageName};
use ctx_project::status::Standing;
use ctx_project::write::{Writer, page_path};

use super::{Context, Format};
use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Name {
    /// The page's slug, or its path in the store
    slug: String,
    /// Its type, if several pages have that slug: concept, entity, analysis or source
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<PageType>,
}

impl Name {
    pub fn get(&self) -> PageName {
        PageName::new(&self.slug, self.kind)
    }
}

/// A page, with the verdict on the code that it cites.
#[derive(serde::Serialize)]
struct Judged<T> {
    #[serde(flatten)]
    page: T,
    verdict: Option<Verdict>,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show what is unpushed or in conflict, without the network
    Status(Format),
    /// List the pages
    List {
        /// Only this type: concept, entity, analysis or source
        #[arg(long = "type", value_name = "TYPE")]
        kind: Option<PageType>,
        /// Only pages with this tag
        #[arg(long)]
        tag: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Print a page
    Show {
        #[command(flatten)]
        name: Name,
        #[command(flatten)]
        format: Format,
    },
    /// Start a page, and print the file to edit
    New {
        /// Its name, such as stripe-trials
        slug: String,
        /// concept, entity, analysis or source
        #[arg(long = "type", value_name = "TYPE", default_value = "concept")]
        kind: PageType,
        /// A tag; repeat it or separate several with commas
        #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
        tags: Vec<String>,
        /// Keep it on this machine
        #[arg(long)]
        private: bool,
    },
    /// Remove a page, for the team too at the next push
    Rm(Name),
    /// Rename a page and mend the links to it
    Mv {
        #[command(flatten)]
        name: Name,
        /// Its new slug
        new: String,
    },
    /// Bring back a removed page, unpushed text that was replaced, or an old version
    Restore {
        #[command(flatten)]
        name: Name,
        /// The commit whose version to restore, from `ctx history`
        #[arg(long, value_name = "SHA")]
        to: Option<ShaPrefix>,
        /// Erase the page's unpushed edits
        #[arg(long)]
        force: bool,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let project = context.project()?;
        match self {
            Command::Status(format) => {
                let status = project.status()?;
                status.problems.iter().map(describe::problem).for_each(output::warning);
                format.print(&status, || describe::status(&status))?;
            }
            Command::List { kind, tag, format } => {
                let listing = project.list(&Filter { tag, kind })?;
                listing.problems.iter().map(describe::problem).for_each(output::warning);
                let verdicts = project.verdicts(&context.folder()?)?;
                let judged = |page: Listed| Judged { verdict: verdicts.get(&page.info.path).copied(), page };
                let pages: Vec<_> = listing.pages.into_iter().map(judged).collect();
                let rows = pages.iter().map(|Judged { page, verdict }| {
                    let status = if page.status == Standing::Synced { "" } else { page.status.name() };
                    [
                        page.info.slug.to_string(),
                        page.info.kind.to_string(),
                        status.to_owned(),
                        anchors::describe::label(*verdict, page.info.meta.superseded_by.as_deref())
                            .unwrap_or_default(),
                        page.info.summary.clone(),
                    ]
                });
                format.print(&pages, || {
                    output::table(
                        rows,
                        "No pages. `ctx new SLUG` starts one, and `ctx pull` fetches the team's.",
                    )
                })?;
            }
            Command::Show { name, format } => {
                let shown = project.read(&name.get())?;
                shown
                    .problems
                    .iter()
                    .for_each(|problem| output::warning(format_args!("{}: {problem}", shown.info.path)));
                let (checked, successor) =
                    (project.verdict(&context.folder()?, &shown)?, project.successor(&shown.info)?);
                anchors::describe::cautions(&shown.info, successor.as_ref(), checked.as_ref())
                    .iter()
                    .for_each(output::warning);
                format.print(&Judged { page: &shown, verdict: checked.map(|it| it.verdict) }, || {
                    shown.content.lines().map(str::to_owned).collect()
                })?;
            }
            Command::New { slug, kind, tags, private } => {
                let path = page_path(&slug, kind)?;
                let header = if private { "---\nprivate: true\n---\n" } else { "" };
                let edit = Edit {
                    body: Some(format!("{header}# {}\n", path.slug)),
                    tags: Some(tags),
                    ..Edit::default()
                };
                let written =
                    project.write(&path, edit, &Writer { must_be_new: true, ..Writer::default() })?;
                say!("{}", written.file.display());
            }
            Command::Rm(name) => {
                let removed = project.remove(&name.get())?;
                let team = if removed.is_shared { "; the next push removes it for the team" } else { "" };
                say!("Removed {}{team}. `ctx restore {}` brings it back.", removed.path, removed.name);
            }
            Command::Mv { name, new } => {
                let moved = project.rename(&name.get(), &new)?;
                say!("Renamed {} to {}", moved.from, moved.to);
                moved.mended.iter().for_each(|path| say!("  mended links in {path}"));
                moved.skipped.iter().for_each(output::warning);
            }
            Command::Restore { name, to, force } => {
                let Restored { path, merged } = project.restore(&name.get(), to.as_ref(), force)?;
                match merged {
                    None => say!("Restored {path}; `ctx status` shows whether it needs a push"),
                    Some(0) => say!("Restored the unpushed text of {path}, beside what it holds now"),
                    Some(conflicts) => say!(
                        "Restored the unpushed text of {path}; settle the {conflicts} conflict(s) that are marked in it"
                    ),
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
