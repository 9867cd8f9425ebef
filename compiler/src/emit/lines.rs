//! The line section: groups, lines and payloads.

use super::identities::{self, Distinct};
use super::names::operand;
use super::{Emitter, in_order_of_id, place};
use crate::model::{
    Field, FieldValue, Group, GroupId, Language, Line, LineOptions, Model, PointOfNoReturn, Score,
};
use sayso_kernel::format::{
    self, Condition, GroupFlags, LineFlags, MAX_GROUP_DEPTH, MAX_PAYLOAD_FACTS, MAX_WEIGHT, NONE,
    OperandKind, PointKind, Span, Wide,
};
use sayso_kernel::identity::{of_inline_group, of_name};

fn references(group: &Group) -> impl Iterator<Item = GroupId> {
    group.lines.iter().filter_map(|line| line.group)
}

/// The identity of each group that a rule uses or a mod could. The others are left out.
fn kept_groups(model: &Model, rule_ids: &[u64]) -> Vec<Option<u64>> {
    let own_names = model.groups.iter().enumerate().filter(|(_, g)| !g.inline && !g.imported);
    let in_rules = model.rules.iter().zip(rule_ids);
    let in_rules = in_rules.flat_map(|(rule, &id)| rule.groups.iter().map(move |&at| (at, id)));
    // Each group, with the identity of what holds it.
    let mut queue: Vec<_> = own_names.map(|(at, _)| (at, 0)).chain(in_rules).collect();

    let mut ids = vec![None; model.groups.len()];
    let mut distinct = Distinct::default();
    let mut next = 0;
    while let Some(&(at, holder)) = queue.get(next) {
        next += 1;
        let group = &model.groups[at];
        if ids[at].is_none() {
            let id = match group.inline {
                true => distinct.claim(of_inline_group(holder)),
                false => of_name(&group.name),
            };
            ids[at] = Some(id);
            queue.extend(references(group).map(|inner| (inner, id)));
        }
    }
    ids
}

/// A group from which references lead through more than [`MAX_GROUP_DEPTH`] groups.
fn too_deep(model: &Model) -> Option<&Group> {
    let mut reaches = vec![true; model.groups.len()];
    for _ in 0..MAX_GROUP_DEPTH {
        if !reaches.contains(&true) {
            return None;
        }
        let still_reaches = |(group, &reached): (&Group, &bool)| {
            reached && references(group).any(|inner| reaches[inner])
        };
        reaches = model.groups.iter().zip(&reaches).map(still_reaches).collect();
    }
    reaches.iter().position(|&reached| reached).map(|at| &model.groups[at])
}

impl<'m> Emitter<'m> {
    pub(super) fn groups(&mut self, rule_ids: &[u64]) {
        let model = self.model;
        if let Some(group) = too_deep(model) {
            let message = format!("groups may refer to groups {MAX_GROUP_DEPTH} deep at most");
            self.limits.passed(group.at, message);
        }
        let ids = kept_groups(model, rule_ids);
        let mut positions = 0..;
        let position = |id: &Option<u64>| id.and_then(|_| positions.next()).unwrap_or(NONE);
        self.group_positions = ids.iter().map(position).collect();

        let mut line_ids = Distinct::default();
        for (group, id) in model.groups.iter().zip(ids) {
            if let Some(id) = id {
                self.group(group, id, &mut line_ids);
            }
        }
        let groups = self.lines.groups.iter().enumerate();
        let own = groups.filter(|(_, group)| !group.flags.has(GroupFlags::IMPORTED));
        self.lines.groups_by_id = in_order_of_id(own.map(|(at, group)| (at, group.id)));
        self.lines.lines_by_id = in_order_of_id(self.lines.lines.iter().map(|l| l.id).enumerate());
    }

    fn group(&mut self, group: &'m Group, id: u64, line_ids: &mut Distinct) {
        let lines = Span { start: self.lines.lines.len() as u32, len: group.lines.len() as u32 };
        for line in &group.lines {
            let record = self.line(line, line_ids.claim(identities::of_line(line, id)));
            self.extensions.conditions.extend(line.options.condition.map(|id| Condition {
                line: self.lines.lines.len() as u32,
                criterion: self.criterion_positions[id],
            }));
            self.lines.lines.push(record);
            self.source.lines.push(place(line.at));
        }
        let may_bar = group.lines.iter().any(|Line { options, group, .. }| {
            options.once_each || options.condition.is_some() || group.is_some()
        });
        let flags = GroupFlags::default()
            .with(GroupFlags::PERMIT_REPEATS, group.permit_repeats)
            .with(GroupFlags::SEQUENTIAL, group.sequential)
            .with(GroupFlags::NO_REPEAT, group.no_repeat)
            .with(GroupFlags::IMPORTED, group.imported)
            .with(GroupFlags::MAY_BAR, may_bar)
            .with(GroupFlags::INLINE, group.inline);
        let name = self.names.text(&group.name);
        self.lines.groups.push(format::Group { id: Wide::new(id), name, flags, lines });
    }

