//! Add-ons: files that search paths lay over a game's.

use super::{rule_names, shown, sound};
use sayso_compiler::check::{CheckOptions, Report, check};
use sayso_compiler::{MemoryFiles, Options, compile_file, read_file};
use std::path::PathBuf;
use std::sync::Arc;

const ENTRY: &str = "scripts/talker/response_rules.txt";
const GAME: [(&str, &str); 4] = [
    (
        "game/scripts/talker/response_rules.txt",
        "criterion OnGreet concept Greet required\n#include \"talker/ada.txt\"\n#include \"extra/bo.txt\"",
    ),
    (
        "game/scripts/talker/ada.txt",
        "criterion IsAda who Ada required\nresponse Hi { print \"Hi.\" }\nrule Ada { criteria OnGreet IsAda response Hi }
        rule Broken { criteria OnGreet IsNobody response Hi }",
    ),
    ("game/scripts/extra/bo.txt", "#include \"cy.txt\"\nrule Bo { criteria OnGreet response Hi }"),
    ("game/scripts/extra/cy.txt", "rule Cy { criteria OnGreet IsAda\n x 1 required\n response Hi }"),
];

fn options(files: &[(&str, &str)], search_paths: &[&str]) -> Options {
    let (mut memory, mut options) = (MemoryFiles::default(), Options::default());
    GAME.iter().chain(files).for_each(|(path, text)| memory.insert(path, text));
    options.files = Some(Arc::new(memory));
    options.search_paths = search_paths.iter().map(PathBuf::from).collect();
    options
}

fn checked(entry: &str, options: &Options) -> Report {
    check(&read_file(entry, options), options, &CheckOptions::default())
}

fn codes(report: &Report) -> Vec<&str> {
    report.findings().iter().map(|it| it.code).collect()
}

#[test]
fn any_files_laid_over_a_game_build_what_copying_them_would() {
    for chosen in 0..1 << GAME.len() {
        let changed = GAME.iter().enumerate().filter(|(at, _)| chosen >> at & 1 == 1);
        let changed = Vec::from_iter(changed.map(|(at, (path, text))| {
            (&path[5..], format!("{text}\nresponse R{at} {{ print x }} rule R{at} {{ criteria OnGreet response R{at} }}"))
        }));
        let build = |entry: &str, folder: &str, search_paths: &[&str]| {
            let paths = Vec::from_iter(changed.iter().map(|it| format!("{folder}/{}", it.0)));
            let mut files =
                Vec::from_iter(paths.iter().zip(&changed).map(|it| (&**it.0, &*it.1.1)));
            files.extend([("mod/readme", ""), ("game/addons/mod/readme", "")]);
            compile_file(entry, &options(&files, search_paths)).bytes().unwrap().to_vec()
        };
        let copied = build(GAME[0].0, "game", &[]);
        for entry in [ENTRY, GAME[0].0, "mod/scripts/talker/response_rules.txt"] {
            assert!(build(entry, "mod", &["mod", "game"]) == copied, "{chosen} {entry}");
        }
        assert!(build(GAME[0].0, "mod", &["mod"]) == copied, "{chosen}");
        assert!(
            build(ENTRY, "game/addons/mod", &["game/addons/mod", "game"]) == copied,
            "{chosen}"
        );
    }
}

#[test]
fn the_first_folder_wins_in_any_letter_case() {
    let rule = |name| format!("rule {name} {{ criteria OnGreet response Hi }}");
    let entry = format!("{}\n{}", GAME[0].1, rule("Entry"));
    let (first, second) = (rule("First"), rule("Second"));
    let files = [
        ("a/SCRIPTS/Extra/CY.TXT", &*first),
        ("b/scripts/extra/cy.txt", &second),
        ("b/Scripts/Talker/Response_Rules.txt", &entry),
    ];
    let project = read_file(ENTRY, &options(&[files[0], files[2]], &["a", "b", "game"]));
    assert!(project.files().contains(&"a/Scripts/talker/ada.txt".into()), "it is watched for");
    assert_eq!(rule_names(&sound(project)), ["Ada", "First", "Bo", "Entry"]);
    let model = sound(read_file(ENTRY, &options(&files[..2], &["b", "a", "game"])));
    assert_eq!(rule_names(&model), ["Ada", "Second", "Bo"]);
}

