//! The page format: names, frontmatter, sections, diff and merge. Nothing here does I/O.

pub mod text;
