//! One person's disk, on which a process can die at any write and an editor can save at any moment.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;

use ctx_pages::PagePath;
use ctx_store::{DraftMark, Error, PageRecord, PageText, Result, SyncState};
use ctx_sync::Replica;

use super::chaos::{Chaos, Event, Plant};
use super::editing;

#[derive(Default)]
pub struct Disk {
    pub files: BTreeMap<PagePath, String>,
    pub state: Option<SyncState>,
    pub records: BTreeMap<PagePath, PageRecord>,
    pub spare_state: Option<SyncState>,
}

/// One run of ctx. Once it has died, none of its writes reach the disk.
pub struct Process<'a> {
    disk: &'a RefCell<Disk>,
    chaos: &'a Chaos,
    is_dead: Cell<bool>,
    /// With `StateSavedBeforePages`, the writes that are still to come.
    late_writes: Vec<(PagePath, String)>,
}

impl<'a> Process<'a> {
    pub fn new(disk: &'a RefCell<Disk>, chaos: &'a Chaos) -> Process<'a> {
        Process { disk, chaos, is_dead: Cell::new(false), late_writes: Vec::new() }
    }

    fn before_write(&self) -> Result<()> {
        self.is_dead.set(self.is_dead.get() || self.chaos.strikes(Event::Crash));
        if self.is_dead.get() { Err(Error::Busy { path: "a dead process".into() }) } else { Ok(()) }
    }

    fn let_editor_save(&self, path: &PagePath) {
        if let Some(text) = self.disk.borrow_mut().files.get_mut(path)
            && self.chaos.strikes(Event::SaveDuringSync)
        {
            *text = editing::add_note(self.chaos, text);
        }
    }
}

impl Replica for Process<'_> {
    fn paths(&self) -> Vec<PagePath> {
        self.disk.borrow().files.keys().cloned().collect()
    }

    fn read(&self, path: &PagePath) -> Result<Option<PageText>> {
        Ok(self.disk.borrow().files.get(path).map(|text| PageText { text: text.clone(), is_exact: true }))
    }

    fn replace(&mut self, path: &PagePath, expected: Option<&str>, text: Option<&str>) -> Result<bool> {
        self.before_write()?;
        self.let_editor_save(path);
        let files = &mut self.disk.borrow_mut().files;
        if files.get(path).map(String::as_str) != expected
            && self.chaos.plant != Some(Plant::WriteIgnoresWhatWasRead)
        {
            return Ok(false);
        }
        match text {
            Some(text) if expected.is_some() && self.chaos.plant == Some(Plant::StateSavedBeforePages) => {
                self.late_writes.push((path.clone(), text.to_owned()));
            }
            Some(text) => drop(files.insert(path.clone(), text.to_owned())),
            None => drop(files.remove(path)),
        }
        self.chaos.tell(format!("    wrote {}: {text:?}", path.slug));
        Ok(true)
    }

    fn rename(&mut self, from: &PagePath, to: &PagePath) -> Result<()> {
        self.before_write()?;
        self.let_editor_save(from);
        let files = &mut self.disk.borrow_mut().files;
        if files.contains_key(to) {
            return Err(Error::Io {
                action: "move",
                path: to.to_string().into(),
                cause: io::ErrorKind::AlreadyExists.into(),
            });
        }
        let text = files.remove(from).unwrap();
        files.insert(to.clone(), text);
        self.chaos.tell(format!("    moved {} to {}", from.slug, to.slug));
        Ok(())
    }

    fn record(&self, path: &PagePath) -> Result<PageRecord> {
        Ok(self.disk.borrow().records.get(path).cloned().unwrap_or_default())
    }

    fn recorded_paths(&self) -> Result<Vec<PagePath>> {
        Ok(self.disk.borrow().records.keys().cloned().collect())
    }

    fn draft_marks(&self) -> Result<BTreeMap<PagePath, DraftMark>> {
        let records = &self.disk.borrow().records;
        Ok(records
            .iter()
            .filter_map(|(path, record)| Some((path.clone(), record.draft.as_ref()?.mark)))
            .collect())
    }

    fn save_records(&mut self, records: &BTreeMap<PagePath, PageRecord>, state: &SyncState) -> Result<()> {
        self.before_write()?;
        // The first save of a push falls between reading the pages and sending them.
        records.keys().next().inspect(|path| self.let_editor_save(path));
        let mut disk = self.disk.borrow_mut();
        disk.records.extend(records.clone());
        disk.spare_state = Some(state.clone());
        if self.chaos.plant == Some(Plant::UnpushedPagesNotRemembered) {
            disk.records.values_mut().for_each(|record| record.draft = None);
        }
        Ok(())
    }

    fn load_state(&self) -> Result<SyncState> {
        Ok(self.disk.borrow().state.clone().unwrap_or_default())
    }

    fn save_state(&mut self, state: &SyncState) -> Result<()> {
        self.before_write()?;
        self.disk.borrow_mut().state = Some(state.clone());
        for (path, text) in std::mem::take(&mut self.late_writes) {
            self.before_write()?;
            self.disk.borrow_mut().files.insert(path, text);
        }
        Ok(())
    }
}
