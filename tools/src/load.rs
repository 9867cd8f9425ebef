//! Opens databases, compiling those that are given as sources.

use crate::failure::{Failure, Result};
use crate::output::{count, remark};
use crate::{files, progress::Progress};
use sayso::{AlignedBytes, Config, Database, Runtime, Score};
use sayso_compiler::{Compiled, Diagnostic, Options};
use sayso_kernel::format::{DATABASE, MAX_WEIGHT};
use std::path::{Path, PathBuf};

/// How many warnings are shown by commands that compile only on the way to something else.
const WARNINGS_SHOWN: usize = 3;

/// The flags of every command that may compile a source.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Compiling sources")]
pub struct SourceArgs {
    /// A database whose criteria, groups and memory the sources may use
    #[arg(long, value_name = "DB")]
    pub base: Option<PathBuf>,
    /// Makes every test of KEY score N times as much
    #[arg(long, value_name = "KEY=N", value_parser = fact_weight)]
    pub fact_weight: Vec<(String, Score)>,
    /// Another folder that includes may read
    #[arg(long, value_name = "DIR")]
    pub include_dir: Vec<PathBuf>,
}

fn fact_weight(text: &str) -> std::result::Result<(String, Score), String> {
    let parts = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
    let (key, weight) = parts.ok_or("write a key and a weight, such as concept=5")?;
    let thousandths = weight.trim().parse::<f64>().map(|weight| (weight * 1000.0).round());
    match thousandths {
        Ok(weight) if (0.0..=MAX_WEIGHT as f64).contains(&weight) => {
            Ok((key.trim().into(), Score::from_thousandths(weight as i64)))
        }
        _ => Err(format!("the weight must be a number from 0 to {}", MAX_WEIGHT / 1000)),
    }
}

/// What came of opening one path.
pub struct Loaded {
    database: Result<Database>,
    diagnostics: Vec<Diagnostic>,
    /// Every file that was read or missed.
    pub files: Vec<PathBuf>,
}

impl SourceArgs {
    /// The compiler's options, with the base opened.
    pub fn options(&self) -> Result<Options> {
        self.options_with(|base, options| open(base, options, &[]).show())
    }

    pub fn options_with(
        &self,
        open_base: impl FnOnce(&Path, &Options) -> Result<Database>,
    ) -> Result<Options> {
        let mut options = Options::default();
        options.fact_weights = self.fact_weight.clone();
        options.include_dirs = self.include_dir.clone();
        options.base = self.base.as_deref().map(|base| open_base(base, &options)).transpose()?;
        Ok(options)
    }

    pub fn database(&self, path: &Path) -> Result<Database> {
        open(path, &self.options()?, &[]).show()
    }

    /// Opens each path in turn. A source may use the names of one before it.
    pub fn databases(&self, paths: &[PathBuf]) -> Result<Vec<Database>> {
        let (options, mut databases) = (self.options()?, Vec::new());
        for path in paths {
            databases.push(open(path, &options, &databases).show()?);
        }
        Ok(databases)
    }

    /// A runtime with all of `paths` mounted.
    pub fn runtime(&self, paths: &[PathBuf], config: Config) -> Result<Runtime> {
        let mut runtime = Runtime::new(config)?;
        for (path, database) in paths.iter().zip(self.databases(paths)?) {
            runtime.mount(database).map_err(|error| Failure::at(path, error))?;
        }
        runtime.mount_notices().for_each(|notice| remark(format_args!("warning: {notice}")));
        Ok(runtime)
    }
}

pub fn is_database(path: &Path) -> bool {
    files::has_ending(path, "saydb") || files::starts_with(path, &DATABASE.magic)
}

/// Opens a database, or compiles a source. Unless `options` has a base, the base is the first of
/// `earlier` that the source compiles against, if there is one.
pub fn open(path: &Path, options: &Options, earlier: &[Database]) -> Loaded {
    if is_database(path) {
        let database = files::read(path).and_then(|bytes| {
            Database::open(AlignedBytes::from(&bytes[..])).map_err(|error| Failure::at(path, error))
        });
        return Loaded { database, diagnostics: Vec::new(), files: vec![path.into()] };
    }
    let guesses = earlier.iter().filter(|_| options.base.is_none()).cloned().map(Some);
    let mut attempts = guesses.chain([options.base.clone()]).map(|base| {
        let mut options = options.clone();
        options.base = base;
        Loaded::from(compile(path, &options))
    });
    let first = attempts.next().expect("the last attempt is always there");
    if first.database.is_ok() {
        return first;
    }
    attempts.find(|attempt| attempt.database.is_ok()).unwrap_or(first)
}

pub fn compile(path: &Path, options: &Options) -> Compiled {
    let _progress = Progress::start(format!("Compiling {}", path.display()));
    sayso_compiler::compile_file(path, options)
}

impl From<Compiled> for Loaded {
    fn from(compiled: Compiled) -> Self {
        Self {
            database: compiled.database().ok_or(Failure::Reported),
            diagnostics: compiled.diagnostics().to_vec(),
            files: compiled.files().to_vec(),
        }
    }
}

impl Loaded {
    /// Shows every error and the first few warnings, and gives the database.
    pub fn show(self) -> Result<Database> {
        let mut report = String::new();
        let database = self.report(&mut report);
        remark(report);
        database
    }

    /// The same, but adds to `report` what it would show.
    pub fn report(self, report: &mut String) -> Result<Database> {
        let (errors, warnings): (Vec<_>, Vec<_>) =
            self.diagnostics.iter().partition(|diagnostic| diagnostic.is_error());
        report.extend(warnings.iter().take(WARNINGS_SHOWN).map(|warning| format!("{warning}\n")));
        if warnings.len() > WARNINGS_SHOWN {
            let more = count(warnings.len() - WARNINGS_SHOWN, "more warning");
            *report += &format!("and {more}, which `sayso build` lists\n");
        }
        report.extend(errors.iter().map(|error| format!("{error}\n")));
        self.database
    }
}
