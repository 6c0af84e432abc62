//! Hands the checks in `tests/properties` to libFuzzer.

#[path = "../tests/properties/targets/mod.rs"]
pub mod targets;

use std::fs;
use std::path::Path;

/// Puts `seeds` in the folder from which `cargo fuzz run` starts the target.
pub fn sow(target: &str, seeds: Vec<Vec<u8>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}

#[macro_export]
macro_rules! target {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::sow(stringify!($name), $crate::targets::$name::seeds()),
            |input: &[u8]| $crate::targets::$name::check(input)
        );
    };
}
