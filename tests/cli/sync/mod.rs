//! Push, pull and history through the command line, against a real server.

mod accounts;
mod failures;
mod history;
mod merging;
mod migrating;
mod organizing;
mod push;
