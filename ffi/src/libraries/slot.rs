//! A library of a runtime's, kept so that only the call that starts it leads a linker to its code.

use crate::guard::Outcome;
use crate::pointers::try_box;
use crate::status::Fault;
use alloc::boxed::Box;
use core::{marker::PhantomData, ptr};
use sayso::library::{Absent, AnyLibrary, Library};

pub(crate) struct Slot<L> {
    /// Nothing but an `L`.
    started: Option<Box<dyn AnyLibrary>>,
    absent: Absent,
    /// What to say until it is started.
    advice: &'static str,
    library: PhantomData<fn() -> L>,
}

impl<L: Library + 'static> Slot<L> {
    pub const fn new(advice: &'static str) -> Self {
        Self { started: None, absent: Absent::new(L::TAG, advice), advice, library: PhantomData }
    }

    pub fn start(&mut self, make: impl FnOnce() -> Outcome<L>) -> Outcome {
        if self.started.is_some() {
            return Err(Fault::invalid("it has already been started"));
        }
        self.started = Some(try_box(make()?)?);
        Ok(())
    }

    pub fn get(&self) -> Outcome<&L> {
        let started = self.started.as_deref().ok_or(Fault::invalid(self.advice))?;
        // SAFETY: `start` put an `L` there.
        Ok(unsafe { &*ptr::from_ref(started).cast() })
    }

    pub fn get_mut(&mut self) -> Outcome<&mut L> {
        let started = self.started.as_deref_mut().ok_or(Fault::invalid(self.advice))?;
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
