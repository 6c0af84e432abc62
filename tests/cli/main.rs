//! Each promise to users, checked through the real binary in a scratch home.

mod capture;
mod server;
mod support;
mod wiring;
