//! Gathers rows into rules.

use super::cells::Cells;
use super::fields::FieldTally;
use super::lower;
use crate::model::Role::Defines;
use crate::model::{Group, Symbol, fold_word};
use crate::reader::{Name, Reader};
use crate::say::rule::RuleDraft;
use crate::sheet::columns::Column;
use crate::sheet::normal_form;
use ahash::AHashMap;

/// How many times its share a line must get by standing apart, to be worth a warning.
const FAVOURED: f64 = 1.49;

/// Rows that agree in all of this are one rule. So what a row says holds for that row's line, and
/// never for another's.
#[derive(PartialEq, Eq, Hash)]
struct RuleKey {
    criteria: Vec<String>,
    memory: String,
    options: Vec<String>,
}

#[derive(Default)]
pub struct Rules {
    drafts: Vec<RuleDraft>,
    fields: FieldTally,
    /// By situation, and by the folded name that the rule's first row gave it, if any.
    positions: AHashMap<RuleKey, AHashMap<String, usize>>,
}

impl Rules {
    pub fn add(&mut self, reader: &mut Reader, cells: &Cells<'_>) {
        cells.record(reader, Column::Id, Defines(Symbol::Line));
        cells.record(reader, Column::Rule, Defines(Symbol::Rule));
        let Ok(mut line) = lower::line(reader, cells) else { return lower::skim(reader, cells) };
        cells.fields().zip(&line.payload).for_each(|(cell, it)| self.fields.add(&cell, &it.value));
        let named = cells.get(Column::Rule).map(|(text, at)| Name { text: text.to_owned(), at });
        let key = named.as_ref().map(|name| fold_word(&name.text).into_owned());
        let name = named.unwrap_or_else(|| Name { text: line.name.clone(), at: line.at });
        reader.rule = Some(name.text.as_str().into());
        let mut draft = RuleDraft::new(name);
        let options = lower::options(reader, cells, &mut line, &mut draft);

        let by_name = self.positions.entry(rule_key(cells, options)).or_default();
        // A name need only be on its rule's first row.
        let position =
            by_name.get(key.as_deref().unwrap_or_default()).copied().unwrap_or(self.drafts.len());
        by_name.extend(key.into_iter().chain([String::new()]).map(|key| (key, position)));
        match self.drafts.get_mut(position) {
            Some(RuleDraft { lines, .. }) => {
                let Group { sequential, no_repeat, permit_repeats, .. } = draft.lines;
                lines.sequential |= sequential;
                lines.no_repeat |= no_repeat;
                lines.permit_repeats |= permit_repeats;
                lines.lines.push(line);
                lower::skim(reader, cells);
            }
            None => {
                if cells.get(Column::Rule).is_none() {
                    cells.record(reader, Column::Id, Defines(Symbol::Rule));
                }
                lower::rule_cells(reader, cells, &mut draft);
                draft.lines.lines.push(line);
                self.drafts.push(draft);
            }
        }
        reader.rule = None;
    }

    pub fn finish(self, reader: &mut Reader) {
        let mut ties = AHashMap::<_, Vec<_>>::new();
        for (key, by_name) in &self.positions {
            ties.entry(&key.criteria).or_default().push(by_name);
        }
        let mut ties: Vec<_> = ties
            .into_values()
            .filter(|keys| keys.len() > 1)
            .map(|keys| {
                let mut positions: Vec<_> =
                    keys.iter().flat_map(|by_name| by_name.values().copied()).collect();
                positions.sort_unstable();
                positions.dedup();
                positions
            })
            .collect();
        ties.sort_unstable();
        for tie in ties {
            check_shares(reader, &tie.iter().map(|&at| &self.drafts[at]).collect::<Vec<_>>());
        }
        self.fields.check(reader);
        self.drafts.into_iter().for_each(|draft| lower::finish(reader, draft));
    }
}

/// Rules that tie are picked equally often, however many lines each has. So a cooldown on one row
/// of many makes its line the most common, which nobody means by it.
fn check_shares(reader: &mut Reader, tie: &[&RuleDraft]) {
    if tie.iter().any(|draft| draft.rule.forced_score != tie[0].rule.forced_score) {
        return;
    }
    let chance = |draft: &RuleDraft| draft.rule.chance.map_or(1.0, |it| f64::from(it) / 1e6);
    let count = |draft: &RuleDraft| draft.lines.lines.len();
    let all_lines: usize = tie.iter().map(|draft| count(draft)).sum();
    let (rules, lines) = tie.iter().fold((0.0, 0.0), |(rules, lines), draft| {
        (rules + chance(draft), lines + chance(draft) * count(draft) as f64)
    });
    for draft @ RuleDraft { rule, .. } in tie {
        let (chance, own) = (chance(draft), count(draft) as f64);
        let share = chance / (1.0 + rules - chance);
        let fair_share = own / (own + lines - chance * own);
        // A name of its own shows that it is meant to stand apart.
        if share > FAVOURED * fair_share && rule.at == draft.lines.lines[0].at {
            let message = format!(
                "this row's memory or rule options differ from the other rows', so it starts a rule of its own, which is picked as often as theirs though it has {} of the {all_lines} lines",
                count(draft)
            );
            reader.warning(rule.at, "split-rule", message).rule(Some(&rule.name)).help(
                "give all these rows the same; to make one line rarer, use \"odds 20\" or \"once\"; or if this is meant, name the rule in a Rule column",
            );
        }
    }
}

fn rule_key(cells: &Cells<'_>, mut options: Vec<String>) -> RuleKey {
    let text = |role| cells.get(role).map_or("", |(text, _)| text);
    let mut criteria = normal_form::each_criterion(text(Column::Criteria));
    for (role, key) in [(Column::Concept, "concept"), (Column::Speaker, "who")] {
        let cell =
            cells.get(role).filter(|(text, _)| role == Column::Concept || !lower::is_anyone(text));
        criteria.extend(cell.map(|(text, _)| normal_form::normal(&format!("{key}={text}"))));
    }
    criteria.extend(
        cells.speaker.iter().map(|it| normal_form::normal(&format!("who={}", it.source()))),
    );
    criteria.sort_unstable();
    options.sort_unstable();
    RuleKey { criteria, memory: normal_form::normal(text(Column::Memory)), options }
}
