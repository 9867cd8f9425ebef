//! What quests tell the runtime, and how they fare as databases come and go.

use crate::game::{DRAGON, Game, compile};
use sayso::{Capacity, Config, Fact};
use sayso_story::{Error, Event, Story};

#[test]
fn killing_the_dragon_first_counts_once_the_job_is_taken() {
    let mut game = Game::new(DRAGON);
    game.speaker("bystander");
    game.speaker("mira");
    assert_eq!(game.events("Killed victim=dragon").heard(), [""; 0]);
    assert_eq!([game.fact("quest.Dragon"), game.fact("quest.Dragon.Slay")], ["waiting", "early"]);
    assert_eq!(
        game.events("Talked with=elder").heard(),
        ["Shall you tell her that it's dead already, or shall I?"]
    );
    assert_eq!(game.events("Talked with=elder").heard(), ["Paid, and not even singed."]);
    assert_eq!(game.journal(), ["dragon_job", "dragon_slain", "dragon_done"]);
    let last = game.story.journal().last().unwrap();
    assert_eq!(
        (last.id, last.time),
        (sayso_kernel::identity::of_name("dragon_done"), 40 * sayso::SECOND)
    );
}

#[test]
fn a_quest_fails_as_soon_as_its_end_is_out_of_reach() {
    let mut game = Game::new(DRAGON);
    game.speaker("mira");
    game.events("Talked with=elder").heard();
    assert_eq!(game.events("Killed victim=elder").heard(), ["Well, there goes our fee."]);
    assert_eq!(game.journal(), ["dragon_job", "dragon_failed"]);
    assert_eq!(
        ["Dragon", "Gem", "Gem.Acquire"].map(|path| game.status(path)),
        ["failed", "closed", "closed"]
    );
}

#[test]
fn a_quest_lost_before_it_begins_goes_unremarked() {
    let mut game = Game::new(DRAGON);
    game.speaker("mira");
    assert_eq!(game.events("Killed victim=elder").heard(), [""; 0]);
    assert_eq!((game.fact("quest.Dragon"), game.journal()), ("failed".into(), vec![]));
}

#[test]
fn an_explanation_says_what_each_point_waits_for() {
    let mut game = Game::new(DRAGON);
    game.events("Talked with=elder; Argued with=dragon result=lost; Gave item=gem to=dragon");
    let expected = "\
quest Dragon \"Smoke over Emberfell\": active
  TakeJob: succeeded
  Slay: enabled
    succeeds on Killed victim=dragon
  Persuade: failed
  Appease: enabled
    quest Gem \"The Stolen Ember\": active
      Start: succeeded
      Acquire: enabled
        succeeds on Acquired item=gem
        fails on Destroyed item=gem
      End: early, and waiting for Acquire
  Solved: waiting for 1 of Slay, Appease
  Report: waiting for Solved
    succeeds on Talked with=elder (not early)
    fails on Killed victim=elder
";
    assert_eq!(game.story.quest("dragon").unwrap().explain().to_string(), expected);
}

