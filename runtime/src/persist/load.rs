//! Reading saves. A whole new state is built and checked before the running one is touched.

use super::Call;
use super::save::{NAMES, REGION_FACTS, REGION_SAVE, SAVE, SECTION_VERSION, STATE};
use super::wire::{Blob, Defined, MALFORMED, Reader};
use crate::cue::{Cues, Heard, Queued};
use crate::error::reserved;
use crate::runtime::Engine;
use crate::speech::{Phase, Speaking};
use crate::state::{FactTable, Job, Mark, Memory, Origin, Speakers, State, Task};
use crate::vocabulary::{Label, Vocabulary};
use crate::{Capacity, Conversation, Error, Fact, Mount, NEVER, Owner, Runtime, Speaker, Word};
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::fmt;
use sayso_kernel::container::{Container, Kind, Section};

/// Something that a save refers to, and that nothing mounted has.
///
/// What the save says of a rule or line is kept, in case its region is mounted later.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lost {
    /// A rule that was spent, cooling down or being spoken.
    Rule {
        /// Its identity.
        id: u64,
        /// Its name, or nothing if it was not mounted when the save was made.
        name: String,
    },
    /// A line that was used or being spoken.
    Line {
        /// Its identity.
        id: u64,
        /// Its name, or nothing if it was not mounted when the save was made.
        name: String,
    },
    /// The database of this name. Its facts were not loaded.
    Database(String),
}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule { id, name } if name.is_empty() => {
                write!(f, "the rule with the id {id:016x}")
            }
            Self::Line { id, name } if name.is_empty() => {
                write!(f, "the line with the id {id:016x}")
            }
            Self::Rule { name, .. } => write!(f, "the rule \"{name}\""),
            Self::Line { name, .. } => write!(f, "the line \"{name}\""),
            Self::Database(name) => write!(f, "the database \"{name}\""),
        }
    }
}

fn open<'a>(kind: &Kind, bytes: &'a [u8]) -> Result<Container<'a>, Error> {
    let file = Container::open(kind, bytes)?;
    file.verify_checksum()?;
    Ok(file)
}

fn section<'a>(file: &Container<'a>, tag: [u8; 4]) -> Result<&'a [u8], Error> {
    Ok(file.section(tag).ok_or(MALFORMED)?.up_to(SECTION_VERSION)?)
}

/// The tag of the story's section. A build without the story must know it too.
pub const STORY_SECTION: [u8; 4] = *b"STRY";

/// A section that [`Runtime::save_with`] put in a save, after checking the whole save's checksum.
pub fn save_section(save: &[u8], tag: [u8; 4]) -> Result<Option<Section<'_>>, Error> {
    Ok(open(&SAVE, save)?.section(tag))
}

fn require(is_sound: bool) -> Result<(), Error> {
    if is_sound { Ok(()) } else { Err(MALFORMED) }
}

type Text = Cow<'static, str>;
type Named = Vec<(u64, Text)>;
type Entries = Vec<(Fact, Origin)>;

struct SavedSpeaker {
    parked: bool,
    last_line: u64,
    position: Option<[f32; 3]>,
    place: Option<Word>,
    label: Option<Label>,
    facts: Vec<Fact>,
    memory: Entries,
}

super::wire::wire_struct!(SavedSpeaker {
    parked,
    last_line,
    position,
    place,
    label,
    facts,
    memory
});

/// All that follows the roster in a save.
struct Saved {
    clocks: [u64; 6],
    speakers: Vec<SavedSpeaker>,
    lines: Vec<Speaking>,
    world: (Vec<Fact>, Entries),
    regions: Vec<(Text, Vec<Fact>)>,
    marks: Vec<(Mark, u64)>,
    labels: Vec<(Mark, Label)>,
    used: Vec<(u64, u32)>,
    tasks: Vec<Task>,
    conversations: Vec<SavedConversation>,
    cues: (Vec<Queued>, Vec<Heard>),
}

