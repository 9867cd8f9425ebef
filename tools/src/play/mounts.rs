//! The databases of a session, where they came from, and reloading them.

use super::{Session, watch::Stamps};
use crate::failure::{Failure, Result, did_you_mean};
use crate::{load, output::remark};
use sayso::{Database, Mount, Runtime};
use sayso_compiler::Options;
use std::path::{Path, PathBuf};

struct Mounted {
    mount: Mount,
    database: Database,
    path: Option<PathBuf>,
}

#[derive(Default)]
pub struct Mounts {
    list: Vec<Mounted>,
    /// Every build that has been mounted, which the log needs.
    builds: Vec<Database>,
    stamps: Stamps,
}

impl Mounts {
    pub fn note_read(&mut self, path: &Path) {
        self.stamps.add(path);
    }

    pub fn move_to(&mut self, runtime: &mut Runtime) -> Result {
        for mounted in &mut self.list {
            mounted.mount = runtime.mount(mounted.database.clone())?;
        }
        Ok(())
    }

    fn keep(&mut self, database: &Database) {
        if self.builds.iter().all(|build| build.checksum() != database.checksum()) {
            self.builds.push(database.clone());
        }
    }
}

impl Session {
    /// Every build that has been mounted.
    pub fn databases(&self) -> Vec<Database> {
        self.mounts.builds.clone()
    }

    /// Every file that has been read or missed, as it was then.
    pub fn stamps(&self) -> &Stamps {
        &self.mounts.stamps
    }

    /// `name` from the play file's folder.
    pub(super) fn path(&self, name: &str) -> Result<PathBuf> {
        if self.settings.sealed {
            return Err(Failure::new("files cannot be used here"));
        }
        // A play file that was written on Windows works everywhere.
        Ok(self.folder.join(name.replace('\\', "/")))
    }

    /// Opens `path` after the first `earlier` mounts, and adds its mistakes to `report`.
    fn open(&mut self, path: &Path, earlier: usize, report: &mut String) -> Result<Database> {
        let mut open = |stamps: &mut Stamps, path: &Path, options: &Options, earlier: &[_]| {
            stamps.add(path);
            let loaded = load::open(path, options, earlier);
            loaded.files.iter().for_each(|file| stamps.add(file));
            loaded.report(report)
        };
        let (sources, Mounts { list, stamps, .. }) = (&self.settings.sources, &mut self.mounts);
        let options = sources.options_with(|base, options| open(stamps, base, options, &[]))?;
        let earlier: Vec<_> = list[..earlier].iter().map(|it| it.database.clone()).collect();
        open(stamps, path, &options, &earlier)
    }

    pub fn mount(&mut self, path: &Path) -> Result {
        if self.mounted_from(path).is_some() {
            // The command line and the play file may both name it.
            return Ok(());
        }
        let mut report = String::new();
        let database = self.open(path, self.mounts.list.len(), &mut report);
        self.flush()?;
        remark(report);
        let database = database.map_err(|failure| match failure {
            Failure::Reported => Failure::at(path, "not mounted, for the errors above"),
            other => other,
        })?;
        self.mount_database(database, Some(path.into()))
    }

    pub fn mount_database(&mut self, database: Database, path: Option<PathBuf>) -> Result {
        let mount = self.runtime.mount(database.clone())?;
        self.mounts.keep(&database);
        self.mounts.list.push(Mounted { mount, database, path });
        self.settle()
    }

    fn mounted_from(&self, path: &Path) -> Option<Mount> {
        let real = path.canonicalize().ok()?;
        let is_same = |path: &PathBuf| path.canonicalize().is_ok_and(|path| path == real);
        self.mounts.list.iter().find(|it| it.path.iter().any(is_same)).map(|it| it.mount)
    }

    pub(super) fn database_names(&self) -> impl Iterator<Item = &str> {
        self.mounts.list.iter().map(|mounted| mounted.database.name())
    }

    /// The database with this path, or else the latest with this name.
    pub(super) fn find_mount(&self, name: &str) -> Result<Mount> {
        let path = self.path(name).ok();
        let by_path = path.as_deref().and_then(|path| self.mounted_from(path));
        let is_meant = |it: &&Mounted| {
            it.database.name().eq_ignore_ascii_case(name) || (path.is_some() && it.path == path)
        };
        by_path.or_else(|| self.mounts.list.iter().rfind(is_meant).map(|it| it.mount)).ok_or_else(
            || {
                let hint = did_you_mean(name, self.database_names());
                Failure::new(format_args!("no mounted database is called \"{name}\"{hint}"))
            },
        )
    }

    pub(super) fn unmount(&mut self, mount: Mount) -> Result {
        self.runtime.unmount(mount)?;
        self.mounts.list.retain(|mounted| mounted.mount != mount);
        Ok(())
    }

    /// Reads every database again, since a change to one may reach those built on it. One with
    /// errors stays as it was. Gives what there is to tell the user, and whether all went well.
    pub(super) fn reload(&mut self) -> (String, bool) {
        self.mounts.stamps.refresh();
        let (mut report, mut is_sound) = (String::new(), true);
        for position in 0..self.mounts.list.len() {
            let Some(path) = self.mounts.list[position].path.clone() else { continue };
            let reloaded = self.open(&path, position, &mut report);
            let name = path.display();
            match reloaded.and_then(|database| self.swap(position, database)) {
                Ok(false) => {}
                Ok(true) => report += &format!("reloaded {name}\n"),
                Err(failure) => {
                    if !matches!(failure, Failure::Reported) {
                        report += &format!("error: {failure}\n");
                    }
                    report +=
                        &format!("{name} was not reloaded; its old rules are still running\n");
                    is_sound = false;
                }
            }
        }
        (report, is_sound)
    }

    /// Returns whether `database` is a different build.
    fn swap(&mut self, position: usize, database: Database) -> Result<bool> {
        let mounted = &mut self.mounts.list[position];
        if mounted.database.checksum() == database.checksum() {
            return Ok(false);
        }
        self.runtime.reload(mounted.mount, database.clone())?;
        mounted.database = database.clone();
        self.mounts.keep(&database);
        Ok(true)
    }
}
