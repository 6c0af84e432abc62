//! Some agents skip a hook, without a word, until the user has approved it.
//!
//! Each agent's module reads those decisions. ctx never writes them: approving is up to the user.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::hooks::Hook;
use super::{Document, Places, Site, Syntax, document};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    Approved,
    NotApproved,
    /// The hook was edited or moved after the user approved it.
    Changed,
    /// The user switched the hook off.
    Disabled,
}

impl Approval {
    pub(super) fn given(is_given: bool) -> Approval {
        if is_given { Approval::Approved } else { Approval::NotApproved }
    }
}

/// How one agent asks for approval.
#[derive(Debug)]
pub struct Consent {
    pub of: fn(&Evidence, &Hook) -> Approval,
    /// What the user must do to give it.
    pub advice: &'static str,
    /// Otherwise hooks run unless a setting stops them, and none is called approved.
    pub is_asked_for: bool,
    /// Editing a hook's command voids its approval.
    pub covers_command: bool,
    /// So does moving the hook within its list.
    pub covers_position: bool,
}

/// The means to look an approval up.
pub struct Evidence<'a> {
    pub places: &'a Places,
    /// Where the hook is.
    pub site: &'a Site,
    /// `None` for a file that cannot be read, whose decisions are not in force.
    pub open: &'a dyn Fn(&Path, Syntax) -> Option<Document>,
    /// Whether two paths lead to one file or folder.
    pub is_same: fn(&Path, &Path) -> bool,
}

impl Evidence<'_> {
    /// All of a JSON or YAML file, or null.
    pub(super) fn settings(&self, file: &Path, syntax: Syntax) -> Value {
        (self.open)(file, syntax).and_then(|it| document::get(&it, &[]).ok()?).unwrap_or_default()
    }
}

pub(super) fn lists(list: &Value, item: &str) -> bool {
    list.as_array().is_some_and(|items| items.iter().any(|listed| listed == item))
}
