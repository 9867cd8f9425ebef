//! Finds and reads source files.

use crate::{Diagnostic, Options, Project, Severity};
use std::path::Path;

pub fn read_file(path: &Path, options: &Options) -> Project {
    read_text(&path.to_string_lossy(), "", options)
}

pub fn read_text(file_name: &str, _: &str, _: &Options) -> Project {
    let diagnostics = vec![Diagnostic::in_file(
        file_name,
        Severity::Error,
        "unknown-language",
        "no parser reads this file",
    )];
    Project { model: Default::default(), diagnostics, files: Vec::new() }
}
