//! Checkpoints and runs are held to plain replays of random games.

use super::{CAST, Project, ask, column, marks, problems, try_ask};
use sayso_tools::inspect::{Input, Inspector};
use sayso_tools::logs::{Log, Selection};
use sayso_tools::{Event, why::Question};
use serde_json::{Value, json};
use std::{fs, path::Path};

#[test]
fn marks_and_their_explanations_are_those_of_a_replay() {
    for seed in 0..3 {
        let (project, bytes) = Project::random(seed, 60);
        let inspector = project.open_with_region(Some(150));
        assert_eq!(problems(&inspector), "");
        let paths = ["main.say", "region.say"].map(Into::into);
        let databases = &project.0.databases(&paths, &mut Vec::new()).unwrap();
        let log =
            Log { path: "a".as_ref(), bytes: &bytes, databases, workspace: &*project.0.workspace };

        let (all, mut events) = (marks(&inspector), Vec::new());
        log.compare(false, &mut events).unwrap();
        let said = events.iter().filter_map(|it| match it {
            Event::Logged(it) => Some(json!([it.speaker, it.line])),
            _ => None,
        });
        let lines = all.as_array().unwrap().iter().filter(|it| !it["line"].is_null());
        assert!(said.eq(lines.map(|it| json!([it["speaker"], it["line"]]))), "seed {seed}");

        let mut queries = 0;
        for id in 0..all.as_array().unwrap().len() {
            let query = &ask(&inspector, &format!("why&mark={id}"))["query"];
            let Some(number) = query["number"].as_u64() else { continue };
            let (mut events, which) = (Vec::new(), Selection::Numbered(number as usize));
            log.explain(Question::Everything(5), which, &mut events).unwrap();
            assert_eq!(query["text"], events[0].to_string(), "seed {seed}, mark {id}");
            queries += 1;
            assert_eq!(number, queries);
        }
        assert!(queries > 20);
    }
}

/// These have beats, conversations, reactions and quests, and one is a log of the first format.
#[test]
fn the_samples_are_explained_alike_from_any_checkpoint() {
    let (root, project) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), Project::new());
    for folder in ["examples/piano", "examples/story", "cli/tests/fixtures/format-1/session"] {
        let paths = fs::read_dir(root.join(folder)).unwrap().map(|it| it.unwrap().path());
        for path in paths.filter(|it| it.is_file()) {
            project.write(path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        }
    }
    let plays = ["haggle.play", "phone.play", "escalation.play", "dragon.play"];
    let frozen =
        (Input::Log("ferry.saylog".into()), vec!["ferry.saydb".into(), "reeds.saydb".into()]);
    let inputs = plays.map(|it| (Input::Play(it.into()), vec![])).into_iter().chain([frozen]);
    let mut later_lines = 0;
    for (input, paths) in inputs {
        let open = |spacing| {
            Inspector::open_with_spacing(input.clone(), paths.clone(), project.0.clone(), spacing)
        };
        let (plain, checkpointed) = (open(None), open(Some(40)));
        assert_eq!(problems(&plain), "", "{input:?}");
        for mark in marks(&plain).as_array().unwrap().iter().step_by(3) {
            let request = format!("why&mark={}", mark["id"]);
            let why = ask(&checkpointed, &request);
            assert_eq!(why, ask(&plain, &request), "{input:?}");
            if !mark["rule"].is_null() && !why["query"].is_null() {
                assert_eq!(why["query"]["winner"]["name"], mark["rule"], "{input:?}");
                later_lines += usize::from(mark["is_later_line"] == true);
            }
        }
    }
    assert!(later_lines > 0);
}

#[test]
fn the_runs_of_any_window_hold_exactly_its_marks() {
    let (project, _) = Project::random(7, 400);
    let (inspector, mut rng) = (project.open_with_region(None), sayso_story::Rng::new(1, "", ""));
    let (all, time) = (marks(&inspector), |it: &Value, field| it[field].as_f64().unwrap());
    let (end, mut merged) = (time(&ask(&inspector, "status")["log"], "end") as u64, 0);
    for _ in 0..100 {
        let from = rng.below(end * 10) as f64 / 10.0;
        let (to, pixels) = (from + rng.below(end) as f64, 1 + rng.below(300));
        let tile = ask(&inspector, &format!("timeline&from={from}&to={to}&pixels={pixels}"));
        let mut shown = 0;
        for row in tile["rows"].as_array().unwrap() {
            let runs = row["runs"].as_array().unwrap();
            let is_in_view = |it: &&Value| {
                it["speaker_id"] == row["speaker_id"]
                    && time(it, "at") <= to + 1e-9
                    && time(it, "end") >= from
            };
            let expected = Vec::from_iter(all.as_array().unwrap().iter().filter(is_in_view));
            let count: usize = runs.iter().map(|it| it["count"].as_u64().unwrap() as usize).sum();
            assert_eq!(expected.len(), count, "{from} to {to}");
            for mark in expected {
                assert!(runs.iter().any(|run| run["kind"] == mark["kind"]
                    && time(run, "at") <= time(mark, "at")
                    && time(run, "end") >= time(mark, "end")));
            }
            (shown, merged) = (shown + count, merged + count - runs.len());
        }
        assert!(shown > 0 || to - from < 30.0);
    }
    assert!(merged > 100);
}

