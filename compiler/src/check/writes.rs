//! Writes that miss the flag they were meant to set, as a `.txt` write-back does that loses a colon.

use super::memory::is_named_like_memory;
use super::values::Values;
use super::{Context, Findings, quoted};
use crate::model::{Constant, Language, Operand, Rule, Test, Write, WriteOp, fold_key};
use crate::survey::{MAX_EXPANSION, NameId, RuleId};
use sayso_kernel::number::{reading, whole_decimal};

/// A value longer than this is not looked for at the end of a key.
const LONGEST_VALUE: usize = 32;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    let tests = number_tests(context);
    for (id, rule) in context.rules() {
        for write in &rule.writes {
            if let Some(mended) = with_colon_restored(context, rule, write) {
                let message = format!(
                    "the write-back {} in rule {} has lost a colon, so it sets {}, which no rule tests",
                    quoted(entry(context, write)),
                    quoted(&rule.name),
                    quoted(&write.key),
                );
                let finding = findings.add("malformed-write", write.at, message).about(&write.key);
                finding.rule(id).help(format!("write {}", quoted(&mended)));
            } else if let Some(key) = context.usage.key_id(&write.key) {
                let tests = tests[key].as_deref().unwrap_or_default();
                check_value(context, (id, rule), write, tests, findings);
            }
        }
    }
}

/// A `.txt` write-back as it is written. Empty in any other language.
fn entry<'m>(context: &Context<'m>, write: &Write) -> &'m str {
    let is_txt = context.language(write.at) == Language::Txt;
    let text = if is_txt { context.text_from(write.at) } else { "" };
    text.char_indices().nth(write.at.length as usize).map_or(text, |(end, _)| &text[..end])
}

/// `said:1:10` for `said1:10`, if rules test `said` and not `said1`.
fn with_colon_restored(context: &Context<'_>, rule: &Rule, write: &Write) -> Option<String> {
    let usage = &context.usage;
    let (written, seconds) = entry(context, write).split_once(':')?;
    if usage.key(&write.key).read.any() || whole_decimal(seconds).is_none() {
        return None;
    }
    let tails = written.char_indices().rev().take(LONGEST_VALUE).filter(|&(at, _)| at > 0);
    tails.map(|(at, _)| written.split_at(at)).find_map(|(head, tail)| {
        let key = usage.key_id(write.key.strip_suffix(tail)?)?;
        let value = tail.strip_prefix(['.', ';', ' ', '=', '_']).unwrap_or(tail);
        // `door2:1` is the next of a series, unless its rule waits on `door` and leaves that alone.
        let is_series = || {
            let spelling = usage.keys[key].spelling;
            let is_set =
                rule.writes.iter().take(MAX_EXPANSION).any(|it| usage.key_id(&it.key) == Some(key));
            seconds == "1"
                && (value != "1" || is_set || own_test(context, rule, spelling).is_none())
        };
        let is_value = whole_decimal(value.trim_start_matches(['+', '-'])).is_some()
            || value == "!"
            || usage.word(key, value).is_some();
        let is_meant = usage.keys[key].read.any()
            && is_value
            && !(value.starts_with(char::is_numeric) && is_series());
        is_meant.then(|| format!("{head}:{value}:{seconds}"))
    })
}

/// For each key, the values that pass each of its tests. `None` unless those are a few number tests.
fn number_tests<'c>(context: &'c Context<'_>) -> Vec<Option<Vec<&'c Values>>> {
    let Context { model, survey, usage, logic, .. } = context;
    let mut all = vec![Some(Vec::new()); usage.keys.len()];
    let mut spellings = vec![0; usage.keys.len()];
    for (id, criterion) in model.criteria.iter().enumerate() {
        let key: Option<NameId> = criterion.test.key().and_then(|key| usage.key_id(key));
        let Some(key) = key.filter(|_| survey.criterion_uses[id].count > 0) else { continue };
        spellings[key] += 1;
        match (&mut all[key], &criterion.test, logic.condition(id)) {
            (Some(tests), _, Some(condition)) if tests.contains(&&condition.values) => {}
            (Some(tests), Test::Number { .. }, Some(condition)) if tests.len() < MAX_EXPANSION => {
                tests.push(&condition.values)
            }
            (tests, ..) => *tests = None,
        }
    }
    // Whatever copies the value, or is given it by the game or the base, may tell more apart.
    let shared = super::memory::shared_keys(context);
    for ((tests, key), spellings) in all.iter_mut().zip(&usage.keys).zip(spellings) {
        if key.read.spellings != spellings || shared.contains(&fold_key(key.spelling)) {
            *tests = None;
        }
    }
    all
}

