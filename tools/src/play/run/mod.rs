//! What each command does. Those that take more than a few lines are in the module for their subject.

mod cast;
mod knowledge;
mod lines;
mod saves;
mod stage;
mod story;
mod wear;
mod why;

use super::command::{Command, Command::*, Request};
use super::{Session, capacities, grammar};
use crate::event::Event;
use crate::{Failure, Result};
use sayso::{Fact, Outcome, Speaker, Ticket, Time, Voices, Word};

impl Session {
    pub(super) fn run(&mut self, command: &Command) -> Result {
        match command {
            AddSpeaker { label, name, facts } => self.add_speaker(label, name, facts)?,
            ListSpeakers => self.list_speakers()?,
            RemoveSpeaker(who) => self.runtime.remove_speaker(self.speaker(who)?)?,
            SetParked(who, parked) => self.runtime.set_parked(self.speaker(who)?, *parked)?,
            StreamOut(who) => self.stream_out(who)?,
            StreamIn(who) => self.stream_in(who)?,
            SetPlace(who, place) => {
                let place = place.as_ref().map(|it| self.word(it)).transpose()?;
                self.runtime.set_place(self.speaker(who)?, place)?
            }
            SetPosition(who, position) => {
                self.runtime.set_position(self.speaker(who)?, *position)?
            }
            EarshotReaches(distance) => self.reconfigure(|config| config.earshot = *distance)?,
            SetEarshot(one, other, hears) => self.set_earshot(one, other, *hears)?,
            KnownAs { speaker, name, to } => self.set_known_as(speaker, name, to)?,
            BeginConversation { name, members, scene } => {
                let name = self.word(name)?;
                let scene = scene.as_ref().map(|it| self.word(it)).transpose()?;
                self.runtime.begin_conversation(name, &self.speakers(members)?, scene)?;
            }
            EndConversation { name, member } => self.end_conversation(name, member.as_deref())?,
            OpenScene(name) => self.word(name).and_then(|it| self.runtime.open_scene(it))?,
            CloseScene(name) => self.word(name).and_then(|it| self.runtime.close_scene(it))?,

            Set(owner, facts) => self.set(self.owner(owner)?, facts)?,
            Unset(owner, keys) => self.unset(self.owner(owner)?, keys)?,
            ListFacts(owner) => self.list_facts(owner.as_ref())?,
            Remember(owner, facts, lasts) => self.remember(self.owner(owner)?, facts, *lasts)?,
            ListMemory(owner) => self.list_memory(owner.as_ref())?,
            AnswerTest { test, answer, speaker } => {
                let id = speaker.as_ref().map(|who| self.speaker_id(who)).transpose()?;
                let test = self.word(test)?;
                self.game.lock().tests.insert((test, id), *answer);
            }

            Say(request) => self.say(request)?,
            Wait(Some(time)) => self.wait(*time)?,
            Wait(None) => self.wait_for_quiet()?,
            WaitBetween(low, high) => {
                let more = self.draw() * (high - low) as f64;
                self.wait(low + more as Time)?
            }
            Stimulus { concept, facts, on } => {
                let (concept, facts) = (self.word(concept)?, self.facts(facts)?);
                self.check_concept(concept);
                self.runtime.stimulate(concept, &facts, &self.speakers(on)?)?
            }
            SafeMoment(who) => self.runtime.report_safe_moment(self.speaker(who)?)?,
            Cut(who) => self.runtime.cut_line(self.line_in_progress(who)?)?,
            Finish(who) => self.runtime.end_line(self.line_in_progress(who)?)?,
            Fail(who) => self.runtime.fail_line(self.line_in_progress(who)?)?,
            NoReturn(who) => self.runtime.report_point_of_no_return(self.line_in_progress(who)?)?,
            LimitVoices { limit, concept, listener } => {
                let voices = match (concept, listener) {
                    (Some(concept), _) => {
                        let concept = self.word(concept)?;
                        self.check_concept(concept);
                        Voices::Concept(concept)
                    }
                    (_, Some(listener)) => Voices::Around(self.speaker(listener)?),
                    _ => Voices::All,
                };
                self.runtime.set_voice_limit(voices, *limit)?
            }
            AbandonTalk(who) => self.runtime.abandon_talk(self.speaker(who)?)?,

            CheckOff(count) => self.transcript.check_off(*count),
            ListMoments => self.list_moments(),
            Explain { rule, query } => self.explain(rule.as_deref(), query)?,

            Mount(file) => self.open_and_mount(&self.path(file))?,
            Unmount(name) => self.unmount(self.find_mount(name)?)?,
            SetRegionPlace(name, place) => {
                let place = place.as_ref().map(|it| self.word(it)).transpose()?;
                self.runtime.set_region_place(self.find_mount(name)?, place)?
            }
            Reload => self
                .reload_all()
                .then_some(())
                .ok_or(Failure::new("not everything was reloaded"))?,
            Save(file) => self.save(file)?,
            Load(file) => self.load(file)?,

            Prefix(_) | OpenBlock | CloseBlock | Include(_) => {} // They are done in `flow`.
            Wear(most) => self.wear(*most),

            Audition(name) => self.audition(name)?,
            Find(words) => self.find_lines(words),
            Unspend(name) => self.unspend(name)?,
            Reset => self.reset()?,

            SetCapacities(sizes) => self.reconfigure(|config| capacities::apply(sizes, config))?,
            Pace(pace) => self.pace = *pace,
            Seed(seed) => {
                let seed = self.settings.seed.unwrap_or(*seed);
                self.reconfigure(|config| config.seed = seed)?
            }
            Note(text) => {
                self.events.extend((self.transcript.len() > 0).then_some(Event::Caption("")));
                self.events.push(Event::Note { text: text.clone() });
            }
            Help(name) => self.help(name.as_deref())?,
            Quit => self.has_quit = true,

            Command::Event { concept, facts, by } => self.event(concept, facts, by.as_deref())?,
            OnStage(command) => self.run_on_stage(command)?,
            ListQuests => self.list_quests()?,
            ListJournal => self.list_journal()?,
            ExplainQuest(name) => self.explain_quest(name)?,
            StartDirector { team, level } => self.start_director(team, level.as_deref())?,
            Report(player, report) => self.report(player.as_deref(), *report)?,
            InSight(areas) => self.story()?.0.director_mut()?.set_in_sight(areas)?,
            ClearEnemies => self.clear_enemies()?,
            DirectorStatus => self.director_status()?,
            StopDirector => {
                let (story, runtime) = self.story()?;
                story.stop_director(runtime)?
            }
        }
        self.has_begun |= !command.is_setup();
        Ok(())
    }

