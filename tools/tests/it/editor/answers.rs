//! Diagnostics, fixes, hover, navigation and running.

use super::{Buffer, FILES, apply, disk, path, place, text_of};
use sayso_tools::editor::{Colour, Editor, Lines, Location, Symbol};

fn places(all: Vec<Location>) -> String {
    Vec::from_iter(all.iter().map(|it| place(&it.path, it.span))).join(" ")
}

#[test]
fn the_project_is_clean_from_any_file() {
    for (name, _) in FILES {
        assert_eq!(Buffer::open(name).problems(), [""; 0], "{name}");
    }
}

#[test]
fn an_unsaved_edit_shows_in_the_file_that_it_breaks() {
    let buffer = Buffer::changed("main.say", "criterion Hurt", "criterion Wounded");
    assert_eq!(buffer.problems(), ["barks.say:34 unknown-criterion"]);
    let buffer = Buffer::changed("docks.say", "Wet", "Wet weather=sun");
    assert_eq!(buffer.problems(), ["docks.say:1 never-matches"]);
    let mut buffer = Buffer::changed("sayso.toml", "entry", "entyr");
    assert_eq!(buffer.problems(), ["sayso.toml:1 unknown-keyword"]);
    buffer.editor.close(&path("sayso.toml"));
    buffer.editor.catch_up();
    assert_eq!(buffer.problems(), [""; 0]);
}

#[test]
fn a_play_file_is_run_and_writes_nothing() {
    let buffer =
        Buffer::changed("main.play", "expect ada HelloInTheRain", "expect ada Hello\nsya ada");
    assert_eq!(buffer.problems(), ["main.play:9 expect", "main.play:10 command"]);
    let sources = disk();
    let mut editor = Editor::new(sources.clone());
    editor.open(
        &path("new.play"),
        "speaker ada\nsave a.saysave\nload a.saysave\nsay ada Greet".into(),
        true,
    );
    editor.catch_up();
    assert!(editor.run(&path("new.play"), 0).unwrap().contains("Morning."));
    assert!(sources.workspace.read(&path("a.saysave")).is_err());
}

#[test]
fn a_play_file_that_another_includes_is_not_run_alone_and_a_long_one_is_cut_short() {
    let mut buffer = Buffer::open("main.play");
    buffer.editor.open(&path("part.play"), "say ada Greet\nwait".into(), true);
    buffer.editor.catch_up();
    assert_eq!(buffer.problems(), ["part.play:1 command"]);
    buffer.set("speaker ada\ninclude pa¦rt.play\nrepeat 4000000 skip").editor.catch_up();
    assert_eq!(buffer.problems(), [""; 0]);
    assert_eq!(places(buffer.view().definition(buffer.at)), "part.play:1");
}

#[test]
fn with_no_project_file_the_script_that_includes_it_is_found() {
    let mut files = sayso_compiler::MemoryFiles::default();
    ["main.say", "barks.say", "old.txt", "rows.csv"]
        .into_iter()
        .for_each(|it| files.insert(path(it), text_of(it)));
    let mut editor = Editor::new(files.into());
    editor.open(&path("barks.say"), text_of("barks.say"), true);
    editor.open(&path("notes.txt"), "Buy milk.".into(), false);
    editor.catch_up();
    assert_eq!(editor.problems().len(), 0);
    assert!(editor.view(&path("barks.say")).is_some() && editor.view(&path("notes.txt")).is_none());
}

#[test]
fn each_fix_mends_its_problem() {
    for (file, old, broken, title, mended) in [
        ("barks.say", "ada Wet", "ada W¦te", "Change to \"Wet\"", "ada Wet\n"),
        (
            "barks.say",
            "ben Reply",
            "ben Rep¦yl",
            "Change to \"Reply\"",
            "🌧 day.\" then ben Reply with",
        ),
        ("barks.say", "optional", "opt¦ioanl", "Change to \"optional\"", "optional visits"),
        ("barks.say", "weather=sun", "weather=su¦nn", "Change to \"sun\"", "weather=sun CanSee"),
        ("barks.say", "world.bell", "b¦ell", "Change to \"world.bell\"", "remember world.bell:=1"),
        ("barks.say", "optional visits>1", "chance 3¦0", "Change to \"30%\"", "chance 30%\n"),
        (
            "barks.say",
            "visits+=1",
            "visits+=1, ¦pints+=1",
            "Declare the memory \"pints\"",
            "memory pints default 0\n\n// Greetings.",
        ),
        (
            "main.say",
            "\"Mm.\"",
            "\"Mm.\" remember ¦nods+=1",
            "Declare the memory \"nods\"",
            "trust default 0\nmemory nods default 0\n",
        ),
        (
            "barks.say",
            "visits+=1",
            "visits+=1, ¦grudge for from+=1",
            "Declare the memory \"grudge\"",
            "memory grudge default 0\n",
        ),
        ("barks.say", "any_hello ", "¦", "Add this file's 1 missing id", "line hello_"),
        ("main.say", "$who_nod ", "¦", "Add this file's 1 missing id", "$who"),
        ("main.say", "barks.say", "brak¦s.say", "Change to \"barks.say\"", "\"barks.say\""),
        ("old.txt", "Ring Armed", "Ring Arm¦de", "Change to \"Armed\"", "Ring Armed\n"),
        ("main.play", "say ada", "say ad¦da", "Change to \"ada\"", "say ada Greet"),
    ] {
        let mut buffer = Buffer::changed(file, old, broken);
        let problems = buffer.editor.problems().get(&*buffer.path).copied().unwrap_or_default();
        let fixes = buffer.view().fixes(buffer.cursor(), problems);
        let fix = fixes
            .iter()
            .find(|it| it.title == title)
            .unwrap_or_else(|| panic!("{broken}: {fixes:?} {problems:?}"));
        let text = apply(&buffer.text, &fix.edits);
        assert!(text.contains(mended), "{text}");
        buffer.set(&text).editor.catch_up();
        assert!(
            buffer.problems().iter().all(|it| it.ends_with("never-tested")),
            "{broken}: {:?}",
            buffer.problems()
        );
    }
}

