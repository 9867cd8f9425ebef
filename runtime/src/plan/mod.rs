//! Lists all that speaking will change while the query still stands as it was asked, then checks
//! that there is room for it all, and only then makes the changes. So nothing fails half way.

mod actions;
mod keyed;
mod line;
mod mapbase;
mod room;
mod talk;
mod writes;

use crate::agenda::{Job, Talk, Task};
use crate::choose::{Answer, Step};
use crate::clock::{NEVER, Time};
use crate::config::Config;
use crate::error::{Capacity, Refusal};
use crate::facts::{Origin, Scope};
use crate::marks::{Keyed, Mark};
use crate::playback::ActiveLine;
use crate::precedence::{Cause, Precedence};
use crate::speakers::Speaker;
use crate::state::{Context, State};
use crate::storage::{push_within, reserved, room};
use alloc::vec::Vec;
use core::ops::Range;
use sayso_kernel::format::LineFlags;
use sayso_kernel::{Fact, Word, format};

/// The most that one line may write to memory.
const WRITES: u32 = format::MAX_EFFECTS as u32;

/// The most marks that one line may leave, and the most conversations that it may begin.
const MARKS: u32 = 64;

/// The most of those that may be for one value of a fact.
const KEYED: u32 = format::MAX_KEYED_WRITES as u32;

struct PlannedWrite {
    scope: Scope,
    fact: Fact,
    origin: Origin,
}

struct PlannedTask {
    speaker: Speaker,
    job: Job,
    delay: Time,
    from_start: bool,
    /// In [`Plan::facts`].
    facts: Range<usize>,
    remembered: u32,
}

/// A conversation to begin.
struct PlannedConversation {
    name: Word,
    scene: Option<Word>,
    /// In [`Plan::members`].
    members: Range<usize>,
}

pub(crate) struct Plan {
    /// What [`Plan::add_line`] last planned.
    pub line: ActiveLine,
    /// The lines that it uses up in their groups' rounds.
    used: Vec<Step>,
    writes: Vec<PlannedWrite>,
    marks: Vec<(Mark, u64)>,
    /// What those of `marks` that are keyed stand for.
    keyed: Vec<Keyed>,
    /// How many marks a beat that it begins will leave at its point of no return.
    later_marks: usize,
    tasks: Vec<PlannedTask>,
    facts: Vec<Fact>,
    conversations: Vec<PlannedConversation>,
    members: Vec<Speaker>,
    /// Whose interrupted beats are given up.
    abandoner: Option<Speaker>,
    /// The followups that are aimed at the abandoner are given up too.
    cuts_in: bool,
    /// Where the rule's own write-backs start in `writes`, if it has any.
    first_rule_write: usize,
    /// The talk that the line opens, if that keeps its place.
    opened: Option<Talk>,
    /// The line starts and ends at once, beside one that its speaker is saying.
    passes_by: bool,
}

impl Plan {
    pub fn new(config: &Config) -> Result<Self, Refusal> {
        Ok(Self {
            line: ActiveLine::BLANK,
            used: reserved(format::MAX_GROUP_DEPTH as u32 + 1)?,
            writes: reserved(WRITES)?,
            marks: reserved(MARKS)?,
            keyed: reserved(KEYED)?,
            later_marks: 0,
            tasks: reserved(config.pending.min(WRITES))?,
            facts: reserved(2 * config.pending_facts + WRITES)?,
            conversations: reserved(config.conversations.min(MARKS))?,
            members: reserved(2 * config.members)?,
            abandoner: None,
            cuts_in: false,
            first_rule_write: 0,
            opened: None,
            passes_by: false,
        })
    }

    pub fn bytes(config: &Config) -> u64 {
        room::<Step>(format::MAX_GROUP_DEPTH as u32 + 1)
            + room::<PlannedWrite>(WRITES)
            + room::<(Mark, u64)>(MARKS)
            + room::<Keyed>(KEYED)
            + room::<PlannedTask>(config.pending.min(WRITES))
            + room::<Fact>(2 * config.pending_facts + WRITES)
            + room::<PlannedConversation>(config.conversations.min(MARKS))
            + room::<Speaker>(2 * config.members)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.used.clear();
        self.writes.clear();
        self.marks.clear();
        self.keyed.clear();
        self.later_marks = 0;
        self.tasks.clear();
        self.facts.clear();
        self.conversations.clear();
        self.members.clear();
        (self.abandoner, self.cuts_in, self.opened) = (None, false, None);
    }

    /// Plans the speaking of a query's answer.
    #[inline(always)]
    fn add_answer(
        &mut self,
        context: &Context<'_>,
        answer @ &Answer { rule, pick, .. }: &Answer<'_>,
        precedence: Precedence,
        cause: &Cause,
    ) -> Result<(), Refusal> {
        if context.state.mounts.keeps_places() {
            self.keep_place(context, answer, precedence)?;
        }
        self.add_line(context, answer, precedence)?;
        self.line.is_reaction = cause.is_reaction;
        if rule.options.actions.len > 0 {
            self.add_opening_actions(context, rule.spot)?;
        }
        if rule.is_beat() {
            return self.add_beat(context, rule.spot, cause.remembered);
        }
        self.add_rule_effects(context, rule, cause.remembered)?;
        if pick.line.options.flags.has(LineFlags::NO_WRITES) && rule.record.writes.len > 0 {
            self.writes.truncate(self.first_rule_write);
        }
        if rule.options.actions.len | rule.options.followups.len > 0 {
            self.add_closing(context, rule.spot, precedence)?;
        }
        Ok(())
    }

