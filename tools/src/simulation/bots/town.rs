//! The sample level, which is drawn as text.

use super::scene::Scene;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vec3;

/// The side of one mark.
const SIDE: f32 = 3.0;

/// `#` is a building, `.` the street, and `1` and `2` are terraces of so many times 1.4 metres.
/// `>` and `<` are ramps up to a `1` on that side, and `H` is a ladder up to a `2` beside it.
/// `c` is a crate, `C` a van, `=` part of a barricade, and `+` a spot for a kit.
const PLAN: &str = "
########################################################
#####+..#####.+.####22222###..+.####111####..+.#########
#####...#####...####22222###....####111####....#########
#...##.#######.#####22222####.######111#####.######....#
#.S.....c.........C..........c....=......c.......C.....#
#..........C...........c..........=...C.........c...c..#
#...##.........c..........C.......=..........c....+....#
#######.####.######..########.########..#####.#####....#
######...##...+###....######...+#####....###...####.C..#
###################################################....#
####.+.####2222####...+###########+...####...+#####..c.#
####...####2222####....###########....####....#####....#
#....#.#####222######.####22########.######.#######....#
#..c......C.........c.....22H....c.......11111<....c...#
#.....c...+....c......+...22........C..>111111<........#
#.C..........C......c.....22H..c.......>11111....C.....#
#....####.######..####.###22####.#########.#######.#####
#..c.###...+###....##...#######...+######...#####...####
#....###################################################
#.C..####...+####111#####+...#########...+###2222#######
#....####....####111#####....#########....###2222#######
#...c#####.######111#######.###....####.######222###...#
#.......c.....=......C.........c.........C......c......#
#..c...+...C..=..c...+...c.......C..c.......c........E.#
#......c......=.......c.....C..........c.......C.......#
######.#####.#####..#####.#####....#####.#####.#####...#
#####...###..+###....###...#####..#####...###..+########
########################################################";

/// The heights of a mark's west and east edges.
fn heights(mark: u8) -> [f32; 2] {
    match mark {
        b'#' => [9.0; 2],
        b'1' => [1.4; 2],
        b'2' => [2.8; 2],
        b'>' => [0.0, 1.4],
        b'<' => [1.4, 0.0],
        _ => [0.0; 2],
    }
}

impl Scene {
    /// Three streets, with side rooms, terraces, barricades, and a wall that must be climbed.
    pub fn town() -> Self {
        let rows = Vec::from_iter(PLAN.trim().lines().map(str::as_bytes));
        let mut scene = Self::default();
        for (row, marks) in rows.iter().enumerate() {
            for (column, &mark) in marks.iter().enumerate() {
                let origin = Vec3::new(column as f32, 0.0, row as f32) * SIDE;
                let [east, south] = [(row, column + 1), (row + 1, column)]
                    .map(|it| rows.get(it.0)?.get(it.1).copied());
                scene.add_ground(origin, mark, east, south);
                scene.add_thing(origin + Vec3::new(SIDE, 0.0, SIDE) / 2.0, mark, east);
            }
        }
        scene
    }

    /// A mark's floor, and the walls between it and the two that follow it.
    fn add_ground(&mut self, origin: Vec3, mark: u8, east: Option<u8>, south: Option<u8>) {
        let (at, [left, right]) = (|x, y, z| origin + Vec3::new(x, y, z), heights(mark));
        // Buildings have no roofs, so that no mesh is made there.
        if mark != b'#' {
            self.add_quad([
                at(0.0, left, 0.0),
                at(0.0, left, SIDE),
                at(SIDE, right, SIDE),
                at(SIDE, right, 0.0),
            ]);
        }
        if let Some([next, _]) = east.map(heights).filter(|it| it[0] != right) {
            self.add_quad([
                at(SIDE, right, 0.0),
                at(SIDE, right, SIDE),
                at(SIDE, next, SIDE),
                at(SIDE, next, 0.0),
            ]);
        }
        if let Some(next) = south.map(heights).filter(|&it| it != [left, right]) {
            self.add_quad([
                at(0.0, left, SIDE),
                at(0.0, next[0], SIDE),
                at(SIDE, next[1], SIDE),
                at(SIDE, right, SIDE),
            ]);
        }
    }

    fn add_thing(&mut self, centre: Vec3, mark: u8, east: Option<u8>) {
        let standing = |at: Vec3, [x, y, z]: [f32; 3]| {
            Aabb::new(at - Vec3::new(x, 0.0, z) / 2.0, at + Vec3::new(x / 2.0, y, z / 2.0))
        };
        match mark {
            b'c' => self.props.push(standing(centre, [1.1, 1.0, 1.1])),
            b'C' => self.props.push(standing(centre, [4.4, 2.0, 1.9])),
            b'=' => self.props.push(standing(centre, [0.8, 1.0, SIDE])),
            b'H' => {
                let wall = Vec3::X * (SIDE / 2.0 * if east == Some(b'2') { 1.0 } else { -1.0 });
                self.ladders.push(standing(centre + wall, [0.1, heights(b'2')[0], 0.6]));
            }
            b'+' => self.items.push(centre),
            b'S' => self.start = Some(centre),
            b'E' => self.exit = Some(centre),
            _ => {}
        }
    }
}
