//! Push, pull and history through the command line, against a real server.

mod accounts;
mod failures;
mod fallback;
mod history;
mod joining;
mod merging;
mod migrating;
mod organizing;
mod purge;
mod push;
