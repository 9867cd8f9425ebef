//! The director keeps its promises.

use crate::game::{Game, compile, line};
use sayso::{SECOND, Time};
use sayso_story::format::Tuning;
use sayso_story::{Director, Error, Level, Phase, Report, Role, Side, Spawn};
use std::collections::BTreeMap;

const TICK: Time = 700_000;

fn seconds(low: u64, high: u64) -> std::ops::RangeInclusive<Time> {
    low * SECOND..=high * SECOND
}

#[derive(Default)]
struct Tally {
    /// Where both ways were open: mobs from ahead, and from behind.
    mobs: [u32; 2],
    relaxes: [u32; 2],
    bosses: u32,
    bosses_in_relax: u32,
    first_bosses: BTreeMap<String, u32>,
}

/// Judges one run on a line of areas, from what the game can see.
#[derive(Default)]
struct Referee {
    phase: Option<Phase>,
    in_phase: Time,
    relaxed_in: u32,
    /// Time in Build Up and Sustain Peak since each kind last came.
    waits: BTreeMap<String, Time>,
    since_mob: Time,
    last_boss: Option<String>,
}

impl Referee {
    fn phases(&mut self, director: &Director, area: u32, tally: &mut Tally) {
        let (old, new) =
            (self.phase.replace(director.phase()).unwrap_or(Phase::BuildUp), director.phase());
        self.in_phase += TICK;
        let moved_on = area >= self.relaxed_in + 8;
        assert!(new != Phase::Relax || old != new || !moved_on);
        if old == new {
            return;
        }
        assert_eq!(new, Phase::ALL[(old as usize + 1) % 4]);
        match old {
            Phase::SustainPeak => {
                assert!(seconds(3, 5).contains(&self.in_phase), "{}", self.in_phase)
            }
            Phase::PeakFade => assert!(director.intensity() < 80),
            Phase::Relax => {
                assert!(
                    seconds(if moved_on { 0 } else { 30 }, 45).contains(&self.in_phase),
                    "{}",
                    self.in_phase
                );
                tally.relaxes[usize::from(moved_on)] += 1;
            }
            // It may have decayed for one tick since it crossed 80.
            Phase::BuildUp => assert!(director.intensity() >= 77),
        }
        (self.in_phase, self.relaxed_in) = (0, area);
    }

    fn spawn(
        &mut self,
        spawn: Spawn<'_>,
        phase: Phase,
        (area, exit): (u32, u32),
        tally: &mut Tally,
    ) {
        assert!(
            (3..=5).contains(&spawn.area.abs_diff(area)),
            "{spawn:?} is in sight or not active"
        );
        assert_eq!(spawn.side, if spawn.area < area { Side::Behind } else { Side::Ahead });
        assert!(
            spawn.role == Role::Boss || matches!(phase, Phase::BuildUp | Phase::SustainPeak),
            "{spawn:?} in {phase:?}"
        );
        let both_ways_open = (3..=exit - 3).contains(&area);
        let mut waited = || self.waits.insert(spawn.kind.into(), 0).unwrap();
        match spawn.role {
            Role::Mob => {
                assert!(seconds(90, 180).contains(&waited()));
                let grown = 20
                    + 10 * std::mem::take(&mut self.since_mob).min(180 * SECOND) / (180 * SECOND);
                assert_eq!(u64::from(spawn.count), grown);
                tally.mobs[usize::from(spawn.area < area)] += u32::from(both_ways_open);
            }
            Role::Special => {
                assert!(seconds(45, 90).contains(&waited()));
                assert!(spawn.kind != "Boomer" || !both_ways_open || spawn.area > area);
            }
            Role::Boss => {
                let last = self.last_boss.replace(spawn.kind.into());
                assert_ne!(last.as_deref(), Some(spawn.kind));
                *tally.first_bosses.entry(spawn.kind.into()).or_default() +=
                    u32::from(last.is_none());
                tally.bosses += 1;
                tally.bosses_in_relax += u32::from(phase == Phase::Relax);
            }
            _ => {}
        }
    }
}

