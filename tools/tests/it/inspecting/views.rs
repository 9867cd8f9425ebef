//! What each view says of a small game.

use super::{CAST, Project, ask, column, marks};
use serde_json::{Value, json};

#[test]
fn the_timeline_has_lines_waits_cut_offs_and_silences() {
    let commands = "speaker g1 as guard\nspeaker g2 as guard\nsay al Chat\nwait 0.5\nsay bea Chat\nwait 4
        save a.save\nsay g2 Chat\nwait 1\nsay g1 Chat\nsay al Alarm\nwait 3\nload a.save\nsay al Comfort";
    let inspector = Project::new().inspect(&format!("{CAST}{commands}"));
    let brief = |it: &Value| {
        format!("{} {} {}-{} {}", it["speaker"], it["kind"], it["at"], it["end"], it["clock"])
    };
    let all = Vec::from_iter(marks(&inspector).as_array().unwrap().iter().map(brief)).join("\n");
    let expected = "al line 0.0-4.0 0.0\nbea wait 0.5-3.5 0.5\nNotices notice 3.5-3.5 3.5
guard 2 cut-off 4.5-5.5 4.5\nguard 1 wait 5.5-7.5 5.5\nal line 5.5-7.5 5.5\nguard 1 line 7.5-8.5 7.5
al silence 8.5-8.5 4.5";
    assert_eq!(all.replace('"', ""), expected);
    let rows = |request| column(&ask(&inspector, request)["rows"], "name");
    assert_eq!(rows("timeline"), json!(["Notices", "al", "bea", "guard 1", "guard 2"]));
    assert_eq!(rows("timeline&speaker=GUARD&first=1"), json!(["guard 2"]));
    assert_eq!(rows("timeline&order=lines&first=3"), json!(["guard 2", "bea"]));
    let listed = ask(&inspector, "transcript&from=1&to=5.5&speaker=a");
    assert_eq!(column(&listed["marks"], "id"), json!([3, 4, 5]));
    let steps = ["left", "right", "up", "down", "previous", "next", "first", "last"];
    let steps =
        steps.map(|way| ask(&inspector, &format!("find&mark=5&step={way}"))["mark"]["id"].clone());
    assert_eq!(steps, [0, 7, 2, 1, 4, 6, 0, 7]);
}

#[test]
fn why_has_each_facts_layer_and_writer() {
    let inspector =
        Project::new().inspect(&format!("{CAST}say al Hit\nwait 5\nsay al Hit health=0.5"));
    let query = &ask(&inspector, "why&mark=1")["query"];
    assert_eq!(query["winner"]["name"], "Ouch");
    assert_eq!(column(&query["misses"][0]["criteria"], "passed"), json!([true, false, true]));
    let hits = query["facts"].as_array().unwrap().iter().find(|it| it["key"] == "hits").unwrap();
    assert_eq!(
        [&hits["value"], &hits["layer"], &hits["writer"]],
        ["1", "speaker's memory", "Ouch"]
    );
}

#[test]
fn search_forgives_how_a_line_is_quoted() {
    let inspector = Project::new().inspect(CAST);
    let found = |words| column(&ask(&inspector, &format!("search&words={words}"))["lines"], "line");
    for words in
        ["“that'll bruise”", "THATLL BRUISE SENOR", "that will bruise senor", "bruis", "ouch_02"]
    {
        assert_eq!(found(words), json!(["ouch_02"]), "{words}");
    }
    assert_eq!([found("piano"), found("?!")], [json!([]), json!([])]);
    assert_eq!(
        column(&ask(&inspector, "search&words=nearly")["rules"], "rule"),
        json!(["NearlyDown"])
    );
}

