//! The part that a file plays in any project, whatever is being worked on.

use super::Reason;
use crate::file_names::{lists, split};

const MANIFESTS: &str = "package.json tsconfig.json pyproject.toml requirements.txt cargo.toml go.mod gemfile \
    pom.xml build.gradle build.gradle.kts composer.json cmakelists.txt makefile package.swift mix.exs";
const PLAN_NAMES: &str = "plan plans todo roadmap tasks";
const DOCUMENT_EXTENSIONS: &str = "md markdown txt rst org";
/// Every document in these is a plan.
pub const PLAN_FOLDERS: [&str; 3] = ["plans", "docs/plans", "docs/superpowers/plans"];

pub fn role(path: &str) -> Reason {
    let path = path.to_lowercase();
    let (folder, name) = split(&path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "txt"));
    let is_document = lists(DOCUMENT_EXTENSIONS, extension);
    let is_plan_name = lists(PLAN_NAMES, stem) || stem.split(['-', '_', ' ', '.']).any(|word| word == "plan");
    match folder {
        "" | "docs" if is_document && is_plan_name => Reason::Plan,
        "docs" if is_document && stem.starts_with("plan") => Reason::Plan,
        _ if is_document && PLAN_FOLDERS.contains(&folder) => Reason::Plan,
        "" if stem == "readme" => Reason::Readme,
        "" if lists(MANIFESTS, name) => Reason::Manifest,
        "" | "src" if !is_document && lists("main index app server cli lib", stem) => Reason::Entry,
        _ => Reason::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_part_that_a_file_plays() {
        let cases = [
            ("PLAN.md", Reason::Plan),
            ("TODO", Reason::Plan),
            ("IMPLEMENTATION_PLAN.md", Reason::Plan),
            ("docs/planning.md", Reason::Plan),
            ("docs/superpowers/plans/2027-01-04-auth.md", Reason::Plan),
            ("planet.md", Reason::Other),
            ("plans/basic.py", Reason::Other),
            ("Readme.rst", Reason::Readme),
            ("web/README.md", Reason::Other),
            ("Cargo.toml", Reason::Manifest),
            ("src/main.rs", Reason::Entry),
        ];
        for (path, expected) in cases {
            assert_eq!(role(path), expected, "{path}");
        }
    }
}
