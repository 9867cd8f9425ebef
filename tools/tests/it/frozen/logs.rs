//! A log's lines, and its libraries' entries.

use super::saves::{frame, record};
use sayso::{Database, Replay};
use sayso_agents::{actions::LogReader, bodies::Logged, stage::LoggedCue};
use sayso_story::Progress;

fn bodies(entry: Logged) -> Vec<String> {
    match entry {
        Logged::Mesh { areas, links } => {
            let corners = areas.iter().flatten().count();
            vec![format!("mesh of {} areas, {corners} corners and {links:?}", areas.len())]
        }
        Logged::Picture { kinds, bodies } => Vec::from_iter(bodies.iter().map(|it| {
            let points = [it.measures, it.position, it.facing].map(|it| it.0);
            let (kind, rest) =
                (&kinds[it.kind as usize], (it.is_stuck, it.path.len(), &it.in_sight));
            format!("body {} {kind} {} {points:?} {rest:?}", it.id, it.team)
        })),
    }
}

pub fn read(log: &[u8], databases: Vec<Database>) -> Vec<String> {
    let mut replay = Replay::open(log, databases).unwrap();
    let (mut heard, mut actions) = (Vec::new(), LogReader::default());
    while let Some(step) = replay.step().unwrap() {
        assert_eq!(step.recorded, step.replayed);
        let lines = step.recorded.iter();
        heard.extend(
            lines.map(|it| format!("{} {} {} {}", it.time, it.speaker_id, it.rule, it.line)),
        );
        for section in &step.sections {
            heard.extend(actions.read(section).unwrap().map(|(id, it)| record(id, &it)));
            heard.extend(LoggedCue::read(section).map(|it| super::saves::stage_cue(it.cue())));
            for it in Progress::all_in(section) {
                heard.push(format!(
                    "quest {:x} {:x?} {:?} {}",
                    it.quest, it.point, it.status, it.count
                ));
            }
            if Logged::is_in(section) {
                heard.extend(bodies(Logged::read(&section.bytes).unwrap()));
            }
        }
    }
    assert!(!replay.was_cut_short() && replay.edited().is_empty());
    for actor in actions.actors() {
        for (behaviour, frames) in &actor.behaviours {
            heard.extend(frames.iter().map(|it| frame(actor.id, behaviour, it)));
        }
    }
    heard.push(format!("ends at {}", replay.runtime().now()));
    heard
}
