//! Random strategies, as data and as text. All times are in ticks.

use sayso::library::combine;
use std::fmt::Write;

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = combine(self.0, 1);
        (self.0 >> 32) as usize % count
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn delay(&mut self) -> u64 {
        [0, 0, 1, 4][self.below(4)]
    }
}

pub const ROLES: usize = 3;
pub const LINE: u64 = 5;

/// A pose, and whether only the lower half is in it.
pub type Pose = (char, bool);
/// Each clip's length, and its first and last poses. The last holds its pose.
pub const CLIPS: [(u64, Pose, Pose); 6] = [
    (3, ('A', true), ('A', false)),
    (4, ('A', true), ('B', false)),
    (2, ('A', false), ('B', false)),
    (5, ('B', true), ('A', false)),
    (6, ('B', false), ('B', false)),
    (9, ('A', true), ('A', true)),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    Resume,
    Restart,
    Drop,
}

#[derive(Clone, PartialEq)]
pub enum Verb {
    Halt(u64, Then),
    Do,
    Say,
    Wait(u64),
    /// With no count, forever.
    Play(Vec<usize>, Option<u32>),
}

/// An action, or with none the behaviour's start; whether it is that action's start; and a delay.
pub type Input = (Option<usize>, bool, u64);

pub struct Action {
    pub role: usize,
    pub verb: Verb,
    /// All that the manual gives it, whether or not they are written.
    pub inputs: Vec<Input>,
    pub is_uninterruptible: bool,
}

#[derive(Default)]
pub struct Behaviour {
    pub name: String,
    pub is_outro: bool,
    /// Each track's halt, and then the rest track by track.
    pub actions: Vec<Action>,
}

#[derive(Default)]
pub struct Block {
    pub after: Vec<usize>,
    pub locks: Vec<usize>,
    /// The default, and one for when the world is tense.
    pub behaviours: Vec<Behaviour>,
}

/// The first block has all roles, the next two split them, and the last joins them. Branches follow.
pub const BLOCKS: usize = 4;
pub const BRANCHES: usize = 3;

pub struct Script {
    pub blocks: Vec<Block>,
    pub speaks: bool,
    pub text: String,
}

impl Behaviour {
    pub fn halt(&self, role: usize) -> Option<usize> {
        self.actions.iter().position(|it| it.role == role)
    }
}

impl Script {
    pub fn new(dice: &mut Dice) -> Self {
        let text = "strategy S {\n roles r0 r1 r2\n".into();
        let mut script = Self { blocks: Vec::new(), speaks: dice.one_in(2), text };
        for at in 0..BLOCKS + BRANCHES {
            let after: Vec<usize> =
                [&[][..], &[0], &[0], &[1, 2]].get(at).map_or(vec![], |it| it.to_vec());
            let locks: Vec<_> = (BLOCKS..BLOCKS + BRANCHES).filter(|_| dice.one_in(4)).collect();
            let list = |lead: &str, all: &[usize]| match Vec::from_iter(
                all.iter().map(|it| format!("B{it}")),
            )
            .join(", ")
            {
                names if names.is_empty() => names,
                names => format!(" {lead} {names}"),
            };
            let head =
                if at < BLOCKS { format!("block B{at}") } else { format!("branch B{at} on E{at}") };
            script.text +=
                &format!("{head}{}{}\n", list("after", &after), list("locks out", &locks));
            script.blocks.push(Block { after, locks, behaviours: Vec::new() });
        }
        script.text += "}\nrule Talk { concept Talk  line talk \"Well.\" duration 0.5 }\n";
        for (at, (length, from, to)) in CLIPS.into_iter().enumerate() {
            let [from, to] = [from, to]
                .map(|(pose, is_lower)| format!("{}{pose}", if is_lower { "lower " } else { "" }));
            script.text += &format!("clip c{at} {{ length {length}00ms  from {from}  to {to} }}\n");
        }
        // Half the scripts take care over their poses, so that `check` passes some.
        let is_careful = dice.one_in(2);
        for at in 0..BLOCKS + BRANCHES {
            for version in 0..1 + dice.below(2) {
                let roles = match at {
                    0 | 3 => vec![0, 1, 2],
                    1 => vec![0, 1],
                    2 => vec![2],
                    _ => [&[0][..], &[2], &[0, 1], &[1, 2], &[2, 0, 1]][dice.below(5)].to_vec(),
                };
                let behaviour = script.behaviour(dice, at, version, &roles, is_careful);
                script.blocks[at].behaviours.push(behaviour);
            }
        }
        script
    }

