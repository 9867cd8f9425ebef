//! Why a rule won, and why the others did not.
//!
//! Every rule is scored again here, one test at a time, without the index. It is slow and it
//! allocates, but it sees what early exit skips.

mod describe;
mod display;
mod hindrance;
mod report;

pub(crate) use display::Seconds;
pub use hindrance::{BlockingLine, Hindrance, Talker};
pub use report::{CriterionReport, Explanation, FactReport, LineReport, RuleReport, Verdict};

use crate::choose;
use crate::choose::Rejection;
use crate::config::WhenFull;
use crate::facts::{Layer, Origin, Remembered, Scope};
use crate::mounts::{Rule, Spot};
use crate::names::{Names, keys};
use crate::plan::Plan;
use crate::state::{Context, Moment, State};
use alloc::string::String;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::cmp::Reverse;
use hindrance::hindrance;
use sayso_kernel::criteria::{FineScore, ScalarEvaluator, Seen, round};
use sayso_kernel::format::{TestFlags, TestKind};
use sayso_kernel::{Fact, Key, Score, Value};

/// The most rules in one list of reports.
const MAX_REPORTS: usize = 10_000;
/// Roughly how much memory the criteria of one such list may take. Later rules go without theirs.
const MAX_CRITERIA_BYTES: usize = 16 << 20;

/// How one rule fared, before it is put into words.
#[derive(Clone, Copy)]
struct Scored {
    spot: Spot,
    /// Its score, if it matches.
    score: Option<Score>,
    /// What its passing criteria add up to.
    sum: Score,
    failures: usize,
    is_for_concept: bool,
    /// It passes a test on the concept, and is not merely a rule for any.
    names_concept: bool,
    is_for_speaker: bool,
    rejection: Option<Rejection>,
}

/// Every criterion and rule, scored against one moment.
struct Survey<'a> {
    context: &'a Context<'a>,
    /// For each database, what each criterion scores.
    criteria: Vec<Vec<Option<FineScore>>>,
    /// For each database, the key of each criterion that tests only one.
    subjects: Vec<Vec<Option<Key>>>,
    rules: Vec<Scored>,
    winner: Option<(Spot, Score)>,
}

impl<'a> Survey<'a> {
    fn new(context: &'a Context<'a>) -> Self {
        let state = context.state;
        context.reset_budget();
        let mut survey = Self {
            context,
            criteria: Vec::new(),
            subjects: Vec::new(),
            rules: Vec::new(),
            winner: None,
        };
        for (mount, mounted) in (0..).zip(state.mounts.list()) {
            let (tables, matcher) = (mounted.tables(), mounted.matcher());
            let see = |key| matcher.see(state.names.tables(), context.fact_in(matcher, key));
            let facts: Vec<Seen> = (0..tables.names.keys.len() as u32).map(see).collect();
            let judge = ScalarEvaluator {
                names: &tables.names,
                rules: &tables.rules,
                fact: |key| facts[key as usize],
            };
            survey.criteria.push(
                (0..tables.rules.criteria.len() as u32).map(|at| judge.criterion(at)).collect(),
            );
            survey.subjects.push(
                describe::sole_keys(&tables.rules)
                    .into_iter()
                    .map(|key| key.map(|key| matcher.key(key)))
                    .collect(),
            );
            for position in 0..tables.rules.rules.len() as u32 {
                survey.add(Spot { mount, position }, |rule| judge.rule(rule));
            }
        }
        if !context.is_bare() && state.config.when_full == WhenFull::StepAside {
            survey.step_aside();
        }
        survey
    }

