//! The encoding under saves and logs.
//!
//! Whole numbers are LEB128, and floats their four little-endian bytes. A key, word or label is a
//! number that counts the distinct ones so far, followed by its text the first time. A speaker is
//! its name and its lasting id.

use crate::config::Config;
use crate::error::Error;
use crate::names::{Label, Names};
use crate::speakers::{Speaker, Speakers};
use crate::storage::lengthen;
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use sayso_kernel::{Key, OpenError, Value, Word};

pub(crate) const MALFORMED: Error = Error::Open(OpenError::Damaged { part: "contents" });

/// The bytes written so far, and the names that they have defined.
#[derive(Default)]
pub(crate) struct Output {
    pub bytes: Vec<u8>,
    /// Memory ran out, so the bytes are incomplete.
    pub failed: bool,
    /// For keys, words and labels: each id's number in the file, or 0, and the last number given.
    numbers: [(Vec<u32>, u32); 3],
}

impl Output {
    pub fn raw(&mut self, bytes: &[u8]) {
        match self.bytes.try_reserve(bytes.len()) {
            Ok(()) => self.bytes.extend_from_slice(bytes),
            Err(_) => self.failed = true,
        }
    }

    pub fn number(&mut self, mut number: u64) {
        let (mut bytes, mut len) = ([0; 10], 0);
        while number >= 0x80 {
            bytes[len] = number as u8 | 0x80;
            (number, len) = (number >> 7, len + 1);
        }
        bytes[len] = number as u8;
        self.raw(&bytes[..=len]);
    }

    pub fn counted(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.raw(bytes);
    }

    /// An id that has no name is written as 0. An empty name, which a database may bring, is a name.
    fn name(&mut self, kind: usize, id: u32, text: Option<&str>) {
        let Some(text) = text else { return self.number(0) };
        let (numbers, last) = &mut self.numbers[kind];
        if lengthen(numbers, id as usize + 1, || 0).inspect_err(|_| self.failed = true).is_err() {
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

/// Takes a LEB128 number from the front of `bytes`.
pub(super) fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let len = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    Some(
        bytes
            .split_off(..len)?
            .iter()
            .rev()
            .fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)),
    )
}

pub(crate) fn take_counted<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = usize::try_from(take_number(bytes)?).ok()?;
    bytes.split_off(..len)
}

/// For keys, words and labels: the id of each that the file has defined.
pub(crate) type Defined = [Vec<u32>; 3];

pub(crate) struct Reader<'a, 'bytes> {
    pub bytes: &'bytes [u8],
    pub defined: &'a mut Defined,
    pub names: &'a mut Names,
    pub speakers: &'a Speakers,
}

impl<'bytes> Reader<'_, 'bytes> {
    // Inlined, a save's many fields become one very large function.
    #[inline(never)]
    pub fn get<T: Wire>(&mut self) -> Result<T, Error> {
        T::read(self)
    }

    fn text(&mut self) -> Result<&'bytes str, Error> {
        take_counted(&mut self.bytes)
            .and_then(|bytes| core::str::from_utf8(bytes).ok())
            .ok_or(MALFORMED)
    }

    fn name(
        &mut self,
        kind: usize,
        intern: fn(&mut Names, &str) -> Result<u32, Error>,
    ) -> Result<u32, Error> {
        let Some(position) = (self.get::<u32>()? as usize).checked_sub(1) else { return Ok(0) };
        if position == self.defined[kind].len() {
            let text = self.text()?;
            self.defined[kind].try_reserve(1)?;
            self.defined[kind].push(intern(self.names, text)?);
        }
        self.defined[kind].get(position).copied().ok_or(MALFORMED)
    }
}

