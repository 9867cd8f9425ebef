//! The conversations under way, and who is in each.

use crate::config::Config;
use crate::error::{Capacity, Refusal};
use crate::speakers::Speaker;
use crate::storage::reserved;
use alloc::vec::Vec;
use sayso_kernel::Word;

/// A handle to a conversation. It stays good through a save and load, and goes stale when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conversation(u64);

impl Conversation {
    /// The handle as a number, which is never 0.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that gave `bits`.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

pub(crate) struct ConversationRecord {
    pub handle: Conversation,
    pub name: Word,
    /// The scene that owns it, whose closing ends it.
    pub scene: Option<Word>,
    pub members: Vec<Speaker>,
}

pub(crate) struct Conversations {
    /// Oldest first.
    list: Vec<ConversationRecord>,
    /// A list of members for each conversation that there is room for.
    spare: Vec<Vec<Speaker>>,
    members: usize,
}

impl Conversations {
    pub fn new(config: &Config) -> Result<Self, Refusal> {
        let mut spare = reserved(config.conversations)?;
        for _ in 0..config.conversations {
            spare.push(reserved(config.members)?);
        }
        Ok(Self { list: reserved(config.conversations)?, spare, members: config.members as usize })
    }

    /// Oldest first.
    pub fn all(&self) -> &[ConversationRecord] {
        &self.list
    }

    /// The speaker's conversations, latest first.
    #[inline]
    pub fn of(&self, speaker: Speaker) -> impl Iterator<Item = &ConversationRecord> {
        self.list.iter().rev().filter(move |it| it.members.contains(&speaker))
    }

    #[inline]
    pub fn current(&self, speaker: Speaker) -> Option<&ConversationRecord> {
        self.of(speaker).next()
    }

    pub fn check_room(&self, conversations: usize, members: usize) -> Result<(), Refusal> {
        Capacity::Conversations.check(conversations <= self.spare.len())?;
        Capacity::Members.check(members <= self.members)
    }

    /// The caller has checked that there is room.
    pub fn add(
        &mut self,
        handle: Conversation,
        name: Word,
        scene: Option<Word>,
        members: &[Speaker],
    ) {
        let mut list = self.spare.pop().unwrap_or_default();
        list.extend_from_slice(members);
        self.list.push(ConversationRecord { handle, name, scene, members: list });
    }

    pub fn end(&mut self, handle: Conversation) {
        self.end_if(|it| it.handle == handle);
    }

    pub fn end_all_in(&mut self, scene: Word) {
        self.end_if(|it| it.scene == Some(scene));
    }

    /// Takes the speaker out of all. One that this leaves with nobody to talk to ends.
    pub fn leave(&mut self, speaker: Speaker) {
        self.end_if(|it| {
            let before = it.members.len();
            it.members.retain(|&member| member != speaker);
            it.members.len() < before.min(2)
        });
    }

    fn end_if(&mut self, ends: impl FnMut(&mut ConversationRecord) -> bool) {
        for mut ended in self.list.extract_if(.., ends) {
            ended.members.clear();
            self.spare.push(ended.members);
        }
    }
}
