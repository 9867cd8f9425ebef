//! Write-back, expiry, and the order of layers.

use crate::stage::{Stage, seconds};
use sayso::{Fact, Owner, Query, RuleHandle};

fn writing(statements: &str) -> Stage {
    Stage::txt_script(&format!(
        "response G speak x predelay 1; rule R {{ criteria Go; response G; {statements}; }}"
    ))
}

#[test]
fn applycontext_sets_counts_and_toggles() {
    let mut stage = writing("applycontext \"n:++2,m:--1,t:!,w:Cat\"; applycontext \"n:++1\"");
    let remembered = |stage: &mut Stage| ["n", "m", "t", "w"].map(|key| stage.recall("a", key));
    stage.raise("a go");
    assert_eq!(remembered(&mut stage), ["3", "-1", "1", "Cat"]);
    for fact in stage.facts("n=2.9 m=dog") {
        stage.runtime.remember(stage.speaker("a"), fact, None).unwrap();
    }
    stage.raise("a go");
    assert_eq!(remembered(&mut stage), ["5", "-1", "0", "Cat"]);
    assert_eq!(stage.recall("b", "n"), "");
}

#[test]
fn world_writes_get_the_prefix() {
    let mut stage = writing("applycontext \"bell:1\"; applycontexttoworld");
    stage.raise("a go");
    assert_eq!([stage.recall("world", "world.bell"), stage.recall("a", "bell")], ["1", ""]);
    let mut stage = writing("applycontext \"$bell:1,own:2\"");
    stage.raise("a go");
    assert_eq!([stage.recall("world", "worldbell"), stage.recall("a", "own")], ["1", "2"]);
}

#[test]
fn memory_expires_on_the_microsecond_counted_from_the_choice() {
    let mut stage = writing("applycontext \"n:1:1.5,$w:1:1.5,kept:1:0\"");
    stage.raise("a go");
    stage.wait(1.499_999);
    assert_eq!([stage.recall("a", "n"), stage.recall("world", "worldw")], ["1", "1"]);
    stage.wait(0.000_001);
    assert_eq!(
        [stage.recall("a", "n"), stage.recall("world", "worldw"), stage.recall("a", "kept")],
        ["", "", "1"]
    );
}

#[test]
fn a_write_replaces_the_expiry() {
    let mut stage = writing("applycontext \"n:++1:5\"");
    for expected in ["1", "2", "3"] {
        stage.raise("a go");
        stage.wait(4.0);
        assert_eq!(stage.recall("a", "n"), expected);
    }
    stage.wait(1.0);
    stage.raise("a go");
    let listed: Vec<_> = stage.runtime.memory(stage.owner("a")).unwrap().collect();
    assert_eq!(
        (listed[0].fact.value, listed[0].written_at, listed[0].expires_at),
        (1.0.into(), seconds(13.0), Some(seconds(18.0)))
    );
    assert_eq!(stage.runtime.find_rule(listed[0].rule_id.unwrap()).unwrap().name(), "R");
}

#[test]
fn say_writes_start_from_the_default_and_read_the_query_as_it_was() {
    let mut stage = Stage::say_script(
        "memory n default 10; memory p default x; memory q default y; memory lamp; memory world.seen;
        rule R {; concept Go; line l \"\"; remember n+=0.5; remember p:={q}; remember q:={p}; toggle lamp; remember world.seen:={object} for 3; };
        rule F {; concept Drop; line f \"\"; forget n; remember n-={by}; forget lamp; }",
    );
    stage.raise("a Go object=barrel");
    assert_eq!(["n", "p", "q", "lamp"].map(|key| stage.recall("a", key)), ["10.5", "y", "x", "1"]);
    assert_eq!(stage.recall("world", "world.seen"), "barrel");
    stage.raise("a Drop by=4");
    assert_eq!(["n", "lamp"].map(|key| stage.recall("a", key)), ["6", ""]);
}

#[test]
fn the_first_layer_that_has_a_key_wins() {
    let rules: String = (0..=7)
        .map(|n| format!("rule R{n} {{; concept Go; criteria world.x={n}; line l{n} \"\"; }};"))
        .collect();
    let mut stage = Stage::say_script(&format!("memory world.x default 0; {rules}"));
    let region = |stage: &mut Stage| {
        stage
            .runtime
            .mount(crate::stage::build("r.say", "rule Other {; concept Other; line o \"\"; }"))
            .unwrap()
    };
    let (early, late, a) = (region(&mut stage), region(&mut stage), stage.owner("a"));
    let fact =
        |stage: &mut Stage, n: u8| Fact::new(stage.runtime.key("world.x").unwrap(), f32::from(n));
    assert_eq!(stage.lines("a Go", 1), ["l0"]);
    let layers = [
        (Owner::World, false),
        (Owner::World, true),
        (early.into(), false),
        (late.into(), false),
        (a, false),
        (a, true),
    ];
    for (n, (owner, is_memory)) in (1..).zip(layers) {
        let fact = fact(&mut stage, n);
        if is_memory {
            stage.runtime.remember(owner, fact, None)
        } else {
            stage.runtime.set_facts(owner, &[fact])
        }
        .unwrap();
        assert_eq!(stage.lines("a Go", 1), [format!("l{n}")]);
    }
    assert_eq!(
        [stage.lines("a Go world.x=7", 1), stage.lines("a Go world.x=", 1), stage.lines("b Go", 1)],
        [["l7"], ["l6"], ["l4"]]
    );
    stage.runtime.unmount(late).unwrap();
    assert_eq!(stage.lines("b Go", 1), ["l3"]);
}

#[test]
fn another_threads_scratch_catches_up_however_far_behind() {
    let mut stage = Stage::say_script("rule R {; concept Go; criteria x=7; line l \"\"; }");
    let (mut scratch, go) = (stage.runtime.new_scratch().unwrap(), stage.word("Go"));
    for (x, other_changes) in [(7, 0), (8, 3), (7, 255), (8, 256), (7, 1000)] {
        stage.set("world", &format!("x={x}"));
        (0..other_changes).for_each(|n| stage.set("world", &format!("y={n}")));
        let best = stage.runtime.find_best_in(
            &mut scratch,
            &Query::default().concept(go),
            &mut [RuleHandle::default()],
            |_| true,
        );
        assert_eq!(best.unwrap().count, usize::from(x == 7));
    }
}
