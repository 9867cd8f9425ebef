//! A run as an SVG picture: intensity over the phases, population, and each arrival.

use super::{Run, STEP, Sample};
use sayso::{SECOND, Time};
use sayso_story::{Phase, Role};
use std::fmt::{self, Display, Formatter, Write};

const LEFT: u64 = 120;
const WIDTH: u64 = 1040;
const INTENSITY: Panel = Panel { top: 84, height: 190 };
const POPULATION: Panel = Panel { top: 326, height: 150 };
const LANES_TOP: u64 = 518;
const LANE: u64 = 26;
const AXIS: u64 = 50;

pub(super) const INK: &str = "#222";
pub(super) const GREY: &str = "#666";
const PHASES: [(&str, &str); 4] = [
    ("Build Up", "#fdf3d7"),
    ("Sustain Peak", "#ee9a8d"),
    ("Peak Fade", "#e6d5ee"),
    ("Relax", "#cfe8f3"),
];
const ROLES: [(&str, &str); 4] =
    [("wanderers", "#9aa7b0"), ("mobs", "#e69f00"), ("specials", "#0072b2"), ("bosses", "#b2182b")];

struct Panel {
    top: u64,
    height: u64,
}

impl Panel {
    fn y(&self, value: u64, most: u64) -> u64 {
        self.top + self.height - value.min(most) * self.height / most
    }
}

const TITLE: &str = "<title>The director's pacing</title>";

/// Whether a simulation wrote `text`. A drawing program that saves it lays it out afresh.
pub fn is_chart(text: &str) -> bool {
    let has_title = |line: &str| [TITLE, super::bots::TITLE].iter().any(|it| line.starts_with(it));
    text.starts_with("<svg ") && text.lines().nth(1).is_some_and(has_title)
}

/// Text that stays text in XML.
pub(super) struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' => write!(f, "&#{};", c as u32),
            '\u{fffe}' | '\u{ffff}' => f.write_char('\u{fffd}'),
            _ if c.is_control() => f.write_char('\u{fffd}'),
            _ => f.write_char(c),
        })
    }
}

pub(super) fn clock(time: Time) -> String {
    format!("{}:{:02}", time / SECOND / 60, time / SECOND % 60)
}

pub(super) fn label(
    f: &mut Formatter<'_>,
    (x, y): (u64, u64),
    anchor: &str,
    colour: &str,
    text: &str,
) -> fmt::Result {
    writeln!(
        f,
        r#"<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{}</text>"#,
        Escaped(text)
    )
}

