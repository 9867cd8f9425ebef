//! `sayso query`: bare matches, which remember nothing.

use crate::facts::{self, PathsAndFacts};
use crate::failure::{Failure, Result};
use crate::output::{Output, remark};
use crate::{files, json, load::SourceArgs, progress::Progress};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso::{Capacity, Config, Error, Fact, Query, RuleHandle, Runtime, Score, Simd};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Databases, then the facts of one query
    #[arg(value_name = "DB|KEY=VALUE", required = true)]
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
    let inputs = PathsAndFacts::new(arguments.inputs)?;
    if inputs.has_facts() == arguments.file.is_some() {
        let why = "give either facts, such as concept=OnHit who=nick, or --file QUERIES.tsv";
        return Err(Failure::Usage(why.into()));
    }
    let mut runtime = arguments.sources.runtime(&inputs.paths, Config::roomy())?;
    runtime.set_simd(arguments.simd.unwrap_or_else(Simd::best))?;
    let mut asker = Asker { runtime, wants_ties: arguments.ties, ties: Vec::new() };
    match &arguments.file {
        Some(path) => asker.answer_file(path, &files::read_text(path)?, out),
        None => {
            let facts = inputs.facts(&mut asker.runtime)?;
            asker.answer(&facts, out)
        }
    }
}

/// Answers the text of a query file. For fuzzing.
pub fn answer_queries(runtime: Runtime, text: &str, wants_ties: bool, out: &mut Output) -> Result {
    Asker { runtime, wants_ties, ties: Vec::new() }.answer_file(Path::new(""), text, out)
}

struct Asker {
    runtime: Runtime,
    wants_ties: bool,
    ties: Vec<RuleHandle>,
}

impl Asker {
    fn answer_file(&mut self, path: &Path, text: &str, out: &mut Output) -> Result {
        let (progress, mut has_warned) =
            (Progress::unless_results_show("Answering queries"), false);
        let lines = (1..).zip(text.lines().map(str::trim));
        for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with("//"))
        {
            let at_line = |why| Failure::new(format_args!("{}:{number}: {why}", path.display()));
            let pairs = self.split_query(line).map_err(at_line)?;
            let advice = pairs.iter().find_map(|(_, value)| facts::decimal_comma(value));
            if let Some(advice) = advice.filter(|_| !has_warned) {
                remark(format_args!("{}:{number}: warning: {advice}", path.display()));
                has_warned = true;
            }
            let facts = self.make_facts(&pairs).map_err(at_line)?;
            self.answer(&facts, out)?;
            progress.step();
        }
        Ok(())
    }

    fn split_query<'a>(&self, line: &'a str) -> Result<Vec<(&'a str, &'a str)>> {
        let fields = line.split('\t').filter(|field| !field.trim().is_empty());
        let pairs = fields.map(facts::split).collect::<Result<Vec<_>>>()?;
        // A value may hold anything, but one that seems to hold the other facts is a mistake.
        if let [(_, value)] = pairs[..]
            && value.split_once('=').is_some_and(|(before, _)| before.contains([' ', ',', ';']))
        {
            return Err(Failure::new(
                "put tabs between the facts, not blanks, commas or semicolons",
            ));
        }
        Ok(pairs)
    }

    fn make_facts(&mut self, pairs: &[(&str, &str)]) -> Result<Vec<Fact>> {
        match self.name_facts(pairs) {
            Err(Error::Full(Capacity::Names)) => {
                self.forget_names()?;
                Ok(self.name_facts(pairs)?)
            }
            facts => Ok(facts?),
        }
    }

    /// Leaves out keys that no rule tests.
    fn name_facts(&mut self, pairs: &[(&str, &str)]) -> std::result::Result<Vec<Fact>, Error> {
        let fact = |&(key, value): &(&str, &str)| {
            let key = self.runtime.find_key(key)?;
            Some(self.runtime.value(value).map(|value| Fact::new(key, value)))
        };
        pairs.iter().filter_map(fact).collect()
    }

    /// A runtime keeps every word that it is given, so a long file needs a fresh one now and then.
    fn forget_names(&mut self) -> Result {
        let mut fresh = Runtime::new(self.runtime.config().clone())?;
        fresh.set_simd(self.runtime.simd())?;
        for (_, database) in self.runtime.mounts() {
            fresh.mount(database.clone())?;
        }
        self.runtime = fresh;
        Ok(())
    }

    fn answer(&mut self, facts: &[Fact], out: &mut Output) -> Result {
        let layers = [facts];
        let query = Query::new(&layers);
        if self.wants_ties { self.show_ties(&query, out) } else { self.show_winner(&query, out) }
    }

    fn show_ties(&mut self, query: &Query<'_>, out: &mut Output) -> Result {
        let best = self.runtime.find_best(query, &mut self.ties)?;
        if best.count > self.ties.len() {
            self.ties.resize(best.count, RuleHandle::from_bits(0));
            self.runtime.find_best(query, &mut self.ties)?;
        }
        let rules = self.ties[..best.count].iter().filter_map(|&tie| self.runtime.rule(tie));
        let mut names: Vec<_> = rules.map(|rule| rule.name()).collect();
        names.sort_by_cached_key(|name| name.to_ascii_lowercase());
        if out.is_json() {
            out.json(&json!({"type": "ties", "score": json::score(best.score), "rules": names}))
        } else {
            out.row(&[&best.score.to_string(), &names.join(",").to_ascii_lowercase()])
        }
    }

    fn show_winner(&self, query: &Query<'_>, out: &mut Output) -> Result {
        let explanation = self.runtime.bare_moment(query)?.explain(0);
        let (winner, line) = (explanation.winner(), explanation.line.as_ref());
        if out.is_json() {
            return out.json(&json!({
                "type": "answer",
                "rule": winner.map(|winner| &winner.name),
                "score": json::score(winner.map_or(Score::ZERO, |winner| winner.score)),
                "line": line.map(|line| &line.name),
                "text": line.map(|line| &line.text),
            }));
        }
        let Some(winner) = winner else { return out.line("no rule matches") };
        let said = match line {
            Some(line) if line.text.is_empty() => line.name.clone(),
            Some(line) => format!("{} \"{}\"", line.name, line.text),
            None => "silence".into(),
        };
        out.line(format_args!("{} (score {}): {said}", winner.name, winner.score))
    }
}
