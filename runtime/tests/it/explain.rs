//! Explanations, word for word.

use crate::random_game::{DATABASE, Game};
use crate::stage::{Stage, build};
use sayso::{Host, Moment, Outcome, Request};
use std::sync::{Arc, Mutex};

const SCRIPT: &str = "memory seen default 0; test NoSight; criterion Hurt hp<0.3
rule First {; concept See; criteria seen=0; line first \"There.\"; remember seen:=1 for 30; cooldown 60; }
rule Again {; concept See; criteria seen=1; optional light=day|dusk weight 0.5; line again \"Again.\"; }
rule Plain {; concept See; line plain \"\"; }
rule Weak {; concept See; criteria Hurt weapon is missing; line weak \"\"; }
rule Spy {; concept See; criteria NoSight; line spy \"\"; score 9; }
rule Once {; concept Wave; line wave \"\"; once; }";

fn why(stage: &mut Stage, request: &str, rule: &str) -> String {
    let (speaker, concept, facts) = stage.parse(request);
    let reports = stage
        .runtime
        .moment(&Request::new(speaker, concept).with(&facts))
        .unwrap()
        .explain_rule(rule);
    reports.iter().map(|report| report.verdict.to_string()).collect()
}

#[test]
fn an_explanation_shows_the_sum_the_misses_and_where_each_fact_came_from() {
    let mut stage = Stage::say_script(SCRIPT);
    stage.lines("a See", 1);
    stage.set("world", "hp=0.1 randomnum=5");
    let (speaker, concept, facts) = stage.parse("a See hp=0.5");
    let explanation =
        stage.runtime.moment(&Request::new(speaker, concept).with(&facts)).unwrap().explain(5);
    assert_eq!(explanation.to_string(), include_str!("explanation.txt"));
}

#[test]
fn each_reason_for_losing_is_told() {
    let mut stage = Stage::say_script(SCRIPT);
    assert_eq!(why(&mut stage, "a See", "plain"), "is outscored by First, which scores 2");
    stage.lines("a See", 1);
    stage.lines("a Wave", 1);
    assert_eq!(why(&mut stage, "b See", "First"), "is cooling down until 60 s");
    assert_eq!(why(&mut stage, "b Wave", "Once"), "is spent: it is said only once, and has been");
    assert_eq!(why(&mut stage, "b Wave", "Plain"), "does not match");
    assert_eq!(why(&mut stage, "b See", "Unmounted"), "");
    stage.runtime.mount(build("mod.say", "disable rule Plain")).unwrap();
    assert_eq!(why(&mut stage, "b See", "Plain"), "is replaced or switched off by \"mod\"");
}

#[test]
fn a_traced_explanation_names_the_line_that_is_then_spoken() {
    struct Foreteller(Arc<Mutex<Vec<(sayso::Ticket, String)>>>);
    impl Host for Foreteller {
        fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
            if let (Outcome::Spoken(ticket), Some(line)) = (outcome, moment.explain(0).line) {
                self.0.lock().unwrap().push((ticket, line.name));
            }
        }
    }
    let (mut game, foretold) = (Game::new(&DATABASE, 5), Arc::default());
    game.runtime.set_host(Box::new(Foreteller(Arc::clone(&foretold))));
    game.runtime.set_tracing(true);
    let (events, foretold) = (game.play(2000).0, foretold.lock().unwrap());
    let spoken = |(ticket, line): &(_, String)| {
        Some((line.clone(), events.iter().find(|event| event.ticket == *ticket)?.line.clone()))
    };
    let pairs: Vec<_> = foretold.iter().filter_map(spoken).collect();
    assert!(pairs.len() > 100 && pairs.iter().all(|(foretold, spoken)| foretold == spoken));
}

#[test]
fn the_speakers_own_rules_are_the_nearest_misses() {
    let mut stage = Stage::say_script(
        "rule Any {; concept any; criteria x=1; line any \"\"; };
        rule Theirs {; concept Go; criteria who=b or who=c; line theirs \"\"; };
        rule Own {; concept Go; criteria who=a x=1 y=1; line own \"\"; };
        rule Elsewhere {; concept Stop|Wait; line elsewhere \"\"; }",
    );
    let (speaker, concept, _) = stage.parse("a Go");
    let explanation = stage.runtime.moment(&Request::new(speaker, concept)).unwrap().explain(9);
    let names: Vec<_> = explanation.misses.iter().map(|rule| rule.name.as_str()).collect();
    assert_eq!(names, ["Own", "Theirs", "Any"]);
}

#[test]
fn a_winner_that_is_not_spoken_says_why() {
    let mut stage = Stage::say_script(
        "rule Chat {; concept Chat; when busy drop; line chat \"Hello.\" duration 5 respeak 60; };
        rule Queue {; concept Queue; when busy wait; line queue \"Me next.\"; };
        rule Mute {; concept Mute; silence; }",
    );
    let mut heading = |request: &str, rule: &str| {
        let (speaker, concept, _) = stage.parse(request);
        let request = Request::new(speaker, concept);
        let report = stage.runtime.moment(&request).unwrap().explain_rule(rule)[0].to_string();
        stage.runtime.raise(&request).unwrap();
        report.lines().next().unwrap().split_once(" and ").unwrap().1.to_owned()
    };
    assert_eq!(heading("a Chat", "Chat"), "wins");
    assert_eq!(heading("b Chat", "Chat"), "would win, but is dropped, because a is saying Chat");
    assert_eq!(heading("b Queue", "Queue"), "would win, but has to wait, because a is saying Chat");
    assert!(heading("a Chat", "Chat").starts_with("would win, but respeak keeps the speaker off"));
    assert_eq!(heading("b Mute", "Mute"), "wins, but picks no line");
}
