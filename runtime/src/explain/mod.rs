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
use crate::error::{Error, Refusal};
use crate::facts::{Layer, Origin, Remembered, Scope};
use crate::mounts::{Rule, Spot};
use crate::names::{Names, keys};
use crate::plan::Plan;
use crate::state::{Context, Moment, State};
use alloc::string::String;

use alloc::vec::Vec;
use core::cmp::Reverse;
use hindrance::hindrance;
use sayso_kernel::criteria::{FineScore, ScalarEvaluator, Seen, round};
use sayso_kernel::describe::Number;
use sayso_kernel::fallible::{Grow, display, list, reserved, string, try_list};
use sayso_kernel::format::{TestFlags, TestKind};
use sayso_kernel::{Fact, Key, Score, Value};

/// The most rules in one list of reports.
const MAX_REPORTS: usize = 10_000;
/// Roughly how much memory the criteria of one such list may take. Later rules go without theirs.
const MAX_CRITERIA_BYTES: usize = 16 << 20;

/// It fails only if the allocator refuses.
type Outcome<T> = Result<T, Refusal>;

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

impl Scored {
    /// Puts rules that rank alike in the order of their databases.
    fn place(&self) -> (u32, u32) {
        (self.spot.mount, self.spot.position)
    }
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
    fn new(context: &'a Context<'a>) -> Outcome<Self> {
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
            let facts: Vec<Seen> = list((0..tables.names.keys.len() as u32).map(see))?;
            let judge = ScalarEvaluator {
                tables,
                names: state.names.tables(),
                fact: |key| facts[key as usize],
            };
            let scores = (0..tables.rules.criteria.len() as u32).map(|at| judge.criterion(at));
            survey.criteria.try_push(list(scores)?)?;
            let subjects = describe::sole_keys(&tables.rules)?;
            survey
                .subjects
                .try_push(list(subjects.iter().map(|key| key.map(|key| matcher.key(key))))?)?;
            survey.rules.try_reserve(tables.rules.rules.len())?;
            for position in 0..tables.rules.rules.len() as u32 {
                survey.add(Spot { mount, position }, |rule| judge.rule(rule));
            }
        }
        if !context.is_bare() && state.config.when_full == WhenFull::StepAside {
            survey.step_aside()?;
        }
        Ok(survey)
    }

    /// Rejects the best rules while they lack room.
    fn step_aside(&mut self) -> Outcome<()> {
        let (context, mut lacking, mut listed) = (self.context, Vec::new(), Ok(()));
        let mut plan = Plan::new(&context.state.config)?;
        let live =
            self.rules.iter().filter(|it| it.rejection.is_none() && context.is_in_force(it.spot));
        let live = live.filter_map(|it| Some((it.spot, it.score?)));
        let outranks = |rule, other| choose::outranks(context, rule, other);
        let best_below = |ceiling: Option<_>| {
            let below = live.clone().filter(|&rule| ceiling.is_none_or(|it| outranks(it, rule)));
            below.reduce(|best, rule| if outranks(rule, best) { rule } else { best })
        };
        self.winner = plan.winner(context, best_below, |spot, full| {
            if let refused @ Err(_) = lacking.try_push((spot, full)) {
                listed = refused;
            }
        });
        for scored in &mut self.rules {
            if let Some(&(_, capacity)) = lacking.iter().find(|(spot, _)| *spot == scored.spot) {
                scored.rejection = Some(Rejection::NoRoom(capacity));
            }
        }
        Ok(listed?)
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
        let live_score = score.filter(|_| context.is_in_force(spot));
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

    fn verdict(&self, scored: &Scored) -> Outcome<Verdict> {
        let state = self.context.state;
        let word = |word| string(state.names.word_name(word));
        let (mount, speaker) = (scored.spot.mount as usize, self.context.slot());
        if let Some(place) =
            state.facts.region_place(mount).filter(|_| !state.facts.applies(mount, speaker))
        {
            return Ok(Verdict::OtherPlace { place: word(place)? });
        }
        if let Some(by) = state.search().overrider(scored.spot, speaker) {
            let by = string(state.mounts.list()[by as usize].database().name())?;
            return Ok(Verdict::SwitchedOff { by });
        }
        Ok(match (scored.score, scored.rejection, self.winner) {
            (None, ..) if scored.failures > 0 => Verdict::Failed,
            (_, Some(Rejection::Spent), _) => Verdict::Spent,
            (_, Some(Rejection::CoolingUntil(until)), _) => Verdict::CoolingDown { until },
            (_, Some(Rejection::Exhausted), _)
                if choose::awaits_condition(self.context, scored.spot) =>
            {
                Verdict::NoLineFits
            }
            (_, Some(Rejection::Exhausted), _) => Verdict::OutOfLines,
            (_, Some(Rejection::NoRoom(capacity)), _) => Verdict::NoRoom(capacity),
            (_, Some(Rejection::KeepingPlace), _) => Verdict::KeepingPlace,
            (_, Some(Rejection::Chance), _) => Verdict::LostToChance,
            (_, Some(Rejection::FailedTest(name)), _) => {
                Verdict::FailedGameTest { test: word(name)? }
            }
            (_, Some(Rejection::UnknownTest(name)), _) => {
                Verdict::UnknownGameTest { test: word(name)? }
            }
            (Some(_), _, Some((winner, _))) if winner == scored.spot => Verdict::Won,
            (Some(score), _, Some((winner, best))) => {
                let by = string(Rule::new(&state.mounts, winner).name())?;
                if score == best {
                    Verdict::Tied { by }
                } else {
                    Verdict::Outscored { by, score: best }
                }
            }
            _ => Verdict::ScoresNothing,
        })
    }

    fn reports(&self, rules: &[&Scored]) -> Outcome<Vec<RuleReport>> {
        let mut bytes_left = MAX_CRITERIA_BYTES;
        try_list(rules.iter().take(MAX_REPORTS).map(|it| self.report(it, &mut bytes_left)))
    }

    fn report(&self, scored: &Scored, bytes_left: &mut usize) -> Outcome<RuleReport> {
        let mounts = &self.context.state.mounts;
        let (rule, lists) =
            (Rule::new(mounts, scored.spot), mounts.at(scored.spot).tables().rules.lists);
        let verdict = self.verdict(scored)?;
        let winner = Some(scored.spot).filter(|_| verdict == Verdict::Won);
        let mut report = RuleReport {
            id: rule.id(),
            name: string(rule.name())?,
            database: string(rule.database().name())?,
            location: rule.location().map(|at| display(&at)).transpose()?,
            hindrance: if winner.is_some() { hindrance(self.context, winner)? } else { None },
            verdict,
            score: scored.score.unwrap_or(scored.sum),
            score_is_forced: scored.score.is_some() && rule.options.forced_score.signed() > 0,
            criteria: Vec::new(),
        };
        for &position in mounts.rule(scored.spot).criteria.of(lists) {
            if *bytes_left == 0 {
                break;
            }
            let criterion = self.report_criterion(Spot { position, ..scored.spot }, scored)?;
            let texts = criterion.blamed.iter().chain([&criterion.test]).map(String::len);
            let bytes = texts.sum::<usize>() + 256 * (1 + criterion.found.len());
            *bytes_left = bytes_left.saturating_sub(bytes);
            report.criteria.try_push(criterion)?;
        }
        Ok(report)
    }

    fn report_criterion(&self, spot: Spot, scored: &Scored) -> Outcome<CriterionReport> {
        let mounted = self.context.state.mounts.at(spot);
        let criterion = &mounted.tables().rules.criteria[spot.position as usize];
        let refused = matches!(scored.rejection, Some(Rejection::FailedTest(name) | Rejection::UnknownTest(name))
            if criterion.kind() == TestKind::Game && name == mounted.matcher().word(criterion.key));
        let scores = &self.criteria[spot.mount as usize];
        let score = scores[spot.position as usize].filter(|_| !refused);
        report_criterion(self.context, spot, score, &|at| scores[at as usize].is_some())
    }
}

