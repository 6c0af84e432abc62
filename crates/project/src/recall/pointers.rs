//! A line or two about the page or session that a prompt plainly matches.

use ctx_store::recall::{Given, Kind};

use super::fit::Line;
use super::handoff::REQUEST;
use super::words::{Section, element};
use crate::search::{Found, Hit, Pointers};
use crate::{Project, Result, quote};

const POINTER_BYTES: usize = 640;

impl Project {
    /// A pointer for each match, and whether the index was too far behind to show them all.
    pub(super) fn given_pointers(
        &self,
        folder: &std::path::Path,
        prompt: &str,
        asker: Option<&str>,
    ) -> Result<(Vec<Given>, bool)> {
        // The handoff that came with such a prompt says it all.
        if prompt.starts_with(REQUEST) {
            return Ok((Vec::new(), false));
        }
        let Pointers { hits, is_behind } = self.pointers(folder, prompt, asker)?;
        Ok((hits.iter().map(pointer).collect(), is_behind))
    }
}

fn pointer(hit: &Hit) -> Given {
    let id = quote::inline(&hit.id);
    let (words, offset) = match &hit.found {
        Found::Page { .. } => (&hit.title, None),
        Found::Session { turn, .. } => (&hit.snippet, *turn),
    };
    let offset = offset.map(|turn| format!(", offset={turn}")).unwrap_or_default();
    let opening = format!(
        "This may have come up before. If it bears on the request, open it: ctx_read(slug=\"{id}\"{offset})."
    );
    let section = Section::new(&hit.origin(), vec![Line::new("", words, 1)], 1);
    let given =
        Given::new(Kind::Pointer, element("pointer", &opening, vec![section], "", POINTER_BYTES + id.len()));
    match &hit.found {
        Found::Page { path, .. } => Given { pages: vec![path.to_string()], ..given },
        Found::Session { .. } => Given { sessions: vec![hit.id.clone()], ..given },
    }
}
