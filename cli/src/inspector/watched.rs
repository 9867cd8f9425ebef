//! An inspector that keeps up with its files. They are looked at when the page asks, so nothing runs
//! while no page is open.

use crate::{files::Disk, watch::Stamps};
use sayso_tools::Sources;
use sayso_tools::inspect::{Input, Inspector};
use std::{path::PathBuf, sync::Arc};

pub struct Watched {
    pub inspector: Inspector,
    /// It has the stamps of the sources, and of a play file.
    disk: Arc<Disk>,
    log: Stamps,
}

impl Watched {
    pub fn open(input: Input, paths: Vec<PathBuf>, sources: Sources, disk: Arc<Disk>) -> Self {
        let mut log = Stamps::default();
        if let Input::Log(path) = &input {
            log.add(path);
        }
        Self { inspector: Inspector::open(input, paths, sources), disk, log }
    }

    /// Takes in the sources that have been saved, and if it `follows`, what is new in the log.
    pub fn catch_up(&mut self, follows: bool) {
        let sources = self.disk.stamps().clone();
        if sources.have_changed() && sources.poll() {
            self.inspector.reload();
        }
        if follows && self.log.have_changed() {
            self.log.refresh();
            self.inspector.follow();
        }
    }
}
