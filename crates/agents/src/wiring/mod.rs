//! Config wiring.
