//! Seams, reactions, waits, forks and endless clips.

use super::{brief, report, shown};

const CLIPS: &str = "
clip talk { length 6  holds Desk }
clip nod { length 1  from lower Desk  to Desk }
clip stretch { length 3  from lower Desk  to Desk }
clip rise { length 1  from Desk  to Up }
clip jump { length 1  from Up  to Up }
clip take { length 0.4  from lower Desk  to Desk  changes prop }
clip put { length 0.4  from lower Desk  to Desk  restores prop }
";

/// Each case is a strategy's blocks, each behaviour's name and track, the findings, and some of their text.
#[track_caller]
fn check(cases: &[(&str, &str, &str, &str)]) {
    for (blocks, behaviours, expected, said) in cases {
        let behaviour = |it: &str| {
            let (name, track) = it.split_once(": ").unwrap();
            let (outro, track) =
                track.strip_prefix("outro").map_or(("", track), |it| ("outro", it));
            format!("behaviour {name} {{ {outro} track a {{ {track} }} }}\n")
        };
        let behaviours: String = behaviours.split(" / ").map(behaviour).collect();
        let clips = CLIPS
            .lines()
            .filter(|it| it.split(' ').nth(1).is_some_and(|name| behaviours.contains(name)));
        let source = format!(
            "strategy S {{ roles a  {blocks} }}\n{behaviours}{}",
            Vec::from_iter(clips).join("\n")
        );
        let report = report("a.say", &source);
        assert!(
            brief(&report) == *expected && shown(&report).contains(said),
            "{source}\n{}",
            shown(&report)
        );
    }
}

const ONE: &str = "block M  branch R on Hack locks out all";

#[test]
fn seams_are_found_within_tracks_between_blocks_and_after_branches() {
    check(&[
        ("block M", "M: play nod  play rise  play jump", "", ""),
        (
            "block M",
            "M: play nod  play jump",
            "seam",
            "\"jump\" starts from \"Up\", but a can be in \"Desk\", the pose that \"nod\" ends in",
        ),
        ("block M", "M: play talk  play rise", "seam", "can be in the lower half of \"Desk\""),
        (
            ONE,
            "M: play talk or jump / R: play nod or jump  play rise or jump",
            "seam",
            "\"talk\" starts from",
        ),
        (
            ONE,
            "M: play talk or jump / R: halt then restart  play nod or jump  play rise or jump",
            "",
            "",
        ),
        ("block M", "M: play rise 2 times", "seam", "\"rise\" starts from"),
        ("block M  block N", "M: play rise / N: play nod", "seam", "\"nod\" starts from"),
        ("block M  block N", "M: play rise / N: play nod or jump", "", ""),
        (
            ONE,
            "M: play talk / R: play nod or jump  play rise or jump",
            "seam; seam",
            "\"talk\" starts from",
        ),
    ]);
}

#[test]
fn each_pose_needs_a_reaction_within_the_limit() {
    check(&[
        (
            ONE,
            "M: play rise  play jump / R: play nod",
            "seam; no-reaction",
            "\"R\" has no reaction for a from \"Up\"",
        ),
        (ONE, "M: play rise  play jump / R: play nod or jump", "", ""),
        ("block M  branch R on Hack", "M: play nod / R: play nod  play stretch", "long-wait", ""),
        (
            ONE,
            "M: play stretch / R: play nod",
            "long-wait",
            "waiting for 3 seconds, and its limit is 2",
        ),
        (ONE, "M: play stretch / R: halt within 3  play nod", "", ""),
        (ONE, "M: play stretch / R: halt at once  play nod", "", ""),
        (ONE, "M: play talk / R: halt within 0.5  play nod", "", ""),
        (
            ONE,
            "M: play take uninterruptible  play put uninterruptible / R: halt within 0.5  play nod",
            "long-wait",
            "0.8 seconds",
        ),
    ]);
}

#[test]
fn a_fork_is_found_and_each_of_the_papers_remedies_passes() {
    const TWO: &str = "block M  block N locks out all  branch R on Hack locks out all  branch Q on Call locks out all";
    check(&[
        // All roads lead to Rome.
        (
            TWO,
            "M: play talk forever / N: play nod / R: halt then drop  play take / Q: halt then drop  play stretch",
            "fork",
            "\"prop\" forks \"S\": in \"N\"",
        ),
        (
            TWO,
            "M: play talk forever / N: play nod / R: halt then drop  play take / Q: halt then drop  play stretch  play take",
            "",
            "",
        ),
        (ONE, "M: play talk 9 times / R: play take", "fork", "with it changed or not"),
        // Quick like a bunny.
        (ONE, "M: play take  play put / R: play nod", "fork", "can play \"nod\""),
        (
            ONE,
            "M: play take uninterruptible  wait 1  play put uninterruptible / R: play nod",
            "fork",
            "",
        ),
        (ONE, "M: play take uninterruptible  play put uninterruptible / R: play nod", "", ""),
        // Noise? What noise?
        (
            "block M  block N locks out R  branch R on Hack",
            "M: play talk / N: play take  play talk  play put / R: play nod",
            "",
            "",
        ),
        (ONE, "M: play talk forever / R: outro play take  play talk", "", ""),
    ]);
}

#[test]
fn what_never_ends_or_is_never_used_is_found() {
    check(&[
        (ONE, "M: play talk forever / R: play nod", "never-ends", "so \"M\" never finishes"),
        (
            "block M locks out R  branch R on Hack",
            "M: play talk forever / R: halt then drop",
            "never-ends",
            "",
        ),
        ("block M", "M: wait 1 / N: wait 1", "unused-behaviour", ""),
        ("block M", "M: do jump", "unused-clip", ""),
        ("block M", "M: say Hello", "unanswered-followup behaviour:M", "Hello"),
    ]);
    let schema = "fact concept one of Hello\nfact x\nstrategy S { roles a  block M }\nbehaviour M { track a { say Hello } }
        rule Hello { concept Hello  line h \"Hi.\" to={a} }";
    assert_eq!(brief(&report("a.say", schema)), "");
    let dead = format!("{schema}\nbehaviour N for M {{ criteria x>2 x<1  track a {{ wait 1 }} }}");
    assert!(shown(&report("a.say", &dead)).contains("the behaviour \"N\" can never be chosen"));
}
