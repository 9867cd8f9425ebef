//! Templates, lists, and sheets' rows that are stamped out.

use super::{best, check, line, read, rule_names, shown, sound};
use sayso_compiler::check::{self, CheckOptions};
use sayso_compiler::model::{Role, Symbol};
use sayso_compiler::{MemoryFiles, Options, Project, ids, read_file};
use std::sync::Arc;

const SENTRY: &str = r#"
template Sentry needs who, name, voice=plain, calm=1..3 {
    rule $who_Spots {
        concept Spot
        criteria who=$who Alert mood=$calm
        line $who_spot_01 "$name here, for $$5!" sound="$voice/spot.wav" then $who Relax
        cooldown 10
    }
}
criterion Alert alert=1
rule Relax { concept Relax line relax "Phew." }
"#;

fn guards(members: &str) -> String {
    format!("use Sentry for Guards with name=\"A guard\"\n{SENTRY}list Guards {{\n{members}\n}}")
}

fn with_files(files: &[(&str, &str)]) -> (Project, Options) {
    let (mut memory, mut options) = (MemoryFiles::default(), Options::default());
    files.iter().for_each(|(path, text)| memory.insert(path, text));
    options.files = Some(Arc::new(memory));
    (options.draft, options.strip) = (true, true);
    (read_file(files[0].0, &options), options)
}

#[track_caller]
fn built(files: &[(&str, &str)]) -> Vec<u8> {
    let (project, options) = with_files(files);
    assert_eq!(shown(project.diagnostics()), "");
    project.compile(&options).bytes().unwrap().to_vec()
}

