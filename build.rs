//! Tells the linker what each system needs.

use std::env;

/// The main thread's stack on Linux and macOS, which the limits on nesting assume. Windows would give it 1 MiB.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=CTX_BUILD_PIE");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    match (&*target("OS"), &*target("ENV")) {
        ("linux", "gnu") if !target("FEATURE").contains("crt-static") => shorten_the_start(),
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}"),
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}"),
        _ => {}
    }
}

/// Starting the process is most of what a hook costs.
fn shorten_the_start() {
    // With the unwinder linked in, libgcc_s is never loaded.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    // At a fixed address, some 30,000 pointers need no patching at each start.
    if env::var_os("CTX_BUILD_PIE").is_none() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
