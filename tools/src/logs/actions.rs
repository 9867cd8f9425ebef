//! The action stack's transitions in a log.

use crate::event::{Event, Seconds};
use sayso::{LoggedSection, Runtime};
use sayso_agents::actions::{Change, LogReader};

/// The transitions among one call's `sections`.
pub fn transitions(
    sections: &[LoggedSection],
    runtime: &Runtime,
) -> Result<Vec<Event>, sayso::Error> {
    let (mut reader, mut events) = (LogReader::default(), Vec::new());
    for section in sections.iter().filter(|it| !it.is_state) {
        let Some((speaker_id, it)) = reader.read(section)? else { continue };
        let name = runtime.find_speaker(speaker_id).and_then(|it| runtime.word_name(it.name()));
        events.push(Event::Transition {
            time: Seconds(it.time),
            speaker: name.unwrap_or_default().into(),
            speaker_id,
            behaviour: it.behaviour.to_string(),
            change: match it.change {
                Change::Begin => "begin",
                Change::ChangeTo => "change-to",
                Change::SuspendFor => "suspend-for",
                Change::Done => "done",
                _ => "stopped",
            },
            action: it.action.to_string(),
            next: (!it.next.is_empty()).then(|| it.next.to_string()),
            reason: it.reason.to_string(),
            text: it.to_string(),
        });
    }
    Ok(events)
}
