//! Moving a point across the mesh in a straight line, and along the walls that it meets.

use super::mesh::{Graph, NONE, Portal, Spot};
use crate::vector::{Vec2, Vec3, between, flat, share_along};

/// How many edges one move may cross or meet.
const MAX_TURNS: usize = 64;

impl Graph {
    /// Where a move from `start` to `target` ends, and whether it met a wall. `pass` is asked at each
    /// portal, with its number and the area that it leaves, and a portal that it refuses is a wall.
    pub fn slide(
        &self,
        start: Spot,
        mut target: Vec2,
        mut pass: impl FnMut(u32, &Portal, u32) -> bool,
    ) -> (Spot, bool) {
        let (mut area, mut at, mut came_from) = (start.area, flat(start.point), NONE);
        let (mut walls, mut along) = (0, None);
        for _ in 0..MAX_TURNS {
            let Some((share, edge)) = self.first_edge(area, at, target, along) else {
                at = target;
                break;
            };
            at += (target - at) * share;
            let leads_on = |&(_, portal): &(u32, &Portal)| {
                // Going straight back would never end in the crack between two welded edges.
                (!portal.is_link() && portal.to != came_from)
                    && flat(portal.left - portal.right).perp_dot(target - flat(portal.right)) < 0.0
                    && portal.gap(at) <= self.slack * self.slack
            };
            let mut ways = self.portals_of(area).filter(leads_on);
            if let Some((_, portal)) = ways.find(|&(number, portal)| pass(number, portal, area)) {
                (came_from, area, along) = (area, portal.to, None);
                continue;
            }
            walls += 1;
            let (from, wall) = (flat(edge.0), flat(edge.1 - edge.0));
            if walls == 3 {
                let share = share_along(from, flat(edge.1), at);
                return (Spot { area, point: between(edge.0, edge.1, share) }, true);
            }
            target = from + wall * (wall.dot(target - from) / wall.length_squared().max(1e-20));
            along = Some(edge);
        }
        (Spot { area, point: self.on_surface(area, at) }, walls > 0)
    }

    /// The edge by which a move leaves an area, after how much of the move is made by then.
    #[inline]
    fn first_edge(
        &self,
        area: u32,
        at: Vec2,
        target: Vec2,
        except: Option<(Vec3, Vec3)>,
    ) -> Option<(f32, (Vec3, Vec3))> {
        let mut first = None::<(f32, _)>;
        for edge in self.edges(area) {
            let (from, line) = (flat(edge.0), flat(edge.1 - edge.0));
            let beyond = -line.perp_dot(target - from);
            if beyond > 1e-20 && Some(edge) != except {
                let within = line.perp_dot(at - from).max(0.0);
                let share = within / (within + beyond);
                first = first.filter(|it| it.0 <= share).or(Some((share, edge)));
            }
        }
        first
    }
}
