//! What `play`, `replay` and the inspector share about group behaviours.

use crate::event::{Map, Seconds, Track};
use sayso::{ReplayStep, Runtime};
use sayso_agents::stage::{Cue, CueKind, Field, LoggedCue, format::Book};

pub(crate) fn are_mounted(runtime: &Runtime) -> bool {
    runtime.mounts().any(|(_, database)| database.container().section(Book::TAG).is_some())
}

/// `speaker` names one by its lasting id.
pub(crate) fn describe(cue: Cue<'_>, speaker: impl Fn(u64) -> String) -> Track {
    let (change, is_over) = match cue.kind() {
        CueKind::PerformanceBegan => ("performance-began", false),
        CueKind::PerformanceEnded => ("performance-ended", true),
        CueKind::BehaviourBegan => ("behaviour-began", false),
        CueKind::BehaviourEnded => ("behaviour-ended", true),
        CueKind::ActionStarted => ("action-started", false),
        CueKind::ActionEnded => ("action-ended", true),
        _ => ("event-ignored", true),
    };
    let some = |name: &str| (!name.is_empty()).then(|| name.to_owned());
    let text = |field| match field {
        Field::Text(text) => text.to_owned(),
        Field::Number(number) => number.to_string(),
        Field::Speaker(Some(id)) => speaker(id),
        _ => String::new(),
    };
    Track {
        time: Seconds(cue.time()),
        change,
        performance: cue.performance().to_bits(),
        strategy: cue.strategy().into(),
        block: some(cue.block()),
        behaviour: some(cue.behaviour()),
        role: some(cue.role()),
        action: cue.action().map(|it| it.keyword()),
        name: some(cue.name()),
        ticket: cue.ticket().map(|it| it.to_bits()),
        offset: Seconds(cue.offset()),
        blends: cue.blends(),
        payload: Map(cue.payload().map(|(name, field)| (name.into(), text(field))).collect()),
        reason: is_over.then(|| cue.reason().code()),
    }
}

/// The stage's cues in one call of a log. `runtime` is as that call left it.
pub(crate) fn logged<'a>(
    step: &'a ReplayStep,
    runtime: &'a Runtime,
) -> impl Iterator<Item = Track> + 'a {
    let name = |id| {
        let name = runtime.find_speaker(id).and_then(|it| runtime.word_name(it.name()));
        name.map_or_else(|| id.to_string(), str::to_owned)
    };
    step.sections.iter().filter_map(LoggedCue::read).map(move |it| describe(it.cue(), name))
}
