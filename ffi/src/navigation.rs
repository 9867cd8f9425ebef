//! Navigation: meshes and paths. It needs `SAYSO_FEATURE_AGENTS`.
#![cfg_attr(not(feature = "agents"), allow(unused_imports, unused_variables))]

use crate::actors::if_built;
use crate::guard::call;
use crate::pointers::{GrowableOut, List, Out, growable, required};
use crate::status::Fault;
use crate::{sayso_area, sayso_link, sayso_status};
use core::ffi::c_void;

#[cfg(feature = "agents")]
pub(crate) mod enabled;
#[cfg(feature = "agents")]
use enabled::*;

/// Convex polygons, called areas, and the links between them. It never changes, and any number of
/// threads and runtimes may share it.
pub struct sayso_mesh {
    #[cfg(feature = "agents")]
    pub(crate) inner: sayso_agents::navigation::Mesh,
}

/// Room for one thread's searches of one mesh.
pub struct sayso_pathfinder {
    #[cfg(feature = "agents")]
    usage: crate::guard::Usage,
    #[cfg(feature = "agents")]
    inner: core::cell::UnsafeCell<sayso_agents::navigation::Pathfinder>,
}

/// A point or a direction, with y up, in the game's own unit. Defaults suit metres.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct sayso_vector {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// In place of the number of an area or a link: there is none.
pub const SAYSO_NOWHERE: u32 = 0xffff_ffff;

/// Up or down a ladder.
pub const SAYSO_LINK_LADDER: u32 = 0;
/// Off an edge.
pub const SAYSO_LINK_DROP: u32 = 1;
/// Over a gap.
pub const SAYSO_LINK_JUMP: u32 = 2;
/// Up to a ledge that traces find, by a body that can climb so high.
pub const SAYSO_LINK_CLIMB: u32 = 3;

/// A way between two points of a mesh that is not a walk.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_mesh_link {
    /// A `SAYSO_LINK_` constant.
    pub kind: u32,
    /// Unless this is 0, it can be crossed from its end too.
    pub is_two_way: u32,
    /// Where it starts.
    pub from: sayso_vector,
    /// Where it ends.
    pub to: sayso_vector,
}

/// A mesh as the game gives it. Start from `sayso_mesh_data_default`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_mesh_data {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// What `corners` refers to.
    pub vertices: *const sayso_vector,
    /// How many there are.
    pub vertex_count: usize,
    /// The vertices of each area in turn, in either direction round it.
    pub corners: *const u32,
    /// How many there are in all.
    pub corner_count: usize,
    /// How many corners each area has: 3 to 32.
    pub sizes: *const u32,
    /// How many areas there are. They are numbered from 0, in this order.
    pub area_count: usize,
    /// Ladders, drops, jumps and climbs.
    pub links: *const sayso_mesh_link,
    /// How many there are.
    pub link_count: usize,
    /// Pairs of areas that may see each other, end to end, as from `sayso_mesh_survey`.
    pub visible: *const u32,
    /// How many numbers that is: two for each pair.
    pub visible_count: usize,
    /// Edges that run so near each other are joined, as those of two tiles do. At 0, only those that
    /// share both vertices are.
    pub weld: f32,
    /// How far such edges may differ in height, and a link's end be from the mesh.
    pub reach: f32,
}

/// It should hit what the mesh does not account for, such as props.
pub const SAYSO_TRACE_FEELER: u32 = 0;
/// It should hit all that is solid.
pub const SAYSO_TRACE_CLIMB: u32 = 1;
/// It should hit all that cannot be seen through.
pub const SAYSO_TRACE_SIGHT: u32 = 2;

/// A hull or a ray, to be swept through the game's world. Only sayso makes one, so it may grow.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_trace {
    /// Whose it is, or 0.
    pub body: u64,
    /// A `SAYSO_TRACE_` constant.
    pub purpose: u32,
    /// Where the middle of the hull's base starts.
    pub from: sayso_vector,
    /// Where that ends.
    pub to: sayso_vector,
    /// Half the width of the hull, which is an upright box or cylinder. It is 0 for a ray.
    pub radius: f32,
    /// The hull's height. It is 0 for a ray.
    pub height: f32,
}

/// The game's physics, and what it knows of the ground. Where this or a callback is null, nothing is
/// in the way and all ground costs 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_surroundings {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Gives the share of the way that is clear, from 0 to 1. One that starts inside something gives
    /// 0. Leave bodies out.
    pub trace: Option<unsafe extern "C" fn(user: *mut c_void, trace: *const sayso_trace) -> f32>,
    /// What a length of this area costs this body. Less than 1 counts as 1. Infinity and NaN block it.
    pub area_cost: Option<unsafe extern "C" fn(user: *mut c_void, body: u64, area: u32) -> f32>,
    /// The same for a link.
    pub link_cost: Option<unsafe extern "C" fn(user: *mut c_void, body: u64, link: u32) -> f32>,
}

/// What a path is wanted for.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_path_query {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The start.
    pub from: sayso_vector,
    /// The goal.
    pub to: sayso_vector,
    /// How far each end may be from the mesh. 0 stands for 2.
    pub reach: f32,
    /// The highest `SAYSO_LINK_CLIMB` that it may take.
    pub climb: f32,
    /// Whose costs are asked for.
    pub body: u64,
}

/// A point where a path enters an area.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_waypoint {
    /// Where.
    pub point: sayso_vector,
    /// The area.
    pub area: u32,
    /// The link by which it enters, which starts at `point`, or `SAYSO_NOWHERE`.
    pub link: u32,
}

/// Fills in an empty mesh, with a `weld` of 0.01 and a `reach` of 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_data_default(data: *mut sayso_mesh_data) -> sayso_status {
    if_built!(call(|| GrowableOut::new(data)?.set(empty_data())))
}

