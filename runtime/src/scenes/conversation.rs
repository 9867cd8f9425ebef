//! Conversations, and the scenes that own them. A scene is open while the world remembers `scene.NAME`.

use crate::error::reserved;
use crate::persist::Call;
use crate::runtime::Engine;
use crate::state::State;
use crate::{Capacity, Config, Error, Fact, Key, Owner, Runtime, Speaker, Value, Word};
use alloc::vec::Vec;

/// A handle to a conversation. It stays good through a save and load, and goes stale when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conversation(pub(crate) u64);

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

pub(crate) struct Circle {
    pub handle: Conversation,
    pub name: Word,
    pub scene: Option<Word>,
    pub members: Vec<Speaker>,
}

pub(crate) struct Scenes {
    /// Oldest first.
    pub conversations: Vec<Circle>,
    /// A list of members for each conversation that there is room for.
    spare: Vec<Vec<Speaker>>,
    members: usize,
}

impl Scenes {
    pub fn new(config: &Config) -> Result<Self, Error> {
        let mut spare = reserved(config.conversations)?;
        for _ in 0..config.conversations {
            spare.push(reserved(config.members)?);
        }
        Ok(Self {
            conversations: reserved(config.conversations)?,
            spare,
            members: config.members as usize,
        })
    }

    /// The speaker's conversations, latest first.
    #[inline]
    pub fn of(&self, speaker: Speaker) -> impl Iterator<Item = &Circle> {
        self.conversations.iter().rev().filter(move |circle| circle.members.contains(&speaker))
    }

    #[inline]
    pub fn current(&self, speaker: Speaker) -> Option<&Circle> {
        self.of(speaker).next()
    }

    pub fn check_room(&self, conversations: usize, members: usize) -> Result<(), Error> {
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
        self.conversations.push(Circle { handle, name, scene, members: list });
    }

    /// Ends the conversations that `ends` picks, and returns how many that was.
    pub fn end(&mut self, ends: impl FnMut(&mut Circle) -> bool) -> usize {
        let before = self.spare.len();
        for mut circle in self.conversations.extract_if(.., ends) {
            circle.members.clear();
            self.spare.push(circle.members);
        }
        self.spare.len() - before
    }
}

impl State {
    pub(crate) fn begin_conversation(
        &mut self,
        name: Word,
        scene: Option<Word>,
        members: &[Speaker],
    ) -> Conversation {
        let handle = Conversation(self.next_serial());
        self.scenes.add(handle, name, scene, members);
        handle
    }
}

impl Engine {
    /// A conversation that this leaves with nobody to talk to ends.
    pub(crate) fn leave_conversations(&mut self, speaker: Speaker) {
        self.state.scenes.end(|circle| {
            let before = circle.members.len();
            circle.members.retain(|&member| member != speaker);
            circle.members.len() < before.min(2)
        });
    }

    pub(crate) fn close_scene(&mut self, scene: Word, key: Key) -> Result<(), Error> {
        self.state.scenes.end(|circle| circle.scene == Some(scene));
        self.remember(Owner::World, Fact::new(key, Value::MISSING), None)
    }

    /// The scene's key, and whether it is open.
    fn scene(&mut self, scene: Word) -> Result<(Key, bool), Error> {
        const PREFIX: &[u8] = b"scene.";
        self.vocabulary.check_word(scene)?;
        let (name, mut buffer) = (self.vocabulary.word_name(scene).as_bytes(), [0; 256]);
        let text = buffer.get_mut(..PREFIX.len() + name.len());
        let text = text.ok_or(Error::Invalid("a scene's name may be 250 bytes long at most"))?;
        text[..PREFIX.len()].copy_from_slice(PREFIX);
        text[PREFIX.len()..].copy_from_slice(name);
        let key = self.vocabulary.key(core::str::from_utf8(text).unwrap_or_default())?;
        Ok((key, self.state.world.memory.table().get(key).is_some()))
    }

    /// Checks that `speakers` are present, and that none is there twice.
    pub(crate) fn check_speakers(&self, speakers: &[Speaker]) -> Result<(), Error> {
        speakers.iter().enumerate().try_for_each(|(position, &speaker)| {
            self.state.speakers.present(speaker)?;
            let is_repeat = speakers[..position].contains(&speaker);
            if is_repeat { Err(Error::Invalid("a speaker is listed twice")) } else { Ok(()) }
        })
    }
}

/// # Conversations and scenes
impl Runtime {
    /// Begins a conversation. Until it ends or a member begins another, only its members hear that
    /// member's lines, wherever they are. Rules see its name as the fact `conversation`.
    ///
    /// If an open `scene` owns it, it ends when that closes.
    pub fn begin_conversation(
        &mut self,
        name: Word,
        members: &[Speaker],
        scene: Option<Word>,
    ) -> Result<Conversation, Error> {
        let engine = &mut self.engine;
        engine.vocabulary.check_word(name)?;
        if members.is_empty() {
            return Err(Error::Invalid("a conversation needs a member"));
        }
        engine.state.scenes.check_room(1, members.len())?;
        engine.check_speakers(members)?;
        if let Some(scene) = scene
            && !engine.scene(scene)?.1
        {
            return Err(Error::Invalid("the scene is not open"));
        }
        Ok(self.recorded(
            || Call::BeginConversation { name, members: members.into(), scene },
            |engine, _| engine.state.begin_conversation(name, scene, members),
        ))
    }

    /// Ends a conversation. Its members go back to their latest that has not ended.
    pub fn end_conversation(&mut self, conversation: Conversation) -> Result<(), Error> {
        let mut circles = self.engine.state.scenes.conversations.iter();
        let circle =
            circles.find(|circle| circle.handle == conversation).ok_or(Error::StaleConversation)?;
        // A replay against edited rules numbers its conversations differently, so the log describes it.
        let (name, member) = (circle.name, circle.members.first().copied());
        let later = circles
            .filter(|other| other.name == name && other.members.first().copied() == member)
            .count() as u32;
        self.recorded(
            || Call::EndConversation { name, member, later },
            |engine, _| engine.state.scenes.end(|circle| circle.handle == conversation),
        );
        Ok(())
    }

    /// The speaker's conversations with their names, latest first. The first is the one that counts.
    pub fn conversations_of(
        &self,
        speaker: Speaker,
    ) -> Result<impl Iterator<Item = (Conversation, Word)>, Error> {
        self.engine.state.speakers.get(speaker)?;
        Ok(self.engine.state.scenes.of(speaker).map(|circle| (circle.handle, circle.name)))
    }

    /// Opens a scene. While it is open, the fact `scene.NAME` is 1.
    pub fn open_scene(&mut self, scene: Word) -> Result<(), Error> {
        match self.engine.scene(scene)? {
            (key, false) => self.remember(Owner::World, Fact::new(key, 1.0), None),
            (_, true) => Err(Error::Invalid("the scene is already open")),
        }
    }

    /// Closes a scene, and ends the conversations that it owns.
    pub fn close_scene(&mut self, scene: Word) -> Result<(), Error> {
        match self.engine.scene(scene)? {
            (key, true) => self.recorded(
                || Call::CloseScene { scene },
                |engine, _| engine.close_scene(scene, key),
            ),
            (_, false) => Err(Error::Invalid("the scene is not open")),
        }
    }
}
