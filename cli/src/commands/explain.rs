//! `sayso explain`.

use crate::explain::{self, Question};
use crate::failure::{Failure, Result};
use crate::{facts::PathsAndFacts, load::SourceArgs, output::Output};
use sayso::{Config, Query};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases, then the facts of the query
    #[arg(value_name = "DB|KEY=VALUE", required = true)]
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
    #[arg(long, value_name = "N", default_value_t = explain::MISSES)]
    misses: usize,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let inputs = PathsAndFacts::new(arguments.inputs)?;
    if let Some(quest) = &arguments.quest {
        if inputs.has_facts() {
            return Err(Failure::Usage(
                "--quest takes no facts; give it a save with --save".into(),
            ));
        }
        let runtime = arguments.sources.runtime(&inputs.paths, Config::roomy())?;
        return crate::story::explain_saved(runtime, quest, arguments.save.as_deref(), out);
    }
    if !inputs.has_facts() && arguments.rule.is_none() {
        return Err(Failure::Usage("give some facts, such as concept=OnHit who=nick".into()));
    }
    let mut runtime = arguments.sources.runtime(&inputs.paths, Config::roomy())?;
    let databases: Vec<_> = runtime.mounts().map(|(_, database)| database.clone()).collect();
    let question = Question::new(arguments.rule, arguments.misses, &databases)?;
    let facts = inputs.facts(&mut runtime)?;
    question.ask(&runtime.bare_moment(&Query::new(&[&facts]))?).show(out)
}
