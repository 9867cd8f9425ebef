//! Lists and hash tables that are reserved once, fallibly, and then never allocate.

use crate::error::{Capacity, Error, Refusal};
use alloc::vec::Vec;
use hashbrown::HashMap;

/// An empty list with room for `capacity` items.
pub(crate) fn reserved<T>(capacity: u32) -> Result<Vec<T>, Refusal> {
    let mut list = Vec::new();
    list.try_reserve_exact(capacity as usize)?;
    Ok(list)
}

/// Lengthens `list` to at least `len`.
pub(crate) fn lengthen<T>(
    list: &mut Vec<T>,
    len: usize,
    filler: impl FnMut() -> T,
) -> Result<(), Refusal> {
    list.try_reserve_exact(len.saturating_sub(list.len()))?;
    list.resize_with(len.max(list.len()), filler);
    Ok(())
}

#[inline]
pub(crate) fn has_room<T>(list: &Vec<T>, more: usize) -> bool {
    list.capacity() - list.len() >= more
}

/// Adds to a list that must not grow past `capacity`.
#[inline]
pub(crate) fn push_within<T>(
    list: &mut Vec<T>,
    item: T,
    capacity: Capacity,
) -> Result<(), Refusal> {
    capacity.check(has_room(list, 1))?;
    list.push(item);
    Ok(())
}

/// A table that only identities index. Its order must never decide anything.
pub(crate) type IdMap<K, V> = HashMap<K, V, FixedHasher>;

/// aHash with the kernel's keys, which are fixed for the life of the process.
#[derive(Clone)]
pub(crate) struct FixedHasher(ahash::RandomState);

impl Default for FixedHasher {
    fn default() -> Self {
        Self(sayso_kernel::names::hash_keys())
    }
}

impl core::hash::BuildHasher for FixedHasher {
    type Hasher = ahash::AHasher;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        self.0.build_hasher()
    }
}

/// A table that holds `capacity` entries through any number of removals. At half load hashbrown
/// clears tombstones by rehashing in place, and so never allocates again.
pub(crate) fn id_map<K: Eq + core::hash::Hash, V>(capacity: u32) -> Result<IdMap<K, V>, Refusal> {
    let mut map = IdMap::default();
    map.try_reserve(2 * (capacity as usize + 1)).map_err(|_| Refusal(&Error::OutOfMemory))?;
    Ok(map)
}
