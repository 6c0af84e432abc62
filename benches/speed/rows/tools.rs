//! MCP: the server's start, and each tool on a server that is running.

use serde_json::{Value, json};

use super::search::few_words;
use super::{idle, sync};
use crate::clients::Mcp;
use crate::scene::{PAGES, Scene, source_file};
use crate::timing::Sample;
use crate::{Options, Row};

pub fn rows(options: &Options) -> Vec<Row> {
    let page = || json!({"slug": "page-0"});
    vec![
        Row::new("MCP: start to tool list", |scene| {
            Mcp::start(&mut scene.ctx(&["mcp"]), "codex-mcp-client").1
        })
        .beside("`true`", idle)
        .beside_if(options.ctxfile.is_some(), "ctxfile", |scene| {
            Mcp::start(&mut scene.command(scene.options.ctxfile.as_ref().unwrap(), &scene.project), "bench").1
        }),
        Row::new("MCP: start with the brief, for a client without hooks", |scene| {
            Mcp::start(&mut scene.ctx(&["mcp"]), "bench").1
        }),
        Row::new("MCP: `ctx_search`", search),
        Row::new("MCP: `ctx_search`, pages only", |scene| {
            scene.tool("ctx_search", json!({"query": few_words(scene), "type": "page"}), "match(es)")
        }),
        Row::new("MCP: `ctx_write_page`", write_page),
        Row::new("MCP: `ctx_search` after a write", |scene| {
            write_page(scene);
            search(scene)
        }),
        Row::new("MCP: `ctx_push`, one edit", |scene| {
            sync::edit(scene, &scene.project.join(PAGES));
            scene.tool("ctx_push", json!({"no_distill": true}), "Pushed")
        }),
        plain("ctx_read", ", a page", page(), "<ctx-page"),
        plain("ctx_read", ", the index", json!({}), "Knowledge index"),
        plain("ctx_read", ", a session", json!({"slug": "00000002"}), "Turn 1"),
        plain("ctx_why", "", json!({"path": source_file(2), "line": 13}), "page-2"),
        plain("ctx_migrate", "", json!({}), "no_distill"),
        plain("ctx_generate", "", json!({}), "no_distill"),
        plain("ctx_status", "", json!({}), "Pages:"),
        plain("ctx_pull", ", nothing new", json!({}), "up to date"),
        plain("ctx_history", "", page(), "bench"),
        plain("ctx_diff", "", page(), "page-0"),
        plain("ctx_evolution", "", page(), "page-0"),
        plain("ctx_capture_session", "", json!({}), ""),
        plain("get_context", "", json!({}), "keyFiles")
            .beside("`git status`", |scene| scene.git(&scene.project, &[&["status"]])),
        // A project takes only twenty reports a minute.
        Row::new("MCP: `save_session`", |scene| {
            scene.tool("save_session", scene.digest("saved", 0), "saved")
        })
        .at_most(7),
        Row::new("MCP: `ingest_context`", |scene| {
            scene.tool("ingest_context", Scene::payload(scene.digest("sent", 0)), "sent")
        })
        .at_most(7),
        plain("list_threads", "", json!({}), "Topic"),
        plain("continue_thread", "", json!({"thread": "Topic 0"}), "Topic 0"),
    ]
}

fn plain(tool: &'static str, case: &str, arguments: Value, expected: &'static str) -> Row {
    Row::new(format!("MCP: `{tool}`{case}"), move |scene| scene.tool(tool, arguments.clone(), expected))
}

fn search(scene: &Scene) -> Sample {
    scene.tool("ctx_search", json!({"query": few_words(scene)}), "match(es)")
}

/// New pages at first, and then rewrites.
fn write_page(scene: &Scene) -> Sample {
    let (slug, body) = (format!("written-{}", scene.fresh() % 20), scene.text.borrow_mut().body());
    scene.tool("ctx_write_page", json!({"slug": slug, "type": "entity", "body": body}), "Wrote")
}
