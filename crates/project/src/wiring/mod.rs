//! Wires agents.
