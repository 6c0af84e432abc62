//! Each promise to users, checked through the real binary in a scratch home.

// These need a POSIX shell, links and file modes. `tests/portable.rs` runs everywhere.
#![cfg(unix)]

mod anchors;
mod capture;
mod conformance;
mod dashboard;
mod docs;
mod example;
mod faults;
mod formats;
mod git_remote;
mod help;
mod mcp;
mod mcp_http;
mod pages;
mod recall;
mod reports;
mod search;
mod server;
mod sessions;
mod snapshot;
mod support;
mod sync;
mod wiring;
