//! `sayso build`.

use crate::output::{Output, remark};
use crate::{arguments::SourceArgs, files::cannot_write};
use sayso_tools::production::{Recordings, Strings, build_packs, read_cast};
use sayso_tools::{Event, Failure, FileKind, Remark, Result, Sink, count, outputs};
use sayso_tools::{Sources, check::given_or, project::Unit};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .say or .txt script, or a spreadsheet [default: the project's entry and regions, with their languages]
    source: Option<PathBuf>,
    /// The database to write. It is replaced only on success [default: in the project's output folder]
    #[arg(short, long, value_name = "OUT.saydb")]
    output: Option<PathBuf>,
    /// The database's name [default: the source's, without its ending]
    #[arg(long)]
    name: Option<String>,
    /// Leaves out where things were written
    #[arg(long)]
    strip: bool,
    /// Leaves out the lines' text, for a game that looks it up by id
    #[arg(long)]
    strip_text: bool,
    /// Also builds a translated string table, or `pseudo`, into OUT.LANGUAGE.saylang
    #[arg(long, value_name = "FILE")]
    strings: Vec<PathBuf>,
    /// Takes the durations of lines that state none from their audio files in this folder
    #[arg(long, value_name = "DIR")]
    durations: Option<PathBuf>,
    /// Tells --durations which folders are languages', and which are actors'
    #[arg(long, value_name = "FILE")]
    cast: Option<PathBuf>,
    /// Fails if there is any warning but unknown-encoding or unreplaced-file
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

pub fn run(mut arguments: Arguments, out: &mut Output) -> Result {
    let sources = arguments.sources.for_file(arguments.source.as_ref(), out)?;
    let mut units = match &arguments.source {
        Some(source) => vec![Unit { entry: source.clone(), languages: Vec::new() }],
        None => {
            let manifest = sources.require_manifest()?;
            arguments.durations = arguments.durations.or_else(|| manifest.durations.clone());
            let cast = manifest.cast.clone().filter(|_| arguments.durations.is_some());
            arguments.cast = arguments.cast.or(cast);
            manifest.units().cloned().collect()
        }
    };
    if arguments.cast.is_some() && arguments.durations.is_none() {
        return Err(Failure::Usage("--cast needs --durations".into()));
    }
    // Each of these is about one database.
    if arguments.output.is_some()
        || arguments.name.is_some()
        || arguments.depfile.is_some()
        || !arguments.strings.is_empty()
    {
        units.truncate(1);
    }
    for Unit { entry, languages } in &units {
        let output = match (&arguments.output, &sources.manifest) {
            (Some(output), _) => output.clone(),
            (None, Some(manifest)) => {
                let folder = &manifest.output;
                std::fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
                folder.join(entry.with_extension("saydb").file_name().unwrap_or_default())
            }
            (None, None) => {
                return Err(Failure::Usage("name the database to write, with --output".into()));
            }
        };
        build(
            &arguments,
            &sources,
            (entry, given_or(&arguments.strings, languages)),
            &output,
            out,
        )?;
    }
    Ok(())
}

fn build(
    arguments: &Arguments,
    sources: &Sources,
    (source, strings): (&Path, &[PathBuf]),
    output: &PathBuf,
    out: &mut Output,
) -> Result {
    if sources.workspace.is_database(source) {
        return Err(Failure::at(source, "it is a database already; build takes its source"));
    }
    let mut options = sources.options_for(source, out)?;
    options.name = arguments.name.clone();
    (options.strip, options.strip_text) = (arguments.strip, arguments.strip_text);
    options.draft = false;
    let tables = strings.iter().map(|path| Strings::read(sources, path));
    let tables = tables.collect::<Result<Vec<_>>>()?;
    let cast = arguments.cast.as_ref().map(|path| read_cast(sources, path)).transpose()?;
    let recordings =
        arguments.durations.as_ref().map(|it| Recordings::new(sources, it, &tables, cast.as_ref()));
    let mut recordings = recordings.transpose()?;
    let mut project = sources.project(source, &options)?;
    let mut other_warnings = 0;
    let mut counting = |event| {
        other_warnings += usize::from(matches!(event, Event::Remark(Remark::Warning { .. })));
        match event {
            Event::Remark(Remark::Compiled(errors)) if out.is_json() => {
                errors.iter().try_for_each(|error| out.emit(error.into()))
            }
            event => out.emit(event),
        }
    };
    recordings.iter_mut().try_for_each(|it| it.time_script(&mut project, &mut counting))?;
    let progress = sources.workspace.progress(format!("Compiling {}", source.display()), false);
    let compiled = project.compile(&options);
    drop(progress);
    let mut packs = Vec::new();
    if let Some(shipped) = compiled.database().filter(|_| !tables.is_empty()) {
        // Only the text shows whether a translation is stale.
        let is_stripped =
            std::mem::take(&mut options.strip) | std::mem::take(&mut options.strip_text);
        let whole = is_stripped.then(|| project.compile(&options).database()).flatten();
        let databases = (&project, whole.as_ref().unwrap_or(&shipped), &shipped);
        packs = build_packs(&tables, databases, output, recordings.as_ref(), &mut counting)?;
    }
    let (workspace, mut planned) = (&sources.workspace, vec![(&**output, FileKind::Database)]);
    planned.extend(arguments.depfile.as_deref().map(|path| (path, FileKind::Depfile)));
    planned.extend(packs.iter().map(|pack| (&*pack.path, FileKind::Pack)));
    workspace.check_outputs(&planned)?;

    let diagnostics = compiled.diagnostics();
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = diagnostics.len() - errors + other_warnings;
    let has_warning = other_warnings > 0 || diagnostics.iter().any(|it| it.fails_strict_build());
    let database = compiled.database().filter(|_| !(arguments.deny_warnings && has_warning));
    // The files come first, so that they do not depend on anyone reading the report.
    let written = database.as_ref().map(|database| {
        packs.iter().try_for_each(|pack| workspace.write(&pack.path, &pack.bytes))?;
        workspace.write(output, database.bytes())
    });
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
        // A build system refuses an input that is missing, as most are from most search paths.
        let is_input = |it: &&PathBuf| sources.search_paths.is_empty() || it.exists();
        let inputs =
            compiled.files().iter().filter(is_input).chain(&sources.base).chain(&arguments.cast);
        let inputs = inputs.chain(sources.manifest.as_ref().map(|it| &it.path));
        let tables = strings.iter().zip(&tables).filter(|it| !matches!(it.1, Strings::Pseudo));
        let inputs = inputs.chain(tables.map(|(path, _)| path)).map(absolute);
        let rule = outputs::depfile(&absolute(output), &Vec::from_iter(inputs));
        // Where letter case is ignored, only the file shows that two new names are one.
        workspace.replace(depfile, FileKind::Depfile, rule.as_bytes())?;
    }
    shown?;

    let (rules, bytes) = (database.tables().rules.rules.len(), database.bytes().len());
    out.emit(Event::Built { file: output.display().to_string(), rules, bytes, warnings })?;
    packs.into_iter().try_for_each(|pack| out.emit(pack.report))
}
