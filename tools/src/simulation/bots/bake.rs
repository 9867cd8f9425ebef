//! Making a navigation mesh from triangles, with Recast's method. A game does this in its own tools.

use super::scene::{ADVICE, Scene};
use crate::{Failure, Result};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vec3;
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, HeightfieldBuilder, PolygonNavmesh,
    TriMesh,
};
use sayso_agents::navigation::{MeshData, Point};

/// A voxel's width and height.
const CELL: f32 = 0.2;
const LAYER: f32 = 0.1;
/// A person's, in voxels.
const RADIUS: u16 = 2;
const HEIGHT: u16 = 19;
const STEP: u16 = 5;
const SQUARE: u16 = 24;
const LARGEST: f32 = 400.0;
/// How many columns of voxels the triangles' boxes may cover between them.
const MAX_COVER: f32 = 4e7;
const MAX_AREAS: usize = 8000;

type Outcome = std::result::Result<PolygonNavmesh, Box<dyn std::error::Error>>;

pub struct Baked {
    vertices: Vec<Point>,
    corners: Vec<u32>,
    sizes: Vec<u32>,
}

impl Baked {
    pub fn data(&self) -> MeshData<'_> {
        MeshData::new(&self.vertices, &self.corners, &self.sizes)
    }
}

fn check_size(scene: &Scene, bounds: &Aabb) -> Result {
    let cover = scene.triangles.iter().map(|corners| {
        let size =
            Aabb::from_points(corners.map(|it| scene.vertices[it as usize])).extents() / CELL + 1.0;
        size.x * size.z
    });
    let across = bounds.extents().max_element();
    if across > LARGEST {
        Err(Failure::new(format_args!(
            "it is {across:.0} across, and may be {LARGEST} at most; export it in metres"
        )))
    } else if cover.sum::<f32>() > MAX_COVER {
        Err(Failure::new("its faces lie too many deep; leave out what nobody walks on or into"))
    } else {
        Ok(())
    }
}

fn recast(scene: &Scene, bounds: Aabb) -> Outcome {
    let mut triangles = TriMesh {
        vertices: scene.vertices.iter().map(|&it| it.into()).collect(),
        indices: scene.triangles.iter().map(|&it| it.into()).collect(),
        area_types: vec![AreaType::NOT_WALKABLE; scene.triangles.len()],
    };
    triangles.mark_walkable_triangles(45f32.to_radians());
    let aabb =
        Aabb3d { min: bounds.mins - Vec3::splat(CELL), max: bounds.maxs + Vec3::splat(CELL) };
    let mut field = HeightfieldBuilder { aabb, cell_size: CELL, cell_height: LAYER }.build()?;
    field.populate_from_trimesh(triangles, HEIGHT, STEP)?;
    let mut field = field.into_compact(HEIGHT, STEP)?;
    field.erode_walkable_area(RADIUS);
    // Now and then an outline crosses itself, and other squares cut it differently.
    let again = |outcome: Outcome, side| outcome.or_else(|_| polygons(field.clone(), side));
    (SQUARE + 1..SQUARE + 8).fold(polygons(field.clone(), SQUARE), again)
}

/// No area spans two squares of this side. A larger one would not follow a hill, and would give the
/// director little choice of places.
fn polygons(mut field: CompactHeightfield, side: u16) -> Outcome {
    let width = field.width;
    for (x, z) in (0..field.height).flat_map(|z| (0..width).map(move |x| (x, z))) {
        let spans = field.cell_at(x, z).index_range();
        let walkable = field.areas[spans].iter_mut().filter(|it| **it != AreaType::NOT_WALKABLE);
        walkable.for_each(|it| *it = AreaType::from(1 + (x / side % 2 + z / side % 2 * 2) as u8));
    }
    field.build_distance_field();
    field.build_regions(0, 64, 400)?;
    Ok(field.build_contours(1.3, 40, BuildContoursFlags::default()).into_polygon_mesh(6)?)
}

pub fn bake(scene: &Scene) -> Result<Baked> {
    let bounds = Aabb::from_points(scene.vertices.iter().copied());
    check_size(scene, &bounds)?;
    let mesh = recast(scene, bounds)
        .map_err(|why| Failure::new(format_args!("no mesh can be made of it: {why}")))?;
    // The top of a voxel is above the surface in it.
    let place = |it: Vec3| mesh.aabb.min + it * Vec3::new(CELL, LAYER, CELL) - Vec3::Y * LAYER;
    let vertices = mesh.vertices.iter().map(|it| place(it.as_vec3()).into()).collect();
    let mut baked = Baked { vertices, corners: Vec::new(), sizes: Vec::new() };
    for polygon in mesh.polygons() {
        let corners = Vec::from_iter(polygon.map(u32::from));
        // Recast leaves the odd polygon with no surface, and welding closes the gap.
        let sizes = [corners.len() as u32];
        let alone = MeshData::new(&baked.vertices, &corners, &sizes);
        if sayso_agents::navigation::Mesh::new(&alone).is_ok() {
            baked.sizes.push(corners.len() as u32);
            baked.corners.extend(corners);
        }
    }
    match baked.sizes.len() {
        0 => Err(Failure::new(format_args!("it has no floor that a person fits on; {ADVICE}"))),
        count if count > MAX_AREAS => {
            Err(Failure::new(format_args!("its mesh has {count} areas, and may have {MAX_AREAS}")))
        }
        _ => Ok(baked),
    }
}
