//! `sayso build`.

use crate::arguments::SourceArgs;
use crate::output::{Output, remark};
use sayso_tools::{Event, Failure, FileKind, Result, Sink, count, outputs};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .say or .txt script, or a spreadsheet
    source: PathBuf,
    /// The database to write. It is replaced only on success
    #[arg(short, long, value_name = "OUT.saydb")]
    output: PathBuf,
    /// The database's name [default: the source's, without its ending]
    #[arg(long)]
    name: Option<String>,
    /// Leaves out where things were written
    #[arg(long)]
    strip: bool,
    /// Leaves out the lines' text, for a game that looks it up by id
    #[arg(long)]
    strip_text: bool,
    /// Fails if there is any warning but unknown-encoding
    #[arg(long)]
    deny_warnings: bool,
    /// Also lists the files that were read, as a Makefile rule for a build system
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    sources: SourceArgs,
}

fn absolute(path: &PathBuf) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let Arguments { source, output, .. } = &arguments;
    let sources = arguments.sources.on_disk();
    if sources.workspace.is_database(source) {
        return Err(Failure::at(source, "it is a database already; build takes its source"));
    }
    let mut options = sources.options(out)?;
    options.name = arguments.name.clone();
    (options.strip, options.strip_text) = (arguments.strip, arguments.strip_text);
    let compiled = sources.compile(source, &options);
    let (workspace, mut planned) = (&sources.workspace, vec![(&**output, FileKind::Database)]);
    planned.extend(arguments.depfile.as_deref().map(|path| (path, FileKind::Depfile)));
    workspace.check_outputs(&planned)?;

    let diagnostics = compiled.diagnostics();
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = diagnostics.len() - errors;
    let is_denied = arguments.deny_warnings && diagnostics.iter().any(|it| it.fails_strict_build());
    let database = compiled.database().filter(|_| !is_denied);
    // The file comes first, so that it does not depend on anyone reading the report.
    let written = database.as_ref().map(|database| workspace.write(output, database.bytes()));
    let shown = if out.is_json() {
        diagnostics.iter().try_for_each(|diagnostic| out.emit(diagnostic.into()))
    } else {
        diagnostics.iter().for_each(remark);
        Ok(())
    };
    written.transpose()?;
    let Some(database) = database else {
        let (errors, warnings) = (count(errors, "error"), count(warnings, "warning"));
        return Err(Failure::at(output, format_args!("not written: {errors} and {warnings}")));
    };
    if let Some(depfile) = &arguments.depfile {
        let inputs = compiled.files().iter().chain(&arguments.sources.base).map(absolute);
        let rule = outputs::depfile(&absolute(output), &Vec::from_iter(inputs));
        // Where letter case is ignored, only the file shows that two new names are one.
        workspace.replace(depfile, FileKind::Depfile, rule.as_bytes())?;
    }
    shown?;

    let (rules, bytes) = (database.tables().rules.rules.len(), database.bytes().len());
    out.emit(Event::Built { file: output.display().to_string(), rules, bytes, warnings })
}
