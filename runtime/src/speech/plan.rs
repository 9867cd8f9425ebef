//! Lists all that speaking will change, reading the query while it still stands as it was asked.

use super::choose::cooling_mark;
use super::{Pick, Point, Speaking, Standing};
use crate::cue::{OUTER_LINES, Take};
use crate::draw::Purpose;
use crate::error::{has_room, reserved};
use crate::mounts::Spot;
use crate::query::Few;
use crate::state::{Character, Job, Mark, Origin};
use crate::{
    Capacity, Config, Error, Fact, Key, LineEnds, Moment, NEVER, Speaker, Time, Value, Word,
};
use alloc::vec::Vec;
use core::ops::Range;
use sayso_kernel::format::{
    self, Interval, LineFlags, LineOptions, OperandKind, RuleFlags, WriteFlags, WriteOp,
};
use sayso_kernel::number::flush;

/// The most that one line may write to memory.
const WRITES: u32 = format::MAX_EFFECTS as u32;
/// The most marks that one line may leave, and the most conversations that it may begin.
const MARKS: u32 = 64;

pub(crate) struct PlannedWrite {
    /// `None` for the world.
    pub owner: Option<Speaker>,
    pub fact: Fact,
    pub origin: Origin,
}

pub(crate) struct PlannedTask {
    pub speaker: Speaker,
    pub job: Job,
    pub delay: Time,
    pub from_start: bool,
    /// In [`Plan::facts`].
    pub facts: Range<usize>,
    pub remembered: u32,
}

/// A conversation to begin.
pub(crate) struct Opening {
    pub name: Word,
    pub scene: Option<Word>,
    /// In [`Plan::members`].
    pub members: Range<usize>,
}

pub(crate) struct Plan {
    pub writes: Vec<PlannedWrite>,
    pub marks: Vec<(Mark, u64)>,
    pub tasks: Vec<PlannedTask>,
    pub facts: Vec<Fact>,
    pub openings: Vec<Opening>,
    pub members: Vec<Speaker>,
    /// Whose interrupted talks are given up.
    pub abandoner: Option<Speaker>,
}

/// Adds to one of a plan's lists, which never grow.
#[inline]
pub(crate) fn add<T>(list: &mut Vec<T>, item: T, capacity: Capacity) -> Result<(), Error> {
    capacity.check(has_room(list, 1))?;
    list.push(item);
    Ok(())
}

impl Plan {
    pub fn new(config: &Config) -> Result<Self, Error> {
        Ok(Self {
            writes: reserved(WRITES)?,
            marks: reserved(MARKS)?,
            tasks: reserved(config.pending.min(WRITES))?,
            facts: reserved(2 * config.pending_facts + WRITES)?,
            openings: reserved(config.conversations.min(MARKS))?,
            members: reserved(2 * config.members)?,
            abandoner: None,
        })
    }

    #[inline]
    pub fn clear(&mut self) {
        self.writes.clear();
        self.marks.clear();
        self.tasks.clear();
        self.facts.clear();
        self.openings.clear();
        self.members.clear();
        self.abandoner = None;
    }

    #[inline]
    pub fn write(
        &mut self,
        owner: Option<Speaker>,
        fact: Fact,
        origin: Origin,
    ) -> Result<(), Error> {
        if !has_room(&self.writes, 1) {
            return Err(Error::Invalid("one line may write 256 facts at most"));
        }
        self.writes.push(PlannedWrite { owner, fact, origin });
        Ok(())
    }

    #[inline]
    pub fn mark(&mut self, mark: Mark, value: u64) -> Result<(), Error> {
        add(&mut self.marks, (mark, value), Capacity::Marks)
    }

    /// Adds a task that carries no facts, for the line's start or its end.
    pub fn task(&mut self, speaker: Speaker, job: Job, from_start: bool) -> Result<(), Error> {
        let task = PlannedTask { speaker, job, delay: 0, from_start, facts: 0..0, remembered: 0 };
        add(&mut self.tasks, task, Capacity::Pending)
    }
}

