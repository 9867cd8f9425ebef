//! Reading saves. New parts are built and checked before the running ones are touched.

use super::save::{NAMES, REGION_FACTS, REGION_SAVE, SAVE, SECTION_VERSION, STATE, STATE_VERSION};
use super::wire::{Defined, MALFORMED, Reader, Wire};
use crate::agenda::{Agenda, Job, Task};
use crate::clock::{Clock, Counters, Time};
use crate::config::Config;
use crate::conversations::{ConversationRecord, Conversations};
use crate::cues::{Cues, QueuedCue, QueuedListener};
use crate::error::{Capacity, Error, Refusal};
use crate::facts::{Facts, Origin, Scope};
use crate::labels::Label;
use crate::marks::{Mark, Marks};
use crate::mounts::Mounts;
use crate::names::Names;
use crate::playback::{ActiveLine, Playback};
use crate::speakers::{Speakers, Status};
use crate::state::State;
use crate::storage::reserved;
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use sayso_kernel::container::{Container, Kind};
use sayso_kernel::{Fact, Word};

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
    /// Something that a [library](crate::library) refers to, in its words.
    Library(String),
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
            Self::Library(thing) => f.write_str(thing),
        }
    }
}

fn open<'a>(kind: &Kind, bytes: &'a [u8]) -> Result<Container<'a>, Error> {
    let file = Container::open(kind, bytes)?;
    file.verify_checksum()?;
    Ok(file)
}

fn section<'a>(file: &Container<'a>, tag: [u8; 4]) -> Result<&'a [u8], Error> {
    let latest = if tag == STATE { STATE_VERSION } else { SECTION_VERSION };
    Ok(file.section(tag).ok_or(MALFORMED)?.up_to(latest)?)
}

/// A save whose envelope and checksum are sound.
pub(crate) fn open_save(save: &[u8]) -> Result<Container<'_>, Error> {
    open(&SAVE, save)
}

fn require(is_sound: bool) -> Result<(), Refusal> {
    if is_sound { Ok(()) } else { Err(MALFORMED) }
}

type Text = Cow<'static, str>;
type Named = Vec<(u64, Text)>;
/// The facts and the memory of a speaker or the world.
type SavedScope = (Vec<Fact>, Vec<(Fact, Origin)>);

/// All that follows the roster in a save.
struct Saved {
    clocks: [u64; 6],
    speakers: Vec<(Status, SavedScope)>,
    lines: Vec<ActiveLine>,
    world: SavedScope,
    regions: Vec<(Text, Vec<Fact>)>,
    marks: Vec<(Mark, u64)>,
    labels: Vec<(Mark, Label)>,
    used: Vec<(u64, u32)>,
    tasks: Vec<Task>,
    conversations: Vec<ConversationRecord>,
    cues: (Vec<QueuedCue>, Vec<QueuedListener>),
    homes: Vec<(u32, Text)>,
}

impl Saved {
    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let mut clocks = [0; 6];
        for clock in &mut clocks {
            *clock = reader.get()?;
        }
        let mut speakers = reserved(reader.speakers.handles().len() as u32)?;
        for _ in 0..reader.speakers.handles().len() {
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
            // Version 1 ends here.
            homes: if reader.bytes.is_empty() { Vec::new() } else { reader.get()? },
        })
    }

    /// Tells each rule and line under way which database it is from, where several have it.
    fn rehome(&mut self, mounts: &Mounts) {
        let playing = self.lines.iter_mut().map(|line| &mut line.utterance);
        let spoken = playing.chain(self.cues.0.iter_mut().map(|cue| &mut cue.utterance));
        let beats = self.tasks.iter_mut().filter_map(|task| match &mut task.job {
            Job::Beat(beat) => Some(&mut beat.rule),
            _ => None,
        });
        let all = spoken.flat_map(|it| [&mut it.rule, &mut it.line]).chain(beats);
        let mut homes = self.homes.iter().peekable();
        for (number, reference) in (0..).zip(all) {
            if let Some((_, name)) = homes.next_if(|(at, _)| *at == number) {
                let mut list = mounts.list().iter();
                let home = list.find(|it| it.database().name().eq_ignore_ascii_case(name));
                reference.home = home.map_or(0, |mounted| mounted.handle().to_bits());
            }
        }
    }
}

/// Replaces all that a save holds, or nothing.
pub(crate) fn load(state: &mut State, save: &[u8]) -> Result<Vec<Lost>, Error> {
    let file = open(&SAVE, save)?;
    Ok(load_sections(state, section(&file, STATE)?, section(&file, NAMES)?)?)
}

