//! Memory that a sheet writes needs no declaration.

use crate::model::{Constant, Language, Test, fold_key};
use crate::reader::{Name, Reader};
use ahash::AHashSet;

/// Declares what sheets write and nothing else declares. It starts at 0, so that a row can test
/// `said=0` and then write `said:=1`; but not if that would change what some test means.
pub fn declare_memory(reader: &mut Reader) {
    let model = &reader.model;
    if model.files.iter().all(|file| file.language != Language::Sheet) {
        return;
    }
    let minds_missing = model.criteria.iter().filter(|criterion| match &criterion.test {
        Test::Word { words, .. } if words.is_empty() => true,
        _ => reader.language(criterion.at) == Some(Language::Txt),
    });
    let minds_missing: AHashSet<_> =
        minds_missing.filter_map(|c| model.source_key(c.test.key()?)).map(fold_key).collect();

    let writes = model.rules.iter().flat_map(|rule| &rule.writes).map(|w| (&w.key, w.at));
    let lines = model.groups.iter().flat_map(|group| &group.lines);
    let carried = lines.flat_map(|line| &line.followups).flat_map(|followup| {
        followup.facts.iter().filter(|fact| fact.remembered).map(|fact| (&fact.key, followup.at))
    });
    let mut declared: AHashSet<_> = model.memories.iter().map(|m| fold_key(&m.key)).collect();
    let mut undeclared = Vec::new();
    for (key, at) in writes.chain(carried) {
        let key = model.source_key(key).unwrap_or(key);
        if reader.language(at) == Some(Language::Sheet) && declared.insert(fold_key(key)) {
            let default =
                (!minds_missing.contains(&fold_key(key))).then_some(Constant::Number(0.0));
            undeclared.push((Name { text: key.to_owned(), at }, default));
        }
    }
    undeclared.into_iter().for_each(|(key, default)| reader.declare_memory(key, default));
}
