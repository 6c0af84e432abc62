//! What wiring needs to know about the process and its environment.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ctx_agents::Agent;
use ctx_agents::wiring::Profile;
use ctx_store::{IoContext, UserDirs};

use super::program::Programs;
use super::{Error, Result, Runs};

#[derive(Debug)]
pub struct Machine {
    pub dirs: UserDirs,
    pub(super) current_dir: PathBuf,
    pub(super) programs: Programs,
    /// The agents whose folder a variable or a profile has moved.
    pub(super) moved_folders: BTreeMap<Agent, PathBuf>,
    pub(crate) variable: fn(&str) -> Option<OsString>,
}

impl Machine {
    pub fn from_environment() -> Result<Machine> {
        let dirs = UserDirs::from_environment()?;
        let current_dir = dunce::canonicalize(".").during("find", Path::new("."))?;
        let moved = |agent: Agent| {
            let folder = Profile::of(agent).folder_variables.iter().find_map(|(variable, rest)| {
                let mut folder = std::path::absolute(env::var_os(variable)?).ok()?;
                folder.extend(Path::new(rest));
                Some(folder)
            });
            let usual = dirs.home.join(Profile::of(agent).folder);
            Some((agent, agent.chosen_profile(folder.as_ref().unwrap_or(&usual)).or(folder)?))
        };
        let running = env::current_exe().map_err(Error::NoProgram)?;
        let called_as = env::args_os().next().map(PathBuf::from);
        Ok(Machine {
            programs: Programs::new(running, called_as, env::var_os("PATH").unwrap_or_default(), &dirs),
            moved_folders: Agent::ALL.into_iter().filter_map(moved).collect(),
            variable: |name| env::var_os(name),
            current_dir,
            dirs,
        })
    }

    /// What the bare name `ctx` runs, which is all that shared files can say.
    pub fn bare_name_runs(&self) -> Runs {
        self.programs.resolve(ctx_agents::wiring::command::BARE_NAME)
    }
}
