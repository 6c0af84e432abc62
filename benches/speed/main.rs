//! One table of everything that a user or an agent waits for: `cargo bench --bench speed -- --help`.

mod clients;
mod rows;
mod scene;
mod text;
#[path = "../support/timing.rs"]
mod timing;
mod transcripts;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use scene::Scene;
use timing::Timing;

type Row = timing::Row<Scene>;

#[derive(Parser, Clone)]
pub struct Options {
    /// Only the rows whose name has one of these
    filters: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "small,usual,tenfold")]
    sizes: Vec<Size>,
    /// All inputs follow from it
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// deja-vu's binary, to measure beside
    #[arg(long)]
    deja_vu: Option<PathBuf>,
    /// ctxfile's binary, to measure beside
    #[arg(long)]
    ctxfile: Option<PathBuf>,
    /// Leave the generated projects on disk, for a profiler
    #[arg(long)]
    keep: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Size {
    Small,
    Usual,
    Tenfold,
    Huge,
}

impl Size {
    pub fn pages(self) -> usize {
        [20, 1_000, 10_000, 100_000][self as usize]
    }

    /// Each has 1 MB.
    pub fn transcripts(self) -> usize {
        [4, 200, 2_000, 10_000][self as usize]
    }

    /// Sessions that agents reported.
    pub fn digests(self) -> usize {
        [10, 300, 3_000, 10_000][self as usize]
    }

    pub fn source_files(self) -> usize {
        [100, 5_000, 50_000, 100_000][self as usize]
    }
}

fn main() {
    let options = Options::parse();
    let is_wanted =
        |row: &Row| options.filters.is_empty() || options.filters.iter().any(|part| row.name.contains(part));
    let rows: Vec<_> = rows::all(&options).into_iter().filter(is_wanted).collect();
    // References run at the usual size, or else the first.
    let main = options.sizes.iter().position(|size| *size == Size::Usual).unwrap_or(0);
    let columns: Vec<Vec<Timing>> = (options.sizes.iter())
        .map(|&size| {
            let scene = Scene::new(size, &options);
            let has_references = size == options.sizes[main];
            if has_references {
                rows::prepare_peers(&scene);
            }
            let measure = |row: &Row| {
                let timing = row.measure(&scene, has_references);
                eprintln!("{size:?}: {}: {} {}", row.name, timing.cell(), timing.references());
                timing
            };
            rows.iter().map(measure).collect()
        })
        .collect();

    let sizes: String = options.sizes.iter().map(|size| format!(" {size:?} |")).collect();
    println!("| Work |{sizes} Times the reference, at the {:?} size |", options.sizes[main]);
    println!("|---|{}---|", "--:|".repeat(columns.len()));
    for (number, row) in rows.iter().enumerate() {
        let cells: String = columns.iter().map(|column| format!(" {} |", column[number].cell())).collect();
        println!("| {} |{cells} {} |", row.name, columns[main][number].references());
    }
}
