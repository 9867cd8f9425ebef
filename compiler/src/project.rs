//! The way in: sources to a [`Project`], and that to a database.

use crate::diagnostic::{Diagnostic, Severity, fold_stamps};
use crate::model::Model;
use crate::options::Options;
use crate::source;
use sayso_kernel::{AlignedBytes, Database};
use std::path::{Path, PathBuf};

/// Sources that have been read, with their mistakes.
#[derive(Clone, Debug)]
pub struct Project {
    /// All that could be understood, even if there are errors.
    #[doc(hidden)]
    pub model: Model,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) layers: source::Layers,
}

/// Reads a `.say` or `.txt` script or a spreadsheet, and all that it includes.
pub fn read_file(path: impl AsRef<Path>, options: &Options) -> Project {
    Project::read(path.as_ref(), None, options)
}

/// Reads sources from memory. The ending of `file_name` gives the language, which is `.say` if it
/// gives none. Includes can read only from [`Options::include_dirs`].
pub fn read_text(file_name: &str, text: &str, options: &Options) -> Project {
    Project::read(Path::new(file_name), Some(text), options)
}

/// [`read_file`], then [`Project::compile`].
pub fn compile_file(path: impl AsRef<Path>, options: &Options) -> Compiled {
    read_file(path, options).compile(options)
}

/// [`read_text`], then [`Project::compile`].
pub fn compile_text(file_name: &str, text: &str, options: &Options) -> Compiled {
    read_text(file_name, text, options).compile(options)
}

impl Project {
    fn read(path: &Path, text: Option<&str>, options: &Options) -> Self {
        let (reader, files, layers) = source::read(path, text, options);
        let (model, diagnostics) = reader.finish();
        Self { model, diagnostics, files, layers }
    }

    /// Errors and warnings, in order of file and line.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether any mistake keeps it from being compiled.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The files to watch for changes: those that were read, and those that were missed.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Builds the database, unless there are errors. Pass the options that it was read with.
    pub fn compile(&self, options: &Options) -> Compiled {
        let mut diagnostics = self.diagnostics.clone();
        let built = if self.has_errors() { Err(Vec::new()) } else { self.build(options) };
        let database =
            built.map_err(|errors| diagnostics.extend(fold_stamps(&self.model, errors))).ok();
        Compiled { database, diagnostics, files: self.files.clone() }
    }

    fn build(&self, options: &Options) -> Result<Database, Vec<Diagnostic>> {
        let bytes = crate::emit::emit(&self.model, options)?;
        Database::open(AlignedBytes::from(&bytes[..])).map_err(|error| {
            let message = format!(
                "sayso built a database that it cannot open, which is a bug in sayso: {error}"
            );
            vec![Diagnostic::new(
                &self.model,
                Default::default(),
                Severity::Error,
                "internal",
                message,
            )]
        })
    }
}

/// The outcome of compiling: a database unless there were errors, and any diagnostics.
#[derive(Clone, Debug)]
pub struct Compiled {
    database: Option<Database>,
    diagnostics: Vec<Diagnostic>,
    files: Vec<PathBuf>,
}

impl Compiled {
    /// The contents of the `.saydb` file.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.database.as_ref().map(Database::bytes)
    }

    /// The database, open and ready to mount. It shares [`Compiled::bytes`].
    pub fn database(&self) -> Option<Database> {
        self.database.clone()
    }

    /// Errors and warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files to watch for changes: those that were read, and those that were missed.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}
