//! Adds criteria, and at the end binds their names and puts members before their composites.

use super::{Name, Reader, Reference};
use crate::limits::{MAX_COMPOSITE_DEPTH, MAX_COMPOSITE_TESTS, MAX_CRITERIA};
use crate::model::{Criterion, CriterionId, Place, Score, Symbol, Test, fold_word};
use crate::suggest::Suggester;
use std::mem::take;

/// What a criterion tests, before it is given a name, a weight or a place in a rule.
pub enum Expression {
    Test(Test),
    /// A number test whose low or high bound is an enumeration's member.
    Enumerated(Test, [Option<Name>; 2]),
    Named {
        name: Name,
        negated: bool,
    },
}

/// How a [`Expression`] is used. What is `None` is as the named criterion has it, or else the default.
#[derive(Clone, Copy, Default)]
pub struct Modifiers {
    pub weight: Option<Score>,
    pub required: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) enum End {
    Low,
    High,
}

/// The criterion `placeholder` is overwritten with the one that is referred to.
pub(super) struct CriterionReference {
    placeholder: CriterionId,
    reference: Reference,
    negated: bool,
    modifiers: Modifiers,
}

impl Reader {
    pub fn add_criterion(
        &mut self,
        expression: Expression,
        modifiers: Modifiers,
        at: Place,
    ) -> CriterionId {
        let id = self.model.criteria.len();
        self.keep_within(id + 1, MAX_CRITERIA, "criteria", at);
        let test = match expression {
            Expression::Test(test) => test,
            Expression::Enumerated(test, ends) => {
                for (name, end) in ends.into_iter().zip([End::Low, End::High]) {
                    let reference = name.map(|name| (self.reference(name), Some((id, end))));
                    self.member_references.extend(reference);
                }
                test
            }
            Expression::Named { name, negated } => {
                let reference = self.reference(name);
                self.criterion_references.push(CriterionReference {
                    placeholder: id,
                    reference,
                    negated,
                    modifiers,
                });
                Test::Sum(Vec::new())
            }
        };
        let (weight, required) =
            (modifiers.weight.unwrap_or(Score::ONE), modifiers.required.unwrap_or(true));
        self.model.criteria.push(Criterion {
            name: None,
            test,
            weight,
            required,
            imported: false,
            at,
        });
        id
    }

    /// Adds a named criterion. It takes the name from the base's, but not from an earlier one.
    pub fn define_criterion(&mut self, name: Name, expression: Expression, modifiers: Modifiers) {
        let first = self.find_criterion(&name.text).map(|id| &self.model.criteria[id]);
        if let Some(first) = first.filter(|first| !first.imported) {
            self.repeated("criterion", &name.text, name.at, first.at);
            return;
        }
        let id = self.add_criterion(expression, modifiers, name.at);
        self.criteria.insert(fold_word(&name.text).into_owned(), id);
        self.model.criteria[id].name = Some(name.text);
    }

    /// The criterion of that name, among those read so far.
    pub fn find_criterion(&self, name: &str) -> Option<CriterionId> {
        self.criteria.get(&*fold_word(name)).copied()
    }

    /// Gives every criterion its final id. A rule with an unknown criterion is left with [`UNKNOWN`].
    pub(super) fn resolve_criteria(&mut self) {
        let references = take(&mut self.criterion_references);
        let mut pending: Vec<_> = take(&mut self.model.criteria)
            .into_iter()
            .map(|criterion| Pending { criterion, reference: None, state: State::Waiting })
            .collect();
        self.bind_criteria(&references, &mut pending);
        let mut extents = Vec::new();
        for root in 0..pending.len() {
            self.sort_from(root, &mut pending, &mut extents);
        }
        for id in self.model.rules.iter_mut().flat_map(|rule| &mut rule.criteria) {
            *id = pending[*id].placed().unwrap_or(UNKNOWN);
        }
        self.place_conditions(&|id| pending[id].placed().unwrap_or(UNKNOWN));
    }

