//! `strategy`: roles, blocks and branches.

use super::{is_same, refuse_cycle, some, stored, within};
use crate::model::Role::{Defines, Reads, Writes};
use crate::model::Symbol;
use crate::reader::{Name, Parsed, Reader, Reported};
use crate::say::parser::{Keywords, Parser};
use sayso_agents::stage::format::{Block, MAX_PARTS, MAX_ROLES, Strategy};

const STATEMENTS: Keywords = &["roles", "block", "branch"];
const BLOCK_OPTIONS: Keywords = &["does", "after", "first", "locks out"];
const BRANCH_OPTIONS: Keywords = &["does", "on", "locks out"];
/// A role is a key too, and these are sayso's own.
const RESERVED: Keywords = &["concept", "who", "from", "place", "conversation", "randomnum"];

pub struct Draft {
    pub name: Name,
    pub roles: Vec<Name>,
    pub blocks: Vec<BlockDraft>,
}

pub struct BlockDraft {
    pub name: Name,
    pub category: Name,
    /// With none, the block above.
    after: Option<Vec<Name>>,
    pub events: Vec<Name>,
    /// An empty list is all of them.
    locks: Option<Vec<Name>>,
}

fn behaviour(parser: &mut Parser<'_, '_>) -> Parsed<Name> {
    parser.name("a name", Reads(Symbol::Behaviour))
}

fn block(parser: &mut Parser<'_, '_>, is_branch: bool) -> Parsed<BlockDraft> {
    // A block is named like its category unless it says otherwise, so both are one kind of name.
    let role = if parser.ahead(1).is("does") { Defines } else { Reads };
    let name = parser.name("a name", role(Symbol::Behaviour))?;
    let (mut category, mut after, mut events, mut locks) = (None, None, None, None);
    while !parser.at_statement_end() {
        let at = parser.token.at;
        match parser.one_of(if is_branch { BRANCH_OPTIONS } else { BLOCK_OPTIONS })? {
            "does" => parser.set(&mut category, "does", at, behaviour),
            "first" => parser.set(&mut after, "after", at, |_| Ok(Vec::new())),
            "after" => parser.set(&mut after, "after", at, |parser| some(parser, behaviour)),
            "on" => parser.set(&mut events, "on", at, |parser| {
                let mut events = Vec::new();
                while events.is_empty() || parser.eat("|") || parser.eat("or") {
                    events.push(parser.name("the event's concept", Reads(Symbol::Concept))?);
                }
                Ok(events)
            }),
            _ => parser.set(&mut locks, "locks out", at, |parser| match parser.eat("all") {
                true => Ok(Vec::new()),
                false => some(parser, behaviour),
            }),
        }?;
    }
    if is_branch && events.is_none() {
        return parser
            .expected("\"on\" and an event")
            .help("write, for example: branch Startle on Gunshot")
            .fail();
    }
    let (category, events) = (category.unwrap_or_else(|| name.clone()), events.unwrap_or_default());
    Ok(BlockDraft { name, category, after, events, locks })
}

pub fn read(parser: &mut Parser<'_, '_>, name: Name) -> Parsed<Draft> {
    let (mut roles, mut blocks) = (Vec::<Name>::new(), Vec::<BlockDraft>::new());
    parser.block("a strategy", STATEMENTS, |parser, keyword, at| {
        if keyword != "roles" {
            let new = block(parser, keyword == "branch")?;
            within(
                parser.reader,
                blocks.len() + 1,
                MAX_PARTS,
                ["a strategy", "blocks and branches"],
                at,
            )?;
            if let Some(first) = blocks.iter().find(|it| is_same(&it.name, &new.name)) {
                let help = format!(
                    "to do it again, name the second: {keyword} Again does {}",
                    new.category.text
                );
                return parser
                    .reader
                    .repeated(keyword, &new.name.text, new.name.at, first.name.at)
                    .help(help)
                    .fail();
            }
            blocks.push(new);
            return Ok(());
        }
        loop {
            let is_reserved = parser.token.is_any(RESERVED);
            let role = parser.name("a role", Writes(Symbol::Key))?;
            within(parser.reader, roles.len() + 1, MAX_ROLES, ["a strategy", "roles"], role.at)?;
            if let Some(first) = roles.iter().find(|it| is_same(it, &role)) {
                return parser.reader.repeated("role", &role.text, role.at, first.at).fail();
            } else if is_reserved {
                let message =
                    format!("a role is also a fact, and sayso supplies the fact \"{}\"", role.text);
                return parser.reader.error(role.at, "reserved-name", message).fail();
            }
            roles.push(role);
            if !(parser.eat(",") | parser.eat("and")) && parser.at_statement_end() {
                return Ok(());
            }
        }
    })?;
    Ok(Draft { name, roles, blocks })
}

