//! `build`, `info`, `new` and `completions`.

use crate::support::{Folder, SCRIPT};

#[test]
fn a_database_answers_as_its_source_does() {
    let folder = Folder::new();
    let built = folder.run("build main.say -o a.saydb --name barks --format json").json();
    assert_eq!(built[0]["bytes"], folder.read("a.saydb").len());
    for database in ["main.say", "a.saydb"] {
        let answer = folder.run(&format!("query {database} concept=Hit health=0.1")).ok();
        assert_eq!(answer, "NearlyDown (score 2): down_01 \"No more.\"\n");
    }
    let info = &folder.run("info a.saydb --format json").json()[0];
    assert_eq!((&info["name"], &info["counts"]["rules"]), (&"barks".into(), &3.into()));
    assert_eq!(info["costliest"][0]["rules"], 3);
}

#[test]
fn a_depfile_lists_every_file_that_was_read() {
    let folder = Folder::new();
    folder.write("all.say", "include \"more #1.say\"").write("more #1.say", SCRIPT);
    folder.run("build all.say -o a.saydb --depfile a.d").ok();
    let rule = String::from_utf8(folder.read("a.d")).unwrap().replace("\\ ", "_");
    let names: Vec<_> = rule.split(' ').filter_map(|path| path.rsplit('/').next()).collect();
    assert_eq!(names, ["a.saydb:", "all.say", "more_\\#1.say\n"]);
}

#[test]
fn stripping_leaves_out_places_or_text() {
    let folder = Folder::new();
    folder.run("build main.say -o a.saydb --strip").ok();
    let verdict = folder.run("explain a.saydb concept=Hit --rule ouch --format json").json();
    assert!(verdict[0]["location"].is_null() && verdict[0]["verdict"] == "won");
    folder.run("build main.say -o a.saydb --strip-text").ok();
    assert_eq!(folder.run("query a.saydb concept=Hit").ok(), "Ouch (score 1): ouch_01\n");
}

#[test]
fn a_failed_build_leaves_the_old_output() {
    let folder = Folder::new();
    folder
        .write("a.saydb", "old")
        .write("bad.say", SCRIPT.replace("criteria Hurt", "criteria Hrut"));
    folder.run("build bad.say -o a.saydb").fails(1, "bad.say:14:14: error: no criterion");
    folder.write("odd.say", SCRIPT.replace("who=bea", "id=123456789"));
    folder.run("build odd.say -o a.saydb --deny-warnings").fails(1, "0 errors and 1 warning");
    assert_eq!(folder.read("a.saydb"), b"old");
    folder.run("build odd.say -o a.saydb").fails(0, "[large-integer]");
    assert_ne!(folder.read("a.saydb"), b"old");
}

#[test]
fn a_source_is_never_the_output() {
    let folder = Folder::new();
    folder.write("top.say", "include \"main.say\"");
    folder.run("build top.say -o ./main.say").fails(2, "cannot be the output");
    folder.run("play top.say --record main.say --file top.say").fails(2, "cannot be the output");
    assert_eq!(folder.read("main.say"), SCRIPT.as_bytes());
}

#[test]
fn a_mod_uses_the_names_of_its_base() {
    let folder = Folder::new();
    folder.write("mod/gore.say", "rule Gore { concept Hit criteria Hurt by=saw line g \"Argh\" }");
    folder.run("build mod/gore.say -o gore.saydb").fails(1, "unknown-criterion");
    folder.run("build mod/gore.say -o gore.saydb --base main.say").ok();
    for region in ["gore.saydb", "mod/gore.say"] {
        let ties =
            folder.run(&format!("query main.say {region} concept=Hit health=0 by=saw --ties"));
        assert_eq!(ties.ok(), "3\tgore\n");
    }
    folder.write("mod/top.say", "include \"main.say\"");
    folder.run("build mod/top.say -o top.saydb").fails(1, "include");
    folder.run("build mod/top.say -o top.saydb --include-dir .").ok();
}

#[test]
fn a_bad_database_says_what_is_wrong() {
    let folder = Folder::new();
    folder.run("build main.say -o a.saydb").ok();
    let mut bytes = folder.read("a.saydb");
    folder.write("short.saydb", &bytes[..100]).run("info short.saydb").fails(1, "truncated");
    bytes[200] ^= 1;
    folder.write("renamed", bytes).run("info renamed").fails(1, "renamed: the file is damaged");
    folder.write("text.saydb", SCRIPT).run("info text.saydb").fails(1, "not a sayso database");
    folder.run("info absent.saydb").fails(1, "absent.saydb: cannot read it");
}

#[test]
fn a_new_project_passes_the_commands_in_its_readme() {
    let folder = Folder::new();
    folder.run("new game").ok();
    let readme = String::from_utf8(folder.read("game/README.md")).unwrap();
    let commands: Vec<_> = readme.split('`').filter_map(|it| it.strip_prefix("sayso ")).collect();
    assert_eq!(commands.len(), 6);
    for command in commands.iter().filter(|command| !command.contains("--watch")) {
        let run = crate::support::Run::of(folder.command(command).current_dir(folder.path("game")));
        assert!(run.status == 0 && !run.err.contains("warning"), "{command}: {}", run.err);
    }
    folder.write("game/main.say", "mine").run("new game").fails(1, "nothing was written");
    assert_eq!(folder.read("game/main.say"), b"mine");
}

#[test]
fn completions_know_the_commands() {
    assert!(Folder::new().run("completions bash").ok().contains("--deny-warnings"));
}
