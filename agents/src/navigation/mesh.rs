//! A mesh that has been checked, and where points lie on it.

use super::tree::{Bounds, Tree};
use crate::vector::{TINY, Vec2, Vec3, between, flat, is_sound, raised, share_along};
use alloc::vec::Vec;
use core::ops::Range;
use sayso::library::Shared;

/// `[x, y, z]`, with y up, in the game's own unit. Defaults suit metres.
pub type Point = [f32; 3];

pub(crate) const NONE: u32 = u32::MAX;

/// A way between two points of a mesh that is not a walk.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// How it is crossed.
    pub kind: LinkKind,
    /// Where it starts.
    pub from: Point,
    /// Where it ends.
    pub to: Point,
    /// Whether it can be crossed from its end too.
    pub is_two_way: bool,
}

impl Link {
    /// A ladder and a jump go both ways, and a drop and a climb one.
    pub fn new(kind: LinkKind, from: Point, to: Point) -> Self {
        Self { kind, from, to, is_two_way: matches!(kind, LinkKind::Ladder | LinkKind::Jump) }
    }
}

/// How a link is crossed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkKind {
    /// Up or down a ladder.
    Ladder = 0,
    /// Off an edge.
    Drop = 1,
    /// Over a gap.
    Jump = 2,
    /// Up to a ledge that traces find, by a body that can climb so high.
    Climb = 3,
}

sayso::wire::wire_enum!(LinkKind { 0 => Ladder, 1 => Drop, 2 => Jump, 3 => Climb, });

/// Convex polygons, called areas, and the links between them. It never changes, and a clone shares it.
#[derive(Clone)]
pub struct Mesh(pub(crate) Shared<Graph>);

/// A way out of an area: part of an edge, or a link.
#[derive(Clone, Copy)]
pub(crate) struct Portal {
    /// As one who leaves sees it. For a link, its start.
    pub right: Vec3,
    /// For a link, its end.
    pub left: Vec3,
    pub to: u32,
    pub link: u32,
}

impl Portal {
    #[inline]
    pub fn is_link(&self) -> bool {
        self.link != NONE
    }

    #[inline]
    pub fn at(&self, share: f32) -> Vec3 {
        between(self.right, self.left, share)
    }

    /// The square of its distance from `point`, on the ground plane.
    pub fn gap(&self, point: Vec2) -> f32 {
        let share = share_along(flat(self.right), flat(self.left), point);
        flat(self.at(share)).distance_squared(point)
    }
}

/// A point of the mesh, and its area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub area: u32,
    pub point: Vec3,
}

/// A list for each area, end to end.
pub(crate) struct Lists<T> {
    /// Where each begins, and then where the last ends.
    pub starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T> Lists<T> {
    pub const EMPTY: Self = Self { starts: Vec::new(), items: Vec::new() };

    #[inline]
    pub fn range(&self, area: u32) -> Range<u32> {
        self.starts[area as usize]..self.starts[area as usize + 1]
    }

    #[inline]
    pub fn of(&self, area: u32) -> &[T] {
        let Range { start, end } = self.range(area);
        &self.items[start as usize..end as usize]
    }
}

pub(crate) struct Graph {
    /// The inside is to the left of each edge.
    pub corners: Lists<Vec3>,
    pub portals: Lists<Portal>,
    pub visible: Lists<u32>,
    pub link_kinds: Vec<LinkKind>,
    pub(super) tree: Tree,
    /// What rounding can do to a coordinate.
    pub slack: f32,
    /// Of its shape, so that a save can tell whether its paths still hold.
    pub checksum: u64,
}

impl Graph {
    pub fn len(&self) -> u32 {
        self.corners.starts.len() as u32 - 1
    }

    #[inline]
    pub fn edges(&self, area: u32) -> impl Iterator<Item = (Vec3, Vec3)> {
        let corners = self.corners.of(area);
        let mut last = corners[corners.len() - 1];
        corners.iter().map(move |&it| (core::mem::replace(&mut last, it), it))
    }