#[test]
fn a_supposed_fact_gives_the_answer_that_the_real_one_would() {
    let (project, mut winners) = (Project::new(), Vec::new());
    let game = |health: &str, hits: &str| {
        let hits =
            if hits.is_empty() { String::new() } else { format!("remember al hits={hits}\n") };
        project.inspect(&format!("{CAST}set al health={health}\n{hits}say al Hit"))
    };
    let cases = [("0.1", "1"), ("0.1", "0"), ("0.1", ""), ("", "1"), ("0.5", "2"), ("grim", "1")];
    let games = cases.map(|(health, hits)| game(health, hits));
    for real in &games {
        for (&(health, hits), other) in cases.iter().zip(&games) {
            let supposed = ask(real, &format!("why&mark=0&fact=health={health}&fact=hits={hits}"));
            let other = ask(other, "why&mark=0");
            for field in ["headline", "line"] {
                assert_eq!(supposed["query"][field], other["query"][field], "{health} {hits}");
            }
            let differs = other["mark"]["line"] != supposed["mark"]["line"];
            assert_eq!(supposed["query"]["supposition"]["differs"], differs);
            winners.push(supposed["query"]["winner"].clone());
        }
    }
    let names = column(&winners.into(), "name");
    assert_eq!((&names[0], &names[1]), (&json!("NearlyDown"), &json!("Ouch")));
}

#[test]
fn counts_filled_text_and_conditional_lines_are_shown_as_they_were() {
    let project = Project::new();
    let rules = r#"rule Few { concept Look line few "{n} left" fill line wet "Rain" if rain=1 }
        rule Many { concept Look criteria here(kind=guard)>0 line many "Guards" }"#;
    project.write("main.say", rules);
    let game = project.inspect("speaker al n=3 rain=0\nsay al Look\nwait");
    let supposed = ask(&game, "why&mark=0&fact=here(kind=guard)=1");
    assert_eq!(supposed["mark"]["label"], "3 left");
    assert_eq!(supposed["query"]["winner"]["name"], "Many");
    let tally = ask(&game, "rule&rule=Few&line=wet").to_string();
    assert!(
        tally.contains("has the line wet only if rain=1") && tally.contains("rain is 0"),
        "{tally}"
    );
}

#[test]
fn no_request_and_no_damage_causes_a_panic() {
    let views = [
        "timeline",
        "transcript",
        "find",
        "why",
        "rule",
        "search",
        "story",
        "conversations",
        "heard",
        "changes",
    ];
    let names = [
        "mark", "from", "to", "at", "pixels", "first", "count", "misses", "fact", "rule", "step",
        "words",
    ];
    let values =
        ["", "0", "-1", "1e300", "NaN", "18446744073709551615", "é\0=\0", "=", "Ouch", "down"];
    let (project, log) = Project::random(3, 20);
    let (inspector, mut refused) = (project.open_with_region(None), 0);
    for (view, name) in views.iter().flat_map(|view| names.map(|name| (view, name))) {
        // Only these replay the log, which is slow.
        let replays = matches!((*view, name), ("why", "fact" | "misses") | ("find", "step"));
        let mark = if replays { "&mark=0" } else { "" };
        for value in values {
            refused +=
                usize::from(try_ask(&inspector, &format!("{view}&{name}={value}{mark}")).is_err());
        }
    }
    assert!(refused > 100);
    for at in (0..log.len()).step_by(log.len() / 12) {
        let mut damaged = log.clone();
        damaged[at] ^= 0x55;
        project.write("a.saylog", damaged);
        let inspector = project.open_with_region(None);
        let is_noticed = ask(&inspector, "status")["log"]["is_cut_short"] == true;
        assert!(is_noticed || !problems(&inspector).is_empty(), "{at}");
        views.iter().for_each(|view| _ = try_ask(&inspector, &format!("{view}&mark=0&rule=Ouch")));
    }
}
