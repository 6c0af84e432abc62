//! The command line: parse, call, print.

mod background;
mod cli;
mod commands;
mod hook;
#[cfg(test)]
mod manual;
mod output;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // A usage error exits 2, which blocks the user's prompt, so hooks never meet the argument parser.
    if hook::run_if_called() {
        return ExitCode::SUCCESS;
    }
    cli::Cli::parse().run().unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
