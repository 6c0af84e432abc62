//! Free text that teammates will see in lists and terminals.

use ctx_pages::text::{clip, inert, one_line};

pub const MAX_NAME_BYTES: usize = 200;
pub const MAX_MESSAGE_BYTES: usize = 1000;

/// `text` as one inert line, cut after `limit` bytes.
pub fn bounded(text: &str, limit: usize) -> String {
    // A first, generous cut keeps the cost independent of what was sent.
    let head = clip(text.trim(), limit * 8);
    clip(&one_line(&inert(&one_line(&head))), limit).into_owned()
}