struct SavedConversation {
    handle: Conversation,
    name: Word,
    scene: Option<Word>,
    members: Vec<Speaker>,
}

super::wire::wire_struct!(SavedConversation { handle, name, scene, members });

impl Saved {
    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        let mut clocks = [0; 6];
        for clock in &mut clocks {
            *clock = reader.get()?;
        }
        let mut speakers = reserved(reader.speakers.order.len() as u32)?;
        for _ in 0..reader.speakers.order.len() {
            speakers.push(reader.get()?);
        }
        Ok(Self {
            clocks,
            speakers,
            lines: reader.get()?,
            world: reader.get()?,
            regions: reader.get()?,
            marks: reader.get()?,
            labels: reader.get()?,
            used: reader.get()?,
            tasks: reader.get()?,
            conversations: reader.get()?,
            cues: reader.get()?,
        })
    }
}

/// Fills an empty table. Ids differ from run to run, so the facts are put in order first.
fn fill_facts(
    table: &mut FactTable,
    facts: &mut [Fact],
    vocabulary: &Vocabulary,
    capacity: Capacity,
) -> Result<(), Error> {
    crate::sort::by(facts, |a, b| a.key.cmp(&b.key));
    facts.iter().try_for_each(|&fact| {
        require(vocabulary.check_fact(&fact).is_ok())?;
        capacity.check(table.has_room_for([fact].into_iter()))?;
        table.set(fact);
        Ok(())
    })
}

fn fill_memory(
    memory: &mut Memory,
    entries: &mut Entries,
    vocabulary: &Vocabulary,
    capacity: Capacity,
) -> Result<(), Error> {
    crate::sort::by(entries, |a, b| a.0.key.cmp(&b.0.key));
    entries.iter().try_for_each(|&(fact, origin)| {
        require(vocabulary.check_fact(&fact).is_ok())?;
        capacity.check(memory.table().has_room_for([fact].into_iter()))?;
        memory.write(fact, origin);
        Ok(())
    })
}

fn fill_speakers(
    speakers: &mut Speakers,
    saved: &mut Saved,
    vocabulary: &Vocabulary,
) -> Result<(), Error> {
    for (position, from) in saved.speakers.iter_mut().enumerate() {
        let handle = speakers.order[position];
        let to = speakers.get_mut(handle)?;
        require(from.position.iter().flatten().all(|coordinate| coordinate.is_finite()))?;
        (to.parked, to.last_line) = (from.parked, from.last_line);
        (to.position, to.place, to.label) = (from.position, from.place, from.label);
        fill_facts(&mut to.facts, &mut from.facts, vocabulary, Capacity::SpeakerFacts)?;
        fill_memory(&mut to.memory, &mut from.memory, vocabulary, Capacity::SpeakerMemory)?;
        if to.memory.next_expiry() != NEVER {
            speakers.expiring.push(handle);
        }
    }
    for line in &saved.lines {
        let character = speakers.get_mut(line.take.speaker).map_err(|_| MALFORMED)?;
        require(character.speaking.replace(*line).is_none() && !character.parked)?;
        speakers.busy.push(line.take.speaker);
    }
    Ok(())
}

fn fill_marks(state: &mut State, saved: &Saved) -> Result<(), Error> {
    require(!saved.marks.iter().any(|(mark, _)| matches!(mark, Mark::Knows { .. })))?;
    let labels = saved.labels.iter().map(|&(mark, label)| (mark, label.0.into()));
    for (mark, value) in saved
        .marks
        .iter()
        .copied()
        .chain(labels)
        .filter(|&(mark, value)| mark.holds(value, state.now))
    {
        state.marks.set(mark, value, state.now)?;
    }
    state.marks.check_room_for_lines(saved.used.len())?;
    state.marks.used.extend(saved.used.iter().copied());
    Ok(())
}

