//! Who said what, when: made into events as it happens, and kept for `expect`.

use super::{Session, flow::STEPS_FOR_A_LINE, host::Traced};
use crate::event::{Chosen, Event, Listener, Map, Seconds, Unspoken};
use crate::facts::text_of;
use sayso::{Cue, CueKind, Outcome, Payload, StopReason, Time, language::Subject};
use std::collections::HashMap;

/// A line that has started.
pub struct Spoken {
    pub chosen: Chosen,
    /// Its text as it was shown, which may be translated.
    subtitle: String,
    pub listeners: Vec<Listener>,
    pub stop: Option<StopReason>,
    /// When it started, by a clock that no load turns back.
    pub waited: Time,
}

#[derive(Default)]
pub struct Transcript {
    lines: Vec<Spoken>,
    /// How many lines `expect` has dealt with.
    checked: usize,
    /// How many came before the latest `reset`.
    forgotten: usize,
    /// The position of each line, by ticket.
    by_ticket: HashMap<u64, usize>,
    moments_shown: usize,
    /// The moment that `say` has just made.
    pub requested: Option<usize>,
}

impl Transcript {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn next_unchecked(&self) -> Option<&Spoken> {
        self.lines.get(self.checked)
    }

    pub fn since_reset(&self) -> &[Spoken] {
        &self.lines[self.forgotten..]
    }

    pub fn start_afresh(&mut self) {
        (self.checked, self.forgotten) = (self.lines.len(), self.lines.len());
    }

    pub fn check_off(&mut self, count: usize) {
        self.checked = self.checked.saturating_add(count).min(self.lines.len());
    }
}

fn stop_code(reason: StopReason) -> &'static str {
    match reason {
        StopReason::Ended => "ended",
        StopReason::Replaced => "replaced",
        StopReason::SpeakerGone => "speaker-gone",
        StopReason::CutByGame => "cut-by-game",
        StopReason::AudioFailed => "audio-failed",
        StopReason::Unmounted => "unmounted",
        StopReason::VoiceStolen => "voice-stolen",
        _ => "interrupted",
    }
}

/// Remarks on the placeholders of a `fill` line that were filled with nothing.
fn blanks(
    cue: Cue<'_>,
    Chosen { line, text: filled, .. }: &Chosen,
) -> impl Iterator<Item = String> {
    cue.payload().filter_map(move |(name, field)| {
        let placeholder = format!("{{{name}}}");
        let is_blank = matches!(field, Payload::Value(it) if it.is_missing())
            && cue.text().contains(&placeholder)
            && !filled.contains(&placeholder);
        is_blank.then(|| format!("the line \"{line}\" has no value for {placeholder}"))
    })
}

impl Session {
    /// Makes events of all that has happened since the last call. Returns how many cues that was.
    pub(super) fn collect_news(&mut self) -> usize {
        let mut news = Vec::new();
        while self.runtime.poll().is_some() {
            news.extend(self.take_cue());
            self.time_words();
            self.time_translation();
        }
        let (cues, first) = (news.len(), self.transcript.moments_shown);
        let moments = self.game.lock().moments[first..].to_vec();
        self.transcript.moments_shown += moments.len();
        news.extend((first..).zip(&moments).filter_map(|(at, it)| self.unspoken(at, it)));
        news.sort_by_key(|&(time, _)| time);
        self.events.extend(news.into_iter().map(|(_, event)| event));

        let (notices, time) = (std::mem::take(&mut self.game.lock().notices), self.now());
        self.events.extend(notices.into_iter().map(|message| Event::Notice { message, time }));
        cues
    }

    fn unspoken(&self, position: usize, traced: &Traced) -> Option<(Time, Event)> {
        let event = match traced.outcome {
            Outcome::Spoken(_) => return None,
            Outcome::Waiting => Event::Waiting,
            Outcome::Dropped => Event::Dropped,
            _ => Event::Silence,
        };
        let unspoken = Unspoken {
            speaker: self.label_of(traced.speaker_id, traced.speaker).into(),
            concept: self.word_name(traced.concept).into(),
            moment: position + 1,
            time: Seconds(traced.time),
            was_requested: self.transcript.requested == Some(position),
            voice_limit: traced.voice_limit.clone(),
        };
        Some((traced.time, event(unspoken)))
    }

