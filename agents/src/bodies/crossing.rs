//! Crossing links and climbing ledges, and the animation that the rules pick for a climb.

use super::entry::{Passage, Trip};
use super::event::{Crossing, EventKind};
use super::ledge::{Ledge, find_ledge};
use super::walker::Walker;
use crate::navigation::{LinkKind, Spot};
use crate::vector::{TINY, Vec3, between, direction, flat, raised, seconds};
use sayso::library::lines_of;
use sayso::{Fact, Line, Payload, Request};

impl Crossing {
    /// The point where it turns: one goes up and then over, or over and then down.
    fn bend(&self) -> Vec3 {
        let (from, to) = (Vec3::from(self.from), Vec3::from(self.to));
        match self.kind {
            LinkKind::Jump => between(from, to, 0.5) + Vec3::Y * (from.distance(to) / 6.0),
            _ if to.y > from.y => raised(flat(from), to.y),
            _ => raised(flat(to), from.y),
        }
    }

    fn legs(&self) -> [f32; 2] {
        [self.from, self.to].map(|end| self.bend().distance(end.into()))
    }

    fn position(&self) -> Vec3 {
        let [first, second] = self.legs();
        match self.progress * (first + second) {
            done if done < first => between(self.from.into(), self.bend(), done / (first + TINY)),
            done => between(self.bend(), self.to.into(), (done - first) / (second + TINY)),
        }
    }
}

fn height_of(line: Line<'_>) -> Option<f32> {
    match line.payload().find(|(name, _)| name.eq_ignore_ascii_case("height"))?.1 {
        Payload::Value(value) => value.as_number(),
        _ => None,
    }
}

impl Walker<'_> {
    /// Begins to cross the link that is this portal, or plans again if that cannot be done.
    pub fn take_link(&mut self, trip: &mut Trip, number: u32) {
        let (portal, feet) = (*self.graph.portal(number), self.entry.position);
        let (kind, across) =
            (self.graph.link_kinds[portal.link as usize], flat(portal.left - feet));
        let (mut to, mut ledge) = (portal.left, None);
        if kind == LinkKind::Climb && to.y - feet.y > self.entry.body.step {
            let found = find_ledge(
                &self.entry.body,
                feet,
                direction(across),
                across.length(),
                &mut self.tracer,
            );
            let Some((found, _)) = found else { return trip.shun(Some(number)) };
            (to.y, ledge) = (feet.y + found.height, Some(found));
        }
        let corridor = &mut self.entry.corridor;
        corridor
            .steps
            .truncate(corridor.steps.iter().rposition(|it| it.portal == number).unwrap_or(0));
        corridor.strays = 0;
        self.entry.foot = Some(Spot { area: portal.to, point: portal.left });
        self.entry.is_aloft = false;
        self.begin_crossing(kind, Some(portal.link), to, ledge);
    }

    /// Begins to climb to `top`, unless there is no mesh under it to go on by.
    pub fn climb_prop(&mut self, foot: Spot, ledge: Ledge, top: Vec3) -> bool {
        let (under, _) = self.graph.slide(foot, flat(top), |_, _, _| true);
        if flat(under.point - top).length() > self.entry.body.hull_radius() {
            return false;
        }
        self.entry.slide(self.graph, flat(top), |_| true);
        self.entry.is_aloft = true;
        self.begin_crossing(LinkKind::Climb, None, raised(flat(under.point), top.y), Some(ledge));
        true
    }

    fn begin_crossing(
        &mut self,
        kind: LinkKind,
        link: Option<u32>,
        to: Vec3,
        ledge: Option<Ledge>,
    ) {
        let (from, speed) = (self.entry.position, self.entry.body.crossing_speed);
        let clip = ledge.and_then(|it| self.choose_animation(it));
        let line = clip.map(|it| it.0);
        let crossing =
            Crossing { kind, link, from: from.into(), to: to.into(), ledge, line, progress: 0.0 };
        let at_speed = || crossing.legs().iter().sum::<f32>() / speed.max(TINY);
        let duration = (speed > 0.0).then(|| clip.and_then(|it| it.1).unwrap_or_else(at_speed));
        self.entry.passage = Some(Passage { crossing, duration });
        if !self.entry.is_facing_held && direction(flat(to - from)) != glam::Vec2::ZERO {
            self.entry.facing = raised(direction(flat(to - from)), 0.0);
        }
        self.emit(EventKind::Crossing);
    }

    /// Of the lines of the rule that wins, the one of the nearest `height`, with its duration.
    fn choose_animation(&mut self, ledge: Ledge) -> Option<(u64, Option<f32>)> {
        let (words, runtime) = (self.vocabulary, &mut *self.runtime);
        let facts =
            [Fact::new(words.kind, self.entry.body.kind), Fact::new(words.height, ledge.height)];
        let rule = match runtime.find_speaker(self.entry.id) {
            Some(speaker) => {
                let choice =
                    runtime.preview(&Request::new(speaker, words.choose_climb).with(&facts));
                runtime.find_rule(choice.ok()??.rule_id)?
            }
            None => {
                let (layers, mut best) = ([&facts[..]], [Default::default()]);
                let found = runtime
                    .find_best(&sayso::Query::new(&layers).concept(words.choose_climb), &mut best);
                runtime.rule(best[0]).filter(|_| found.is_ok_and(|it| it.count > 0))?
            }
        };
        let miss =
            |line: &Line<'_>| height_of(*line).map_or(f32::MAX, |it| (it - ledge.height).abs());
        let nearest = lines_of(runtime, rule).min_by_key(|it| miss(it).to_bits())?;
        Some((nearest.id(), nearest.duration().map(seconds)))
    }

    pub fn go_on_crossing(&mut self) {
        let Some(Passage { crossing, duration }) = &mut self.entry.passage else { return };
        if let Some(duration) = duration {
            crossing.progress = (crossing.progress + self.elapsed / duration.max(TINY)).min(1.0);
            self.entry.position = crossing.position();
        }
        if crossing.progress >= 1.0 {
            self.entry.position = crossing.to.into();
            self.entry.passage = None;
            self.emit(EventKind::Crossed);
        }
    }
}
