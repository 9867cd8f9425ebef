//! Why something was said, or was not.

use super::Command;
use crate::explain::{self, Finding, Question};
use crate::failure::{Failure, Result};
use crate::logs;
use crate::play::{Session, transcript::outcome_code, words::Words};
use sayso::Request;
use std::collections::{BTreeSet, HashMap};

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    Command("moments", "Numbers every query so far, followups included", moments),
    Command("explain [MOMENT]", "Explains the last query, or the one with that number", explain),
    Command("explain SPEAKER CONCEPT [KEY=VALUE...]", "Explains what \"say\" would do, and changes nothing", explain),
    Command("why RULE [MOMENT]", "Says how a rule fared when its concept was last raised", why),
    Command("why RULE SPEAKER CONCEPT [KEY=VALUE...]", "Says how it would fare", why),
];

fn moments(session: &mut Session, words: &mut Words<'_>) -> Result {
    words.finish()?;
    let moments = session.game.lock().moments.clone();
    (1..).zip(moments).try_for_each(|(number, asked)| {
        let speaker = session.label_of(asked.speaker_id, asked.speaker);
        let (concept, outcome) = (session.word_name(asked.concept), outcome_code(asked.outcome));
        let (object, text) = explain::moment_entry(number, asked.time, speaker, concept, outcome);
        session.out.either(object, text)
    })
}

fn explain(session: &mut Session, words: &mut Words<'_>) -> Result {
    answer(session, words, Question::Everything(explain::MISSES))
}

fn why(session: &mut Session, words: &mut Words<'_>) -> Result {
    let rule = words.word("a rule")?;
    answer(session, words, Question::new(Some(rule), 0, &session.databases())?)
}

fn answer(session: &mut Session, words: &mut Words<'_>, question: Question) -> Result {
    let number = words.parsed(|word| word.parse::<usize>().ok());
    let finding = if number.is_some() || words.is_done() {
        words.finish()?;
        look_back(session, number, question)?
    } else {
        let (speaker, concept) = (session.speaker(words)?, session.word(words, "a concept")?);
        let facts = session.facts(words)?;
        session.check_concept(concept);
        question.ask(&session.runtime.moment(&Request::new(speaker, concept).with(&facts))?)
    };
    finding.show(&mut session.out)
}

/// Answers `question` for the moment with this `number`, or else the last that it concerns.
fn look_back(session: &Session, number: Option<usize>, question: Question) -> Result<Finding> {
    let concepts: Vec<_> = session.game.lock().moments.iter().map(|it| it.concept).collect();
    let count = concepts.len();
    let wanted: BTreeSet<usize> = match (number, &question) {
        _ if count == 0 => return Err(Failure::new("nothing has been asked yet; try \"say\"")),
        (Some(number), _) if !(1..=count).contains(&number) => {
            return Err(Failure::new(format_args!("the moments so far are 1 to {count}")));
        }
        (Some(number), _) => [number].into(),
        (None, Question::Rule(_)) => {
            concepts.into_iter().zip(1..).collect::<HashMap<_, _>>().into_values().collect()
        }
        (None, _) => [count].into(),
    };
    let mut findings = Vec::new();
    logs::replay(
        &session.log(),
        session.databases(),
        move |number, moment, _| wanted.contains(&number).then(|| question.ask(moment)),
        |step| {
            findings.extend(step.seen);
            Ok(())
        },
    )?;
    let concerned = findings.iter().rposition(Finding::concerns_concept);
    let finding =
        concerned.map(|position| findings.swap_remove(position)).or_else(|| findings.pop());
    finding.ok_or_else(|| Failure::new("that moment could not be replayed"))
}
