//! The databases of a session, where they came from, and reloading them.

use super::Session;
use crate::{Failure, Remark, Result, did_you_mean};
use sayso::{Database, Mount, Runtime};
use sayso_kernel::format::{Rule, RuleView};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

struct Mounted {
    mount: Mount,
    database: Database,
    path: Option<PathBuf>,
    /// Its source, if that was asked for too.
    stands_for: Option<PathBuf>,
}

#[derive(Default)]
pub struct Mounts {
    list: Vec<Mounted>,
    builds: Vec<Database>,
}

impl Mounts {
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

/// Whether most of `build`'s rules are `other`'s too. An add-on's are not: it replaces them.
fn are_versions(build: &Database, other: &Database) -> bool {
    let ([build, other], id) =
        ([build, other].map(|it| &it.tables().rules), |it: &Rule| it.id.get());
    let replaced = |rules: &RuleView<'_>| {
        HashSet::<u64>::from_iter(rules.overrides.iter().map(|it| it.name_id.get()))
    };
    let ids = HashSet::<u64>::from_iter(other.rules.iter().map(id));
    let shared = build.rules.iter().filter(|it| ids.contains(&id(it))).count();
    2 * shared > build.rules.len() && replaced(build) == replaced(other)
}

impl Session {
    /// Every build that has been mounted, which the log needs.
    pub fn databases(&self) -> &[Database] {
        &self.mounts.builds
    }

    /// `name` from the play file's folder.
    pub(super) fn path(&self, name: &str) -> PathBuf {
        // A play file that was written on Windows works everywhere.
        self.folder.join(name.replace('\\', "/"))
    }

    /// Opens `path` after the first `earlier` mounts.
    fn open(&mut self, path: &Path, earlier: usize) -> Result<Database> {
        let (sources, events) = (&self.settings.sources, &mut self.events);
        let earlier: Vec<_> =
            self.mounts.list[..earlier].iter().map(|it| it.database.clone()).collect();
        sources.open(path, &sources.options(events)?, &earlier, events)
    }

    pub(super) fn open_and_mount(&mut self, path: &Path) -> Result {
        // The command line and the play file may both name it, or one of them its build.
        if self.mounted_from(path).is_some() || self.let_build_stand_in(path) {
            return Ok(());
        }
        match self.open(path, self.mounts.list.len()) {
            Err(Failure::Reported) => Err(Failure::at(path, "not mounted, for the errors above")),
            database => self.add_mount(database?, Some(path.into())),
        }
    }

    /// Gives whether `source` has a build that is mounted, and warns if the two differ.
    fn let_build_stand_in(&mut self, source: &Path) -> bool {
        let workspace = self.settings.sources.workspace.clone();
        let namesake = self.mounts.list.iter().enumerate().find_map(|(position, it)| {
            let path = it.path.as_ref().filter(|path| workspace.is_database(path))?;
            (source.file_stem()? == it.database.name()).then(|| (position, path.clone()))
        });
        let Some((position, build)) = namesake.filter(|_| !workspace.is_database(source)) else {
            return false;
        };
        // What the compiler says here is of no mounted database.
        let remarks = self.events.len();
        let compiled = self.open(source, position);
        self.events.truncate(remarks);
        let mounted = &mut self.mounts.list[position];
        let Some(compiled) = compiled.ok().filter(|it| are_versions(&mounted.database, it)) else {
            return false;
        };
        mounted.stands_for = Some(source.into());
        if compiled.checksum() != mounted.database.checksum() {
            let message = format!(
                "{} is played in place of {}, and differs from it: \
                it is out of date, or was built with flags such as --durations",
                build.display(),
                source.display()
            );
            self.events.push(Remark::Warning { place: None, message }.into());
        }
        true
    }

    /// Mounts the project's entry and regions, if nothing has been mounted.
    pub(super) fn mount_project(&mut self) -> Result {
        let entries = self.settings.sources.entries_or(Vec::new());
        let entries = if self.mounts.builds.is_empty() { &entries[..] } else { &[] };
        entries.iter().try_for_each(|path| self.open_and_mount(path))
    }

    pub(super) fn add_mount(&mut self, database: Database, path: Option<PathBuf>) -> Result {
        self.translate(&database)?;
        let mount = self.runtime.mount(database.clone())?;
        self.mounts.keep(&database);
        self.mounts.list.push(Mounted { mount, database, path, stands_for: None });
        self.settle()
    }

    fn mounted_from(&self, path: &Path) -> Option<Mount> {
        let files = self.settings.sources.workspace.files();
        let real = files.canonicalize(path).ok()?;
        let is_same = |path: &PathBuf| files.canonicalize(path).is_ok_and(|path| path == real);
        let is_from = |it: &&Mounted| it.path.iter().chain(&it.stands_for).any(is_same);
        self.mounts.list.iter().find(is_from).map(|it| it.mount)
    }

    pub(super) fn database_names(&self) -> impl Iterator<Item = &str> {
        self.mounts.list.iter().map(|mounted| mounted.database.name())
    }

    /// The database with this path, or else the latest with this name.
    pub(super) fn find_mount(&self, name: &str) -> Result<Mount> {
        let path = self.path(name);
        let is_meant = |it: &&Mounted| {
            it.database.name().eq_ignore_ascii_case(name) || it.path.as_ref() == Some(&path)
        };
        let by_name = self.mounts.list.iter().rfind(is_meant).map(|it| it.mount);
        self.mounted_from(&path).or(by_name).ok_or_else(|| {
            let hint = did_you_mean(name, self.database_names());
            Failure::new(format_args!("no mounted database is called \"{name}\"{hint}"))
        })
    }

    pub(super) fn unmount(&mut self, mount: Mount) -> Result {
        self.runtime.unmount(mount)?;
        let names =
            self.mounts.list.iter().filter(|it| it.mount == mount).map(|it| it.database.name());
        names.for_each(|name| self.languages.unmount(Some(name), None));
        self.mounts.list.retain(|mounted| mounted.mount != mount);
        Ok(())
    }

    /// Reads every database again, since a change to one may reach those built on it. One with
    /// errors stays as it was. Returns whether all went well.
    pub(super) fn reload_all(&mut self) -> bool {
        self.settings.sources.workspace.rewatch();
        let mut is_sound = true;
        let paths = self.string_paths.clone();
        if let Err(failure) = self.set_strings(&paths) {
            paths.iter().for_each(|path| self.settings.sources.workspace.watch(path));
            self.events.push(Remark::Warning { place: None, message: failure.to_string() }.into());
            is_sound = false;
        }
        for position in 0..self.mounts.list.len() {
            let Some(path) = self.mounts.list[position].path.clone() else { continue };
            let swapped = self.open(&path, position).and_then(|it| self.swap(position, it));
            is_sound &= swapped.is_ok();
            self.events.push(crate::Event::Remark(match swapped {
                Ok(false) => continue,
                Ok(true) => Remark::Reloaded(path),
                Err(Failure::Reported) => Remark::NotReloaded(path, None),
                Err(failure) => Remark::NotReloaded(path, Some(failure.to_string())),
            }));
        }
        is_sound
    }

    /// Returns whether `database` is a different build.
    fn swap(&mut self, position: usize, database: Database) -> Result<bool> {
        self.translate(&database)?;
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
