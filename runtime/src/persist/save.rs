//! Writing saves. `load` reads the same things in the same order.

use super::wire::{Output, Writer};
use crate::cue::{Heard, Queued};
use crate::runtime::Engine;
use crate::state::{Job, Mark, Memory, Task};
use crate::vocabulary::Label;
use crate::{Error, Fact, Line, Mount, Owner, Rule, Runtime};
use alloc::{borrow::Cow, vec::Vec};
use sayso_kernel::container::{self, Kind, Section};

pub(super) const SAVE: Kind = Kind { name: "save", magic: *b"SAYSOSAV", version: 1 };
pub(super) const REGION_SAVE: Kind = Kind { name: "region save", magic: *b"SAYSOREG", version: 1 };

/// The runtime's own state.
pub(super) const STATE: [u8; 4] = *b"STAT";
/// The names of the rules and lines that the state refers to, for reporting those that are gone.
pub(super) const NAMES: [u8; 4] = *b"REFS";
pub(super) const REGION_FACTS: [u8; 4] = *b"FACT";
pub(super) const SECTION_VERSION: u32 = 1;

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut list = Vec::new();
    for item in items {
        list.try_reserve(1)?;
        list.push(item);
    }
    crate::sort::by(&mut list, T::cmp);
    list.dedup();
    Ok(list)
}

fn write_memory(writer: &mut Writer<'_>, memory: &Memory) {
    writer.out.number(memory.table().as_slice().len() as u64);
    memory.entries().for_each(|entry| writer.put(&entry));
}

impl Engine {
    fn encode(
        &self,
        write: impl FnOnce(&mut Writer<'_>) -> Result<(), Error>,
    ) -> Result<Vec<u8>, Error> {
        let mut out = Output::default();
        write(&mut Writer {
            out: &mut out,
            vocabulary: &self.vocabulary,
            speakers: &self.state.speakers,
        })?;
        if out.failed { Err(Error::OutOfMemory) } else { Ok(out.bytes) }
    }

    fn write_state(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let state = &self.state;
        writer.list(state.speakers.all().map(|character| (character.id, character.handle.name())));
        for number in [
            state.now,
            state.target,
            state.seed,
            state.raises,
            state.serial,
            state.instant_effort.into(),
        ] {
            writer.put(&number);
        }
        for character in state.speakers.all() {
            writer.put(&(character.parked, character.last_line));
            writer.put(&(character.position, (character.place, character.label)));
            writer.list::<Fact>(character.facts.as_slice().iter());
            write_memory(writer, &character.memory);
        }
        writer.list(state.speakers.lines().map(|(_, line)| *line));
        writer.list::<Fact>(state.world.facts.as_slice().iter());
        write_memory(writer, &state.world.memory);
        writer.out.number(self.mounts.list.len() as u64);
        for mounted in &self.mounts.list {
            writer.put(&(
                Cow::from(mounted.matcher.database().name()),
                Cow::from(mounted.facts.as_slice()),
            ));
        }

        // Sorted, so that the same state always gives the same bytes.
        let marks = state.marks.marks.iter().map(|(&mark, &value)| (mark, value));
        let marks = sorted(marks.filter(|&(mark, value)| mark.holds(value, state.now)))?;
        let is_label = |(mark, _): &(Mark, u64)| matches!(mark, Mark::Knows { .. });
        writer.list(marks.iter().copied().filter(|mark| !is_label(mark)));
        writer.list(
            marks.iter().copied().filter(is_label).map(|(mark, label)| (mark, Label(label as u32))),
        );
        writer.put(&sorted(state.marks.used.iter().map(|(&line, &turn)| (line, turn)))?);

        writer.list::<Task>(state.agenda.tasks.iter());
        writer.out.number(state.scenes.conversations.len() as u64);
        for circle in &state.scenes.conversations {
            writer.put(&(
                (circle.handle, circle.name),
                (circle.scene, Cow::from(&circle.members[..])),
            ));
        }
        writer.list::<Queued>(state.cues.queue.iter());
        writer.list::<Heard>(state.cues.listeners.iter());
        Ok(())
    }

    /// The identities of the rules, and then of the lines, that the state depends on.
    fn references(&self) -> Result<[Vec<u64>; 2], Error> {
        let state = &self.state;
        let marks = state
            .marks
            .marks
            .iter()
            .filter(|&(mark, &value)| mark.holds(value, state.now))
            .map(|(mark, _)| *mark);
        let marked_rules = marks.clone().filter_map(|mark| match mark {
            Mark::Spent { rule }
            | Mark::SpentFor { rule, .. }
            | Mark::Cooling { rule }
            | Mark::CoolingFor { rule, .. } => Some(rule),
            _ => None,
        });
        let beats = state.agenda.tasks.iter().filter_map(|task| match task.job {
            Job::Talk(talk) => Some(talk.rule.id),
            _ => None,
        });
        let said = marks
            .filter_map(|mark| if let Mark::Said { line, .. } = mark { Some(line) } else { None });
        let takes = state.speakers.lines().map(|(_, line)| &line.take);
        let rules = marked_rules.chain(beats).chain(takes.clone().map(|take| take.rule.id));
        let lines =
            said.chain(state.marks.used.keys().copied()).chain(takes.map(|take| take.line.id));
        Ok([sorted(rules)?, sorted(lines)?])
    }

    fn write_names(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let ([rules, lines], mounts) = (self.references()?, &self.mounts);
        let rule_name = |id| mounts.find_rule(id).map_or("", |spot| Rule::new(mounts, spot).name());
        let line_name = |id| mounts.find_line(id).map_or("", |spot| Line::new(mounts, spot).name());
        writer.list(rules.iter().map(|&id| (id, Cow::from(rule_name(id)))));
        writer.list(lines.iter().map(|&id| (id, Cow::from(line_name(id)))));
        Ok(())
    }
}

/// # Saves
///
/// Saving and loading allocate. The bytes are versioned and checksummed, and name everything, so
/// they load after a patch has added, removed and reordered rules and lines.
impl Runtime {
    /// All state: speakers, facts, memory, what is spent, lines in progress, what is pending, cues
    /// not yet polled, the clock and the random generator. The databases are not in it.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.save_with(&[])
    }

    /// A save with more sections, for crates built on the runtime. See [`save_section`](crate::save_section).
    #[doc(hidden)]
    pub fn save_with(&self, extra: &[Section<'_>]) -> Result<Vec<u8>, Error> {
        let engine = &self.engine;
        let (state, names) = (
            engine.encode(|it| engine.write_state(it))?,
            engine.encode(|it| engine.write_names(it))?,
        );
        let own = [(STATE, &state), (NAMES, &names)].map(|(tag, bytes)| Section {
            tag,
            version: SECTION_VERSION,
            bytes,
        });
        let mut sections = crate::error::reserved((own.len() + extra.len()) as u32)?;
        sections.extend_from_slice(&own);
        sections.extend_from_slice(extra);
        container::write(&SAVE, &sections).ok_or(Error::OutOfMemory)
    }

    /// A region's facts alone, to keep while it is unmounted.
    pub fn save_region(&self, mount: Mount) -> Result<Vec<u8>, Error> {
        let facts = Cow::from(self.facts(Owner::Region(mount))?);
        let bytes = &self.engine.encode(|writer| {
            writer.put(&facts);
            Ok(())
        })?;
        let section = Section { tag: REGION_FACTS, version: SECTION_VERSION, bytes };
        container::write(&REGION_SAVE, &[section]).ok_or(Error::OutOfMemory)
    }
}
