//! A team's pages and their history in a git repository, reached through the user's own `git`.
//!
//! A private bare repository, the `mirror`, stands between the remote and ctx, so the user's checkout
//! is never written. Its history is read into a [`Ledger`], against which `ctx_sync` decides a push
//! as it does for the server. An operation starts the same few processes however many pages it moves.

mod access;
mod address;
mod archive;
mod blobs;
mod error;
mod ledger;
mod log;
mod mirror;
mod pages_ref;
mod process;
mod remote;
mod repository;
mod stream;

pub use access::Access;
pub use address::{GitAddress, NotAGitAddress};
pub use archive::{Archive, read_history};
pub use error::{Error, Result};
pub use ledger::Ledger;
pub use log::{Change, Entry};
pub use pages_ref::PagesRef;
pub use process::Variables;
pub use remote::GitRemote;
pub use stream::{Edit, NewCommit};