    fn speaker_id(&self, label: &str) -> Result<u64> {
        Ok(self.runtime.speaker_id(self.speaker(label)?)?)
    }

    fn request(&mut self, it: &Request) -> Result<(Speaker, Word, Vec<Fact>)> {
        Ok((self.speaker(&it.speaker)?, self.word(&it.concept)?, self.facts(&it.facts)?))
    }

    fn say(&mut self, request: &Request) -> Result {
        let (speaker, concept, facts) = self.request(request)?;
        self.transcript.requested = Some(self.game.lock().moments.len());
        let raised = self.runtime.raise(&sayso::Request::new(speaker, concept).with(&facts));
        if raised.inspect_err(|_| self.transcript.requested = None)? == Outcome::Silence {
            self.check_concept(concept);
        }
        Ok(())
    }

    fn line_in_progress(&self, label: &str) -> Result<Ticket> {
        let speaker = self.speaker(label)?;
        let ticket = self.runtime.current_line(speaker)?.map(|cue| cue.ticket());
        ticket.ok_or_else(|| Failure::new(format_args!("{} is not talking", self.label(speaker))))
    }

    fn help(&mut self, name: Option<&str>) -> Result {
        let entry = |form: &grammar::Form| Event::Help { form: form.0, about: form.1 };
        let Some(name) = name else {
            for (title, forms) in grammar::SUBJECTS {
                self.events
                    .extend([Event::Caption(title)].into_iter().chain(forms.iter().map(entry)));
            }
            return Ok(());
        };
        let forms = grammar::forms_of(name);
        self.events.extend(forms.iter().copied().map(entry));
        if forms.is_empty() { Err(grammar::no_such_command(name)) } else { Ok(()) }
    }
}