    /// With their numbers.
    #[inline]
    pub fn portals_of(&self, area: u32) -> impl Iterator<Item = (u32, &Portal)> {
        self.portals.range(area).zip(self.portals.of(area))
    }

    #[inline]
    pub fn portal(&self, number: u32) -> &Portal {
        &self.portals.items[number as usize]
    }

    pub fn is_climb(&self, portal: &Portal) -> bool {
        self.link_kinds.get(portal.link as usize) == Some(&LinkKind::Climb)
    }

    pub fn centre(&self, area: u32) -> Vec3 {
        let corners = self.corners.of(area);
        corners.iter().fold(Vec3::ZERO, |sum, &it| sum + it) / corners.len() as f32
    }

    /// The point of an area that is over or under `point`, by a fan of triangles.
    pub fn on_surface(&self, area: u32, point: Vec2) -> Vec3 {
        let corners = self.corners.of(area);
        let (hub, offset) = (corners[0], point - flat(corners[0]));
        let is_past = |corner: &&Vec3| flat(**corner - hub).perp_dot(offset) > 0.0;
        let nth = 1 + corners[2..corners.len() - 1].iter().take_while(is_past).count();
        let (first, second) = (corners[nth] - hub, corners[nth + 1] - hub);
        let whole = flat(first).perp_dot(flat(second)).max(TINY);
        // Clamping keeps a sliver from throwing the height far off.
        let of_first = (offset.perp_dot(flat(second)) / whole).clamp(0.0, 1.0);
        let of_second = (flat(first).perp_dot(offset) / whole).clamp(0.0, 1.0 - of_first);
        raised(point, hub.y + first.y * of_first + second.y * of_second)
    }

    /// The point of an area that is nearest to `point` on the ground plane.
    pub fn nearest_in(&self, area: u32, point: Vec3) -> Vec3 {
        let (point, mut best) = (flat(point), None::<(f32, Vec3)>);
        for (from, to) in self.edges(area) {
            if flat(to - from).perp_dot(point - flat(from)) < 0.0 {
                let nearest = between(from, to, share_along(flat(from), flat(to), point));
                let gap = flat(nearest).distance_squared(point);
                best = best.filter(|it| it.0 <= gap).or(Some((gap, nearest)));
            }
        }
        best.map_or_else(|| self.on_surface(area, point), |it| it.1)
    }

    pub fn locate(&self, point: Vec3, reach: f32) -> Option<Spot> {
        let (most, mut best) = (reach * reach, None::<((f32, u32), Vec3)>);
        self.tree.visit(&Bounds { low: point, high: point }, most, |area| {
            let nearest = self.nearest_in(area, point);
            // A mesh's heights are rough, and its outline is not.
            let rank = (((nearest - point) * Vec3::new(4.0, 1.0, 4.0)).length_squared(), area);
            if nearest.distance_squared(point) <= most && best.is_none_or(|it| rank < it.0) {
                best = Some((rank, nearest));
            }
            best.map_or(most, |it| it.0.0.min(most))
        });
        best.map(|((_, area), point)| Spot { area, point })
    }
}

impl Mesh {
    /// How many areas it has. They are numbered from 0, in the order they were given.
    pub fn area_count(&self) -> u32 {
        self.0.len()
    }

    /// The corners of an area. There are none if it has no such area.
    pub fn corners(&self, area: u32) -> impl ExactSizeIterator<Item = Point> {
        let corners = if area < self.0.len() { self.0.corners.of(area) } else { &[] };
        corners.iter().map(Vec3::to_array)
    }

    /// The mean of an area's corners.
    pub fn centre(&self, area: u32) -> Option<Point> {
        (area < self.0.len()).then(|| self.0.centre(area).into())
    }

    /// The nearest point of the mesh within `reach`, after its area. A length sideways counts four
    /// times one up or down.
    pub fn locate(&self, point: Point, reach: f32) -> Option<(u32, Point)> {
        let point = Some(Vec3::from(point)).filter(|&it| is_sound(it) && reach >= 0.0)?;
        self.0.locate(point, reach).map(|it| (it.area, it.point.into()))
    }
}
