//! Speakers, and who hears whom.

use super::Command;
use crate::failure::{Failure, Result, did_you_mean};
use crate::play::{Session, names::id_of, words::Words};
use sayso::Speaker;
use serde_json::json;

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    Command("speaker NAME [as NAME] [KEY=VALUE...]", "Adds a speaker. With \"as\", rules know it by the second name", add),
    Command("speakers", "Lists the speakers", list),
    Command("remove SPEAKER", "Removes a speaker for good", remove),
    Command("park SPEAKER", "Takes a speaker out of the game, keeping its memory", park),
    Command("unpark SPEAKER", "Brings it back", unpark),
    Command("place SPEAKER PLACE|none", "Moves a speaker. Lines stay in their place", place),
    Command("position SPEAKER X Y [Z]", "Says where a speaker stands, or \"none\"", position),
    Command("earshot reaches DISTANCE", "Sets how far lines carry. It must come first", reach),
    Command("earshot SPEAKER SPEAKER yes|no|auto", "Decides whether two speakers hear each other", earshot),
    Command("known SPEAKER as NAME [to SPEAKER...]", "Sets what strangers, or those listed, call a speaker", known_as),
    Command("begin conversation NAME with SPEAKER... [in scene NAME]", "Begins a conversation that only its members hear", begin),
    Command("end conversation NAME [with SPEAKER]", "Ends the latest of that name", end),
    Command("open scene NAME", "Opens a scene", open),
    Command("close scene NAME", "Closes it, and ends its conversations", close),
];

fn add(session: &mut Session, words: &mut Words<'_>) -> Result {
    let keywords = ["world", "region", "anyone", "nobody", "silence", "memory", "fact"];
    if let Some(word) = keywords.into_iter().find(|word| words.keyword(word)) {
        return Err(Failure::new(format_args!("to call a speaker \"{word}\", put it in quotes")));
    }
    let label = words.word("the speaker's name")?;
    if session.find_speaker(&label).is_some() {
        return Err(Failure::new(format_args!(
            "there is already a speaker called \"{label}\"; for two, write: speaker {label}2 as {label}"
        )));
    }
    let name = if words.keyword("as") { words.word("a name")? } else { label.clone() };
    let (name, facts) = (session.runtime.word(&name)?, session.facts(words)?);
    let speaker = session.runtime.add_speaker(id_of(&label), name)?;
    session.labels.insert(id_of(&label), label);
    let outcome = session.runtime.set_facts(speaker, &facts);
    Ok(outcome.inspect_err(|_| _ = session.runtime.remove_speaker(speaker))?)
}

fn list(session: &mut Session, words: &mut Words<'_>) -> Result {
    words.finish()?;
    for speaker in session.runtime.speakers().to_vec() {
        let (runtime, label) = (&session.runtime, session.label(speaker));
        let (name, parked) = (session.word_name(speaker.name()), runtime.is_parked(speaker)?);
        let within: Vec<_> =
            runtime.conversations_of(speaker)?.map(|(_, name)| session.word_name(name)).collect();
        let hears = |&&other: &&Speaker| runtime.hears(speaker, other) == Ok(true);
        let heard_by: Vec<_> =
            runtime.speakers().iter().filter(hears).map(|&other| session.label(other)).collect();
        let parts = [
            (!name.eq_ignore_ascii_case(label)).then(|| format!("named {name}")),
            parked.then(|| "parked".into()),
            (!within.is_empty()).then(|| format!("in {}", within.join(" within "))),
            (!heard_by.is_empty()).then(|| format!("heard by {}", heard_by.join(", "))),
            (heard_by.is_empty() && !parked).then(|| "heard by nobody".into()),
        ];
        let text =
            format!("{label}: {}", parts.into_iter().flatten().collect::<Vec<_>>().join("; "));
        let object = json!({
            "type": "speaker", "speaker": label, "name": name, "parked": parked,
            "conversations": within, "heard_by": heard_by,
        });
        session.out.either(object, text)?;
    }
    Ok(())
}

/// The one speaker that the rest of the line names.
pub fn only_speaker(session: &Session, words: &mut Words<'_>) -> Result<Speaker> {
    let speaker = session.speaker(words)?;
    words.finish().map(|()| speaker)
}

