//! A level as it is drawn: triangles, props and markers. Lengths are metres, and y is up.

use parry3d::bounding_volume::Aabb;
use parry3d::math::Vec3;

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(super) vertices: Vec<Vec3>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// Boxes that the mesh knows nothing of.
    pub(super) props: Vec<Aabb>,
    pub(super) ladders: Vec<Aabb>,
    /// Where a kit may lie.
    pub(super) items: Vec<Vec3>,
    pub(super) start: Option<Vec3>,
    pub(super) exit: Option<Vec3>,
}

impl Scene {
    /// Its front is the side from which the corners go anticlockwise.
    pub(super) fn add_quad(&mut self, corners: [Vec3; 4]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|it| it.map(|nth| first + nth)));
    }
}
