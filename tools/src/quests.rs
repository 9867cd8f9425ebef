//! What `play` and `explain` share about quests.

use crate::event::{Event, PointState};
use crate::{Failure, Result, Sink, Workspace, did_you_mean};
use sayso::Runtime;
use sayso_story::format::{Book, CONCEPT_PREFIX};
use sayso_story::{Quest, Story};
use std::path::Path;

pub(crate) fn are_mounted(runtime: &Runtime) -> bool {
    runtime.mounts().any(|(_, database)| database.container().section(Book::TAG).is_some())
}

pub(crate) fn find<'s>(story: &'s Story, name: &str) -> Result<Quest<'s>> {
    story.quest(name).ok_or_else(|| {
        let hint = did_you_mean(name, story.quests().map(Quest::name));
        Failure::new(format_args!("no quest called \"{name}\" is mounted{hint}"))
    })
}

/// A warning, if no encounter waits for `concept`.
pub(crate) fn unknown_event(runtime: &Runtime, concept: &str) -> Option<String> {
    let names = runtime.concepts().flat_map(|word| runtime.word_name(word));
    let awaited: Vec<_> = names.flat_map(|name| name.strip_prefix(CONCEPT_PREFIX)).collect();
    let hint = did_you_mean(concept, awaited.iter().copied());
    let is_awaited = awaited.iter().any(|name| name.eq_ignore_ascii_case(concept));
    (!is_awaited).then(|| format!("no quest waits for an event called \"{concept}\"{hint}"))
}

/// Explains a quest as it stands in a save, or else in a new game.
pub fn explain(
    mut runtime: Runtime,
    quest: &str,
    save: Option<&Path>,
    workspace: &dyn Workspace,
    sink: &mut dyn Sink,
) -> Result {
    let mut story = Story::new(&mut runtime)?;
    if let Some(path) = save {
        let lost = story.load(&mut runtime, &workspace.read(path)?);
        for lost in lost.map_err(|why| Failure::at(path, Failure::from(why)))? {
            sink.warn(format!("the save refers to {lost}, which is not mounted"))?;
        }
    }
    sink.emit(describe(find(&story, quest)?, false))
}

pub(crate) fn describe(quest: Quest<'_>, is_brief: bool) -> Event {
    let points = quest.points().map(|point| PointState {
        point: point.name().into(),
        status: point.status().name(),
        count: point.count(),
        times: point.times(),
        subquest: point.subquest().map(|it| it.name().into()),
    });
    Event::Quest {
        quest: quest.name().into(),
        title: quest.title().into(),
        status: quest.status().name(),
        points: points.collect(),
        explanation: quest.explain().to_string(),
        is_brief,
    }
}
