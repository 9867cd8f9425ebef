//! Reaching a runtime's team, and its values as C has them.

use super::*;
use crate::guard::Outcome;
use crate::libraries::write_with;
use crate::types::optional_word;
use sayso::Runtime;
use sayso_agents::actions::Name;
use sayso_agents::bodies::Bodies;
use sayso_agents::teammates::{Act, Condition, Config, Teammates};

pub(super) unsafe fn write_team(
    runtime: *mut sayso_runtime,
    body: impl FnOnce(&mut Teammates, &mut Runtime, &mut Bodies) -> Outcome,
) -> sayso_status {
    write_with(runtime, |runtime, it| body(it.teammates.get_mut()?, runtime, it.bodies.get_mut()?))
}

macro_rules! share_fields {
    ($($field:ident)*) => {
        pub(super) fn default_config() -> sayso_teammates_config {
            let config = Config::default();
            sayso_teammates_config { size: 0, kit: 0, $($field: config.$field),* }
        }

        fn to_config(given: sayso_teammates_config) -> Config {
            let mut config = Config::default();
            $(config.$field = given.$field;)*
            config.kit = optional_word(given.kit);
            config
        }
    };
}

share_fields!(
    seed patience members keep_near too_far reach danger scavenge heal_below range spread aim_error
    turn_speed
);

pub(super) unsafe fn start(
    runtime: *mut sayso_runtime,
    given: *const sayso_teammates_config,
) -> sayso_status {
    write_with(runtime, |runtime, it| {
        it.bodies.get()?;
        let config = if given.is_null() { Config::default() } else { to_config(growable(given)?) };
        it.teammates.start(|| Teammates::new(runtime, config).map_err(fault))
    })
}

pub(super) fn to_condition(given: sayso_condition) -> Condition {
    let mut it = Condition::default();
    (it.health, it.is_down, it.has_kit) = (given.health, given.is_down != 0, given.has_kit != 0);
    it.held_by = (given.is_held != 0).then_some(given.held_by);
    it
}

pub(super) fn describe_controls(team: &Teammates, id: u64) -> Outcome<sayso_controls> {
    let (controls, task) = (team.controls(id).map_err(fault)?, team.task(id).map_err(fault)?);
    let (act, object) = match controls.act {
        Some(Act::Fire(it)) => (SAYSO_ACT_FIRE, it),
        Some(Act::Shove(it)) => (SAYSO_ACT_SHOVE, it),
        Some(Act::Revive(it)) => (SAYSO_ACT_REVIVE, it),
        Some(Act::Heal(it)) => (SAYSO_ACT_HEAL, it),
        Some(Act::PickUp(it)) => (SAYSO_ACT_PICK_UP, it),
        _ => (SAYSO_ACT_NONE, 0),
    };
    Ok(sayso_controls {
        size: 0,
        task: bytemuck::cast(Name::from(task).to_array()),
        object,
        act,
        asks_to_move: controls.move_to.is_some().into(),
        aim: controls.aim.into(),
        move_to: controls.move_to.unwrap_or_default().into(),
    })
}
