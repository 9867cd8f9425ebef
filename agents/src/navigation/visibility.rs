//! Potential visibility: which areas may be seen from which.

use super::build::MAX_PAIRS;
use super::error::Error;
use super::mesh::{Graph, Mesh};
use super::surroundings::{Surroundings, Tracer};
use super::tree::Bounds;
use crate::vector::{LARGEST, Vec3, between};
use alloc::vec::Vec;
use sayso::library::fallible::{Grow, reserved};

/// An area's centre, and a point just inside each corner, at the height of the eyes.
fn viewpoints(graph: &Graph, area: u32, eyes: f32) -> impl Iterator<Item = Vec3> {
    let centre = graph.centre(area);
    let corners = graph.corners.of(area).iter().map(move |&it| between(it, centre, 0.05));
    [centre].into_iter().chain(corners).map(move |it| it + Vec3::Y * eyes)
}

impl Mesh {
    /// The areas that may be seen from `area`, in order, with itself. They come from
    /// [`MeshData::visible`](super::MeshData::visible).
    pub fn visible_from(&self, area: u32) -> &[u32] {
        if area < self.0.len() { self.0.visible.of(area) } else { &[] }
    }

    /// Finds the pairs of areas within `range` that adjoin, or have a line of sight between their
    /// centres or corners at the height of `eyes`. It makes many traces, so it is for a level's build.
    pub fn survey(
        &self,
        eyes: f32,
        range: f32,
        game: &mut dyn Surroundings,
    ) -> Result<Vec<[u32; 2]>, Error> {
        if ![eyes, range].iter().all(|it| (0.0..=LARGEST).contains(it)) {
            return Err(Error::Invalid("eyes and range must be from 0 to 1,000,000"));
        }
        let (graph, mut tracer, mut pairs) = (&*self.0, Tracer::new(game, 0), Vec::new());
        let mut near = reserved(graph.len() as usize)?;
        for area in 0..graph.len() {
            graph.tree.visit(
                &Bounds::of(graph.corners.of(area).iter().copied()),
                range * range,
                |other| {
                    near.extend((other > area).then_some(other));
                    range * range
                },
            );
            near.sort_unstable();
            for other in near.drain(..) {
                let is_visible =
                    graph.portals.of(area).iter().any(|it| it.to == other && !it.is_link())
                        || viewpoints(graph, area, eyes).any(|from| {
                            viewpoints(graph, other, eyes).any(|to| tracer.sees(from, to))
                        });
                pairs.try_extend(is_visible.then_some([area, other]))?;
            }
            if tracer.has_failed {
                return Err(Tracer::FAILED);
            } else if pairs.len() > MAX_PAIRS {
                return Err(Error::Invalid(
                    "more than 16,777,216 pairs are visible; shorten the range",
                ));
            }
        }
        Ok(pairs)
    }
}
