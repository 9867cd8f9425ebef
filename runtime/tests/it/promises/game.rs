//! A game's calls, and all that it can see come of them.

use super::Random;
use super::script::{CAST, Role, Script};
use sayso::{Capacity, Choice, Config, CueKind, Error, Explanation, Fact, Host, Key, LineEnds};
use sayso::{
    Moment, Mount, Notice, Outcome, Owner, Request, Runtime, Speaker, Ticket, Time, Value,
};
use std::sync::{Arc, Mutex};

pub fn config(seed: u64, random: &mut Random) -> Config {
    let mut config = Config::default();
    (config.seed, config.speakers, config.names) = (seed, CAST.len() as u32, 32);
    config.line_ends = random.pick(&[LineEnds::Timed, LineEnds::Timed, LineEnds::Reported]);
    config.when_full = random.pick(&[sayso::WhenFull::Fail, sayso::WhenFull::StepAside]);
    (config.speaker_facts, config.world_facts, config.pending_facts) = (2, 2, 4);
    config.speaker_memory = random.pick(&[1, 2, 3]);
    config.world_memory = random.pick(&[1, 2]);
    config.marks = random.pick(&[2, 6, 40]);
    config.used_lines = random.pick(&[8, 64]);
    config.pending = random.pick(&[2, 5, 24]);
    config.cues = random.pick(&[5, 12, 64]);
    config.listeners = random.pick(&[0, 4, 64]);
    (config.conversations, config.members) = (1, 2);
    config
}

/// Speakers and concepts go by their positions in the cast and the script.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    /// `tag` is an event fact, by which the request is known when its turn comes.
    Raise {
        speaker: usize,
        concept: usize,
        tag: usize,
        speaks_preview: bool,
    },
    Stimulate {
        speaker: usize,
        concept: usize,
    },
    Advance(Time),
    Poll,
    End(usize),
    Cut(usize),
    Fail(usize),
    PassPoint(usize),
    Abandon(usize),
    Park(usize, bool),
    /// Removes the speaker, and adds another in its place.
    Recast(usize),
    Move(usize, bool),
    ToggleConversation(usize),
    Introduce(usize, usize),
    ToggleRegion,
    /// While it holds, no concept's first rule matches.
    Gloom(bool),
    /// While it holds, no rule matches.
    Hush(bool),
}

impl Call {
    pub fn request(script: &Script, random: &mut Random, tag: usize) -> Self {
        let topics = script.concepts.iter().filter(|concept| concept.role == Role::Topic).count();
        Self::Raise {
            speaker: random.below(CAST.len()),
            concept: random.below(topics),
            tag,
            speaks_preview: random.one_in(4),
        }
    }

    pub fn any(script: &Script, random: &mut Random, tag: usize) -> Self {
        let speaker = random.below(CAST.len());
        match random.below(100) {
            0..36 => Self::Advance(100_000 * random.below(11) as Time),
            36..60 => Self::request(script, random, tag),
            60..78 => Self::End(speaker),
            78..80 => Self::Stimulate { speaker, concept: random.below(7) },
            80..82 => Self::Cut(speaker),
            82 => Self::Fail(speaker),
            83 => Self::PassPoint(speaker),
            84 => Self::Abandon(speaker),
            85..89 => Self::Park(speaker, random.one_in(6)),
            89 => Self::Recast(speaker),
            90..93 => Self::Move(speaker, random.one_in(3)),
            93 => Self::ToggleConversation(speaker),
            94 => Self::Introduce(speaker, tag),
            95..97 => Self::ToggleRegion,
            _ => Self::Gloom(random.one_in(3)),
        }
    }
}

/// What the host is told.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    Query(Query),
    Notice(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub time: Time,
    pub speaker: usize,
    pub concept: String,
    pub tag: Option<usize>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    pub time: Time,
    pub kind: CueKind,
    pub ticket: Ticket,
    pub speaker: usize,
    pub line: u64,
    pub is_blank: bool,
    pub listeners: Vec<(u64, String)>,
}

