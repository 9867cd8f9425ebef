//! What an action returns.

/// An action's own result, which is the only way from one action to another. Each has a reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Transition<A> {
    /// Carry on.
    Continue,
    /// End this action, and start another in its place.
    ChangeTo(A, &'static str),
    /// Bury this action under another, until that is done.
    SuspendFor(A, &'static str),
    /// End this action, and resume the one that it buried.
    Done(&'static str),
}

/// Which of an action's responses to events counts, if it gives several between two updates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Any later response replaces it.
    #[default]
    Try,
    /// It outranks `Try`.
    Important,
    /// It outranks both.
    Critical,
}
