//! Lines that are repeated, or spoken by the wrong character; and definitions that nothing uses.

use super::{Context, Findings, quoted};
use crate::model::{Group, Line, fold_word};
use crate::survey::{NameId, RuleId, Survey};
use ahash::{AHashMap, AHashSet};
use std::borrow::Cow;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    repeated(context.survey, findings);
    wrong_speaker(context, findings);
    if !context.may_lack_parts {
        unused(context.survey, findings);
    }
}

/// Two lines with one id of their own are an error, so this concerns only `.txt`.
fn repeated(survey: &Survey<'_>, findings: &mut Findings<'_>) {
    for (group, facts) in survey.model.groups.iter().zip(&survey.groups) {
        let mut earlier = AHashMap::new();
        for line in own_lines(group).filter(|line| !line.has_own_id && !group.sequential) {
            if earlier.insert(fold_word(&line.name), line).is_some_and(|a| is_exact_repeat(a, line))
            {
                let (group, name) = (quoted(&group.name), quoted(&line.name));
                let finding = findings.add(
                    "repeated-line",
                    line.at,
                    format!("group {group} lists {name} twice"),
                );
                finding.about(format!("{group} {name}")).rule(facts.first_rule);
            }
        }
    }
}

/// One recording may be listed again to lead somewhere else.
fn is_exact_repeat(a: &Line, b: &Line) -> bool {
    let (theirs, ours) = (a.followups.iter(), b.followups.iter());
    a.options == b.options
        && theirs.map(|f| (&f.target, &f.concept)).eq(ours.map(|f| (&f.target, &f.concept)))
}

fn unused(survey: &Survey<'_>, findings: &mut Findings<'_>) {
    let model = survey.model;
    let mut is_used: Vec<_> = survey.criterion_uses.iter().map(|uses| uses.count > 0).collect();
    // A copy comes after its original, and may itself have been copied.
    model.adaptations.iter().rev().for_each(|&(copy, original)| is_used[original] |= is_used[copy]);
    for (criterion, is_used) in model.criteria.iter().zip(is_used) {
        if let Some(name) = criterion.name.as_ref().filter(|_| !is_used && !criterion.imported) {
            let message = format!("no rule uses the criterion {}", quoted(name));
            findings.add("unused-criterion", criterion.at, message).about(name);
        }
    }
    for (group, facts) in model.groups.iter().zip(&survey.groups) {
        if facts.first_rule.is_none() && !group.inline && !group.imported {
            let message = format!("no rule uses the group {}", quoted(&group.name));
            findings.add("unused-group", group.at, message).about(&group.name);
        }
    }
}

/// How many rules of each speaker use something. What more than two speakers use is anyone's.
#[derive(Clone, Default)]
struct Users(Vec<(NameId, usize)>);

impl Users {
    fn add(&mut self, speaker: NameId, rules: usize) {
        match self.0.iter().position(|&(known, _)| known == speaker) {
            Some(at) => self.0[at].1 += rules,
            None if !self.is_shared() => self.0.push((speaker, rules)),
            None => {}
        }
    }

    fn is_shared(&self) -> bool {
        self.0.len() > 2
    }

    /// The other speaker, if `speaker` has the only exception to that one's many rules.
    fn owner_but_for(&self, speaker: NameId) -> Option<NameId> {
        match self.0[..] {
            [(one, 1), (owner, 3..)] | [(owner, 3..), (one, 1)] if one == speaker => Some(owner),
            _ => None,
        }
    }
}

/// Works out whose line each is, from its name or from who else speaks it.
struct Owners<'m> {
    survey: &'m Survey<'m>,
    speakers: AHashSet<NameId>,
    users: AHashMap<Cow<'m, str>, Users>,
    /// For each speaker, how many more of the lines named after them are theirs than are others'.
    name_margins: AHashMap<NameId, isize>,
}

impl<'m> Owners<'m> {
    fn new(survey: &'m Survey<'m>, group_users: &[Users]) -> Self {
        let speakers = survey.all_speakers();
        let mut owners =
            Self { survey, speakers, users: AHashMap::new(), name_margins: AHashMap::new() };
        for (group, users) in survey.model.groups.iter().zip(group_users) {
            for line in own_lines(group) {
                let namesake = owners.namesake(line);
                for &(speaker, rules) in &users.0 {
                    owners.users.entry(fold_word(&line.name)).or_default().add(speaker, rules);
                    if let Some(namesake) = namesake {
                        let vote = if namesake == speaker { 1 } else { -1 };
                        *owners.name_margins.entry(namesake).or_default() += vote;
                    }
                }
            }
        }
        owners
    }

    /// The speaker that a line's folder, or the start of its id, is named after.
    fn namesake(&self, line: &Line) -> Option<NameId> {
        let speaker = |part| self.survey.words.find(part).filter(|id| self.speakers.contains(id));
        match line.name.rsplit_once(['/', '\\']) {
            Some((folders, _)) => folders.split(['/', '\\']).find_map(speaker),
            None => speaker(line.name.split_once(['_', '.', '-'])?.0),
        }
    }

    /// Whose the line is, if it is not `speaker`'s.
    fn other_owner(&self, line: &Line, speaker: NameId) -> Option<NameId> {
        let users = self.users.get(&fold_word(&line.name)).filter(|users| !users.is_shared())?;
        match self.namesake(line) {
            Some(owner) => (owner != speaker && self.name_margins[&owner] >= 0).then_some(owner),
            None => users.owner_but_for(speaker),
        }
    }
}

/// Those that the rule's speaker says, and that say something.
fn own_lines(group: &Group) -> impl Iterator<Item = &Line> {
    let is_own = |line: &&Line| line.group.is_none() && line.options.by.is_none();
    group.lines.iter().filter(is_own).filter(|line| line.options.duration != Some(0))
}

fn wrong_speaker(context: &Context<'_>, findings: &mut Findings<'_>) {
    let Context { model, survey, .. } = context;
    let mut group_users = vec![Users::default(); model.groups.len()];
    let mut first_rules = AHashMap::<_, RuleId>::new();
    for (id, rule) in context.rules() {
        let Some(speaker) = survey.speaker(id) else { continue };
        for &group in &rule.groups {
            group_users[group].add(speaker, 1);
            first_rules.entry((group, speaker)).or_insert(id);
        }
    }
    let owners = Owners::new(survey, &group_users);
    for (id, (group, users)) in model.groups.iter().zip(&group_users).enumerate() {
        for &(speaker, _) in &users.0 {
            let borrowed = |line| Some((line, owners.other_owner(line, speaker)?));
            let Some((line, owner)) = own_lines(group).find_map(borrowed) else { continue };
            let rule = first_rules[&(id, speaker)];
            let message = format!(
                "rule {} is {}'s, but its line {} is {}'s",
                quoted(&model.rules[rule].name),
                survey.words.name(speaker),
                quoted(&line.name),
                survey.words.name(owner)
            );
            // If the group is rightly another speaker's too, the slip is in the rule.
            let at = if users.0.len() > 1 { model.rules[rule].at } else { line.at };
            findings.add("wrong-speaker", at, message).rule(rule);
        }
    }
}
