//! Anchors random blocks at old commits of real repositories, and compares their verdicts hundreds of
//! commits later with what `git blame --reverse` says became of each line.
//!
//! `cargo bench -p ctx-memory-anchors --bench replay -- REPOSITORY...` takes checkouts or git directories.
//! With `--list` it also prints each disagreement.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ctx_anchors::{Anchor, Anchors, Citation, Content, Lines, Repository, Tree, Verdict};

/// How many first-parent commits before the tip blocks are anchored. Each is judged `SPAN` commits later.
const STARTS: [usize; 4] = [400, 800, 1200, 1600];
const SPAN: usize = 400;
const FILES_PER_START: usize = 50;
const BLOCKS_PER_FILE: usize = 5;
const LANGUAGES: [&str; 9] = ["go", "py", "ts", "tsx", "js", "rs", "java", "c", "rb"];
const VERDICTS: [Verdict; 6] =
    [Verdict::Current, Verdict::Moved, Verdict::Changed, Verdict::Gone, Verdict::Unmerged, Verdict::Unknown];

/// What the oracle says of a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// Every line survives, with nothing new between them.
    Untouched,
    /// The same, in a file with another name.
    Renamed,
    /// Blame lost some lines, but the file has the same text apart from white space, commas and `\`.
    Rewrapped,
    Edited,
    /// No line with a word in it survives.
    Removed,
}

/// Where a line is at the later commit.
type Survivors = HashMap<u32, (String, u32)>;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let is_listing = arguments.iter().any(|argument| argument == "--list");
    let repositories: Vec<_> = arguments.iter().filter(|argument| !argument.starts_with('-')).collect();
    if repositories.is_empty() {
        println!("Give the paths of repositories with at least {} commits.", STARTS[3]);
    }
    for repository in repositories {
        let scratch = tempfile::tempdir()?;
        let clone = scratch.path().join("clone");
        git(
            scratch.path(),
            &[
                "clone",
                "--quiet",
                "--shared",
                "--no-checkout",
                &std::path::absolute(repository)?.to_string_lossy(),
                "clone",
            ],
        )?;
        report(repository, &replay(&clone, is_listing)?);
    }
    Ok(())
}

fn replay(top: &Path, is_listing: bool) -> Result<BTreeMap<(Fate, Verdict), usize>> {
    let log = git(top, &["log", "--first-parent", "--format=%H %ct"])?;
    let commits: Vec<_> = log.lines().filter_map(|line| line.split_once(' ')).collect();
    let repository = Repository { top: PathBuf::from(top), prefix: String::new(), is_shallow: false };
    let project = Tree::on_disk(top, Some(repository), |_| false);
    let (mut table, mut random) = (BTreeMap::new(), fastrand::Rng::with_seed(7));
    for start in STARTS {
        let (old, time) = *commits.get(start).context("the history is too short")?;
        let new = commits[start - SPAN].0;
        let (then, now) = (project.at(old), project.at(new));
        let mut paths = then.paths();
        paths.retain(|path| {
            path.rsplit_once('.').is_some_and(|(_, extension)| LANGUAGES.contains(&extension))
        });
        random.shuffle(&mut paths);
        let texts = paths.iter().filter_map(|path| match then.read(path) {
            Content::Text(text) if text.lines().count() >= 60 => Some((path, text)),
            _ => None,
        });
        let mut blocks: Vec<(Anchor, Fate)> = Vec::new();
        for (path, text) in texts.take(FILES_PER_START) {
            let (lines, survivors): (Vec<_>, _) = (text.lines().collect(), blame(top, old, new, path)?);
            let anchors = std::iter::repeat_with(|| {
                let length = random.u32(3..=30);
                let first = random.u32(1..=lines.len() as u32 - length + 1);
                let citation =
                    Citation { path: path.clone(), lines: Some(Lines { first, last: first + length - 1 }) };
                then.cite(&citation, time.parse().ok()?).ok()
            });
            for anchor in anchors.take(100).flatten().take(BLOCKS_PER_FILE) {
                let fate = fate(&anchor.citation, &lines, &survivors, &now);
                // Through the stored form, as a teammate gets it.
                let page = Anchors { anchors: vec![anchor], ..Anchors::default() };
                blocks.push((Anchors::read(&page.files(), &page.fingerprints()).anchors.remove(0), fate));
            }
        }
        let findings = now.judge(&Vec::from_iter(blocks.iter().map(|(anchor, _)| anchor)));
        for ((anchor, fate), finding) in blocks.iter().zip(findings) {
            *table.entry((*fate, finding.verdict)).or_default() += 1;
            let agrees = if *fate <= Fate::Rewrapped {
                finding.verdict.holds()
            } else {
                finding.verdict.is_outdated()
            };
            if is_listing && !agrees {
                let at = finding.at.map(String::from).unwrap_or_default();
                println!("{fate:?} {} {old:.10}:{} {new:.10}:{at}", finding.verdict.name(), anchor.citation);
            }
        }
    }
    Ok(table)
}

