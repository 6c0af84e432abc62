pub use ctx_platform::*;
