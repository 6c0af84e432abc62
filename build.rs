//! Shortens the start of every hook by one shared library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        // With the unwinder linked in, libgcc_s is never loaded.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