#[test]
fn a_count_is_published_and_announced() {
    let mut game = Game::new(
        "quest Rats { point Kill { succeeds on Killed victim=rat  times 3  raise Cheer } }
         rule OneLeft { concept PointProgressed criteria count=2 quest.Rats.Kill.count=2 line a \"One more.\" }
         rule Done { concept Cheer criteria quest=Rats quest.Rats=succeeded line b \"Done.\" }",
    );
    game.speaker("mira");
    let heard = [(); 4].map(|()| game.events("Killed victim=rat").heard().concat());
    assert_eq!(heard, ["", "One more.", "Done.", ""]);
}

#[test]
fn the_most_specific_encounter_of_a_point_counts() {
    let script = "quest A { point P { succeeds on Killed victim=boar  fails on Killed } }
                  quest B { point P { succeeds on Killed  fails on Killed victim=boar } }
                  quest C { point P { succeeds on Killed  fails on Killed|Fled } }";
    let mut game = Game::new(script);
    game.events("Killed victim=boar");
    assert_eq!(["A", "B", "C"].map(|quest| game.status(quest)), ["succeeded", "failed", "failed"]);
    let changed: Vec<_> = game
        .story
        .changes()
        .filter(|it| it.point.is_none())
        .map(|it| (it.quest.name(), it.status.name()))
        .collect();
    assert_eq!(changed, [("A", "active"), ("A", "succeeded"), ("B", "failed"), ("C", "failed")]);
}

#[test]
fn encounters_see_the_doer_the_world_and_other_quests() {
    let mut game = Game::new(
        "criterion Night hour>20
         quest First { point P { succeeds on Rang } }
         quest Second { point P { succeeds on Rang who=mira brave=1 Night quest.First=succeeded } }",
    );
    let (mira, (rang, facts)) = (game.speaker("mira"), game.parse("Rang brave=1 hour=22"));
    game.runtime.set_facts(mira, &facts[..1]).unwrap();
    game.runtime.set_facts(sayso::Owner::World, &facts[1..]).unwrap();
    game.story.event(&mut game.runtime, &Event::new(rang).by(mira)).unwrap();
    assert_eq!(game.events("Rang").status("Second"), "waiting");
    game.story.event(&mut game.runtime, &Event::new(rang).by(mira)).unwrap();
    assert_eq!(game.status("Second"), "succeeded");
}

#[test]
fn points_write_the_worlds_memory() {
    let mut game = Game::new(
        "memory world.gold default 10  memory world.lord  memory world.lamp  memory world.old
         quest Q { point P { succeeds on Won
            remember world.gold-=3, world.lord:=ansa for 5, world.old:=1
            toggle world.lamp
            forget world.old
            if failed { remember world.gold:=0 } } }",
    );
    game.events("Won");
    assert_eq!(
        ["world.gold", "world.lord", "world.lamp", "world.old"].map(|key| game.fact(key)),
        ["7", "ansa", "1", ""]
    );
    game.heard();
    assert_eq!(game.fact("world.lord"), "");
}

#[test]
fn every_pattern_in_the_catalogue_can_be_won_and_lost() {
    let talk = "point Start { succeeds on encounter Talk with person=ansa }";
    let end = "point End { succeeds on Paid  fails on Cheated }";
    let tasks = format!(
        "{end} point A as Task {{ succeeds on A  fails on NotA }} point B as Task {{ succeeds on B  fails on NotB }}"
    );
    let cases = [
        (
            "Exterminate with target=rat|bat, count=2",
            end,
            "Killed victim=rat; Paid; Killed victim=bat",
            "Cheated",
        ),
        (
            "Retrieve with item=\"old book\"|map",
            end,
            "Paid; Acquired item=map",
            "Destroyed item=map",
        ),
        ("Deliver with item=letter recipient=bo", "", "Gave item=letter to=bo", "Killed victim=bo"),
        (
            "Escort with companion=bo, destination=inn",
            "",
            "Arrived traveller=bo at=inn",
            "Killed victim=bo",
        ),
        ("DoOneOfMany", &tasks, "Paid; NotA; B", "NotA; NotB"),
        ("DoAll", &tasks, "Paid; B; A", "B; NotA"),
    ];
    for (pattern, points, won, lost) in cases {
        let script = format!("quest Q {{\nuses {pattern}\n{talk}\n{points}\n}}");
        for (events, status) in [(won, "succeeded"), (lost, "failed")] {
            let mut game = Game::new(&script);
            game.events("Talked with=ansa");
            for event in events.split("; ") {
                assert_eq!(game.status("Q"), "active", "{pattern} before {event}");
                game.events(event);
            }
            assert_eq!(game.status("Q"), status, "{pattern}");
        }
    }
}

#[test]
fn patterns_use_patterns_and_a_project_may_redefine_an_encounter() {
    let mut game = Game::new(
        "quest Wolves { uses Bounty with beast=wolf  point Start { } }
         pattern Bounty needs beast, fee=5 {
            uses Exterminate with target=$beast
            point Kill { journal $quest_kill \"One $beast, for $$$fee.\" }
            point End { }
         }
         encounter Kill needs target { on Died what=$target  on Banished what=$target }",
    );
    assert_eq!(game.events("Killed victim=wolf").status("Wolves"), "active");
    game.events("Banished what=wolf");
    let entry = game.story.journal().next().unwrap();
    assert_eq!((entry.name, entry.text), ("Wolves_kill", "One wolf, for $5."));
}

const CAVE: &str = "quest Cave { point In { succeeds on Entered  journal in \"In.\" } point Out { succeeds on Left } }";

#[test]
fn progress_outlasts_an_unmount_and_a_save_made_meanwhile() {
    let mut game = Game::new("rule R { concept Idle criteria quest.Cave=active line r \"Hm.\" }");
    let cave = game.runtime.mount(compile(CAVE)).unwrap();
    game.events("Entered");
    game.runtime.unmount(cave).unwrap();
    assert!(game.events("Left").story.quest("Cave").is_none());
    assert_eq!(game.fact("quest.Cave"), "active");
    assert_eq!(game.load(&game.save()).unwrap(), ["the quest \"Cave\""]);
    game.runtime.mount(compile(CAVE)).unwrap();
    assert_eq!((game.sync().status("Cave.Out"), game.journal()), ("enabled", vec!["in"]));
}

#[test]
fn a_later_mount_replaces_a_quest_until_it_leaves() {
    let mut game = Game::new(CAVE);
    let patch = game.runtime.mount(compile(&CAVE.replace("Left", "Flew"))).unwrap();
    assert_eq!(game.events("Entered; Left").status("Cave"), "active");
    game.runtime.unmount(patch).unwrap();
    assert_eq!(game.events("Flew").status("Cave"), "active");
    assert_eq!(game.events("Left").status("Cave"), "succeeded");
}

#[test]
fn a_reload_keeps_progress_and_acts_on_what_it_makes_true() {
    let script = "quest Q { point Kill { succeeds on Killed  times 5 } }";
    let mut game = Game::new(script);
    game.events("Killed; Killed");
    game.runtime.reload(game.mount, compile(&script.replace('5', "2"))).unwrap();
    assert_eq!(game.sync().status("Q"), "succeeded");
}

#[test]
fn mods_may_replace_one_anothers_subquests() {
    let nest = |outer, inner| {
        format!(
            "quest {outer} {{ point P {{ subquest {inner} }} }} quest {inner} {{ point P {{ succeeds on Won }} }}"
        )
    };
    let mut game = Game::new(&(nest("A", "B") + &nest("C", "D").replace("Won", "Lost")));
    game.runtime.mount(compile(&nest("B", "C"))).unwrap();
    game.runtime.mount(compile(&nest("C", "A"))).unwrap();
    game.events("Won");
    assert_eq!(["A", "B", "C"].map(|quest| game.status(quest)), ["succeeded"; 3]);
}

#[test]
fn only_facts_that_are_read_take_room_and_too_many_are_refused_at_the_start() {
    let quests: String = (0..600)
        .map(|n| format!("quest Q{n} {{ point P {{ succeeds on Won id={n} }} }}\n"))
        .collect();
    assert_eq!(Game::new(&quests).events("Won id=599").status("Q599"), "succeeded");

    let mut config = Config::default();
    config.world_facts = 2;
    let mut runtime = sayso::Runtime::new(config).unwrap();
    runtime.mount(compile(DRAGON)).unwrap();
    assert_eq!(
        Story::new(&mut runtime).err(),
        Some(Error::Runtime(sayso::Error::Full(Capacity::WorldFacts)))
    );
}

#[test]
fn a_write_with_no_room_is_reported_and_the_quest_goes_on() {
    let mut config = Config::default();
    config.world_memory = 1;
    let mut game = Game::with(compile(DRAGON), config);
    let other = game.runtime.key("world.other").unwrap();
    game.runtime.remember(sayso::Owner::World, Fact::new(other, 1.0), None).unwrap();
    game.events("Talked with=elder; Killed victim=dragon");
    assert_eq!(
        game.try_event("Talked with=elder"),
        Err(Error::Runtime(sayso::Error::Full(Capacity::WorldMemory)))
    );
    assert_eq!(game.fact("quest.Dragon"), "succeeded");
}

#[test]
fn a_mod_that_reads_more_facts_than_fit_is_reported_and_stops_no_quest() {
    let mut config = Config::default();
    config.world_facts = 1;
    let mut game = Game::with(compile(CAVE), config);
    game.runtime
        .mount(compile(
            "rule R { concept C criteria quest.Cave=active quest.Cave.Out=enabled silence }",
        ))
        .unwrap();
    assert_eq!(
        game.try_event("Entered"),
        Err(Error::Runtime(sayso::Error::Full(Capacity::WorldFacts)))
    );
    assert_eq!([game.status("Cave.Out"), &game.fact("quest.Cave")], ["enabled", "active"]);
}

#[test]
fn a_mount_reports_no_change_to_quests_that_it_leaves_alone() {
    let mut game = Game::new(CAVE);
    assert_eq!(game.events("Entered").story.changes().len(), 3);
    game.runtime.mount(compile("rule R { concept C silence }")).unwrap();
    assert_eq!(game.sync().story.changes().len(), 0);
}
