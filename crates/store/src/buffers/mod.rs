//! Capture buffers.
