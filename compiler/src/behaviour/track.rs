//! `behaviour`: criteria, and a track of actions for each role.

use super::{is_same, some, within};
use crate::model::Role::{Defines, Reads, Writes};
use crate::model::{CriterionId, FieldValue, Place, Symbol, Time, Write};
use crate::reader::{Name, Parsed};
use crate::say::lexer::Kind;
use crate::say::parser::{Keywords, Parser};
use sayso_agents::stage::format::{
    Afterwards, FOREVER, Interval, MAX_CHOICES, MAX_PARTS, MAX_ROLES,
};

const STATEMENTS: Keywords = &["criteria", "optional", "outro", "track"];
const ACTIONS: Keywords = &["halt", "say", "do", "play", "wait", "remember", "toggle", "forget"];
const OPTIONS: Keywords = &["as", "after", "meanwhile", "uninterruptible"];
const HALT_OPTIONS: Keywords = &["after", "at once", "within", "then"];

/// How long a halt waits for a boundary, unless it says. Players notice a longer wait.
const USUAL_LIMIT: Time = 2_000_000;

pub struct Draft {
    pub name: Name,
    /// With none, it is the default of the category of its own name.
    pub category: Option<Name>,
    pub criteria: Vec<CriterionId>,
    pub is_outro: bool,
    pub tracks: Vec<Track>,
}

pub struct Track {
    pub role: Name,
    /// The first is its halt.
    pub actions: Vec<Action>,
}

pub struct Action {
    /// What messages call it, unless it has a label.
    pub name: Name,
    pub label: Option<Name>,
    pub verb: Verb,
    pub inputs: Vec<Input>,
    pub fields: Vec<(Name, Field)>,
    pub is_meanwhile: bool,
    pub is_uninterruptible: bool,
}

pub enum Verb {
    Halt { within: Time, afterwards: Afterwards },
    Say,
    Do,
    Play { clips: Vec<Name>, times: u32 },
    Wait(Interval),
    Remember(Vec<Write>),
}

pub struct Input {
    /// With none, the action above.
    pub label: Option<Name>,
    pub on_start: bool,
    pub delay: Interval,
}

pub enum Field {
    Value(FieldValue),
    Role(Name),
}

impl Action {
    fn new(name: Name, verb: Verb) -> Self {
        let (inputs, fields) = Default::default();
        Self {
            name,
            label: None,
            verb,
            inputs,
            fields,
            is_meanwhile: false,
            is_uninterruptible: false,
        }
    }

    fn halt(at: Place) -> Self {
        Self::new(
            Name { text: "halt".into(), at },
            Verb::Halt { within: USUAL_LIMIT, afterwards: Afterwards::Resume },
        )
    }

    pub fn title(&self) -> &Name {
        self.label.as_ref().unwrap_or(&self.name)
    }
}

pub fn read(parser: &mut Parser<'_, '_>, name: Name) -> Parsed<Draft> {
    let category = parser
        .eat("for")
        .then(|| parser.name("a category", Reads(Symbol::Behaviour)))
        .transpose()?;
    let mut draft =
        Draft { name, category, criteria: Vec::new(), is_outro: false, tracks: Vec::new() };
    let mut count = 0;
    parser.block("a behaviour", STATEMENTS, |parser, keyword, at| {
        match keyword {
            "outro" => draft.is_outro = true,
            "track" => {
                let new = track(parser, &mut count)?;
                within(
                    parser.reader,
                    draft.tracks.len() + 1,
                    MAX_ROLES,
                    ["a behaviour", "tracks"],
                    at,
                )?;
                if let Some(first) = draft.tracks.iter().find(|it| is_same(&it.role, &new.role)) {
                    return parser
                        .reader
                        .repeated("track", &new.role.text, new.role.at, first.role.at)
                        .fail();
                }
                draft.tracks.push(new);
            }
            _ => draft.criteria.extend(parser.criteria(keyword == "criteria", &[])?),
        }
        Ok(())
    })?;
    Ok(draft)
}

/// `count` is that of the behaviour's actions.
fn track(parser: &mut Parser<'_, '_>, count: &mut usize) -> Parsed<Track> {
    let role = parser.name("a role", Reads(Symbol::Key))?;
    let (mut actions, mut is_first) = (vec![Action::halt(role.at)], true);
    let mut count_one = |parser: &mut Parser<'_, '_>, at| {
        *count += 1;
        parser.reader.count_parts(4, at);
        // Only the first that is too many is reported.
        let counted = if *count == MAX_PARTS + 1 { *count } else { 0 };
        within(parser.reader, counted, MAX_PARTS, ["a behaviour", "actions and tracks"], at)
    };
    count_one(parser, role.at)?;
    parser.block("a track", ACTIONS, |parser, keyword, at| {
        match (keyword, std::mem::take(&mut is_first)) {
            ("halt", true) => actions[0] = halt(parser, at)?,
            ("halt", false) => {
                let help = "it says when to stop what the character was doing before the branch";
                return parser
                    .reader
                    .error(at, "syntax", "\"halt\" must come first in its track")
                    .help(help)
                    .fail();
            }
            _ => {
                count_one(parser, at)?;
                actions.push(action(parser, keyword, at)?);
            }
        }
        Ok(())
    })?;
    Ok(Track { role, actions })
}

