//! Explaining one rule each time that its concept is raised, and counting what stood in its way.

use super::watch::{Seen, watch};
use super::{Ending, Log};
use crate::event::{Counted, Event, Obstacle, Seconds, Tally};
use crate::{Failure, Result, Sink, why};
use sayso::why::{Why, concepts_answered_by, rules_meant};
use sayso::{Database, Moment, Notice, Time, UnsaidReason, Word};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

/// How many of the facts that a criterion found are listed, and how many notices.
const MOST_FOUND: usize = 3;
const MOST_NOTICES: usize = 10;

/// A rule, and the line of it that was asked about, if any.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub rule: &'a str,
    pub line: Option<&'a str>,
}

impl<'a> Subject<'a> {
    /// The rule of that name, or the first that has such a line.
    pub fn named(name: &'a str, databases: &'a [Database]) -> Option<Self> {
        let tables = databases.iter().map(Database::tables);
        let mut lines =
            tables.flat_map(|it| it.lines.lines.iter().map(|line| it.text.get(line.name)));
        let rule = *rules_meant(name, databases).first()?;
        Some(Self { rule, line: lines.find(|line| line.eq_ignore_ascii_case(name)) })
    }
}

/// By concept in lower case, one in how many of its raises to explain. Those not listed get all.
pub(crate) type Strides = HashMap<String, usize>;

enum Finding {
    Answer { why: Box<Why>, followup: Option<u64>, moment: Option<usize> },
    Unexamined,
    Unsaid(String),
}

/// What is known of a concept's raises so far.
struct Raises {
    stride: usize,
    count: usize,
    followup: Option<u64>,
    /// Scoring every rule is slow, so a concept that the rule is not for is tried only once.
    is_of_concern: bool,
    was_mounted: bool,
}

struct Examiner {
    rule: String,
    line: Option<String>,
    strides: Strides,
    concepts: HashMap<Word, Raises>,
}

impl Examiner {
    fn examine(&mut self, moment: &Moment<'_>, number: Option<usize>) -> Option<Finding> {
        let (concept, followup) = (moment.concept()?, moment.followup());
        let raises = self.concepts.entry(concept).or_insert_with(|| {
            let name = moment.word_name(concept).unwrap_or_default().to_ascii_lowercase();
            let stride = self.strides.get(&name).copied().unwrap_or(1);
            Raises { stride, count: 0, followup: None, is_of_concern: true, was_mounted: false }
        });
        if !raises.is_of_concern {
            return None;
        }
        let is_new = followup.is_none() || followup != raises.followup;
        (raises.count, raises.followup) = (raises.count + usize::from(is_new), followup);
        // Scrambled, so that speakers who take turns are all sampled.
        let draw = sayso_kernel::identity::combine(0, raises.count as u64) as usize;
        if raises.count > 1 && !draw.is_multiple_of(raises.stride) {
            return (is_new && raises.was_mounted).then_some(Finding::Unexamined);
        }
        let why = Box::new(Why::of_line(moment, &self.rule, self.line.as_deref()));
        raises.was_mounted = !why.reports.is_empty();
        raises.is_of_concern = why.concerns_concept() || !raises.was_mounted;
        why.concerns_concept().then_some(Finding::Answer { why, followup, moment: number })
    }
}

#[derive(Default)]
struct Counter {
    tally: Tally,
    obstacles: BTreeMap<String, (Obstacle, BTreeMap<String, usize>)>,
    unsaid: BTreeMap<String, usize>,
}

impl Counter {
    fn add(&mut self, why: &Why, moment: Option<usize>) {
        let (mut obstacles, time) =
            (why.obstacles(), Seconds(why.asked.as_ref().map_or(0, |it| it.time)));
        why.reports.iter().take(1).for_each(|it| self.tally.rule.clone_from(&it.name));
        self.tally.asked += 1;
        self.tally.examined += 1;
        self.tally.spoken += usize::from(obstacles.is_empty());
        obstacles.extend(why.line_obstacle());
        let is_alone = obstacles.len() == 1;
        for it in obstacles {
            let (obstacle, found) = self.obstacles.entry(it.text.clone()).or_insert_with(|| {
                let (code, reason, found) = (it.code, it.text, Vec::new());
                (
                    Obstacle { code, reason, times: 0, alone: 0, time, moment, found },
                    BTreeMap::new(),
                )
            });
            if is_alone && obstacle.alone == 0 {
                (obstacle.time, obstacle.moment) = (time, moment);
            }
            obstacle.times += 1;
            obstacle.alone += usize::from(is_alone);
            it.found.into_iter().for_each(|facts| *found.entry(facts).or_default() += 1);
        }
    }

