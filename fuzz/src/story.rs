//! A [`Game`]'s calls on its quests and its director.

use crate::choices::Choices;
use crate::game::{Game, shown};
use sayso_story::{Error, Event, Level, Report};

const AREAS: u32 = 12;

/// A street with a roof halfway along it.
fn level() -> Level {
    let mut level = Level::new(0, AREAS - 2);
    level.safe_area(0, 0.0).area(AREAS - 1, 8.0).link(5, AREAS - 1, 9.0);
    (1..AREAS - 1).for_each(|area| _ = level.area(area, 0.0).link(area - 1, area, 15.0));
    level.cache(1, 3, "Supplies").cache(2, 7, "Supplies");
    level
}

impl Game {
    /// Whether the databases' quests and tuning were accepted, or only lacked room.
    pub fn tells_a_story(&mut self) -> bool {
        self.story.is_some()
            || matches!(sayso_story::Story::new(&mut self.runtime), Ok(_) | Err(Error::Runtime(_)))
    }

    pub fn update_story(&mut self) {
        if let Some(story) = &mut self.story {
            _ = story.update(&mut self.runtime);
            _ = story.director().map(|director| director.spawns().count());
        }
    }

    pub fn tell_story(&mut self, choices: &mut Choices<'_>) {
        let (speaker, facts) = (self.speaker(choices), self.facts(choices));
        let event = Event::new(self.word(choices)).with(&facts);
        let Some(story) = &mut self.story else { return };
        let (runtime, area) = (&mut self.runtime, choices.below(AREAS as usize) as u32);
        match choices.below(16) {
            0..4 => _ = story.event(runtime, &event),
            4 => _ = story.event(runtime, &event.by(speaker)),
            5 => {
                shown(&story.quests().take(4).map(|quest| quest.explain()).collect::<Vec<_>>());
                _ = (story.journal().map(drop).count(), story.changes().map(drop).count());
            }
            _ => match story.director_mut() {
                Ok(director) => _ = director.report(choices.below(3) as u64, report(choices, area)),
                Err(_) => _ = story.start_director(runtime, level(), &[0, 1], area.into()),
            },
        }
    }
}

fn report(choices: &mut Choices<'_>, area: u32) -> Report {
    match choices.below(12) {
        0 => Report::Joined(area),
        1 => Report::Left,
        2 | 3 => Report::Hurt(choices.number()),
        4 => Report::Incapacitated,
        5 => Report::Kill(choices.number()),
        6 => Report::Engaged(choices.one_in(2)),
        7 => Report::Lured,
        _ => Report::Moved(area),
    }
}
