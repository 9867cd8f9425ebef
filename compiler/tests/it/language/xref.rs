//! The cross-reference: every name and comment, at the bytes that spell it.

use super::read;
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use sayso_compiler::model::Role::{Defines, Reads, Writes};
use sayso_compiler::model::{Model, Role, Symbol, Test, fold_key};
use std::collections::HashSet;
use std::ops::Range;

// In these, `‹D Rule›` is a name with its role, `‹W Key world›` one that has a prefix implied,
// `¶` a place for a comment, and `«…»` a quoted cell. `‹U›` is a word skipped after a mistake,
// and `‹!R Key›` gives a role to the word before it.
const SAY: &[&str] = &[
    "¶\nmemory ‹D Key› default ‹W Word› ¶",
    "fact ‹D Key› one of ‹D Word›, ‹D Word›\nfact concept‹!D Key› one of ‹D Concept›",
    "criterion ‹D Criterion› ‹R Key›=‹R Word›|‹R Word›|3 or not ‹R Criterion› and 0<‹R Key›<=1¶",
    "test ‹D Criterion›\nconcept ‹D Concept› { escalates ‹W Key› up to 2 }",
    "response ‹D Group› {¶\n line ‹D Line› „a // b“ ‹W Field›={‹R Key›}¶\n response ‹R Group›\n}",
    "rule ‹D Rule› { concept ‹R Concept›|‹R Concept›\n criteria who‹!R Key›=‹R Speaker› ‹R Key› is missing\n \
     remember ‹W Key›:=‹W Word› for 2, ‹W Key›+={‹R Key›}\n then ‹R Speaker› ‹W Concept› with ‹W Key›=‹W Word› }",
    "replace rule ‹D Rule› { stimulus ‹W Concept›\n begin conversation ‹W Conversation› with self in scene ‹W Scene› }",
    "disable rule ‹R Rule›\ninclude ‹R File›",
    "rule ‹D Rule› { criteria ‹R Criterion› ) ‹U›=‹U›¶\n response ‹R Group› }",
    "quest ‹D Quest› { point ‹D Point› after ‹R Point› { succeeds on ‹R Concept› ‹R Key›>1\n raise ‹W Concept› } }",
    "pattern ‹D Pattern› needs x‹!D Parameter› { point ‹D Point› { fails on ‹R Concept› ‹R Key›=$x‹!R Parameter› } }",
    "quest ‹D Quest› { point ‹D Point› { succeeds on ‹R Concept› ‹R Key›=$unbound‹!R Parameter› } }",
    "encounter ‹D Encounter› { on ‹R Concept› ‹R Criterion› }",
];

const TXT: &[&str] = &[
    "¶\ncriterion ‹D Criterion› \"‹R Key›\" \"!=‹R Word›\" required ¶",
    "criterion ‹D Criterion› { ‹R Criterion› ‹R Criterion› }",
    "response ‹D Group› {¶\n speak \"a // b\" then ‹R Speaker› ‹W Concept› ‹W Key›:‹W Word›,$‹W Key world›:1 0¶\n response ‹R Group›\n}",
    "rule ‹D Rule› { criteria ‹R Criterion›\n concept‹!R Key› ‹R Concept›\n response ‹R Group›\n applycontext \"‹W Key›:‹W Word›,$‹W Key world›:++1\" }",
    "rule ‹D Rule› { applycontext \"‹W Key world›:1\"\n applycontexttoworld }",
    "#include \"‹R File›\"\nrule ‹D Rule› ‹U› { ‹U› }",
];

const HEADER: &str = "Id,Rule,Text,Concept,Speaker,Criteria,Memory,Followup,Notes";
const CSV: &[&str] = &[
    "‹D Line›,‹D Rule›,«Say \"hi\",\nthen.»,«‹R Concept›»,«‹R Speaker›», « ‹R Key›=‹R Word›\n‹R Criterion› »,,,¶",
    "  ‹D Line›,‹D Rule›,T,c‹!R Concept›,,k‹!R Key›<2,m‹!W Key›+=1,«any ‹W Concept› with ‹W Key›=‹W Word›»,«¶»",
    ",‹D Rule›,No id,«‹R Concept›»,,«‹R Key›=) ‹U›»,,,",
];

/// A source, and what its cross-reference must hold.
#[derive(Debug, Default)]
struct Planted {
    text: String,
    names: Vec<(String, String, Range<u32>)>,
    comments: Vec<Range<u32>>,
}

fn plant(script: &str, line_end: &str, may_quote: bool, choices: &[Index]) -> Planted {
    let (mut planted, mut choices) = (Planted::default(), choices.iter().cycle());
    let mut pick = |from: &[&'static str]| *choices.next().unwrap().get(from);
    planted.text += pick(&["", "\u{feff}"]);
    let (mut rest, mut in_cell, mut last_word) = (script, false, 0);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let Planted { text, names, comments } = &mut planted;
        let push = |text: &mut String, piece: &str| {
            let start = text.len() as u32;
            *text += &piece.replace('"', if in_cell { "\"\"" } else { "\"" });
            start..text.len() as u32
        };
        match c {
            '«' | '»' => (in_cell, _) = (c == '«', text.push('"')),
            '\n' => *text += line_end,
            '¶' => {
                let comment = push(
                    text,
                    pick(&["", "//", "// é \0 is too rare here to look like UTF-16 // x"]),
                );
                comments.extend((!comment.is_empty()).then_some(comment));
            }
            '‹' => {
                let mark;
                (mark, rest) = rest.split_once('›').unwrap();
                let mut words = mark.trim_start_matches('!').split(' ');
                let verb = words.next().unwrap().replace('D', "Defines");
                let verb = verb.replace('R', "Reads").replace('W', "Writes");
                let role = words.next().map_or("Unparsed".into(), |it| format!("{verb}({it})"));
                if mark.starts_with('!') {
                    let range = last_word as u32..text.len() as u32;
                    names.push((role, text[last_word..].to_owned(), range));
                    continue;
                }
                let mut name = format!("{}{}", pick(&["n", "Né", "語_"]), pick(&["", "a", "2"]));
                let can_quote = (may_quote || in_cell) && !matches!(mark, "U" | "R File");
                let quote = if can_quote { pick(&["", "\"", "“"]) } else { "" };
                name += if quote.is_empty() { "" } else { pick(&["", " b", "\"", "\\"]) };
                push(text, quote);
                let range = push(text, &name.replace('\\', "\\\\").replace('"', "\\\""));
                push(text, &quote.replace('“', "”"));
                names.push((role, words.next().unwrap_or_default().to_owned() + &name, range));
            }
            _ => {
                push(text, c.encode_utf8(&mut [0; 4]));
            }
        }
        if !c.is_alphanumeric() {
            last_word = planted.text.len();
        }
    }
    planted
}

