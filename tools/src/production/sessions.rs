//! What call sheets are made from, and what is said about them.

use super::some_of;
use crate::outputs::{MOST_BYTES, not_replaced};
use crate::workspace::has_ending;
use crate::{Event, Failure, FileKind, Result, Sink, Sources, count};
use sayso_compiler::export::{Cast, EarlierSheets, Sessions, Table, earlier_call_sheets};
use std::path::{Path, PathBuf};

pub fn read_cast(sources: &Sources, path: &Path) -> Result<Cast> {
    sources.workspace.watch(path);
    let cast = Cast::read(&sources.workspace.read_undecoded(path)?, sources.encoding);
    cast.map_err(|cause| Failure::at(path, cause))
}

/// Each path is a file, or a folder as `--split` writes. `None` if there are none.
pub fn read_earlier_sheets(sources: &Sources, paths: &[PathBuf]) -> Result<Option<EarlierSheets>> {
    let mut sheets = EarlierSheets::default();
    for path in paths {
        let mut files = vec![path.clone()];
        if let Ok(mut names) = sources.workspace.files().list(path) {
            // Excel keeps a lock beside an open workbook.
            names.retain(|name| !name.starts_with(['.', '~']));
            names.sort();
            files = names.iter().map(|name| path.join(name)).collect();
            files
                .retain(|file| ["csv", "tsv", "xlsx", "ods"].iter().any(|it| has_ending(file, it)));
        }
        if files.is_empty() {
            return Err(Failure::at(path, "there are no call sheets in it"));
        }
        for file in files {
            sources.workspace.watch(&file);
            let added = sheets.add(&sources.workspace.read_undecoded(&file)?, sources.encoding);
            added.map_err(|cause| Failure::at(&file, cause))?;
        }
    }
    Ok((!paths.is_empty()).then_some(sheets))
}

/// Refuses to write tables over call sheets that record other lines or words, which `--since` needs.
/// If neither the old nor the new have a cast, it gives warnings instead, to show once they are written.
pub fn keep_records(
    outputs: &[(&Path, &[Table])],
    has_cast: bool,
    sources: &Sources,
) -> Result<Vec<String>> {
    let planned = outputs.iter().map(|&(path, _)| (path, FileKind::CallSheets));
    sources.workspace.check_outputs(&Vec::from_iter(planned))?;
    let mut warnings = Vec::new();
    for &(path, tables) in outputs {
        let Some(old) = sources.workspace.read_old(path, MOST_BYTES)? else { continue };
        let old = earlier_call_sheets(&old, sources.encoding);
        let Some(old) = old.map_err(|cause| not_replaced(path, &cause))? else { continue };
        let ids = old.differences(tables);
        if ids.is_empty() {
            continue;
        }
        let (lines, ids) = (count(ids.len(), "line"), some_of(ids));
        let sheets = format!("call sheets that differ in {lines} ({ids})");
        if has_cast || old.has_cast() {
            let advice = "--since needs them, so choose another name, or delete it";
            return Err(not_replaced(path, &format!("it holds {sheets}; {advice}")));
        }
        let advice = "to use --since, give each session a name of its own";
        warnings.push(format!("{}: replaced {sheets}; {advice}", path.display()));
    }
    Ok(warnings)
}

/// The warnings, and if `has_totals`, each actor's count.
pub fn report_sessions(sessions: &Sessions, has_totals: bool, sink: &mut dyn Sink) -> Result {
    let totals =
        sessions.tables.iter().zip(&sessions.totals).filter(|it| has_totals && it.1[0] > 0);
    for (table, &[lines, words]) in totals {
        sink.emit(Event::CallSheet { actor: table.name().into(), lines, words })?;
    }
    if !sessions.uncast.is_empty() {
        let speakers = some_of(&sessions.uncast);
        sink.warn(format!(
            "the cast has no actor for {speakers}, whose lines are under \"not cast\""
        ))?;
    }
    if !sessions.outdated.is_empty() {
        let (files, names) = (count(sessions.outdated.len(), "file"), some_of(&sessions.outdated));
        sink.warn(format!("move away the old recordings of reworded lines ({files}): {names}"))?;
    }
    if !sessions.unusable.is_empty() {
        let (takes, faults) = (count(sessions.unusable.len(), "take"), some_of(&sessions.unusable));
        sink.warn(format!("{takes} listed, whose audio cannot be used: {faults}"))?;
    }
    let varied = "with variants and one file name, for want of an audio with the same variants";
    let varied = (&sessions.unvoiced_variants, varied.to_owned());
    let untranslated = (&sessions.untranslated, "left out, with no fresh translation".to_owned());
    let unchecked = sessions
        .unchecked
        .iter()
        .map(|(why, ids)| (ids, format!("listed, whose audio was not looked for, as {why}")));
    for (ids, what) in
        [untranslated, varied].into_iter().chain(unchecked).filter(|(ids, _)| !ids.is_empty())
    {
        sink.warn(format!("{} {what}: {}", count(ids.len(), "line"), some_of(ids)))?;
    }
    Ok(())
}
