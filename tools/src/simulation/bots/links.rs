//! Finding a level's links: its ladders, and the drops, climbs and jumps at the edges of its mesh.

use super::physics::{Physics, is_over};
use super::scene::place_name;
use crate::{Failure, Result};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vec3;
use sayso_agents::navigation::{Link, LinkKind, Mesh};

/// How far out from an edge the ground below is looked for, and the far side of a gap.
const OVER: f32 = 1.3;
const ACROSS: f32 = 2.6;
const DEEPEST: f32 = 4.0;
/// Of the hull that must pass.
const RADIUS: f32 = 0.25;
const KNEES: f32 = 0.5;

fn locate(mesh: &Mesh, point: Vec3, reach: f32) -> Option<Vec3> {
    mesh.locate(point.into(), reach).map(|it| it.1.into())
}

/// The link that leaves the mesh at `edge`, going `outward`.
fn link_from(mesh: &Mesh, physics: &Physics, edge: Vec3, outward: Vec3) -> Option<Link> {
    let feet = Vec3::from(physics.ground(edge.into()));
    let passes = |from: Vec3, to: Vec3| {
        physics.sweep_level(from + Vec3::Y * KNEES, to + Vec3::Y * KNEES, RADIUS, 1.2) == 1.0
    };
    let over = feet + outward * OVER;
    if is_over(mesh, edge + outward * 0.15, 0.5) || !passes(feet, over) {
        return None;
    }
    let depth = DEEPEST * physics.sweep_level(over, over - Vec3::Y * DEEPEST, RADIUS, 1.2);
    if depth <= KNEES {
        return None;
    }
    let far = feet + outward * ACROSS;
    match (
        locate(mesh, far, 0.4).filter(|&it| passes(feet, it)),
        locate(mesh, over - Vec3::Y * depth, 0.4),
    ) {
        (Some(far), _) => Some(Link::new(LinkKind::Jump, edge.into(), far.into())),
        (None, below) => below.map(|it| Link::new(LinkKind::Drop, edge.into(), it.into())),
    }
}

fn ladder(mesh: &Mesh, bounds: &Aabb) -> Result<Link> {
    let [foot, top] =
        [bounds.mins.y, bounds.maxs.y].map(|y| locate(mesh, bounds.center().with_y(y), 1.2));
    let at = place_name(bounds.center());
    let ends =
        foot.zip(top).map(|(foot, top)| Link::new(LinkKind::Ladder, foot.into(), top.into()));
    ends.ok_or_else(|| {
        Failure::new(format_args!("the ladder at {at} has no floor beside one of its ends"))
    })
}

pub fn find_links(mesh: &Mesh, physics: &Physics, ladders: &[Aabb]) -> Result<Vec<Link>> {
    let mut links = ladders.iter().map(|it| ladder(mesh, it)).collect::<Result<Vec<_>>>()?;
    for area in 0..mesh.area_count() {
        let corners = Vec::from_iter(mesh.corners(area).map(Vec3::from));
        let centre = Vec3::from(mesh.centre(area).unwrap_or_default());
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let across = (to - from).cross(Vec3::Y).normalize_or_zero();
            let outward = across * across.dot(from - centre).signum();
            // One for every three metres or so.
            let count = (from.distance(to) / 3.0).round();
            for share in (0..count as u32).map(|nth| (nth as f32 + 0.5) / count) {
                let Some(link) = link_from(mesh, physics, from + (to - from) * share, outward)
                else {
                    continue;
                };
                links.push(link);
                links.extend(
                    (link.kind == LinkKind::Drop)
                        .then(|| Link::new(LinkKind::Climb, link.to, link.from)),
                );
            }
        }
    }
    Ok(links)
}
