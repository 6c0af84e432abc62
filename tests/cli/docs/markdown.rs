//! The project's own Markdown files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

pub const TOP: &str = env!("CARGO_MANIFEST_DIR");
const GENERATED: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test reference_is_current -->\n";

pub struct Document {
    pub path: PathBuf,
    pub text: String,
}

/// A fenced block of code.
pub struct Block {
    /// What follows the opening fence.
    pub info: String,
    pub text: String,
}

impl Document {
    pub fn at(path: impl AsRef<Path>) -> Document {
        let path = Path::new(TOP).join(path);
        Document { text: fs::read_to_string(&path).unwrap().replace("\r\n", "\n"), path }
    }

    /// Markdown that lies deeper than these is test data.
    pub fn all() -> Vec<Document> {
        let folders = [("", 1), ("docs", 1), ("tests", 2)];
        let walk = |(folder, depth)| WalkDir::new(Path::new(TOP).join(folder)).max_depth(depth);
        let paths = folders.into_iter().flat_map(walk).map(|entry| entry.unwrap().into_path());
        paths.filter(|path| path.extension().is_some_and(|it| it == "md")).map(Document::at).collect()
    }

    pub fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    pub fn blocks(&self) -> Vec<Block> {
        let (mut blocks, mut open) = (Vec::new(), None);
        for event in self.events() {
            match (event, &mut open) {
                (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                    open = Some(Block { info: info.into_string(), text: String::new() });
                }
                (Event::Text(text), Some(block)) => block.text += &text,
                (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
                _ => {}
            }
        }
        blocks
    }

    /// Checks the generated part of the file, or with UPDATE_DOCS writes it.
    #[track_caller]
    pub fn assert_ends_with(&self, generated: &str) {
        let (written, old) = self.text.split_once(GENERATED).expect("the page marks its generated part");
        if env::var_os("UPDATE_DOCS").is_some() {
            return fs::write(&self.path, format!("{written}{GENERATED}{generated}")).unwrap();
        }
        let first = generated.lines().zip(old.lines()).find(|(new, old)| new != old);
        assert!(old == generated, "{} is out of date at {first:?}\n{GENERATED}", self.path.display());
    }
}

/// Who types a line of a `console` block, and what, if it is no line of output.
pub fn typed(line: &str) -> Option<(&str, &str)> {
    line.split_once("$ ").filter(|(who, _)| ["", "teammate", "operator"].contains(who))
}

/// Plain text as Markdown that is safe in a table. What it has in backticks stays code.
pub fn escaped(text: &str) -> String {
    let parts = text.split('`').enumerate();
    let parts = parts.map(|(at, part)| if at % 2 == 0 { part.replace('<', "\\<") } else { part.to_owned() });
    parts.collect::<Vec<_>>().join("`").replace('|', "\\|").replace('\n', " ")
}
