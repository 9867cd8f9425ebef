//! `sayso simulate`.

use crate::failure::{Failure, Result};
use crate::load::SourceArgs;
use crate::output::{Output, seconds};
use crate::{files, play, story::STREET};
use sayso::Config;
use sayso_story::simulation::{self, Run, Team};
use sayso_story::{Role, Story};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases with a director statement [default: the built-in kinds and numbers]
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
    if let Some(path) = output.as_ref().filter(|path| !files::has_ending(path, "svg")) {
        return Err(Failure::Usage(format!("{} does not end in .svg", path.display())));
    }
    let story = Story::new(&mut sources.runtime(&databases, Config::roomy())?)?;
    let level = file
        .as_deref()
        .map_or_else(|| Ok(simulation::street(length, story.tuning())), play::read_level)?;
    let team = Team { players, skill, pace };
    team.check().map_err(|error| Failure::Usage(error.to_string()))?;
    let run =
        simulation::simulate(story.tuning(), level, team, seed).map_err(|error| match &file {
            Some(file) => Failure::at(file, error),
            None => error.into(),
        })?;
    if let Some(path) = &output {
        files::check_is_not_input(path, databases.iter().chain(&file))?;
        files::replace(path, run.chart().to_string().as_bytes())?;
    }
    report(&run, seed, out)
}

fn report(run: &Run, seed: u64, out: &mut Output) -> Result {
    let object = json!({
        "type": "simulation", "seed": seed, "finished": run.finished, "duration": seconds(run.duration()),
        "peaks": run.peaks(), "mobs": run.count(Role::Mob), "specials": run.count(Role::Special),
        "bosses": run.count(Role::Boss), "percent_in_relax": run.percent_in_relax(),
    });
    out.either(object, run.summary())
}
