//! What the manual promises, case by case.

use crate::puppet::{Call::*, Game, Script, change, done, puppet, suspend, sustain};
use sayso::{Fact, Request, Value};
use sayso_agents::actions::{Capacity, Error, Priority, Reason, Source, Transition};

/// After three updates: `B`, whose child `D` has buried `C`, has buried `A`, whose child is `a`.
const NESTED: Script = |_, name, call| match (name, call) {
    ("A", Child) => change("a"),
    ("A", Update) => suspend("B"),
    ("B", Child) => change("C"),
    ("C", Update) => suspend("D"),
    ("C", Event(1)) => sustain(),
    ("A", Event(2)) => change("E"),
    ("B", Event(3)) => done(),
    _ => None,
};

#[test]
fn children_go_before_their_parents() {
    let mut game = Game::after(0, NESTED);
    assert_eq!(game.tick(), "a.Start A.Start");
    assert_eq!(game.tick(), "a.Update A.Update a.Suspend A.Suspend C.Start B.Start");
    assert_eq!(game.tick(), "C.Update C.Suspend D.Start B.Update");
    game.send(3);
    assert_eq!(game.tick(), "D.End C.End B.End a.Resume A.Resume");
}

#[test]
fn events_go_to_the_innermost_child_then_the_buried_then_the_parent() {
    let mut game = Game::after(3, NESTED);
    assert_eq!(game.send(0), "D.Event(0) C.Event(0) B.Event(0) A.Event(0)");
    assert_eq!(game.send(1), "D.Event(1) C.Event(1)");
    game.send(2);
    assert_eq!(game.tick(), "D.End C.End B.End a.End A.End E.Start");
}

#[test]
fn a_sustain_blocks_lower_priorities_only_until_the_next_update() {
    let mut game = Game::after(1, |_, _, call| match call {
        Event(0) => Transition::Continue.at(Priority::Important),
        Event(1) => change("B"),
        Event(_) => Transition::done("died").at(Priority::Critical),
        _ => None,
    });
    _ = (game.send(0), game.send(1));
    assert_eq!(game.tick(), "A.Update");
    game.send(1);
    assert_eq!(game.tick(), "A.End B.Start");
    _ = (game.send(2), game.send(2));
    assert_eq!(game.notices(), ["bot (0), main: B replaced a critical response (died)"]);
}

#[test]
fn what_a_suspend_leads_to_starts_when_it_is_uncovered() {
    let mut game = Game::after(1, |_, name, call| match (name, call) {
        ("A", Update) => suspend("B"),
        ("A", Suspend) => change("C"),
        ("B", Update) => done(),
        _ => None,
    });
    assert_eq!(game.tick(), "A.Update A.Suspend A.End B.Start");
    assert_eq!(game.tick(), "B.Update B.End C.Start");
}

#[test]
fn endless_transitions_are_stopped_and_others_go_on() {
    let mut game = Game::new(
        |_, name, call| change("A").filter(|_| (name, call) == ("A", Start)),
        |it| it.transitions = 2,
    );
    _ = (game.add(0, "main", "A"), game.add(0, "legs", "B"));
    assert_eq!(game.tick(), "A.Start A.End A.Start A.End B.Start");
    assert_eq!(game.notices(), ["bot (0), main: A is held back: 2 transitions in one update"]);
    let last = game.actions.history(game.speaker(0)).unwrap().last().unwrap();
    assert_eq!(last.to_string(), "main: A is held back (endless transitions)");
}

#[test]
fn endless_events_children_and_stacks_are_stopped() {
    let mut game = Game::after(1, |cx, _, call| {
        if let Event(_) = call {
            _ = cx.send(cx.speaker, 0);
        }
        suspend("A").filter(|_| call == Update)
    });
    let speaker = game.speaker(0);
    assert_eq!(game.actions.send(&mut game.stage, speaker, 0), Err(Error::Full(Capacity::Events)));
    assert_eq!((0..99).position(|_| game.update() == Err(Error::Full(Capacity::Depth))), Some(31));
    assert_eq!(
        game.notices(),
        ["bot (0), main: A cannot suspend for A: the action stack's capacity \"depth\" is used up"]
    );

    let mut game = Game::after(0, |_, _, call| change("A").filter(|_| call == Child));
    assert_eq!(game.update(), Err(Error::Invalid("children nest more than 16 deep")));
    assert!(game.load(&game.save()).is_ok());
}

#[test]
fn an_actor_that_is_removed_in_mid_update_gets_only_its_ends() {
    let by_actor: Script = |cx, name, call| {
        if (name, call) == ("a", Update) {
            cx.remove(cx.speaker).unwrap();
        }
        NESTED(cx, name, call)
    };
    let by_speaker: Script = |cx, name, call| {
        if (name, call) == ("a", Update) {
            cx.world.runtime.remove_speaker(cx.speaker).unwrap();
        }
        NESTED(cx, name, call)
    };
    for script in [by_actor, by_speaker] {
        let mut game = Game::after(0, script);
        _ = (game.add(0, "legs", "L"), game.add(1, "main", "M"), game.tick());
        assert_eq!(game.tick(), "a.Update a.End A.End L.End M.Update");
        assert!(game.actions.actors().eq([game.speaker(1)]));
    }
}