/// A team that strolls or hurries, is hurt now and then, sees two areas each way, and kills at once.
fn referee_run(seed: u64, tally: &mut Tally) {
    const EXIT: u32 = 110;
    let mut director = Director::new(Tuning::default(), line(EXIT), &[7], seed).unwrap();
    let waits = ["Common", "Boomer", "Smoker", "Hunter"].map(|kind| (kind.into(), 0)).into();
    let mut referee = Referee { waits, ..Referee::default() };
    let ticks_an_area = 4 + seed as u32 % 7;
    for tick in 0..EXIT * ticks_an_area {
        let area = tick / ticks_an_area;
        if tick % ticks_an_area == 0 {
            director.report(7, Report::Moved(area)).unwrap();
            director
                .set_in_sight(&Vec::from_iter(area.saturating_sub(2)..=EXIT.min(area + 2)))
                .unwrap();
        }
        if sayso_kernel::identity::combine(seed, tick.into()).is_multiple_of(100) {
            director.report(7, Report::Hurt(45.0)).unwrap();
        }
        director.advance(TICK);
        referee.phases(&director, area, tally);
        referee.since_mob += TICK;
        if matches!(director.phase(), Phase::BuildUp | Phase::SustainPeak) {
            referee.waits.values_mut().for_each(|wait| *wait += TICK);
            assert!(
                referee
                    .waits
                    .iter()
                    .all(|(kind, &wait)| wait <= if kind == "Common" { 180 } else { 90 } * SECOND)
            );
        }
        let spawns = director.spawns().filter(|spawn| !spawn.despawn);
        let spawns =
            spawns.inspect(|&spawn| referee.spawn(spawn, director.phase(), (area, EXIT), tally));
        for (role, kind, area, count) in
            spawns.map(|it| (it.role, it.kind.to_owned(), it.area, it.count)).collect::<Vec<_>>()
        {
            director.report_gone(role, &kind, area, count).unwrap();
        }
    }
}

#[test]
fn a_thousand_seeded_runs_keep_every_range() {
    let mut tally = Tally::default();
    (0..1000).for_each(|seed| referee_run(seed, &mut tally));
    let Tally { mobs: [ahead, behind], relaxes, bosses, bosses_in_relax, first_bosses } = tally;
    println!(
        "{behind} of {} mobs from behind; {relaxes:?} relaxes; {bosses} bosses",
        ahead + behind
    );
    assert!(ahead + behind > 2000 && (720..=780).contains(&(behind * 1000 / (ahead + behind))));
    assert!(relaxes.iter().all(|&count| count > 500) && bosses > 2000 && bosses_in_relax > 100);
    assert!(["Tank", "Witch"].iter().all(|&boss| first_bosses[boss] > 400), "{first_bosses:?}");
}

fn tuned(statements: &str, level: Level) -> Director {
    let database = compile(&format!("director {{\n{statements}\n}}"));
    let tuning = Tuning::read(database.container().section(Tuning::TAG).unwrap()).unwrap();
    Director::new(tuning, level, &[1, 2], 5).unwrap()
}

/// Moves the team, lets time pass, and lists each request as a signed count and an area.
fn visit(director: &mut Director, area: u32, step: Time) -> Vec<(i32, u32)> {
    [1, 2].into_iter().for_each(|player| director.report(player, Report::Moved(area)).unwrap());
    director.advance(step);
    director
        .spawns()
        .map(|spawn| (spawn.count as i32 * if spawn.despawn { -1 } else { 1 }, spawn.area))
        .collect()
}

#[test]
fn intensity_rises_with_harm_and_decays_only_out_of_combat() {
    let mut director = tuned("", line(9));
    let mut after = |player, report, seconds: u64| {
        director.report(player, report).unwrap();
        director.advance(seconds * SECOND);
        (director.intensity(), director.phase())
    };
    let calm = |intensity| (intensity, Phase::BuildUp);
    assert_eq!([0.0, 2.5, 10.5].map(|distance| after(2, Report::Kill(distance), 0).0), [5, 7, 7]);
    assert_eq!(after(1, Report::Hurt(30.0), 2), calm(60));
    assert_eq!(after(1, Report::Engaged(true), 20), calm(60));
    assert_eq!(after(1, Report::Engaged(false), 3), calm(50));
    assert_eq!(after(2, Report::Incapacitated, 1), (100, Phase::SustainPeak));
    assert_eq!(after(1, Report::Engaged(true), 5).1, Phase::PeakFade);
    assert_eq!(after(1, Report::Engaged(true), 60), (46, Phase::PeakFade));
    assert_eq!(after(1, Report::Engaged(false), 1).1, Phase::Relax);
}

