//! The statements inside quests, patterns and encounters.

use super::draft::{
    After, EffectsDraft, EncounterDraft, EntryDraft, PointDraft, PointKind, QuestDraft,
};
use crate::model::Role::{Defines, Reads, Writes};
use crate::model::{Place, Symbol, Test, fold_word};
use crate::reader::{Expression, Modifiers, Name, Parsed, Reader};
use crate::say::lexer::Kind;
use crate::say::parser::{Keywords, Parser};
use crate::say::template::{Instantiation, Library, OwnedToken, Template, replay, symbol};
use crate::suggest::Suggester;
use ahash::AHashMap;
use sayso_story::Outcome;
use sayso_story::format::{CONCEPT_PREFIX, MAX_POINTS, MAX_TIMES};

/// How deep patterns may use patterns, and encounters encounters.
const MAX_NESTING: usize = 16;

const QUEST: Keywords = &[
    "uses",
    "point",
    "placeholder",
    "placeholders",
    "journal",
    "remember",
    "toggle",
    "forget",
    "raise",
    "if failed",
];
const POINT: Keywords = &[
    "succeeds on",
    "fails on",
    "subquest",
    "times",
    "not early",
    "ends quest",
    "journal",
    "remember",
    "toggle",
    "forget",
    "raise",
    "if failed",
];
const EFFECTS: Keywords = &["journal", "remember", "toggle", "forget", "raise"];

pub struct Expander<'l> {
    library: &'l Library,
    patterns: Suggester<'l>,
    encounters: Suggester<'l>,
    /// The templates being expanded, outermost first.
    open: Vec<&'l Template>,
}

/// The points that one body has named, and where.
type Named = AHashMap<String, Place>;

impl<'l> Expander<'l> {
    pub fn new(library: &'l Library) -> Self {
        let names = |keyword| Suggester::new(library.names(keyword));
        Self {
            library,
            patterns: names("pattern"),
            encounters: names("encounter"),
            open: Vec::new(),
        }
    }

    pub fn quest(&mut self, reader: &mut Reader, template: &Template) -> QuestDraft {
        let mut draft = QuestDraft::new(template.name.clone());
        if let Ok(body) = Instantiation::standalone("quest", template).substitute(reader) {
            _ = self.body(reader, &body, &mut draft);
        }
        draft
    }

    /// Reads `NAME with a=1, b=2`, and expands that template with `read`.
    fn invoke(
        &mut self,
        parser: &mut Parser<'_, '_>,
        keyword: &'static str,
        quest: &Name,
        read: impl FnOnce(&mut Self, &mut Reader, &[OwnedToken]) -> Parsed,
    ) -> Parsed {
        let Name { text: name, at } =
            parser.name(&format!("the {keyword}'s name"), Reads(symbol(keyword)))?;
        let has_arguments = parser.eat("with") || parser.ahead(1).is("=");
        let arguments = if has_arguments { parser.parameters(true)? } else { Vec::new() };
        let reader = &mut *parser.reader;
        let Some(template) = self.library.find(keyword, &name) else {
            let (code, known) = if keyword == "pattern" {
                ("unknown-pattern", &self.patterns)
            } else {
                ("unknown-encounter", &self.encounters)
            };
            return reader
                .error(at, code, format!("no {keyword} is called \"{name}\""))
                .suggest_from(&name, known)
                .fail();
        };
        if self.open.iter().any(|&open| std::ptr::eq(open, template)) {
            return reader
                .error(
                    at,
                    "cycle",
                    format!("the {keyword} \"{name}\" is defined in terms of itself"),
                )
                .fail();
        }
        if self.open.len() == MAX_NESTING {
            return reader
                .stop(
                    at,
                    format!("patterns and encounters are nested more than {MAX_NESTING} deep"),
                )
                .fail();
        }
        let body = Instantiation { keyword, template, arguments, quest: Some(quest), at }
            .substitute(reader)?;
        self.open.push(template);
        let read = read(self, reader, &body);
        self.open.pop();
        read
    }

