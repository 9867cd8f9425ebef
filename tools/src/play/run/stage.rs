//! Playing the game's part for group behaviours.

use crate::event::{BlockState, Event, Seconds, TrackState};
use crate::play::{Session, command::StageCommand};
use crate::{Failure, Result, did_you_mean, facts::Pair, tracks};
use sayso::{Capacity, Error, Runtime, Time};
use sayso_agents::stage::{ActionKind, Config, Cue, Outcome, Performance, Reason, Stage};

fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(names);
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

impl Session {
    /// There is no stage until something needs one, so that it adds nothing to other sessions' saves.
    fn stage(&mut self) -> Result<(&mut Stage, &mut Runtime)> {
        let mut config = Config::default();
        config.performances = 256;
        let stage = self.stage.take().map_or_else(|| Stage::new(&mut self.runtime, config), Ok)?;
        let stage = self.stage.insert(stage);
        stage.set_explaining(true);
        Ok((stage, &mut self.runtime))
    }

    /// How long time may pass before a performance has something to do.
    pub(in crate::play) fn until_stage_is_due(&self) -> Time {
        let due = self.stage.as_ref().and_then(Stage::next_due);
        due.map_or(Time::MAX, |due| due.saturating_sub(self.runtime.now()).max(1))
    }

    /// Follows each command, reload and step of time. Returns whether anything happened.
    pub(in crate::play) fn update_stage(&mut self) -> Result<bool> {
        if self.stage.is_none() && !tracks::are_mounted(&self.runtime) {
            return Ok(false);
        }
        let (stage, runtime) = self.stage()?;
        let (updated, before) = (stage.update(runtime), self.events.len());
        self.collect_tracks();
        match updated {
            Ok(()) | Err(Error::Full(Capacity::Cues)) => Ok(self.events.len() > before),
            Err(error) => Err(error.into()),
        }
    }

    pub(in crate::play) fn collect_tracks(&mut self) {
        while let Some(cue) = self.stage.as_mut().and_then(Stage::poll) {
            let label = |id| self.labels.get(&id).cloned().unwrap_or_else(|| id.to_string());
            self.events.push(tracks::describe(cue, label).into());
        }
    }

    /// Tells every performance. Returns whether a mounted strategy has a branch for it.
    pub(super) fn branch(&mut self, concept: &str, facts: &[Pair]) -> Result<bool> {
        let awaits = |stage: &Stage| stage.events().any(|it| it.eq_ignore_ascii_case(concept));
        if !self.stage.as_ref().is_some_and(awaits) {
            return Ok(false);
        }
        let (concept, facts, all) =
            (self.word(concept)?, self.facts(facts)?, self.performances(None)?);
        let (stage, runtime) = self.stage()?;
        let mut is_lost = false;
        for performance in all {
            is_lost |= stage.event(runtime, performance, concept, &facts)?
                == Outcome::Ignored(Reason::Busy);
        }
        // The stage gives no cue for this one.
        if is_lost {
            let message = format!(
                "{} is ignored, as an earlier event is still held",
                self.word_name(concept)
            );
            self.events.push(Event::Notice { message, time: self.now() });
        }
        Ok(true)
    }

