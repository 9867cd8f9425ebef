//! The section of a save: every body with its path and what it knows, and no mesh.

use super::body::{Body, Config};
use super::corridor::{Corridor, STRAY_ROOM};
use super::entry::{Entry, Passage, Plan, Trip};
use super::event::Crossing;
use super::ledge::Ledge;
use super::senses::{Percept, Senses};
use super::table::Bodies;
use crate::navigation::{Error, Graph, NONE, Spot};
use crate::section::decode;
use crate::vector::{Stored, Vec3, flat, raised, wire_with_vectors};
use alloc::{string::String, vec::Vec};
use sayso::library::{Library, Section, Setup};
use sayso::wire::{self, Reader, Wire, Writer, wire_enum, wire_struct};
use sayso::{Lost, OpenError, Runtime, Time, Word};

const DAMAGED: sayso::Error = sayso::Error::Open(OpenError::Damaged { part: "bodies" });

wire_struct!(
    Body {
        team,
        notices,
        enemies,
        radius,
        height,
        step,
        climb,
        speed,
        acceleration,
        crossing_speed,
        look_ahead,
        flocking,
        sight,
        field_of_view,
        reaction,
        memory
    },
    ..Body::new(Word(0))
);
wire_enum!(Plan { 0 => Wanted, 1 => ToGoal, 2 => ToNearest, 3 => Partial, });
wire_with_vectors!(Spot { area; point });
wire_with_vectors!(Percept {
    id, kind, is_enemy, time, visible_since, known_from, is_known, is_in_sight, has_left, is_gone; position
});
wire_struct!(Senses { percepts, next_look, kinds_in_sight }, ..Senses::default());
wire_with_vectors!(
    Trip {
        within, plan, end_area, time_left, allowed, anchored_for, stuck_count, until_feeling,
        until_review, side, side_for, turns; goal, end, anchor
    },
    ..Trip::new(Vec3::ZERO, Vec3::ZERO, 0.0)
);

impl Wire for Passage {
    fn write(&self, writer: &mut Writer) {
        let Crossing { kind, link, from, to, ledge, line, progress } = self.crossing;
        writer.put(&((kind, link), (Stored(from.into()), Stored(to.into()))));
        writer.put(&(ledge.map(|it| (it.height, Stored(it.edge.into()))), line));
        writer.put(&(progress, self.duration));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, sayso::Error> {
        let ((kind, link), (Stored(from), Stored(to))) = reader.get()?;
        let (ledge, line): (Option<_>, _) = reader.get()?;
        let ledge = ledge.map(|(height, Stored(edge))| Ledge { height, edge: edge.into() });
        let (progress, duration) = reader.get()?;
        let crossing =
            Crossing { kind, link, from: from.into(), to: to.into(), ledge, line, progress };
        Ok(Self { crossing, duration })
    }
}

impl Wire for Entry {
    fn write(&self, writer: &mut Writer) {
        writer.put(&((self.id, self.body), (self.kind, Stored(self.position))));
        writer.put(&self.corridor);
        writer.put(&self.senses);
        writer.put(&(self.foot, (Stored(raised(self.velocity, 0.0)), Stored(self.facing))));
        writer.put(&((self.is_facing_held, self.is_reported), (self.is_driven, self.is_aloft)));
        writer.put(&(self.trip, self.passage));
        self.trip.iter().flat_map(|it| &it.shunned).for_each(|it| writer.put(it));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, sayso::Error> {
        let ((id, body), (kind, Stored(position))) = reader.get()?;
        let mut it = Self::new(id, body, kind, position, reader.get::<(Corridor, Senses)>()?);
        let velocity;
        (it.foot, (Stored(velocity), Stored(it.facing))) = reader.get()?;
        it.velocity = flat(velocity);
        ((it.is_facing_held, it.is_reported), (it.is_driven, it.is_aloft)) = reader.get()?;
        (it.trip, it.passage) = reader.get()?;
        for portal in it.trip.iter_mut().flat_map(|it| &mut it.shunned) {
            *portal = reader.get()?;
        }
        Ok(it)
    }
}

impl Entry {
    /// Whether all that it refers to is in the mesh.
    pub(super) fn fits(&self, graph: &Graph) -> bool {
        let is_portal = |it: u32| (it as usize) < graph.portals.items.len();
        let is_on = |it: Spot| {
            it.area < graph.len()
                && flat(graph.nearest_in(it.area, it.point) - it.point).length()
                    <= self.body.reach()
        };
        self.foot.is_none_or(is_on)
            && self.corridor.steps.iter().all(|it| is_portal(it.portal))
            && self.trip.iter().flat_map(|it| it.shunned).all(|it| it == NONE || is_portal(it))
    }

