//! Followups and declared concepts that nobody answers.

use super::{Context, Findings, and_others, quoted};
use crate::model::{ActionKind, Language, Place, Target, fold_word};
use crate::suggest::Suggester;
use crate::survey::{Issued, MAX_EXPANSION, RuleId, Survey};
use ahash::{AHashMap, AHashSet};
use std::collections::BTreeMap;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    // In `.txt` a rule for any concept is a slip. Elsewhere it is meant, and may be the answer.
    let answers_anything = context.rules().any(|(id, rule)| {
        context.survey.concepts[id].is_none() && context.language(rule.at) != Language::Txt
    });
    if !answers_anything && !context.may_lack_parts {
        unanswered(context, findings);
        if context.base.is_none() && context.survey.speaker_key == "who" {
            misdirected(context, findings);
        }
    }
}

/// Each concept that rules raise: where, and the first rule to do so.
pub fn raised<'m>(survey: &Survey<'m>) -> Vec<(&'m str, Place, RuleId)> {
    let followups = survey.followups();
    let mut raised: Vec<_> =
        followups.map(|f| (&*f.followup.concept, f.followup.at, f.rule)).collect();
    for (id, rule) in survey.model.rules.iter().enumerate() {
        let rejoin = rule.beat.as_ref().and_then(|beat| beat.rejoin.as_deref());
        raised.extend(rejoin.map(|concept| (concept, rule.at, id)));
        for action in &rule.actions {
            if let ActionKind::Stimulus(concept) = &action.kind {
                raised.push((concept, action.at, id));
            }
        }
    }
    raised.sort_by_key(|&(_, at, _)| at);
    raised
}

fn unanswered(context: &Context<'_>, findings: &mut Findings<'_>) {
    let answered = context.usage.concepts().chain(context.base_concepts());
    let answered: AHashMap<_, _> = answered.map(|name| (fold_word(name), name)).collect();
    let mut unanswered = BTreeMap::<_, Vec<_>>::new();
    for raised in raised(context.survey) {
        let folded = fold_word(raised.0);
        if !answered.contains_key(&folded) {
            unanswered.entry(folded).or_default().push(raised);
        }
    }
    let suggester = Suggester::new(answered.values().copied());
    for concept in &context.model.concepts {
        let folded = fold_word(&concept.name);
        if !answered.contains_key(&folded) && !unanswered.contains_key(&folded) {
            let message = format!(
                "the concept {} is declared, but no rule answers it",
                quoted(&concept.name)
            );
            let finding =
                findings.add("unanswered-concept", concept.at, message).about(&concept.name);
            finding.suggest(suggester.nearest(&concept.name));
        }
    }
    for places in unanswered.values() {
        let (concept, at, rule) = places[0];
        let message = format!(
            "no rule answers the concept {}, which rule {} raises{}",
            quoted(concept),
            quoted(&context.model.rules[rule].name),
            and_others(places.len(), "line"),
        );
        let finding = findings.add("unanswered-followup", at, message).about(concept).rule(rule);
        finding.suggest(suggester.nearest(concept));
    }
}

/// A followup is aimed at one speaker, and every rule for its concept is for other speakers.
fn misdirected(context: &Context<'_>, findings: &mut Findings<'_>) {
    let survey = context.survey;
    let mut answers = AHashSet::new();
    let mut first_answer = AHashMap::new();
    for (id, (concepts, speakers)) in survey.concepts.iter().zip(&survey.speakers).enumerate() {
        for &concept in concepts.iter().flat_map(|concepts| concepts.iter()) {
            first_answer.entry(concept).or_insert(id);
            // So many that they would be slow to list count as anyone.
            let count = concepts.as_ref().map_or(0, |concepts| concepts.len());
            match speakers.as_ref().filter(|speakers| speakers.len() * count <= MAX_EXPANSION) {
                Some(speakers) => answers.extend(speakers.iter().map(|&who| (concept, Some(who)))),
                None => answers.extend([(concept, None)]),
            }
        }
    }
    let speakers = survey.all_speakers();
    let mut names: Vec<_> = speakers.iter().map(|&who| survey.words.name(who)).collect();
    names.sort_unstable();
    let suggester = Suggester::new(names);

    let mut reported = AHashSet::new();
    for Issued { followup, rule, issuer } in survey.followups() {
        let (asked, who, meant) = match (&followup.target, issuer) {
            (Target::Issuer, Some(issuer)) => (Some(issuer), survey.words.name(issuer), None),
            (Target::Named(name), _) => {
                let known = survey.words.find(name).filter(|name| speakers.contains(name));
                // A name that no rule is for may be one whose `who` the game sets, unless it is a slip.
                let is_checked = known.is_none() && context.language(followup.at) != Language::Txt;
                let meant = is_checked.then(|| suggester.nearest(name)).flatten();
                if known.is_none() && meant.is_none() {
                    continue;
                }
                (known, &**name, meant)
            }
            _ => continue,
        };
        let Some(concept) = survey.words.find(&followup.concept) else { continue };
        let is_answered = [asked, None].iter().any(|&who| answers.contains(&(concept, who)));
        let Some(&answer) = first_answer.get(&concept).filter(|_| !is_answered) else { continue };
        if reported.insert((concept, fold_word(who))) {
            let concept = quoted(&followup.concept);
            let name = |rule: RuleId| quoted(&survey.model.rules[rule].name);
            let message = format!(
                "rule {} asks {who} for {concept}, but no rule for it is {who}'s",
                name(rule)
            );
            let help = format!("only others can answer, as in rule {}", name(answer));
            let finding = findings.add("wrong-respondent", followup.at, message);
            finding.about(format!("{who} {concept}")).rule(rule).help(help).suggest(meant);
        }
    }
}