fn remove(session: &mut Session, words: &mut Words<'_>) -> Result {
    Ok(session.runtime.remove_speaker(only_speaker(session, words)?)?)
}

fn park(session: &mut Session, words: &mut Words<'_>) -> Result {
    Ok(session.runtime.set_parked(only_speaker(session, words)?, true)?)
}

fn unpark(session: &mut Session, words: &mut Words<'_>) -> Result {
    Ok(session.runtime.set_parked(only_speaker(session, words)?, false)?)
}

fn place(session: &mut Session, words: &mut Words<'_>) -> Result {
    let speaker = session.speaker(words)?;
    let place = if words.keyword("none") { None } else { Some(session.word(words, "a place")?) };
    words.finish()?;
    Ok(session.runtime.set_place(speaker, place)?)
}

fn position(session: &mut Session, words: &mut Words<'_>) -> Result {
    let (speaker, mut position) = (session.speaker(words)?, None);
    if !words.keyword("none") {
        let (x, y) = (words.number("a number")?, words.number("a second number")?);
        position = Some([x, y, if words.is_done() { 0.0 } else { words.number("a number")? }]);
    }
    words.finish()?;
    Ok(session.runtime.set_position(speaker, position)?)
}

fn reach(session: &mut Session, words: &mut Words<'_>) -> Result {
    let distance = words.number("a distance")?;
    words.finish()?;
    session.reconfigure(|config| config.earshot = distance)
}

fn earshot(session: &mut Session, words: &mut Words<'_>) -> Result {
    if words.clone().number("").is_ok() {
        return Err(Failure::new("write it as: earshot reaches DISTANCE"));
    }
    let (one, other) = (session.speaker(words)?, session.speaker(words)?);
    let answer = if words.keyword("auto") { None } else { Some(words.yes_or_no()?) };
    words.finish()?;
    let earshot = &mut session.game.lock().earshot;
    for pair in [(one, other), (other, one)] {
        match answer {
            Some(hears) => earshot.insert(pair, hears),
            None => earshot.remove(&pair),
        };
    }
    Ok(())
}

fn known_as(session: &mut Session, words: &mut Words<'_>) -> Result {
    let whom = session.speaker(words)?;
    words.require("as")?;
    let name = words.word("a name")?;
    let listeners = match words.keyword("to") {
        true => session.speakers(words, "to")?.into_iter().map(Some).collect(),
        false => vec![None],
    };
    words.finish()?;
    listeners.into_iter().try_for_each(|to| Ok(session.runtime.set_known_as(whom, to, &name)?))
}

fn begin(session: &mut Session, words: &mut Words<'_>) -> Result {
    let name = session.word(words, "the conversation's name")?;
    words.require("with")?;
    let members = session.speakers(words, "in scene")?;
    let scene = words.keyword("in scene").then(|| session.word(words, "a scene")).transpose()?;
    words.finish()?;
    Ok(session.runtime.begin_conversation(name, &members, scene).map(drop)?)
}

fn end(session: &mut Session, words: &mut Words<'_>) -> Result {
    let name = words.word("the conversation's name")?;
    let members = match words.keyword("with") {
        true => vec![session.speaker(words)?],
        false => session.runtime.speakers().to_vec(),
    };
    words.finish()?;
    let of = |&member| session.runtime.conversations_of(member).into_iter().flatten();
    let open: Vec<_> =
        members.iter().flat_map(of).map(|(it, name)| (it, session.word_name(name))).collect();
    let named = open.iter().filter(|(_, known)| known.eq_ignore_ascii_case(&name));
    let Some(latest) = named.map(|&(it, _)| it).max_by_key(|it| it.to_bits()) else {
        let hint = did_you_mean(&name, open.iter().map(|&(_, name)| name));
        return Err(Failure::new(format_args!("no conversation \"{name}\" is going on{hint}")));
    };
    Ok(session.runtime.end_conversation(latest)?)
}

fn open(session: &mut Session, words: &mut Words<'_>) -> Result {
    let scene = session.word(words, "the scene's name")?;
    words.finish()?;
    Ok(session.runtime.open_scene(scene)?)
}

fn close(session: &mut Session, words: &mut Words<'_>) -> Result {
    let scene = session.word(words, "the scene's name")?;
    words.finish()?;
    Ok(session.runtime.close_scene(scene)?)
}
