//! The rules that a Mapbase level adds, which are read after all others.

use super::sandbox::{IncludeError, Resolved};
use super::search::is_talker;
use super::{Loader, READ_LIMIT};
use crate::decode::{Decoded, normalize};
use crate::limits::MAX_NAME_BYTES;
use crate::model::{CrossReference, Dialect, Language, Place, SourceFile};
use crate::reader::Reader;
use crate::txt::manifest::{self, Entry};
use std::path::{Path, PathBuf};

pub fn is_named(folder: &Path, name: &str) -> bool {
    folder.file_name().is_some_and(|last| last.eq_ignore_ascii_case(name))
}

impl Loader<'_> {
    /// `entry` is the entry file, as it is shown.
    pub(super) fn read_map(&mut self, reader: &mut Reader, entry: &Path, map: &str) {
        let nowhere = Place::default();
        if reader.dialect != Some(Dialect::Mapbase) {
            let message = "only in Mapbase does a level add rules";
            reader.error(nowhere, "mapbase", message).help("name the dialect: --dialect mapbase");
            return;
        }
        let Some(game) = self.open_maps(entry).filter(|_| map.len() <= MAX_NAME_BYTES) else {
            reader.error(
                nowhere,
                "unreadable-file",
                "a level needs an entry file, and a short name",
            );
            return;
        };
        let entries = match self.find(&game, &format!("maps/{map}_manifest.txt")) {
            Some(manifest) => self.read_manifest(reader, manifest, map),
            None => vec![Entry {
                path: format!("maps/{map}_talker.txt"),
                at: nowhere,
                is_optional: false,
            }],
        };
        for Entry { path, at, is_optional } in entries {
            if !self.count_include(reader, at) {
                return;
            }
            match self.find(&game, &path) {
                Some(found) if self.read.contains(&found.canonical) => {}
                Some(found) => {
                    self.top = path.split(['/', '\\']).next().map(|top| game.join(top));
                    self.read_included(reader, found, Language::Txt, at);
                }
                None if is_optional => {}
                None => {
                    let message =
                        format!("the level \"{map}\" has no file \"{path}\" that may be read");
                    reader.warning(at, "missing-include", message);
                }
            }
        }
    }

    /// Lets the game's `maps` be read, and gives the game's folder.
    fn open_maps(&mut self, entry: &Path) -> Option<PathBuf> {
        let folder = self.sandbox.entry_folder()?;
        let (steps, stored_prefix) = match &folder {
            it if is_talker(it) => (2, "../../maps/"),
            it if is_named(it, "scripts") => (1, "../maps/"),
            _ => (0, "maps/"),
        };
        let mut shown = entry.parent()?.to_owned();
        for _ in 0..steps {
            if shown.file_name().is_some() { _ = shown.pop() } else { shown.push("..") }
        }
        let game = folder.ancestors().nth(steps)?;
        let maps =
            self.fs.list(game).ok()?.into_iter().filter(|it| it.eq_ignore_ascii_case("maps")).max();
        maps.and_then(|maps| self.sandbox.allow(self.fs, &shown.join(maps), stored_prefix));
        Some(game.to_owned())
    }

    fn find(&mut self, game: &Path, path: &str) -> Option<Resolved> {
        match self.sandbox.resolve(self.fs, path, [game].into_iter()) {
            Ok(found) => return Some(found),
            Err(IncludeError::NotFound { tried, .. }) => self.watched.extend(tried),
            Err(IncludeError::Outside) => {}
        }
        None
    }

    fn read_manifest(&mut self, reader: &mut Reader, found: Resolved, map: &str) -> Vec<Entry> {
        let Resolved { canonical, shown, stored_path, missed } = found;
        let path = shown.to_string_lossy().into_owned();
        self.watched.extend([shown].into_iter().chain(missed));
        let bytes = self.fs.read(&canonical, READ_LIMIT).unwrap_or_else(|error| {
            let message = format!("\"{path}\" cannot be read: {error}");
            reader.error(Place::default(), "unreadable-file", message);
            Vec::new()
        });
        if let Some(message) = self.passed_limit(bytes.len(), &path) {
            reader.stop(Place::default(), message);
            return Vec::new();
        }
        let decoded = Decoded::new(&bytes, self.encoding);
        let (text, xref) = (normalize(&decoded.text), CrossReference::new(&*decoded.text));
        let (position, language) = (reader.model.files.len() as u32, Language::Txt);
        reader.model.files.push(SourceFile {
            path,
            stored_path,
            language,
            text: text.clone(),
            xref,
            ..SourceFile::default()
        });
        manifest::entries(reader, &text, position, map)
    }
}