/// `score` is `None` if it failed. `passes` judges its database's criteria, by position.
fn report_criterion(
    context: &Context<'_>,
    spot: Spot,
    score: Option<FineScore>,
    passes: &dyn Fn(u32) -> bool,
) -> Outcome<CriterionReport> {
    let mounted = context.state.mounts.at(spot);
    let (tables, criterion) =
        (mounted.tables(), &mounted.tables().rules.criteria[spot.position as usize]);
    let found = describe::keys_tested(&tables.rules, criterion)?.into_iter().map(|key| {
        let found = context.look_up_in(mounted.matcher(), key);
        report_fact(context, mounted.matcher().key(key), found)
    });
    Ok(CriterionReport {
        name: Some(tables.text.get(criterion.name))
            .filter(|name| !name.is_empty())
            .map(string)
            .transpose()?,
        test: describe::test(tables, criterion)?,
        location: mounted
            .location(tables.source.criteria, spot.position)
            .map(|place| display(&place))
            .transpose()?,
        required: criterion.flags.has(TestFlags::REQUIRED),
        passed: score.is_some(),
        score: round(score.unwrap_or(0)),
        found: try_list(found)?,
        blamed: describe::blamed(tables, spot.position, passes)?,
    })
}

fn text_of(names: &Names, value: Value) -> Outcome<String> {
    Ok(match (value.as_word(), value.as_number()) {
        (Some(word), _) => string(names.word_name(word))?,
        (_, Some(number)) => display(&Number(number))?,
        _ => String::new(),
    })
}

