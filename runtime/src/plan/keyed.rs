//! Planning what is remembered or spent for one value of a fact.

use super::Plan;
use crate::error::{Capacity, Refusal};
use crate::facts::Origin;
use crate::marks::{KeyedMemory, Mark};
use crate::state::Context;
use crate::storage::push_within;
use sayso_kernel::matcher::Matcher;
use sayso_kernel::{Value, format};

impl Plan {
    /// Plans `write` if its key is keyed, and says whether it is.
    #[inline(never)]
    pub(super) fn add_keyed_write(
        &mut self,
        context: &Context<'_>,
        matcher: &Matcher,
        write: &format::Write,
        origin: Origin,
    ) -> Result<bool, Refusal> {
        let Some((mark, index)) = context.mark_of(matcher, write.key) else { return Ok(false) };
        let planned = self.keyed.iter().position(|it| it.0 == mark);
        let old = match planned.map(|at| self.keyed.swap_remove(at).1.value) {
            Some(value) => value,
            None => context.fact_in(matcher, write.key),
        };
        let value = super::writes::changed(write, old, context.evaluate(matcher, &write.value));
        self.add_keyed(mark, KeyedMemory { index, value, origin }).map(|()| true)
    }

    /// Starts the concept's cooldown, if it has one.
    pub(super) fn cool_concept(&mut self, context: &Context<'_>, rule: u64) -> Result<(), Refusal> {
        let Some((mark, index, time)) = context.concept_cooldown() else { return Ok(()) };
        let origin = Origin::new(rule, context.state.clock.now(), Some(time));
        self.add_keyed(mark, KeyedMemory { index, value: Value::number(1.0), origin })
    }

    #[inline(never)]
    fn add_keyed(&mut self, mark: Mark, memory: KeyedMemory) -> Result<(), Refusal> {
        self.marks.retain(|it| it.0 != mark);
        self.mark(mark, memory.origin.expires)?;
        push_within(&mut self.keyed, (mark, memory), Capacity::Marks)
    }
}
