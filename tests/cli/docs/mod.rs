//! The manual is true: its examples run, its links lead somewhere, and what it quotes exists.
//! The checks that need the argument parser itself are in `src/manual`.

mod examples;
mod links;
mod markdown;
mod mcp_reference;
mod quotes;
mod scene;
