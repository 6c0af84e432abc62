//! What each agent's store holds, and whether that has changed since it was read.

use std::collections::HashMap;

use ctx_agents::Agent;
use ctx_agents::sessions::{Error as ParseError, Parser, Search, Source};
use ctx_pages::ContentHash;
use ctx_store::index::Stamp;
use ctx_store::parsed::SourceState;

/// A new version may understand more, so it reads everything again.
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What one agent has, and what was last made of it.
pub struct Survey {
    pub agent: Agent,
    pub parser: &'static Parser,
    pub sources: Vec<Source>,
    pub problem: Option<String>,
    pub states: HashMap<String, SourceState>,
    pub updated: usize,
}

/// Stamps that also change with whatever else decides what a source yields.
pub struct Stamps {
    pub folders: String,
}

impl Survey {
    /// With no states yet.
    pub fn of_all(search: &Search) -> Vec<Survey> {
        let survey = |agent| {
            let parser = Parser::of(agent)?;
            let (sources, problem) = parser.sources(search);
            Some(Survey {
                agent,
                parser,
                sources,
                problem: problem.as_ref().map(in_words),
                states: HashMap::new(),
                updated: 0,
            })
        };
        Agent::ALL.into_iter().filter_map(survey).collect()
    }

    /// Differs when the agent's store does.
    pub fn stamp(&self) -> Stamp {
        let sources =
            self.sources.iter().map(|it| Stamp::of((it.path.as_os_str(), &it.session, it.stamp.as_str())));
        Stamp::of((Stamp::of_all(sources), &self.problem))
    }

    pub fn state(&self, source: &Source) -> Option<&SourceState> {
        self.states.get(&name(source))
    }
}

impl Stamps {
    pub fn new(search: &Search) -> Stamps {
        let roots = format!("{:?}", search.project.roots());
        Stamps { folders: hex::encode(&ContentHash::of(&roots).0[..4]) }
    }

    /// A new worktree can make a source the project's, unless all of it is so already.
    pub fn of(&self, source: &Source, is_all_ours: bool) -> String {
        [VERSION, if is_all_ours { "" } else { &self.folders }, source.stamp.as_str()].join(" ")
    }

    pub fn is_current(&self, source: &Source, state: Option<&SourceState>) -> bool {
        state.is_some_and(|state| {
            [true, false].iter().any(|&is_all_ours| state.stamp == self.of(source, is_all_ours))
        })
    }

    pub fn is_ours(stamp: &str) -> bool {
        stamp.split(' ').next() == Some(VERSION)
    }
}

pub fn name(source: &Source) -> String {
    let path = source.path.to_string_lossy();
    source.session.as_ref().map_or_else(|| path.to_string(), |session| format!("{path}#{session}"))
}

pub fn in_words(error: &ParseError) -> String {
    ctx_agents::transcript::redact_and_cut(&error.to_string(), 200)
}
