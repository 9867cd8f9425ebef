//! `sayso export header`.

use crate::support::Folder;

#[test]
fn it_lists_each_kind_of_name_and_replaces_only_its_own_file() {
    let folder = Folder::new();
    for _ in 0..2 {
        assert!(folder.run("export header main.say -o n.hpp").ok().contains("8 names"));
    }
    let header = String::from_utf8(folder.read("n.hpp")).unwrap();
    for constant in
        ["KeyName world_alarm{\"world.alarm\", 11}", "WordName bea{", "ConceptName Hit{"]
    {
        assert!(header.contains(constant), "{constant} in {header}");
    }
    assert!(!header.contains("WordName Hit"));
    folder.write("own.hpp", "int x;").run("export header main.say -o own.hpp").fails(1, "not be");
    folder.run("export header main.say --namespace a::class").fails(2, "cannot be a C++ namespace");
}

/// `.ci/csharp` compiles such a file, of awkward names.
#[test]
fn it_writes_csharp_and_replaces_that_after_git_has_changed_its_line_ends() {
    let folder = Folder::new();
    let export = "export header main.say --namespace Game.Talk -o Names.cs";
    folder.run(export).ok();
    let names = String::from_utf8(folder.read("Names.cs")).unwrap();
    assert!(names.contains("namespace Game.Talk\n"), "{names}");
    assert!(names.contains("Sayso.KeyName world_alarm = new(\"world.alarm\");"), "{names}");
    folder.write("Names.cs", names.replace('\n', "\r\n")).run(export).ok();
    assert_eq!(folder.read("Names.cs"), names.as_bytes());
    folder.write("Own.cs", "class A {}").run("export header main.say -o Own.cs").fails(1, "not be");
    folder.run("export header main.say --as csharp --namespace a::b").fails(2, "a C# namespace");
}

#[cfg(unix)]
#[test]
fn any_name_compiles_and_a_wrong_one_does_not() {
    let folder = Folder::new();
    let script = r#"fact mood one of calm sayso
        rule R { concept class|EOF|std
            criteria a.b=1 a_b=1 linux=1 k="2nd"|"café1"|"??/"|"say \"x\" \\"|"*/"|"__x"|"日本"
            line r "Hi." }"#;
    folder.write("odd.say", script).run("export header odd.say --namespace g::t -o odd.hpp").ok();
    folder.run("export header main.say -o main.hpp").ok();
    let compiles = |standard: &str, code: &str| {
        let includes = "#include <cstdio>\n#include \"odd.hpp\"\n#include \"main.hpp\"\n";
        folder.write("use.cpp", format!("{includes}{code}\n"));
        let mut compiler = std::process::Command::new("c++");
        compiler.args([standard, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]);
        compiler.arg(folder.path("use.cpp")).output().unwrap().status.success()
    };
    assert!(compiles("-std=gnu++11", "const char *text = g::t::keys::linux_;"));
    let checks = r#"using namespace g::t::words;
        constexpr bool is(std::string_view name, std::string_view text) { return name == text; }
        static_assert(is(caf_u00e9_1, "café1") && is(say_x, "say \"x\" \\") && is(_2nd, "2nd"));
        static_assert(is(g::t::concepts::class_, "class") && is(g::t::concepts::eof, "EOF"));
        static_assert(is(calm, "calm") && std::string_view(keys::health) == "health");"#;
    assert!(compiles("-std=c++20", checks));
    for wrong in
        ["auto k = keys::helth;", "sayso::KeyName k = words::bea;", "auto k = g::t::keys::a_b;"]
    {
        assert!(!compiles("-std=c++20", wrong), "{wrong}");
    }
}
