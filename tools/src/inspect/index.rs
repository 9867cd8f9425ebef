//! Every line, wait, silence and notice of a log, by speaker and by time.
//!
//! A load takes the game's clock back, so marks are placed by a time of their own, called `at`,
//! which runs on through loads.

use crate::logs::watch::Seen;
use sayso::{Cue, CueKind, Notice, Outcome, Replay, Runtime, Speaker, SpokenLine, StopReason};
use sayso::{Time, Word};
use std::collections::HashMap;

/// A position in [`Index::marks`].
pub type MarkId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Line,
    Wait,
    Silence,
    Dropped,
    Notice,
}

pub struct Mark {
    pub kind: Kind,
    pub row: u32,
    pub at: Time,
    /// A line starts after its predelay.
    pub start: Time,
    /// `None` while it goes on.
    pub end: Option<Time>,
    pub stop: Option<StopReason>,
    /// A position in [`Index::concepts`].
    pub concept: Option<u32>,
    pub rule: u64,
    pub line: u64,
    /// The number of its query. A beat's later line has that of the latest that its rule won.
    pub query: Option<u32>,
    pub is_later_line: bool,
    pub notice: Option<Box<str>>,
    /// A line's words as they were shown, if values were filled in.
    pub filled: Option<Box<str>>,
}

#[derive(Default)]
pub struct Row {
    pub name: String,
    /// The row of notices has none.
    pub speaker_id: Option<u64>,
    /// From 1, among those of its name.
    pub ordinal: u32,
    pub marks: Vec<MarkId>,
    pub lines: usize,
    /// Its marks that have not ended, and the length of the longest that has.
    pub open: Vec<MarkId>,
    pub longest: Time,
}

#[derive(Default)]
pub struct Concept {
    pub name: String,
    pub queries: usize,
    pub silences: usize,
    pub lines: usize,
    /// Some may have ended.
    waits: Vec<MarkId>,
}

/// What a host saw during a call.
pub enum Trace {
    Query {
        time: Time,
        speaker: (u64, Word),
        concept: Word,
        outcome: Outcome,
    },
    /// With the concept of a request that is lost, and its speaker's name if that is known.
    Notice {
        text: String,
        lost: Option<(String, String)>,
    },
}

impl Trace {
    pub fn of(seen: Seen<'_>) -> Option<Self> {
        Some(match seen {
            Seen::Query(it, _, outcome) => Self::Query {
                time: it.time(),
                speaker: (it.speaker_id()?, it.speaker()?.name()),
                concept: it.concept()?,
                outcome,
            },
            Seen::Notice(notice) => Self::Notice {
                text: notice.to_string(),
                lost: match *notice {
                    Notice::Unsaid { concept, speaker, .. } => {
                        Some((concept.into(), speaker.into()))
                    }
                    Notice::Lapsed(concept) => Some((concept.into(), String::new())),
                    _ => None,
                },
            },
            Seen::Respondent(_) => return None,
        })
    }
}

#[derive(Default)]
pub struct Index {
    /// In order of `at`.
    pub marks: Vec<Mark>,
    pub rows: Vec<Row>,
    pub concepts: Vec<Concept>,
    /// Each line's marks, by its identity.
    pub lines: HashMap<u64, Vec<MarkId>>,
    /// By its identity, how many lines each rule has said, and the latest query that it won.
    pub rules: HashMap<u64, (usize, Option<u32>)>,
    /// The mark of each query.
    pub query_marks: Vec<MarkId>,
    /// The `at` of each load, and the game's clock after it. A log opens with one.
    pub loads: Vec<(Time, Time)>,
    pub end: Time,
    /// How many speakers have each name.
    pub namesakes: HashMap<String, u32>,
    row_of: HashMap<Option<u64>, u32>,
    concept_of: HashMap<Word, u32>,
    newest_speaker: Option<Speaker>,
}

impl Index {
    pub fn queries(&self) -> usize {
        self.query_marks.len()
    }

    pub fn start(&self) -> Time {
        self.loads.first().map_or(0, |load| load.0)
    }

    /// Where a time of the game's clock lies, since the latest load.
    pub fn place(&self, time: Time) -> Time {
        self.loads.last().map_or(time, |&(at, clock)| at.saturating_add(time.saturating_sub(clock)))
    }

    /// The game's clock at a place.
    pub fn clock(&self, at: Time) -> Time {
        let before = &self.loads[..self.loads.partition_point(|load| load.0 <= at)];
        before.last().map_or(at, |&(start, clock)| clock.saturating_add(at - start))
    }

