//! Beats: lines spoken in a row, which survive interruption.
//!
//! A beat's rule spends and writes nothing until its point of no return. So a beat that is cut off
//! before that is replayed simply by making its query again, and one cut off after it never is.

use crate::mounts::{Mounts, Reference, Spot};
use crate::persist::Call;
use crate::runtime::{Engine, Work};
use crate::speech::{Cause, Pick, Plan, PlannedTask, Point, Setback, Speaking, Standing, add};
use crate::state::{Character, Job, Task};
use crate::vocabulary::REJOIN;
use crate::{Capacity, Error, Moment, Notice, Request, Runtime, Speaker, Ticket, Time, Word};
use sayso_kernel::format::{NONE, PointKind, RuleFlags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TalkPhase {
    Playing,
    Interrupted,
    /// The line that bridges back has been asked for.
    Rejoining,
}

/// A beat under way. Its task has the speaker who began it, the request's facts, and the ticket of
/// the line in progress.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Talk {
    pub phase: TalkPhase,
    pub concept: Word,
    pub rule: Reference,
    /// Which of the beat's lines is in progress, from 0.
    pub line: u32,
    pub passed: bool,
    pub standing: Standing,
    pub is_reaction: bool,
    pub rejoin: Word,
    pub lapse: Time,
}

impl<'a> Moment<'a> {
    /// Who speaks a line of a beat that this query's speaker began.
    pub(crate) fn voice_of(&self, line: Spot) -> Option<&'a Character> {
        self.find_target(self.character?, line, &self.engine.mounts.line_options(line).by)
    }

    /// Plans a beat whose first line is `line`.
    pub(crate) fn plan_beat(
        &self,
        plan: &mut Plan,
        rule: Spot,
        line: &mut Speaking,
        cause: &Cause,
    ) -> Result<(), Error> {
        let (options, Some(speaker)) = (self.engine.mounts.rule_options(rule), self.speaker())
        else {
            return Ok(());
        };
        (line.in_beat, line.point) = (true, self.engine.point_in(rule, 0));
        let talk = Talk {
            phase: TalkPhase::Playing,
            concept: line.take.concept,
            rule: line.take.rule,
            line: 0,
            passed: false,
            standing: line.standing,
            is_reaction: cause.is_reaction,
            rejoin: match options.rejoin {
                NONE => REJOIN,
                word => self.engine.mounts.at(rule).matcher.word(word),
            },
            lapse: options.lapse.get(),
        };
        let start = plan.facts.len();
        self.event
            .iter()
            .try_for_each(|&fact| add(&mut plan.facts, fact, Capacity::PendingFacts))?;
        let (job, facts, remembered) = (Job::Talk(talk), start..plan.facts.len(), cause.remembered);
        add(
            &mut plan.tasks,
            PlannedTask { speaker, job, delay: 0, from_start: true, facts, remembered },
            Capacity::Pending,
        )
    }
}

impl Mounts {
    pub(crate) fn beat_lines(&self, rule: Spot) -> impl Iterator<Item = Spot> + use<> {
        let record = self.rule(rule);
        let groups = record.groups.of(self.at(rule).tables().rules.lists);
        let group = groups.first().filter(|_| record.flags.has(RuleFlags::BEAT));
        let lines =
            group.map_or(0..0, |&position| self.group(Spot { position, ..rule }).lines.range());
        lines.map(move |position| Spot { position: position as u32, ..rule })
    }
}

impl Engine {
    /// Where the point of no return lies in a beat's line. With none stated, it ends the first.
    fn point_in(&self, rule: Spot, line: u32) -> Point {
        let options = |line| self.mounts.line_options(line);
        let Some(own) = self.mounts.beat_lines(rule).nth(line as usize).map(options) else {
            return Point::Elsewhere;
        };
        match own.point_kind {
            PointKind::TIME => Point::After(own.point.get()),
            PointKind::MARK if own.point.get() < 1000 => Point::Mark(own.point.get() as u32),
            PointKind::MARK | PointKind::REPORTED => Point::End,
            _ if line == 0
                && self
                    .mounts
                    .beat_lines(rule)
                    .all(|line| options(line).point_kind == PointKind::ELSEWHERE) =>
            {
                Point::End
            }
            _ => Point::Elsewhere,
        }
    }

    /// The talk that the speaker's line belongs to, and its position in the agenda.
    fn talk_of(&mut self, speaker: Speaker) -> Option<(usize, Talk)> {
        let take = self.line_of(speaker)?.take;
        let mut tasks = self.state.agenda.tasks.iter_mut().enumerate();
        let (position, task) = tasks.find(|(_, task)| {
            matches!(task.job, Job::Talk(talk) if task.ticket == take.ticket && talk.phase == TalkPhase::Playing)
        })?;
        let Job::Talk(talk) = &mut task.job else { return None };
        // A patch or reload may have moved the line within its beat.
        if let Some(rule) = self.mounts.resolve_rule(talk.rule) {
            let is_it = |line| self.mounts.line(line).id.get() == take.line.id;
            if !self.mounts.beat_lines(rule).nth(talk.line as usize).is_some_and(is_it) {
                talk.line =
                    self.mounts.beat_lines(rule).position(is_it).map_or(talk.line, |at| at as u32);
            }
        }
        Some((position, *talk))
    }

