//! The page format: names, frontmatter, sections, diff and merge. Nothing here does I/O.

mod commit_id;
pub mod dates;
pub mod diff;
pub mod frontmatter;
mod hash;
pub mod links;
pub mod merge;
mod page;
mod path;
pub mod purge;
pub mod retype;
pub mod sections;
pub mod text;

pub use commit_id::{NotACommitId, Sha, ShaPrefix, sha_or_blank};
pub use hash::ContentHash;
pub use page::{ContentError, Edit, MAX_PAGE_BYTES, Meta, Page, check_content, folded_tag};
pub use path::{NameError, PagePath, PageType, Slug, is_windows_device, markdown_stem};