fn blame(top: &Path, old: &str, new: &str, path: &str) -> Result<Survivors> {
    let range = format!("{old}..{new}");
    let output =
        git(top, &["blame", "--reverse", "--first-parent", "-w", "--line-porcelain", &range, "--", path])?;
    let (mut survivors, mut header) = (Survivors::new(), Vec::new());
    for line in output.lines() {
        if header.is_empty() {
            header = line.split(' ').collect();
        } else if let Some(name) = line.strip_prefix("filename ").filter(|_| header[0] == new) {
            survivors.insert(header[2].parse()?, (name.to_owned(), header[1].parse()?));
        } else if line.starts_with('\t') {
            header.clear();
        }
    }
    Ok(survivors)
}

fn fate(citation: &Citation, lines: &[&str], survivors: &Survivors, now: &Tree) -> Fate {
    let Lines { first, last } = citation.lines.expect("blocks have lines");
    let text = |number: u32| lines[number as usize - 1];
    let filled: Vec<_> = (first..=last).filter(|number| !text(*number).trim().is_empty()).collect();
    let Some(places) = filled.iter().map(|number| survivors.get(number)).collect::<Option<Vec<_>>>() else {
        let squeezed =
            |text: &str| text.replace(|sign: char| sign.is_whitespace() || ",\\".contains(sign), "");
        let block = squeezed(&lines[first as usize - 1..last as usize].concat());
        let count = |text: &str| squeezed(text).matches(&block).count();
        if matches!(now.read(&citation.path), Content::Text(later) if count(&later) >= count(&lines.concat()))
        {
            return Fate::Rewrapped;
        }
        let has_trace = filled
            .iter()
            .any(|number| survivors.contains_key(number) && text(*number).contains(char::is_alphanumeric));
        return if has_trace { Fate::Edited } else { Fate::Removed };
    };
    let ((path, from), (_, to)) = (places[0], places[places.len() - 1]);
    let Content::Text(later) = now.read(path) else { return Fate::Removed };
    let between =
        later.lines().take(*to as usize).skip(*from as usize - 1).filter(|line| !line.trim().is_empty());
    match between.count() == filled.len() {
        true if *path == citation.path => Fate::Untouched,
        true => Fate::Renamed,
        false => Fate::Edited,
    }
}

fn report(name: &str, table: &BTreeMap<(Fate, Verdict), usize>) {
    println!(
        "\n{name}\n\n| Oracle | {} |\n|---|{}",
        VERDICTS.map(Verdict::name).join(" | "),
        "---:|".repeat(6)
    );
    for fate in [Fate::Untouched, Fate::Renamed, Fate::Rewrapped, Fate::Edited, Fate::Removed] {
        let cells = VERDICTS.map(|verdict| table.get(&(fate, verdict)).unwrap_or(&0).to_string());
        println!("| {fate:?} | {} |", cells.join(" | "));
    }
    let share = |fates: RangeInclusive<Fate>, is_wrong: fn(Verdict) -> bool| {
        let rows = || table.iter().filter(|((fate, _), _)| fates.contains(fate));
        let all: usize = rows().map(|(_, count)| count).sum();
        let wrong: usize =
            rows().filter(|((_, verdict), _)| is_wrong(*verdict)).map(|(_, count)| count).sum();
        format!("{wrong} of {all} ({:.2}%)", 100.0 * wrong as f64 / all.max(1) as f64)
    };
    let (is_flagged, is_current) =
        (|verdict: Verdict| !verdict.holds(), |verdict| verdict == Verdict::Current);
    println!(
        "
Untouched, renamed or rewrapped, and flagged: {}",
        share(Fate::Untouched..=Fate::Rewrapped, is_flagged)
    );
    println!("Edited or removed, and called current: {}", share(Fate::Edited..=Fate::Removed, is_current));
    println!(
        "The same, if rewrapped counts as edited: {}",
        share(Fate::Rewrapped..=Fate::Removed, is_current)
    );
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("git")
        .current_dir(folder)
        .args(["-c", "core.quotePath=false"])
        .args(arguments)
        .output()?;
    ensure!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
