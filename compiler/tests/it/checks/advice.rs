//! Slips that build in silence: each is found where it is, and following the advice mends it.

use super::{brief, report, script, shown};
use sayso_compiler::Severity;

/// In `source`, `«slip→mended»` marks a slip. It must get one warning, of this `code` and pointing
/// into the slip, whose help holds `advice`; and once it is mended, there must be no warning.
#[track_caller]
fn mends(file: &str, source: &str, code: &str, advice: &str) {
    let source = if file.ends_with(".say") { script(source) } else { source.into() };
    let (before, rest) = source.split_once('«').unwrap();
    let (marked, after) = rest.split_once('»').unwrap();
    let (slip, mended) = marked.split_once('→').unwrap();

    let faulty = report(file, &[before, slip, after].concat());
    let warnings: Vec<_> =
        faulty.findings().iter().filter(|found| found.severity != Severity::Note).collect();
    let [found] = warnings[..] else { panic!("{source}\n{}", shown(&faulty)) };
    let lead = before.rsplit('\n').next().unwrap();
    let (first, length) = match file.ends_with(".csv") {
        true => (lead.matches(',').count() + 1, 1),
        false => (lead.chars().count() + 1, slip.chars().count()),
    };
    let is_there = found.line as usize == before.matches('\n').count() + 1
        && (first..first + length).contains(&(found.column as usize));
    let advises = found.help.as_ref().is_some_and(|help| help.contains(advice));
    assert!(found.code == code && is_there && advises, "{source}\n{found}");

    let after = report(file, &[before, mended, after].concat());
    assert!(!after.has_faults(), "{source}\n{}", shown(&after));
}

#[track_caller]
fn is_clean(file: &str, source: &str) {
    let source = if file.ends_with(".say") { script(source) } else { source.into() };
    let report = report(file, &source);
    assert!(!report.has_faults(), "{source}\n{}", shown(&report));
}

/// A `.txt` script with a rule for each body.
fn txt(start: &str, bodies: &[&str]) -> String {
    let rule = |(body, n)| format!("rule R{n} {{\nconcept C{n} required\n{body}\n}}\n");
    format!("{start}\n{}", bodies.iter().zip(0..).map(rule).collect::<String>())
}

#[test]
fn stray_signs() {
    for (slip, mended) in [
        ("Ferry'", "Ferry"),
        ("'Ferry", "Ferry"),
        ("'Ferry'", "Ferry"),
        ("Ferry’", "Ferry"),
        ("Fer`ry", "Ferry"),
        ("FERRY'_LATE", "FERRY_LATE"),
        ("Oars'", "Oars"),
        ("Ferry:", "Ferry"),
        ("Ferry)", "Ferry"),
        ("[Ferry", "Ferry"),
        ("Ferry.", "Ferry"),
        ("smg.", "smg"),
        ("pier2.", "pier2"),
    ] {
        let (marked, advice) = (format!("\"«{slip}→{mended}»\""), format!("write \"{mended}\""));
        for test in [format!("concept {marked}"), format!("{marked} 1"), format!("boat {marked}")] {
            let source = format!("criterion Ferry {test} required\n");
            let concept = if test.starts_with("concept") { "" } else { "concept C required\n" };
            let source = format!("{source}rule R {{\n{concept}criteria Ferry }}");
            mends("a.txt", &source, "stray-character", &advice);
        }
    }
    mends("a.say", "A: concept «Waves'→Waves»", "stray-character", "\"Waves\"");
    mends("a.say", "A: concept C; criteria room=\"«boat shed'→boat shed»\"", "stray-character", "");
    let both = "A: concept C; criteria who=Colin / B: concept D; criteria who=«Colin'→Colin»";
    mends("a.say", both, "stray-character", "\"Colin\"");
    mends(
        "a.txt",
        "rule R { concept \"«FER'RY→FERRY»\" required }",
        "stray-character",
        "\"FERRY\"",
    );
}

