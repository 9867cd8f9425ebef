//! Writing saves. `load` reads the same things in the same order.

use super::snapshot::{SaveOptions, Snapshot};
use super::wire::{Dictionary, MALFORMED, Output, Writer};
use crate::agenda::Job;
use crate::error::{Error, Refusal};
use crate::facts::{Origin, Scope};
use crate::labels::Label;
use crate::marks::{Keyed, Mark};
use crate::speakers::SpeakerRecord;
use crate::state::State;
use crate::storage::{reserved, sort_by_number};
use crate::voices::Voices;
use alloc::vec::Vec;
use sayso_kernel::Fact;
use sayso_kernel::container::{self, Kind, Section};
use sayso_kernel::format::Tables;

pub(super) const SAVE: Kind = Kind { name: "save", magic: *b"SAYSOSAV", version: 1 };
pub(super) const REGION_SAVE: Kind = Kind { name: "region save", magic: *b"SAYSOREG", version: 1 };
pub(super) const SPEAKER_SAVE: Kind =
    Kind { name: "speaker save", magic: *b"SAYSOSPK", version: 1 };

/// A section's tag, and the version that is written.
pub(super) type Part = ([u8; 4], u32);

/// The runtime's own state.
pub(super) const STATE: Part = (*b"STAT", 2);
/// The names of the rules and lines that the state refers to, for reporting those that are gone.
pub(super) const NAMES: Part = (*b"REFS", 2);
pub(crate) const OWN_SECTIONS: [[u8; 4]; 2] = [STATE.0, NAMES.0];
pub(super) const REGION_FACTS: Part = (*b"FACT", 1);
pub(super) const SPEAKER: Part = (*b"SPKR", 1);

type Write<'a> = &'a mut dyn FnMut(&mut Writer<'_>) -> Result<(), Refusal>;

fn encode(dictionary: &dyn Dictionary, write: Write<'_>) -> Result<Vec<u8>, Refusal> {
    let mut out = Output::default();
    write(&mut Writer { out: &mut out, dictionary })?;
    out.finish()
}

fn section((tag, version): Part, bytes: &[u8]) -> Section<'_> {
    Section { tag, version, bytes }
}

