//! What the game is told.

use super::draw::Dice;
use super::format::{Action, Kind, MAX_ROLES, Name, Value};
use super::repertoire::Repertoire;
use super::schedule::Spot;
use super::state::{ActionTicket, Frame, Performance, Reason, Run};
use sayso::wire::{Reader, Wire, Writer, wire_enum, wire_struct};
use sayso::{Error, Time};

/// What has happened. Each beginning and each start gets exactly one end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CueKind {
    /// The first cue of a performance.
    #[default]
    PerformanceBegan,
    /// Its last.
    PerformanceEnded,
    /// A behaviour fills a block or a branch.
    BehaviourBegan,
    /// It is over.
    BehaviourEnded,
    /// Do it. Each round of a loop starts anew, and so does what comes back after a branch.
    ActionStarted,
    /// Stop doing it.
    ActionEnded,
    /// An event's branch was not taken.
    EventIgnored,
}

/// What an action is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ActionKind {
    /// The game's own. It ends when the game says so.
    Do,
    /// A clip for the game to play. It ends by itself.
    Play,
    /// A concept is raised. The line comes in the runtime's cues.
    Say,
    /// A pause.
    Wait,
    /// A write to memory.
    Remember,
}

impl ActionKind {
    /// The word that a script writes it with.
    #[doc(hidden)]
    pub fn keyword(self) -> &'static str {
        ["do", "play", "say", "wait", "remember"][self as usize]
    }
}

/// The value of a field of an action's payload.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Field<'a> {
    /// As written. A NUL follows it in memory.
    Text(&'a str),
    /// As written, or drawn from a range.
    Number(f32),
    /// The lasting id of whoever plays a role, unless they have gone.
    Speaker(Option<u64>),
}

/// The lasting id of each role's participant.
#[derive(Clone, Copy, Default)]
pub(super) struct Cast([Option<u64>; MAX_ROLES], u32);

impl Wire for Cast {
    fn write(&self, writer: &mut Writer) {
        self.0.iter().for_each(|id| writer.put(id));
        writer.put(&self.1);
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut ids = [None; MAX_ROLES];
        ids.iter_mut().try_for_each(|id| reader.get().map(|read| *id = read))?;
        Ok(Self(ids, reader.get()?))
    }
}

/// A cue in the queue.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub kind: CueKind,
    pub reason: Reason,
    pub time: Time,
    pub performance: u64,
    pub strategy: u64,
    /// With the set of those who have gone.
    pub cast: Cast,
    /// A block's position, and the edition of its behaviour.
    pub frame: Option<(u32, u64)>,
    pub action: Option<u32>,
    pub clip: u32,
    pub ticket: u64,
    pub offset: Time,
    pub blends: bool,
    pub dice: Dice,
}

wire_enum!(CueKind {
    0 => PerformanceBegan, 1 => PerformanceEnded, 2 => BehaviourBegan, 3 => BehaviourEnded,
    4 => ActionStarted, 5 => ActionEnded, 6 => EventIgnored,
});
wire_struct!(Record {
    kind,
    reason,
    time,
    performance,
    strategy,
    cast,
    frame,
    action,
    clip,
    ticket,
    offset,
    blends,
    dice
});

impl Record {
    pub fn new(kind: CueKind, run: &Run) -> Self {
        let mut cast = Cast::default();
        for (at, member) in run.cast.iter().enumerate() {
            cast.0[at] = Some(member.id);
            cast.1 |= u32::from(!member.is_present) << at;
        }
        Self {
            kind,
            time: run.clock,
            performance: run.id,
            strategy: run.strategy,
            cast,
            ..Self::default()
        }
    }

    pub fn of_frame(kind: CueKind, run: &Run, frame: &Frame) -> Self {
        Self { frame: Some((frame.block, frame.behaviour)), ..Self::new(kind, run) }
    }

    pub fn of_action(kind: CueKind, run: &Run, (frame, action): Spot) -> Self {
        let (frame, step) = (&run.frames[frame], &run.frames[frame].steps[action]);
        Self {
            action: Some(action as u32),
            clip: step.clip,
            ticket: step.ticket,
            offset: step.played,
            blends: step.blends,
            dice: frame.dice.of(action),
            ..Self::of_frame(kind, run, frame)
        }
    }

