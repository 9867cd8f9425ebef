//! What a log's game said, and what edited rules would say instead.

use super::{Ending, Log, actions, diff};
use crate::event::{Chosen, Event, Seconds};
use crate::{Failure, Result, Sink};
use sayso::{Cue, CueKind, Runtime, SpokenLine};
use std::collections::{HashMap, VecDeque};

impl Log<'_> {
    /// Gives what was said or, if the rules have been edited, what would differ.
    pub fn compare(&self, deny_changes: bool, sink: &mut dyn Sink) -> Result {
        let (mut recorded, mut replayed) = (Lines::default(), Lines::default());
        let mut transcript = Transcript::default();
        let ending = self.transcribe(&mut transcript, &mut recorded, &mut replayed);
        // What came before any damage is still worth seeing.
        if ending.as_ref().map_or(true, |ending| ending.edited.is_empty()) {
            transcript.events.into_iter().try_for_each(|event| sink.emit(event))?;
        }
        let Ending { calls, time, was_cut_short: cut_short, edited } = ending?;
        let found = diff::differences(&recorded.spoken, &replayed.spoken);
        let (lines, differences, is_edited) =
            (recorded.spoken.len(), found.len(), !edited.is_empty());
        let summary = Event::Replayed { calls, time, lines, differences, edited, cut_short };
        let events = found.iter().map(|it| Event::Difference {
            was: it.was.map(|at| recorded.named[at].clone().into()),
            now: it.now.map(|at| replayed.named[at].clone().into()),
        });
        // The verdict stands even if the sink fails.
        let shown = events.chain([summary]).try_for_each(|event| sink.emit(event));
        match differences {
            1.. if !is_edited => Err(Failure::at(
                self.path,
                "it does not replay exactly, though the rules are the same",
            )),
            1.. if deny_changes => Err(Failure::Reported),
            _ => shown,
        }
    }

    fn transcribe(
        &self,
        transcript: &mut Transcript,
        recorded: &mut Lines,
        replayed: &mut Lines,
    ) -> Result<Ending> {
        self.drive(&mut self.open(&|_| ())?, false, |replay| {
            let loads = replay.loads();
            let step = replay.step_with(&mut |cue| transcript.add_cue(cue));
            let Some(step) = step.map_err(|it| self.failure(it))? else { return Ok(false) };
            let runtime = replay.runtime();
            // The first is the state in which the log begins.
            if replay.loads() > loads.max(1) {
                transcript.add_load(runtime);
            }
            transcript.events.extend(crate::tracks::logged(&step, runtime).map(Event::from));
            let known = recorded.named.len();
            recorded.extend(step.recorded, runtime);
            let lines = recorded.spoken[known..].iter().zip(&recorded.named[known..]);
            lines.for_each(|(line, named)| transcript.add_line(line, named));
            let transitions = actions::transitions(&step.sections, runtime);
            transcript.events.extend(transitions.map_err(|it| self.failure(it))?);
            replayed.extend(step.replayed, runtime);
            Ok(true)
        })
    }
}

#[derive(Default)]
struct Transcript {
    events: Vec<Event>,
    /// By speaker and line, the positions of those with placeholders that have not stopped. Only
    /// their cues have the values.
    open: HashMap<(u64, u64), VecDeque<usize>>,
}

impl Transcript {
    fn add_line(&mut self, line: &SpokenLine, named: &Chosen) {
        if named.text.contains('{') {
            let open = self.open.entry((line.speaker_id, line.line_id)).or_default();
            open.push_back(self.events.len());
        }
        self.events.push(Event::Logged(named.clone()));
    }

    fn add_cue(&mut self, cue: Cue<'_>) {
        let Some(open) = self.open.get_mut(&(cue.speaker_id(), cue.line_id())) else { return };
        let has_stopped = matches!(cue.kind(), CueKind::Stopped(_));
        let position = if has_stopped { open.pop_front() } else { open.front().copied() };
        if let Some(Event::Logged(line)) = position.map(|it| &mut self.events[it]) {
            line.text = cue.filled_text().to_string();
        }
    }

    fn add_load(&mut self, runtime: &Runtime) {
        self.open.clear();
        self.events.push(Event::Restored { time: Seconds(runtime.now()) });
    }
}

/// Lines, and the same with the names that only the runtime of their moment could give.
#[derive(Default)]
struct Lines {
    spoken: Vec<SpokenLine>,
    named: Vec<Chosen>,
}

impl Lines {
    fn extend(&mut self, lines: Vec<SpokenLine>, runtime: &Runtime) {
        self.named.extend(lines.iter().map(|line| Chosen {
            time: Seconds(line.time),
            speaker: runtime.word_name(line.speaker_name).unwrap_or_default().into(),
            speaker_id: line.speaker_id,
            concept: runtime.word_name(line.concept).unwrap_or_default().into(),
            rule: line.rule.clone(),
            line: line.line.clone(),
            text: runtime.find_line(line.line_id).map_or("", |line| line.text()).into(),
        }));
        self.spoken.extend(lines);
    }
}
