//! Everything that ctx keeps on this machine. Nothing here touches the network.

pub mod buffers;
mod error;
pub mod files;
mod layout;
mod platform;
mod record;
mod user_dirs;

pub use error::{Error, IoContext, Result};
pub use layout::{Checkout, Layout, STORE_FOLDER};
pub use record::Stamp;
pub use user_dirs::UserDirs;
