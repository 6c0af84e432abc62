//! `ctx mcp`, as agents call it.

mod distill;
mod merge;
mod pages;
mod protocol;
