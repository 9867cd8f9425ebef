//! What a game's physics would do: traces, the ground, and props that stop those who walk into them.

use super::scene::Scene;
use crate::{Failure, Result};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::{Pose, Vec3};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::{Ray, RayCast, ShapeCastOptions, cast_shapes};
use parry3d::shape::{Cuboid, TriMesh};
use sayso_agents::bodies::{Bodies, Body};
use sayso_agents::navigation::{Error, Mesh, Point, Purpose, Surroundings, Trace};

pub struct Physics {
    level: TriMesh,
    props: Vec<Aabb>,
    prop_tree: Bvh,
}

/// The box of a hull whose base is at `feet`.
pub(super) fn hull_at(feet: Vec3, radius: f32, height: f32) -> Aabb {
    Aabb::new(feet - Vec3::new(radius, 0.0, radius), feet + Vec3::new(radius, height, radius))
}

/// Whether the mesh is straight under or over `point`, within `reach`.
pub(super) fn is_over(mesh: &Mesh, point: Vec3, reach: f32) -> bool {
    let nearest = mesh.locate(point.into(), reach);
    nearest.is_some_and(|(_, [x, _, z])| (x - point.x).abs() + (z - point.z).abs() < 0.02)
}

impl Physics {
    pub(super) fn new(scene: &Scene) -> Result<Self> {
        let level =
            TriMesh::new(scene.vertices.clone(), scene.triangles.clone()).map_err(Failure::new)?;
        let mut physics = Self { level, props: Vec::new(), prop_tree: Bvh::new() };
        physics.set_props(scene.props.iter().map(|it| [it.mins.into(), it.maxs.into()]));
        Ok(physics)
    }

    /// Each is a box, by its lowest corner and its highest.
    pub fn set_props(&mut self, props: impl Iterator<Item = [Point; 2]>) {
        self.props = props.map(|[low, high]| Aabb::new(low.into(), high.into())).collect();
        self.prop_tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &self.props);
    }

    pub(super) fn props(&self) -> &[Aabb] {
        &self.props
    }

    fn props_in<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = &'a Aabb> {
        self.prop_tree.intersect_aabb(bounds).map(|it| &self.props[it as usize])
    }

    fn sweep_props(&self, from: Vec3, to: Vec3, radius: f32, height: f32) -> f32 {
        let swept = hull_at(from, radius, height).merged(&hull_at(to, radius, height));
        let shares = self.props_in(&swept).filter_map(|prop| {
            let grown = Aabb::new(
                prop.mins - Vec3::new(radius, height, radius),
                prop.maxs + Vec3::new(radius, 0.0, radius),
            );
            grown.cast_local_ray(&Ray::new(from, to - from), 1.0, true)
        });
        shares.fold(1.0, f32::min)
    }

    /// The share of a hull's way that is clear of the level itself.
    pub(super) fn sweep_level(&self, from: Vec3, to: Vec3, radius: f32, height: f32) -> f32 {
        if radius == 0.0 {
            return self.level.cast_local_ray(&Ray::new(from, to - from), 1.0, true).unwrap_or(1.0);
        }
        let (hull, centre) =
            (Cuboid::new(Vec3::new(radius, height / 2.0, radius)), from + Vec3::Y * (height / 2.0));
        let (start, options) =
            (Pose::from_translation(centre), ShapeCastOptions::with_max_time_of_impact(1.0));
        let hit = cast_shapes(
            &Pose::IDENTITY,
            Vec3::ZERO,
            &self.level,
            &start,
            to - from,
            &hull,
            options,
        );
        hit.ok().flatten().map_or(1.0, |it| it.time_of_impact.clamp(0.0, 1.0))
    }

    /// The share of a ray that is clear of everything.
    pub fn ray(&self, from: Point, to: Point) -> f32 {
        let (from, to) = (from.into(), to.into());
        self.sweep_props(from, to, 0.0, 0.0).min(self.sweep_level(from, to, 0.0, 0.0))
    }

    /// The level's floor near a point of its mesh, whose heights are rough.
    pub fn ground(&self, point: Point) -> Point {
        let (top, depth) = (Vec3::from(point) + Vec3::Y * 1.2, 3.0);
        let share = self.sweep_level(top, top - Vec3::Y * depth, 0.0, 0.0);
        if share < 1.0 { (top - Vec3::Y * (share * depth)).into() } else { point }
    }

    /// Whether a body would be inside a prop, above what it can step over.
    pub fn is_in_a_prop(&self, body: &Body, feet: Point) -> bool {
        let hull =
            hull_at(Vec3::from(feet) + Vec3::Y * body.step, body.radius, body.height - body.step);
        self.props_in(&hull).next().is_some()
    }

    /// Updates the bodies, and then puts each where it could really have gone.
    pub fn step(
        &self,
        runtime: &mut sayso::Runtime,
        bodies: &mut Bodies,
    ) -> std::result::Result<(), Error> {
        let before = Vec::from_iter(
            bodies.ids().flat_map(|id| bodies.state(id).map(|it| (id, it.position))),
        );
        let updated = bodies.update(runtime, &mut { self });
        for (id, old) in before {
            let (state, body) = (bodies.state(id)?, *bodies.body(id)?);
            let [x, y, z] = state.position;
            if state.crossing.is_some() || state.position == old {
                continue;
            }
            let is_free = |&it: &Point| !self.is_in_a_prop(&body, it);
            let is_over_mesh = |&it: &Point| {
                bodies.mesh().is_some_and(|mesh| is_over(mesh, it.into(), body.height))
            };
            let mut feet = state.position;
            // One that starts inside a prop may walk out of it.
            if !is_free(&feet) && is_free(&old) {
                let slides =
                    [[x, y, old[2]], [old[0], y, z]].into_iter().filter(is_free).find(is_over_mesh);
                feet = slides.unwrap_or(old);
            }
            bodies.set_position(id, self.stand(&body, feet))?;
        }
        updated
    }

    /// On the floor, or on a prop that is under it.
    fn stand(&self, body: &Body, feet: Point) -> Point {
        let (column, [x, floor, z]) = (
            hull_at(Vec3::from(feet) - Vec3::Y * 4.0, 0.7 * body.radius, 4.0 + body.step),
            self.ground(feet),
        );
        let tops =
            self.props_in(&column).map(|it| it.maxs.y).filter(|&top| top <= feet[1] + body.step);
        [x, tops.fold(floor, f32::max), z]
    }
}

impl Surroundings for &Physics {
    fn trace(&mut self, it: &Trace) -> f32 {
        let (from, to) = (it.from.into(), it.to.into());
        let share = self.sweep_props(from, to, it.radius, it.height);
        if it.purpose == Purpose::Feeler {
            share
        } else {
            share.min(self.sweep_level(from, to, it.radius, it.height))
        }
    }
}