#[test]
fn a_long_tally_is_of_an_even_sample() {
    let turns = "say al Hit\nsay bea Hit health=1\n".repeat(1500);
    let inspector = Project::new().inspect(&format!("{CAST}{turns}"));
    let tally = ask(&inspector, "rule&rule=NearlyDown&line=down_01");
    let (examined, obstacle) = (tally["examined"].as_u64().unwrap(), &tally["obstacles"][0]);
    assert!(tally["asked"] == 3000 && (1400..1600).contains(&examined), "{tally}");
    assert_eq!(
        (&obstacle["reason"], &obstacle["times"]),
        (&json!("needs health<0.3"), &json!(examined))
    );
    assert!((650..850).contains(&obstacle["found"][1]["times"].as_u64().unwrap()), "{obstacle}");
    let example = ask(&inspector, &format!("why&mark={}&rule=NearlyDown", obstacle["mark"]));
    let criteria = &example["query"]["asked_about"][0]["criteria"];
    assert_eq!(column(criteria, "passed"), json!([true, false, true]));
}

#[test]
fn a_graph_and_the_lists_show_what_was_heard() {
    let commands = "say al Hit\nwait 5\nsay al Hit health=0\nwait 1\ncut al\nwait 30\nsay al Hit health=0\ncut al";
    let inspector = Project::new().inspect(&format!("{CAST}{commands}"));
    let graph = ask(&inspector, "conversations");
    assert_eq!(graph["starts"], json!([{"concept": "Hit", "queries": 3}]));
    let nodes = |field| column(&graph["nodes"], field);
    assert_eq!(nodes("name"), json!(["Hit", "Ouch", "NearlyDown", "Comfort", "Comfort", "Thanks"]));
    assert_eq!(nodes("coverage"), json!([null, "some", "all", null, "never", null]));
    assert_eq!((nodes("row"), &nodes("has_rules")[5]), (json!([0, 0, 1, 1, 1, 1]), &json!(false)));
    let heard = ask(&inspector, "heard");
    assert_eq!(column(&heard["heard"], "shortest_gap"), json!([31.0, null]));
    assert_eq!([&heard["heard_count"], &heard["line_count"]], [2, 7]);
}

#[test]
fn the_story_has_quests_that_no_rule_tests_and_the_directors_pacing() {
    let project = Project::new();
    project.write("main.say", "quest Rats { point Job { succeeds on Hired }\n point Hunt { succeeds on Killed\n times 2 } }");
    let commands =
        "speaker al\nevent Hired\ndirector start al\nwait 1\nevent Killed\nwait 1\nsave a.save\ndirector down al
        event Killed\nwait 1\nload a.save\nwait 1";
    let story = ask(&project.inspect(commands), "story");
    let (quest, director) = (&story["quests"][0], &story["director"]);
    assert_eq!(column(&quest["spans"], "label"), json!(["active", "succeeded", "active"]));
    let spans = &quest["points"][1]["spans"];
    assert_eq!(column(spans, "label"), json!(["0 of 2", "1 of 2", "succeeded", "1 of 2"]));
    assert_eq!(column(spans, "at"), json!([0.0, 1.0, 2.0, 3.0]));
    assert_eq!(column(&director["phases"], "label"), json!(["BuildUp", "SustainPeak", "BuildUp"]));
    assert!(director["intensity"][1]["value"].as_f64() > Some(50.0), "{director}");
}

#[test]
fn the_tracks_have_each_action_and_go_on_after_a_load() {
    let project = Project::new();
    project.write(
        "main.say",
        "strategy S { roles a  block Work  branch Duck on Bang  locks out all }
        behaviour Work { track a { do Dig } }  behaviour Duck { track a { wait 1.25 } }",
    );
    let commands = "speaker al\nperform S with al\nwait 1\nsave a.save\nevent Bang\nevent Bang\nwait 2\nload a.save\nwait 1\ndone al";
    let lanes = &ask(&project.inspect(commands), "tracks")["lanes"];
    assert_eq!(column(lanes, "name"), json!(["Work", "a: do", "Duck", "a: wait"]));
    assert_eq!(column(&lanes[2]["spans"], "label"), json!(["Duck", "Duck (locked-out)"]));
    let digs = ["label", "at", "end"].map(|it| column(&lanes[1]["spans"], it));
    assert_eq!(
        digs,
        [json!(["Dig (halted)", "Dig", "Dig"]), json!([0.0, 2.25, 3.0]), json!([1.0, 3.0, 4.0])]
    );
}
