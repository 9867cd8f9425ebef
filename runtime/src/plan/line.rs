//! Planning a line: its times, its payload, its marks, its followups, and the beat that it opens.

use super::{Plan, PlannedTask};
use crate::agenda::{ActiveBeat, BeatPhase, Job, Respondents, Talk};
use crate::choose::{self, Answer, Step};
use crate::config::LineEnds;
use crate::cues::OUTER_LINES;
use crate::draw::Purpose;
use crate::error::Refusal;
use crate::marks::Mark;
use crate::mounts::{Line, Rule, Spot};
use crate::names::{REJOIN, keys};
use crate::playback::{ActiveLine, Phase, Point};
use crate::precedence::Precedence;
use crate::speakers::SpeakerRecord;
use crate::state::{Context, State};
use sayso_kernel::format::{
    FollowupFlags, LineFlags, NONE, OperandKind, Span, TargetKind, WriteFlags,
};
use sayso_kernel::{Fact, Value, Word};

/// The options of a line that [`Plan::add_options`] acts on.
const PLANNED_OPTIONS: LineFlags = LineFlags::any_of(&[
    LineFlags::ONCE_EACH,
    LineFlags::RESPEAK,
    LineFlags::PREDELAY,
    LineFlags::DELAY,
    LineFlags::DURATION,
    LineFlags::CUTS_IN,
]);

/// What the line that is spoken has so far, of its own or from those that led to it.
#[derive(Default)]
struct Inherited {
    stated: LineFlags,
    has_followups: bool,
    payloads: usize,
}

impl Plan {
    /// Plans the picked line, with its own marks and followups.
    #[inline(always)]
    pub fn add_line(
        &mut self,
        context: &Context<'_>,
        &Answer { rule, pick, voice }: &Answer<'_>,
        precedence: Precedence,
    ) -> Result<(), Refusal> {
        let State { clock, config, counters, playback, .. } = context.state;
        // Field by field, so that the room for a payload's facts is not written.
        let ActiveLine { utterance: said, .. } = &mut self.line;
        (said.ticket, said.speaker, said.speaker_id) =
            (counters.next_serial(), voice.handle, voice.id);
        (said.concept, said.dice) = (context.concept.unwrap_or(Word(0)), context.dice);
        (said.rule, said.line, said.outer) =
            (rule.reference(), pick.line.reference(), [0; OUTER_LINES]);
        said.priority = precedence.priority;
        said.facts.clear();
        let line = &mut self.line;
        (line.phase, line.point, line.precedence) = (Phase::Chosen, Point::Elsewhere, precedence);
        (line.starts, line.length, line.delay) = (clock.now(), config.default_duration, 0);
        (line.is_timed, line.is_reaction, line.in_beat) =
            (config.line_ends == LineEnds::Timed, false, false);
        self.passes_by =
            pick.line.options.flags.has(LineFlags::PASSING) && playback.get(voice.slot).is_some();

        let mut inherited = Inherited::default();
        self.add_step(context, voice, pick.step, pick.line, &mut inherited)?;
        if pick.is_nested {
            self.add_outer_lines(context, voice, rule.spot, &mut inherited)?;
        }
        Ok(())
    }

    #[cold]
    fn add_outer_lines(
        &mut self,
        context: &Context<'_>,
        voice: &SpeakerRecord,
        rule: Spot,
        inherited: &mut Inherited,
    ) -> Result<(), Refusal> {
        // The line that is spoken has the first place, whether or not it has a payload.
        inherited.payloads = 1;
        for &step in choose::path(context, rule).steps().iter().rev() {
            let line = Line::new(&context.state.mounts, step.line);
            self.add_step(context, voice, step, line, inherited)?;
        }
        Ok(())
    }

    /// Takes in the line that is spoken, and then each that led to it, nearest first. An option
    /// comes from the first of them to state it.
    #[inline(always)]
    fn add_step(
        &mut self,
        context: &Context<'_>,
        voice: &SpeakerRecord,
        step: Step,
        line @ Line { details, options, .. }: Line<'_>,
        inherited: &mut Inherited,
    ) -> Result<(), Refusal> {
        if step.is_counted() {
            self.used.push(step);
        }
        if details.fields.len > 0 && inherited.payloads <= OUTER_LINES {
            self.add_payload(context, line, inherited.payloads);
            inherited.payloads += 1;
        }
        if options.flags.has(PLANNED_OPTIONS) {
            self.add_options(context, voice, line, &mut inherited.stated)?;
        }
        if details.followups.len > 0 && !core::mem::replace(&mut inherited.has_followups, true) {
            self.add_followups(context, voice, line.spot, details.followups, self.line.precedence)?;
        }
        Ok(())
    }