    fn body(&mut self, reader: &mut Reader, body: &[OwnedToken], draft: &mut QuestDraft) -> Parsed {
        let (mut named, mut has_begun) = (Named::new(), false);
        let holder = if self.open.is_empty() { "a quest" } else { "a pattern" };
        replay(reader, body, |parser| {
            parser.block(holder, QUEST, |parser, keyword, at| {
                match (keyword, std::mem::replace(&mut has_begun, true)) {
                    ("uses", true) => parser
                        .reader
                        .error(
                            at,
                            "syntax",
                            format!("\"uses\" must be the first statement in {holder}"),
                        )
                        .fail(),
                    ("uses", false) => {
                        draft.uses.get_or_insert(parser.token.at);
                        self.invoke(parser, "pattern", &draft.name.clone(), |this, reader, body| {
                            this.body(reader, body, draft)
                        })
                    }
                    ("placeholder" | "placeholders", _) if self.open.is_empty() => parser
                        .reader
                        .error(at, "syntax", "only a pattern has placeholders")
                        .help("write \"point\"")
                        .fail(),
                    ("point", _) => self.point(parser, draft, PointKind::Point, &mut named),
                    ("placeholder", _) => {
                        self.point(parser, draft, PointKind::Placeholder, &mut named)
                    }
                    ("placeholders", _) => {
                        self.point(parser, draft, PointKind::Placeholders, &mut named)
                    }
                    _ => effects(parser, &mut draft.effects, keyword, at, !self.open.is_empty()),
                }
            })
        })
    }

    /// A new point; or, if a pattern has given one of that name, more about it.
    fn point(
        &mut self,
        parser: &mut Parser<'_, '_>,
        draft: &mut QuestDraft,
        kind: PointKind,
        named: &mut Named,
    ) -> Parsed {
        let name = parser.name("the point's name", Defines(Symbol::Point))?;
        if let Some(first) = named.insert(fold_word(&name.text).into_owned(), name.at) {
            return parser.reader.repeated("point", &name.text, name.at, first).fail();
        }
        let position = declare_point(parser, draft, name, kind)?;
        if parser.token.is_any(&["first", "after"]) {
            draft.points[position].after = after(parser)?;
        }
        if !parser.at_block() {
            return Ok(());
        }
        let (quest, mut given) = (draft.name.clone(), Vec::new());
        parser.block("a point", POINT, |parser, keyword, at| {
            let point = &mut draft.points[position];
            if matches!(keyword, "subquest" | "times" | "journal") {
                parser.set(&mut given.contains(&keyword).then_some(()), keyword, at, |_| Ok(()))?;
                given.retain(|&other| other != keyword);
                given.push(keyword);
            }
            match keyword {
                "succeeds on" => {
                    self.encounter(parser, &quest, Outcome::Success, &mut point.encounters)?
                }
                "fails on" => {
                    self.encounter(parser, &quest, Outcome::Failure, &mut point.encounters)?
                }
                "subquest" => {
                    point.subquest = Some(parser.name("a quest's name", Reads(Symbol::Quest))?)
                }
                "times" => {
                    point.times = Some((parser.whole_number(1..=MAX_TIMES.into())? as u32, at))
                }
                "not early" => point.not_early = true,
                "ends quest" => draft.end = Some(position),
                _ => effects(parser, &mut point.effects, keyword, at, !self.open.is_empty())?,
            }
            Ok(())
        })
    }

    fn encounter_body(
        &mut self,
        reader: &mut Reader,
        body: &[OwnedToken],
        quest: &Name,
        outcome: Outcome,
        list: &mut Vec<EncounterDraft>,
    ) -> Parsed {
        replay(reader, body, |parser| {
            parser.block("an encounter", &["on"], |parser, _, _| {
                self.encounter(parser, quest, outcome, list)
            })
        })
    }

    /// Records the names in a template that may not have been parsed for any quest. If none uses
    /// it, also reports the mistakes that it has whatever its parameters are.
    pub fn skim(
        &mut self,
        reader: &mut Reader,
        keyword: &'static str,
        template: &'l Template,
        is_unused: bool,
    ) {
        self.open.push(template);
        template.skim(reader, keyword, is_unused, |reader, body| {
            let name = &template.name;
            _ = match keyword {
                "encounter" => {
                    self.encounter_body(reader, body, name, Outcome::Success, &mut Vec::new())
                }
                _ => self.body(reader, body, &mut QuestDraft::new(name.clone())),
            }
        });
        self.open.pop();
    }

