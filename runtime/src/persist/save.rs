//! Writing saves. `load` reads the same things in the same order.

use super::wire::{Output, Writer};
use crate::agenda::{Job, Task};
use crate::conversations::ConversationRecord;
use crate::cues::{QueuedCue, QueuedListener};
use crate::error::{Error, Refusal};
use crate::facts::{Facts, Scope};
use crate::labels::Label;
use crate::marks::Mark;
use crate::mounts::{Line, Reference, Rule};
use crate::playback::ActiveLine;
use crate::state::State;
use crate::storage::reserved;
use alloc::borrow::Cow;
use alloc::vec::Vec;
use sayso_kernel::Fact;
use sayso_kernel::container::{self, Kind, Section};

pub(super) const SAVE: Kind = Kind { name: "save", magic: *b"SAYSOSAV", version: 1 };
pub(super) const REGION_SAVE: Kind = Kind { name: "region save", magic: *b"SAYSOREG", version: 1 };

/// The runtime's own state.
pub(super) const STATE: [u8; 4] = *b"STAT";
/// The names of the rules and lines that the state refers to, for reporting those that are gone.
pub(super) const NAMES: [u8; 4] = *b"REFS";
pub(crate) const OWN_SECTIONS: [[u8; 4]; 2] = [STATE, NAMES];
pub(super) const REGION_FACTS: [u8; 4] = *b"FACT";
/// The version of every section but [`STATE`].
pub(super) const SECTION_VERSION: u32 = 1;
pub(super) const STATE_VERSION: u32 = 2;

