//! Bodies that walk a mesh, climb and see. It needs `SAYSO_FEATURE_AGENTS`.
#![cfg_attr(not(feature = "agents"), allow(unused_imports, unused_variables))]

use crate::actors::if_built;
use crate::pointers::{GrowableOut, List, growable, required};
use crate::{
    sayso_mesh, sayso_runtime, sayso_status, sayso_surroundings, sayso_time, sayso_vector,
    sayso_waypoint, sayso_word,
};

#[cfg(feature = "agents")]
mod enabled;
#[cfg(feature = "agents")]
use {crate::navigation::enabled::*, enabled::*};

/// The room that bodies reserve once, and how often things are done. Start from `sayso_bodies_config_default`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_bodies_config {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The time between one body's looks.
    pub look_every: sayso_time,
    /// The time between a log's pictures of all bodies. At 0 there are none.
    pub log_every: sayso_time,
    /// Bodies at once.
    pub bodies: u32,
    /// Areas of a path that each keeps. A longer path is planned again on the way.
    pub path: u32,
    /// Others that each can know of. The nearest are kept.
    pub known: u32,
    /// No more paths are begun in an update once so many areas have been searched.
    pub search: u32,
}

/// What a body is like. Start from `sayso_body_default`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_body {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// How long something must be in unbroken sight before it knows.
    pub reaction: sayso_time,
    /// How long it remembers what it no longer senses.
    pub memory: sayso_time,
    /// What rules call it, in the facts of those who see it. There may be 64 kinds.
    pub kind: sayso_word,
    /// From 0 to 31.
    pub team: u32,
    /// A bit for each team that it looks out for. With none, it does not look.
    pub notices: u32,
    /// A bit for each team that is a threat to it.
    pub enemies: u32,
    /// Others keep clear of this, unless it is 0.
    pub radius: f32,
    /// From its feet, where its position is.
    pub height: f32,
    /// What it walks over without climbing.
    pub step: f32,
    /// The highest ledge that it climbs, or 0.
    pub climb: f32,
    /// Lengths in a second. At 0, only the game moves it.
    pub speed: f32,
    /// How much its velocity can change in a second.
    pub acceleration: f32,
    /// Its speed over links and up ledges. At 0, a crossing lasts until `sayso_body_end_crossing`.
    pub crossing_speed: f32,
    /// How far along its path it steers for.
    pub look_ahead: f32,
    /// From 0 to 1: how much it keeps with the neighbours of its team.
    pub flocking: f32,
    /// How far it sees.
    pub sight: f32,
    /// The whole angle that it sees, in degrees, up to 360.
    pub field_of_view: f32,
    /// Unused. It keeps the struct free of padding, so that it can grow.
    pub reserved: u32,
}

/// How a body stands.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_body_info {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// Of its feet.
    pub position: sayso_vector,
    /// What it walked at in the last update, on the ground plane.
    pub velocity: sayso_vector,
    /// Where it looks, of length 1.
    pub facing: sayso_vector,
    /// Where it is going, if `has_goal`.
    pub goal: sayso_vector,
    /// `SAYSO_NOWHERE` if it is off the mesh.
    pub area: u32,
    /// 1 or 0, as are the next two.
    pub has_goal: u32,
    /// It is trying to move, and has got nowhere for a while.
    pub is_stuck: u32,
    /// `sayso_body_crossing` says how.
    pub is_crossing: u32,
}

/// A body's way over a link, or up a ledge.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_crossing {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The identity of the line that the rules chose for a climb, whose payload names its animation, or 0.
    pub line_id: u64,
    /// A `SAYSO_LINK_` constant.
    pub kind: u32,
    /// The mesh's link, or `SAYSO_NOWHERE` on a prop.
    pub link: u32,
    /// Where its feet start.
    pub from: sayso_vector,
    /// Where they end.
    pub to: sayso_vector,
    /// The forward edge of a climb's ledge, where the hands go.
    pub edge: sayso_vector,
    /// That ledge's height above `from`, or 0 if there is none.
    pub height: f32,
    /// How much of it is done, from 0 to 1. It stays 0 if the game is to end it.
    pub progress: f32,
    /// 0.
    pub reserved: u32,
}

