//! A rename changes names, and nothing else.

use super::{Buffer, FILES, apply, disk, path, text_of};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sayso_tools::editor::Symbol::{self, Concept, Criterion, Group, Key, Rule};
use sayso_tools::editor::rename::{Plan, plan};
use sayso_tools::play::{Session, Settings};
use sayso_tools::{Event, Result, Sources};
use std::collections::HashMap;

#[rustfmt::skip]
const NAMES: &[(Symbol, &[&str])] = &[
    (Key, &["visits", "world.bell", "weather", "health", "stamina", "topic", "weapon", "nerves", "dish", "trust"]),
    (Concept, &["Greet", "Reply", "Ring", "Moor", "Bang", "Nod", "Serve"]),
    (Criterion, &["Wet", "Hurt", "CanSee", "ConceptRing", "BellRung", "Armed", "Tired"]),
    (Rule, &["Hello", "HelloInTheRain", "HelloInTheSun", "BenReplies", "Groan", "RingArmed", "Moor", "Jumpy"]),
    (Group, &["Cheers", "Rings"]),
];
const FACTS: &[(&str, &[&str])] = &[
    ("weather", &["rain", "sun"]),
    ("health", &["0.1", "3"]),
    ("stamina", &["1"]),
    ("weapon", &["axe", "saw"]),
    ("topic", &["weather"]),
    ("world.bell", &["1"]),
];

fn project() -> Sources {
    disk().in_project_of(Some(&path("main.say")), &mut Vec::new()).unwrap()
}

fn rename(sources: &Sources, symbol: Symbol, old: &str, new: &str) -> Result<Plan> {
    let plan = plan(sources, None, Some(symbol), old, new)?;
    for change in plan.changes.iter().filter(|_| plan.obstacles.is_empty()) {
        sources.workspace.write(&change.path, &change.after)?;
    }
    Ok(plan)
}

/// Who says what, by which rule, as `back` calls that; and how much memory there is after each scene.
fn heard(sources: &Sources, scenes: &str, back: impl Fn(&str) -> String) -> Vec<String> {
    let mut session =
        Session::new(Settings { sources: sources.clone(), ..Settings::default() }).unwrap();
    let mut events = Vec::new();
    let ran = session
        .run_file(&path("main.play"), &mut events)
        .and_then(|()| session.run_text("scenes", scenes, &mut events));
    assert!(ran.is_ok(), "{}", String::from_iter(events.iter().map(Event::to_string)));
    let shown = events.iter().filter_map(|event| match event {
        Event::Line { chosen, payload, .. } => {
            let values = Vec::from_iter(payload.0.iter().map(|it| &it.1));
            Some(format!("{} {} {} {values:?}", chosen.speaker, chosen.text, back(&chosen.rule)))
        }
        Event::Change { status, .. } => Some(status.to_string()),
        _ => None,
    });
    shown.collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(2), failure_persistence: None, max_shrink_iters: 8, ..ProptestConfig::default() })]

    /// A draw between tied rules is made from their names, so no scene here has a tie.
    #[test]
    fn any_renames_give_the_same_answers_and_lines(
        renames in prop::collection::vec((select(NAMES).prop_flat_map(|it| (Just(it.0), select(it.1))), "[a-zA-Zéß][a-zA-Z0-9_]{0,8}"), 1..6),
        scenes in prop::collection::vec((select(&["ada", "ben"][..]), select(NAMES[1].1), prop::collection::vec(0..4usize, FACTS.len())), 12),
    ) {
        let (sources, mut names) = (project(), HashMap::<(Symbol, &str), String>::new());
        let play = |names: &HashMap<(Symbol, &'static str), String>| {
            let name = |symbol, name: &'static str| names.get(&(symbol, name)).map_or(name, |it| it);
            let scenes = scenes.iter().map(|(who, concept, picks)| {
                let facts = FACTS.iter().zip(picks).filter_map(|((key, values), &pick)| Some(format!(" {}={}", name(Key, key), values.get(pick)?)));
                let (concept, facts, dish) = (name(Concept, concept), String::from_iter(facts), name(Key, "dish"));
                format!("say {who} {concept}{facts}\nwait\nevent {concept} {dish}=stew\n")
            });
            let back = |rule: &str| names.iter().find(|it| it.0.0 == Rule && it.1 == rule).map_or(rule, |it| it.0.1).to_owned();
            heard(&sources, &String::from_iter(scenes), back)
        };
        let before = play(&names);
        prop_assert!(before.len() > 4);
        for (at, ((symbol, name), new)) in renames.into_iter().enumerate() {
            let old = names.get(&(symbol, name)).map_or(name, |it| it);
            let new = format!("{}{new}_{at}", if name == "world.bell" { "world." } else { "" });
            let plan = rename(&sources, symbol, old, &new).unwrap();
            prop_assert_eq!(plan.obstacles, [""; 0]);
            for change in &plan.changes {
                let (before, after) = (str::from_utf8(&change.before).unwrap(), str::from_utf8(&change.after).unwrap());
                prop_assert_eq!(apply(before, &change.edits), after);
            }
            names.insert((symbol, name), new);
        }
        prop_assert_eq!(play(&names), before);
        for ((symbol, name), new) in &names {
            rename(&sources, *symbol, new, name).unwrap();
        }
        for (name, _) in FILES {
            prop_assert_eq!(sources.workspace.read_text(&path(name)).unwrap(), text_of(name));
        }
    }
}

