//! Every parser, against the stores in `tests/samples` and against records that those lack.

// The samples hold POSIX paths.
#![cfg(unix)]

mod support;

mod aider;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod framework;
mod gemini;
mod hermes;
mod openclaw;
mod opencode;
mod pi;
