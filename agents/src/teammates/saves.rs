//! The section of a save: the members, and their action stacks. Controls last only for an update.

use super::config::Config;
use super::member::{Condition, Member};
use super::team::Teammates;
use crate::actions::{Actions, Bytes};
use crate::navigation::Error;
use crate::section::decode;
use crate::vector::Stored;
use alloc::vec::Vec;
use sayso::library::fallible::list;
use sayso::library::{Library, Section, Setup};
use sayso::wire::{self, Reader, Wire, Writer, wire_struct};
use sayso::{Lost, OpenError, Runtime};

const DAMAGED: sayso::Error = sayso::Error::Open(OpenError::Damaged { part: "teammates" });

wire_struct!(Condition { health, is_down, held_by, has_kit });

impl Wire for Member {
    fn write(&self, writer: &mut Writer) {
        writer.put(&(self.id, Stored(self.aim)));
        writer.put(&((self.is_human, self.condition), self.order.map(Stored)));
        writer.put(&((self.task, self.target), (self.begun, self.next_thought)));
        writer.put(&((self.next_stride, self.is_cut_off), self.astray_since));
        self.given_up.iter().for_each(|it| writer.put(it));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, sayso::Error> {
        let (id, Stored(aim)) = reader.get()?;
        let (mut it, order): (_, Option<Stored>);
        it = Self::new(id, aim);
        ((it.is_human, it.condition), order) = reader.get()?;
        it.order = order.map(|it| it.0);
        ((it.task, it.target), (it.begun, it.next_thought)) = reader.get()?;
        ((it.next_stride, it.is_cut_off), it.astray_since) = reader.get()?;
        for place in &mut it.given_up {
            *place = reader.get()?;
        }
        let is_sound =
            (0.5..2.0).contains(&aim.length()) && (0.0..=1.0).contains(&it.condition.health);
        (is_sound && it.task.urgency().is_some()).then_some(it).ok_or(DAMAGED)
    }
}

struct Saved {
    members: Vec<Member>,
    goal: Option<Stored>,
    actions: Bytes,
}

wire_struct!(Saved { members, goal, actions });

impl Library for Teammates {
    const TAG: [u8; 4] = *b"MATE";
    const VERSION: u32 = 1;

    fn save_section(&self, runtime: &Runtime) -> Result<Vec<u8>, sayso::Error> {
        let (members, goal) =
            (list(self.roster.members.iter().copied())?, self.roster.goal.map(Stored));
        wire::encode(&Saved { members, goal, actions: Bytes(self.actions.save_section(runtime)?) })
    }

    fn load_section(
        current: Option<&Self>,
        setup: &mut Setup<'_>,
        section: Option<Section<'_>>,
        lost: &mut Vec<Lost>,
    ) -> Result<Self, sayso::Error> {
        let mut team =
            Self::reserve(setup, current.map_or_else(Config::default, |it| it.roster.config))?;
        let Some(section) = section else { return Ok(team) };
        let Saved { members, goal, actions } = decode(section.bytes, DAMAGED)?;
        if members.len() > team.roster.config.members as usize {
            return Err(Error::Full("members").into());
        }
        let inner = Section { bytes: &actions.0, ..section };
        team.actions = Actions::load_section(Some(&team.actions), setup, Some(inner), lost)?;
        team.roster.members.extend(members);
        team.roster.goal = goal.map(|it| it.0);
        Ok(team)
    }

    fn resume(&mut self, runtime: &mut Runtime) {
        self.actions.resume(runtime);
        self.actions.log_afresh(runtime);
    }
}