const ONLY_WANDERERS: &str =
    "no mobs  no specials  no bosses  crowd 1000  wanderers Rat density 100";

#[test]
fn wanderers_leave_with_their_area_and_come_back_less_their_dead() {
    let mut director = tuned(ONLY_WANDERERS, line(40));
    let first = visit(&mut director, 20, 1);
    assert!(
        first.iter().all(|&(count, area)| count > 0 && (2..=5).contains(&area.abs_diff(20)))
            && first.len() == 8
    );
    director.report_gone(Role::Wanderer, "rat", first[0].1, 1).unwrap();
    let mut left = first.clone();
    left[0].0 -= 1;
    let mut recalled: Vec<_> = visit(&mut director, 0, 1)
        .iter()
        .filter(|it| it.0 < 0)
        .map(|&(count, area)| (-count, area))
        .collect();
    recalled.sort_by_key(|it| (it.1.abs_diff(20), it.1));
    assert_eq!(recalled, left);

    director.set_in_sight(&[left[1].1]).unwrap();
    director.advance(1);
    director.set_in_sight(&[]).unwrap();
    left.remove(1);
    assert_eq!(
        visit(&mut director, 20, 1).into_iter().filter(|it| it.0 > 0).collect::<Vec<_>>(),
        left
    );
}

#[test]
fn a_lured_mob_comes_near_its_victim_and_takes_the_room_of_wanderers() {
    let mut director =
        tuned("no specials  no bosses  crowd 30  wanderers Rat density 100", line(40));
    assert_eq!(visit(&mut director, 20, 1).iter().map(|it| it.0).sum::<i32>(), 30);
    director.report(1, Report::Lured).unwrap();
    let requests = visit(&mut director, 20, 1);
    let &(size, area) = requests.last().unwrap();
    assert!(size == 20 && area.abs_diff(20) <= 3);
    assert_eq!(requests.iter().map(|it| it.0).sum::<i32>(), 0);
}

#[test]
fn a_special_comes_from_above_and_waits_while_one_lives() {
    let mut level = line(20);
    level.area(99, 3.0).link(12, 99, 5.0);
    let mut director =
        tuned("no wanderers  no mobs  no bosses  special Gull every 10 above", level);
    assert_eq!([(); 2].map(|()| visit(&mut director, 10, 10 * SECOND)), [vec![(1, 99)], vec![]]);
    director.report_gone(Role::Special, "Gull", 99, 1).unwrap();
    assert_eq!(visit(&mut director, 10, 10 * SECOND), [(1, 99)]);
}

#[test]
fn a_lone_boss_takes_turns_with_nothing() {
    let mut director = tuned(
        "no wanderers  no mobs  no specials  bosses Ogre nothing  boss spacing 100",
        line(100),
    );
    let areas: Vec<_> =
        (0..95).flat_map(|area| visit(&mut director, area, 1)).map(|it| it.1).collect();
    assert!(areas.len() >= 4 && areas.windows(2).all(|pair| pair[1] - pair[0] == 20), "{areas:?}");
}

#[test]
fn caches_are_picked_once_among_the_candidates() {
    let mut picks = [0; 6];
    for seed in 0..300 {
        let mut level = line(9);
        (0..6).for_each(|spot| _ = level.cache(spot, spot + 1, "weapons"));
        let mut director = Director::new(Tuning::default(), level, &[1], seed).unwrap();
        let counts = [(); 2].map(|()| {
            director.advance(1);
            let caches = director
                .spawns()
                .filter(|spawn| spawn.role == Role::Cache && spawn.area == spawn.spot + 1);
            caches.inspect(|cache| picks[cache.spot as usize] += 1).count()
        });
        assert!(matches!(counts, [1 | 2, 0]));
    }
    assert!(picks.iter().all(|count| (50..100).contains(count)), "{picks:?}");
}

