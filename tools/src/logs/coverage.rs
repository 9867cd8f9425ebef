//! Tallies what logs did and did not make use of.

use super::{Log, Step};
use crate::event::{Event, Seconds};
use crate::play::{Session, Settings};
use crate::{Result, Sink, Sources, count};
use sayso::{Config, Database, Explanation, Moment, Outcome, RuleReport, Runtime, Time};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

/// Explaining a silence scores every rule. After so many of one concept, ever fewer are explained.
const EXPLAINED_IN_FULL: usize = 100;
const MISSES: usize = 64;

/// A rule or a line.
struct Item {
    name: String,
    text: String,
    location: Option<String>,
    heard: usize,
    /// The most times that it was heard within the window.
    burst: usize,
}

/// Items in the order they were written, and where each identity is among them.
#[derive(Default)]
struct Items {
    list: Vec<Item>,
    by_id: HashMap<u64, usize>,
}

impl Items {
    fn add(&mut self, id: u64, name: &str, text: &str, location: Option<sayso::Location<'_>>) {
        self.by_id.entry(id).or_insert_with(|| {
            let location = location.map(|location| location.to_string());
            self.list.push(Item {
                name: name.into(),
                text: text.into(),
                location,
                heard: 0,
                burst: 0,
            });
            self.list.len() - 1
        });
    }

    fn hear(&mut self, id: u64, burst: usize) {
        if let Some(item) = self.by_id.get(&id).map(|&at| &mut self.list[at]) {
            (item.heard, item.burst) = (item.heard + 1, item.burst.max(burst));
        }
    }
}

/// The raises of one concept.
#[derive(Default)]
struct Concept {
    name: String,
    raised: usize,
    silences: usize,
    /// How many of the silences were explained.
    examined: usize,
    obstacles: BTreeMap<String, usize>,
}

struct Raise {
    concept: String,
    is_silent: bool,
    obstacles: Option<BTreeSet<String>>,
}

#[derive(Default)]
pub struct Coverage {
    window: Time,
    rules: Items,
    lines: Items,
    /// By name in lower case.
    concepts: BTreeMap<String, Concept>,
    /// The sets of databases whose rules have been listed, by checksum.
    listed: HashSet<Vec<u64>>,
}

impl Coverage {
    /// Repeats of a line count together if they come within `window`.
    pub fn new(window: Time) -> Self {
        Self { window, ..Self::default() }
    }

    /// Lists the rules of those `databases` that no log has mounted.
    pub fn add_unmounted(&mut self, databases: &[Database]) -> Result {
        for database in databases {
            if !self.listed.iter().flatten().any(|&listed| listed == database.checksum()) {
                let mut runtime = Runtime::new(Config::default())?;
                runtime.mount(database.clone())?;
                self.list(&runtime);
            }
        }
        Ok(())
    }

    fn list(&mut self, runtime: &Runtime) {
        if !self.listed.insert(runtime.mounts().map(|(_, it)| it.checksum()).collect()) {
            return;
        }
        for rule in runtime.rules().filter(|rule| !super::is_generated(rule.name())) {
            self.rules.add(rule.id(), rule.name(), "", rule.location());
        }
        runtime.lines().for_each(|it| self.lines.add(it.id(), it.name(), it.text(), it.location()));
    }

    /// Runs a play file with `runs` seeds. The first is its own, and must meet its expectations.
    pub fn add_play_file(
        &mut self,
        path: &Path,
        runs: u64,
        (paths, databases): (&[PathBuf], &[Database]),
        sources: &Sources,
        sink: &mut dyn Sink,
    ) -> Result {
        let remarks = &mut |event| match event {
            Event::Remark(_) => sink.emit(event),
            _ => Ok(()),
        };
        for run in 0..runs {
            let (seed, lenient) = ((run > 0).then_some(run), run > 0);
            let mut session = Session::new(Settings { seed, lenient, sources: sources.clone() })?;
            for (path, database) in paths.iter().zip(databases) {
                session.mount_database(database.clone(), Some(path.clone()), remarks)?;
            }
            session.run_file(path, remarks)?;
            let (bytes, databases) = (&session.log(), session.databases());
            self.add_log(&Log { path, bytes, databases, workspace: &*sources.workspace }, remarks)?;
        }
        Ok(())
    }

