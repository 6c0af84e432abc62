//! The hook's short path.

pub fn run_if_called() -> bool {
    false
}