fn rule(f: &mut Formatter<'_>, y: u64, style: &str) -> fmt::Result {
    writeln!(f, r#"<path d="M{LEFT} {y}h{WIDTH}" {style}/>"#)
}

fn heading(f: &mut Formatter<'_>, top: u64, title: &str, legend: &[(&str, &str)]) -> fmt::Result {
    let y = top - 10;
    writeln!(f, r#"<text x="{LEFT}" y="{y}" font-weight="bold" fill="{INK}">{title}</text>"#)?;
    (0..).zip(legend).try_for_each(|(at, (name, colour))| {
        let x = LEFT + WIDTH - 480 + at * 125;
        writeln!(f, r#"<rect x="{x}" y="{}" width="12" height="12" fill="{colour}" stroke="{GREY}" stroke-width=".5"/>"#, y - 11)?;
        label(f, (x + 17, y), "start", INK, name)
    })
}

struct Chart<'a> {
    run: &'a Run,
    /// A row for each kind that arrived.
    lanes: Vec<(Role, &'a str)>,
}

impl Run {
    /// How long it lasted.
    pub fn duration(&self) -> Time {
        self.samples.len() as Time * STEP
    }

    /// How many times a mob, a special or a boss came.
    pub fn count(&self, role: Role) -> usize {
        self.arrivals.iter().filter(|arrival| arrival.role == role).count()
    }

    /// How many times the team's intensity peaked.
    pub fn peaks(&self) -> usize {
        let stretches = self.samples.chunk_by(|a, b| a.phase == b.phase);
        stretches.filter(|stretch| stretch[0].phase == Phase::SustainPeak).count()
    }

    /// How much of the time was spent in Relax.
    pub fn percent_in_relax(&self) -> usize {
        let relaxed = self.samples.iter().filter(|sample| sample.phase == Phase::Relax).count();
        relaxed * 100 / self.samples.len().max(1)
    }

    /// One line that says how it went.
    pub fn summary(&self) -> String {
        let [mobs, specials, bosses] =
            [Role::Mob, Role::Special, Role::Boss].map(|role| self.count(role));
        format!(
            "seed {}: {} {}; peaks {}, mobs {mobs}, specials {specials}, bosses {bosses}; {}% of the time in Relax",
            self.seed,
            match (self.finished, self.is_lost) {
                (true, _) => "finished in",
                (_, true) => "all dead after",
                _ => "still not finished after",
            },
            clock(self.duration()),
            self.peaks(),
            self.percent_in_relax(),
        )
    }

    /// The run as an SVG document.
    pub fn chart(&self) -> impl Display {
        self.laid_out()
    }

    pub(super) fn chart_height(&self) -> u64 {
        self.laid_out().bottom() + AXIS
    }

    fn laid_out(&self) -> Chart<'_> {
        let mut lanes: Vec<_> =
            self.arrivals.iter().map(|arrival| (arrival.role, &*arrival.kind)).collect();
        lanes.sort_unstable_by_key(|&(role, kind)| (role as u8, kind));
        lanes.dedup();
        Chart { run: self, lanes }
    }
}

impl Display for Chart<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let bottom = self.bottom();
        let (width, height) = (LEFT + WIDTH + 40, bottom + AXIS);
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-family="sans-serif" font-size="13">"#
        )?;
        writeln!(f, r#"{TITLE}<rect width="100%" height="100%" fill="white"/>"#)?;
        writeln!(
            f,
            r#"<text x="{LEFT}" y="30" font-size="18" fill="{INK}">The director's pacing</text>"#
        )?;
        label(f, (LEFT, 50), "start", GREY, &self.run.summary())?;
        self.intensity(f)?;
        self.population(f)?;
        self.arrivals(f)?;
        self.time_axis(f, bottom)?;
        writeln!(f, "</svg>")
    }
}

