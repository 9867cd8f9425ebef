//! Replaying a log, against the rules that it was recorded with or against edited ones.

#[cfg(feature = "std")]
pub(crate) mod checkpoint;

use crate::config::Config;
use crate::cues::{Cue, Ticket};
use crate::error::Error;
use crate::mounts::Mount;
use crate::persist::record::{MAGIC, VERSION, check_of};
use crate::persist::wire::{Blob, Defined, MALFORMED, Reader, take_counted};
use crate::persist::{Call, OWN_SECTIONS, open_save, ring};
use crate::request::{Choice, Owner, Request};
use crate::runtime::Runtime;
use crate::speakers::Speaker;
use crate::state::{EarshotCandidates, Host, State};
use crate::storage::boxed;
use crate::transcript::{SpokenLine, Transcript};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use sayso_kernel::container::check_version;
use sayso_kernel::{Database, OpenError};

/// A log whose config would take more is taken to be damaged.
const MOST_BYTES: u64 = 8 << 30;

/// What one logged call said when it was recorded, and what it says now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayStep {
    /// The lines in the log.
    pub recorded: Vec<SpokenLine>,
    /// The lines of the replay. With the rules unchanged, they are the same.
    pub replayed: Vec<SpokenLine>,
    /// What [libraries](crate::library) put in the log here. Their calls on the runtime are steps
    /// of their own, so a replay needs none of this.
    pub sections: Vec<LoggedSection>,
}

/// A library's state, or an entry of its own, in a log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoggedSection {
    /// The library's [tag](crate::library::Library::TAG).
    pub tag: [u8; 4],
    /// The [version](crate::library::Library::VERSION) that wrote it.
    pub version: u32,
    /// It is the library's section of a save, from the start of the log or from a load. Otherwise
    /// it is from [`Runtime::log_entry`].
    pub is_state: bool,
    /// What it holds.
    pub bytes: Vec<u8>,
}

impl LoggedSection {
    /// Those of `call`, whose record ends with what `reader` has left.
    fn all(call: &Call<'_>, reader: &mut Reader<'_, '_>) -> Result<Vec<Self>, Error> {
        let mut all = Vec::new();
        if let Call::Load { save } = call {
            let sections = open_save(&save.0)?.sections();
            all.extend(sections.filter(|it| !OWN_SECTIONS.contains(&it.tag)).map(|it| Self {
                tag: it.tag,
                version: it.version,
                is_state: true,
                bytes: it.bytes.to_vec(),
            }));
        }
        if !reader.bytes.is_empty() {
            let ((tag, version), Blob(bytes)) = reader.get::<((u32, u32), _)>()?;
            all.push(Self {
                tag: tag.to_le_bytes(),
                version,
                is_state: false,
                bytes: bytes.into(),
            });
        }
        Ok(all)
    }
}

/// Plays a log from [`Runtime::start_recording`] again, one call at a time.
pub struct Replay<'a> {
    runtime: Runtime,
    rest: &'a [u8],
    /// In a log of the latest calls, the half that follows `rest`.
    later_half: &'a [u8],
    defined: Defined,
    databases: Vec<Database>,
    /// The log's handle for each mounted database, and the replay's.
    mounts: Vec<(Mount, Mount)>,
    edited: Vec<String>,
    /// How many saves have been loaded, counting the one that the log opens with.
    pub(crate) loads: usize,
    world_writes: usize,
}

/// A log's records, or those of a ring's two halves, earlier first.
fn records_of(log: &[u8]) -> [&[u8]; 2] {
    let after_magic = log.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk);
    let Some((version, rest)) = after_magic else { return Default::default() };
    match ring::halves(log).filter(|_| u32::from_le_bytes(*version) > 1) {
        Some([[], only]) => [only, &[]],
        Some(halves) => halves,
        None => [rest, &[]],
    }
}

fn blank_runtime(config: Config, is_format_1: bool) -> Result<Runtime, Error> {
    let mut runtime = Runtime::new(config)?;
    let state = runtime.state_mut();
    state.is_format_1 = is_format_1;
    state.callbacks.set_earshot_candidates(EarshotCandidates::Everyone);
    state.callbacks.set_transcript(Some(boxed(Transcript::default())?));
    Ok(runtime)
}

