//! Raising concepts, letting time pass, and what a game reports of a line.

use super::{Command, cast::only_speaker};
use crate::failure::{Failure, Result};
use crate::play::{Session, words::Words};
use sayso::{Outcome, Request, Ticket};

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    Command("say SPEAKER CONCEPT [KEY=VALUE...]", "Raises a concept on a speaker", say),
    Command("wait [TIME]", "Lets time pass. With no time, until the talk is over", wait),
    Command("stimulus CONCEPT [KEY=VALUE...] on SPEAKER...", "Lets those speakers notice something, and react", stimulus),
    Command("safe moment SPEAKER", "Lets a speaker give the reactions that it is holding", safe_moment),
    Command("cut SPEAKER", "Cuts off the speaker's line", cut),
    Command("finish SPEAKER", "Ends the speaker's line now, as if its audio had ended", finish),
    Command("fail SPEAKER", "Reports that the line's audio could not be played", fail),
    Command("no return SPEAKER", "Reports that the line has reached its point of no return", no_return),
    Command("abandon talk SPEAKER", "Gives up the interrupted talk around a speaker", abandon),
];

fn say(session: &mut Session, words: &mut Words<'_>) -> Result {
    let (speaker, concept) = (session.speaker(words)?, session.word(words, "a concept")?);
    let facts = session.facts(words)?;
    session.transcript.requested = Some(session.game.lock().moments.len());
    let outcome = session.runtime.raise(&Request::new(speaker, concept).with(&facts));
    if outcome.inspect_err(|_| session.transcript.requested = None)? == Outcome::Silence {
        session.check_concept(concept);
    }
    Ok(())
}

fn wait(session: &mut Session, words: &mut Words<'_>) -> Result {
    if words.is_done() {
        return session.wait_for_quiet();
    }
    let time = words.time()?;
    words.finish()?;
    session.wait(time)
}

fn stimulus(session: &mut Session, words: &mut Words<'_>) -> Result {
    let (concept, mut facts) = (session.word(words, "a concept")?, Vec::new());
    while words.is_fact() {
        facts.push(session.fact(words)?);
    }
    words.require("on")?;
    let perceivers = session.speakers(words, "on")?;
    facts.extend(session.facts(words)?);
    session.check_concept(concept);
    Ok(session.runtime.stimulate(concept, &facts, &perceivers)?)
}

fn safe_moment(session: &mut Session, words: &mut Words<'_>) -> Result {
    Ok(session.runtime.report_safe_moment(only_speaker(session, words)?)?)
}

fn line_in_progress(session: &Session, words: &mut Words<'_>) -> Result<Ticket> {
    let speaker = only_speaker(session, words)?;
    let ticket = session.runtime.current_line(speaker)?.map(|cue| cue.ticket());
    ticket.ok_or_else(|| Failure::new(format_args!("{} is not talking", session.label(speaker))))
}

fn cut(session: &mut Session, words: &mut Words<'_>) -> Result {
    Ok(session.runtime.cut_line(line_in_progress(session, words)?)?)
}

fn finish(session: &mut Session, words: &mut Words<'_>) -> Result {
    Ok(session.runtime.end_line(line_in_progress(session, words)?)?)
}

fn fail(session: &mut Session, words: &mut Words<'_>) -> Result {
    Ok(session.runtime.fail_line(line_in_progress(session, words)?)?)
}

fn no_return(session: &mut Session, words: &mut Words<'_>) -> Result {
    Ok(session.runtime.report_point_of_no_return(line_in_progress(session, words)?)?)
}

fn abandon(session: &mut Session, words: &mut Words<'_>) -> Result {
    Ok(session.runtime.abandon_talk(only_speaker(session, words)?)?)
}
