//! Talk that keeps its place: it waits while its criteria fail, and then rejoins where it was cut.
//!
//! Any change to any fact may make the criteria hold, so one that waits looks again on a timer.

use super::Engine;
use super::followup::is_answered;
use super::raise::{commit, steal_voices};
use crate::agenda::{ActiveBeat, BeatPhase, Job, Kept, KeptPhase, Next, Respondents, Talk, Task};
use crate::choose::talk::{may_go_on, once_for_value, opening_rule};
use crate::choose::{self, Answer, Pick};
use crate::clock::{NEVER, SECOND, Time};
use crate::cues::StopReason;
use crate::error::Refusal;
use crate::marks::Mark;
use crate::mounts::{Line, Rule};
use crate::names::REJOIN;
use crate::notice::{Notice, UnsaidReason};
use crate::precedence::{Cause, Precedence};
use crate::priority::{self, budget};
use crate::request::{Outcome, Request};
use crate::speakers::Speaker;
use crate::state::{Context, State};
use sayso_kernel::Word;
use sayso_kernel::format::NONE;

/// How often talk that waits looks at its criteria.
const INTERVAL: Time = SECOND / 4;

/// The concept that bridges back to a talk, and how long it may wait.
fn terms(state: &State, task: &Task) -> (Word, Time) {
    let rule = Talk::among(&task.facts).and_then(|talk| opening_rule(state, talk));
    rule.map_or((REJOIN, 0), |Rule { mounted, options, .. }| match options.rejoin {
        NONE => (REJOIN, options.lapse.get()),
        word => (mounted.matcher().word(word), options.lapse.get()),
    })
}

/// Makes `task` wait to go on with `next`.
#[inline(never)]
pub(super) fn hold(state: &mut State, task: &mut Task, next: Next) {
    let (Some(concept), Some(&precedence)) = (task.job.concept(), task.job.precedence()) else {
        return;
    };
    let until = match task.job {
        Job::Kept(kept) if kept.phase != KeptPhase::Speaking => kept.until,
        _ => {
            state.callbacks.notify(Notice::KeepsPlace(state.names.word_name(concept)));
            state.clock.after(terms(state, task).1)
        }
    };
    task.job = Job::Kept(Kept { phase: KeptPhase::Waiting, next, concept, precedence, until });
    look_again(state, task, until);
}

fn look_again(state: &mut State, task: &mut Task, until: Time) {
    (task.ticket, task.after_end) = (0, None);
    task.due = state.clock.after(INTERVAL).min(until.max(state.clock.now()));
    state.clock.wake_at(task.due);
}

/// The line in `slot`, or the quiet after it, is about to be cut off.
#[inline(never)]
pub(super) fn line_stopped(state: &mut State, slot: u32, reason: StopReason) {
    use StopReason::{AudioFailed, SpeakerGone, Unmounted};
    let may_return = !matches!(reason, SpeakerGone | AudioFailed | Unmounted);
    let Some(line) = state.playback.get(slot).filter(|_| may_return) else { return };
    let (ticket, has_ended) = (line.utterance.ticket, line.cue_kind().is_none());
    let next = |task: &Task| match task.job {
        Job::Kept(kept) if !has_ended => Some(kept.next),
        Job::Beat(ActiveBeat { rule, line, passed, phase: BeatPhase::Playing, .. }) => {
            let line = line.saturating_add(has_ended.into());
            Talk::position(&task.facts).map(|_| Next::Beat { rule, line, passed })
        }
        _ => None,
    };
    let Some(id) = state.agenda.find_issued(ticket, &|task| next(task).is_some()) else { return };
    let mut task = state.agenda.take(id);
    let is_bridge = matches!(task.job, Job::Kept(kept) if kept.phase != KeptPhase::Speaking);
    next(&task).into_iter().for_each(|next| hold(state, &mut task, next));
    state.agenda.put_back(id, task, true);
    // They are not lost: the line will issue them again.
    let is_followup = |task: &Task| matches!(task.job, Job::Followup { .. });
    while !(has_ended || is_bridge)
        && let Some(id) = state.agenda.find_issued(ticket, &is_followup)
    {
        state.agenda.remove(id);
    }
}

