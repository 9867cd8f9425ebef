//! The encoding of saves and logs: that of [`crate::wire`], with names and speakers.
//!
//! A key, word or label is a number that counts the distinct ones so far, followed by its text the
//! first time. A speaker is its name and its lasting id. A float is its four little-endian bytes.

use crate::config::Config;
use crate::error::Refusal;
use crate::labels::Label;
use crate::names::Names;
use crate::speakers::Speaker;
use crate::state::State;
use crate::storage::{lengthen, reserved};
use crate::wire::{self, take_text, wire_primitives};
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};
use sayso_kernel::{Key, Value, Word};

pub(crate) use crate::wire::{take_counted, wire_as};

pub(crate) type Failure = Refusal;
pub(crate) const MALFORMED: Refusal = Refusal(&wire::MALFORMED);

/// The bytes written so far, and the names that they have defined.
#[derive(Default)]
pub(crate) struct Output {
    plain: wire::Writer,
    /// For keys, words and labels: each id's number in the file, or 0, and the last number given.
    numbers: [(Vec<u32>, u32); 3],
}

impl Deref for Output {
    type Target = wire::Writer;

    fn deref(&self) -> &wire::Writer {
        &self.plain
    }
}

impl DerefMut for Output {
    fn deref_mut(&mut self) -> &mut wire::Writer {
        &mut self.plain
    }
}

impl Output {
    pub fn finish(self) -> Result<Vec<u8>, Refusal> {
        self.plain.finish()
    }

    /// An id that has no name is written as 0. An empty name, which a database may bring, is a name.
    fn name(&mut self, kind: NameKind, id: u32, dictionary: &dyn Dictionary) {
        let known = self.numbers[kind as usize].0.get(id as usize).filter(|&&number| number > 0);
        if let Some(&number) = known {
            return self.number(number.into());
        }
        let Some(text) = dictionary.text(kind, id) else { return self.number(0) };
        let (numbers, last) = &mut self.numbers[kind as usize];
        if lengthen(numbers, id as usize + 1, || 0)
            .inspect_err(|_| self.plain.failed = true)
            .is_err()
        {
            return self.number(0);
        }
        *last += 1;
        numbers[id as usize] = *last;
        self.plain.number((*last).into());
        self.counted(text.as_bytes());
    }
}

#[derive(Clone, Copy)]
pub(crate) enum NameKind {
    Key,
    Word,
    Label,
}

/// What ids and handles stand for, in the state or in a copy of it.
pub(crate) trait Dictionary {
    fn text(&self, kind: NameKind, id: u32) -> Option<&str>;
    fn speaker_id(&self, speaker: Speaker) -> Option<u64>;
    /// The place, from 1, of the mount with this handle in a save's list of databases, or else 0.
    fn database_number(&self, _home: u32) -> u32 {
        0
    }
}

impl Dictionary for State {
    fn text(&self, kind: NameKind, id: u32) -> Option<&str> {
        match kind {
            NameKind::Key => self.names.key_text(Key(id)),
            NameKind::Word => self.names.word_text(Word(id)),
            NameKind::Label => Some(self.names.label_text(Label(id))),
        }
    }

    fn speaker_id(&self, speaker: Speaker) -> Option<u64> {
        self.speakers.get(speaker).ok().map(|record| record.id)
    }
}

pub(crate) struct Writer<'a> {
    pub out: &'a mut Output,
    pub dictionary: &'a dyn Dictionary,
}

impl Writer<'_> {
    pub fn put<T: Wire>(&mut self, value: &T) {
        value.write(self);
    }

    pub fn count(&mut self, count: usize) {
        self.out.number(count as u64);
    }

    pub fn slice<T: Wire>(&mut self, items: &[T]) {
        self.count(items.len());
        items.iter().for_each(|item| item.write(self));
    }

    pub fn text(&mut self, text: &str) {
        self.out.counted(text.as_bytes());
    }
}