/// It got to its goal.
pub const SAYSO_BODY_ARRIVED: u32 = 0;
/// It has given its goal up. The subject is a `SAYSO_FAILED_` constant.
pub const SAYSO_BODY_FAILED: u32 = 1;
/// It is trying to move, and has got nowhere for a while.
pub const SAYSO_BODY_STUCK: u32 = 2;
/// It has come free.
pub const SAYSO_BODY_UNSTUCK: u32 = 3;
/// It has begun to cross a link or climb a ledge.
pub const SAYSO_BODY_CROSSING: u32 = 4;
/// That is over.
pub const SAYSO_BODY_CROSSED: u32 = 5;
/// It has had the body whose id is the subject in sight for its reaction time.
pub const SAYSO_BODY_SIGHT: u32 = 6;
/// It no longer has.
pub const SAYSO_BODY_LOST_SIGHT: u32 = 7;

/// It is not on the mesh, or there is none.
pub const SAYSO_FAILED_OFF_MESH: u32 = 1;
/// It has come as near as there is a way to.
pub const SAYSO_FAILED_NO_WAY: u32 = 2;
/// It stayed stuck, or has taken far too long.
pub const SAYSO_FAILED_STUCK: u32 = 3;
/// A trace gave NaN, or a share that is not from 0 to 1.
pub const SAYSO_FAILED_BAD_TRACE: u32 = 4;

/// Something that happened to a body.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_body_event {
    /// Its id.
    pub body: u64,
    /// As `kind` says, or 0.
    pub subject: u64,
    /// A `SAYSO_BODY_` constant. Pass over any that you do not know.
    pub kind: u32,
}

/// Another body, as one knows it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_known {
    /// Its id.
    pub id: u64,
    /// When it was last sensed.
    pub time: sayso_time,
    /// Where.
    pub position: sayso_vector,
    /// Its kind.
    pub kind: sayso_word,
    /// Whether its team is one of the knower's enemies.
    pub is_enemy: bool,
    /// Whether it has been in unbroken sight for the reaction time.
    pub is_in_sight: bool,
    /// Whether the knower has since looked at `position`, and not found it there.
    pub has_left: bool,
}

/// Fills in the default settings, for 128 bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_bodies_config_default(
    config: *mut sayso_bodies_config,
) -> sayso_status {
    if_built!(crate::guard::call(
        || GrowableOut::new(config)?.set(describe_config(Default::default()))
    ))
}

/// Gives the runtime bodies, once. A null `config` gives the defaults. From then on saves, loads and logs
/// take them in; before, a save that has bodies is refused. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_bodies_start(
    runtime: *mut sayso_runtime,
    config: *const sayso_bodies_config,
) -> sayso_status {
    if_built!(crate::libraries::write_with(runtime, |runtime, it| it
        .bodies
        .start(|| new_bodies(runtime, config))))
}

/// Gives them a mesh, in place of any before it. Unless it is the same as that one, or as a loaded
/// save's, each body is found on it afresh and plans again. A save does not hold it. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_bodies_set_mesh(
    runtime: *mut sayso_runtime,
    mesh: *const sayso_mesh,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, _| bodies
        .set_mesh(&required(mesh)?.inner)
        .map_err(fault)))
}

/// Puts the mesh's outline in the log, for the inspector to draw the bodies on. Call it once a log has
/// been started, and after each new mesh. With no log it does nothing; with one it allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_bodies_log_mesh(runtime: *mut sayso_runtime) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, runtime| bodies.log_mesh(runtime).map_err(fault)))
}

/// Brings every body up to the runtime's clock. Call it after `sayso_advance`.
///
/// If a speaker has no room for a fact or a stimulus, or a line of sight gives NaN, the rest of the
/// update happens, and the first error is returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_bodies_update(
    runtime: *mut sayso_runtime,
    surroundings: *const sayso_surroundings,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, runtime| bodies
        .update(runtime, &mut Game::of(surroundings)?)
        .map_err(fault)))
}

/// Lists what happened in the last update, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_bodies_events(
    runtime: *const sayso_runtime,
    events: *mut sayso_body_event,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(read_bodies(runtime, |bodies| List::new(events, capacity, count)?
        .fill(bodies.events().iter().map(describe_event))))
}

/// Sends each of those events to the actor of its body's id, if there is one, with the same subject.
/// Their names are Arrived, Failed, Stuck, Unstuck, Crossing, Crossed, Sight and LostSight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_bodies_send_events(runtime: *mut sayso_runtime) -> sayso_status {
    if_built!(send_events(runtime))
}