/// Takes one record from the front of `log`. `None` if the log ends there or within it.
fn take_record<'a>(log: &mut &'a [u8]) -> Result<Option<&'a [u8]>, Error> {
    let mut rest = *log;
    let Some((record, check)) = take_counted(&mut rest).zip(rest.split_off(..2)) else {
        return Ok(None);
    };
    // No record is empty, but three zeros would pass for one.
    if check == check_of(record) && !record.is_empty() {
        *log = rest;
        Ok(Some(record))
    } else if rest.iter().all(|&byte| byte == 0) {
        // A crash can leave the last record half written, or zeros where it should be.
        Ok(None)
    } else {
        Err(OpenError::Damaged { part: "record" }.into())
    }
}

impl<'a> Replay<'a> {
    /// Opens a log. Each database that it mounts is taken from `databases`: the same build if it is
    /// there, or else one of the same name, or else the only one.
    pub fn open(log: &'a [u8], databases: Vec<Database>) -> Result<Self, Error> {
        Self::open_with(log, databases, &|_| ())
    }

    /// The same, after a `change` to the log's config.
    #[doc(hidden)]
    pub fn open_with(
        log: &'a [u8],
        databases: Vec<Database>,
        change: &dyn Fn(&mut Config),
    ) -> Result<Self, Error> {
        if !log.iter().zip(MAGIC).all(|(&found, expected)| found == expected) {
            return Err(OpenError::WrongKind { expected: "log" }.into());
        }
        let truncated =
            OpenError::Truncated { expected: log.len() as u64 + 1, found: log.len() as u64 };
        let (version, _) =
            log.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or(truncated)?;
        let version = u32::from_le_bytes(*version);
        check_version(version, VERSION)?;
        let [mut rest, later_half] = records_of(log);
        let bytes = take_record(&mut rest)?.ok_or(truncated)?;

        // A config holds no names, so any runtime can read one.
        let (mut defined, mut blank) = (Defined::default(), Runtime::new(Config::default())?);
        let mut reader = Reader { bytes, defined: &mut defined, state: blank.state_mut() };
        let mut config: Config = reader.get()?;
        if version > 1 {
            config.when_full = reader.get()?;
        }
        change(&mut config);
        config.bytes(&[]).ok().filter(|&bytes| bytes <= MOST_BYTES).ok_or(MALFORMED)?;
        let runtime = blank_runtime(config, version == 1)?;
        let (mounts, edited, loads, world_writes) = Default::default();
        Ok(Self {
            runtime,
            rest,
            later_half,
            defined,
            databases,
            mounts,
            edited,
            loads,
            world_writes,
        })
    }

    /// Turns tracing on, so that `host` sees each query and can [explain](crate::Moment::explain) it.
    /// Tests and earshot are answered from the log, not by `host`.
    pub fn trace(&mut self, host: Box<dyn Host>) {
        self.runtime.state_mut().callbacks.set_host(host);
        self.runtime.set_tracing(true);
    }

    /// The runtime, as the calls so far have left it.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// The names of the databases mounted so far that are not the builds that were recorded.
    pub fn edited(&self) -> &[String] {
        &self.edited
    }

    /// Once [`Replay::step`] has given `None`: whether the log ended in the middle of a call.
    pub fn was_cut_short(&self) -> bool {
        !self.rest.is_empty()
    }

    /// Makes the next call, or gives `None` at the end of the log.
    pub fn step(&mut self) -> Result<Option<ReplayStep>, Error> {
        self.step_with(&mut |_| {})
    }