    pub(super) fn run_on_stage(&mut self, command: &StageCommand) -> Result {
        match command {
            StageCommand::Perform { strategy, cast } => {
                self.check_roles(strategy, cast.len())?;
                let cast = self.speakers(cast)?;
                let (stage, runtime) = self.stage()?;
                stage.start(runtime, strategy, &cast)?;
            }
            StageCommand::Done { speaker, action } => {
                let is_meant = |it: &Cue<'_>| match action {
                    Some(name) => {
                        it.name().eq_ignore_ascii_case(name) && it.action() != Some(ActionKind::Say)
                    }
                    None => it.action() == Some(ActionKind::Do),
                };
                let ticket =
                    self.actions_of(speaker)?.into_iter().find(is_meant).and_then(Cue::ticket);
                let wanted = action.as_deref().unwrap_or("an action of the game's");
                let ticket = ticket.ok_or_else(|| self.not_doing(speaker, wanted))?;
                let (stage, runtime) = self.stage()?;
                stage.end_action(runtime, ticket)?
            }
            StageCommand::Leave(speaker) => {
                let speaker = self.speaker(speaker)?;
                let (stage, runtime) = self.stage()?;
                stage.leave(runtime, speaker)?
            }
            StageCommand::Stop(strategy) => {
                let all = self.performances(Some(strategy))?;
                let (stage, runtime) = self.stage()?;
                all.into_iter().try_for_each(|it| stage.stop(runtime, it))?
            }
            StageCommand::ListTracks(strategy) => self.list_tracks(strategy.as_deref())?,
            StageCommand::ListChoices => {
                let mut choices = self.stage.iter().flat_map(Stage::choices).peekable();
                if choices.peek().is_none() {
                    self.warnings.push(
                        "no behaviour has been chosen since the start, or the last load".into(),
                    );
                }
                self.events.extend(choices.map(|it| Event::Filled {
                    time: Seconds(it.time),
                    performance: it.performance.to_bits(),
                    block: it.block.clone(),
                    behaviour: it.behaviour.clone(),
                    explanation: it.to_string(),
                }))
            }
            StageCommand::ExpectAction { speaker, action } => {
                let names = Vec::from_iter(self.actions_of(speaker)?.into_iter().map(Cue::name));
                match action {
                    Some(name) if names.iter().any(|it| it.eq_ignore_ascii_case(name)) => {}
                    None if names.is_empty() => {}
                    _ => {
                        return Err(self.not_doing(speaker, action.as_deref().unwrap_or("nothing")));
                    }
                }
            }
            StageCommand::ExpectBehaviours(wanted) => self.expect_behaviours(wanted)?,
        }
        Ok(())
    }

    /// Fails unless the strategy is mounted, and has so many.
    fn check_roles(&mut self, strategy: &str, count: usize) -> Result {
        let stage = self.stage()?.0;
        match stage.roles(strategy).map(|roles| (roles.len(), roles)) {
            Some((needed, _)) if needed == count => Ok(()),
            Some((_, roles)) => Err(Failure::new(format_args!(
                "{strategy} needs one speaker for each of its roles: {}",
                list(roles)
            ))),
            None => {
                let hint = did_you_mean(strategy, stage.strategies());
                Err(Failure::new(format_args!(
                    "no strategy called \"{strategy}\" is mounted{hint}"
                )))
            }
        }
    }

    /// All, or those of one strategy, of which there must then be some.
    fn performances(&self, strategy: Option<&str>) -> Result<Vec<Performance>> {
        let all = || self.stage.iter().flat_map(Stage::performances);
        let found = all().filter(|it| strategy.is_none_or(|name| it.1.eq_ignore_ascii_case(name)));
        match (Vec::from_iter(found.map(|it| it.0)), strategy) {
            (found, Some(name)) if found.is_empty() => {
                let hint = did_you_mean(name, all().map(|it| it.1));
                Err(Failure::new(format_args!("\"{name}\" is not being performed{hint}")))
            }
            (found, _) => Ok(found),
        }
    }

    fn actions_of(&self, speaker: &str) -> Result<Vec<Cue<'_>>> {
        let id = self.runtime.speaker_id(self.speaker(speaker)?)?;
        let running = self.stage.iter().flat_map(|stage| {
            stage.performance_of(id).into_iter().flat_map(|it| stage.running(it))
        });
        Ok(running.filter(|it| it.speaker_id() == Some(id) && !it.name().is_empty()).collect())
    }

    fn not_doing(&self, speaker: &str, wanted: &str) -> Failure {
        let found = list(self.actions_of(speaker).unwrap_or_default().into_iter().map(Cue::name));
        Failure::new(format_args!(
            "expected {speaker} to be doing {wanted}, but their actions are: {found}"
        ))
    }

    fn list_tracks(&mut self, strategy: Option<&str>) -> Result {
        for performance in self.performances(strategy)? {
            let (stage, runtime) = self.stage()?;
            let report = stage.explain(runtime, performance)?;
            let explanation = report.to_string();
            let blocks = report.blocks.into_iter().map(|it| {
                let actions = it.actions.into_iter().map(|it| TrackState {
                    role: it.role,
                    label: it.label,
                    state: it.state,
                    detail: it.detail,
                });
                BlockState {
                    block: it.name,
                    state: it.state,
                    detail: it.detail,
                    actions: actions.collect(),
                }
            });
            let (performance, strategy) = (performance.to_bits(), report.strategy);
            self.events.push(Event::Tracks {
                performance,
                strategy,
                blocks: blocks.collect(),
                explanation,
            });
        }
        Ok(())
    }

    fn expect_behaviours(&mut self, wanted: &[String]) -> Result {
        let mut found = Vec::new();
        for performance in self.performances(None)? {
            let (stage, runtime) = self.stage()?;
            let blocks = stage.explain(runtime, performance)?.blocks;
            found.extend(blocks.into_iter().filter(|it| it.state == "running").map(|it| it.detail));
        }
        let [wanted, found] = [wanted, &found].map(|names| list(names.iter().map(String::as_str)));
        match wanted.eq_ignore_ascii_case(&found) {
            true => Ok(()),
            false => Err(Failure::new(format_args!(
                "expected the behaviours under way to be {wanted}, but they are {found}"
            ))),
        }
    }
}
