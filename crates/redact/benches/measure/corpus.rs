//! Counts findings and times the scan over the UTF-8 files of a directory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

pub fn report(directory: &Path, list: bool) -> io::Result<()> {
    let (mut files, mut flagged, mut bytes, mut elapsed) = (0, 0, 0, Duration::ZERO);
    let mut kinds = BTreeMap::<_, usize>::new();
    for path in files_under(directory)? {
        let Ok(text) = String::from_utf8(fs::read(&path)?) else { continue };
        let started = Instant::now();
        let findings = ctx_redact::find(&text);
        elapsed += started.elapsed();
        files += 1;
        flagged += usize::from(!findings.is_empty());
        bytes += text.len();
        assert_eq!(ctx_redact::find(&ctx_redact::redact(&text)), [], "redacted {}", path.display());
        for finding in findings {
            *kinds.entry(finding.kind).or_default() += 1;
            if list {
                let (before, after) = (&text[..finding.range.start], &text[finding.range.end..]);
                let before = &before[before.floor_char_boundary(before.len().saturating_sub(48))..];
                let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
                let after = after.lines().next().unwrap_or_default();
                let secret = text[finding.range].replace('\n', " ");
                println!("  {}\t{}\t{before}«{secret:.48}»{after:.16}", path.display(), finding.kind);
            }
        }
    }
    let (findings, megabytes) = (kinds.values().sum::<usize>(), bytes as f64 / 1e6);
    println!(
        "{}: {megabytes:.1} MB, {findings} findings in {flagged} of {files} files, {:.2} per MB, {:.0} MB/s\n  {kinds:?}",
        directory.display(),
        findings as f64 / megabytes,
        megabytes / elapsed.as_secs_f64(),
    );
    Ok(())
}

fn files_under(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let file_type = entry.file_type()?;
        if file_type.is_dir() && entry.file_name() != ".git" {
            files.extend(files_under(&entry.path())?);
        } else if file_type.is_file() {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
