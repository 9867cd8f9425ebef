//! The encoding of saves and logs: that of [`crate::wire`], with names and speakers.
//!
//! A key, word or label is a number that counts the distinct ones so far, followed by its text the
//! first time. A speaker is its name and its lasting id. A float is its four little-endian bytes.

use crate::config::Config;
use crate::error::Refusal;
use crate::labels::Label;
use crate::names::Names;
use crate::speakers::{Speaker, Speakers};
use crate::storage::lengthen;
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
    fn name(&mut self, kind: usize, id: u32, text: Option<&str>) {
        let Some(text) = text else { return self.number(0) };
        let (numbers, last) = &mut self.numbers[kind];
        if lengthen(numbers, id as usize + 1, || 0)
            .inspect_err(|_| self.plain.failed = true)
            .is_err()
        {
            return self.number(0);
        }
        let is_new = numbers[id as usize] == 0;
        if is_new {
            *last += 1;
            numbers[id as usize] = *last;
        }
        let number = numbers[id as usize];
        self.number(number.into());
        if is_new {
            self.counted(text.as_bytes());
        }
    }
}

pub(crate) struct Writer<'a> {
    pub out: &'a mut Output,
    pub names: &'a Names,
    pub speakers: &'a Speakers,
}

impl Writer<'_> {
    pub fn put<T: Wire>(&mut self, value: &T) {
        value.write(self);
    }

    pub fn list<T: Wire>(
        &mut self,
        items: impl Iterator<Item = impl core::borrow::Borrow<T>> + Clone,
    ) {
        self.out.number(items.clone().count() as u64);
        items.for_each(|item| item.borrow().write(self));
    }
}

/// The names that the file has defined.
#[derive(Default)]
pub(crate) struct Defined {
    /// For keys, words and labels: the id of each.
    ids: [Vec<u32>; 3],
    /// In a log, the labels. Their ids would not last.
    texts: Vec<String>,
}

pub(crate) struct Reader<'a, 'bytes> {
    pub bytes: &'bytes [u8],
    pub defined: &'a mut Defined,
    pub names: &'a mut Names,
    pub speakers: &'a Speakers,
}

impl Reader<'_, '_> {
    // Inlined, a save's many fields become one very large function.
    #[inline(never)]
    pub fn get<T: Wire>(&mut self) -> Result<T, Refusal> {
        T::read(self)
    }

    /// The list grows only as items are really read, whatever count the file claims.
    fn start_list<T>(&self, count: u32) -> Result<Vec<T>, Refusal> {
        if count > Config::LIMIT { Err(MALFORMED) } else { Ok(Vec::new()) }
    }

    fn name(
        &mut self,
        kind: usize,
        intern: fn(&mut Names, &str) -> Result<u32, Refusal>,
    ) -> Result<u32, Refusal> {
        let Some(position) = (self.get::<u32>()? as usize).checked_sub(1) else { return Ok(0) };
        if position == self.defined.ids[kind].len() {
            let text = take_text(&mut self.bytes).ok_or(MALFORMED)?;
            self.defined.ids[kind].try_reserve(1)?;
            self.defined.ids[kind].push(intern(self.names, text)?);
        }
        self.defined.ids[kind].get(position).copied().ok_or(MALFORMED)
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
        writer.list::<T>(self.iter());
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
        take_counted(&mut reader.bytes).map(|bytes| Self(bytes.to_vec().into())).ok_or(MALFORMED)
    }
}

impl Wire for Key {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.name(0, self.0, writer.names.key_text(*self));
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        reader.name(0, |names, text| Ok(names.key_growing(text)?.0)).map(Self)
    }
}

impl Wire for Word {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.name(1, self.0, writer.names.word_text(*self));
    }

    /// A word that had no name stays one: present, and equal to none that any rule names.
    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let id = reader.name(1, |names, text| Ok(names.word_growing(text)?.0))?;
        Ok(Self(if id == 0 { u32::MAX } else { id }))
    }
}

impl Wire for Label {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.name(2, self.0, Some(writer.names.label_text(*self)));
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let id = reader.name(2, |names, text| {
            if text.is_empty() { Err(MALFORMED) } else { Ok(names.label_growing(text)?.0) }
        })?;
        if id == 0 { Err(MALFORMED) } else { Ok(Self(id)) }
    }
}

/// A label in a log, where it is spelled out each time: its id may be freed and given to another.
pub(crate) struct LabelText<'a>(pub Cow<'a, str>);

impl Wire for LabelText<'_> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.numbers[2].1 += 1;
        let number = writer.out.numbers[2].1;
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
        writer.put(&(self.name(), writer.speakers.get(*self).ok().map(|record| record.id)));
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Refusal> {
        let (name, id) = reader.get::<(Word, Option<u64>)>()?;
        Ok(id.and_then(|id| reader.speakers.find(id)).unwrap_or(Self::gone(name)))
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
