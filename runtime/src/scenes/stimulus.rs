//! Stimuli: concepts that reach speakers after a human delay, and that escalate.

use crate::draw::{Dice, Purpose};
use crate::persist::Call;
use crate::runtime::Engine;
use crate::state::{Character, Job};
use crate::{Error, Fact, Runtime, SECOND, Speaker, Value, Word};
use sayso_kernel::format::{ConceptFlags, Interval, NONE, Wide};

/// How long people take to react, unless the concept says.
const REACTION: Interval = Interval { low: Wide::new(SECOND / 5), high: Wide::new(SECOND / 2) };

impl Engine {
    /// The speaker's level, and this concept's step, as they will be if it reacts to `concept`.
    ///
    /// A concept goes one step further than it last did, but never below the shared level. So two
    /// different stimuli each get their mild reaction, but none does once either has escalated.
    #[inline]
    pub(crate) fn escalate(&self, speaker: &Character, concept: Word) -> Option<[Fact; 2]> {
        let (mounted, concept) =
            self.mounts.concept(concept).filter(|(_, concept)| concept.level_key != NONE)?;
        let (level_key, step_key) =
            (mounted.matcher.key(concept.level_key), mounted.matcher.key(concept.step_key));
        let recall = |key| {
            speaker
                .memory
                .table()
                .get(key)
                .and_then(Value::as_number)
                .map_or(0, |number| number as u32)
        };
        // A level that the writer has lowered or forgotten takes the steps down with it.
        let (level, step) = (recall(level_key), recall(step_key).min(recall(level_key)));
        let next = step.saturating_add(1).min(concept.top_step).max(level) as f32;
        Some([Fact::new(level_key, next), Fact::new(step_key, next)])
    }

    /// The caller has checked that there is room.
    pub(super) fn notice_stimulus(
        &mut self,
        speaker: Speaker,
        concept: Word,
        facts: &[Fact],
    ) -> Result<(), Error> {
        let declared = |flag| {
            self.mounts.concept(concept).map(|(_, concept)| concept).filter(|it| it.flags.has(flag))
        };
        let reaction =
            declared(ConceptFlags::REACTION).map_or(REACTION, |concept| concept.reaction);
        let hold = declared(ConceptFlags::HELD).map_or(0, |concept| concept.hold.get());
        let state = &mut self.state;
        let dice = Dice::new(state.seed, state.raises, state.speakers.get(speaker)?.id);
        let held_from = state.after(dice.time(Purpose::Reaction, 0, &reaction));
        state.schedule(
            speaker,
            held_from.saturating_add(hold),
            Job::Stimulus { concept, held_from },
            facts,
        );
        Ok(())
    }
}

/// # Reactions
impl Runtime {
    /// Lets `perceivers`, and nobody else, notice something. The concept is raised on each after its
    /// own delay, and interrupts unless it declares otherwise.
    pub fn stimulate(
        &mut self,
        concept: Word,
        facts: &[Fact],
        perceivers: &[Speaker],
    ) -> Result<(), Error> {
        self.engine.vocabulary.check_word(concept)?;
        if perceivers.is_empty() {
            return Err(Error::Invalid("a stimulus needs someone to perceive it"));
        }
        self.engine.state.agenda.check_room(perceivers.len(), facts.len())?;
        self.engine.check_speakers(perceivers)?;
        self.recorded(
            || Call::Stimulate { concept, facts: facts.into(), perceivers: perceivers.into() },
            |engine, _| {
                perceivers
                    .iter()
                    .try_for_each(|&speaker| engine.notice_stimulus(speaker, concept, facts))?;
                engine.state.raises = engine.state.raises.wrapping_add(1);
                Ok(())
            },
        )
    }

    /// Reports that the speaker could react now, as between two animations. The stimuli that it has
    /// noticed and is holding are raised by the next [`Runtime::advance`].
    pub fn report_safe_moment(&mut self, speaker: Speaker) -> Result<(), Error> {
        self.engine.state.speakers.present(speaker)?;
        self.recorded(
            || Call::SafeMoment { speaker },
            |Engine { state, .. }, _| {
                for task in state.agenda.tasks.iter_mut().filter(|task| task.speaker == speaker) {
                    if matches!(task.job, Job::Stimulus { held_from, .. } if held_from <= state.now)
                    {
                        (task.due, state.next_due) = (state.now, state.now);
                    }
                }
            },
        );
        Ok(())
    }
}
