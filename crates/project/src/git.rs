//! Asks git about the checkout around a file.

use std::path::Path;

pub(crate) use ctx_git::{Git, GitError};
use ctx_store::Checkout;

/// Whether git tracks `file`. Outside a checkout it tracks nothing.
pub(crate) fn is_tracked(file: &Path) -> Result<bool, GitError> {
    Checkout::around(file).map_or(Ok(false), |checkout| ctx_git::is_tracked(&checkout.top, file))
}
