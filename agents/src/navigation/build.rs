//! Checking what the game gives, and making a mesh of it.

use super::error::Error;
use super::joins::join;
use super::mesh::{Graph, Link, Lists, Mesh, Point, Portal};
use super::tree::{Bounds, Tree};
use crate::vector::{LARGEST, Vec3, flat, is_sound};
use alloc::vec::Vec;
use sayso::library::fallible::{Grow, list, reserved};
use sayso::library::{Shared, combine};

const MAX_AREAS: usize = 1 << 18;
const MAX_CORNERS: usize = 32;
pub(super) const MAX_PAIRS: usize = 1 << 24;

/// A mesh as the game gives it. Nothing of it is kept.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeshData<'a> {
    /// What `corners` refers to.
    pub vertices: &'a [Point],
    /// The vertices of each area in turn, in either direction round it.
    pub corners: &'a [u32],
    /// How many corners each area has: 3 to 32.
    pub sizes: &'a [u32],
    /// Ladders, drops, jumps and climbs.
    pub links: &'a [Link],
    /// The pairs of areas that may see each other, as from [`Mesh::survey`].
    pub visible: &'a [[u32; 2]],
    /// Edges that run so near each other are joined, as those of two tiles do. 0.01 by default.
    /// At 0, only those that share both vertices are.
    pub weld: f32,
    /// How far such edges may differ in height, and a link's end be from the mesh. 1 by default.
    pub reach: f32,
}

impl<'a> MeshData<'a> {
    /// Areas, with no links.
    pub fn new(vertices: &'a [Point], corners: &'a [u32], sizes: &'a [u32]) -> Self {
        Self { vertices, corners, sizes, links: &[], visible: &[], weld: 0.01, reach: 1.0 }
    }

    fn check(&self) -> Result<(), Error> {
        let corners: u64 = self.sizes.iter().map(|&it| u64::from(it)).sum();
        Err(Error::Invalid(if self.sizes.is_empty() {
            "the mesh has no areas"
        } else if self.sizes.len().max(self.links.len()) > MAX_AREAS || corners > 1 << 21 {
            "the mesh has more than 262,144 areas or links, or 2,097,152 corners"
        } else if self.visible.len() > MAX_PAIRS {
            "the mesh has more than 16,777,216 visible pairs"
        } else if corners != self.corners.len() as u64 {
            "the areas' sizes do not add up to the count of corners"
        } else if ![self.weld, self.reach].iter().all(|it| (0.0..=LARGEST).contains(it)) {
            "weld and reach must be from 0 to 1,000,000"
        } else if self.visible.as_flattened().iter().any(|&it| it as usize >= self.sizes.len()) {
            "a visible pair has an area that the mesh does not"
        } else {
            return Ok(());
        }))
    }

    /// The areas' vertices, and their points. Each area is turned so that its inside is to the left.
    fn wind(&self) -> Result<(Vec<u32>, Lists<Vec3>), Error> {
        let mut vertices = list(self.corners.iter().copied())?;
        let (mut starts, mut items) = (reserved(self.sizes.len() + 1)?, reserved(vertices.len())?);
        for (area, &size) in (0..).zip(self.sizes) {
            let (start, wrong) = (items.len(), |why| Error::Area(area, why));
            if !(3..=MAX_CORNERS).contains(&(size as usize)) {
                return Err(wrong("has fewer than 3 corners, or more than 32"));
            }
            let own = &mut vertices[start..start + size as usize];
            for &vertex in own.iter() {
                let point = self.vertices.get(vertex as usize);
                items.push(Vec3::from(*point.ok_or(wrong("has a corner that is no vertex"))?));
            }
            if is_clockwise(&items[start..]).map_err(wrong)? {
                own.reverse();
                items[start..].reverse();
            }
            starts.push(start as u32);
        }
        starts.push(items.len() as u32);
        Ok((vertices, Lists { starts, items }))
    }
}

/// What rounding can do to the largest coordinate of these.
fn slack_of(points: &[Vec3]) -> f32 {
    points.iter().fold(1e-3, |most, &it| flat(it).abs().max_element().max(most)) / (1 << 20) as f32
}

