//! Playing the game's part for quests and the director. A speaker stands for each player.

use crate::event::{Event, Player, Seconds, Spawn};
use crate::{Result, did_you_mean, facts::Pair, level, play::Session, quests, simulation};
use sayso::Runtime;
use sayso_story::{Outcome, Point, Report, Role, Status, Story};

impl Session {
    /// There is no story until something needs one, so that it adds no names to other sessions.
    pub(in crate::play) fn story(&mut self) -> Result<(&mut Story, &mut Runtime)> {
        let story = self.story.take().map_or_else(|| Story::new(&mut self.runtime), Ok)?;
        Ok((self.story.insert(story), &mut self.runtime))
    }

    pub(in crate::play) fn is_directing(&self) -> bool {
        self.story.as_ref().is_some_and(|story| story.director().is_ok())
    }

    /// Follows each command, reload and step of time.
    pub(in crate::play) fn update_story(&mut self) -> Result {
        if self.story.is_none() && !quests::are_mounted(&self.runtime) {
            return Ok(());
        }
        let (story, runtime) = self.story()?;
        let previous = story.director().map(|director| director.phase()).ok();
        let (updated, time) = (story.update(runtime), Seconds(runtime.now()));
        self.collect_changes();
        if let Some(Ok(director)) = self.story.as_ref().map(Story::director) {
            let phase = Some(director.phase()).filter(|&phase| Some(phase) != previous);
            self.events.extend(phase.map(|it| Event::Phase { phase: it.name(), time }));
            for it in director.spawns() {
                self.enemies.push((it.role, it.kind.into(), it.area));
                let (role, side, kind) = (it.role.name(), it.side.name(), it.kind.into());
                let is_detail = matches!(it.role, Role::Wanderer | Role::Cache);
                let spawn =
                    Spawn { role, kind, count: it.count, area: it.area, side, time, is_detail };
                self.events.push(if it.despawn {
                    Event::Despawn(spawn)
                } else {
                    Event::Spawn(spawn)
                });
            }
        }
        Ok(updated?)
    }

    /// What is merely enabled or closed follows from the rest, and is left to `explain quest`.
    fn collect_changes(&mut self) {
        let time = self.now();
        for it in self.story.iter().flat_map(Story::changes) {
            let is_under_way = |point: &Point<'_>| (1..point.times()).contains(&point.count());
            let goal =
                it.point.filter(is_under_way).filter(|_| !it.status.is_over()).map(Point::times);
            let follows =
                it.point.is_some() && matches!(it.status, Status::Enabled | Status::Closed);
            self.events.extend((goal.is_some() || !follows).then(|| Event::Change {
                quest: it.quest.name().into(),
                point: it.point.map(|point| point.name().into()),
                status: it.status.name(),
                count: it.point.map(Point::count),
                time,
                goal,
            }));
        }
    }

    pub(super) fn event(&mut self, concept: &str, facts: &[Pair], by: Option<&str>) -> Result {
        let unknown = quests::unknown_event(&self.runtime, concept).is_some();
        if self.branch(concept, facts)? && unknown {
            return Ok(());
        }
        let branches = self.stage.iter().flat_map(|stage| stage.events());
        let hint = did_you_mean(concept, branches);
        if unknown && !hint.is_empty() {
            self.warnings
                .push(format!("no branch or quest waits for an event called \"{concept}\"{hint}"));
            return Ok(());
        }
        let (concept, facts) = (self.word(concept)?, self.facts(facts)?);
        let mut event = sayso_story::Event::new(concept).with(&facts);
        event.speaker = by.map(|label| self.speaker(label)).transpose()?;
        self.warnings.extend(quests::unknown_event(&self.runtime, self.word_name(concept)));
        let (story, runtime) = self.story()?;
        let result = story.event(runtime, &event);
        self.collect_changes();
        Ok(result?)
    }

    pub(super) fn list_quests(&mut self) -> Result {
        let quests = Vec::from_iter(self.story()?.0.quests().map(|it| quests::describe(it, true)));
        self.events.extend(quests);
        Ok(())
    }

    pub(super) fn explain_quest(&mut self, name: &str) -> Result {
        let quest = quests::describe(quests::find(self.story()?.0, name)?, false);
        self.events.push(quest);
        Ok(())
    }

    pub(super) fn list_journal(&mut self) -> Result {
        let entries = Vec::from_iter(self.story()?.0.journal().map(|it| Event::Journal {
            time: Seconds(it.time),
            entry: it.name.into(),
            text: it.text.into(),
            quest: it.quest.name().into(),
            point: it.point.map(|point| point.name().into()),
            succeeded: it.outcome == Outcome::Success,
        }));
        self.events.extend(entries);
        Ok(())
    }

    pub(super) fn start_director(&mut self, team: &[String], file: Option<&str>) -> Result {
        let team = team.iter().map(|label| self.speaker_id(label)).collect::<Result<Vec<_>>>()?;
        let level = match file.map(|file| self.path(file)) {
            Some(path) => {
                level::parse(&path, &self.settings.sources.read_text(&path, &mut self.events)?)?
            }
            None => simulation::street(simulation::STREET, self.story()?.0.tuning()),
        };
        let (story, runtime) = self.story()?;
        story.start_director(runtime, level, &team, runtime.config().seed)?;
        self.enemies.clear();
        Ok(())
    }

    pub(super) fn report(&mut self, player: Option<&str>, report: Report) -> Result {
        let only = player.map(|label| self.speaker_id(label)).transpose()?;
        let director = self.story()?.0.director_mut()?;
        let players =
            only.map_or_else(|| director.players().map(|(id, _)| id).collect(), |id| vec![id]);
        Ok(players.into_iter().try_for_each(|player| director.report(player, report))?)
    }

    pub(super) fn clear_enemies(&mut self) -> Result {
        self.story()?.0.director()?;
        let enemies = std::mem::take(&mut self.enemies);
        let director = self.story()?.0.director_mut()?;
        for (role, kind, area) in enemies {
            // A reload or a load may have taken a kind or an area away.
            _ = director.report_gone(role, &kind, area, u32::MAX);
        }
        Ok(())
    }

    pub(super) fn director_status(&mut self) -> Result {
        let director = self.story()?.0.director()?;
        let (phase, progress) = (director.phase().name(), director.progress());
        let players = Vec::from_iter(director.players()).into_iter().map(|(id, intensity)| {
            let player = self.labels.get(&id).cloned().unwrap_or_else(|| id.to_string());
            Player { player, intensity }
        });
        self.events.push(Event::Director {
            phase,
            progress,
            players: players.collect(),
            time: self.now(),
        });
        Ok(())
    }
}