    /// Rejects the best rules while they lack room.
    fn step_aside(&mut self) {
        let (context, mut lacking) = (self.context, Vec::new());
        let Ok(mut plan) = Plan::new(&context.state.config) else { return };
        let live = self.rules.iter().filter(|it| {
            it.rejection.is_none() && context.state.mounts.overrider(it.spot).is_none()
        });
        let live = live.filter_map(|it| Some((it.spot, it.score?)));
        let outranks = |rule, other| choose::outranks(context, rule, other);
        let best_below = |ceiling: Option<_>| {
            let below = live.clone().filter(|&rule| ceiling.is_none_or(|it| outranks(it, rule)));
            below.reduce(|best, rule| if outranks(rule, best) { rule } else { best })
        };
        self.winner = plan.winner(context, best_below, |spot, full| lacking.push((spot, full)));
        for scored in &mut self.rules {
            if let Some(&(_, capacity)) = lacking.iter().find(|(spot, _)| *spot == scored.spot) {
                scored.rejection = Some(Rejection::NoRoom(capacity));
            }
        }
    }

    fn add(&mut self, spot: Spot, score_of: impl Fn(u32) -> Option<Score>) {
        let (context, mounts) = (self.context, &self.context.state.mounts);
        let rules = &mounts.at(spot).tables().rules;
        let (mut sum, mut failures) = (0, 0);
        let (mut is_for_concept, mut names_concept, mut is_for_speaker) = (true, false, true);
        for &position in mounts.rule(spot).criteria.of(rules.lists) {
            let criterion = &rules.criteria[position as usize];
            let subject = self.subjects[spot.mount as usize][position as usize];
            match self.criteria[spot.mount as usize][position as usize] {
                Some(score) => {
                    sum += score;
                    names_concept |= subject == Some(keys::CONCEPT);
                }
                None if criterion.flags.has(TestFlags::REQUIRED) => {
                    failures += 1;
                    is_for_concept &= subject != Some(keys::CONCEPT);
                    is_for_speaker &= subject != Some(keys::WHO);
                }
                None => {}
            }
        }
        let score = if failures == 0 { score_of(spot.position) } else { None };
        let live_score = score.filter(|_| mounts.overrider(spot).is_none());
        let rejection = live_score
            .filter(|_| !context.is_bare())
            .and_then(|_| choose::rejection(context, spot));
        if let Some(score) = live_score.filter(|_| rejection.is_none())
            && self.winner.is_none_or(|best| choose::outranks(context, (spot, score), best))
        {
            self.winner = Some((spot, score));
        }
        self.rules.push(Scored {
            spot,
            score,
            sum: round(sum),
            failures,
            is_for_concept,
            names_concept,
            is_for_speaker,
            rejection,
        });
    }

    fn verdict(&self, scored: &Scored) -> Verdict {
        let state = self.context.state;
        let word = |word| state.names.word_name(word).to_string();
        if let Some(by) = state.mounts.overrider(scored.spot) {
            return Verdict::SwitchedOff {
                by: state.mounts.list()[by as usize].database().name().into(),
            };
        }
        match (scored.score, scored.rejection, self.winner) {
            (None, ..) if scored.failures > 0 => Verdict::Failed,
            (_, Some(Rejection::Spent), _) => Verdict::Spent,
            (_, Some(Rejection::CoolingUntil(until)), _) => Verdict::CoolingDown { until },
            (_, Some(Rejection::Exhausted), _) => Verdict::OutOfLines,
            (_, Some(Rejection::NoRoom(capacity)), _) => Verdict::NoRoom(capacity),
            (_, Some(Rejection::Chance), _) => Verdict::LostToChance,
            (_, Some(Rejection::FailedTest(name)), _) => {
                Verdict::FailedGameTest { test: word(name) }
            }
            (_, Some(Rejection::UnknownTest(name)), _) => {
                Verdict::UnknownGameTest { test: word(name) }
            }
            (Some(_), _, Some((winner, _))) if winner == scored.spot => Verdict::Won,
            (Some(score), _, Some((winner, best))) => {
                let by = Rule::new(&state.mounts, winner).name().into();
                if score == best {
                    Verdict::Tied { by }
                } else {
                    Verdict::Outscored { by, score: best }
                }
            }
            _ => Verdict::ScoresNothing,
        }
    }