/// All that comes of one call.
#[derive(Debug, PartialEq)]
pub struct Step {
    pub result: Result<Option<Outcome>, Error>,
    pub news: Vec<News>,
    pub cues: Vec<Cue>,
    pub now: Time,
}

impl Step {
    pub fn show(&self, call: &Call, script: &Script) {
        if *call != Call::Poll {
            println!("{} {call:?}: {:?}", self.now, self.result);
        }
        self.news.iter().for_each(|news| println!("    {news:?}"));
        for Cue { time, kind, speaker, line, .. } in &self.cues {
            println!("    {time} {}: {} {kind:?}", CAST[*speaker], script.lines[line].name);
        }
    }

    pub fn is_stalled(&self) -> bool {
        matches!(self.result, Err(Error::Full(Capacity::Cues | Capacity::Listeners)))
    }
}

/// What a request is said to be about to get.
pub struct Forecast {
    pub preview: Option<Choice>,
    pub in_batch: Option<Choice>,
    pub explanation: Explanation,
}

struct Witness {
    news: Arc<Mutex<Vec<News>>>,
    tag: Key,
}

impl Host for Witness {
    fn notice(&self, notice: &Notice<'_>) {
        self.news.lock().unwrap().push(News::Notice(notice.to_string()));
    }

    fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
        self.news.lock().unwrap().push(News::Query(Query {
            time: moment.time(),
            speaker: moment.speaker_id().unwrap() as usize,
            concept: moment.word_name(moment.concept().unwrap()).unwrap().into(),
            tag: moment.fact(self.tag).as_number().map(|tag| tag as usize),
            outcome,
        }));
    }
}

pub struct Game<'a> {
    pub runtime: Runtime,
    pub script: &'a Script,
    region: Option<Mount>,
    news: Arc<Mutex<Vec<News>>>,
}

impl<'a> Game<'a> {
    pub fn new(script: &'a Script, config: Config) -> Self {
        let mut game = Self::empty(script, config, true);
        (0..CAST.len()).for_each(|speaker| game.cast(speaker));
        game
    }

    fn empty(script: &'a Script, config: Config, has_region: bool) -> Self {
        let (mut runtime, news) = (Runtime::new(config).unwrap(), Arc::default());
        let tag = runtime.key("tag").unwrap();
        runtime.set_host(Box::new(Witness { news: Arc::clone(&news), tag }));
        runtime.set_tracing(true);
        runtime.mount(script.base.clone()).unwrap();
        let region = has_region.then(|| runtime.mount(script.region.clone()).unwrap());
        Self { runtime, script, region, news }
    }

    pub fn save_and_load_afresh(&mut self) {
        let save = self.runtime.save().unwrap();
        *self = Self::empty(self.script, self.runtime.config().clone(), self.region.is_some());
        self.runtime.load(&save).unwrap();
    }

    fn cast(&mut self, speaker: usize) {
        let name = self.runtime.word(CAST[speaker]).unwrap();
        self.runtime.add_speaker(speaker as u64, name).unwrap();
    }

    pub fn speaker(&self, speaker: usize) -> Speaker {
        self.runtime.find_speaker(speaker as u64).unwrap()
    }

