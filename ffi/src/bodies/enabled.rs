//! Reaching a runtime's bodies, and their values as C has them.

use super::*;
use crate::actors::send_if_actor;
use crate::guard::Outcome;
use crate::libraries::{read_with, write_with};
use crate::status::Fault;
use crate::{SAYSO_NOWHERE, SAYSO_OK, sayso_action_event};
use sayso::{Runtime, Word};
use sayso_agents::bodies::{Bodies, Body, Config, Event, EventKind, Known, State};

pub(super) unsafe fn write_bodies(
    runtime: *mut sayso_runtime,
    body: impl FnOnce(&mut Bodies, &mut Runtime) -> Outcome,
) -> sayso_status {
    write_with(runtime, |runtime, it| body(it.bodies.get_mut()?, runtime))
}

pub(super) unsafe fn read_bodies(
    runtime: *const sayso_runtime,
    body: impl FnOnce(&Bodies) -> Outcome,
) -> sayso_status {
    read_with(runtime, |_, it| body(it.bodies.get()?))
}

pub(super) fn describe_config(config: Config) -> sayso_bodies_config {
    let Config { bodies, path, known, search, look_every, log_every, .. } = config;
    sayso_bodies_config { size: 0, look_every, log_every, bodies, path, known, search }
}

pub(super) unsafe fn new_bodies(
    runtime: &mut Runtime,
    given: *const sayso_bodies_config,
) -> Outcome<Bodies> {
    let mut it = Config::default();
    if !given.is_null() {
        sayso_bodies_config {
            look_every: it.look_every,
            log_every: it.log_every,
            bodies: it.bodies,
            path: it.path,
            known: it.known,
            search: it.search,
            ..
        } = growable(given)?;
    }
    Bodies::new(runtime, it).map_err(fault)
}

macro_rules! share_fields {
    ($($field:ident)*) => {
        pub(super) fn default_body() -> sayso_body {
            let body = Body::new(Word(0));
            sayso_body { size: 0, kind: 0, reserved: 0, $($field: body.$field),* }
        }

        pub(super) fn to_body(given: sayso_body) -> Body {
            let mut body = Body::new(Word(given.kind));
            $(body.$field = given.$field;)*
            body
        }
    };
}

share_fields!(
    reaction memory team notices enemies radius height step climb speed acceleration crossing_speed
    look_ahead flocking sight field_of_view
);

pub(super) fn describe_state(state: State) -> sayso_body_info {
    sayso_body_info {
        size: 0,
        position: state.position.into(),
        velocity: state.velocity.into(),
        facing: state.facing.into(),
        goal: state.goal.unwrap_or_default().into(),
        area: state.area.unwrap_or(SAYSO_NOWHERE),
        has_goal: state.goal.is_some().into(),
        is_stuck: state.is_stuck.into(),
        is_crossing: state.crossing.is_some().into(),
    }
}

pub(super) fn describe_crossing(state: State) -> Outcome<sayso_crossing> {
    let it = state.crossing.ok_or(Fault::NONE)?;
    Ok(sayso_crossing {
        size: 0,
        line_id: it.line.unwrap_or(0),
        kind: it.kind as u32,
        link: it.link.unwrap_or(SAYSO_NOWHERE),
        from: it.from.into(),
        to: it.to.into(),
        edge: it.ledge.map_or(it.to, |it| it.edge).into(),
        height: it.ledge.map_or(0.0, |it| it.height),
        progress: it.progress,
        reserved: 0,
    })
}

pub(super) fn describe_known(known: Known) -> sayso_known {
    let Known { id, kind, is_enemy, is_in_sight, has_left, position, time, .. } = known;
    sayso_known {
        id,
        time,
        position: position.into(),
        kind: kind.0,
        is_enemy,
        is_in_sight,
        has_left,
    }
}

/// By their constants.
const NAMES: [&str; 8] =
    ["Arrived", "Failed", "Stuck", "Unstuck", "Crossing", "Crossed", "Sight", "LostSight"];

pub(super) fn describe_event(event: &Event) -> sayso_body_event {
    let (kind, subject) = match event.kind {
        EventKind::Arrived => (SAYSO_BODY_ARRIVED, 0),
        EventKind::Failed(why) => (SAYSO_BODY_FAILED, why as u64),
        EventKind::Stuck => (SAYSO_BODY_STUCK, 0),
        EventKind::Unstuck => (SAYSO_BODY_UNSTUCK, 0),
        EventKind::Crossing => (SAYSO_BODY_CROSSING, 0),
        EventKind::Crossed => (SAYSO_BODY_CROSSED, 0),
        EventKind::Sight(other) => (SAYSO_BODY_SIGHT, other),
        EventKind::LostSight(other) => (SAYSO_BODY_LOST_SIGHT, other),
        _ => (u32::MAX, 0),
    };
    sayso_body_event { body: event.body, subject, kind }
}

/// An action may call on the bodies, so they are borrowed afresh for each event.
pub(super) unsafe fn send_events(runtime: *mut sayso_runtime) -> sayso_status {
    let mut count = 0;
    let mut first = read_bodies(runtime, |bodies| {
        count = bodies.events().len();
        Ok(())
    });
    for nth in 0..count {
        let mut next = None;
        let found = write_bodies(runtime, |bodies, runtime| {
            let Some(event) = bodies.events().get(nth).map(describe_event) else { return Ok(()) };
            if let Some((speaker, name)) =
                runtime.find_speaker(event.body).zip(NAMES.get(event.kind as usize))
            {
                let (name, facts) = (runtime.word(name)?.0, core::ptr::null());
                next = Some((
                    speaker,
                    sayso_action_event { name, subject: event.subject, facts, fact_count: 0 },
                ));
            }
            Ok(())
        });
        let sent = next.map_or(found, |(speaker, event)| send_if_actor(runtime, speaker, &event));
        first = if first == SAYSO_OK { sent } else { first };
    }
    first
}
