//! What Source 2 adds: responses that are rules too, chains of lines, and concepts' priorities.

use super::lexer::{Kind, Token};
use super::rule::WriteBacks;
use super::{Keywords, Parser};
use crate::limits::MAX_GROUP_DEPTH;
use crate::model::Role::{Defines, Reads};
use crate::model::{
    Concept, CriterionId, Dialect, Followup, Group, Line, LineOptions, Place, Policy, Rule, Score,
    Symbol, Target, Test, Time,
};
use crate::reader::{Expression, Modifiers, NO_PRIORITY};
use sayso_kernel::identity::{combine, of_name};

const CHAIN: &str = "thensimple";
/// A link's rule outscores any that answers every concept.
const LINK_SCORE: Score = Score::from_thousandths(1_000_000_000);

/// The statements of a rule that may stand in a response.
const RULE_PARTS: Keywords =
    &["criteria", "criterion", "applycontext", "applycontexttoworld", "matchonce", "forceweight"];
const SIGNS: Keywords = &["conceptpriority", CHAIN, "interrupt_and_cancel", "cancel_existing"];

/// A response as it is being read. Outside Source 2, only its group is ever filled.
#[derive(Default)]
pub(super) struct Response<'t> {
    pub group: Group,
    /// The name of the outermost response that it stands in, which may be itself.
    pub family: String,
    depth: usize,
    rule: Rule,
    writes: WriteBacks<'t>,
    /// Its first statement of a rule's.
    first_part: Option<Token<'t>>,
    inner: Vec<Response<'t>>,
}

impl Response<'_> {
    pub fn new(name: String, at: Place) -> Self {
        let group = Group { name: name.clone(), at, ..Group::default() };
        Self { group, family: name, ..Self::default() }
    }
}

