//! Recordings that a cast still owes.

use super::{Findings, and_others, quoted};
use crate::assets::{Outstanding, Takes, Verdict};
use ahash::AHashSet;
use std::collections::BTreeMap;

pub(super) fn check(takes: &Takes, findings: &mut Findings<'_>) {
    let language = takes.language.as_ref().map(|tag| format!(" in {tag}")).unwrap_or_default();
    let (mut seen, mut unchecked) = (AHashSet::new(), BTreeMap::new());
    // Variants may share a file.
    let outstanding = takes.outstanding.iter().filter(|it| seen.insert((&it.id, &it.file)));
    for Outstanding { id, at, actor, file, verdict } in outstanding {
        let by =
            actor.as_ref().map_or(", which is not cast,".into(), |actor| format!(" by {actor}"));
        let take = format!("the take of {}{language}{by}", quoted(id));
        match verdict {
            Verdict::Found => {}
            Verdict::Missing(what) | Verdict::Unusable(what) => {
                let finding =
                    findings.add("missing-take", *at, format!("{take} is missing: {what}"));
                finding.about(format!("{id}{language} {file}"));
            }
            Verdict::Unchecked(why) => unchecked.entry(why).or_insert((*at, take, 0)).2 += 1,
        }
    }
    for (why, (at, take, count)) in unchecked {
        let message = format!("{take}{} was not looked for: {why}", and_others(count, "take"));
        findings.add("unchecked-asset", at, message).about(format!("takes{language}: {why}"));
    }
}
