//! Why something was said, or was not.

use super::Command;
use crate::explain::{self, Finding, Question};
use crate::failure::{Failure, Result};
use crate::logs;
use crate::output::seconds;
use crate::play::{Session, transcript::outcome_code, words::Words};
use sayso::{Moment, Query, Request};
use serde_json::json;
use std::collections::{HashMap, HashSet};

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
    let name = words.word("a rule or a line")?;
    let rule = crate::lookup::find_rule(name.clone(), &session.databases())?;
    if !words.is_done() {
        return answer(session, words, Question::Rule(rule));
    }
    let finding = last_chance(session, &rule)?;
    finding.show(&mut session.out)?;
    // A spreadsheet's rule may have the name of its first line.
    let is_line = session.runtime.lines().any(|line| line.name().eq_ignore_ascii_case(&name));
    let fate = is_line.then(|| session.fate_of_line(&name, &rule, finding.time()));
    let time = seconds(session.runtime.now());
    for remark in session.cancelled_followup(&rule, finding.time()).into_iter().chain(fate) {
        session.out.either(json!({"type": "notice", "time": time, "message": remark}), &remark)?;
    }
    Ok(())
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

/// Answers `question` for the moment with this `number`, or else the last.
fn look_back(session: &Session, number: Option<usize>, question: Question) -> Result<Finding> {
    let count = session.game.lock().moments.len();
    let wanted = match number {
        _ if count == 0 => return Err(Failure::new("nothing has been asked yet; try \"say\"")),
        Some(number) if !(1..=count).contains(&number) => {
            return Err(Failure::new(format_args!("the moments so far are 1 to {count}")));
        }
        _ => number.unwrap_or(count),
    };
    let mut findings =
        replay(session, move |number, moment| (number == wanted).then(|| question.ask(moment)))?;
    findings.pop().ok_or_else(|| Failure::new("that moment could not be replayed"))
}

/// How a rule fared when its concept was last raised.
fn last_chance(session: &Session, name: &str) -> Result<Finding> {
    // Scoring every rule is slow, so first find where each concept's last raise begins.
    let (queries, mut starts) =
        (replay(session, |_, it| Some((it.concept(), it.followup())))?, HashMap::new());
    for (position, &query @ (concept, followup)) in queries.iter().enumerate() {
        if followup.is_none() || queries[..position].last() != Some(&query) {
            starts.insert(concept, position);
        }
    }
    let (question, mut positions, mut unconcerned) =
        (Question::Rule(name.into()), 0.., HashSet::new());
    let findings = replay(session, move |_, moment| {
        let is_last = positions.next()? >= *starts.get(&moment.concept())?;
        let finding =
            (is_last && !unconcerned.contains(&moment.concept())).then(|| question.ask(moment))?;
        unconcerned.extend((!finding.concerns_concept()).then(|| moment.concept()));
        finding.concerns_concept().then_some(finding)
    })?;
    match explain::one_for_each_followup(findings).pop() {
        Some(finding) => Ok(finding),
        None => {
            let moment = session.runtime.bare_moment(&Query::new(&[]))?;
            Ok(Finding::never_raised(name.into(), &moment, session.absent_speakers(name)))
        }
    }
}

/// What `look` makes of each query so far, and of those whom followups passed over.
fn replay<T: Send + 'static>(
    session: &Session,
    mut look: impl FnMut(usize, &Moment<'_>) -> Option<T> + Send + 'static,
) -> Result<Vec<T>> {
    let mut seen = Vec::new();
    logs::replay(
        &session.log(),
        session.databases(),
        true,
        move |number, moment, _| look(number, moment),
        |step| {
            seen.extend(step.seen);
            Ok(())
        },
    )?;
    Ok(seen)
}
