//! Reading rules and lines. Every string here is followed in memory by a NUL.

use super::{Mounted, Mounts, Reference, Spot};
use crate::clock::Time;
use crate::draw::{Dice, Purpose};
use core::fmt;
use sayso_kernel::format::{self, LineFlags, NONE, OperandKind, RuleFlags};
use sayso_kernel::identity;
use sayso_kernel::{Database, Fact, RuleHandle, Value};

/// Where something was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location<'a> {
    /// The path, from the folder of the database's entry file.
    pub file: &'a str,
    /// The line, or a spreadsheet's row, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Mounted {
    pub(crate) fn location(&self, places: &[format::Place], position: u32) -> Option<Location<'_>> {
        let tables = self.tables();
        let place = places.get(position as usize).filter(|place| place.line != 0)?;
        let file = tables.text.get(tables.source.files[place.file as usize]);
        Some(Location { file, line: place.line, column: place.column })
    }
}

/// A rule in a mounted database.
#[derive(Clone, Copy)]
pub struct Rule<'a> {
    pub(crate) mounted: &'a Mounted,
    pub(crate) spot: Spot,
    pub(crate) record: &'a format::Rule,
    pub(crate) options: &'a format::RuleOptions,
}

impl<'a> Rule<'a> {
    #[inline(always)]
    pub(crate) fn new(mounts: &'a Mounts, spot: Spot) -> Self {
        let mounted = mounts.at(spot);
        let record = &mounted.tables().rules.rules[spot.position as usize];
        let options = &mounted.tables().rules.options[record.options as usize];
        Self { mounted, spot, record, options }
    }

    #[inline(always)]
    pub(crate) fn is_beat(self) -> bool {
        self.record.flags.has(RuleFlags::BEAT)
    }

    /// The positions of its groups, in its own database.
    #[inline(always)]
    pub(crate) fn groups(self) -> &'a [u32] {
        self.record.groups.of(self.mounted.tables().rules.lists)
    }

    #[inline(always)]
    pub(crate) fn reference(self) -> Reference {
        Reference { id: self.id(), home: self.mounted.handle.0, position: self.spot.position }
    }

    /// Its identity, which is the same in every build and on every machine.
    #[inline(always)]
    pub fn id(self) -> u64 {
        self.record.id.get()
    }

    /// Its handle, as a match gives it.
    pub fn handle(self) -> RuleHandle {
        RuleHandle { generation: self.mounted.matcher.generation(), position: self.spot.position }
    }

    /// Its name, as written.
    #[inline]
    pub fn name(self) -> &'a str {
        self.mounted.tables().text.get(self.record.name)
    }

    /// The database that holds it.
    pub fn database(self) -> &'a Database {
        self.mounted.database()
    }

    /// Where it was written, unless the database is stripped.
    pub fn location(self) -> Option<Location<'a>> {
        self.mounted.location(self.mounted.tables().source.rules, self.spot.position)
    }
}

/// A line in a mounted database.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub(crate) mounted: &'a Mounted,
    pub(crate) spot: Spot,
    record: &'a format::Line,
    pub(crate) details: &'a format::LineDetails,
    pub(crate) options: &'a format::LineOptions,
}

impl<'a> Line<'a> {
    #[inline(always)]
    pub(crate) fn new(mounts: &'a Mounts, spot: Spot) -> Self {
        Self::in_database(mounts.at(spot), spot)
    }

    /// `mounted` is the spot's.
    #[inline(always)]
    pub(crate) fn in_database(mounted: &'a Mounted, spot: Spot) -> Self {
        let tables = &mounted.tables().lines;
        let record = &tables.lines[spot.position as usize];
        let details = &tables.details[record.details as usize];
        Self { mounted, spot, record, details, options: &tables.options[details.options as usize] }
    }

    #[inline(always)]
    pub(crate) fn reference(self) -> Reference {
        Reference { id: self.id(), home: self.mounted.handle.0, position: self.spot.position }
    }

    /// Its identity, which is the same in every build and on every machine.
    #[inline(always)]
    pub fn id(self) -> u64 {
        self.record.id.get()
    }

