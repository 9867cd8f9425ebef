//! Who said what, when: shown as it happens, and kept for `expect`.

use super::{Session, host::Asked};
use crate::facts::text_of;
use crate::failure::Result;
use crate::output::{clock, seconds};
use sayso::{Cue, CueKind, Outcome, Payload, StopReason, Time};
use serde_json::{Value, json};
use std::collections::HashMap;

/// A line that has started.
pub struct Spoken {
    pub time: Time,
    pub speaker: String,
    pub rule: String,
    pub line: String,
    pub rule_id: u64,
    pub line_id: u64,
    pub text: String,
    /// Who heard it, and what each calls the speaker.
    pub listeners: Vec<(String, String)>,
    pub stop: Option<StopReason>,
}

#[derive(Default)]
pub struct Transcript {
    lines: Vec<Spoken>,
    /// How many lines `expect` has dealt with.
    checked: usize,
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

    pub fn lines(&self) -> &[Spoken] {
        &self.lines
    }

    pub fn next_unchecked(&self) -> Option<&Spoken> {
        self.lines.get(self.checked)
    }

    pub fn check_off(&mut self, count: usize) {
        self.checked = self.checked.saturating_add(count).min(self.lines.len());
    }
}

/// One entry of the transcript.
struct News {
    time: Time,
    json: Value,
    /// `None` for what only programs want to know.
    text: Option<String>,
}

pub fn outcome_code(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Spoken(_) => "spoken",
        Outcome::Waiting => "waiting",
        Outcome::Dropped => "dropped",
        _ => "silence",
    }
}

/// A line's text on one line or, if it has none, its id.
pub fn said(id: &str, text: &str) -> String {
    if text.trim().is_empty() { format!("<{id}>") } else { text.replace('\n', " / ") }
}

fn stop_code(reason: StopReason) -> &'static str {
    match reason {
        StopReason::Ended => "ended",
        StopReason::Replaced => "replaced",
        StopReason::SpeakerGone => "speaker-gone",
        StopReason::CutByGame => "cut-by-game",
        StopReason::AudioFailed => "audio-failed",
        _ => "interrupted",
    }
}

impl Session {
    /// Adds an entry at the present time.
    pub(super) fn tell(&mut self, json: Value, text: &str) -> Result {
        self.show(News { time: self.runtime.now(), json, text: Some(text.into()) })
    }

    fn show(&mut self, News { time, mut json, text }: News) -> Result {
        if self.out.is_json() {
            json["time"] = seconds(time).into();
            return self.out.json(&json);
        }
        text.map_or(Ok(()), |text| self.out.line(format_args!("{}  {text}", clock(time))))
    }

    /// Shows all that has happened since the last call, and returns how many cues that was.
    pub(super) fn show_news(&mut self) -> Result<usize> {
        let mut news = Vec::new();
        while self.runtime.poll().is_some() {
            news.extend(self.take_cue());
        }
        let (cues, first) = (news.len(), self.transcript.moments_shown);
        let moments = self.game.lock().moments[first..].to_vec();
        self.transcript.moments_shown += moments.len();
        news.extend((first..).zip(&moments).filter_map(|(at, asked)| self.unspoken(at, asked)));
        news.sort_by_key(|news| news.time);
        news.into_iter().try_for_each(|news| self.show(news))?;

        let notices = std::mem::take(&mut self.game.lock().notices);
        for notice in notices {
            self.tell(json!({"type": "notice", "message": notice}), &format!("({notice})"))?;
        }
        Ok(cues)
    }

    fn unspoken(&self, position: usize, asked: &Asked) -> Option<News> {
        let speaker = self.label_of(asked.speaker_id, asked.speaker);
        let concept = self.word_name(asked.concept);
        let text = match asked.outcome {
            Outcome::Spoken(_) => return None,
            Outcome::Waiting => format!("({speaker} waits to answer {concept})"),
            Outcome::Dropped => format!("({speaker} drops {concept}, as someone is talking)"),
            _ if self.transcript.requested == Some(position) => {
                format!("({speaker} has no answer to {concept})")
            }
            // The one who was asked may stand for everyone in earshot.
            _ => format!("(no answer to {concept})"),
        };
        let (kind, moment) = (outcome_code(asked.outcome), position + 1);
        let json = json!({"type": kind, "speaker": speaker, "concept": concept, "moment": moment});
        Some(News { time: asked.time, json, text: Some(text) })
    }

