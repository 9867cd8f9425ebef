//! The order of fields and the numbers of variants in saves and logs. A release's are for good.

use super::wire::{Failure, MALFORMED, Reader, Wire, Writer, wire_as, wire_enum, wire_struct};
use crate::agenda::{
    ActiveBeat, BeatPhase, DeferredAction, Job, Kept, KeptPhase, Next, Respondents, Task,
};
use crate::config::{Config, LineEnds, WhenFull};
use crate::conversations::{Conversation, Topic};
use crate::cues::{CueKind, QueuedCue, QueuedListener, StopReason, Utterance};
use crate::draw::Dice;
use crate::error::Refusal;
use crate::facts::{InlineFacts, Origin};
use crate::marks::{KeyedMemory, Mark};
use crate::mounts::{Mount, Mounts, Reference};
use crate::playback::{ActiveLine, Phase, Point};
use crate::precedence::{Guard, Precedence};
use crate::request::Owner;
use crate::speakers::Status;
use crate::state::EarshotCandidates;
use crate::transcript::{Said, SpokenLine};
use crate::voices::Voices;
use sayso_kernel::Fact;
use sayso_kernel::format::MAX_PAYLOAD_FACTS;

wire_as!(Dice, u64, |dice| dice.0, |bits| Some(Dice(bits)));
wire_as!(Conversation, u64, |handle| handle.to_bits(), |bits| Some(Conversation::from_bits(bits)));
wire_as!(Mount, u32, |mount| mount.to_bits(), |bits| Some(Mount::from_bits(bits)));
wire_as!([u64; 2], (u64, u64), |&pair| pair.into(), |pair| Some(pair.into()));

impl Wire for InlineFacts<MAX_PAYLOAD_FACTS> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.slice(self.as_slice());
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let mut few = Self::default();
        for _ in 0..reader.count()? {
            let Fact { key, value } = reader.get()?;
            few.push(key, value);
        }
        Ok(few)
    }
}

wire_struct!(Fact { key, value });
wire_struct!(Origin { rule, written, expires });
wire_struct!(Precedence { priority, guard, depth, since });
wire_struct!(
    Utterance { ticket, speaker, speaker_id, concept, rule, line, outer, facts, dice },
    ..Utterance::BLANK
);
wire_struct!(QueuedListener { speaker, speaker_id, label });
wire_struct!(ActiveLine {
    utterance,
    phase,
    starts,
    length,
    is_timed,
    delay,
    point,
    precedence,
    is_reaction,
    in_beat
});
wire_struct!(ActiveBeat {
    phase,
    concept,
    rule,
    line,
    passed,
    precedence,
    is_reaction,
    rejoin,
    lapse
});
// Its facts, and then `remembered`, follow.
wire_struct!(Task { serial, speaker, ticket, after_end, due, job }, ..Task::BLANK);
wire_struct!(Status { parked, last_line, position, place, label });
wire_struct!(Topic { handle, name, scene });
wire_struct!(SpokenLine { time, speaker_id, speaker_name, concept, rule_id, rule, line_id, line });
wire_struct!(
    Config {
        seed,
        line_ends,
        default_duration,
        earshot,
        speakers,
        speaker_facts,
        speaker_memory,
        world_facts,
        world_memory,
        region_facts,
        names,
        marks,
        used_lines,
        pending,
        pending_facts,
        cues,
        listeners,
        conversations,
        members
    },
    ..Config::default()
);

