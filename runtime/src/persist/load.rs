//! Reading saves.
//!
//! A save is read twice. The first pass checks it, counts it and learns its names, and keeps next
//! to nothing. The second cannot fail, and fills the running parts in place. So a load needs little
//! memory, and one that is refused has changed nothing.

use super::lost::Lost;
use super::save::{NAMES, Part, REGION_FACTS, REGION_SAVE, SAVE, SPEAKER, SPEAKER_SAVE, STATE};
use super::wire::{Defined, MALFORMED, Reader, Wire};
use crate::agenda::{Job, Task};
use crate::clock::{Clock, Counters, Time};
use crate::cues::{QueuedCue, QueuedListener};
use crate::error::{Capacity, Error, Refusal};
use crate::facts::{Origin, Scope};
use crate::labels::Label;
use crate::marks::{KeyedMemory, Mark};
use crate::playback::ActiveLine;
use crate::speakers::{Speaker, Speakers, Status};
use crate::state::State;
use crate::storage::{filled, reserved};
use crate::voices::{VoiceLimits, Voices};
use alloc::vec::Vec;
use sayso_kernel::container::{Container, Kind, Section};
use sayso_kernel::fallible::{Grow, string};
use sayso_kernel::{Fact, Word};

fn open<'a>(kind: &Kind, bytes: &'a [u8]) -> Result<Container<'a>, Error> {
    let file = Container::open(kind, bytes)?;
    file.verify_checksum()?;
    Ok(file)
}

fn section<'a>(file: &Container<'a>, (tag, latest): Part) -> Result<Section<'a>, Error> {
    let section = file.section(tag).ok_or(MALFORMED)?;
    Ok(section.up_to(latest).map(|_| section)?)
}

/// A save whose envelope and checksum are sound.
pub(crate) fn open_save(save: &[u8]) -> Result<Container<'_>, Error> {
    open(&SAVE, save)
}

fn require(is_sound: bool) -> Result<(), Refusal> {
    if is_sound { Ok(()) } else { Err(MALFORMED) }
}

/// What the first pass has learnt of a slot.
#[derive(Clone, Copy, Default)]
struct Seen {
    is_parked: bool,
    has_line: bool,
}

struct Loader<'a, 'bytes> {
    reader: Reader<'a, 'bytes>,
    /// This is the second pass.
    is_real: bool,
    /// By slot.
    seen: Vec<Seen>,
    /// By position among the mounts: whether a database in the save has been matched with it.
    matched: Vec<bool>,
    /// The first pass leaves these with all the room that the second needs.
    facts: Vec<Fact>,
    members: Vec<Speaker>,
    lost: Vec<Lost>,
}

impl<'a, 'bytes> Loader<'a, 'bytes> {
    fn new(state: &'a mut State, defined: &'a mut Defined, section: Section<'bytes>) -> Self {
        defined.version = section.version;
        let reader = Reader { bytes: section.bytes, defined, state };
        let (seen, matched, facts, members, lost) = Default::default();
        Self { reader, is_real: false, seen, matched, facts, members, lost }
    }

    fn get<T: Wire>(&mut self) -> Result<T, Refusal> {
        self.reader.get()
    }

    fn state(&mut self) -> &mut State {
        self.reader.state
    }

    /// Reads a list, and gives its length.
    #[inline(never)]
    fn each(
        &mut self,
        item: &mut dyn FnMut(&mut Self) -> Result<(), Refusal>,
    ) -> Result<usize, Refusal> {
        let count = self.reader.count()?;
        (0..count).try_for_each(|_| item(self)).map(|()| count)
    }

    fn fact(&mut self, in_memory: bool) -> Result<(Fact, Option<Origin>), Refusal> {
        let fact = self.get()?;
        require(self.state().names.check_fact(&fact).is_ok())?;
        Ok((fact, in_memory.then(|| self.get()).transpose()?))
    }

    /// A scope's facts or memory. With no scope they are passed over.
    fn table(&mut self, scope: Option<Scope>, in_memory: bool) -> Result<(), Refusal> {
        let start = self.reader.position();
        let Some(scope) = scope.filter(|_| self.is_real) else {
            let count = self.each(&mut |it| it.fact(in_memory).map(drop))?;
            let check = |scope| self.state().facts.gauge_for(scope, in_memory).check(count);
            return scope.map_or(Ok(()), check);
        };
        let mut places = self.state().facts.take_places(scope, in_memory);
        let read = self.each(&mut |it| it.fact(in_memory).map(|(fact, _)| places.push(fact)));
        self.state().facts.put_places(scope, in_memory, places);
        read?;
        self.reader.rewind(start);
        let mut write = |it: &mut Self| match it.fact(in_memory)? {
            (fact, Some(origin)) => it.state().write_facts().remember(scope, fact, origin),
            (fact, None) => it.state().write_facts().set(scope, &[fact]),
        };
        self.each(&mut write).map(drop)
    }