#[test]
fn the_punctuation_of_real_names() {
    for name in [
        "R.P.G.",
        "С.Ш.А.",
        "Ph.D.",
        "p.m.",
        "Sgt.",
        "Prof.",
        "Bros.",
        "Reed_Jr.",
        "Hmm...",
        "O'Neil",
        "d’Arc",
        "Rockin'",
        "'69",
        "Thieves' Den",
        "Salt 'n' Vinegar",
        "Tam \\\"Lucky\\\" Reed",
        "12\\\" Blade",
        "axe(rusty)",
        "Boom!",
        "B+",
        "AC/DC",
    ] {
        is_clean("a.say", &format!("A: concept C; criteria item=\"{name}\""));
    }
    is_clean("a.say", "A: concept S.O.S. / B: concept Don'tMove");
    for concept in ["Don'tMove", "WE'RE_DONE", "MeetO'Neil"] {
        is_clean("a.txt", &format!("rule R {{ concept \"{concept}\" required }}"));
    }
}

#[test]
fn write_backs_that_lost_a_colon() {
    for (slip, mended, code) in [
        ("waved1:20", "waved:1:20", "malformed-write"),
        ("waved1:1", "waved:1:1", "malformed-write"),
        ("waved_1:20", "waved:1:20", "malformed-write"),
        ("waved1:0", "waved:1:0", "malformed-write"),
        ("waved.1:20", "waved:1:20", "malformed-write"),
        ("waved++1:20", "waved:++1:20", "malformed-write"),
        ("waved:120", "waved:1:20", "wrong-flag"),
        ("waved:20", "waved:1:20", "wrong-flag"),
        ("waved:20:1", "waved:1:20", "wrong-flag"),
        ("waved::20", "waved:1:20", "wrong-flag"),
        ("waved:1.20", "waved:1:20", "wrong-flag"),
        ("waved:l:20", "waved:1:20", "wrong-flag"),
    ] {
        let body = format!("waved \"!=1\" required\napplycontext \"«{slip}→{mended}»\"");
        mends("a.txt", &txt("", &[&body]), code, &format!("\"{mended}\""));
    }
    let world = "worldgate \"<1\"\nlit 1\napplycontext \"lit:1,«$gate1:5→$gate:1:5»\"";
    mends(
        "a.txt",
        &txt("", &[world, "applycontext \"$gate:1\""]),
        "malformed-write",
        "\"$gate:1:5\"",
    );
    let lasting = "waved \"<1\"\napplycontext \"«waved:130→waved:1:30»\"";
    mends("a.txt", &txt("", &[lasting]), "wrong-flag", "\"waved:1:30\"");
    let misspelt = "waved \"<1\" required\napplycontext \"«wavd:1:5→waved:1:5»\"";
    mends("a.txt", &txt("", &[misspelt]), "wrong-flag", "said again");
    let word = "mood sour\napplycontext \"«moodsour:5→mood:sour:5»\"";
    mends("a.txt", &txt("", &[word]), "malformed-write", "\"mood:sour:5\"");
    let comma = "a \"!=1\"\nb \">0\"\napplycontext \"«b:2a:1→b:2,a:1»\"";
    mends("a.txt", &txt("", &[comma]), "not-a-number", "comma");
    let say = "memory met default 0 / A: concept C; criteria met!=1; remember «met:=2→met:=1»";
    mends("a.say", say, "wrong-flag", "met:=1");

    is_clean("a.txt", &txt("", &["door \"!=1\"\napplycontext \"door:1,door2:1,door3:5:0\""]));
    is_clean("a.txt", &txt("", &["step \"!=1\"\napplycontext \"step:2\"", "step 2"]));
    is_clean("a.txt", &txt("", &["anger \"<1\"\napplycontext \"anger:10\""]));
    is_clean("a.txt", &txt("", &["step 1\napplycontext \"step:2\"", "step \"!=1\""]));
}