#[test]
fn hover_gives_scores_rivals_writers_and_testers() {
    let hover = |file, marked| {
        let buffer = Buffer::at(file, marked);
        buffer.view().hover(buffer.at).unwrap().1
    };
    assert_eq!(
        hover("barks.say", "rule HelloInThe¦Rain"),
        "**Rule** `HelloInTheRain` scores **3**\n\nCriteria:\n- `concept=Greet`\n- `who=ada`\n- `Wet (weather=rain)`\n\n\
         Beats, when both match:\n- `Hello` in `barks.say:2` scores 1"
    );
    let sun = hover("main.play", "why HelloInThe¦Sun");
    assert!(
        sun.contains("scores **3 to 4**")
            && sun.contains("May tie with, when both match:\n- `Groan`"),
        "{sun}"
    );
    assert_eq!(
        hover("old.txt", "world¦bell"),
        "**Key** `worldbell` is memory, with a default.\n\nWritten by:\n- `HelloInTheRain` in `barks.say:12`\n\
         - `RingAgain` in `old.txt:14`\n- `RingArmed` in `old.txt:22`\n\n\
         Tested by 2 rules:\n- `RingAgain` in `old.txt:10`\n- `Moor` in `docks.say:1`"
    );
    assert!(hover("main.say", "heal¦th").contains("the game must send it"));
    assert!(
        hover("docks.say", "W¦et").contains("is `weather=rain`, with weight 1.\n\nUsed by 4 rules")
    );
    assert!(hover("barks.say", "ben Rep¦ly").contains("answered by 2 rules"));
    let buffer = Buffer::changed("barks.say", "any_hello \"Morning.\"", "any_¦hello \"``[a](b)\"");
    assert!(buffer.view().hover(buffer.at).unwrap().1.ends_with("``` \"``[a](b)\" ```"));
}

#[test]
fn a_name_leads_to_its_definition_and_a_followup_to_its_answers() {
    for (file, marked, found) in [
        ("barks.say", "ada W¦et", "main.say:10"),
        ("docks.say", "Wet¦", "main.say:10"),
        ("barks.say", "then ben ¦Reply", "barks.say:26"),
        ("old.txt", "any Re¦ply", "barks.say:26 barks.say:32"),
        ("main.play", "say ben R¦ing", "old.txt:10 old.txt:18"),
        ("main.play", "Groan|Ben¦Replies", "barks.say:26"),
        ("main.play", "any_m¦oor", "docks.say:4"),
        ("main.play", "world b¦ell=1", "main.say:6"),
        ("main.play", "say b¦en", "main.play:2"),
        ("barks.say", "who=ben top¦ic", "barks.say:11 old.txt:7"),
        ("main.say", "ol¦d.txt", "old.txt:1"),
        ("main.say", "has {tr¦ust} and", "main.say:37"),
        ("main.say", "use Reg¦ular", "main.say:17"),
    ] {
        let buffer = Buffer::at(file, marked);
        assert_eq!(places(buffer.view().definition(buffer.at)), found, "{marked}");
    }
    let buffer = Buffer::at("main.say", "memory vis¦its");
    let uses = "barks.say:5 barks.say:18 old.txt:22 main.play:22";
    assert_eq!(places(buffer.view().references(buffer.at, false)), uses);
    assert_eq!(places(buffer.view().references(buffer.at, true)), format!("main.say:5 {uses}"));
}