#[test]
fn a_world_key_is_spelled_as_each_place_needs() {
    let sources = project();
    rename(&sources, Key, "worldbell", "world.gong").unwrap();
    let text = |name| sources.workspace.read_text(&path(name)).unwrap();
    for (file, spelled) in [
        ("main.say", "memory world.gong"),
        ("old.txt", "BellRung worldgong"),
        ("old.txt", "\"gong:2\""),
        ("old.txt", "\"$gong:3"),
        ("old.txt", "topic:bell"),
        ("main.play", "forget world gong"),
    ] {
        assert!(text(file).contains(spelled), "{spelled}");
    }
}

#[test]
fn a_key_in_a_templates_text_is_renamed_whether_or_not_the_template_is_used() {
    for usage in ["use Server for ada|ben", "", "use Server with whom=ada"] {
        let sources = project();
        let text = text_of("main.say").replace("use Server for ada|ben", usage);
        sources.workspace.write(&path("main.say"), text.as_bytes()).unwrap();
        for (old, new) in [("trust", "faith"), ("stamina", "vim")] {
            assert_eq!(rename(&sources, Key, old, new).unwrap().obstacles, [""; 0], "{usage}");
        }
        assert_eq!(
            sources.workspace.read_text(&path("main.say")).unwrap(),
            text.replace("trust", "faith").replace("stamina", "vim")
        );
    }
}

#[test]
fn a_key_in_a_rows_text_is_renamed_or_named() {
    for (options, is_edited) in [("for gus|hal fill", true), ("for Nobody fill", false)] {
        let row =
            |id| format!("$who_R,$who_{id},Nod,,\"$who: \"\"hi\"\", {{trust}}\",{options}\r\n");
        let text = format!("Rule,Id,Concept,Criteria,Text,Options\r\n{}{}", row(1), row(2));
        let sources = project();
        sources.workspace.write(&path("rows.csv"), text.as_bytes()).unwrap();
        let plan = rename(&sources, Key, "trust", "faith").unwrap();
        assert_eq!(plan.obstacles.is_empty(), is_edited, "{}", plan.refusal());
        let after = sources.workspace.read(&path("rows.csv")).unwrap();
        assert_eq!(after == text.replace("trust", "faith").as_bytes(), is_edited);
    }
}

#[test]
fn what_would_change_the_meaning_is_refused() {
    for (symbol, old, new, why) in [
        (Criterion, "Wet", "hurt", "already a criterion called \"hurt\", in main.say:11"),
        (Rule, "Hello", "ada_Nods", "already a rule"),
        (Criterion, "Wet", "once", "as a keyword"),
        (Concept, "Greet", "any", "as a keyword"),
        (Concept, "Greet", "12", "a number"),
        (Key, "weather", "is wet", "cannot be a name"),
        (Key, "who", "speaker", "sayso's own"),
        (Key, "topic", "from", "sayso's own"),
        (Concept, "Greet", "QuestBegan", "sayso's own"),
        (Key, "world.bell", "bell", "must start with \"world.\""),
        (Key, "visits", "world.visits", "would be the world's memory"),
        (Key, "wether", "sky", "did you mean \"weather\"?"),
    ] {
        let refusal = rename(&project(), symbol, old, new).err().map(|it| it.to_string());
        assert!(refusal.as_ref().is_some_and(|it| it.contains(why)), "{old} {new}: {refusal:?}");
    }
    let unclear = plan(&project(), None, None, "Moor", "Tie").err().unwrap();
    assert!(unclear.to_string().contains("a concept and a rule"));
}

#[test]
fn what_cannot_be_edited_is_named() {
    for (file, old, broken, why) in [
        (
            "main.play",
            "why HelloInTheSun",
            "why ada_N¦ods",
            "main.say:18: a template puts the name together",
        ),
        (
            "barks.say",
            "ada Wet",
            "ada W¦et\n critera Wet",
            "barks.say:11: a mistake there hides what the name is",
        ),
        ("main.say", "{trust} and", "{tr¦ust} {$who_x} {} and", "main.say:44: a mistake there"),
        (
            "main.say",
            "fill if Tired",
            "odds fill\n remember tr¦ust+=1",
            "main.say:45: a mistake there",
        ),
        (
            "rows.csv",
            "Groan,ben_groan",
            ",ben_groan,Greet,ben,,Ow.\nBen¦_Groan,b2",
            "name it in a Rule column",
        ),
    ] {
        let buffer = Buffer::changed(file, old, broken);
        let plan = buffer.editor.rename(&buffer.path, buffer.at, "Other").unwrap();
        assert!(plan.refusal().contains(why), "{}", plan.refusal());
    }
}

#[test]
fn a_sheet_that_cannot_be_read_stops_a_rename() {
    let (sources, sheet) = (project(), text_of("rows.csv").replace("Concept", "Topic"));
    sources.workspace.write(&path("rows.csv"), sheet.as_bytes()).unwrap();
    let refused = rename(&sources, Criterion, "Hurt", "Sore");
    assert!(refused.is_err_and(|it| it.to_string().contains("no column has the heading")));
}

#[test]
fn what_depends_on_a_name_gets_a_warning() {
    for (symbol, old, warned) in [
        (Key, "visits", "saved games hold"),
        (Key, "weather", "the game's code sends it"),
        (Key, "topic", ""),
        (Concept, "Greet", "the game's code does"),
        (Criterion, "CanSee", "registers the test"),
        (Criterion, "Wet", ""),
        (Rule, "Hello", "saved games know"),
        (Group, "Rings", "translations and recordings"),
    ] {
        let warnings = rename(&project(), symbol, old, "Other").unwrap().warnings.join("\n");
        assert!(
            warnings.contains(warned) && warnings.is_empty() == warned.is_empty(),
            "{old}: {warnings}"
        );
    }
}