/// What passes the rule's own test of `key`, if it has one.
fn own_test<'c>(context: &'c Context<'_>, rule: &Rule, key: &str) -> Option<&'c Values> {
    let key = Some(fold_key(key));
    let mut tests = context.survey.plain_tests(rule)?.into_iter().take(MAX_EXPANSION);
    let test = tests.find(|&id| context.model.criteria[id].test.key().map(fold_key) == key)?;
    Some(&context.logic.condition(test)?.values)
}

/// Reports a value that the key's `tests` all take for "not set", or that was meant as its seconds.
fn check_value(
    context: &Context<'_>,
    (id, rule): (RuleId, &Rule),
    write: &Write,
    tests: &[&Values],
    findings: &mut Findings<'_>,
) {
    let entry = entry(context, write);
    let (number, value) = match &write.op {
        WriteOp::Set(Operand::Constant(Constant::Number(n))) if *n != 0.0 => (*n, n.to_string()),
        WriteOp::Set(Operand::Constant(Constant::Word(word)))
            if !entry.is_empty() && !word.starts_with('[') =>
        {
            (reading(word), quoted(word))
        }
        WriteOp::Forget if entry.contains("::") => (0.0, "nothing".into()),
        _ => return,
    };
    let is_like = |other| tests.iter().all(|it| it.has_number(number) == it.has_number(other));
    let is_guard = |test: &Values| test.has_number(0.0) && !test.has_number(1.0);
    // A rule that does not test the flag may mean to clear it, but not with so large a number.
    let lacks_seconds = entry.matches(':').count() == 1 && number >= 5.0;
    let harm = if is_like(0.0) { ", which holds no rule back" } else { " for ever" };
    // A round number that acts as 1 does may be an amount.
    let is_amount = [10.0, 100.0].contains(&number) && !is_named_like_memory(&write.key);
    if !(is_like(0.0) || is_like(1.0) && lacks_seconds && value.starts_with('1') && !is_amount)
        || !tests.iter().any(|test| is_guard(test))
        || !own_test(context, rule, &write.key).map_or(lacks_seconds, is_guard)
    {
        return;
    }
    // What many rules test and few write is a switch, and may have more than two positions.
    let usage = context.usage.key(&write.key);
    if !lacks_seconds && usage.read.uses.count > usage.written.uses.count.saturating_mul(4) {
        return;
    }
    let (name, key) = (quoted(&rule.name), quoted(&write.key));
    let message = format!("rule {name} sets the flag {key} to {value}{harm}: its tests look for 1");
    let help = match entry.split(':').collect::<Vec<_>>()[..] {
        [key, written] if lacks_seconds || written.starts_with("1.") => {
            let glued = written.strip_prefix('1').map(|it| it.trim_start_matches('.'));
            let glued = glued.filter(|rest| rest.starts_with(|c| c > '0'));
            format!(
                "for a flag that lasts some seconds, write \"{key}:1:{}\"",
                glued.unwrap_or(&value)
            )
        }
        [key, _] => format!("write \"{key}:1\""),
        [key, seconds, "1"] if number >= 2.0 => format!("write \"{key}:1:{seconds}\""),
        [key, _, seconds, ..] => format!("write \"{key}:1:{seconds}\""),
        _ => format!("write {}:=1", write.key),
    };
    findings
        .add("wrong-flag", write.at, message)
        .about(format!("{name} {key}"))
        .rule(id)
        .help(help);
}