    /// What follows `on`.
    fn encounter(
        &mut self,
        parser: &mut Parser<'_, '_>,
        quest: &Name,
        outcome: Outcome,
        list: &mut Vec<EncounterDraft>,
    ) -> Parsed {
        if parser.eat("encounter") {
            let (at, before) = (parser.token.at, list.len());
            self.invoke(parser, "encounter", quest, |this, reader, body| {
                this.encounter_body(reader, body, quest, outcome, list)
            })?;
            if list.len() == before && parser.reader.errors() == 0 {
                let help = "give it a line such as: on Killed victim=dragon";
                return parser
                    .reader
                    .error(at, "no-concept", "this encounter waits for nothing")
                    .help(help)
                    .fail();
            }
            return Ok(());
        }
        let (at, text) = (parser.token.at, spelling(parser));
        if parser.ahead(1).is_any(&["=", "!=", "<", "<=", ">", ">="]) {
            return parser
                .expected("the event's concept")
                .help("an encounter is a concept and then criteria: Killed victim=dragon")
                .fail();
        }
        let mut concepts = vec![parser.name("the event's concept", Reads(Symbol::Concept))?.text];
        while parser.eat("|") {
            concepts.push(parser.name("the event's concept", Reads(Symbol::Concept))?.text);
        }
        if parser.token.is("with") && parser.ahead(2).is("=") {
            let help = format!(
                "to use a named encounter, write \"on encounter {}\"; otherwise remove it",
                concepts[0]
            );
            return parser
                .reader
                .error(parser.token.at, "syntax", "\"with\" is not expected here")
                .help(help)
                .fail();
        }
        let words = concepts.iter().map(|concept| format!("{CONCEPT_PREFIX}{concept}")).collect();
        let test = Test::Word { key: "concept".into(), words, negated: false, if_missing: false };
        let mut criteria = vec![parser.reader.add_criterion(
            Expression::Test(test),
            Modifiers::default(),
            parser.since(at),
        )];
        if !parser.at_statement_end() {
            criteria.extend(parser.criteria(true, &[])?);
        }
        list.push(EncounterDraft { outcome, concepts, criteria, text, at: parser.since(at) });
        Ok(())
    }
}

/// The rest of the statement as text, for explanations. Takes no token.
fn spelling(parser: &mut Parser<'_, '_>) -> String {
    let (mut text, mut is_joined) = (String::new(), true);
    parser.look_ahead(|ahead| {
        while text.len() < 400 && !ahead.at_line_end() && (is_joined || !ahead.at_statement_end()) {
            let token = ahead.advance();
            let is_sign = token.kind == Kind::Sign;
            let is_quoted =
                token.kind == Kind::Text && !token.text.chars().all(char::is_alphanumeric);
            let (gap, quote) = (
                if is_joined || is_sign && !token.is("(") { "" } else { " " },
                if is_quoted { "\"" } else { "" },
            );
            text.extend([gap, quote, token.text, quote]);
            is_joined = is_sign && !token.is_any(&[")", ","]);
        }
    });
    text
}

/// Reads any `as PLACEHOLDERS`, and gives the point's position.
fn declare_point(
    parser: &mut Parser<'_, '_>,
    draft: &mut QuestDraft,
    name: Name,
    kind: PointKind,
) -> Parsed<usize> {
    let group = if parser.eat("as") {
        Some(parser.name("the name of a pattern's placeholders", Reads(Symbol::Point))?)
    } else {
        None
    };
    let (reader, known) = (&mut *parser.reader, draft.find(&name.text));
    if known.is_none() && draft.points.len() == MAX_POINTS {
        return reader
            .stop(name.at, format!("a quest may have {MAX_POINTS} points at most"))
            .help("move some into subquests")
            .fail();
    }
    match (known, group) {
        (Some(position), None) if draft.points[position].kind == PointKind::Placeholders => {
            let message = format!(
                "\"{}\" stands for any number of points, each with its own name",
                name.text
            );
            reader
                .error(name.at, "syntax", message)
                .help(format!("write: point NAME as {}", name.text))
                .fail()
        }
        (Some(position), None) => {
            (draft.points[position].kind, draft.points[position].name.at) = (kind, name.at);
            Ok(position)
        }
        (Some(first), Some(_)) => {
            reader.repeated("point", &name.text, name.at, draft.points[first].name.at).fail()
        }
        (None, None) => {
            let previous = draft
                .last_in_line
                .map(|last| Name { at: name.at, ..draft.points[last].name.clone() });
            let after = After { names: Vec::from_iter(previous), needs: None, at: name.at };
            let position = draft.push(PointDraft { kind, ..PointDraft::new(name, after) });
            Ok(*draft.last_in_line.insert(position))
        }
        (None, Some(group)) => {
            let Some(of) = draft
                .find(&group.text)
                .filter(|&at| draft.points[at].kind == PointKind::Placeholders)
            else {
                let groups =
                    draft.points.iter().filter(|point| point.kind == PointKind::Placeholders);
                let message =
                    format!("this quest's pattern has no placeholders called \"{}\"", group.text);
                return reader
                    .error(group.at, "unknown-point", message)
                    .suggest(&group.text, groups.map(|it| &*it.name.text))
                    .fail();
            };
            reader.count_parts(draft.points[of].size(), name.at);
            let kind = if kind == PointKind::Placeholders { PointKind::Placeholder } else { kind };
            let position = draft.push(PointDraft {
                name,
                kind,
                members: Vec::new(),
                ..draft.points[of].clone()
            });
            draft.points[of].members.push(position);
            Ok(position)
        }
    }
}