    fn line(&mut self, line: &'m Line, id: u64) -> format::Line {
        let from_facts = line.payload.iter().filter(|f| matches!(f.value, FieldValue::Fact(_)));
        if from_facts.count() > MAX_PAYLOAD_FACTS {
            let message = format!("a line may take {MAX_PAYLOAD_FACTS} fields from facts at most");
            self.limits.passed(line.at, message);
        }
        let fields: Vec<_> = line.payload.iter().map(|field| self.field(field, line)).collect();
        let options = self.line_options(line);
        let details = format::LineDetails {
            text: if self.keeps_text(line) { self.names.text(&line.text) } else { 0 },
            options: self.line_options.position(options),
            group: line.group.map_or(NONE, |group| self.group_positions[group]),
            fields: self.fields.span(&fields),
            followups: self.followups(&line.followups),
        };
        let (name, details) = (self.names.text(&line.name), self.line_details.position(details));
        format::Line { id: Wide::new(id), name, details }
    }

    fn keeps_text(&self, line: &Line) -> bool {
        let file = self.model.files.get(line.at.file as usize);
        let is_comment =
            file.is_some_and(|file| file.language == Language::Txt) && line.text != line.name;
        !(self.options.strip_text || self.options.strip && is_comment)
    }

    fn field(&mut self, field: &'m Field, line: &Line) -> format::Field {
        let value = match &field.value {
            FieldValue::Text(text) if *text == line.name => operand(OperandKind::LINE_NAME, 0),
            FieldValue::Text(text) => operand(OperandKind::TEXT, self.names.text(text)),
            FieldValue::Number(number) => operand(OperandKind::NUMBER, number.to_bits()),
            FieldValue::Between(low, high) => {
                format::Operand { kind: OperandKind::BETWEEN, a: low.to_bits(), b: high.to_bits() }
            }
            FieldValue::Fact(key) => operand(OperandKind::FACT, self.names.key(key)),
        };
        format::Field { name: self.names.text(&field.name), value }
    }

    fn line_options(&mut self, line: &'m Line) -> format::LineOptions {
        // No `..`, so that a new option fails to compile until it is stored.
        let LineOptions {
            weight,
            odds,
            rare,
            condition,
            filled,
            first,
            last,
            once_each,
            predelay,
            delay,
            respeak,
            duration,
            passing,
            no_writes,
            timed,
            cuts_in,
            point_of_no_return,
            ref by,
        } = line.options;
        let at = line.at;
        // A rare line outweighs the rest, so its odds alone say how often it is heard.
        let usual_weight = if rare { Score::from_thousandths(MAX_WEIGHT) } else { Score::ONE };
        let (point_kind, point) = match point_of_no_return {
            None => (PointKind::ELSEWHERE, 0),
            Some(PointOfNoReturn::Time(time)) => (PointKind::TIME, time),
            Some(PointOfNoReturn::Mark(thousandths)) => (PointKind::MARK, thousandths.into()),
            Some(PointOfNoReturn::Reported) => (PointKind::REPORTED, 0),
        };
        format::LineOptions {
            flags: LineFlags::default()
                .with(LineFlags::FIRST, first)
                .with(LineFlags::LAST, last)
                .with(LineFlags::ONCE_EACH, once_each)
                .with(LineFlags::PREDELAY, predelay.is_some())
                .with(LineFlags::DELAY, delay.is_some())
                .with(LineFlags::RESPEAK, respeak.is_some())
                .with(LineFlags::DURATION, duration.is_some())
                .with(LineFlags::PASSING, passing)
                .with(LineFlags::CONDITIONAL, condition.is_some())
                .with(LineFlags::FILLED, filled)
                .with(LineFlags::TIMED, timed)
                .with(LineFlags::CUTS_IN, cuts_in)
                .with(LineFlags::NO_WRITES, no_writes),
            weight: self.limits.weight(weight.filter(|_| !rare).unwrap_or(usual_weight), at),
            odds: odds.unwrap_or(100).into(),
            predelay: self.limits.interval(predelay, at),
            delay: self.limits.interval(delay, at),
            respeak: self.limits.interval(respeak, at),
            duration: self.limits.time(duration.unwrap_or(0), at),
            point_kind,
            point: self.limits.time(point, at),
            by: by.as_ref().map(|by| self.names.target(by)).unwrap_or_default(),
        }
    }
}
