//! `ctx ui`.

use std::process::ExitCode;

use anyhow::{Context as _, Result};
use ctx_project::Environment;
use ctx_web::Dashboard;

use super::Context;
use crate::output::{self, say};

#[derive(clap::Args)]
pub struct Ui {
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 4747)]
    port: u16,
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

impl Ui {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let (layout, folder) = (context.layout()?, context.folder()?);
        let environment = Environment::from_process()?;
        let dashboard = Dashboard::bind(self.port).with_context(|| {
            format!(
                "cannot listen on port {}; choose another with --port, or any that is free with --port 0",
                self.port
            )
        })?;
        say!("{}", dashboard.url());
        output::hint("that address holds the key to the dashboard, so keep it to yourself; Ctrl-C stops it");
        if !self.no_open && output::has_screen() {
            // The address has been printed, which is all that a failure would call for.
            let _ = open::that_detached(dashboard.url_for_one_visit());
        }
        dashboard.run(layout, environment, folder)?;
        Ok(ExitCode::SUCCESS)
    }
}
