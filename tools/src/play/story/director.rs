//! Playing the game's part for the director. A speaker stands for each player.

use super::{Playing, level};
use crate::failure::{Failure, Result};
use crate::play::{Session, words::Words};
use crate::story::STREET;
use sayso_story::{Phase, Report, Role, simulation};
use serde_json::json;

const VERBS: [&str; 11] =
    ["start", "move", "hurt", "down", "kill", "engaged", "lure", "sees", "clear", "status", "stop"];

impl Playing {
    pub(super) fn direct(&mut self, session: &mut Session, words: &mut Words<'_>) -> Result {
        let verb = VERBS.into_iter().find(|verb| words.keyword(verb));
        match verb.ok_or_else(|| words.unexpected(&format!("one of {}", VERBS.join(", "))))? {
            "start" => self.start(session, words),
            "sees" => {
                let areas = std::iter::from_fn(|| (!words.is_done()).then(|| level::area(words)));
                Ok(self.story.director_mut()?.set_in_sight(&areas.collect::<Result<Vec<_>>>()?)?)
            }
            "clear" => {
                words.finish()?;
                let (director, mut enemies) = (self.story.director_mut()?, self.enemies.drain(..));
                // A reload or a load may have taken a kind or an area away.
                enemies.by_ref().for_each(|(role, kind, area)| {
                    _ = director.report_gone(role, &kind, area, u32::MAX)
                });
                Ok(())
            }
            "status" => words.finish().and_then(|()| self.show_status(session)),
            "stop" => {
                words.finish().and_then(|()| Ok(self.story.stop_director(&mut session.runtime)?))
            }
            verb => self.report(verb, session, words),
        }
    }

    fn start(&mut self, session: &mut Session, words: &mut Words<'_>) -> Result {
        let team = session
            .speakers(words, "in")?
            .into_iter()
            .map(|speaker| session.runtime.speaker_id(speaker));
        let team = team.collect::<std::result::Result<Vec<_>, _>>()?;
        let level = match words.keyword("in") {
            true => level::read(&session.path(&words.rest("a level's file")?)?)?,
            false => simulation::street(STREET, self.story.tuning()),
        };
        words.finish()?;
        let seed = session.runtime.config().seed;
        self.story.start_director(&mut session.runtime, level, &team, seed)?;
        self.enemies.clear();
        Ok(())
    }

    fn report(&mut self, verb: &str, session: &Session, words: &mut Words<'_>) -> Result {
        let director = self.story.director_mut()?;
        let mut players: Vec<u64> = director.players().map(|(id, _)| id).collect();
        if !words.keyword("all") {
            let speaker = session.speaker(words)?;
            players.retain(|&player| session.runtime.speaker_id(speaker) == Ok(player));
            if players.is_empty() {
                return Err(Failure::new(format_args!(
                    "{} is not in the team",
                    session.label(speaker)
                )));
            }
        }
        let report = match verb {
            "move" => Report::Moved(level::area(words)?),
            "hurt" => Report::Hurt(words.number("the damage")?),
            "kill" => Report::Kill(words.number("the distance")?),
            "engaged" => Report::Engaged(words.yes_or_no()?),
            "down" => Report::Incapacitated,
            _ => Report::Lured,
        };
        words.finish()?;
        Ok(players.into_iter().try_for_each(|player| director.report(player, report))?)
    }

    fn show_status(&self, session: &mut Session) -> Result {
        let director = self.story.director()?;
        let label = |id| session.labels.get(&id).cloned().unwrap_or_else(|| id.to_string());
        let players: Vec<_> =
            director.players().map(|(id, intensity)| (label(id), intensity)).collect();
        let listed: Vec<_> =
            players.iter().map(|(name, intensity)| format!("{name} {intensity}")).collect();
        let (phase, progress) = (director.phase().name(), director.progress());
        let players: Vec<_> = players
            .iter()
            .map(|(name, intensity)| json!({"player": name, "intensity": intensity}))
            .collect();
        session.tell(
            json!({"type": "director", "phase": phase, "progress": progress, "players": players}),
            &format!(
                "(director: {phase}, {progress}% of the way; intensity {})",
                listed.join(", ")
            ),
        )
    }

    /// Wanderers and caches are shown only with the other details.
    pub(super) fn show_director(
        &mut self,
        session: &mut Session,
        previous: Option<Phase>,
    ) -> Result {
        let Ok(director) = self.story.director() else { return Ok(()) };
        if previous != Some(director.phase()) {
            let phase = director.phase().name();
            session
                .tell(json!({"type": "phase", "phase": phase}), &format!("(director: {phase})"))?;
        }
        for spawn in director.spawns() {
            let (role, kind, area, side) =
                (spawn.role.name(), spawn.kind, spawn.area, spawn.side.name());
            self.enemies.push((spawn.role, kind.into(), area));
            if session.settings.details
                || session.out.is_json()
                || !matches!(spawn.role, Role::Wanderer | Role::Cache)
            {
                let (verb, count) = (if spawn.despawn { "despawn" } else { "spawn" }, spawn.count);
                session.tell(
                    json!({"type": verb, "role": role, "kind": kind, "count": count, "area": area, "side": side}),
                    &format!("(director: {verb} {role}, {count} {kind} in area {area}, {side})"),
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn expect_phase(&mut self, _: &mut Session, words: &mut Words<'_>) -> Result {
        let wanted = Phase::ALL.into_iter().map(Phase::name).find(|phase| words.keyword(phase));
        let wanted =
            wanted.ok_or_else(|| words.unexpected("BuildUp, SustainPeak, PeakFade or Relax"))?;
        match self.story.director()?.phase().name() {
            found if found == wanted => Ok(()),
            found => Err(Failure::new(format_args!(
                "expected the phase to be {wanted}, but it is {found}"
            ))),
        }
    }
}