impl Moment<'_> {
    pub(crate) fn origin(&self, rule: Spot, lasts: Time) -> Origin {
        let state = &self.engine.state;
        let expires = if lasts == 0 { NEVER } else { state.after(lasts) };
        Origin { rule: self.engine.mounts.rule(rule).id.get(), written: state.now, expires }
    }

    /// Plans what the rule spends and writes.
    #[inline]
    pub(crate) fn plan_rule(
        &self,
        plan: &mut Plan,
        spot: Spot,
        remembered: u32,
    ) -> Result<(), Error> {
        let (mounts, state) = (&self.engine.mounts, &self.engine.state);
        let (record, cooldown) = (mounts.rule(spot), mounts.rule_options(spot).cooldown.get());
        let (rule, speaker) = (record.id.get(), self.drawer().0);
        if record.flags.has(RuleFlags::ONCE) {
            plan.mark(Mark::Spent { rule }, 0)?;
        }
        if record.flags.has(RuleFlags::ONCE_EACH) {
            plan.mark(Mark::SpentFor { rule, speaker }, 0)?;
        }
        if cooldown > 0 {
            plan.mark(cooling_mark(record.flags, rule, speaker), state.after(cooldown))?;
        }
        for &escalation in self.top.as_slice().iter().skip(1) {
            plan.write(self.speaker(), escalation, self.origin(spot, 0))?;
        }
        for &fact in &self.event[self.event.len().saturating_sub(remembered as usize)..] {
            plan.write(None, fact, self.origin(spot, 0))?;
        }
        for write in record.writes.of(mounts.at(spot).tables().rules.writes) {
            let owner = self.speaker().filter(|_| !write.flags.has(WriteFlags::WORLD));
            let key = mounts.at(spot).matcher.key(write.key);
            let value = self.new_value(plan, spot, write, owner, key);
            plan.write(owner, Fact { key, value }, self.origin(spot, write.expiry.get()))?;
        }
        Ok(())
    }

    #[inline]
    fn new_value(
        &self,
        plan: &Plan,
        rule: Spot,
        write: &format::Write,
        owner: Option<Speaker>,
        key: Key,
    ) -> Value {
        let matcher = &self.engine.mounts.at(rule).matcher;
        let operand = self.evaluate(matcher, &write.value);
        match write.op {
            WriteOp::SET => return operand,
            WriteOp::FORGET => return Value::MISSING,
            _ => {}
        }
        let memory = owner
            .and(self.character)
            .map_or(&self.engine.state.world.memory, |character| &character.memory);
        let planned =
            plan.writes.iter().rfind(|earlier| earlier.owner == owner && earlier.fact.key == key);
        let old = planned.map(|earlier| earlier.fact.value).or_else(|| memory.table().get(key));
        let old =
            old.filter(|old| !old.is_missing()).unwrap_or_else(|| matcher.default_of(write.key));
        let number = |value: Value| {
            let number = flush(value.as_number().unwrap_or(0.0));
            if write.flags.has(WriteFlags::WHOLE) { libm::truncf(number) } else { number }
        };
        Value::number(flush(match write.op {
            WriteOp::ADD => number(old) + number(operand),
            WriteOp::SUBTRACT => number(old) - number(operand),
            _ => f32::from(number(old) == 0.0),
        }))
    }

    /// Plans the picked line's own marks and followups, and returns it ready to be spoken.
    #[inline]
    pub(crate) fn plan_line(
        &self,
        plan: &mut Plan,
        voice: &Character,
        rule: Spot,
        pick: &Pick,
        standing: Standing,
    ) -> Result<Speaking, Error> {
        let (mounts, state, config) =
            (&self.engine.mounts, &self.engine.state, &self.engine.config);
        let (take, dice) = (self.take(voice, rule, pick), self.drawer().1);
        // The line that is spoken takes what it leaves unsaid from the nearest line that led to it.
        let inside_out = || pick.deals().iter().rev().map(|deal| deal.line);
        let stating = |flag| {
            inside_out()
                .map(|line| mounts.line_options(line))
                .find(|options| options.flags.has(flag))
        };
        let time = |flag, purpose, interval: fn(&LineOptions) -> &Interval| {
            stating(flag).map_or(0, |options| dice.time(purpose, take.line.id, interval(options)))
        };

        for line in
            inside_out().filter(|&line| mounts.line_options(line).flags.has(LineFlags::ONCE_EACH))
        {
            plan.mark(Mark::Said { line: mounts.line(line).id.get(), speaker: voice.id }, 0)?;
        }
        let respeak = time(LineFlags::RESPEAK, Purpose::Respeak, |options| &options.respeak);
        if respeak > 0 {
            plan.mark(
                Mark::Quiet { concept: take.concept, speaker: voice.id },
                state.after(respeak),
            )?;
        }
        if let Some(line) = inside_out().find(|&line| mounts.line_details(line).followups.len > 0) {
            self.plan_followups(plan, voice, line, mounts.line_details(line).followups, standing)?;
        }

        let starts =
            state.after(time(LineFlags::PREDELAY, Purpose::Predelay, |options| &options.predelay));
        let length = stating(LineFlags::DURATION)
            .map_or(config.default_duration, |options| options.duration.get());
        let is_timed = config.line_ends == LineEnds::Timed
            || length == 0 && stating(LineFlags::DURATION).is_some();
        Ok(Speaking {
            take,
            phase: super::Phase::Chosen,
            starts,
            length,
            is_timed,
            quiet: time(LineFlags::DELAY, Purpose::Delay, |options| &options.delay),
            point: Point::Elsewhere,
            standing,
            is_reaction: false,
            in_beat: false,
        })
    }

    #[inline]
    fn take(&self, voice: &Character, rule: Spot, pick: &Pick) -> Take {
        let mounts = &self.engine.mounts;
        let mut take = Take {
            ticket: self.engine.state.serial.wrapping_add(1),
            speaker: voice.handle,
            speaker_id: voice.id,
            concept: self.concept.unwrap_or(Word(0)),
            rule: mounts.refer(rule, mounts.rule(rule).id),
            line: mounts.refer(pick.line(), mounts.line(pick.line()).id),
            outer: [0; OUTER_LINES],
            facts: Few::default(),
            dice: self.drawer().1,
        };
        let outer = pick.deals().iter().rev().skip(1).map(|deal| deal.line);
        let lenders =
            outer.filter(|&line| mounts.line_details(line).fields.len > 0).take(OUTER_LINES);
        for (id, line) in take.outer.iter_mut().zip(lenders.clone()) {
            *id = mounts.line(line).id.get();
        }
        for line in core::iter::once(pick.line()).chain(lenders) {
            let mounted = mounts.at(line);
            for field in mounts.line_details(line).fields.of(mounted.tables().lines.fields) {
                if field.value.kind == OperandKind::FACT {
                    take.facts.push(
                        mounted.matcher.key(field.value.a),
                        self.evaluate(&mounted.matcher, &field.value),
                    );
                }
            }
        }
        take
    }
}