/// Whether a task is part of talk that keeps its place, and its criteria fail.
pub(crate) fn must_wait(state: &State, task: &Task) -> bool {
    let talk = state.mounts.keeps_places().then(|| Talk::among(&task.facts)).flatten();
    talk.zip(task.job.concept())
        .is_some_and(|(it, concept)| may_go_on(state, it, concept) == Some(false))
}

/// Holds a followup of such talk, unless it can be asked now. Says whether it has.
#[inline(never)]
pub(super) fn hold_followup(state: &mut State, task: &mut Task) -> bool {
    let (Job::Followup { asked, .. }, Some(_)) = (task.job, Talk::position(&task.facts)) else {
        return false;
    };
    // The talk has moved on, so a reply that cuts in does not bring the line back.
    let is_speaking = |task: &Task| matches!(task.job, Job::Kept(_));
    if let Some(id) = state.agenda.find_issued(task.ticket, &is_speaking) {
        state.agenda.remove(id);
    }
    let is_away = |it| match state.speakers.present(it).map(|it| state.playback.get(it.slot)) {
        Ok(line) => line.is_some_and(|it| it.is_unfinished() && it.utterance.ticket != task.ticket),
        Err(_) => true,
    };
    let is_busy = matches!(asked, Respondents::One(respondent) if is_away(respondent));
    let waits = !task.is_unfinished_round() && (is_busy || must_wait(state, task));
    if waits {
        hold(state, task, Next::Followup(asked));
    }
    waits
}

/// The talk will not be finished, so its first rule may open it again.
#[inline(never)]
pub(super) fn give_back_once(state: &mut State, talk: Talk) -> Option<()> {
    let (rule, opener) = (opening_rule(state, talk)?, state.speakers.get(talk.opener).ok());
    let keyed = opener.and_then(|opener| {
        let context = Context::without_event(state, opener, talk.rule);
        let Mark::Keyed { key, is_own, .. } = once_for_value(&context, rule)?.0 else {
            return None;
        };
        Some(state.keyed_mark((is_own.then_some(opener), key), talk.index, true).0)
    });
    let (rule, speaker) = (rule.id(), opener.map(|it| it.id));
    let own = speaker.map(|speaker| Mark::SpentFor { rule, speaker });
    [Some(Mark::Spent { rule }), own, keyed]
        .into_iter()
        .flatten()
        .for_each(|it| state.marks.forget(it));
    Some(())
}

/// The speaker in `slot` is leaving, with any talk whose place it has.
#[inline(never)]
pub(super) fn speaker_leaves(state: &mut State, slot: u32) {
    let speaker = state.speakers.at(slot).handle;
    for nth in 0.. {
        let Some(task) = state.agenda.involving(slot).nth(nth).map(|id| state.agenda.get(id))
        else {
            return;
        };
        if let Some(talk) = Talk::among(&task.facts).filter(|_| task.speaker == speaker) {
            give_back_once(state, talk);
        }
    }
}

/// Who is to speak when the talk goes on: for a followup, whoever issued it.
fn voice_of(state: &State, task: &Task, kept: &Kept) -> Option<Speaker> {
    if let Next::Followup(Respondents::One(respondent)) = kept.next {
        state.speakers.present(respondent).ok()?;
    }
    let Next::Beat { rule, line, .. } = kept.next else { return Some(task.speaker) };
    let line = state.mounts.beat_lines(state.mounts.resolve_rule(rule)?).nth(line as usize)?;
    let request = Request::new(task.speaker, kept.concept).with(&task.facts);
    Some(choose::beat_speaker(&Context::next(state, &request).ok()?, line)?.handle)
}

