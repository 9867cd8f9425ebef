//! Which lines may be asked for, so that a game can fetch their audio first.
//!
//! A rule is left out only if a criterion that it requires must fail on the facts that are known.
//! So the lists may have lines that will not play, and lack none that will.

use crate::agenda::{DeferredAction, Job, Respondents};
use crate::cues::Utterance;
use crate::error::Refusal;
use crate::facts::Scope;
use crate::mounts::{Line, Mount, Mounted, Rule, Spot};
use crate::names::keys;
use crate::playback::ActiveLine;
use crate::state::State;
use crate::storage::lengthen;
use alloc::vec::Vec;
use sayso_kernel::criteria::ScalarEvaluator;
use sayso_kernel::format::{
    ActionKind, MAX_GROUP_DEPTH, NONE, Span, TargetKind, TestFlags, TestKind,
};
use sayso_kernel::{Fact, Key, Value, Word};

/// Which lines [`Runtime::find_lines`](crate::Runtime::find_lines) lists. The default is all that
/// are mounted, and each field that is set narrows that.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LineFilter<'a> {
    /// The database that holds them.
    pub mount: Option<Mount>,
    /// The `who` of a speaker who may say them. It need not have been added yet.
    pub speaker: Option<Word>,
    /// A concept that they may answer.
    pub concept: Option<Word>,
    /// Other facts that will hold, such as a voice type.
    pub facts: &'a [Fact],
}

impl LineFilter<'_> {
    fn fact(&self, key: Key) -> Option<Value> {
        match key {
            keys::CONCEPT if self.concept.is_some() => self.concept.map(Value::word),
            keys::WHO if self.speaker.is_some() => self.speaker.map(Value::word),
            _ => self
                .facts
                .iter()
                .rfind(|it| it.key == key && !it.value.is_missing())
                .map(|it| it.value),
        }
    }
}

/// Shows each line once.
pub(crate) struct Lister<'a, 'state> {
    state: &'state State,
    /// For each database in turn, a bit for each group and then for each line.
    seen: &'a mut [u32],
    each: &'a mut dyn FnMut(Line<'state>),
}

fn bit_count(mounted: &Mounted) -> usize {
    mounted.tables().lines.groups.len() + mounted.tables().lines.lines.len()
}