#[test]
fn search_paths_open_no_other_folder() {
    let files =
        [("mod/scripts/extra/cy.txt", "#include \"../../../secret.txt\""), ("secret.txt", "")];
    assert_eq!(codes(&checked(ENTRY, &options(&files, &["mod", "game"]))), ["forbidden-include"]);
    let missing = shown(checked(ENTRY, &options(&[], &["mood", "game"])).findings());
    assert!(missing.contains("the search path \"mood\" is not a folder"), "{missing}");
}

#[test]
fn checking_an_addon_shows_only_what_it_brings() {
    let with = |text: &str| {
        let new = ("mod/scripts/talker/new.txt", "rule New { criteria OnGreet response Hi }");
        options(
            &[("mod/scripts/talker/ada.txt", text), new][..1 + usize::from(text.ends_with(' '))],
            &["mod", "game"],
        )
    };
    let same = checked(ENTRY, &with(GAME[1].1));
    assert_eq!((codes(&same), same.inherited()), (vec![], 1));
    let mut whole = CheckOptions::default();
    whole.whole_game = true;
    let options = with(GAME[1].1);
    assert_eq!(codes(&check(&read_file(ENTRY, &options), &options, &whole)), ["unknown-criterion"]);

    // Its slip shows in a file of the game's.
    let renamed = checked(ENTRY, &with(&GAME[1].1.replace("IsAda", "Ada")));
    assert_eq!(codes(&renamed), ["unknown-criterion"]);
    assert_eq!(renamed.findings()[0].file, "game/scripts/extra/cy.txt");
    assert_eq!(codes(&checked(ENTRY, &with(&format!("{} ", GAME[1].1)))), ["unincluded-file"]);

    let own = [("mod/main.say", "include scripts/talker/response_rules.txt")];
    let own = checked("mod/main.say", &self::options(&own, &["mod", "game"]));
    assert_eq!((codes(&own), own.inherited()), (vec![], 1));
}

#[test]
fn an_addon_without_its_game_says_what_it_needs() {
    let rules = |rule: fn(u32) -> String| String::from_iter((0..30).map(rule));
    let txt = rules(|n| format!("rule R{n} {{ criteria OnLook IsAda response Hm }}\n"));
    let say = rules(|n| format!("rule R{n} {{ concept Look criteria Near IsAda response Hm }}\n"));
    for (path, text, summary) in [("a.txt", txt, "no-rules"), ("a.say", say, "needs-game")] {
        let report = checked(path, &options(&[(path, &text)], &[]));
        let mut found = codes(&report);
        found.retain(|&code| code != summary);
        assert_eq!(found, ["unknown-criterion", "unknown-criterion", "unknown-group"]);
        let text = shown(report.findings());
        for said in ["all 30 rules here need", "IsAda, Hm", "--search-path", "29 other places"] {
            assert!(text.contains(said), "{text}");
        }
    }
}

#[test]
fn a_copy_that_replaces_nothing_gets_a_warning() {
    let copy = [("mod/scripts/talker/ada.txt", GAME[1].1)];
    let warns = |entry: &str, options: &Options| {
        read_file(entry, options).diagnostics().iter().any(|it| it.code == "unreplaced-file")
    };
    assert!(warns(ENTRY, &options(&copy, &["mod/scripts", "game"])));
    let mut options = options(&[copy[0], ("mod/scripts/talker/all.txt", GAME[0].1)], &[]);
    options.include_dirs = vec!["mod/scripts".into()];
    assert!(warns(GAME[0].0, &options));
    // Here it does replace the game's, whose other files are read from the include folder.
    options.include_dirs = vec!["game/scripts".into()];
    assert!(!warns("mod/scripts/talker/all.txt", &options));
    options.include_dirs.clear();
    options.base = compile_file(GAME[0].0, &options).database();
    assert!(warns(copy[0].0, &options));
}
