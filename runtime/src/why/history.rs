//! Answering from a log, by replaying it.

use super::{Heard, LineHistory, Why, lookup};
use crate::cues::{Cue, CueKind, StopReason};
use crate::notice::{Notice, UnsaidReason};
use crate::request::{Outcome, Query};
use crate::state::{Audibility, Host, Moment};
use crate::{clock::Time, error::Error, replay::Replay, runtime::Runtime};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{boxed::Box, string::String, vec::Vec};
use sayso_kernel::Database;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

/// A host that hands each traced query to a closure, with the count of those made in earnest.
struct Observer<F>(Mutex<(usize, F)>, Arc<Losses>);

/// A notice that something will not be said.
struct Loss {
    text: String,
    /// The line of a beat that had no speaker.
    voiceless: Option<String>,
}

/// By concept in lower case, the last loss since it was last raised.
#[derive(Default)]
struct Losses(Mutex<BTreeMap<String, Loss>>);

impl Losses {
    fn all(&self) -> MutexGuard<'_, BTreeMap<String, Loss>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, concept: &str) -> Option<Loss> {
        self.all().remove(&concept.to_ascii_lowercase())
    }

    /// Forgets a loss when its concept comes up again, even if nobody is there to answer.
    fn outdate(&self, moment: &Moment<'_>) {
        if let Some(concept) = moment.concept().and_then(|word| moment.word_name(word)) {
            self.take(concept);
        }
    }
}

impl<F: FnMut(&Moment<'_>, Option<(usize, Outcome)>) + Send> Host for Observer<F> {
    fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
        let (count, look) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        self.1.outdate(moment);
        look(moment, Some((*count, outcome)));
    }

    fn notice(&self, notice: &Notice<'_>) {
        let (concept, voiceless) = match *notice {
            Notice::Unsaid { concept, reason: UnsaidReason::NoVoice(line), .. } => {
                (concept, Some(line.into()))
            }
            // The query that was traced just before shows these.
            Notice::Unsaid { reason: UnsaidReason::Busy | UnsaidReason::GivesWay(_), .. } => return,
            Notice::Unsaid { concept, .. } | Notice::Lapsed(concept) => (concept, None),
            Notice::KeepsPlace(concept) => (concept, None),
            _ => return,
        };
        let text = match notice {
            // It may have gone on since, with no query.
            Notice::KeepsPlace(_) => alloc::format!(
                "the talk had to wait at \"{concept}\", until the criteria of its first rule held and there was quiet"
            ),
            _ => alloc::format!("{notice}"),
        };
        let loss = Loss { text, voiceless };
        self.1.all().insert(concept.to_ascii_lowercase(), loss);
    }

    fn trace_respondent(&self, moment: &Moment<'_>) {
        self.1.outdate(moment);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).1(moment, None);
    }
}

impl Replay<'_> {
    /// Sends on what `look` makes of each query. One that is made in earnest comes with its number,
    /// from 1, and its outcome. The others show a followup to each speaker whom it may pass over.
    #[doc(hidden)]
    pub fn observe<T: Send + 'static>(
        &mut self,
        look: impl FnMut(&Moment<'_>, Option<(usize, Outcome)>) -> Option<T> + Send + 'static,
    ) -> mpsc::Receiver<T> {
        self.observe_with(Arc::default(), look)
    }

    fn observe_with<T: Send + 'static>(
        &mut self,
        losses: Arc<Losses>,
        mut look: impl FnMut(&Moment<'_>, Option<(usize, Outcome)>) -> Option<T> + Send + 'static,
    ) -> mpsc::Receiver<T> {
        let (sender, seen) = mpsc::channel();
        let send =
            move |moment: &Moment<'_>, made| _ = look(moment, made).map(|it| sender.send(it));
        self.trace(Box::new(Observer(Mutex::new((0, send)), losses)));
        seen
    }
}

