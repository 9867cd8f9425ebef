//! How quests and the director's facts changed over a log.

use sayso::{LoggedSection, Owner, Replay, Time, Value};
use sayso_story::format::DIRECTOR_KEYS;
use sayso_story::{Progress, Status};
use std::collections::HashMap;

/// Each value, from when it began to hold.
pub type Track<T> = Vec<(Time, T)>;

/// The identities of a quest, and of one of its points or none.
type Node = (u64, Option<u64>);

fn extend<T: PartialEq>(track: &mut Track<T>, at: Time, value: T) {
    if track.last().is_some_and(|last| last.0 == at) {
        track.pop();
    }
    if track.last().is_none_or(|last| last.1 != value) {
        track.push((at, value));
    }
}

#[derive(Default)]
pub struct StoryTracks {
    /// The status and the count.
    pub quests: HashMap<Node, Track<(Status, u32)>>,
    /// These hold `None` while no director runs.
    pub phase: Track<Option<String>>,
    pub intensity: Track<Option<f32>>,
    pub progress: Track<Option<f32>>,
    director: Option<[Value; 3]>,
    world_version: usize,
    loads: usize,
}

impl StoryTracks {
    pub fn add_call(&mut self, replay: &Replay<'_>, sections: &[LoggedSection], at: Time) {
        if std::mem::replace(&mut self.loads, replay.loads()) != replay.loads() {
            self.quests.values_mut().for_each(|track| extend(track, at, Default::default()));
        }
        for it in sections.iter().flat_map(Progress::all_in) {
            extend(self.quests.entry((it.quest, it.point)).or_default(), at, (it.status, it.count));
        }
        if std::mem::replace(&mut self.world_version, replay.world_version())
            == replay.world_version()
        {
            return;
        }
        let runtime = replay.runtime();
        let facts = runtime.facts(Owner::World).unwrap_or_default();
        let value_of = |name| {
            let key = runtime.find_key(name)?;
            Some(facts[facts.binary_search_by_key(&key, |fact| fact.key).ok()?].value)
        };
        let now @ [phase, intensity, progress] =
            DIRECTOR_KEYS.map(|name| value_of(name).unwrap_or(Value::MISSING));
        if self.director.replace(now) != Some(now) {
            let phase = phase.as_word().and_then(|word| runtime.word_name(word));
            extend(&mut self.phase, at, phase.map(Into::into));
            extend(&mut self.intensity, at, intensity.as_number());
            extend(&mut self.progress, at, progress.as_number());
        }
    }
}
