//! Lines, their options and payloads, and the groups that hold them.

use super::lexer::Kind;
use super::parser::{AFTER_A_KEY, Keywords, Parser};
use crate::limits::{MAX_PAYLOAD_FACTS, MAX_PAYLOAD_FIELDS};
use crate::model::Role::{Defines, Reads, Writes};
use crate::model::{
    CriterionId, Field, FieldValue, Group, Line, Place, PointOfNoReturn, Score, Symbol, Target,
};
use crate::reader::{Modifiers, Parsed};

const GROUP_STATEMENTS: Keywords =
    &["line", "response", "sequential", "no repeat", "permit repeats"];

/// Reads what follows an option's keyword, given that keyword and its place.
type ReadOption = fn(&mut Parser<'_, '_>, &mut Line, &str, Place) -> Parsed;

/// Every option of a line. Sheets, and the help for a misspelt option, go by this too.
#[rustfmt::skip]
const OPTIONS: &[(&str, ReadOption)] = &[
    ("weight", |p, line, word, at| p.set(&mut line.options.weight, word, at, Parser::line_weight)),
    ("odds", |p, line, word, at| p.set(&mut line.options.odds, word, at, Parser::odds)),
    ("first", |p, line, _, at| { line.options.first = true; p.check_first_or_last(line, at) }),
    ("last", |p, line, _, at| { line.options.last = true; p.check_first_or_last(line, at) }),
    ("once", |p, line, _, _| { line.options.once_each = true; p.eat("each"); Ok(()) }),
    ("predelay", |p, line, word, at| p.set(&mut line.options.predelay, word, at, Parser::interval)),
    ("delay", |p, line, word, at| p.set(&mut line.options.delay, word, at, Parser::interval)),
    ("respeak", |p, line, word, at| p.set(&mut line.options.respeak, word, at, Parser::interval)),
    ("duration", |p, line, word, at| p.set(&mut line.options.duration, word, at, Parser::time)),
    ("then", |p, line, _, at| p.followup(at).map(|followup| line.followups.push(followup))),
    ("by", |p, line, word, at| p.set(&mut line.options.by, word, at, Parser::single_target)),
    ("no return", |p, line, word, at| p.set(&mut line.options.point_of_no_return, word, at, Parser::point)),
];

/// Options that are not keywords, since scripts use these words for keys and payload fields.
#[rustfmt::skip]
pub(super) const UNRESERVED: &[(&str, ReadOption)] = &[
    ("if", |p, line, word, at| p.set(&mut line.options.condition, word, at, Parser::condition)),
    ("rare", |p, line, _, at| { line.options.rare = true; p.set(&mut line.options.odds, "odds\" or \"rare", at, Parser::rarity) }),
    ("fill", |_, line, _, _| { line.options.filled = true; Ok(()) }),
    ("note", |p, line, word, at| p.set(&mut line.production.get_or_insert_default().note, word, at, |p| p.text("the note"))),
    ("limit", |p, line, word, at| p.set(&mut line.production.get_or_insert_default().limit, word, at, |p| Ok(p.whole_number(1..=1_000_000)? as u32))),
    ("status", |p, line, word, at| p.set(&mut line.production.get_or_insert_default().status, word, at, |p| Ok(p.word("a status, such as cut")?.text))),
];

/// The keywords of [`OPTIONS`].
pub const LINE_OPTIONS: Keywords = &{
    let (mut keywords, mut at) = ([""; OPTIONS.len()], 0);
    while at < keywords.len() {
        keywords[at] = OPTIONS[at].0;
        at += 1;
    }
    keywords
};

/// One pick in twenty.
const DEFAULT_RARITY: u8 = 5;

pub const MARK: &str = "[!]";

/// Takes the mark of a point of no return out of `text`, and gives how far along it was.
pub fn take_mark(text: &mut String) -> Option<PointOfNoReturn> {
    let (before, after) = text.split_once(MARK)?;
    let (before, after) = match after.is_empty() {
        true => (before.trim_end(), after),
        false if before.is_empty() || before.ends_with(' ') => (before, after.trim_start()),
        false => (before, after),
    };
    let passed = before.chars().count();
    let thousandths = (passed * 1000).checked_div(passed + after.chars().count()).unwrap_or(0);
    *text = [before, after].concat();
    Some(PointOfNoReturn::Mark(thousandths as u32))
}

/// Undoes [`take_mark`].
pub fn with_mark(text: &str, thousandths: u32) -> String {
    let passed = (text.chars().count() * thousandths as usize).div_ceil(1000);
    let at = text.char_indices().nth(passed).map_or(text.len(), |(at, _)| at);
    match text.split_at(at) {
        (before, "") => format!("{before} {MARK}"),
        (before, after) if before.is_empty() || before.ends_with(' ') => {
            format!("{before}{MARK} {after}")
        }
        (before, after) => format!("{before}{MARK}{after}"),
    }
}

