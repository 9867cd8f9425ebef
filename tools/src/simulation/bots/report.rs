//! What came of a run.

use super::speech::CONCEPTS;
use crate::event::{Event, Seconds};
use crate::simulation::Run;
use parry3d::math::Vec3;
use sayso::Time;
use sayso_story::Role;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum MarkKind {
    Line {
        concept: String,
        text: String,
    },
    Kill,
    Down,
    Death,
    Stuck,
    /// A bot that was out of place was moved from here.
    Moved,
}

/// Something that happened to a body, and where.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub time: Time,
    pub id: u64,
    pub position: Vec3,
    pub kind: MarkKind,
}

#[derive(Clone, Debug, Default)]
pub struct Playtest {
    pub run: Run,
    pub(super) names: Vec<String>,
    /// Those of the concepts that no rule answers.
    unwritten: Vec<&'static str>,
    /// Where each bot was at each of the run's samples, while it lived.
    pub(super) trails: Vec<Vec<Vec3>>,
    pub(super) marks: Vec<Mark>,
    pub shots: u32,
    pub kills: u32,
    pub heals: u32,
    pub revives: u32,
    pub friendly_hits: u32,
    /// Empty unless it was recorded.
    pub log: Vec<u8>,
}

impl Playtest {
    pub(super) fn new(run: Run, names: &[String], unwritten: Vec<&'static str>) -> Self {
        Self {
            run,
            unwritten,
            names: names.into(),
            trails: vec![Vec::new(); names.len()],
            ..Self::default()
        }
    }

    fn count(&self, kind: &MarkKind) -> usize {
        self.marks.iter().filter(|it| it.kind == *kind).count()
    }

    pub fn survivors(&self) -> usize {
        self.names.len() - self.count(&MarkKind::Death)
    }

    /// How many times a bot was moved because it was out of place.
    pub fn moves(&self) -> usize {
        self.count(&MarkKind::Moved)
    }

    /// The concept of each line that was said.
    fn concepts(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().filter_map(|it| {
            if let MarkKind::Line { concept, .. } = &it.kind { Some(&**concept) } else { None }
        })
    }

    fn unspoken(&self) -> Vec<&'static str> {
        CONCEPTS
            .into_iter()
            .filter(|name| !self.unwritten.contains(name))
            .filter(|name| !self.concepts().any(|it| it.eq_ignore_ascii_case(name)))
            .collect()
    }

    pub(super) fn summary(&self) -> [String; 3] {
        let Self { kills, heals, revives, .. } = self;
        let [downs, stuck] = [MarkKind::Down, MarkKind::Stuck].map(|it| self.count(&it));
        let (alive, all, moves) = (self.survivors(), self.names.len(), self.moves());
        let mut speech = crate::count(self.concepts().count(), "line") + " said";
        for (what, concepts) in [("none for", &self.unspoken()), ("no rules for", &self.unwritten)]
        {
            speech.extend(
                (!concepts.is_empty()).then(|| format!("; {what} {}", concepts.join(", "))),
            );
        }
        [
            self.run.summary(),
            format!(
                "{}: {alive} of {all} alive; kills {kills}, downs {downs}, revives {revives}, heals {heals}; stuck {stuck}, moved {moves}",
                self.names.join(", ")
            ),
            speech,
        ]
    }
}

impl From<&Playtest> for Event {
    fn from(it: &Playtest) -> Self {
        let run = &it.run;
        Self::Playtest {
            seed: run.seed,
            finished: run.finished,
            duration: Seconds(run.duration()),
            peaks: run.peaks(),
            mobs: run.count(Role::Mob),
            specials: run.count(Role::Special),
            bosses: run.count(Role::Boss),
            percent_in_relax: run.percent_in_relax(),
            bots: it.names.clone(),
            alive: it.survivors(),
            kills: it.kills,
            downs: it.count(&MarkKind::Down),
            revives: it.revives,
            heals: it.heals,
            stuck: it.count(&MarkKind::Stuck),
            moved: it.moves(),
            lines: it.concepts().count(),
            unspoken: it.unspoken(),
            unwritten: it.unwritten.clone(),
            summary: it.summary().join("\n"),
        }
    }
}