    /// The beat's query as it stands now, and its rule, if that is still mounted.
    fn recall_beat<'a>(&'a self, task: &'a Task, talk: &Talk) -> Option<(Moment<'a>, Spot)> {
        let request = Request::new(task.speaker, talk.concept).with(&task.facts);
        Some((
            Moment::of(self, &request, self.state.raises).ok()?,
            self.mounts.resolve_rule(talk.rule)?,
        ))
    }

    /// The speaker's line has reached the point of no return: the beat now counts as said.
    pub(crate) fn pass_point(&mut self, work: &mut Work, speaker: Speaker) -> Result<(), Error> {
        if let Some(line) = self.line_of(speaker) {
            line.point = Point::Elsewhere;
        }
        let Some((position, talk)) = self.talk_of(speaker).filter(|(_, talk)| !talk.passed) else {
            return Ok(());
        };
        self.state.agenda.tasks[position].job = Job::Talk(Talk { passed: true, ..talk });
        let task = &self.state.agenda.tasks[position];
        let Some((moment, rule)) = self.recall_beat(task, &talk) else { return Ok(()) };
        work.plan.clear();
        moment.plan_rule(&mut work.plan, rule, task.remembered)?;
        self.check_plan(&work.plan)?;
        self.apply_plan(&work.plan, 0, None);
        Ok(())
    }

    /// The speaker's line is ending. If it is the beat's last, the talk moves on.
    pub(crate) fn finish_beat_if_last(
        &mut self,
        work: &mut Work,
        speaker: Speaker,
    ) -> Result<(), Error> {
        let Some((_, talk)) = self.talk_of(speaker) else { return Ok(()) };
        let rule = self.mounts.resolve_rule(talk.rule);
        if rule
            .is_some_and(|rule| self.mounts.beat_lines(rule).nth(talk.line as usize + 1).is_some())
        {
            return Ok(());
        }
        let passed = self.pass_point(work, speaker);
        let Some((position, _)) = self.talk_of(speaker) else { return passed };
        if let Some(line) = self.line_of(speaker) {
            line.in_beat = false;
        }
        passed.and(self.run_task(work, position, Self::move_on))
    }

    /// Issues what follows a beat, and is done with it.
    fn move_on(&mut self, work: &mut Work, task: &mut Task) -> Result<bool, Error> {
        let Job::Talk(talk) = task.job else { return Ok(false) };
        let Some((moment, rule)) = self.recall_beat(task, &talk) else { return Ok(false) };
        work.plan.clear();
        moment.plan_sequel(&mut work.plan, rule, talk.standing)?;
        self.check_plan(&work.plan)?;
        self.apply_plan(&work.plan, task.ticket, None);
        Ok(false)
    }

    /// The quiet after one of a beat's lines is over.
    pub(crate) fn continue_beat(&mut self, work: &mut Work, speaker: Speaker) -> Result<(), Error> {
        let talk = self.talk_of(speaker);
        let room = self.state.cues.check_room_for_line(self.state.speakers.busy.len());
        let room =
            room.and(self.state.cues.check_room_for_listeners(self.state.speakers.order.len()));
        if let Err(Setback::Pause(error)) = room.map_err(|error| self.setback(error)) {
            return Err(error);
        }
        self.release(speaker);
        talk.map_or(Ok(()), |(position, _)| self.run_task(work, position, Self::speak_next_line))
    }

    fn speak_next_line(&mut self, work: &mut Work, task: &mut Task) -> Result<bool, Error> {
        let Job::Talk(talk) = task.job else { return Ok(false) };
        let Some((moment, rule)) = self.recall_beat(task, &talk) else { return Ok(false) };
        let (number, plan) = (talk.line.saturating_add(1), &mut work.plan);
        let next = self.mounts.beat_lines(rule).nth(number as usize);
        let Some((next, voice)) = next.and_then(|next| Some((next, moment.voice_of(next)?))) else {
            return if talk.passed { self.move_on(work, task) } else { Ok(false) };
        };
        if voice.speaking.is_some() {
            interrupt(task, self.state.now);
            return Ok(true);
        }
        plan.clear();
        let pick = Pick::of_line(next);
        let mut line = moment.plan_line(plan, voice, rule, &pick, talk.standing)?;
        (line.in_beat, line.is_reaction, line.point) =
            (true, talk.is_reaction, self.point_in(rule, number));
        task.ticket = self.commit(plan, &pick, &line, None)?.0;
        task.job = Job::Talk(Talk { line: number, ..talk });
        Ok(true)
    }

    /// The line with this ticket has been cut off.
    pub(crate) fn suspend_talk(&mut self, ticket: u64) {
        for task in self.state.agenda.tasks.iter_mut().filter(|task| task.ticket == ticket) {
            interrupt(task, self.state.now);
        }
    }

    /// Gives up the interrupted talks that the speaker began or can hear.
    pub(crate) fn abandon_talks(&mut self, speaker: Speaker) {
        loop {
            let Ok(character) = self.state.speakers.get(speaker) else { return };
            let Some(position) = self
                .interrupted_talks()
                .find(|(_, task)| self.is_near(task.speaker, character))
                .map(|it| it.0)
            else {
                return;
            };
            let task = self.state.agenda.tasks.remove(position);
            self.state.agenda.recycle(task);
        }
    }

    /// Latest first, so that interruptions of interruptions unwind in order.
    fn interrupted_talks(&self) -> impl Iterator<Item = (usize, &Task)> {
        let tasks = self.state.agenda.tasks.iter().enumerate().rev();
        tasks.filter(
            |(_, task)| matches!(task.job, Job::Talk(talk) if talk.phase != TalkPhase::Playing),
        )
    }

    /// An interrupted talk around which all is quiet, with no reply or reaction still to come.
    pub(crate) fn next_to_resume(&self) -> Option<usize> {
        let is_settled = |speaker: &Character| {
            let is_coming = |task: &Task| {
                matches!(task.job, Job::Followup { .. } | Job::Stimulus { .. })
                    && self.is_near(task.speaker, speaker)
            };
            self.lines_in_the_way(speaker, &Cause::default()).next().is_none()
                && !self.state.agenda.tasks.iter().any(is_coming)
        };
        let mut talks = self.interrupted_talks();
        talks
            .find(|(_, task)| self.state.speakers.get(task.speaker).is_ok_and(is_settled))
            .map(|(position, _)| position)
    }

    /// Bridges back to an interrupted talk, and the next time takes it up again.
    pub(crate) fn resume_talk(&mut self, work: &mut Work, task: &mut Task) -> Result<bool, Error> {
        let Job::Talk(talk) = task.job else { return Ok(false) };
        let standing = Standing { guard: None, ..talk.standing };
        let cause = Cause {
            standing,
            issuer: 0,
            remembered: task.remembered,
            is_reaction: talk.is_reaction,
            followup: None,
        };
        if talk.phase == TalkPhase::Interrupted && self.has_more_to_say(work, task, &talk) {
            self.ask_own(work, task, talk.rejoin, Cause { standing, ..Cause::default() })?;
            (task.job, task.due) = (
                Job::Talk(Talk { phase: TalkPhase::Rejoining, ..talk }),
                self.state.after(talk.lapse.max(1)),
            );
            return Ok(true);
        }
        match (talk.passed, talk.phase) {
            (true, _) => return self.move_on(work, task),
            (false, TalkPhase::Rejoining) => self.ask_own(work, task, talk.concept, cause)?,
            (false, _) => self.notify(Notice::Lapsed(self.vocabulary.word_name(talk.concept))),
        }
        Ok(false)
    }

    /// Nobody should say "Where was I?" and then nothing.
    fn has_more_to_say(&self, work: &mut Work, task: &Task, talk: &Talk) -> bool {
        let Some((moment, rule)) = self.recall_beat(task, talk) else { return false };
        if !talk.passed {
            return moment
                .winner(&mut work.scratch)
                .and_then(|(rule, _)| moment.pick(rule))
                .is_some();
        }
        work.plan.clear();
        moment.plan_sequel(&mut work.plan, rule, talk.standing).is_ok()
            && work
                .plan
                .tasks
                .iter()
                .any(|planned| self.would_be_answered(&mut work.scratch, planned, &work.plan.facts))
    }
}

fn interrupt(task: &mut Task, now: Time) {
    if let Job::Talk(talk) = &mut task.job {
        (talk.phase, task.due) = (TalkPhase::Interrupted, now.saturating_add(talk.lapse));
    }
}

/// # Beats
impl Runtime {
    /// Reports that a line's audio has reached its beat's point of no return.
    pub fn report_point_of_no_return(&mut self, ticket: Ticket) -> Result<(), Error> {
        let line = self.engine.find_line(ticket)?;
        if !line.in_beat {
            return Err(Error::Invalid("the line is not in a beat"));
        }
        let speaker = line.take.speaker;
        self.recorded(
            || Call::PointOfNoReturn { speaker },
            |engine, work| engine.pass_point(work, speaker),
        )
    }

    /// Gives up the interrupted talks that the speaker began or can hear, so that none resumes.
    pub fn abandon_talk(&mut self, speaker: Speaker) -> Result<(), Error> {
        self.engine.state.speakers.get(speaker)?;
        self.recorded(|| Call::AbandonTalk { speaker }, |engine, _| engine.abandon_talks(speaker));
        Ok(())
    }
}
