//! Checking a line's conditions: that its names are known, and that its expectations are met.

use super::Session;
use super::command::{Condition, OwnerName};
use super::transcript::{Spoken, list_listeners};
use crate::event::Chosen;
use crate::facts::{self, Pair, text_of};
use crate::why::Question;
use crate::{Failure, Result, did_you_mean, quests};
use sayso::{Key, Owner, Query, StopReason, Value};
use sayso_kernel::format::OperandKind;
use sayso_story::{Point, Status};

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result {
    if holds { Ok(()) } else { Err(Failure::Fault(otherwise())) }
}

/// Compares in any letter case. `none` stands for an empty one.
fn require_same(what: &str, wanted: &str, found: &str, none: &str) -> Result {
    let [shown, but] = [wanted, found].map(|it| if it.is_empty() { none } else { it });
    require(wanted.eq_ignore_ascii_case(found), || {
        format!("expected {what} to be {shown}, but it is {but}")
    })
}

fn describe(spoken: &Spoken) -> String {
    let Chosen { speaker, rule, line, time, .. } = &spoken.chosen;
    format!("{speaker} said {rule} ({line}) at {time}")
}

/// A word processor may have curled the quotes on one side only.
fn plain(text: &str) -> String {
    facts::plain(text).replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace("\\n", "\n")
}

impl Session {
    pub(super) fn check(&mut self, condition: &Condition) -> Result {
        use Condition::*;
        match condition {
            Speaker(label) => self.speaker(label).map(drop),
            PastSpeaker(label) => self.past_label(label).map(drop),
            NewSpeaker(label) => require(self.find_speaker(label).is_none(), || {
                format!(
                    "there is already a speaker called \"{label}\"; for two, write: speaker {label}2 as {label}"
                )
            }),
            Player(label) => {
                let speaker = self.speaker(label)?;
                let id = self.runtime.speaker_id(speaker)?;
                let is_player = self.story()?.0.director()?.players().any(|(it, _)| it == id);
                require(is_player, || format!("{} is not in the team", self.label(speaker)))
            }
            Word(name) | Concept(name) => Ok(self.word(name).map(drop)?),
            Key(..) => Ok(()),
            Fact((key, value)) => self.key(key).and_then(|_| self.value(value)).map(drop),
            Memory(owner, pair) => self
                .memory(self.owner(owner)?, pair)
                .and_then(|_| self.value(&pair.value))
                .map(drop),
            Database(name) => self.find_mount(name).map(drop),
            RuleOrLine(name) => Question::new(Some(name), 0, self.databases()).map(drop),
            Test(name) => {
                require(self.test_names().any(|it| it.eq_ignore_ascii_case(name)), || {
                    format!(
                        "no mounted rule uses a test \"{name}\"{}",
                        did_you_mean(name, self.test_names())
                    )
                })
            }
            Quest(name) => quests::find(self.story()?.0, name).map(drop),
            QuestOrPoint(path) => self.status(path).map(drop),
            DirectorRuns => Ok(self.story()?.0.director().map(drop)?),

            NextLine { speaker, names } => {
                self.check_next_line(speaker.as_deref(), names.as_deref())
            }
            Saying(_) | CutOff | Finished | HeardBy(_) => self.check_clause(condition),
            Silence => self.transcript.next_unchecked().map_or(Ok(()), |spoken| {
                Err(Failure::new(format_args!("expected silence, but {}", describe(spoken))))
            }),
            Remembers(owner, pair) => {
                let owner = self.owner(owner)?;
                let (key, index) = self.memory(owner, pair)?;
                let keyed =
                    index.map(|index| self.runtime.recall_for(owner, index, key)).transpose()?;
                let found =
                    keyed.filter(|it| !it.is_missing()).unwrap_or(self.runtime.recall(owner, key)?);
                let name =
                    pair.index.iter().fold(pair.key.clone(), |key, it| format!("{key} for {it}"));
                self.check_value(key, found, &(name, pair.value.clone()))
            }
            Sees(owner, pair) => {
                let key = self.key(&pair.0)?;
                self.check_value(key, self.seen_by(owner, key)?, pair)
            }
            Status(path, wanted) => {
                let found = self.status(path)?.name();
                require(found == *wanted, || {
                    format!("expected {path} to be {wanted}, but its status is {found}")
                })
            }
            Journal(ids) => {
                let found: Vec<_> = self.story()?.0.journal().map(|entry| entry.name).collect();
                require_same("the journal", &ids.join(" "), &found.join(" "), "empty")
            }
            Phase(wanted) => {
                require_same("the phase", wanted, self.story()?.0.director()?.phase().name(), "")
            }
        }
    }

