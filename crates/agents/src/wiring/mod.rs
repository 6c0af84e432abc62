//! Where each agent keeps its hooks and MCP servers, and how to edit those files.
//!
//! Everything here goes from text to text. Reading and writing files, and deciding which of an
//! agent's files to use, belong to the `project` crate.

mod agents;
pub mod approval;
pub mod command;
mod companion;
mod document;
pub mod hooks;
mod plugin;
mod profile;
pub mod servers;

pub use agents::plugin_switch;
pub use companion::Companion;
pub use document::{Document, Flaw, Syntax, Undo};
pub use profile::{HookLayout, HookStyle, Part, Places, Profile, Reach, Role, ServerStyle, Site, Slot};
