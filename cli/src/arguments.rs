//! The arguments that several commands share.

use crate::files::Disk;
use sayso::Score;
use sayso_compiler::{Dialect, Encoding};
use sayso_tools::{Failure, Result, Sink, Sources, facts, project};
use std::{path::PathBuf, sync::Arc};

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
    /// A folder whose files take the place of later ones' with the same path: add-ons, then the game
    #[arg(long, value_name = "DIR")]
    pub search_path: Vec<PathBuf>,
    /// The encoding of any file that is not UTF-8 or UTF-16, such as windows-1251 or shift_jis
    #[arg(long, value_name = "LABEL", value_parser = project::encoding)]
    pub encoding: Option<Encoding>,
    /// Which engine's .txt scripts these are: valve, mapbase or source2
    #[arg(long, value_name = "NAME", value_parser = project::dialect)]
    pub dialect: Option<Dialect>,
    /// A Mapbase level whose rules, under maps/, are read after all others
    #[arg(long, value_name = "NAME")]
    pub map: Option<String>,
}

fn fact_weight(text: &str) -> std::result::Result<(String, Score), String> {
    let parts = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
    let (key, weight) = parts.ok_or("write a key and a weight, such as concept=5")?;
    Ok((key.trim().into(), project::fact_weight(weight)?))
}

impl SourceArgs {
    /// With no regard to any project.
    pub fn on(&self, workspace: Arc<Disk>) -> Sources {
        let Self {
            base,
            fact_weight: fact_weights,
            include_dir: include_dirs,
            search_path: search_paths,
            encoding,
            dialect,
            map,
        } = self.clone();
        Sources {
            workspace,
            base,
            fact_weights,
            include_dirs,
            search_paths,
            encoding,
            dialect,
            map,
            manifest: None,
        }
    }

    /// In the project of `file`, or with none, of the working folder.
    pub fn for_file(&self, file: Option<&PathBuf>, sink: &mut dyn Sink) -> Result<Sources> {
        self.on(Arc::default()).in_project_of(file.map(|it| &**it), sink)
    }

    /// The same for some databases. If there are none, they are those of the project that has
    /// `other`, such as a log, or else of the working folder's.
    pub fn for_databases(
        &self,
        paths: Vec<PathBuf>,
        other: Option<&PathBuf>,
        sink: &mut dyn Sink,
    ) -> Result<(Sources, Vec<PathBuf>)> {
        let mut sources = self.for_file(paths.first().or(other), sink)?;
        if sources.manifest.is_none() && paths.is_empty() {
            sources = sources.in_project_of(None, sink)?;
        }
        let paths = sources.entries_or(paths);
        Ok((sources, paths))
    }
}

/// The arguments `DB... KEY=VALUE...`, told apart.
pub struct PathsAndFacts {
    pub sources: Sources,
    pub paths: Vec<PathBuf>,
    pub pairs: Vec<facts::Pair>,
}

impl PathsAndFacts {
    /// An argument is a fact if it has a `=` and is not the name of a file.
    pub fn new(arguments: Vec<PathBuf>, flags: &SourceArgs, sink: &mut dyn Sink) -> Result<Self> {
        let (mut paths, mut pairs) = (Vec::new(), Vec::new());
        for argument in arguments {
            let text = argument.to_string_lossy();
            if !argument.exists() && (text.contains('=') || !pairs.is_empty()) {
                let (key, value) =
                    facts::split(&text).map_err(|why| Failure::Usage(why.to_string()))?;
                pairs.push((key.into(), value.into()));
            } else {
                paths.push(argument);
            }
        }
        let (sources, paths) = flags.for_databases(paths, None, sink)?;
        if paths.is_empty() {
            return Err(Failure::Usage("name a database or a script before the facts".into()));
        }
        Ok(Self { sources, paths, pairs })
    }

    pub fn has_facts(&self) -> bool {
        !self.pairs.is_empty()
    }
}
