//! `sayso replay`.

use crate::{arguments::SourceArgs, files::Disk, output::Output};
use sayso::Time;
use sayso_tools::logs::{Log, Selection, Subject};
use sayso_tools::why::{self, Question};
use sayso_tools::{Failure, Result, Workspace, time_argument};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The log, and the databases that it mounts or edited versions of them [default: the project's]
    #[arg(value_name = "LOG|DB", required = true)]
    inputs: Vec<PathBuf>,
    /// Explains the queries nearest to this time
    #[arg(long, value_name = "TIME", value_parser = time_argument, conflicts_with = "moment")]
    at: Option<Time>,
    /// Explains the query with this number
    #[arg(long, value_name = "N")]
    moment: Option<usize>,
    /// Says how this rule fared then, or else each time that its concept was raised
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    /// Only counts what stood in that rule's way
    #[arg(long, requires = "rule", conflicts_with_all = ["at", "moment"])]
    tally: bool,
    /// Numbers every query, including those that met silence
    #[arg(long, conflicts_with_all = ["at", "moment", "rule"])]
    moments: bool,
    /// Fails if edited rules would change which lines are chosen, or when. Wording is not compared
    #[arg(long, conflicts_with_all = ["at", "moment", "rule", "moments"])]
    deny_changes: bool,
    /// Gives the most that each capacity held, and a size for it
    #[arg(long, conflicts_with_all = ["at", "moment", "rule", "moments", "deny_changes"])]
    suggest_config: bool,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let workspace: &dyn Workspace = &Disk::default();
    let (found, paths): (Vec<_>, Vec<_>) =
        arguments.inputs.into_iter().partition(|it| workspace.is_log(it));
    let Ok([path]) = <[_; 1]>::try_from(found) else {
        paths
            .iter()
            .try_for_each(|path| path.metadata().map(drop).map_err(|why| Failure::at(path, why)))?;
        return Err(Failure::Usage("name one log, and the databases that it mounts".into()));
    };
    let (sources, paths) = arguments.sources.for_databases(paths, Some(&path), out)?;
    let workspace = &*sources.workspace;
    let (bytes, databases) = (&workspace.read(&path)?, &sources.databases(&paths, out)?);
    let log = Log { path: &path, bytes, databases, workspace };
    let question = Question::new(arguments.rule.as_deref(), why::MISSES, databases)?;
    let subject = arguments.rule.as_deref().and_then(|name| Subject::named(name, databases));
    match (arguments.at, arguments.moment, subject) {
        (Some(time), ..) => log.explain(question, Selection::At(time), out),
        (_, Some(number), _) => log.explain(question, Selection::Numbered(number), out),
        (.., Some(subject)) if arguments.tally => log.tally(subject, out),
        (.., Some(subject)) => log.explain_each(subject, out),
        _ if arguments.suggest_config => log.suggest_config(out),
        _ if arguments.moments => log.moments(out),
        _ => log.compare(arguments.deny_changes, out),
    }
}
