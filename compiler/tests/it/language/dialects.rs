//! Reading Mapbase's and Source 2's scripts.

use super::{best, check, line, marks, rule_names, shown, sound};
use sayso_compiler::check::CheckOptions;
use sayso_compiler::model::{FieldValue, Model};
use sayso_compiler::{Dialect, MemoryFiles, Options, Project, compile_text, read_file, read_text};
use std::path::PathBuf;
use std::sync::Arc;

fn options(dialect: Option<Dialect>) -> Options {
    let mut options = Options::default();
    options.dialect = dialect;
    options
}

/// `;` stands for a line end.
fn read_in(dialect: Option<Dialect>, source: &str) -> Project {
    let start = "criterion C concept c required; rule Base { criteria C };";
    read_text("a.txt", &[start, source].concat().replace(';', "\n"), &options(dialect))
}

fn mapbase(source: &str) -> Project {
    read_in(Some(Dialect::Mapbase), source)
}

fn source2(source: &str) -> Project {
    read_in(Some(Dialect::Source2), source)
}

#[track_caller]
fn clean(project: Project) -> Model {
    assert_eq!(shown(project.diagnostics()), "");
    sound(project)
}

#[test]
fn the_last_definition_of_a_criterion_wins_wherever_it_is_used() {
    let model = clean(mapbase(
        "criterion A a 1 required; criterion B b 1; criterion Both { A B } required;
        rule R { criteria C A }; rule S { criteria C Both };
        criterion Later l 1; criterion A x 1 weight 3; criterion Both { A Later }",
    ));
    assert_eq!(best(&model, "concept=c a=1 b=1"), "1 Base R S");
    assert_eq!(best(&model, "concept=c x=1 l=1"), "5 S");
}

#[test]
fn a_redefined_concept_and_a_pattern_for_one_both_count() {
    let model = clean(mapbase("rule R { concept tlk_* required }; criterion C concept d required"));
    let answers = ["concept=c", "concept=d", "concept=TLK_x"].map(|facts| best(&model, facts));
    assert_eq!(answers, ["0", "1 Base", "1 R"]);
}

#[test]
fn a_member_that_closes_a_cycle_is_skipped() {
    let project = mapbase(
        "criterion X x 1; criterion A { X }; criterion B { A }; criterion A { B X A };
        rule R { criteria C B }",
    );
    assert_eq!(marks(project.diagnostics()), "cycle `A`; cycle `A`");
    assert_eq!(best(&sound(project), "concept=c x=1"), "2 R");
}

#[test]
fn only_a_lines_value_has_escaped_quotes() {
    let model = clean(mapbase(
        r#"response G { print "Say \"{a}\" \n" weight 2 soundlevel "x\"; vscript "F( \"A\" )" } };
        response H speak h }; rule R { criteria C; response G H }"#,
    ));
    let print = line(&model, r#"Say "{a}" \n"#);
    assert_eq!((&print.text, print.options.duration), (&print.name, Some(1_200_000)));
    assert_eq!(print.payload[1].value, FieldValue::Text("x\\".into()));
    let script = line(&model, "F( \"A\" )");
    assert_eq!((&*script.payload[0].name, script.options.duration), ("vscript", Some(0)));
}

