//! Recognises the messages that Hermes copies when it compacts or branches. No column marks them.

use std::collections::{HashSet, VecDeque};

use super::message::Message;

/// A copy that has lost its own time is stamped within this many seconds of the summary.
const SAME_WRITE: f64 = 0.001;

#[derive(Default)]
pub struct Copies {
    /// The parent's messages. A child starts with some of them, in their order.
    inherited: VecDeque<u64>,
    compactions: Vec<f64>,
    seen: HashSet<u64>,
    seen_at: HashSet<(u64, u64)>,
}

impl Copies {
    pub fn inherit(&mut self, message: &Message, child_started: f64) {
        if message.seconds <= child_started {
            self.inherited.push_back(message.fingerprint());
        }
    }

    pub fn note_compaction(&mut self, message: &Message) {
        if message.is_summary() {
            self.compactions.push(message.seconds);
        }
    }

    /// Call it for each message in order. A person who says the same thing twice has still said it twice.
    pub fn is_original(&mut self, message: &Message) -> bool {
        if message.is_summary() {
            return false;
        }
        let print = message.fingerprint();
        let is_repeat = !self.seen.insert(print);
        let has_kept_its_time = !self.seen_at.insert((print, message.seconds.to_bits()));
        if let Some(position) = self.inherited.iter().position(|&inherited| inherited == print) {
            self.inherited.drain(..=position);
            return false;
        }
        if !message.is_notice() {
            self.inherited.clear();
        }
        let is_in_compaction =
            self.compactions.iter().any(|time| (time - message.seconds).abs() < SAME_WRITE);
        !(has_kept_its_time || is_repeat && is_in_compaction)
    }
}
