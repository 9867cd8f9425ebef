//! Groups, lines and followups.

use super::{CriterionId, Place, Score, Time};

/// A position in [`Model::groups`](super::Model::groups).
pub type GroupId = usize;

#[derive(Clone, Debug, Default)]
pub struct Group {
    /// For lines written inside a rule, the rule's name.
    pub name: String,
    /// Written inside a rule, so it has no name that others can use.
    pub inline: bool,
    /// The base defines it, and it has no lines here.
    pub imported: bool,
    pub permit_repeats: bool,
    pub sequential: bool,
    pub no_repeat: bool,
    pub lines: Vec<Line>,
    pub at: Place,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// The id as written. In `.txt` the line's value; for a reference, the group's name.
    pub name: String,
    /// `name` is an id by itself. Otherwise the id is made from the group's name, `name`, and how
    /// many lines of that name come before it in the group.
    pub has_own_id: bool,
    /// The words spoken, without any mark of a point of no return. In `.txt`, a `print` line's
    /// value or any other's trailing comment.
    pub text: String,
    /// The group that picks in this line's place.
    pub group: Option<GroupId>,
    /// In `.txt`, the line's type with its value, then the options that are for the game.
    pub payload: Vec<Field>,
    pub followups: Vec<Followup>,
    pub options: LineOptions,
    pub options_as_fields: Vec<OptionAsField>,
    pub production: Option<Box<Production>>,
    /// It has no id yet. `name` stands in for one, and `at` is where one belongs.
    pub lacks_id: bool,
    pub at: Place,
}

impl Line {
    pub fn production(&self) -> &Production {
        static NONE: Production = Production { note: None, limit: None, status: None };
        self.production.as_deref().unwrap_or(&NONE)
    }
}

/// What a line says to those who translate and record it. None of it goes into a database.
#[derive(Clone, Debug, Default)]
pub struct Production {
    pub note: Option<String>,
    /// In characters, of which a wide one counts twice.
    pub limit: Option<u32>,
    pub status: Option<String>,
}

impl Production {
    pub fn is_cut(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.eq_ignore_ascii_case("cut"))
    }
}

/// A payload field with an option's name. A game may want it, so only the checks report it.
#[derive(Clone, Debug)]
pub struct OptionAsField {
    pub name: String,
    pub at: Place,
    pub help: String,
}

impl OptionAsField {
    pub fn message(&self) -> String {
        format!("{}= makes a payload field for the game, and does not set the option", self.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineOptions {
    /// 1 unless given. Never negative.
    pub weight: Option<Score>,
    /// Percent. 100 unless given.
    pub odds: Option<u8>,
    /// When its odds come up, it is the one that is picked.
    pub rare: bool,
    /// It is in its group only while this passes.
    pub condition: Option<CriterionId>,
    /// Each `{name}` in its text stands for the payload field of that name.
    pub filled: bool,
    pub first: bool,
    pub last: bool,
    /// Each speaker says it once at most.
    pub once_each: bool,
    pub predelay: Option<Interval>,
    pub delay: Option<Interval>,
    /// The speaker stays silent on this concept for so long.
    pub respeak: Option<Interval>,
    /// How long it lasts where the game reports no end. 0 ends at once in any game, as `print` does.
    pub duration: Option<Time>,
    /// It leaves a line that its speaker is saying alone. Only `.txt` has such lines.
    pub passing: bool,
    /// Its rule's write-backs are not made. Only `.txt` has such lines.
    pub no_writes: bool,
    /// It ends after `duration` even in a game that reports ends. Only Mapbase has such lines.
    pub timed: bool,
    /// It is spoken whatever its speaker is saying or is about to say. Only Source 2 has such lines.
    pub cuts_in: bool,
    /// In a beat.
    pub point_of_no_return: Option<PointOfNoReturn>,
    /// In a beat, who speaks it, if not the one who began the beat.
    pub by: Option<Target>,
}

/// A time drawn between two. `low <= high`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub low: Time,
    pub high: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointOfNoReturn {
    /// So long after the line starts.
    Time(Time),
    /// So many thousandths of the way through the line's text.
    Mark(u32),
    /// When the game's audio says so.
    Reported,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub value: FieldValue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FieldValue {
    Text(String),
    Number(f32),
    /// Drawn afresh each time.
    Between(f32, f32),
    /// The value of this key in the query.
    Fact(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Number(f32),
    Word(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Constant(Constant),
    /// The value of this key in the query.
    Fact(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Issuer,
    Named(String),
    /// The speaker that this fact refers to, such as `subject` or `from`.
    Fact(String),
    /// The first speaker whose name fits one of Mapbase's patterns.
    Pattern(String),
    /// Whoever spoke before the issuer.
    Last,
    Any,
    All,
}

#[derive(Clone, Debug)]
pub struct Followup {
    pub target: Target,
    pub concept: String,
    pub facts: Vec<CarriedFact>,
    pub delay: Time,
    /// `delay` counts from the start of the line, not its end.
    pub from_start: bool,
    pub at: Place,
}

#[derive(Clone, Debug)]
pub struct CarriedFact {
    /// With `world` in front, if `remembered`.
    pub key: String,
    pub value: Operand,
    /// Written to the world for good if the respondent speaks.
    pub remembered: bool,
}
