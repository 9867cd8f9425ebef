//! The action stack: a hierarchical state machine whose states can be suspended and resumed.
//!
//! A game implements [`Action`], keeps one [`Actions`] beside its runtime, gives speakers
//! behaviours, and updates them. Only an action's own result makes a transition.
//!
//! ```
//! use sayso::{Runtime, library::Setup, wire};
//! use sayso_agents::actions::{Action, Actions, Context, Priority, Response, Transition};
//!
//! enum Guard {
//!     Patrol,
//!     Chase { thief: u64 },
//! }
//! wire::wire_enum!(Guard { 0 => Patrol, 1 => Chase { thief }, });
//!
//! struct Saw(u64);
//!
//! impl Action for Guard {
//!     type World<'w> = Runtime;
//!     type Event = Saw;
//!
//!     fn name(&self) -> &str {
//!         match self {
//!             Self::Patrol => "Patrol",
//!             Self::Chase { .. } => "Chase",
//!         }
//!     }
//!
//!     fn update(&mut self, cx: &mut Context<Self>) -> Transition<Self> {
//!         match self {
//!             Self::Chase { .. } if cx.age > 5 * sayso::SECOND => Transition::done("gave up"),
//!             _ => Transition::Continue,
//!         }
//!     }
//!
//!     fn on_event(&mut self, _: &mut Context<Self>, &Saw(thief): &Saw) -> Option<Response<Self>> {
//!         match self {
//!             Self::Patrol => Transition::suspend_for(Self::Chase { thief }, "saw a thief"),
//!             Self::Chase { .. } => Transition::Continue,
//!         }
//!         .at(Priority::Try)
//!     }
//!
//!     fn save(&self, _: &Runtime) -> Result<Vec<u8>, sayso::Error> {
//!         wire::encode(self)
//!     }
//!
//!     fn load(_: &str, state: &[u8], _: &mut Setup) -> Result<Option<Self>, sayso::Error> {
//!         wire::decode(state).map(Some)
//!     }
//! }
//!
//! let mut runtime = Runtime::new(Default::default())?;
//! let mut actions = Actions::new(Default::default())?;
//! let name = runtime.word("guard")?;
//! let guard = runtime.add_speaker(1, name)?;
//!
//! actions.add(&mut runtime, guard, "main", Guard::Patrol)?;
//! actions.update(&mut runtime)?;
//! actions.send(&mut runtime, guard, Saw(7))?;
//! actions.update(&mut runtime)?;
//! let last = actions.history(guard)?.next_back().unwrap();
//! assert_eq!(last.to_string(), "main: Patrol suspends for Chase (saw a thief)");
//! # Ok::<(), sayso_agents::actions::Error>(())
//! ```

mod action;
mod config;
mod dispatch;
mod log;
mod machine;
mod rules;
mod saves;
mod stacks;
mod table;
mod text;
mod transition;
mod view;

pub use action::{Action, Context, World};
pub use config::{Capacity, Config, Error, MAX_NESTING};
#[doc(hidden)]
pub use log::{LogReader, LoggedActor};
pub use rules::{Answer, Source, ask_rules};
pub(crate) use saves::Bytes;
pub use stacks::Actions;
pub use text::{Name, Reason, Text};
pub use transition::{Priority, Response, Transition};
pub use view::{Change, Frame, Record, Status};