impl Parser<'_, '_> {
    /// What follows a top-level `response`.
    pub(super) fn group(&mut self) -> Parsed {
        let name = self.name("the group's name", Defines(Symbol::Group))?;
        let mut group = Group { name: name.text, at: name.at, ..Group::default() };
        let read = self.block("a group", GROUP_STATEMENTS, |parser, keyword, _| {
            match keyword {
                "line" => group.lines.push(parser.line_outside_beat()?),
                "response" => group.lines.push(parser.reference()?),
                _ => set_flag(&mut group, keyword),
            }
            Ok(())
        });
        self.check_flags(&group);
        self.reader.define_group(group);
        read
    }

    pub(super) fn check_flags(&mut self, group: &Group) {
        if group.no_repeat && group.permit_repeats {
            let message =
                format!("\"{}\" has both \"no repeat\" and \"permit repeats\"", group.name);
            self.reader.error(group.at, "conflict", message).help("keep one of them");
        }
    }

    fn reference(&mut self) -> Parsed<Line> {
        let name = self.name("a group's name", Reads(Symbol::Group))?;
        let mut line = Line { name: name.text.clone(), at: name.at, ..Line::default() };
        line.group = Some(self.reader.refer_to_group(name));
        self.reader.count_line(line.at);
        self.line_options(&mut line)?;
        self.fill(&mut line, "", None)?;
        self.refuse_beat_options(line)
    }

    pub(super) fn line_outside_beat(&mut self) -> Parsed<Line> {
        let line = self.line()?;
        self.refuse_beat_options(line)
    }

    fn refuse_beat_options(&mut self, line: Line) -> Parsed<Line> {
        if line.options.by.is_some() || line.options.point_of_no_return.is_some() {
            let what = if line.options.by.is_some() { "\"by\"" } else { "a point of no return" };
            let help = match &line.options.by {
                Some(Target::Named(name)) => format!(
                    "to say whose rule this is, write: criteria who={name}; for speakers who take turns, put the lines inside beat {{ }}"
                ),
                _ => "put the lines inside beat { }".to_owned(),
            };
            self.reader
                .error(line.at, "outside-beat", format!("only a line in a beat can have {what}"))
                .help(help);
        }
        Ok(line)
    }

    /// What follows `line`.
    pub(super) fn line(&mut self) -> Parsed<Line> {
        let lacks_id = self.token.kind == Kind::Text && self.ahead(1).kind != Kind::Text;
        let id = match lacks_id {
            true => self.reader.draft_id(self.token.at)?,
            false => self.name("the line's id", Defines(Symbol::Line))?,
        };
        let (written, text) = (self.token, self.text("the line's text")?);
        if self.token.is_name() && self.touches_last() {
            let help = "write a quote inside text as \\\", or use curly ones there";
            return self
                .reader
                .error(self.token.at, "syntax", "the line's text ended at the quote before this")
                .help(help)
                .fail();
        }
        let mut line =
            Line { name: id.text, has_own_id: true, lacks_id, text, at: id.at, ..Line::default() };
        line.options.point_of_no_return = take_mark(&mut line.text);
        if line.text.contains(MARK) {
            self.reader.error(line.at, "repeated-option", "this line has more than one [!]");
        }
        self.reader.count_line(line.at);
        self.line_options(&mut line)
            .inspect_err(|_| self.skip_keys(written.text, written.origin))?;
        self.fill(&mut line, written.text, written.origin).map(|()| line)
    }

    /// Options and payload fields, to the end of the statement and in any block after it.
    pub fn line_options(&mut self, line: &mut Line) -> Parsed {
        let is_option = |it: &Self| it.at_keyword(LINE_OPTIONS) || !it.at_statement_end();
        while !self.at_block() && is_option(self) && !self.at_once_for_each() {
            self.line_option(line)?;
        }
        match self.at_block() {
            true => self.braces(LINE_OPTIONS, |parser| parser.line_option(line)),
            false => Ok(()),
        }
    }

    /// One option or payload field.
    pub fn line_option(&mut self, line: &mut Line) -> Parsed {
        if self.eat(",") {
            return Ok(());
        }
        if self.token.is_name() && self.ahead(1).is("=") {
            return self.field(line);
        }
        let start = self.token.at;
        match OPTIONS.iter().chain(UNRESERVED).find(|(keyword, _)| self.eat(keyword)) {
            Some((keyword, read)) => read(self, line, keyword, self.since(start)),
            None => self.unknown_option(),
        }
    }

