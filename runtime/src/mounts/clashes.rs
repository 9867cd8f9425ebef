//! Rule names and line ids that two mounted databases both use.

use super::{Line, Mounts, Rule, Spot};
use crate::notice::Notice;
use core::cmp::Ordering;
use sayso_kernel::identity::of_inline_group;

/// The most rules, and the most lines, that are named for one pair of databases.
const NAMED: usize = 16;

/// Moves past the start of `list` that lies before `id`, at a cost that follows how far it goes.
fn skip_to(list: &mut &[u32], id: u64, id_at: impl Fn(u32) -> u64) {
    let mut step = 1;
    while list.get(step).is_some_and(|&position| id_at(position) < id) {
        (*list, step) = (&list[step..], 2 * step);
    }
    let near = &list[..step.min(list.len())];
    *list = &list[near.partition_point(|&position| id_at(position) < id)..];
}

/// The pairs that have one identity, from two databases' lists of positions in order of it.
fn shared<'a>(
    mounts: [u32; 2],
    mut lists: [&'a [u32]; 2],
    id: impl Fn(Spot) -> u64 + 'a,
) -> impl Iterator<Item = [Spot; 2]> + 'a {
    core::iter::from_fn(move || {
        loop {
            let firsts = [*lists[0].first()?, *lists[1].first()?];
            let spots = [0, 1].map(|side| Spot { mount: mounts[side], position: firsts[side] });
            let ids = spots.map(&id);
            let behind = usize::from(ids[0] > ids[1]);
            if ids[0].cmp(&ids[1]) == Ordering::Equal {
                lists = lists.map(|list| &list[1..]);
                return Some(spots);
            }
            let id_at = |position| id(Spot { position, ..spots[behind] });
            skip_to(&mut lists[behind], ids[1 - behind], id_at);
        }
    })
}

impl Mounts {
    /// The clashes of the database at `later` with each before it.
    pub(super) fn clashes(&self, later: usize) -> impl Iterator<Item = Notice<'_>> {
        (0..later).flat_map(move |earlier| {
            let (pair, mounts) =
                ([later, earlier].map(|at| &self.list[at]), [later as u32, earlier as u32]);
            let [database, other] = pair.map(|mounted| mounted.database().name());
            let rules = shared(mounts, pair.map(|it| it.tables().rules.by_id), |spot| {
                self.rule(spot).id.get()
            });
            let rules = rules.filter(|both| both.iter().all(|&it| self.overrider(it).is_none()));
            let lines = shared(mounts, pair.map(|it| it.tables().lines.lines_by_id), |spot| {
                self.line(spot).id.get()
            });
            let lines = lines.filter(|&[new, old]| self.differ(new, old) && !self.is_retired(old));
            let rules = rules.take(NAMED).map(move |[spot, _]| Notice::RuleClash {
                database,
                other,
                rule: Rule::new(self, spot).name(),
            });
            rules.chain(lines.take(NAMED).map(move |[spot, _]| Notice::LineClash {
                database,
                other,
                line: Line::new(self, spot).name(),
            }))
        })
    }

    fn differ(&self, line: Spot, other: Spot) -> bool {
        let [line, other] = [line, other].map(|spot| Line::new(self, spot));
        line.text() != other.text() || line.payload().ne(other.payload())
    }

    /// Whether the line is written in a rule that is replaced or switched off.
    fn is_retired(&self, line: Spot) -> bool {
        let groups = self.at(line).tables().lines.groups;
        let after = groups.partition_point(|group| group.lines.start <= line.position);
        let group = groups[..after].iter().rfind(|group| group.lines.len > 0);
        group.is_some_and(|group| {
            self.overridden.keys().any(|&rule| of_inline_group(rule) == group.id.get())
        })
    }
}
