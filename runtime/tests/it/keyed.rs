//! Memory, `once` and cooldowns for each value of a fact.

use crate::promises::Random;
use crate::stage::{Stage, build, config, seconds};
use sayso::{Capacity, Error, Fact, Outcome, Owner, SaveOptions, Verdict};
use std::collections::BTreeMap;

fn trust(stage: &mut Stage, owner: &str, whom: &str) -> Option<f32> {
    let (key, index) = (stage.runtime.key("trust").unwrap(), stage.runtime.value(whom).unwrap());
    stage.runtime.recall_for(stage.owner(owner), index, key).unwrap().as_number()
}

const THANKS: &str = "memory trust default 5;
    rule Thank {; concept Thank; line t \"\" duration 0; remember trust for from+=1, trust for from+=1; };
    rule Brief {; concept Brief; line b \"\" duration 0; remember trust for from:=9 for 3; };
    rule Forget {; concept Forget; line f \"\" duration 0; forget trust for from; };
    rule Help {; concept Help; line h \"\" duration 0 then b Thank; }";

#[test]
fn each_value_starts_from_the_default_and_goes_its_own_way() {
    let mut stage = Stage::say_script(THANKS);
    stage.raise_each(&["a Thank from=b", "a Thank from=b", "a Thank from=c", "a Brief from=dog"]);
    let all = |stage: &mut Stage| ["b", "c", "dog"].map(|whom| trust(stage, "a", whom));
    assert_eq!(all(&mut stage), [Some(9.0), Some(7.0), Some(9.0)]);
    assert_eq!((trust(&mut stage, "b", "c"), &*stage.recall("a", "trust")), (None, ""));
    stage.save_and_load();
    stage.raise("a Forget from=c");
    stage.wait(3.0);
    assert_eq!(all(&mut stage), [Some(9.0), None, None]);
}

#[test]
fn namesakes_are_told_apart_and_a_memory_goes_where_its_speakers_do() {
    let mut stage = Stage::say_script(THANKS);
    let (name, key) = (stage.word("a"), stage.runtime.key("trust").unwrap());
    let (first, twin) = (stage.speaker("a"), stage.runtime.add_speaker(9, name).unwrap());
    stage.raise("a Help");
    stage.wait(1.0);
    let of = |stage: &Stage, whom| stage.runtime.recall_for(stage.speaker("b"), whom, key);
    assert_eq!([first, twin].map(|it| of(&stage, it).unwrap().as_number()), [Some(7.0), None]);

    let save = stage.runtime.save_speaker(first, SaveOptions::default()).unwrap();
    stage.runtime.remove_speaker(first).unwrap();
    assert_eq!(
        (stage.runtime.usage(Capacity::Marks).used, of(&stage, first)),
        (0, Err(Error::StaleSpeaker))
    );
    let back = stage.runtime.load_speaker(&save).unwrap();
    let listed = stage.runtime.memory_for_each(stage.speaker("b")).unwrap();
    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| (it.0, it.1.fact))),
        [(back.into(), Fact::new(key, 7.0))]
    );
}

#[test]
fn with_no_room_nothing_is_said_or_changed() {
    let mut stage = Stage::new(build("a.say", THANKS), config(|config| config.marks = 2));
    stage.raise_each(&["a Thank from=1", "a Thank from=2", "a Thank from=2"]);
    let before = stage.runtime.save();
    assert_eq!(stage.try_raise("a Thank from=3"), Err(Error::Full(Capacity::Marks)));
    assert!(stage.runtime.save() == before);
}

#[test]
fn an_explanation_says_spent_or_cooling_for_that_value_only() {
    let script = "rule Once {; concept Once; line o \"\"; once for each squad; };
        rule Cool {; concept Cool; line c \"\"; cooldown 9 for each squad; };
        concept All {; cooldown 7; }; rule All {; concept All; line a \"\"; }";
    let mut stage = Stage::say_script(script);
    stage.raise_each(&["a Once squad=x", "b Cool squad=x", "c All"]);
    let mut report = |request| {
        let (speaker, concept, facts) = stage.parse(request);
        let request = sayso::Request::new(speaker, concept).with(&facts);
        stage.runtime.moment(&request).unwrap().explain(0).matches.remove(0)
    };
    assert_eq!(report("c Once squad=x").verdict, Verdict::Spent);
    assert_eq!(report("c Cool squad=x").verdict, Verdict::CoolingDown { until: seconds(9.0) });
    assert_eq!(report("c Once squad=y").verdict, Verdict::Won);
    let hindrance = report("a All").hindrance.unwrap().to_string();
    assert_eq!(hindrance, "the concept is cooling down until 7 s");
    assert_eq!(stage.runtime.memory_for_each(Owner::World).unwrap(), []);
}

#[test]
fn once_and_cooldowns_hold_for_whom_and_what_they_say() {
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        let (each, keyed) = (random.one_in(2), !random.one_in(4));
        let (lasts, on_concept) = (random.pick(&[None, Some(2), Some(5)]), random.one_in(2));
        let scope =
            [("each", each), ("for each squad", keyed)].map(|(it, has)| if has { it } else { "" });
        let limit =
            lasts.map_or("once".into(), |it| format!("cooldown {it}")) + " " + &scope.join(" ");
        let script = match lasts.is_some() && on_concept {
            true => format!(
                "concept Go {{; {limit}; }}; rule R {{; concept Go; line r \"\" duration 0; }}; rule S {{; concept Go; line s \"\" duration 0; }}"
            ),
            false => format!("rule R {{; concept Go; line r \"\" duration 0; {limit}; }}"),
        };
        let (mut stage, mut until, mut now) = (Stage::say_script(&script), BTreeMap::new(), 0);
        for _ in 0..40 {
            let (speaker, squad) = (
                random.pick(&["a", "b"]),
                random.pick(&["", "squad=1", "squad=2", "squad=Red", "squad=RED", "squad=c"]),
            );
            let key = (each.then_some(speaker), keyed.then(|| squad.to_ascii_lowercase()));
            let is_free = until.get(&key).is_none_or(|&until| now >= until);
            let outcome = stage.raise(&format!("{speaker} Go {squad}"));
            assert_eq!(outcome != Outcome::Silence, is_free, "seed {seed}: {script}");
            if is_free {
                until.insert(key, lasts.map_or(usize::MAX, |it| now + it));
            }
            let step = random.below(2);
            now += step;
            stage.wait(step as f64);
            if random.one_in(15) {
                stage.save_and_load();
            }
        }
    }
}
