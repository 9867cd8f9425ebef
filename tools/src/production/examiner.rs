//! Opening each take that is found, so that a damaged one does not count as recorded.

use super::audio::{Fault, length};
use super::read_assets;
use crate::{Result, Sources, Workspace};
use sayso_compiler::check::{Assets, Examiner};
use std::{fmt, panic::AssertUnwindSafe, path::PathBuf, sync::Arc};

struct Folders {
    workspace: AssertUnwindSafe<Arc<dyn Workspace>>,
    paths: Vec<PathBuf>,
    has_cast: bool,
}

/// [`read_assets`], for judging takes.
pub fn read_takes(sources: &Sources, paths: &[PathBuf], has_cast: bool) -> Result<Option<Assets>> {
    let mut assets = read_assets(sources, paths)?;
    if let Some(assets) = &mut assets {
        let workspace = AssertUnwindSafe(sources.workspace.clone());
        assets.set_examiner(Arc::new(Folders { workspace, paths: paths.into(), has_cast }));
    }
    Ok(assets)
}

impl Examiner for Folders {
    fn fault(&self, file: &str) -> Option<&'static str> {
        let is_trusted = |it: &Fault| match it {
            // These may be whole. A checkout may leave its audio on the server.
            Fault::NotFetched | Fault::EnginesOwn | Fault::NoLength => true,
            // With no cast these may be the game's own files, in any format.
            Fault::NotAudio => !self.has_cast,
            Fault::Unreadable | Fault::Empty | Fault::Damaged => false,
        };
        let fault = |folder: &PathBuf| {
            length(&**self.workspace, &folder.join(file)).err().filter(|it| !is_trusted(it))
        };
        // In the folders that lack it, it has the least of faults.
        let faults: Vec<_> = self.paths.iter().map(fault).collect::<Option<_>>()?;
        faults.into_iter().max().map(Fault::cause)
    }
}

impl fmt::Debug for Folders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.paths.fmt(f)
    }
}
