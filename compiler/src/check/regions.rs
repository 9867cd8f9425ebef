//! What seems unused or unanswered in a game's main database, and is not once its regions are mounted.

use super::findings::Finding;
use crate::model::{Role, Symbol, fold_key};
use crate::project::Project;
use ahash::AHashSet;

/// Each finding, and the use of its subject that shows it to be false.
const EXCUSES: &[(&str, Role)] = &[
    ("unanswered-followup", Role::Reads(Symbol::Concept)),
    ("unanswered-concept", Role::Reads(Symbol::Concept)),
    ("unused-concept", Role::Reads(Symbol::Concept)),
    ("unused-criterion", Role::Reads(Symbol::Criterion)),
    ("unused-group", Role::Reads(Symbol::Group)),
    ("unknown-speaker", Role::Reads(Symbol::Speaker)),
    ("never-tested", Role::Reads(Symbol::Key)),
];

pub fn excuse(regions: &[Project], findings: &mut Vec<Finding>) {
    let files = || regions.iter().flat_map(|region| &region.model.files);
    let uses: AHashSet<_> = files()
        .flat_map(|file| {
            file.xref.occurrences.iter().map(|it| (it.role, fold_key(file.xref.name(it))))
        })
        .collect();
    findings.retain(|Finding { diagnostic, subject, .. }| match diagnostic.code {
        "unincluded-file" => {
            !files().any(|file| std::path::Path::new(&file.path).ends_with(subject))
        }
        // This may be about the rule that needs the memory, whose key then ends the message.
        "never-written" => ![Some(&**subject), diagnostic.message.rsplit('"').nth(1)]
            .into_iter()
            .flatten()
            .any(|key| uses.contains(&(Role::Writes(Symbol::Key), fold_key(key)))),
        code => !EXCUSES.iter().any(|it| it.0 == code && uses.contains(&(it.1, fold_key(subject)))),
    });
}
