//! Quests' progress and the director's pacing, over the whole log.

use super::Request;
use crate::Result;
use crate::event::Seconds;
use crate::inspect::recording::Recording;
use crate::inspect::story::Track;
use sayso::Time;
use sayso::library::identity;
use sayso_story::Status;
use sayso_story::format::{self, Book};
use serde_json::{Value, json};

/// How many steps a curve may have, and how many quests are shown.
const MOST_STEPS: u64 = 1200;
const MOST_QUESTS: usize = 100;

/// Each value with its start and its end.
fn spans<T>(track: &Track<T>, end: Time) -> impl Iterator<Item = (Time, Time, &T)> {
    let ends = track.iter().skip(1).map(|it| it.0).chain([end]);
    track.iter().zip(ends).map(|((at, value), end)| (*at, end, value))
}

/// Of the values within one step, the highest stands for all, so that no peak is lost.
fn curve(track: &Track<Option<f32>>, step: Time) -> Value {
    let parts = track.chunk_by(|a, b| a.0 / step == b.0 / step).flat_map(|part| {
        let (highest, last) =
            (part.iter().filter_map(|it| it.1).reduce(f32::max), part[part.len() - 1]);
        [(part[0].0, highest)].into_iter().chain((last.1 != highest).then_some(last))
    });
    parts.map(|(at, value)| json!({"at": Seconds(at), "value": value})).collect()
}

/// `None` if it never began.
fn quest(recording: &Recording, quest: &format::Quest) -> Option<Value> {
    let row = |point: Option<&format::Point>| {
        let track = recording
            .story
            .quests
            .get(&(identity(&quest.name), point.map(|it| identity(&it.name))))?;
        let goal = point.map_or(0, |it| it.times);
        let begun = spans(track, recording.index.end).filter(|it| *it.2 != (Status::Waiting, 0));
        let spans = Vec::from_iter(begun.map(|(at, end, &(status, count))| {
            let label = match goal {
                2.. if !status.is_over() => format!("{count} of {goal}"),
                _ => status.name().into(),
            };
            json!({"at": Seconds(at), "end": Seconds(end), "status": status.name(), "label": label})
        }));
        (!spans.is_empty()).then_some(spans)
    };
    let points = quest
        .points
        .iter()
        .map(|it| json!({"name": &*it.name, "spans": row(Some(it)).unwrap_or_default()}));
    Some(json!({
        "spans": row(None)?,
        "name": &*quest.name,
        "title": &*quest.title,
        "points": Value::from_iter(points),
    }))
}

pub fn answer(&Request { recording, params, .. }: &Request<'_>) -> Result<Value> {
    let (story, index) = (&recording.story, &recording.index);
    let mut quests = Vec::<format::Quest>::new();
    for database in &recording.databases {
        let book = Book::of(database)?;
        quests
            .retain(|old| book.quests.iter().all(|new| !new.name.eq_ignore_ascii_case(&old.name)));
        quests.extend(book.quests);
    }
    let wanted = params.text("quest").unwrap_or_default().to_lowercase();
    let is_wanted = |it: &&format::Quest| {
        [&it.name, &it.title].iter().any(|it| it.to_lowercase().contains(&wanted))
    };
    let mut begun =
        Vec::from_iter(quests.iter().filter(is_wanted).filter_map(|it| quest(recording, it)));
    let more = begun.len().saturating_sub(MOST_QUESTS);
    begun.truncate(MOST_QUESTS);

    let step = (index.end.saturating_sub(index.start()) / MOST_STEPS).max(1);
    let phases = spans(&story.phase, index.end).filter_map(|(at, end, phase)| {
        Some(json!({"at": Seconds(at), "end": Seconds(end), "status": phase.as_ref()?, "label": phase}))
    });
    let director = story.phase.iter().any(|it| it.1.is_some()).then(|| {
        json!({
            "phases": Value::from_iter(phases),
            "intensity": curve(&story.intensity, step),
            "progress": curve(&story.progress, step),
        })
    });
    Ok(
        json!({"quest_count": quests.len(), "quests": begun, "more_quests": more, "director": director}),
    )
}
