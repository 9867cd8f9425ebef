//! Sifting many speakers in SIMD lanes, so that few of them need a search of their own.

use super::rule::{best_rule, quiet_until, rejection};
use crate::draw::Dice;
use crate::facts::Layers;
use crate::mounts::Spot;
use crate::names::keys;
use crate::search::Scratch;
use crate::speakers::SpeakerRecord;
use crate::state::{Context, SUPPLIED, State, supplied};
use sayso_kernel::format::{NONE, RuleFlags};
use sayso_kernel::matcher::Supplied;
use sayso_kernel::{Fact, Key, Score, Value, Word};

/// For fewer speakers than this, a search for each is quicker.
pub(crate) const FEWEST_TO_SIFT: usize = 12;

/// One concept, asked of many speakers in one raise.
pub(crate) struct Question<'a> {
    pub concept: Word,
    pub raise: u64,
    pub facts: &'a [Fact],
    /// Of a followup to `any`. Each speaker's distance from it lies under `facts`.
    pub issuer: Option<&'a SpeakerRecord>,
}

/// Matches the question for the scratch's crowd if that pays, and says whether it did. Lanes do not
/// know what a listener calls a speaker, how far it has escalated, which regions apply to it, or
/// its derived facts.
pub(crate) fn sift(state: &State, scratch: &mut Scratch, question: &Question<'_>) -> bool {
    let &Question { concept, raise, facts, issuer } = question;
    let escalates = state.mounts.concept(concept).is_some_and(|(_, it)| it.level_key != NONE);
    let suits_lanes = !escalates
        && !state.mounts.derives(concept)
        && !state.mounts.reads_labels()
        && !state.facts.has_irregular_layers();
    if scratch.crowd().count() < FEWEST_TO_SIFT || !suits_lanes {
        return false;
    }
    let value = |slot, key: Key| {
        let speaker = state.speakers.at(slot);
        let value = match key {
            keys::DISTANCE => issuer.and_then(|it| state.distance(it, speaker)).map(Value::number),
            _ => supplied(state, speaker, Dice::new(state.counters.seed(), raise, speaker.id), key),
        };
        value.unwrap_or(Value::MISSING)
    };
    let [who, random, place, conversation] = SUPPLIED;
    let keys = [keys::DISTANCE, who, random, place, conversation];
    let (names, concept) = (state.names.tables(), Some(concept));
    let layers = Layers { names, concept, top: &[], given: &[facts], speaker: None, supplied: &[] };
    state.search().crowd(scratch, &layers, Supplied { keys: &keys, over_own: 1, value: &value });
    true
}

/// Whether the last sifting found that no rule matches this member.
#[inline(always)]
pub(crate) fn is_ruled_out(scratch: &mut Scratch, speaker: &SpeakerRecord) -> bool {
    scratch.crowd().decided(speaker.slot).is_some_and(|winner| winner.count == 0)
}

/// [`best_rule`] for a member of the crowd that was last sifted, with the same question.
pub(crate) fn best_sifted(context: &Context<'_>, scratch: &mut Scratch) -> Option<(Spot, Score)> {
    let Some(winner) = scratch.crowd().decided(context.speaker?.slot) else {
        return best_rule(context, scratch);
    };
    let sole = context.state.mounts.spot_of(winner.rule()?).filter(|_| winner.count == 1);
    // The game is not asked twice about a rule.
    let is_plain = |&rule: &Spot| !context.state.mounts.rule(rule).flags.has(RuleFlags::ASKS_GAME);
    match sole.filter(is_plain) {
        Some(rule) if quiet_until(context).is_none() && rejection(context, rule).is_none() => {
            Some((rule, winner.score))
        }
        _ => best_rule(context, scratch),
    }
}
