//! Why a rule won, and why the others did not.
//!
//! Every rule is scored again here, one test at a time, without the index. It is slow and it
//! allocates, but it sees what early exit skips.

mod describe;
mod display;
mod hindrance;
mod report;

pub use hindrance::{Aside, Hindrance, Talker};
pub use report::{CriterionReport, Explanation, FactReport, LineReport, RuleReport, Verdict};

use crate::mounts::Spot;
use crate::speech::Obstacle;
use crate::state::Origin;
use crate::vocabulary::keys;
use crate::{Error, Fact, Key, Layer, Line, Moment, Query, Request, Rule, Runtime, Score, Value};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cmp::Reverse;
use sayso_kernel::criteria::{FineScore, Judge, Seen, round};
use sayso_kernel::format::{TestFlags, TestKind};

/// The most rules in one list of reports.
const MAX_REPORTS: usize = 10_000;
/// Roughly how much memory the criteria of one such list may take. Later rules go without theirs.
const MAX_CRITERIA_BYTES: usize = 16 << 20;

/// How one rule fared, before it is put into words.
#[derive(Clone, Copy)]
struct Fared {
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
    obstacle: Option<Obstacle>,
}

/// Every criterion and rule, scored against one moment.
struct Survey<'a> {
    moment: &'a Moment<'a>,
    /// For each database, what each criterion scores.
    criteria: Vec<Vec<Option<FineScore>>>,
    /// For each database, the key of each criterion that tests only one.
    subjects: Vec<Vec<Option<Key>>>,
    rules: Vec<Fared>,
    winner: Option<(Spot, Score)>,
}

