//! Call sheets and the string table.

use super::script::{Part, Script, is_relay, is_txt};
use super::{Budget, ExportError, Table};
use crate::check::Assets;
use crate::check::assets::{is_audio, is_path};
use crate::model::{FieldValue, Line, Model, Test, fold_key, fold_word};
use crate::project::Project;
use crate::survey::{MAX_EXPANSION, Survey};
use ahash::{AHashMap, AHashSet};
use std::collections::BTreeMap;

/// The sheet for lines whose rules do not say who speaks.
const ANYONE: &str = "anyone";
/// Payload fields that name a line's audio, whatever their value looks like.
const AUDIO_FIELDS: [&str; 6] = ["sound", "audio", "voice", "scene", "speak", "sentence"];

pub(super) const CALL_SHEET: &[&str] =
    &["Actor", "Id", "Text", "Situation", "Answers", "Rule", "Audio"];
pub(super) const STRING_TABLE: &[&str] =
    &["Id", "Text", "Translation", "Speaker", "Situation", "Answers"];

/// Which lines go on call sheets. Start from `CallSheetOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CallSheetOptions {
    /// The fact that says who speaks. By default `who`, or what Source games use in its place.
    pub speaker_key: Option<String>,
    /// Only this speaker's sheet. It ends with the lines that the speaker shares with `anyone`.
    pub actor: Option<String>,
    /// Only the lines that have no audio yet.
    pub unrecorded: bool,
    /// Where audio is. With it, a line has audio if the file it names is there, or one called by
    /// its id. Without it, if it names any.
    pub assets: Option<Assets>,
}

/// A table for each speaker, in order of name. Lines that anyone may speak are on one called
/// `anyone`. If no line is left, there is one table with no rows.
pub fn call_sheets(
    project: &Project,
    options: &CallSheetOptions,
) -> Result<Vec<Table>, ExportError> {
    let (model, mut budget) = (&project.model, Budget::new());
    let survey = Survey::new(model, options.speaker_key.as_deref());
    let script = Script::new(&survey, &mut budget)?;
    let table = |name: &str| Table::new(name, CALL_SHEET, Vec::new());

    let wanted = options.actor.as_deref().map(fold_word);
    let mut parts: Vec<_> =
        script.parts.iter().filter(|part| is_voiced(model, part.line)).collect();
    parts.sort_by_key(|part| part.speaker.is_none());

    let (mut sheets, mut listed) = (BTreeMap::new(), AHashSet::new());
    for part in parts {
        let Part { line, speaker, rule, .. } = *part;
        let sharer = wanted.as_ref().filter(|&wanted| {
            speaker.is_none() && sheets.contains_key(wanted) && !rules_out(&survey, part, wanted)
        });
        let actor = sharer.cloned().unwrap_or_else(|| fold_word(speaker.unwrap_or(ANYONE)));
        let sheet = sheets.entry(actor.clone()).or_insert_with(|| table(speaker.unwrap_or(ANYONE)));
        let is_wanted = wanted.as_ref().is_none_or(|wanted| *wanted == actor)
            && !(options.unrecorded && is_recorded(line, options.assets.as_ref()));
        if is_wanted && listed.insert((actor, fold_word(&line.name))) {
            let row = vec![
                if speaker.is_some() { sheet.name.clone() } else { ANYONE.to_owned() },
                line.name.clone(),
                line.text.clone(),
                script.situation(rule),
                script.answers(part),
                model.rules[rule].name.clone(),
                audio(line).unwrap_or_default().to_owned(),
            ];
            sheet.rows.push(paid_for(row, &mut budget)?);
        }
    }
    if let Some(actor) =
        options.actor.as_ref().filter(|actor| !sheets.contains_key(&fold_word(actor)))
    {
        return Err(ExportError::unknown("actor", actor, sheets.values().map(Table::name)));
    }
    let sheets: Vec<_> = sheets.into_values().filter(|sheet| !sheet.rows.is_empty()).collect();
    Ok(if sheets.is_empty() {
        vec![table(options.actor.as_deref().unwrap_or(ANYONE))]
    } else {
        sheets
    })
}