    pub fn mark(&self, id: MarkId) -> &Mark {
        &self.marks[id as usize]
    }

    fn row(&mut self, speaker: Option<(u64, Word)>, runtime: &Runtime) -> u32 {
        *self.row_of.entry(speaker.map(|it| it.0)).or_insert_with(|| {
            let name = speaker.map_or("Notices", |it| runtime.word_name(it.1).unwrap_or_default());
            let mut row =
                Row { name: name.into(), speaker_id: speaker.map(|it| it.0), ..Row::default() };
            if speaker.is_some() {
                let namesakes = self.namesakes.entry(name.into()).or_default();
                *namesakes += 1;
                row.ordinal = *namesakes;
            }
            self.rows.push(row);
            self.rows.len() as u32 - 1
        })
    }

    fn concept(&mut self, word: Word, runtime: &Runtime) -> u32 {
        *self.concept_of.entry(word).or_insert_with(|| {
            let name = runtime.word_name(word).unwrap_or_default().into();
            self.concepts.push(Concept { name, ..Concept::default() });
            self.concepts.len() as u32 - 1
        })
    }

    fn push(&mut self, kind: Kind, row: u32, time: Time, concept: Option<u32>) -> &mut Mark {
        let at = self.place(time).max(self.marks.last().map_or(0, |it| it.at));
        let (id, lasts) = (self.marks.len() as MarkId, matches!(kind, Kind::Line | Kind::Wait));
        self.rows[row as usize].marks.push(id);
        self.rows[row as usize].open.extend(lasts.then_some(id));
        let (stop, rule, line, query, is_later_line, notice) = Default::default();
        let (start, end) = (at, (!lasts).then_some(at));
        let mark = Mark {
            kind,
            row,
            at,
            start,
            end,
            stop,
            concept,
            rule,
            line,
            query,
            is_later_line,
            notice,
            filled: None,
        };
        self.marks.push(mark);
        &mut self.marks[id as usize]
    }

    fn close(&mut self, id: MarkId, at: Time) {
        let mark = &mut self.marks[id as usize];
        let (row, end) = (&mut self.rows[mark.row as usize], at.max(mark.start));
        row.open.retain(|&open| open != id);
        (mark.end, row.longest) = (Some(end), row.longest.max(end - mark.at));
    }

    fn find_open(&self, row: u32, is_it: impl Fn(&Mark) -> bool) -> Option<MarkId> {
        self.rows[row as usize].open.iter().copied().find(|&id| is_it(self.mark(id)))
    }

    pub fn add_cue(&mut self, cue: Cue<'_>) {
        let row = self.row_of.get(&Some(cue.speaker_id()));
        let is_it = |it: &Mark| it.kind == Kind::Line && it.line == cue.line_id();
        // A line that was chosen before a save has no mark.
        let Some(id) = row.and_then(|&row| self.find_open(row, is_it)) else { return };
        let at = self.place(cue.time()).max(self.mark(id).at);
        match cue.kind() {
            CueKind::Started => {
                let (mark, text) = (&mut self.marks[id as usize], cue.text());
                let filled = text.contains('{').then(|| cue.filled_text().to_string());
                (mark.start, mark.filled) = (at, filled.filter(|it| it != text).map(Box::from));
            }
            CueKind::Stopped(reason) => {
                self.marks[id as usize].stop = Some(reason);
                self.close(id, at);
            }
            _ => {}
        }
    }

    /// Takes in the call that `replay` has just made.
    pub fn add_call(
        &mut self,
        replay: &Replay<'_>,
        traces: impl Iterator<Item = Trace>,
        lines: &[SpokenLine],
    ) {
        let (runtime, has_loaded) = (replay.runtime(), replay.loads() > self.loads.len());
        if has_loaded {
            let open = Vec::from_iter(self.rows.iter().flat_map(|row| row.open.clone()));
            open.into_iter().for_each(|id| self.close(id, self.end));
            self.loads.push((
                if self.loads.is_empty() { runtime.now() } else { self.end },
                runtime.now(),
            ));
        }
        self.add_speakers(runtime, has_loaded);
        let (mut lines, mut notices) = (lines.iter().peekable(), Vec::new());
        for trace in traces {
            let (time, speaker, word, outcome) = match trace {
                Trace::Query { time, speaker, concept, outcome } => {
                    (time, speaker, concept, outcome)
                }
                // It has no time of its own, and came no later than whatever is next.
                Trace::Notice { text, lost } => {
                    notices.push((text, lost));
                    continue;
                }
            };
            let is_spoken = matches!(outcome, Outcome::Spoken(_));
            let is_earlier = |it: &&SpokenLine| it.time < time || is_spoken && it.concept != word;
            while let Some(line) = lines.next_if(is_earlier) {
                self.add_line(line, None, runtime);
            }
            notices.drain(..).for_each(|notice| self.add_notice(notice, time, runtime));
            let line = lines.next_if(|_| is_spoken);
            self.add_query((time, speaker, word, outcome), line, runtime);
        }
        lines.for_each(|line| self.add_line(line, None, runtime));
        notices.into_iter().for_each(|notice| self.add_notice(notice, runtime.now(), runtime));
        self.end = self.end.max(self.place(runtime.now()));
    }

