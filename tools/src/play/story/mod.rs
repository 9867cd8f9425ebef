//! Quests and the director, in a play file.

mod director;
pub mod level;
mod quests;

use super::extension::{Extension, Form};
use super::{Session, words::Words};
use crate::failure::Result;
use sayso::Time;
use sayso::library::AnyLibrary;
use sayso_story::{Role, Story};

#[rustfmt::skip]
const FORMS: &[Form] = &[
    ("event CONCEPT [KEY=VALUE...] [by SPEAKER]", "Shows the quests something that has happened"),
    ("quests", "Lists the quests, and how each stands"),
    ("journal", "Lists the journal"),
    ("explain quest QUEST", "Says what a quest is waiting for"),
    ("expect quest QUEST[.POINT] STATUS", "Checks how a quest or a point stands"),
    ("expect journal [ID...]", "Checks that the journal is these entries, in order"),
    ("director start SPEAKER... [in FILE]", "Paces a level for this team. With no file, a street of areas 0 to 100"),
    ("director move SPEAKER|all AREA", "Moves a player, or the team"),
    ("director hurt SPEAKER|all DAMAGE", "Reports damage"),
    ("director down SPEAKER|all", "Reports an incapacitation"),
    ("director kill SPEAKER|all DISTANCE", "Reports that an enemy died so far from a player"),
    ("director engaged SPEAKER|all yes|no", "Reports whether enemies are attacking a player"),
    ("director lure SPEAKER", "Sends a mob at a player"),
    ("director sees [AREA...]", "Says which areas the team can see"),
    ("director clear", "Reports that every enemy is dead"),
    ("director status", "Shows the phase, the progress and each player's intensity"),
    ("director stop", "Stops the director"),
    ("expect phase PHASE", "Checks the director's phase"),
];

type Command = fn(&mut Playing, &mut Session, &mut Words<'_>) -> Result;

const COMMANDS: [(&str, Command); 8] = [
    ("event", Playing::event),
    ("quests", Playing::list_quests),
    ("journal", Playing::list_journal),
    ("explain quest", Playing::explain_quest),
    ("expect quest", Playing::expect_quest),
    ("expect journal", Playing::expect_journal),
    ("expect phase", Playing::expect_phase),
    ("director", Playing::direct),
];

/// There is no story until something needs one, so that it adds no names to other sessions.
#[derive(Default)]
pub struct StoryExtension {
    story: Option<Story>,
    enemies: Vec<Enemy>,
}

/// One that the director has asked for: its role, kind and area.
type Enemy = (Role, String, u32);

/// The extension during a command, for which it has a story.
struct Playing {
    story: Story,
    enemies: Vec<Enemy>,
}

impl StoryExtension {
    fn play(
        &mut self,
        session: &mut Session,
        body: impl FnOnce(&mut Playing, &mut Session) -> Result,
    ) -> Result {
        let story = self.story.take().map_or_else(|| Story::new(&mut session.runtime), Ok)?;
        let mut playing = Playing { story, enemies: std::mem::take(&mut self.enemies) };
        let outcome = body(&mut playing, session);
        *self = Self { story: Some(playing.story), enemies: playing.enemies };
        outcome
    }
}

impl Extension for StoryExtension {
    fn forms(&self) -> &'static [Form] {
        FORMS
    }

    fn run(&mut self, session: &mut Session, words: &mut Words<'_>) -> Result<bool> {
        // In `expect quest Barks`, a speaker who is called that comes first.
        let is_speaker = |opening: &str| {
            opening.split_once(' ').is_some_and(|(_, word)| session.find_speaker(word).is_some())
        };
        match COMMANDS.iter().find(|(opening, _)| !is_speaker(opening) && words.keyword(opening)) {
            Some((_, command)) => self
                .play(session, |playing, session| command(playing, session, words))
                .map(|()| true),
            None => Ok(false),
        }
    }

    fn update(&mut self, session: &mut Session, _: Time) -> Result {
        if self.story.is_none() && !crate::story::has_quests(&session.runtime) {
            return Ok(());
        }
        self.play(session, |playing, session| {
            let phase = playing.story.director().map(|director| director.phase()).ok();
            let updated = playing.story.update(&mut session.runtime);
            playing.show_changes(session)?;
            playing.show_director(session, phase)?;
            Ok(updated?)
        })
    }

    fn is_busy(&self) -> bool {
        self.story.as_ref().is_some_and(|story| story.director().is_ok())
    }

    fn library(&mut self) -> &mut dyn AnyLibrary {
        &mut self.story
    }
}