/// What the file has defined.
#[derive(Clone, Default)]
pub(crate) struct Defined {
    /// For keys, words and labels: the id of each.
    ids: [Vec<u32>; 3],
    /// How many of each come before the bytes that are left.
    passed: [usize; 3],
    /// In a log, the labels. Their ids would not last.
    texts: Vec<String>,
    /// In a save, the version of the section, and the handle of each database or 0.
    pub version: u32,
    pub homes: Vec<u32>,
}

pub(crate) struct Reader<'a, 'bytes> {
    pub bytes: &'bytes [u8],
    pub defined: &'a mut Defined,
    pub state: &'a mut State,
}

impl<'bytes> Reader<'_, 'bytes> {
    // Inlined, a save's many fields become one very large function.
    #[inline(never)]
    pub fn get<T: Wire>(&mut self) -> Result<T, Refusal> {
        T::read(self)
    }

    /// The length of a list.
    pub fn count(&mut self) -> Result<usize, Refusal> {
        let count = self.get()?;
        self.start_list::<()>(count).map(|_| count as usize)
    }

    /// Reads a list into one that may have room already.
    pub fn fill<T: Wire>(&mut self, list: &mut Vec<T>) -> Result<(), Refusal> {
        list.clear();
        (0..self.count()?).try_for_each(|_| {
            list.try_reserve(1)?;
            self.get().map(|item| list.push(item))
        })
    }

    pub fn text(&mut self) -> Result<&'bytes str, Refusal> {
        take_text(&mut self.bytes).ok_or(MALFORMED)
    }

    /// The handle of the database whose number comes next, or 0 if it is not mounted.
    pub fn home(&mut self) -> Result<u32, Refusal> {
        let position = (self.get::<u32>()? as usize).wrapping_sub(1);
        Ok(self.defined.homes.get(position).copied().unwrap_or(0))
    }

    pub fn position(&self) -> (&'bytes [u8], [usize; 3]) {
        (self.bytes, self.defined.passed)
    }

    /// What is read again needs no allocation for its names.
    pub fn rewind(&mut self, position: (&'bytes [u8], [usize; 3])) {
        (self.bytes, self.defined.passed) = position;
    }

    /// The list grows only as items are really read, whatever count the file claims.
    fn start_list<T>(&self, count: u32) -> Result<Vec<T>, Refusal> {
        if count > Config::LIMIT { Err(MALFORMED) } else { Ok(Vec::new()) }
    }

    fn name(
        &mut self,
        kind: NameKind,
        intern: fn(&mut Names, &str) -> Result<u32, Refusal>,
    ) -> Result<u32, Refusal> {
        let Some(position) = (self.get::<u32>()? as usize).checked_sub(1) else { return Ok(0) };
        let (ids, passed) =
            (&mut self.defined.ids[kind as usize], &mut self.defined.passed[kind as usize]);
        if position == *passed {
            let text = take_text(&mut self.bytes).ok_or(MALFORMED)?;
            if position == ids.len() {
                ids.try_reserve(1)?;
                ids.push(intern(&mut self.state.names, text)?);
            }
            *passed += 1;
        }
        ids[..*passed].get(position).copied().ok_or(MALFORMED)
    }
}

pub(crate) trait Wire: Sized {
    fn write(&self, writer: &mut Writer<'_>);
    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal>;
}

macro_rules! wire_struct {
    ($($form:tt)*) => { $crate::__wire_struct!(in persist::wire, $($form)*); };
}

macro_rules! wire_enum {
    ($($form:tt)*) => { $crate::__wire_enum!(in persist::wire, $($form)*); };
}
pub(super) use {wire_enum, wire_struct};

wire_primitives!(.out);
wire_as!([f32; 3], (f32, (f32, f32)), |&[x, y, z]| (x, (y, z)), |(x, (y, z))| Some([x, y, z]));

impl Wire for f32 {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.raw(&self.to_le_bytes());
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        reader
            .bytes
            .split_off(..4)
            .and_then(|bytes| bytes.try_into().ok())
            .map(Self::from_le_bytes)
            .ok_or(MALFORMED)
    }
}

