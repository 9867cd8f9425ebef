//! What an action returns.

use super::text::Reason;

/// An action's own result, which is the only way from one action to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub enum Transition<A> {
    /// Carry on.
    Continue,
    /// End this action, and start another in its place.
    ChangeTo(A, Reason),
    /// Bury this action under another, until that is done.
    SuspendFor(A, Reason),
    /// End this action, and resume the one that it buried.
    Done(Reason),
}

impl<A> Transition<A> {
    /// [`Transition::ChangeTo`].
    pub fn change_to(next: A, reason: impl Into<Reason>) -> Self {
        Self::ChangeTo(next, reason.into())
    }

    /// [`Transition::SuspendFor`].
    pub fn suspend_for(next: A, reason: impl Into<Reason>) -> Self {
        Self::SuspendFor(next, reason.into())
    }

    /// [`Transition::Done`].
    pub fn done(reason: impl Into<Reason>) -> Self {
        Self::Done(reason.into())
    }

    /// As the response to an event.
    pub fn at(self, priority: Priority) -> Option<Response<A>> {
        Some(Response { transition: self, priority })
    }

    pub(super) fn ends(&self) -> bool {
        matches!(self, Self::ChangeTo(..) | Self::Done(_))
    }
}

/// An action's response to an event, which waits for its actor's next update.
///
/// [`Transition::Continue`] sustains the action: the event goes no further, and until that update
/// the action's responses of lower priority are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Response<A> {
    /// What the action will do.
    pub transition: Transition<A>,
    /// How it fares against the action's other responses.
    pub priority: Priority,
}

/// Of one action's responses between two updates, the highest counts, and of equals the latest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Priority {
    /// The usual one.
    #[default]
    Try,
    /// It outranks `Try`.
    Important,
    /// It outranks both. If another replaces its transition, the host gets a notice.
    Critical,
}

sayso::wire::wire_enum!(Priority { 0 => Try, 1 => Important, 2 => Critical, });
