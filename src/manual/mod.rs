//! Tests of the manual that need the argument parser itself. The others are in `tests/cli/docs`.

mod commands;
#[path = "../../tests/cli/docs/markdown.rs"]
mod markdown;
mod reference;
