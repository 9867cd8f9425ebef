//! A tree of bounding boxes, flat so that a query needs no stack.

use crate::vector::Vec3;
use alloc::{collections::TryReserveError, vec::Vec};
use sayso::library::fallible::reserved;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { low: Vec3::MAX, high: Vec3::MIN };
        let grow = |it: Self, point| Self { low: it.low.min(point), high: it.high.max(point) };
        points.into_iter().fold(empty, grow)
    }

    /// The square of the distance between them.
    pub fn gap(&self, other: &Self) -> f32 {
        (self.low - other.high).max(other.low - self.high).max(Vec3::ZERO).length_squared()
    }
}

struct Node {
    bounds: Bounds,
    /// How many nodes its subtree has. Only a leaf has 1.
    size: u32,
    item: u32,
}

#[derive(Default)]
pub(super) struct Tree(Vec<Node>);

impl Tree {
    pub fn new(mut items: Vec<(Bounds, u32)>) -> Result<Self, TryReserveError> {
        let mut tree = Self(reserved(2 * items.len())?);
        if !items.is_empty() {
            tree.add(&mut items);
        }
        Ok(tree)
    }

    fn add(&mut self, items: &mut [(Bounds, u32)]) {
        let bounds = Bounds::of(items.iter().flat_map(|it| [it.0.low, it.0.high]));
        self.0.push(Node { bounds, size: 2 * items.len() as u32 - 1, item: items[0].1 });
        if items.len() > 1 {
            let (axis, half) = ((bounds.high - bounds.low).max_position(), items.len() / 2);
            let middle = |it: &Bounds| it.low[axis] + it.high[axis];
            // The order is total, so the halves do not depend on how the library selects.
            items.select_nth_unstable_by(half, |a, b| {
                middle(&a.0).total_cmp(&middle(&b.0)).then(a.1.cmp(&b.1))
            });
            let (first, second) = items.split_at_mut(half);
            self.add(first);
            self.add(second);
        }
    }

    /// Visits each item whose box has a [`Bounds::gap`] from `near` of `gap` at most. A visit gives
    /// the gap to go on with.
    pub fn visit(&self, near: &Bounds, mut gap: f32, mut each: impl FnMut(u32) -> f32) {
        let mut position = 0;
        while let Some(node) = self.0.get(position) {
            let is_near = node.bounds.gap(near) <= gap;
            if is_near && node.size == 1 {
                gap = each(node.item);
            }
            position += if is_near { 1 } else { node.size as usize };
        }
    }
}