    fn scope(&mut self, scope: Scope) -> Result<(), Refusal> {
        self.table(Some(scope), false).and_then(|()| self.table(Some(scope), true))
    }

    /// Gives whether it is parked. In the first pass any slot will do.
    fn speaker(&mut self, slot: u32) -> Result<bool, Refusal> {
        let status: Status = self.get()?;
        require(status.position.iter().flatten().all(|coordinate| coordinate.is_finite()))?;
        if self.is_real {
            self.state().set_status(slot, status);
        }
        self.scope(Scope::Speaker(slot)).map(|()| status.parked)
    }

    /// Those that still hold at `now`, and are counted in. They must all concern `owner`, if given.
    fn marks(&mut self, now: Time, owner: Option<u64>) -> Result<(), Refusal> {
        let mut count = owner.map_or(0, |_| self.state().marks.len());
        for are_names in [false, true] {
            self.each(&mut |it| {
                let mark: Mark = it.get()?;
                let value = if are_names { it.get::<Label>()?.0.into() } else { it.get()? };
                require(mark.is_a_name() == are_names)?;
                require(owner.is_none() || mark.speakers().contains(&owner))?;
                let memory = it.keyed_memory(mark)?;
                let holds = mark.holds(value, now);
                count +=
                    usize::from(holds && (owner.is_none() || it.state().marks.get(mark).is_none()));
                if holds && it.is_real {
                    it.state().marks.insert(mark, value);
                    memory.into_iter().for_each(|memory| it.state().marks.fill(&(mark, memory)));
                }
                Ok(())
            })?;
        }
        self.state().marks.room.check(count)
    }

    /// What follows `mark`, if it is keyed.
    fn keyed_memory(&mut self, mark: Mark) -> Result<Option<KeyedMemory>, Refusal> {
        let Mark::Keyed { key, .. } = mark else { return Ok(None) };
        let (memory, state) = (self.get::<KeyedMemory>()?, self.state());
        let is_real = |value| state.names.check_fact(&Fact { key, value }).is_ok();
        require(is_real(memory.index) && is_real(memory.value))?;
        state.marks.make_room_for_keyed().map(|()| Some(memory))
    }

    fn present(&mut self, speaker: Speaker) -> Result<u32, Refusal> {
        let slot = self.state().speakers.find_slot(speaker);
        slot.filter(|&slot| !self.seen[slot as usize].is_parked).ok_or(MALFORMED)
    }

    /// The position of the mounted database that has the next name. Those with one name are matched
    /// in order.
    fn database(&mut self) -> Result<(&'bytes str, Option<usize>), Refusal> {
        let (name, mounts) = (self.reader.text()?, self.reader.state.mounts.list());
        let is_it = |&at: &usize| mounts[at].database().name().eq_ignore_ascii_case(name);
        let position = (0..mounts.len()).filter(is_it).find(|&at| !self.matched[at]);
        position.into_iter().for_each(|at| self.matched[at] = true);
        Ok((name, position))
    }

    /// What all that follows refers to: the databases, and the speakers.
    fn head(&mut self) -> Result<Speakers, Refusal> {
        self.seen = filled(self.state().config.speakers, Seen::default())?;
        self.matched = filled(self.state().mounts.list().len() as u32, false)?;
        if self.reader.defined.version > 1 {
            self.each(&mut |it| {
                let (position, mounts) = (it.database()?.1, it.reader.state.mounts.list());
                let homes = &mut it.reader.defined.homes;
                homes.try_reserve(1)?;
                homes.push(position.map_or(0, |at| mounts[at].handle().to_bits()));
                Ok(())
            })?;
        }
        let (roster, state) = (self.get::<Vec<(u64, Word)>>()?, self.state());
        require(roster.iter().all(|&(_, name)| state.names.check_word(name).is_ok()))?;
        let mut speakers = Speakers::new(&state.config)?;
        speakers.succeed(&state.speakers, &roster).map(|()| speakers)
    }

    fn body(&mut self) -> Result<(), Refusal> {
        let ((now, target), ((seed, raises), (serial, effort))) = self.get()?;
        let clock = Clock::restored([now, target, effort]).ok_or(MALFORMED)?;
        if self.is_real {
            self.state().restart(clock, Counters::new([seed, raises, serial]));
        }
        for position in 0..self.state().speakers.handles().len() {
            let speakers = &self.state().speakers;
            let slot = speakers.slot_mask().apply(speakers.handles()[position]);
            self.seen[slot as usize] = Seen { is_parked: self.speaker(slot)?, has_line: false };
        }
        let talking = self.lines()?;
        self.scope(Scope::World)?;
        self.regions()?;
        self.marks(now, None)?;
        let used = self.each(&mut |it| {
            let (line, turn) = it.get()?;
            if it.is_real {
                it.state().marks.use_line(line, turn);
            }
            Ok(())
        })?;
        self.state().marks.room_for_lines.check(used)?;
        // The agenda can run one over, when a beat's line has issued a followup.
        let tasks = self.each(&mut Self::task)?;
        self.state().agenda.room.check(tasks.saturating_sub(1))?;
        let conversations = self.each(&mut Self::conversation)?;
        self.state().conversations.room.check(conversations)?;
        self.cues(talking)?;
        self.voice_limits()
    }

