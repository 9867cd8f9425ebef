//! Call sheets, the string table and the followup graph.

use sayso_compiler::check::Assets;
use sayso_compiler::export::*;
use sayso_compiler::{Options, Project, read_text};

const SCRIPT: &str = r#"
    criterion Hurt health<0.3
    rule Cry { concept OnHit criteria who=mira Hurt map=mill
        line cry_1 "Help!" sound="vo/cry_1.wav" then tam Comfort
        line cry_2 "=1+1, \"they\" say" sound="vo/cry_2.wav" then any Gone }
    rule Soothe { concept Comfort criteria who=tam|odo line soothe "-Hush." }
    rule Shrug { concept Comfort line shrug "<b>Hm</b> \\ & `#1`" line nod "" animation=nod }
    rule Deal { concept Trade criteria who=odo beat { line deal_1 "Ten." 
        line deal_2 "Five." by mira } }
    response Spare { line spare "Later." }"#;

fn read(file_name: &str, source: &str) -> Project {
    let project = read_text(file_name, source, &Options::default());
    assert!(!project.has_errors(), "{:#?}", project.diagnostics());
    project
}

fn sheets(set: impl FnOnce(&mut CallSheetOptions)) -> Result<Vec<Table>, ExportError> {
    let mut options = CallSheetOptions::default();
    set(&mut options);
    call_sheets(&read("a.say", SCRIPT), &options)
}

fn column(tables: &[Table], column: usize) -> Vec<&str> {
    tables.iter().flat_map(Table::rows).map(|row| &*row[column]).collect()
}

#[test]
fn each_actor_gets_their_lines_with_the_situation_and_what_they_answer() {
    let expected = "\u{feff}Actor,Id,Text,Situation,Answers,Rule,Audio
mira,cry_1,Help!,\"OnHit, when Hurt, map=mill\",,Cry,vo/cry_1.wav
mira,cry_2,\"'=1+1, \"\"they\"\" say\",\"OnHit, when Hurt, map=mill\",,Cry,vo/cry_2.wav
mira,deal_2,Five.,Trade,odo: Ten.,Deal,
odo,soothe,'-Hush.,Comfort,,Soothe,
odo,deal_1,Ten.,Trade,,Deal,
tam,soothe,'-Hush.,Comfort,mira: Help!,Soothe,
tam,shrug,<b>Hm</b> \\ & `#1`,Comfort,mira: Help!,Shrug,
";
    assert_eq!(to_csv(&sheets(|_| {}).unwrap()), expected.replace('\n', "\r\n"));
}

#[test]
fn a_sheet_can_be_one_actors_lines_with_no_audio_yet() {
    let unrecorded = |assets: Option<Assets>| {
        let tables =
            sheets(|o| (o.actor, o.unrecorded, o.assets) = (Some("MIRA".into()), true, assets));
        column(&tables.unwrap(), 1).join(" ")
    };
    assert_eq!(unrecorded(None), "deal_2");
    assert_eq!(unrecorded(Some(Assets::from_paths(["vo/cry_1.wav", "new/deal_2.ogg"]))), "cry_2");
    let error = sheets(|options| options.actor = Some("mria".into())).unwrap_err();
    assert_eq!(error.to_string(), "no actor is called \"mria\"; did you mean \"mira\"?");
}

#[test]
fn in_txt_a_trailing_comment_is_the_text_and_a_recording_is_listed_once() {
    let source = "response G {\nscene a.vcd // Hello.\nprint \" \"\n}\nresponse H { scene A.vcd\nresponse G }
        rule R {\nconcept c required\nplayerclass scout required\nresponse G H }";
    let tables = call_sheets(&read("a.txt", source), &CallSheetOptions::default()).unwrap();
    assert_eq!((tables[0].name(), column(&tables, 2)), ("scout", vec!["Hello."]));
}

#[test]
fn the_string_table_has_each_text_once() {
    let table = [string_table(&read("a.say", SCRIPT)).unwrap()];
    assert_eq!(
        column(&table, 0),
        ["cry_1", "cry_2", "soothe", "shrug", "deal_1", "deal_2", "spare"]
    );
    assert_eq!(column(&table, 3)[2], "odo, tam");
}

#[test]
fn an_actors_name_is_never_a_path() {
    let names = ["../up", "..\\\\up", "CON", "a:b"].map(|name| format!("\"{name}\"")).join("|");
    let project =
        read("a.say", &format!("rule R {{ concept C criteria who={names} line a \"A\" }}"));
    let tables = call_sheets(&project, &CallSheetOptions::default()).unwrap();
    assert_eq!(Table::safe_names(&tables), ["___up", "___up 2", "a_b", "CON_"]);
}

#[cfg(feature = "workbooks")]
#[test]
fn a_workbook_has_a_sheet_for_each_actor_and_no_formulas() {
    use calamine::{Reader, Xlsx};
    let tables = sheets(|_| {}).unwrap();
    let mut workbook = Xlsx::new(std::io::Cursor::new(to_xlsx(&tables).unwrap())).unwrap();
    assert_eq!(workbook.sheet_names(), ["mira", "odo", "tam"]);
    assert_eq!(workbook.worksheet_range("mira").unwrap()[(2, 2)], "=1+1, \"they\" say");
    assert!(workbook.worksheet_formula("mira").unwrap().is_empty());
}