    /// `None` if it refers to something that is not there, as only a damaged save's can.
    pub fn resolve(self, repertoire: &Repertoire) -> Option<Cue<'_>> {
        let strategy = repertoire.find_strategy(self.strategy)?;
        let mut cue = Cue {
            record: self,
            strategy: &strategy.name,
            roles: &strategy.roles,
            frame: None,
            action: None,
        };
        let Some((block, behaviour)) = self.frame else { return Some(cue) };
        let behaviour = repertoire.find_behaviour(behaviour)?;
        cue.frame = Some((&strategy.blocks.get(block as usize)?.name, &behaviour.name));
        let Some(action) = self.action else { return Some(cue) };
        let action = behaviour.actions.get(action as usize)?;
        Some(Cue { action: Some((behaviour.role_of(action), action)), ..cue })
    }
}

/// News of a performance, from [`Stage::poll`](super::Stage::poll). Each name is followed in memory
/// by a NUL, and is empty where the kind of cue has none.
#[derive(Clone, Copy)]
pub struct Cue<'a> {
    pub(super) record: Record,
    pub(super) strategy: &'a Name,
    pub(super) roles: &'a [Name],
    /// The block and the behaviour.
    pub(super) frame: Option<(&'a Name, &'a Name)>,
    /// With its role.
    pub(super) action: Option<(&'a Name, &'a Action)>,
}

fn text(name: Option<&Name>) -> &str {
    name.map_or(&"\0"[..0], |name| name)
}

impl<'a> Cue<'a> {
    /// What has happened.
    pub fn kind(self) -> CueKind {
        self.record.kind
    }

    /// Why it ended, or was ignored.
    pub fn reason(self) -> Reason {
        self.record.reason
    }

    /// When, which may be before the end of the frame.
    pub fn time(self) -> Time {
        self.record.time
    }

    /// Where.
    pub fn performance(self) -> Performance {
        Performance(self.record.performance)
    }

    /// What is being performed.
    pub fn strategy(self) -> &'a str {
        self.strategy
    }

    /// The block or the branch.
    pub fn block(self) -> &'a str {
        text(self.frame.map(|it| it.0))
    }

    /// What fills it.
    pub fn behaviour(self) -> &'a str {
        text(self.frame.map(|it| it.1))
    }

    /// Whose action it is.
    pub fn role(self) -> &'a str {
        text(self.action.map(|it| it.0))
    }

    fn player(self, role: &Name) -> Option<usize> {
        self.roles.iter().take(MAX_ROLES).position(|it| it == role)
    }

    /// The lasting id of the speaker who plays that role, or did.
    pub fn speaker_id(self) -> Option<u64> {
        self.record.cast.0[self.player(self.action?.0)?]
    }

    /// What to give [`Stage::end_action`](super::Stage::end_action).
    pub fn ticket(self) -> Option<ActionTicket> {
        self.action.map(|_| ActionTicket(self.record.ticket))
    }

    /// What kind of action it is.
    pub fn action(self) -> Option<ActionKind> {
        Some(match self.action?.1.kind {
            Kind::Do(_) => ActionKind::Do,
            Kind::Play { .. } => ActionKind::Play,
            Kind::Say(_) => ActionKind::Say,
            Kind::Wait(_) | Kind::Halt { .. } => ActionKind::Wait,
            Kind::Remember(_) => ActionKind::Remember,
        })
    }

    /// The game's action, the clip, the concept, or the first key that is written.
    pub fn name(self) -> &'a str {
        text(self.action.and_then(|(_, action)| match &action.kind {
            Kind::Do(name) | Kind::Say(name) => Some(name),
            Kind::Play { clips, .. } => clips.get(self.record.clip as usize).map(|clip| &clip.name),
            Kind::Remember(writes) => writes.first().map(|write| &write.key),
            Kind::Wait(_) | Kind::Halt { .. } => None,
        }))
    }

    /// What other actions call it: the name after `as`, or else its first.
    pub fn label(self) -> &'a str {
        text(self.action.map(|it| &it.1.label))
    }

    /// How much of the action had been played before a branch, if it resumes.
    pub fn offset(self) -> Time {
        self.record.offset
    }

    /// Whether the clip does not start from the character's pose, so the game must blend.
    pub fn blends(self) -> bool {
        self.record.blends
    }

    /// The action's fields.
    pub fn payload(self) -> impl Iterator<Item = (&'a str, Field<'a>)> {
        let Record { dice, cast: Cast(ids, gone), .. } = self.record;
        self.action.into_iter().flat_map(|it| &it.1.fields).map(move |(name, value)| {
            let field = match value {
                Value::Text(text) => Field::Text(text),
                Value::Number { low, high } => {
                    Field::Number(dice.of(name.id()).number(*low, *high))
                }
                Value::Role(role) => Field::Speaker(
                    self.player(role).filter(|at| gone >> at & 1 == 0).and_then(|at| ids[at]),
                ),
            };
            (&**name, field)
        })
    }
}
