//! The spatial index: who may be within earshot of whom. Parked speakers lie apart in it.
//!
//! It is a hashed grid. A cell is twice as wide as earshot, so all who can hear a point are in its
//! cell or, on each axis, the nearer of the two beside it.

use crate::config::Config;
use crate::error::Refusal;
use crate::speakers::{SpeakerRecord, Status};
use crate::storage::Chains;
use sayso_kernel::Word;
use sayso_kernel::identity::combine;

/// The cell of those who have no position, and so are within earshot of all in their place.
const NOWHERE: [i64; 3] = [i64::MIN + 1; 3];

pub(crate) struct Neighbours {
    by_cell: Chains,
    by_place: Chains,
    by_name: Chains,
    /// 0 if earshot is unlimited.
    cells_in_a_unit: f64,
}

/// Some lists of speakers, which hold all who may be within earshot of one, and that one too.
#[derive(Clone, Copy)]
pub(crate) struct Vicinity<'a> {
    chains: &'a Chains,
    lists: [u32; 9],
    list_count: usize,
    /// How many speakers they hold.
    pub len: usize,
}

impl Vicinity<'_> {
    fn add(&mut self, key: u32) {
        let (list, len) = (self.chains.list_of(key), self.chains.len(key));
        if len > 0 && !self.lists[..self.list_count].contains(&list) {
            self.lists[self.list_count] = list;
            (self.list_count, self.len) = (self.list_count + 1, self.len + len);
        }
    }

    pub fn has(&self, slot: u32) -> bool {
        self.lists[..self.list_count].contains(&self.chains.list_with(slot))
    }

    /// Each once, in no order.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.lists[..self.list_count].iter().flat_map(|&list| self.chains.iter(list))
    }
}

/// Parked speakers share no list with the others.
fn key(hash: u32, is_parked: bool) -> u32 {
    hash << 1 | u32::from(is_parked)
}

fn place_hash(place: Option<Word>) -> u32 {
    place.map_or(0, |place| place.0)
}

fn cell_hash(place: Option<Word>, cell: [i64; 3]) -> u32 {
    let packed = cell.iter().fold(0, |all: u64, &it| all.rotate_left(21).wrapping_add(it as u64));
    combine(place_hash(place).into(), packed) as u32
}

impl Neighbours {
    pub fn new(config: &Config) -> Result<Self, Refusal> {
        let chains = || Chains::new(2 * config.speakers, config.speakers);
        // The margin covers the rounding of distances.
        let cells_in_a_unit = 1.0 / (2.001 * f64::from(config.earshot).max(1e-6));
        Ok(Self { by_cell: chains()?, by_place: chains()?, by_name: chains()?, cells_in_a_unit })
    }

    pub fn bytes(config: &Config) -> u64 {
        3 * Chains::bytes(2 * config.speakers, config.speakers)
    }

    /// The cell on one axis, and the nearer one beside it.
    #[inline]
    fn along(&self, coordinate: f32) -> [i64; 2] {
        let scaled = f64::from(coordinate) * self.cells_in_a_unit;
        let cell = (scaled as i64).saturating_sub((scaled < 0.0).into());
        [cell, cell.saturating_add(if scaled - (cell as f64) < 0.5 { -1 } else { 1 })]
    }

    #[inline]
    pub fn cell(&self, position: Option<[f32; 3]>) -> [i64; 3] {
        position.map_or(NOWHERE, |position| position.map(|it| self.along(it)[0]))
    }

    /// Call it when a speaker has come, moved, or been parked or brought back.
    pub fn update(&mut self, &SpeakerRecord { handle, slot, status, .. }: &SpeakerRecord) {
        let cell = cell_hash(status.place, self.cell(status.position));
        let hashes = [cell, place_hash(status.place), handle.name().0];
        for (chains, hash) in self.all().into_iter().zip(hashes) {
            chains.move_to(key(hash, status.parked), slot);
        }
    }

    fn all(&mut self) -> [&mut Chains; 3] {
        [&mut self.by_cell, &mut self.by_place, &mut self.by_name]
    }

    pub fn remove(&mut self, slot: u32) {
        self.all().into_iter().for_each(|chains| chains.remove(slot));
    }

    pub fn clear(&mut self) {
        self.all().into_iter().for_each(Chains::clear);
    }

    /// Those around a speaker who are `parked`, or who are not.
    pub fn around(&self, speaker: &SpeakerRecord, parked: bool) -> Vicinity<'_> {
        let Status { place, position, .. } = speaker.status;
        let mut near = Vicinity { chains: &self.by_cell, lists: [0; 9], list_count: 0, len: 0 };
        let Some(position) = position.filter(|_| self.cells_in_a_unit > 0.0) else {
            near.chains = &self.by_place;
            near.add(key(place_hash(place), parked));
            return near;
        };
        let [x, y, z] = position.map(|it| self.along(it));
        for corner in 0..8 {
            let cell = [x[corner & 1], y[corner >> 1 & 1], z[corner >> 2]];
            near.add(key(cell_hash(place, cell), parked));
        }
        near.add(key(cell_hash(place, NOWHERE), parked));
        near
    }

    /// The slots of the speakers, not parked, who may have this name. They come in no order.
    pub fn namesakes(&self, name: Word) -> impl Iterator<Item = u32> + Clone {
        self.by_name.iter(key(name.0, false))
    }

    /// Likewise for those who are parked.
    pub fn parked_namesakes(&self, name: Word) -> impl Iterator<Item = u32> {
        self.by_name.iter(key(name.0, true))
    }
}