fn load_sections(state: &mut State, saved: &[u8], names: &[u8]) -> Result<Vec<Lost>, Refusal> {
    let (read, mut lost) = (read_state(state, saved), Vec::new());
    // Even a load that fails may have added names.
    state.fit_names()?;
    let (mut speakers, mut saved) = read?;
    saved.rehome(&state.mounts);

    let [now, target, seed, raises, serial, effort] = saved.clocks;
    let clock = Clock::restored([now, target, effort]).ok_or(MALFORMED)?;
    let mut facts = Facts::new(&state.config, &state.names)?;
    for (position, (status, scope)) in saved.speakers.iter_mut().enumerate() {
        let handle = speakers.handles()[position];
        require(status.position.iter().flatten().all(|coordinate| coordinate.is_finite()))?;
        *speakers.status_mut(handle)? = *status;
        fill_scope(&mut facts, Scope::Speaker(speakers.get(handle)?.slot), scope, state)?;
    }
    let playback = playback(&saved, &speakers, &state.config)?;
    fill_scope(&mut facts, Scope::World, &mut saved.world, state)?;
    let (marks, agenda) = (marks(&saved, now, &state.config)?, agenda(&saved, &speakers, state)?);
    let conversations = conversations(&saved, &state.config)?;
    let cues = cues(&saved, &state.config)?;
    fill_regions(&mut facts, saved.regions, state, &mut lost)?;
    list_lost(state, names, &mut lost)?;

    facts.succeed(&mut state.facts, &state.mounts, &state.names);
    (state.clock, state.counters) = (clock, Counters::new([seed, raises, serial]));
    (state.speakers, state.facts, state.marks, state.agenda) = (speakers, facts, marks, agenda);
    (state.conversations, state.cues, state.playback) = (conversations, cues, playback);
    state.free_labels();
    Ok(lost)
}

/// The facts in a region's save, in order of key, if they fit.
pub(crate) fn read_region(state: &mut State, save: &[u8]) -> Result<Vec<Fact>, Error> {
    let mut facts: Vec<Fact> = read(state, section(&open(&REGION_SAVE, save)?, REGION_FACTS)?)?;
    check_and_sort(&mut facts, &state.names)?;
    Capacity::RegionFacts.check(facts.len() <= state.config.region_facts as usize)?;
    Ok(facts)
}

fn read<T: Wire>(state: &mut State, bytes: &[u8]) -> Result<T, Refusal> {
    let State { names, speakers, facts, .. } = state;
    let read = Reader { bytes, defined: &mut Defined::default(), names, speakers }.get();
    facts.fit(names).and(read)
}

/// The roster comes first, as all that follows names its speakers.
fn read_state(state: &mut State, bytes: &[u8]) -> Result<(Speakers, Saved), Refusal> {
    let (names, defined) = (&mut state.names, &mut Defined::default());
    let mut reader = Reader { bytes, defined, names, speakers: &state.speakers };
    let (roster, bytes) = (reader.get::<Vec<(u64, Word)>>()?, reader.bytes);
    require(roster.iter().all(|&(_, name)| names.check_word(name).is_ok()))?;
    let mut speakers = Speakers::new(&state.config)?;
    speakers.succeed(&state.speakers, &roster)?;
    let saved = Saved::read(&mut Reader { bytes, defined, names, speakers: &speakers })?;
    Ok((speakers, saved))
}

/// Ids differ from run to run, and a table fills fastest in order of key.
fn check_and_sort(facts: &mut [Fact], names: &Names) -> Result<(), Refusal> {
    crate::sort::by(facts, |a, b| a.key.cmp(&b.key));
    require(facts.iter().all(|fact| names.check_fact(fact).is_ok()))
}

fn fill_facts(
    facts: &mut Facts,
    scope: Scope,
    saved: &mut [Fact],
    State { mounts, names, .. }: &State,
) -> Result<(), Refusal> {
    check_and_sort(saved, names)?;
    saved.chunks(1).try_for_each(|fact| facts.writer(mounts, names).set(scope, fact))
}

fn fill_scope(
    facts: &mut Facts,
    scope: Scope,
    (saved, memories): &mut SavedScope,
    state: &State,
) -> Result<(), Refusal> {
    fill_facts(facts, scope, saved, state)?;
    crate::sort::by(memories, |a, b| a.0.key.cmp(&b.0.key));
    memories.iter().try_for_each(|&(fact, origin)| {
        require(state.names.check_fact(&fact).is_ok())?;
        facts.writer(&state.mounts, &state.names).remember(scope, fact, origin)
    })
}

