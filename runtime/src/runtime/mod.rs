//! The public calls. Each checks its arguments, is recorded if it changes anything, and hands on.

mod crowds;
mod databases;
mod facts;
mod matching;
mod names;
mod saves;
mod scenes;
mod speakers;
mod speaking;

use crate::clock::Time;
use crate::config::Config;
use crate::error::Error;
use crate::persist::{Call, Recorder};
use crate::plan::Plan;
use crate::search;
use crate::speech::Engine;
use crate::state::{Host, State};
use alloc::boxed::Box;
use sayso_kernel::Simd;
use sayso_kernel::matcher::Lanes;

/// Mounted databases, speakers, and all that they remember and are about to say.
///
/// Methods that take `&self` may be called from many threads at once, each with its own [`Scratch`].
pub struct Runtime {
    engine: Engine,
    recorder: Option<Box<Recorder>>,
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
        Ok(Self { engine: Engine::new(config)?, recorder: None })
    }

    /// What the runtime was made with.
    pub fn config(&self) -> &Config {
        &self.state().config
    }

    /// Sets who answers game-defined tests and receives notices.
    pub fn set_host(&mut self, host: Box<dyn Host>) {
        self.state_mut().callbacks.set_host(host);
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
        if let Some(recorder) = &mut self.recorder {
            recorder.begin(&mut self.engine.state, &call());
        }
        let result = run(&mut self.engine);
        if let Some(recorder) = &mut self.recorder {
            recorder.end(&mut self.engine.state);
        }
        result
    }

    /// Logs a call that has succeeded, and that neither asks the host nor speaks.
    fn record<'a>(&mut self, call: impl FnOnce() -> Call<'a>) {
        self.recorded(call, |_| ());
    }
}
