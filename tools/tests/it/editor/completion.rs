//! What is offered where.

use super::{Buffer, text_of};
use sayso_tools::editor::{Lines, Symbol};

/// The names and the keywords, each in the order offered. The text goes at the end of the file.
fn offered(buffer: &mut Buffer, file: &str, marked: &str) -> [Vec<String>; 2] {
    buffer.set(&(text_of(file) + marked));
    let items = buffer.view().complete(buffer.at).items;
    [true, false].map(|is_name| {
        items.iter().filter(|it| it.symbol.is_some() == is_name).map(|it| it.text.clone()).collect()
    })
}

/// Each case has all the names, and some keywords that must be there, or with `-`, must not.
fn check(file: &str, cases: &[(&str, &str, &str)]) {
    let (mut buffer, mut wrong) = (Buffer::open(file), Vec::new());
    for (marked, names, keywords) in cases {
        let [mut found, words] = offered(&mut buffer, file, marked);
        found.sort();
        let fits = |it: &str| {
            words.iter().any(|word| word == it.trim_start_matches('-')) != it.starts_with('-')
        };
        if found.join(" ") != *names || !keywords.split_terminator(", ").all(fits) {
            wrong.push(format!("{marked}: {found:?} {words:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn in_a_say_script() {
    check(
        "barks.say",
        &[
            ("¦", "", "rule, replace rule, memory, template, quest, -line, -replace"),
            ("rule ¦", "", "-rule"),
            ("rule A {\n    ¦\n}", "", "criteria, no repeat, when busy, -rule, -memory, -odds"),
            ("rule A\n{\n  beat {\n  ¦", "", "line, rejoin, lapse, -criteria"),
            ("rule A {\n  beat {\n line a \"A\" }\n ¦", "", "criteria, -rejoin"),
            ("rule A {\n  concept ¦", "Bang Greet Moor Nod Reply Ring Serve", "any"),
            ("rule A { concept Greet|R¦i }", "Greet Moor Reply Ring Serve", ""),
            ("rule A {\n  criteria Hurt wea¦", "weapon weather", ""),
            ("rule A {\n  criteria not hur¦", "Hurt", ""),
            ("rule A {\n  criteria weather=¦", "fog rain sun", "-and"),
            ("rule A {\n  criteria weapon!=axe|¦", "axe saw", ""),
            ("rule A {\n  criteria who=¦", "ada ben", ""),
            ("rule A {\n  criteria weather is ¦", "", "missing, present"),
            ("rule A {\n  criteria health<{sta¦", "stamina subject.knownas", ""),
            ("rule A {\n  response ¦", "Cheers Rings", "-weight"),
            ("rule A {\n  remember vi¦", "visits", ""),
            ("rule A {\n  remember topic:=¦", "bell weather", ""),
            ("rule A {\n  when busy ¦", "", "interrupt, wait, drop, -line"),
            ("rule A {\n  line a \"🌧\" ¦", "mood", "odds, then, note"),
            ("rule A {\n  line a \"A\" then ¦", "ada ben", "self, any, all"),
            ("rule A {\n  line a \"A\" then any Rep¦", "Reply", ""),
            ("rule A {\n  line a \"Hello ¦", "", "-then"),
            ("rule A { // Not h¦", "", "-chance"),
            ("disable rule Ben¦", "BenReplies ben_Nods ben_Serves", ""),
            ("use ¦", "Regular Server Spare", ""),
            ("replace rule BenR¦", "BenReplies ben_Serves", ""),
            ("rule A {\n  line a \"{health of ¦", "ada ben", "from, self, -any, -all"),
            ("rule A {\n  line a \"{trust for ¦", "ada ben", "from, -any, -all"),
            ("rule A {\n  criteria health of ¦", "ada ben", "from, -any, -all"),
            ("template T needs who, post {\nrule A {\n criteria $¦", "post who", "-not"),
            ("template T needs who {\n rule A { line a \"$w¦", "who", ""),
            ("template T needs who {\n rule A { line a \"$$¦", "", ""),
            ("template T needs who {\n}\nrule $¦", "", ""),
            ("template T needs who {\n rule $who_A {\n criteria Hur¦", "Hurt", ""),
            ("quest Q {\n point P {\n succeeds on Ser¦", "Serve", ""),
            ("include \"¦", "docks.say main.say old.txt rows.csv", ""),
        ],
    );
}

#[test]
fn in_a_txt_script() {
    check(
        "old.txt",
        &[
            ("¦", "", "rule, criterion, #include, -matchonce"),
            ("criterion A wor¦", "worldbell", ""),
            ("criterion A \"weapon\" \"¦", "axe saw", "-required"),
            ("criterion A concept Gr¦", "Greet", ""),
            ("criterion A weapon axe ¦", "", "required, weight"),
            ("Rule A\n{\n\tcriteria ConceptRing Arm¦\n}", "Armed", ""),
            ("Rule A\n{\n\tresponse ¦", "Cheers Rings", ""),
            ("Rule A\n{\n\tmatch¦", "", "matchonce"),
            ("Rule A\n{\n\tapplycontext \"vis¦", "visits", ""),
            ("Response A\n{\n\t¦", "", "scene, norepeat, -matchonce, -odds"),
            ("Response A\n{\n\tscene a.vcd then any Rep¦", "Reply", ""),
        ],
    );
}

#[test]
fn in_a_play_file() {
    check(
        "main.play",
        &[
            ("¦", "", "say, expect, speaker"),
            ("say ¦", "ada ben", ""),
            ("say ada Gr¦", "Greet", ""),
            ("say ada Greet weather=¦", "fog rain sun", ""),
            ("set ¦", "ada ben", "world"),
            ("expect ada Hello|HelloInTheR¦", "HelloInTheRain", ""),
            ("repeat 3 chance 20% say ¦", "ada ben", ""),
            ("mount do¦", "docks.say", ""),
        ],
    );
}

#[test]
fn a_number_is_not_offered_as_a_key() {
    let mut buffer = Buffer::changed("main.say", "$who is here", "$who>0");
    for start in ["line a \"A\" if ", "criteria here(", "once for each "] {
        let all = offered(&mut buffer, "main.say", &format!("rule A {{\n {start}¦")).concat();
        assert!(all.contains(&"health".into()) && !all.contains(&"0".into()), "{start}: {all:?}");
    }
}

#[test]
fn a_half_typed_word_is_replaced_and_not_offered() {
    let buffer = Buffer::changed("barks.say", "ben Reply with", "ben Re¦ with");
    let list = buffer.view().complete(buffer.at);
    assert_eq!(list.items[0].text, "Reply");
    assert!(list.items.iter().all(|it| it.text != "Re"));
    // The cloud is two units wide.
    assert_eq!((list.span.start.character, list.span.end.character), (44, 46));
}

/// With a buffer that has not been read yet, one line is parsed. That is held to reading it all.
#[test]
fn the_name_at_a_cursor_is_the_same_before_the_project_is_read_again() {
    for file in ["main.say", "barks.say", "old.txt", "main.play"] {
        let (read, mut unread) = (Buffer::open(file), Buffer::open(file));
        unread.set(&(text_of(file) + "\n"));
        let lines = Lines::new(&read.text);
        for at in read.text.char_indices().map(|(offset, _)| lines.position(offset)) {
            let [whole, alone] =
                [&read, &unread].map(|it| it.view().name_at(at).map(|it| (it.symbol, it.span)));
            // Only its template says what the value of a parameter is.
            let is_value = read.text[lines.line(at.line)].starts_with("use ")
                && whole.is_some_and(|it| it.0 != Symbol::Template);
            assert!(whole == alone || is_value, "{file} {at:?}: {whole:?} {alone:?}");
        }
    }
}