#[test]
fn the_outline_and_the_search_list_definitions() {
    let outline = |file| {
        let all = Buffer::open(file).view().outline().into_iter();
        Vec::from_iter(all.map(|it| {
            format!(
                "{} {}-{} {}",
                it.name,
                it.span.start.line + 1,
                it.span.end.line + 1,
                it.children.len()
            )
        }))
    };
    assert_eq!(outline("barks.say")[..2], ["Hello 2-6 1", "HelloInTheRain 8-13 1"]);
    assert_eq!(outline("main.say")[2], "weather 7-7 3");
    assert_eq!(outline("main.play"), ["In the rain. 5-14 0", "In the sun. 16-25 0"]);
    let found = Buffer::open("main.play").editor.search("repl");
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| &*it.0)),
        ["Reply", "ada_reply", "ben_reply", "AdaReplies", "BenReplies"]
    );
}

#[test]
fn words_are_coloured_as_they_were_parsed() {
    let buffer = Buffer::open("barks.say");
    let (lines, text) = (Lines::new(&buffer.text), &buffer.text);
    let on_line = buffer.view().colours().into_iter().filter(|it| it.0.start.line == 10);
    let words = Vec::from_iter(on_line.map(|(span, it)| {
        (&text[lines.offset(text, span.start)..lines.offset(text, span.end)], it)
    }));
    assert_eq!(
        words[..6],
        [
            ("line", Colour::Keyword),
            ("ada_rain", Colour::Name(Symbol::Line)),
            ("Lovely 🌧 day.", Colour::Text),
            ("then", Colour::Keyword),
            ("ben", Colour::Name(Symbol::Speaker)),
            ("Reply", Colour::Name(Symbol::Concept)),
        ]
    );
}

#[test]
fn every_rule_matches_the_facts_that_are_made_up_for_it() {
    for file in ["barks.say", "old.txt", "docks.say"] {
        let buffer = Buffer::open(file);
        for rule in buffer.view().outline().iter().filter(|it| it.symbol == Some(Symbol::Rule)) {
            let transcript = buffer.editor.run(&buffer.path, rule.span.end.line).unwrap();
            assert!(transcript.contains(&format!("[{}]", rule.name)), "{transcript}");
        }
    }
    let buffer = Buffer::changed("barks.say", "Lovely", "¦Unsaved");
    let transcript = buffer.editor.run(&buffer.path, buffer.at.line).unwrap();
    assert!(transcript.starts_with("> say ada Greet weather=rain\n"), "{transcript}");
    assert!(transcript.contains("Unsaved") && transcript.contains("For what?"), "{transcript}");
}

#[test]
fn hover_counts_conditions_and_counts() {
    for body in [
        "line a \"A\" if Loud",
        "criteria here(Loud or Wet)>0 line a \"A\"",
        "line a \"{here(Loud)}\" fill",
        "line a \"A\" remember visits:={here(Loud)}",
        "response G }\nresponse G { response H }\nresponse H { line a \"A\" if here(Loud)=1",
    ] {
        for (marked, said) in
            [("Lo¦ud noise", "Used by 1 rule:"), ("Loud no¦ise", "Tested by 1 rule:")]
        {
            let text = format!("criterion {marked}>1\nrule A {{ concept Nod {body} }}");
            let buffer = Buffer::changed("barks.say", "// Greetings.", &text);
            let hover = buffer.view().hover(buffer.at).unwrap().1;
            assert!(hover.contains(said), "{body}: {hover}");
        }
    }
}

#[test]
fn a_templates_rule_is_played_as_it_was_first_stamped() {
    let play = |marked| {
        let buffer = Buffer::at("main.say", marked);
        buffer.editor.run(&buffer.path, buffer.at.line).unwrap_or_else(|it| it.to_string())
    };
    for (marked, said) in [
        ("\"M¦m.\"", "[ada_Nods]"),
        ("rule $who_Ser¦ves", "[ada_Serves]"),
        ("line sp¦are", "until a \"use\" stamps it out"),
        ("template Ser¦ver", "put the cursor in a rule"),
    ] {
        assert!(play(marked).contains(said), "{}", play(marked));
    }
}

#[test]
fn derived_facts_are_made_up_or_named() {
    let play = |criteria: &str| {
        let text = format!("rule A¦ {{ concept Try criteria {criteria}\n line a \"A\" }}");
        let buffer = Buffer::changed("barks.say", "// Greetings.", &text);
        buffer.editor.run(&buffer.path, buffer.at.line).unwrap()
    };
    for criteria in [
        "health of from<0.3",
        "from=ben health of from<{health} visits of bo=2",
        "bo is here ben is not here subject is here",
        "trust for from>2 trust for self of from=4",
        "world.bell for {squad}=3",
        "here(anyone)=0",
        "here(trust for from>1 and health of {boss}=2)=1",
        "here(anyone)=3 here(Hurt)>=2",
        "here(squad={squad})>0",
        "here(who=ben and trust for self>1)=1",
    ] {
        assert!(play(criteria).contains("[A]"), "{criteria}: {}", play(criteria));
    }
    for (criteria, key) in
        [("health of last=1", "health of last"), ("here(anyone)>99", "here(anyone)")]
    {
        assert!(
            play(criteria).contains(&format!("cannot make up \"{key}\"")),
            "{}",
            play(criteria)
        );
    }
}
