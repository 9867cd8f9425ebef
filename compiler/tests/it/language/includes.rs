//! Finding included files, and keeping out of other folders.

use super::{best, marks, rule_names, shown, sound};
use sayso_compiler::{Disk, MemoryFiles, Options, Project, read_file, read_text};
use std::fs;
use std::sync::Arc;
use tempfile::TempDir;

const SECRET: &str = "rule Secret { concept c required }";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("sayso é ").tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn reading(files: MemoryFiles) -> Options {
    let mut options = Options::default();
    options.files = Some(Arc::new(files));
    options
}

/// Reads the first of `files` from disk, and checks that the same files in memory give the same.
#[track_caller]
fn project(files: &[(&str, &str)]) -> Project {
    let root = folder(files);
    let (entry, mut memory) = (root.path().join(files[0].0), MemoryFiles::default());
    files.iter().for_each(|(path, text)| memory.insert(root.path().join(path), text));
    let on_disk = read_file(&entry, &Options::default());
    drop(root);
    let in_memory = read_file(&entry, &reading(memory));
    assert_eq!(in_memory.diagnostics(), on_disk.diagnostics());
    assert_eq!(in_memory.files(), on_disk.files());
    let built = |project: &Project| project.compile(&Options::default());
    assert_eq!(built(&in_memory).bytes(), built(&on_disk).bytes());
    on_disk
}

#[test]
fn unsaved_buffers_lie_over_the_disk_and_stay_in_the_sandbox() {
    let rule = |name| format!("rule {name} {{ concept c silence }}");
    let root =
        folder(&[("mod/main.say", ""), ("mod/a.say", &rule("A")), ("mod/b.say", &rule("B"))]);
    let (path, mut buffers) = (|name| root.path().join(name), MemoryFiles::over(Arc::new(Disk)));
    let entry = "include a.say\ninclude b.say\ninclude NEW/C.say\ninclude \"../secret.txt\"";
    buffers.insert(path("mod/main.say"), entry);
    buffers.insert(path("mod/../mod/b.say"), rule("Edited"));
    buffers.insert(path("mod/new/c.say"), rule("Unsaved"));
    buffers.insert(path("secret.txt"), SECRET);
    let project = read_file(path("mod/main.say"), &reading(buffers.clone()));
    assert_eq!(rule_names(&project.model), ["A", "Edited", "Unsaved"]);
    assert_eq!(marks(project.diagnostics()), "forbidden-include `\"../secret.txt\"`");
    let listed = sayso_compiler::FileSystem::walk(&buffers, &path("mod")).unwrap();
    assert_eq!(listed, ["a.say", "b.say", "main.say", "new/c.say"].map(std::path::Path::new));

    buffers.remove(path("mod/b.say"));
    let project = read_file(path("mod/main.say"), &reading(buffers));
    assert_eq!(rule_names(&project.model), ["A", "B", "Unsaved"]);
}

#[test]
fn each_language_uses_the_names_of_the_other() {
    let model = sound(project(&[
        (
            "main.say",
            "rule New { criteria OnHit Near  response Old }\ninclude \"sub\\old.txt\"\ninclude late.say",
        ),
        (
            "sub/old.txt",
            "criterion OnHit concept hit required\ncriterion Near d <5\nresponse Old\nrule Old { criteria OnHit Hurt response Late }\n#include ../main.say",
        ),
        ("late.say", "criterion Hurt health<1 or bleeding=1\nresponse Late {}"),
    ]));
    let answers = ["concept=hit d=1", "concept=hit d=9 bleeding=1", "concept=hit d=9"]
        .map(|facts| best(&model, facts));
    assert_eq!(answers, ["2 New", "2 Old", "0"]);
}

#[test]
fn txt_looks_in_the_scripts_folder_and_then_beside_itself_in_any_case() {
    let rule = |name| format!("rule {name} {{ concept c required }}");
    let entry = "#include \"TALKER\\A.txt\" #include talker/a.txt #include b.txt #include other/c.txt #include talker/main.txt";
    let project = project(&[
        ("Scripts/Talker/main.txt", entry),
        ("Scripts/Talker/a.txt", &rule("A")),
        ("Scripts/Talker/B.TXT", &rule("B")),
        ("Scripts/other/c.txt", &rule("C")),
        ("Scripts/Talker/other/c.txt", &rule("Hidden")),
    ]);
    assert_eq!(shown(project.diagnostics()), "");
    assert_eq!(rule_names(&project.model), ["A", "B", "C"]);
    let stored: Vec<_> = project.model.files.iter().map(|file| &file.stored_path).collect();
    assert_eq!(stored, ["main.txt", "a.txt", "B.TXT", "../other/c.txt"]);
}

