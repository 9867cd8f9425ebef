//! The calls on quests and the director.

use super::{Kind, Program, Runtime, buffer, list, read_texts};
use sayso_ffi::*;
use std::mem::zeroed;

const AREAS: u32 = 10;

impl Program<'_> {
    pub(super) unsafe fn quests(&mut self, r: Runtime) -> sayso_status {
        let (name, capacity) = (self.name(), self.choices.below(5));
        let (mut quests, mut points, mut entries) = (vec![], vec![], vec![]);
        let status;
        match self.choices.below(10) {
            0 => status = sayso_story_sync(r),
            1 => (status, points) = list(capacity, |a, n, c| sayso_story_changes(r, a, n, c)),
            2 => (status, entries) = list(capacity, |a, n, c| sayso_story_journal(r, a, n, c)),
            3 => (status, quests) = list(capacity, |a, n, c| sayso_quest_list(r, a, n, c)),
            4 => status = sayso_quest_find(r, name, self.or_null(&mut zeroed())),
            5 => (status, points) = list(capacity, |a, n, c| sayso_quest_points(r, name, a, n, c)),
            6 => status = buffer(|text| sayso_quest_explain(r, name, text)).0,
            _ => {
                let (concept, facts) = (self.id(Kind::Concept), self.facts());
                let speaker = self.handle(Kind::Speaker);
                status = sayso_story_event(r, concept, facts.as_ptr(), facts.len(), speaker);
            }
        }
        quests.iter().for_each(|it| read_texts(&[it.name, it.title, it.parent]));
        points.iter().for_each(|it| read_texts(&[it.quest, it.name, it.subquest]));
        entries.iter().for_each(|it| read_texts(&[it.name, it.text, it.quest, it.point]));
        status
    }

    pub(super) unsafe fn director(&mut self, r: Runtime) -> sayso_status {
        let (player, area, kind) = (self.choices.below(3) as u64, self.area(), self.area());
        match self.choices.below(20) {
            0 | 1 => self.start_director(r),
            2 => sayso_director_stop(r),
            3 => sayso_director_report_gone(r, kind, self.id(Kind::Word), area, self.area()),
            4 => sayso_director_set_in_sight(r, [area, kind].as_ptr(), player as usize),
            5 => list(area as usize, |a, n, c| sayso_director_spawns(r, a, n, c)).0,
            6 => sayso_director_describe(r, &mut self.sized()),
            7 => sayso_director_intensity(r, player, self.or_null(&mut 0)),
            8 => sayso_director_flow(r, area, self.or_null(&mut 0.0)),
            9 => list(area as usize, |a, n, c| sayso_director_active_areas(r, a, n, c)).0,
            10..15 => sayso_director_report(r, player, kind, area, self.choices.number()),
            _ => sayso_story_update(r),
        }
    }

    /// Now and then it is one that no level has.
    fn area(&mut self) -> u32 {
        self.choices.below(AREAS as usize + 1) as u32
    }

    /// A street, with some roofs, short cuts and caches.
    unsafe fn start_director(&mut self, r: Runtime) -> sayso_status {
        let height = self.choices.number();
        let area = |id| sayso_area { id, height: height * (id % 2) as f32, is_safe: id / 9 };
        let areas: Box<[_]> = (0..AREAS).map(area).collect();
        let mut links: Vec<_> =
            (1..AREAS).map(|to| sayso_link { from: to - 1, to, length: 15.0 }).collect();
        for _ in 0..self.choices.below(3) {
            links.push(sayso_link {
                from: self.area(),
                to: self.area(),
                length: self.choices.number(),
            });
        }
        let caches: Box<[_]> = (0..self.choices.below(3))
            .map(|_| sayso_cache {
                spot: self.area(),
                area: self.area(),
                kind: self.id(Kind::Word),
            })
            .collect();
        let mut level = self.sized::<sayso_level>();
        (level.start, level.exit) = (self.area(), self.area());
        (level.areas, level.area_count) = (self.or_null(areas.as_ptr().cast_mut()), areas.len());
        (level.links, level.link_count) = (links.as_ptr(), links.len());
        (level.caches, level.cache_count) = (caches.as_ptr(), caches.len());
        sayso_director_start(r, &level, [0, 1, 1].as_ptr(), self.choices.below(4), 0)
    }
}
