//! `sayso query`: bare matches, which remember nothing.

use crate::arguments::{PathsAndFacts, SourceArgs};
use crate::{output::Output, progress::Progress};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso::Simd;
use sayso_tools::{Failure, Result, Sink, facts, query::Queries};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases, then the facts of one query
    #[arg(value_name = "DB|KEY=VALUE")]
    inputs: Vec<PathBuf>,
    /// A file with a query on each line, its facts separated by tabs
    #[arg(long, value_name = "QUERIES.tsv")]
    file: Option<PathBuf>,
    /// Prints the best score and every rule that has it, instead of one rule and a line
    #[arg(long)]
    ties: bool,
    /// The vector instructions to use [default: the best that this CPU has]
    #[arg(long, value_name = "LEVEL", value_parser = simd_level())]
    simd: Option<Simd>,
    #[command(flatten)]
    sources: SourceArgs,
}

fn simd_level() -> impl TypedValueParser<Value = Simd> {
    PossibleValuesParser::new(Simd::ALL.iter().map(|level| level.name())).try_map(|name| {
        Simd::ALL.iter().copied().find(|level| level.name() == name).ok_or("no such level")
    })
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let inputs = PathsAndFacts::new(arguments.inputs, &arguments.sources, out)?;
    if inputs.has_facts() == arguments.file.is_some() {
        let why = "give either facts, such as concept=OnHit who=nick, or --file QUERIES.tsv";
        return Err(Failure::Usage(why.into()));
    }
    let sources = &inputs.sources;
    let mut runtime = sources.runtime(&inputs.paths, out)?;
    runtime.set_simd(arguments.simd.unwrap_or_else(Simd::best))?;
    let facts = facts::of_query(&mut runtime, &inputs.pairs, out)?;
    let mut queries = Queries::new(runtime, arguments.ties);
    let Some(path) = &arguments.file else { return out.emit(queries.answer(&facts)?) };
    let text = sources.read_text(path, out)?;
    let progress = Progress::unless_results_show("Answering queries");
    queries.answer_file(path, &text, &mut |event| out.emit(event).inspect(|()| progress.step()))
}