#[test]
fn listeners_are_asked_and_only_the_speaker_can_answer() {
    let more = "B: concept More; criteria who=ilse";
    for (slip, advice) in
        [("then any", "\"self\""), ("then all", "\"self\""), ("stimulus", "\"then self\"")]
    {
        let source =
            format!("A: concept C; criteria who=ilse; «{slip} More→then self More» / {more}");
        mends("a.say", &source, "wrong-respondent", advice);
    }
    let asks = "A: concept C; criteria who=ilse; then any More";
    is_clean("a.say", &format!("{asks} / {more} / D: concept More; criteria who=bram"));
    is_clean("a.say", &format!("{asks} / {more} / D: concept More; criteria near=1"));
    is_clean("a.say", &format!("{asks} / {more} from=ilse"));
    is_clean("a.say", &format!("A: concept C; then any More / {more}"));
    let beat = "beat {; line a \"So.\"; line b \"Well?\" by bram then any More; }";
    is_clean("a.say", &format!("A: concept C; criteria who=ilse; {beat} / {more}"));
}

#[test]
fn members_without_their_brackets() {
    for slip in [
        "Tide::ebb",
        "[Tide::ebb",
        "tide::EBB]",
        "[Tide:ebb]",
        "Tide.ebb",
        "[ebb]",
        "ebb",
        "Tide::eb",
    ] {
        let marked = format!("«{slip}→[Tide::ebb]»");
        let source = txt("enumeration Tide { ebb 1 flood 2 }", &[&format!("tide \"{marked}\"")]);
        mends("a.txt", &source, "member-as-word", "\"[Tide::ebb]\"");
        let source =
            format!("enumeration Tide {{ ebb 1 }} / A: concept C; criteria tide!={marked}");
        mends("a.say", &source, "member-as-word", "\"[Tide::ebb]\"");
    }
    let source = txt("enumeration Tide { ebb 1 }", &["sea «\">Tide::ebb\"→\">[Tide::ebb]\"»"]);
    mends("a.txt", &source, "not-a-number", "[Tide::ebb]");
    let source = "enumeration Tide { ebb 1 } / A: concept C; criteria sea>«Tide::ebb→[Tide::ebb]»";
    mends("a.say", source, "syntax", "[Tide::ebb]");
    is_clean(
        "a.say",
        "enumeration Tide { ebb 1 } / A: concept C; criteria song=ebb kind=Ship::tug",
    );
}

#[test]
fn words_where_other_rules_test_numbers() {
    let other = "B: concept D; criteria depth>9 afloat=1 crew=4";
    for (key, slip, mended) in [
        ("depth", "2-4", "2..4"),
        ("depth", "2–4", "2..4"),
        ("depth", "2to4", "2..4"),
        ("depth", "25%", "0.25"),
        ("depth", "3m", "3"),
        ("depth", "shallow", "3"),
        ("crew", "2/3", "2|3"),
        ("afloat", "no", "0"),
        ("randomnum", "1-50", "1..50"),
    ] {
        let source = format!("A: concept C; criteria {key}=«{slip}→{mended}» / {other}");
        mends("a.say", &source, "not-a-number", mended);
    }
    let source = txt("", &["depth \"«0-4→>=0,<=4»\"", "depth \">9\""]);
    mends("a.txt", &source, "not-a-number", "\">=0,<=4\"");
    let sheet = "Id,Text,Concept,Criteria\na,A,C,depth>9\nb,B,C,«depth=5+→depth>=5»";
    mends("a.csv", sheet, "not-a-number", "depth>=5");
    is_clean("a.say", "A: concept C; criteria gun=9mm stage=1-2 / B: concept D; criteria gun=357");
    is_clean("a.say", "A: concept C; criteria floor=1..3|roof");
    is_clean("a.say", &format!("A: concept C; criteria depth=unknown / {other}"));
}