    fn reports<'f>(&self, rules: impl IntoIterator<Item = &'f Scored>) -> Vec<RuleReport> {
        let mut bytes_left = MAX_CRITERIA_BYTES;
        rules.into_iter().take(MAX_REPORTS).map(|it| self.report(it, &mut bytes_left)).collect()
    }

    fn report(&self, scored: &Scored, bytes_left: &mut usize) -> RuleReport {
        let mounts = &self.context.state.mounts;
        let (rule, lists) =
            (Rule::new(mounts, scored.spot), mounts.at(scored.spot).tables().rules.lists);
        let criteria = mounts.rule(scored.spot).criteria.of(lists).iter();
        let report_criterion = |&position: &u32| {
            let spot = (*bytes_left > 0).then_some(Spot { position, ..scored.spot })?;
            let report = self.report_criterion(spot, scored);
            let bytes = report.test.len() + 256 * (1 + report.found.len());
            *bytes_left = bytes_left.saturating_sub(bytes);
            Some(report)
        };
        let verdict = self.verdict(scored);
        RuleReport {
            id: rule.id(),
            name: rule.name().into(),
            database: rule.database().name().into(),
            location: rule.location().map(|at| at.to_string()),
            hindrance: (verdict == Verdict::Won)
                .then(|| hindrance(self.context, Some(scored.spot)))
                .flatten(),
            verdict,
            score: scored.score.unwrap_or(scored.sum),
            score_is_forced: scored.score.is_some() && rule.options.forced_score.signed() > 0,
            criteria: criteria.map_while(report_criterion).collect(),
        }
    }

    fn report_criterion(&self, spot: Spot, scored: &Scored) -> CriterionReport {
        let mounted = self.context.state.mounts.at(spot);
        let (tables, criterion) =
            (mounted.tables(), &mounted.tables().rules.criteria[spot.position as usize]);
        let refused = matches!(scored.rejection, Some(Rejection::FailedTest(name) | Rejection::UnknownTest(name))
            if criterion.kind() == TestKind::Game && name == mounted.matcher().word(criterion.key));
        let score = self.criteria[spot.mount as usize][spot.position as usize].filter(|_| !refused);
        let found = describe::keys_tested(&tables.rules, criterion).into_iter().map(|key| {
            let default = Some((mounted.matcher().default_of(key), Layer::Default))
                .filter(|(value, _)| !value.is_missing());
            let key = mounted.matcher().key(key);
            report_fact(self.context, key, self.context.look_up(key).or(default))
        });
        CriterionReport {
            name: Some(tables.text.get(criterion.name))
                .filter(|name| !name.is_empty())
                .map(String::from),
            test: describe::test(tables, criterion),
            location: mounted
                .location(tables.source.criteria, spot.position)
                .map(|place| place.to_string()),
            required: criterion.flags.has(TestFlags::REQUIRED),
            passed: score.is_some(),
            score: round(score.unwrap_or(0)),
            found: found.collect(),
        }
    }
}

fn text_of(names: &Names, value: Value) -> String {
    match value.as_word() {
        Some(word) => names.word_name(word).into(),
        None => value.as_number().map(describe::number).unwrap_or_default(),
    }
}

fn report_fact(context: &Context<'_>, key: Key, found: Option<(Value, Layer)>) -> FactReport {
    let (state, layer) = (context.state, found.map(|(_, layer)| layer));
    let origin: Option<Origin> = match layer {
        Some(Layer::SpeakerMemory) => state.facts.origin(context.own_scope(), key),
        Some(Layer::WorldMemory) => state.facts.origin(Scope::World, key),
        _ => None,
    };
    let remembered = origin.map(|origin| Remembered::new(Fact::new(key, Value::MISSING), origin));
    let rule_name = |id| match state.mounts.find_rule(id) {
        Some(spot) => Rule::new(&state.mounts, spot).name().into(),
        None => alloc::format!("{id:016x}"),
    };
    FactReport {
        key: state.names.key_name(key).into(),
        value: found.map(|(value, _)| text_of(&state.names, value)),
        layer,
        hidden: false,
        written_by: remembered.and_then(|it| it.rule_id).map(rule_name),
        written_at: remembered.map(|it| it.written_at),
        expires_at: remembered.and_then(|it| it.expires_at),
    }
}

