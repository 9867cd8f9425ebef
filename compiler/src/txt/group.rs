//! Groups, their lines and the lines' options.

use super::lexer::{Kind, Token};
use super::source2::Response;
use super::{Keywords, Parser, mapbase};
use crate::limits::MAX_TEXT_BYTES;
use crate::model::Role::Reads;
use crate::model::{Dialect, Field, FieldValue, Interval, Line, Place, Symbol};
use sayso_kernel::number::whole_decimal;

pub(super) const FLAGS: Keywords = &["permitrepeats", "sequential", "norepeat"];

const DEFAULT_DELAY: Interval = Interval { low: 2_800_000, high: 3_200_000 };

impl<'t> Parser<'t, '_> {
    pub(super) fn group(&mut self, keyword: Token<'_>) -> Option<()> {
        let name = self.defined_name(keyword, Symbol::Group)?;
        let mut response = Response::new(name.text, name.at);
        let (mut defaults, mut has_begun, mut has_closed) = (Line::default(), false, false);
        while self.token.kind != Kind::End && self.token.among(self.grammar.statements).is_none() {
            if !has_begun && self.token.among(self.grammar.options).is_some() {
                self.option(&mut defaults, self.grammar.ends_outside);
            } else if self.token.is_bare(&["{"]) {
                (has_begun, has_closed) = (true, true);
                self.braced_lines(&mut response, &defaults);
            } else if self.is(Dialect::Mapbase) && self.token.is_bare(&["}"]) {
                self.advance();
                break;
            } else if has_closed
                && self.token.among(self.grammar.line_types).is_none()
                && !self.token.is_brace()
            {
                // Probably a misspelt keyword, whose block is not more of this group.
                break;
            } else {
                has_begun |= self.token.among(self.grammar.line_types).is_some();
                self.line(&mut response, &defaults, self.grammar.ends_outside);
            }
        }
        self.define_response(response, ("", &[]));
        Some(())
    }

    pub(super) fn braced_lines(&mut self, response: &mut Response<'t>, defaults: &Line) {
        let opening = self.advance().at;
        while !self.close_block(opening) {
            if self.is(Dialect::Source2) && self.rule_part(response, defaults) {
                continue;
            }
            let group = &mut response.group;
            let flag = match self.token.among(FLAGS) {
                Some("sequential") => &mut group.sequential,
                Some("norepeat") => &mut group.no_repeat,
                Some(_) => &mut group.permit_repeats,
                None => {
                    self.line(response, defaults, self.grammar.line_types);
                    continue;
                }
            };
            *flag = true;
            self.advance();
        }
    }

    fn line(&mut self, response: &mut Response<'t>, defaults: &Line, ends: Keywords) {
        if let Some(mut line) = self.single_line(defaults, ends) {
            self.chain(&mut line, &response.family, ends);
            response.group.lines.push(line);
        }
    }

    /// Takes a line's value. Only there does Mapbase read `\"` as a quote.
    fn value(&mut self) -> (Token<'t>, String) {
        if self.token.kind == Kind::Quoted && self.token.text.ends_with('\\') {
            self.reader.note_sign(Dialect::Mapbase, self.token.at);
            if self.is(Dialect::Mapbase) {
                let start = self.origin(self.token.text).offset as usize - 1;
                self.token = self.lexer.with_escapes(self.token, &self.text[start..]);
            }
        }
        let token = self.advance();
        let has_escapes = self.is(Dialect::Mapbase) && token.kind != Kind::Bare;
        (token, if has_escapes { token.text.replace("\\\"", "\"") } else { token.text.to_owned() })
    }

    pub(super) fn single_line(&mut self, defaults: &Line, ends: Keywords) -> Option<Line> {
        let first = self.advance();
        let Some(line_type) = first.among(self.grammar.line_types).filter(|_| self.at_value(ends))
        else {
            self.skip_line(first);
            return None;
        };
        let (value, text) = self.value();
        self.reader.count_line(value.at);
        self.reader.count_parts(value.text.len() / 32, value.at);
        let mut line = Line {
            name: text.clone(),
            options: defaults.options.clone(),
            at: value.at,
            ..Line::default()
        };
        if line_type == "response" {
            self.record(value.text, Reads(Symbol::Group));
            let name = self.name(value);
            line.group = Some(self.reader.refer_to_group(name));
        } else {
            line.payload =
                vec![Field { name: line_type.to_owned(), value: FieldValue::Text(text.clone()) }];
        }
        self.count_defaults(defaults, line.at);
        line.payload.extend_from_slice(&defaults.payload);
        while !self.at_end_or(ends) && !self.at_link() {
            self.option(&mut line, ends);
        }
        if line.followups.is_empty() {
            line.followups.clone_from(&defaults.followups);
        }
        if matches!(line_type, "print" | "entityio" | "vscript" | "vscript_file") {
            (line.options.duration, line.options.passing) = (Some(0), true);
            line.options.no_writes = line_type == "entityio";
        }
        if line_type == "print" {
            line.text = text;
            if self.is(Dialect::Mapbase) {
                mapbase::time_print(&mut line);
            }
        } else if line.group.is_none() && self.token.comment().len() <= MAX_TEXT_BYTES {
            line.text = self.token.comment().trim_start_matches('/').trim().to_owned();
            self.reader.record_comment_as_text(value.at);
        }
        Some(line)
    }

    /// A sound may be called `fire` or `delay`, but then no argument follows it.
    fn at_value(&self, ends: Keywords) -> bool {
        let lacks_value = self.token.is_bare(self.grammar.options) && {
            let next = { self.lexer }.next();
            !(next.starts_line
                || next.is_brace()
                || next.is_bare(ends)
                || next.among(self.grammar.options).is_some())
        };
        !self.at_end_or(&[]) && !lacks_value
    }

    /// Every line gets its own copy of the defaults, so they count again for each.
    pub(super) fn count_defaults(&mut self, defaults: &Line, at: Place) {
        let carried: usize =
            defaults.followups.iter().map(|followup| 1 + followup.facts.len()).sum();
        self.reader.count_parts(4 * (carried + defaults.payload.len()), at);
    }

    /// Skips a text line that starts with `first`, but no brace, so that blocks still end.
    fn skip_line(&mut self, first: Token<'_>) {
        if first.among(self.grammar.line_types).is_some() {
            self.incomplete(first);
        } else if first.is_brace() {
            self.reader.warning(
                first.at,
                "unknown-keyword",
                format!("this {} is out of place, so it is skipped", first.text),
            );
            return;
        } else {
            let message = format!(
                "\"{}\" is not a type of line, so the rest of this line is skipped",
                first.text
            );
            let report = self.reader.warning(first.at, "unknown-keyword", message);
            match (first.among(FLAGS), first.among(self.grammar.options)) {
                (Some(_), _) => report.help("a flag stands inside the group's braces"),
                (_, Some(_)) => {
                    report.help("an option stands after a line's value, on the same line")
                }
                _ => report
                    .suggest(
                        first.text,
                        self.grammar
                            .line_types
                            .iter()
                            .chain(FLAGS)
                            .chain(self.grammar.statements)
                            .copied(),
                    )
                    .help_if_remark(first.text),
            };
            self.note_skipped_definition(first);
            // In a group whose } is missing, a criterion's definition would stand here too.
            if first.is("criteria") && self.reader.find_criterion(self.token.text).is_some() {
                self.reader.note_sign(Dialect::Source2, first.at);
            }
        }
        while !self.at_end_or(&[]) {
            self.skip();
        }
    }

    /// Takes one option. One that is unknown or incomplete is reported, and changes nothing.
    pub(super) fn option(&mut self, line: &mut Line, ends: Keywords) -> Option<()> {
        let token = self.advance();
        let options = &mut line.options;
        match token.among(self.grammar.options) {
            Some("then") => line.followups.push(self.followup(token, ends)?),
            Some("displayfirst") => options.first = true,
            Some("displaylast") => options.last = true,
            Some("speakonce") => options.once_each = true,
            Some("defaultdelay") => options.delay = Some(DEFAULT_DELAY),
            Some("nodelay") => {
                options.delay = Some(Interval::default());
                if !self.token.starts_line && whole_decimal(self.token.text).is_some() {
                    self.advance();
                }
            }
            Some(flag @ ("noscene" | "stop_on_nonidle")) => {
                set_field(line, flag, FieldValue::Number(1.0))
            }
            Some(flag @ ("interrupt_and_cancel" | "cancel_existing")) => {
                options.cuts_in = true;
                set_field(line, flag, FieldValue::Number(1.0))
            }
            Some("thensimple") => {
                let message = "\"thensimple\" follows no line here, so it is skipped";
                self.reader.warning(token.at, "unknown-keyword", message);
            }
            Some("fire") => self.fire(token, line, ends)?,
            Some(option) => {
                let argument = self.option_argument(token, self.grammar.options, ends)?;
                self.option_with_argument(option, argument, line);
            }
            None => {
                self.note_unknown(token);
                let message =
                    format!("a line has no option called \"{}\", so it is skipped", token.text);
                let report = self.reader.warning(token.at, "unknown-keyword", message);
                match token.among(FLAGS) {
                    Some(_) => report.help("this is a flag of the group: put it on a line of its own, inside the braces"),
                    None => report.suggest(token.text, self.grammar.options.iter().copied()).help_if_remark(token.text),
                };
            }
        }
        Some(())
    }

    /// One of `options` is no argument: it shows that the argument was left out.
    fn option_argument(
        &mut self,
        keyword: Token<'_>,
        options: Keywords,
        ends: Keywords,
    ) -> Option<Token<'t>> {
        if self.token.among(options).is_some() {
            self.incomplete(keyword);
            return None;
        }
        self.argument(keyword, ends)
    }

    fn option_with_argument(&mut self, option: &str, argument: Token<'_>, line: &mut Line) {
        let options = &mut line.options;
        match option {
            "weight" => options.weight = Some(self.weight(argument, false)),
            "odds" => {
                let percent = self.precise(argument.text, argument.at);
                options.odds = Some(self.within(percent, 0.0, 100.0, argument.at) as u8);
            }
            "predelay" => options.predelay = Some(self.interval(argument)),
            "delay" => options.delay = Some(self.interval(argument)),
            "respeakdelay" => options.respeak = Some(self.interval(argument)),
            "weapondelay" => {
                let Interval { low, high } = self.interval(argument);
                let seconds = |time| (time as f64 / 1e6) as f32;
                let value = if low == high {
                    FieldValue::Number(seconds(low))
                } else {
                    FieldValue::Between(seconds(low), seconds(high))
                };
                set_field(line, option, value);
            }
            _ => set_field(line, option, FieldValue::Text(self.word(argument.text, argument.at))),
        }
    }

    fn fire(&mut self, keyword: Token<'_>, line: &mut Line, ends: Keywords) -> Option<()> {
        // An entity or an input may well be called "Fire" or "Delay".
        let entity = self.option_argument(keyword, &["then"], ends)?;
        let input = self.option_argument(keyword, &["then"], ends)?;
        let delay = self.option_argument(keyword, self.grammar.options, ends)?;
        set_field(line, "fire", FieldValue::Text(self.word(entity.text, entity.at)));
        line.payload.retain(|field| field.name != "fire_entity");
        if let Some(value) = mapbase::fired_entity(entity).filter(|_| self.is(Dialect::Mapbase)) {
            set_field(line, "fire_entity", value);
        }
        set_field(line, "fire_input", FieldValue::Text(self.word(input.text, input.at)));
        set_field(line, "fire_delay", FieldValue::Number(self.number(delay.text, delay.at)));
        self.reader.count_parts(3, keyword.at);
        Some(())
    }
}

fn set_field(line: &mut Line, name: &str, value: FieldValue) {
    match line.payload.iter_mut().find(|field| field.name == name) {
        Some(field) => field.value = value,
        None => line.payload.push(Field { name: name.to_owned(), value }),
    }
}