fn is_clockwise(corners: &[Vec3]) -> Result<bool, &'static str> {
    if !corners.iter().all(|&it| is_sound(it)) {
        return Err("has a coordinate that is not a number from -1,000,000 to 1,000,000");
    }
    if (1..corners.len()).any(|at| corners[..at].iter().any(|&it| flat(it) == flat(corners[at]))) {
        return Err("has two corners in one place, seen from above; y must be up");
    }
    let (mut least, mut most) = (0f32, 0f32);
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let edge = flat(to - from).normalize_or_zero();
        for distance in corners.iter().map(|&it| edge.perp_dot(flat(it - from))) {
            (least, most) = (least.min(distance), most.max(distance));
        }
    }
    let slack = slack_of(corners);
    // Rounding a short edge's ends turns it, which puts a far corner well off its line.
    match (most.max(-least), most.min(-least)) {
        (inside, _) if inside <= slack => Err("has no surface, seen from above; y must be up"),
        (inside, outside) if outside > slack + inside / 100.0 => Err("is not convex"),
        _ => Ok(most < -least),
    }
}

/// Each area's items, in the order given.
pub(super) fn gather<T: Copy>(areas: u32, items: &[(u32, T)]) -> Result<Lists<T>, Error> {
    let mut starts = list((0..areas + 2).map(|_| 0u32))?;
    items.iter().for_each(|it| starts[it.0 as usize + 2] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut sorted = list(items.iter().map(|it| it.1))?;
    for &(area, item) in items {
        let place = &mut starts[area as usize + 1];
        sorted[*place as usize] = item;
        *place += 1;
    }
    starts.pop();
    Ok(Lists { starts, items: sorted })
}

fn add_links(graph: &Graph, data: &MeshData<'_>, to: &mut Vec<(u32, Portal)>) -> Result<(), Error> {
    for (link, given) in (0..).zip(data.links) {
        let locate = |point: Point, why| {
            let point = Some(Vec3::from(point)).filter(|&it| is_sound(it));
            point.and_then(|it| graph.locate(it, data.reach)).ok_or(Error::Link(link, why))
        };
        let start = locate(given.from, "starts further from the mesh than its reach")?;
        let end = locate(given.to, "ends further from the mesh than its reach")?;
        for (from, onto) in [(start, end), (end, start)].iter().take(1 + given.is_two_way as usize)
        {
            to.try_push((
                from.area,
                Portal { right: from.point, left: onto.point, to: onto.area, link },
            ))?;
        }
    }
    Ok(())
}

fn visible_lists(areas: u32, pairs: &[[u32; 2]]) -> Result<Lists<u32>, Error> {
    let mut all = reserved(2 * pairs.len() + areas as usize)?;
    all.extend(pairs.iter().flat_map(|&[one, other]| [(one, other), (other, one)]));
    all.extend((0..areas).map(|area| (area, area)));
    all.sort_unstable();
    all.dedup();
    gather(areas, &all)
}

fn checksum(graph: &Graph) -> u64 {
    let ends = graph.portals.items.iter().flat_map(|it| [it.right, it.left]);
    let points = graph.corners.items.iter().copied().chain(ends).flat_map(|it| it.to_array());
    let numbers = graph.corners.starts.iter().chain(&graph.portals.starts).copied();
    let numbers = numbers.chain(graph.portals.items.iter().flat_map(|it| [it.to, it.link]));
    points.map(f32::to_bits).chain(numbers).fold(1, |sum, it| combine(sum, it.into()))
}

impl Mesh {
    /// Checks `data`, and finds which areas adjoin. An error names the area or link that is wrong.
    pub fn new(data: &MeshData<'_>) -> Result<Self, Error> {
        data.check()?;
        let ((vertices, corners), areas) = (data.wind()?, data.sizes.len() as u32);
        let boxes = (0..areas).map(|area| (Bounds::of(corners.of(area).iter().copied()), area));
        let mut graph = Graph {
            tree: Tree::new(list(boxes)?)?,
            slack: slack_of(&corners.items),
            corners,
            portals: Lists::EMPTY,
            visible: visible_lists(areas, data.visible)?,
            link_kinds: list(data.links.iter().map(|it| it.kind))?,
            checksum: 0,
        };
        let mut portals = join(&graph, &vertices, data.weld, data.reach)?;
        add_links(&graph, data, &mut portals)?;
        graph.portals = gather(areas, &portals)?;
        graph.checksum = checksum(&graph);
        Ok(Self(Shared::try_new(graph).ok_or(sayso::Error::OutOfMemory)?))
    }
}
