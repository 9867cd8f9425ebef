//! `sayso new`.

use crate::{files, output::Output};
use sayso_tools::{Event, Failure, Result, Sink, project};
use std::{fs, path::PathBuf};

const FILES: [(&str, &str); 4] = [
    ("main.say", include_str!("../../template/main.say")),
    ("main.play", include_str!("../../template/main.play")),
    ("README.md", include_str!("../../template/README.md")),
    (project::FILE_NAME, include_str!("../../template/sayso.toml")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to start it in. No file that is there already is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments, out: &mut Output) -> Result {
    let paths = FILES.map(|(name, _)| folder.join(name));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Failure::at(taken, "it is there already, so nothing was written"));
    }
    fs::create_dir_all(&folder).map_err(|error| files::cannot_write(&folder, &error))?;
    let written = paths
        .iter()
        .zip(FILES)
        .try_for_each(|(path, (_, text))| files::write(path, text.as_bytes()));
    // Half a project would stand in the way of a second try.
    written.inspect_err(|_| paths.iter().for_each(|path| _ = fs::remove_file(path)))?;
    out.emit(Event::Created { files: paths.map(|path| path.display().to_string()) })
}