impl Draft {
    /// The set of the blocks, or else the branches, with these names.
    fn find(&self, reader: &mut Reader, names: &[Name], is_branch: bool) -> Parsed<u64> {
        let of_kind =
            || self.blocks.iter().zip(0..).filter(|(it, _)| it.events.is_empty() != is_branch);
        names.iter().try_fold(0, |set, name| {
            match of_kind().find(|(it, _)| is_same(&it.name, name)) {
                Some((_, at)) => Ok(set | 1u64 << at),
                None => {
                    let kind = if is_branch { "branch" } else { "block" };
                    let message = format!(
                        "the strategy \"{}\" has no {kind} called \"{}\"",
                        self.name.text, name.text
                    );
                    let known = of_kind().map(|(it, _)| &*it.name.text);
                    reader
                        .error(name.at, "unknown-block", message)
                        .suggest(&name.text, known)
                        .fail()
                }
            }
        })
    }

    pub fn lower(&self, reader: &mut Reader) -> Parsed<Strategy> {
        let branches = self.blocks.iter().zip(0..).filter(|(it, _)| !it.events.is_empty());
        let all_branches = branches.fold(0, |set, (_, at)| set | 1u64 << at);
        let (mut blocks, mut above, mut events) = (Vec::new(), 0, ahash::AHashMap::new());
        for (draft, at) in self.blocks.iter().zip(0..) {
            let after = match &draft.after {
                Some(names) => self.find(reader, names, false),
                None => Ok(if draft.events.is_empty() { above } else { 0 }),
            };
            let locks = match draft.locks.as_deref() {
                Some([]) => Ok(all_branches),
                names => self.find(reader, names.unwrap_or_default(), true),
            };
            for event in &draft.events {
                if let Some(first) = events.insert(stored(event).id(), &draft.name.text) {
                    let message =
                        format!("\"{}\" already starts the branch \"{first}\"", event.text);
                    reader
                        .error(event.at, "conflict", message)
                        .help("give that branch's category a specialisation");
                }
            }
            above = if draft.events.is_empty() { 1 << at } else { above };
            let (name, category, events) = (
                stored(&draft.name),
                stored(&draft.category),
                draft.events.iter().map(stored).collect(),
            );
            blocks.push(
                after.and_then(|after| Ok(Block { name, category, after, events, locks: locks? })),
            );
        }
        let blocks: Vec<Block> = blocks.into_iter().collect::<Parsed<_>>()?;
        if self.roles.is_empty() || above == 0 {
            let message = format!(
                "the strategy \"{}\" needs \"roles\" and at least one \"block\"",
                self.name.text
            );
            reader.error(self.name.at, "incomplete", message);
            return Err(Reported);
        }
        refuse_cycle(reader, &Vec::from_iter(self.blocks.iter().map(|it| &it.name)), |at| {
            blocks[at].after
        })?;
        Ok(Strategy {
            edition: 0,
            name: stored(&self.name),
            roles: self.roles.iter().map(stored).collect(),
            blocks,
        })
    }
}
