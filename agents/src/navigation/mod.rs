//! A navigation mesh that the game has made, and paths across it.
//!
//! Points are `[x, y, z]` with y up, as in Recast. [`bodies`](crate::bodies) follow the paths.
//!
//! ```
//! use sayso_agents::navigation::{Mesh, MeshData, Open, PathQuery, Pathfinder};
//!
//! // Two squares that share an edge.
//! let vertices = [[0., 0., 0.], [4., 0., 0.], [8., 0., 0.], [8., 0., 4.], [4., 0., 4.], [0., 0., 4.]];
//! let mesh = Mesh::new(&MeshData::new(&vertices, &[0, 1, 4, 5, 1, 2, 3, 4], &[4, 4]))?;
//!
//! let mut pathfinder = Pathfinder::new(&mesh)?;
//! let path = pathfinder.find(&PathQuery::new([1., 0., 2.], [7., 0., 2.]), &mut Open)?;
//! assert_eq!((path.is_complete(), path.length()), (true, 6.0));
//! # Ok::<(), sayso_agents::navigation::Error>(())
//! ```

mod build;
mod error;
mod flow;
mod joins;
mod mesh;
mod search;
mod slide;
mod surroundings;
mod tree;
mod visibility;

pub use build::MeshData;
pub use error::Error;
pub use flow::Connection;
pub use mesh::{Link, LinkKind, Mesh, Point};
pub use search::{Path, PathQuery, Pathfinder, Waypoint};
pub use surroundings::{Open, Purpose, Surroundings, Trace};

pub(crate) use error::sound;
pub(crate) use mesh::{Graph, NONE, Portal, Spot};
pub(crate) use search::{Step, Traveller};
pub(crate) use surroundings::{Tracer, is_open};
