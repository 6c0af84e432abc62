//! Every parser, against the stores in `tests/samples` and against records that those lack.

mod support;

mod claude;
mod codex;
mod framework;