/// The lines that have started, in order, and the position of each by its ticket.
#[derive(Default)]
struct HeardLines(Vec<Heard>, BTreeMap<u64, usize>);

impl HeardLines {
    fn add(&mut self, cue: Cue<'_>) {
        let (Self(lines, positions), ticket) = (self, cue.ticket().to_bits());
        if cue.kind() == CueKind::Started {
            positions.insert(ticket, lines.len());
            lines.push(Heard {
                time: cue.time(),
                line: cue.line().map_or("", |line| line.name()).into(),
                was_cut_off: false,
                rule: cue.rule().map_or("", |rule| rule.name()).into(),
                rule_id: cue.rule_id(),
                line_id: cue.line_id(),
            });
        } else if let (CueKind::Stopped(reason), Some(&at)) = (cue.kind(), positions.get(&ticket)) {
            lines[at].was_cut_off = reason != StopReason::Ended;
        }
    }

    /// The last line since `raised` that was cut off before it could raise one of `concepts`.
    fn cut_off(
        &self,
        runtime: &Runtime,
        concepts: &BTreeSet<String>,
        raised: Option<Time>,
    ) -> Option<(Heard, String)> {
        let since = self.0.iter().rev().take_while(|line| Some(line.time) > raised);
        since.filter(|line| line.was_cut_off).find_map(|line| {
            let followups = lookup::followups_of(runtime, line.rule_id, line.line_id);
            let lost =
                followups.iter().find(|it| concepts.contains(&it.concept.to_ascii_lowercase()));
            Some((line.clone(), lost?.concept.into()))
        })
    }

    fn history(&self, line: &str, rule: &str, raised: Option<Time>) -> LineHistory {
        let last = self.0.iter().rfind(|it| it.line.eq_ignore_ascii_case(line));
        let (last_heard, was_cut_off) =
            (last.map(|it| it.time), last.is_some_and(|it| it.was_cut_off));
        let is_instead = |it: &&Heard| {
            last_heard < raised && Some(it.time) >= raised && it.rule.eq_ignore_ascii_case(rule)
        };
        let instead = self.0.iter().filter(is_instead).cloned().collect();
        LineHistory { line: line.into(), last_heard, was_cut_off, instead }
    }
}

impl Why {
    /// How the rule or line `name` fared when its concept was last raised in `log`, and what has
    /// stood in its way since. `None` if `databases` have no such rule or line.
    pub fn of_log(log: &[u8], databases: &[Database], name: &str) -> Result<Option<Self>, Error> {
        let rule = match lookup::rules_meant(name, databases)[..] {
            [] => return Ok(None),
            [rule, ref others @ ..] if others.iter().all(|other| *other == rule) => rule,
            _ => return Err(Error::Invalid("several rules have this line; ask about one of them")),
        };
        let (mut replay, mut heard) = (Replay::open(log, databases.into())?, HeardLines::default());
        let (losses, mut loads, mut since) = (Arc::<Losses>::default(), 0, None);
        let queries = replay
            .observe_with(losses.clone(), |moment, _| Some((moment.concept(), moment.followup())));
        // Scoring every rule is slow, so this pass only finds where each concept's last raise begins.
        let (mut starts, mut previous, mut count) = (BTreeMap::new(), None, 0);
        while replay.step_with(&mut |cue| heard.add(cue))?.is_some() {
            for query @ (concept, followup) in queries.try_iter() {
                if previous.replace(query) != Some(query) || followup.is_none() {
                    starts.insert(concept.map(|word| word.0), count);
                }
                count += 1;
            }
            // A load undoes all that went before it.
            if replay.loads > loads {
                loads = replay.loads;
                since = Some(replay.runtime().now()).filter(|&time| time > 0 || loads > 1);
                (heard, previous) = (HeardLines::default(), None);
                starts.clear();
                losses.all().clear();
            }
        }
        let runtime = replay.runtime();
        let mut why =
            match Self::of_last_raise(Replay::open(log, databases.into())?, starts, rule, name)? {
                Some(why) => why,
                None => Self::of_never_raised(runtime, databases, rule)?,
            };
        let raised = why.asked.as_ref().map(|asked| asked.time);
        let concepts = lookup::concepts(rule, databases);
        (why.since, why.cut_off) = (since, heard.cut_off(runtime, &concepts, raised));
        let loss = match &why.asked {
            Some(asked) => losses.take(&asked.concept),
            None => concepts.iter().find_map(|concept| losses.take(concept)),
        };
        match loss {
            Some(Loss { voiceless: Some(line), .. })
                if lookup::has_line(rule, &line, databases) =>
            {
                let speaker = lookup::speaker_of(&line, databases).map(String::from);
                why.no_voice = Some((line, speaker));
            }
            // It would only repeat what `cut_off` says.
            Some(Loss { text, voiceless: None }) if why.cut_off.is_none() => why.loss = Some(text),
            _ => {}
        }
        // A spreadsheet's rule may have the name of its first line.
        let is_line = runtime.lines().any(|line| line.name().eq_ignore_ascii_case(name));
        why.line = is_line.then(|| heard.history(name, rule, raised));
        why.odds = lookup::odds_of(name, databases).filter(|&odds| odds < 100);
        Ok(Some(why))
    }

