//! Why a call on a mesh, on bodies or on teammates is refused.

use crate::vector::{Vec3, is_sound};
use alloc::collections::TryReserveError;
use core::fmt;
use sayso::library::fallible::display;

/// Why a call on a mesh, on [bodies](crate::bodies) or on [teammates](crate::teammates) is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The runtime refused, or the allocator did.
    Runtime(sayso::Error),
    /// The mesh's area with this number is wrong, for this reason.
    Area(u32, &'static str),
    /// The mesh's link with this number is wrong, for this reason.
    Link(u32, &'static str),
    /// No body, or no teammate, has this id.
    Unknown(u64),
    /// Another has this id.
    Duplicate(u64),
    /// The capacity of this name is used up.
    Full(&'static str),
    /// An argument or an answer makes no sense, for this reason.
    Invalid(&'static str),
}

pub(crate) fn sound(point: [f32; 3]) -> Result<Vec3, Error> {
    let why = "a coordinate is not a number from -1,000,000 to 1,000,000";
    Some(Vec3::from(point)).filter(|&it| is_sound(it)).ok_or(Error::Invalid(why))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runtime(error) => error.fmt(f),
            Self::Area(area, why) => write!(f, "area {area} {why}"),
            Self::Link(link, why) => write!(f, "link {link} {why}"),
            Self::Unknown(id) => write!(f, "none has been added with the id {id}"),
            Self::Duplicate(id) => write!(f, "one has already been added with the id {id}"),
            Self::Full(name) => write!(f, "the capacity \"{name}\" is used up"),
            Self::Invalid(why) => f.write_str(why),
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
