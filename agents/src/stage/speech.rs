//! The actions that go through the runtime: speaking, and writing to memory.

use super::draw::Dice;
use super::format::{self, Change, Kind, MAX_CHOICES, MAX_ROLES, Write};
use super::schedule::{Spot, View};
use super::state::Phase;
use sayso::library::flush_denormal;
use sayso::{Error, Fact, Key, Outcome, Owner, Request, Runtime, Speaker, Value};

pub(super) fn speaker(view: View<'_>, player: usize, runtime: &Runtime) -> Option<Speaker> {
    let member = view.run.cast.get(player).filter(|member| member.is_present)?;
    runtime.find_speaker(member.id)
}

/// A list on the stack, with room for each role and each field.
pub(super) struct Facts([Fact; MAX_ROLES + MAX_CHOICES], usize);

impl Facts {
    /// Each role is a key, which holds whoever plays it.
    pub fn of_cast(view: View<'_>, runtime: &Runtime) -> Self {
        let mut facts = Self([Fact::new(Key(0), Value::MISSING); MAX_ROLES + MAX_CHOICES], 0);
        for (player, role) in view.strategy.roles.iter().enumerate() {
            facts.add(runtime, role, speaker(view, player, runtime).map(Value::from));
        }
        facts
    }

    pub fn add(&mut self, runtime: &Runtime, key: &str, value: Option<Value>) {
        if let Some((key, value)) = runtime.find_key(key).zip(value) {
            self.0[self.1] = Fact::new(key, value);
            self.1 += 1;
        }
    }

    pub fn as_slice(&self) -> &[Fact] {
        &self.0[..self.1]
    }
}

fn value(view: View<'_>, value: &format::Value, dice: Dice, runtime: &Runtime) -> Option<Value> {
    match value {
        format::Value::Text(word) => runtime.find_word(word).map(Value::from),
        format::Value::Number { low, high } => Some(dice.number(*low, *high).into()),
        format::Value::Role(role) => speaker(view, view.player(role)?, runtime).map(Value::from),
    }
}

pub(super) fn remember(
    view: View<'_>,
    player: usize,
    write: &Write,
    dice: Dice,
    runtime: &mut Runtime,
) -> Result<(), Error> {
    let owner = if write.to_world {
        Some(Owner::World)
    } else {
        speaker(view, player, runtime).map(Owner::from)
    };
    let Some((owner, key)) = owner.zip(runtime.find_key(&write.key)) else { return Ok(()) };
    let remembered = runtime.recall(owner, key)?.as_number();
    let or = |default: &f32| flush_denormal(remembered.unwrap_or(*default));
    let new = match &write.change {
        Change::Set(new) => value(view, new, dice, runtime),
        Change::Add { amount, default } => {
            Some(flush_denormal(or(default) + flush_denormal(*amount)).into())
        }
        Change::Toggle { default } => Some(if or(default) == 0.0 { 1.0 } else { 0.0 }.into()),
        Change::Forget => None,
    };
    runtime.remember(owner, Fact::new(key, new.unwrap_or(Value::MISSING)), write.lasts)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Said {
    Rule(u64),
    Nothing,
    /// Someone is in the way.
    NotYet,
}

/// It waits here and not in the runtime, where a branch could not take the request back.
pub(super) fn say(
    view: View<'_>,
    (frame, at): Spot,
    player: usize,
    dice: Dice,
    runtime: &mut Runtime,
) -> Result<Said, Error> {
    let action = &view.behaviour(frame).actions[at];
    let concept =
        if let Kind::Say(concept) = &action.kind { runtime.find_word(concept) } else { None };
    let speaker = speaker(view, player, runtime).filter(|&it| runtime.is_parked(it) == Ok(false));
    let Some((speaker, concept)) = speaker.zip(concept) else { return Ok(Said::Nothing) };
    let mut facts = Facts::of_cast(view, runtime);
    for (key, field) in &action.fields {
        facts.add(runtime, key, value(view, field, dice.of(key.id()), runtime));
    }
    let request = Request::new(speaker, concept).with(facts.as_slice());
    let choice = runtime.preview(&request)?;
    if choice.is_some_and(|choice| !choice.is_free_to_speak) {
        return Ok(Said::NotYet);
    }
    Ok(match (runtime.raise(&request)?, choice) {
        (Outcome::Spoken(_), Some(choice)) => Said::Rule(choice.rule_id),
        _ => Said::Nothing,
    })
}

/// Who is now saying what the action at `spot` began. A beat may pass from one to another.
pub(super) fn talker(view: View<'_>, spot: Spot, runtime: &Runtime) -> Option<usize> {
    let step = view.step(spot);
    let (rule, last) = (step.rule?, step.talker as usize);
    let speaks_for_itself = |player: usize| {
        view.steps().any(|(_, _, _, it)| {
            it.phase == Phase::Running && it.rule.is_some() && it.talker as usize == player
        })
    };
    let goes_on = |&player: &usize| {
        let Some(speaker) = speaker(view, player, runtime) else { return false };
        match runtime.current_line(speaker) {
            Ok(Some(line)) => {
                line.rule_id() == rule && (player == last || !speaks_for_itself(player))
            }
            _ => player == last && runtime.is_busy(speaker) == Ok(true),
        }
    };
    [last].into_iter().chain(0..view.run.cast.len()).find(goes_on)
}

/// Cuts off the line of the action at `spot`, if it has one.
pub(super) fn cut(view: View<'_>, spot: Spot, runtime: &mut Runtime) {
    let Some(speaker) = talker(view, spot, runtime).and_then(|it| speaker(view, it, runtime))
    else {
        return;
    };
    if let Ok(Some(line)) = runtime.current_line(speaker) {
        _ = runtime.cut_line(line.ticket());
        // Or a beat would come back by itself, in the middle of the branch.
        _ = runtime.abandon_talk(speaker);
    }
}
