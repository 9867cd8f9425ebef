//! Play files: parsed by themselves, and run on files in memory.

use sayso_compiler::MemoryFiles;
use sayso_compiler::check::{CheckOptions, check};
use sayso_tools::check::{emit_report, read_schema};
use sayso_tools::logs::coverage::Coverage;
use sayso_tools::play::{Command, Condition, Session, Settings, parse};
use sayso_tools::{Event, Failure, Remark, Sources};
use std::path::Path;

const SCENE: &str = "mount ../main.say\nmount ../mods/loud.say\nspeaker ada\nspeaker ben
    save before.sav\nsay ada Knock\nwait\nexpect ada knock_01\nexpect ben Shout
    load before.sav\nexpect memory world knocks=0\ndirector start ada in ../hall.level";

const JUMBLED: &str = "memory hits default 0\nmemory world.alarm default 0
    rule Ouch { concept Hit line o \"Ow.\" remember hits+=1 }
    rule Down { concept Hit criteria health<0.3 line d \"No more.\" then any Comfort
        remember world.alarm:=1 for 10\n once }
    rule Comfort { concept Comfort criteria who=bea line c \"Lean on me.\" }";

fn project() -> Sources {
    let mut files = MemoryFiles::default();
    for (path, text) in [
        ("inn/main.say", "memory world.knocks default 0\ninclude door/door.say\ninclude replies.csv"),
        (
            "inn/door/door.say",
            "criterion Ben who=ben\nrule Knock { concept Knock\n line knock_01 \"Anyone?\" then any Door
             remember world.knocks+=1 }",
        ),
        ("inn/replies.csv", "rule,concept,criteria,id,text\nAnswer,Door,,answer_01,Coming.\n"),
        ("inn/mods/loud.say", "rule Shout { concept Door criteria Ben line shout_01 \"WHAT?\" }"),
        ("inn/hall.level", "start 0\nexit 1\nlink 0 1 50"),
        ("inn/tests/scene.play", SCENE),
    ] {
        files.insert(path, text);
    }
    files.into()
}

fn session() -> Session {
    Session::new(Settings { sources: project(), ..Settings::default() }).unwrap()
}

#[test]
fn a_project_of_several_files_is_compiled_and_played_with_no_disk() {
    let (mut session, mut events) = (session(), Vec::new());
    let played = session.run_file(Path::new("inn/tests/scene.play"), &mut events);
    let text: String = events.iter().map(ToString::to_string).collect();
    assert!(played.is_ok(), "{text}");
    let wanted =
        "   0.0  (saved before.sav)\n   0.0  ada: Anyone?  [Knock]\n   2.0  ben: WHAT?  [Shout]
   0.0  (loaded before.sav)\n";
    assert_eq!(text, wanted);
    let line = events.iter().rfind(|event| matches!(event, Event::Line { .. })).unwrap();
    let json = serde_json::to_string(line).unwrap();
    assert!(
        json.starts_with(r#"{"type":"line","time":2.0,"speaker":"ben","speaker_id":""#),
        "{json}"
    );
    assert!(!Path::new("inn").exists());
}

#[test]
fn coverage_needs_no_disk_either() {
    let (mut coverage, scene) = (Coverage::new(0), Path::new("inn/tests/scene.play"));
    coverage.add_play_file(scene, 2, (&[], &[]), &project(), &mut Vec::new()).unwrap();
    assert_eq!(coverage.totals().to_string(), "Heard 2 of 3 rules, and 2 of 3 lines.");
}

#[test]
fn nor_does_checking_against_a_schema() {
    let mut files = MemoryFiles::default();
    files.insert("main.say", "rule Wet { concept Hit criteria map=swmap line wet \"Ugh.\" }");
    files.insert("game.say", "fact map one of { swamp town }");
    let (sources, mut events) = (Sources::from(files), Vec::new());
    let (options, mut checks) = (sources.options(&mut events).unwrap(), CheckOptions::default());
    checks.schema = Some(read_schema(&sources, Path::new("game.say"), &mut events).unwrap());
    let project = sources.project(Path::new("main.say"), &options).unwrap();
    emit_report(&check(&project, &options, &checks), &mut events).unwrap();
    assert!(events[0].to_string().contains("swamp"), "{}", events[0]);
    assert!(matches!(events.last(), Some(Event::Summary { errors: 0, warnings: 1, .. })));
}

#[test]
fn a_line_is_parsed_with_no_session_and_keeps_the_places_of_its_names() {
    assert!(parse("  // a comment", |_| false).is_none());
    let statement = parse("place zoë attic", |_| false).unwrap();
    assert_eq!(statement.command, Ok(Command::SetPlace("zoë".into(), Some("attic".into()))));
    let names =
        [(Condition::Speaker("zoë".into()), 6..10), (Condition::Word("attic".into()), 11..16)];
    assert_eq!(statement.conditions, names);

    let broken = parse("say zoë", |_| false).unwrap();
    assert_eq!((broken.command, broken.span), (Err("a concept is missing".into()), 8..8));
    assert_eq!(broken.conditions, [(Condition::Speaker("zoë".into()), 4..8)]);

    let first =
        |is_speaker| parse("expect journal", |_| is_speaker).unwrap().conditions.remove(0).0;
    assert_eq!(first(false), Condition::Journal(Vec::new()));
    assert_eq!(first(true), Condition::PastSpeaker("journal".into()));
}

#[test]
fn of_two_mistakes_in_a_line_the_first_is_reported() {
    for (line, column, message) in [
        ("say adda", 5, "no speaker is called"),
        ("say ada Knock x", 15, "a fact, such as"),
        ("expect ada Shout loudly", 12, "expected ada to say Shout"),
        ("expect ada Knock loudly", 18, "belongs here, not \"loudly\""),
        ("director hurt ada", 10, "director"),
    ] {
        let (mut session, mut events) = (session(), Vec::new());
        let text = format!("mount inn/main.say\nspeaker ada\nsay ada Knock\n{line}");
        assert!(matches!(session.run_text("a.play", &text, &mut events), Err(Failure::Reported)));
        let Some(Event::Remark(Remark::Mistake(it))) = events.pop() else { panic!("{line}") };
        assert!((it.line, it.column) == (4, column) && it.message.contains(message), "{it}");
        // A line that fails checks nothing off.
        session.run_text("a.play", "expect ada Knock", &mut events).unwrap();
    }
}

#[test]
fn no_jumble_of_words_panics_or_spoils_the_log() {
    let words = "al bea world region main Hit Comfort Ouch health=0 a= = := \" “ ‘ , // 1 0.5 é on as to for
        yes none with in scene conversation moment return memory fact silence heard by cut off";
    let commands = "speaker speaker say say say wait remove park unpark place position earshot known begin end
        open close set unset remember forget stimulus safe cut finish fail no expect why note help save";
    let [words, commands] = [words, commands].map(|it| it.split_whitespace().collect::<Vec<_>>());
    let (mut session, events) = (session(), &mut Vec::new());
    let compiled = sayso_compiler::compile_text("main.say", JUMBLED, &Default::default());
    session.mount_database(compiled.database().unwrap(), None, events).unwrap();
    let mut draws = (0..).map(|count| sayso_kernel::identity::mix(count) as usize);
    let mut draw = |below: usize| draws.next().unwrap() % below;
    for _ in 0..3000 {
        let mut line = commands[draw(commands.len())].to_owned();
        (0..draw(5))
            .for_each(|_| line.extend([[" ", " ", " ", ""][draw(4)], words[draw(words.len())]]));
        let _ = session.run_line("jumble", 1, &line, events);
        if draw(50) == 0 {
            let _ = session.run_line("jumble", 1, ["speaker al", "say al Hit"][draw(2)], events);
        }
    }
    let (log, mut lines) = (session.log(), 0);
    let mut replay = sayso::Replay::open(&log, session.databases().into()).unwrap();
    let _traced = replay.observe(|_, _| None::<()>);
    while let Some(step) = replay.step().unwrap() {
        lines += step.recorded.len();
        assert_eq!(step.recorded, step.replayed);
    }
    assert!(lines > 0);
}

#[test]
fn the_inspector_shows_a_play_files_warnings() {
    use sayso_tools::inspect::{Input, Inspector};
    let mut files = MemoryFiles::default();
    files.insert("main.say", JUMBLED);
    files.insert("a.play", "mount main.say\nspeaker ada helth=0");
    let problems = Inspector::open(Input::Play("a.play".into()), vec![], files.into()).problems();
    let [problem] = &problems[..] else { panic!("{problems:?}") };
    assert!(!problem.is_error && problem.message.contains("did you mean \"health\""));
}
