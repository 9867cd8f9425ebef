//! Adds groups, and at the end binds their names and breaks their cycles.

use super::criteria::{UNKNOWN, UnknownKind};
use super::{Name, Reader};
use crate::limits::{MAX_GROUP_DEPTH, MAX_GROUPS};
use crate::model::{Group, GroupId, Symbol, fold_word};
use crate::suggest::Suggester;
use std::mem::take;

/// Ids from here on are provisional: positions among the references to groups.
const FIRST_REFERENCE: GroupId = usize::MAX / 2;

impl Reader {
    /// Adds a group that has no name of its own.
    pub fn add_group(&mut self, mut group: Group) -> GroupId {
        // Most groups have one line, and room for three more would be most of the model.
        group.lines.shrink_to_fit();
        for line in &mut group.lines {
            line.followups.shrink_to_fit();
            line.payload.shrink_to_fit();
        }
        self.count_parts(1, group.at);
        self.keep_within(self.model.groups.len() + 1, MAX_GROUPS, "groups", group.at);
        self.model.groups.push(group);
        self.model.groups.len() - 1
    }

    /// Adds a named group. It takes the place of the base's, but not of an earlier one.
    pub fn define_group(&mut self, group: Group) {
        match self.find_group(&group.name) {
            Some(id) if self.model.groups[id].imported => self.model.groups[id] = group,
            Some(id) => _ = self.repeated("group", &group.name, group.at, self.model.groups[id].at),
            None => {
                let name = fold_word(&group.name).into_owned();
                let id = self.add_group(group);
                self.groups.insert(name, id);
            }
        }
    }

    /// The group of that name, among those read so far.
    pub fn find_group(&self, name: &str) -> Option<GroupId> {
        self.groups.get(&*fold_word(name)).copied()
    }

    /// A provisional id for the group of that name, wherever it is defined.
    pub fn refer_to_group(&mut self, name: Name) -> GroupId {
        let reference = self.reference(name);
        self.group_references.push(reference);
        FIRST_REFERENCE + self.group_references.len() - 1
    }

    /// Gives every group its final id. A rule with an unknown group is left with [`UNKNOWN`].
    pub(super) fn resolve_groups(&mut self) {
        let ids = self.bind_groups();
        let resolve =
            |id: &mut GroupId| *id = id.checked_sub(FIRST_REFERENCE).map_or(*id, |at| ids[at]);
        self.model.rules.iter_mut().flat_map(|rule| &mut rule.groups).for_each(resolve);
        let lines = self.model.groups.iter_mut().flat_map(|group| &mut group.lines);
        lines.filter_map(|line| line.group.as_mut()).for_each(resolve);
        let mut depths = vec![Depth::Unknown; self.model.groups.len()];
        for root in 0..depths.len() {
            self.break_cycles(root, &mut depths);
        }
        for group in &mut self.model.groups {
            group.lines.retain(|line| line.group != Some(UNKNOWN));
        }
    }

    /// The group that each reference means.
    fn bind_groups(&mut self) -> Vec<GroupId> {
        let references = take(&mut self.group_references);
        let mut unknown = Vec::new();
        let bind = |reference: &super::Reference| {
            // Only a rule's reference can come too early: a line may name a later group.
            let found =
                self.find_group(&reference.name.text).map(|id| (id, self.model.groups[id].at));
            match found {
                Some((id, at))
                    if reference.rule.is_none() || !self.must_precede_use(&reference.name, at) =>
                {
                    return id;
                }
                _ => unknown.push((reference.clone(), found.map(|(_, at)| at))),
            }
            UNKNOWN
        };
        let ids = references.iter().map(bind).collect();
        if !unknown.is_empty() {
            let named = self.model.groups.iter().filter(|group| !group.inline);
            let names: Vec<_> = named.map(|group| group.name.clone()).collect();
            let names = Suggester::new(names.iter().map(String::as_str));
            let help = "define it with \"response\", outside any rule";
            let kind = UnknownKind {
                symbol: Symbol::Group,
                noun: "group",
                code: "unknown-group",
                drops_rule: true,
                help,
            };
            for (reference, later) in unknown {
                self.unknown_name(&reference, kind, later, &names);
            }
        }
        ids
    }

    /// Depth-first search, with an explicit stack since chains of groups may be very long.
    fn break_cycles(&mut self, root: GroupId, depths: &mut [Depth]) {
        let references =
            |group: &Group, at: usize| group.lines[at].group.filter(|&id| id != UNKNOWN);
        let mut stack = vec![(root, 0)];
        while let Some((id, next)) =
            stack.pop().filter(|&(id, _)| !matches!(depths[id], Depth::Known(_)))
        {
            depths[id] = Depth::Open;
            let group = &self.model.groups[id];
            if next == group.lines.len() {
                let inner = (0..next).filter_map(|at| references(group, at));
                let depth = 1 + inner.map(|inner| depths[inner].known()).max().unwrap_or(0);
                depths[id] = Depth::Known(depth);
                if depth > MAX_GROUP_DEPTH {
                    self.stop(
                        group.at,
                        format!("groups refer to groups more than {MAX_GROUP_DEPTH} deep"),
                    );
                }
                continue;
            }
            stack.push((id, next + 1));
            match references(group, next).map(|inner| (inner, depths[inner])) {
                Some((inner, Depth::Unknown)) => stack.push((inner, 0)),
                Some((_, Depth::Open)) => {
                    let line = &group.lines[next];
                    let outcome =
                        if self.is_txt(line.at) { ", so this line is dropped" } else { "" };
                    let message = format!(
                        "the group \"{}\" leads back to \"{}\"{outcome}",
                        line.name, group.name
                    );
                    self.mistake(line.at, "cycle", message);
                    self.model.groups[id].lines[next].group = Some(UNKNOWN);
                }
                _ => {}
            }
        }
    }
}

/// How many groups are in the longest chain that starts at one.
#[derive(Clone, Copy)]
enum Depth {
    Unknown,
    Open,
    Known(usize),
}

impl Depth {
    fn known(self) -> usize {
        if let Self::Known(depth) = self { depth } else { 0 }
    }
}