#[test]
fn the_graph_follows_followups_and_keeps_text_as_text() {
    let project = read("a.say", SCRIPT);
    let dot = followup_graph(&project, Some("cry")).unwrap().to_dot();
    let expected = r#"  n0 [shape=box label="Cry (mira)\n“Help!”\n“=1+1, \"they\" say”"]
  n1 [shape=oval label="Comfort"]
  n2 [shape=box label="Soothe\n“-Hush.”"]
  n3 [shape=box label="Shrug\n“<b>Hm</b> \\ &amp; `#1`”"]
  n4 [shape=oval style=dashed label="Gone\n(no rule)"]
  n1 -> n2
  n1 -> n3
  n0 -> n1 [label="tam"]
  n0 -> n4 [label="any"]
}
"#;
    assert!(dot.ends_with(expected), "{dot}");
    assert_eq!(followup_graph(&project, None).unwrap().to_dot(), dot);
    let mermaid = followup_graph(&project, Some("Comfort")).unwrap().to_mermaid();
    assert!(
        mermaid.contains("n2[\"Shrug<br>“#60;b#62;Hm#60;#47;b#62; #92; #38; #96;#35;1#96;”\"]"),
        "{mermaid}"
    );
    assert!(followup_graph(&project, Some("Nothing")).is_err());
}

#[test]
fn mermaid_finds_no_markup_of_its_own_in_a_line() {
    for (text, label) in [
        ("That direction TB", "That direction#32;TB"),
        ("redirection\u{a0} LR", "redirection#160; LR"),
        ("direction\u{feff}BT", "direction#65279;BT"),
        ("fab:fa-user", "fab#58;#8288;fa#45;user"),
        ("$$x$", "#36;#8288;#36;x#36;"),
        ("a\\\\nb", "a#92;#8288;nb"),
        ("ﬂ°lt¶ß", "ﬂ#8288;°lt¶#8288;ß"),
        ("No directions, ﬂoor 2.", "No directions, ﬂoor 2."),
    ] {
        let source = format!("rule R {{ concept A line a \"{text}\" then any B }}");
        let mermaid = followup_graph(&read("a.say", &source), None).unwrap().to_mermaid();
        assert!(mermaid.contains(&format!("n0[\"R<br>“{label}”\"]")), "{mermaid}");
    }
}

#[test]
fn an_actors_sheet_ends_with_the_shared_lines_that_they_can_be_given() {
    let source = r#"rule Any { concept A line any "Hm." }
        rule NotBo { concept B criteria who!=bo line not_bo "Bo!" }
        rule Own { concept C criteria who=bo line own "Me." }
        rule Other { concept C criteria who=al line other "Him." }"#;
    let mut options = CallSheetOptions::default();
    options.actor = Some("Bo".into());
    let tables = call_sheets(&read("a.say", source), &options).unwrap();
    assert_eq!(
        (tables.len(), column(&tables, 0), column(&tables, 1)),
        (1, vec!["bo", "anyone"], vec!["own", "any"])
    );
}

#[test]
fn many_rules_may_share_a_large_group_in_a_graph() {
    let graph = |followup: &str| {
        let lines = (0..2500).map(|n| format!("line l{n} \"Text\" {followup}\n"));
        let rules =
            (0..2500).map(|n| format!("rule R{n} {{ concept C criteria k={n} response G }}\n"));
        let (lines, rules) = (String::from_iter(lines), String::from_iter(rules));
        followup_graph(&read("a.say", &format!("response G {{\n{lines}}}\n{rules}")), None).unwrap()
    };
    assert_eq!(graph("").node_count(), 0);
    let dot = graph("then any Reply").to_dot();
    assert_eq!([dot.matches("and 2497 more").count(), dot.matches("->").count()], [2500; 2]);
}

#[cfg(feature = "workbooks")]
#[test]
fn a_text_that_no_cell_can_hold_is_named() {
    let workbook = |length| {
        let script = format!("rule R {{ concept C line saga \"{}\" }}", "é".repeat(length));
        to_xlsx(&[string_table(&read("a.say", &script)).unwrap()])
    };
    assert!(workbook(32_767).is_ok());
    let refusal = workbook(32_768).unwrap_err().to_string();
    assert!(refusal.contains("the Text of the line \"saga\" has 32768 characters"), "{refusal}");
}

#[test]
fn a_line_with_a_condition_goes_only_to_those_who_may_say_it() {
    let script = r#"rule Hi { concept Hi criteria who=mira|tam trust for from>1 bo is not here
        line hi "Hi."
        line wet "Wet." if who=tam and rain=1 }"#;
    let tables = call_sheets(&read("a.say", script), &CallSheetOptions::default()).unwrap();
    assert_eq!(
        (column(&tables, 0), column(&tables, 1)),
        (vec!["mira", "tam", "tam"], vec!["hi", "hi", "wet"])
    );
    assert_eq!(
        column(&tables, 3)[2],
        "Hi, when trust for from>1, bo is not here, who=tam and rain=1"
    );
    assert_eq!(
        vocabulary(&read("a.say", script)).keys,
        ["concept", "from", "rain", "trust", "who"]
    );
}
