//! The libraries that this build keeps beside each runtime.

mod actions_slot;
#[cfg(feature = "agents")]
mod slot;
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
    pub stage: slot::Slot<sayso_agents::stage::Stage>,
    #[cfg(feature = "agents")]
    pub bodies: slot::Slot<sayso_agents::bodies::Bodies>,
    #[cfg(feature = "agents")]
    pub teammates: slot::Slot<sayso_agents::teammates::Teammates>,
}

/// A build without agents spends nothing on the stage, bodies or teammates, so it skips a save's.
const COUNT: usize = if cfg!(feature = "agents") { 5 } else { 2 };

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
        stage: slot::Slot::new("call sayso_stage_start first"),
        #[cfg(feature = "agents")]
        bodies: slot::Slot::new("call sayso_bodies_start first"),
        #[cfg(feature = "agents")]
        teammates: slot::Slot::new("call sayso_teammates_start first"),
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
            #[cfg(feature = "agents")]
            self.bodies.library(),
            #[cfg(feature = "agents")]
            self.teammates.library(),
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
            #[cfg(feature = "agents")]
            self.bodies.library_mut(),
            #[cfg(feature = "agents")]
            self.teammates.library_mut(),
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