fn file(kind: &Kind, sections: &[Section<'_>]) -> Result<Vec<u8>, Refusal> {
    container::write(kind, sections).ok_or(Refusal(&Error::OutOfMemory))
}

pub(crate) fn save_region(state: &State, facts: &[Fact]) -> Result<Vec<u8>, Refusal> {
    let bytes = encode(state, &mut |writer| {
        writer.slice(facts);
        Ok(())
    })?;
    file(&REGION_SAVE, &[section(REGION_FACTS, &bytes)])
}

pub(crate) fn save_speaker(
    state: &State,
    speaker: &SpeakerRecord,
    options: SaveOptions,
) -> Result<Vec<u8>, Refusal> {
    let (scope, own) = (Scope::Speaker(speaker.slot), state.marks.of_speaker(speaker.id));
    let bytes = encode(state, &mut |writer| {
        writer.put(&((speaker.id, speaker.handle.name()), speaker.status));
        write_scope(writer, options.facts(state, scope), state.facts.memories(scope));
        writer.put(&state.voice_limits.get(Voices::Around(speaker.handle)));
        let keyed = state.marks.keyed_among(&mut own.clone())?;
        write_marks(writer, own.clone().count(), &mut own.clone(), &keyed)
    })?;
    file(&SPEAKER_SAVE, &[section(SPEAKER, &bytes)])
}

fn write_scope(writer: &mut Writer<'_>, facts: &[Fact], (memories, origins): (&[Fact], &[Origin])) {
    writer.slice(facts);
    writer.count(memories.len());
    memories.iter().zip(origins).for_each(|(&fact, &origin)| writer.put(&(fact, origin)));
}

/// Sorted, so that the same state always gives the same bytes. Names that are known sort last.
fn write_marks(
    writer: &mut Writer<'_>,
    count: usize,
    all: &mut dyn Iterator<Item = (Mark, u64)>,
    mut keyed: &[Keyed],
) -> Result<(), Refusal> {
    let mut marks = reserved(count as u32)?;
    marks.extend(all);
    crate::sort::by(&mut marks, |a, b| a.0.cmp(&b.0));
    let (spent, known) = marks.split_at(marks.partition_point(|it| !it.0.is_a_name()));
    writer.count(spent.len());
    for entry in spent {
        writer.put(entry);
        if entry.0.is_keyed() {
            writer.put(&keyed.split_off_first().ok_or(MALFORMED)?.1);
        }
    }
    writer.count(known.len());
    known.iter().for_each(|&(mark, label)| writer.put(&(mark, Label(label as u32))));
    Ok(())
}

/// Writes a list in order of `number`. Both closures take an item's position.
fn write_in_order(
    writer: &mut Writer<'_>,
    count: usize,
    number: &dyn Fn(u32) -> u64,
    write: &dyn Fn(&mut Writer<'_>, usize),
) -> Result<(), Refusal> {
    let mut order = reserved(count as u32)?;
    order.extend(0..count as u32);
    sort_by_number(&mut order, number);
    order.dedup_by_key(|at| number(*at));
    writer.count(order.len());
    order.iter().for_each(|&at| write(writer, at as usize));
    Ok(())
}

impl Snapshot {
    /// The bytes that [`Runtime::save`](crate::Runtime::save) would have given then. It fails only
    /// if memory runs out.
    pub fn encode(&self) -> Result<Vec<u8>, Error> {
        let names = encode(self, &mut |writer| self.write_names(writer))?;
        let state = encode(self, &mut |writer| self.write_state(writer))?;
        let (parts, contents) = &self.sections;
        let mut sections = reserved(2 + parts.len() as u32)?;
        sections.extend([section(STATE, &state), section(NAMES, &names)]);
        sections.extend((0..).zip(parts).map(|(nth, &part)| section(part, contents.row(nth))));
        Ok(file(&SAVE, &sections)?)
    }

    fn write_state(&self, writer: &mut Writer<'_>) -> Result<(), Refusal> {
        let Self { regions, speakers, facts, memories, lines, used_lines, tasks, .. } = self;
        let scope = |writer: &mut Writer<'_>, nth| {
            write_scope(writer, facts.row(nth), (memories.0.row(nth), memories.1.row(nth)));
        };
        writer.count(regions.len());
        regions.iter().for_each(|(_, database, _)| writer.text(database.name()));
        writer.count(speakers.len());
        speakers.iter().for_each(|(identity, _)| writer.put(identity));
        self.clocks.iter().for_each(|number| writer.put(number));
        for (nth, (_, status)) in speakers.iter().enumerate() {
            writer.put(status);
            scope(writer, nth);
        }
        let ticket = |at| lines[at as usize].utterance.ticket;
        write_in_order(writer, lines.len(), &ticket, &|writer, at| writer.put(&lines[at]))?;
        scope(writer, speakers.len());
        writer.count(regions.len());
        for (nth, (_, database, place)) in (speakers.len() + 1..).zip(regions) {
            writer.text(database.name());
            writer.slice(facts.row(nth));
            writer.put(place);
        }
        write_marks(writer, self.marks.len(), &mut self.marks.iter().copied(), &self.keyed)?;
        let line = |at| used_lines[at as usize].0;
        write_in_order(writer, used_lines.len(), &line, &|writer, at| writer.put(&used_lines[at]))?;
        write_in_order(writer, tasks.0.len(), &|at| tasks.0[at as usize].serial, &|writer, at| {
            writer.put(&tasks.0[at]);
            writer.slice(tasks.1.row(at));
            writer.put(&tasks.0[at].remembered);
        })?;
        writer.count(self.conversations.0.len());
        for (nth, topic) in self.conversations.0.iter().enumerate() {
            writer.put(topic);
            writer.slice(self.conversations.1.row(nth));
        }
        writer.slice(&self.cues.0);
        writer.slice(&self.cues.1);
        writer.slice(&self.voice_limits);
        Ok(())
    }

    /// The rules, and then the lines, that the state depends on and that are mounted.
    fn write_names(&self, writer: &mut Writer<'_>) -> Result<(), Refusal> {
        let most = self.marks.len() + self.used_lines.len() + self.tasks.0.len() + self.lines.len();
        let mut ids: Vec<u64> = reserved(most as u32)?;
        for of_rules in [true, false] {
            ids.clear();
            for (mark, _) in &self.marks {
                ids.extend(if of_rules { mark.rule() } else { mark.line() });
            }
            for line in &self.lines {
                ids.push(if of_rules { line.utterance.rule.id } else { line.utterance.line.id });
            }
            for task in self.tasks.0.iter().filter(|_| of_rules) {
                ids.extend(if let Job::Beat(beat) = task.job { Some(beat.rule.id) } else { None });
            }
            ids.extend(self.used_lines.iter().filter(|_| !of_rules).map(|&(line, _)| line));
            let find = |id| {
                let mut latest_first = self.regions.iter().enumerate().rev();
                latest_first.find_map(|(at, it)| Some((at, name_in(it.1.tables(), id, of_rules)?)))
            };
            ids.retain(|&id| find(id).is_some());
            write_in_order(writer, ids.len(), &|at| ids[at as usize], &|writer, at| {
                let (database, name) = find(ids[at]).unwrap_or_default();
                writer.put(&ids[at]);
                writer.text(name);
                writer.count(database + 1);
            })?;
        }
        Ok(())
    }
}

fn name_in<'a>(tables: &Tables<'a>, id: u64, is_rule: bool) -> Option<&'a str> {
    Some(tables.text.get(match is_rule {
        true => tables.rules.rules[tables.find_rule(id)? as usize].name,
        false => tables.lines.lines[tables.find_line(id)? as usize].name,
    }))
}