/// `first`, `after A`, `after A and B`, `after A or B`, or `after 2 of A, B, C` with `any` or `all` too.
fn after(parser: &mut Parser<'_, '_>) -> Parsed<After> {
    let start = parser.advance();
    if start.is("first") {
        return Ok(After { at: start.at, ..After::default() });
    }
    let is_counted = parser.ahead(1).is("of");
    let mut needs = match is_counted {
        true if parser.eat("any") || parser.eat("one") => Some(1),
        true if parser.eat("all") => None,
        true => Some(parser.whole_number(1..=1_000_000)? as usize),
        false => None,
    };
    parser.eat("of");
    let (mut names, mut has_and, mut has_or) = (Vec::new(), false, false);
    loop {
        names.push(parser.name("a point's name", Reads(Symbol::Point))?);
        let (comma, and, or) = (parser.eat(","), parser.eat("and"), parser.eat("or"));
        (has_and, has_or) = (has_and || and, has_or || or);
        if !(comma || and || or) && (parser.at_statement_end() || parser.token.is("{")) {
            break;
        }
    }
    let at = parser.since(start.at);
    if has_and && has_or {
        let help = "give the \"or\" a point of its own, with nothing in it, and come after that";
        return parser
            .reader
            .error(at, "syntax", "\"and\" and \"or\" cannot be mixed here")
            .help(help)
            .fail();
    }
    if has_or && !is_counted {
        needs = Some(1);
    }
    Ok(After { names, needs, at })
}

/// One of [`EFFECTS`], or `if failed` with one of them or a block of them.
fn effects(
    parser: &mut Parser<'_, '_>,
    [success, failure]: &mut [EffectsDraft; 2],
    keyword: &str,
    at: Place,
    is_in_pattern: bool,
) -> Parsed {
    match keyword {
        "if failed" if parser.at_block() => {
            parser.block("\"if failed\"", EFFECTS, |parser, keyword, at| {
                effect(parser, failure, keyword, at, is_in_pattern)
            })
        }
        "if failed" => parser
            .one_of(EFFECTS)
            .and_then(|keyword| effect(parser, failure, keyword, at, is_in_pattern)),
        _ => effect(parser, success, keyword, at, is_in_pattern),
    }
}

fn effect(
    parser: &mut Parser<'_, '_>,
    effects: &mut EffectsDraft,
    keyword: &str,
    at: Place,
    is_in_pattern: bool,
) -> Parsed {
    match keyword {
        "journal" => {
            let next = parser.token.at;
            // A bare $quest is text from another place, where no id can be written.
            let is_here = (next.file, next.line) == (at.file, at.line) && next.column > at.column;
            let lacks_id =
                is_here && parser.token.kind == Kind::Text && parser.ahead(1).kind != Kind::Text;
            let (id, at) = match lacks_id {
                true => (None, next),
                false => {
                    let Name { text, at } = parser.name("the entry's id", Defines(Symbol::Line))?;
                    (Some(text), at)
                }
            };
            let text = parser.text("the entry's text")?;
            effects.journal = Some(EntryDraft { id, at, text, is_in_pattern });
        }
        "raise" => effects.concepts.push(parser.name("a concept", Writes(Symbol::Concept))?),
        _ => effects.writes.extend(parser.writes(keyword)?),
    }
    Ok(())
}