fn halt(parser: &mut Parser<'_, '_>, start: Place) -> Parsed<Action> {
    let (mut action, mut limit, mut then) = (Action::halt(start), None, None);
    while !parser.at_statement_end() {
        let at = parser.token.at;
        match parser.one_of(HALT_OPTIONS)? {
            "after" => inputs(parser, &mut action)?,
            "at once" => parser.set(&mut limit, "within", at, |_| Ok(0))?,
            "within" => parser.set(&mut limit, "within", at, Parser::length_of_time)?,
            _ => parser.set(&mut then, "then", at, |parser| {
                Ok(match parser.one_of(&["resume", "restart", "drop"])? {
                    "resume" => Afterwards::Resume,
                    "restart" => Afterwards::Restart,
                    _ => Afterwards::Drop,
                })
            })?,
        }
    }
    action.verb = Verb::Halt {
        within: limit.unwrap_or(USUAL_LIMIT),
        afterwards: then.unwrap_or(Afterwards::Resume),
    };
    Ok(action)
}

fn interval(parser: &mut Parser<'_, '_>) -> Parsed<Interval> {
    parser.interval().map(|it| Interval { low: it.low, high: it.high })
}

fn play(parser: &mut Parser<'_, '_>) -> Parsed<Action> {
    let mut clips = Vec::new();
    while clips.is_empty() || parser.eat("or") || parser.eat("|") {
        let clip = parser.name("a clip", Reads(Symbol::Clip))?;
        within(parser.reader, clips.len() + 1, MAX_CHOICES, ["\"play\"", "clips"], clip.at)?;
        clips.push(clip);
    }
    let mut times = if parser.eat("forever") { FOREVER } else { 1 };
    if times == 1 && parser.at_number() {
        times = parser.whole_number(1..=1_000_000)? as u32;
        parser.expect("times")?;
    }
    Ok(Action::new(clips[0].clone(), Verb::Play { clips, times }))
}

fn action(parser: &mut Parser<'_, '_>, keyword: &str, start: Place) -> Parsed<Action> {
    let unnamed = Name { text: keyword.into(), at: start };
    let mut action = match keyword {
        "say" if parser.token.kind == Kind::Text && parser.token.text.contains(' ') => {
            let help = "put the words in a rule, and name its concept here: say Greet";
            return parser.expected("a concept").help(help).fail();
        }
        "say" => Action::new(parser.name("a concept", Writes(Symbol::Concept))?, Verb::Say),
        "do" => Action::new(
            parser.name("the name of an action of the game's", Writes(Symbol::Word))?,
            Verb::Do,
        ),
        "play" => play(parser)?,
        "wait" => Action::new(unnamed, Verb::Wait(interval(parser)?)),
        _ => Action::new(unnamed, Verb::Remember(parser.writes(keyword)?)),
    };
    let has_fields = matches!(action.verb, Verb::Say | Verb::Do | Verb::Play { .. });
    while !parser.at_statement_end() {
        let at = parser.token.at;
        if has_fields && parser.token.is_name() && parser.ahead(1).is("=") {
            field(parser, &mut action)?;
            continue;
        }
        match parser.one_of(OPTIONS)? {
            "as" => parser.set(&mut action.label, "as", at, |parser| {
                parser.name("a label", Defines(Symbol::Label))
            })?,
            "after" => inputs(parser, &mut action)?,
            "meanwhile" => action.is_meanwhile = true,
            _ if matches!(action.verb, Verb::Play { times: FOREVER, .. }) => {
                return parser
                    .reader
                    .error(
                        at,
                        "conflict",
                        "nothing could end an uninterruptible clip that plays forever",
                    )
                    .fail();
            }
            _ => action.is_uninterruptible = true,
        }
    }
    Ok(action)
}

fn field(parser: &mut Parser<'_, '_>, action: &mut Action) -> Parsed {
    let is_fact = matches!(action.verb, Verb::Say);
    let name = parser.name("a name", Writes(if is_fact { Symbol::Key } else { Symbol::Field }))?;
    parser.advance();
    let value = if parser.eat("{") {
        let role = parser.name("a role", Reads(Symbol::Key))?;
        parser.expect("}").map(|()| Field::Role(role))?
    } else if is_fact && !parser.at_number() {
        Field::Value(FieldValue::Text(
            parser.name("a value", Writes(Symbol::value_of(&name.text)))?.text,
        ))
    } else {
        Field::Value(parser.field_value()?)
    };
    if action.fields.iter().any(|(other, _)| is_same(other, &name)) {
        let message = format!("the field \"{}\" is given twice", name.text);
        return parser.reader.error(name.at, "repeated-option", message).fail();
    }
    within(parser.reader, action.fields.len() + 1, MAX_CHOICES, ["an action", "fields"], name.at)?;
    action.fields.push((name, value));
    Ok(())
}

/// What follows `after`.
fn inputs(parser: &mut Parser<'_, '_>, action: &mut Action) -> Parsed {
    let at = parser.token.at;
    action.inputs.extend(some(parser, |parser| {
        let is_time =
            parser.token.text.starts_with(|c: char| c.is_ascii_digit() || "-.".contains(c));
        let delay = if is_time { interval(parser)? } else { Interval::default() };
        if is_time && !parser.eat("from") {
            return Ok(Input { label: None, on_start: false, delay });
        }
        let on_start = !parser.eat("end of") && parser.eat("start of");
        Ok(Input {
            label: Some(parser.name("an action's label", Reads(Symbol::Label))?),
            on_start,
            delay,
        })
    })?);
    within(parser.reader, action.inputs.len(), MAX_PARTS, ["an action", "inputs"], at)
}
