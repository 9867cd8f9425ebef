//! A level from a Wavefront file. Its objects' names say which are props and markers.

use super::scene::Scene;
use crate::{Failure, Result};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vec3;
use std::path::Path;
use tobj::LoadError;

const MAX_TRIANGLES: usize = 500_000;
const MAX_THINGS: usize = 10_000;

/// The first line with an index that is before the start or far past the end, on which `tobj`'s
/// sums would overflow.
fn line_with_wild_index(text: &str) -> Option<usize> {
    let mut counts = [0i64; 3];
    let position = text.lines().position(|line| {
        let mut words = line.split_whitespace();
        let keyword = words.next().unwrap_or_default();
        if let Some(kind) = ["v", "vt", "vn"].iter().position(|&it| it == keyword) {
            counts[kind] += 1;
        }
        let is_wild = |(kind, index): (usize, &str)| match index.parse::<i64>() {
            // Some programs write 0 for a texture or a normal that they lack.
            Ok(0) => kind == 0,
            Ok(index) => !(-counts[kind]..=i64::from(u32::MAX)).contains(&index),
            Err(_) => false,
        };
        matches!(keyword, "f" | "l" | "p")
            && words.any(|it| it.split('/').take(3).enumerate().any(is_wild))
    });
    position.map(|at| at + 1)
}

impl Scene {
    /// `path` is what errors call the file.
    pub fn from_obj(path: &Path, text: &str) -> Result<Self> {
        if let Some(line) = line_with_wild_index(text) {
            let cause = "this face has a vertex, a texture's point or a normal that is not there";
            return Err(Failure::new(format_args!("{}:{line}: {cause}", path.display())));
        }
        let options = tobj::LoadOptions {
            triangulate: true,
            ignore_lines: true,
            ignore_points: true,
            ..Default::default()
        };
        let mut rest = text.as_bytes();
        let loaded = tobj::load_obj_buf(&mut rest, &options, |_| Err(LoadError::OpenFileFailed));
        let (objects, _) = loaded.map_err(|error| {
            let read = text[..text.len() - rest.len()].lines();
            let (line, last) = (
                read.clone().count(),
                String::from_iter(read.last().unwrap_or_default().chars().take(60)),
            );
            // A face's numbers are checked only when its object ends.
            let cause = match error {
                LoadError::FaceVertexOutOfBounds => {
                    "the object that ends here has a face with a vertex that is not there".into()
                }
                error => format!("{error} in {last:?}"),
            };
            Failure::new(format_args!("{}:{line}: {cause}", path.display()))
        })?;
        let mut scene = Self::default();
        for tobj::Model { name, mesh } in objects.iter().filter(|it| !it.mesh.indices.is_empty()) {
            let points = Vec::from_iter(mesh.positions.chunks_exact(3).map(Vec3::from_slice));
            let wrong = |why| Failure::at(path, format_args!("the object {name:?} {why}"));
            if !points.iter().all(|it| it.is_finite() && it.abs().max_element() <= 1e5) {
                return Err(wrong(
                    "has a coordinate that is not a number from -100,000 to 100,000",
                ));
            }
            let bounds = Aabb::from_points(points.iter().copied());
            let foot = bounds.center().with_y(bounds.mins.y);
            // Modelling programs number their copies, as in `prop.001` and `Prop_12`.
            let role = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            // An exit sign is not the exit.
            let is_marker = !name[role.len()..].contains(char::is_alphabetic);
            match &*role.to_ascii_lowercase() {
                "prop" => scene.props.push(bounds),
                "ladder" => scene.ladders.push(bounds),
                "item" => scene.items.push(foot),
                "start" if is_marker && scene.start.replace(foot).is_some() => {
                    return Err(wrong("is a second start"));
                }
                "exit" if is_marker && scene.exit.replace(foot).is_some() => {
                    return Err(wrong("is a second exit"));
                }
                "start" | "exit" if is_marker => {}
                _ => {
                    let first = scene.vertices.len() as u32;
                    scene.vertices.extend(points);
                    scene.triangles.extend(
                        mesh.indices.chunks_exact(3).map(|it| [0, 1, 2].map(|nth| first + it[nth])),
                    );
                }
            }
        }
        let things = scene.props.len() + scene.ladders.len() + scene.items.len();
        match scene.triangles.len() {
            0 => Err(Failure::at(
                path,
                "it has no faces to walk on; with --bots, a level is an .obj file",
            )),
            count if count > MAX_TRIANGLES || things > MAX_THINGS => Err(Failure::at(
                path,
                "a level may have 500,000 triangles, and 10,000 props, ladders and items",
            )),
            _ => Ok(scene),
        }
    }
}
