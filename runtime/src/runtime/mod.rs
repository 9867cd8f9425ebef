//! The public calls. Each checks its arguments, is recorded if it changes anything, and hands on.

mod crowds;
mod databases;
mod facts;
mod keyed;
mod matching;
mod memory;
mod messages;
mod names;
mod preloading;
mod recording;
mod saves;
mod scenes;
mod speakers;
mod speaking;

use crate::clock::Time;
use crate::config::Config;
use crate::error::Error;
use crate::persist::{Call, Log};
use crate::plan::Plan;
use crate::search;
use crate::speech::Engine;
use crate::state::{EarshotCandidates, Host, State};
use alloc::{boxed::Box, vec::Vec};
use core::{borrow::Borrow, ffi::CStr};
use sayso_kernel::Simd;
use sayso_kernel::matcher::Lanes;

/// Mounted databases, speakers, and all that they remember and are about to say.
///
/// Methods that take `&self` may be called from many threads at once, each with its own [`Scratch`].
pub struct Runtime {
    engine: Engine,
    recorder: Option<Box<dyn Log>>,
    /// For listing lines. It is empty until a game does.
    seen_lines: Vec<u32>,
}

/// One thread's room for queries. With one each, threads can share a [`Runtime`] without a lock.
///
/// It must be [refreshed](Runtime::refresh_scratch) after a mount, unmount or reload.
pub struct Scratch {
    search: search::Scratch,
    plan: Plan,
}

impl Runtime {
    /// Reserves all the room that `config` asks for. The clock starts at 0.
    pub fn new(config: Config) -> Result<Self, Error> {
        config.validate()?;
        Ok(Self { engine: Engine::new(config)?, recorder: None, seen_lines: Vec::new() })
    }

    /// What the runtime was made with.
    pub fn config(&self) -> &Config {
        &self.state().config
    }

    /// Sets who answers game-defined tests and receives notices.
    pub fn set_host(&mut self, host: Box<dyn Host>) {
        self.set_earshot_candidates(host.earshot_candidates());
        self.state_mut().callbacks.set_host(host);
    }

    pub(crate) fn set_earshot_candidates(&mut self, candidates: EarshotCandidates) {
        let State { callbacks, agenda, .. } = self.state_mut();
        callbacks.set_earshot_candidates(candidates);
        agenda.wake_all();
        self.record(|| Call::SetEarshotCandidates { candidates });
    }

    /// Turns calls to [`Host::begin_zone`] and [`Host::end_zone`] on or off. They start off.
    pub fn set_profiling(&mut self, on: bool) {
        self.state_mut().callbacks.set_profiling(on);
    }

    /// Turns calls to [`Host::trace`] on or off. They start off.
    pub fn set_tracing(&mut self, on: bool) {
        self.state_mut().callbacks.set_tracing(on);
    }

    /// The vector instructions in use: at first, [`Simd::best`].
    pub fn simd(&self) -> Simd {
        self.state().searcher.simd()
    }

    /// Forces a level of vector instructions, if the CPU is known to have it.
    pub fn set_simd(&mut self, level: Simd) -> Result<(), Error> {
        self.set_lanes(Lanes::new(level).ok_or(Error::SimdUnavailable(level))?);
        Ok(())
    }

    /// For hosts without `std`, which vouch for the CPU themselves.
    #[doc(hidden)]
    pub fn set_lanes(&mut self, lanes: Lanes) {
        self.state_mut().searcher.set_lanes(lanes);
    }

    /// The sum of all the time that [`Runtime::advance`] has let pass. A load restores it.
    pub fn now(&self) -> Time {
        self.state().clock.now()
    }

    #[inline]
    pub(crate) fn state(&self) -> &State {
        &self.engine.state
    }

    /// What is changed through this is not recorded.
    #[inline]
    pub(crate) fn state_mut(&mut self) -> &mut State {
        &mut self.engine.state
    }

    /// Runs a call, and logs it if a log is being kept.
    #[inline(always)]
    fn recorded<'a, T>(
        &mut self,
        call: impl FnOnce() -> Call<'a>,
        run: impl FnOnce(&mut Engine) -> T,
    ) -> T {
        // Previews ask the host too, and what they were told is not part of any call.
        if self.recorder.is_some() {
            self.engine.state.callbacks.clear_transcript();
        }
        let result = run(&mut self.engine);
        if let Some(recorder) = self.recorder.as_deref_mut() {
            recorder.call(&mut self.engine.state, &call());
        }
        result
    }

    /// Runs a call in a zone of the game's profiler. `this` is the runtime, or a borrow of it.
    #[inline(always)]
    pub(crate) fn in_zone<R: Borrow<Self>, T>(
        mut this: R,
        name: &'static CStr,
        run: impl FnOnce(&mut R) -> T,
    ) -> T {
        this.borrow().state().callbacks.zone(name, true);
        let result = run(&mut this);
        this.borrow().state().callbacks.zone(name, false);
        result
    }

    /// Logs a call that has succeeded, and that neither asks the host nor speaks.
    fn record<'a>(&mut self, call: impl FnOnce() -> Call<'a>) {
        self.recorded(call, |_| ());
    }
}
