//! Speakers, and who hears whom.

use crate::play::{Session, names::id_of};
use crate::{Event, Failure, Result, did_you_mean, facts::Pair};
use sayso::Speaker;

impl Session {
    pub(super) fn add_speaker(&mut self, label: &str, name: &str, facts: &[Pair]) -> Result {
        let (name, facts) = (self.word(name)?, self.facts(facts)?);
        let speaker = self.runtime.add_speaker(id_of(label), name)?;
        self.labels.insert(id_of(label), label.into());
        let set = self.runtime.set_facts(speaker, &facts);
        Ok(set.inspect_err(|_| _ = self.runtime.remove_speaker(speaker))?)
    }

    pub(super) fn list_speakers(&mut self) -> Result {
        let runtime = &self.runtime;
        for &speaker in runtime.speakers() {
            let hears = |&&other: &&Speaker| runtime.hears(speaker, other) == Ok(true);
            let conversations = runtime.conversations_of(speaker)?;
            self.events.push(Event::Speaker {
                speaker: self.label(speaker).into(),
                name: self.word_name(speaker.name()).into(),
                parked: runtime.is_parked(speaker)?,
                conversations: conversations.map(|(_, name)| self.word_name(name).into()).collect(),
                heard_by: runtime
                    .speakers()
                    .iter()
                    .filter(hears)
                    .map(|&it| self.label(it).into())
                    .collect(),
            });
        }
        Ok(())
    }

    pub(super) fn set_earshot(&mut self, one: &str, other: &str, hears: Option<bool>) -> Result {
        let (one, other) = (self.speaker(one)?, self.speaker(other)?);
        let earshot = &mut self.game.lock().earshot;
        for pair in [(one, other), (other, one)] {
            match hears {
                Some(hears) => earshot.insert(pair, hears),
                None => earshot.remove(&pair),
            };
        }
        Ok(())
    }

    pub(super) fn set_known_as(&mut self, speaker: &str, name: &str, to: &[String]) -> Result {
        let (whom, strangers) = (self.speaker(speaker)?, to.is_empty().then_some(None));
        let mut listeners = self.speakers(to)?.into_iter().map(Some).chain(strangers);
        Ok(listeners.try_for_each(|to| self.runtime.set_known_as(whom, to, name))?)
    }

    pub(super) fn end_conversation(&mut self, name: &str, member: Option<&str>) -> Result {
        let members = match member {
            Some(label) => vec![self.speaker(label)?],
            None => self.runtime.speakers().to_vec(),
        };
        let of = |&member| self.runtime.conversations_of(member).into_iter().flatten();
        let open: Vec<_> =
            members.iter().flat_map(of).map(|(it, name)| (it, self.word_name(name))).collect();
        let named = open.iter().filter(|(_, known)| known.eq_ignore_ascii_case(name));
        let Some(latest) = named.map(|&(it, _)| it).max_by_key(|it| it.to_bits()) else {
            let hint = did_you_mean(name, open.iter().map(|&(_, name)| name));
            return Err(Failure::new(format_args!("no conversation \"{name}\" is going on{hint}")));
        };
        Ok(self.runtime.end_conversation(latest)?)
    }
}
