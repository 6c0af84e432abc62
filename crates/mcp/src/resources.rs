//! The `ctx://` resources.

use anyhow::{Result, bail};
use ctx_pages::PageType;
use ctx_project::read::{Filter, PageName};
use rmcp::model::{Resource, ResourceTemplate};

use crate::call::Call;
use crate::reading;
use crate::tools::search::Search;

pub const MARKDOWN: &str = "text/markdown";

pub fn list() -> Vec<Resource> {
    let resource = |uri, name, what| Resource::new(uri, name).with_description(what).with_mime_type(MARKDOWN);
    vec![
        resource("ctx://index", "index", "One line for each knowledge page of this project"),
        resource("ctx://tags", "tags", "The tags in use, with their pages"),
    ]
}

pub fn templates() -> Vec<ResourceTemplate> {
    let template =
        |uri, name, what| ResourceTemplate::new(uri, name).with_description(what).with_mime_type(MARKDOWN);
    vec![
        template("ctx://wiki/{slug}", "wiki", "A concept, entity or analysis page"),
        template("ctx://raw/{slug}", "raw", "A source page: the reasoning behind other pages"),
        template(
            "ctx://search?q={q}&type={type}&tag={tag}",
            "search",
            "Pages and past sessions that match a text",
        ),
    ]
}

pub fn read(call: &Call, uri: &str) -> Result<String> {
    if let Some(parameters) = uri.strip_prefix("ctx://search?") {
        return Search::of_parameters(parameters).answer(call);
    }
    let route = percent_encoding::percent_decode_str(uri.strip_prefix("ctx://").unwrap_or_default())
        .decode_utf8_lossy();
    let page = |name: &str, kinds: &[PageType]| {
        reading::page(call, &PageName { name: name.to_owned(), kinds: kinds.into() }, 0)
    };
    match route.split_once('/').unwrap_or((&route, "")) {
        ("index", "") => reading::index(call, &Filter::default(), 0),
        ("tags", "") => reading::tags(call),
        ("wiki", name) => page(name, &[PageType::Concept, PageType::Entity, PageType::Analysis]),
        ("raw", name) => page(name, &[PageType::Source]),
        _ => bail!(
            "no such resource; there are ctx://index, ctx://tags, ctx://wiki/{{slug}}, ctx://raw/{{slug}} and ctx://search?q=TEXT"
        ),
    }
}
