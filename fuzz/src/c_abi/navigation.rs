//! The calls on meshes and paths.

use super::{Program, list};
use crate::bots::{self, length};
use sayso_ffi::*;
use std::ffi::c_void;
use std::mem::{replace, zeroed};
use std::ptr::null_mut;

/// Any number at all, by `user` and by what is asked.
fn answer(user: *mut c_void, asked: u32) -> f32 {
    let answers = [1.0, 1.0, 1.0, 0.5, 0.0, -1.0, 1e30, f32::INFINITY, f32::NAN];
    answers[asked as usize % (user.addr() % answers.len() + 1)]
}

unsafe extern "C" fn trace(user: *mut c_void, trace: *const sayso_trace) -> f32 {
    answer(user, (*trace).to.x.to_bits() >> 12)
}

unsafe extern "C" fn cost(user: *mut c_void, _: u64, of: u32) -> f32 {
    answer(user, of)
}

fn vector([x, y, z]: [f32; 3]) -> sayso_vector {
    sayso_vector { x, y, z }
}

impl Program<'_> {
    pub(super) fn point(&mut self) -> sayso_vector {
        vector(bots::point(&mut self.choices))
    }

    pub(super) unsafe fn surroundings(&mut self) -> sayso_surroundings {
        let mut it = self.sized::<sayso_surroundings>();
        it.user = std::ptr::without_provenance_mut(self.choices.byte().into());
        if !self.choices.one_in(8) {
            it.trace = Some(trace);
            [it.area_cost, it.link_cost] = [Some(cost as _); 2];
        }
        it
    }

    /// Whatever was given the old mesh must go on working.
    pub(super) unsafe fn make_mesh(&mut self) -> sayso_status {
        let (points, corners, sizes) = bots::polygons(&mut self.choices);
        let vertices: Box<[_]> = points.into_iter().map(vector).collect();
        let link = |it: &mut Self| {
            let (kind, is_two_way) = (it.choices.below(5) as u32, it.choices.below(3) as u32);
            sayso_mesh_link { kind, is_two_way, from: it.point(), to: it.point() }
        };
        let links: Box<[_]> = (0..self.choices.below(3)).map(|_| link(self)).collect();
        let visible: Box<[_]> = self.choices.up_to(4, |it| it.below(17) as u32).into();
        let mut it = self.sized::<sayso_mesh_data>();
        sayso_mesh_data_default(&mut it);
        (it.vertices, it.vertex_count) =
            (self.or_null(vertices.as_ptr().cast_mut()), vertices.len());
        (it.corners, it.corner_count) = (corners.as_ptr(), corners.len());
        (it.sizes, it.area_count) = (sizes.as_ptr(), sizes.len());
        (it.links, it.link_count, it.reach) = (links.as_ptr(), links.len(), 3.0);
        (it.visible, it.visible_count) = (visible.as_ptr(), visible.len());
        sayso_mesh_destroy(replace(&mut self.game.mesh, null_mut()));
        sayso_mesh_create(&it, &mut self.game.mesh)
    }

    pub(super) unsafe fn navigation(&mut self) -> sayso_status {
        let (mesh, area) = (self.or_null(self.mesh), self.choices.below(18) as u32);
        let (capacity, around) = (self.choices.below(20), self.surroundings());
        let far = length(&mut self.choices);
        match self.choices.below(12) {
            0 => self.make_mesh(),
            1 => sayso_mesh_locate(mesh, self.point(), far, self.or_null(&mut zeroed())),
            2 => sayso_mesh_centre(mesh, area, self.or_null(&mut zeroed())),
            3 => list(capacity, |a, n, c| sayso_mesh_flow(mesh, area, a, n, c)).0,
            4 => list(capacity, |a, n, c| sayso_mesh_level_areas(mesh, area, a, n, c)).0,
            5 => list(capacity, |a, n, c| sayso_mesh_level_links(mesh, area, a, n, c)).0,
            6 => list(capacity, |a, n, c| sayso_mesh_visible(mesh, area, a, n, c)).0,
            7 => {
                let eyes = length(&mut self.choices);
                list(capacity, |a, n, c| sayso_mesh_survey(mesh, eyes, far, &around, a, n, c)).0
            }
            8 => {
                sayso_pathfinder_destroy(replace(&mut self.game.pathfinder, null_mut()));
                sayso_pathfinder_create(mesh, &mut self.game.pathfinder)
            }
            _ => {
                let (mut it, finder) = (self.sized::<sayso_path_query>(), self.pathfinder);
                (it.from, it.to, it.reach) = (self.point(), self.point(), far);
                it.climb = length(&mut self.choices);
                list(capacity, |a, n, c| sayso_pathfinder_find(finder, &it, &around, a, n, c)).0
            }
        }
    }
}