fn report_fact(
    context: &Context<'_>,
    key: Key,
    found: Option<(Value, Layer, Option<Origin>)>,
) -> Outcome<FactReport> {
    let (state, layer) = (context.state, found.map(|it| it.1));
    let origin = found.and_then(|it| it.2).or_else(|| match layer? {
        Layer::SpeakerMemory => state.facts.origin(context.own_scope(), key),
        Layer::WorldMemory if state.facts.has_mapbase() => {
            let bare = state.facts.bare_origin(state.names.tables(), key);
            bare.or(state.facts.origin(Scope::World, key))
        }
        Layer::WorldMemory => state.facts.origin(Scope::World, key),
        _ => None,
    });
    let remembered = origin.map(|origin| Remembered::new(Fact::new(key, Value::MISSING), origin));
    let rule_name = |id| match state.mounts.find_rule(id) {
        Some(spot) => string(Rule::new(&state.mounts, spot).name()),
        None => display(&format_args!("{id:016x}")),
    };
    Ok(FactReport {
        key: string(state.names.key_name(key))?,
        value: found.map(|it| text_of(&state.names, it.0)).transpose()?,
        layer,
        hidden: false,
        written_by: remembered.and_then(|it| it.rule_id).map(rule_name).transpose()?,
        written_at: remembered.map(|it| it.written_at),
        expires_at: remembered.and_then(|it| it.expires_at),
    })
}

fn report_facts(context: &Context<'_>) -> Outcome<Vec<FactReport>> {
    // Layers come last first, and within one the last fact of a key counts.
    let (mut facts, mut depth, mut listed) = (Vec::new(), 0u32, Ok(()));
    context.state.facts.each_layer(&context.layers(), |layer_facts, layer| {
        depth += 1;
        let present = layer_facts
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.value.is_missing() && it.key != keys::TALK);
        if listed.is_ok() {
            listed = facts.try_extend(present.map(|(at, &fact)| (depth, at, fact, layer)));
        }
    });
    listed?;
    let name = |fact: Fact| {
        context.state.names.key_name(fact.key).bytes().map(|it| it.to_ascii_lowercase())
    };
    crate::sort::by(&mut facts, |a, b| {
        b.0.cmp(&a.0).then_with(|| name(a.2).cmp(name(b.2))).then(b.1.cmp(&a.1))
    });
    let mut seen: Vec<Key> = reserved(facts.len())?;
    let mut reports = try_list(facts.iter().map(|&(.., fact, layer)| {
        let hidden = seen.binary_search(&fact.key).map_err(|at| seen.insert(at, fact.key)).is_ok();
        Ok::<_, Refusal>(FactReport {
            hidden,
            ..report_fact(context, fact.key, Some((fact.value, layer, None)))?
        })
    }))?;
    for mounted in context.state.mounts.list() {
        for position in context.derived_keys(mounted.matcher()) {
            let key = mounted.matcher().key(position);
            if let (Err(at), found @ Some(_)) =
                (seen.binary_search(&key), context.look_up_in(mounted.matcher(), position))
            {
                seen.try_reserve(1)?;
                seen.insert(at, key);
                reports.try_push(report_fact(context, key, found)?)?;
            }
        }
    }
    Ok(reports)
}

