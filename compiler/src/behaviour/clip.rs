//! `clip`: an animation's length and poses.

use super::{some, stored, within};
use crate::model::Role::Writes;
use crate::model::{Place, Symbol};
use crate::reader::{Name, Parsed};
use crate::say::parser::{Keywords, Parser};
use sayso_agents::stage::format::{Clip, MAX_CHOICES, Pose};

const STATEMENTS: Keywords = &["length", "from", "to", "holds", "changes", "restores", "note"];

pub struct Draft {
    pub clip: Clip,
    pub note: String,
    pub at: Place,
}

fn pose(parser: &mut Parser<'_, '_>) -> Parsed<Pose> {
    let is_lower = parser.eat("lower");
    Ok(Pose { name: stored(&parser.name("a pose", Writes(Symbol::Pose))?), is_lower })
}

pub fn read(parser: &mut Parser<'_, '_>, name: Name) -> Parsed<Draft> {
    let (mut length, mut from, mut to, mut note, mut changes) =
        (None, None, None, None, Vec::new());
    let errors = parser.reader.errors();
    parser.block("a clip", STATEMENTS, |parser, keyword, at| match keyword {
        "length" => parser.set(&mut length, keyword, at, Parser::length_of_time),
        "from" => parser.set(&mut from, keyword, at, pose),
        "to" => parser.set(&mut to, keyword, at, pose),
        "holds" => {
            let held = Pose { is_lower: true, ..pose(parser)? };
            parser.set(&mut from, "from", at, |_| Ok(held.clone()))?;
            parser.set(&mut to, "to", at, |_| Ok(held))
        }
        "note" => parser.set(&mut note, keyword, at, |parser| parser.text("a note")),
        _ => {
            let things = some(parser, |parser| {
                parser.name("a thing, such as a prop", Writes(Symbol::Word))
            })?;
            changes.extend(things.iter().map(|thing| (stored(thing), keyword == "changes")));
            within(parser.reader, changes.len(), MAX_CHOICES, ["a clip", "changes"], at)
        }
    })?;
    let lacks = [("length", length.is_none()), ("from", from.is_none()), ("to", to.is_none())];
    if let Some((part, _)) = lacks.iter().find(|it| it.1 && parser.reader.errors() == errors) {
        let message = format!("the clip \"{}\" has no \"{part}\"", name.text);
        parser
            .reader
            .error(name.at, "incomplete", message)
            .help("write, for example: length 1.5  from Seated  to Standing");
    }
    let (length, from, to) =
        (length.unwrap_or(0), from.unwrap_or_default(), to.unwrap_or_default());
    Ok(Draft {
        clip: Clip { name: stored(&name), length, from, to, changes },
        note: note.unwrap_or_default(),
        at: name.at,
    })
}