    fn check_first_or_last(&mut self, line: &Line, at: Place) -> Parsed {
        if line.options.first && line.options.last {
            self.reader.warning(
                at,
                "conflict",
                "a line cannot be both first and last, so it comes first",
            );
        }
        Ok(())
    }

    fn line_weight(&mut self) -> Parsed<Score> {
        let at = self.token.at;
        match self.weight()? {
            weight if weight < Score::ZERO => {
                self.out_of_range(at, "a line's weight cannot be negative")
            }
            weight => Ok(weight),
        }
    }

    fn odds(&mut self) -> Parsed<u8> {
        let at = self.token.at;
        match self.percent()? {
            (percent, _) if percent.fract() == 0.0 => Ok(percent as u8),
            _ => self.out_of_range(at, "odds are a whole percentage, such as 50"),
        }
    }

    /// What follows `rare`.
    fn rarity(&mut self) -> Parsed<u8> {
        let at = self.token.at;
        if self.token.kind != Kind::Word
            || !self.token.text.starts_with(|c: char| c.is_ascii_digit())
        {
            return Ok(DEFAULT_RARITY);
        }
        match self.percent()? {
            (percent @ 1.0..=50.0, true) if percent.fract() == 0.0 => Ok(percent as u8),
            _ => {
                self.out_of_range(at, "write how rare it is as a whole percentage, from 1% to 50%")
            }
        }
    }

    /// What follows `if`.
    fn condition(&mut self) -> Parsed<CriterionId> {
        let start = self.token.at;
        let expression = self.expression()?;
        if self.token.is_name() && self.ahead(1).is_any(AFTER_A_KEY) {
            let help =
                "join two tests with \"and\"; if it is a payload field, move it before \"if\"";
            let message =
                format!("it is not clear whether \"{}\" belongs to the \"if\"", self.token.text);
            return self.reader.error(self.token.at, "syntax", message).help(help).fail();
        }
        Ok(self.reader.add_criterion(expression, Modifiers::default(), self.since(start)))
    }

    fn point(&mut self) -> Parsed<PointOfNoReturn> {
        match self.one_of(&["after", "reported"])? {
            "after" => self.time().map(PointOfNoReturn::Time),
            _ => Ok(PointOfNoReturn::Reported),
        }
    }

    fn field(&mut self, line: &mut Line) -> Parsed {
        self.check_field_name(line);
        let name = self.name("a field's name", Writes(Symbol::Field))?;
        self.advance();
        let (at, value) = (self.token.at, self.field_value()?);
        if let FieldValue::Text(path) = &value
            && path.contains('\n')
            && crate::assets::is_path_when_filled(path)
        {
            let message = "this path holds a line break, which is what \\n means in quotes";
            self.reader.warning(at, "stray-character", message).help("in a path, use /");
        }
        self.add_field(line, Field { name: name.text, value }, name.at)
    }

    pub fn field_value(&mut self) -> Parsed<FieldValue> {
        let token = self.token;
        if let Some(key) = self.fact_reference()? {
            return Ok(FieldValue::Fact(key));
        }
        if token.kind == Kind::Text {
            return self.text("a value").map(FieldValue::Text);
        }
        if !self.at_number() {
            return Ok(FieldValue::Text(self.word("a value")?.text));
        }
        self.reader.check_exact(token.text, token.at);
        let (low, high) = self.number_range()?;
        Ok(if low == high { FieldValue::Number(low) } else { FieldValue::Between(low, high) })
    }

    pub(super) fn add_field(&mut self, line: &mut Line, field: Field, at: Place) -> Parsed {
        if line.payload.iter().any(|other| other.name.eq_ignore_ascii_case(&field.name)) {
            return self
                .reader
                .error(
                    at,
                    "repeated-option",
                    format!("the field \"{}\" is given twice", field.name),
                )
                .fail();
        }
        line.payload.push(field);
        let facts = line.payload.iter().filter(|field| matches!(field.value, FieldValue::Fact(_)));
        if line.payload.len() > MAX_PAYLOAD_FIELDS || facts.count() > MAX_PAYLOAD_FACTS {
            line.payload.pop();
            let message = format!(
                "a line may have {MAX_PAYLOAD_FIELDS} payload fields at most, and {MAX_PAYLOAD_FACTS} of them may be a {{key}}"
            );
            return self.reader.error(at, "limit", message).fail();
        }
        Ok(())
    }
}

pub(super) fn set_flag(group: &mut Group, keyword: &str) {
    match keyword {
        "sequential" => group.sequential = true,
        "no repeat" => group.no_repeat = true,
        _ => group.permit_repeats = true,
    }
}