impl<'a, 'state> Lister<'a, 'state> {
    pub fn new(
        state: &'state State,
        seen: &'a mut Vec<u32>,
        each: &'a mut dyn FnMut(Line<'state>),
    ) -> Result<Self, Refusal> {
        seen.clear();
        lengthen(
            seen,
            state.mounts.list().iter().map(bit_count).sum::<usize>().div_ceil(32),
            || 0,
        )?;
        Ok(Self { state, seen, each })
    }

    fn is_new(&mut self, mount: u32, offset: usize) -> bool {
        let bit = self.state.mounts.list()[..mount as usize].iter().map(bit_count).sum::<usize>()
            + offset;
        let word = &mut self.seen[bit / 32];
        core::mem::replace(word, *word | 1 << (bit % 32)) >> (bit % 32) & 1 == 0
    }

    fn line(&mut self, line: Line<'state>, home: Option<Mount>, depth: usize) {
        let (spot, groups) = (line.spot, line.mounted.tables().lines.groups.len());
        if line.details.group != NONE {
            self.group(spot.beside(line.details.group), home, depth + 1);
        } else if home.is_none_or(|it| it == line.mounted.handle())
            && self.is_new(spot.mount, groups + spot.position as usize)
        {
            (self.each)(line);
        }
    }

    fn group(&mut self, group: Spot, home: Option<Mount>, depth: usize) {
        let mounts = &self.state.mounts;
        let Some(group) = mounts.bind_group(group).filter(|_| depth <= MAX_GROUP_DEPTH) else {
            return;
        };
        if self.is_new(group.mount, group.position as usize) {
            for position in mounts.group(group).lines.range() {
                self.line(Line::new(mounts, group.beside(position as u32)), home, depth);
            }
        }
    }

    /// Whether a criterion passes, if the facts that are known settle that.
    fn verdict(&self, mounted: &Mounted, position: u32, known: &LineFilter<'_>) -> Option<bool> {
        let (tables, matcher) = (mounted.tables(), mounted.matcher());
        let criterion = &tables.rules.criteria[position as usize];
        let (kind, negated) = (criterion.kind(), criterion.flags.has(TestFlags::NEGATED));
        // One member's passing settles an "any", and its failing an "all".
        let settled_by = |decisive: bool| {
            let mut so_far = Some(!decisive);
            for &member in criterion.list.of(tables.rules.lists) {
                match self.verdict(mounted, member, known) {
                    Some(passes) if passes == decisive => return Some(decisive),
                    verdict => so_far = so_far.and(verdict),
                }
            }
            so_far
        };
        match kind {
            TestKind::Word | TestKind::Number | TestKind::Pattern | TestKind::Bits => {
                let seen =
                    matcher.see(self.state.names.tables(), known.fact(matcher.key(criterion.key))?);
                let names = self.state.names.tables();
                Some(
                    ScalarEvaluator { tables, names, fact: |_| seen }.criterion(position).is_some(),
                )
            }
            TestKind::Any | TestKind::All => Some(settled_by(kind == TestKind::Any)? != negated),
            // Members that pass may add up to nothing.
            TestKind::Sum => settled_by(true).filter(|passes| !passes),
            TestKind::Game | TestKind::Compare => None,
        }
    }

    fn may_match(&self, rule: Rule<'_>, known: &LineFilter<'_>) -> bool {
        let rules = &rule.mounted.tables().rules;
        rule.record.criteria.of(rules.lists).iter().all(|&position| {
            !rules.criteria[position as usize].flags.has(TestFlags::REQUIRED)
                || self.verdict(rule.mounted, position, known) != Some(false)
        })
    }

    /// If the filter's speaker `is_asked`, all of a beat that it may begin is listed. Otherwise just
    /// the lines that may fall to it are, whoever begins the beat.
    pub fn matching(&mut self, filter: &LineFilter<'_>, is_asked: bool) {
        let State { mounts, facts, .. } = self.state;
        if filter.speaker.or(filter.concept).is_none() && filter.facts.is_empty() {
            return mounts.spoken_lines().for_each(|line| self.line(line, filter.mount, 0));
        }
        // A rule that a local region replaces is still in force elsewhere.
        let is_everywhere = |mount| facts.region_place(mount).is_none();
        for mount in mounts.answering(filter.concept) {
            for position in 0..mounts.list()[mount].tables().rules.rules.len() as u32 {
                let rule = Rule::new(mounts, Spot { mount: mount as u32, position });
                let by_anyone = LineFilter { speaker: None, ..*filter };
                if !self
                    .may_match(rule, if rule.is_beat() && !is_asked { &by_anyone } else { filter })
                    || mounts.overrider_among(rule.spot, &is_everywhere).is_some()
                {
                    continue;
                }
                for line in mounts.beat_lines(rule.spot) {
                    if is_asked || self.may_speak(rule, line, filter) {
                        self.line(line, filter.mount, 0);
                    }
                }
                for &group in rule.groups().iter().filter(|_| !rule.is_beat()) {
                    self.group(rule.spot.beside(group), filter.mount, 0);
                }
            }
        }
    }

    /// Whether a beat's line may fall to the filter's speaker.
    fn may_speak(&self, beat: Rule<'_>, line: Line<'_>, filter: &LineFilter<'_>) -> bool {
        match (line.options.by.kind, filter.speaker) {
            (TargetKind::ISSUER, _) => self.may_match(beat, filter),
            (TargetKind::NAMED, Some(name)) => {
                line.mounted.matcher().word(line.options.by.name) == name
            }
            _ => true,
        }
    }

    fn answers(&mut self, concept: Word, speaker: Option<Word>, facts: &[Fact]) {
        self.matching(&LineFilter { mount: None, speaker, concept: Some(concept), facts }, true);
    }

    /// The answers to followups that have yet to be issued, and so have no facts or respondent.
    fn answers_to(&mut self, mounted: &Mounted, followups: Span) {
        for followup in followups.of(mounted.tables().rules.followups) {
            self.answers(mounted.matcher().word(followup.concept), None, &[]);
        }
    }

    /// As `following`, from the scripts alone, and so for any respondent and facts.
    pub fn written_after(&mut self, said: &Utterance) {
        let mounts = &self.state.mounts;
        if let Some(line) = mounts.resolve_line(said.line).map(|spot| Line::new(mounts, spot)) {
            self.answers_to(line.mounted, line.details.followups);
        }
        let Some(spot) = mounts.resolve_rule(said.rule) else { return };
        let rule @ Rule { mounted, options, .. } = Rule::new(mounts, spot);
        self.answers_to(mounted, options.followups);
        for action in options.actions.of(mounted.tables().rules.actions) {
            if action.kind == ActionKind::STIMULUS && action.name != NONE {
                self.answers(mounted.matcher().word(action.name), None, &[]);
            }
        }
        let place = mounts.beat_lines(spot).position(|it| it.id() == said.line.id);
        for line in mounts.beat_lines(spot).skip(place.map_or(0, |at| at + 1)) {
            self.line(line, None, 0);
        }
        // A line that refers to a group lends it followups, and the cue does not say which did.
        let refers = |group: Spot| {
            let mut lines = mounts.group(group).lines.range();
            lines.any(|at| Line::new(mounts, group.beside(at as u32)).details.group != NONE)
        };
        if rule.groups().iter().filter_map(|&it| mounts.bind_group(spot.beside(it))).any(refers) {
            for mounted in mounts.list() {
                for line in mounted.tables().lines.details.iter().filter(|it| it.group != NONE) {
                    self.answers_to(mounted, line.followups);
                }
            }
        }
    }

    /// The rest of the line's beat, and the answers to what the line or its beat issues.
    pub fn following(&mut self, line: &ActiveLine) {
        let State { agenda, mounts, speakers, facts, .. } = self.state;
        for task in agenda.issued_by(line.utterance.ticket) {
            match task.job {
                Job::Followup { asked, concept, .. } => {
                    let one =
                        if let Respondents::One(it) = asked { speakers.get(it).ok() } else { None };
                    // The followup's facts, and then the speaker's own, lie over its name.
                    let is_who = |fact: &Fact| fact.key == keys::WHO;
                    let is_named = |slot| {
                        let scope = Scope::Speaker(slot);
                        let own = facts.facts(scope).iter().chain(facts.memories(scope).0);
                        !own.chain(&task.facts).any(is_who)
                    };
                    let name = one.filter(|it| is_named(it.slot)).map(|it| it.handle.name());
                    self.answers(concept, name, &task.facts);
                }
                Job::Action(DeferredAction::Stimulate { concept }) => {
                    self.answers(concept, None, &[])
                }
                Job::Beat(beat) => {
                    let Some(rule) = mounts.resolve_rule(beat.rule) else { continue };
                    for line in mounts.beat_lines(rule).skip(beat.line as usize + 1) {
                        self.line(line, None, 0);
                    }
                    let Rule { mounted, options, .. } = Rule::new(mounts, rule);
                    self.answers_to(mounted, options.followups);
                }
                _ => {}
            }
        }
    }
}
