//! Whom Mapbase's targets and write-backs mean. The game says who is what by facts on its speakers.

use super::{Context, State};
use crate::facts::Scope;
use crate::speakers::SpeakerRecord;
use sayso_kernel::format::Tables;
use sayso_kernel::matcher::Matcher;
use sayso_kernel::{Fact, Value};

impl State {
    /// What a speaker itself has for the key of this name, in memory or among its facts.
    fn own_fact(&self, speaker: &SpeakerRecord, name: &str) -> Option<Value> {
        let (key, scope) = (self.names.find_key(name)?, Scope::Speaker(speaker.slot));
        self.callbacks.note_read(speaker.slot);
        let set = || Some(self.facts.facts(scope)[self.facts.position(speaker.slot, key)?].value);
        self.facts.recall(scope, key).or_else(set)
    }

    fn present_speakers(&self) -> impl Iterator<Item = &SpeakerRecord> {
        self.speakers.all().filter(|it| !it.status.parked)
    }

    /// The first speaker to be added whose name fits the pattern at this position.
    #[cold]
    pub fn first_matching(&self, tables: &Tables<'_>, pattern: u32) -> Option<&SpeakerRecord> {
        let name = |it: &SpeakerRecord| self.names.word_name(it.handle.name()).as_bytes();
        self.present_speakers().find(|it| tables.pattern_matches(pattern, name(it)))
    }

    /// The speaker that `value` is, names or has the entity number of.
    fn entity(&self, asker: &SpeakerRecord, value: Value) -> Option<&SpeakerRecord> {
        match value.as_number() {
            Some(_) => {
                self.present_speakers().find(|it| self.own_fact(it, "entindex") == Some(value))
            }
            None => self.speaker_meant(asker, value),
        }
    }

    /// Everyone whose `squad` is the speaker's, itself included.
    pub fn squad_of(&self, speaker: &SpeakerRecord) -> impl Iterator<Item = &SpeakerRecord> {
        let squad = self.own_fact(speaker, "squad");
        self.speakers.all().filter(move |it| squad.is_some() && self.own_fact(it, "squad") == squad)
    }

    /// Brings the facts that a followup holds about its respondent up to date. Says whether it is
    /// one of Mapbase's, since no other has them.
    #[cold]
    pub fn describe_respondent(&self, respondent: &SpeakerRecord, facts: &mut [Fact]) -> bool {
        const ALLOWED: &str = "followup_allowed_to_speak";
        let [_, _, speaking, allowed, ..] = facts else { return false };
        if [speaking.key, allowed.key].map(Some)
            != ["is_speaking", ALLOWED].map(|it| self.names.find_key(it))
        {
            return false;
        }
        let line = self.playback.get(respondent.slot);
        let flag = |is_so: bool| Value::number(is_so.into());
        speaking.value = flag(line.is_some_and(|it| it.is_unfinished()));
        allowed.value = self.own_fact(respondent, ALLOWED).unwrap_or(flag(line.is_none()));
        true
    }
}

impl<'a> Context<'a> {
    /// Whom a target such as `!owner` means: the fact `!owner`, else the speaker that the fact
    /// `owner` names, else the speaker called `owner` or `!owner`.
    pub fn procedural(&self, issuer: &'a SpeakerRecord, name: &str) -> Option<&'a SpeakerRecord> {
        let (state, bare) = (self.state, name.strip_prefix('!')?);
        let fact = |name| Some(self.look_up(state.names.find_key(name)?)?.0);
        let called = |name| state.speaker_meant(issuer, state.names.find_word(name)?.into());
        match fact(name) {
            Some(value) => state.entity(issuer, value),
            None => (fact(bare).and_then(|value| state.speaker_meant(issuer, value)))
                .or_else(|| called(bare))
                .or_else(|| called(name)),
        }
    }

    /// Whom the fact at `position` in a database of Mapbase's means as a target.
    #[cold]
    pub(super) fn entity_in_fact(
        &self,
        issuer: &'a SpeakerRecord,
        matcher: &Matcher,
        position: u32,
    ) -> Option<&'a SpeakerRecord> {
        match matcher.database().tables().key_name(position) {
            name if name.starts_with('!') => self.procedural(issuer, name),
            _ => self.state.entity(issuer, self.fact_in(matcher, position)),
        }
    }
}
