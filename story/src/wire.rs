//! The encoding of the story's sections: variable-length numbers, texts and lists.

use alloc::{string::String, vec::Vec};

/// Something that can be stored. `take` gives `None` for bytes that `put` cannot have written.
pub(crate) trait Wire: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(reader: &mut Reader<'_>) -> Option<Self>;
}

pub(crate) fn encode(value: &impl Wire) -> Vec<u8> {
    let mut out = Vec::new();
    value.put(&mut out);
    out
}

/// What any section may take in memory, and how much more for each of its bytes. An empty item
/// is one byte in a file and dozens in memory, so a forged section could otherwise take gigabytes.
const ROOM: usize = 128 << 20;
const ROOM_FOR_A_BYTE: usize = 8;

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    /// How many more bytes its lists may take in memory.
    room: usize,
}

/// `None` if the bytes are damaged, or stand for more than there is room for.
pub(crate) fn decode<T: Wire>(bytes: &[u8]) -> Option<T> {
    let room = bytes.len().saturating_mul(ROOM_FOR_A_BYTE).saturating_add(ROOM);
    let reader = &mut Reader { bytes, room };
    T::take(reader).filter(|_| reader.bytes.is_empty())
}

/// Stores a struct as its fields, in the order given.
macro_rules! wire_struct {
    ($name:ident: $($field:ident),+) => {
        impl $crate::wire::Wire for $name {
            fn put(&self, out: &mut alloc::vec::Vec<u8>) {
                $($crate::wire::Wire::put(&self.$field, out);)+
            }
            fn take(reader: &mut $crate::wire::Reader<'_>) -> Option<Self> {
                Some(Self { $($field: $crate::wire::Wire::take(reader)?),+ })
            }
        }
    };
}

/// Stores an enum without fields as its discriminant.
macro_rules! wire_enum {
    ($name:ident: $($variant:ident),+) => {
        impl $crate::wire::Wire for $name {
            fn put(&self, out: &mut alloc::vec::Vec<u8>) {
                $crate::wire::Wire::put(&(*self as u64), out);
            }
            fn take(reader: &mut $crate::wire::Reader<'_>) -> Option<Self> {
                let number: u64 = $crate::wire::Wire::take(reader)?;
                [$(Self::$variant),+].into_iter().find(|&variant| variant as u64 == number)
            }
        }
    };
}

pub(crate) use {wire_enum, wire_struct};

/// LEB128.
impl Wire for u64 {
    fn put(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    fn take(reader: &mut Reader<'_>) -> Option<Self> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = *reader.bytes.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }
}

impl Wire for u32 {
    fn put(&self, out: &mut Vec<u8>) {
        u64::from(*self).put(out);
    }

    fn take(reader: &mut Reader<'_>) -> Option<Self> {
        u64::take(reader)?.try_into().ok()
    }
}

impl Wire for f32 {
    fn put(&self, out: &mut Vec<u8>) {
        self.to_bits().put(out);
    }

    fn take(reader: &mut Reader<'_>) -> Option<Self> {
        u32::take(reader).map(Self::from_bits)
    }
}

impl Wire for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn take(reader: &mut Reader<'_>) -> Option<Self> {
        u64::take(reader).filter(|&number| number < 2).map(|number| number == 1)
    }
}

impl Wire for String {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        out.extend_from_slice(self.as_bytes());
    }

    fn take(reader: &mut Reader<'_>) -> Option<Self> {
        let length = u32::take(reader)? as usize;
        core::str::from_utf8(reader.bytes.split_off(..length)?).ok().map(Self::from)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(reader: &mut Reader<'_>) -> Option<Self> {
        if bool::take(reader)? { T::take(reader).map(Some) } else { Some(None) }
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(reader: &mut Reader<'_>) -> Option<Self> {
        // Every item has a byte at least.
        let count = Some(u32::take(reader)? as usize).filter(|&n| n <= reader.bytes.len())?;
        reader.room = reader.room.checked_sub(count.checked_mul(size_of::<T>())?)?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(T::take(reader)?);
        }
        Some(items)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_items_cannot_stand_for_much_more_memory_than_they_fill() {
        struct Bulky(#[expect(dead_code)] [u8; 1 << 12]);
        impl Wire for Bulky {
            fn put(&self, _: &mut Vec<u8>) {}
            fn take(reader: &mut Reader<'_>) -> Option<Self> {
                bool::take(reader).map(|_| Self([0; 1 << 12]))
            }
        }
        let opens = |count| decode::<Vec<Bulky>>(&encode(&alloc::vec![false; count])).is_some();
        assert!(opens(100) && !opens((ROOM >> 12) + 1000));
        assert!(decode::<Vec<Bulky>>(&encode(&100u32)).is_none());
    }
}
