//! Judges a game by its outcomes, traces, notices and cues alone.

use super::game::{Call, Cue, Forecast, Game, News, Query, Step};
use super::script::{CAST, Line, PATIENCE, Role, Script};
use sayso::{CueKind, Outcome, Owner, StopReason, Ticket, Time};
use std::collections::{BTreeMap, HashMap, HashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    /// Nothing is cut off or dropped by something of lower priority.
    PriorityHolds,
    /// A waiting request is served before any of lower priority starts.
    WaitersGoFirst,
    /// Every line that goes unsaid has a notice with the true reason.
    LossesAreReported,
    FailureChangesNothing,
    /// A preview, an explanation and the raise agree.
    ForecastsAgree,
    SavesChangeNothing,
}

/// Words from each kind of notice that the games must come to.
const NOTICES: [&str; 17] = [
    "lapsed",
    "someone is talking",
    "has a higher priority",
    "nothing answers",
    "no longer holds",
    "was cut off",
    "after its point",
    "began another line",
    "removed or parked",
    "out of reach",
    "nobody is there",
    "abandoned",
    "could not be played",
    "no longer mounted",
    "could not write",
    "steps aside",
    "is used up",
];

/// All that the games must come to, lest a promise be kept only because it was never tried.
pub fn sights() -> impl Iterator<Item = &'static str> {
    let events = ["a cut", "a beat meets a bark", "a bark meets a waiter", "a stall", "a failure"];
    NOTICES.into_iter().chain(events)
}

/// A request of the game's that had a line, and waits.
struct Waiter {
    tag: usize,
    speaker: usize,
    voice: usize,
    priority: i32,
    until: Time,
}

/// The game as it is just before a call.
#[derive(Default)]
struct View {
    parked: [bool; CAST.len()],
    busy: [bool; CAST.len()],
    /// Whether the second is the first, or hears it.
    near: [[bool; CAST.len()]; CAST.len()],
    is_idle: bool,
    /// The world's facts. Rules ask only that they be missing.
    set_keys: Vec<String>,
}

/// What has happened since all was last quiet.
#[derive(Default)]
struct Books {
    /// For each concept: requests put off and beats begun, less those since made or reported.
    owed: HashMap<usize, i32>,
    /// For each concept: the earliest that anything on it could lapse.
    may_lapse: HashMap<usize, Time>,
    has_unmounted: bool,
    has_lost_a_speaker: bool,
    has_had_a_guard: bool,
}

