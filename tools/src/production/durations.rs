//! Taking lines' durations from their audio files.

use super::{Strings, read_assets, some_of};
use crate::{Failure, Result, Sink, Sources, count};
use sayso::Time;
use sayso_compiler::model::{Line, fold_word};
use sayso_compiler::translation::{Review, language_tag};
use sayso_compiler::{Project, check::Assets, export::Cast};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A folder of audio, with one inside it for each translation's.
pub struct Recordings {
    sources: Sources,
    folder: PathBuf,
    assets: Assets,
    languages: Vec<String>,
    /// The folders of the cast's characters and actors.
    players: Vec<String>,
}

/// The ids of lines with no file, and the files that could not be measured.
#[derive(Default)]
struct Untimed([BTreeSet<String>; 2]);

impl Recordings {
    pub fn new(
        sources: &Sources,
        folder: &Path,
        tables: &[Strings],
        cast: Option<&Cast>,
    ) -> Result<Self> {
        let refusal = |error| Failure::at(folder, format_args!("cannot list it: {error}"));
        sources.workspace.files().list(folder).map_err(refusal)?;
        let assets = read_assets(sources, &[folder.into()])?.unwrap_or_default();
        let dubbed = cast.into_iter().flat_map(Cast::languages).map(String::from);
        let languages = tables.iter().filter_map(Strings::tag).chain(dubbed);
        Ok(Self {
            sources: sources.clone(),
            folder: folder.into(),
            assets,
            languages: languages.collect(),
            players: cast.into_iter().flat_map(Cast::folders).collect(),
        })
    }

    /// Gives a duration to each line that states none.
    pub fn time_script(&mut self, project: &mut Project, sink: &mut dyn Sink) -> Result {
        for folder in self.unnamed_languages(project) {
            sink.warn(format!(
                "{}: the folder \"{folder}\" seems to be a language's, and is left out; \
                give its --strings, or a --cast that has that language or actor",
                self.folder.display()
            ))?;
            self.languages.push(folder);
        }
        let mut untimed = Untimed::default();
        for line in project.model.groups.iter_mut().flat_map(|group| &mut group.lines) {
            if line.options.duration.is_none() && line.group.is_none() {
                line.options.duration = self.longest(line, &[None], None, &mut untimed);
            }
        }
        untimed.warn(&self.folder, sink)
    }

    /// Folders that are named like a language and like no speaker, and hold some of a line's takes.
    fn unnamed_languages(&self, project: &Project) -> BTreeSet<String> {
        let words = project.model.criteria.iter().flat_map(|criterion| criterion.test.words());
        let speakers =
            HashSet::<_>::from_iter(words.chain(&self.players).map(|it| it.to_lowercase()));
        // Too many words have three letters, and "vo" is short for voice-over.
        let is_language = |name: &String| {
            name.split(['-', '_']).next().is_some_and(|it| it.len() == 2 && it != "vo")
                && language_tag(name).is_some()
                && !speakers.contains(name)
        };
        let mut unnamed = BTreeSet::new();
        for line in project.model.groups.iter().flat_map(|group| &group.lines) {
            let files = self.assets.recordings((line, None), None, &self.languages, &self.players);
            let folders =
                |file: &&str| Vec::from_iter(file.rsplit('/').skip(1).map(str::to_lowercase));
            let folders = Vec::from_iter(files.iter().map(folders));
            let is_common = |name: &String| folders.iter().all(|of_file| of_file.contains(name));
            unnamed.extend(
                folders.iter().flatten().filter(|it| is_language(it) && !is_common(it)).cloned(),
            );
        }
        unnamed
    }

    pub(super) fn time_translation(
        &self,
        project: &Project,
        review: &mut Review<'_>,
        sink: &mut dyn Sink,
    ) -> Result {
        let Some(language) = review.language.as_ref().filter(|it| self.languages.contains(it))
        else {
            return Ok(());
        };
        let lines = project.model.groups.iter().flat_map(|group| &group.lines);
        let lines: HashMap<_, _> = lines.map(|line| (fold_word(&line.name), line)).collect();
        let mut untimed = Untimed::default();
        for translated in review.translated.iter_mut().filter(|it| it.duration.is_none()) {
            let Some(&line) = lines.get(&*fold_word(&translated.source.id)) else { continue };
            let own = translated.audio();
            let mut audio = Vec::from_iter(own.iter().map(|name| Some(&**name)));
            audio.extend(own.is_empty().then_some(None));
            translated.duration = self.longest(line, &audio, Some(language), &mut untimed);
        }
        untimed.warn(&self.folder.join(language), sink)
    }

    /// Of all its actors' takes, so that none is cut off.
    fn longest(
        &self,
        line: &Line,
        audio: &[Option<&str>],
        language: Option<&str>,
        untimed: &mut Untimed,
    ) -> Option<Time> {
        let takes = |&audio| {
            self.assets.recordings((line, audio), language, &self.languages, &self.players)
        };
        let files = Vec::from_iter(audio.iter().flat_map(takes));
        let Untimed([unrecorded, unreadable]) = untimed;
        unrecorded
            .extend((files.is_empty() && !line.text.trim().is_empty()).then(|| line.name.clone()));
        let measure = |file: &str| {
            let duration = self.measure(&self.folder.join(file));
            unreadable.extend(duration.is_none().then(|| file.to_owned()));
            duration
        };
        files.into_iter().filter_map(measure).max()
    }

    fn measure(&self, path: &Path) -> Option<Time> {
        self.sources.workspace.watch(path);
        super::audio::length(self.sources.workspace.read(path).ok()?)
    }
}

impl Untimed {
    fn warn(self, folder: &Path, sink: &mut dyn Sink) -> Result {
        let kinds = [("line", "with no audio file"), ("file", "whose length cannot be read")];
        for (names, (unit, what)) in self.0.into_iter().zip(kinds).filter(|(it, _)| !it.is_empty())
        {
            let (folder, count) = (folder.display(), count(names.len(), unit));
            sink.warn(format!("{folder}: no duration for {count} {what}: {}", some_of(names)))?;
        }
        Ok(())
    }
}