    /// Keeps what the payload takes from the query. The line that is spoken is at `depth` 0.
    #[inline(always)]
    fn add_payload(&mut self, context: &Context<'_>, line: Line<'_>, depth: usize) {
        let (said, matcher) = (&mut self.line.utterance, line.mounted.matcher());
        if let Some(outer) = depth.checked_sub(1) {
            said.outer[outer] = line.id();
        }
        for field in line.details.fields.of(line.mounted.tables().lines.fields) {
            if field.value.kind == OperandKind::FACT {
                said.facts
                    .push(matcher.key(field.value.a), context.evaluate(matcher, &field.value));
            }
        }
    }

    #[inline(never)]
    fn add_options(
        &mut self,
        context: &Context<'_>,
        voice: &SpeakerRecord,
        line @ Line { options, .. }: Line<'_>,
        stated: &mut LineFlags,
    ) -> Result<(), Refusal> {
        let (earlier, clock) =
            (core::mem::replace(stated, stated.with(options.flags, true)), &context.state.clock);
        let states = |flag| options.flags.has(flag) && !earlier.has(flag);
        let (spoken, concept) = (self.line.utterance.line.id, self.line.utterance.concept);
        let time = |purpose, interval| context.dice.time(purpose, spoken, interval);
        if options.flags.has(LineFlags::ONCE_EACH) {
            self.mark(Mark::Said { line: line.id(), speaker: voice.id }, 0)?;
        }
        if states(LineFlags::RESPEAK)
            && let respeak @ 1.. = time(Purpose::Respeak, &options.respeak)
        {
            self.mark(Mark::Quiet { concept, speaker: voice.id }, clock.after(respeak))?;
        }
        if states(LineFlags::PREDELAY) {
            self.line.starts = clock.after(time(Purpose::Predelay, &options.predelay));
        }
        if states(LineFlags::DELAY) {
            self.line.delay = time(Purpose::Delay, &options.delay);
        }
        if states(LineFlags::DURATION) {
            self.line.length = options.duration.get();
            self.line.is_timed |= self.line.length == 0 || options.flags.has(LineFlags::TIMED);
        }
        if sayso_kernel::DIALECTS && options.flags.has(LineFlags::CUTS_IN) {
            (self.abandoner, self.cuts_in) = (Some(voice.handle), true);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn add_followups<'a>(
        &mut self,
        context: &Context<'a>,
        issuer: &'a SpeakerRecord,
        spot: Spot,
        followups: Span,
        precedence: Precedence,
    ) -> Result<(), Refusal> {
        let mounted = context.state.mounts.at(spot);
        let (rules, matcher) = (&mounted.tables().rules, mounted.matcher());
        for followup in followups.of(rules.followups) {
            let asked = match followup.target.kind {
                TargetKind::ANY => Respondents::Any,
                TargetKind::ALL => Respondents::All { next: 0 },
                _ => match context.find_target(issuer, spot, &followup.target) {
                    Some(target) => Respondents::One(target.handle),
                    None => continue,
                },
            };
            let written = |remembered: bool| {
                let facts = followup.facts.of(rules.writes).iter();
                facts.filter(move |fact| fact.flags.has(WriteFlags::WORLD) == remembered)
            };
            let [given, remembered] = [false, true].map(|are_remembered| {
                written(are_remembered)
                    .map(|it| Fact::new(matcher.key(it.key), context.evaluate(matcher, &it.value)))
            });
            let supplied =
                [Fact::new(keys::FROM, issuer.handle), Fact::new(keys::DISTANCE, Value::MISSING)];
            let talk = self.talk(context).map(Talk::facts).into_iter().flatten();
            let facts =
                self.carry(supplied.into_iter().chain(given).chain(talk).chain(remembered))?;
            self.task(PlannedTask {
                speaker: issuer.handle,
                job: Job::Followup { asked, concept: matcher.word(followup.concept), precedence },
                delay: followup.delay.get(),
                from_start: followup.flags.has(FollowupFlags::FROM_START),
                facts,
                remembered: written(true).count() as u32,
            })?;
        }
        Ok(())
    }

    /// Plans a beat whose first line is the planned one.
    #[inline(never)]
    pub(super) fn add_beat(
        &mut self,
        context: &Context<'_>,
        rule: Spot,
        remembered: u32,
    ) -> Result<(), Refusal> {
        let Some(speaker) = context.speaker.map(|it| it.handle) else { return Ok(()) };
        let mounts = &context.state.mounts;
        let (options, line) = (Rule::new(mounts, rule).options, &mut self.line);
        self.later_marks = context.state.marks_left_by(rule);
        (line.in_beat, line.point) = (true, Point::in_line(mounts, rule, 0));
        let job = Job::Beat(ActiveBeat {
            phase: BeatPhase::Playing,
            concept: line.utterance.concept,
            rule: line.utterance.rule,
            line: 0,
            passed: false,
            precedence: line.precedence,
            is_reaction: line.is_reaction,
            rejoin: match options.rejoin {
                NONE => REJOIN,
                word => mounts.at(rule).matcher().word(word),
            },
            lapse: options.lapse.get(),
        });
        let facts = self.carry_event(context)?;
        self.task(PlannedTask { speaker, job, delay: 0, from_start: true, facts, remembered })
    }
}
