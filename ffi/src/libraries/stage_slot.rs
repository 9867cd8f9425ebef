//! A runtime's stage, kept so that only `sayso_stage_start` leads a linker to its code.

use crate::guard::Outcome;
use crate::pointers::try_box;
use crate::status::Fault;
use alloc::boxed::Box;
use core::ptr;
use sayso::library::{Absent, AnyLibrary, Library};
use sayso_agents::stage::Stage;

const NOT_STARTED: &str = "call sayso_stage_start first";

pub(crate) struct StageSlot {
    /// Nothing but a `Stage`.
    started: Option<Box<dyn AnyLibrary>>,
    absent: Absent,
}

impl StageSlot {
    pub const NEW: Self = Self { started: None, absent: Absent::new(Stage::TAG, NOT_STARTED) };

    pub fn start(&mut self, make: impl FnOnce() -> Outcome<Stage>) -> Outcome {
        if self.started.is_some() {
            return Err(Fault::invalid("the stage has already been started"));
        }
        self.started = Some(try_box(make()?)?);
        Ok(())
    }

    pub fn get(&self) -> Outcome<&Stage> {
        let started = self.started.as_deref().ok_or(Fault::invalid(NOT_STARTED))?;
        // SAFETY: `start` put a `Stage` there.
        Ok(unsafe { &*ptr::from_ref(started).cast() })
    }

    pub fn get_mut(&mut self) -> Outcome<&mut Stage> {
        let started = self.started.as_deref_mut().ok_or(Fault::invalid(NOT_STARTED))?;
        // SAFETY: as above.
        Ok(unsafe { &mut *ptr::from_mut(started).cast() })
    }

    pub fn library(&self) -> &dyn AnyLibrary {
        self.started.as_deref().unwrap_or(&self.absent)
    }

    pub fn library_mut(&mut self) -> &mut dyn AnyLibrary {
        self.started.as_deref_mut().unwrap_or(&mut self.absent)
    }
}