    /// Makes the criterion that each placeholder refers to its only member, so that it sorts after it.
    fn bind_criteria<'m>(
        &mut self,
        references: &'m [CriterionReference],
        pending: &mut [Pending<'m>],
    ) {
        let mut unknown = Vec::new();
        for entry in references {
            let name = &entry.reference.name;
            let found = self.find_criterion(&name.text).map(|id| (id, pending[id].criterion.at));
            let placeholder = &mut pending[entry.placeholder];
            placeholder.reference = Some(entry);
            match found {
                Some((id, at)) if !self.must_precede_use(name, at) => {
                    placeholder.criterion.test = Test::Sum(vec![id])
                }
                _ => {
                    placeholder.state = State::Broken;
                    unknown.push((entry, found.map(|(_, at)| at)));
                }
            }
        }
        if unknown.is_empty() {
            return;
        }
        let mut in_rule = vec![false; pending.len()];
        self.model.rules.iter().flat_map(|rule| &rule.criteria).for_each(|&id| in_rule[id] = true);
        let names = Suggester::new(pending.iter().filter_map(|p| p.criterion.name.as_deref()));
        for (entry, later) in unknown {
            let kind = UnknownKind {
                symbol: Symbol::Criterion,
                noun: "criterion",
                code: "unknown-criterion",
                drops_rule: in_rule[entry.placeholder],
                help: match &*entry.reference.name.text {
                    "here" => "a count is compared with something, as in here(kind=guard)>0",
                    _ => {
                        "define it with \"criterion\"; to test a fact, write key=value or key=this|that, with quotes around a value that has blanks: room=\"engine room\""
                    }
                },
            };
            self.unknown_name(&entry.reference, kind, later, &names);
        }
    }

    /// `.txt` must define its names before it uses them.
    pub(super) fn must_precede_use(&self, used: &Name, defined: Place) -> bool {
        self.is_txt(used.at) && self.is_txt(defined)
    }

    pub(super) fn unknown_name(
        &mut self,
        reference: &Reference,
        kind: UnknownKind,
        later: Option<Place>,
        names: &Suggester<'_>,
    ) {
        let (name, is_txt) = (&reference.name.text, self.is_txt(reference.name.at));
        let yet = if later.is_some() { " yet" } else { "" };
        let ignored = self.ignored.get(&(kind.symbol, fold_word(name).into_owned()));
        let ignored = ignored.filter(|_| later.is_none()).map(|&at| self.location(at));
        let problem = match &ignored {
            Some(place) => {
                format!("the {} \"{name}\" is defined at {place}, but was ignored", kind.noun)
            }
            None => format!("no {} is called \"{name}\"{yet}", kind.noun),
        };
        let message = match &reference.rule {
            Some(rule) if is_txt && kind.drops_rule => {
                format!("the rule \"{rule}\" is dropped: {problem}")
            }
            _ if is_txt => format!("{problem}, so it is skipped"),
            _ => problem,
        };
        let later = later.map(|at| self.location(at));
        let report = self.mistake_in(reference, kind.code, message);
        match later {
            Some(place) => report.help(format!("move its definition, at {place}, above this line")),
            None if ignored.is_some() => report.help("mend what the warning on that line names"),
            None if is_txt => report.suggest_from(name, names).help_if_remark(name),
            None => report.help(kind.help).suggest_from(name, names),
        };
    }

