//! The libraries that this build keeps beside each runtime.

mod actions_slot;
#[cfg(feature = "agents")]
mod stage_slot;
#[cfg(feature = "story")]
mod story_slot;

pub(crate) use actions_slot::ActionsSlot;

use crate::guard::{Outcome, read, write};
use crate::{sayso_runtime, sayso_status};
use sayso::Runtime;
use sayso::library::AnyLibrary;

pub(crate) struct Libraries {
    #[cfg(feature = "story")]
    pub story: story_slot::StorySlot,
    #[cfg(not(feature = "story"))]
    story: sayso::library::Absent,
    pub actions: ActionsSlot,
    #[cfg(feature = "agents")]
    pub stage: stage_slot::StageSlot,
}

/// A build without agents spends nothing on the stage, so it skips a save's.
const COUNT: usize = if cfg!(feature = "agents") { 3 } else { 2 };

impl Libraries {
    pub const NEW: Self = Self {
        #[cfg(feature = "story")]
        story: story_slot::StorySlot::NEW,
        #[cfg(not(feature = "story"))]
        story: sayso::library::Absent::new(
            *b"STRY",
            "this build of sayso has no story, and the save has one; turn on SAYSO_STORY",
        ),
        actions: ActionsSlot::NEW,
        #[cfg(feature = "agents")]
        stage: stage_slot::StageSlot::NEW,
    };

    pub fn all(&self) -> Outcome<[&dyn AnyLibrary; COUNT]> {
        #[cfg(feature = "story")]
        let story = self.story.library();
        #[cfg(not(feature = "story"))]
        let story = &self.story;
        Ok([
            story,
            self.actions.library()?,
            #[cfg(feature = "agents")]
            self.stage.library(),
        ])
    }

    pub fn all_mut(&mut self) -> Outcome<[&mut dyn AnyLibrary; COUNT]> {
        #[cfg(feature = "story")]
        let story = self.story.library_mut();
        #[cfg(not(feature = "story"))]
        let story = &mut self.story;
        Ok([
            story,
            self.actions.library_mut()?,
            #[cfg(feature = "agents")]
            self.stage.library_mut(),
        ])
    }
}

/// As [`write`], with the runtime's libraries.
pub(crate) unsafe fn write_with(
    runtime: *mut sayso_runtime,
    body: impl FnOnce(&mut Runtime, &mut Libraries) -> Outcome,
) -> sayso_status {
    // SAFETY: `write` has checked the pointer, and its borrow of the runtime covers the libraries.
    write(runtime, |inner| body(inner, unsafe { &mut *(*runtime).libraries.get() }))
}

/// As [`read`], with the runtime's libraries.
pub(crate) unsafe fn read_with(
    runtime: *const sayso_runtime,
    body: impl FnOnce(&Runtime, &Libraries) -> Outcome,
) -> sayso_status {
    // SAFETY: `read` has checked the pointer, and its borrow of the runtime covers the libraries.
    read(runtime, |inner| body(inner, unsafe { &*(*runtime).libraries.get() }))
}