impl<'t> Parser<'t, '_> {
    /// Notes a word that means nothing here, if it is one of a dialect's.
    pub(super) fn note_unknown(&mut self, token: Token<'_>) {
        if token.among(SIGNS).is_some() {
            self.reader.note_sign(Dialect::Source2, token.at);
        } else if token.among(&["vscript", "vscript_file"]).is_some() {
            self.reader.note_sign(Dialect::Mapbase, token.at);
        }
    }

    pub(super) fn concept_priority(&mut self, keyword: Token<'_>) -> Option<()> {
        let concept = self.argument(keyword, &[])?;
        self.record(concept.text, Reads(Symbol::Concept));
        let value = self.argument(keyword, &[])?;
        let priority = match value.is("nopriority") {
            true => NO_PRIORITY,
            false => {
                let number = self.precise(value.text, value.at);
                self.within(number, -1e9, 1e9, value.at) as i32
            }
        };
        let (name, policy) =
            (self.name(concept), Policy { priority: Some(priority), ..Policy::default() });
        self.reader.define_concept(Concept {
            name: name.text,
            policy,
            at: name.at,
            ..Concept::default()
        });
        Some(())
    }

    /// Takes a statement of a rule's, or a response inside this one, if one comes next.
    pub(super) fn rule_part(&mut self, response: &mut Response<'t>, defaults: &Line) -> bool {
        if self.token.among(RULE_PARTS).is_some() {
            response.first_part.get_or_insert(self.token);
            self.reader.rule = Some(response.family.as_str().into());
            self.rule_statement(&mut response.rule, &mut response.writes);
            self.reader.rule = None;
        } else if self.token.is("response") && self.opens_block() {
            let inner = self.inner_response(response, defaults);
            response.inner.push(inner);
        } else {
            return false;
        }
        true
    }

    /// Whether a `{` ends this line or starts the next. No response has as many options as are looked at.
    fn opens_block(&self) -> bool {
        let mut lexer = self.lexer;
        let mut ahead = std::iter::repeat_with(|| lexer.next()).take(64);
        ahead.find(|it| it.starts_line || it.is_brace()).is_some_and(|it| it.is_bare(&["{"]))
    }

    fn inner_response(&mut self, outer: &Response<'t>, defaults: &Line) -> Response<'t> {
        let mut inner = Response::new(String::new(), self.advance().at);
        (inner.family, inner.depth) = (outer.family.clone(), outer.depth + 1);
        if inner.depth > MAX_GROUP_DEPTH {
            let message = format!("responses are nested more than {MAX_GROUP_DEPTH} deep");
            self.reader.stop(inner.group.at, message);
        }
        if !self.at_end_or(self.grammar.options) {
            let token = self.advance();
            self.record(token.text, Defines(Symbol::Group));
            (inner.group.name, inner.group.at) = (self.name(token).text, token.at);
        }
        let mut defaults = defaults.clone();
        self.count_defaults(&defaults, inner.group.at);
        while !self.at_end_or(&[]) {
            self.option(&mut defaults, &[]);
        }
        if self.token.kind != Kind::End {
            self.braced_lines(&mut inner, &defaults);
        }
        inner
    }

    /// Defines a response's group, and the rules that it and those inside it are. `outer` is the
    /// name and the criteria of the one that it stands in.
    pub(super) fn define_response(
        &mut self,
        response: Response<'t>,
        outer: (&str, &[CriterionId]),
    ) {
        let Response { mut group, mut rule, writes, first_part, inner, depth, .. } = response;
        if group.name.is_empty() && depth > 0 {
            (group.name, group.inline) = (self.inner_name(outer.0, &rule), true);
        }
        self.reader.count_parts(outer.1.len(), group.at);
        rule.criteria.splice(..0, outer.1.iter().copied());
        (rule.name, rule.at) = (group.name.clone(), group.at);
        let (name, criteria) = (rule.name.clone(), rule.criteria.clone());
        if !criteria.is_empty() {
            // Rules of one name all compete, so each keeps its own lines.
            let earlier = self.reader.find_group(&name);
            group.inline |= earlier.is_some_and(|id| !self.reader.model.groups[id].imported);
            rule.groups.extend(match group.inline {
                true => Some(self.reader.add_group(group)),
                false => {
                    self.reader.define_group(group);
                    self.reader.find_group(&name)
                }
            });
            self.add_rule(rule, writes);
        } else {
            if let Some(part) = first_part {
                let message = format!(
                    "a response with no criteria is no rule, so \"{}\" does nothing",
                    part.text
                );
                self.reader.warning(part.at, "no-effect", message);
            }
            self.reader.define_group(group);
        }
        inner.into_iter().for_each(|inner| self.define_response(inner, (&name, &criteria)));
    }

    /// `Outer+Hurt+Alone`, which stays the same when responses are moved.
    fn inner_name(&mut self, outer: &str, rule: &Rule) -> String {
        let criteria = rule.criteria.iter().map(|&id| &self.reader.model.criteria[id]);
        let mut name = outer.to_owned();
        for part in criteria.filter_map(|criterion| criterion.name.as_deref()) {
            if name.len() + part.len() < 2 * crate::limits::MAX_NAME_BYTES {
                name.extend(["+", part]);
            }
        }
        self.reader.make_up_name(if name == outer { name + "+" } else { name })
    }

    /// Takes each `thensimple DELAY LINE` after `head`. A link is a rule with a concept of its own,
    /// which the line before it asks its own speaker for.
    pub(super) fn chain(&mut self, head: &mut Line, family: &str, ends: Keywords) {
        let mut links: Vec<(Time, Place, Line)> = Vec::new();
        while self.at_link() {
            let keyword = self.advance();
            let Some(delay) = self.argument(keyword, ends) else { continue };
            let seconds = self.precise(delay.text, delay.at);
            let delay = self.time(seconds, delay.at);
            if self.at_end_or(&[]) {
                self.incomplete(keyword);
            } else if let Some(mut line) = self.single_line(&Line::default(), ends) {
                hoist(&mut line.options, &mut head.options);
                links.push((delay, keyword.at, line));
            }
        }
        if links.is_empty() {
            return;
        }
        let hash = links
            .iter()
            .fold(of_name(&head.name), |hash, link| combine(hash, of_name(&link.2.name)));
        let stem = self.reader.make_up_name(format!("{family}+{:08x}", hash as u32));
        let mut next = None;
        for (nth, (delay, at, mut line)) in links.into_iter().enumerate().rev() {
            let name = format!("{stem}+then{}", nth + 1);
            line.followups.extend(next.replace(ask_for_link(&name, delay, at)));
            self.add_link(name, line);
        }
        head.followups.extend(next);
    }

    pub(super) fn at_link(&self) -> bool {
        self.is(Dialect::Source2) && !self.token.starts_line && self.token.is(CHAIN)
    }

    fn add_link(&mut self, name: String, line: Line) {
        let at = line.at;
        let (key, words) = ("concept".into(), vec![name.clone()]);
        let test = Expression::Test(Test::Word { key, words, negated: false, if_missing: false });
        let criteria = vec![self.reader.add_criterion(test, Modifiers::default(), at)];
        let group = Group {
            name: name.clone(),
            inline: true,
            permit_repeats: true,
            lines: vec![line],
            at,
            ..Group::default()
        };
        let groups = vec![self.reader.add_group(group)];
        let rule =
            Rule { name, criteria, groups, forced_score: Some(LINK_SCORE), at, ..Rule::default() };
        self.add_rule(Rule { is_link: true, ..rule }, WriteBacks::default());
    }
}

fn ask_for_link(name: &str, delay: Time, at: Place) -> Followup {
    let (concept, facts) = (name.into(), Vec::new());
    Followup { target: Target::Issuer, concept, facts, delay, from_start: false, at }
}

/// A chain is picked as a whole, so the options about picking belong to its first line.
fn hoist(link: &mut LineOptions, head: &mut LineOptions) {
    use std::mem::take;
    head.weight = head.weight.or(link.weight.take());
    head.odds = head.odds.or(link.odds.take());
    head.respeak = head.respeak.or(link.respeak.take());
    head.first |= take(&mut link.first);
    head.last |= take(&mut link.last);
    head.once_each |= take(&mut link.once_each);
}