    /// Whether the line is all that there is to it, as is most often so.
    #[inline(always)]
    fn is_only_a_line(&self) -> bool {
        self.writes.len() | self.marks.len() | self.tasks.len() | self.conversations.len() == 0
            && self.abandoner.is_none()
    }

    #[inline]
    pub fn passes_by(&self) -> bool {
        self.passes_by
    }

    /// Each planned task's speaker, job and facts.
    pub fn tasks(&self) -> impl Iterator<Item = (Speaker, &Job, &[Fact])> {
        self.tasks.iter().map(|task| (task.speaker, &task.job, &self.facts[task.facts.clone()]))
    }

    /// Checks that there is room for all of it.
    #[inline(always)]
    pub fn check(&self, state: &State) -> Result<(), Refusal> {
        if self.is_only_a_line() { Ok(()) } else { self.check_effects(state) }
    }

    #[inline(never)]
    fn check_effects(&self, state: &State) -> Result<(), Refusal> {
        let own = self.writes.iter().map(|write| write.scope).find(|&scope| scope != Scope::World);
        for scope in [Scope::World].into_iter().chain(own) {
            let writes = self.writes.iter().filter(|write| write.scope == scope);
            state.facts.check_room_to_write(scope, writes.map(|write| write.fact))?;
        }
        if state.facts.has_mapbase() {
            self.check_shared_writes(state)?;
        }
        if let Some(most_facts) = self.tasks.iter().map(|task| task.facts.len()).max() {
            state.agenda.check_room(self.tasks.len(), most_facts)?;
        }
        for planned in &self.conversations {
            state.conversations.check_room(self.conversations.len(), planned.members.len())?;
        }
        state.check_room_for_marks(&self.marks, self.later_marks)
    }

    /// Makes the changes, for the line with this ticket. Tasks count from the start or the end of a
    /// line that `starts` then, or with none from now.
    #[inline(always)]
    pub fn apply(&self, state: &mut State, ticket: u64, starts: Option<Time>) {
        self.used.iter().for_each(|step| step.mark_used(&state.mounts, &mut state.marks));
        if !self.is_only_a_line() {
            self.apply_effects(state, ticket, starts);
        }
    }

    #[inline(never)]
    fn apply_effects(&self, state: &mut State, ticket: u64, starts: Option<Time>) {
        for write in &self.writes {
            state.write_facts().write(write.scope, write.fact, write.origin);
        }
        self.marks.iter().for_each(|&(mark, value)| state.marks.insert(mark, value));
        self.keyed.iter().for_each(|keyed| state.marks.fill(keyed));
        if let Some(speaker) = self.abandoner {
            state.abandon_beats(speaker);
            if sayso_kernel::DIALECTS && self.cuts_in {
                let (agenda, lost) = state.cancelling(crate::notice::UnsaidReason::Replaced);
                agenda.cancel_followups_to(speaker, i32::MAX, lost);
            }
        }
        for PlannedConversation { name, scene, members } in &self.conversations {
            state.begin_conversation(*name, *scene, &self.members[members.clone()]);
        }
        for planned in &self.tasks {
            let (due, after_end) = match starts {
                _ if matches!(planned.job, Job::Beat(_)) => (NEVER, None),
                Some(starts) if planned.from_start => (starts.saturating_add(planned.delay), None),
                Some(_) => (NEVER, Some(planned.delay)),
                None => (state.clock.after(planned.delay), None),
            };
            let task = Task {
                ticket,
                after_end,
                remembered: planned.remembered,
                ..Task::new(planned.speaker, due, planned.job)
            };
            state.schedule(task, &self.facts[planned.facts.clone()]);
        }
    }

    /// Sets the marks, and makes each write that fits, for a line that is heard whether they do or not.
    pub fn apply_what_fits(&self, state: &mut State) -> Result<(), Refusal> {
        if self.check(state).is_ok() {
            self.apply(state, 0, None);
            return Ok(());
        }
        let mut result = Ok(());
        for &(mark, value) in &self.marks {
            result = result.and(state.set_mark(mark, value));
        }
        self.keyed.iter().for_each(|keyed| state.marks.fill(keyed));
        for write in &self.writes {
            result =
                result.and(state.write_facts().remember(write.scope, write.fact, write.origin));
        }
        result
    }

    #[inline]
    fn mark(&mut self, mark: Mark, value: u64) -> Result<(), Refusal> {
        push_within(&mut self.marks, (mark, value), Capacity::Marks)
    }

    /// Copies facts for a task to carry, and returns where they are.
    fn carry(&mut self, facts: impl Iterator<Item = Fact>) -> Result<Range<usize>, Refusal> {
        let start = self.facts.len();
        for fact in facts {
            push_within(&mut self.facts, fact, Capacity::PendingFacts)?;
        }
        Ok(start..self.facts.len())
    }

    fn task(&mut self, task: PlannedTask) -> Result<(), Refusal> {
        push_within(&mut self.tasks, task, Capacity::Pending)
    }
}