wire_enum!(LineEnds { 0 => Timed, 1 => Reported, });
wire_enum!(WhenFull { 0 => Fail, 1 => StepAside, });
wire_enum!(Owner { 0 => World, 1 => Speaker(speaker), 2 => Region(mount), });
wire_enum!(Guard { 0 => Wait(limit), 1 => Ignore, });
wire_enum!(Phase { 0 => Chosen, 1 => Started, 2 => QuietUntil(time), });
wire_enum!(Point { 0 => Elsewhere, 1 => After(time), 2 => Mark(thousandths), 3 => End, });
wire_enum!(BeatPhase { 0 => Playing, 1 => Interrupted, 2 => Rejoining, 3 => Paused(voice), });
wire_enum!(Respondents { 0 => One(speaker), 1 => Any, 2 => All { next }, });
wire_enum!(CueKind { 0 => Chosen, 1 => Started, 2 => Stopped(reason), });
wire_enum!(StopReason {
    0 => Ended,
    1 => Interrupted,
    2 => Replaced,
    3 => SpeakerGone,
    4 => CutByGame,
    5 => AudioFailed,
    6 => Unmounted,
    7 => VoiceStolen,
});
wire_enum!(Voices { 0 => All, 1 => Concept(concept), 2 => Around(listener), });
wire_enum!(EarshotCandidates { 0 => Everyone, 1 => Nearby, 2 => Nobody, });
wire_enum!(Mark {
    0 => Spent { rule },
    1 => SpentFor { rule, speaker },
    2 => Cooling { rule },
    3 => CoolingFor { rule, speaker },
    4 => Said { line, speaker },
    5 => Quiet { concept, speaker },
    6 => Knows { whom, speaker },
    7 => Keyed { key, is_own, is_about_speaker, spends, speaker, index },
});
wire_struct!(KeyedMemory { index, value, origin });
wire_struct!(Kept { phase, next, concept, precedence, until });
wire_enum!(KeptPhase { 0 => Speaking, 1 => Waiting, 2 => Rejoining, });
wire_enum!(Next {
    0 => Line { rule, line, leader },
    1 => Beat { rule, line, passed },
    2 => Followup(asked),
});
wire_enum!(DeferredAction {
    0 => CloseScene { scene, key },
    1 => EndConversation { name },
    2 => Introduce { whom, label },
    3 => Stimulate { concept },
});

/// 1 is a waiting request as version 1 of the section has it, and 5 is one with all its fields.
impl Wire for Job {
    fn write(&self, writer: &mut Writer<'_>) {
        match *self {
            Self::Followup { asked, concept, precedence } => {
                writer.put(&((0u64, asked), (concept, precedence)));
            }
            Self::Stimulus { concept, held_from } => writer.put(&(2u64, (concept, held_from))),
            Self::Action(action) => writer.put(&(3u64, action)),
            Self::Beat(beat) => writer.put(&(4u64, beat)),
            Self::Kept(kept) => writer.put(&(6u64, kept)),
            Self::Waiting { concept, precedence, is_reaction, voice, is_held } => {
                writer.put(&((5u64, concept), (precedence, is_reaction)));
                writer.put(&(voice, is_held));
            }
        }
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        Ok(match reader.get::<u64>()? {
            0 => Self::Followup {
                asked: reader.get()?,
                concept: reader.get()?,
                precedence: reader.get()?,
            },
            2 => Self::Stimulus { concept: reader.get()?, held_from: reader.get()? },
            3 => Self::Action(reader.get()?),
            4 => Self::Beat(reader.get()?),
            6 => Self::Kept(reader.get()?),
            tag @ (1 | 5) => {
                let (concept, (precedence, is_reaction)) = reader.get()?;
                let (voice, is_held) = if tag == 5 { reader.get()? } else { (None, false) };
                Self::Waiting { concept, precedence, is_reaction, voice, is_held }
            }
            _ => return Err(MALFORMED),
        })
    }
}

/// Version 2 of the section adds its database, since two may use one identity.
impl Wire for Reference {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.put(&(self.id, writer.dictionary.database_number(self.home)));
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let id = reader.get()?;
        if reader.defined.version > 1 {
            return Ok(Self { id, home: reader.home()?, position: 0 });
        }
        let mounts = &reader.state.mounts;
        let found = mounts.find_line(id).or_else(|| mounts.find_rule(id));
        Ok(Self {
            id,
            home: found.map_or(0, |spot| mounts.at(spot).handle().to_bits()),
            position: 0,
        })
    }
}

/// Version 2 of the section adds its priority.
impl Wire for QueuedCue {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.put(&((self.kind, self.time), self.listeners));
        writer.put(&self.utterance);
        writer.put(&self.utterance.priority);
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let ((kind, time), listeners) = reader.get()?;
        let mut cue = Self { kind, time, listeners, utterance: reader.get()? };
        if reader.defined.version > 1 {
            cue.utterance.priority = reader.get()?;
        }
        Ok(cue)
    }
}

/// Writes what is read as a [`SpokenLine`], with no need to own its names.
pub(super) fn write_spoken(writer: &mut Writer<'_>, mounts: &Mounts, said: &Said) {
    writer.put(&((said.time, said.speaker_id), (said.speaker_name, said.concept)));
    writer.put(&said.rule.id);
    writer.text(mounts.rule_name(said.rule));
    writer.put(&said.line.id);
    writer.text(mounts.line_name(said.line));
}
