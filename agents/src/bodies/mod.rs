//! Bodies that walk a [mesh](crate::navigation), climb and see.
//!
//! A body has the game's lasting id. If a speaker has that id too, what the body knows becomes that
//! speaker's facts and stimuli. Each update proposes where every body now is. A game with physics of
//! its own moves its characters there, and reports where they really went.
//!
//! ```
//! use sayso::{Runtime, SECOND};
//! use sayso_agents::bodies::{Bodies, Body, EventKind};
//! use sayso_agents::navigation::{Mesh, MeshData, Open};
//!
//! let floor = [[0., 0., 0.], [20., 0., 0.], [20., 0., 20.], [0., 0., 20.]];
//! let mut runtime = Runtime::new(Default::default())?;
//! let mut bodies = Bodies::new(&mut runtime, Default::default())?;
//! bodies.set_mesh(&Mesh::new(&MeshData::new(&floor, &[0, 1, 2, 3], &[4]))?)?;
//!
//! let guard = Body::new(runtime.word("guard")?);
//! bodies.add(&mut runtime, 7, &guard, [1., 0., 1.])?;
//! bodies.go_to(7, [15., 0., 9.], 0.5)?;
//! while bodies.events().is_empty() {
//!     runtime.advance(SECOND / 30)?;
//!     bodies.update(&mut runtime, &mut Open)?;
//! }
//! assert_eq!(bodies.events()[0].kind, EventKind::Arrived);
//! # Ok::<(), sayso_agents::navigation::Error>(())
//! ```

mod body;
mod calls;
mod corridor;
mod crossing;
mod entry;
mod event;
mod facts;
mod feelers;
mod follow;
mod ledge;
mod log;
mod neighbours;
mod saves;
mod senses;
mod table;
mod update;
mod walker;

pub use body::{Body, Config};
pub use entry::State;
pub use event::{Crossing, Event, EventKind, Failure};
pub use ledge::Ledge;
pub use senses::Known;
pub use table::Bodies;

// For the inspector.
#[doc(hidden)]
pub use log::{Logged, LoggedBody, Rough};
