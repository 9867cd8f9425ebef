//! What is remembered for one value of a fact, such as one speaker's trust in another.

use super::{Mark, Marks};
use crate::error::Refusal;
use crate::facts::Origin;
use crate::storage::{lengthen, room};
use alloc::vec::Vec;
use sayso_kernel::Value;
use sayso_kernel::fallible::Grow;

/// What a [`Mark::Keyed`] stands for.
#[derive(Clone, Copy)]
pub(crate) struct KeyedMemory {
    /// The value that it is for, which the mark has only as a hash.
    pub index: Value,
    pub value: Value,
    pub origin: Origin,
}

pub(crate) type Keyed = (Mark, KeyedMemory);

impl Mark {
    pub fn is_keyed(self) -> bool {
        matches!(self, Self::Keyed { .. })
    }
}

impl Marks {
    /// What [`Marks::make_room_for_keyed`] takes.
    pub fn keyed_bytes(marks: u32) -> u64 {
        room::<KeyedMemory>(marks)
    }

    /// Allocates the first time. A game that has no keyed memory never pays for it.
    pub fn make_room_for_keyed(&mut self) -> Result<(), Refusal> {
        let (none, origin) = (Value::MISSING, Origin::new(0, 0, None));
        let blank = KeyedMemory { index: none, value: none, origin };
        lengthen(&mut self.keyed, self.room.limit(), || blank)
    }

    pub fn keyed(&self, mark: Mark) -> Option<KeyedMemory> {
        self.keyed.get(self.find(mark)? as usize).copied()
    }

    /// The keyed ones among `marks`, in order.
    pub fn keyed_among(
        &self,
        marks: &mut dyn Iterator<Item = (Mark, u64)>,
    ) -> Result<Vec<Keyed>, Refusal> {
        let mut all = Vec::new();
        for (mark, _) in marks.filter(|it| it.0.is_keyed()) {
            self.keyed(mark).map_or(Ok(()), |memory| all.try_push((mark, memory)))?;
        }
        crate::sort::by(&mut all, |a, b| a.0.cmp(&b.0));
        Ok(all)
    }

    /// Gives a mark that has just been inserted its memory. A missing value removes it.
    pub fn fill(&mut self, &(mark, memory): &Keyed) {
        let Some(position) = self.find(mark) else { return };
        match self.keyed.get_mut(position as usize) {
            Some(place) if !memory.value.is_missing() => *place = memory,
            _ => self.remove(position),
        }
    }

    pub fn forget(&mut self, mark: Mark) {
        self.find(mark).into_iter().for_each(|position| self.remove(position));
    }
}