impl<'a> Survey<'a> {
    fn new(moment: &'a Moment<'a>) -> Self {
        let engine = moment.engine;
        moment.restore_spare_steps();
        let mut survey = Self {
            moment,
            criteria: Vec::new(),
            subjects: Vec::new(),
            rules: Vec::new(),
            winner: None,
        };
        for (mount, mounted) in (0..).zip(&engine.mounts.list) {
            let (tables, matcher) = (mounted.tables(), &mounted.matcher);
            let see = |key| matcher.see(&engine.vocabulary.names, moment.fact_in(matcher, key));
            let facts: Vec<Seen> = (0..tables.names.keys.len() as u32).map(see).collect();
            let judge = Judge {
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
        survey
    }

    fn add(&mut self, spot: Spot, score_of: impl Fn(u32) -> Option<Score>) {
        let (moment, mounts) = (self.moment, &self.moment.engine.mounts);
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
        let obstacle = live_score.and(moment.dice).and_then(|_| moment.obstacle(spot));
        if let Some(score) = live_score.filter(|_| obstacle.is_none())
            && self.winner.is_none_or(|best| moment.beats((spot, score), best))
        {
            self.winner = Some((spot, score));
        }
        self.rules.push(Fared {
            spot,
            score,
            sum: round(sum),
            failures,
            is_for_concept,
            names_concept,
            is_for_speaker,
            obstacle,
        });
    }

    fn verdict(&self, fared: &Fared) -> Verdict {
        let engine = self.moment.engine;
        let word = |word| engine.vocabulary.word_name(word).to_string();
        if let Some(by) = engine.mounts.overrider(fared.spot) {
            return Verdict::SwitchedOff {
                by: engine.mounts.list[by as usize].matcher.database().name().into(),
            };
        }
        match (fared.score, fared.obstacle, self.winner) {
            (None, ..) if fared.failures > 0 => Verdict::Failed,
            (_, Some(Obstacle::Spent), _) => Verdict::Spent,
            (_, Some(Obstacle::CoolingUntil(until)), _) => Verdict::CoolingDown { until },
            (_, Some(Obstacle::Exhausted), _) => Verdict::OutOfLines,
            (_, Some(Obstacle::Chance), _) => Verdict::LostToChance,
            (_, Some(Obstacle::FailedTest(name)), _) => {
                Verdict::FailedGameTest { test: word(name) }
            }
            (_, Some(Obstacle::UnknownTest(name)), _) => {
                Verdict::UnknownGameTest { test: word(name) }
            }
            (Some(_), _, Some((winner, _))) if winner == fared.spot => Verdict::Won,
            (Some(score), _, Some((winner, best))) => {
                let by = Rule::new(&engine.mounts, winner).name().into();
                if score == best {
                    Verdict::Tied { by }
                } else {
                    Verdict::Outscored { by, score: best }
                }
            }
            _ => Verdict::ScoresNothing,
        }
    }

    fn reports<'f>(&self, rules: impl IntoIterator<Item = &'f Fared>) -> Vec<RuleReport> {
        let mut bytes_left = MAX_CRITERIA_BYTES;
        rules.into_iter().take(MAX_REPORTS).map(|it| self.report(it, &mut bytes_left)).collect()
    }

    fn report(&self, fared: &Fared, bytes_left: &mut usize) -> RuleReport {
        let mounts = &self.moment.engine.mounts;
        let (rule, lists) =
            (Rule::new(mounts, fared.spot), mounts.at(fared.spot).tables().rules.lists);
        let criteria = mounts.rule(fared.spot).criteria.of(lists).iter();
        let report_criterion = |&position: &u32| {
            let spot = (*bytes_left > 0).then_some(Spot { position, ..fared.spot })?;
            let report = self.report_criterion(spot, fared);
            let bytes = report.test.len() + 256 * (1 + report.found.len());
            *bytes_left = bytes_left.saturating_sub(bytes);
            Some(report)
        };
        let verdict = self.verdict(fared);
        RuleReport {
            id: rule.id(),
            name: rule.name().into(),
            database: rule.database().name().into(),
            location: rule.location().map(|at| at.to_string()),
            hindrance: (verdict == Verdict::Won)
                .then(|| self.moment.hindrance(Some(fared.spot)))
                .flatten(),
            verdict,
            score: fared.score.unwrap_or(fared.sum),
            score_is_forced: fared.score.is_some()
                && mounts.rule_options(fared.spot).forced_score.signed() > 0,
            criteria: criteria.map_while(report_criterion).collect(),
        }
    }

    fn report_criterion(&self, spot: Spot, fared: &Fared) -> CriterionReport {
        let mounted = self.moment.engine.mounts.at(spot);
        let (tables, criterion) =
            (mounted.tables(), &mounted.tables().rules.criteria[spot.position as usize]);
        let refused = matches!(fared.obstacle, Some(Obstacle::FailedTest(name) | Obstacle::UnknownTest(name))
            if criterion.kind == TestKind::GAME && name == mounted.matcher.word(criterion.key));
        let score = self.criteria[spot.mount as usize][spot.position as usize].filter(|_| !refused);
        let found = describe::keys_tested(&tables.rules, criterion).into_iter().map(|key| {
            let default = Some((mounted.matcher.default_of(key), Layer::Default))
                .filter(|(value, _)| !value.is_missing());
            let key = mounted.matcher.key(key);
            self.moment.report_fact(key, self.moment.look_up(key).or(default))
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

impl Moment<'_> {
    fn text_of(&self, value: Value) -> String {
        match value.as_word() {
            Some(word) => self.engine.vocabulary.word_name(word).into(),
            None => value.as_number().map(describe::number).unwrap_or_default(),
        }
    }

    fn report_fact(&self, key: Key, found: Option<(Value, Layer)>) -> FactReport {
        let (engine, layer) = (self.engine, found.map(|(_, layer)| layer));
        let origin: Option<Origin> = match layer {
            Some(Layer::SpeakerMemory) => {
                self.character.and_then(|character| character.memory.origin(key))
            }
            Some(Layer::WorldMemory) => engine.state.world.memory.origin(key),
            _ => None,
        };
        let remembered =
            origin.map(|origin| crate::Remembered::new(Fact::new(key, Value::MISSING), origin));
        let rule_name = |id| match engine.mounts.find_rule(id) {
            Some(spot) => Rule::new(&engine.mounts, spot).name().into(),
            None => alloc::format!("{id:016x}"),
        };
        FactReport {
            key: engine.vocabulary.key_name(key).into(),
            value: found.map(|(value, _)| self.text_of(value)),
            layer,
            hidden: false,
            written_by: remembered.and_then(|it| it.rule_id).map(rule_name),
            written_at: remembered.map(|it| it.written_at),
            expires_at: remembered.and_then(|it| it.expires_at),
        }
    }

    /// Every fact of every layer, first layer first, and within a layer by name. Allocates.
    pub fn facts(&self) -> Vec<FactReport> {
        let (world, mut layers) = (&self.engine.state.world, Vec::new());
        let mut add = |facts: &[Fact], layer| {
            let mut reports: Vec<_> = facts
                .iter()
                .rev()
                .filter(|fact| !fact.value.is_missing())
                .map(|fact| (fact.key, self.report_fact(fact.key, Some((fact.value, layer)))))
                .collect();
            crate::sort::stable_by_key(&mut reports, |(_, report)| report.key.to_ascii_lowercase());
            layers.push(reports);
        };
        add(world.facts.as_slice(), Layer::WorldFacts);
        add(world.memory.table().as_slice(), Layer::WorldMemory);
        self.engine
            .mounts
            .list
            .iter()
            .for_each(|mounted| add(mounted.facts.as_slice(), Layer::Region));
        self.own_layers().each(add);
        let mut seen = alloc::collections::BTreeSet::new();
        let reports = layers.into_iter().rev().flatten();
        reports.map(|(key, report)| FactReport { hidden: !seen.insert(key), ..report }).collect()
    }

    /// The winner, the other matches, up to `misses` of the nearest misses, and the facts. Allocates.
    pub fn explain(&self, misses: usize) -> Explanation {
        let (survey, mounts) = (Survey::new(self), &self.engine.mounts);
        let winner = survey.winner.map(|(spot, _)| spot);
        let (mut matches, mut missed): (Vec<&Fared>, Vec<&Fared>) = survey
            .rules
            .iter()
            .filter(|fared| fared.is_for_concept)
            .partition(|fared| fared.score.is_some());
        crate::sort::stable_by_key(&mut matches, |fared| {
            (Some(fared.spot) != winner, Reverse(fared.score))
        });
        missed.retain(|fared| mounts.overrider(fared.spot).is_none());
        crate::sort::stable_by_key(&mut missed, |fared| {
            (!fared.names_concept, !fared.is_for_speaker, fared.failures, Reverse(fared.sum))
        });

        let quiet_until = self.dice.and_then(|_| self.quiet_until());
        let answer = winner.filter(|_| quiet_until.is_none()).and_then(|rule| self.answer(rule));
        let in_the_way = match self.hindrance(winner) {
            Some(Hindrance::Waiting { behind } | Hindrance::Dropped { behind }) => behind,
            _ => None,
        };
        let line = answer
            .map(|answer| answer.pick.line())
            .or_else(|| Some(self.pick(winner.filter(|_| self.dice.is_none())?)?.line()));
        Explanation {
            time: self.time(),
            speaker: self.speaker().map(|speaker| self.text_of(speaker.into())),
            concept: self.concept().map(|concept| self.text_of(concept.into())),
            line: line
                .map(|spot| Line::new(mounts, spot))
                .map(|line| LineReport { name: line.name().into(), text: line.text().into() }),
            quiet_until,
            in_the_way,
            matches: survey.reports(matches),
            misses: survey.reports(missed.into_iter().take(misses)),
            facts: self.facts(),
        }
    }

    /// How each rule called `name` fared. There are none if no such rule is mounted. Allocates.
    pub fn explain_rule(&self, name: &str) -> Vec<RuleReport> {
        let (survey, mounts) = (Survey::new(self), &self.engine.mounts);
        let named = survey
            .rules
            .iter()
            .filter(|fared| Rule::new(mounts, fared.spot).name().eq_ignore_ascii_case(name));
        survey.reports(named)
    }
}

/// # Explaining
impl Runtime {
    /// The query that raising `request` next would make, to [explain](Moment::explain) or to read.
    pub fn moment<'a>(&'a self, request: &Request<'a>) -> Result<Moment<'a>, Error> {
        Moment::of(&self.engine, request, self.engine.state.raises)
    }

    /// The same for a bare match.
    pub fn bare_moment<'a>(&'a self, query: &Query<'a>) -> Result<Moment<'a>, Error> {
        Moment::bare(&self.engine, query)
    }
}