impl Chart<'_> {
    fn bottom(&self) -> u64 {
        LANES_TOP + LANE * self.lanes.len() as u64
    }

    fn x(&self, time: Time) -> u64 {
        LEFT + time * WIDTH / self.run.duration().max(1)
    }

    /// A point for each column of pixels, at the highest value that falls in it.
    fn points(&self, panel: &Panel, most: u64, value: impl Fn(&Sample) -> u64) -> String {
        let stride = self.run.samples.len().div_ceil(WIDTH as usize).max(1);
        let columns = (0..).step_by(stride).zip(self.run.samples.chunks(stride));
        columns.fold(String::new(), |points, (at, samples)| {
            let y = panel.y(samples.iter().map(&value).max().unwrap_or(0), most);
            points + &format!("{},{y} ", self.x((at + samples.len() as u64) * STEP))
        })
    }

    fn scale(f: &mut Formatter<'_>, panel: &Panel, most: u64) -> fmt::Result {
        [0, most / 2, most].into_iter().try_for_each(|value| {
            rule(f, panel.y(value, most), r#"stroke="black" stroke-opacity=".15""#)?;
            label(f, (LEFT - 8, panel.y(value, most) + 4), "end", GREY, &format!("{value}"))
        })
    }

    fn intensity(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Panel { top, height } = INTENSITY;
        heading(f, top, "Team intensity, and phase", &PHASES)?;
        let mut start = 0;
        for stretch in self.run.samples.chunk_by(|a, b| a.phase == b.phase) {
            let (end, (name, colour)) =
                (start + stretch.len() as Time * STEP, PHASES[stretch[0].phase as usize]);
            let (x, width) = (self.x(start), self.x(end) - self.x(start));
            write!(
                f,
                r#"<rect x="{x}" y="{top}" width="{width}" height="{height}" fill="{colour}">"#
            )?;
            writeln!(f, "<title>{name}, {} to {}</title></rect>", clock(start), clock(end))?;
            start = end;
        }
        Self::scale(f, &INTENSITY, 100)?;
        let peak = INTENSITY.y(self.run.peak, 100);
        rule(f, peak, r##"stroke="#b2182b" stroke-dasharray="5 4""##)?;
        label(f, (LEFT - 34, peak + 4), "end", "#b2182b", &format!("peak {}", self.run.peak))?;
        let points = self.points(&INTENSITY, 100, |sample| sample.intensity.into());
        writeln!(
            f,
            r#"<polyline points="{points}" fill="none" stroke="{INK}" stroke-width="1.5" stroke-linejoin="round"/>"#
        )
    }

    fn population(&self, f: &mut Formatter<'_>) -> fmt::Result {
        heading(f, POPULATION.top, "Enemies alive", &ROLES)?;
        let up_to = |role: usize| {
            move |sample: &Sample| sample.alive[..=role].iter().map(|&n| u64::from(n)).sum::<u64>()
        };
        let most =
            self.run.samples.iter().map(up_to(3)).max().unwrap_or(0).max(1).next_multiple_of(20);
        let (floor, right) = (POPULATION.y(0, most), LEFT + WIDTH);
        for (role, (_, colour)) in ROLES.iter().enumerate().rev() {
            let points = self.points(&POPULATION, most, up_to(role));
            writeln!(
                f,
                r#"<polygon points="{LEFT},{floor} {points}{right},{floor}" fill="{colour}"/>"#
            )?;
        }
        Self::scale(f, &POPULATION, most)
    }

    fn arrivals(&self, f: &mut Formatter<'_>) -> fmt::Result {
        heading(f, LANES_TOP, "Arrivals", &[])?;
        for (y, &(role, kind)) in (LANES_TOP + LANE / 2..).step_by(LANE as usize).zip(&self.lanes) {
            rule(f, y, r#"stroke="black" stroke-opacity=".1""#)?;
            let name: String = kind.chars().take(10).collect();
            let name = if role == Role::Mob { name + " mob" } else { name };
            label(f, (LEFT - 8, y + 4), "end", INK, &name)?;
            for arrival in self
                .run
                .arrivals
                .iter()
                .filter(|arrival| (arrival.role, &*arrival.kind) == (role, kind))
            {
                let (x, note) =
                    (self.x(arrival.time), format!("{} {}", arrival.count, arrival.side.name()));
                write!(f, r#"<circle cx="{x}" cy="{y}" r="5" fill="{}">"#, ROLES[role as usize].1)?;
                writeln!(
                    f,
                    "<title>{} at {}: {note}</title></circle>",
                    Escaped(kind),
                    clock(arrival.time)
                )?;
                if role == Role::Mob {
                    label(f, (x, y - 8), "middle", GREY, &note)?;
                }
            }
        }
        Ok(())
    }

    fn time_axis(&self, f: &mut Formatter<'_>, bottom: u64) -> fmt::Result {
        let spacing = (self.run.duration() / 16).max(1).next_multiple_of(30 * SECOND);
        label(f, (LEFT - 30, bottom + 20), "end", INK, "time")?;
        label(f, (LEFT - 30, bottom + 38), "end", GREY, "progress")?;
        for (at, sample) in (0..).zip(&self.run.samples).step_by((spacing / STEP) as usize) {
            let x = self.x(at * STEP);
            writeln!(f, r#"<path d="M{x} {bottom}v6" stroke="{GREY}"/>"#)?;
            label(f, (x, bottom + 20), "middle", INK, &clock(at * STEP))?;
            label(f, (x, bottom + 38), "middle", GREY, &format!("{}%", sample.progress))?;
        }
        Ok(())
    }
}