impl Moment<'_> {
    /// Every fact of every layer, first layer first, and within a layer by name. Allocates.
    pub fn facts(&self) -> Vec<FactReport> {
        let (context, mut layers) = (self.context(), Vec::new());
        let add = |facts: &[Fact], layer| {
            let mut reports: Vec<_> = facts
                .iter()
                .rev()
                .filter(|fact| !fact.value.is_missing())
                .map(|fact| (fact.key, report_fact(context, fact.key, Some((fact.value, layer)))))
                .collect();
            crate::sort::stable_by_key(&mut reports, |(_, report)| report.key.to_ascii_lowercase());
            layers.push(reports);
        };
        context.state.facts.each_layer(&context.layers(), add);
        let mut seen = alloc::collections::BTreeSet::new();
        let reports = layers.into_iter().rev().flatten();
        reports.map(|(key, report)| FactReport { hidden: !seen.insert(key), ..report }).collect()
    }

    /// The winner, the other matches, up to `misses` of the nearest misses, and the facts. Allocates.
    pub fn explain(&self, misses: usize) -> Explanation {
        let context = self.context();
        let (survey, State { mounts, names, .. }) = (Survey::new(context), context.state);
        let winner = survey.winner.map(|(spot, _)| spot);
        let (mut matches, mut missed): (Vec<&Scored>, Vec<&Scored>) = survey
            .rules
            .iter()
            .filter(|scored| scored.is_for_concept)
            .partition(|scored| scored.score.is_some());
        crate::sort::stable_by_key(&mut matches, |scored| {
            (Some(scored.spot) != winner, Reverse(scored.score))
        });
        missed.retain(|scored| mounts.overrider(scored.spot).is_none());
        crate::sort::stable_by_key(&mut missed, |scored| {
            (!scored.names_concept, !scored.is_for_speaker, scored.failures, Reverse(scored.sum))
        });

        let quiet_until = choose::quiet_until(context).filter(|_| !context.is_bare());
        let answer =
            winner.filter(|_| quiet_until.is_none()).and_then(|rule| choose::answer(context, rule));
        let in_the_way = match hindrance(context, winner) {
            Some(Hindrance::Waiting { behind } | Hindrance::Dropped { behind }) => behind,
            _ => None,
        };
        let bare_line = || choose::bare_line(context, winner.filter(|_| context.is_bare())?);
        let line = answer.map(|answer| answer.pick.line).or_else(bare_line);
        Explanation {
            time: self.time(),
            speaker: self.speaker().map(|speaker| text_of(names, speaker.into())),
            concept: self.concept().map(|concept| text_of(names, concept.into())),
            line: line
                .map(|line| LineReport { name: line.name().into(), text: line.text().into() }),
            quiet_until,
            in_the_way,
            matches: survey.reports(matches),
            misses: survey.reports(missed.into_iter().take(misses)),
            facts: self.facts(),
        }
    }

    /// How each rule called `name` scored. There are none if no such rule is mounted. Allocates.
    pub fn explain_rule(&self, name: &str) -> Vec<RuleReport> {
        let (survey, mounts) = (Survey::new(self.context()), &self.context().state.mounts);
        let named = survey
            .rules
            .iter()
            .filter(|scored| Rule::new(mounts, scored.spot).name().eq_ignore_ascii_case(name));
        survey.reports(named)
    }
}