fn fill_agenda(state: &mut State, saved: &Saved, vocabulary: &Vocabulary) -> Result<(), Error> {
    // The agenda can run one over, when a beat's line has issued a followup.
    state.agenda.check_room(saved.tasks.len().saturating_sub(1), 0)?;
    for task in &saved.tasks {
        state.agenda.check_room(0, task.facts.len())?;
        let remembered = task.facts.iter().rev().take(task.remembered as usize);
        require(remembered.into_iter().all(|fact| vocabulary.check_fact(fact).is_ok()))?;
        require(matches!(task.job, Job::Deed(_)) || state.speakers.present(task.speaker).is_ok())?;
        let facts = state.agenda.hold(&task.facts);
        state.agenda.tasks.push(Task { facts, ..*task });
    }
    for SavedConversation { handle, name, scene, members } in &saved.conversations {
        state.scenes.check_room(1, members.len())?;
        state.scenes.add(*handle, *name, *scene, members);
    }
    Ok(())
}

fn fill_cues(cues: &mut Cues, saved: &Saved, speakers: usize) -> Result<(), Error> {
    let (queue, listeners) = &saved.cues;
    let owed = saved.lines.iter().map(|line| match line.phase {
        Phase::Chosen => 2,
        Phase::Started => 1,
        Phase::QuietUntil(_) => 0,
    });
    Capacity::Cues.check(queue.len() + owed.sum::<usize>() <= cues.capacity)?;
    require(
        queue.iter().map(|cue| u64::from(cue.listeners)).sum::<u64>() == listeners.len() as u64,
    )?;
    if cues.listener_capacity == 0 {
        cues.queue.extend(queue.iter().map(|&cue| Queued { listeners: 0, ..cue }));
    } else {
        let fits = listeners.len() <= cues.listener_capacity
            && queue.iter().all(|cue| cue.listeners as usize <= speakers);
        Capacity::Listeners.check(fits)?;
        cues.queue.extend(queue);
        cues.listeners.extend(listeners);
    }
    Ok(())
}

impl Engine {
    fn read_state(&mut self, bytes: &[u8]) -> Result<(State, Saved), Error> {
        let (mut state, defined) =
            (State::new(&self.config, &self.vocabulary)?, &mut Defined::default());
        let vocabulary = &mut self.vocabulary;
        let mut reader = Reader { bytes, defined, vocabulary, speakers: &self.state.speakers };
        let (roster, bytes) = (reader.get::<Vec<(u64, Word)>>()?, reader.bytes);
        require(roster.iter().all(|&(_, name)| vocabulary.check_word(name).is_ok()))?;
        state.speakers.succeed(&self.state.speakers, &roster)?;
        let mut saved =
            Saved::read(&mut Reader { bytes, defined, vocabulary, speakers: &state.speakers })?;

        let instant_effort;
        [state.now, state.target, state.seed, state.raises, state.serial, instant_effort] =
            saved.clocks;
        require(state.now <= state.target && state.target < NEVER)?;
        state.instant_effort = instant_effort as u32;
        (state.next_due, state.next_expiry, state.guards_in_use) = (state.now, state.now, true);
        state.world.fit(vocabulary)?;
        fill_speakers(&mut state.speakers, &mut saved, vocabulary)?;
        fill_facts(&mut state.world.facts, &mut saved.world.0, vocabulary, Capacity::WorldFacts)?;
        fill_memory(
            &mut state.world.memory,
            &mut saved.world.1,
            vocabulary,
            Capacity::WorldMemory,
        )?;
        fill_marks(&mut state, &saved)?;
        fill_agenda(&mut state, &saved, vocabulary)?;
        fill_cues(&mut state.cues, &saved, self.config.speakers as usize)?;
        let followups = saved.tasks.iter().filter_map(|task| match task.job {
            Job::Followup { standing, .. } | Job::Waiting { standing, .. } => Some(standing),
            _ => None,
        });
        state.guards_in_use = saved
            .lines
            .iter()
            .map(|line| line.standing)
            .chain(followups)
            .any(|it| it.guard.is_some());
        Ok((state, saved))
    }