/// Checks `data`, and finds which areas adjoin. An error names the area or link that is wrong. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_create(
    data: *const sayso_mesh_data,
    mesh: *mut *mut sayso_mesh,
) -> sayso_status {
    if_built!(call(|| Out::required(mesh)?.emptied().set(new_mesh(&growable(data)?)?)))
}

/// Destroys a mesh. Bodies and pathfinders that were given it keep it while they need it. Null does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_destroy(mesh: *mut sayso_mesh) {
    if !mesh.is_null() {
        // SAFETY: it came from `sayso_mesh_create`, and a call that calls back holds a share of its own.
        drop(unsafe { alloc::boxed::Box::from_raw(mesh) });
    }
}

/// Gives the nearest point of the mesh within `reach`, or `SAYSO_NONE`. A length sideways counts four
/// times one up or down.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_locate(
    mesh: *const sayso_mesh,
    point: sayso_vector,
    reach: f32,
    nearest: *mut sayso_waypoint,
) -> sayso_status {
    if_built!(call(|| {
        let out = Out::required(nearest)?;
        let (area, point) = required(mesh)?.inner.locate(point.into(), reach).ok_or(Fault::NONE)?;
        out.set(sayso_waypoint { point: point.into(), area, link: SAYSO_NOWHERE })
    }))
}

/// Gives the mean of an area's corners.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_centre(
    mesh: *const sayso_mesh,
    area: u32,
    centre: *mut sayso_vector,
) -> sayso_status {
    if_built!(call(|| {
        let point = required(mesh)?.inner.centre(area).ok_or(Fault::invalid(NO_AREA))?;
        Out::required(centre)?.set(point.into())
    }))
}

/// Lists each area's flow distance: how far it is from the area `start`, or infinity. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_flow(
    mesh: *const sayso_mesh,
    start: u32,
    distances: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(call(|| List::new(distances, capacity, count)?
        .fill(required(mesh)?.inner.flow(start).map_err(fault)?)))
}

/// Lists the areas that `start` is connected with, for a `sayso_level`. None is safe. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_level_areas(
    mesh: *const sayso_mesh,
    start: u32,
    areas: *mut sayso_area,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(call(|| {
        let (list, mesh) = (List::new(areas, capacity, count)?, &required(mesh)?.inner);
        let reached = (0..).zip(mesh.flow(start).map_err(fault)?).filter(|it| it.1.is_finite());
        list.fill(reached.map(|(id, _)| sayso_area {
            id,
            height: mesh.centre(id).unwrap_or_default()[1],
            is_safe: 0,
        }))
    }))
}

/// Lists the links of that level: which of those areas adjoin or are linked. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_level_links(
    mesh: *const sayso_mesh,
    start: u32,
    links: *mut sayso_link,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(call(|| {
        let list = List::new(links, capacity, count)?;
        let all = required(mesh)?.inner.connections(start).map_err(fault)?;
        list.fill(all.iter().map(|it| sayso_link {
            from: it.areas[0],
            to: it.areas[1],
            length: it.length,
        }))
    }))
}

/// Lists the areas that may be seen from `area`, in order, with itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_visible(
    mesh: *const sayso_mesh,
    area: u32,
    areas: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(call(|| {
        let (list, visible) =
            (List::new(areas, capacity, count)?, required(mesh)?.inner.visible_from(area));
        if visible.is_empty() {
            Err(Fault::invalid(NO_AREA))
        } else {
            list.fill(visible.iter().copied())
        }
    }))
}

/// Lists, end to end, the pairs of areas within `range` that adjoin, or have a line of sight between
/// their centres or corners at the height of `eyes`. Each call makes many traces, so it is for a
/// level's build. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mesh_survey(
    mesh: *const sayso_mesh,
    eyes: f32,
    range: f32,
    surroundings: *const sayso_surroundings,
    pairs: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(call(|| {
        let (list, mesh) = (List::new(pairs, capacity, count)?, required(mesh)?.inner.clone());
        list.fill(
            mesh.survey(eyes, range, &mut Game::of(surroundings)?)
                .map_err(fault)?
                .into_iter()
                .flatten(),
        )
    }))
}

/// Reserves all the room that a search of `mesh` can need. Bodies have their own. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_pathfinder_create(
    mesh: *const sayso_mesh,
    pathfinder: *mut *mut sayso_pathfinder,
) -> sayso_status {
    if_built!(call(|| Out::required(pathfinder)?.emptied().set(new_pathfinder(required(mesh)?)?)))
}

/// Destroys a pathfinder. Null does nothing. It fails only inside a callback of its own search.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_pathfinder_destroy(
    pathfinder: *mut sayso_pathfinder,
) -> sayso_status {
    call(|| {
        #[cfg(feature = "agents")]
        if !pathfinder.is_null() {
            required(pathfinder)?.usage.retire()?;
            // SAFETY: it came from `sayso_pathfinder_create`, and `retire` found it unused.
            drop(unsafe { alloc::boxed::Box::from_raw(pathfinder) });
        }
        Ok(())
    })
}

/// Lists a cheap way to the goal, unsmoothed: its start, each portal and link, and its end. If there
/// is none, it lists the way to the nearest point that can be reached, and gives `SAYSO_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_pathfinder_find(
    pathfinder: *mut sayso_pathfinder,
    query: *const sayso_path_query,
    surroundings: *const sayso_surroundings,
    waypoints: *mut sayso_waypoint,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(call(|| {
        let list = List::new(waypoints, capacity, count)?;
        find_path(required(pathfinder)?, growable(query)?, Game::of(surroundings)?, list)
    }))
}