#[test]
fn a_template_builds_what_pasted_rules_build() {
    let mut pasted = SENTRY[SENTRY.find("criterion").unwrap()..].to_owned();
    for (who, name, voice, calm) in
        [("gus", r#"\"Big\" Gus"#, "gruff", "1..3"), ("hal", "A guard", "plain", "sad|dull")]
    {
        pasted += &format!(
            "rule {who}_Spots {{ concept Spot criteria who={who} Alert mood={calm}
             line {who}_spot_01 \"{name} here, for $5!\" sound=\"{voice}/spot.wav\" then {who} Relax
             cooldown 10 }}\n"
        );
    }
    let stamped = guards(r#"gus with name="\"Big\" Gus", voice=gruff  hal with calm=sad|dull"#);
    assert!(built(&[("a.say", &stamped)]) == built(&[("a.say", &pasted)]));
}

#[test]
fn a_list_can_be_reordered_and_extended() {
    for members in ["gus hal", "ivo, hal, gus"] {
        let model = sound(read("a.say", &guards(members)));
        assert_eq!(best(&model, "concept=Spot who=hal alert=1 mood=2"), "4 hal_Spots");
        assert_eq!(line(&model, "gus_spot_01").text, "A guard here, for $5!");
    }
}

#[test]
fn templates_use_templates_and_need_no_indent() {
    let source = "template Take needs item, who {\nrule $who_$item { concept Take criteria who=$who item=$item silence }\n}
        template Thief needs who, loot { use Take for $loot with who=$who }
        list Gems { ruby } use Thief for gus|hal with loot=Gems use Thief with who=ivo, loot=cup|key";
    let model = sound(read("a.say", source));
    assert_eq!(rule_names(&model), ["gus_ruby", "hal_ruby", "ivo_cup", "ivo_key"]);
}

#[test]
fn an_override_counts_where_its_template_is_used() {
    let mute =
        "template Mute needs who { replace rule $who_Hi { concept Hi line $who_mute \"\" } }";
    let own = "replace rule gus_Hi { concept Hi line own \"Hi.\" }";
    let used = "use Mute with who=gus";
    for (source, kept) in [([used, own, mute], "own"), ([mute, own, used], "gus_mute")] {
        let model = sound(read("a.say", &source.join("\n")));
        assert_eq!(model.groups[model.rules[0].groups[0]].lines[0].name, kept);
    }
}

#[test]
fn the_new_keywords_are_still_plain_words() {
    let source = "fact verb one of look use list template\nfact noun one of {\nuse\nlist\n}
        rule use { concept use criteria list=template silence }";
    assert_eq!(sound(read("a.say", source)).schema[0].words().len(), 4);
}

#[test]
fn each_mistake_is_reported_once_and_names_the_use() {
    let source = |body: &str| {
        let (used, list) = ("use T for L", "list L { a b c d e f }");
        format!("{used}\n{list}\ncriterion Is_a x=1\ntemplate T needs who {{\n  {body}\n}}")
    };
    let cases = [
        (
            "rule $who_R { concept C criteria Is_$who silence }",
            "unknown-criterion `Is_$who`",
            "\"Is_b\" (for b, where \"T\" is used at a.say:1; also for c, d, e and 1 more)",
        ),
        ("rule $who_R { concept C silence cooldwn 3 }", "unknown-keyword `cooldwn`", "cooldown"),
        ("rule R { concept C silence }", "repeated-name `R`", "put a parameter in it"),
        ("rule $who_R { concept C line x \"\" }", "repeated-name `x`", "put a parameter in it"),
        ("rule $whoHi { concept C silence }", "unbound-parameter `$whoHi`", "$who_Hi"),
        ("rule $who_R { concept C silence cooldown $who }", "syntax `$who`", "found \"a\""),
        ("use T with who=$who", "cycle `T`", "leads back"),
        ("include \"b.say\"", "unknown-keyword `include`", "cannot hold"),
    ];
    check(&cases, true, |body| read("a.say", &source(body)));
    let cases = [
        ("use Sentri for L", "unknown-template `Sentri`", "did you mean \"Sentry\""),
        ("use Sentry for Gaurds list Guards { a }", "unknown-list `Gaurds`", "\"Guards\""),
        ("use Sentry for a|b", "unbound-parameter `Sentry`", "also for b"),
        ("use Sentry for a|b with nmae=x", "unknown-parameter `nmae`", "\"name\""),
        ("use Sentry for a|b with who=x", "conflict `who`", "first parameter"),
        ("use Sentry for a|A with name=x", "repeated-name `A`", "listed twice"),
        ("use Sentry Guards", "syntax `Guards`", "\"for\" or \"with\""),
        ("list L { a name=x }", "syntax `name`", "with name="),
        ("template U { rule R { concpet C } }", "unknown-keyword `concpet`", "\"concept\""),
        ("tempalte U { }", "unknown-keyword `tempalte`", "\"template\""),
        (
            "template U {\n  rule R { concept C silence }\nuse U with",
            "unclosed-brace `{`; syntax ``",
            "",
        ),
    ];
    check(&cases, true, |more| read("a.say", &format!("{more}\n{SENTRY}")));
    let misspelt = [("gus with vioce=x hal with vioce=y", "unused-value `vioce`", "\"voice\"")];
    check(&misspelt, false, |members| read("a.say", &guards(members)));
}

#[test]
fn check_reports_a_finding_once_for_all_stamps() {
    let source = guards("a b c d e").replace("Alert mood", "x=1 x=2 Alert mood");
    let report =
        check::check(&read("a.say", &source), &Options::default(), &CheckOptions::default());
    let dead = Vec::from_iter(report.findings().iter().filter(|it| it.code == "never-matches"));
    assert_eq!(dead.len(), 1, "{}", shown(report.findings()));
    assert!(dead[0].message.ends_with("at a.say:1; also for b, c, d and 1 more)"), "{}", dead[0]);
}

#[test]
fn expansion_is_bounded() {
    let chain = |depth, step: &str| {
        let link = |n| format!("template T{n} needs a, b {{ use T{} {step} }}\n", n + 1);
        String::from_iter((0..depth).map(link))
            + &format!("template T{depth} needs a, b {{ }} use T0 with a=x, b=x")
    };
    for source in [
        chain(15, "for a|b|c|d|e|f|g|h with b=x"),
        chain(15, "with a=x, b=$b|$b|$b|$b|$b|$b"),
        chain(15, "with a=x, b=$b$b$b$b$b$b"),
        chain(17, "with a=x, b=x"),
    ] {
        let project = read("a.say", &source);
        assert_eq!(Vec::from_iter(project.diagnostics().iter().map(|it| it.code)), ["limit"]);
    }
}

const HEADER: &str = "Id,Text,Concept,Speaker,Criteria,Options,Sound,Direction\n";
const CAST: &str = "list Guards { gus with name=\"Big \\\"G\\\"\", post=\"east gate\"\n hal with name=Hal, post=wall }
    criterion Alert alert=1\ninclude a.csv";

#[test]
fn a_stamped_row_builds_what_pasted_rows_build() {
    let stamped = "$who_1,$name here!,Spot,,Alert at=$post,for Guards odds 50,$who/1.wav,As $name
$who_2,Halt.,Spot,$who,at=$post Alert,for Guards,,\n$who_3,Hm.,Idle,,,for ivo|jo,,";
    let pasted = r#"gus_1,"Big ""G"" here!",Spot,gus,"Alert at=""east gate""",odds 50,gus/1.wav,"As Big ""G"""
hal_1,Hal here!,Spot,hal,Alert at=wall,odds 50,hal/1.wav,As Hal
gus_2,Halt.,Spot,gus,"Alert at=""east gate""",,,
hal_2,Halt.,Spot,hal,Alert at=wall,,,
ivo_3,Hm.,Idle,ivo,,,,
jo_3,Hm.,Idle,jo,,,,"#;
    let [stamped, pasted] = [stamped, pasted].map(|rows| format!("{HEADER}{rows}"));
    assert!(
        built(&[("m.say", CAST), ("a.csv", &stamped)])
            == built(&[("m.say", CAST), ("a.csv", &pasted)])
    );
    let model = with_files(&[("m.say", CAST), ("a.csv", &stamped)]).0.model;
    assert_eq!(line(&model, "hal_1").production().note.as_deref(), Some("As Hal"));
}

#[test]
fn a_stamped_rows_mistakes_are_reported_once() {
    for (row, said) in [
        (
            "$who_1,$nmae,Spot,,,for Guards,,",
            "no parameter called \"nmae\" (for gus; also for hal)",
        ),
        ("one,$name $post,Spot,,,\"for Guards, once\",,", "put a parameter in it"),
        ("$who_1,Hi,Spot,,,for Gaurds,,", "did you mean \"Guards\""),
        ("$who_1,$name $post,Spot,,Alret,for Guards,,", "did you mean \"Alert\""),
    ] {
        let (project, _) = with_files(&[("m.say", CAST), ("a.csv", &format!("{HEADER}{row}"))]);
        let text = shown(project.diagnostics());
        assert!(project.diagnostics().len() == 1 && text.contains(said), "{text}");
    }
}

#[test]
fn ids_are_written_into_templates_and_stamped_rows() {
    let script =
        "template T needs who { rule Spot_$who { concept Spot criteria who=$who line \"Hey!\" } }
        use T for gus|hal include a.csv";
    let sheet = format!("{HEADER},Hm.,Idle,,,for gus|hal,,");
    let rewrite = |script: &str, sheet: &str| {
        let (project, options) = with_files(&[("m.say", script), ("a.csv", sheet)]);
        assert_eq!(shown(project.diagnostics()), "");
        let files = ids::write_ids(&project, &options).unwrap().into_iter();
        Vec::from_iter(files.map(|file| String::from_utf8(file.bytes).unwrap()))
    };
    let written = rewrite(script, &sheet);
    assert!(written[0].contains("line $who_spot_") && written[1].contains("\n$who_idle_"));
    assert!(rewrite(&written[0], &written[1]).is_empty());
    // The same words again must get another id.
    let again = rewrite(&written[0].replace("\"Hey!\"", "\"Hey!\" line \"Hey!\""), &written[1]);
    assert!(rewrite(&again[0], &written[1]).is_empty());
}

#[test]
fn the_cross_reference_has_what_is_written_and_what_is_made() {
    let sheet = format!("{HEADER}$who_1,$name,Spot,$who,at=$post Alert,for Guards,,");
    let script =
        format!("{SENTRY}{CAST}\nuse Sentry for Guards").replacen("criterion Alert", "//", 1);
    let model = sound(with_files(&[("m.say", &script), ("a.csv", &sheet)]).0);
    let spelled = |file: usize, role| {
        let xref = &model.files[file].xref;
        let of_role = xref.occurrences.iter().filter(|it| it.role == role);
        Vec::from_iter(of_role.map(|it| xref.spelling(&it.bytes))).join(" ")
    };
    assert_eq!(spelled(0, Role::Reads(Symbol::Criterion)), "Alert");
    assert_eq!(spelled(1, Role::Reads(Symbol::Criterion)), "Alert");
    assert_eq!(spelled(0, Role::Reads(Symbol::Speaker)), "gus hal");
    assert_eq!(spelled(0, Role::Reads(Symbol::Template)), "Sentry");
    assert_eq!(spelled(1, Role::Reads(Symbol::List)), "Guards");
    assert_eq!(spelled(1, Role::Reads(Symbol::Parameter)), "who name who post");
    let xref = &model.files[0].xref;
    let made = xref.stamped.iter().filter(|it| it.role == Role::Defines(Symbol::Rule));
    assert_eq!(
        Vec::from_iter(made.map(|it| (xref.spelling(&it.bytes), xref.name(it)))),
        [("$who_Spots", "gus_Spots"), ("$who_Spots", "hal_Spots")]
    );
}
