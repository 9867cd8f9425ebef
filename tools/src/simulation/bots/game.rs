//! One run of a level: setting it up, and its frames.

use super::level::{BOT_CLIMB, Level};
use super::report::{MarkKind, Playtest};
use super::speech::{Detail, raise, unwritten};
use super::state::{ENEMIES, Game, Horde, ITEMS, MAX_BODIES, Survivor, TEAM, TICK};
use crate::simulation::{Run, STEP, Sample};
use crate::{Failure, Result};
use sayso::{CueKind, Database, Host, Notice, Runtime, SECOND, Time};
use sayso_agents::bodies::{self, Bodies, Body, EventKind};
use sayso_agents::navigation::LinkKind;
use sayso_agents::teammates::{self, Teammates};
use sayso_story::format::ONE;
use sayso_story::{Report, Rng, Story};
use std::sync::{Arc, Mutex};

/// A run stops once the team has got no further for so long.
const PATIENCE: Time = 300 * SECOND;

/// Keeps the last notice from a library, which says which line gave a bot an answer that is no use.
#[derive(Clone, Default)]
struct LastNotice(Arc<Mutex<Option<String>>>);

impl Host for LastNotice {
    fn notice(&self, notice: &Notice<'_>) {
        if let (Notice::Library(text), Ok(mut last)) = (notice, self.0.lock()) {
            *last = Some((*text).into());
        }
    }
}

pub struct Options {
    /// The `who` of each bot. Their ids count from 1.
    pub names: Vec<String>,
    /// From 1 to 100. Better bots react sooner and aim truer.
    pub skill: u32,
    pub seed: u64,
    pub is_recorded: bool,
}

impl<'a> Game<'a> {
    pub fn new(level: &'a Level, databases: &[Database], options: &Options) -> Result<Self> {
        let (mut config, log) = (sayso::Config::roomy(), Arc::<Mutex<Vec<u8>>>::default());
        config.seed = options.seed;
        let mut runtime = Runtime::new(config)?;
        databases.iter().try_for_each(|it| runtime.mount(it.clone()).map(drop))?;
        let (mut story, ids) =
            (Story::new(&mut runtime)?, Vec::from_iter(1..=options.names.len() as u64));
        let (graph, spots) = level.for_director(story.tuning())?;
        story.start_director(&mut runtime, graph, &ids, options.seed)?;
        if options.is_recorded {
            let log = log.clone();
            let sink =
                move |bytes: &[u8]| log.lock().into_iter().for_each(|mut it| it.extend(bytes));
            runtime.start_recording_with(Box::new(sink), &[&story])?;
        }

        let (mut room, mut tuning) = (bodies::Config::default(), teammates::Config::default());
        (room.bodies, room.look_every) = (MAX_BODIES, 2 * TICK);
        (tuning.seed, tuning.members, tuning.kit) =
            (options.seed, ids.len() as u32, Some(runtime.word("Kit")?));
        tuning.aim_error = 5.5 - options.skill as f32 / 20.0;
        let mut bodies = Bodies::new(&mut runtime, room)?;
        bodies.set_mesh(&level.mesh)?;
        bodies.log_mesh(&mut runtime)?;
        let run = Run { seed: options.seed, peak: story.tuning().peak / ONE, ..Run::default() };
        let mut game = Self {
            team: Teammates::new(&mut runtime, tuning)?,
            survivors: ids.iter().map(|&id| Survivor::new(id, level.start.0)).collect(),
            horde: Horde::new()?,
            rng: Rng::new(options.seed, "bots", ""),
            next_id: 1000,
            blows: Vec::new(),
            report: Playtest::new(run, &options.names, unwritten(&runtime)),
            furthest: (0, 0),
            level,
            runtime,
            story,
            bodies,
            tuning,
            spots,
            log,
        };
        game.add_bots(options).map(|()| game)
    }

    fn add_bots(&mut self, options: &Options) -> Result {
        let mut body = Body::new(self.runtime.word("Teammate")?);
        (body.team, body.notices, body.enemies) = (TEAM, 1 << ENEMIES | 1 << ITEMS, 1 << ENEMIES);
        (body.speed, body.climb) = (3.0, BOT_CLIMB);
        body.reaction = SECOND * u64::from(140 - options.skill) / 200;
        for (id, name) in (1..).zip(&options.names) {
            let name = self.runtime.word(name)?;
            self.runtime.add_speaker(id, name)?;
            self.bodies.add(&mut self.runtime, id, &body, self.level.start.1)?;
            self.team.add(&mut self.runtime, &mut self.bodies, id, false)?;
        }
        self.team.set_goal(Some(self.level.exit.1))?;
        self.publish_survivors()?;
        self.raise_on_anyone("LevelStart", &[])
    }

