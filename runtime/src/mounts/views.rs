//! Reading rules and lines. Every string here is followed in memory by a NUL.

use super::{Mounted, Mounts, Spot};
use crate::cue::{Payload, payload_of};
use crate::draw::Dice;
use crate::{Database, Runtime, Time};
use core::fmt;
use sayso_kernel::format::{self, LineFlags, NONE};

/// A rule that a match found. It goes stale when its database is unmounted or reloaded; to keep or
/// send a rule, use [`Rule::id`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct RuleHandle {
    pub(crate) edition: u32,
    pub(crate) position: u32,
}

impl RuleHandle {
    /// The handle as a number.
    pub fn to_bits(self) -> u64 {
        u64::from(self.position) << 32 | u64::from(self.edition)
    }

    /// The handle that gave `bits`.
    pub fn from_bits(bits: u64) -> Self {
        Self { edition: bits as u32, position: (bits >> 32) as u32 }
    }
}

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
    mounts: &'a Mounts,
    spot: Spot,
}

impl<'a> Rule<'a> {
    pub(crate) fn new(mounts: &'a Mounts, spot: Spot) -> Self {
        Self { mounts, spot }
    }

    /// Its identity, which is the same in every build and on every machine.
    pub fn id(self) -> u64 {
        self.mounts.rule(self.spot).id.get()
    }

    /// Its handle, as a match gives it.
    pub fn handle(self) -> RuleHandle {
        RuleHandle { edition: self.mounts.at(self.spot).edition, position: self.spot.position }
    }

    /// Its name, as written.
    pub fn name(self) -> &'a str {
        self.mounts.at(self.spot).tables().text.get(self.mounts.rule(self.spot).name)
    }

    /// The database that holds it.
    pub fn database(self) -> &'a Database {
        self.mounts.at(self.spot).matcher.database()
    }

    /// Where it was written, unless the database is stripped.
    pub fn location(self) -> Option<Location<'a>> {
        let mounted = self.mounts.at(self.spot);
        mounted.location(mounted.tables().source.rules, self.spot.position)
    }
}

/// A line in a mounted database.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    mounts: &'a Mounts,
    spot: Spot,
}

impl<'a> Line<'a> {
    pub(crate) fn new(mounts: &'a Mounts, spot: Spot) -> Self {
        Self { mounts, spot }
    }

    /// Its identity, which is the same in every build and on every machine.
    pub fn id(self) -> u64 {
        self.mounts.line(self.spot).id.get()
    }

    /// Its id as written. In Valve's scripts, its value.
    pub fn name(self) -> &'a str {
        self.mounts.at(self.spot).tables().text.get(self.mounts.line(self.spot).name)
    }

    /// The words that are spoken.
    pub fn text(self) -> &'a str {
        self.mounts.at(self.spot).tables().text.get(self.mounts.line_details(self.spot).text)
    }

    /// How long it lasts, if it says.
    pub fn duration(self) -> Option<Time> {
        let options = self.mounts.line_options(self.spot);
        options.flags.has(LineFlags::DURATION).then(|| options.duration.get())
    }

    /// Its payload's fields. Those that take a value from a query are missing here: a
    /// [`Cue`](crate::Cue) has them.
    pub fn payload(self) -> impl Iterator<Item = (&'a str, Payload<'a>)> {
        payload_of(self.mounts, self.spot, &[], Dice::default())
    }

    /// Where it was written, unless the database is stripped.
    pub fn location(self) -> Option<Location<'a>> {
        let mounted = self.mounts.at(self.spot);
        mounted.location(mounted.tables().source.lines, self.spot.position)
    }
}

impl Mounts {
    /// Every position of a table, in every database.
    pub(crate) fn spots(
        &self,
        count: fn(&format::Tables<'_>) -> usize,
    ) -> impl Iterator<Item = Spot> {
        (0..).zip(&self.list).flat_map(move |(mount, mounted)| {
            (0..count(mounted.tables()) as u32).map(move |position| Spot { mount, position })
        })
    }
}

/// # Rules and lines
impl Runtime {
    /// The rule that a match found, unless the handle is stale.
    pub fn rule(&self, handle: RuleHandle) -> Option<Rule<'_>> {
        let mounts = &self.engine.mounts;
        let spot = mounts.hinted(handle.edition, handle.position)?;
        ((spot.position as usize) < mounts.at(spot).tables().rules.rules.len())
            .then(|| Rule::new(mounts, spot))
    }

    /// The rule with this identity.
    pub fn find_rule(&self, id: u64) -> Option<Rule<'_>> {
        Some(Rule::new(&self.engine.mounts, self.engine.mounts.find_rule(id)?))
    }

    /// The line with this identity, so that a server can choose lines and its clients play them.
    pub fn find_line(&self, id: u64) -> Option<Line<'_>> {
        Some(Line::new(&self.engine.mounts, self.engine.mounts.find_line(id)?))
    }

    /// Every rule that is not replaced or switched off.
    pub fn rules(&self) -> impl Iterator<Item = Rule<'_>> {
        let mounts = &self.engine.mounts;
        let live = mounts
            .spots(|tables| tables.rules.rules.len())
            .filter(|&spot| mounts.overrider(spot).is_none());
        live.map(|spot| Rule::new(mounts, spot))
    }

    /// Every line, other than those that only refer to another group.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mounts = &self.engine.mounts;
        let spoken = mounts
            .spots(|tables| tables.lines.lines.len())
            .filter(|&spot| mounts.line_details(spot).group == NONE);
        spoken.map(|spot| Line::new(mounts, spot))
    }
}