    fn take_cue(&mut self) -> Option<(Time, Event)> {
        let cue = self.runtime.last_cue()?;
        let mut chosen = Chosen {
            time: Seconds(cue.time()),
            speaker: self.label_of(cue.speaker_id(), cue.speaker()).into(),
            speaker_id: cue.speaker_id(),
            concept: self.word_name(cue.concept()).into(),
            rule: cue.rule().map_or("", |rule| rule.name()).into(),
            line: cue.line().map_or("", |line| line.name()).into(),
            text: self.subtitle(cue),
        };
        let event = match cue.kind() {
            CueKind::Started => {
                let mut listeners = Vec::from_iter(cue.listeners().map(|it| Listener {
                    speaker: self.label_of(it.speaker_id, it.speaker).into(),
                    knows_as: it.knows_as.into(),
                }));
                let remarks = sayso::why::unasked_followups(&self.runtime, cue);
                let original = Chosen { text: cue.filled_text().to_string(), ..chosen.clone() };
                self.game.lock().notices.extend(remarks.into_iter().chain(blanks(cue, &original)));
                let spoken = Spoken {
                    chosen: original,
                    subtitle: chosen.text.clone(),
                    listeners: listeners.clone(),
                    stop: None,
                    waited: self
                        .waited
                        .saturating_sub(self.runtime.now().saturating_sub(cue.time())),
                };
                self.control.steps += STEPS_FOR_A_LINE;
                self.transcript.by_ticket.insert(cue.ticket().to_bits(), self.transcript.len());
                self.transcript.lines.push(spoken);
                for Listener { knows_as, .. } in &mut listeners {
                    *knows_as = self.translated(Subject::Name(knows_as), knows_as);
                }
                let (payload, audience) =
                    (self.payload(cue.payload()), self.audience(cue, &listeners));
                Event::Line { chosen, payload, listeners, audience }
            }
            CueKind::Stopped(reason) => {
                if let Some(&position) = self.transcript.by_ticket.get(&cue.ticket().to_bits()) {
                    self.transcript.lines[position].stop = Some(reason);
                    chosen.text.clone_from(&self.transcript.lines[position].subtitle);
                }
                Event::Stopped { chosen, reason: stop_code(reason) }
            }
            _ => Event::Chosen(chosen),
        };
        Some((cue.time(), event))
    }

    pub(super) fn payload<'a>(
        &self,
        fields: impl Iterator<Item = (&'a str, Payload<'a>)>,
    ) -> Map<String> {
        let text = |field| match field {
            Payload::Text(text) => text.to_owned(),
            Payload::Value(value) => text_of(&self.runtime, value),
            _ => String::new(),
        };
        Map(fields.map(|(name, field)| (name.into(), text(field))).collect())
    }

    /// Who hears a line, unless everyone does and knows the speaker by name.
    fn audience(&self, cue: Cue<'_>, listeners: &[Listener]) -> Option<String> {
        let name = self.word_name(cue.speaker().name());
        let is_other =
            |&&other: &&_| other != cue.speaker() && self.runtime.is_parked(other) == Ok(false);
        let others = self.runtime.speakers().iter().filter(is_other).count();
        let is_alias = |knows_as: &str| !knows_as.eq_ignore_ascii_case(name);
        let is_notable =
            listeners.len() < others || listeners.iter().any(|it| is_alias(&it.knows_as));
        is_notable.then(|| list_listeners(listeners, is_alias))
    }
}

/// `bram as "a man", ilse`, as `expect` takes it.
pub fn list_listeners(listeners: &[Listener], shows_name: impl Fn(&str) -> bool) -> String {
    let one = |Listener { speaker, knows_as }: &Listener| match shows_name(knows_as) {
        true => format!("{speaker} as \"{knows_as}\""),
        false => speaker.clone(),
    };
    let names: Vec<_> = listeners.iter().map(one).collect();
    if names.is_empty() { "nobody".into() } else { names.join(", ") }
}
