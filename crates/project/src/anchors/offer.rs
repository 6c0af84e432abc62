//! The code that a session wrote, as citations that its pages can take as they are.

use std::cmp::Reverse;
use std::path::Path;

use ctx_anchors::{Citation, Content, Tree, touch};

use crate::Project;
use crate::distill::Material;
use crate::file_names::is_eligible;

const MOST_FILES: usize = 12;
const RANGES_PER_FILE: usize = 3;

impl Project {
    /// The files that the session wrote, with the lines that differ from the commit at which it began.
    /// Where only hooks saw the session, all that has changed since then stands in.
    pub fn edited_in(&self, folder: &Path, material: &Material) -> Vec<Citation> {
        let Material::One(session) = material else { return Vec::new() };
        let at = self.workplace(folder);
        let tree = at.tree();
        let base = session
            .began
            .or(session.turns().next().map(|turn| turn.ts))
            .and_then(|time| commit_at(&tree, time.as_second()));
        let paths: Vec<String> = match &session.files_written {
            Some(files) => files.iter().filter_map(|file| at.inside(Path::new(file))).collect(),
            None => {
                base.as_ref().and_then(|base| changed_since(&tree, base, &at.prefix())).unwrap_or_default()
            }
        };
        let before = base.map(|base| tree.at(&base));
        let offers = paths.iter().filter(|path| is_eligible(path)).filter_map(|path| {
            let (whole, Content::Text(new)) = (Citation::new(path, None).ok()?, tree.read(path)) else {
                return None;
            };
            let mut ranges = match before.as_ref().map(|before| before.read(path)) {
                Some(Content::Text(old)) => touch::written(&old, &new),
                Some(Content::Missing) => touch::written("", &new),
                _ => Vec::new(),
            };
            let source = tree.source(path)?;
            ranges.retain(|lines| ctx_anchors::Fingerprint::take(&source, *lines, 0).is_some());
            ranges.sort_by_key(|lines| Reverse(lines.last - lines.first));
            ranges.truncate(RANGES_PER_FILE);
            ranges.sort();
            let cited: Vec<_> =
                ranges.into_iter().map(|lines| Citation { lines: Some(lines), ..whole.clone() }).collect();
            Some(if cited.is_empty() { vec![whole] } else { cited })
        });
        offers.take(MOST_FILES).flatten().collect()
    }
}

/// The commit that was checked out at `seconds`, or else the latest.
fn commit_at(tree: &Tree, seconds: i64) -> Option<String> {
    let latest = |limit: &str| {
        let id =
            tree.git()?.text(["rev-list", "--max-count=1", "--first-parent", limit, "HEAD", "--"]).ok()?;
        Some(id.trim().to_owned()).filter(|id| !id.is_empty())
    };
    latest(&format!("--min-age={seconds}")).or_else(|| latest("--skip=0"))
}

fn changed_since(tree: &Tree, base: &str, prefix: &str) -> Option<Vec<String>> {
    let (git, folder) = (tree.git()?, format!("./{prefix}"));
    // `git diff` would write the index. Counting lines is what leaves out a file that was only touched.
    let diff = [
        "diff-index",
        "--numstat",
        "-z",
        "--no-renames",
        "--no-ext-diff",
        "--no-textconv",
        "--ignore-submodules=all",
        base,
        "--",
        &folder,
    ];
    let counts = git.text(diff).ok()?;
    let edited = counts.split_terminator('\0').filter_map(|entry| entry.splitn(3, '\t').nth(2));
    let paths =
        edited.filter_map(|path| path.strip_prefix(prefix)).map(str::to_owned).chain(tree.untracked());
    // `ctx init` writes this one.
    Some(paths.filter(|path| path != ".gitignore").collect())
}
