//! Learns from Linux which files have changed. An event is queued before the call that caused it returns, so
//! whoever reads the queue has missed nothing.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;
use same_file::Handle;

/// ext, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS. On a network or shared folder, others' changes raise no event.
const LOCAL_FILE_SYSTEMS: [u32; 7] =
    [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0x2fc1_2fc1, 0xf2f5_2010];

pub struct Watch {
    queue: OwnedFd,
    folders: HashMap<i32, PathBuf>,
    /// A folder further up can be moved away with no event here.
    top: (PathBuf, Handle),
}

impl Watch {
    /// `None` where events cannot be had or trusted.
    pub fn over(top: &Path) -> Option<Watch> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        Watch { queue, folders: HashMap::new(), top: (top.to_owned(), Handle::from_path(top).ok()?) }
            .with(top)
    }

    /// Also watches what is directly in `folder`, if there is one.
    pub fn with(mut self, folder: &Path) -> Option<Watch> {
        let events =
            WatchFlags::ALL_EVENTS - WatchFlags::ACCESS - WatchFlags::OPEN - WatchFlags::CLOSE_NOWRITE;
        match inotify::add_watch(&self.queue, folder, events) {
            Err(Errno::NOENT) => return Some(self),
            added => self.folders.insert(added.ok()?, folder.to_owned()),
        };
        LOCAL_FILE_SYSTEMS.contains(&(rustix::fs::statfs(folder).ok()?.f_type as u32)).then_some(self)
    }

    /// The files that have changed since the last call. `None` if a folder has changed or events were lost.
    pub fn changed_files(&mut self) -> Option<BTreeSet<PathBuf>> {
        let (mut buffer, mut files) = ([MaybeUninit::uninit(); 4096], BTreeSet::new());
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        loop {
            let event = match events.next() {
                Err(Errno::AGAIN) => {
                    return (Handle::from_path(&self.top.0).ok()? == self.top.1).then_some(files);
                }
                event => event.ok()?,
            };
            let name = OsStr::from_bytes(event.file_name()?.to_bytes());
            if event.events().contains(ReadFlags::ISDIR) && !name.as_bytes().starts_with(b".") {
                return None;
            }
            files.insert(self.folders.get(&event.wd())?.join(name));
        }
    }
}