#[test]
fn speakers_that_are_lists_or_placeholders() {
    let sheet =
        |cell: &str| format!("Id,Text,Concept,Speaker\na,A,C,Élo\nb,B,D,bram\nc,C,E,{cell}");
    for (slip, mended, advice) in [
        ("Everyone", "", "blank"),
        ("N/A", "", "blank"),
        ("???", "", "blank"),
        ("ilse/odo", "ilse|odo", "ilse|odo"),
        ("bram & Old Tom", "bram|Tom", "bram|\"Old Tom\""),
        ("Élo and bram", "Élo|bram", "Élo|bram"),
        ("bram (shouting)", "bram", "\"bram\""),
    ] {
        mends("a.csv", &sheet(&format!("«{slip}→{mended}»")), "not-a-name", advice);
    }
    mends("a.csv", &sheet("«élo→Élo»"), "misspelt", "write \"Élo\"");
    mends("a.say", "A: concept Ωρα / B: concept «ωρα→Ωρα»; criteria x=1", "misspelt", "\"Ωρα\"");
    mends("a.say", "A: concept «all→any»", "not-a-name", "\"any\"");
    mends(
        "a.say",
        "A: concept Hit / B: concept «Hit/Fall→Hit|Fall»; once; score 2",
        "not-a-name",
        "Hit|Fall",
    );
    mends("a.txt", &txt("", &["tool \"«axe|saw→axe»\""]), "not-a-name", "composite");
    is_clean("a.csv", &sheet("crew/cook\nd,D,F,crew/mate\ne,E,G,Old Tom\nf,F,H,anyone"));
    is_clean("a.say", "A: concept Todo; criteria who=\"Q&A\"");
    is_clean("a.say", "fact who one of All / A: concept C; criteria who=All");
}

#[test]
fn weights_that_make_no_line_rare() {
    let rule = |rest: &str| format!("A: concept C; line a \"Aye.\"; line b \"No.\"; {rest}");
    let egg = |weight, odds| rule(&format!("line «c \"Egg.\" weight {weight}→c \"Egg.\" {odds}»"));
    mends("a.say", &egg("0.05", "rare 5%"), "not-rare", "\"rare 5%\"");
    mends("a.say", &egg("0.001", "rare 1%"), "not-rare", "\"rare 1%\"");
    mends("a.say", &egg("0", "odds 0"), "not-rare", "\"odds 0\"");
    mends("a.say", &egg("0.2", "weight 0.2\npermit repeats"), "not-rare", "\"permit repeats\"");
    let group = "response G {\nspeak a\nspeak «b weight 0.1→b weight 0.1\npermitrepeats»\n}";
    mends("a.txt", &txt(group, &["response G"]), "not-rare", "\"permitrepeats\"");

    let findings = |rest| brief(&report("a.say", &script(&rule(rest))));
    assert_eq!(findings("line c \"C.\" weight 2"), "uneven-weights A");
    assert_eq!(findings("line c \"C.\" weight 20"), "uneven-weights A");
    assert_eq!(
        findings("line c \"C.\" weight 0.1; line d \"D.\" weight 0.2"),
        "not-rare A; not-rare A"
    );
    assert_eq!(findings("line c \"C.\" weight 0.1; sequential"), "not-rare A");
    assert_eq!(findings("line c \"C.\" weight 0.1; no repeat"), "");
    assert_eq!(findings("line c \"C.\" weight 0.1 odds 5"), "");
}