    /// Gives how many have yet to stop.
    fn lines(&mut self) -> Result<usize, Refusal> {
        let mut talking = 0;
        self.each(&mut |it| {
            let mut line: ActiveLine = it.get()?;
            let slot = it.present(line.utterance.speaker)?;
            require(!core::mem::replace(&mut it.seen[slot as usize].has_line, true))?;
            talking += usize::from(line.cue_kind().is_some());
            line.utterance.priority = line.precedence.priority;
            if it.is_real {
                it.state().playback.add(slot, &line, line.phase);
            }
            Ok(())
        })?;
        Ok(talking)
    }

    fn regions(&mut self) -> Result<(), Refusal> {
        self.matched.fill(false);
        let mut region = |it: &mut Self| {
            let (name, position) = it.database()?;
            it.table(position.map(|at| Scope::Region(at as u32)), false)?;
            let place = (it.reader.defined.version > 1).then(|| it.get()).transpose()?;
            match (position, place) {
                (Some(at), Some(place)) if it.is_real => {
                    it.state().facts.set_region_place(at, place)
                }
                (None, _) if !it.is_real => it.lose(Lost::Database(string(name)?))?,
                _ => {}
            }
            Ok(())
        };
        self.each(&mut region).map(drop)
    }

    fn lose(&mut self, lost: Lost) -> Result<(), Refusal> {
        Ok(self.lost.try_push(lost)?)
    }

    fn task(&mut self) -> Result<(), Refusal> {
        let mut task: Task = self.get()?;
        self.reader.fill(&mut self.facts)?;
        task.remembered = self.get()?;
        if !matches!(task.job, Job::Action(_)) {
            self.present(task.speaker)?;
        }
        let State { names, agenda, playback, .. } = self.reader.state;
        agenda.room_for_facts.check(self.facts.len())?;
        let mut remembered = self.facts.iter().rev().take(task.remembered as usize);
        require(remembered.all(|fact| names.check_fact(fact).is_ok()))?;
        if self.is_real {
            task.job.precedence().into_iter().for_each(|it| playback.note_guard(it));
            agenda.add(&task, &self.facts);
        }
        Ok(())
    }

    fn conversation(&mut self) -> Result<(), Refusal> {
        let topic = self.get()?;
        self.reader.fill(&mut self.members)?;
        let State { conversations, speakers, .. } = self.reader.state;
        conversations.room_for_members.check(self.members.len())?;
        require(self.members.iter().all(|&member| speakers.find_slot(member).is_some()))?;
        if self.is_real {
            conversations.add(topic, &self.members);
        }
        Ok(())
    }

    /// The queue has room for a cue to stop each speaker's line, which the `talking` still need.
    fn cues(&mut self, talking: usize) -> Result<(), Refusal> {
        let (mut listeners, mut most) = (0, 0);
        let lists_listeners = self.state().cues.lists_listeners();
        let count = self.each(&mut |it| {
            let cue: QueuedCue = it.get()?;
            (listeners, most) = (listeners + u64::from(cue.listeners), cue.listeners.max(most));
            if it.is_real {
                let listeners = if lists_listeners { cue.listeners } else { 0 };
                it.state().cues.push(cue.kind, cue.time, &cue.utterance, listeners);
            }
            Ok(())
        })?;
        let listed = self.each(&mut |it| {
            let listener: QueuedListener = it.get()?;
            if it.is_real {
                it.state().cues.push_listener(listener);
            }
            Ok(())
        })?;
        require(listed as u64 == listeners)?;
        let State { cues, config, speakers, .. } = self.state();
        cues.room.check((count + talking).saturating_sub(config.speakers as usize))?;
        if lists_listeners {
            speakers.room.check(most as usize)?;
            cues.room_for_listeners.check(listed)?;
        }
        Ok(())
    }

    /// A save from before there were any leaves the game's as they are.
    fn voice_limits(&mut self) -> Result<(), Refusal> {
        if self.reader.defined.version == 1 {
            return Ok(());
        }
        if self.is_real {
            self.state().voice_limits.clear();
        }
        let count = self.each(&mut |it| {
            let (voices, limit): (Voices, u32) = it.get()?;
            if it.is_real { it.state().voice_limits.set(voices, Some(limit)) } else { Ok(()) }
        })?;
        require(count <= VoiceLimits::MOST as usize)
    }

