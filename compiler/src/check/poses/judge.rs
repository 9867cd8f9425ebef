//! What is wrong with playing one clip from one state.

use super::{Nesting, State, Walk, is_unbroken};
use crate::behaviour::Site;
use crate::check::quoted;
use sayso_agents::stage::format::{Action, Behaviour, Clip, Kind, Pose, Stance, members};

fn pose(pose: &Pose) -> String {
    format!("{}{}", if pose.is_lower { "the lower half of " } else { "" }, quoted(&pose.name))
}

impl Walk<'_, '_> {
    fn report(
        &mut self,
        code: &'static str,
        (behaviour, at): (&Behaviour, usize),
        subject: String,
        message: String,
        help: &str,
    ) {
        let subject = format!("{} {} {subject}", self.strategy.name, self.role);
        if let Some(place) = Site::Action(&behaviour.name, at).place(self.model)
            && self.reported.insert((code, subject.clone()))
        {
            self.findings.add(code, place, message).about(&subject).help(help);
        }
    }

    /// How the character came by its pose, and which that is.
    fn origin(&self, state: State) -> (String, String) {
        match self.clips.get(&state.last) {
            Some(last) if state.stance == last.to.stance() => {
                (format!("that {} ends in", quoted(&last.name)), pose(&last.to))
            }
            last => ("that it begins in".into(), last.map(|it| pose(&it.from)).unwrap_or_default()),
        }
    }

    pub(super) fn judge(
        &mut self,
        behaviour: &Behaviour,
        at: usize,
        nesting: Nesting,
        state: State,
        clip: &Clip,
        is_first: bool,
    ) {
        let (role, name) = (self.role, quoted(&clip.name));
        if state.stance != Stance::Between && !state.stance.fits(&clip.from) {
            let (last, left) = self.origin(state);
            if is_first && nesting.branch.is_some() {
                let message = format!(
                    "{} has no reaction for {role} from {left}, the pose {last}",
                    quoted(&behaviour.name)
                );
                let help = "add \"or\" and a clip that starts from that pose, or lock the branch out there";
                self.report(
                    "no-reaction",
                    (behaviour, at),
                    format!("{} {left}", behaviour.name),
                    message,
                    help,
                );
            } else {
                let message = format!(
                    "{name} starts from {}, but {role} can be in {left}, the pose {last}",
                    pose(&clip.from)
                );
                let help = "change one of the poses, put a clip between them, or add \"or\" and a clip that starts from there";
                self.report("seam", (behaviour, at), format!("{last} {name}"), message, help);
            }
        }
        // Nothing branches in an outro, so state costs nothing there.
        if !behaviour.is_outro {
            let first =
                *self.played.entry((nesting.block, clip.name.id())).or_insert(state.changed);
            for thing in
                members(first ^ state.changed).map(|at| quoted(self.things[at])).collect::<Vec<_>>()
            {
                let block = quoted(&self.strategy.blocks[nesting.block].name);
                let message = format!(
                    "{thing} forks {}: in {block}, {role} can play {name} with it changed or not",
                    quoted(&self.strategy.name)
                );
                let help = "change it on every path, or restore it within uninterruptible actions, or lock the branches out meanwhile";
                self.report("fork", (behaviour, at), thing, message, help);
            }
        }
    }

    /// `plays` starts with the action that plays `clip`.
    pub(super) fn judge_wait(
        &mut self,
        behaviour: &Behaviour,
        plays: &[usize],
        nesting: Nesting,
        clip: &Clip,
    ) {
        let actions = &behaviour.actions;
        let longest = |action: &Action| match &action.kind {
            Kind::Play { clips, times } => {
                clips.iter().map(|it| it.length).max().unwrap_or(0).saturating_mul((*times).into())
            }
            Kind::Wait(time) => time.high,
            _ => 0,
        };
        let wait = match plays.iter().take_while(|&&to| is_unbroken(behaviour, plays[0], to)).last()
        {
            Some(&to) => actions[plays[0]..=to].iter().map(longest).fold(0, u64::saturating_add),
            None if clip.holds_pose() => 0,
            None => clip.length,
        };
        if let Some(it) = self
            .open(nesting)
            .into_iter()
            .filter(|it| (1..wait).contains(&it.within))
            .min_by_key(|it| it.within)
        {
            let [wait, limit] = [wait, it.within].map(|time| time as f64 / 1e6);
            let message = format!(
                "{} can keep {} waiting for {wait} seconds, and its limit is {limit}",
                quoted(&clip.name),
                quoted(&it.behaviour.name)
            );
            let help = "split the clip at a base pose, keep its lower half still with \"holds\", or raise the halt's \"within\"";
            self.report("long-wait", (behaviour, plays[0]), clip.name.to_string(), message, help);
        }
    }
}
