//! Taking lines' durations from their audio files.

use super::audio::{self, Fault};
use super::{Strings, read_assets, some_of};
use crate::{Failure, Result, Sink, Sources, count};
use sayso::Time;
use sayso_compiler::model::{Line, fold_word};
use sayso_compiler::translation::{Review, language_tag};
use sayso_compiler::{Project, check::Assets, export::Cast};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A folder of audio, with one inside it for each translation's.
pub struct Recordings {
    sources: Sources,
    folder: PathBuf,
    assets: Assets,
    languages: Vec<String>,
    /// Those that the cast has actors for.
    dubbed: Vec<String>,
    /// The folders of the cast's characters and actors.
    players: Vec<String>,
}

#[derive(Default)]
struct Untimed {
    /// The ids of lines with no file.
    unrecorded: BTreeSet<String>,
    unmeasured: BTreeMap<Fault, BTreeSet<String>>,
    /// Whether any line has a file.
    has_files: bool,
}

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
        let tags = Vec::from_iter(tables.iter().filter_map(Strings::tag));
        let is_dubbed = |tag: &&String| {
            cast.is_some_and(|cast| matches!(cast.language_for(Some(tag)), Some(Some(_))))
        };
        let dubbed = tags.iter().filter(is_dubbed).cloned().collect();
        let of_cast = cast.into_iter().flat_map(Cast::languages).map(String::from);
        Ok(Self {
            sources: sources.clone(),
            folder: folder.into(),
            assets,
            languages: tags.into_iter().chain(of_cast).collect(),
            dubbed,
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
        let is_only_subtitles = !untimed.has_files && !self.dubbed.contains(language);
        if is_only_subtitles { Ok(()) } else { untimed.warn(&self.folder.join(language), sink) }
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
        untimed.has_files |= !files.is_empty();
        if files.is_empty() && !line.text.trim().is_empty() {
            untimed.unrecorded.insert(line.name.clone());
        }
        let measure = |file: &str| {
            let length = audio::length(&*self.sources.workspace, &self.folder.join(file));
            length
                .map_err(|fault| untimed.unmeasured.entry(fault).or_default().insert(file.into()))
                .ok()
        };
        files.into_iter().filter_map(measure).max()
    }
}

impl Untimed {
    fn warn(self, folder: &Path, sink: &mut dyn Sink) -> Result {
        let folder = folder.display();
        if !self.unrecorded.is_empty() {
            let (lines, ids) = (count(self.unrecorded.len(), "line"), some_of(self.unrecorded));
            sink.warn(format!("{folder}: no duration for {lines} with no audio file: {ids}"))?;
        }
        self.unmeasured.into_iter().try_for_each(|(fault, names)| {
            let each = if names.len() == 1 { "it" } else { "each" };
            let (files, cause, names) = (count(names.len(), "file"), fault.cause(), some_of(names));
            sink.warn(format!("{folder}: no duration for {files}, as {each} {cause}: {names}"))
        })
    }
}