    /// Speakers are listed in the order they were added, and a call adds at most one.
    fn add_speakers(&mut self, runtime: &Runtime, has_loaded: bool) {
        let (all, newest) = (runtime.speakers(), runtime.speakers().last().copied());
        if std::mem::replace(&mut self.newest_speaker, newest) != newest || has_loaded {
            for &speaker in &all[if has_loaded { 0 } else { all.len().saturating_sub(1) }..] {
                if let Ok(id) = runtime.speaker_id(speaker) {
                    self.row(Some((id, speaker.name())), runtime);
                }
            }
        }
    }

    fn add_query(
        &mut self,
        (time, speaker, word, outcome): (Time, (u64, Word), Word, Outcome),
        line: Option<&SpokenLine>,
        runtime: &Runtime,
    ) {
        let (row, concept) = (self.row(Some(speaker), runtime), self.concept(word, runtime));
        let is_its_wait = |it: &Mark| it.kind == Kind::Wait && it.concept == Some(concept);
        if let Some(wait) = self.find_open(row, is_its_wait) {
            self.close(wait, self.place(time));
        }
        let id = self.marks.len() as MarkId;
        self.query_marks.push(id);
        let (query, counts) = (Some(self.queries() as u32), &mut self.concepts[concept as usize]);
        counts.queries += 1;
        let kind = match (line, outcome) {
            (Some(line), _) => return self.add_line(line, query, runtime),
            (_, Outcome::Waiting) => Kind::Wait,
            (_, Outcome::Dropped) => Kind::Dropped,
            _ => Kind::Silence,
        };
        counts.silences += usize::from(kind == Kind::Silence);
        counts.waits.extend((kind == Kind::Wait).then_some(id));
        self.push(kind, row, time, Some(concept)).query = query;
    }

    fn add_line(&mut self, line: &SpokenLine, query: Option<u32>, runtime: &Runtime) {
        let row = self.row(Some((line.speaker_id, line.speaker_name)), runtime);
        let concept = self.concept(line.concept, runtime);
        self.rows[row as usize].lines += 1;
        self.concepts[concept as usize].lines += 1;
        self.lines.entry(line.line_id).or_default().push(self.marks.len() as MarkId);
        let rule = self.rules.entry(line.rule_id).or_default();
        *rule = (rule.0 + 1, query.or(rule.1));
        let won = rule.1;
        let mark = self.push(Kind::Line, row, line.time, Some(concept));
        (mark.rule, mark.line) = (line.rule_id, line.line_id);
        (mark.query, mark.is_later_line) = (won, query.is_none());
    }

    fn add_notice(
        &mut self,
        (text, lost): (String, Option<(String, String)>),
        time: Time,
        runtime: &Runtime,
    ) {
        let word = lost.as_ref().and_then(|(concept, _)| runtime.find_word(concept));
        let concept = word.map(|word| self.concept(word, runtime));
        if let Some((concept, (_, speaker))) = concept.zip(lost) {
            let Self { marks, rows, concepts, .. } = self;
            let waits = &mut concepts[concept as usize].waits;
            waits.retain(|&id| marks[id as usize].end.is_none());
            let is_theirs = |&id: &MarkId| {
                speaker.is_empty() || rows[marks[id as usize].row as usize].name == speaker
            };
            if let Some(wait) = waits.iter().copied().find(is_theirs) {
                marks[wait as usize].notice = Some(text.as_str().into());
                self.close(wait, self.place(time));
            }
        }
        let row = self.row(None, runtime);
        self.push(Kind::Notice, row, time, concept).notice = Some(text.into());
    }
}
