//! Rules and their beats.

use super::criteria::presence;
use super::line::set_flag;
use super::parser::{Keywords, Parser};
use crate::model::Role::{Defines, Reads, Writes};
use crate::model::{
    Action, Group, Guard, Line, Place, Policy, Resuming, Rule, Scope, Score, Spending, Symbol,
    Time, WhenBusy,
};
use crate::reader::{Modifiers, Name, Parsed};

pub const RULE_STATEMENTS: Keywords = &[
    "concept",
    "criteria",
    "optional",
    "score",
    "line",
    "response",
    "silence",
    "beat",
    "sequential",
    "no repeat",
    "permit repeats",
    "remember",
    "toggle",
    "forget",
    "then",
    "once",
    "cooldown",
    "chance",
    "priority",
    "when busy",
    "uninterruptible",
    "open scene",
    "close scene",
    "begin conversation",
    "end conversation",
    "introduce",
    "learn",
    "stimulus",
    "abandon talk",
    "keep its place",
];

/// Those that nobody would take for an option of the line before them.
const ABOUT_LINES: Keywords =
    &["line", "response", "silence", "beat", "sequential", "no repeat", "permit repeats"];

const DEFAULT_WAIT: Time = 10_000_000;
/// In place of a lapse, until the whole rule has been read.
const UNSTATED: Time = Time::MAX;
const DEFAULT_LAPSE: Time = 30_000_000;
const DEFAULT_KEEPING: Time = 300_000_000;

/// What a chance with no `%` is likely to mean.
pub(super) fn percent_meant(number: f64) -> f64 {
    if number < 1.0 { (number * 1e6).round() / 1e4 } else { number }
}

/// A rule that is being read.
pub struct RuleDraft {
    pub rule: Rule,
    /// The lines written in the rule.
    pub lines: Group,
    beat_lines: Vec<Line>,
    /// Whether its `concept` statement says `any`.
    any_concept: Option<bool>,
    silence: Option<Place>,
    /// The rule's own statements that trail a line, each with how many lines came before it.
    trailing: Vec<(Name, usize)>,
    /// A statement was not understood, so what seems to be missing may not be.
    pub has_errors: bool,
}

impl RuleDraft {
    pub fn new(name: Name) -> Self {
        let lines =
            Group { name: name.text.clone(), inline: true, at: name.at, ..Group::default() };
        let rule = Rule { name: name.text, at: name.at, ..Rule::default() };
        Self {
            rule,
            lines,
            beat_lines: Vec::new(),
            any_concept: None,
            silence: None,
            trailing: Vec::new(),
            has_errors: false,
        }
    }
}

impl Parser<'_, '_> {
    /// What follows `rule` or `replace rule`.
    pub(super) fn rule(&mut self, replaces: bool) -> Parsed {
        let name = self.name("the rule's name", Defines(Symbol::Rule))?;
        self.reader.rule = Some(name.text.as_str().into());
        let mut draft = RuleDraft::new(name);
        draft.rule.replaces = replaces;
        let errors = self.reader.errors();
        let read = self.block("a rule", RULE_STATEMENTS, |parser, keyword, at| {
            parser.rule_statement(&mut draft, keyword, at)
        });
        draft.has_errors = self.reader.errors() > errors;
        self.check_trailing(&draft);
        self.finish_rule(draft);
        self.reader.rule = None;
        read
    }

    /// `line a "One." cooldown 30` reads as if only that line cooled down.
    fn check_trailing(&mut self, draft: &RuleDraft) {
        let lines = draft.lines.lines.len();
        let has_others = lines > 1 || !draft.rule.groups.is_empty();
        // In a rule that is written on one row, what follows all its lines is plainly the rule's.
        let is_plain = |(word, before): &&(Name, usize)| {
            word.at.line == draft.rule.at.line && *before == lines
        };
        for (word, _) in draft.trailing.iter().filter(|it| has_others && !is_plain(it)) {
            let message = format!(
                "\"{}\" applies to the whole rule, not just to the line before it",
                word.text
            );
            self.reader
                .warning(word.at, "option-of-rule", message)
                .help("if that is meant, move it to a row of its own; if not, give this line a rule of its own");
        }
    }

