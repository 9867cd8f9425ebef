//! Logs that grow, start again or turn, and sources that are saved.

use super::{CAST, Project, SCRIPT, ask, column, marks, problems, try_ask};
use sayso::{Config, Request, Runtime, SECOND};
use sayso_tools::inspect::{Input, Inspector};
use serde_json::json;

#[test]
fn a_log_that_grows_by_any_pieces_ends_as_the_whole_one() {
    let (project, log) = Project::random(11, 80);
    let whole = project.open_with_region(None);
    project.write("a.saylog", "");
    let (mut inspector, mut rng) =
        (project.open_with_region(Some(400)), sayso_story::Rng::new(2, "", ""));
    assert_eq!(problems(&inspector), "a.saylog holds nothing yet.");
    let (mut length, mut epochs, mut cuts) = (0, Vec::new(), 0);
    while length < log.len() {
        length = log.len().min(length + 1 + rng.below(40) as usize);
        // A file system may lengthen a file before it has the bytes.
        let zeros = if length > 200 && length < log.len() { 8 * rng.below(2) as usize } else { 0 };
        project.write("a.saylog", [&log[..length], &vec![0; zeros]].concat());
        inspector.follow();
        let status = ask(&inspector, "status");
        epochs.extend((!status["log"].is_null()).then(|| status["epoch"].clone()));
        cuts += usize::from(status["log"]["is_cut_short"] == true);
    }
    epochs.dedup();
    assert_eq!(epochs.len(), 1, "it was read again from the start");
    assert!(cuts > 10);
    assert_eq!(marks(&inspector), marks(&whole));
    for request in ["why&mark=40", "timeline", "heard", "rule&rule=NearlyDown"] {
        assert_eq!(ask(&inspector, request), ask(&whole, request));
    }
}

#[test]
fn a_log_may_be_missing_and_may_start_again() {
    let project = Project::new();
    let mut inspector = project.open(None);
    assert_eq!(problems(&inspector), "a.saylog is not there.");
    for (commands, heard) in [
        ("say al Alarm", json!(["Run!"])),
        ("say bea Comfort\ncut bea\nsay al Alarm", json!(["Lean on me.", "Run!"])),
        ("say al Chat", json!(["Nice day."])),
    ] {
        let epoch = ask(&inspector, "status")["epoch"].clone();
        project.write("a.saylog", project.record(&format!("{CAST}{commands}")));
        inspector.follow();
        let mut all = marks(&inspector);
        all.as_array_mut().unwrap().retain(|it| it["kind"] != "notice");
        assert_eq!((column(&all, "label"), problems(&inspector)), (heard, String::new()));
        assert!(try_ask(&inspector, &format!("why&mark=0&epoch={epoch}")).is_err());
    }
}

#[test]
fn a_ring_is_followed_as_it_turns() {
    let (project, mut runtime) = (Project::new(), Runtime::new(Config::default()).unwrap());
    let databases = project.0.databases(&["main.say".into()], &mut Vec::new()).unwrap();
    runtime.mount(databases[0].clone()).unwrap();
    let [al, hit] = ["al", "Hit"].map(|name| runtime.word(name).unwrap());
    let al = runtime.add_speaker(1, al).unwrap();
    runtime.start_recording_latest(4000).unwrap();
    let (mut inspector, mut starts) = (project.open(Some(100)), Vec::new());
    for hits in 0..90u32 {
        runtime.raise(&Request::new(al, hit)).unwrap();
        runtime.advance(3 * SECOND).unwrap();
        while runtime.poll().is_some() {}
        if hits % 7 > 0 {
            continue;
        }
        project.write("a.saylog", runtime.latest_log().unwrap());
        inspector.follow();
        let all = marks(&inspector);
        starts.push(all[0]["at"].as_f64().unwrap());
        assert_eq!(all.as_array().unwrap().last().unwrap()["clock"], f64::from(3 * hits));
        for mark in all.as_array().unwrap().iter().filter(|it| it["at"] != 0.0) {
            let query = &ask(&inspector, &format!("why&mark={}", mark["id"]))["query"];
            let so_far = format!("hits is {} (", mark["at"].as_f64().unwrap() / 3.0);
            assert!(query["text"].as_str().unwrap().contains(&so_far), "{mark} {query}");
        }
    }
    starts.dedup();
    assert!(starts.len() > 2 && starts.is_sorted(), "{starts:?}");
}

#[test]
fn a_saved_source_shows_what_would_differ() {
    let commands = format!("{CAST}say al Alarm\nwait 5\nsay al Comfort\nwait 5");
    for is_play in [false, true] {
        let project = Project::new();
        project.write("a.play", &commands);
        let mut inspector = match is_play {
            true => Inspector::open(
                Input::Play("a.play".into()),
                vec!["main.say".into()],
                project.0.clone(),
            ),
            false => project.inspect(&commands),
        };
        let mut save = |script: &str| {
            project.write("main.say", script);
            inspector.reload();
            (ask(&inspector, "changes"), column(&marks(&inspector), "label"), problems(&inspector))
        };
        let edited = SCRIPT.replace("criteria who=bea", "").replace("Run!", "Flee!");
        let (changes, labels, _) = save(&edited);
        assert_eq!(column(&changes["differences"], "was"), json!([null]));
        assert_eq!(changes["differences"][0]["now"]["mark"], 1);
        assert_eq!((&labels[0], &labels[1]), (&json!("Flee!"), &json!("Lean on me.")));
        assert_eq!(column(&changes["reworded"], "was"), json!(["Run!"]));

        let (kept, _, problem) = save("rule {");
        assert!(kept == changes && problem.contains("main.say:1:"), "{problem}");
        let (changes, _, problem) = save(SCRIPT);
        assert_eq!(
            (&changes["count"], &changes["is_edited"], &*problem),
            (&json!(0), &json!(false), "")
        );
    }
}

#[test]
fn what_does_not_fit_is_said() {
    let project = Project::new();
    project.inspect(&format!("{CAST}say al Alarm"));
    let open = |input| Inspector::open(input, vec![], project.0.clone());
    assert!(problems(&open(Input::Log("a.saylog".into()))).contains("needs the database \"main\""));
    project.write("sayso.toml", "entry = \"main.say\"");
    assert_eq!(problems(&open(Input::Log("a.saylog".into()))), "");

    project.write("a.play", format!("{CAST}say al Alarm\nexpect silence\nsay bea Alarm"));
    let inspector = open(Input::Play("a.play".into()));
    assert!(problems(&inspector).contains("a.play:5:"), "{}", problems(&inspector));
    assert_eq!(column(&marks(&inspector), "speaker"), json!(["al", "bea"]));

    project.write("main.say", SCRIPT.replace("alarm_01", "alarm_02"));
    assert_eq!(problems(&project.open(None)), "The game ran another build of main.");
}
