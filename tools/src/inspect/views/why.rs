//! Why a mark's query went as it did, or how it would have gone with other facts.
//!
//! Verdicts, hindrances and layers are in the runtime's own words, so new kinds need nothing here.

use super::{Request, describe};
use crate::event::{Points, Seconds};
use crate::facts::{self, Pair};
use crate::why::MISSES;
use crate::{Failure, Result};
use sayso::{Explanation, FactReport, RuleReport};
use serde_json::{Value, json};

/// How many of the other matches are shown.
const MATCHES: usize = 10;
const MOST_MISSES: usize = 200;

fn fact(fact: &FactReport, supposed: &[Pair]) -> Value {
    json!({
        "key": fact.key,
        "value": fact.value,
        "layer": fact.layer.map(|it| it.to_string()),
        "is_hidden": fact.hidden,
        "is_supposed": supposed.iter().any(|(key, _)| key.eq_ignore_ascii_case(&fact.key)),
        "writer": fact.written_at.map(|_| fact.written_by.as_deref().unwrap_or("the game")),
        "written_at": fact.written_at.map(Seconds),
        "expires_at": fact.expires_at.map(Seconds),
    })
}

fn rule(rule: &RuleReport, supposed: &[Pair]) -> Value {
    let criteria = rule.criteria.iter().map(|it| {
        json!({
            "name": it.name,
            "test": it.test,
            "passed": it.passed,
            "blamed": it.blamed,
            "required": it.required,
            "score": Points(it.score),
            "found": Value::from_iter(it.found.iter().map(|it| fact(it, supposed))),
        })
    });
    json!({
        "name": rule.name,
        "location": rule.location.as_ref().unwrap_or(&rule.database),
        "score": Points(rule.score),
        "verdict": rule.verdict.to_string(),
        "hindrance": rule.hindrance.as_ref().map(ToString::to_string),
        "criteria": Value::from_iter(criteria),
    })
}

/// The first line of what `replay --moment` prints about the answer.
fn headline(explanation: &Explanation) -> String {
    let mut bare = explanation.clone();
    bare.speaker = None;
    bare.to_string().lines().next().unwrap_or_default().into()
}

/// A count's key may hold an `=` of its own.
fn pair(text: &str) -> Result<Pair> {
    match text.rfind(")=").filter(|_| text.starts_with("here(")) {
        Some(end) => Ok((text[..=end].into(), facts::plain(&text[end + 2..]))),
        None => facts::split(text).map(|(key, value)| (facts::plain(key), facts::plain(value))),
    }
}

pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let id = describe::chosen_mark(&recording.index, params)?;
    let id = id.ok_or_else(|| Failure::Usage("give a `mark`".into()))?;
    let mark = describe::mark(recording, id);
    let Some(query) = recording.index.mark(id).query else {
        return Ok(json!({"mark": mark, "query": null}));
    };
    let supposed = params.all("fact").map(pair).collect::<Result<Vec<Pair>>>()?;
    if supposed.iter().any(|(key, _)| key.eq_ignore_ascii_case("concept")) {
        return Err(Failure::new("the concept is what was asked, and cannot be changed"));
    }
    let misses = params.number("misses")?.unwrap_or(MISSES).min(MOST_MISSES);
    let asked_about = params.text("rule").map(String::from);
    let (real, changed, named) =
        recording.visit(query as usize, &supposed, move |moment, facts| {
            let changed = (!facts.is_empty()).then(|| moment.explain_supposing(facts, misses));
            let named = asked_about.as_ref().filter(|_| facts.is_empty());
            (moment.explain(misses), changed, named.map(|name| moment.explain_rule(name)))
        })?;
    let shown = changed.as_ref().unwrap_or(&real);
    let rules = |all: &[RuleReport]| Value::from_iter(all.iter().map(|it| rule(it, &supposed)));
    let others = &shown.matches[usize::from(shown.winner().is_some())..];
    let outcome =
        |it: &Explanation| (it.winner().map(|rule| rule.id), it.line.clone(), headline(it));
    let slips = supposed.iter().filter_map(|(_, value)| facts::decimal_comma(value));
    let supposition = changed.as_ref().map(|changed| {
        let (was, now) = (outcome(&real), outcome(changed));
        let is_held_up = |it: &Explanation| it.winner().map(|rule| rule.hindrance.clone());
        json!({
            "differs": (was.0, was.1, is_held_up(&real)) != (now.0, now.1, is_held_up(changed)),
            "was": was.2,
            "warnings": Value::from_iter(slips),
        })
    });
    Ok(json!({
        "mark": mark,
        "query": {
            "number": query,
            "speaker": real.speaker,
            "clock": Seconds(real.time),
            "headline": headline(shown),
            "winner": shown.winner().map(|it| rule(it, &supposed)),
            "line": shown.line.as_ref().map(|it| json!({"name": it.name, "text": it.text})),
            "asked_about": rules(&named.unwrap_or_default()),
            "matches": rules(&others[..others.len().min(MATCHES)]),
            "more_matches": others.len().saturating_sub(MATCHES),
            "misses": rules(&shown.misses),
            "may_have_more_misses": shown.misses.len() == misses && misses < MOST_MISSES,
            "facts": Value::from_iter(real.facts.iter().map(|it| fact(it, &supposed))),
            "supposition": supposition,
            "text": real.to_string(),
        },
    }))
}