    fn check_next_line(&self, speaker: Option<&str>, names: Option<&str>) -> Result {
        let speaker = speaker.map(|label| self.past_label(label)).transpose()?;
        let next = self.transcript.next_unchecked();
        let fits = |Spoken { chosen, .. }: &Spoken| {
            let is_named = |name: &str| {
                let name = facts::plain(name);
                [&chosen.rule, &chosen.line]
                    .iter()
                    .any(|it| facts::plain(it).eq_ignore_ascii_case(&name))
            };
            speaker.is_none_or(|speaker| speaker.eq_ignore_ascii_case(&chosen.speaker))
                && names.is_none_or(|names| is_named(names) || names.split('|').any(is_named))
        };
        require(next.is_some_and(fits), || {
            let found = next.map(describe).unwrap_or(String::from(match self.runtime.is_idle() {
                true => "nothing more was said",
                false => {
                    "nothing more was said yet: the talk is not over, so put \"wait\" before this"
                }
            }));
            let hint = names.and_then(|names| self.hint_for(names)).unwrap_or_default();
            let what = names.map_or("speak".into(), |names| format!("say {names}"));
            format!("expected {} to {what}, but {found}{hint}", speaker.unwrap_or("someone"))
        })
    }

    fn hint_for(&self, names: &str) -> Option<String> {
        let rules = || self.runtime.rules().map(|rule| rule.name());
        let known = || rules().chain(self.runtime.lines().map(|line| line.name()));
        let name =
            names.split('|').find(|name| !known().any(|it| it.eq_ignore_ascii_case(name)))?;
        Some(format!("; no rule or line is called \"{name}\"{}", did_you_mean(name, known())))
    }

    /// Checks something more of the line that [`Condition::NextLine`] found.
    fn check_clause(&self, clause: &Condition) -> Result {
        let Some(spoken) = self.transcript.next_unchecked() else {
            return self.check_next_line(None, None);
        };
        let ending = match spoken.stop {
            None => "it is still being said; put \"wait\" before this",
            Some(StopReason::Ended) => "it was finished",
            Some(_) => "it was cut off",
        };
        let (is_met, found) = match clause {
            Condition::Saying(wanted) => {
                let text = &spoken.chosen.text;
                (plain(wanted) == plain(text), format!("its text is \"{text}\""))
            }
            Condition::HeardBy(listed) => {
                let heard_by = list_listeners(&spoken.listeners, |_| true);
                (self.listeners_fit(spoken, listed)?, format!("it was heard by {heard_by}"))
            }
            Condition::Finished => (spoken.stop == Some(StopReason::Ended), ending.into()),
            _ => (spoken.stop.is_some_and(|reason| reason != StopReason::Ended), ending.into()),
        };
        require(is_met, || format!("{}, but {found}", describe(spoken)))
    }

    /// Whether those listed heard it, and nobody else.
    fn listeners_fit(&self, spoken: &Spoken, listed: &[(String, Option<String>)]) -> Result<bool> {
        let mut unlisted = spoken.listeners.clone();
        for (label, name) in listed {
            let (label, name) = (self.past_label(label)?, name.as_deref().map(plain));
            let position = unlisted.iter().position(|it| {
                it.speaker.eq_ignore_ascii_case(label)
                    && name
                        .as_ref()
                        .is_none_or(|name| name.eq_ignore_ascii_case(&plain(&it.knows_as)))
            });
            let Some(position) = position else { return Ok(false) };
            unlisted.swap_remove(position);
        }
        Ok(unlisted.is_empty())
    }

    fn seen_by(&self, owner: &OwnerName, key: Key) -> Result<Value> {
        let runtime = &self.runtime;
        Ok(match self.owner(owner)? {
            Owner::Speaker(it) => runtime.bare_moment(&Query::new(&[]).speaker(it))?.fact(key),
            Owner::World => runtime.bare_moment(&Query::new(&[]))?.fact(key),
            region => {
                let fact = runtime.facts(region)?.iter().find(|fact| fact.key == key);
                fact.map_or(Value::MISSING, |fact| fact.value)
            }
        })
    }

    fn check_value(&mut self, key: Key, found: Value, (name, typed): &Pair) -> Result {
        let wanted = self.value(typed)?;
        let [mut found, wanted] = [found, wanted].map(|value| text_of(&self.runtime, value));
        if found.is_empty() && !wanted.is_empty() {
            found = self.default_of(key).unwrap_or_default();
        }
        require_same(name, &wanted, &found, "missing")
    }

    /// The default that a mounted `memory` statement gives `key`.
    fn default_of(&self, key: Key) -> Option<String> {
        self.runtime.mounts().find_map(|(_, database)| {
            let tables = database.tables();
            let mut records = tables.names.keys.iter();
            let record =
                records.find(|it| self.runtime.find_key(tables.text.get(it.name)) == Some(key))?;
            match record.default.kind {
                OperandKind::NUMBER => Some(f32::from_bits(record.default.a).to_string()),
                OperandKind::WORD => Some(tables.word_name(record.default.a).into()),
                _ => None,
            }
        })
    }

    /// Of `QUEST` or `QUEST.POINT`.
    fn status(&mut self, path: &str) -> Result<Status> {
        let (quest, point) = path.split_once('.').unzip();
        let quest = quests::find(self.story()?.0, quest.unwrap_or(path))?;
        let Some(name) = point else { return Ok(quest.status()) };
        quest.point(name).map(Point::status).ok_or_else(|| {
            let hint = did_you_mean(name, quest.points().map(Point::name));
            Failure::new(format_args!("the quest has no point called \"{name}\"{hint}"))
        })
    }
}
