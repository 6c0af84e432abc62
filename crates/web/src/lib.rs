//! The dashboard: one set of views for `ctx ui` and the team server, and the small server behind `ctx ui`.
//!
//! Every byte of HTML comes from a template, which escapes what it is given, or from [`markdown`], which lets
//! no markup through. Nothing here decides anything: the views lay out what `ctx-project` and the server return.

mod assets;
mod fields;
mod highlight;
mod local;
mod markdown;
mod parts;
mod site;
pub mod views;
mod words;

pub use assets::{ASSET_ROUTE, asset, harden};
pub use fields::{Fields, cookies};
pub use local::Dashboard;
pub use site::{Site, View};