#[test]
fn behaviours_coordinate_by_queries_and_parked_actors_rest() {
    let mut game = Game::after(0, |cx, name, call| match (name, call) {
        ("A" | "L", Query) => sustain(),
        ("A", Update) => {
            let query = Request::new(cx.speaker, cx.runtime().word("ShouldHurry").unwrap());
            let source = Source::Action { behaviour: "legs".into(), action: "L".into() };
            assert_eq!(
                (cx.ask(&query).unwrap().unwrap().source, cx.elapsed, cx.age),
                (source, 100, 200)
            );
            assert!(cx.world.runtime.save_with(&[cx.actions()]).is_err());
            None
        }
        _ => None,
    });
    _ = (game.add(0, "legs", "L"), game.tick());
    game.stage.runtime.set_parked(game.speaker(0), true).unwrap();
    assert_eq!(game.tick(), "");
    game.stage.runtime.set_parked(game.speaker(0), false).unwrap();
    assert_eq!(game.tick(), "A.Update L.Query L.Update");
}

#[test]
fn rules_answer_what_no_action_does() {
    let script = r#"
        rule Leave { concept ShouldPickUp line leave "" answer=no }
        rule Heal { concept ShouldPickUp criteria health<0.5 line heal "" answer=yes }
        rule Typo { concept ShouldPickUp criteria health>2 line typo "" answer=yse }
        rule Pace { concept Pace line pace "" answer=2.5 }
        rule Arm { concept Arm line arm "" answer=rifle }"#;
    let mut game = Game::after(1, |_, _, _| None);
    let compiled = sayso_compiler::compile_text("bot.say", script, &Default::default());
    game.stage.runtime.mount(compiled.database().unwrap()).unwrap();
    let (rifle, save) = (game.word("rifle"), game.save());
    let mut ask = |concept, health: f32| {
        let facts = [Fact::new(game.stage.runtime.key("health").unwrap(), health)];
        let query = Request::new(game.speaker(0), game.word(concept)).with(&facts);
        let Some(answer) = game.actions.ask(&mut game.stage, &query)? else { return Ok(None) };
        let explanation = game.stage.runtime.moment(&query)?.explain(0);
        assert_eq!(answer.source, Source::Rule(explanation.winner().unwrap().id));
        Ok::<_, Error>(Some(answer.value))
    };
    assert_eq!(ask("ShouldPickUp", 1.0), Ok(Some(Value::number(0.0))));
    assert_eq!(ask("ShouldPickUp", 0.2), Ok(Some(Value::number(1.0))));
    assert_eq!(ask("Pace", 1.0), Ok(Some(Value::number(2.5))));
    assert_eq!(ask("Arm", 1.0), Ok(Some(Value::word(rifle))));
    assert_eq!(ask("Other", 1.0), Ok(None));
    assert!(ask("ShouldPickUp", 3.0).is_err());
    assert!(game.notices()[0].starts_with("the line typo does not answer ShouldPickUp: "));
    assert_eq!(game.save(), save);
}

#[test]
fn an_action_that_a_patch_removed_is_reported_and_done() {
    let mut game = Game::after(2, |_, name, call| match (name, call) {
        ("A", Update) => suspend("Cut"),
        ("Cut", Child) => change("c"),
        _ => None,
    });
    let lost = game.load(&game.save()).unwrap();
    assert_eq!(lost[0].to_string(), "the action \"Cut\", in the behaviour \"main\" of speaker 0");
    assert_eq!(game.load(&game.save()), Ok(Vec::new()));
    assert_eq!(game.tick(), "c.End A.Resume");
}

#[test]
fn a_save_that_does_not_fit_changes_nothing() {
    let save = Game::after(3, NESTED).save();
    let mut small = Game::new(NESTED, |it| it.actions = 4);
    small.add(1, "main", "Z").unwrap();
    let before = small.save();
    let error = small.load(&save).unwrap_err();
    assert_eq!(error.to_string(), "the action stack's capacity \"actions\" is used up");
    assert_eq!(small.save(), before);
}

#[test]
fn bad_arguments_are_refused() {
    let mut game = Game::new(NESTED, |it| (it.actors, it.behaviours) = (1, 1));
    assert!(matches!(game.add(0, &"x".repeat(32), "A"), Err(Error::Invalid(_))));
    assert_eq!(game.add(9, "main", "A"), Err(sayso::Error::StaleSpeaker.into()));
    game.add(0, "main", "A").unwrap();
    assert!(matches!(game.add(0, "main", "A"), Err(Error::Invalid(_))));
    assert_eq!(game.add(0, "legs", "A"), Err(Error::Full(Capacity::Behaviours)));
    let other = game.speaker(1);
    let added = game.actions.add(&mut game.stage.runtime, other, "main", puppet("A"));
    assert_eq!(added, Err(Error::Full(Capacity::Actors)));
    assert_eq!(game.actions.send(&mut game.stage, other, 0), Err(Error::NoActor));
    assert_eq!(&*Reason::from(&*"é".repeat(40)), "é".repeat(31));
}