    fn is_sound(&self, kinds: usize) -> bool {
        let is_share = |it: f32| (0.0..=1.0).contains(&it);
        let is_sound_trip = |it: Trip| {
            let timers =
                [it.allowed, it.anchored_for, it.until_feeling, it.until_review, it.side_for];
            timers.iter().chain(&it.time_left).all(|it| !it.is_nan())
                && it.within >= 0.0
                && it.within.is_finite()
                && it.side.abs() == 1.0
        };
        let percepts = &self.senses.percepts;
        self.body.check().is_ok()
            && percepts.iter().map(|it| it.kind).chain([self.kind]).all(|it| (it as usize) < kinds)
            && percepts.is_sorted_by(|a, b| a.id < b.id)
            && self.corridor.steps.iter().all(|it| is_share(it.share))
            && self.trip.is_none_or(is_sound_trip)
            && self.passage.is_none_or(|it| {
                is_share(it.crossing.progress) && it.duration.is_none_or(|it| it >= 0.0)
            })
    }
}

struct Saved {
    kinds: Vec<String>,
    mesh_checksum: u64,
    updated_at: Time,
    next_planner: u64,
    entries: Vec<Entry>,
}

wire_struct!(Saved { kinds, mesh_checksum, updated_at, next_planner, entries });

/// Writes a [`Saved`] without making one.
struct Unsaved<'a>(Vec<String>, &'a Bodies);

impl Wire for Unsaved<'_> {
    fn write(&self, writer: &mut Writer) {
        let Self(kinds, bodies) = self;
        writer.put(kinds);
        [bodies.mesh_checksum, bodies.updated_at, bodies.next_planner]
            .iter()
            .for_each(|it| writer.put(it));
        writer.put(&bodies.entries);
    }

    fn read(_: &mut Reader<'_>) -> Result<Self, sayso::Error> {
        Err(wire::MALFORMED)
    }
}

impl Bodies {
    fn restore(&mut self, setup: &mut Setup<'_>, saved: Saved) -> Result<(), Error> {
        for name in &saved.kinds {
            let word = setup.word(name)?;
            self.vocabulary.add_kind(word, name, |it| setup.key(it)).map_err(
                |error| match error {
                    Error::Invalid(_) => DAMAGED.into(),
                    error => error,
                },
            )?;
        }
        if !saved.entries.is_sorted_by(|a, b| a.id < b.id)
            || !saved.entries.iter().all(|it| it.is_sound(saved.kinds.len()))
        {
            return Err(DAMAGED.into());
        }
        for mut entry in saved.entries {
            let (mut corridor, mut senses) = self.spare.pop().ok_or(Error::Full("bodies"))?;
            if entry.senses.percepts.len() > self.config.known as usize {
                return Err(Error::Full("known"));
            } else if entry.corridor.steps.len() > self.config.path as usize + STRAY_ROOM {
                entry.plan_again();
            }
            corridor.steps.append(&mut entry.corridor.steps);
            senses.percepts.append(&mut entry.senses.percepts);
            (entry.corridor.steps, entry.senses.percepts) = (corridor.steps, senses.percepts);
            entry.body.kind = self.vocabulary.kinds[entry.kind as usize].word;
            self.entries.push(entry);
        }
        (self.mesh_checksum, self.updated_at) = (saved.mesh_checksum, saved.updated_at);
        self.next_planner = saved.next_planner;
        Ok(())
    }
}

impl Library for Bodies {
    const TAG: [u8; 4] = *b"BODY";
    const VERSION: u32 = 1;

    fn save_section(&self, runtime: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        wire::encode(&Unsaved(self.vocabulary.kind_names(runtime)?, self))
    }

    fn load_section(
        current: Option<&Self>,
        setup: &mut Setup<'_>,
        section: Option<Section<'_>>,
        _: &mut Vec<Lost>,
    ) -> Result<Self, sayso::Error> {
        let mut bodies =
            Self::reserve(setup, current.map_or_else(Config::default, |it| it.config))?;
        if let Some(section) = section {
            bodies.restore(setup, decode(section.bytes, DAMAGED)?)?;
        }
        current.and_then(Self::mesh).map_or(Ok(()), |mesh| bodies.set_mesh(mesh))?;
        Ok(bodies)
    }

    fn resume(&mut self, runtime: &mut Runtime) {
        self.updated_at = self.updated_at.min(runtime.now());
    }
}
