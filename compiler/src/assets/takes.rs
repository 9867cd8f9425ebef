//! Where one actor's recording of one line belongs, and whether it is there.

use super::{Assets, fold, is_audio, is_path, normal, stem};
use crate::model::{FieldValue, Line};

/// Payload fields that name a line's audio, whatever their value looks like.
const AUDIO_FIELDS: [&str; 6] = ["sound", "audio", "voice", "scene", "speak", "sentence"];

/// The name of the field that gives a line's audio, and its value.
pub fn audio_of(line: &Line) -> Option<(&str, &str)> {
    line.payload.iter().find_map(|field| {
        let FieldValue::Text(text) = &field.value else { return None };
        let is_named = AUDIO_FIELDS.iter().any(|name| name.eq_ignore_ascii_case(&field.name));
        (!text.is_empty() && (is_named || is_audio(text))).then_some((&*field.name, &**text))
    })
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Found,
    /// With what is not there.
    Missing(String),
    /// With the file that is there, and what is wrong with it.
    Unusable(String),
    /// With why it cannot be told.
    Unchecked(&'static str),
}

/// One recording of a line. Folders are named in lower case.
#[derive(Clone, Debug, Default)]
pub struct Take<'a> {
    pub id: &'a str,
    /// The file or event that the line names, with any placeholders filled.
    pub audio: Option<String>,
    /// The folders that tell it from the line's other takes.
    pub folders: Vec<String>,
    /// Those of its language, character and actor, which it may be in whether it must or not.
    pub own: Vec<String>,
    /// Those of every language and actor.
    pub all: &'a [String],
}

impl Take<'_> {
    /// What to call its file. An event's is named after it.
    pub fn file_name(&self) -> String {
        let name = self.path().map_or_else(|| format!("{}.wav", self.stem()), normal);
        String::from_iter(self.folders.iter().map(|folder| format!("{folder}/"))) + &name
    }

    /// The file that it names, if that is no event.
    fn path(&self) -> Option<&str> {
        self.audio.as_deref().filter(|audio| is_audio(audio) || is_path(audio))
    }

    /// Its file's name, without folder or ending. An event's folders tell it from its namesakes.
    fn stem(&self) -> String {
        match (self.path(), self.audio.as_deref()) {
            (Some(path), _) => stem(path.rsplit(['/', '\\']).next().unwrap_or(path)).into(),
            (None, Some(event)) => {
                event.split_once(":/").map_or(event, |it| it.1).replace(['/', '\\'], "_")
            }
            (None, None) => self.id.into(),
        }
    }

    /// Whether a file in these folders may be this take.
    fn fits(&self, path: &str) -> bool {
        let is_listed = |name: &str| self.all.iter().any(|it| it == name);
        let is_others = |part: &str| {
            // A cast for `fr` records `fr-ca` too.
            let language = part.split_once('-').map(|it| it.0).filter(|it| it.len() == 2);
            self.own.iter().all(|own| own != part)
                && (is_listed(part) || language.is_some_and(is_listed))
        };
        let has = |folder: &String| path.split('/').any(|part| part == folder);
        let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
        // A list of events may be named for its language, and has no ending.
        let judged = if is_audio(path) { folders } else { path };
        self.folders.iter().all(has) && !judged.split('/').any(is_others)
    }

    fn without_own<'p>(&self, path: &'p str) -> impl Iterator<Item = &'p str> {
        path.split('/').filter(|part| self.own.iter().all(|own| own != part))
    }
}

impl Assets {
    /// The files that have this take's name and place, from the folder. Some may be empty.
    fn files_of(&self, take: &Take<'_>) -> Vec<&str> {
        let named = take.path().map(|it| fold(&normal(it)));
        let namesakes = self.by_stem.get(&fold(&take.stem())).into_iter().flatten();
        let is_it = |path: &str| match &named {
            Some(named) if take.folders.is_empty() && path == named => true,
            Some(named) => take.fits(path) && take.without_own(path).eq(take.without_own(named)),
            None => take.fits(path) && is_audio(path),
        };
        namesakes.map(String::as_str).filter(|path| is_it(&fold(path))).collect()
    }

    fn is_empty(&self, path: &str) -> bool {
        self.empty.contains(&fold(&normal(path)))
    }

