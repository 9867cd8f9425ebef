//! Random strategies, played with events, removals, saves, loads and mounts at random moments.

use crate::game::{Game, Seen, TICK, build};
use crate::model::{Model, fits};
use crate::script::{BLOCKS, BRANCHES, CLIPS, Dice, ROLES, Script};
use sayso::{Fact, Owner};
use sayso_agents::stage::{ActionKind, CueKind, Reason};
use sayso_compiler::check::check;
use sayso_compiler::read_text;
use std::collections::HashMap;

/// The stage and the model, told the same things.
struct Both<'a> {
    game: Game,
    model: Model<'a>,
    speaks: bool,
}

impl Both<'_> {
    fn wait(&mut self, ticks: u64) {
        // Only speech depends on the length of a frame.
        if self.speaks {
            self.game.run(ticks)
        } else {
            self.game.wait(ticks)
        }
        (0..ticks).for_each(|_| self.model.tick());
    }

    fn event(&mut self, branch: usize) {
        if self.game.is_running() {
            self.game.event(&format!("E{branch}"));
            self.model.event(branch);
        }
    }

    fn set_tense(&mut self, is_tense: bool) {
        let fact =
            Fact::new(self.game.runtime.key("tense").unwrap(), f32::from(u8::from(is_tense)));
        self.game.runtime.set_facts(Owner::World, &[fact]).unwrap();
        self.model.is_tense = is_tense;
    }

    /// Returns whether there was one.
    fn end_an_action(&mut self) -> bool {
        let label = self.model.games_actions().pop();
        label.inspect(|it| self.game.done(it)).inspect(|it| self.model.done(it)).is_some()
    }

    fn remove(&mut self, role: usize, for_good: bool) {
        let Game { runtime, stage, .. } = &mut self.game;
        let Some(speaker) = runtime.find_speaker(role as u64) else { return };
        if for_good { runtime.remove_speaker(speaker) } else { stage.leave(runtime, speaker) }
            .unwrap();
        self.game.wait(0);
        self.model.is_gone[role] = true;
        self.model.settle();
    }
}

fn in_the_models_words(it: &Seen) -> Option<(u64, String)> {
    let Seen { label, behaviour, name, .. } = it;
    let clip = if it.action == Some(ActionKind::Play) { format!(" {name}") } else { String::new() };
    let text = match it.kind {
        CueKind::ActionStarted => format!("{label} starts at {}{clip}", it.offset / TICK),
        CueKind::ActionEnded => format!("{label} ends {}", it.reason.code()),
        CueKind::BehaviourBegan => format!("{behaviour} begins"),
        CueKind::BehaviourEnded => format!("{behaviour} ends {}", it.reason.code()),
        CueKind::PerformanceEnded => format!("S ends {}", it.reason.code()),
        CueKind::EventIgnored => format!("{behaviour} is ignored"),
        _ => return None,
    };
    assert_eq!(it.time % TICK, 0);
    Some((it.time / TICK, text))
}

fn every_start_has_one_end(seen: &[Seen], is_over: bool) {
    let (mut actions, mut others) = (HashMap::new(), Vec::new());
    for it in seen {
        match it.kind {
            CueKind::ActionStarted => assert!(actions.insert(it.ticket, &it.name).is_none()),
            CueKind::ActionEnded => assert_eq!(actions.remove(&it.ticket), Some(&it.name)),
            CueKind::BehaviourBegan | CueKind::PerformanceBegan => others.push(&it.behaviour),
            CueKind::BehaviourEnded | CueKind::PerformanceEnded => {
                others.remove(others.iter().rposition(|&open| *open == it.behaviour).unwrap());
            }
            _ => {}
        }
    }
    assert!(seen.is_sorted_by_key(|it| it.time));
    assert!(!is_over || actions.len() + others.len() == 0);
}

/// In blocks, which run once, so that a label names one action.
fn nothing_starts_before_its_inputs(script: &Script, seen: &[Seen]) {
    for (block, it) in script.blocks[..BLOCKS].iter().enumerate() {
        let when = |kind, block: usize| {
            seen.iter().position(|it| it.kind == kind && it.block == format!("B{block}"))
        };
        let Some(began) = when(CueKind::BehaviourBegan, block) else { continue };
        assert!(
            it.after
                .iter()
                .all(|&before| when(CueKind::BehaviourEnded, before).is_some_and(|it| it < began))
        );
        for (version, behaviour) in it.behaviours.iter().enumerate() {
            let cues = |at: usize| {
                let label = format!("a{block}_{version}_{at}");
                seen.iter().enumerate().filter(move |it| it.1.label == label)
            };
            for (at, action) in behaviour.actions.iter().enumerate() {
                let Some((position, start)) = cues(at).next() else { continue };
                for &(source, on_start, delay) in &action.inputs {
                    // A halt has no cues, and nor has an action that is skipped.
                    let fired = source.and_then(|it| {
                        if on_start { cues(it).next() } else { cues(it).next_back() }
                    });
                    assert!(
                        fired.is_none_or(|(before, it)| before < position
                            && it.time + delay * TICK <= start.time)
                    );
                }
            }
        }
    }
}

