//! `sayso simulate`.

use crate::{arguments::SourceArgs, files::check_ahead, output::Output};
use sayso_story::Story;
use sayso_tools::simulation::{self, STREET, Team};
use sayso_tools::{Failure, FileKind, Result, Sink, level, workspace::has_ending};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases with a director statement [default: the project's, or the built-in kinds and numbers]
    #[arg(value_name = "DB")]
    databases: Vec<PathBuf>,
    /// The picture to write. Without it, there is only the summary
    #[arg(short, long, value_name = "OUT.svg")]
    output: Option<PathBuf>,
    /// Where chance comes from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A file of areas and links [default: a straight street]
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// The length of the street
    #[arg(long, value_name = "N", default_value_t = STREET, conflicts_with = "level")]
    #[arg(value_parser = clap::value_parser!(u32).range(10..=1_000_000))]
    length: u32,
    /// How many are in the team
    #[arg(long, value_name = "N", default_value_t = Team::default().players)]
    players: u32,
    /// From 1 to 100. Better players kill sooner and are hurt less
    #[arg(long, value_name = "N", default_value_t = Team::default().skill)]
    skill: u32,
    /// How far the team walks in a second
    #[arg(long, value_name = "N", default_value_t = Team::default().pace)]
    pace: f32,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let Arguments { databases, output, seed, level: file, length, players, skill, pace, sources } =
        arguments;
    if let Some(path) = output.as_ref().filter(|path| !has_ending(path, "svg")) {
        return Err(Failure::Usage(format!("{} does not end in .svg", path.display())));
    }
    let (sources, databases) = sources.for_databases(databases, None, out)?;
    let story = Story::new(&mut sources.runtime(&databases, out)?)?;
    let level = match &file {
        Some(path) => level::parse(path, &sources.read_text(path, out)?)?,
        None => simulation::street(length, story.tuning()),
    };
    let team = Team { players, skill, pace };
    team.check().map_err(|error| Failure::Usage(error.to_string()))?;
    check_ahead(&*sources.workspace, output.as_deref(), FileKind::Chart)?;
    let run =
        simulation::simulate(story.tuning(), level, team, seed).map_err(|error| match &file {
            Some(file) => Failure::at(file, error),
            None => error.into(),
        })?;
    if let Some(path) = &output {
        sources.workspace.replace(path, FileKind::Chart, run.chart().to_string().as_bytes())?;
    }
    out.emit((&run).into())
}