    /// One good file among them will do.
    fn judge_files(&self, files: &[&str]) -> Verdict {
        let fault = |file: &&str| {
            let empty = self.is_empty(file).then_some("is empty");
            let fault = empty.or_else(|| self.examiner.as_ref()?.fault(file))?;
            Some(format!("the file \"{file}\" {fault}"))
        };
        let faults: Option<Vec<_>> = files.iter().map(fault).collect();
        faults.and_then(|it| it.into_iter().next()).map_or(Verdict::Found, Verdict::Unusable)
    }

    /// Whether a file or an event that the game will ask for by this name is there.
    pub(crate) fn judge_name(&self, name: &str) -> Verdict {
        let take = Take { audio: Some(name.into()), ..Take::default() };
        if is_path(name) || name.contains(['$', '{']) {
            self.judge(&take)
        } else {
            self.judge_event(name, &take)
        }
    }

    /// Whether a take has been recorded. A file named after an event proves it, as a list may.
    pub(crate) fn judge(&self, take: &Take<'_>) -> Verdict {
        let files = self.files_of(take);
        match (take.audio.as_deref(), files.first()) {
            (Some(audio), _) if audio.contains(['$', '{']) => {
                Verdict::Unchecked("the game fills in part of it")
            }
            (_, Some(_)) => self.judge_files(&files),
            (Some(event), _) if !is_path(event) && (self.has_events || !self.has_files) => {
                self.judge_event(event, take)
            }
            (Some(_), _) if !self.has_files => {
                Verdict::Unchecked("no folder was given to --assets")
            }
            (None, _) if self.events.contains_key(&take.id.to_lowercase()) => {
                self.judge_event(take.id, take)
            }
            _ => Verdict::Missing(format!("there is no file \"{}\"", take.file_name())),
        }
    }

    fn judge_event(&self, name: &str, take: &Take<'_>) -> Verdict {
        let Some(events) = self.events.get(&name.to_lowercase()) else {
            return match self.has_events {
                true => {
                    Verdict::Missing(format!("no list of events or sound script has \"{name}\""))
                }
                false => {
                    Verdict::Unchecked("no list of events or sound script was given to --assets")
                }
            };
        };
        let Some(event) = events.iter().find(|event| take.fits(&event.list)) else {
            return Verdict::Unchecked(
                "its list does not say which actors and languages are recorded",
            );
        };
        let is_lacking = |wave: &&String| {
            self.has_waves && is_path(wave) && self.find(wave).is_none_or(|it| self.is_empty(it))
        };
        match event.waves.iter().find(is_lacking) {
            Some(wave) => Verdict::Missing(format!("there is no file \"{wave}\" for \"{name}\"")),
            None => Verdict::Found,
        }
    }

    /// Every actor's file of a line, from the folder: in `language`, or in none of `languages`.
    /// `audio` is what a translation names. `players` are the folders of characters and actors.
    #[doc(hidden)]
    pub fn recordings(
        &self,
        (line, audio): (&Line, Option<&str>),
        language: Option<&str>,
        languages: &[String],
        players: &[String],
    ) -> Vec<&str> {
        let all = Vec::from_iter(languages.iter().map(|tag| tag.to_lowercase()));
        let own = Vec::from_iter(language.map(str::to_lowercase));
        let named = audio.or(audio_of(line).map(|(_, audio)| audio));
        let is_placed = audio.is_some() || named.is_some_and(|it| it.contains("$language"));
        let folders = if is_placed { Vec::new() } else { own.clone() };
        let named =
            named.map(|it| own.iter().fold(it.to_owned(), |it, tag| it.replace("$language", tag)));
        let take = Take { id: &line.name, audio: named, folders, own, all: &all };
        let path = take.path().map(|it| fold(&normal(it))).unwrap_or_default();
        // Whatever the folders of the actors, those that the line names are there too, in order.
        let has_folders = |file: &&str| {
            let (file, wanted) = (fold(file), path.rsplit_once('/').map_or("", |it| it.0));
            let mut parts = file.split('/');
            let mut wanted = wanted.split('/').filter(|it| !it.is_empty() && !it.contains('$'));
            wanted.all(|it| parts.any(|part| part == it))
        };
        let mut stems = vec![take.stem()];
        for placeholder in ["$character", "$actor"].iter().filter(|it| take.stem().contains(**it)) {
            let fill = |stem: &String| {
                Vec::from_iter(players.iter().map(|it| stem.replace(placeholder, it)))
            };
            stems = stems.iter().flat_map(fill).collect();
        }
        let files =
            stems.iter().flat_map(|id| self.files_of(&Take { id, audio: None, ..take.clone() }));
        files.filter(has_folders).collect()
    }
}