pub(crate) trait Wire: Sized {
    fn write(&self, writer: &mut Writer<'_>);
    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error>;
}

/// A struct is its fields, in this order.
macro_rules! wire_struct {
    ($name:ident { $($field:tt),* $(,)? } $(, ..$rest:expr)?) => {
        impl $crate::persist::wire::Wire for $name {
            fn write(&self, writer: &mut $crate::persist::wire::Writer<'_>) {
                $(writer.put(&self.$field);)*
            }

            fn read(reader: &mut $crate::persist::wire::Reader<'_, '_>) -> Result<Self, $crate::error::Error> {
                Ok(Self { $($field: reader.get()?,)* $(..$rest)? })
            }
        }
    };
}

/// An enum is its variant's number, then that variant's fields. The numbers never change.
macro_rules! wire_enum {
    ($name:ty { $($tag:literal => $variant:ident $({ $($field:ident),* })? $(( $inner:ident ))?,)* }) => {
        impl $crate::persist::wire::Wire for $name {
            fn write(&self, writer: &mut $crate::persist::wire::Writer<'_>) {
                match self {$(
                    Self::$variant $({ $($field),* })? $(($inner))? => {
                        writer.out.number($tag);
                        $($(writer.put($field);)*)?
                        $(writer.put($inner);)?
                    }
                )*}
            }

            fn read(reader: &mut $crate::persist::wire::Reader<'_, '_>) -> Result<Self, $crate::error::Error> {
                match reader.get::<u64>()? {
                    $($tag => {
                        $($(let $field = reader.get()?;)*)?
                        $(let $inner = reader.get()?;)?
                        Ok(Self::$variant $({ $($field),* })? $(($inner))?)
                    })*
                    _ => Err($crate::persist::wire::MALFORMED),
                }
            }
        }
    };
}

/// A type that is written as another is.
macro_rules! wire_as {
    ($name:ty, $form:ty, $to:expr, $from:expr) => {
        impl $crate::persist::wire::Wire for $name {
            fn write(&self, writer: &mut $crate::persist::wire::Writer<'_>) {
                let to: fn(&Self) -> $form = $to;
                writer.put(&to(self));
            }

            fn read(
                reader: &mut $crate::persist::wire::Reader<'_, '_>,
            ) -> Result<Self, $crate::error::Error> {
                let from: fn($form) -> Option<Self> = $from;
                from(reader.get()?).ok_or($crate::persist::wire::MALFORMED)
            }
        }
    };
}
pub(super) use {wire_as, wire_enum, wire_struct};

impl Wire for u64 {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.number(*self);
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        take_number(&mut reader.bytes).ok_or(MALFORMED)
    }
}

wire_as!(u32, u64, |&number| number.into(), |number| number.try_into().ok());
wire_as!(i32, u32, |&number| number as u32, |number| Some(number as i32));
wire_as!(bool, u64, |&flag| flag.into(), |number| (number < 2).then_some(number == 1));
wire_as!([f32; 3], (f32, (f32, f32)), |&[x, y, z]| (x, (y, z)), |(x, (y, z))| Some([x, y, z]));

impl Wire for f32 {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.raw(&self.to_le_bytes());
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        reader
            .bytes
            .split_off(..4)
            .and_then(|bytes| bytes.try_into().ok())
            .map(Self::from_le_bytes)
            .ok_or(MALFORMED)
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.put(&self.0);
        writer.put(&self.1);
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        Ok((reader.get()?, reader.get()?))
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.put(&self.is_some());
        self.iter().for_each(|value| writer.put(value));
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        reader.get::<bool>()?.then(|| reader.get()).transpose()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.list::<T>(self.iter());
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        let count = reader.get::<u32>()?;
        if count > Config::LIMIT {
            return Err(MALFORMED);
        }
        // The list grows only as items are really read, whatever count the file claims.
        let mut list = Self::new();
        for _ in 0..count {
            list.try_reserve(1)?;
            list.push(reader.get()?);
        }
        Ok(list)
    }
}

impl<T: Wire + Clone> Wire for Cow<'_, [T]> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.list::<T>(self.iter());
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        reader.get().map(Cow::Owned)
    }
}

impl Wire for Cow<'_, str> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.counted(self.as_bytes());
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        let (text, mut copy) = (reader.text()?, String::new());
        copy.try_reserve_exact(text.len())?;
        copy.push_str(text);
        Ok(copy.into())
    }
}

/// Bytes that some other reader understands.
pub(crate) struct Blob<'a>(pub Cow<'a, [u8]>);

impl Wire for Blob<'_> {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.counted(&self.0);
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        take_counted(&mut reader.bytes).map(|bytes| Self(bytes.to_vec().into())).ok_or(MALFORMED)
    }
}

impl Wire for Key {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.name(0, self.0, writer.names.key_text(*self));
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        reader.name(0, |names, text| Ok(names.key_growing(text)?.0)).map(Self)
    }
}

impl Wire for Word {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.name(1, self.0, writer.names.word_text(*self));
    }

    /// A word that had no name stays one: present, and equal to none that any rule names.
    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        let id = reader.name(1, |names, text| Ok(names.word_growing(text)?.0))?;
        Ok(Self(if id == 0 { u32::MAX } else { id }))
    }
}

impl Wire for Label {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.out.name(2, self.0, Some(writer.names.label_text(*self)));
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
        let id = reader.name(2, |names, text| Ok(names.label_growing(text)?.0))?;
        if id == 0 { Err(MALFORMED) } else { Ok(Self(id)) }
    }
}

impl Wire for Speaker {
    fn write(&self, writer: &mut Writer<'_>) {
        writer.put(&(self.name(), writer.speakers.get(*self).ok().map(|record| record.id)));
    }

    fn read(reader: &mut Reader<'_, '_>) -> Result<Self, Error> {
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
