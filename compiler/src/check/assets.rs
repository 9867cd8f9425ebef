//! Files that lines name and the game's folder lacks.

use super::{Context, Findings, quoted};
use crate::files::{Disk, FileSystem};
use crate::model::{FieldValue, Language, Line};
use ahash::{AHashMap, AHashSet};
use std::io;
use std::path::Path;

const AUDIO_ENDINGS: [&str; 10] =
    ["wav", "ogg", "mp3", "flac", "opus", "wem", "aif", "aiff", "m4a", "vcd"];

/// The files in a game's folder of sounds, scenes and the like.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    /// Each path, with `/`, by its lower case.
    paths: AHashMap<String, String>,
    /// The names of audio files, without folder or ending, in lower case.
    recordings: AHashSet<String>,
}

impl Assets {
    /// Lists `folder` and all that is under it.
    pub fn list(folder: impl AsRef<Path>) -> io::Result<Self> {
        Self::list_in(&Disk, folder)
    }

    /// [`Assets::list`], in any file system.
    pub fn list_in(files: &dyn FileSystem, folder: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self::from_paths(files.walk(folder.as_ref())?.iter().map(|path| path.to_string_lossy())))
    }

    /// For a game that keeps its files in archives, and can list them.
    pub fn from_paths(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut assets = Self::default();
        for path in paths {
            let path = normal(path.as_ref());
            let folded = path.to_lowercase();
            let name = folded.rsplit('/').next().and_then(|name| name.rsplit_once('.'));
            assets.recordings.extend(name.filter(|_| is_audio(&path)).map(|(stem, _)| stem.into()));
            assets.paths.insert(folded, path);
        }
        assets
    }

    /// The path as the folder spells it, if it is there in any letter case.
    pub(crate) fn find(&self, path: &str) -> Option<&str> {
        self.paths.get(&normal(path).to_lowercase()).map(String::as_str)
    }

    /// Whether an audio file, in any folder, is called `name`.
    pub(crate) fn has_recording(&self, name: &str) -> bool {
        self.recordings.contains(&name.to_lowercase())
    }
}

fn normal(path: &str) -> String {
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    parts.collect::<Vec<_>>().join("/")
}

pub(crate) fn is_audio(path: &str) -> bool {
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    AUDIO_ENDINGS.iter().any(|audio| audio.eq_ignore_ascii_case(ending))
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

fn paths(line: &Line) -> impl Iterator<Item = &str> {
    line.payload.iter().filter_map(|field| match &field.value {
        FieldValue::Text(text) if is_path(text) && *text != line.text => Some(&**text),
        _ => None,
    })
}

pub(super) fn check(context: &Context<'_>, assets: &Assets, findings: &mut Findings<'_>) {
    let mut reported = AHashSet::new();
    for (group, facts) in context.model.groups.iter().zip(&context.survey.groups) {
        let Some(rule) = facts.first_rule else { continue };
        for (line, path) in group.lines.iter().flat_map(|l| paths(l).map(move |path| (l, path))) {
            let found = assets.find(path);
            // Source games ignore letter case. Others may not.
            let fits = |found| found == normal(path) || context.language(line.at) == Language::Txt;
            if !found.is_some_and(fits) && reported.insert(normal(path)) {
                let name = quoted(&context.model.rules[rule].name);
                let message = format!("there is no file {}, which rule {name} uses", quoted(path));
                findings
                    .add("missing-asset", line.at, message)
                    .about(path)
                    .rule(rule)
                    .suggest(found);
            }
        }
    }
}