impl<T: Wire + Clone> Wire for Cow<'_, [T]> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.slice(self);
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        reader.get().map(Cow::Owned)
    }
}

impl Wire for Cow<'_, str> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.counted(self.as_bytes());
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        reader.get::<String>().map(Cow::Owned)
    }
}

/// Bytes that some other reader understands.
pub(crate) struct Blob<'a>(pub Cow<'a, [u8]>);

impl Wire for Blob<'_> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.counted(&self.0);
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let bytes = take_counted(&mut reader.bytes).ok_or(MALFORMED)?;
        let mut copy = reserved(bytes.len() as u32)?;
        copy.extend_from_slice(bytes);
        Ok(Self(copy.into()))
    }
}

impl Wire for Key {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.name(NameKind::Key, self.0, writer.dictionary);
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        reader.name(NameKind::Key, |names, text| Ok(names.key_growing(text)?.0)).map(Self)
    }
}

impl Wire for Word {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.name(NameKind::Word, self.0, writer.dictionary);
    }

    /// A word that had no name stays one: present, and equal to none that any rule names.
    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let id = reader.name(NameKind::Word, |names, text| Ok(names.word_growing(text)?.0))?;
        Ok(Self(if id == 0 { u32::MAX } else { id }))
    }
}

impl Wire for Label {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.name(NameKind::Label, self.0, writer.dictionary);
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let id = reader.name(NameKind::Label, |names, text| {
            if text.is_empty() { Err(MALFORMED) } else { Ok(names.label_growing(text)?.0) }
        })?;
        if id == 0 { Err(MALFORMED) } else { Ok(Self(id)) }
    }
}

/// A label in a log, where it is spelled out each time: its id may be freed and given to another.
pub(crate) struct LabelText<'a>(pub Cow<'a, str>);

impl Wire for LabelText<'_> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.numbers[NameKind::Label as usize].1 += 1;
        let number = writer.out.numbers[NameKind::Label as usize].1;
        writer.put(&number);
        writer.put(&self.0);
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let position = (reader.get::<u32>()? as usize).checked_sub(1).ok_or(MALFORMED)?;
        if position == reader.defined.texts.len() {
            let text = reader.get()?;
            reader.defined.texts.try_reserve(1)?;
            reader.defined.texts.push(text);
        }
        Ok(Self(reader.defined.texts.get(position).ok_or(MALFORMED)?.clone().into()))
    }
}

impl Wire for Speaker {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.put(&(self.name(), writer.dictionary.speaker_id(*self)));
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let (name, id) = reader.get::<(Word, Option<u64>)>()?;
        Ok(id.and_then(|id| reader.state.speakers.find(id)).unwrap_or(Self::gone(name)))
    }
}

enum ValueForm {
    Missing,
    Number(f32),
    /// Most numbers are small and whole, and take one byte so.
    Whole(u32),
    Word(Word),
    Speaker(Speaker),
}

wire_enum!(ValueForm {
    0 => Missing,
    1 => Number(number),
    2 => Whole(number),
    3 => Word(word),
    4 => Speaker(speaker),
});

wire_as!(
    Value,
    ValueForm,
    |&value| match (Speaker::from_value(value), value.as_word(), value.as_number()) {
        (Some(speaker), ..) => ValueForm::Speaker(speaker),
        (_, Some(word), _) => ValueForm::Word(word),
        (.., Some(number)) if Value::number(number as u16 as f32) == value =>
            ValueForm::Whole(number as u32),
        (.., number) => number.map_or(ValueForm::Missing, ValueForm::Number),
    },
    |form| Some(match form {
        ValueForm::Missing => Value::MISSING,
        ValueForm::Number(number) => number.into(),
        ValueForm::Whole(number) => (number as f32).into(),
        ValueForm::Word(word) => word.into(),
        ValueForm::Speaker(speaker) => speaker.into(),
    })
);
