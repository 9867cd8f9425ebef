//! Writing ids into the sources of lines and journal entries that have none, and changing no other byte.

use crate::decode::{OffsetMap, encode_like, normalize};
use crate::model::{Language, Place, Role, SourceFile, Stamp, Symbol, fold_word};
use crate::options::Options;
use crate::project::Project;
use crate::say::template::parameters_in;
use crate::sheet;
use crate::survey::Survey;
use ahash::{AHashMap, AHashSet};
use sayso_kernel::identity::{combine, of_name};
use std::collections::{BTreeMap, btree_map::Entry};
use std::ops::Range;

/// How much of a rule's or concept's name starts an id.
const LONGEST_PREFIX: usize = 24;

/// A file with its new ids.
pub struct Rewritten {
    pub path: String,
    pub bytes: Vec<u8>,
    pub count: usize,
}

/// Fails, with the file and the cause, if any file cannot take its ids. `project` is a draft.
pub fn write_ids(project: &Project, options: &Options) -> Result<Vec<Rewritten>, (String, String)> {
    let ids = Vec::from_iter(mint(project, options));
    let rewrite = |ids: &[(Place, String)]| {
        let file = &project.model.files[ids[0].0.file as usize];
        let bytes = rewrite(file, ids, options).map_err(|cause| (file.path.clone(), cause))?;
        Ok(Rewritten { path: file.path.clone(), bytes, count: ids.len() })
    };
    ids.chunk_by(|a, b| a.0.file == b.0.file).map(rewrite).collect()
}

/// An id ends in a hash of its line's first wording. A counter would give a new line the id of a
/// deleted one, with its translations and recordings, and would clash between two writers' branches.
pub fn mint(project: &Project, options: &Options) -> BTreeMap<Place, String> {
    let (model, mut ids) = (&project.model, BTreeMap::new());
    let survey = Survey::new(model, None);
    let (mut taken, mut wordings) = (AHashSet::new(), AHashMap::new());
    for SourceFile { xref, .. } in &model.files {
        // A sheet's line gives its rule its name.
        let is_name = |role| matches!(role, Role::Defines(Symbol::Line | Symbol::Rule));
        let names = xref.occurrences.iter().filter(|it| is_name(it.role));
        taken.extend(names.map(|it| fold_word(xref.name(it)).into_owned()));
        for it in xref.stamped.iter().filter(|it| is_name(it.role)) {
            taken.extend([xref.name(it), xref.spelling(&it.bytes)].map(|it| fold_word(it).into()));
        }
    }
    for tables in options.base.iter().map(|base| base.tables()) {
        taken
            .extend(tables.lines.lines.iter().map(|it| fold_word(tables.text.get(it.name)).into()));
    }
    let mut add = |at: Place, prefix: String, text: &str| {
        // All stamps of a template share the one line that is written.
        let Entry::Vacant(entry) = ids.entry(at.written()) else { return };
        let mut hash = combine(of_name(&model.name), of_name(text));
        // Many lines may have one wording, and must not each try all the others' ids.
        let repeats = wordings.entry((prefix.clone(), hash)).or_insert(0);
        let id = loop {
            (hash, *repeats) = (combine(hash, *repeats), *repeats + 1);
            let id = format!("{prefix}_{:06x}", hash >> 40);
            if taken.insert(id.clone()) {
                break id;
            }
        };
        entry.insert(id);
    };
    for (group, summary) in model.groups.iter().zip(&survey.groups) {
        for line in group.lines.iter().filter(|line| line.lacks_id) {
            let concept =
                summary.first_rule.and_then(|rule| survey.concepts[rule].as_ref()?.first());
            let subject = match concept
                .filter(|_| model.files[line.at.file as usize].language == Language::Sheet)
            {
                Some(&concept) => survey.words.name(concept),
                None => &group.name,
            };
            let prefix = match model.stamp(line.at.stamp) {
                None => prefix(subject),
                Some(Stamp { template: None, .. }) => format!("$who_{}", prefix(subject)),
                Some(_) => stamped_prefix(&model.files[group.at.file as usize], group.at),
            };
            add(line.at, prefix, &line.text);
        }
    }
    for (&at, entry) in &model.draft_entries {
        add(at, entry.quest.as_deref().map_or("$quest".into(), prefix), &entry.text);
    }
    ids
}

/// For the rule or group whose name is written `at` a place in a template. The parameters that keep
/// that name apart from other stamps' do the same for an id: `Spot_$who` is `$who_spot`.
fn stamped_prefix(file: &SourceFile, at: Place) -> String {
    let name = String::from_iter(file.text[file.offset_of(at)..].chars().take(at.length as usize));
    let (mut parts, mut words, mut copied) = (Vec::new(), String::new(), 0);
    for (start, parameter) in parameters_in(&name) {
        parts.push(format!("${parameter}"));
        words += &name[copied..start];
        copied = start + parameter.len();
    }
    parts.push(prefix(&(words + &name[copied..])));
    parts.join("_")
}

/// `OdoHit` is `odo_hit`: a name that any file system and audio tool will take.
fn prefix(name: &str) -> String {
    let (mut prefix, mut last) = (String::new(), ' ');
    for c in name.chars().skip_while(|c| !c.is_ascii_alphabetic()).take(LONGEST_PREFIX) {
        let starts_word = !last.is_ascii_alphanumeric() || c.is_uppercase() && last.is_lowercase();
        if c.is_ascii_alphanumeric() {
            prefix.extend((starts_word && !prefix.is_empty()).then_some('_'));
            prefix.push(c.to_ascii_lowercase());
        }
        last = c;
    }
    if prefix.is_empty() { "line".into() } else { prefix }
}

fn rewrite(
    file: &SourceFile,
    ids: &[(Place, String)],
    options: &Options,
) -> Result<Vec<u8>, String> {
    if file.sheet.is_some() {
        return Err(format!(
            "row {} has no id, and sayso cannot write in a workbook; save the sheet as .csv, or type the ids",
            ids[0].0.line
        ));
    }
    let original = &file.xref.text;
    let edits: Vec<(Range<u32>, String)> = if file.language == Language::Sheet {
        let cells = ids.iter().map(|(at, id)| (at.line, (at.column, &**id))).collect();
        let is_tsv = file.path.to_ascii_lowercase().ends_with(".tsv");
        sheet::fill_cells(&normalize(original), is_tsv, &cells)
    } else {
        let insertion = |(at, id): &(Place, String)| {
            let offset = file.offset_of(*at);
            // `line"Ow."` needs a blank on both sides.
            let blank = if file.text[..offset].ends_with(char::is_whitespace) { "" } else { " " };
            (offset as u32..offset as u32, format!("{blank}{id} "))
        };
        ids.iter().map(insertion).collect()
    };
    let (offsets, mut edited, mut copied) = (OffsetMap::new(original), String::new(), 0);
    for (range, words) in edits {
        edited += &original[copied..offsets.verbatim(range.start) as usize];
        edited += &words;
        copied = offsets.verbatim(range.end) as usize;
    }
    edited += &original[copied..];
    let bytes = options.file_system().read(file.path.as_ref(), u64::MAX);
    let bytes = bytes.map_err(|error| format!("cannot read it: {error}"))?;
    encode_like(&edited, (original, &bytes), options.encoding).ok_or_else(|| {
        "its encoding is mixed, so other bytes would change; save it as UTF-8".into()
    })
}
