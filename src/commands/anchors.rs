//! `ctx why`, `check` and `cite`.

use std::process::ExitCode;

use anyhow::Result;
use ctx_pages::text::one_line;
use ctx_project::anchors::{Check, CheckedPage, Verdict, describe};

use super::pages::Name;
use super::{Context, Format};
use crate::output::{self, say};

/// Keeps a pull request comment well within GitHub's 65,536 characters.
const COMMENT_BYTES: usize = 50_000;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show the pages about some code, and your sessions that touched it
    Why {
        /// A file or folder, or PATH:LINE, or PATH:FROM-TO
        #[arg(value_name = "PATH[:LINE]")]
        place: String,
        #[command(flatten)]
        format: Format,
    },
    /// Check each page against the code that it cites, and the links between pages
    Check {
        /// Name the pages that the change since this branch or commit outdates, and exit 1 if there are any
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// Print Markdown, for a pull request comment
        #[arg(long, conflicts_with = "json")]
        markdown: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Anchor a page to code, or confirm that it still describes its code
    Cite {
        #[command(flatten)]
        name: Name,
        /// Code to add, such as net.py:31-35 [default: what the page cites, as it is now]
        #[arg(value_name = "PATH[:FROM-TO]")]
        files: Vec<String>,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let (project, folder) = (context.project()?, context.folder()?);
        match self {
            Command::Why { place, format } => {
                let why = project.why(&folder, &place, None)?;
                format.print(&why, || describe::why(&why))?;
            }
            Command::Check { base, markdown, format } => {
                let check = project.check(&folder, base.as_deref())?;
                check.problems.iter().map(ctx_project::describe::problem).for_each(output::warning);
                format.print(&check, || if markdown { comment(&check) } else { report(&check) })?;
                if check.pages.iter().any(CheckedPage::is_undermined) {
                    return Ok(ExitCode::FAILURE);
                }
            }
            Command::Cite { name, files } => {
                let (path, cited) = project.cite(&folder, &name.get(), &files)?;
                say!("Anchored {path}; `ctx push` shares it.");
                output::lines(&describe::cited(&cited));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// With a base, the pages that the change undermines; else all.
fn subjects(check: &Check) -> Vec<&CheckedPage> {
    check.pages.iter().filter(|page| check.base.is_none() || page.is_undermined()).collect()
}

fn details(check: &Check, page: &CheckedPage) -> Vec<String> {
    if let Some(retired) = describe::label(None, page.superseded_by.as_deref()) {
        return vec![retired];
    }
    let anchors = page.anchors.iter().filter(|anchor| match check.base {
        Some(_) => anchor.is_undermined,
        None => anchor.finding.verdict != Verdict::Current || anchor.is_inferred,
    });
    anchors.map(describe::anchor).chain(page.problems.iter().cloned()).collect()
}

fn headline(check: &Check) -> String {
    let (all, count) = (check.pages.len(), subjects(check).len());
    match &check.base {
        _ if all == 0 => "No page cites code. `ctx cite SLUG PATH:FROM-TO` anchors one.".to_owned(),
        Some(base) if count == 0 => {
            format!("The change since {base:.8} undermines none of the {all} page(s) that cite code.")
        }
        Some(base) => format!("The change since {base:.8} undermines {count} page(s)."),
        None => {
            let mut verdicts: Vec<_> = check.pages.iter().map(|page| page.verdict).collect();
            verdicts.sort();
            let counts: Vec<_> = verdicts
                .chunk_by(PartialEq::eq)
                .map(|same| format!("{} {}", same.len(), same[0].name()))
                .collect();
            format!("{all} page(s) cite code: {}.", counts.join(", "))
        }
    }
}

fn advice(check: &Check) -> Option<String> {
    let is_outdated = |page: &&CheckedPage| page.verdict.is_outdated() && page.superseded_by.is_none();
    subjects(check).iter().any(is_outdated).then(|| {
        "Bring each page up to date and confirm it with `ctx cite SLUG`, or retire it with `superseded_by`. Then run `ctx push`.".to_owned()
    })
}

fn report(check: &Check) -> Vec<String> {
    let mut lines = Vec::new();
    for page in subjects(check) {
        lines.push(format!("{:<9} {}", page.verdict.name(), page.slug));
        lines.extend(details(check, page).iter().map(|detail| format!("{:<11} {}", "", one_line(detail))));
    }
    let broken = check.broken_links.iter();
    lines.extend(
        broken.map(|link| format!("broken link in {}: no page is named {:?}", link.page, link.target)),
    );
    lines.push(headline(check));
    lines.extend(advice(check));
    lines
}

/// Others read it, so it names no private page.
fn comment(check: &Check) -> Vec<String> {
    let mut rows = Vec::new();
    for page in
        subjects(check).into_iter().filter(|page| page.verdict != Verdict::Current && !page.is_private)
    {
        rows.push(format!(
            "- {} (**{}**): {}",
            literal(page.slug.as_str()),
            page.verdict.name(),
            literal(&page.summary)
        ));
        rows.extend(details(check, page).iter().map(|detail| format!("  - {}", literal(detail))));
    }
    let broken = check.broken_links.iter().filter(|link| !link.is_private);
    rows.extend(broken.map(|link| {
        format!("- Broken link in {}: {}", literal(link.page.slug.as_str()), literal(&link.target))
    }));
    let mut spent = 0;
    let fitting = rows.iter().take_while(|row| {
        spent += row.len() + 1;
        spent <= COMMENT_BYTES
    });
    let shown = fitting.count();
    if shown < rows.len() {
        rows.splice(shown.., ["- More were left out; `ctx check` lists them.".to_owned()]);
    }
    let parts =
        [Some("### ctx check".to_owned()), Some(headline(check)), Some(rows.join("\n")), advice(check)];
    vec![parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")]
}

/// Stored text as a code span, in which it can be no markup, link or mention.
fn literal(text: &str) -> String {
    format!("`{}`", if text.is_empty() { " ".to_owned() } else { one_line(text).replace('`', "'") })
}