    fn with_request<T>(
        &mut self,
        call: &Call,
        ask: impl FnOnce(&mut Runtime, &Request<'_>) -> T,
    ) -> Option<T> {
        let Call::Raise { speaker, concept, tag, .. } = *call else { return None };
        let concept = self.runtime.word(&self.script.concepts[concept].name).unwrap();
        let facts = [Fact::new(self.runtime.key("tag").unwrap(), tag as f32)];
        let request = Request::new(self.speaker(speaker), concept).with(&facts);
        Some(ask(&mut self.runtime, &request))
    }

    pub fn forecast(&mut self, call: &Call) -> Option<Forecast> {
        self.with_request(call, |runtime, request| {
            let (preview, mut batch) = (runtime.preview(request).ok()?, [None]);
            let scratch = &mut runtime.new_scratch().unwrap();
            runtime.preview_batch(scratch, &[*request], &mut batch).unwrap();
            let explanation = runtime.moment(request).unwrap().explain(0);
            Some(Forecast { preview, in_batch: batch[0], explanation })
        })?
    }

    pub fn perform(&mut self, call: &Call) -> Step {
        let speaks = matches!(call, Call::Raise { speaks_preview: true, .. });
        let outcome = self.with_request(call, |runtime, request| {
            match if speaks { runtime.preview(request)? } else { None } {
                Some(choice) => runtime.speak(request, &choice),
                None => runtime.raise(request),
            }
        });
        let result = outcome.map_or_else(|| self.other(*call).map(|()| None), |it| it.map(Some));
        let mut cues = Vec::new();
        while let Some(cue) = (*call == Call::Poll).then(|| self.runtime.poll()).flatten() {
            cues.push(Cue {
                time: cue.time(),
                kind: cue.kind(),
                ticket: cue.ticket(),
                speaker: cue.speaker_id() as usize,
                line: cue.line_id(),
                is_blank: cue.line().is_none(),
                listeners: cue.listeners().map(|it| (it.speaker_id, it.knows_as.into())).collect(),
            });
        }
        let news = std::mem::take(&mut *self.news.lock().unwrap());
        Step { result, news, cues, now: self.runtime.now() }
    }

    /// A speaker who is saying nothing is left alone.
    fn report(
        &mut self,
        speaker: usize,
        report: fn(&mut Runtime, Ticket) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ticket = self.runtime.current_line(self.speaker(speaker))?.map(|cue| cue.ticket());
        ticket.map_or(Ok(()), |ticket| report(&mut self.runtime, ticket))
    }

    fn set(&mut self, key: &str, holds: bool) -> Result<(), Error> {
        let fact =
            Fact::new(self.runtime.key(key)?, if holds { 1.0.into() } else { Value::MISSING });
        self.runtime.set_facts(Owner::World, &[fact])
    }

    fn other(&mut self, call: Call) -> Result<(), Error> {
        let cast: [_; CAST.len()] = std::array::from_fn(|speaker| self.speaker(speaker));
        let (runtime, next) = (&mut self.runtime, |speaker| cast[(speaker + 1) % CAST.len()]);
        let cellar = runtime.word("cellar")?;
        match call {
            Call::Raise { .. } | Call::Poll => Ok(()),
            Call::Stimulate { speaker, concept } => {
                let concept = runtime.word(&self.script.concepts[concept].name)?;
                runtime.stimulate(concept, &[], &[cast[speaker]])
            }
            Call::Advance(elapsed) => runtime.advance(elapsed),
            Call::End(speaker) => self.report(speaker, Runtime::end_line),
            Call::Cut(speaker) => self.report(speaker, Runtime::cut_line),
            Call::Fail(speaker) => self.report(speaker, Runtime::fail_line),
            Call::PassPoint(speaker) => self.report(speaker, Runtime::report_point_of_no_return),
            Call::Abandon(speaker) => runtime.abandon_talk(cast[speaker]),
            Call::Park(speaker, parked) => runtime.set_parked(cast[speaker], parked),
            Call::Recast(speaker) => {
                runtime.remove_speaker(cast[speaker]).map(|()| self.cast(speaker))
            }
            Call::Move(speaker, away) => runtime.set_place(cast[speaker], away.then_some(cellar)),
            Call::ToggleConversation(speaker) => {
                let latest = runtime.conversations_of(cast[speaker])?.next();
                match latest {
                    Some((conversation, _)) => runtime.end_conversation(conversation),
                    None => runtime
                        .begin_conversation(cellar, &[cast[speaker], next(speaker)], None)
                        .map(drop),
                }
            }
            Call::Introduce(speaker, number) => {
                runtime.set_known_as(cast[speaker], Some(next(speaker)), &format!("No. {number}"))
            }
            Call::ToggleRegion => match self.region.take() {
                Some(region) => runtime.unmount(region),
                None => runtime.mount(self.script.region.clone()).map(|it| self.region = Some(it)),
            },
            Call::Gloom(holds) => self.set("gloom", holds),
            Call::Hush(holds) => self.set("hush", holds),
        }
    }
}