    pub fn add_log(&mut self, log: &Log<'_>, sink: &mut dyn Sink) -> Result {
        let (mut silences, mut recent) = (HashMap::new(), HashMap::new());
        let look = move |moment: &Moment<'_>, made: Option<(usize, Outcome)>| {
            let (_, outcome) = made?;
            let concept = moment.concept()?;
            let is_silent = outcome == Outcome::Silence;
            let count: &mut usize = silences.entry(concept).or_default();
            *count += usize::from(is_silent);
            let explanation = (is_silent
                && (*count).is_multiple_of(count.div_ceil(EXPLAINED_IN_FULL)))
            .then(|| moment.explain(MISSES));
            let winner = explanation.as_ref().and_then(Explanation::winner);
            let raise = Raise {
                concept: moment.word_name(concept)?.into(),
                is_silent,
                obstacles: explanation.as_ref().map(obstacles),
            };
            // A request that waits is asked again.
            (outcome != Outcome::Waiting).then(|| (raise, winner.map(|winner| winner.id)))
        };
        let ending = log.replay(false, look, |step| {
            self.add_step(step, &mut recent);
            Ok(())
        })?;
        let path = log.path.display();
        if ending.was_cut_short {
            sink.warn(format!("{path} is cut short at {} s", ending.time.as_f64()))?;
        }
        if !ending.edited.is_empty() {
            sink.warn(format!(
                "the rules have changed since {path}; counting what they would say now"
            ))?;
        }
        Ok(())
    }

    fn add_step(
        &mut self,
        step: Step<'_, (Raise, Option<u64>)>,
        recent: &mut HashMap<u64, VecDeque<Time>>,
    ) {
        self.list(step.runtime);
        for line in &step.lines.replayed {
            let times = recent.entry(line.line_id).or_default();
            while times.front().is_some_and(|&time| time.abs_diff(line.time) > self.window) {
                times.pop_front();
            }
            times.push_back(line.time);
            self.lines.hear(line.line_id, times.len());
            self.rules.hear(line.rule_id, 0);
        }
        for (raise, silent_winner) in step.seen {
            // A rule that is written to say nothing has done its job by winning.
            silent_winner.into_iter().for_each(|rule| self.rules.hear(rule, 0));
            let concept = self.concepts.entry(raise.concept.to_ascii_lowercase()).or_default();
            concept.name = raise.concept;
            concept.raised += 1;
            concept.silences += usize::from(raise.is_silent);
            concept.examined += usize::from(raise.obstacles.is_some());
            for obstacle in raise.obstacles.into_iter().flatten() {
                *concept.obstacles.entry(obstacle).or_default() += 1;
            }
        }
    }

    pub fn totals(&self) -> Event {
        let heard = |items: &Items| items.list.iter().filter(|item| item.heard > 0).count();
        Event::Coverage {
            rules: self.rules.list.len(),
            rules_heard: heard(&self.rules),
            lines: self.lines.list.len(),
            lines_heard: heard(&self.lines),
        }
    }

    /// Each list with its title, worst first. Too often is more than `often` within the window.
    pub fn lists(&self, often: usize) -> [(String, Vec<Event>); 4] {
        let mut silent: Vec<_> = self.concepts.values().filter(|it| it.silences > 0).collect();
        silent.sort_by_key(|concept| Reverse(concept.silences));
        let mut overused: Vec<_> = self.lines.list.iter().filter(|it| it.burst > often).collect();
        overused.sort_by_key(|line| Reverse((line.burst, line.heard)));
        let overused = overused.into_iter().map(|it| Event::OverusedLine {
            line: it.name.clone(),
            location: it.location.clone(),
            heard: it.heard,
            within: it.burst,
            text: it.text.clone(),
        });
        let unheard = |items: &Items, event: fn(String, Option<String>, String) -> Event| {
            let items = items.list.iter().filter(|item| item.heard == 0);
            items.map(|it| event(it.name.clone(), it.location.clone(), it.text.clone())).collect()
        };
        let rules = unheard(&self.rules, |rule, location, _| Event::UnheardRule { rule, location });
        let lines = unheard(&self.lines, |line, location, text| Event::UnheardLine {
            line,
            location,
            text,
        });
        let (often, window) = (count(often, "time"), Seconds(self.window).as_f64());
        [
            ("Concepts that met silence".into(), silent.into_iter().map(Concept::event).collect()),
            (format!("Lines heard more than {often} within {window} s"), overused.collect()),
            ("Rules never heard".into(), rules),
            ("Lines never heard".into(), lines),
        ]
    }
}

impl Concept {
    fn event(&self) -> Event {
        let commonest = self.obstacles.iter().min_by_key(|&(_, &times)| Reverse(times));
        let (obstacle, obstacle_count) = commonest.map(|(it, &times)| (it.clone(), times)).unzip();
        let Self { raised, silences, examined, .. } = *self;
        let concept = self.name.clone();
        Event::SilentConcept { concept, raised, silences, examined, obstacle, obstacle_count }
    }
}

/// What kept the nearest rules from answering. Of failed tests, those that stopped most of them.
fn obstacles(explanation: &Explanation) -> BTreeSet<String> {
    if explanation.quiet_until.is_some() {
        return ["the speaker keeps off this concept for a while".into()].into();
    }
    if let Some(winner) = explanation.winner() {
        return [format!("{} wins, and says nothing", winner.name)].into();
    }
    if let Some(rule) = explanation.matches.first() {
        let verdict = match rule.verdict {
            sayso::Verdict::CoolingDown { .. } => "is cooling down".into(),
            ref other => other.to_string(),
        };
        return [format!("{} {verdict}", rule.name)].into();
    }
    // The misses come nearest first. These are the ones that are as near as the first.
    let distance = |rule: &RuleReport| {
        let is_general = !rule.criteria.iter().any(|it| it.tests("concept"));
        (is_general, rule.failures().any(|it| it.tests("who")), rule.failures().count())
    };
    let misses = || explanation.misses.iter().filter(|rule| rule.failures().next().is_some());
    let Some(least) = misses().next().map(distance) else {
        return ["no rule is written for it".into()].into();
    };
    let nearest = misses().take_while(|rule| distance(rule) == least);
    let mut blocked = BTreeMap::<_, usize>::new();
    for criterion in nearest.flat_map(RuleReport::failures) {
        let test = match &criterion.name {
            Some(name) => format!("{name} ({}) fails", criterion.test),
            None => format!("{} fails", criterion.test),
        };
        *blocked.entry(test).or_default() += 1;
    }
    let most = blocked.values().copied().max();
    blocked.into_iter().filter(|&(_, rules)| Some(rules) == most).map(|(test, _)| test).collect()
}
