//! The string table.

use super::casting::{ANYONE, Casting};
use super::script::{Part, Script};
use super::{Budget, ExportError, Table};
use crate::model::{ActionKind, Line, PointOfNoReturn, Test, fold_key, fold_word};
use crate::project::Project;
use crate::say::line::with_mark;
use crate::survey::{MAX_EXPANSION, Survey};
use crate::translation::{Catalog, Context, Entry, TAUGHT_BY, name_id, quest_strings};
use ahash::{AHashMap, AHashSet};
use std::collections::BTreeSet;

/// Each text that a player reads, once, with a blank column for its translation.
pub fn string_table(project: &Project) -> Result<Table, ExportError> {
    catalog(project, None).map(Table::from)
}

/// The same, for any format. `limit` is the length limit of lines that state none.
pub fn catalog(project: &Project, limit: Option<u32>) -> Result<Catalog, ExportError> {
    let (model, mut budget) = (&project.model, Budget::new());
    let survey = Survey::new(model, None);
    let casting = Casting::new(&survey, &[], &mut budget)?;
    let script = Script::new(&casting, &mut budget)?;
    let voices = voice_types(&casting, &mut budget)?;
    let mut uses = AHashMap::<_, Vec<&Part<'_>>>::new();
    for part in &script.parts {
        uses.entry(fold_word(&part.line.name)).or_default().push(part);
    }
    let (mut catalog, mut listed) = (Catalog::default(), AHashSet::new());
    let mut add = |id: String, text: String, context: Context| {
        let Context { speaker, situation, answers, note, .. } = &context;
        budget
            .spend([&id, &text, speaker, situation, answers, note].map(String::len).iter().sum())?;
        if !text.trim().is_empty() && listed.insert(id.to_ascii_lowercase()) {
            catalog.entries.push(Entry::new(id, text, context));
        }
        Ok(())
    };

    // Lines that no rule uses are listed too, since a mod or a region may speak them.
    let mut lines = AHashSet::new();
    let groups = model.groups.iter().zip(&voices);
    for (line, voices) in
        groups.flat_map(|(it, voices)| it.lines.iter().map(move |it| (it, voices)))
    {
        if line.text.trim().is_empty() || !lines.insert(fold_word(&line.name)) {
            continue;
        }
        let parts = uses.get(&fold_word(&line.name)).map_or(&[][..], Vec::as_slice);
        let mut speakers = Vec::from_iter(parts.iter().filter_map(|it| it.speaker));
        if parts.iter().any(|it| it.speaker.is_none()) {
            let is_open = line.options.by.is_some() || voices.is_empty() || voices.contains(ANYONE);
            speakers.extend(is_open.then_some(ANYONE));
            speakers.extend(voices.iter().filter(|_| !is_open).map(String::as_str));
        }
        speakers.sort_unstable();
        speakers.dedup();
        let context = Context {
            speaker: speakers.join(", "),
            situation: parts.first().map(|it| script.situation(it)).unwrap_or_default(),
            answers: parts.first().map(|it| script.answers(it, |_| None)).unwrap_or_default(),
            note: line.production().note.clone().unwrap_or_default(),
            limit: line.production().limit.or(limit),
        };
        add(line.name.clone(), marked_text(line), context)?;
    }
    let about = |situation| Context { situation, ..Context::default() };
    for (rule, action) in model.rules.iter().flat_map(|it| it.actions.iter().map(move |a| (it, a)))
    {
        if let ActionKind::Introduce { label, .. } | ActionKind::Learn { label, .. } = &action.kind
        {
            let situation = format!("{TAUGHT_BY} {}", rule.name);
            add(name_id(label), label.clone(), about(situation))?;
        }
    }
    let lines = model.groups.iter().flat_map(|group| &group.lines).map(|line| &*line.name);
    for (source, situation) in quest_strings(&crate::quest::book(model), lines) {
        add(source.id, source.text, about(situation))?;
    }
    Ok(catalog)
}

/// For each group, whom the rules that name no speaker give it to: `voice=guard`, or anyone.
fn voice_types(
    casting: &Casting<'_>,
    budget: &mut Budget,
) -> Result<Vec<BTreeSet<String>>, ExportError> {
    let model = casting.survey.model;
    let mut voices = vec![BTreeSet::new(); model.groups.len()];
    for (rule, performers) in model.rules.iter().zip(&casting.performers) {
        if performers.iter().all(|it| it.speaker.is_some()) {
            continue;
        }
        let criteria = rule.criteria.iter().take(MAX_EXPANSION).map(|&id| &model.criteria[id]);
        let voice = criteria.filter(|it| it.required).find_map(|criterion| match &criterion.test {
            Test::Word { key, words, negated: false, .. } if fold_key(key) == "voice" => {
                Some(format!("voice={}", words.join("|")))
            }
            _ => None,
        });
        let (voice, mut groups) = (voice.unwrap_or_else(|| ANYONE.into()), rule.groups.clone());
        while let Some(group) = groups.pop() {
            budget.spend(voice.len())?;
            if voices[group].insert(voice.clone()) {
                groups.extend(model.groups[group].lines.iter().filter_map(|line| line.group));
            }
        }
    }
    Ok(voices)
}

fn marked_text(line: &Line) -> String {
    match line.options.point_of_no_return {
        Some(PointOfNoReturn::Mark(mark)) => with_mark(&line.text, mark),
        _ => line.text.clone(),
    }
}

impl From<Catalog> for Table {
    fn from(catalog: Catalog) -> Self {
        let (headings, rows) = catalog.into_cells();
        Self::new("strings", headings, rows)
    }
}
