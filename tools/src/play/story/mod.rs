//! Quests and the director, in a play file.

mod director;
pub mod level;
mod quests;

use super::extension::{Extension, Form};
use super::{Session, words::Words};
use crate::failure::Result;
use sayso::Time;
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
pub struct StoryExtension(Option<Playing>);

struct Playing {
    story: Story,
    /// The enemies that the director has asked for: role, kind and area.
    enemies: Vec<(Role, String, u32)>,
}

impl StoryExtension {
    fn playing(&mut self, session: &mut Session) -> Result<&mut Playing> {
        let playing = match self.0.take() {
            Some(playing) => playing,
            None => Playing { story: Story::new(&mut session.runtime)?, enemies: Vec::new() },
        };
        Ok(self.0.insert(playing))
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
            Some((_, command)) => command(self.playing(session)?, session, words).map(|()| true),
            None => Ok(false),
        }
    }

    fn update(&mut self, session: &mut Session, _: Time) -> Result {
        if self.0.is_none() && !crate::story::has_quests(&session.runtime) {
            return Ok(());
        }
        let playing = self.playing(session)?;
        let phase = playing.story.director().map(|director| director.phase()).ok();
        let updated = playing.story.update(&mut session.runtime);
        playing.show_changes(session)?;
        playing.show_director(session, phase)?;
        Ok(updated?)
    }

    fn is_busy(&self) -> bool {
        self.0.as_ref().is_some_and(|playing| playing.story.director().is_ok())
    }

    fn save(&self, session: &Session) -> Result<Option<Vec<u8>>> {
        Ok(self.0.as_ref().map(|playing| playing.story.save(&session.runtime)).transpose()?)
    }

    fn load(&mut self, session: &mut Session, save: &[u8]) -> Result<Option<Vec<String>>> {
        if self.0.is_none() && !Story::is_in(save) {
            return Ok(None);
        }
        let gone = self.playing(session)?.story.load(&mut session.runtime, save)?;
        Ok(Some(gone.iter().map(ToString::to_string).collect()))
    }
}
