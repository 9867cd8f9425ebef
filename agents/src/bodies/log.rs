//! What goes into a log: the mesh's outline, and pictures of all bodies.

use super::table::Bodies;
use crate::navigation::{Error, Point};
use alloc::{string::String, vec::Vec};
use sayso::library::fallible::{list, try_list};
use sayso::library::{Library, is_recording};
use sayso::wire::{self, Reader, Wire, Writer, wire_enum, wire_struct};
use sayso::{LoggedSection, Runtime};

/// How many of a path's next points a picture has.
const PATH_POINTS: usize = 24;

/// A point to a hundredth of a unit, which takes half the bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rough(pub Point);

impl Wire for Rough {
    fn write(&self, writer: &mut Writer) {
        for hundredths in self.0.map(|it| libm::roundf(it * 100.0) as i32) {
            writer.put(&((hundredths << 1 ^ hundredths >> 31) as u32));
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, sayso::Error> {
        let mut next =
            || reader.get().map(|it: u32| ((it >> 1) as i32 ^ -((it & 1) as i32)) as f32 / 100.0);
        Ok(Self([next()?, next()?, next()?]))
    }
}

/// A body, as a log shows it.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct LoggedBody {
    pub id: u64,
    /// A position in the picture's kinds.
    pub kind: u32,
    pub team: u32,
    /// Its radius, its range of sight, and its field of view.
    pub measures: Rough,
    pub position: Rough,
    pub facing: Rough,
    pub is_stuck: bool,
    pub path: Vec<Rough>,
    pub in_sight: Vec<u64>,
}

wire_struct!(LoggedBody { id, kind, team, measures, position, facing, is_stuck, path, in_sight });

/// An entry of a log.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Logged {
    Mesh { areas: Vec<Vec<Rough>>, links: Vec<(Rough, Rough)> },
    Picture { kinds: Vec<String>, bodies: Vec<LoggedBody> },
}

wire_enum!(Logged { 0 => Mesh { areas, links }, 1 => Picture { kinds, bodies }, });

impl Logged {
    /// Whether a section is one of these.
    pub fn is_in(section: &LoggedSection) -> bool {
        (section.tag, section.version, section.is_state) == (Bodies::TAG, Bodies::VERSION, false)
    }

    /// Whether such a section's bytes are a mesh.
    pub fn is_mesh(bytes: &[u8]) -> bool {
        bytes.first() == Some(&0)
    }

    /// From such a section's bytes.
    pub fn read(bytes: &[u8]) -> Result<Self, sayso::Error> {
        wire::decode(bytes)
    }
}

impl Bodies {
    /// Puts the mesh's outline in the log, for the inspector to draw the bodies on. Call it once a log
    /// has been started, and after each new mesh. It does nothing, and allocates nothing, with no log.
    pub fn log_mesh(&self, runtime: &mut Runtime) -> Result<(), Error> {
        let Some(mesh) = self.mesh().filter(|_| is_recording(runtime)) else { return Ok(()) };
        let areas = try_list::<_, Error>(
            (0..mesh.area_count()).map(|it| Ok(list(mesh.corners(it).map(Rough))?)),
        )?;
        let links = mesh.0.portals.items.iter().filter(|it| it.is_link());
        let links = list(links.map(|it| (Rough(it.right.into()), Rough(it.left.into()))))?;
        Ok(runtime.log_entry::<Self>(&Logged::Mesh { areas, links })?)
    }

    pub(super) fn log_bodies(&mut self, runtime: &mut Runtime) -> Result<(), Error> {
        let Some(period) = runtime.now().checked_div(self.config.log_every) else { return Ok(()) };
        if !is_recording(runtime) || self.logged_period.replace(period) == Some(period) {
            return Ok(());
        }
        let kinds = self.vocabulary.kind_names(runtime)?;
        let bodies = try_list::<_, Error>(self.entries.iter().map(|it| {
            let sight = if it.body.notices == 0 { 0.0 } else { it.body.sight };
            Ok(LoggedBody {
                id: it.id,
                kind: it.kind,
                team: it.body.team,
                measures: Rough([it.body.radius, sight, it.body.field_of_view]),
                position: Rough(it.position.into()),
                facing: Rough(it.facing.into()),
                is_stuck: it.state().is_stuck,
                path: list(self.path(it.id)?.take(PATH_POINTS).map(|it| Rough(it.point)))?,
                in_sight: list(it.senses.known().filter(|it| it.is_in_sight).map(|it| it.id))?,
            })
        }))?;
        Ok(runtime.log_entry::<Self>(&Logged::Picture { kinds, bodies })?)
    }
}
