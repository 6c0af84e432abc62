//! Answers "is anything being captured, and why not?".
//!
//! A check that fails is a finding, never an error, so one broken thing hides no other.

mod agents;
mod remote;
mod store;

use serde::Serialize;

pub use self::agents::AgentHealth;
pub use self::remote::{RemoteHealth, TokenHealth};
pub use self::store::StoreHealth;
use crate::Project;
use crate::wiring::{Machine, Wiring};

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub agents: Vec<AgentHealth>,
    pub store: StoreHealth,
    pub remote: RemoteHealth,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(Debug, Default, Serialize)]
pub struct Findings {
    /// What needs mending.
    pub problems: Vec<Finding>,
    /// What is worth knowing, and may be as the user wants it.
    pub notes: Vec<Finding>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// An agent's id, or `capture`, `store`, `remote` or `token`.
    pub subject: &'static str,
    pub message: String,
    /// What to do, with the command.
    pub fix: String,
}

impl Findings {
    fn problem(&mut self, subject: &'static str, message: impl ToString, fix: impl ToString) {
        add(&mut self.problems, subject, message, fix);
    }

    fn note(&mut self, subject: &'static str, message: impl ToString, fix: impl ToString) {
        add(&mut self.notes, subject, message, fix);
    }
}

/// Several checks can run into one cause, which is listed once.
fn add(list: &mut Vec<Finding>, subject: &'static str, message: impl ToString, fix: impl ToString) {
    let message = message.to_string();
    if list.iter().all(|known| known.message != message) {
        list.push(Finding { subject, message, fix: fix.to_string() });
    }
}

impl Project {
    /// The project need not have a store, and none is created.
    pub fn diagnose(&self, machine: Machine) -> Diagnosis {
        let mut findings = self.check_switches(&machine);
        let store = store::check(self, &mut findings);
        let agents = agents::check(self, &Wiring::new(&self.layout, machine), &store, &mut findings);
        let remote = remote::check(self, &store, &mut findings);
        Diagnosis { agents, store, remote, findings }
    }

    /// The part of a diagnosis that reads no page and uses no network.
    pub(crate) fn diagnose_agents(&self, machine: Machine) -> (Vec<AgentHealth>, Findings) {
        let mut findings = self.check_switches(&machine);
        let store = StoreHealth { exists: self.layout.store().is_dir(), ..StoreHealth::default() };
        (agents::check(self, &Wiring::new(&self.layout, machine), &store, &mut findings), findings)
    }

    fn check_switches(&self, machine: &Machine) -> Findings {
        let mut findings = Findings::default();
        if (machine.variable)("CONTEXO_CAPTURE_DISABLE").is_some_and(|value| value == "1") {
            let message = "CONTEXO_CAPTURE_DISABLE is set, so agents started from this shell record nothing";
            findings.problem("capture", message, "Run `unset CONTEXO_CAPTURE_DISABLE`, then restart them.");
        }
        if self.layout.is_paused() {
            findings.problem(
                "capture",
                "this project is paused, so nothing is captured",
                "Run `ctx resume`.",
            );
        }
        findings
    }
}