fn planted(header: &'static str, pieces: &'static [&str]) -> impl Strategy<Value = Planted> {
    let body = prop::collection::vec(prop::sample::select(pieces), 1..8);
    let line_end = prop::sample::select(&["\n", "\r\n", "\r"][..]);
    (body, line_end, any::<[Index; 31]>()).prop_map(move |(body, line_end, choices)| {
        let script = format!("{header}\n{}", body.join("\n"));
        plant(script.trim_start(), line_end, pieces == SAY, &choices)
    })
}

#[track_caller]
fn assert_found(file_name: &str, planted: &Planted) {
    let xref = &read(file_name, &planted.text).model.files[0].xref;
    assert_eq!(xref.text, planted.text);
    let found = xref.occurrences.iter();
    let found = found.map(|it| (format!("{:?}", it.role), xref.name(it).into(), it.bytes.clone()));
    assert_eq!(found.collect::<Vec<_>>(), planted.names, "{}", planted.text);
    let comments: Vec<_> = xref.comments.iter().map(|comment| comment.bytes.clone()).collect();
    assert_eq!(comments, planted.comments, "{}", planted.text);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn say_gives_each_name_at_its_bytes(source in planted("", SAY)) {
        assert_found("a.say", &source);
    }

    #[test]
    fn txt_gives_each_name_at_its_bytes(source in planted("", TXT)) {
        assert_found("a.txt", &source);
    }

    #[test]
    fn a_sheet_gives_each_name_at_its_bytes(source in planted(HEADER, CSV)) {
        assert_found("a.csv", &source);
    }
}

/// Each occurrence of the first file, as `Role spelling` or `Role spelling=name`.
fn listed(model: &Model) -> Vec<String> {
    let xref = &model.files[0].xref;
    let each = xref.occurrences.iter().map(|it| {
        let implied = it.implied_name.as_ref().map(|name| format!("={name}"));
        format!("{:?} {}{}", it.role, xref.spelling(&it.bytes), implied.unwrap_or_default())
    });
    each.collect()
}

#[test]
fn an_argument_is_the_name_that_its_pattern_makes_of_it() {
    let source = "quest Q { uses Exterminate with target=rat }\nenumeration E { a 1 }\nmemory m default [E::a]";
    let expected = [
        "Defines(Quest) Q",
        "Reads(Pattern) Exterminate",
        "Writes(Parameter) target",
        "Reads(Word) rat",
        "Defines(Enumeration) E",
        "Defines(Member) a=[E::a]",
        "Defines(Key) m",
        "Reads(Member) [E::a]",
    ];
    assert_eq!(listed(&read("a.say", source).model), expected);
}

#[test]
fn a_row_with_no_rule_names_one_by_its_id() {
    let sheet = "Id\tText\tConcept\tSpeaker\na\tA\tC\told man\nb\tB\tc\tOld Man";
    let expected = [
        "Defines(Rule) a",
        "Defines(Line) a",
        "Reads(Concept) C",
        "Reads(Speaker) old man",
        "Defines(Line) b",
        "Reads(Concept) c",
        "Reads(Speaker) Old Man",
    ];
    assert_eq!(listed(&read("a.tsv", sheet).model), expected);
}

/// Every name that the model has from its sources is in the cross-reference.
#[track_caller]
pub fn assert_complete(model: &Model) {
    let mut found = HashSet::new();
    for xref in model.files.iter().map(|file| &file.xref) {
        found.extend(
            xref.occurrences.iter().map(|it| (format!("{:?}", it.role), fold_key(xref.name(it)))),
        );
    }
    let expect = |role: Role, name: &str| {
        assert!(found.contains(&(format!("{role:?}"), fold_key(name))), "{role:?} {name}");
    };
    for rule in &model.rules {
        expect(Defines(Symbol::Rule), &rule.name);
        rule.writes.iter().for_each(|write| expect(Writes(Symbol::Key), &write.key));
    }
    for criterion in &model.criteria {
        criterion.name.iter().for_each(|name| expect(Defines(Symbol::Criterion), name));
        criterion.test.keys().for_each(|key| expect(Reads(Symbol::Key), key));
        if let Test::Word { key, words, .. } = &criterion.test {
            let plain = words.iter().filter(|word| !word.starts_with('['));
            plain.for_each(|word| expect(Reads(Symbol::value_of(key)), word));
        }
    }
    for group in &model.groups {
        expect(Defines(Symbol::Group), &group.name);
        let followups = group.lines.iter().flat_map(|line| &line.followups);
        followups.for_each(|followup| expect(Writes(Symbol::Concept), &followup.concept));
    }
}