    /// What follows one of [`RULE_STATEMENTS`].
    pub fn rule_statement(
        &mut self,
        draft: &mut RuleDraft,
        keyword: &'static str,
        at: Place,
    ) -> Parsed {
        let rule = &mut draft.rule;
        match keyword {
            "concept" => self.rule_concept(draft, at)?,
            "criteria" | "optional" => {
                rule.criteria.extend(self.criteria(keyword == "criteria", &[])?)
            }
            "score" => self.set(&mut rule.forced_score, keyword, at, Self::forced_score)?,
            "line" => {
                draft.lines.lines.push(self.line_outside_beat()?);
                if self.at_keyword(RULE_STATEMENTS) && !self.at_keyword(ABOUT_LINES) {
                    let word = Name { text: self.token.text.into(), at: self.token.at };
                    draft.trailing.push((word, draft.lines.lines.len()));
                }
            }
            "response" => self.responses(rule)?,
            "silence" => draft.silence = Some(at),
            "beat" => self.set(&mut rule.beat, keyword, at, |parser| {
                parser.beat(&mut draft.beat_lines, at)
            })?,
            "sequential" | "no repeat" | "permit repeats" => set_flag(&mut draft.lines, keyword),
            "remember" | "toggle" | "forget" => rule.writes.extend(self.writes(keyword)?),
            "then" => rule.followups.push(self.followup(at)?),
            "once" => self.set(&mut rule.once, keyword, at, Self::spending)?,
            "cooldown" => self.set(&mut rule.cooldown, keyword, at, Self::cooldown)?,
            "keep its place" => self.set(&mut rule.keeps_place, keyword, at, Self::keeping)?,
            "chance" => self.set(&mut rule.chance, keyword, at, Self::chance)?,
            "priority" | "when busy" | "uninterruptible" => {
                self.policy(&mut rule.policy, keyword, at)?
            }
            _ => {
                self.reader.count_parts(2, at);
                rule.actions.push(Action { kind: self.action(keyword)?, at: self.since(at) });
            }
        }
        Ok(())
    }

    fn rule_concept(&mut self, draft: &mut RuleDraft, at: Place) -> Parsed {
        const CHOICE: &str =
            "to answer several concepts, write them with | between: concept OnHit|OnFall";
        if draft.any_concept.is_some() {
            return self
                .reader
                .error(at, "repeated-option", "this rule already has a concept")
                .help(CHOICE)
                .fail();
        }
        let start = self.token.at;
        let is_any = *draft.any_concept.insert(self.eat("any"));
        if !is_any {
            if !self.token.is_name() || self.at_number() {
                return self.expected("a concept's name").fail();
            }
            let expression = self.equality("concept", false)?;
            draft.rule.criteria.push(self.reader.add_criterion(
                expression,
                Modifiers::default(),
                self.since(start),
            ));
        }
        if self.token.is_any(&["or", ","])
            || self.token.is_name() && !self.at_statement_end() && !self.ahead(1).is("=")
        {
            return self.expected("the end of the line").help(CHOICE).fail();
        }
        Ok(())
    }

    fn responses(&mut self, rule: &mut Rule) -> Parsed {
        loop {
            let name = self.name("a group's name", Reads(Symbol::Group))?;
            rule.groups.push(self.reader.refer_to_group(name));
            self.eat(",");
            if self.at_keyword(&["weight", "odds"]) || self.at_block() {
                let help = "a rule only names its groups; define a group, and weigh the groups in it, outside any rule";
                return self.expected("a group's name").help(help).fail();
            }
            if self.at_statement_end() {
                return Ok(());
            }
        }
    }

    fn forced_score(&mut self) -> Parsed<Score> {
        let at = self.token.at;
        match self.weight()? {
            score if score > Score::ZERO => Ok(score),
            _ => self.out_of_range(at, "a score must be above 0"),
        }
    }

    /// What follows `once`, or a cooldown's time.
    fn spending(&mut self) -> Parsed<Spending> {
        let scope = if self.eat("each") { Scope::EachSpeaker } else { Scope::Everyone };
        if self.token.is_any(&["for", "per"]) && !self.ahead(1).is_any(&["each", "="]) {
            let help = "write \"for each\" and a fact's key, as in: for each squad";
            return self.expected("\"for each\"").help(help).fail();
        }
        let has_index = self.eat("for each") || self.eat(", for each");
        Ok(Spending { scope, index: has_index.then(|| self.each_value()).transpose()? })
    }

    pub(super) fn cooldown(&mut self) -> Parsed<(Time, Spending)> {
        Ok((self.time()?, self.spending()?))
    }

    /// Whether a `once` that can only be the rule's comes next.
    pub fn at_once_for_each(&self) -> bool {
        ["once for each", "once each for each", "once each , for each"]
            .iter()
            .any(|it| self.at_phrase(it))
    }

    /// What follows `keep its place`.
    fn keeping(&mut self) -> Parsed<Resuming> {
        let lapse = if self.eat("for") { self.length_of_time()? } else { UNSTATED };
        let names_bridge = self.eat("rejoin") || self.eat(", rejoin");
        let rejoin = names_bridge.then(|| self.name("a concept", Writes(Symbol::Concept)));
        Ok(Resuming { rejoin: rejoin.transpose()?.map(|name| name.text), lapse })
    }

    fn chance(&mut self) -> Parsed<u32> {
        let at = self.token.at;
        match self.percent()? {
            (percent, true) => Ok((percent * 10_000.0).round() as u32),
            (number, false) => {
                let meant = percent_meant(number);
                self.reader
                    .error(at, "syntax", "a chance is a percentage, and needs its %")
                    .help(format!("did you mean {meant}%?"))
                    .fail()
            }
        }
    }

