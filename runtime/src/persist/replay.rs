//! Replaying a log, against the rules that it was recorded with or against edited ones.

use super::record::{MAGIC, VERSION, check_of};
use super::wire::{Defined, MALFORMED, Reader, take_counted, wire_as, wire_struct};
use super::{Call, Question, Recorder};
use crate::cue::Take;
use crate::runtime::Engine;
use crate::state::IdMap;
use crate::{Choice, Config, Database, Error, Host, Line, Mount, OpenError, Owner, Request, Rule};
use crate::{Runtime, Speaker, Ticket, Time, Word};
use alloc::{borrow::Cow, boxed::Box, string::String, vec::Vec};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use sayso_kernel::container::check_version;

/// A line that was chosen and committed to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpokenLine {
    /// When it was chosen.
    pub time: Time,
    /// The speaker's lasting id.
    pub speaker_id: u64,
    /// The speaker's name.
    pub speaker_name: Word,
    /// The concept that it answered.
    pub concept: Word,
    /// The rule's identity.
    pub rule_id: u64,
    /// The rule's name.
    pub rule: String,
    /// The line's identity.
    pub line_id: u64,
    /// The line's name.
    pub line: String,
}

wire_as!(String, Cow<'static, str>, |text| text.clone().into(), |text| Some(text.into_owned()));
wire_struct!(SpokenLine { time, speaker_id, speaker_name, concept, rule_id, rule, line_id, line });

impl SpokenLine {
    #[cold]
    pub(super) fn new(engine: &Engine, take: &Take) -> Self {
        let mounts = &engine.mounts;
        Self {
            time: engine.state.now,
            speaker_id: take.speaker_id,
            speaker_name: take.speaker.name(),
            concept: take.concept,
            rule_id: take.rule.id,
            rule: mounts
                .resolve_rule(take.rule)
                .map_or("", |spot| Rule::new(mounts, spot).name())
                .into(),
            line_id: take.line.id,
            line: mounts
                .resolve_line(take.line)
                .map_or("", |spot| Line::new(mounts, spot).name())
                .into(),
        }
    }
}

/// What one logged call said when it was recorded, and what it says now.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayStep {
    /// The lines in the log.
    pub recorded: Vec<SpokenLine>,
    /// The lines of the replay. With the rules unchanged, they are the same.
    pub replayed: Vec<SpokenLine>,
}

/// The host's answers in the latest call that asked each question. They are given out in order, and
/// then the last again, so that edited rules that ask more get a likely answer.
#[derive(Default)]
pub(crate) struct Answers(IdMap<u64, (Vec<bool>, AtomicUsize)>);

impl Answers {
    pub fn answer(&self, question: Question) -> Option<bool> {
        let (answers, given) = self.0.get(&question.0)?;
        answers.get(given.fetch_add(1, Relaxed)).or(answers.last()).copied()
    }

    fn learn(&mut self, recorded: &[u64]) {
        recorded.iter().for_each(|bits| _ = self.0.remove(&(bits & !1)));
        recorded.iter().for_each(|bits| self.0.entry(bits & !1).or_default().0.push(bits & 1 == 1));
    }
}

/// Plays a log from [`Runtime::start_recording`] again, one call at a time.
pub struct Replay<'a> {
    runtime: Runtime,
    rest: &'a [u8],
    defined: Defined,
    databases: Vec<Database>,
    /// The log's handle for each mounted database, and the replay's.
    mounts: Vec<(Mount, Mount)>,
    edited: Vec<String>,
}