pub(crate) fn save(state: &State, extra: &[Section<'_>]) -> Result<Vec<u8>, Refusal> {
    let own = [
        Section { tag: STATE, version: STATE_VERSION, bytes: &encode(state, write_state)? },
        Section { tag: NAMES, version: SECTION_VERSION, bytes: &encode(state, write_names)? },
    ];
    let mut sections = reserved((own.len() + extra.len()) as u32)?;
    sections.extend(own);
    sections.extend_from_slice(extra);
    container::write(&SAVE, &sections).ok_or(Refusal(&Error::OutOfMemory))
}

pub(crate) fn save_region(state: &State, facts: &[Fact]) -> Result<Vec<u8>, Refusal> {
    let bytes = &encode(state, |_, writer| {
        writer.list::<Fact>(facts.iter());
        Ok(())
    })?;
    let section = Section { tag: REGION_FACTS, version: SECTION_VERSION, bytes };
    container::write(&REGION_SAVE, &[section]).ok_or(Refusal(&Error::OutOfMemory))
}

fn encode(
    state: &State,
    write: impl FnOnce(&State, &mut Writer<'_>) -> Result<(), Refusal>,
) -> Result<Vec<u8>, Refusal> {
    let mut out = Output::default();
    write(state, &mut Writer { out: &mut out, names: &state.names, speakers: &state.speakers })?;
    out.finish()
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Result<Vec<T>, Refusal> {
    let mut list = Vec::new();
    for item in items {
        list.try_reserve(1)?;
        list.push(item);
    }
    crate::sort::by(&mut list, T::cmp);
    list.dedup();
    Ok(list)
}

fn write_scope(facts: &Facts, scope: Scope, writer: &mut Writer<'_>) {
    writer.list::<Fact>(facts.facts(scope).iter());
    writer.list(facts.memories(scope));
}

fn write_state(state: &State, writer: &mut Writer<'_>) -> Result<(), Refusal> {
    writer.list(state.speakers.all().map(|speaker| (speaker.id, speaker.handle.name())));
    let ([now, target, effort], [seed, raises, serial]) =
        (state.clock.saved(), state.counters.saved());
    [now, target, seed, raises, serial, effort].iter().for_each(|number| writer.put(number));
    for speaker in state.speakers.all() {
        writer.put(&speaker.status);
        write_scope(&state.facts, Scope::Speaker(speaker.slot), writer);
    }
    writer.list::<ActiveLine>(state.playback.lines().map(|(_, line)| line));
    write_scope(&state.facts, Scope::World, writer);
    writer.list((0..).zip(state.mounts.list()).map(|(position, mounted)| {
        (
            Cow::from(mounted.database().name()),
            Cow::from(state.facts.facts(Scope::Region(position))),
        )
    }));

    // Sorted, so that the same state always gives the same bytes.
    let marks = sorted(state.marks.holding(now))?;
    let is_label = |(mark, _): &(Mark, u64)| matches!(mark, Mark::Knows { .. });
    writer.list(marks.iter().copied().filter(|mark| !is_label(mark)));
    writer.list(
        marks.iter().copied().filter(is_label).map(|(mark, label)| (mark, Label(label as u32))),
    );
    writer.put(&sorted(state.marks.used_lines())?);

    writer.list::<Task>(state.agenda.tasks().iter());
    writer.list::<ConversationRecord>(state.conversations.all().iter());
    let (cues, listeners) = state.cues.queued();
    writer.list::<QueuedCue>(cues);
    writer.list::<QueuedListener>(listeners.iter());
    writer.list(homes(state));
    Ok(())
}

/// The database of each rule and line under way that its identity alone would not find, with its
/// number among them all: the rule and line of each line in progress and then of each cue, and then
/// the rule of each beat.
fn homes(state: &State) -> impl Iterator<Item = (u32, Cow<'_, str>)> + Clone {
    let mounts = &state.mounts;
    let of_rule =
        |it: Reference| mounts.resolve_rule(it).filter(|&at| Some(at) != mounts.find_rule(it.id));
    let of_line =
        |it: Reference| mounts.resolve_line(it).filter(|&at| Some(at) != mounts.find_line(it.id));
    let playing = state.playback.lines().map(|(_, line)| &line.utterance);
    let spoken = playing.chain(state.cues.queued().0.map(|cue| &cue.utterance));
    let beats = state.agenda.tasks().iter().filter_map(move |task| match task.job {
        Job::Beat(beat) => Some(of_rule(beat.rule)),
        _ => None,
    });
    let all = spoken.flat_map(move |it| [of_rule(it.rule), of_line(it.line)]).chain(beats);
    (0..).zip(all).filter_map(|(at, spot)| Some((at, mounts.at(spot?).database().name().into())))
}

/// The identities of the rules, and then of the lines, that the state depends on.
fn references(state: &State) -> Result<[Vec<u64>; 2], Refusal> {
    let marks = state.marks.holding(state.clock.now()).map(|(mark, _)| mark);
    let marked_rules = marks.clone().filter_map(|mark| match mark {
        Mark::Spent { rule }
        | Mark::SpentFor { rule, .. }
        | Mark::Cooling { rule }
        | Mark::CoolingFor { rule, .. } => Some(rule),
        _ => None,
    });
    let beats = state.agenda.tasks().iter().filter_map(|task| match task.job {
        Job::Beat(beat) => Some(beat.rule.id),
        _ => None,
    });
    let said =
        marks.filter_map(|mark| if let Mark::Said { line, .. } = mark { Some(line) } else { None });
    let used = state.marks.used_lines().map(|(line, _)| line);
    let playing = state.playback.lines().map(|(_, line)| &line.utterance);
    let rules = marked_rules.chain(beats).chain(playing.clone().map(|it| it.rule.id));
    Ok([sorted(rules)?, sorted(said.chain(used).chain(playing.map(|it| it.line.id)))?])
}

fn write_names(state: &State, writer: &mut Writer<'_>) -> Result<(), Refusal> {
    let ([rules, lines], mounts) = (references(state)?, &state.mounts);
    let rule_name = |id| mounts.find_rule(id).map_or("", |spot| Rule::new(mounts, spot).name());
    let line_name = |id| mounts.find_line(id).map_or("", |spot| Line::new(mounts, spot).name());
    writer.list(rules.iter().map(|&id| (id, Cow::from(rule_name(id)))));
    writer.list(lines.iter().map(|&id| (id, Cow::from(line_name(id)))));
    Ok(())
}