pub struct Referee<'a> {
    script: &'a Script,
    view: View,
    books: Books,
    waiters: Vec<Waiter>,
    /// Each speaker's latest line, with its ticket until it stops.
    latest: [Option<(&'a Line, Option<Ticket>)>; CAST.len()],
    /// The lines that have been given a ticket or a cue, and not yet stopped.
    open: HashSet<Ticket>,
    cued: HashSet<Ticket>,
    /// Lines that were cut off by whichever is chosen next.
    victims: Vec<&'a Line>,
    /// The lines that the game was told it would get.
    promised: HashMap<Ticket, u64>,
    /// Lines chosen while someone waited, with each such priority and the voices that it heard.
    suspects: HashMap<Ticket, Vec<(i32, [bool; CAST.len()])>>,
    /// Beats' next lines that only a bark stood in the way of, and when they were due.
    due: Vec<(&'a Line, Time)>,
    /// The concepts that a notice has excused, until their lines are over; and the lines chosen.
    excused: HashSet<usize>,
    chosen: Vec<(&'a Line, Time)>,
    /// The `once` beats that have been heard to their end.
    spent: HashSet<usize>,
    is_behind: bool,
    has_region: bool,
    faults: BTreeMap<Promise, String>,
    seen: BTreeMap<&'static str, usize>,
    now: Time,
}

impl<'a> Referee<'a> {
    pub fn new(script: &'a Script) -> Self {
        Self {
            script,
            view: View::default(),
            books: Books::default(),
            waiters: Vec::new(),
            latest: [None; CAST.len()],
            open: HashSet::new(),
            cued: HashSet::new(),
            victims: Vec::new(),
            promised: HashMap::new(),
            suspects: HashMap::new(),
            due: Vec::new(),
            excused: HashSet::new(),
            chosen: Vec::new(),
            spent: HashSet::new(),
            is_behind: false,
            has_region: true,
            faults: BTreeMap::new(),
            seen: BTreeMap::new(),
            now: 0,
        }
    }

    /// The first fault against each promise, and how often each sight was seen.
    pub fn verdict(self) -> (BTreeMap<Promise, String>, BTreeMap<&'static str, usize>) {
        (self.faults, self.seen)
    }

    pub fn expect(&mut self, promise: Promise, is_kept: bool, fault: impl FnOnce() -> String) {
        if !is_kept {
            self.faults
                .entry(promise)
                .or_insert_with(|| format!("by {} µs, {}", self.now, fault()));
        }
    }

    /// Whether the game and its twin have gone different ways.
    pub fn has_parted(&self) -> bool {
        self.faults.contains_key(&Promise::SavesChangeNothing)
    }

    fn see(&mut self, sight: &'static str) {
        *self.seen.entry(sight).or_default() += 1;
    }

    fn owe(&mut self, concept: usize, count: i32) {
        *self.books.owed.entry(concept).or_default() += count;
    }

    pub fn look_around(&mut self, game: &Game<'_>) {
        let (cast, runtime) = ([0, 1, 2, 3].map(|speaker| game.speaker(speaker)), &game.runtime);
        self.view = View {
            parked: cast.map(|it| runtime.is_parked(it).unwrap()),
            busy: cast.map(|it| runtime.is_busy(it).unwrap()),
            near: cast.map(|from| cast.map(|to| from == to || runtime.hears(from, to).unwrap())),
            is_idle: runtime.is_idle(),
            set_keys: (runtime.facts(Owner::World).unwrap().iter())
                .map(|fact| runtime.key_name(fact.key).unwrap().into())
                .collect(),
        };
    }

    pub fn judge(&mut self, call: &Call, forecast: Option<Forecast>, step: &Step) {
        self.now = step.now;
        match *call {
            Call::Park(speaker, true) | Call::Recast(speaker) => {
                self.waiters.retain(|it| it.speaker != speaker && it.voice != speaker);
                self.books.has_lost_a_speaker = true;
                // If this speaker's line has just ended, its beat is interrupted after all.
                self.due.clear();
            }
            Call::Stimulate { concept, .. } if step.result.is_ok() => self.owe(concept, 1),
            Call::ToggleRegion => {
                (self.has_region, self.books.has_unmounted) = (!self.has_region, true);
            }
            Call::Advance(_) => self.is_behind = step.is_stalled(),
            _ => {}
        }
        match (call, &step.result) {
            (Call::Advance(_), _) if self.is_behind => self.see("a stall"),
            (Call::Advance(_), _) | (_, Ok(_)) => {}
            _ => self.see("a failure"),
        }
        for (at, news) in step.news.iter().enumerate() {
            match news {
                News::Query(query) => self.judge_query(call, query, step.news.get(at + 1)),
                News::Notice(text) => self.judge_notice(call, text, step, at),
            }
        }
        if let Some(forecast) = forecast {
            self.judge_request(call, &forecast, step);
        }
        step.cues.iter().for_each(|cue| self.judge_cue(cue));
        if *call == Call::Poll && !self.is_behind {
            self.judge_beats();
        }
    }

    fn judge_request(&mut self, call: &Call, forecast: &Forecast, step: &Step) {
        let (Call::Raise { speaker, tag, .. }, Forecast { preview, in_batch, explanation }) =
            (*call, forecast)
        else {
            return;
        };
        let line = preview.map(|choice| &self.script.lines[&choice.line_id]);
        let is_free = preview.is_some_and(|choice| choice.is_free_to_speak);
        let hindrance = explanation.winner().and_then(|winner| winner.hindrance.as_ref());
        let hindrance = hindrance.map_or(String::new(), ToString::to_string);
        let agrees = match &step.result {
            Ok(Some(Outcome::Spoken(_))) => is_free && hindrance.is_empty(),
            Ok(Some(Outcome::Dropped)) => !is_free && hindrance.starts_with("is dropped"),
            Ok(Some(Outcome::Waiting)) => {
                line.is_none() || !is_free && hindrance.starts_with("has to wait")
            }
            Ok(_) => line.is_none(),
            Err(error) => line.is_none() || !is_free && hindrance.ends_with(&error.to_string()),
        };
        let is_same_line = line.map(|it| &it.name) == explanation.line.as_ref().map(|it| &it.name);
        self.expect(Promise::ForecastsAgree, agrees && is_same_line && preview == in_batch, || {
            format!("{call:?} gave {:?}, after {preview:?} and\n{explanation}", step.result)
        });

        let (Some(line), Some(choice), Ok(Some(outcome))) = (line, preview, &step.result) else {
            return;
        };
        let (voice, priority) = (line.voice.unwrap_or(speaker), self.script.priority(line));
        match *outcome {
            Outcome::Spoken(ticket) => _ = self.promised.insert(ticket, choice.line_id),
            Outcome::Waiting => {
                self.waiters.push(Waiter {
                    tag,
                    speaker,
                    voice,
                    priority,
                    until: step.now + PATIENCE,
                });
            }
            // With cues unpolled, the referee does not know who is saying what.
            _ if self.open.iter().any(|ticket| !self.cued.contains(ticket)) => {}
            _ => self.judge_drop(line, voice, &hindrance),
        }
    }

    fn judge_drop(&mut self, line: &Line, voice: usize, hindrance: &str) {
        let (script, View { busy, near, is_idle, .. }) = (self.script, &self.view);
        let concept = &script.concepts[line.concept];
        let talkers = (0..CAST.len()).filter(|&other| busy[other] && near[other][voice]);
        let mut in_the_way = talkers.filter_map(|other| self.latest[other]);
        let urgent = hindrance.split("waiting to say ").nth(1).and_then(|it| it.split(',').next());
        let urgent = urgent.map(|name| script.concepts[script.concept(name)].priority);
        let has_cause = in_the_way.any(|(other, _)| {
            concept.drops_when_busy || other.is_guarded || script.priority(other) > concept.priority
        }) || urgent > Some(concept.priority)
            || self.books.has_had_a_guard && !is_idle && hindrance.contains("uninterruptible");
        self.expect(Promise::PriorityHolds, has_cause, || format!("{} {hindrance}", line.name));
    }

    fn judge_query(&mut self, call: &Call, query: &Query, next: Option<&News>) {
        let concept = self.script.concept(&query.concept);
        let is_the_games = matches!(call, Call::Raise { .. });
        let reasons: &[&str] = match query.outcome {
            Outcome::Dropped => &["someone is talking", "has a higher priority"],
            Outcome::Silence => &["nothing answers", "is used up"],
            _ => &[],
        };
        let loss = format!("{} leaves \"{}\" unsaid", CAST[query.speaker], query.concept);
        let is_reported = matches!(next, Some(News::Notice(text))
            if text.contains(&loss) && reasons.iter().any(|it| text.contains(it)));
        self.waiters.retain(|waiter| query.time < waiter.until || Some(waiter.tag) == query.tag);
        let waiter = self.waiters.iter().position(|waiter| Some(waiter.tag) == query.tag);
        let has_waited =
            waiter.map(|at| self.waiters.remove(at).until).is_some_and(|it| query.time <= it);

        let is_loss = match query.outcome {
            Outcome::Dropped => !is_the_games,
            Outcome::Silence => has_waited,
            _ => false,
        };
        self.expect(Promise::LossesAreReported, is_reported || !is_loss, || {
            format!("{query:?} has no notice")
        });
        // After a request that never had a line, such a notice is a beat's on the same concept.
        let is_reported = is_reported
            && !(query.outcome == Outcome::Silence
                && waiter.is_none()
                && self.script.concepts[concept].has_beat);
        self.owe(concept, -i32::from(!is_the_games && !is_loss && !is_reported));
        if query.outcome == Outcome::Waiting {
            self.owe(concept, 1);
            // A followup that is held shares the limit of the request that it gives way to.
            let earliest = query.time + if is_the_games { PATIENCE } else { 0 };
            self.note_may_lapse(concept, earliest);
        }
        let priority = self.script.concepts[concept].priority;
        if self.waiters.iter().any(|waiter| waiter.priority > priority) {
            self.see("a bark meets a waiter");
        }
        if let Outcome::Spoken(ticket) = query.outcome {
            let heard = |it: &Waiter| (it.priority, self.view.near.map(|near| near[it.voice]));
            self.suspects.insert(ticket, self.waiters.iter().map(heard).collect());
            self.open.insert(ticket);
        }
    }

    fn note_may_lapse(&mut self, concept: usize, time: Time) {
        let earliest = self.books.may_lapse.entry(concept).or_insert(time);
        *earliest = time.min(*earliest);
    }

    fn judge_notice(&mut self, call: &Call, text: &str, step: &Step, at: usize) {
        let Some(kind) = NOTICES.into_iter().find(|words| text.contains(words)) else {
            return self
                .expect(Promise::LossesAreReported, false, || format!("no cause for: {text}"));
        };
        self.see(kind);
        if matches!(kind, "could not write" | "steps aside") {
            return;
        }
        let concept = self.script.concept(text.split('"').nth(1).unwrap());
        let outcome = match at.checked_sub(1).map(|before| &step.news[before]) {
            Some(News::Query(query)) => Some(query.outcome),
            _ => None,
        };
        let (Books { may_lapse, has_unmounted, has_lost_a_speaker, .. }, view) =
            (&self.books, &self.view);
        let has_beat = self.script.concepts[concept].has_beat;
        let is_true = match kind {
            "lapsed" => may_lapse.get(&concept).is_some_and(|&time| time <= step.now),
            "someone is talking" | "has a higher priority" => outcome == Some(Outcome::Dropped),
            "nothing answers" => outcome == Some(Outcome::Silence) || has_beat,
            "no longer holds" => {
                has_beat && view.set_keys.iter().any(|key| text.contains(&format!("on \"{key}\"")))
            }
            "removed or parked" => *has_lost_a_speaker,
            "out of reach" => view.near.iter().flatten().any(|near| !near),
            "nobody is there" => view.parked.contains(&true),
            "after its point" => has_beat,
            "abandoned" => matches!(call, Call::Abandon(_)),
            "could not be played" => matches!(call, Call::Fail(_)),
            "no longer mounted" => *has_unmounted,
            "is used up" => {
                matches!(call, Call::End(_)) || step.result.is_err() || text.contains("leaves")
            }
            _ => !view.is_idle,
        };
        // An update's own cues are polled only after it, and may hold a beat that has lapsed since.
        let is_unjudged = kind == "lapsed" && has_beat && !self.open.is_subset(&self.cued);
        self.expect(Promise::LossesAreReported, is_true || is_unjudged, || {
            format!("{call:?} wrongly said: {text}")
        });
        self.owe(concept, -1);
        if kind != "after its point" {
            self.excused.insert(concept);
        }
    }

    fn judge_cue(&mut self, cue: &Cue) {
        let (script, line) = (self.script, &self.script.lines[&cue.line]);
        if self.cued.insert(cue.ticket) {
            self.judge_choice(cue, line);
        }
        let is_blank_start = cue.kind == CueKind::Started && cue.is_blank;
        self.expect(Promise::LossesAreReported, !is_blank_start, || {
            format!("{} starts blank", line.name)
        });
        let CueKind::Stopped(reason) = cue.kind else { return };
        let was_open = self.open.remove(&cue.ticket);
        self.expect(Promise::LossesAreReported, was_open, || format!("{} stops twice", line.name));
        if self.latest[cue.speaker].is_some_and(|(_, ticket)| ticket == Some(cue.ticket)) {
            self.latest[cue.speaker] = Some((line, None));
        }
        match (reason, line.in_beat) {
            (StopReason::Interrupted | StopReason::Replaced, _) => self.victims.push(line),
            (StopReason::Ended, Some((_, Some(next)))) if !line.has_delay => {
                let next = &script.lines[&next];
                if let Some((bark, Some(_))) = next.voice.and_then(|voice| self.latest[voice])
                    && script.priority(bark) < script.priority(next)
                    && !bark.is_guarded
                {
                    self.see("a beat meets a bark");
                    self.due.push((next, cue.time));
                }
            }
            (StopReason::Ended, Some((_, None))) if line.is_once && !self.books.has_unmounted => {
                self.spent.insert(line.concept);
            }
            _ => {}
        }
    }

    /// `cue` is the first of its line.
    fn judge_choice(&mut self, cue: &Cue, line: &'a Line) {
        let (script, priority) = (self.script, self.script.priority(line));
        self.open.insert(cue.ticket);
        self.latest[cue.speaker] = Some((line, Some(cue.ticket)));
        self.chosen.push((line, cue.time));
        self.books.has_had_a_guard |= line.is_guarded;
        for victim in std::mem::take(&mut self.victims) {
            self.see("a cut");
            // A line that never starts has its first cue out of turn.
            let may_cut = script.priority(victim) <= priority && !victim.is_guarded;
            self.expect(Promise::PriorityHolds, may_cut || self.books.has_unmounted, || {
                format!("{} cuts off {}", line.name, victim.name)
            });
        }
        let waiters = self.suspects.remove(&cue.ticket).unwrap_or_default();
        let jumps =
            waiters.iter().any(|&(urgency, hears)| urgency > priority && hears[cue.speaker]);
        let is_exempt = script.concepts[line.concept].role == Role::Amen;
        self.expect(Promise::WaitersGoFirst, !jumps || is_exempt, || {
            format!("{} starts first", line.name)
        });
        let promised = self.promised.remove(&cue.ticket);
        self.expect(Promise::ForecastsAgree, promised.is_none_or(|it| it == cue.line), || {
            format!("{} was not the line previewed", line.name)
        });

        if let Some((whom, concept)) = line.then {
            self.owe(concept, i32::from(whom.is_none_or(|whom| !self.view.parked[whom])));
        }
        if let Some((number, next)) = line.in_beat {
            self.owe(line.concept, i32::from(number == 0) - i32::from(next.is_none()));
            self.note_may_lapse(line.concept, cue.time + PATIENCE);
            let is_repeat = number == 0 && self.spent.contains(&line.concept);
            self.expect(Promise::FailureChangesNothing, !is_repeat, || {
                format!("{} is not spent", line.name)
            });
        }
    }

    /// A beat's line that was due has been chosen, unless a match for it came first or it was excused.
    fn judge_beats(&mut self) {
        let (script, now) = (self.script, self.now);
        // A line that the game has just ended is followed up by the next update.
        let due = Vec::from_iter(self.due.extract_if(.., |&mut (_, time)| time < now));
        for (next, time) in due {
            let is_match = |&(line, at): &(&Line, Time)| {
                at == time && (line.is_guarded || script.priority(line) >= script.priority(next))
            };
            let is_kept = self.excused.contains(&next.concept) || self.chosen.iter().any(is_match);
            self.expect(Promise::PriorityHolds, is_kept, || {
                format!("{} gives way to a bark", next.name)
            });
        }
        self.chosen.retain(|&(_, time)| time == now);
        if self.due.is_empty() {
            let playing = self.latest.iter().flatten().filter(|(_, ticket)| ticket.is_some());
            self.excused.retain(|&it| playing.clone().any(|(line, _)| line.concept == it));
        }
    }

    /// When all is quiet, everything that was put off has been made or reported.
    pub fn close_books(&mut self, is_idle: bool) {
        let is_over = is_idle && self.open.is_empty();
        self.expect(Promise::LossesAreReported, is_over, || "the talk never ends".into());
        let books = std::mem::take(&mut self.books);
        for (concept, owed) in books.owed {
            let concept = &self.script.concepts[concept];
            // A line that never starts, or a beat that is given up in its last, is reported besides.
            let is_even = owed == 0 || owed < 0 && (concept.has_beat || books.has_unmounted);
            let is_counted = matches!(concept.role, Role::Topic | Role::Reply);
            self.expect(Promise::LossesAreReported, is_even || !is_counted, || {
                format!("{owed} of {} went unsaid with no notice", concept.name)
            });
        }
        self.books.has_lost_a_speaker = self.view.parked.contains(&true);
        self.books.has_unmounted = !self.has_region;
    }
}