#[test]
fn speakers_who_are_misspelt_where_they_are_named() {
    let cast = "B: concept Reply / D: concept D; criteria who=bram|Élo|guard1|al";
    let beat = |line: &str| format!("A: concept C; beat {{; line a \"So.\"; {line}; }} / {cast}");
    for (id, slip, mended) in [
        ("x", "barm", "bram"),
        ("x", "élo", "Élo"),
        ("al_01", "la", "al"),
        ("bram_01", "brem", "bram"),
        ("x", "me", "self"),
        ("x", "subjet", "subject"),
    ] {
        let source = beat(&format!("line {id} \"Yes.\" by «{slip}→{mended}»"));
        mends("a.say", &source, "unknown-speaker", &format!("\"{mended}\""));
    }
    let twice = beat("line x \"X\" by cook; line y \"Y\" by cook; line z \"Z\" by «cok→cook»");
    mends("a.say", &twice, "unknown-speaker", "\"cook\"");
    let ruleless = beat("line odo_01 \"One.\" by odo; line x \"Two.\" by «oddo→odo»");
    mends("a.say", &ruleless, "unknown-speaker", "\"odo\"");
    for (statement, mended) in [
        ("then «brm→bram» Reply", "bram"),
        ("then «everyone→all» Reply", "all"),
        ("begin conversation Talk with «bramm→bram»", "bram"),
    ] {
        mends("a.say", &format!("A: concept C; {statement} / {cast}"), "unknown-speaker", mended);
    }
    let asks = "response G { speak a then «Barm→Bram» C1 a:0 0 }";
    mends("a.txt", &txt(asks, &["response G", "who Bram required"]), "unknown-speaker", "\"Bram\"");
    let listed =
        format!("fact who one of bram Élo guard1 al / {}", beat("line x \"X\" by «cook→al»"));
    mends("a.say", &listed, "unknown-speaker", "fact who");
    for line in [
        "x \"X\" by narrator",
        "x \"X\" by guard2",
        "x \"X\" by gram",
        "x \"X\" by brom",
        "brim_01 \"X\" by brim",
    ] {
        is_clean("a.say", &beat(&format!("line {line}")));
    }
}

#[test]
fn keys_where_a_value_belongs() {
    let code = "key-as-word";
    let copied = "memory before / B: concept D; remember before:={room} / A: concept C; criteria";
    let mended = format!("{copied} «room!=before→room!={{before}}»");
    mends("a.say", &mended, code, "room!={before}");
    let mended = format!("{copied} «before=room→before={{room}}»");
    mends("a.say", &mended, code, "before={room}");
    for (start, test) in [
        ("B: concept D; criteria theirFlag=red", "ourFlag=theirFlag"),
        ("B: concept D; criteria hull<5 limit>2", "hull=limit"),
        ("B: concept D; criteria held=oar wanted=oar", "held=wanted"),
        ("B: concept D; criteria captain=bram", "aim=$captain"),
        ("memory record default 0 / B: concept D; remember record+=1", "knots=record"),
        ("B: concept D", "subject!=from"),
    ] {
        let mended = test.replace('$', "").replace('=', "={") + "}";
        let source = format!("{start} / A: concept C; criteria «{test}→{mended}»");
        mends("a.say", &source, code, &mended);
    }
    let uncopied =
        "memory lastRoom / A: concept C; criteria room=hold; remember lastRoom:=«room→{room}»";
    mends("a.say", uncopied, code, "{room}");
    is_clean("a.say", "A: concept C; criteria found=rope rope<2 topic=weather weather=fog");
    is_clean("a.say", "memory coins / A: concept coins; criteria found=coins; remember coins+=1");
}

