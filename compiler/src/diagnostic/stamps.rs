//! Makes one diagnostic of a template's mistake, however often the template is stamped out.

use super::{Diagnostic, show::sentence};
use crate::model::{Model, Stamp};
use ahash::{AHashMap, AHashSet};

/// How many members are named before the rest are only counted.
const MOST_NAMED: usize = 3;

/// Keeps the first stamp's diagnostic, and says in it which use that is and which others have it.
pub(crate) fn fold_stamps(model: &Model, all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (mut seen, mut positions) = (AHashMap::new(), AHashMap::new());
    let mut kept = Vec::<(Diagnostic, Vec<&Stamp>)>::with_capacity(all.len());
    for mut diagnostic in all {
        let number = std::mem::take(&mut diagnostic.stamp);
        let Some(stamp) = model.stamp(number) else {
            kept.push((diagnostic, Vec::new()));
            continue;
        };
        let Diagnostic { file, cell, line, column, code, .. } = &diagnostic;
        let site = (file.clone(), cell.clone(), *line, *column, *code);
        // One stamp may have several mistakes of a kind in one place, such as a cell.
        let nth = *seen.entry((site.clone(), number)).and_modify(|it| *it += 1).or_insert(0);
        let position = *positions.entry((site, nth)).or_insert(kept.len());
        match kept.get_mut(position) {
            Some((_, stamps)) => stamps.push(stamp),
            None => kept.push((diagnostic, vec![stamp])),
        }
    }
    let finish = |(mut diagnostic, stamps): (Diagnostic, Vec<&Stamp>)| {
        if let Some((first, others)) = stamps.split_first() {
            let note = format!(" ({}{})", describe(model, first), also(first, others));
            diagnostic.message += &sentence(&note);
        }
        diagnostic
    };
    kept.into_iter().map(finish).collect()
}

/// `for gus, where "Sentry" is used at guards.say:20`, and the same of the uses around that.
fn describe(model: &Model, stamp: &Stamp) -> String {
    let one = |Stamp { template, member, at }: &Stamp| {
        let path = model.files.get(at.file as usize).map_or("", |file| &file.path);
        let member = member.iter().map(|member| format!("for {member}"));
        let used =
            template.iter().map(|it| format!("where \"{it}\" is used at {path}:{}", at.line));
        Vec::from_iter(member.chain(used)).join(", ")
    };
    let chain = std::iter::successors(Some(stamp), |stamp| model.stamp(stamp.at.stamp));
    Vec::from_iter(chain.map(one)).join(", ")
}

/// `; also for hal, ivo and 9 more`, or nothing.
fn also(first: &Stamp, others: &[&Stamp]) -> String {
    let mut named = AHashSet::from_iter(first.member.as_deref());
    let members = others.iter().filter_map(|stamp| stamp.member.as_deref());
    let names = Vec::from_iter(members.filter(|&it| named.insert(it)).take(MOST_NAMED));
    match (names.join(", "), others.len() - names.len()) {
        _ if others.is_empty() => String::new(),
        (_, 1) if names.is_empty() => "; also in 1 other use".into(),
        (_, more) if names.is_empty() => format!("; also in {more} other uses"),
        (names, 0) => format!("; also for {names}"),
        (names, more) => format!("; also for {names} and {more} more"),
    }
}
