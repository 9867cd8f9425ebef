//! `sayso coverage`.

use crate::failure::{Failure, Result};
use crate::logs::coverage::{Concept, Coverage, Item};
use crate::output::{Output, count, remark, seconds};
use crate::play::{Session, Settings, time_argument};
use crate::{files, load::SourceArgs, logs, progress::Progress};
use sayso::{Database, Time};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases, logs and play files, in any order
    #[arg(value_name = "DB|LOG|FILE.play", required = true)]
    inputs: Vec<PathBuf>,
    /// A line is heard too often if it comes more than N times within the window
    #[arg(long, value_name = "N", default_value_t = 3)]
    often: usize,
    /// That window, in seconds or with a unit
    #[arg(long, value_name = "TIME", default_value = "5min", value_parser = time_argument)]
    within: Time,
    /// Runs each play file with this many seeds, so that chance hides less
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// Shows every entry of each list, not only the first 20
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let is_played = |path: &PathBuf| files::has_ending(path, "play") || logs::is_log(path);
    let (played, paths): (Vec<_>, Vec<_>) = arguments.inputs.iter().cloned().partition(is_played);
    if played.is_empty() {
        return Err(Failure::Usage("name at least one log or play file".into()));
    }
    let databases = arguments.sources.databases(&paths)?;
    let mut coverage = Coverage::new(arguments.within);
    for path in &played {
        if logs::is_log(path) {
            add_log(&mut coverage, path, &files::read(path)?, databases.clone())?;
            continue;
        }
        for run in 0..arguments.runs {
            let session = arguments.play(path, run, paths.iter().zip(&databases))?;
            add_log(&mut coverage, path, &session.log(), session.databases())?;
        }
    }
    coverage.add_unmounted(&databases)?;
    arguments.report(&coverage, out)
}

fn add_log(coverage: &mut Coverage, path: &Path, log: &[u8], databases: Vec<Database>) -> Result {
    let progress = Progress::start(format!("Replaying {}", path.display()));
    let ending = coverage.add_log(log, databases, || progress.step());
    drop(progress);
    let (ending, path) = (ending.map_err(|why| Failure::at(path, why))?, path.display());
    if ending.was_cut_short {
        remark(format_args!("warning: {path} is cut short at {} s", seconds(ending.time)));
    }
    if !ending.edited.is_empty() {
        remark(format_args!(
            "warning: the rules have changed since {path}; counting what they would say now"
        ));
    }
    Ok(())
}

/// One entry of a list, as JSON and as text.
type Entry = (Value, String);

fn unheard(kind: &str, items: &[Item]) -> Vec<Entry> {
    let entry = |item: &Item| {
        (
            json!({"type": format!("unheard-{kind}"), kind: item.name, "location": item.location}),
            describe(item),
        )
    };
    items.iter().filter(|item| item.heard == 0).map(entry).collect()
}

fn describe(item: &Item) -> String {
    let location =
        item.location.as_ref().map(|location| format!(" ({location})")).unwrap_or_default();
    let text = if item.text.is_empty() { String::new() } else { format!(" \"{}\"", item.text) };
    format!("{}{location}{text}", item.name)
}

fn overused(line: &Item) -> Entry {
    let Item { name, location, heard, burst, .. } = line;
    (
        json!({"type": "overused-line", "line": name, "location": location, "heard": heard, "within": burst}),
        format!("{}: {}, {heard} in all", describe(line), count(*burst, "time")),
    )
}

fn silence(concept: &Concept) -> Entry {
    let (Concept { name, raised, silences, examined, .. }, obstacle) =
        (concept, concept.obstacle());
    let why = obstacle.map(|(what, times)| match examined == silences {
        true => format!("; in {times}, {what}"),
        false => format!("; in {times} of {examined} examined, {what}"),
    });
    let object = json!({
        "type": "silent-concept", "concept": name, "raised": raised, "silences": silences, "examined": examined,
        "obstacle": obstacle.map(|(what, _)| what), "obstacle_count": obstacle.map(|(_, times)| times),
    });
    (object, format!("{name}: {silences} of {}{}", count(*raised, "time"), why.unwrap_or_default()))
}

impl Arguments {
    /// The first run has the play file's own seed, and must meet its expectations.
    fn play<'a>(
        &self,
        path: &Path,
        run: u64,
        databases: impl Iterator<Item = (&'a PathBuf, &'a Database)>,
    ) -> Result<Session> {
        let settings = Settings {
            seed: (run > 0).then_some(run),
            lenient: run > 0,
            sources: self.sources.clone(),
            ..Settings::default()
        };
        let mut session = Session::new(settings, Output::nowhere())?;
        for (path, database) in databases {
            session.mount_database(database.clone(), Some(path.clone()))?;
        }
        session.run_file(path).map(|()| session)
    }

    fn report(&self, coverage: &Coverage, out: &mut Output) -> Result {
        let (rules, lines) = (coverage.rules(), coverage.lines());
        let [rules_heard, lines_heard] =
            [rules, lines].map(|items| items.iter().filter(|item| item.heard > 0).count());
        let (all_rules, all_lines) = (count(rules.len(), "rule"), count(lines.len(), "line"));
        out.either(
            json!({
                "type": "coverage", "rules": rules.len(), "rules_heard": rules_heard,
                "lines": lines.len(), "lines_heard": lines_heard,
            }),
            format_args!("Heard {rules_heard} of {all_rules}, and {lines_heard} of {all_lines}."),
        )?;
        let (often, within) = (count(self.often, "time"), seconds(self.within));
        let too_often = format!("Lines heard more than {often} within {within} s");
        self.list(
            "Concepts that met silence",
            coverage.silences().into_iter().map(silence).collect(),
            out,
        )?;
        self.list(
            &too_often,
            coverage.overused(self.often).into_iter().map(overused).collect(),
            out,
        )?;
        self.list("Rules never heard", unheard("rule", rules), out)?;
        self.list("Lines never heard", unheard("line", lines), out)
    }

    fn list(&self, title: &str, entries: Vec<Entry>, out: &mut Output) -> Result {
        if out.is_json() || entries.is_empty() {
            return entries.iter().try_for_each(|(object, _)| out.json(object));
        }
        let shown = entries.len().min(if self.all { usize::MAX } else { 20 });
        out.lines(format_args!("\n{title}:"))?;
        entries[..shown].iter().try_for_each(|(_, text)| out.line(format_args!("  {text}")))?;
        match entries.len() - shown {
            0 => Ok(()),
            more => out.line(format_args!("  and {more} more, which --all shows")),
        }
    }
}