    fn verb(&self, dice: &mut Dice, block: usize, is_careful: bool) -> (Verb, String) {
        match dice.below(7) {
            0 => (Verb::Do, "do Thing".into()),
            1 if self.speaks => (Verb::Say, "say Talk".into()),
            1 | 2 => [dice.delay()].map(|it| (Verb::Wait(it), format!("wait {it}00ms")))[0].clone(),
            _ => {
                let mut clips = vec![[0, 1, 5, 2][dice.below(4)]];
                clips.extend(
                    is_careful.then(|| dice.below(2)).into_iter().chain([3 + dice.below(2)]),
                );
                clips.truncate(if !is_careful && dice.one_in(4) { 1 } else { 3 });
                if is_careful && clips[0] == 5 && !dice.one_in(8) {
                    clips.remove(0);
                }
                let times = if block < BLOCKS && dice.one_in(20) {
                    None
                } else {
                    Some([1, 1, 1, 3][dice.below(4)])
                };
                let names = Vec::from_iter(clips.iter().map(|it| format!("c{it}"))).join(" or ");
                (
                    Verb::Play(clips, times),
                    format!(
                        "play {names} {}",
                        times.map_or("forever".into(), |it| format!("{it} times"))
                    ),
                )
            }
        }
    }

    fn behaviour(
        &mut self,
        dice: &mut Dice,
        block: usize,
        version: usize,
        roles: &[usize],
        is_careful: bool,
    ) -> Behaviour {
        let name = format!("B{block}{}", ["", "Tense"][version]);
        let is_outro = block >= BLOCKS && dice.one_in(8);
        let mut text = format!(
            "behaviour {name} {}\n",
            [String::from("{"), format!("for B{block} {{ criteria tense=1")][version]
        );
        text += if is_outro { "outro\n" } else { "" };
        let blank =
            |&role| Action { role, verb: Verb::Do, inputs: Vec::new(), is_uninterruptible: false };
        let mut actions: Vec<_> = roles.iter().map(blank).collect();
        // An input comes from an action that was made earlier, so there is no cycle.
        let signal = |dice: &mut Dice, made: usize, text: &mut String| {
            let source = (made > roles.len() && dice.one_in(3))
                .then(|| roles.len() + dice.below(made - roles.len()))?;
            let (on_start, delay) = (dice.one_in(2), dice.delay());
            _ = write!(
                text,
                " after {delay}00ms from {}a{block}_{version}_{source}",
                if on_start { "start of " } else { "" }
            );
            Some((Some(source), on_start, delay))
        };
        for (track, &role) in roles.iter().enumerate() {
            let within = if is_careful { 40 } else { [0, 2, 20][dice.below(3)] };
            let (then, delay) = (dice.below(3), dice.delay());
            let limit = if within == 0 { "at once".into() } else { format!("within {within}00ms") };
            _ = write!(
                text,
                "track r{role} {{\nhalt {limit} then {} after {delay}00ms",
                ["resume", "restart", "drop"][then]
            );
            actions[track].verb =
                Verb::Halt(within, [Then::Resume, Then::Restart, Then::Drop][then]);
            actions[track].inputs = [(None, false, delay)]
                .into_iter()
                .chain(signal(dice, actions.len(), &mut text))
                .collect();
            let mut above = track;
            for _ in 0..dice.below(4) {
                let ((verb, written), at) = (self.verb(dice, block, is_careful), actions.len());
                let (is_meanwhile, delay) = (dice.one_in(4), dice.delay());
                let is_uninterruptible = dice.one_in(6) && !matches!(verb, Verb::Play(_, None));
                let flag = |is_on, word| if is_on { word } else { "" };
                let flags = [
                    flag(is_meanwhile, " meanwhile"),
                    flag(is_uninterruptible, " uninterruptible"),
                ]
                .concat();
                _ = write!(text, "\n{written} as a{block}_{version}_{at}{flags} after {delay}00ms");
                let is_rival = |it: &Action| {
                    it.role == role
                        && matches!(
                            (&it.verb, &verb),
                            (Verb::Say, Verb::Say) | (Verb::Play(..), Verb::Play(..))
                        )
                };
                let mut inputs = vec![(Some(above), is_meanwhile && above != track, delay)];
                inputs.extend(actions.iter().rposition(is_rival).map(|it| (Some(it), false, 0)));
                inputs.extend(signal(dice, at, &mut text));
                actions.push(Action { role, verb, inputs, is_uninterruptible });
                above = at;
            }
            text += "\n}\n";
        }
        self.text += &(text + "}\n");
        Behaviour { name, is_outro, actions }
    }
}