    /// Lists the rules and lines in the section of names that were mounted, and are not.
    fn list_lost(&mut self, names: Section<'bytes>) -> Result<(), Refusal> {
        self.reader.bytes = names.bytes;
        for is_rule in [true, false] {
            self.each(&mut |it| {
                let (id, name) = (it.get()?, it.reader.text()?);
                // Version 1 does not say whose it is, and lists those that were not mounted too.
                let has_home = names.version == 1 || it.reader.home()? != 0;
                let mounts = &it.reader.state.mounts;
                let found = if is_rule { mounts.find_rule(id) } else { mounts.find_line(id) };
                if found.is_some() || name.is_empty() {
                    return Ok(());
                }
                let name = string(name)?;
                it.lose(match (has_home, is_rule) {
                    (true, true) => Lost::Rule { id, name },
                    (true, false) => Lost::Line { id, name },
                    (false, _) => Lost::Unmounted { id, name, is_rule },
                })
            })?;
        }
        Ok(())
    }
}

/// Replaces all that a save holds, or nothing.
pub(crate) fn load(state: &mut State, save: &[u8]) -> Result<Vec<Lost>, Error> {
    let file = open(&SAVE, save)?;
    Ok(load_sections(state, section(&file, STATE)?, section(&file, NAMES)?)?)
}

fn load_sections(
    state: &mut State,
    saved: Section<'_>,
    names: Section<'_>,
) -> Result<Vec<Lost>, Refusal> {
    let defined = &mut Defined::default();
    let mut loader = Loader::new(state, defined, saved);
    // Even a load that fails may have added names.
    let head = loader.head();
    let mut speakers = loader.state().fit_names().and(head)?;
    let body = loader.reader.position();
    // All that follows the roster names its speakers.
    core::mem::swap(&mut loader.state().speakers, &mut speakers);
    let checked = loader.body().and_then(|()| loader.list_lost(names));
    if let Err(error) = checked.and(loader.state().fit_names()) {
        speakers.room.carry_on_from(&loader.state().speakers.room);
        loader.state().speakers = speakers;
        return Err(error);
    }
    drop(speakers);
    loader.reader.rewind(body);
    loader.is_real = true;
    loader.body()?;
    loader.state().free_labels();
    Ok(loader.lost)
}

/// Adds the speaker that a speaker's save holds, or nothing.
pub(crate) fn load_speaker(state: &mut State, save: &[u8]) -> Result<Speaker, Error> {
    let (defined, now) = (&mut Defined::default(), state.clock.now());
    let section = section(&open(&SPEAKER_SAVE, save)?, SPEAKER)?;
    // Those who have been streamed out have left labels behind.
    if !state.names.has_room_for_labels(section.bytes.len()) {
        state.free_labels();
    }
    let mut loader = Loader::new(state, defined, section);
    let head = loader.get::<(u64, Word)>();
    let (id, name) = loader.state().fit_names().and(head)?;
    require(loader.state().names.check_word(name).is_ok())?;
    loader.state().speakers.check_room_for(id)?;
    let body = loader.reader.position();
    let read = |loader: &mut Loader<'_, '_>, slot| {
        let limit = loader.speaker(slot).and_then(|_| loader.get::<Option<u32>>())?;
        loader.marks(now, Some(id)).map(|()| limit)
    };
    let checked = read(&mut loader, 0);
    let fitted = loader.state().fit_names();
    if checked?.is_some() {
        loader.state().voice_limits.check_room()?;
    }
    fitted?;
    let speaker = loader.state().speakers.add(id, name)?;
    let slot = loader.state().speakers.slot_mask().apply(speaker);
    loader.reader.rewind(body);
    loader.is_real = true;
    let limit = read(&mut loader, slot)?;
    loader.state().voice_limits.set(Voices::Around(speaker), limit)?;
    loader.state().write_facts().expire(now);
    Ok(speaker)
}

/// The facts in a region's save, in order of key, if they fit.
pub(crate) fn read_region(state: &mut State, save: &[u8]) -> Result<Vec<Fact>, Error> {
    let (defined, mut facts) = (&mut Defined::default(), reserved::<Fact>(0)?);
    let section = section(&open(&REGION_SAVE, save)?, REGION_FACTS)?;
    let read = Loader::new(state, defined, section).reader.fill(&mut facts);
    state.fit_names().and(read)?;
    require(facts.iter().all(|fact| state.names.check_fact(fact).is_ok()))?;
    state.facts.gauge(Capacity::RegionFacts).check(facts.len())?;
    crate::facts::sort_by_key(&mut facts);
    Ok(facts)
}
