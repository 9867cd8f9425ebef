//! "Why didn't it play?", for one rule or line. The program, the editors and C all ask here.
//!
//! A [`Why`] is made from one [`Moment`], or from a whole log, which also shows what no query does:
//! followups that were never asked, and lines that a winning rule left unsaid.

mod history;
mod lookup;
mod obstacles;
mod reasons;
mod text;

pub use crate::replay::checkpoint::{Checkpoint, Paused};
pub use history::unasked_followups;
pub use lookup::{concepts as concepts_answered_by, rules_meant};
pub use obstacles::Obstacle;
pub use reasons::Reason;

use crate::clock::Time;
use crate::explain::{CriterionReport, Explanation, RuleReport, Verdict};
use crate::state::{Audibility, Moment};
use alloc::{string::String, vec::Vec};
use sayso_kernel::Fact;

/// All that is known of why a rule or a line was said, or was not.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Why {
    /// The rule's name.
    pub rule: String,
    /// The query that `reports` are about, unless it was a bare match or there was none.
    pub asked: Option<Asked>,
    /// One for each mounted rule of that name.
    pub reports: Vec<RuleReport>,
    /// The rule's tests of the concept, if none that passes them was ever raised.
    pub never_raised: Option<Vec<String>>,
    /// The speakers whom the followup did not reach, or would not.
    pub unasked: Vec<(String, Audibility)>,
    /// A later line that was cut off before it could raise a concept of the rule, and that concept.
    pub cut_off: Option<(Heard, String)>,
    /// The line before which its beat ended for want of a speaker, and whom that line names.
    pub no_voice: Option<(String, Option<String>)>,
    /// The notice, if a request on the concept has since lapsed or gone unsaid.
    pub loss: Option<String>,
    /// The time of the save that the log was last taken up from. Nothing is known of before it.
    pub since: Option<Time>,
    /// Set if the question was about a line.
    pub line: Option<LineHistory>,
    /// That line, and its `if`, if the query failed it.
    pub condition: Option<(String, CriterionReport)>,
    /// The percentage of picks that the line takes part in, if not all.
    pub odds: Option<u32>,
}

/// Who was asked what, and when.
#[derive(Clone, Debug)]
pub struct Asked {
    pub time: Time,
    pub speaker: String,
    pub concept: String,
    speaker_id: u64,
    followup: Option<u64>,
    audibility: Option<Audibility>,
}

/// A line that started.
#[derive(Clone, Debug)]
pub struct Heard {
    pub time: Time,
    pub line: String,
    pub was_cut_off: bool,
    rule: String,
    rule_id: u64,
    line_id: u64,
}

/// A rule can win and say another of its lines.
#[derive(Clone, Debug)]
pub struct LineHistory {
    pub line: String,
    pub last_heard: Option<Time>,
    pub was_cut_off: bool,
    /// What its rule said when it was last asked, if that was not this line.
    pub instead: Vec<Heard>,
}

impl Moment<'_> {
    /// As [`Moment::explain`], had these facts been so, or been missing. Criteria show them as the
    /// event's, and the list of facts is still the real one.
    #[doc(hidden)]
    pub fn explain_supposing(&self, facts: &[Fact], misses: usize) -> Explanation {
        self.context().supposing(&facts).explain(misses)
    }
}

impl Asked {
    /// What kept the followup from this speaker, if anything did.
    fn barrier(&self) -> Option<Audibility> {
        self.audibility.filter(|&audibility| audibility != Audibility::Candidate)
    }
}

impl Why {
    /// How the rules called `rule` fare in one query.
    pub fn of_moment(moment: &Moment<'_>, rule: &str) -> Self {
        let asked = || {
            Some(Asked {
                time: moment.time(),
                speaker: moment.word_name(moment.speaker()?.name())?.into(),
                concept: moment.word_name(moment.concept()?)?.into(),
                speaker_id: moment.speaker_id()?,
                followup: moment.followup(),
                audibility: moment.audibility(),
            })
        };
        let reports = moment.explain_rule(rule);
        Self { rule: rule.into(), asked: asked(), reports, ..Self::default() }
    }

    /// The same, and whether the query fails the `if` of that rule's `line`.
    pub fn of_line(moment: &Moment<'_>, rule: &str, line: Option<&str>) -> Self {
        let condition = line.and_then(|line| Some((line.into(), moment.failed_condition(line)?)));
        Self { condition, ..Self::of_moment(moment, rule) }
    }

    /// False if the rule is written for other concepts than the query's, or is not mounted.
    pub fn concerns_concept(&self) -> bool {
        let is_concept = |key: &str| key.eq_ignore_ascii_case("concept");
        self.reports.iter().any(|report| {
            let mut failed = report.failures().map(|criterion| &criterion.found);
            !failed.any(|found| !found.is_empty() && found.iter().all(|it| is_concept(&it.key)))
        })
    }

    /// Of the answers about one followup, keeps that for the speaker whom the rule suits best.
    pub fn one_for_each_followup(answers: &[Self]) -> impl Iterator<Item = Self> {
        let followup = |why: &Self| why.asked.as_ref()?.followup;
        answers
            .chunk_by(move |a, b| followup(a).is_some() && followup(a) == followup(b))
            .filter_map(Self::best_suited)
    }

    fn best_suited(all: &[Self]) -> Option<Self> {
        let asked = || all.iter().filter_map(|why| why.asked.as_ref());
        let unasked = asked().filter_map(|it| Some((it.speaker.clone(), it.barrier()?))).collect();
        // The one who answers a followup to `any` was traced as a candidate first.
        let chosen = asked().find(|it| it.audibility.is_none()).map(|it| it.speaker_id);
        let is_repeat = |it: &Asked| it.audibility.is_some() && Some(it.speaker_id) == chosen;
        let distinct = all.iter().filter(|why| !why.asked.as_ref().is_some_and(is_repeat));
        let best = distinct.min_by_key(|why| {
            let asked = why.asked.as_ref()?;
            let distances = why.reports.iter().map(|report| {
                let is_spoken = report.verdict == Verdict::Won && report.hindrance.is_none();
                let misfit =
                    (report.failures().any(|it| it.tests("who")), report.failures().count());
                (misfit, asked.barrier().is_some(), !is_spoken, asked.audibility.is_some())
            });
            distances.min()
        })?;
        Some(Self { unasked, ..best.clone() })
    }
}