    /// What follows `priority`, `when busy` or `uninterruptible`.
    pub(super) fn policy(&mut self, policy: &mut Policy, keyword: &str, at: Place) -> Parsed {
        let wait = |parser: &mut Self| {
            if parser.at_statement_end() { Ok(DEFAULT_WAIT) } else { parser.time() }
        };
        match keyword {
            "priority" => self.set(&mut policy.priority, keyword, at, |parser| {
                parser.whole_number(-1_000_000_000..=1_000_000_000).map(|priority| priority as i32)
            }),
            "when busy" => self.set(&mut policy.when_busy, keyword, at, |parser| {
                Ok(match parser.one_of(&["interrupt", "wait", "drop"])? {
                    "interrupt" => WhenBusy::Interrupt,
                    "wait" => WhenBusy::Wait(wait(parser)?),
                    _ => WhenBusy::Drop,
                })
            }),
            _ => self.set(&mut policy.uninterruptible, keyword, at, |parser| {
                match parser.eat("others") {
                    true if parser.one_of(&["wait", "ignored"])? == "ignored" => Ok(Guard::Ignore),
                    true => wait(parser).map(Guard::Wait),
                    false => Ok(Guard::Wait(DEFAULT_WAIT)),
                }
            }),
        }
    }

    fn beat(&mut self, lines: &mut Vec<Line>, start: Place) -> Parsed<Resuming> {
        let (mut rejoin, mut lapse, errors) = (None, None, self.reader.errors());
        self.block("a beat", &["line", "rejoin", "lapse"], |parser, keyword, at| match keyword {
            "line" => parser.line().map(|line| lines.push(line)),
            "rejoin" => parser.set(&mut rejoin, keyword, at, |parser| {
                Ok(parser.name("a concept", Writes(Symbol::Concept))?.text)
            }),
            _ => parser.set(&mut lapse, keyword, at, Self::time),
        })?;
        if lines.is_empty() && self.reader.errors() == errors {
            self.reader.error(start, "no-lines", "this beat has no lines");
        }
        self.check_beat(lines);
        Ok(Resuming { rejoin, lapse: lapse.unwrap_or(UNSTATED) })
    }

    fn check_beat(&mut self, lines: &[Line]) {
        for line in lines.iter().filter(|line| line.options.point_of_no_return.is_some()).skip(1) {
            self.reader.error(
                line.at,
                "repeated-option",
                "this beat already has a point of no return",
            );
        }
        for Line { options, at, .. } in lines {
            if options.weight.is_some()
                || options.odds.is_some()
                || options.first
                || options.last
                || options.once_each
                || options.condition.is_some()
            {
                let message = "a beat's lines are all spoken, in order, so they take no weight, odds, rare, first, last, once or if";
                self.reader.error(*at, "conflict", message);
            }
        }
    }

    /// Checks the rule as a whole, and adds it.
    pub fn finish_rule(&mut self, draft: RuleDraft) {
        let RuleDraft { mut rule, mut lines, beat_lines, any_concept, silence, has_errors, .. } =
            draft;
        let has_flags = lines.sequential || lines.no_repeat || lines.permit_repeats;
        let has_lines = !lines.lines.is_empty();
        let problem = if rule.beat.is_some()
            && (has_lines || has_flags || silence.is_some() || !rule.groups.is_empty())
        {
            Some((
                "conflict",
                "has a beat, so it can have no other lines",
                "move them into the beat, or into a rule of their own",
            ))
        } else if rule.beat.is_none() && !has_lines && silence.is_none() && rule.groups.is_empty() {
            Some((
                "no-lines",
                "has nothing to say",
                "add a line or a response; or \"silence\", if it should win and say nothing",
            ))
        } else if has_flags && !has_lines {
            Some((
                "no-lines",
                "says how to pick among its own lines, but has none",
                "put that inside the group that it responds with",
            ))
        } else {
            None
        };
        if let Some((code, problem, help)) = problem.filter(|_| !has_errors) {
            self.reader
                .error(rule.at, code, format!("the rule \"{}\" {problem}", rule.name))
                .help(help);
        }
        self.check_flags(&lines);
        let stated =
            rule.keeps_place.iter().chain(&rule.beat).map(|it| it.lapse).find(|&it| it != UNSTATED);
        let lapse = stated.unwrap_or(if rule.keeps_place.is_some() {
            DEFAULT_KEEPING
        } else {
            DEFAULT_LAPSE
        });
        rule.keeps_place.iter_mut().chain(&mut rule.beat).for_each(|it| it.lapse = lapse);

        if let Some(at) = silence {
            rule.groups.push(self.reader.add_group(Group {
                name: rule.name.clone(),
                inline: true,
                at,
                ..Group::default()
            }));
        }
        if rule.beat.is_some() {
            lines = Group { lines: beat_lines, sequential: true, ..lines };
        }
        if !lines.lines.is_empty() {
            // First, so that its identity does not depend on what else the rule responds with.
            rule.groups.insert(0, self.reader.add_group(lines));
        }
        if has_errors || any_concept == Some(true) {
            self.reader.allow_any_concept(rule.at);
        }
        if any_concept == Some(true) && rule.criteria.is_empty() {
            // A rule that scores nothing never wins.
            let modifiers = Modifiers { weight: Some(Score::LOWEST_WINNING), required: None };
            rule.criteria.push(self.reader.add_criterion(
                presence("concept", true),
                modifiers,
                rule.at,
            ));
        }
        self.reader.add_rule(rule);
    }
}
