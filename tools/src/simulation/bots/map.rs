//! A run as an SVG picture: the level from above, and the director's pacing under it.

use super::level::Level;
use super::report::{Mark, MarkKind, Playtest};
use crate::simulation::chart::{Escaped, GREY, INK, clock, label};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vec3;
use sayso_agents::navigation::LinkKind;
use std::fmt::{self, Display, Formatter};

pub const TITLE: &str = "<title>The bots' run</title>";
const WIDTH: f32 = 1200.0;
const MARGIN: f32 = 40.0;
const TOP: f32 = 130.0;
const TALLEST: f32 = 900.0;
const TRAILS: [&str; 4] = ["#0072b2", "#009e73", "#cc79a7", "#e69f00"];

struct Map<'a> {
    playtest: &'a Playtest,
    level: &'a Level,
    bounds: Aabb,
    scale: f32,
}

impl Playtest {
    /// The run as an SVG document.
    pub fn picture(&self, level: &Level) -> String {
        let corners = (0..level.mesh.area_count()).flat_map(|it| level.mesh.corners(it));
        let bounds = Aabb::from_points(corners.map(Vec3::from));
        let size = bounds.extents().max(Vec3::ONE);
        let scale = ((WIDTH - 2.0 * MARGIN) / size.x).min(TALLEST / size.z);
        Map { playtest: self, level, bounds, scale }.to_string()
    }
}

impl Display for Map<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (run, bottom) = (&self.playtest.run, self.at(self.bounds.maxs).1 as u64 + 10);
        let height = bottom + run.chart_height();
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">"#
        )?;
        writeln!(f, r#"{TITLE}<rect width="100%" height="100%" fill="white"/>"#)?;
        writeln!(
            f,
            r#"<text x="{MARGIN}" y="30" font-size="18" fill="{INK}">The bots' run</text>"#
        )?;
        let [pacing, fighting, _] = self.playtest.summary();
        label(f, (MARGIN as u64, 50), "start", GREY, &pacing)?;
        label(f, (MARGIN as u64, 68), "start", GREY, &fighting)?;
        self.legend(f)?;
        self.ground(f)?;
        self.trails(f)?;
        self.playtest.marks.iter().try_for_each(|it| self.mark(f, it))?;
        writeln!(f, r#"<g transform="translate(0 {bottom})">{}</g></svg>"#, run.chart())
    }
}