    /// Topological sort by depth-first search, with an explicit stack since chains may be very long.
    fn sort_from(&mut self, root: usize, pending: &mut [Pending<'_>], extents: &mut Vec<Extent>) {
        if pending[root].state != State::Waiting {
            return;
        }
        let mut stack = vec![(root, 0)];
        while let Some((id, next)) = stack.pop() {
            pending[id].state = State::Open;
            let Some(&member) = pending[id].criterion.test.members().get(next) else {
                pending[id].state =
                    self.place(id, pending, extents).map_or(State::Broken, State::Placed);
                continue;
            };
            stack.push((id, next + 1));
            match pending[member].state {
                State::Waiting => stack.push((member, 0)),
                State::Open => {
                    let name = pending[member].criterion.name.as_deref().unwrap_or_default();
                    let message = format!("the criterion \"{name}\" is defined in terms of itself");
                    self.error(pending[id].criterion.at, "cycle", message);
                }
                _ => {}
            }
        }
    }

    /// Moves a criterion whose members have been dealt with into the model.
    fn place(
        &mut self,
        id: usize,
        pending: &mut [Pending<'_>],
        extents: &mut Vec<Extent>,
    ) -> Option<CriterionId> {
        let old = &mut pending[id].criterion;
        let test = std::mem::replace(&mut old.test, Test::Sum(Vec::new()));
        let mut criterion = Criterion { test, ..old.clone() };
        if let Some(entry) = pending[id].reference {
            let original = pending[criterion.test.members()[0]].placed()?;
            if !self.adapt(&mut criterion, entry, original)? {
                return Some(original);
            }
        } else {
            match &mut criterion.test {
                Test::Sum(members) => {
                    *members = members.iter().filter_map(|&m| pending[m].placed()).collect()
                }
                Test::Any { members, .. } | Test::All { members, .. } => {
                    *members =
                        members.iter().map(|&m| pending[m].placed()).collect::<Option<_>>()?;
                }
                _ => {}
            }
        }
        extents.push(self.extent(&criterion, extents)?);
        self.model.criteria.push(criterion);
        Some(self.model.criteria.len() - 1)
    }

    /// Makes `placeholder` a copy of `original` as it is used there. False if the original will do.
    fn adapt(
        &mut self,
        placeholder: &mut Criterion,
        entry: &CriterionReference,
        original: CriterionId,
    ) -> Option<bool> {
        let Criterion { test, weight, required, .. } = &self.model.criteria[original];
        placeholder.weight =
            entry.modifiers.weight.unwrap_or(if entry.negated { Score::ONE } else { *weight });
        placeholder.required = entry.modifiers.required.unwrap_or(*required);
        if !entry.negated
            && placeholder.name.is_none()
            && (placeholder.weight, placeholder.required) == (*weight, *required)
        {
            return Some(false);
        }
        let parts = match test {
            Test::Word { words, .. } => words.iter().map(|word| 1 + word.len() / 32).sum(),
            _ => test.members().len(),
        };
        placeholder.test = match test {
            _ if self.has_stopped() => return None,
            Test::Game { name, negated } => {
                Test::Game { name: name.clone(), negated: negated ^ entry.negated }
            }
            _ if entry.negated => Test::Any { members: vec![original], negated: true },
            _ => test.clone(),
        };
        self.count_parts(parts, placeholder.at);
        self.model.adaptations.push((self.model.criteria.len(), original));
        Some(true)
    }

    /// `None` if the criterion cannot be kept, which has been reported.
    fn extent(&mut self, criterion: &Criterion, extents: &[Extent]) -> Option<Extent> {
        let members = criterion.test.members();
        let optional = (!criterion.required).then_some(criterion);
        let mut misplaced =
            members.iter().map(|&member| &self.model.criteria[member]).chain(optional);
        if let Some(Test::Game { name, .. }) =
            misplaced.find(|c| matches!(c.test, Test::Game { .. })).map(|c| &c.test)
        {
            let message = format!(
                "\"{name}\" is a test of the game's, so it cannot be optional or be joined with \"or\" or \"and\""
            );
            self.error(criterion.at, "misplaced-test", message)
                .help("list it by itself after \"criteria\"");
        }
        let depth = members.iter().map(|&member| extents[member].depth + 1).max().unwrap_or(0);
        let tests = members
            .iter()
            .map(|&member| extents[member].tests)
            .fold(0, usize::saturating_add)
            .max(1);
        if depth > MAX_COMPOSITE_DEPTH {
            self.stop(
                criterion.at,
                format!("criteria are nested more than {MAX_COMPOSITE_DEPTH} deep"),
            );
        } else if tests > MAX_COMPOSITE_TESTS {
            self.stop(
                criterion.at,
                format!("this criterion combines more than {MAX_COMPOSITE_TESTS} tests"),
            );
        } else {
            return Some(Extent { depth, tests });
        }
        None
    }
}

/// In place of the id of a criterion or group that does not exist.
pub(super) const UNKNOWN: usize = usize::MAX;

#[derive(Clone, Copy)]
pub(super) struct UnknownKind {
    pub symbol: Symbol,
    pub noun: &'static str,
    pub code: &'static str,
    pub drops_rule: bool,
    pub help: &'static str,
}

struct Pending<'m> {
    criterion: Criterion,
    reference: Option<&'m CriterionReference>,
    state: State,
}

impl Pending<'_> {
    fn placed(&self) -> Option<CriterionId> {
        if let State::Placed(id) = self.state { Some(id) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Open,
    Placed(CriterionId),
    Broken,
}

struct Extent {
    depth: usize,
    tests: usize,
}