#[test]
fn flow_is_the_shortest_way_from_the_start() {
    let mut level = line(9);
    level.link(0, 6, 12.5);
    let director = tuned("", level);
    assert_eq!([4, 6, 9].map(|area| director.flow(area).unwrap()), [32.5, 12.5, 42.5]);
}

#[test]
fn bad_levels_teams_and_reports_are_refused() {
    let refusal = |change: fn(&mut Level) -> &mut Level, team: &[u64]| {
        Director::new(Tuning::default(), change(&mut line(3)).clone(), team, 0)
            .err()
            .unwrap()
            .to_string()
    };
    assert_eq!(
        refusal(|level| level.area(8, 0.0), &[1]),
        "the level is disconnected: no links lead from its start to area 8"
    );
    assert_eq!(
        refusal(|level| level, &[]),
        "the team is empty: the director needs at least one player"
    );
    assert_eq!(refusal(|level| level, &[1, 1]), "the team already has a player with the id 1");
    assert_eq!(refusal(|level| level.area(2, 0.0), &[1]), "the level has two areas with the id 2");
    assert_eq!(refusal(|level| level.link(2, 7, 1.0), &[1]), "the level has no area 7");
    assert!(refusal(|level| level.link(1, 2, f32::NAN), &[1]).contains("length"));
    assert!(refusal(|level| level.link(1, 2, -4.0), &[1]).contains("length"));
    assert!(refusal(|level| level.cache(1, 2, "Wepons"), &[1]).contains("Wepons"));

    let mut director = tuned("", line(3));
    assert_eq!(director.report(9, Report::Incapacitated), Err(Error::UnknownPlayer(9)));
    assert_eq!(director.report(1, Report::Moved(9)), Err(Error::UnknownArea(9)));
    assert!(
        [f32::NAN, f32::INFINITY, -1.0]
            .iter()
            .all(|&damage| director.report(1, Report::Hurt(damage)).is_err())
    );
    assert_eq!(
        [1, 2].map(|player| director.report(player, Report::Left)),
        [Ok(()), Err(Error::EmptyTeam)]
    );
}

#[test]
fn the_largest_numbers_overflow_nothing() {
    let mut level = Level::new(0, 2);
    level.area(0, 0.0).area(1, 0.0).area(2, 0.0).link(0, 1, 1e9).link(1, 2, 1e9);
    let statements = "damage 100  active distance 1e9  wanderers W density 10000  mob M size 1..10000 grows 1000000";
    let mut director = tuned(statements, level);
    director.report(1, Report::Hurt(1e9)).unwrap();
    (0..6).for_each(|area| _ = visit(&mut director, area % 3, Time::MAX));
    assert_eq!(director.progress(), 100);
}

#[test]
fn characters_hear_of_phases_and_spawns() {
    let mut game = Game::new(include_str!("../../../examples/story/director.say"));
    game.speaker("mira");
    game.story.start_director(&mut game.runtime, line(20), &[1], 0).unwrap();
    let mut after = |report| {
        game.story.director_mut().unwrap().report(1, report).unwrap();
        game.story.update(&mut game.runtime).unwrap();
        (game.heard().concat(), game.fact("director.phase"), game.fact("director.progress"))
    };
    assert_eq!(after(Report::Lured), ("Here they come!".into(), "BuildUp".into(), "0".into()));
    assert_eq!(after(Report::Moved(5)), (String::new(), "BuildUp".into(), "25".into()));
    assert_eq!(
        after(Report::Incapacitated),
        ("They're everywhere!".into(), "SustainPeak".into(), "25".into())
    );
    game.story.stop_director(&mut game.runtime).unwrap();
    assert_eq!(
        (game.fact("director.phase"), game.story.director().err()),
        (String::new(), Some(Error::NoDirector))
    );
}