    /// `starts` has the position, among all traced queries, of each concept's last raise.
    fn of_last_raise(
        mut replay: Replay<'_>,
        mut starts: BTreeMap<Option<u32>, usize>,
        rule: &str,
        line: &str,
    ) -> Result<Option<Self>, Error> {
        let (rule, line, mut positions) = (String::from(rule), String::from(line), 0..);
        let answers = replay.observe(move |moment, _| {
            let concept = moment.concept().map(|word| word.0);
            let is_last = positions.next()? >= *starts.get(&concept)?;
            let why = is_last.then(|| Self::of_line(moment, &rule, Some(&line)))?;
            if !why.concerns_concept() {
                starts.remove(&concept);
                return None;
            }
            Some(why)
        });
        while replay.step()?.is_some() {}
        Ok(Self::one_for_each_followup(&Vec::from_iter(answers.try_iter())).last())
    }

    fn of_never_raised(
        runtime: &Runtime,
        databases: &[Database],
        rule: &str,
    ) -> Result<Self, Error> {
        let reports = runtime.bare_moment(&Query::new(&[]))?.explain_rule(rule);
        let criteria = reports.into_iter().flat_map(|report| report.criteria);
        let absent = |name: &str| Some((name.into(), absence(runtime, name)?));
        Ok(Self {
            rule: rule.into(),
            never_raised: Some(
                criteria.filter(|it| it.tests("concept")).map(|it| it.test).collect(),
            ),
            unasked: lookup::speakers_asked_for(rule, databases)
                .into_iter()
                .filter_map(absent)
                .collect(),
            ..Self::default()
        })
    }
}

/// Why no speaker called `name` can be asked, if none can.
fn absence(runtime: &Runtime, name: &str) -> Option<Audibility> {
    let word = runtime.find_word(name);
    let mut namesakes = runtime.speakers().iter().filter(|it| Some(it.name()) == word).peekable();
    let absence = if namesakes.peek().is_none() { Audibility::Absent } else { Audibility::Parked };
    namesakes.all(|&it| runtime.is_parked(it) == Ok(true)).then_some(absence)
}

/// A remark for each followup of the line in `cue` whose speaker is not there.
pub fn unasked_followups(runtime: &Runtime, cue: Cue<'_>) -> Vec<String> {
    let remark = |lookup::Followup { concept, speaker }| {
        let (speaker, absence) = (speaker?, absence(runtime, speaker?)?);
        Some(alloc::format!("{concept} will not be asked of {speaker}, who is {absence}"))
    };
    let followups = lookup::followups_of(runtime, cue.rule_id(), cue.line_id());
    followups.into_iter().filter_map(remark).collect()
}
