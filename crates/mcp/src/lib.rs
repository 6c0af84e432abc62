//! The MCP server: tools, resources and the directives that they return. It decides nothing itself.

mod arguments;
mod call;
mod directives;
mod http;
mod inbox;
mod prompts;
mod reading;
mod resources;
mod resuming;
mod server;
mod session;
mod tools;
mod unread;

use ctx_project::quote;
pub use http::HttpServer;
pub use server::{Launch, serve_stdio};