    fn raise_on_anyone(&mut self, concept: &str, details: &[Detail<'_>]) -> Result {
        let nth = self.rng.below(self.survivors.len().max(1) as u64) as usize;
        self.survivors
            .get(nth)
            .map_or(Ok(()), |it| raise(&mut self.runtime, it.id, concept, details))
    }

    /// Plays a frame. False once the run is over.
    fn step(&mut self) -> Result<bool> {
        self.blows.clear();
        self.hear()?;
        self.report_to_director()?;
        self.story.update(&mut self.runtime)?;
        self.obey_director()?;
        self.level.physics.step(&mut self.runtime, &mut self.bodies)?;
        self.remark_on_the_way()?;
        self.team.update(&mut self.runtime, &mut self.bodies, &mut &self.level.physics)?;
        self.obey_bots()?;
        self.run_enemies()?;
        self.bleed()?;
        self.publish_survivors()?;
        if self.now().is_multiple_of(STEP) {
            self.sample()?;
        }
        let is_out = |it: &Survivor| {
            !it.condition.is_down && self.position(it.id).distance(self.level.exit.1.into()) < 7.0
        };
        let (is_lost, are_all_out) = (self.survivors.is_empty(), self.survivors.iter().all(is_out));
        (self.report.run.is_lost, self.report.run.finished) = (is_lost, are_all_out && !is_lost);
        Ok(!are_all_out && self.now() - self.furthest.1 < PATIENCE)
    }

    /// Lets a frame's time pass, and notes what is said in it.
    fn hear(&mut self) -> Result {
        self.runtime.advance(TICK)?;
        while let Some(cue) = self.runtime.poll() {
            if cue.kind() == CueKind::Started {
                let (id, concept, text) =
                    (cue.speaker_id(), cue.concept(), cue.filled_text().to_string());
                let concept = self.runtime.word_name(concept).unwrap_or_default().into();
                self.mark(id, MarkKind::Line { concept, text });
            }
        }
        Ok(())
    }

    fn report_to_director(&mut self) -> Result {
        let (now, director, mut in_sight) =
            (self.runtime.now(), self.story.director_mut()?, Vec::new());
        let is_known = |area: &u32| self.level.flow[*area as usize].is_finite();
        for it in &mut self.survivors {
            it.area = self.bodies.state(it.id)?.area.filter(is_known).unwrap_or(it.area);
            director.report(it.id, Report::Moved(it.area))?;
            director.report(
                it.id,
                Report::Engaged(it.struck_at.is_some_and(|it| now - it < 2 * SECOND)),
            )?;
            in_sight.extend(self.level.mesh.visible_from(it.area).iter().copied().filter(is_known));
        }
        Ok(director.set_in_sight(&in_sight)?)
    }

    fn remark_on_the_way(&mut self) -> Result {
        for event in self.bodies.events().to_vec() {
            let crossing = self
                .bodies
                .state(event.body)?
                .crossing
                .filter(|_| event.kind == EventKind::Crossing);
            if let Some(it) = crossing {
                let kind = match it.kind {
                    LinkKind::Ladder => "Ladder",
                    LinkKind::Drop => "Drop",
                    LinkKind::Jump => "Jump",
                    _ => "Climb",
                };
                raise(&mut self.runtime, event.body, "Crossing", &[Detail::Kind(kind)])?;
            } else if event.kind == EventKind::Stuck
                && self.survivors.iter().any(|it| it.id == event.body)
            {
                self.mark(event.body, MarkKind::Stuck);
                raise(&mut self.runtime, event.body, "Stuck", &[])?;
            }
        }
        let is_calm = self.survivors.iter().all(|it| self.team.task(it.id) == Ok("Watch"));
        if is_calm && self.runtime.is_idle() && self.rng.below(8 * SECOND / TICK) == 0 {
            self.raise_on_anyone("Idle", &[])?;
        }
        Ok(())
    }

    fn sample(&mut self) -> Result {
        let (director, mut alive) = (self.story.director()?, [0; 4]);
        self.horde.enemies.values().for_each(|it| alive[it.role as usize] += 1);
        let (phase, intensity, progress) =
            (director.phase(), director.intensity(), director.progress());
        self.report.run.samples.push(Sample { phase, intensity, progress, alive });
        if progress > self.furthest.0 {
            self.furthest = (progress, self.now());
        }
        for at in 0..self.survivors.len() {
            let (id, position) = (self.survivors[at].id, self.position(self.survivors[at].id));
            self.report.trails[id as usize - 1].push(position);
            self.runtime
                .find_speaker(id)
                .map_or(Ok(()), |it| self.runtime.set_position(it, Some(position.into())))?;
        }
        Ok(())
    }

    /// Plays to the end, with a look at the game after each frame, and lets the last words be said.
    pub fn play(mut self, mut look: impl FnMut(&Self)) -> Result<Playtest> {
        let notice = LastNotice::default();
        self.runtime.set_host(Box::new(notice.clone()));
        let explained = |failure| {
            notice.0.lock().ok().and_then(|mut it| it.take()).map_or(failure, Failure::new)
        };
        while self.step().map_err(explained)? {
            look(&self);
        }
        if self.report.run.finished {
            self.raise_on_anyone(
                "LevelEnd",
                &[Detail::Number("alive", self.survivors.len() as f32)],
            )?;
        }
        let end = self.now() + 30 * SECOND;
        while !self.runtime.is_idle() && self.now() < end {
            self.hear()?;
        }
        self.runtime.stop_recording();
        self.report.log =
            self.log.lock().map(|mut it| std::mem::take(&mut *it)).unwrap_or_default();
        Ok(self.report)
    }
}
