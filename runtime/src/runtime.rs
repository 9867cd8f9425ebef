//! The runtime itself. Its methods are in the modules of their subjects.

use crate::mounts::Mounts;
use crate::persist::{Answers, Recorder};
use crate::speech::Plan;
use crate::state::State;
use crate::vocabulary::Vocabulary;
use crate::{Config, Error, Host, Scratch, Simd, Time};
use alloc::{boxed::Box, sync::Arc};
use sayso_kernel::matcher::Lanes;

/// Mounted databases, speakers, and all that they remember and are about to say.
///
/// Methods that take `&self` may be called from many threads at once, each with its own [`Scratch`].
pub struct Runtime {
    pub(crate) engine: Engine,
    pub(crate) work: Work,
}

/// All that a query reads. It is apart from [`Work`] so that a query can borrow both.
pub(crate) struct Engine {
    pub config: Config,
    pub vocabulary: Vocabulary,
    pub mounts: Mounts,
    pub state: State,
    pub lanes: Lanes,
    pub host: Option<Box<dyn Host>>,
    pub tracing: bool,
    pub recorder: Option<Box<Recorder>>,
    /// In a replay, what the host answered.
    pub recorded_answers: Option<Box<Answers>>,
    /// Its address tells this runtime's scratches from another's.
    pub identity: Arc<()>,
}

/// Buffers that hold nothing from one call to the next.
pub(crate) struct Work {
    pub scratch: Scratch,
    pub plan: Plan,
}

impl Runtime {
    /// Reserves all the room that `config` asks for. The clock starts at 0.
    pub fn new(config: Config) -> Result<Self, Error> {
        config.validate()?;
        let vocabulary = Vocabulary::new(config.names)?;
        let engine = Engine {
            state: State::new(&config, &vocabulary)?,
            vocabulary,
            mounts: Mounts::default(),
            lanes: Lanes::new(Simd::best()).ok_or(Error::SimdUnavailable(Simd::best()))?,
            host: None,
            tracing: false,
            recorder: None,
            recorded_answers: None,
            identity: Arc::new(()),
            config,
        };
        let work = Work { scratch: Scratch::new(&engine)?, plan: Plan::new(&engine.config)? };
        Ok(Self { engine, work })
    }

    /// What the runtime was made with.
    pub fn config(&self) -> &Config {
        &self.engine.config
    }

    /// Sets who answers game-defined tests and receives notices.
    pub fn set_host(&mut self, host: Box<dyn Host>) {
        self.engine.host = Some(host);
    }

    /// Turns calls to [`Host::trace`] on or off. They start off.
    pub fn set_tracing(&mut self, on: bool) {
        self.engine.tracing = on;
    }

    /// The vector instructions in use: at first, [`Simd::best`].
    pub fn simd(&self) -> Simd {
        self.engine.lanes.level()
    }

    /// Forces a level of vector instructions, if the CPU is known to have it.
    pub fn set_simd(&mut self, level: Simd) -> Result<(), Error> {
        self.engine.lanes = Lanes::new(level).ok_or(Error::SimdUnavailable(level))?;
        Ok(())
    }

    /// For hosts without `std`, which vouch for the CPU themselves.
    #[doc(hidden)]
    pub fn set_lanes(&mut self, lanes: Lanes) {
        self.engine.lanes = lanes;
    }

    /// The sum of all the time that [`Runtime::advance`] has let pass. A load restores it.
    pub fn now(&self) -> Time {
        self.engine.state.now
    }
}
