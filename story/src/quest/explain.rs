//! What a quest is waiting for, in a writer's words.

use super::{Outcome, Point, Quest, Status};
use core::fmt::{self, Display, Formatter, Write};

/// Script text with no control codes in it.
struct Plain<'a>(&'a str);

impl Display for Plain<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| f.write_char(if c.is_control() { ' ' } else { c }))
    }
}

struct Explanation<'a>(Quest<'a>);

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.write(f, 0)
    }
}

impl<'a> Quest<'a> {
    /// How each point stands and what it is waiting for, with subquests, as lines of text.
    pub fn explain(self) -> impl Display + 'a {
        Explanation(self)
    }

    fn write(self, f: &mut Formatter<'_>, indent: usize) -> fmt::Result {
        write!(f, "{:indent$}quest {}", "", Plain(self.name()))?;
        if !self.title().is_empty() {
            write!(f, " \"{}\"", Plain(self.title()))?;
        }
        let end = self.point_at(self.plan().end);
        match (self.status(), self.graph.instance(self.position).parent, self.parent()) {
            (Status::Waiting, Some(node_id), Some(parent)) => {
                let point = parent.point_at(node_id.point.unwrap_or(0));
                writeln!(
                    f,
                    ": waiting for {} of {} to be enabled",
                    Plain(point.name()),
                    Plain(parent.name())
                )?;
            }
            (Status::Waiting, ..) => writeln!(f, ": waiting for a first point to succeed")?,
            (Status::Failed, ..) => {
                writeln!(f, ": failed, because its end, {}, cannot succeed", Plain(end.name()))?
            }
            (status, ..) => writeln!(f, ": {}", status.name())?,
        }
        self.points().try_for_each(|point| point.write(f, indent + 2))
    }
}

impl Point<'_> {
    fn write(self, f: &mut Formatter<'_>, indent: usize) -> fmt::Result {
        let (status, plan, node) = (self.status(), self.plan(), self.node());
        write!(f, "{:indent$}{}: {}", "", Plain(self.name()), status.name())?;
        if matches!(status, Status::Waiting | Status::Early) {
            self.write_enablers(f)?;
        }
        match (status, node.state.decided) {
            (Status::Waiting | Status::Closed, Some(Outcome::Failure)) => {
                f.write_str("; its failure came early")?
            }
            (Status::Waiting, _) if node.is_doomed => {
                f.write_str("; it can no longer be enabled")?
            }
            _ => {}
        }
        writeln!(f)?;
        let (inner, is_open) = (indent + 2, !status.is_over() && node.state.decided.is_none());
        for encounter in plan.encounters.iter().filter(|_| is_open) {
            let succeeds = encounter.outcome == Outcome::Success;
            write!(
                f,
                "{:inner$}{} on {}",
                "",
                if succeeds { "succeeds" } else { "fails" },
                Plain(&encounter.text)
            )?;
            if succeeds && plan.times > 1 {
                write!(f, " ({} of {} so far)", self.count(), plan.times)?;
            }
            if succeeds && plan.not_early && status != Status::Enabled {
                f.write_str(" (not early)")?;
            }
            writeln!(f)?;
        }
        match (self.subquest(), &plan.subquest) {
            (Some(subquest), _) => subquest.write(f, inner),
            (None, Some(name)) => {
                writeln!(f, "{:inner$}quest {}: missing, or part of another quest", "", Plain(name))
            }
            (None, None) => Ok(()),
        }
    }

    fn write_enablers(self, f: &mut Formatter<'_>) -> fmt::Result {
        let enablers = self.plan().after.iter().map(|&enabler| self.quest.point_at(enabler));
        let done = enablers.clone().filter(|enabler| enabler.status() == Status::Succeeded).count();
        let missing = (self.plan().needs as usize).saturating_sub(done);
        let mut open =
            enablers.filter(|it| it.status() != Status::Succeeded && !it.node().is_doomed);
        if missing == 0 || open.clone().count() < missing {
            return Ok(());
        }
        f.write_str(if self.status() == Status::Early { ", and waiting for " } else { " for " })?;
        if missing < open.clone().count() {
            write!(f, "{missing} {}of ", if done > 0 { "more " } else { "" })?;
        }
        open.next().map_or(Ok(()), |first| Plain(first.name()).fmt(f))?;
        open.try_for_each(|enabler| write!(f, ", {}", Plain(enabler.name())))
    }
}
