//! Teammates: bots that stand in for players. It needs `SAYSO_FEATURE_AGENTS`.
#![cfg_attr(not(feature = "agents"), allow(unused_imports, unused_variables))]

use crate::actors::if_built;
use crate::pointers::{GrowableOut, growable};
use crate::{
    sayso_runtime, sayso_status, sayso_surroundings, sayso_time, sayso_vector, sayso_word,
};
use core::ffi::c_char;

#[cfg(feature = "agents")]
mod enabled;
#[cfg(feature = "agents")]
use {crate::navigation::enabled::*, enabled::*};

/// How bots behave. Their senses and reaction time are their bodies'. Start from `sayso_teammates_config_default`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_teammates_config {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// Where the error in their aim, and their glances, come from.
    pub seed: u64,
    /// How long a bot is out of place before it asks to be moved.
    pub patience: sayso_time,
    /// Teammates at once, humans included: 1 to 64.
    pub members: u32,
    /// The kind of body that heals. With 0, bots pick up only what the rules tell them to.
    pub kit: sayso_word,
    /// How far a bot lets its leader get.
    pub keep_near: f32,
    /// Beyond this from its leader, it is out of place.
    pub too_far: f32,
    /// How far its hands reach.
    pub reach: f32,
    /// It deals with an enemy this near before it helps anyone up.
    pub danger: f32,
    /// How far it goes for an item.
    pub scavenge: f32,
    /// It heals a teammate whose health is below this.
    pub heal_below: f32,
    /// How far its weapon carries.
    pub range: f32,
    /// The most that the game turns a shot from the aim, in degrees.
    pub spread: f32,
    /// The most that its aim is off, in degrees.
    pub aim_error: f32,
    /// Degrees in a second.
    pub turn_speed: f32,
}

/// How a teammate is. Teammates know this of each other, and where they are.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_condition {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The body that has hold of it, which another must kill or shove, if `is_held`.
    pub held_by: u64,
    /// From 0 to 1. More or less counts as those.
    pub health: f32,
    /// Unless this is 0, it must be helped up.
    pub is_down: u32,
    /// Unless this is 0, an enemy has hold of it.
    pub is_held: u32,
    /// Unless this is 0, it can heal someone.
    pub has_kit: u32,
}

/// Nothing.
pub const SAYSO_ACT_NONE: u32 = 0;
/// Shooting along its aim. No teammate is in the line of fire.
pub const SAYSO_ACT_FIRE: u32 = 1;
/// Pushing off an enemy that is too near to shoot safely.
pub const SAYSO_ACT_SHOVE: u32 = 2;
/// Helping a teammate up.
pub const SAYSO_ACT_REVIVE: u32 = 3;
/// Using its kit on a teammate, or on itself.
pub const SAYSO_ACT_HEAL: u32 = 4;
/// Taking an item.
pub const SAYSO_ACT_PICK_UP: u32 = 5;

/// What a bot asks of the game, as of the last update.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_controls {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The name of the action that its main behaviour has chosen, such as "Revive".
    pub task: [c_char; 32],
    /// The id of the body that `act` is done to.
    pub object: u64,
    /// A `SAYSO_ACT_` constant: what its hands do. It goes on until the game reports the result.
    pub act: u32,
    /// Unless this is 0, it is far out of place, and would be moved to `move_to`. No human could see
    /// either place.
    pub asks_to_move: u32,
    /// From its eyes, which are at nine tenths of its height. It is of length 1.
    pub aim: sayso_vector,
    /// See `asks_to_move`.
    pub move_to: sayso_vector,
}

/// Fills in the default settings, whose lengths suit metres.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_teammates_config_default(
    config: *mut sayso_teammates_config,
) -> sayso_status {
    if_built!(crate::guard::call(|| GrowableOut::new(config)?.set(default_config())))
}

/// Gives the runtime a team, once, after `sayso_bodies_start`. A null `config` gives the defaults. From
/// then on saves, loads and logs take it in; before, a save that has one is refused. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_teammates_start(
    runtime: *mut sayso_runtime,
    config: *const sayso_teammates_config,
) -> sayso_status {
    if_built!(start(runtime, config))
}

/// Says where a team with no human makes for. With null, it stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_teammates_set_goal(
    runtime: *mut sayso_runtime,
    goal: *const sayso_vector,
) -> sayso_status {
    if_built!(write_team(runtime, |team, _, _| team.set_goal(optional_point(goal)?).map_err(fault)))
}

/// Lets each bot decide. Call it once after each `sayso_bodies_update`, when the game has reported where
/// every teammate is, and then carry out their controls.
///
/// If a rule gives an answer that makes no sense, the rest of the update happens, and the first error is
/// returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_teammates_update(
    runtime: *mut sayso_runtime,
    surroundings: *const sayso_surroundings,
) -> sayso_status {
    if_built!(write_team(runtime, |team, runtime, bodies| team
        .update(runtime, bodies, &mut Game::of(surroundings)?)
        .map_err(fault)))
}

/// Adds a human or a bot, which must have a speaker and a body of this id. A bot's body should notice its
/// enemies and the team of items. A teammate leaves when its body or its speaker is removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_teammate_add(
    runtime: *mut sayso_runtime,
    id: u64,
    is_human: bool,
) -> sayso_status {
    if_built!(write_team(runtime, |team, runtime, bodies| team
        .add(runtime, bodies, id, is_human)
        .map_err(fault)))
}

/// Lets a player take a bot over, or hand it back. The body of a human is driven: report where it is and
/// where it looks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_teammate_set_human(
    runtime: *mut sayso_runtime,
    id: u64,
    is_human: bool,
) -> sayso_status {
    if_built!(write_team(runtime, |team, runtime, bodies| team
        .set_human(runtime, bodies, id, is_human)
        .map_err(fault)))
}

/// Says how a teammate is. Report a human's too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_teammate_set_condition(
    runtime: *mut sayso_runtime,
    id: u64,
    condition: *const sayso_condition,
) -> sayso_status {
    if_built!(write_team(runtime, |team, _, _| team
        .set_condition(id, to_condition(growable(condition)?))
        .map_err(fault)))
}

/// Tells a bot to go somewhere and stay there, or with null to keep near the team again. It still leaves
/// its post to help someone or to take something.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_teammate_order(
    runtime: *mut sayso_runtime,
    id: u64,
    post: *const sayso_vector,
) -> sayso_status {
    if_built!(write_team(runtime, |team, _, _| team
        .order(id, optional_point(post)?)
        .map_err(fault)))
}

/// Gives what a bot asks of the game. A human asks nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_teammate_controls(
    runtime: *const sayso_runtime,
    id: u64,
    controls: *mut sayso_controls,
) -> sayso_status {
    if_built!(crate::libraries::read_with(runtime, |_, it| GrowableOut::new(controls)?
        .set(describe_controls(it.teammates.get()?, id)?)))
}
