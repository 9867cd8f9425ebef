//! What every front end shares: the model being built, its names, its limits and its mistakes.
//!
//! A name may be used before it is defined, so the ids of criteria and groups that a front end is
//! given are provisional. It may store them in rules, lines and composites, where
//! [`Reader::resolve`] puts them right, but it cannot look at what they stand for.

mod criteria;
mod declarations;
mod derived;
mod dialects;
mod groups;
mod needs;
mod production;
mod report;
mod resolve;
mod stamps;
mod xref;

pub use criteria::{Expression, Modifiers};
pub use declarations::{help_with_brackets, is_member_name, member_name};
pub use derived::Qualifiers;
pub use dialects::NO_PRIORITY;
pub use report::{DiagnosticBuilder, Parsed, Reported};
pub use xref::{Origin, Trivia};

use crate::base;
use crate::limits::{MAX_LINES, MAX_PARTS, MAX_RULES};
use crate::model::{
    CriterionId, Dialect, Disabled, GroupId, Language, Model, Place, Rule, Symbol, fold_key,
    fold_word,
};
use crate::options::Options;
use ahash::{AHashMap, AHashSet};
use std::rc::Rc;

/// A name as it was written.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub at: Place,
}

/// A use of a name that is looked up when everything has been read.
#[derive(Clone, Debug)]
struct Reference {
    name: Name,
    rule: Option<Rc<str>>,
}

/// A `replace rule` or `disable rule`.
enum Override {
    Replace(usize),
    Disable(Disabled),
}

/// Positions in one of the model's tables, by folded name.
type Positions = AHashMap<String, usize>;

#[derive(Default)]
pub struct Reader {
    pub model: Model,
    /// The rule being read, which diagnostics name.
    pub rule: Option<Rc<str>>,
    /// The one that was named, or else the base's.
    pub dialect: Option<Dialect>,
    dialects: dialects::DialectState,
    pub qualifiers: Qualifiers,
    /// What is being read is inside a count, where plain keys are each listener's.
    pub is_counting: bool,
    /// A template is being read by itself, with stand-ins for its parameters.
    pub is_skimming: bool,
    reports: report::Reports,
    parts: usize,
    lines: usize,
    /// How many names, and how many comments, have been recorded.
    recorded: (usize, usize),
    skimmed_parts: usize,

    criteria: AHashMap<String, CriterionId>,
    criterion_references: Vec<criteria::CriterionReference>,
    groups: AHashMap<String, GroupId>,
    group_references: Vec<Reference>,
    enumerations: Positions,
    member_references: Vec<(Reference, Option<(CriterionId, criteria::End)>)>,
    memories: Positions,
    memory_references: Vec<Reference>,
    concepts: Positions,
    schema: Positions,
    fact_weights: Positions,
    /// How many of the model's fact weights are the base's. `None` without a base.
    base_fact_weights: Option<usize>,
    /// Definitions that a mistake has cost, by what they would define and its folded name.
    ignored: AHashMap<(Symbol, String), Place>,
    overrides: Vec<Override>,
    /// Rules that are exempt from `no-concept`.
    any_concept: AHashSet<Place>,
    is_draft: bool,
}

impl Reader {
    pub fn new(options: &Options) -> Self {
        let model = options.base.as_ref().map(base::import).unwrap_or_default();
        let word = |name: &str, position| (fold_word(name).into_owned(), position);
        let key = |name: &str, position| (fold_key(name).into_owned(), position);
        let named = model.criteria.iter().zip(0..);
        Self {
            criteria: named.filter_map(|(c, id)| Some(word(c.name.as_ref()?, id))).collect(),
            groups: model.groups.iter().zip(0..).map(|(g, id)| word(&g.name, id)).collect(),
            enumerations: model
                .enumerations
                .iter()
                .zip(0..)
                .map(|(e, at)| word(&e.word, at))
                .collect(),
            memories: model.memories.iter().zip(0..).map(|(m, at)| key(&m.key, at)).collect(),
            fact_weights: model
                .fact_weights
                .iter()
                .zip(0..)
                .map(|(w, at)| key(&w.key, at))
                .collect(),
            base_fact_weights: options.base.as_ref().map(|_| model.fact_weights.len()),
            is_draft: options.draft,
            dialect: options.dialect.or(model.dialect),
            model,
            ..Self::default()
        }
    }

    /// `None` for what came from the base.
    pub fn language(&self, at: Place) -> Option<Language> {
        self.model.files.get(at.file as usize).filter(|_| at.line > 0).map(|file| file.language)
    }

    fn is_txt(&self, at: Place) -> bool {
        self.language(at) == Some(Language::Txt)
    }

    /// `file:line`, for messages that point to a second place.
    pub fn location(&self, at: Place) -> String {
        let path = self.model.files.get(at.file as usize).map_or("", |file| &file.path);
        format!("{path}:{}", at.line)
    }

    fn reference(&mut self, name: Name) -> Reference {
        self.count_parts(2, name.at);
        Reference { name, rule: self.rule.clone() }
    }

    /// Stops reading if there are more than `most` of something.
    fn keep_within(&mut self, count: usize, most: usize, what: &str, at: Place) {
        if count > most {
            self.stop(at, format!("there are more than {most} {what}"))
                .help("split the sources into several databases, and mount them together");
        }
    }

    /// Counts small things against [`MAX_PARTS`].
    pub fn count_parts(&mut self, count: usize, at: Place) {
        self.parts += count;
        self.keep_within(self.parts, MAX_PARTS, "names, values and other small parts", at);
    }

    pub fn count_line(&mut self, at: Place) {
        self.lines += 1;
        self.count_parts(3, at);
        self.keep_within(self.lines, MAX_LINES, "lines", at);
    }

    pub fn add_rule(&mut self, mut rule: Rule) {
        rule.writes.shrink_to_fit();
        rule.followups.shrink_to_fit();
        self.keep_within(self.model.rules.len() + 1, MAX_RULES, "rules", rule.at);
        self.count_parts(2, rule.at);
        if rule.replaces {
            self.overrides.push(Override::Replace(self.model.rules.len()));
        }
        self.model.rules.push(rule);
    }

    pub fn disable_rule(&mut self, name: Name) {
        self.count_parts(1, name.at);
        self.overrides.push(Override::Disable(Disabled { rule: name.text, at: name.at }));
    }

    /// A criterion or group is not defined after all, because of a mistake that has been reported.
    pub fn ignore_definition(&mut self, symbol: Symbol, name: &Name) {
        self.count_parts(2, name.at);
        self.ignored.entry((symbol, fold_word(&name.text).into_owned())).or_insert(name.at);
    }

    /// The rule written at `at` need not name a concept.
    pub fn allow_any_concept(&mut self, at: Place) {
        self.any_concept.insert(at);
    }
}
