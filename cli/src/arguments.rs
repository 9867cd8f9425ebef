//! The arguments that several commands share.

use crate::files::Disk;
use sayso::Score;
use sayso_compiler::{Dialect, Encoding};
use sayso_kernel::format::MAX_WEIGHT;
use sayso_tools::{Failure, Result, Sources, facts};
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
    /// The encoding of any file that is not UTF-8 or UTF-16, such as windows-1251 or shift_jis
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    pub encoding: Option<Encoding>,
    /// Which engine's .txt scripts these are: valve, mapbase or source2
    #[arg(long, value_name = "NAME", value_parser = dialect)]
    pub dialect: Option<Dialect>,
}

fn dialect(name: &str) -> std::result::Result<Dialect, &'static str> {
    Dialect::for_name(name).ok_or("the dialects are valve, mapbase and source2")
}

fn encoding(label: &str) -> std::result::Result<Encoding, &'static str> {
    Encoding::for_label(label).ok_or(
        "sayso knows no such encoding; it knows windows-1250 to windows-1258, shift_jis, gbk, big5, euc-kr, macintosh and others",
    )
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

impl SourceArgs {
    pub fn on(&self, workspace: Arc<Disk>) -> Sources {
        let Self { base, fact_weight: fact_weights, include_dir: include_dirs, encoding, dialect } =
            self.clone();
        Sources { workspace, base, fact_weights, include_dirs, encoding, dialect }
    }

    pub fn on_disk(&self) -> Sources {
        self.on(Arc::default())
    }
}

/// The arguments `DB... KEY=VALUE...`, told apart.
pub struct PathsAndFacts {
    pub paths: Vec<PathBuf>,
    pub pairs: Vec<facts::Pair>,
}

impl PathsAndFacts {
    /// An argument is a fact if it has a `=` and is not the name of a file.
    pub fn new(arguments: Vec<PathBuf>) -> Result<Self> {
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
        if paths.is_empty() {
            return Err(Failure::Usage("name a database or a script before the facts".into()));
        }
        Ok(Self { paths, pairs })
    }

    pub fn has_facts(&self) -> bool {
        !self.pairs.is_empty()
    }
}