/// Whether the part is written in a rule that says `who!=actor`. `actor` is folded.
fn rules_out(survey: &Survey<'_>, part: &Part<'_>, actor: &str) -> bool {
    let (model, rule) = (survey.model, &survey.model.rules[part.rule]);
    let own_lines = rule.groups.first().map(|&id| &model.groups[id]).filter(|group| group.inline);
    let is_own = own_lines
        .is_some_and(|it| it.lines.as_ptr_range().contains(&std::ptr::from_ref(part.line)));
    let mut criteria = rule.criteria.iter().take(MAX_EXPANSION).map(|&id| &model.criteria[id]);
    is_own
        && part.line.options.by.is_none()
        && criteria.any(|criterion| match &criterion.test {
            Test::Word { key, words, negated: true, .. } if criterion.required => {
                fold_key(key) == fold_key(survey.speaker_key)
                    && words.iter().take(MAX_EXPANSION).any(|word| fold_word(word) == actor)
            }
            _ => false,
        })
}

/// Each line that has text, once, with a blank column for its translation.
pub fn string_table(project: &Project) -> Result<Table, ExportError> {
    let (model, mut budget) = (&project.model, Budget::new());
    let survey = Survey::new(model, None);
    let script = Script::new(&survey, &mut budget)?;
    let mut uses = AHashMap::<_, Vec<&Part<'_>>>::new();
    script
        .parts
        .iter()
        .for_each(|part| uses.entry(fold_word(&part.line.name)).or_default().push(part));

    // Lines that no rule uses are listed too, since a mod or a region may speak them.
    let (mut rows, mut listed) = (Vec::new(), AHashSet::new());
    for line in model.groups.iter().flat_map(|group| &group.lines) {
        if line.text.trim().is_empty() || !listed.insert(fold_word(&line.name)) {
            continue;
        }
        let parts = uses.get(&fold_word(&line.name)).map_or(&[][..], Vec::as_slice);
        let mut speakers: Vec<_> =
            parts.iter().map(|part| part.speaker.unwrap_or(ANYONE)).collect();
        speakers.sort_unstable();
        speakers.dedup();
        let context = parts.first().map(|part| [script.situation(part.rule), script.answers(part)]);
        let row = [line.name.clone(), line.text.clone(), String::new(), speakers.join(", ")];
        rows.push(paid_for(
            row.into_iter().chain(context.unwrap_or_default()).collect(),
            &mut budget,
        )?);
    }
    for [id, text, situation] in super::quests::strings(model) {
        let none = String::new;
        rows.push(paid_for(vec![id, text, none(), none(), situation, none()], &mut budget)?);
    }
    Ok(Table::new("strings", STRING_TABLE, rows))
}

fn paid_for(row: Vec<String>, budget: &mut Budget) -> Result<Vec<String>, ExportError> {
    budget.spend(row.iter().map(|cell| size_of::<String>() + cell.len()).sum()).map(|()| row)
}

/// In `.txt`, `print` and `entityio` lines are not for actors.
fn is_voiced(model: &Model, line: &Line) -> bool {
    audio(line).is_some() || !is_relay(model, line) && !is_txt(model, line)
}

fn audio(line: &Line) -> Option<&str> {
    line.payload.iter().find_map(|field| {
        let FieldValue::Text(text) = &field.value else { return None };
        let is_named = AUDIO_FIELDS.iter().any(|name| name.eq_ignore_ascii_case(&field.name));
        (!text.is_empty() && (is_named || is_audio(text))).then_some(&**text)
    })
}

fn is_recorded(line: &Line, assets: Option<&Assets>) -> bool {
    match (audio(line), assets) {
        (Some(path), Some(assets)) if is_path(path) => assets.find(path).is_some(),
        (Some(_), _) => true,
        (None, assets) => assets.is_some_and(|assets| assets.has_recording(&line.name)),
    }
}
