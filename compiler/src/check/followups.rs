//! Followups and declared concepts that nobody answers.

use super::findings::FindingBuilder;
use super::unincluded::Unincluded;
use super::{Context, Findings, and_others, quoted};
use crate::model::{ActionKind, Language, Place, Target, Voices, fold_word};
use crate::suggest::Suggester;
use crate::survey::{Issued, MAX_EXPANSION, RuleId, Speakers, Survey};
use ahash::{AHashMap, AHashSet};
use std::collections::BTreeMap;

pub fn check(context: &Context<'_>, unincluded: &Unincluded<'_>, findings: &mut Findings<'_>) {
    // In `.txt` a rule for any concept is a slip. Elsewhere it is meant, and may be the answer.
    let answers_anything = context.rules().any(|(id, rule)| {
        context.survey.concepts[id].is_none() && context.language(rule.at) != Language::Txt
    });
    if !answers_anything && !context.may_lack_parts {
        unanswered(context, unincluded, findings);
        if context.base.is_none() && context.survey.speaker_key == "who" {
            misdirected(context, findings);
            unheard(context, findings);
        }
    }
}

/// Each concept that rules raise: where, and the first rule to do so.
pub fn raised<'m>(survey: &Survey<'m>) -> Vec<(&'m str, Place, RuleId)> {
    let followups = survey.followups();
    let mut raised: Vec<_> =
        followups.map(|f| (&*f.followup.concept, f.followup.at, f.rule)).collect();
    for (id, rule) in survey.model.rules.iter().enumerate() {
        let rejoin = rule.rejoin().map(String::as_str);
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

fn unanswered(context: &Context<'_>, unincluded: &Unincluded<'_>, findings: &mut Findings<'_>) {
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
    let advise = |finding: FindingBuilder<'_>, concept: &str| match unincluded.answer_to(concept) {
        Some(help) => _ = finding.help(help),
        None => _ = finding.suggest(suggester.nearest(concept)),
    };
    let mut seen: AHashSet<_> = answered.keys().chain(unanswered.keys()).cloned().collect();
    for concept in context.model.concepts.iter().filter(|it| seen.insert(fold_word(&it.name))) {
        let name = &*concept.name;
        let message = format!("the concept {} is declared, but no rule answers it", quoted(name));
        advise(findings.add("unanswered-concept", concept.at, message).about(name), name);
    }
    for limit in &context.model.voice_limits {
        if let Voices::Concept(name) = &limit.voices
            && seen.insert(fold_word(name))
        {
            let message =
                format!("voices are limited for {}, but no rule answers it", quoted(name));
            advise(findings.add("unanswered-concept", limit.at, message).about(name), name);
        }
    }
    // A mod or a region answers few of the game's concepts.
    let is_whole_game = context.base.is_none() && !context.model.rules.is_empty();
    // A rule's concept that the game never sends may be the missing one, misspelt.
    let has_strays =
        findings.subjects(&["outside-schema"]).iter().any(|it| it.starts_with("the concept"));
    let sent = context.listed_words("concept").filter(|_| is_whole_game);
    for (name, at) in sent.filter(|(name, _)| seen.insert(fold_word(name))) {
        let message =
            format!("the game sends the concept {}, but no rule answers it", quoted(name));
        let at = at.map_or(Place::default(), |at| context.place_of(name, at));
        if let Some(help) = unincluded.answer_to(name) {
            // Beside a project of one file, that script may be a region that is built by itself.
            let code =
                if context.model.files.len() > 1 { "unanswered-concept" } else { "unused-concept" };
            findings.add(code, at, message).about(name).help(help);
        } else if !has_strays {
            findings.add("unused-concept", at, message).about(name);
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
        advise(findings.add("unanswered-followup", at, message).about(concept).rule(rule), concept);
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

/// A concept is put to a line's listeners, and every rule for it is the speaker's own.
fn unheard(context: &Context<'_>, findings: &mut Findings<'_>) {
    let Context { model, survey, .. } = context;
    let mut respondents = AHashMap::new();
    for (id, (concepts, speakers)) in survey.concepts.iter().zip(&survey.speakers).enumerate() {
        for &concept in concepts.iter().flat_map(|concepts| concepts.iter()) {
            let (all, _) = respondents.entry(concept).or_insert((Speakers::Nobody, id));
            *all = all.and(Speakers::of(speakers));
        }
    }
    let followups = survey.followups().filter_map(|Issued { followup, rule, issuer }| {
        let keyword = match followup.target {
            Target::Any => "any",
            Target::All => "all",
            Target::Last => "last",
            _ => return None,
        };
        Some((keyword, &followup.concept, followup.at, rule, issuer?))
    });
    let stimuli = context.rules().filter(|(_, rule)| rule.beat.is_none()).flat_map(|(id, rule)| {
        rule.actions.iter().filter_map(move |action| match &action.kind {
            ActionKind::Stimulus(it) => Some(("stimulus", it, action.at, id, survey.speaker(id)?)),
            _ => None,
        })
    });
    // Several guards may go by one name, and answer one another.
    let has_namesakes = |answer: RuleId, who: &str| {
        let tests = survey.plain_tests(&model.rules[answer]).unwrap_or_default();
        tests.iter().map(|&id| &model.criteria[id].test).any(|test| {
            test.key().is_some_and(|key| key.eq_ignore_ascii_case("from"))
                && test.words().iter().any(|word| word.eq_ignore_ascii_case(who))
        })
    };
    let mut reported = AHashSet::new();
    for (keyword, name, at, rule, issuer) in followups.chain(stimuli) {
        let Some(concept) = survey.words.find(name) else { continue };
        let Some(&(speakers, answer)) = respondents.get(&concept) else { continue };
        let who = survey.words.name(issuer);
        if speakers.one() != Some(issuer) || !reported.insert(concept) || has_namesakes(answer, who)
        {
            continue;
        }
        let (name, asker) = (quoted(name), quoted(&model.rules[rule].name));
        let message = format!(
            "rule {asker} asks others for {name}, but only its own speaker, {who}, has a rule for it"
        );
        let own = if keyword == "stimulus" { "then self" } else { "self" };
        let help = format!(
            "\"{keyword}\" leaves out the speaker; write \"{own}\" in its place, or give someone else a rule; if several speakers are called {who}, allow this"
        );
        let finding = findings.add("wrong-respondent", at, message);
        finding.about(format!("all but {who} {name}")).rule(rule).help(help);
    }
}