    /// Its id as written. In Valve's scripts, its value.
    #[inline]
    pub fn name(self) -> &'a str {
        self.mounted.tables().text.get(self.record.name)
    }

    /// The database that holds it.
    pub fn database(self) -> &'a Database {
        self.mounted.database()
    }

    /// The words that are spoken.
    #[inline]
    pub fn text(self) -> &'a str {
        self.mounted.tables().text.get(self.details.text)
    }

    /// Whether its text has values to fill in, as [`Cue::filled_text`](crate::Cue::filled_text) does.
    #[inline]
    pub fn is_filled(self) -> bool {
        self.options.flags.has(LineFlags::FILLED)
    }

    /// How long it lasts, if it says.
    #[inline]
    pub fn duration(self) -> Option<Time> {
        self.options.flags.has(LineFlags::DURATION).then(|| self.options.duration.get())
    }

    /// Its payload's fields. Those that take a value from a query are missing here: a
    /// [`Cue`](crate::Cue) has them.
    pub fn payload(self) -> impl Iterator<Item = (&'a str, Payload<'a>)> {
        payload_of(self, &[], Dice::default())
    }

    /// Where it was written, unless the database is stripped.
    pub fn location(self) -> Option<Location<'a>> {
        self.mounted.location(self.mounted.tables().source.lines, self.spot.position)
    }
}

/// The value of one field of a payload.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Payload<'a> {
    /// Text, as written. A NUL follows it in memory.
    Text(&'a str),
    /// A number, or the value of a fact when the line was chosen.
    Value(Value),
}

pub(crate) fn payload_of<'a>(
    line: Line<'a>,
    facts: &'a [Fact],
    dice: Dice,
) -> impl Iterator<Item = (&'a str, Payload<'a>)> + Clone {
    let (matcher, tables) = (&line.mounted.matcher, line.mounted.tables());
    line.details.fields.of(tables.lines.fields).iter().map(move |field| {
        let (name, operand) = (tables.text.get(field.name), field.value);
        let value = match operand.kind {
            OperandKind::TEXT => return (name, Payload::Text(tables.text.get(operand.a))),
            OperandKind::LINE_NAME => return (name, Payload::Text(line.name())),
            OperandKind::FACT => {
                let fact = facts.iter().find(|fact| fact.key == matcher.key(operand.a));
                fact.map_or(Value::MISSING, |fact| fact.value)
            }
            OperandKind::BETWEEN => {
                const STEPS: u64 = 1 << 24;
                let along = dice.below(Purpose::Payload, identity::of_name(name), STEPS + 1) as f32
                    / STEPS as f32;
                let (low, high) = (f32::from_bits(operand.a), f32::from_bits(operand.b));
                Value::number(low + (high - low) * along)
            }
            _ => matcher.constant(&operand),
        };
        (name, Payload::Value(value))
    })
}

impl Mounts {
    #[inline]
    pub fn rule_handle(&self, spot: Spot) -> RuleHandle {
        RuleHandle { generation: self.at(spot).matcher.generation(), position: spot.position }
    }

    pub fn rule_by_handle(&self, handle: RuleHandle) -> Option<Rule<'_>> {
        let spot = self.spot_of(handle)?;
        let count = self.at(spot).tables().rules.rules.len();
        ((spot.position as usize) < count).then(|| Rule::new(self, spot))
    }

    /// Empty if the rule is not mounted.
    pub fn rule_name(&self, rule: Reference) -> &str {
        self.resolve_rule(rule).map_or("", |spot| Rule::new(self, spot).name())
    }

    /// Empty if the line is not mounted.
    pub fn line_name(&self, line: Reference) -> &str {
        self.resolve_line(line).map_or("", |spot| Line::new(self, spot).name())
    }

    pub fn live_rules(&self) -> impl Iterator<Item = Rule<'_>> {
        let all = self.spots(|tables| tables.rules.rules.len());
        all.filter(|&spot| self.overrider(spot).is_none()).map(|spot| Rule::new(self, spot))
    }

    pub fn spoken_lines(&self) -> impl Iterator<Item = Line<'_>> {
        let all = self.spots(|tables| tables.lines.lines.len());
        all.map(|spot| Line::new(self, spot)).filter(|line| line.details.group == NONE)
    }

    /// Every position of a table, in every database.
    fn spots(&self, count: fn(&format::Tables<'_>) -> usize) -> impl Iterator<Item = Spot> {
        (0..).zip(&self.list).flat_map(move |(mount, mounted)| {
            (0..count(mounted.tables()) as u32).map(move |position| Spot { mount, position })
        })
    }
}
