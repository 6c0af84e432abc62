//! The use cases of ctx. Each is written once and returns data; the command line and MCP print it.

pub mod capture;
pub mod wiring;
