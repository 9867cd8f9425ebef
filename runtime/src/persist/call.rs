//! The calls that a log holds: every one that can change what is said.

use super::wire::{Blob, LabelText, wire_enum};
use crate::clock::Time;
use crate::cues::StopReason;
use crate::mounts::Mount;
use crate::request::Owner;
use crate::speakers::Speaker;
use crate::state::EarshotCandidates;
use crate::voices::Voices;
use alloc::borrow::Cow;
use sayso_kernel::{Fact, Value, Word};

/// Calls on a line name its speaker, not its ticket, so that they still apply under edited rules.
pub(crate) enum Call<'a> {
    Advance {
        elapsed: Time,
    },
    Poll {},
    Raise {
        speaker: Speaker,
        concept: Word,
        facts: Cow<'a, [Fact]>,
    },
    Speak {
        speaker: Speaker,
        concept: Word,
        facts: Cow<'a, [Fact]>,
        rule: u64,
        raise: u64,
    },
    SetFacts {
        owner: Owner,
        facts: Cow<'a, [Fact]>,
    },
    ClearFacts {
        owner: Owner,
    },
    Remember {
        owner: Owner,
        fact: Fact,
        lasts: Option<Time>,
    },
    RememberFor {
        owner: Owner,
        index: Value,
        fact: Fact,
        lasts: Option<Time>,
    },
    AddSpeaker {
        id: u64,
        name: Word,
    },
    RemoveSpeaker {
        speaker: Speaker,
    },
    SetParked {
        speaker: Speaker,
        parked: bool,
    },
    SetPosition {
        speaker: Speaker,
        position: Option<[f32; 3]>,
    },
    SetPlace {
        speaker: Speaker,
        place: Option<Word>,
    },
    SetKnownAs {
        whom: Speaker,
        listener: Option<Speaker>,
        name: LabelText<'a>,
    },
    EndLine {
        speaker: Speaker,
    },
    SetDuration {
        speaker: Speaker,
        duration: Time,
    },
    StopLine {
        speaker: Speaker,
        reason: StopReason,
    },
    PointOfNoReturn {
        speaker: Speaker,
    },
    AbandonTalk {
        speaker: Speaker,
    },
    BeginConversation {
        name: Word,
        members: Cow<'a, [Speaker]>,
        scene: Option<Word>,
    },
    /// The conversation with this name and first member that has `later` more like it after it.
    EndConversation {
        name: Word,
        member: Option<Speaker>,
        later: u32,
    },
    CloseScene {
        scene: Word,
    },
    Stimulate {
        concept: Word,
        facts: Cow<'a, [Fact]>,
        perceivers: Cow<'a, [Speaker]>,
    },
    SafeMoment {
        speaker: Speaker,
    },
    Mount {
        mount: Mount,
        name: Cow<'a, str>,
        checksum: u64,
    },
    Reload {
        mount: Mount,
        name: Cow<'a, str>,
        checksum: u64,
    },
    Unmount {
        mount: Mount,
    },
    Load {
        save: Blob<'a>,
    },
    LoadSpeaker {
        save: Blob<'a>,
    },
    SetEarshotCandidates {
        candidates: EarshotCandidates,
    },
    SetVoiceLimit {
        voices: Voices,
        limit: Option<u32>,
    },
    SetRegionPlace {
        mount: Mount,
        place: Option<Word>,
    },
    Receive {
        message: Blob<'a>,
    },
    MovePointOfNoReturn {
        speaker: Speaker,
        thousandths: u32,
    },
}

wire_enum!(Call<'_> {
    0 => Advance { elapsed },
    1 => Poll {},
    2 => Raise { speaker, concept, facts },
    3 => Speak { speaker, concept, facts, rule, raise },
    4 => SetFacts { owner, facts },
    5 => ClearFacts { owner },
    6 => Remember { owner, fact, lasts },
    7 => AddSpeaker { id, name },
    8 => RemoveSpeaker { speaker },
    9 => SetParked { speaker, parked },
    10 => SetPosition { speaker, position },
    11 => SetPlace { speaker, place },
    12 => SetKnownAs { whom, listener, name },
    13 => EndLine { speaker },
    14 => SetDuration { speaker, duration },
    15 => StopLine { speaker, reason },
    16 => PointOfNoReturn { speaker },
    17 => AbandonTalk { speaker },
    18 => BeginConversation { name, members, scene },
    19 => EndConversation { name, member, later },
    20 => CloseScene { scene },
    21 => Stimulate { concept, facts, perceivers },
    22 => SafeMoment { speaker },
    23 => Mount { mount, name, checksum },
    24 => Reload { mount, name, checksum },
    25 => Unmount { mount },
    26 => Load { save },
    27 => LoadSpeaker { save },
    28 => SetEarshotCandidates { candidates },
    29 => SetVoiceLimit { voices, limit },
    30 => SetRegionPlace { mount, place },
    31 => Receive { message },
    32 => MovePointOfNoReturn { speaker, thousandths },
    40 => RememberFor { owner, index, fact, lasts },
});