    fn finish(self) -> Tally {
        let commonest = |counts: BTreeMap<String, usize>, most| {
            let mut all =
                Vec::from_iter(counts.into_iter().map(|(text, times)| Counted { text, times }));
            all.sort_by_key(|it| Reverse(it.times));
            all.truncate(most);
            all
        };
        let with_found = |(it, found)| Obstacle { found: commonest(found, MOST_FOUND), ..it };
        let mut obstacles = Vec::from_iter(self.obstacles.into_values().map(with_found));
        obstacles.sort_by_key(|it| Reverse((it.times, it.alone)));
        Tally { obstacles, unsaid: commonest(self.unsaid, MOST_NOTICES), ..self.tally }
    }
}

/// The concept of a request that was lost in a way that no query shows.
fn lost_concept<'a>(notice: &Notice<'a>) -> Option<&'a str> {
    use UnsaidReason::{Busy, GivesWay, NoFreeVoice};
    match *notice {
        Notice::Unsaid { reason: Busy | GivesWay(_) | NoFreeVoice, .. } => None,
        Notice::Unsaid { concept, .. } | Notice::Lapsed(concept) => Some(concept),
        _ => None,
    }
}

impl Log<'_> {
    /// `each` gets the answer for each raise that is examined, and the time at the end of its call.
    /// If the replay fails, the tally is of what came before.
    pub(crate) fn count_obstacles(
        &self,
        Subject { rule, line }: Subject<'_>,
        strides: Strides,
        streams: bool,
        each: &mut dyn FnMut(Why, Time) -> Result,
    ) -> (Tally, Result<Ending>) {
        let mut examiner = Examiner {
            rule: rule.into(),
            line: line.map(String::from),
            strides,
            concepts: HashMap::new(),
        };
        let concepts = concepts_answered_by(rule, self.databases);
        let mut replay = match self.open(&|_| ()) {
            Ok(replay) => replay,
            Err(failure) => return (Tally::default(), Err(failure)),
        };
        let findings = watch(&mut replay, 0, move |seen| match seen {
            Seen::Query(moment, number, _) => examiner.examine(moment, Some(number)),
            Seen::Respondent(moment) => examiner.examine(moment, None),
            Seen::Notice(notice) => concepts
                .contains(&lost_concept(notice)?.to_ascii_lowercase())
                .then(|| Finding::Unsaid(notice.to_string())),
        });
        let (mut counter, mut chosen) = (Counter::default(), 0);
        counter.tally.rule = rule.into();
        let ending = self.run(&mut replay, streams, |step, runtime| {
            let is_it = |name: &str| line.is_some_and(|line| line.eq_ignore_ascii_case(name));
            let of_rule = step.replayed.iter().filter(|it| it.rule.eq_ignore_ascii_case(rule));
            chosen += of_rule.filter(|it| is_it(&it.line)).count();
            let (mut whys, mut queries) = (Vec::new(), Vec::new());
            for finding in findings.try_iter() {
                match finding {
                    Finding::Answer { why, followup, moment } => {
                        whys.push(*why);
                        queries.push((followup, moment));
                    }
                    Finding::Unexamined => counter.tally.asked += 1,
                    Finding::Unsaid(notice) => *counter.unsaid.entry(notice).or_default() += 1,
                }
            }
            let raises = queries.chunk_by(|a, b| a.0.is_some() && a.0 == b.0);
            Why::one_for_each_followup(&whys).zip(raises).try_for_each(|(why, queries)| {
                counter.add(&why, queries.iter().find_map(|&(_, moment)| moment));
                each(why, runtime.now())
            })
        });
        let (line, line_chosen) = line.map(|line| (line.into(), chosen)).unzip();
        (Tally { line, line_chosen, ..counter.finish() }, ending)
    }

    pub fn tally(&self, subject: Subject<'_>, sink: &mut dyn Sink) -> Result {
        let (tally, ending) =
            self.count_obstacles(subject, Strides::new(), false, &mut |_, _| Ok(()));
        let ending = ending?;
        sink.emit(Event::Tally(tally.into()))?;
        self.warn(&ending, sink)
    }

    /// Says how the rule fared each time that its concept was raised, and then tallies that.
    pub fn explain_each(&self, subject: Subject<'_>, sink: &mut dyn Sink) -> Result {
        let mut show = |why: Why, now| {
            why::emit(Event::Why(why.into()), now, sink)?;
            sink.emit(Event::Caption(""))
        };
        let (tally, ending) = self.count_obstacles(subject, Strides::new(), true, &mut show);
        let ending = ending?;
        let was_asked = tally.asked > 0;
        if was_asked || !tally.unsaid.is_empty() {
            sink.emit(Event::ClosingTally(tally.into()))?;
        }
        self.warn(&ending, sink)?;
        let why = "the rule's concept is never raised while the rule is mounted";
        if was_asked { Ok(()) } else { Err(Failure::at(self.path, why)) }
    }
}
