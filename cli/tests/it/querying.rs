//! `query` and `explain`.

use crate::support::{Folder, Run};
use sayso::Simd;
use std::{fs, path::PathBuf};

#[test]
fn ties_are_sorted_in_lower_case() {
    let folder = Folder::new();
    folder.write("more.say", "rule Argh { concept Hit line a \"Argh.\" }");
    folder.write("q.tsv", "concept=Hit\nconcept=HIT\thealth=0.1\nconcept=Comfort\twho=al\n");
    let ties = folder.run("query main.say more.say --file q.tsv --ties --simd scalar");
    assert_eq!(ties.ok(), "1\targh,ouch\n2\tnearlydown\n0\t\n");
    let weighed = folder.run("query main.say concept=Hit --ties --fact-weight concept=2.5");
    assert_eq!(weighed.ok(), "2.5\touch\n");
    let answers = folder.run("query main.say --file q.tsv --format json").json();
    assert!(answers[1]["line"] == "down_01" && answers[2]["rule"].is_null());
}

#[test]
fn a_query_file_may_have_more_words_than_a_runtime_holds() {
    let folder = Folder::new();
    let padding = "x".repeat(2000);
    let queries = (0..3000).map(|n| format!("concept=Hit\twho={padding}{n}\tkey{n}=1\n"));
    folder.write("q.tsv", queries.collect::<String>());
    assert_eq!(folder.run("query main.say --file q.tsv --ties").ok(), "1\touch\n".repeat(3000));
}

#[test]
fn mistakes_in_queries_are_named() {
    let folder = Folder::new();
    for (queries, status, message) in [
        ("concept=Hit\n\nconcept=Hit\thealth\n", 1, "q.tsv:3: \"health\" is not a fact"),
        ("concept=Hit health=0.1", 1, "q.tsv:1: put tabs between the facts"),
        ("concept=Hit;health=0.1", 1, "q.tsv:1: put tabs between the facts"),
        ("concept=Hit\thealth=0,1", 0, "q.tsv:1: warning: \"0,1\" is not a number"),
    ] {
        folder.write("q.tsv", queries).run("query main.say --file q.tsv").fails(status, message);
    }
    for (arguments, status, message) in [
        ("main.say", 2, "give either facts"),
        ("concept=Hit", 2, "name a database"),
        ("main.say health>=1", 2, "is not a fact"),
        ("main.say a=1 --simd mmx", 2, "scalar"),
        ("main.say a=1 --fact-weight a", 2, "such as concept=5"),
        ("main.say concept=Hit helth=0", 0, "did you mean \"health\"?"),
        ("main.say concept=Comfrot", 0, "did you mean \"Comfort\"?"),
    ] {
        folder.run(&format!("query {arguments}")).fails(status, message);
    }
    let absent = Simd::ALL.iter().find(|level| !level.is_available()).unwrap().name();
    folder.run(&format!("query main.say a=1 --simd {absent}")).fails(1, "this CPU cannot run");
}

#[test]
fn explain_gives_the_failed_test_and_the_value_found() {
    let folder = Folder::new();
    let all = &folder.run("explain main.say concept=Hit health=0.5 --format json").json()[0];
    let failed = &all["misses"][0]["criteria"][1];
    assert!(all["winner"] == "Ouch" && all["misses"][0]["location"] == "main.say:12:6", "{all}");
    assert!(failed["test"] == "health<0.3" && failed["found"][0]["value"] == "0.5", "{all}");
    let one = folder.run("explain main.say concept=Hit health=0 --rule ouch").ok();
    assert!(one.contains("is outscored by NearlyDown"), "{one}");
    folder.run("explain main.say concept=Hit --rule Ouhc").fails(1, "did you mean \"Ouch\"?");
}

fn corpus() -> PathBuf {
    fs::canonicalize(std::env::var_os("SAYSO_CORPUS").unwrap()).unwrap()
}

fn check_answers(source: &str, queries: &str, answers: &str) {
    let (folder, expected) = (Folder::new(), fs::read_to_string(corpus().join(answers)).unwrap());
    assert_eq!(Run::of(folder.command("build -o a.saydb").arg(corpus().join(source))).status, 0);
    for level in Simd::ALL {
        if !level.is_available() {
            eprintln!("skipped: this CPU has no {}", level.name());
            continue;
        }
        let mut query =
            folder.command(&format!("query a.saydb --ties --simd {} --file", level.name()));
        assert!(
            Run::of(query.arg(corpus().join(queries))).ok() == expected,
            "{source} at {level:?}"
        );
    }
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn the_corpus_answers_come_out_byte_for_byte() {
    check_answers("../cases/circus.say", "../cases/circus.tsv", "../cases/circus.expected.tsv");
    for game in ["hl2", "tf2", "csgo", "l4d2"] {
        let [source, queries, answers] =
            ["scripts/talker/response_rules.txt", "queries.tsv", "expected.tsv"]
                .map(|name| format!("{game}/{name}"));
        check_answers(&source, &queries, &answers);
    }
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn the_barrels_case_passes_as_written() {
    let mut play = Folder::new().command("play barrels.say --file barrels.play");
    let transcript = Run::of(play.current_dir(corpus().join("../cases"))).ok();
    assert!(transcript.contains("[RedWonders]"), "{transcript}");
}

#[test]
fn check_and_explain_print_a_criterion_alike_and_as_it_is_written() {
    let folder = Folder::new();
    for test in [
        "x=1..3",
        "x!=-1.5..3",
        "1<x<=3",
        "x>=0.3",
        "x!=2",
        "room=\"engine room\"|hold",
        "\"a b\" is missing",
        "not (y=2 and z=3)",
        "(y=2 or z=3)",
    ] {
        let dead = format!("not (k=1 or {test})");
        folder.write("t.say", format!("rule R {{ concept C criteria k=1 {dead} silence }}"));
        for command in ["check t.say", "explain t.say concept=C k=1 --rule R"] {
            let Run { out, err, .. } = folder.run(command);
            // Not in the source line, which `check` quotes too.
            let mut lines = out.lines().chain(err.lines()).filter(|line| !line.contains('{'));
            assert!(lines.any(|line| line.contains(&dead)), "{dead}\n{out}{err}");
        }
    }
}
