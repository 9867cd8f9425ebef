//! Databases that use one rule name or line id.

use crate::stage::{Stage, build, config};
use sayso::{Database, Request};

fn region(name: &str) -> Database {
    let script = format!(
        "rule Sentry {{; concept Hail; criteria zone={name};
            beat {{; line hail \"Welcome to the {name}.\"; line {name}_2 \"\"; }}; }};
        rule Own{name} {{; concept Nod; line nod \"Mm.\"; }}"
    );
    build(&format!("{name}.say"), &script)
}

fn stage() -> Stage {
    let mut stage = Stage::new(region("docks"), config(|_| ()));
    stage.runtime.mount(region("keep")).unwrap();
    stage
}

#[test]
fn mounting_names_each_clash_but_not_a_line_that_is_the_same_in_both() {
    let notices = stage().diary.take();
    assert_eq!(notices.len(), 2, "{notices:?}");
    assert!(notices[0].starts_with("\"keep\" and \"docks\" both have a rule \"Sentry\""));
    assert!(
        notices[1].starts_with("\"keep\" and \"docks\" give the id \"hail\" to different lines")
    );
}

#[test]
fn a_clash_is_found_wherever_it_lies_among_many() {
    let rule = |name: &str| format!("rule {name} {{; concept Go; line {name} \"\"; }};");
    let many = build("many.say", &(0..40).map(|n| rule(&format!("r{n}"))).collect::<String>());
    let mut stage = Stage::new(many, config(|_| ()));
    for shared in (0..40).map(|n| format!("r{n}")) {
        let few = build("few.say", &["x", &shared, "y"].map(rule).concat());
        let mount = stage.runtime.mount(few).unwrap();
        let notices = stage.diary.take();
        assert!(notices.len() == 1 && notices[0].contains(&format!("\"{shared}\"")), "{notices:?}");
        stage.runtime.unmount(mount).unwrap();
    }
}

#[test]
fn a_rule_that_replaces_another_may_keep_its_name_and_its_lines_ids() {
    let mut stage = Stage::new(region("docks"), config(|_| ()));
    let patch = "replace rule Sentry {; concept Hail; line hail \"Move along.\"; }";
    stage.runtime.mount(build("patch.say", patch)).unwrap();
    assert_eq!(stage.diary.take(), [""; 0]);
}

#[test]
fn a_client_gets_the_servers_line_by_its_database() {
    let (mut server, client) = (stage(), stage());
    server.try_raise("a Hail zone=docks").unwrap();
    let line = server.runtime.poll().unwrap().line().unwrap();
    let found = client.runtime.find_line_in(line.database().name(), line.id()).unwrap();
    assert_eq!(found.text(), "Welcome to the docks.");
    assert!(client.runtime.find_line_in("cellar", line.id()).is_none());
}

#[test]
fn a_preview_a_save_and_a_reload_all_keep_to_the_database_that_was_chosen() {
    let mut stage = stage();
    let (speaker, concept, facts) = stage.parse("a Hail zone=docks");
    let request = Request::new(speaker, concept).with(&facts);
    let choice = stage.runtime.preview(&request).unwrap().unwrap();
    stage.runtime.speak(&request, &choice).unwrap();
    let (save, docks) = (stage.runtime.save().unwrap(), stage.runtime.mounts().next().unwrap().0);
    stage.runtime.load(&save).unwrap();
    stage.runtime.reload(docks, region("docks")).unwrap();
    assert_eq!(stage.runtime.poll().unwrap().text(), "Welcome to the docks.");
    stage.wait(5.0);
    assert_eq!(stage.heard(), "a:docks_2@2");
}
