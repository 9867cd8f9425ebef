//! Events, and looking at quests.

use super::Playing;
use crate::failure::{Failure, Result, did_you_mean};
use crate::output::{clock, seconds};
use crate::play::{Session, words::Words};
use crate::story::{self, find_quest};
use sayso_story::{Event, Outcome, Point, Status};
use serde_json::json;

impl Playing {
    pub(super) fn event(&mut self, session: &mut Session, words: &mut Words<'_>) -> Result {
        let (concept, mut facts) = (session.word(words, "a concept")?, Vec::new());
        while !words.is_done() && !words.clone().keyword("by") {
            facts.push(session.fact(words)?);
        }
        let mut event = Event::new(concept).with(&facts);
        event.speaker = words.keyword("by").then(|| session.speaker(words)).transpose()?;
        words.finish()?;
        session.warnings.extend(story::unknown_event(&session.runtime, session.word_name(concept)));
        let outcome = self.story.event(&mut session.runtime, &event);
        self.show_changes(session)?;
        Ok(outcome?)
    }

    /// What is merely enabled or closed follows from the rest, and is left to `explain quest`.
    pub(super) fn show_changes(&self, session: &mut Session) -> Result {
        for change in self.story.changes() {
            let (quest, point, status) =
                (change.quest.name(), change.point.map(Point::name), change.status.name());
            let name = point.map_or(quest.to_owned(), |point| format!("{quest}.{point}"));
            let counted = change
                .point
                .filter(|it| it.count() > 0 && it.count() < it.times() && !change.status.is_over());
            let text = match (counted, change.status) {
                (Some(point), _) => {
                    format!("(quest {name}: {} of {})", point.count(), point.times())
                }
                (_, Status::Enabled | Status::Closed) if point.is_some() => continue,
                _ => format!("(quest {name}: {status})"),
            };
            let count = change.point.map(Point::count);
            session.tell(json!({"type": "change", "quest": quest, "point": point, "status": status, "count": count}), &text)?;
        }
        Ok(())
    }

    pub(super) fn list_quests(&mut self, session: &mut Session, words: &mut Words<'_>) -> Result {
        words.finish()?;
        self.story.quests().try_for_each(|quest| {
            let text = format!("{:9}  {}  {}", quest.status().name(), quest.name(), quest.title());
            session.out.either(story::describe(quest), text.trim_end())
        })
    }

    pub(super) fn list_journal(&mut self, session: &mut Session, words: &mut Words<'_>) -> Result {
        words.finish()?;
        self.story.journal().try_for_each(|entry| {
            let object = json!({
                "type": "journal", "time": seconds(entry.time), "entry": entry.name, "text": entry.text,
                "quest": entry.quest.name(), "point": entry.point.map(Point::name),
                "succeeded": entry.outcome == Outcome::Success,
            });
            session.out.either(object, format_args!("{}  journal {}: {}", clock(entry.time), entry.name, entry.text))
        })
    }

    pub(super) fn explain_quest(&mut self, session: &mut Session, words: &mut Words<'_>) -> Result {
        let quest = find_quest(&self.story, &words.word("a quest")?)?;
        words.finish()?;
        story::explain_quest(quest, &mut session.out)
    }

    pub(super) fn expect_quest(&mut self, _: &mut Session, words: &mut Words<'_>) -> Result {
        let path = words.word("a quest")?;
        let (quest, point) = path.split_once('.').unzip();
        let quest = find_quest(&self.story, quest.unwrap_or(&path))?;
        let found = point.map_or(Ok(quest.status()), |name| {
            quest.point(name).map(Point::status).ok_or_else(|| {
                let hint = did_you_mean(name, quest.points().map(Point::name));
                Failure::new(format_args!("the quest has no point called \"{name}\"{hint}"))
            })
        })?;
        let wanted = Status::NAMES.into_iter().find(|status| words.keyword(status));
        let wanted = wanted.ok_or_else(|| {
            words.unexpected("a status, such as waiting, enabled, active or succeeded,")
        })?;
        if wanted == found.name() {
            return Ok(());
        }
        Err(Failure::new(format_args!(
            "expected {path} to be {wanted}, but its status is {}",
            found.name()
        )))
    }

    pub(super) fn expect_journal(&mut self, _: &mut Session, words: &mut Words<'_>) -> Result {
        let wanted = std::iter::from_fn(|| (!words.is_done()).then(|| words.word("an entry's id")));
        let wanted = wanted.collect::<Result<Vec<_>>>()?.join(" ");
        let found = self.story.journal().map(|entry| entry.name).collect::<Vec<_>>().join(" ");
        if wanted.eq_ignore_ascii_case(&found) {
            return Ok(());
        }
        let [wanted, found] =
            [wanted, found].map(|ids| if ids.is_empty() { "empty".into() } else { ids });
        Err(Failure::new(format_args!("expected the journal to be {wanted}, but it is {found}")))
    }
}
