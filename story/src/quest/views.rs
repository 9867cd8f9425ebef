//! Quests, points, changes and journal entries, as the game reads them. Every string here is
//! followed in memory by a NUL, unless it is empty.

use super::{Graph, NodeId, Outcome, Status, Transition, book};
use sayso::Time;
use sayso::library::identity;

/// A quest in a mounted database.
#[derive(Clone, Copy)]
pub struct Quest<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) position: u32,
}

/// One step of a [`Quest`].
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub(super) quest: Quest<'a>,
    pub(super) position: u32,
}

impl<'a> Quest<'a> {
    pub(super) fn plan(self) -> &'a book::Quest {
        &self.graph.instance(self.position).plan
    }

    pub(super) fn point_at(self, position: u32) -> Point<'a> {
        Point { quest: self, position }
    }

    /// Its name, as written.
    pub fn name(self) -> &'a str {
        &self.plan().name
    }

    /// What the player sees it called. Empty if the writer gave no title.
    pub fn title(self) -> &'a str {
        &self.plan().title
    }

    /// How it stands.
    pub fn status(self) -> Status {
        self.graph.instance(self.position).state.status
    }

    /// The quest that it is a subquest of.
    pub fn parent(self) -> Option<Self> {
        Some(Self { position: self.graph.instance(self.position).parent?.quest, ..self })
    }

    /// Its points, each later than those it is after.
    pub fn points(self) -> impl ExactSizeIterator<Item = Point<'a>> {
        (0..self.plan().points.len() as u32).map(move |position| self.point_at(position))
    }

    /// The point of this name.
    pub fn point(self, name: &str) -> Option<Point<'a>> {
        self.points().find(|point| point.name().eq_ignore_ascii_case(name))
    }
}

impl<'a> Point<'a> {
    pub(super) fn plan(self) -> &'a book::Point {
        &self.quest.plan().points[self.position as usize]
    }

    pub(super) fn node(self) -> &'a super::graph::Node {
        &self.quest.graph.instance(self.quest.position).nodes[self.position as usize]
    }

    /// Its name, as written.
    pub fn name(self) -> &'a str {
        &self.plan().name
    }

    /// How it stands.
    pub fn status(self) -> Status {
        self.node().state.status
    }

    /// How many of its encounters have counted towards success.
    pub fn count(self) -> u32 {
        self.node().state.count
    }

    /// How many it takes.
    pub fn times(self) -> u32 {
        self.plan().times
    }

    /// The quest whose outcome is this point's.
    pub fn subquest(self) -> Option<Quest<'a>> {
        Some(Quest { position: self.node().subquest?, ..self.quest })
    }
}

/// A quest or a point has a new status, or a point a new count.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Change<'a> {
    /// The quest.
    pub quest: Quest<'a>,
    /// The point, unless the change is to the whole quest.
    pub point: Option<Point<'a>>,
    /// The status that it changed to. A later change may have moved it on.
    pub status: Status,
}

/// Something that the player's journal says.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct JournalEntry<'a> {
    /// The identity of `name`, which is the same in every build and on every machine.
    pub id: u64,
    /// Its id as written.
    pub name: &'a str,
    /// Its words.
    pub text: &'a str,
    /// The quest that it belongs to.
    pub quest: Quest<'a>,
    /// The point that was reached, unless it tells of the whole quest.
    pub point: Option<Point<'a>>,
    /// Whether it tells of a success or a failure.
    pub outcome: Outcome,
    /// When it was written.
    pub time: Time,
}

impl Graph {
    fn view(&self, node_id: NodeId) -> (Quest<'_>, Option<Point<'_>>) {
        let quest = Quest { graph: self, position: node_id.quest };
        (quest, node_id.point.map(|point| quest.point_at(point)))
    }

    pub(crate) fn describe_change(&self, transition: &Transition) -> Change<'_> {
        let (quest, point) = self.view(transition.node_id);
        Change { quest, point, status: transition.status }
    }

    pub(crate) fn describe_entry(&self, node_id: NodeId) -> JournalEntry<'_> {
        let ((quest, point), state) = (self.view(node_id), self.state(node_id));
        let (name, text) =
            self.entry(node_id).map_or(("", ""), |entry| (&*entry.name, &*entry.text));
        let outcome = state.status.outcome().unwrap_or(Outcome::Success);
        JournalEntry { id: identity(name), name, text, quest, point, outcome, time: state.time }
    }
}
