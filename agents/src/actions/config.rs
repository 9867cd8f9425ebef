//! Capacities, and why a call is refused.

use alloc::collections::TryReserveError;
use core::fmt;
use sayso::library::fallible::display;

/// How deep children may nest, counting the outermost action. Queries nest no deeper either.
pub const MAX_NESTING: usize = 16;

/// The room that is reserved, once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// Speakers that have behaviours.
    pub actors: u32,
    /// Behaviours of each actor.
    pub behaviours: u32,
    /// Actions of all actors together, with those that are buried and children.
    pub actions: u32,
    /// Actions in any one stack, so that one that grows without end leaves room for the others.
    pub depth: u32,
    /// Events that follow from one event, or from one actor's update.
    pub events: u32,
    /// Transitions that each actor remembers.
    pub history: u32,
    /// Starts and resumes in one update of one behaviour. More are taken to be endless.
    pub transitions: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            actors: 64,
            behaviours: 4,
            actions: 512,
            depth: 32,
            events: 256,
            history: 8,
            transitions: 64,
        }
    }
}

/// A capacity, named as in [`Config`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Capacity {
    Actors,
    Behaviours,
    Actions,
    Depth,
    Events,
}

/// Why a call was refused, or a transition was not made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The runtime refused.
    Runtime(sayso::Error),
    /// A capacity is used up.
    Full(Capacity),
    /// The speaker has never been given a behaviour, or its actor was removed.
    NoActor,
    /// The call cannot be made from inside an action.
    InCallback,
    /// An argument or an answer makes no sense, for this reason.
    Invalid(&'static str),
}

impl Error {
    /// What it says, unless it is the runtime's.
    pub fn message(&self) -> Option<&'static str> {
        Some(match self {
            Self::Runtime(_) => return None,
            Self::Full(Capacity::Actors) => "the action stack's capacity \"actors\" is used up",
            Self::Full(Capacity::Behaviours) => {
                "the action stack's capacity \"behaviours\" is used up"
            }
            Self::Full(Capacity::Actions) => "the action stack's capacity \"actions\" is used up",
            Self::Full(Capacity::Depth) => "the action stack's capacity \"depth\" is used up",
            Self::Full(Capacity::Events) => "the action stack's capacity \"events\" is used up",
            Self::NoActor => "the speaker has no behaviours",
            Self::InCallback => "this cannot be called from inside an action",
            Self::Invalid(why) => why,
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runtime(error) => error.fmt(f),
            _ => f.write_str(self.message().unwrap_or_default()),
        }
    }
}

impl core::error::Error for Error {}

impl From<sayso::Error> for Error {
    fn from(error: sayso::Error) -> Self {
        Self::Runtime(error)
    }
}

impl From<TryReserveError> for Error {
    fn from(error: TryReserveError) -> Self {
        Self::Runtime(error.into())
    }
}

impl From<Error> for sayso::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Runtime(error) => error,
            error => display(&error).map_or(Self::OutOfMemory, Self::Library),
        }
    }
}
