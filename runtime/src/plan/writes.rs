//! Planning what a rule spends, and what it writes to memory.

use super::{Plan, PlannedWrite};
use crate::error::{Error, Refusal};
use crate::facts::{Origin, Scope};
use crate::marks::Mark;
use crate::mounts::{Rule, Spot};
use crate::state::{Context, State};
use crate::storage::has_room;
use sayso_kernel::format::{self, RuleFlags, WriteFlags, WriteOp};
use sayso_kernel::matcher::Matcher;
use sayso_kernel::number::{flush, whole_decimal};
use sayso_kernel::{DIALECTS, Fact, Value};

/// What `write` makes of `old`.
pub(super) fn changed(write: &format::Write, old: Value, operand: Value) -> Value {
    let number = |value: Value| {
        let number = flush(value.as_number().unwrap_or(0.0));
        if write.flags.has(WriteFlags::WHOLE) { libm::truncf(number) } else { number }
    };
    Value::number(flush(match write.op {
        WriteOp::SET => return operand,
        WriteOp::FORGET => return Value::MISSING,
        WriteOp::ADD => number(old) + number(operand),
        WriteOp::SUBTRACT => number(old) - number(operand),
        WriteOp::MULTIPLY if DIALECTS => number(old) * number(operand),
        WriteOp::DIVIDE if DIALECTS => {
            (number(old) as i64).checked_div(number(operand) as i64).unwrap_or(0) as f32
        }
        _ => f32::from(number(old) == 0.0),
    }))
}

impl Plan {
    /// `remembered` is how many of the event's last facts the world remembers.
    #[inline(always)]
    pub fn add_rule_effects(
        &mut self,
        context: &Context<'_>,
        rule: Rule<'_>,
        remembered: u32,
    ) -> Result<(), Refusal> {
        let marks = Mark::count_for(rule.record.flags, rule.options.cooldown.get());
        let writes = remembered | rule.record.writes.len | u32::from(context.cools);
        let writes = context.escalation().len() | writes as usize;
        if marks | writes == 0 { Ok(()) } else { self.add_effects(context, rule.spot, remembered) }
    }

    #[inline(never)]
    fn add_effects(
        &mut self,
        context: &Context<'_>,
        spot: Spot,
        remembered: u32,
    ) -> Result<(), Refusal> {
        let State { mounts, clock, .. } = context.state;
        let Rule { mounted, record, options, .. } = Rule::new(mounts, spot);
        let (rule, speaker, cooldown) =
            (record.id.get(), context.speaker_id(), options.cooldown.get());
        if record.flags.has(RuleFlags::ONCE) {
            self.mark(Mark::Spent { rule }, 0)?;
        }
        if record.flags.has(RuleFlags::ONCE_EACH) {
            self.mark(Mark::SpentFor { rule, speaker }, 0)?;
        }
        if cooldown > 0 {
            self.mark(Mark::cooldown(record.flags, rule, speaker), clock.after(cooldown))?;
        }
        if context.cools {
            self.cool_concept(context, rule)?;
        }
        let for_good = Origin::new(rule, clock.now(), None);
        for &fact in context.escalation() {
            self.write(context.own_scope(), fact, for_good)?;
        }
        for &fact in &context.event[context.event.len().saturating_sub(remembered as usize)..] {
            self.write(Scope::World, fact, for_good)?;
        }
        self.first_rule_write = self.writes.len();
        for write in record.writes.of(mounted.tables().rules.writes) {
            let lasts = Some(write.expiry.get()).filter(|&lasts| lasts > 0);
            let origin = Origin::new(rule, clock.now(), lasts);
            if DIALECTS && write.flags.has(super::mapbase::SHARED) {
                self.add_shared_write(context, mounted.matcher(), write, origin)?;
                continue;
            }
            if write.flags.has(WriteFlags::KEYED)
                && self.add_keyed_write(context, mounted.matcher(), write, origin)?
            {
                continue;
            }
            let scope =
                if write.flags.has(WriteFlags::WORLD) { Scope::World } else { context.own_scope() };
            let fact = self.written_fact(context, mounted.matcher(), write, scope);
            self.write(scope, fact, origin)?;
        }
        Ok(())
    }

    /// What `write` leaves in memory, after the writes that are already planned.
    #[inline]
    pub(super) fn written_fact(
        &self,
        context: &Context<'_>,
        matcher: &Matcher,
        write: &format::Write,
        scope: Scope,
    ) -> Fact {
        let (key, operand) = (matcher.key(write.key), context.evaluate(matcher, &write.value));
        if write.op == WriteOp::SET {
            return Fact::new(key, operand);
        }
        let planned = self.writes.iter().rfind(|it| it.scope == scope && it.fact.key == key);
        let old =
            planned.map(|it| it.fact.value).or_else(|| context.state.facts.recall(scope, key));
        let old =
            old.filter(|old| !old.is_missing()).unwrap_or_else(|| matcher.default_of(write.key));
        // Mapbase's patterns keep some numerals as words.
        let numeral = |value: Value| {
            let word = value.as_word().filter(|_| matcher.database().tables().dialect.is_mapbase());
            word.and_then(|it| whole_decimal(context.state.names.word_name(it)))
                .map_or(value, Value::number)
        };
        Fact::new(key, changed(write, numeral(old), numeral(operand)))
    }

    #[inline]
    pub(super) fn write(
        &mut self,
        scope: Scope,
        fact: Fact,
        origin: Origin,
    ) -> Result<(), Refusal> {
        if !has_room(&self.writes, 1) {
            return Err(Refusal(&Error::Invalid("one line may write 256 facts at most")));
        }
        self.writes.push(PlannedWrite { scope, fact, origin });
        Ok(())
    }
}
