//! Shortens the start of the process, which is most of what a hook costs.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=CTX_BUILD_PIE");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") != "linux" || target("ENV") != "gnu" || target("FEATURE").contains("crt-static") {
        return;
    }
    // With the unwinder linked in, libgcc_s is never loaded.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    // At a fixed address, some 30,000 pointers need no patching at each start.
    if env::var_os("CTX_BUILD_PIE").is_none() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
