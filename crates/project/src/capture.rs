//! Records turns.
