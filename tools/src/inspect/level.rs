//! What a log holds of bodies: their meshes, and pictures of them all. Each is decoded when it is shown.

use sayso::{Error, LoggedSection, Time};
use sayso_agents::bodies::Logged;

#[derive(Default)]
pub struct LevelTracks {
    /// Both in order of time.
    meshes: Vec<(Time, Box<[u8]>)>,
    pictures: Vec<(Time, Box<[u8]>)>,
}

/// The position of the last entry up to `at`, or else of the first.
fn latest(all: &[(Time, Box<[u8]>)], at: Time) -> Option<usize> {
    (!all.is_empty()).then(|| all.partition_point(|it| it.0 <= at).saturating_sub(1))
}

impl LevelTracks {
    pub fn add_call(&mut self, sections: &[LoggedSection], at: Time) {
        for section in sections.iter().filter(|it| Logged::is_in(it)) {
            let list =
                if Logged::is_mesh(&section.bytes) { &mut self.meshes } else { &mut self.pictures };
            list.push((at, section.bytes[..].into()));
        }
    }

    pub fn mesh_at(&self, at: Time) -> Option<usize> {
        latest(&self.meshes, at)
    }

    pub fn mesh(&self, number: usize) -> Result<Option<Logged>, Error> {
        self.meshes.get(number).map(|it| Logged::read(&it.1)).transpose()
    }

    pub fn picture_at(&self, at: Time) -> Result<Option<Logged>, Error> {
        latest(&self.pictures, at).map(|it| Logged::read(&self.pictures[it].1)).transpose()
    }
}