#[test]
fn a_missing_file_is_named_and_watched() {
    let say = project(&[("main.say", "include \"brks.say\""), ("barks.say", "")]);
    assert!(say.has_errors() && shown(say.diagnostics()).contains("did you mean \"barks.say\"?"));
    assert!(say.files()[1].ends_with("brks.say"));
    let txt = project(&[("main.txt", &format!("#include gone.txt {SECRET}"))]);
    assert_eq!(
        (marks(txt.diagnostics()).as_str(), txt.has_errors()),
        ("missing-include `gone.txt`", false)
    );
}

#[test]
fn one_mod_cannot_read_another() {
    for (entry, include) in [
        ("mods/x/main.txt", "#include y/secret.txt"),
        ("mods/x/main.txt", "#include ../y/secret.txt"),
        ("mods/talker/main.txt", "#include y/secret.txt"),
        ("mods/scripts/talker/main.txt", "#include ../y/secret.txt"),
        ("mods/x/main.say", "include \"../y/secret.txt\""),
        ("mods/x/main.say", "include \"ROOT/mods/y/secret.txt\""),
        ("mods/Y/main.say", "include \"../y/sub/../../y2/secret.txt\""),
    ] {
        let folder =
            folder(&[(entry, ""), ("mods/y/secret.txt", SECRET), ("mods/y2/secret.txt", SECRET)]);
        let entry = folder.path().join(entry);
        fs::write(&entry, include.replace("ROOT", folder.path().to_str().unwrap())).unwrap();
        let project = read_file(&entry, &Options::default());
        assert_eq!(project.model.files.len(), 1, "{include}");
        assert!(project.diagnostics()[0].code.ends_with("-include"), "{include}");
    }
}

#[test]
fn text_reads_only_the_include_folders() {
    let folder = folder(&[("lib/secret.txt", SECRET)]);
    let mut options = Options::default();
    let absolute = format!("include \"{}\"", folder.path().join("lib/secret.txt").display());
    for source in [absolute.as_str(), "include Cargo.toml"] {
        assert_eq!(read_text("x.say", source, &options).diagnostics()[0].code, "forbidden-include");
    }
    options.include_dirs.push(folder.path().join("lib"));
    assert_eq!(rule_names(&sound(read_text("x.say", "include secret.txt", &options))), ["Secret"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_inside_and_only_files_are_read() {
    use std::os::unix::{fs::symlink, net::UnixListener};
    let entry =
        "include out.txt\ninclude up/secret.txt\ninclude in.txt\ninclude sub\ninclude socket.say";
    let folder = folder(&[
        ("mod/main.say", entry),
        ("mod/sub/own.txt", "rule Own { concept c required }"),
        ("secret.txt", SECRET),
    ]);
    let at = |path| folder.path().join("mod").join(path);
    for (link, target) in [("out.txt", "../secret.txt"), ("up", ".."), ("in.txt", "sub/own.txt")] {
        symlink(target, at(link)).unwrap();
    }
    let _socket = UnixListener::bind(at("socket.say")).unwrap();
    let project = read_file(at("main.say"), &Options::default());
    assert_eq!(
        marks(project.diagnostics()),
        "forbidden-include `out.txt`; forbidden-include `up/secret.txt`; unreadable-file `sub`; unreadable-file `socket.say`"
    );
    assert_eq!(rule_names(&project.model), ["Own"]);
}

#[test]
fn the_same_sources_give_the_same_bytes_in_any_folder() {
    let files =
        [("main.say", "include sub/a.say"), ("sub/a.say", "rule R { concept C line a \"A\" }")];
    let [first, second] = [(); 2].map(|()| project(&files).compile(&Options::default()));
    assert_eq!(first.bytes().unwrap(), second.bytes().unwrap());
    assert_eq!(first.database().unwrap().name(), "main");
}

#[test]
fn notepads_extra_ending_does_not_change_the_language() {
    assert_eq!(
        shown(project(&[("a.say.txt", "rule R { concept C line a \"A\" }")]).diagnostics()),
        ""
    );
}

#[test]
fn includes_nest_only_so_deep() {
    use sayso_compiler::limits::MAX_INCLUDE_DEPTH;
    let chain = |depth: usize| {
        let text = |n| {
            if n == depth {
                "rule R { concept C silence }".into()
            } else {
                format!("include {}.say", n + 1)
            }
        };
        let files: Vec<_> = (0..=depth).map(|n| (format!("{n}.say"), text(n))).collect();
        let files: Vec<_> =
            files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        marks(project(&files).diagnostics())
    };
    assert_eq!([MAX_INCLUDE_DEPTH, MAX_INCLUDE_DEPTH + 1].map(chain), ["", "limit `33.say`"]);
}

#[test]
fn a_file_that_is_too_large_or_is_not_there_is_refused() {
    let folder = folder(&[]);
    let (large, gone) = (folder.path().join("large.say"), folder.path().join("gone.say"));
    fs::File::create(&large).unwrap().set_len(1 << 31).unwrap();
    let codes = [large, gone].map(|path| marks(read_file(path, &Options::default()).diagnostics()));
    assert_eq!(codes, ["limit ``", "unreadable-file ``"]);
}
