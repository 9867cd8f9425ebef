//! Translations that a game switches between as it runs.
//!
//! [`Languages`] stands beside a [`Runtime`](crate::Runtime) and only reads it. So the language
//! changes no choice, is in no save, and may differ between a server and its clients.
//!
//! ```no_run
//! use sayso::language::{Languages, Pack};
//! # let mut runtime = sayso::Runtime::new(Default::default())?;
//!
//! let mut languages = Languages::default();
//! languages.mount(Pack::open(std::fs::read("barks.fr.saylang")?)?)?;
//! languages.set_subtitles("fr-CA")?;
//!
//! while runtime.poll().is_some() {
//!     let cue = runtime.last_cue().unwrap();
//!     println!("{}", languages.text(cue).display(&runtime, Some(cue), None));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chain;
mod text;

pub use sayso_kernel::language::Pack;
pub use text::Text;

use crate::clock::Time;
use crate::cues::Cue;
use crate::error::Error;
use crate::mounts::Line;
use alloc::vec::Vec;
use chain::Chain;
use sayso_kernel::Database;
use sayso_kernel::format::NONE;
use sayso_kernel::language::{self, Entry};

/// The mounted packs, and which languages the player reads and hears. At first, the source's.
///
/// Only mounting and choosing languages allocate.
#[derive(Debug, Default)]
pub struct Languages {
    packs: Vec<Pack>,
    subtitles: Chain,
    voice: Chain,
}

/// Something that a player reads, other than a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject<'a> {
    /// What a listener calls someone, as in [`Listener::knows_as`](crate::Listener::knows_as).
    Name(&'a str),
    /// A quest's title.
    Quest {
        /// The quest's name.
        name: &'a str,
        /// Its title in the source, as the story gives it.
        title: &'a str,
    },
    /// A journal entry.
    Journal {
        /// The entry's id.
        id: &'a str,
        /// Its text in the source, as the story gives it.
        text: &'a str,
    },
}

/// How a line is spoken in a language other than the source's.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Voice<'a> {
    /// The language's tag. A NUL follows it in memory.
    pub language: &'a str,
    /// Its file or event, if the translation names one. Otherwise the line's payload does.
    pub audio: Option<Text<'a>>,
    /// How long it lasts, if that is known.
    pub duration: Option<Time>,
    /// How far along the translation has its `[!]`, from 0 to 1.
    pub point_of_no_return: Option<f32>,
}

impl Languages {
    /// Adds a pack, in place of any for the same database and language.
    pub fn mount(&mut self, pack: Pack) -> Result<(), Error> {
        let count = self.packs.len() + 1;
        self.packs.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
        self.subtitles.reserve(count)?;
        self.voice.reserve(count)?;
        self.unmount(Some(pack.database()), Some(pack.language()));
        self.packs.push(pack);
        self.relink();
        Ok(())
    }

    /// Drops the packs of a database, of a language, or of both. `None` stands for any.
    pub fn unmount(&mut self, database: Option<&str>, language: Option<&str>) {
        self.packs.retain(|pack| {
            database.is_some_and(|name| name != pack.database())
                || language.is_some_and(|tag| !chain::is_same_tag(tag, pack.language()))
        });
        self.relink();
    }

    fn relink(&mut self) {
        self.subtitles.link(&self.packs);
        self.voice.link(&self.packs);
    }

    /// Chooses the language of texts, at any time. `tags` is a list in order of preference, such
    /// as `fr-CA` or `gl, es`. Each tag falls back on its shorter forms, and the last on the source.
    pub fn set_subtitles(&mut self, tags: &str) -> Result<(), Error> {
        self.subtitles.choose(tags, &self.packs)
    }

    /// Chooses the language of [`Languages::voice`], in the same way.
    pub fn set_voice(&mut self, tags: &str) -> Result<(), Error> {
        self.voice.choose(tags, &self.packs)
    }

    /// A cue's subtitle, which is empty if its line is no longer mounted.
    #[inline(always)]
    pub fn text<'a>(&'a self, cue: Cue<'a>) -> Text<'a> {
        let found =
            cue.line_position().and_then(|(database, position)| self.find_text(database, position));
        found.unwrap_or_else(|| cue.line().map_or(Text::source(""), Text::of_line))
    }

    /// A line's subtitle, as on a client that is sent only the line's id.
    #[inline(always)]
    pub fn line_text<'a>(&'a self, line: Line<'a>) -> Text<'a> {
        let found = self.find_text(line.database(), line.spot.position);
        found.unwrap_or_else(|| Text::of_line(line))
    }

    #[inline(always)]
    fn find_text(&self, database: &Database, position: u32) -> Option<Text<'_>> {
        let (pack, entry) = self.subtitles.find_line(&self.packs, database, position)?;
        Some(Text::in_pack(pack, entry.message))
    }

    /// The translation of a name, a title or a journal entry, if there is one. One that was made
    /// for other words than the subject's is passed over, unless the subject's are empty.
    pub fn string(&self, subject: Subject<'_>) -> Option<Text<'_>> {
        let (id, source) = match subject {
            Subject::Name(name) => (language::name_id(name), ""),
            Subject::Quest { name, title } => (language::title_id(name), title),
            Subject::Journal { id, text } => (language::journal_id(id), text),
        };
        self.subtitles.packs(&self.packs).find_map(|pack| {
            let entry = pack.view().find(id).filter(|entry| entry.translates(source))?;
            Some(Text::in_pack(pack, entry.message))
        })
    }

    /// What to play for a line. `None` means the source's recording.
    pub fn voice(&self, line: Line<'_>) -> Option<Voice<'_>> {
        let (pack, &Entry { voice, .. }) =
            self.voice.find_line(&self.packs, line.database(), line.spot.position)?;
        let (voice, known) = (pack.view().voices.get(voice as usize), |it: &u32| *it != NONE);
        Some(Voice {
            language: pack.language(),
            audio: voice.filter(|it| it.audio.len > 0).map(|it| Text::in_pack(pack, it.audio)),
            duration: voice.map(|it| it.duration).filter(known).map(|it| Time::from(it) * 1000),
            point_of_no_return: voice.map(|it| it.mark).filter(known).map(|it| it as f32 / 1000.0),
        })
    }
}
