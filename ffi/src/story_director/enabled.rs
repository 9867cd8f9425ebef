//! The director's types, from C and to it.

use super::*;
use crate::guard::Outcome;
use sayso::{Runtime, Word};
use sayso_story::{Director, Level, Report, Role, Spawn};

pub(super) fn kind_name(runtime: &Runtime, kind: sayso_word) -> Outcome<&str> {
    Ok(runtime.word_name(Word(kind)).ok_or(sayso::Error::UnknownName)?)
}

pub(super) unsafe fn to_level(from: &sayso_level, runtime: &Runtime) -> Outcome<Level> {
    let mut level = Level::new(from.start, from.exit);
    for &sayso_area { id, height, is_safe } in array(from.areas, from.area_count)? {
        if is_safe == 0 {
            level.area(id, height)
        } else {
            level.safe_area(id, height)
        };
    }
    for link in array(from.links, from.link_count)? {
        level.link(link.from, link.to, link.length);
    }
    for cache in array(from.caches, from.cache_count)? {
        level.cache(cache.spot, cache.area, kind_name(runtime, cache.kind)?);
    }
    Ok(level)
}

pub(super) fn to_report(report: sayso_player_report, area: u32, amount: f32) -> Outcome<Report> {
    Ok(match report {
        SAYSO_PLAYER_JOINED => Report::Joined(area),
        SAYSO_PLAYER_LEFT => Report::Left,
        SAYSO_PLAYER_MOVED => Report::Moved(area),
        SAYSO_PLAYER_HURT => Report::Hurt(amount),
        SAYSO_PLAYER_INCAPACITATED => Report::Incapacitated,
        SAYSO_PLAYER_KILL => Report::Kill(amount),
        SAYSO_PLAYER_ENGAGED => Report::Engaged(true),
        SAYSO_PLAYER_DISENGAGED => Report::Engaged(false),
        SAYSO_PLAYER_LURED => Report::Lured,
        _ => return Err(Fault::invalid("the report is not a SAYSO_PLAYER_ constant")),
    })
}

pub(super) fn to_role(role: sayso_role) -> Outcome<Role> {
    let roles = [Role::Wanderer, Role::Mob, Role::Special, Role::Boss, Role::Cache];
    roles
        .get(role as usize)
        .copied()
        .ok_or(Fault::invalid("the role is not a SAYSO_ROLE_ constant"))
}

pub(super) fn describe_spawn(spawn: Spawn<'_>, runtime: &Runtime) -> sayso_spawn {
    let Spawn { despawn, role, kind, area, count, side, spot, .. } = spawn;
    let kind = runtime.find_word(kind).map_or(0, |word| word.0);
    sayso_spawn { role: role as u32, kind, area, count, side: side as u32, spot, despawn }
}

pub(super) fn describe_director(director: &Director) -> sayso_director_info {
    sayso_director_info {
        size: 0,
        phase: director.phase() as u32,
        intensity: director.intensity(),
        progress: director.progress(),
        players: director.players().count() as u32,
    }
}