impl Engine {
    /// Looks at talk that waits. It bridges back if it can, and the next time goes on.
    #[inline(never)]
    pub(super) fn resume_talk(&mut self, task: &mut Task, kept: Kept) -> Result<bool, Refusal> {
        let Kept { phase, next, concept, precedence, until } = kept;
        let (state, Some(talk)) = (&mut self.state, Talk::among(&task.facts)) else {
            return Ok(false);
        };
        if phase == KeptPhase::Speaking {
            return Ok(false);
        }
        let voice = voice_of(state, task, &kept).and_then(|it| state.speakers.present(it).ok());
        let (Some(holds), Some(voice)) = (may_go_on(state, talk, concept), voice) else {
            let is_mounted = give_back_once(state, talk).is_some();
            let reason =
                if is_mounted { UnsaidReason::SpeakerGone } else { UnsaidReason::Unmounted };
            state.reporter().task(task, reason);
            return Ok(false);
        };
        if !holds || priority::noise_around(state, voice, concept, precedence.priority).is_some() {
            if state.clock.now() >= until {
                give_back_once(state, talk);
                self.report_lapse(concept);
                return Ok(false);
            }
            let phase = if holds { phase } else { KeptPhase::Waiting };
            task.job = Job::Kept(Kept { phase, ..kept });
            look_again(state, task, until);
            return Ok(true);
        }
        let (voice, slot) = (voice.handle, voice.slot);
        // Nobody should say "Where was I?" and then nothing.
        let has_more = match next {
            Next::Followup(asked) => {
                is_answered(state, &mut self.scratch, task.speaker, (asked, concept), &task.facts)
            }
            _ => true,
        };
        if phase == KeptPhase::Waiting && has_more && self.bridge(task, kept, voice)? {
            return Ok(true);
        }
        match next {
            Next::Followup(asked) => {
                task.job = Job::Followup { asked, concept, precedence };
                self.ask_followup(task).map(|()| false)
            }
            Next::Beat { rule, line, passed } => {
                let (rejoin, lapse) = terms(&self.state, task);
                let (phase, is_reaction) = (BeatPhase::Playing, false);
                let beat = ActiveBeat {
                    phase,
                    concept,
                    rule,
                    line,
                    passed,
                    precedence,
                    is_reaction,
                    rejoin,
                    lapse,
                };
                self.speak_line(task, beat, line)
            }
            Next::Line { .. } => self.speak_again(task, kept, slot).map(|()| false),
        }
    }

    /// Asks for the line that bridges back, and says whether one is spoken.
    fn bridge(&mut self, task: &mut Task, kept: Kept, voice: Speaker) -> Result<bool, Refusal> {
        let concept = terms(&self.state, task).0;
        let precedence = Precedence { guard: None, depth: 0, ..kept.precedence };
        // The bridge is no part of the talk, and so is not given its facts.
        let end = Talk::position(&task.facts).unwrap_or(0) + Talk::FACTS;
        task.facts[..end].rotate_right(Talk::FACTS);
        let request = Request::new(voice, concept).with(&task.facts[Talk::FACTS..]);
        let outcome = self.raise(&request, &Cause { precedence, ..Cause::default() });
        task.facts[..end].rotate_left(Talk::FACTS);
        let ticket = match outcome {
            Err(error) if self.state.cues.polling_cures(&error) => return Err(error),
            Ok(Outcome::Spoken(ticket)) => ticket,
            _ => return Ok(false),
        };
        task.job = Job::Kept(Kept { phase: KeptPhase::Rejoining, ..kept });
        look_again(&mut self.state, task, kept.until);
        if self.state.playback.find(ticket).is_ok_and(|(_, line)| line.is_unfinished()) {
            (task.ticket, task.after_end, task.due) = (ticket.to_bits(), Some(0), NEVER);
        }
        Ok(true)
    }

    fn speak_again(&mut self, task: &Task, kept: Kept, slot: u32) -> Result<(), Refusal> {
        let Self { state, plan, .. } = self;
        let Next::Line { rule, line, .. } = kept.next else { return Ok(()) };
        let (mounts, voice) = (&state.mounts, state.speakers.at(slot));
        let Some((rule, line)) = mounts.resolve_rule(rule).zip(mounts.resolve_line(line)) else {
            state.reporter().task(task, UnsaidReason::Unmounted);
            return Ok(());
        };
        let context =
            Context::next(state, &Request::new(task.speaker, kept.concept).with(&task.facts))?;
        let (rule, pick) = (Rule::new(mounts, rule), Pick::of_line(Line::new(mounts, line)));
        plan.clear();
        let planned = plan.add_again(&context, &Answer { rule, pick, voice }, kept);
        if let Err(error) = planned.and_then(|()| plan.check_with_line(state, slot)) {
            if !state.cues.polling_cures(&error) {
                state.reporter().task(task, UnsaidReason::of(&error));
            }
            return Err(error);
        }
        let voices = budget::admit_next(state, voice, kept.concept, kept.precedence.priority);
        voices.into_iter().flatten().for_each(|stolen| steal_voices(state, &stolen));
        commit(state, plan, slot, None);
        Ok(())
    }
}