    fn take_cue(&mut self) -> Option<News> {
        let cue = self.runtime.last_cue()?;
        let (spoken, ticket, kind) = (self.spoken(cue), cue.ticket().to_bits(), cue.kind());
        let Spoken { time, speaker, rule, line, text, .. } = &spoken;
        let (id, concept) = (cue.speaker_id(), self.word_name(cue.concept()));
        let mut news = News {
            time: *time,
            json: crate::json::chosen(*time, (speaker, id), concept, rule, (line, text)),
            text: None,
        };
        if kind == CueKind::Started {
            self.describe_line(cue, &spoken, &mut news);
            let remarks = self.unissued_followups(&spoken);
            self.game.lock().notices.extend(remarks);
            self.transcript.by_ticket.insert(ticket, self.transcript.len());
            self.transcript.lines.push(spoken);
        } else if let CueKind::Stopped(reason) = kind {
            news.json["type"] = "stopped".into();
            news.json["reason"] = stop_code(reason).into();
            news.text = match reason {
                StopReason::Ended => None,
                StopReason::AudioFailed => Some(format!("({speaker}'s audio fails)")),
                _ => Some(format!("({speaker} is cut off)")),
            };
            if let Some(&position) = self.transcript.by_ticket.get(&ticket) {
                self.transcript.lines[position].stop = Some(reason);
            }
        }
        Some(news)
    }

    fn spoken(&self, cue: Cue<'_>) -> Spoken {
        let listeners = cue.listeners().map(|listener| {
            (self.label_of(listener.speaker_id, listener.speaker).into(), listener.knows_as.into())
        });
        Spoken {
            time: cue.time(),
            speaker: self.label_of(cue.speaker_id(), cue.speaker()).into(),
            rule: cue.rule().map_or("", |rule| rule.name()).into(),
            line: cue.line().map_or("", |line| line.name()).into(),
            rule_id: cue.rule_id(),
            line_id: cue.line_id(),
            text: cue.text().into(),
            listeners: listeners.collect(),
            stop: None,
        }
    }

    fn describe_line(&self, cue: Cue<'_>, spoken: &Spoken, news: &mut News) {
        let fields = cue.payload().map(|(name, field)| match field {
            Payload::Text(text) => (name, text.to_owned()),
            Payload::Value(value) => (name, text_of(&self.runtime, value)),
            _ => (name, String::new()),
        });
        let fields: Vec<_> = fields.collect();
        let listener = |(name, knows_as): &_| json!({"speaker": name, "knows_as": knows_as});
        news.json["type"] = "line".into();
        news.json["payload"] = fields.iter().cloned().collect();
        news.json["listeners"] = spoken.listeners.iter().map(listener).collect();

        let Spoken { speaker, rule, line, text, .. } = spoken;
        let said = said(line, text);
        let mut source = rule.clone();
        if self.settings.details {
            source.extend([" ", line]);
            source.extend(fields.iter().map(|(name, value)| format!(" {name}={value}")));
        }
        news.text = Some(format!("{speaker}{}: {said}  [{source}]", self.audience(cue, spoken)));
    }

    /// Who hears a line, unless everyone does and knows the speaker by name.
    fn audience(&self, cue: Cue<'_>, spoken: &Spoken) -> String {
        let name = self.word_name(cue.speaker().name());
        let is_other =
            |&&other: &&_| other != cue.speaker() && self.runtime.is_parked(other) == Ok(false);
        let others = self.runtime.speakers().iter().filter(is_other).count();
        let by_name = |knows_as: &str| knows_as.eq_ignore_ascii_case(name);
        let listeners = &spoken.listeners;
        if listeners.len() >= others && listeners.iter().all(|(_, knows_as)| by_name(knows_as)) {
            return String::new();
        }
        format!(" (to {})", list_listeners(listeners, |knows_as| !by_name(knows_as)))
    }
}

/// `bram as "a man", ilse`, as `expect` takes it.
pub fn list_listeners(listeners: &[(String, String)], shows_name: impl Fn(&str) -> bool) -> String {
    let one = |(listener, knows_as): &(String, String)| match shows_name(knows_as) {
        true => format!("{listener} as \"{knows_as}\""),
        false => listener.clone(),
    };
    let names: Vec<_> = listeners.iter().map(one).collect();
    if names.is_empty() { "nobody".into() } else { names.join(", ") }
}