    /// The same, and shows `on_cue` each cue that the call polls.
    #[doc(hidden)]
    pub fn step_with(
        &mut self,
        on_cue: &mut dyn FnMut(Cue<'_>),
    ) -> Result<Option<ReplayStep>, Error> {
        if self.rest.is_empty() && !self.later_half.is_empty() {
            self.enter_later_half()?;
        }
        let Some(bytes) = take_record(&mut self.rest)? else { return Ok(None) };
        let mut reader =
            Reader { bytes, defined: &mut self.defined, state: self.runtime.state_mut() };
        let call = reader.get()?;
        let (answers, recorded): (Vec<u64>, _) =
            if reader.bytes.is_empty() { Default::default() } else { reader.get()? };
        let sections = LoggedSection::all(&call, &mut reader)?;
        let State { names, facts, callbacks, .. } = self.runtime.state_mut();
        facts.fit(names)?;
        callbacks.replayed_answers().learn(&answers);
        if let Call::Poll {} = call {
            // Edited rules may give more cues than the game polled for.
            while self.runtime.poll().map(&mut *on_cue).is_some() && !self.edited.is_empty() {}
        }
        if let Call::SetFacts { owner: Owner::World, .. }
        | Call::ClearFacts { owner: Owner::World } = call
        {
            self.world_writes += 1;
        }
        self.perform(call)?;
        let State { callbacks, mounts, .. } = self.runtime.state_mut();
        let replayed = callbacks.transcript_mut().map_or(Vec::new(), |transcript| {
            let lines = transcript.spoken().iter().map(|said| said.spelled_out(mounts)).collect();
            transcript.clear();
            lines
        });
        Ok(Some(ReplayStep { recorded, replayed, sections }))
    }

    /// Passes over its config, mounts and state, to which the earlier half has led.
    fn enter_later_half(&mut self) -> Result<(), Error> {
        (self.rest, self.defined) = (core::mem::take(&mut self.later_half), Defined::default());
        take_record(&mut self.rest)?;
        while let Some(bytes) = take_record(&mut self.rest)? {
            let mut reader =
                Reader { bytes, defined: &mut self.defined, state: self.runtime.state_mut() };
            if let Call::Load { .. } = reader.get()? {
                break;
            }
        }
        Ok(())
    }

    fn database(&mut self, name: &str, checksum: u64) -> Result<Database, Error> {
        if let Some(same) = self.databases.iter().find(|database| database.checksum() == checksum) {
            return Ok(same.clone());
        }
        let named =
            self.databases.iter().find(|database| database.name().eq_ignore_ascii_case(name));
        let only = self.databases.first().filter(|only| {
            self.databases.len() == 1
                && self.runtime.mounts().all(|(_, mounted)| mounted.checksum() != only.checksum())
        });
        let database = named.or(only).ok_or_else(|| Error::DatabaseNeeded(name.into()))?;
        if !self.edited.iter().any(|edited| edited == name) {
            self.edited.push(name.into());
        }
        Ok(database.clone())
    }

    fn mount(&self, logged: Mount) -> Mount {
        self.mounts
            .iter()
            .find(|(known, _)| *known == logged)
            .map_or(Mount::from_bits(0), |&(_, mount)| mount)
    }

    fn owner(&self, logged: Owner) -> Owner {
        if let Owner::Region(mount) = logged { Owner::Region(self.mount(mount)) } else { logged }
    }

    fn ticket(&self, speaker: Speaker) -> Ticket {
        self.runtime
            .current_line(speaker)
            .ok()
            .flatten()
            .map_or(Ticket::from_bits(0), |cue| cue.ticket())
    }

    /// Fails only for what the rest of the log cannot do without. Other calls may have failed when
    /// they were recorded too.
    fn perform(&mut self, call: Call<'_>) -> Result<(), Error> {
        match call {
            Call::Mount { mount, name, checksum } => {
                let database = self.database(&name, checksum)?;
                self.mounts.push((mount, self.runtime.mount(database)?));
            }
            Call::Reload { mount, name, checksum } => {
                let database = self.database(&name, checksum)?;
                self.runtime.reload(self.mount(mount), database)?;
            }
            Call::Unmount { mount } => {
                _ = self.runtime.unmount(self.mount(mount));
                self.mounts.retain(|&(logged, _)| logged != mount);
            }
            Call::Load { save } => {
                self.runtime.load(&save.0)?;
                self.loads += 1;
            }
            call => _ = self.attempt(call),
        }
        Ok(())
    }

    fn attempt(&mut self, call: Call<'_>) -> Result<(), Error> {
        match call {
            Call::Advance { elapsed } => self.runtime.advance(elapsed),
            Call::Poll {} => Ok(()),
            Call::Raise { speaker, concept, facts } => {
                self.runtime.raise(&Request::new(speaker, concept).with(&facts)).map(drop)
            }
            Call::Speak { speaker, concept, facts, rule, raise } => {
                let request = Request::new(speaker, concept).with(&facts);
                if self.edited.is_empty() {
                    self.runtime.speak(&request, &Choice::from_parts(rule, 0, raise)).map(drop)
                } else {
                    self.runtime.raise_as(&request, raise).map(drop)
                }
            }
            Call::SetFacts { owner, facts } => self.runtime.set_facts(self.owner(owner), &facts),
            Call::ClearFacts { owner } => self.runtime.clear_facts(self.owner(owner)),
            Call::Remember { owner, fact, lasts } => {
                self.runtime.remember(self.owner(owner), fact, lasts)
            }
            Call::RememberFor { owner, index, fact, lasts } => {
                self.runtime.remember_for(self.owner(owner), index, fact, lasts)
            }
            Call::AddSpeaker { id, name } => self.runtime.add_speaker(id, name).map(drop),
            Call::RemoveSpeaker { speaker } => self.runtime.remove_speaker(speaker),
            Call::SetParked { speaker, parked } => self.runtime.set_parked(speaker, parked),
            Call::SetPosition { speaker, position } => self.runtime.set_position(speaker, position),
            Call::SetPlace { speaker, place } => self.runtime.set_place(speaker, place),
            Call::SetKnownAs { whom, listener, name } => {
                self.runtime.set_known_as(whom, listener, &name.0)
            }
            Call::EndLine { speaker } => self.runtime.end_line(self.ticket(speaker)),
            Call::SetDuration { speaker, duration } => {
                self.runtime.set_duration(self.ticket(speaker), duration)
            }
            Call::MovePointOfNoReturn { speaker, thousandths } => {
                let share = thousandths as f32 / 1000.0;
                self.runtime.move_point_of_no_return(self.ticket(speaker), share)
            }
            Call::StopLine { speaker, reason } => {
                self.runtime.stop_line(self.ticket(speaker), reason)
            }
            Call::PointOfNoReturn { speaker } => {
                self.runtime.report_point_of_no_return(self.ticket(speaker))
            }
            Call::AbandonTalk { speaker } => self.runtime.abandon_talk(speaker),
            Call::BeginConversation { name, members, scene } => {
                self.runtime.begin_conversation(name, &members, scene).map(drop)
            }
            Call::EndConversation { name, member, later } => {
                let all = self.runtime.state().conversations.all().rev();
                let alike = all.filter(|it| it.is_like(name, member)).nth(later as usize);
                self.runtime.end_conversation(alike.ok_or(Error::StaleConversation)?.topic.handle)
            }
            Call::CloseScene { scene } => self.runtime.close_scene(scene),
            Call::Stimulate { concept, facts, perceivers } => {
                self.runtime.stimulate(concept, &facts, &perceivers)
            }
            Call::SafeMoment { speaker } => self.runtime.report_safe_moment(speaker),
            Call::LoadSpeaker { save } => self.runtime.load_speaker(&save.0).map(drop),
            Call::SetEarshotCandidates { candidates } => {
                self.runtime.set_earshot_candidates(candidates);
                Ok(())
            }
            Call::SetVoiceLimit { voices, limit } => self.runtime.set_voice_limit(voices, limit),
            Call::SetRegionPlace { mount, place } => {
                self.runtime.set_region_place(self.mount(mount), place)
            }
            Call::Receive { message } => self.runtime.receive(&message.0).map(drop),
            Call::Mount { .. } | Call::Reload { .. } | Call::Unmount { .. } | Call::Load { .. } => {
                self.perform(call)
            }
        }
    }
}
