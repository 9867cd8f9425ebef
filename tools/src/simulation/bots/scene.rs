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

/// What is most often wrong with an export.
pub(super) const ADVICE: &str = "export it in metres, with y up and floors facing up";

/// A point, for a message.
pub(super) fn place_name(point: Vec3) -> String {
    point.to_array().map(|it| format!("{:.1}", (it * 10.0).round() / 10.0 + 0.0)).join(" ")
}

impl Scene {
    /// Its front is the side from which the corners go anticlockwise.
    pub(super) fn add_quad(&mut self, corners: [Vec3; 4]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|it| it.map(|nth| first + nth)));
    }
}
