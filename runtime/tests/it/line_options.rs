//! Lines with a condition, rare lines, and values in text.

use crate::stage::Stage;
use sayso::language::Languages;
use sayso::{Request, Verdict};

fn count(lines: &[String], line: &str) -> usize {
    lines.iter().filter(|it| *it == line).count()
}

#[test]
fn a_line_has_its_fair_share_while_its_condition_holds_and_none_otherwise() {
    let mut stage = Stage::say_script(
        "rule Hi {; concept Hi; line a \"\"; line b \"\"; line c \"\" if rain=1 and not indoors=1; }",
    );
    let wet = stage.lines("a Hi rain=1", 300);
    assert_eq!(["a", "b", "c"].map(|line| count(&wet, line)), [100; 3]);
    let requests = ["a Hi", "a Hi rain=1", "a Hi rain=1 indoors=1", "a Hi rain=1", "a Hi rain=1"];
    let mixed = Vec::from_iter(requests.iter().cycle().take(300).flat_map(|it| stage.lines(it, 1)));
    assert!(
        mixed
            .iter()
            .zip(requests.iter().cycle())
            .all(|(line, it)| line != "c" || it.ends_with("rain=1"))
    );
    assert!(count(&mixed, "c") >= 60 && count(&mixed, "-") == 0);
    assert!([wet, mixed].concat().windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn a_rule_with_no_line_that_fits_yields_to_the_next() {
    let mut stage = Stage::say_script(
        "rule Plain {; concept Hi; line plain \"\"; }; response Wet {; line wet \"\"; };
        response Some {; response Wet if rain=1; }; rule Best {; concept Hi; score 5; response Some; }",
    );
    assert_eq!([stage.lines("a Hi", 1), stage.lines("a Hi rain=1", 1)].concat(), ["plain", "wet"]);
    let request = Request::new(stage.speaker("a"), stage.word("Hi"));
    let reports = stage.runtime.moment(&request).unwrap().explain_rule("Best");
    assert_eq!(reports[0].verdict, Verdict::NoLineFits);
}

#[test]
fn a_rare_line_is_heard_about_as_often_as_it_says_whatever_its_group() {
    for (others, order) in [(1, ""), (3, ""), (3, "permit repeats")] {
        let lines = String::from_iter((0..others).map(|it| format!("line l{it} \"\";")));
        let script = format!("rule Hi {{; concept Hi; {lines} line egg \"\" rare 10%; {order}; }}");
        let heard = Stage::say_script(&script).lines("a Hi", 3000);
        assert!((230..340).contains(&count(&heard, "egg")), "{script}: {}", count(&heard, "egg"));
        assert_eq!(count(&heard, "-"), 0);
    }
}

#[test]
fn values_are_those_of_the_moment_that_the_line_was_chosen() {
    let mut stage = Stage::say_script(
        "memory coins default 2.5;
        rule Fill {; concept Fill; remember coins+=1;
            line fill \"{coins}, { coins }, {to} {mood of b}{gone} {0} {here(anyone)}\" to=Élan fill; };
        rule Raw {; concept Raw; line raw \"{coins}\" coins={coins}; }",
    );
    stage.set("b", "mood=sour");
    stage.raise_each(&["a Fill", "b Raw"]);
    stage.set("b", "mood=sweet");
    stage.save_and_load();
    let (runtime, languages) = (&stage.runtime, Languages::default());
    let [filled, raw] =
        ["a", "b"].map(|it| runtime.current_line(stage.speaker(it)).unwrap().unwrap());
    assert_eq!(filled.filled_text().to_string(), "2.5, 2.5, Élan sour {0} 2");
    assert_eq!(raw.filled_text().to_string(), "{coins}");
    let subtitle = languages.text(filled);
    assert_eq!(subtitle.as_str(), None);
    assert_eq!(
        subtitle.display(runtime, Some(filled), None).to_string(),
        filled.filled_text().to_string()
    );
}
