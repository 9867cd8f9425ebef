//! The JSON of the runtime's explanations.

use super::{Points, Seconds};
use sayso::{CriterionReport, FactReport, Layer, RuleReport, Score, why::Why};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Explanation {
    time: Seconds,
    speaker: Option<String>,
    concept: Option<String>,
    winner: Option<String>,
    line: Option<String>,
    text: Option<String>,
    quiet_until: Option<Seconds>,
    in_the_way: Option<InTheWay>,
    matches: Vec<Verdict>,
    misses: Vec<Verdict>,
    facts: Vec<Fact>,
    #[serde(skip)]
    pub report: sayso::Explanation,
}

#[derive(Debug, Serialize)]
struct InTheWay {
    speaker: String,
    rule: String,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename = "verdict")]
pub struct Verdict {
    rule: String,
    database: Option<String>,
    location: Option<String>,
    verdict: &'static str,
    reason: String,
    hindrance: Option<Hindrance>,
    score: Points,
    score_is_forced: bool,
    criteria: Vec<Criterion>,
    /// For one that stands by itself.
    #[serde(flatten)]
    context: Option<Context>,
}

#[derive(Debug, Serialize)]
struct Hindrance {
    code: &'static str,
    reason: String,
}

#[derive(Clone, Debug, Serialize)]
struct Context {
    time: Option<Seconds>,
    speaker: Option<String>,
    concept: Option<String>,
    not_asked: Vec<NotAsked>,
}

#[derive(Clone, Debug, Serialize)]
struct NotAsked {
    speaker: String,
    reason: String,
}

#[derive(Debug, Serialize)]
struct Criterion {
    name: Option<String>,
    test: String,
    location: Option<String>,
    required: bool,
    passed: bool,
    score: Points,
    found: Vec<Fact>,
    blamed: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Fact {
    key: String,
    value: Option<String>,
    layer: Option<&'static str>,
    hidden: bool,
    written_by: Option<String>,
    written_at: Option<Seconds>,
    expires_at: Option<Seconds>,
}

impl From<sayso::Explanation> for Explanation {
    fn from(report: sayso::Explanation) -> Self {
        let it = report.clone();
        let (line, text) = it.line.map(|line| (line.name, line.text)).unzip();
        Self {
            time: Seconds(it.time),
            speaker: it.speaker,
            concept: it.concept,
            winner: report.winner().map(|winner| winner.name.clone()),
            line,
            text,
            quiet_until: it.quiet_until.map(Seconds),
            in_the_way: it.in_the_way.map(|it| InTheWay { speaker: it.speaker, rule: it.rule }),
            matches: it.matches.into_iter().map(Verdict::new).collect(),
            misses: it.misses.into_iter().map(Verdict::new).collect(),
            facts: it.facts.into_iter().map(Fact::new).collect(),
            report,
        }
    }
}

impl Verdict {
    fn new(it: RuleReport) -> Self {
        Self {
            rule: it.name,
            database: Some(it.database),
            location: it.location,
            verdict: it.verdict.code(),
            reason: it.verdict.to_string(),
            hindrance: it.hindrance.map(|it| Hindrance { code: it.code(), reason: it.to_string() }),
            score: Points(it.score),
            score_is_forced: it.score_is_forced,
            criteria: it.criteria.into_iter().map(Criterion::new).collect(),
            context: None,
        }
    }

    /// One for each rule of the name, or else one that says why none was scored.
    pub fn all_of(why: &Why) -> Vec<Self> {
        let (asked, unasked) = (why.asked.as_ref(), why.unasked.iter().cloned());
        let context = Context {
            time: asked.map(|it| Seconds(it.time)),
            speaker: asked.map(|it| it.speaker.clone()),
            concept: asked.map(|it| it.concept.clone()),
            not_asked: unasked
                .map(|(speaker, it)| NotAsked { speaker, reason: it.to_string() })
                .collect(),
        };
        let unscored = why.unscored().map(|(verdict, reason)| Self {
            rule: why.rule.clone(),
            database: None,
            location: None,
            verdict,
            reason: reason.into(),
            hindrance: None,
            score: Points(Score::ZERO),
            score_is_forced: false,
            criteria: Vec::new(),
            context: None,
        });
        let all = why.reports.iter().cloned().map(Self::new).chain(unscored);
        all.map(|verdict| Self { context: Some(context.clone()), ..verdict }).collect()
    }
}

impl Criterion {
    fn new(it: CriterionReport) -> Self {
        let CriterionReport {
            name, test, location, required, passed, score, found, blamed, ..
        } = it;
        let (score, found) = (Points(score), found.into_iter().map(Fact::new).collect());
        Self { name, test, location, required, passed, score, found, blamed }
    }
}

impl Fact {
    fn new(it: FactReport) -> Self {
        let FactReport { key, value, hidden, written_by, .. } = it;
        let (written_at, expires_at) = (it.written_at.map(Seconds), it.expires_at.map(Seconds));
        let layer = it.layer.map(|layer| match layer {
            Layer::Event => "event",
            Layer::SpeakerMemory => "speaker-memory",
            Layer::SpeakerFacts => "speaker-facts",
            Layer::Region => "region",
            Layer::WorldMemory => "world-memory",
            Layer::WorldFacts => "world-facts",
            Layer::Default => "default",
            _ => "runtime",
        });
        Self { key, value, layer, hidden, written_by, written_at, expires_at }
    }
}
