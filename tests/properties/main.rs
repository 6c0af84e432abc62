//! Runs each fuzz target on its seeds, so that `cargo test` keeps the targets true. `fuzz/` runs them on more.

mod targets;

macro_rules! holds_for_its_seeds {
    ($($target:ident),*) => {$(
        #[test]
        fn $target() {
            let seeds = targets::$target::seeds();
            assert!(!seeds.is_empty());
            seeds.iter().for_each(|seed| targets::$target::check(seed));
        }
    )*};
}

holds_for_its_seeds!(citations, configs, hooks, import, merge, pages, queries, redaction, transcripts);
