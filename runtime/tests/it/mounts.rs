//! Regions, mods and hot reload.

use crate::stage::{Stage, build, build_with, config, seeded};
use proptest::prelude::*;
use sayso::{AlignedBytes, Database, Error, Fact, Mount, Query, RuleHandle, Runtime, Score};
use sayso_compiler::Options;
use std::sync::Arc;

const BASE: &str = "criterion Hurt hp<3; response Groans {; sequential; line groan1 \"\"; line groan2 \"\"; };
    rule Ouch {; concept Hit; response Groans; }; rule Hello {; concept Greet; line hello \"\" then b Reply; }";

fn against(base: &str, file: &str, script: &str) -> Database {
    let mut options = Options::default();
    options.base = Some(build("game.say", base));
    build_with(file, script, &options)
}

#[test]
fn a_mod_uses_the_bases_criteria_and_shares_its_groups() {
    let mut stage = Stage::say_script(BASE);
    stage
        .runtime
        .mount(against(
            BASE,
            "mod.say",
            "rule Limp {; concept Walk; criteria Hurt; response Groans; }",
        ))
        .unwrap();
    assert_eq!(
        ["a Hit", "a Walk hp=5", "a Walk hp=1"].map(|request| stage.lines(request, 1).concat()),
        ["groan1", "-", "groan2"]
    );
    assert_eq!(stage.diary.take(), [""; 0]);
}

#[test]
fn a_mod_still_mounts_after_a_patch_and_its_stale_copies_are_reported() {
    let mut stage =
        Stage::say_script("criterion Hurt hp<9; rule Walk {; concept Walk; line walk \"\"; }");
    stage
        .runtime
        .mount(against(
            BASE,
            "mod.say",
            "rule Limp {; concept Walk; criteria Hurt; response Groans; }",
        ))
        .unwrap();
    let expected = [
        "\"mod\" has a copy of criterion Hurt that no other mounted database shares; mount its base first, or rebuild it against that",
        "\"mod\" uses the group \"Groans\", which no mounted database has",
    ];
    assert_eq!(stage.diary.take(), expected);
    assert_eq!(stage.lines("a Walk hp=1", 1), ["walk"]);
}

#[test]
fn the_later_of_two_mods_settles_a_conflict() {
    let mut stage = Stage::say_script(BASE);
    let replacing = |line| format!("replace rule Ouch {{; concept Hit; line {line} \"\"; }}");
    let mut mounts = Vec::new();
    for (script, expected) in
        [(replacing("x"), "x"), ("disable rule Ouch".into(), "-"), (replacing("y"), "y")]
    {
        mounts.push(stage.runtime.mount(build("mod.say", &script)).unwrap());
        assert_eq!(stage.lines("a Hit", 5), [expected; 5]);
    }
    for expected in ["-", "x", "groan1"] {
        stage.runtime.unmount(mounts.pop().unwrap()).unwrap();
        assert_eq!(stage.lines("a Hit", 1), [expected]);
    }
}

#[test]
fn differing_fact_weights_are_refused() {
    let mut stage = Stage::say_script(&format!("fact weight concept 5; {BASE}"));
    assert_eq!(
        stage.runtime.mount(build("mod.say", BASE)),
        Err(Error::FactWeightsDiffer("concept".into()))
    );
    assert_eq!(stage.runtime.mounts().count(), 1);
}

#[test]
fn the_bytes_are_let_go_at_unmount_even_in_mid_conversation() {
    struct Shared(Arc<AlignedBytes>);
    impl AsRef<[u8]> for Shared {
        fn as_ref(&self) -> &[u8] {
            (*self.0).as_ref()
        }
    }
    let region =
        build("cave.say", "rule Echo {; concept Shout; line echo \"\" predelay 1 then b Hit; }");
    let (bytes, mut stage) =
        (Arc::new(AlignedBytes::from(region.bytes())), Stage::say_script(BASE));
    let mount = stage.runtime.mount(Database::open(Shared(bytes.clone())).unwrap()).unwrap();
    stage.raise("a Shout");
    stage.wait(1.5);
    stage.runtime.unmount(mount).unwrap();
    assert_eq!(Arc::strong_count(&bytes), 1);
    stage.wait(10.0);
    assert_eq!(stage.heard(), "a:echo@1 b:groan1@3");
    assert_eq!(stage.runtime.unmount(mount), Err(Error::StaleMount));
}

#[test]
fn a_regions_facts_leave_with_it_and_can_be_brought_back() {
    let mut stage =
        Stage::say_script("rule Dark {; concept Look; criteria light=none; line dark \"\"; }");
    let (cave, facts) = (build("cave.say", BASE), stage.facts("light=none"));
    let mount = stage.runtime.mount(cave.clone()).unwrap();
    stage.runtime.set_facts(mount, &facts).unwrap();
    let saved = stage.runtime.save_region(mount).unwrap();
    stage.runtime.unmount(mount).unwrap();
    let mount = stage.runtime.mount(cave).unwrap();
    assert_eq!(stage.lines("a Look", 1), ["-"]);
    stage.runtime.load_region(mount, &saved).unwrap();
    assert_eq!(stage.lines("a Look", 1), ["dark"]);
}

#[test]
fn a_reload_keeps_memory_spent_rules_and_ids() {
    let first = "memory n; rule First {; concept Go; criteria who=a; line first \"\"; once; remember n:=4; };";
    let mut stage = Stage::say_script(first);
    let mount = stage.runtime.mounts().next().unwrap().0;
    let ids = stage.parse("a Go n=x");
    stage.lines("a Go", 1);
    stage
        .runtime
        .reload(
            mount,
            build(
                "game.say",
                &format!("rule New {{; concept Go; criteria n=4; line new \"\"; }}; {first}"),
            ),
        )
        .unwrap();
    assert_eq!(stage.lines("a Go", 9), ["new"; 9]);
    assert_eq!(stage.parse("a Go n=x"), ids);
}

#[test]
fn any_number_of_databases_mount() {
    let mut stage = Stage::say_script(BASE);
    for n in 0..70 {
        stage
            .runtime
            .mount(build("r.say", &format!("rule R{n} {{; concept C{n}; line l{n} \"\"; }}")))
            .unwrap();
    }
    (0..70).for_each(|n| assert_eq!(stage.lines(&format!("a C{n}"), 1), [format!("l{n}")]));
}

#[test]
fn a_mapped_file_opens_and_a_damaged_one_says_why() {
    let (folder, database) = (tempfile::tempdir().unwrap(), build("game.say", BASE));
    let results = [database.bytes(), &database.bytes()[..100]].map(|bytes| {
        let path = folder.path().join(format!("{}.saydb", bytes.len()));
        std::fs::write(&path, bytes).unwrap();
        // SAFETY: nothing else has the file.
        #[allow(unsafe_code)]
        unsafe { sayso::map_database(path) }
            .map(|mapped| mapped.checksum())
            .map_err(|error| error.to_string())
    });
    assert_eq!(results[0], Ok(database.checksum()));
    assert!(results[1].as_ref().unwrap_err().contains("truncated"));
}

fn rule() -> impl Strategy<Value = String> {
    let concept = prop::sample::select(&["c0", "c1", "c2", "c0|c2", "any"][..]);
    let test = (
        0..4,
        prop::sample::select(
            &["=1", "<2", ">=1", "!=2", "=red", "!=blue", "=red|green", " is missing"][..],
        ),
        0..3,
    );
    (concept, prop::collection::vec(test, 1..3)).prop_map(|(concept, tests)| {
        let tests: String = tests
            .iter()
            .map(|(key, test, weight)| format!("criteria k{key}{test} weight {weight};"))
            .collect();
        format!("{{; concept {concept}; {tests} silence; }};")
    })
}

/// The script of database `n`. It may replace or switch off a rule of any other.
fn script(n: usize, rules: &[String], overrides: &[(usize, Option<String>)]) -> String {
    let own = rules.iter().enumerate().map(|(at, rule)| format!("rule D{n}R{at} {rule}"));
    let mut seen = std::collections::BTreeSet::from([n]);
    let overrides =
        overrides.iter().filter(|(other, _)| seen.insert(*other)).map(|(other, rule)| match rule {
            Some(rule) => format!("replace rule D{other}R0 {rule}"),
            None => format!("disable rule D{other}R0;"),
        });
    own.chain(overrides).collect()
}

fn answer(
    runtime: &mut Runtime,
    concept: &str,
    values: &[&str],
    names_concept: bool,
) -> (Score, Vec<String>) {
    let mut facts: Vec<_> = values
        .iter()
        .enumerate()
        .map(|(n, value)| {
            Fact::new(runtime.key(&format!("k{n}")).unwrap(), runtime.value(value).unwrap())
        })
        .collect();
    let concept = runtime.word(concept).unwrap();
    facts.push(Fact::new(runtime.key("concept").unwrap(), concept));
    let (layers, mut ties) = ([&facts[..]], [RuleHandle::default(); 64]);
    let query =
        if names_concept { Query::new(&layers).concept(concept) } else { Query::new(&layers) };
    let best = runtime.find_best(&query, &mut ties).unwrap();
    let mut names: Vec<_> = ties[..best.count]
        .iter()
        .map(|&tie| runtime.rule(tie).unwrap().name().to_string())
        .collect();
    names.sort();
    (best.score, names)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn databases_built_apart_answer_as_one_built_from_the_mounted_sources(
        sources in prop::collection::vec((prop::collection::vec(rule(), 1..8), prop::collection::vec((0..4usize, prop::option::of(rule())), 0..3)), 4),
        toggles in prop::collection::vec(0..4usize, 1..10),
        queries in prop::collection::vec((0..4, prop::collection::vec(prop::sample::select(&["", "1", "2", "red", "blue", "teal"][..]), 4)), 12),
    ) {
        let scripts: Vec<_> = sources.iter().enumerate().map(|(n, (rules, overrides))| script(n, rules, overrides)).collect();
        let databases: Vec<_> = scripts.iter().map(|script| build("part.say", script)).collect();
        let (mut apart, mut mounted) = (Runtime::new(config(|_| ())).unwrap(), Vec::<(usize, Mount)>::new());
        for n in toggles {
            match mounted.iter().position(|&(other, _)| other == n) {
                Some(at) => apart.unmount(mounted.remove(at).1).unwrap(),
                None => mounted.push((n, apart.mount(databases[n].clone()).unwrap())),
            }
            let joined: String = mounted.iter().map(|&(n, _)| scripts[n].as_str()).collect();
            let mut whole = Runtime::new(config(|_| ())).unwrap();
            whole.mount(build("whole.say", &format!("rule Idle {{; concept Idle; silence; }}; {joined}"))).unwrap();
            for (concept, values) in &queries {
                let concept = format!("c{concept}");
                prop_assert_eq!(answer(&mut apart, &concept, values, true), answer(&mut whole, &concept, values, false));
            }
        }
    }
}
