//! One answer that a process which stays keeps for as long as what it was made from is unchanged.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use ctx_store::files;
use ctx_store::index::Stamp;
use ctx_store::{FileStamp, SyncState};

use crate::{Project, Result, Warm};

pub(crate) struct Memo<T>(Mutex<Option<(Stamp, Arc<T>)>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Memo(Mutex::new(None))
    }
}

impl Project {
    /// `basis` is taken before the answer is made, so a change meanwhile costs a second making and no wrong answer.
    pub(crate) fn remembered<T>(
        &self,
        memo: fn(&Warm) -> &Memo<T>,
        basis: impl FnOnce() -> Result<Stamp>,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let Some(Memo(kept)) = self.warm.as_deref().map(memo) else { return make().map(Arc::new) };
        let basis = basis()?;
        match &mut *kept.lock().unwrap_or_else(PoisonError::into_inner) {
            Some((known, answer)) if *known == basis => Ok(answer.clone()),
            kept => Ok(kept.insert((basis, Arc::new(make()?))).1.clone()),
        }
    }

    /// Differs after any change to a page's file.
    pub(crate) fn pages_stamp(&self) -> Result<Stamp> {
        Ok(self.page_files()?.stamp_of_all())
    }

    /// Differs after any push or pull that changed something.
    pub(crate) fn sync_stamp(&self) -> Stamp {
        let (file, now) = (SyncState::path(&self.layout), SystemTime::now());
        Stamp::of(
            file.metadata().ok().map(|found| FileStamp::of(&found, now, || files::read(&file).ok()?).stamp),
        )
    }
}
