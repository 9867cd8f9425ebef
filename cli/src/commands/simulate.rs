//! `sayso simulate`.

use crate::{arguments::SourceArgs, files::check_ahead, output::Output};
use sayso_story::Story;
use sayso_tools::simulation::bots::{self, Scene};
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
    /// Has bots play a 3D level and talk. It may name them [default: those that the rules name most]
    #[arg(long, value_name = "NAMES", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    #[arg(conflicts_with_all = ["length", "pace"], value_parser = name)]
    bots: Option<Vec<String>>,
    /// Writes a log of the bots' run, for `sayso inspect`, `sayso coverage` and `sayso replay`
    #[arg(long, value_name = "LOG", requires = "bots")]
    record: Option<PathBuf>,
    /// A file of areas and links, or for bots an .obj file [default: a straight street, or a town]
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// The length of the street
    #[arg(long, value_name = "N", default_value_t = STREET, conflicts_with = "level")]
    #[arg(value_parser = clap::value_parser!(u32).range(10..=1_000_000))]
    length: u32,
    /// How many are in the team [default: 4, or as many as are named]
    #[arg(long, value_name = "N")]
    players: Option<u32>,
    /// From 1 to 100. Better players kill sooner and are hurt less
    #[arg(long, value_name = "N", default_value_t = Team::default().skill)]
    skill: u32,
    /// How far the team walks in a second
    #[arg(long, value_name = "N", default_value_t = Team::default().pace)]
    pace: f32,
    #[command(flatten)]
    sources: SourceArgs,
}

fn name(text: &str) -> std::result::Result<String, &'static str> {
    Some(text.trim()).filter(|it| !it.is_empty()).map(String::from).ok_or("a name is empty")
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let Arguments { output, seed, level: file, length, skill, pace, .. } = arguments;
    if let Some(path) = output.as_ref().filter(|path| !has_ending(path, "svg")) {
        return Err(Failure::Usage(format!("{} does not end in .svg", path.display())));
    }
    // What follows --bots after a space is taken for a database.
    for path in arguments.databases.iter().filter(|_| arguments.bots.is_some()) {
        let text = path.display().to_string();
        if has_ending(path, "obj") {
            return Err(Failure::Usage(format!("{text} is a level; write --level {text}")));
        } else if path.extension().is_none() && !path.exists() {
            return Err(Failure::Usage(format!(
                "there is no file {text}; to name bots, write --bots={text}"
            )));
        }
    }
    let (sources, databases) = arguments.sources.for_databases(arguments.databases, None, out)?;
    let mut runtime = sources.runtime(&databases, out)?;
    let story = Story::new(&mut runtime)?;
    let text = file.as_ref().map(|path| sources.read_text(path, out)).transpose()?;
    let named = arguments.bots.as_ref().map(|it| it.len() as u32).filter(|&it| it > 0);
    let players = arguments.players.or(named).unwrap_or(Team::default().players);
    let team = Team { players, skill, pace };
    team.check().map_err(|error| Failure::Usage(error.to_string()))?;
    let (workspace, given) = (&sources.workspace, file.as_deref().zip(text.as_deref()));
    check_ahead(&**workspace, output.as_deref(), FileKind::Chart)?;
    let draw = |picture: &dyn Fn() -> String| {
        output
            .iter()
            .try_for_each(|path| workspace.replace(path, FileKind::Chart, picture().as_bytes()))
    };
    let in_file = |error: Failure| {
        file.as_ref().map_or_else(|| Failure::new(&error), |it| Failure::at(it, &error))
    };

    let Some(names) = arguments.bots else {
        if let Some(path) = file.as_ref().filter(|it| has_ending(it, "obj")) {
            return Err(Failure::Usage(format!(
                "{} is a level for bots; add --bots",
                path.display()
            )));
        }
        let street = || Ok(simulation::street(length, story.tuning()));
        let level = given.map_or_else(street, |(path, text)| level::parse(path, text))?;
        let run = simulation::simulate(story.tuning(), level, team, seed)
            .map_err(|it| in_file(it.into()))?;
        draw(&|| run.chart().to_string())?;
        return out.emit((&run).into());
    };

    if let Some(count) = named.filter(|&it| it != players) {
        return Err(Failure::Usage(format!("--bots names {count}, and --players is {players}")));
    }
    let record = arguments.record.as_deref();
    let outputs = output
        .as_deref()
        .map(|it| (it, FileKind::Chart))
        .into_iter()
        .chain(record.map(|it| (it, FileKind::Log)));
    workspace.check_outputs(&Vec::from_iter(outputs))?;
    check_ahead(&**workspace, record, FileKind::Log)?;
    let scene =
        given.map_or_else(|| Ok(Scene::town()), |(path, text)| Scene::from_obj(path, text))?;
    let level = bots::Level::new(&scene).map_err(in_file)?;
    let databases = Vec::from_iter(runtime.mounts().map(|it| it.1.clone()));
    let names = if names.is_empty() { bots::cast(&databases, players as usize) } else { names };
    bots::doubts(&runtime, &databases, &names).into_iter().try_for_each(|it| out.warn(it))?;
    let options = bots::Options { names, skill, seed, is_recorded: record.is_some() };
    let playtest = bots::Game::new(&level, &databases, &options)?.play(|_| {})?;
    draw(&|| playtest.picture(&level))?;
    record.iter().try_for_each(|path| workspace.replace(path, FileKind::Log, &playtest.log))?;
    out.emit((&playtest).into())
}