fn explain(moment: &Moment<'_>, misses: usize) -> Outcome<Explanation> {
    let context = moment.context();
    let (survey, State { names, .. }) = (Survey::new(context)?, context.state);
    let winner = survey.winner.map(|(spot, _)| spot);
    let rules = survey.rules.iter().filter(|scored| scored.is_for_concept);
    let mut matches = list(rules.clone().filter(|scored| scored.score.is_some()))?;
    let rank = |it: &Scored| (Some(it.spot) != winner, Reverse(it.score), it.place());
    crate::sort::by(&mut matches, |a, b| rank(a).cmp(&rank(b)));
    let mut missed = list(rules.filter(|it| it.score.is_none() && context.is_in_force(it.spot)))?;
    let rank = |it: &Scored| {
        (!it.names_concept, !it.is_for_speaker, it.failures, Reverse(it.sum), it.place())
    };
    crate::sort::by(&mut missed, |a, b| rank(a).cmp(&rank(b)));
    missed.truncate(misses);

    let quiet_until = choose::quiet_until(context).filter(|_| !context.is_bare());
    let answer =
        winner.filter(|_| quiet_until.is_none()).and_then(|rule| choose::answer(context, rule));
    let in_the_way = match hindrance(context, winner)? {
        Some(Hindrance::Waiting { behind } | Hindrance::Dropped { behind }) => behind,
        _ => None,
    };
    let bare_line = || choose::bare_line(context, winner.filter(|_| context.is_bare())?);
    let line = match answer.map(|answer| answer.pick.line).or_else(bare_line) {
        Some(line) => Some(LineReport { name: string(line.name())?, text: string(line.text())? }),
        None => None,
    };
    Ok(Explanation {
        time: moment.time(),
        speaker: moment.speaker().map(|speaker| text_of(names, speaker.into())).transpose()?,
        concept: moment.concept().map(|concept| text_of(names, concept.into())).transpose()?,
        line,
        quiet_until,
        in_the_way,
        matches: survey.reports(&matches)?,
        misses: survey.reports(&missed)?,
        facts: report_facts(context)?,
    })
}

/// These allocate. If the allocator refuses, the `try_` forms give [`Error::OutOfMemory`], and the
/// others panic.
impl Moment<'_> {
    /// Every fact of every layer, first layer first, and within a layer by name.
    pub fn facts(&self) -> Vec<FactReport> {
        self.try_facts().expect("out of memory")
    }

    /// The winner, the other matches, up to `misses` of the nearest misses, and the facts.
    pub fn explain(&self, misses: usize) -> Explanation {
        self.try_explain(misses).expect("out of memory")
    }

    /// How each rule called `name` scored. There are none if no such rule is mounted.
    pub fn explain_rule(&self, name: &str) -> Vec<RuleReport> {
        self.try_explain_rule(name).expect("out of memory")
    }

    /// The `if` of the line called `name`, if it has one and that fails.
    #[cfg(feature = "std")]
    pub(crate) fn failed_condition(&self, name: &str) -> Option<CriterionReport> {
        let context = self.context();
        (0..).zip(context.state.mounts.list()).find_map(|(mount, mounted)| {
            let tables = mounted.tables();
            let is_named = |it: &sayso_kernel::format::Line| {
                tables.text.get(it.name).eq_ignore_ascii_case(name)
            };
            let line = tables.lines.lines.iter().position(is_named)?;
            let position = tables.extensions.condition_of(line as u32)?;
            let passes = |position| context.passes(mounted.matcher(), position);
            let report = || report_criterion(context, Spot { mount, position }, None, &passes);
            (!passes(position)).then(|| report().ok())?
        })
    }

    /// As [`Moment::facts`].
    pub fn try_facts(&self) -> Result<Vec<FactReport>, Error> {
        Ok(report_facts(self.context())?)
    }

    /// As [`Moment::explain`].
    pub fn try_explain(&self, misses: usize) -> Result<Explanation, Error> {
        Ok(explain(self, misses)?)
    }

    /// As [`Moment::explain_rule`].
    pub fn try_explain_rule(&self, name: &str) -> Result<Vec<RuleReport>, Error> {
        let (survey, mounts) = (Survey::new(self.context())?, &self.context().state.mounts);
        let is_named = |it: &&Scored| Rule::new(mounts, it.spot).name().eq_ignore_ascii_case(name);
        Ok(survey.reports(&list(survey.rules.iter().filter(is_named))?)?)
    }
}
