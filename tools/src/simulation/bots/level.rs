//! A level that is ready to be played, any number of times.

use super::bake::bake;
use super::links::find_links;
use super::physics::Physics;
use super::scene::{ADVICE, Scene, place_name};
use crate::{Failure, Result};
use parry3d::math::Vec3;
use sayso_agents::navigation::{Link, Mesh, Open, PathQuery, Pathfinder, Point};
use sayso_story::format::Tuning;

/// The highest ledge that a bot climbs.
pub(super) const BOT_CLIMB: f32 = 1.2;
/// No enemy appears this near the start or the exit.
const SAFE: f32 = 9.0;

pub struct Level {
    pub mesh: Mesh,
    pub physics: Physics,
    pub(super) links: Vec<Link>,
    /// Each with its area.
    pub(super) start: (u32, Point),
    pub(super) exit: (u32, Point),
    pub(super) items: Vec<(u32, Point)>,
    pub(super) flow: Vec<f32>,
}

/// Without links, so that there is a way back from it.
fn furthest(mesh: &Mesh, from: u32) -> Result<u32> {
    let flow = mesh.flow(from)?;
    let reached = (0..).zip(flow).filter(|it| it.1.is_finite());
    Ok(reached.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(from, |it| it.0))
}

/// An area of the part of the mesh that has most.
fn mainland(mesh: &Mesh) -> Result<u32> {
    let (mut is_seen, mut best) = (vec![false; mesh.area_count() as usize], (0, 0));
    while let Some(area) = is_seen.iter().position(|it| !it) {
        let flow = mesh.flow(area as u32)?;
        is_seen.iter_mut().zip(&flow).for_each(|(is_seen, it)| *is_seen |= it.is_finite());
        best = best.max((flow.iter().filter(|it| it.is_finite()).count(), area as u32));
    }
    Ok(best.1)
}

impl Level {
    /// Makes its mesh, links and potential visibility. With no markers, it is played from one end of
    /// its longest walk to the other.
    pub fn new(scene: &Scene) -> Result<Self> {
        let (baked, physics) = (bake(scene)?, Physics::new(scene)?);
        let plain = Mesh::new(&baked.data())?;
        let place = |name: &str, point: Vec3| {
            let at = place_name(point);
            let off = || {
                Failure::new(format_args!(
                    "{name} at {at} is not on a floor that a person fits on; {ADVICE}"
                ))
            };
            plain
                .locate(point.into(), 1.5)
                .map(|(area, it)| (area, physics.ground(it)))
                .ok_or_else(off)
        };
        let far_from = |area| {
            furthest(&plain, area)
                .map(|it| (it, physics.ground(plain.centre(it).unwrap_or_default())))
        };
        let exit = scene.exit.map(|it| place("the exit", it)).transpose()?;
        let start = match scene.start {
            Some(start) => place("the start", start)?,
            None => {
                far_from(exit.map_or_else(|| furthest(&plain, mainland(&plain)?), |it| Ok(it.0))?)?
            }
        };
        let exit = exit.map_or_else(|| far_from(start.0), Ok)?;
        let items = scene.items.iter().map(|&it| place("the item", it)).collect::<Result<_>>()?;

        let links = find_links(&plain, &physics, &scene.ladders)?;
        let visible = plain.survey(1.6, 45.0, &mut &physics)?;
        let mut data = baked.data();
        (data.links, data.visible) = (&links, &visible);
        let mesh = Mesh::new(&data)?;
        let level = Self { flow: mesh.flow(start.0)?, mesh, physics, links, start, exit, items };
        level.check_route().map(|()| level)
    }

    fn check_route(&self) -> Result {
        let mut query = PathQuery::new(self.start.1, self.exit.1);
        query.climb = BOT_CLIMB;
        let mut pathfinder = Pathfinder::new(&self.mesh)?;
        let path = pathfinder.find(&query, &mut Open)?;
        match path.waypoints().last().filter(|_| !path.is_complete()).map(|it| it.point) {
            Some(end) => Err(Failure::new(format_args!(
                "there is no way from the start to the exit: bots get only as far as {}; they climb {BOT_CLIMB} m and drop 4, so add a ladder or a ramp, or {ADVICE}",
                place_name(end.into())
            ))),
            None if self.start.0 == self.exit.0 => Err(Failure::new(
                "its start and its exit are in one area of its mesh; it needs a longer way between them",
            )),
            None => Ok(()),
        }
    }

    /// The same mesh, as the director takes it. The spots are where its caches may be.
    pub(super) fn for_director(&self, tuning: &Tuning) -> Result<(sayso_story::Level, Vec<Point>)> {
        let mut level = sayso_story::Level::new(self.start.0, self.exit.0);
        let areas = Vec::from_iter(
            (0..self.mesh.area_count()).filter(|&it| self.flow[it as usize].is_finite()),
        );
        let centre = |area| Vec3::from(self.mesh.centre(area).unwrap_or_default());
        for &area in &areas {
            let is_safe = [self.start, self.exit]
                .iter()
                .any(|it| it.0 == area || centre(area).distance(it.1.into()) < SAFE);
            if is_safe {
                level.safe_area(area, centre(area).y)
            } else {
                level.area(area, centre(area).y)
            };
        }
        for it in self.mesh.connections(self.start.0)? {
            level.link(it.areas[0], it.areas[1], it.length);
        }
        let mut spots = Vec::from_iter(
            self.items.iter().copied().filter(|it| self.flow[it.0 as usize].is_finite()),
        );
        if self.items.is_empty() {
            let some = areas.iter().step_by(areas.len().div_ceil(24));
            spots.extend(some.map(|&area| (area, self.physics.ground(centre(area).into()))));
        }
        for ((spot, (area, _)), caches) in (0..).zip(&spots).zip(tuning.caches.iter().cycle()) {
            level.cache(spot, *area, &caches.kind);
        }
        Ok((level, spots.into_iter().map(|it| it.1).collect()))
    }
}
