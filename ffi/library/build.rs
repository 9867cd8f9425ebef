//! Names the shared library after `SAYSO_ABI_MAJOR`, so that programs record neither the path that
//! they linked it from, nor a name that an incompatible library could have.

use std::env::var;

const HEADER: &str = "../../include/sayso.h";

fn main() {
    println!("cargo::rerun-if-changed={HEADER}");
    let header = std::fs::read_to_string(HEADER).expect(HEADER);
    let major = header.lines().find_map(|line| line.strip_prefix("#define SAYSO_ABI_MAJOR "));
    let major = major.expect("the header defines SAYSO_ABI_MAJOR");

    let target = |part: &str| var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    if target("VENDOR") == "apple" {
        let name = format!("libsayso.{major}.dylib");
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/{name}");
        add_alias("libsayso.dylib", &name);
    } else if target("OS") == "android" {
        // Its packages hold only names that end in `.so`.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libsayso.so");
    } else if target("FAMILY") == "unix" {
        let name = format!("libsayso.so.{major}");
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,{name}");
        add_alias("libsayso.so", &name);
    }
}

/// Cargo gives the file no version. This lets a program load it from cargo's own folder.
#[cfg(unix)]
fn add_alias(name: &str, alias: &str) {
    let out = std::path::PathBuf::from(var("OUT_DIR").unwrap_or_default());
    if let Some(build) = out.ancestors().find(|folder| folder.ends_with("build")) {
        let _ = std::os::unix::fs::symlink(name, build.with_file_name(alias));
    }
}

#[cfg(not(unix))]
fn add_alias(_: &str, _: &str) {}