/// Takes one record from the front of `log`. `None` if the log ends there or within it.
fn take_record<'a>(log: &mut &'a [u8]) -> Result<Option<&'a [u8]>, Error> {
    let mut rest = *log;
    let Some((record, check)) = take_counted(&mut rest).zip(rest.split_off(..2)) else {
        return Ok(None);
    };
    if check == check_of(record) {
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
        if !log.iter().zip(MAGIC).all(|(&found, expected)| found == expected) {
            return Err(OpenError::WrongKind { expected: "log" }.into());
        }
        let truncated =
            OpenError::Truncated { expected: log.len() as u64 + 1, found: log.len() as u64 };
        let (version, mut rest) =
            log.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or(truncated)?;
        check_version(u32::from_le_bytes(*version), VERSION)?;
        let bytes = take_record(&mut rest)?.ok_or(truncated)?;

        // A config holds no names, so any runtime can read one.
        let (mut defined, mut engine) =
            (Defined::default(), Runtime::new(Config::default())?.engine);
        let config: Config = Reader {
            bytes,
            defined: &mut defined,
            vocabulary: &mut engine.vocabulary,
            speakers: &engine.state.speakers,
        }
        .get()?;
        config.validate().map_err(|_| MALFORMED)?;
        let mut runtime = Runtime::new(config)?;
        runtime.engine.recorder = Some(Box::new(Recorder::new(None)?));
        runtime.engine.recorded_answers = Some(Box::default());
        Ok(Self { runtime, rest, defined, databases, mounts: Vec::new(), edited: Vec::new() })
    }

    /// Turns tracing on, so that `host` sees each query and can [explain](crate::Moment::explain) it.
    /// Tests and earshot are answered from the log, not by `host`.
    pub fn trace(&mut self, host: Box<dyn Host>) {
        self.runtime.set_host(host);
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
        let Some(bytes) = take_record(&mut self.rest)? else { return Ok(None) };
        let engine = &mut self.runtime.engine;
        let mut reader = Reader {
            bytes,
            defined: &mut self.defined,
            vocabulary: &mut engine.vocabulary,
            speakers: &engine.state.speakers,
        };
        let call = reader.get()?;
        let (answers, recorded): (Vec<u64>, _) =
            if reader.bytes.is_empty() { Default::default() } else { reader.get()? };
        engine.state.world.fit(&engine.vocabulary)?;
        if let Some(known) = &mut engine.recorded_answers {
            known.learn(&answers);
        }
        self.perform(call)?;
        let replayed = self
            .runtime
            .engine
            .recorder
            .as_mut()
            .map(|recorder| core::mem::take(&mut recorder.spoken));
        Ok(Some(ReplayStep { recorded, replayed: replayed.unwrap_or_default() }))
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
        self.runtime.current_line(speaker).ok().flatten().map_or(Ticket(0), |cue| cue.ticket())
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
            Call::Load { save } => _ = self.runtime.load(&save.0)?,
            call => _ = self.attempt(call),
        }
        Ok(())
    }

    fn attempt(&mut self, call: Call<'_>) -> Result<(), Error> {
        match call {
            Call::Advance { elapsed } => self.runtime.advance(elapsed),
            Call::Poll {} => {
                self.runtime.poll();
                // Edited rules may give more cues than the game polled for.
                while !self.edited.is_empty() && self.runtime.poll().is_some() {}
                Ok(())
            }
            Call::Raise { speaker, concept, facts } => {
                self.runtime.raise(&Request::new(speaker, concept).with(&facts)).map(drop)
            }
            Call::Speak { speaker, concept, facts, rule, raise } => {
                let request = Request::new(speaker, concept).with(&facts);
                if self.edited.is_empty() {
                    self.runtime.speak(&request, &Choice::from_parts(rule, raise)).map(drop)
                } else {
                    self.runtime.raise_as(&request, raise).map(drop)
                }
            }
            Call::SetFacts { owner, facts } => self.runtime.set_facts(self.owner(owner), &facts),
            Call::ClearFacts { owner } => self.runtime.clear_facts(self.owner(owner)),
            Call::Remember { owner, fact, lasts } => {
                self.runtime.remember(self.owner(owner), fact, lasts)
            }
            Call::AddSpeaker { id, name } => self.runtime.add_speaker(id, name).map(drop),
            Call::RemoveSpeaker { speaker } => self.runtime.remove_speaker(speaker),
            Call::SetParked { speaker, parked } => self.runtime.set_parked(speaker, parked),
            Call::SetPosition { speaker, position } => self.runtime.set_position(speaker, position),
            Call::SetPlace { speaker, place } => self.runtime.set_place(speaker, place),
            Call::SetKnownAs { whom, listener, label } => {
                let name = String::from(self.runtime.engine.vocabulary.label_text(label));
                self.runtime.set_known_as(whom, listener, &name)
            }
            Call::EndLine { speaker } => self.runtime.end_line(self.ticket(speaker)),
            Call::SetDuration { speaker, duration } => {
                self.runtime.set_duration(self.ticket(speaker), duration)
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
                let circles = self.runtime.engine.state.scenes.conversations.iter().rev();
                let mut alike = circles.filter(|circle| {
                    circle.name == name && circle.members.first().copied() == member
                });
                self.runtime.end_conversation(
                    alike.nth(later as usize).ok_or(Error::StaleConversation)?.handle,
                )
            }
            Call::CloseScene { scene } => self.runtime.close_scene(scene),
            Call::Stimulate { concept, facts, perceivers } => {
                self.runtime.stimulate(concept, &facts, &perceivers)
            }
            Call::SafeMoment { speaker } => self.runtime.report_safe_moment(speaker),
            Call::Mount { .. } | Call::Reload { .. } | Call::Unmount { .. } | Call::Load { .. } => {
                self.perform(call)
            }
        }
    }
}
