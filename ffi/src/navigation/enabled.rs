//! Meshes, paths and the game's callbacks, from C and to it.

use super::*;
use crate::guard::{Outcome, Usage};
use crate::hooks::check_allocator;
use crate::pointers::{array, growable_or_default, try_box};
use crate::{SAYSO_ERROR_DUPLICATE, SAYSO_ERROR_FULL, SAYSO_ERROR_INVALID, SAYSO_ERROR_STALE};
use alloc::boxed::Box;
use sayso::library::fallible::{display, try_list};
use sayso_agents::navigation::{
    Error, Link, LinkKind, Mesh, MeshData, PathQuery, Pathfinder, Point, Surroundings, Trace,
    Waypoint,
};

pub(super) const NO_AREA: &str = "the mesh has no such area";

/// Only what is wrong with a mesh allocates.
pub(crate) fn fault(error: Error) -> Fault {
    match error {
        Error::Runtime(error) => error.into(),
        Error::Invalid(why) => Fault::invalid(why),
        Error::Unknown(_) => Fault::Told(SAYSO_ERROR_STALE, "none has been added with this id"),
        Error::Duplicate(_) => {
            Fault::Told(SAYSO_ERROR_DUPLICATE, "one has already been added with this id")
        }
        Error::Full("members") => {
            Fault::Told(SAYSO_ERROR_FULL, "the capacity \"members\" is used up")
        }
        Error::Full(_) => Fault::Told(SAYSO_ERROR_FULL, "the capacity \"bodies\" is used up"),
        error => display(&error)
            .map_or_else(Fault::from, |why| Fault::Described(SAYSO_ERROR_INVALID, why)),
    }
}

impl From<sayso_vector> for Point {
    fn from(sayso_vector { x, y, z }: sayso_vector) -> Self {
        [x, y, z]
    }
}

impl From<Point> for sayso_vector {
    fn from([x, y, z]: Point) -> Self {
        Self { x, y, z }
    }
}

impl From<Waypoint> for sayso_waypoint {
    fn from(it: Waypoint) -> Self {
        Self { point: it.point.into(), area: it.area, link: it.link.unwrap_or(SAYSO_NOWHERE) }
    }
}

pub(crate) unsafe fn optional_point(point: *const sayso_vector) -> Outcome<Option<Point>> {
    if point.is_null() { Ok(None) } else { required(point).map(|&it| Some(it.into())) }
}

pub(crate) struct Game(sayso_surroundings);

impl Game {
    pub unsafe fn of(surroundings: *const sayso_surroundings) -> Outcome<Self> {
        growable_or_default(surroundings).map(Self)
    }
}

impl Surroundings for Game {
    fn trace(&mut self, &Trace { purpose, body, from, to, radius, height, .. }: &Trace) -> f32 {
        let trace = sayso_trace {
            body,
            purpose: purpose as u32,
            from: from.into(),
            to: to.into(),
            radius,
            height,
        };
        // SAFETY: the game gave this function for this use.
        self.0.trace.map_or(1.0, |it| unsafe { it(self.0.user, &trace) })
    }

    #[inline]
    fn area_cost(&mut self, body: u64, area: u32) -> f32 {
        // SAFETY: as above.
        self.0.area_cost.map_or(1.0, |it| unsafe { it(self.0.user, body, area) })
    }

    fn link_cost(&mut self, body: u64, link: u32) -> f32 {
        // SAFETY: as above.
        self.0.link_cost.map_or(1.0, |it| unsafe { it(self.0.user, body, link) })
    }
}

pub(super) fn empty_data() -> sayso_mesh_data {
    let MeshData { weld, reach, .. } = MeshData::new(&[], &[], &[]);
    sayso_mesh_data { weld, reach, ..Default::default() }
}

fn to_link((given, number): (&sayso_mesh_link, u32)) -> Outcome<Link> {
    let kinds = [LinkKind::Ladder, LinkKind::Drop, LinkKind::Jump, LinkKind::Climb];
    let unknown = || fault(Error::Link(number, "has a kind that is not a SAYSO_LINK_ constant"));
    let mut link = Link::new(
        *kinds.get(given.kind as usize).ok_or_else(unknown)?,
        given.from.into(),
        given.to.into(),
    );
    link.is_two_way = given.is_two_way != 0;
    Ok(link)
}

pub(super) unsafe fn new_mesh(given: &sayso_mesh_data) -> Outcome<*mut sayso_mesh> {
    check_allocator()?;
    let links = try_list(array(given.links, given.link_count)?.iter().zip(0..).map(to_link))?;
    let (visible, odd) = array(given.visible, given.visible_count)?.as_chunks();
    if !odd.is_empty() {
        return Err(Fault::invalid("visible_count is odd"));
    }
    let vertices = array(given.vertices.cast::<Point>(), given.vertex_count)?;
    let mut data = MeshData::new(
        vertices,
        array(given.corners, given.corner_count)?,
        array(given.sizes, given.area_count)?,
    );
    (data.links, data.visible, data.weld, data.reach) = (&links, visible, given.weld, given.reach);
    Ok(Box::into_raw(try_box(sayso_mesh { inner: Mesh::new(&data).map_err(fault)? })?))
}

pub(super) fn new_pathfinder(mesh: &sayso_mesh) -> Outcome<*mut sayso_pathfinder> {
    let inner = Pathfinder::new(&mesh.inner).map_err(fault)?.into();
    Ok(Box::into_raw(try_box(sayso_pathfinder { usage: Usage::default(), inner })?))
}

pub(super) fn find_path(
    pathfinder: &sayso_pathfinder,
    given: sayso_path_query,
    mut game: Game,
    list: List<sayso_waypoint>,
) -> Outcome {
    let mut query = PathQuery::new(given.from.into(), given.to.into());
    (query.body, query.climb) = (given.body, given.climb);
    query.reach = if given.reach == 0.0 { query.reach } else { given.reach };
    pathfinder.usage.alone(|| {
        // SAFETY: `alone` refuses this thread another borrow, and the header forbids the others one.
        let path =
            unsafe { &mut *pathfinder.inner.get() }.find(&query, &mut game).map_err(fault)?;
        list.fill(path.waypoints().map(Into::into))?;
        path.is_complete().then_some(()).ok_or(Fault::NONE)
    })
}
