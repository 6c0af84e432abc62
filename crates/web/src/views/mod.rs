//! One type and one template for each view.

mod article;
mod chart;
mod editing;
mod history;
mod overview;
mod pages;
mod search;
mod sessions;
mod sign_in;
mod team;

pub use article::ArticleView;
pub(crate) use editing::{Editor, Resolver};
pub use history::History;
pub(crate) use overview::OverviewView;
pub use pages::PageList;
pub use search::SearchView;
pub(crate) use sessions::{SessionList, SessionView, ThreadList, ThreadView};
pub use sign_in::{Login, Notice, Terminal};
pub use team::{ActivityView, Invites, Members, Repos, Tokens};

/// How many rows a page of a list has.
pub const ROWS: usize = 30;
/// Each type of page as a field's value, and in words.
const KINDS: [(&str, &str); 4] =
    [("concept", "Concepts"), ("entity", "Entities"), ("analysis", "Analyses"), ("source", "Sources")];
