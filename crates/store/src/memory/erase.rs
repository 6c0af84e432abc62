//! Makes a deletion true of the bytes on disk.

use std::thread;
use std::time::{Duration, Instant};

use super::{Memory, PATIENCE};
use crate::files::folder_of;
use crate::index::Index;
use crate::recall::Shelf;
use crate::{Error, Result};

impl Memory {
    /// Leaves what has been deleted in no page of the database, in no journal and not in the index, even while
    /// other processes have them open. Call it outside a transaction. It rewrites the whole file.
    pub fn erase_free_space(&self) -> Result<()> {
        if !self.is_borrowed {
            Index::erase(folder_of(&self.path))?;
        }
        self.outdate(Shelf::Pages)?;
        // `secure_delete` blanks a row where it lies, but not the copies left when pages were rebalanced.
        self.run(|db| db.execute_batch("VACUUM"))?;
        let deadline = Instant::now() + PATIENCE;
        // A checkpoint waits for readers and writers, but gives way at once to another checkpoint.
        while self.run(|db| db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)))? {
            if Instant::now() > deadline {
                return Err(Error::Busy { path: self.path.clone() });
            }
            thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleted_text_is_in_no_file_while_another_connection_is_open() {
        let folder = tempfile::tempdir().unwrap();
        let [memory, other] = [(); 2].map(|()| Memory::open(folder.path()).unwrap());
        let is_on_disk = |word: &str| {
            let mut files = std::fs::read_dir(folder.path()).unwrap();
            files.any(|file| {
                String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains(word)
            })
        };
        // Rows of many sizes, so that pages split and some rows overflow.
        for row in 0..300 {
            let text = if row % 3 == 0 { "forget-me " } else { "keep-me " }.repeat(1 + row * 7 % 900);
            let name = format!("{}", row * 37 % 300);
            other.run(|db| db.execute("INSERT INTO facts VALUES (?, ?)", [name, text])).unwrap();
        }
        memory.run(|db| db.execute("DELETE FROM facts WHERE json LIKE 'forget%'", [])).unwrap();
        assert!(is_on_disk("forget-me"));

        memory.erase_free_space().unwrap();
        assert!(!is_on_disk("forget-me") && is_on_disk("keep-me"));
    }
}
