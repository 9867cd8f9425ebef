//! Why something was said, or was not. An earlier moment is reached by replaying the session's log.

use crate::event::{Event, Seconds, outcome_code};
use crate::play::{Session, command::Occasion};
use crate::why::{self, Question};
use crate::{Failure, Result};
use sayso::{Replay, Request, why::Why};

impl Session {
    pub(super) fn list_moments(&mut self) {
        let moments = self.game.lock().moments.clone();
        for (moment, it) in (1..).zip(moments) {
            self.events.push(Event::Moment {
                moment,
                time: Seconds(it.time),
                speaker: self.label_of(it.speaker_id, it.speaker).into(),
                concept: self.word_name(it.concept).into(),
                outcome: outcome_code(it.outcome),
            });
        }
    }

    pub(super) fn explain(&mut self, rule: Option<&str>, query: &Occasion) -> Result {
        let question = Question::new(rule, why::MISSES, self.databases())?;
        let answer = match (query, rule) {
            (Occasion::Preview(request), _) => {
                let (speaker, concept, facts) = self.request(request)?;
                self.check_concept(concept);
                Some(
                    question
                        .ask(&self.runtime.moment(&Request::new(speaker, concept).with(&facts))?),
                )
            }
            (Occasion::Numbered(number), _) => self.look_back(Some(*number), question)?,
            (Occasion::Last, None) => self.look_back(None, question)?,
            (Occasion::Last, Some(name)) => {
                Why::of_log(&self.log(), self.databases(), name)?.map(|why| Event::Why(why.into()))
            }
        };
        let answer = answer.ok_or_else(|| Failure::new("that moment could not be replayed"))?;
        why::emit(answer, self.runtime.now(), &mut self.events)
    }

    /// Answers `question` for the moment with this `number`, or else the last.
    fn look_back(&self, number: Option<usize>, question: Question) -> Result<Option<Event>> {
        let count = self.game.lock().moments.len();
        let wanted = match number.unwrap_or(count) {
            _ if count == 0 => return Err(Failure::new("nothing has been asked yet; try \"say\"")),
            wanted if (1..=count).contains(&wanted) => wanted,
            _ => return Err(Failure::new(format_args!("the moments so far are 1 to {count}"))),
        };
        let log = self.log();
        let mut replay = Replay::open(&log, self.databases().into())?;
        let answers = replay.observe(move |it, made| (made?.0 == wanted).then(|| question.ask(it)));
        while replay.step()?.is_some() {}
        Ok(answers.try_recv().ok())
    }
}
