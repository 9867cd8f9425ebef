//! A runtime's action stack, kept so that only `sayso_actions_start` leads a linker to its code.

use crate::SAYSO_ERROR_IN_CALLBACK;
use crate::guard::Outcome;
use crate::status::Fault;
use alloc::boxed::Box;
use core::ptr::NonNull;
use sayso::library::{Absent, AnyLibrary};

pub(crate) struct ActionsSlot {
    /// A box, which a borrow of the slot must not reach into while a callback runs.
    started: Option<NonNull<dyn AnyLibrary>>,
    absent: Absent,
    /// While an action's callback runs, the actions that it was lent.
    pub lent: Option<NonNull<()>>,
}

impl ActionsSlot {
    pub const TAG: [u8; 4] = *b"ACTS";

    pub const NEW: Self = {
        let why = if cfg!(feature = "agents") {
            "the save has actions; call sayso_actions_start first"
        } else {
            "the save has actions; turn on SAYSO_AGENTS"
        };
        Self { started: None, absent: Absent::new(Self::TAG, why), lent: None }
    };

    /// Refuses what would read, replace or free the actions while one is in a callback.
    pub fn check_idle(&self) -> Outcome {
        let is_lent = cfg!(feature = "agents") && self.lent.is_some();
        if is_lent { Err(Fault::Status(SAYSO_ERROR_IN_CALLBACK)) } else { Ok(()) }
    }

    #[cfg(feature = "agents")]
    pub fn start(&mut self, library: Box<dyn AnyLibrary>) {
        self.started = Some(Box::leak(library).into());
    }

    #[cfg(feature = "agents")]
    pub fn started(&self) -> Option<NonNull<dyn AnyLibrary>> {
        self.started
    }

    pub fn library(&self) -> Outcome<&dyn AnyLibrary> {
        self.check_idle()?;
        // SAFETY: the slot owns it, and it is not lent.
        Ok(self.started.map_or(&self.absent, |it| unsafe { it.as_ref() }))
    }

    pub fn library_mut(&mut self) -> Outcome<&mut dyn AnyLibrary> {
        self.check_idle()?;
        // SAFETY: the slot owns it, and it is not lent.
        Ok(self.started.map_or(&mut self.absent, |mut it| unsafe { it.as_mut() }))
    }
}

impl Drop for ActionsSlot {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and a runtime whose actions are lent is not destroyed.
        drop(self.started.map(|it| unsafe { Box::from_raw(it.as_ptr()) }));
    }
}
