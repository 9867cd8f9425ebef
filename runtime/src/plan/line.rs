//! Planning a line: its times, its payload, its marks, its followups, and the beat that it opens.

use super::{Plan, PlannedTask};
use crate::agenda::{ActiveBeat, BeatPhase, Job, Respondents};
use crate::choose::Answer;
use crate::config::LineEnds;
use crate::cues::{OUTER_LINES, Utterance};
use crate::draw::Purpose;
use crate::error::Error;
use crate::facts::InlineFacts;
use crate::marks::Mark;
use crate::mounts::Spot;
use crate::names::{REJOIN, keys};
use crate::playback::{ActiveLine, Phase, Point};
use crate::precedence::Precedence;
use crate::speakers::SpeakerRecord;
use crate::state::{Context, State};
use sayso_kernel::format::{
    FollowupFlags, Interval, LineFlags, LineOptions, NONE, OperandKind, Span, TargetKind,
    WriteFlags,
};
use sayso_kernel::{Fact, Value, Word};

impl Plan {
    /// Plans the picked line's own marks and followups, and returns it ready to be spoken.
    #[inline]
    pub fn add_line(
        &mut self,
        context: &Context<'_>,
        answer: &Answer,
        precedence: Precedence,
    ) -> Result<ActiveLine, Error> {
        let State { mounts, speakers, clock, config, .. } = context.state;
        let (utterance, pick, speaker) =
            (utterance(context, answer), &answer.pick, speakers.at(answer.slot));
        // The line that is spoken inherits each option that it lacks from the nearest that led to it.
        let stating = |flag| {
            pick.inside_out().map(|line| mounts.line_options(line)).find(|it| it.flags.has(flag))
        };
        let time = |flag, purpose, interval: fn(&LineOptions) -> &Interval| {
            stating(flag)
                .map_or(0, |it| context.dice.time(purpose, utterance.line.id, interval(it)))
        };

        for line in pick.inside_out() {
            if mounts.line_options(line).flags.has(LineFlags::ONCE_EACH) {
                self.mark(Mark::Said { line: mounts.line(line).id.get(), speaker: speaker.id }, 0)?;
            }
        }
        let respeak = time(LineFlags::RESPEAK, Purpose::Respeak, |options| &options.respeak);
        if respeak > 0 {
            self.mark(
                Mark::Quiet { concept: utterance.concept, speaker: speaker.id },
                clock.after(respeak),
            )?;
        }
        if let Some(line) =
            pick.inside_out().find(|&line| mounts.line_details(line).followups.len > 0)
        {
            let followups = mounts.line_details(line).followups;
            self.add_followups(context, speaker, line, followups, precedence)?;
        }

        self.passes_by =
            answer.is_passing(mounts) && context.state.playback.get(answer.slot).is_some();
        let duration = stating(LineFlags::DURATION).map(|options| options.duration.get());
        Ok(ActiveLine {
            utterance,
            phase: Phase::Chosen,
            starts: clock.after(time(LineFlags::PREDELAY, Purpose::Predelay, |it| &it.predelay)),
            length: duration.unwrap_or(config.default_duration),
            is_timed: config.line_ends == LineEnds::Timed || duration == Some(0),
            quiet: time(LineFlags::DELAY, Purpose::Delay, |options| &options.delay),
            point: Point::Elsewhere,
            precedence,
            is_reaction: false,
            in_beat: false,
        })
    }

    #[inline]
    pub(super) fn add_followups<'a>(
        &mut self,
        context: &Context<'a>,
        issuer: &'a SpeakerRecord,
        spot: Spot,
        followups: Span,
        precedence: Precedence,
    ) -> Result<(), Error> {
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
            let carried = written(false).chain(written(true));
            let carried = carried
                .map(|it| Fact::new(matcher.key(it.key), context.evaluate(matcher, &it.value)));
            let supplied =
                [Fact::new(keys::FROM, issuer.handle), Fact::new(keys::DISTANCE, Value::MISSING)];
            let facts = self.carry(supplied.into_iter().chain(carried))?;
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

    /// Plans a beat whose first line is `line`.
    pub(super) fn add_beat(
        &mut self,
        context: &Context<'_>,
        rule: Spot,
        line: &mut ActiveLine,
        remembered: u32,
    ) -> Result<(), Error> {
        let Some(speaker) = context.speaker.map(|it| it.handle) else { return Ok(()) };
        let mounts = &context.state.mounts;
        let options = mounts.rule_options(rule);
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
        let facts = self.carry(context.event.iter().copied())?;
        self.task(PlannedTask { speaker, job, delay: 0, from_start: true, facts, remembered })
    }
}

#[inline]
fn utterance(context: &Context<'_>, Answer { rule, pick, slot }: &Answer) -> Utterance {
    let (mounts, speaker) = (&context.state.mounts, context.state.speakers.at(*slot));
    let mut utterance = Utterance {
        ticket: context.state.counters.next_serial(),
        speaker: speaker.handle,
        speaker_id: speaker.id,
        concept: context.concept.unwrap_or(Word(0)),
        rule: mounts.refer(*rule, mounts.rule(*rule).id),
        line: mounts.refer(pick.line(), mounts.line(pick.line()).id),
        outer: [0; OUTER_LINES],
        facts: InlineFacts::default(),
        dice: context.dice,
    };
    let has_payload = |&line: &Spot| mounts.line_details(line).fields.len > 0;
    let outer = pick.inside_out().skip(1).filter(has_payload).take(OUTER_LINES);
    for (id, line) in utterance.outer.iter_mut().zip(outer.clone()) {
        *id = mounts.line(line).id.get();
    }
    for line in core::iter::once(pick.line()).chain(outer) {
        let (tables, matcher) = (mounts.at(line).tables(), mounts.at(line).matcher());
        for field in mounts.line_details(line).fields.of(tables.lines.fields) {
            if field.value.kind == OperandKind::FACT {
                utterance
                    .facts
                    .push(matcher.key(field.value.a), context.evaluate(matcher, &field.value));
            }
        }
    }
    utterance
}
