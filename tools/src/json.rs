//! The JSON shapes that several commands share. Every object that is printed has a `type`.

use crate::output::seconds;
use sayso::{CriterionReport, Explanation, FactReport, Layer, RuleReport, Score, Time};
use sayso_compiler::Diagnostic;
use serde_json::{Value, json};

pub fn score(score: Score) -> Value {
    match score.thousandths() {
        whole if whole % 1000 == 0 => json!(whole / 1000),
        thousandths => json!(thousandths as f64 / 1000.0),
    }
}

pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
    json!({
        "type": "diagnostic",
        "severity": diagnostic.severity.to_string(),
        "code": diagnostic.code,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "rule": diagnostic.rule,
        "file": diagnostic.file,
        "line": diagnostic.line,
        "column": diagnostic.column,
        "length": diagnostic.length,
        "cell": diagnostic.cell,
    })
}

/// A line that was chosen. Its start and its stop have these fields too.
pub fn chosen(
    time: Time,
    (speaker, speaker_id): (&str, u64),
    concept: &str,
    rule: &str,
    (line, text): (&str, &str),
) -> Value {
    json!({
        "type": "chosen",
        "time": seconds(time),
        "speaker": speaker,
        // Many JSON readers would round a number this large.
        "speaker_id": speaker_id.to_string(),
        "concept": concept,
        "rule": rule,
        "line": line,
        "text": text,
    })
}

pub fn explanation(explanation: &Explanation) -> Value {
    let rules = |rules: &[RuleReport]| rules.iter().map(rule).collect::<Value>();
    let in_the_way = explanation.in_the_way.as_ref();
    json!({
        "type": "explanation",
        "time": seconds(explanation.time),
        "speaker": explanation.speaker,
        "concept": explanation.concept,
        "winner": explanation.winner().map(|winner| &winner.name),
        "line": explanation.line.as_ref().map(|line| &line.name),
        "text": explanation.line.as_ref().map(|line| &line.text),
        "quiet_until": explanation.quiet_until.map(seconds),
        "in_the_way": in_the_way.map(|it| json!({"speaker": it.speaker, "rule": it.rule})),
        "matches": rules(&explanation.matches),
        "misses": rules(&explanation.misses),
        "facts": explanation.facts.iter().map(fact).collect::<Value>(),
    })
}

pub fn rule(rule: &RuleReport) -> Value {
    json!({
        "type": "verdict",
        "rule": rule.name,
        "database": rule.database,
        "location": rule.location,
        "verdict": rule.verdict.code(),
        "reason": rule.verdict.to_string(),
        "hindrance": rule.hindrance.as_ref().map(|it| json!({"code": it.code(), "reason": it.to_string()})),
        "score": score(rule.score),
        "score_is_forced": rule.score_is_forced,
        "criteria": rule.criteria.iter().map(criterion).collect::<Value>(),
    })
}

/// The shape of [`rule`], for one that was never scored.
pub fn unscored_rule(name: &str, verdict: &str, reason: &str) -> Value {
    json!({
        "type": "verdict", "rule": name, "database": null, "location": null, "verdict": verdict,
        "reason": reason, "hindrance": null, "score": 0, "score_is_forced": false, "criteria": [],
    })
}

fn criterion(criterion: &CriterionReport) -> Value {
    json!({
        "name": criterion.name,
        "test": criterion.test,
        "location": criterion.location,
        "required": criterion.required,
        "passed": criterion.passed,
        "score": score(criterion.score),
        "found": criterion.found.iter().map(fact).collect::<Value>(),
    })
}

fn fact(fact: &FactReport) -> Value {
    json!({
        "key": fact.key,
        "value": fact.value,
        "layer": fact.layer.map(layer),
        "hidden": fact.hidden,
        "written_by": fact.written_by,
        "written_at": fact.written_at.map(seconds),
        "expires_at": fact.expires_at.map(seconds),
    })
}

pub fn layer(layer: Layer) -> &'static str {
    match layer {
        Layer::Event => "event",
        Layer::SpeakerMemory => "speaker-memory",
        Layer::SpeakerFacts => "speaker-facts",
        Layer::Region => "region",
        Layer::WorldMemory => "world-memory",
        Layer::WorldFacts => "world-facts",
        Layer::Default => "default",
        _ => "runtime",
    }
}
