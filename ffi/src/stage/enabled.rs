//! Reaching a runtime's stage, which is borrowed along with the runtime, and describing it to C.

use super::{
    SAYSO_STAGE_REASON_COMPLETE, SAYSO_STAGE_REASON_HELD, sayso_stage_config, sayso_stage_cue,
};
use crate::guard::Outcome;
use crate::libraries::{read_with, write_with};
use crate::status::Fault;
use crate::strings::stage as strings;
use crate::{sayso_buffer, sayso_field, sayso_runtime, sayso_speaker, sayso_status};
use core::fmt::Display;
use sayso::{Error, Runtime, Speaker, Value};
use sayso_agents::stage::{self, Config, Cue, Field, Stage, format::MAX_ROLES};
pub(super) use sayso_agents::stage::{ActionTicket, Performance};

pub(super) unsafe fn write_stage(
    runtime: *mut sayso_runtime,
    body: impl FnOnce(&mut Stage, &mut Runtime) -> Outcome,
) -> sayso_status {
    write_with(runtime, |runtime, it| body(it.stage.get_mut()?, runtime))
}

pub(super) unsafe fn read_stage(
    runtime: *const sayso_runtime,
    body: impl FnOnce(&Stage, &Runtime) -> Outcome,
) -> sayso_status {
    read_with(runtime, |runtime, it| body(it.stage.get()?, runtime))
}

pub(super) fn new_stage(runtime: &mut Runtime, given: sayso_stage_config) -> Outcome<Stage> {
    let mut config = Config::default();
    (config.performances, config.cues) = (given.performances, given.cues);
    Ok(Stage::new(runtime, config)?)
}

pub(super) fn start(
    stage: &mut Stage,
    runtime: &mut Runtime,
    strategy: &str,
    cast: &[sayso_speaker],
) -> Outcome<Performance> {
    let speakers: [_; MAX_ROLES] =
        core::array::from_fn(|at| Speaker::from_bits(cast.get(at).copied().unwrap_or(0)));
    let cast = speakers.get(..cast.len()).ok_or(Fault::invalid("no strategy has so many roles"))?;
    Ok(stage.start(runtime, strategy, cast)?)
}

pub(super) fn outcome_code(outcome: stage::Outcome) -> u32 {
    match outcome {
        stage::Outcome::Ignored(reason) => reason as u32,
        stage::Outcome::Held => SAYSO_STAGE_REASON_HELD,
        _ => SAYSO_STAGE_REASON_COMPLETE,
    }
}

pub(super) fn describe(cue: Cue<'_>, runtime: &Runtime) -> sayso_stage_cue {
    let [strategy, block, behaviour, role, name] = strings::names(cue);
    sayso_stage_cue {
        size: 0,
        kind: cue.kind() as u32,
        reason: cue.reason() as u32,
        time: cue.time(),
        performance: cue.performance().to_bits(),
        ticket: cue.ticket().map_or(0, ActionTicket::to_bits),
        speaker: cue
            .speaker_id()
            .and_then(|id| runtime.find_speaker(id))
            .map_or(0, Speaker::to_bits),
        speaker_id: cue.speaker_id().unwrap_or(0),
        offset: cue.offset(),
        strategy,
        block,
        behaviour,
        role,
        name,
        action: cue.action().map_or(0, |kind| kind as u32 + 1),
        blends: cue.blends().into(),
    }
}

/// The stage's own record of a cue that it gave out.
pub(super) fn recall(stage: &Stage, cue: sayso_stage_cue) -> Outcome<Cue<'_>> {
    let mut known =
        stage.last_cue().into_iter().chain(stage.running(Performance::from_bits(cue.performance)));
    Ok(known
        .find(|it| it.ticket().map(ActionTicket::to_bits) == Some(cue.ticket))
        .ok_or(Error::StaleTicket)?)
}

pub(super) fn describe_field(field: (&str, Field<'_>), runtime: &Runtime) -> sayso_field {
    let value = match field.1 {
        Field::Number(number) => number.into(),
        Field::Speaker(Some(id)) => runtime.find_speaker(id).map_or(Value::MISSING, Value::from),
        _ => Value::MISSING,
    };
    let (name, text) = strings::field(field);
    sayso_field { name, text, value: bytemuck::cast(value) }
}

pub(super) fn explain(
    stage: &Stage,
    runtime: &Runtime,
    performance: Performance,
) -> Outcome<sayso_buffer> {
    let report = stage.explain(runtime, performance)?;
    let choices = stage.choices().iter().filter(|it| it.performance == performance);
    sayso_buffer::of_lines(
        [&report as &dyn Display].into_iter().chain(choices.map(|it| it as &dyn Display)),
    )
}

#[cfg(test)]
mod tests {
    use crate::*;
    use sayso_agents::stage::{ActionKind, CueKind, Reason};

    #[test]
    fn the_constants_have_the_numbers_of_their_variants() {
        use {ActionKind::*, CueKind::*, Reason::*};
        let kinds = [
            PerformanceBegan,
            PerformanceEnded,
            BehaviourBegan,
            BehaviourEnded,
            ActionStarted,
            ActionEnded,
            EventIgnored,
        ];
        assert!(
            kinds
                .map(|it| it as u32)
                .into_iter()
                .eq(SAYSO_STAGE_CUE_PERFORMANCE_BEGAN..=SAYSO_STAGE_CUE_EVENT_IGNORED)
        );
        assert!(
            [Do, Play, Say, Wait, Remember]
                .map(|it| it as u32 + 1)
                .into_iter()
                .eq(SAYSO_STAGE_ACTION_DO..=SAYSO_STAGE_ACTION_REMEMBER)
        );
        let reasons = [
            Complete, Halted, Gone, Stopped, Outro, Unmounted, Silent, LockedOut, TooDeep, Busy,
            NoBranch,
        ];
        assert!(
            reasons
                .map(|it| it as u32)
                .into_iter()
                .eq(SAYSO_STAGE_REASON_COMPLETE..SAYSO_STAGE_REASON_HELD)
        );
    }
}
