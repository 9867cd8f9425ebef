//! The list for a motion capture shoot: every clip, wherever it is played, and every branch.

use super::strategies::list;
use super::{Budget, ExportError, Table};
use crate::behaviour::Repertoire;
use crate::project::Project;
use ahash::{AHashMap, AHashSet};
use sayso_agents::stage::format::{Action, Afterwards, Clip, Input, Kind, Pose};

pub(super) const HEADINGS: [&str; 13] = [
    "Strategy",
    "Block",
    "On",
    "Behaviour",
    "Role",
    "Halt",
    "Clip",
    "Seconds",
    "From",
    "To",
    "Changes",
    "Restores",
    "Note",
];

/// A row for each clip of each track of each block and branch, in the order written. A branch's
/// track with no clip has a row too, and so has a clip that nothing plays.
pub fn shoot_list(project: &Project) -> Result<Table, ExportError> {
    let all = Repertoire::of(&project.model, &Default::default());
    let notes: AHashMap<_, _> =
        all.book.clips.iter().map(|(clip, note)| (clip.name.id(), &**note)).collect();
    let (mut rows, mut listed, mut budget) = (Vec::new(), AHashSet::new(), Budget::new());
    let mut add = |place: &[String; 6], clip: Option<&Clip>| {
        let about = clip.map(|clip| describe(clip, notes.get(&clip.name.id()).unwrap_or(&"")));
        let row = Vec::from_iter(place.iter().cloned().chain(about.unwrap_or_default()));
        budget
            .spend(row.iter().map(|cell| cell.len() + size_of::<String>()).sum())
            .map(|()| rows.push(row))
    };
    let blocks = all
        .book
        .strategies
        .iter()
        .flat_map(|it| it.blocks.iter().map(move |block| (&*it.name, block)));
    let filled = blocks.flat_map(|(strategy, block)| {
        all.category(&block.category).map(move |it| (strategy, Some(block), it))
    });
    let used: AHashSet<_> = filled.clone().map(|it| it.2.name.id()).collect();
    // Such as a mod's specialisations of its base's categories.
    let others = all
        .book
        .behaviours
        .iter()
        .filter(|it| !used.contains(&it.name.id()))
        .map(|it| ("", None, it));
    for (strategy, block, behaviour) in filled.chain(others) {
        let (name, on) =
            block.map(|it| (it.name.to_string(), list(&it.events, " or "))).unwrap_or_default();
        for (track, role) in behaviour.tracks.iter().enumerate() {
            let halt = if on.is_empty() {
                String::new()
            } else {
                halt(&behaviour.actions, track, behaviour.is_outro)
            };
            let place = [
                strategy.into(),
                name.clone(),
                on.clone(),
                behaviour.name.to_string(),
                role.to_string(),
                halt,
            ];
            let clips = behaviour
                .actions
                .iter()
                .filter(|it| it.track as usize == track)
                .flat_map(Action::clips);
            listed.extend(clips.clone().map(|clip| clip.name.id()));
            clips.clone().try_for_each(|clip| add(&place, Some(clip)))?;
            if clips.count() == 0 && !on.is_empty() {
                add(&place, None)?;
            }
        }
    }
    for (clip, _) in all.book.clips.iter().filter(|it| !listed.contains(&it.0.name.id())) {
        add(&Default::default(), Some(clip))?;
    }
    Ok(Table::new("Shoot", HEADINGS.map(String::from).into(), rows))
}

fn seconds(time: u64) -> String {
    (time as f64 / 1e6).to_string()
}

/// As it is written after `after`. A halt that starts with its behaviour has nothing to show.
fn input(actions: &[Action], input: &Input) -> Option<String> {
    let delay = match (input.delay.low, input.delay.high) {
        (_, 0) => None,
        (low, high) if low == high => Some(seconds(low)),
        (low, high) => Some(format!("{}..{}", seconds(low), seconds(high))),
    };
    let edge = if input.on_start { "start of " } else { "" };
    let signal = input.action.map(|it| format!("{edge}{}", &*actions[it as usize].label));
    Some(list(delay.into_iter().chain(signal), " from ")).filter(|it| !it.is_empty())
}

fn halt(actions: &[Action], track: usize, is_outro: bool) -> String {
    let action = &actions[track];
    let Kind::Halt { within, afterwards } = action.kind else { return String::new() };
    let when = if within == 0 { "at once".into() } else { format!("within {}", seconds(within)) };
    let then = match afterwards {
        _ if is_outro => "end",
        Afterwards::Resume => "resume",
        Afterwards::Restart => "restart",
        Afterwards::Drop => "drop",
    };
    let inputs = list(action.inputs.iter().filter_map(|it| input(actions, it)), " and ");
    let after = if inputs.is_empty() { inputs } else { format!("after {inputs} ") };
    format!("{after}{when} then {then}")
}

fn describe(clip: &Clip, note: &str) -> [String; 7] {
    let pose = |it: &Pose| format!("{}{}", if it.is_lower { "lower " } else { "" }, it.name);
    let things = |is_changed| {
        list(clip.changes.iter().filter(|it| it.1 == is_changed).map(|it| &it.0), ", ")
    };
    [
        clip.name.to_string(),
        seconds(clip.length),
        pose(&clip.from),
        pose(&clip.to),
        things(true),
        things(false),
        note.into(),
    ]
}