impl Map<'_> {
    fn at(&self, point: Vec3) -> (f32, f32) {
        let offset = (point - self.bounds.mins) * self.scale;
        (MARGIN + offset.x, TOP + offset.z)
    }

    fn points(&self, all: impl IntoIterator<Item = Vec3>) -> String {
        all.into_iter().map(|it| self.at(it)).map(|(x, y)| format!("{x:.1},{y:.1} ")).collect()
    }

    fn symbol(
        f: &mut Formatter<'_>,
        (x, y): (f32, f32),
        kind: &MarkKind,
        colour: &str,
    ) -> fmt::Result {
        let style = match kind {
            MarkKind::Line { .. } => {
                format!(r#"r="4" fill="white" stroke="{colour}" stroke-width="2""#)
            }
            MarkKind::Kill => r##"r="1.5" fill="#b2182b" fill-opacity=".6""##.into(),
            MarkKind::Down => r##"r="7" fill="none" stroke="#b2182b" stroke-width="2""##.into(),
            MarkKind::Death => r##"r="7" fill="#b2182b""##.into(),
            MarkKind::Stuck | MarkKind::Moved => format!(
                r#"r="6" fill="none" stroke="{INK}" stroke-width="2" stroke-dasharray="3 2""#
            ),
        };
        write!(f, r#"<circle cx="{x:.1}" cy="{y:.1}" {style}>"#)
    }

    fn legend(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let line = MarkKind::Line { concept: String::new(), text: String::new() };
        let kinds = [
            ("a line", line),
            ("a kill", MarkKind::Kill),
            ("down", MarkKind::Down),
            ("dead", MarkKind::Death),
            ("stuck or moved", MarkKind::Stuck),
        ];
        for (x, (name, kind)) in (MARGIN as u64 + 8..).step_by(90).zip(kinds) {
            Self::symbol(f, (x as f32, 90.0), &kind, GREY)?;
            writeln!(f, "</circle>")?;
            label(f, (x + 12, 94), "start", INK, name)?;
        }
        label(
            f,
            (MARGIN as u64, 112),
            "start",
            GREY,
            "Darker ground is higher. Brown boxes are props, thick strokes ladders, and thin ones drops and jumps.",
        )?;
        let bots = self.playtest.names.iter().zip(TRAILS);
        (620..).step_by(135).zip(bots).try_for_each(|(x, (name, colour))| {
            writeln!(f, r#"<path d="M{x} 90h20" stroke="{colour}" stroke-width="3"/>"#)?;
            label(f, (x + 26, 94), "start", INK, &String::from_iter(name.chars().take(12)))
        })
    }

    fn ground(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mesh, rise) = (&self.level.mesh, self.bounds.extents().y.max(4.0));
        let mut areas = Vec::from_iter(
            (0..mesh.area_count()).map(|it| (mesh.centre(it).unwrap_or_default()[1], it)),
        );
        areas.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (height, area) in areas {
            let (points, light) = (
                self.points(mesh.corners(area).map(Vec3::from)),
                91.0 - 30.0 * (height - self.bounds.mins.y) / rise,
            );
            writeln!(
                f,
                r#"<polygon points="{points}" fill="hsl(205,14%,{light:.0}%)" stroke="white" stroke-width=".4"/>"#
            )?;
        }
        for prop in self.level.physics.props() {
            let ((x, y), size) = (self.at(prop.mins), prop.extents() * self.scale);
            writeln!(
                f,
                r##"<rect x="{x:.1}" y="{y:.1}" width="{:.1}" height="{:.1}" fill="#b59b7a"/>"##,
                size.x, size.z
            )?;
        }
        for link in self.level.links.iter().filter(|it| it.kind != LinkKind::Climb) {
            let (points, width) = (
                self.points([link.from.into(), link.to.into()]),
                if link.kind == LinkKind::Ladder { 4 } else { 1 },
            );
            writeln!(f, r#"<polyline points="{points}" stroke="{GREY}" stroke-width="{width}"/>"#)?;
        }
        [("start", self.level.start.1), ("exit", self.level.exit.1)].into_iter().try_for_each(
            |(name, point)| {
                let (x, y) = self.at(point.into());
                label(f, (x as u64, y as u64 - 10), "middle", INK, name)
            },
        )
    }

    fn trails(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (trail, colour) in self.playtest.trails.iter().zip(TRAILS.iter().cycle()) {
            // One who was moved left no trail between.
            for stretch in trail.chunk_by(|a, b| a.distance(*b) < 4.0) {
                let mut stretch = stretch.to_vec();
                stretch.dedup_by(|next, last| next.distance(*last) * self.scale < 6.0);
                writeln!(
                    f,
                    r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-opacity=".75" stroke-width="1.3"/>"#,
                    self.points(stretch)
                )?;
            }
        }
        Ok(())
    }

    fn mark(&self, f: &mut Formatter<'_>, mark: &Mark) -> fmt::Result {
        let nth = (mark.id as usize).wrapping_sub(1);
        Self::symbol(f, self.at(mark.position), &mark.kind, TRAILS[nth % TRAILS.len()])?;
        let what = match &mark.kind {
            MarkKind::Line { text, .. } => text,
            MarkKind::Kill => return writeln!(f, "</circle>"),
            MarkKind::Down => "down",
            MarkKind::Death => "dead",
            MarkKind::Stuck => "stuck",
            MarkKind::Moved => "moved",
        };
        let name = self.playtest.names.get(nth).map_or("", |it| it);
        writeln!(
            f,
            "<title>{} {}: {}</title></circle>",
            clock(mark.time),
            Escaped(name),
            Escaped(what)
        )
    }
}
