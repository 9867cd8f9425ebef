//! Planning Mapbase's write-backs to a squad and an enemy.

use super::Plan;
use crate::error::Refusal;
use crate::facts::{Origin, Scope};
use crate::state::{Context, State};
use sayso_kernel::format::{self, WriteFlags};
use sayso_kernel::matcher::Matcher;

/// The flags that send a write-back to others than its speaker.
pub(super) const SHARED: WriteFlags = WriteFlags::any_of(&[WriteFlags::SQUAD, WriteFlags::ENEMY]);

impl Plan {
    /// Each memory applies the write to its own old value.
    #[cold]
    pub(super) fn add_shared_write(
        &mut self,
        context: &Context<'_>,
        matcher: &Matcher,
        write: &format::Write,
        origin: Origin,
    ) -> Result<(), Refusal> {
        let to = |flag| context.speaker.filter(|_| write.flags.has(flag));
        let squad = to(WriteFlags::SQUAD).into_iter().flat_map(|it| context.state.squad_of(it));
        let enemy = to(WriteFlags::ENEMY).and_then(|it| context.procedural(it, "!enemy"));
        squad.chain(enemy).try_for_each(|recipient| {
            let scope = Scope::Speaker(recipient.slot);
            self.write(scope, self.written_fact(context, matcher, write, scope), origin)
        })
    }

    /// Checks the room in every memory that is written to.
    #[cold]
    pub(super) fn check_shared_writes(&self, state: &State) -> Result<(), Refusal> {
        self.writes.iter().try_for_each(|write| {
            let alike = self.writes.iter().filter(|other| other.scope == write.scope);
            state.facts.check_room_to_write(write.scope, alike.map(|other| other.fact))
        })
    }
}
