//! What `play`, `explain` and `simulate` share about quests and the director.

use crate::failure::{Failure, Result, did_you_mean};
use crate::files;
use crate::output::{Output, remark};
use sayso::Runtime;
use sayso_story::format::{Book, CONCEPT_PREFIX};
use sayso_story::{Quest, Story};
use serde_json::{Value, json};
use std::path::Path;

/// The length of the street that stands in for a level, unless the user gives one.
pub const STREET: u32 = 1000;

impl From<sayso_story::Error> for Failure {
    fn from(error: sayso_story::Error) -> Self {
        Self::new(error)
    }
}

pub fn has_quests(runtime: &Runtime) -> bool {
    runtime.mounts().any(|(_, database)| database.container().section(Book::TAG).is_some())
}

pub fn find_quest<'s>(story: &'s Story, name: &str) -> Result<Quest<'s>> {
    story.quest(name).ok_or_else(|| {
        let hint = did_you_mean(name, story.quests().map(Quest::name));
        Failure::new(format_args!("no quest called \"{name}\" is mounted{hint}"))
    })
}

/// A warning, if no encounter waits for `concept`.
pub fn unknown_event(runtime: &Runtime, concept: &str) -> Option<String> {
    let names = runtime.concepts().flat_map(|word| runtime.word_name(word));
    let awaited: Vec<_> = names.flat_map(|name| name.strip_prefix(CONCEPT_PREFIX)).collect();
    let hint = did_you_mean(concept, awaited.iter().copied());
    let is_awaited = awaited.iter().any(|name| name.eq_ignore_ascii_case(concept));
    (!is_awaited).then(|| format!("no quest waits for an event called \"{concept}\"{hint}"))
}

/// Explains a quest as it stands in a save, or else in a new game.
pub fn explain_saved(
    mut runtime: Runtime,
    quest: &str,
    save: Option<&Path>,
    out: &mut Output,
) -> Result {
    let mut story = Story::new(&mut runtime)?;
    if let Some(path) = save {
        let gone =
            story.load(&mut runtime, &files::read(path)?).map_err(|why| Failure::at(path, why))?;
        gone.iter().for_each(|gone| {
            remark(format_args!("warning: the save refers to {gone}, which is not mounted"))
        });
    }
    explain_quest(find_quest(&story, quest)?, out)
}

pub fn explain_quest(quest: Quest<'_>, out: &mut Output) -> Result {
    if !out.is_json() {
        return out.lines(quest.explain());
    }
    out.json(&describe(quest))
}

pub fn describe(quest: Quest<'_>) -> Value {
    let points = quest.points().map(|point| {
        json!({
            "point": point.name(), "status": point.status().name(), "count": point.count(),
            "times": point.times(), "subquest": point.subquest().map(Quest::name),
        })
    });
    json!({
        "type": "quest", "quest": quest.name(), "title": quest.title(),
        "status": quest.status().name(), "points": points.collect::<Vec<_>>(),
        "explanation": quest.explain().to_string(),
    })
}
