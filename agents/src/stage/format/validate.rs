//! What is checked when a section is read. Nothing checks it again.

use super::{
    Action, Behaviour, Book, Change, Interval, Kind, MAX_CHOICES, MAX_PARTS, MAX_ROLES, Name,
    Strategy, Value, Write, deadlocked, members,
};

fn are_roles(names: &[Name]) -> bool {
    (1..=MAX_ROLES).contains(&names.len())
        && names
            .iter()
            .enumerate()
            .all(|(at, name)| !name.is_empty() && !names[..at].contains(name))
}

impl Book {
    pub fn is_sound(&self) -> bool {
        self.strategies.iter().all(Strategy::is_sound)
            && self.behaviours.iter().all(Behaviour::is_sound)
    }
}

impl Strategy {
    fn is_sound(&self) -> bool {
        let is_block = |at: usize| self.blocks.get(at).is_some_and(|block| !block.is_branch());
        are_roles(&self.roles)
            && self.blocks.len() <= MAX_PARTS
            && self.blocks.iter().all(|block| members(block.after).all(is_block))
            && self.blocks.iter().flat_map(|block| &block.events).all(|event| !event.is_empty())
            && deadlocked(self.blocks.len(), |at| self.blocks[at].after) == 0
    }
}

impl Behaviour {
    fn is_sound(&self) -> bool {
        let (tracks, actions) = (self.tracks.len(), self.actions.len());
        let is_placed = |(at, action): (usize, &Action)| {
            let is_there = |source: u32| (source as usize) < actions;
            let is_on_track = match action.kind {
                Kind::Halt { .. } => at < tracks && action.track as usize == at,
                _ => at >= tracks && (action.track as usize) < tracks,
            };
            is_on_track && action.inputs.iter().flat_map(|input| input.action).all(is_there)
        };
        are_roles(&self.tracks)
            && (tracks..=MAX_PARTS).contains(&actions)
            && self.actions.iter().all(Action::is_sound)
            && self.actions.iter().enumerate().all(is_placed)
            && deadlocked(actions, |at| self.actions[at].sources()) == 0
    }
}

impl Action {
    pub(crate) fn is_sound(&self) -> bool {
        let is_kind_sound = match &self.kind {
            Kind::Halt { .. } => true,
            Kind::Say(name) | Kind::Do(name) => !name.is_empty(),
            // A loop of no length would never let time pass.
            Kind::Play { clips, times } => {
                (1..=MAX_CHOICES).contains(&clips.len())
                    && *times > 0
                    && clips.iter().all(|clip| clip.length > 0)
            }
            Kind::Wait(time) => time.is_sound(),
            Kind::Remember(writes) => writes.iter().all(Write::is_sound),
        };
        is_kind_sound
            && self.inputs.len() <= 2 * MAX_PARTS
            && self.inputs.iter().all(|input| input.delay.is_sound())
            && self.fields.len() <= MAX_CHOICES
            && self.fields.iter().all(|(name, value)| !name.is_empty() && value.is_sound())
    }
}

impl Interval {
    fn is_sound(self) -> bool {
        self.low <= self.high
    }
}

impl Value {
    fn is_sound(&self) -> bool {
        !matches!(self, Self::Number { low, high } if !low.is_finite() || !high.is_finite())
    }
}

impl Write {
    fn is_sound(&self) -> bool {
        !self.key.is_empty()
            && match &self.change {
                Change::Set(value) => value.is_sound(),
                Change::Add { amount, default } => amount.is_finite() && default.is_finite(),
                Change::Toggle { .. } | Change::Forget => true,
            }
    }
}