#[test]
fn mapbases_mistakes_are_warnings() {
    #[rustfmt::skip]
    let cases = [
        ("criterion A k ???", "pattern `???`", "matches nothing"),
        (r#"criterion A k "@/(?=a)b""#, r#"pattern `"@/(?=a)b"`"#, "lookahead"),
        (r#"criterion A k "@/(a)\1""#, r#"pattern `"@/(a)\1"`"#, "backreference"),
        (r#"criterion A k "@/.*a.{14}""#, r#"pattern `"@/.*a.{14}"`"#, "64 KB"),
        ("criterion A k &0x4", "not-a-number `&0x4`", "read as 0"),
        ("criterion A k >1,&4", "ignored-clause `>1,&4`", "bounds are ignored"),
        ("rule R { criteria C; forceweight 3 }", "no-effect `forceweight`", "Mapbase has no"),
        ("response G { speak a then !caller Reply }", "no-effect `!caller`", "nobody"),
    ];
    check(&cases, false, mapbase);
}

#[test]
fn scripts_that_look_like_a_dialect_get_one_message_unless_one_is_named() {
    for (source, dialect) in [
        ("criterion A k a*; criterion B k &4; criterion D k b?", "mapbase"),
        ("response G { vscript a }", "mapbase"),
        (r#"response G { print "a \"b\"" }"#, "mapbase"),
        ("conceptpriority c 1; criterion A k a*", "source2"),
        ("response G { speak a thensimple 1 speak b }", "source2"),
        ("response G {; criteria C; speak a; }", "source2"),
    ] {
        let advice = |dialect| {
            let found = read_in(dialect, source).diagnostics().to_vec();
            Vec::from_iter(
                found.into_iter().filter(|it| it.code == "dialect").flat_map(|it| it.help),
            )
        };
        let found = advice(None);
        assert!(
            found.len() == 1 && found[0].starts_with(&format!("try --dialect {dialect}")),
            "{source}"
        );
        assert_eq!(advice(Some(Dialect::Valve)), [""; 0]);
    }
}

#[test]
fn a_mod_takes_its_bases_dialect_and_tests() {
    let base = r#"criterion W map d2_* required; criterion X map "@/d\d.*" required;
        criterion B flags ~4 required; rule Base { concept c required }"#;
    let mut options = options(Some(Dialect::Mapbase));
    options.base = compile_text("base.txt", &base.replace(';', "\n"), &options).database();
    options.dialect = None;
    let model =
        clean(read_text("mod.txt", "rule R { concept m? required criteria W X B }", &options));
    assert_eq!(best(&model, "concept=m1 map=d2_coast flags=3"), "4 R");
    assert_eq!(best(&model, "concept=m1 map=d2_coast flags=4"), "0");
}

#[test]
fn check_knows_the_worlds_memory_by_its_bare_key() {
    let findings = |dialect| {
        let project = read_in(
            Some(dialect),
            r#"response G { speak g }; rule R { criteria C; saidbell !=1 required; response G;
            applycontext "saidbell:1"; applycontexttoworld }"#,
        );
        let report = sayso_compiler::check::check(
            &project,
            &options(Some(dialect)),
            &CheckOptions::default(),
        );
        report.findings().iter().map(ToString::to_string).collect::<String>()
    };
    assert_eq!(findings(Dialect::Mapbase), "");
    assert!(findings(Dialect::Valve).contains("saidbell"));
}

fn level(files: &[(&str, &str)], search_paths: &[&str]) -> Project {
    let mut memory = MemoryFiles::default();
    let entry = "game/scripts/talker/response_rules.txt";
    memory.insert(entry, "criterion C concept c required\nrule Base { criteria C }");
    files.iter().for_each(|(path, text)| memory.insert(path, text));
    let mut options = options(Some(Dialect::Mapbase));
    options.files = Some(Arc::new(memory));
    options.map = Some("dock".into());
    options.search_paths = search_paths.iter().map(PathBuf::from).collect();
    read_file(entry, &options)
}

#[test]
fn a_level_adds_its_files_to_the_same_set() {
    let talker =
        ("game/maps/dock_talker.txt", "#include \"more/a.txt\"\ncriterion C concept d required");
    let included = [
        ("game/maps/more/a.txt", "#include \"more/b.txt\""),
        ("game/maps/more/b.txt", "rule B { criteria C }"),
    ];
    let model = clean(level(&[talker, included[0], included[1]], &[]));
    assert_eq!(best(&model, "concept=d"), "1 Base B");

    let manifest = r#"Dock { soundscripts "maps/x.txt" "talker" "maps/%mapname%_own.txt" [$WIN32]
        talker scripts/talker/extra.txt NoErrors 1 talker "maps/absent.txt" }"#;
    let files = [
        talker,
        ("mod/maps/dock_manifest.txt", manifest),
        ("mod/maps/Dock_own.txt", "rule Own { criteria C }"),
        ("game/scripts/talker/extra.txt", "#include \"talker/more.txt\""),
        ("mod/scripts/talker/more.txt", "rule More { criteria C }"),
    ];
    assert_eq!(rule_names(&clean(level(&files, &["mod", "game"]))), ["Base", "Own", "More"]);
    assert!(shown(level(&[], &[]).diagnostics()).contains("no file \"maps/dock_talker.txt\""));
}

#[test]
fn a_response_with_criteria_is_a_rule_and_so_is_each_inside_it() {
    let model = clean(source2(
        "criterion Hurt hurt 1 required; criterion Near near 1 required; response Plain { speak p };
        response Shout {; speak a; response Plain;
            response {; criteria Hurt; speak b; response Close; {; criteria Near; speak c; } };
            criteria C Near; }",
    ));
    assert_eq!(rule_names(&model), ["Base", "Shout", "Shout+Hurt", "Close"]);
    let lines = |rule: usize| model.groups[model.rules[rule].groups[0]].lines.len();
    assert_eq!([1, 2, 3].map(lines), [2, 1, 1]);
    assert_eq!(best(&model, "concept=c near=1"), "2 Shout");
    assert_eq!(best(&model, "concept=c near=1 hurt=1"), "4 Close");
    assert_eq!(best(&model, "concept=c hurt=1"), "1 Base");
}

#[test]
fn source_2s_mistakes_are_warnings() {
    #[rustfmt::skip]
    let cases = [
        ("response G { speak a thensimple 1; }", "missing-argument `thensimple`", ""),
        ("response G { speak a thensimple; speak b }", "missing-argument `thensimple`", ""),
        ("response G {; matchonce; speak a }", "no-effect `matchonce`", "no criteria"),
        ("response G {; criteria C Nope; speak a }", "unknown-criterion `Nope`", "\"G\" is dropped"),
        ("conceptpriority c high", "not-a-number `high`", ""),
        ("conceptpriority c 1; conceptpriority c 2", "repeated-name `c`", ""),
    ];
    check(&cases, false, source2);
    assert!(shown(source2(&"response G {".repeat(10_000)).diagnostics()).contains("nested"));
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn the_corpus_is_told_apart_and_alyx_builds_whole() {
    let corpus = PathBuf::from(std::env::var_os("SAYSO_CORPUS").expect("SAYSO_CORPUS is set"));
    let read = |game: &str, dialect| {
        read_file(corpus.join(game).join("scripts/talker/response_rules.txt"), &options(dialect))
    };
    for game in ["hl2", "tf2", "csgo", "l4d2", "mapbase", "alyx"] {
        let advice =
            read(game, None).diagnostics().iter().filter(|it| it.code == "dialect").count();
        assert_eq!(advice, usize::from(matches!(game, "mapbase" | "alyx")), "{game}");
    }
    let alyx = read("alyx", Some(Dialect::Source2));
    let mut codes = Vec::from_iter(alyx.diagnostics().iter().map(|it| it.code));
    codes.dedup();
    assert_eq!(codes, ["missing-matcher", "no-concept"]);
    let model = sound(alyx);
    let links = model.rules.iter().filter(|rule| rule.is_link).count();
    // As many as the files have rules and responses with criteria, and uses of `thensimple`.
    assert_eq!((model.rules.len() - links, links), (946, 948));
}