/// Fills in a person who runs, and neither looks nor climbs, in metres. It still needs a kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_default(body: *mut sayso_body) -> sayso_status {
    if_built!(crate::guard::call(|| GrowableOut::new(body)?.set(default_body())))
}

/// Adds a body, with the game's lasting id. If a speaker has that id too, what the body knows becomes
/// its facts and stimuli. A new kind takes two of the runtime's `names`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_add(
    runtime: *mut sayso_runtime,
    id: u64,
    body: *const sayso_body,
    position: sayso_vector,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, runtime| bodies
        .add(runtime, id, &to_body(growable(body)?), position.into())
        .map_err(fault)))
}

/// Changes what a body is like, as when it limps. With no speed, it keeps its goal for later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_change(
    runtime: *mut sayso_runtime,
    id: u64,
    body: *const sayso_body,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, runtime| bodies
        .change(runtime, id, &to_body(growable(body)?))
        .map_err(fault)))
}

/// Removes a body, and others forget it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_remove(runtime: *mut sayso_runtime, id: u64) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, _| bodies.remove(id).map_err(fault)))
}

/// Sends a body to within so far of `goal`. Unless it is stopped or sent elsewhere first, that ends in
/// one event: it arrives or it fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_go_to(
    runtime: *mut sayso_runtime,
    id: u64,
    goal: sayso_vector,
    within: f32,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, _| bodies
        .go_to(id, goal.into(), within)
        .map_err(fault)))
}

/// Makes a body give its goal up, with no event. It finishes any crossing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_stop(runtime: *mut sayso_runtime, id: u64) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, _| bodies.stop(id).map_err(fault)))
}

/// Says where a body really is: where physics, animation or a player has taken it, near or far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_set_position(
    runtime: *mut sayso_runtime,
    id: u64,
    position: sayso_vector,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, _| bodies
        .set_position(id, position.into())
        .map_err(fault)))
}

/// Says where a body looks. With null, it looks where it walks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_set_facing(
    runtime: *mut sayso_runtime,
    id: u64,
    facing: *const sayso_vector,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, _| bodies
        .set_facing(id, optional_point(facing)?)
        .map_err(fault)))
}

/// While a body is driven, as by a player, only the game moves it, and others go round it. Any
/// crossing ends, and any goal is kept for later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_set_driven(
    runtime: *mut sayso_runtime,
    id: u64,
    is_driven: bool,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, _| bodies.set_driven(id, is_driven).map_err(fault)))
}

/// Says that the animation of a body's crossing is over. The next update puts it at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_end_crossing(
    runtime: *mut sayso_runtime,
    id: u64,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, _| bodies.end_crossing(id).map_err(fault)))
}

/// Lets a body hear or feel another, as when it is hit from behind. After its reaction time it knows
/// where that one was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_alert(
    runtime: *mut sayso_runtime,
    id: u64,
    about: u64,
) -> sayso_status {
    if_built!(write_bodies(runtime, |bodies, runtime| bodies
        .alert(runtime, id, about)
        .map_err(fault)))
}

/// Gives how a body stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_describe(
    runtime: *const sayso_runtime,
    id: u64,
    info: *mut sayso_body_info,
) -> sayso_status {
    if_built!(read_bodies(runtime, |bodies| GrowableOut::new(info)?
        .set(describe_state(bodies.state(id).map_err(fault)?))))
}

/// Gives the link or ledge that a body is on, or `SAYSO_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_crossing(
    runtime: *const sayso_runtime,
    id: u64,
    crossing: *mut sayso_crossing,
) -> sayso_status {
    if_built!(read_bodies(runtime, |bodies| GrowableOut::new(crossing)?
        .set(describe_crossing(bodies.state(id).map_err(fault)?)?)))
}

/// Lists what is left of a body's path, unsmoothed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_path(
    runtime: *const sayso_runtime,
    id: u64,
    waypoints: *mut sayso_waypoint,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(read_bodies(runtime, |bodies| List::new(waypoints, capacity, count)?
        .fill(bodies.path(id).map_err(fault)?.map(Into::into))))
}

/// Lists the others that a body knows of, in order of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_body_known(
    runtime: *const sayso_runtime,
    id: u64,
    known: *mut sayso_known,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    if_built!(read_bodies(runtime, |bodies| List::new(known, capacity, count)?
        .fill(bodies.known(id).map_err(fault)?.map(describe_known))))
}