#[test]
fn a_definition_that_was_ignored_is_not_called_unknown() {
    for (definition, mended, advice) in [
        ("criterion Calm sea 0 - no wind", "criterion Calm sea 0 // no wind", "after //"),
        ("criterion Calm { Calm1 } ; unfinished, alas", "criterion Calm { Calm1 }", "after //"),
        ("criterion Calm sea 0 requird", "criterion Calm sea 0 required", "\"required\""),
        ("criterion Calm sea", "criterion Calm sea 0", ""),
        ("critreion Calm sea 0", "criterion Calm sea 0", "\"criterion\""),
        ("respnse Calm { speak a }", "response Calm { speak a }", "\"response\""),
    ] {
        let uses = if mended.starts_with("response") { "response Calm" } else { "criteria Calm" };
        let source = |line| txt(&format!("criterion Calm1 sea 1\n{line}"), &[uses]);
        let said = shown(&report("a.txt", &source(definition)));
        let is_named = said.contains("\"Calm\" is defined at a.txt:2, but was ignored");
        assert!(is_named && said.contains(advice) && !said.contains("mean \"Calm1\""), "{said}");
        is_clean("a.txt", &source(mended));
    }
    mends("a.txt", &txt("", &["«sea 0 - calm→sea 0 // calm»"]), "several-matchers", "after //");
    mends(
        "a.txt",
        &txt("response G «- old→// old»\n{ speak a }", &["response G"]),
        "unknown-keyword",
        "put //",
    );
    let say = "criterion Calm sea=0 «- no wind→//no wind» / A: concept C; criteria Calm";
    mends("a.say", say, "syntax", "put //");
    let listed = txt("criterion Calm sea 0", &["criteria Calm «#old→//old»", ""]);
    mends("a.txt", &listed, "unknown-criterion", "put // before it");
}

#[test]
fn memory_and_facts_for_each_that_miss_their_mark() {
    let thanks = |key: &str, test: &str| {
        format!(
            "memory {key} default 0 / A: concept C; remember trust for from+=1 / B: concept C; criteria {test}>=1"
        )
    };
    mends("a.say", &thanks("trust", "«trust→trust for from»"), "not-for-each", "say whom");
    mends(
        "a.say",
        &thanks("trust", "«trust of bo→trust for self of bo»"),
        "not-for-each",
        "say whom",
    );
    let squads = "memory n default 0 / A: concept C; criteria squad=1; remember «n for squad→n for {squad}»+=1 / B: concept C; criteria n for {squad}=1";
    mends("a.say", squads, "key-as-word", "{squad}");
    let coins = |fill| format!("rule A {{ concept C criteria n>1 line a \"{{n}} {{0}}\" {fill} }}");
    assert_eq!(
        [coins(""), coins("fill"), coins("n={n}")].map(|it| brief(&report("a.say", &it))),
        ["not-filled", "", ""]
    );
    let cast = "A: concept C; criteria who=marge / B: concept C; criteria «mrage→marge» is here";
    mends("a.say", cast, "unknown-speaker", "\"marge\"");
    let shared = report(
        "a.say",
        &script(
            "memory from.trust default 0 / A: concept C; criteria from.trust<3; remember from.trust+=1",
        ),
    );
    assert!(
        brief(&shared) == "not-for-each" && shown(&shared).contains("\"trust for from\""),
        "{}",
        shown(&shared)
    );
}

#[test]
fn a_rare_line_needs_others_to_be_heard_in_its_place() {
    for (rest, found) in [
        ("line b \"B.\"", ""),
        ("line b \"B.\"; sequential", "not-rare A"),
        ("line b \"B.\"; no repeat", "not-rare A"),
        ("line b \"B.\" rare", "not-rare A"),
    ] {
        assert_eq!(
            brief(&report("a.say", &script(&format!("A: concept C; LINE rare; {rest}")))),
            found
        );
    }
}

#[test]
fn derived_facts_are_checked_as_the_facts_that_they_come_from() {
    let found = |criteria: &str| {
        let declared =
            "fact health number 0..1 / fact kind one of guard / criterion Guard kind=guard";
        brief(&report(
            "a.say",
            &script(&format!("{declared} / A: concept C; criteria {criteria} here(Guard)>0")),
        ))
    };
    assert_eq!(found("health of from<0.5 health>0.7 subject is here"), "");
    assert_eq!(found("helth of from<0.5"), "outside-schema A");
    assert_eq!(found("here(kind=gaurd)>0"), "outside-schema A");
    assert_eq!(found("health of from<0.2 health of from>0.7"), "never-matches A");
}