    /// A fact table for each mounted database. Those with one name are matched in order.
    fn read_regions(
        &self,
        saved: Vec<(Text, Vec<Fact>)>,
        lost: &mut Vec<Lost>,
    ) -> Result<Vec<FactTable>, Error> {
        let mounted = &self.mounts.list;
        let mut tables = reserved(mounted.len() as u32)?;
        let mut unfilled = reserved(mounted.len() as u32)?;
        for mount in 0..mounted.len() {
            tables.push(FactTable::new(self.config.region_facts)?);
            unfilled.push(mount);
        }
        lost.try_reserve(saved.len())?;
        for (name, mut facts) in saved {
            match unfilled.iter().position(|&mount| {
                mounted[mount].matcher.database().name().eq_ignore_ascii_case(&name)
            }) {
                Some(at) => fill_facts(
                    &mut tables[unfilled.remove(at)],
                    &mut facts,
                    &self.vocabulary,
                    Capacity::RegionFacts,
                )?,
                None => lost.push(Lost::Database(name.into_owned())),
            }
        }
        Ok(tables)
    }

    fn reader<'a>(&'a mut self, bytes: &'a [u8], defined: &'a mut Defined) -> Reader<'a, 'a> {
        Reader { bytes, defined, vocabulary: &mut self.vocabulary, speakers: &self.state.speakers }
    }

    fn load(&mut self, save: &[u8]) -> Result<Vec<Lost>, Error> {
        let (file, mut lost) = (open(&SAVE, save)?, Vec::new());
        let read = self.read_state(section(&file, STATE)?);
        // Even a load that fails may have added names.
        self.state.world.fit(&self.vocabulary)?;
        let (mut state, saved) = read?;
        let regions = self.read_regions(saved.regions, &mut lost)?;
        let (rules, lines): (Named, Named) =
            self.reader(section(&file, NAMES)?, &mut Defined::default()).get()?;
        lost.try_reserve(rules.len() + lines.len())?;
        let rules = rules.into_iter().filter(|(id, _)| self.mounts.find_rule(*id).is_none());
        let lines = lines.into_iter().filter(|(id, _)| self.mounts.find_line(*id).is_none());
        lost.extend(rules.map(|(id, name)| Lost::Rule { id, name: name.into_owned() }));
        lost.extend(lines.map(|(id, name)| Lost::Line { id, name: name.into_owned() }));

        for (mounted, facts) in self.mounts.list.iter_mut().zip(regions) {
            mounted.facts = facts;
        }
        state.world.succeed(&self.state.world, &self.mounts);
        self.state = state;
        Ok(lost)
    }
}

impl Runtime {
    /// Replaces all state with a save's, and lists what the save refers to that is not mounted.
    /// Mount the databases first. A save that is damaged, or too big for the capacities, changes nothing.
    ///
    /// A speaker who is both here and in the save keeps its handle; [`Runtime::find_speaker`] gives
    /// the others. [`Runtime::current_line`] says who is in mid-line.
    pub fn load(&mut self, save: &[u8]) -> Result<Vec<Lost>, Error> {
        let lost = self.engine.load(save)?;
        Ok(self.recorded(|| Call::Load { save: Blob(save.into()) }, |_, _| lost))
    }

    /// Replaces a region's facts with those from [`Runtime::save_region`].
    pub fn load_region(&mut self, mount: Mount, save: &[u8]) -> Result<(), Error> {
        let (engine, bytes) =
            (&mut self.engine, section(&open(&REGION_SAVE, save)?, REGION_FACTS)?);
        engine.mounts.position(mount)?;
        let facts = engine.reader(bytes, &mut Defined::default()).get::<Vec<Fact>>();
        engine.state.world.fit(&engine.vocabulary)?;
        let mut table = FactTable::new(engine.config.region_facts)?;
        fill_facts(&mut table, &mut facts?, &engine.vocabulary, Capacity::RegionFacts)?;
        self.clear_facts(Owner::Region(mount))?;
        self.set_facts(Owner::Region(mount), table.as_slice())
    }
}
