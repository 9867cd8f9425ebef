//! `sayso explain`.

use crate::arguments::{PathsAndFacts, SourceArgs};
use crate::output::Output;
use sayso::Query;
use sayso_tools::why::{self, Question};
use sayso_tools::{Failure, Result, facts, quests};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases, then the facts of the query
    #[arg(value_name = "DB|KEY=VALUE")]
    inputs: Vec<PathBuf>,
    /// Says how this rule fared
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Says instead what this quest is waiting for
    #[arg(long, value_name = "NAME", conflicts_with_all = ["rule", "misses"])]
    quest: Option<String>,
    /// A save to find the quest in [default: a new game]
    #[arg(long, value_name = "FILE", requires = "quest")]
    save: Option<PathBuf>,
    /// How many of the nearest misses to show
    #[arg(long, value_name = "N", default_value_t = why::MISSES)]
    misses: usize,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let inputs = PathsAndFacts::new(arguments.inputs, &arguments.sources, out)?;
    let sources = &inputs.sources;
    if let Some(quest) = &arguments.quest {
        if inputs.has_facts() {
            return Err(Failure::Usage(
                "--quest takes no facts; give it a save with --save".into(),
            ));
        }
        let runtime = sources.runtime(&inputs.paths, out)?;
        return quests::explain(
            runtime,
            quest,
            arguments.save.as_deref(),
            &*sources.workspace,
            out,
        );
    }
    if !inputs.has_facts() && arguments.rule.is_none() {
        return Err(Failure::Usage("give some facts, such as concept=OnHit who=nick".into()));
    }
    let mut runtime = sources.runtime(&inputs.paths, out)?;
    let databases: Vec<_> = runtime.mounts().map(|(_, database)| database.clone()).collect();
    let question = Question::new(arguments.rule.as_deref(), arguments.misses, &databases)?;
    let facts = facts::of_query(&mut runtime, &inputs.pairs, out)?;
    why::emit(question.ask(&runtime.bare_moment(&Query::new(&[&facts]))?), runtime.now(), out)
}
