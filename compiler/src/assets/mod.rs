//! A game's files and audio events, and whether a line's audio is among them.

mod lists;
mod outstanding;
mod takes;

pub use outstanding::{Outstanding, Takes};
pub(crate) use takes::{Take, Verdict, audio_of};

use crate::files::{Disk, FileSystem};
use crate::limits::MAX_FILE_BYTES;
use ahash::{AHashMap, AHashSet};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::{fmt, io, sync::Arc};
use unicode_normalization::UnicodeNormalization;

const AUDIO_ENDINGS: [&str; 10] =
    ["wav", "ogg", "mp3", "flac", "opus", "wem", "aif", "aiff", "m4a", "vcd"];

/// The files in a game's folder of sounds, scenes and the like, and the names of its audio events.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    /// Each path, with `/`, by its lower case.
    paths: AHashMap<String, String>,
    /// Each path, by its name without folder or ending, in lower case.
    by_stem: AHashMap<String, Vec<String>>,
    /// The paths of audio files with no bytes, in lower case.
    empty: AHashSet<String>,
    /// By name in lower case.
    events: AHashMap<String, Vec<Event>>,
    /// The sounds that each of Source's scenes speaks, by its path in lower case.
    scenes: AHashMap<String, Vec<String>>,
    has_files: bool,
    has_events: bool,
    /// It has Source's folder of sounds, which a game may keep in archives instead.
    has_waves: bool,
    examiner: Option<Arc<dyn Examiner>>,
}

/// Looks inside audio files, which the compiler cannot.
#[doc(hidden)]
pub trait Examiner: fmt::Debug + Send + Sync + RefUnwindSafe {
    /// Why the file at this path from its folder is no recording, as in `is cut short`.
    fn fault(&self, file: &str) -> Option<&'static str>;
}

#[derive(Clone, Debug)]
struct Event {
    /// The path of the file that lists it, without its ending, in lower case.
    list: String,
    /// The files that a sound script plays for it, from the game's folder.
    waves: Vec<String>,
}

impl Assets {
    /// Lists `folder` and all that is under it.
    pub fn list(folder: impl AsRef<Path>) -> io::Result<Self> {
        Self::list_in(&Disk, folder)
    }

    /// [`Assets::list`], in any file system.
    pub fn list_in(files: &dyn FileSystem, folder: impl AsRef<Path>) -> io::Result<Self> {
        let mut assets = Self::default();
        assets.add_folder(files, folder.as_ref()).map(|()| assets)
    }

    /// For a game that keeps its files in archives, and can list them.
    pub fn from_paths(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut assets = Self { has_files: true, ..Self::default() };
        paths.into_iter().for_each(|path| assets.add_file(path.as_ref()));
        assets
    }

    /// Adds a folder, a list of events as Wwise or FMOD exports it, or one of Source's sound scripts.
    pub fn add(&mut self, files: &dyn FileSystem, path: impl AsRef<Path>) -> io::Result<()> {
        match files.list(path.as_ref()) {
            Ok(_) => self.add_folder(files, path.as_ref()),
            Err(_) => self.add_list(files, path.as_ref(), &path.as_ref().to_string_lossy()),
        }
    }

    /// It is asked only about files that would prove a take.
    #[doc(hidden)]
    pub fn set_examiner(&mut self, examiner: Arc<dyn Examiner>) {
        self.examiner = Some(examiner);
    }

    fn add_folder(&mut self, files: &dyn FileSystem, folder: &Path) -> io::Result<()> {
        self.has_files = true;
        for path in files.walk(folder)? {
            let shown = path.to_string_lossy();
            let folded = fold(&normal(&shown));
            self.add_file(&shown);
            if is_audio(&folded) && files.read(&folder.join(&path), 1).is_ok_and(|it| it.is_empty())
            {
                self.empty.insert(folded.clone());
            }
            if folded.ends_with(".vcd") {
                let text = read_text(files, &folder.join(&path)).unwrap_or_default();
                self.scenes.insert(folded, lists::spoken_in_scene(&text));
            } else if stem(&folded).starts_with("game_sounds") && folded.ends_with(".txt") {
                self.add_list(files, &folder.join(&path), &shown)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &str) {
        let path = normal(path);
        let folded = fold(&path);
        self.has_waves |= folded.starts_with("sound/");
        self.by_stem.entry(stem(&folded).into()).or_default().push(path.clone());
        self.paths.insert(folded, path);
    }

    fn add_list(&mut self, files: &dyn FileSystem, path: &Path, shown: &str) -> io::Result<()> {
        let text = read_text(files, path)?;
        let mut events = lists::events(&text).map_err(io::Error::other)?;
        // A manifest's paths start from the folder above its own.
        let game = path.parent().map_or_else(PathBuf::new, |scripts| scripts.join(".."));
        for script in lists::manifest(&text) {
            let text = read_text(files, &game.join(normal(&script)));
            // The others are in the game's archives.
            events.extend(text.map(|text| lists::sound_script(&text)).unwrap_or_default());
        }
        let list = normal(shown.rsplit_once('.').map_or(shown, |it| it.0)).to_lowercase();
        for (name, waves) in events {
            let event = Event { list: list.clone(), waves };
            self.events.entry(name.to_lowercase()).or_default().push(event);
        }
        self.has_events = true;
        Ok(())
    }

    /// The path as the folder spells it, if it is there in any letter case.
    pub(crate) fn find(&self, path: &str) -> Option<&str> {
        self.paths.get(&fold(&normal(path))).map(String::as_str)
    }

    /// The sounds that a scene speaks.
    pub(crate) fn spoken_in(&self, scene: &str) -> &[String] {
        self.scenes.get(&fold(&normal(scene))).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn has_files(&self) -> bool {
        self.has_files
    }
}

fn read_text(files: &dyn FileSystem, path: &Path) -> io::Result<String> {
    Ok(crate::decode::decode(&files.read(path, MAX_FILE_BYTES as u64)?))
}

/// In lower case, and with accents joined to their letters, from which macOS may part them.
pub(crate) fn fold(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

pub(crate) fn normal(path: &str) -> String {
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    parts.collect::<Vec<_>>().join("/")
}

fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub(crate) fn is_audio(path: &str) -> bool {
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    AUDIO_ENDINGS.iter().any(|audio| audio.eq_ignore_ascii_case(ending))
}

/// Whether a payload's text is a path, once the game has filled in any `$gender` or the like.
pub(crate) fn is_path_when_filled(text: &str) -> bool {
    is_path(&text.replace('$', ""))
}

/// Whether a payload's text names one file. `guard.ouch` is a sound's name, and the game fills in
/// `$gender` and the like.
pub(crate) fn is_path(text: &str) -> bool {
    let has_ending = text.rsplit_once('.').is_some_and(|(_, ending)| {
        (2..=8).contains(&ending.len())
            && ending.starts_with(|c: char| c.is_ascii_alphabetic())
            && ending.bytes().all(|b| b.is_ascii_alphanumeric())
    });
    !text.contains(['$', ':']) && (is_audio(text) || has_ending && text.contains(['/', '\\']))
}
