//! How groups deal their lines: each flag and line option of Valve's scripts.

use crate::stage::{Stage, seconds};
use sayso::{CueKind, Outcome, StopReason};

fn stage(group: &str) -> Stage {
    Stage::txt_script(&format!("response G {{;{group};}}; rule R {{ criteria Go; response G; }}"))
}

fn deal(group: &str, times: usize) -> String {
    stage(group).lines("a go", times).concat()
}

fn share(lines: &str, line: char) -> f64 {
    lines.matches(line).count() as f64 / lines.len() as f64
}

#[test]
fn each_round_has_every_line_and_none_comes_twice_running() {
    let lines = deal("speak x; speak y; speak z", 300).into_bytes();
    assert!(lines.chunks(3).all(|round| b"xyz".iter().all(|line| round.contains(line))));
    assert!(lines.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(
        lines.chunks(3).collect::<std::collections::BTreeSet<_>>().len(),
        6,
        "every order comes up"
    );
}

#[test]
fn a_lone_line_repeats() {
    assert_eq!(deal("speak x", 3), "xxx");
}

#[test]
fn the_round_is_shared_by_all_speakers() {
    let mut stage = stage("sequential; speak x; speak y");
    assert_eq!([stage.lines("a go", 1), stage.lines("b go", 1)], [["x"], ["y"]]);
}

#[test]
fn permitrepeats_draws_by_weight_and_ignores_first_and_norepeat() {
    let lines = deal(
        "permitrepeats; norepeat; speak x weight 3; speak y displayfirst; speak z weight 0",
        2000,
    );
    assert!((share(&lines, 'x') - 0.75).abs() < 0.04, "{}", share(&lines, 'x'));
    assert!(lines.contains("xx") && !lines.contains(['z', '-']));
}

#[test]
fn lines_that_all_weigh_nothing_are_drawn_evenly() {
    assert!(
        (share(&deal("permitrepeats; speak x weight 0; speak y weight 0", 2000), 'x') - 0.5).abs()
            < 0.04
    );
}

#[test]
fn sequential_wraps_and_ignores_the_other_options() {
    assert_eq!(
        deal(
            "sequential; permitrepeats; speak x odds 0; speak y weight 0; speak z displayfirst",
            7
        ),
        "xyzxyzx"
    );
}

#[test]
fn norepeat_has_one_round() {
    assert_eq!(deal("norepeat; speak x displaylast; speak y", 4), "yx--");
    assert_eq!(deal("norepeat; sequential; permitrepeats; speak x; speak y", 4), "xy--");
}

#[test]
fn an_exhausted_rule_gives_way_to_its_other_group_and_then_the_next_rule() {
    let script = "response G { norepeat; speak x; }; response H { norepeat; speak y; }; response Plain speak z;
        rule Special { criteria Go; criteria Go; response G H; }; rule General { criteria Go; response Plain; }";
    let lines = Stage::txt_script(script).lines("a go", 4).concat();
    assert!(lines == "xyzz" || lines == "yxzz", "{lines}");
}

#[test]
fn a_rules_groups_are_drawn_evenly() {
    let script = "response G speak x; response H { speak y; speak z; }; rule R { criteria Go; response G H; }";
    assert!(
        (share(&Stage::txt_script(script).lines("a go", 2000).concat(), 'x') - 0.5).abs() < 0.04
    );
}

#[test]
fn displayfirst_and_displaylast_frame_each_round() {
    let lines = deal("speak z displaylast; speak x; speak y; speak f displayfirst", 40);
    assert!(
        lines.as_bytes().chunks(4).all(|round| round[0] == b'f' && round[3] == b'z'),
        "{lines}"
    );
}

#[test]
fn odds_are_rolled_for_each_pick_and_losing_spends_nothing() {
    assert!((share(&deal("speak x odds 30", 2000), 'x') - 0.3).abs() < 0.04);
    assert_eq!(deal("speak x odds 0; speak y", 3), "yyy");
    assert_eq!(deal("norepeat; speak x odds 20", 100).replace('-', ""), "x");
}

#[test]
fn speakonce_bars_one_line_for_one_speaker() {
    let mut stage = stage("sequential; speak x speakonce; speak y");
    assert_eq!(
        [stage.lines("a go", 4).concat(), stage.lines("b go", 4).concat()],
        ["xyyy", "xyyy"]
    );
}

#[test]
fn respeakdelay_silences_one_speaker_on_the_concept() {
    let mut stage = stage("speak x respeakdelay 25");
    assert_eq!([stage.lines("a go", 1), stage.lines("b go", 1)], [["x"], ["x"]]);
    assert_eq!(stage.lines("a go", 2), ["-", "x"]);
}

#[test]
fn an_empty_group_wins_and_says_nothing() {
    let script = "response Hush {;}; response Plain speak z;
        rule Quiet { criteria Go; criteria Go; response Hush; applycontext \"n:1\"; matchonce; }; rule General { criteria Go; response Plain; }";
    let mut stage = Stage::txt_script(script);
    assert_eq!(stage.lines("a go", 2), ["-", "-"]);
    assert_eq!(stage.recall("a", "n"), "");
}

#[test]
fn a_response_line_defers_to_its_group_and_lends_its_options() {
    let script = "response G { sequential; response Inner predelay 1 noscene soundlevel SNDLVL_80dB; speak z; };
        response Inner { sequential; norepeat; speak x; speak y predelay 3 soundlevel SNDLVL_60dB; }; rule R { criteria Go; response G; }";
    let mut stage = Stage::txt_script(script);
    for _ in 0..5 {
        stage.raise("a go");
        stage.wait(10.0);
    }
    assert_eq!(stage.heard(), "a:x@1 a:z@10 a:y@23 a:z@30 a:z@40");
    let payload = |line| &stage.events.iter().find(|event| event.line == line).unwrap().payload;
    assert_eq!(payload("x"), &["speak=x", "noscene=1.0", "soundlevel=SNDLVL_80dB"]);
    assert_eq!(payload("y"), &["speak=y", "soundlevel=SNDLVL_60dB", "noscene=1.0"]);
}

#[test]
fn predelay_is_drawn_afresh_and_announced() {
    let mut stage = stage("speak x predelay \"1,2\"");
    stage.lines("a go", 50);
    let kinds: Vec<_> = stage.events.iter().take(3).map(|event| event.kind).collect();
    assert_eq!(kinds, [CueKind::Chosen, CueKind::Started, CueKind::Stopped(StopReason::Ended)]);
    let waits: Vec<_> = stage.events.chunks(3).map(|cues| cues[1].time - cues[0].time).collect();
    let (least, most) = (*waits.iter().min().unwrap(), *waits.iter().max().unwrap());
    assert!(
        (seconds(1.0)..seconds(1.2)).contains(&least)
            && (seconds(1.8)..=seconds(2.0)).contains(&most)
    );
}

#[test]
fn the_delays_keep_a_speaker_busy_after_its_line() {
    for (option, busy_at, free_at) in
        [("delay 1", 2.9, 3.0), ("defaultdelay", 4.79, 5.2), ("nodelay", 1.9, 2.0), ("", 1.9, 2.0)]
    {
        let mut stage = stage(&format!("speak x {option}"));
        stage.raise("a go");
        stage.wait(busy_at);
        assert!(stage.runtime.is_busy(stage.speaker("a")).unwrap(), "{option}");
        stage.wait(free_at - busy_at);
        assert!(!stage.runtime.is_busy(stage.speaker("a")).unwrap(), "{option}");
    }
}

#[test]
fn line_types_and_options_for_the_game_arrive_in_the_payload() {
    let mut stage = stage(
        "sequential; scene \"s/$gender01.vcd\" stop_on_nonidle fire door Open 1.5; sentence HELLO; entityio \"door Open\"; speak x weapondelay \"1,2\"",
    );
    stage.lines("a go", 4);
    let payloads: Vec<_> =
        stage.events.iter().step_by(2).map(|event| event.payload.join(" ")).collect();
    let scene =
        "scene=s/$gender01.vcd stop_on_nonidle=1.0 fire=door fire_input=Open fire_delay=1.5";
    assert_eq!(payloads[..3], [scene, "sentence=HELLO", "entityio=door Open"]);
    let delay: f32 = payloads[3].strip_prefix("speak=x weapondelay=").unwrap().parse().unwrap();
    assert!(1.0 < delay && delay < 2.0);
}

#[test]
fn print_takes_no_time() {
    let mut stage = stage("print \"Hello\"");
    assert!(matches!(stage.raise("a go"), Outcome::Spoken(_)));
    assert!(stage.runtime.is_idle());
    assert_eq!(stage.runtime.last_cue().unwrap().text(), "Hello");
}

#[test]
fn matchonce_spends_a_rule_for_everyone_and_forceweight_sets_its_score() {
    let script = "response G speak x; response H speak y;
        rule First { criteria Go; response G; matchonce; forceweight 9; }; rule Then { criteria Go; criteria Go; response H; }";
    let mut stage = Stage::txt_script(script);
    assert_eq!([stage.lines("a go", 1), stage.lines("b go", 1)], [["x"], ["y"]]);
}

#[test]
fn randomnum_is_drawn_unless_the_game_gives_it() {
    let mut stage = Stage::txt_script(
        "response G speak x; rule R { criteria Go; randomnum \"<=30\" required; response G; }",
    );
    assert!((share(&stage.lines("a go", 2000).concat(), 'x') - 31.0 / 101.0).abs() < 0.04);
    stage.set("world", "randomnum=99");
    assert_eq!(stage.lines("a go", 20).concat().replace('-', ""), "");
}