/// Returns how many seams there were.
fn consecutive_clips_share_a_pose(seen: &[Seen]) -> usize {
    let (mut poses, mut started, mut seams) = (HashMap::new(), HashMap::new(), 0);
    for it in seen.iter().filter(|it| it.action == Some(ActionKind::Play)) {
        let (_, from, to) = CLIPS[it.name[1..].parse::<usize>().unwrap()];
        if it.kind == CueKind::ActionStarted {
            assert!(fits(poses.get(&it.role).copied(), from) && !it.blends, "{it:?}");
            assert!(started.insert(&it.role, it.time).is_none(), "two clips at once");
            seams += 1;
        } else if started.remove(&it.role) != Some(it.time) {
            assert!(
                it.reason != Reason::Halted || from == to && from.1,
                "cut between poses: {it:?}"
            );
            poses.insert(&it.role, to);
        }
    }
    seams
}

#[test]
fn performances_follow_the_model_and_keep_their_promises() {
    let cases = std::env::var("PROPTEST_CASES").map_or(200, |it| it.parse().unwrap());
    let (extra, mut totals) =
        (build("extra.say", "rule R { concept C  line l \"L\" }", None), [0; 4]);
    // The last once resumed a clip from a pose that `check` had not foreseen.
    for seed in (0..cases).chain([741]) {
        let mut dice = Dice(seed);
        let script = Script::new(&mut dice);
        struct Context<'a>(u64, &'a str);
        impl Drop for Context<'_> {
            fn drop(&mut self) {
                std::thread::panicking().then(|| eprintln!("seed {}\n{}", self.0, self.1));
            }
        }
        let _context = Context(seed, &script.text);
        let game =
            Game::with_room(build("main.say", &script.text, None), [1, 3, 256][dice.below(3)]);
        let mut both = Both { game, model: Model::new(&script), speaks: script.speaks };
        for _ in 0..60 {
            match dice.below(40) {
                0..16 => both.wait(1 + dice.below(8) as u64),
                16..24 => both.event(BLOCKS + dice.below(BRANCHES)),
                24..31 => _ = both.end_an_action(),
                31..34 => both.set_tense(dice.one_in(2)),
                34..37 => both.game.restart(),
                37 | 38 => {
                    let mount = both.game.runtime.mount(extra.clone()).unwrap();
                    both.game.wait(0);
                    both.game.runtime.unmount(mount).unwrap();
                }
                _ if dice.one_in(3) => both.remove(dice.below(ROLES), dice.one_in(2)),
                _ => _ = both.game.stage.explain(&both.game.runtime, both.game.performance),
            }
        }
        let options = Default::default();
        let report =
            check(&read_text("main.say", &script.text, &options), &options, &Default::default());
        let has = |codes: &[&str]| report.findings().iter().any(|it| codes.contains(&it.code));
        // The player tries each event in each mood, and lets things settle between.
        for round in (0..120).take_while(|_| !has(&["never-ends"])) {
            for _ in 0..4 {
                while both.end_an_action() {}
                both.wait(if both.game.is_running() { 25 } else { 0 });
            }
            if script.text.contains("forever") {
                both.set_tense(round % 2 == 0);
                both.event(BLOCKS + round / 2 % BRANCHES);
            }
        }

        let Both { game, mut model, .. } = both;
        let mut log = Vec::from_iter(game.seen.iter().filter_map(in_the_models_words));
        [&mut log, &mut model.log].into_iter().for_each(|it| it.sort());
        let same =
            log.iter().zip(&model.log).take_while(|(a, b)| a == b).count().saturating_sub(12);
        let [found, wanted] = [&log, &model.log].map(|it| &it[same..it.len().min(same + 24)]);
        assert_eq!(found, wanted);
        assert!(has(&["never-ends"]) || !game.is_running(), "it cannot finish");
        every_start_has_one_end(&game.seen, !game.is_running());
        nothing_starts_before_its_inputs(&script, &game.seen);
        if !has(&["seam", "no-reaction", "long-wait", "unchecked-poses"])
            && !script.text.contains("at once")
        {
            totals[0] += consecutive_clips_share_a_pose(&game.seen);
        }
        totals[1] += game.seen.iter().filter(|it| it.reason == Reason::Halted).count();
        totals[2] += game.seen.iter().filter(|it| it.kind == CueKind::EventIgnored).count();
        totals[3] += game.seen.iter().filter(|it| it.reason == Reason::Gone).count() * 4;
    }
    assert!(totals.iter().all(|&it| it > cases as usize / 2), "too little happened: {totals:?}");
}