/// Gives each mounted database its facts. Those with one name are matched in order.
fn fill_regions(
    facts: &mut Facts,
    saved: Vec<(Text, Vec<Fact>)>,
    state: &State,
    lost: &mut Vec<Lost>,
) -> Result<(), Refusal> {
    let mut unfilled = reserved(state.mounts.list().len() as u32)?;
    for (position, mounted) in (0..).zip(state.mounts.list()) {
        facts.add_region()?;
        unfilled.push((Scope::Region(position), mounted.database().name()));
    }
    lost.try_reserve(saved.len())?;
    for (name, mut saved) in saved {
        match unfilled.iter().position(|(_, other)| other.eq_ignore_ascii_case(&name)) {
            Some(at) => fill_facts(facts, unfilled.remove(at).0, &mut saved, state)?,
            None => lost.push(Lost::Database(name.into_owned())),
        }
    }
    Ok(())
}

fn playback(saved: &Saved, speakers: &Speakers, config: &Config) -> Result<Playback, Refusal> {
    let mut playback = Playback::new(config)?;
    for line in &saved.lines {
        let slot = speakers.present(line.utterance.speaker).map_err(|_| MALFORMED)?.slot;
        require(playback.get(slot).is_none())?;
        playback.add(slot, line);
    }
    for precedence in saved.tasks.iter().filter_map(|task| task.job.precedence()) {
        playback.note_guard(precedence);
    }
    Ok(playback)
}

fn marks(saved: &Saved, now: Time, config: &Config) -> Result<Marks, Refusal> {
    require(!saved.marks.iter().any(|(mark, _)| matches!(mark, Mark::Knows { .. })))?;
    let mut marks = Marks::new(config)?;
    let labels = saved.labels.iter().map(|&(mark, label)| (mark, label.0.into()));
    for (mark, value) in saved.marks.iter().copied().chain(labels) {
        if mark.holds(value, now) {
            marks.check_room(&[(mark, value)], 0, now)?;
            marks.insert(&[(mark, value)], now);
        }
    }
    Capacity::UsedLines.check(marks.has_room_for_lines(saved.used.len()))?;
    saved.used.iter().for_each(|&(line, turn)| marks.use_line(line, turn));
    Ok(marks)
}

fn agenda(saved: &Saved, speakers: &Speakers, state: &State) -> Result<Agenda, Refusal> {
    let mut agenda = Agenda::new(&state.config)?;
    // The agenda can run one over, when a beat's line has issued a followup.
    agenda.check_room(saved.tasks.len().saturating_sub(1), 0)?;
    for task in &saved.tasks {
        agenda.check_room(0, task.facts.len())?;
        let mut remembered = task.facts.iter().rev().take(task.remembered as usize);
        require(remembered.all(|fact| state.names.check_fact(fact).is_ok()))?;
        require(matches!(task.job, Job::Action(_)) || speakers.present(task.speaker).is_ok())?;
        agenda.add(task, &task.facts);
    }
    Ok(agenda)
}

fn conversations(saved: &Saved, config: &Config) -> Result<Conversations, Refusal> {
    let mut conversations = Conversations::new(config)?;
    for ConversationRecord { handle, name, scene, members } in &saved.conversations {
        conversations.check_room(1, members.len())?;
        conversations.add(*handle, *name, *scene, members);
    }
    Ok(conversations)
}

fn cues(saved: &Saved, config: &Config) -> Result<Cues, Refusal> {
    let (queue, listeners) = &saved.cues;
    require(
        queue.iter().map(|cue| u64::from(cue.listeners)).sum::<u64>() == listeners.len() as u64,
    )?;
    let talking = saved.lines.iter().filter(|line| line.cue_kind().is_some()).count();
    let mut cues = Cues::new(config)?;
    cues.restore(queue, listeners, (config.speakers as usize).saturating_sub(talking))
        .map(|()| cues)
}

/// Lists the rules and lines in the section of names that are not mounted.
fn list_lost(state: &mut State, bytes: &[u8], lost: &mut Vec<Lost>) -> Result<(), Refusal> {
    let (rules, lines): (Named, Named) = read(state, bytes)?;
    lost.try_reserve(rules.len() + lines.len())?;
    let rules = rules.into_iter().filter(|(id, _)| state.mounts.find_rule(*id).is_none());
    let lines = lines.into_iter().filter(|(id, _)| state.mounts.find_line(*id).is_none());
    lost.extend(rules.map(|(id, name)| Lost::Rule { id, name: name.into_owned() }));
    lost.extend(lines.map(|(id, name)| Lost::Line { id, name: name.into_owned() }));
    Ok(())
}
