//! The MCP server: tools, resources and the directives that they return. It decides nothing itself.

mod arguments;
mod call;
mod directives;
mod http;
mod quote;
mod reading;
mod resources;
mod server;
mod session;
mod tools;

pub use http::HttpServer;
pub use server::{Launch, serve_stdio};
