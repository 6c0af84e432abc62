//! Everything that ctx keeps on this machine. Nothing here touches the network.

pub mod brought;
pub mod buffers;
mod checkout;
mod config;
mod error;
mod file_stamp;
pub mod files;
mod hook_log;
mod identity;
pub mod index;
pub mod json_file;
mod layout;
mod logins;
mod mcp_token;
mod memory;
mod page_files;
pub mod recall;
mod record;
mod sync_state;
mod user_dirs;
mod watched_folders;

pub use checkout::Checkout;
pub use config::Config;
use ctx_platform as platform;
pub use error::{Error, IoContext, Result};
pub use file_stamp::FileStamp;
pub use hook_log::{HookFailure, HookLog};
pub use identity::{
    ProjectId, borrow_memory, delete_project, lock_config, memory_folder, open_memory, random_bytes,
};
pub use layout::{Layout, STORE_FOLDER};
pub use logins::{ContexoLogin, Login, Logins};
pub use mcp_token::McpToken;
pub use memory::{Fact, Memory, parsed, reported};
pub use page_files::{PageFiles, PageText, Stray};
pub use record::{Draft, DraftMark, PageRecord, ShownConflict, Stamp, Version, Viewer};
pub use sync_state::{PendingRemoval, Refusal, SyncState};
pub use user_dirs::UserDirs;
pub use watched_folders::WatchedFolders;
