//! Bare matches, which remember nothing, and files of them.

use crate::event::{Event, Points};
use crate::{Failure, Remark, Result, Sink, facts};
use sayso::{Capacity, Error, Fact, Query, RuleHandle, Runtime, Score};
use std::path::Path;

pub struct Queries {
    runtime: Runtime,
    wants_ties: bool,
    ties: Vec<RuleHandle>,
}

impl Queries {
    /// If it `wants_ties`, an answer is every rule with the best score, not one rule and a line.
    pub fn new(runtime: Runtime, wants_ties: bool) -> Self {
        Self { runtime, wants_ties, ties: Vec::new() }
    }

    /// Answers a query from each line of `text`. `path` is what errors call it.
    pub fn answer_file(&mut self, path: &Path, text: &str, sink: &mut dyn Sink) -> Result {
        let lines = (1..).zip(text.lines().map(|line| line.trim_matches(facts::is_blank)));
        // A slip tends to be in every row, so each check speaks once.
        let mut checks: Vec<Check> = vec![
            |_, (_, value)| facts::decimal_comma(value),
            |runtime, (_, value)| swallowed_text(runtime, value),
            |runtime, (_, value)| other_slip(runtime, value),
            |runtime, (key, _)| facts::marked_key(runtime, key),
        ];
        for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with("//"))
        {
            let place = || format!("{}:{number}", path.display());
            let at_line = |why| Failure::new(format_args!("{}: {why}", place()));
            let pairs = split_query(line).map_err(at_line)?;
            let mut warnings = Vec::new();
            checks.retain(|check| {
                let found = pairs.iter().find_map(|&pair| check(&self.runtime, pair));
                found.map(|message| warnings.push(message)).is_none()
            });
            for message in warnings {
                sink.emit(Remark::Warning { place: Some(place()), message }.into())?;
            }
            let facts = self.make_facts(&pairs).map_err(at_line)?;
            sink.emit(self.answer(&facts)?)?;
        }
        Ok(())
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
            let key = self.runtime.find_key(&facts::key_as_meant(&self.runtime, key))?;
            let value = facts::as_meant(&self.runtime, value);
            Some(self.runtime.value(&value).map(|value| Fact::new(key, value)))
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

    pub fn answer(&mut self, facts: &[Fact]) -> Result<Event> {
        let layers = [facts];
        let query = Query::new(&layers);
        if self.wants_ties { self.ties(&query) } else { self.winner(&query) }
    }

    fn ties(&mut self, query: &Query<'_>) -> Result<Event> {
        let best = self.runtime.find_best(query, &mut self.ties)?;
        if best.count > self.ties.len() {
            self.ties.resize(best.count, RuleHandle::from_bits(0));
            self.runtime.find_best(query, &mut self.ties)?;
        }
        let rules = self.ties[..best.count].iter().filter_map(|&tie| self.runtime.rule(tie));
        let mut rules: Vec<_> = rules.map(|rule| rule.name().to_owned()).collect();
        rules.sort_by_cached_key(|name| name.to_ascii_lowercase());
        Ok(Event::Ties { score: Points(best.score), rules })
    }

    fn winner(&self, query: &Query<'_>) -> Result<Event> {
        let explanation = self.runtime.bare_moment(query)?.explain(0);
        let (rule, score) = explanation.winner().map(|it| (it.name.clone(), it.score)).unzip();
        let (line, text) = explanation.line.map(|line| (line.name, line.text)).unzip();
        Ok(Event::Answer { rule, score: Points(score.unwrap_or(Score::ZERO)), line, text })
    }
}

/// Gives a warning about a key and its value.
type Check = fn(&Runtime, (&str, &str)) -> Option<String>;

/// A comment or another fact that has become part of `value`, for want of a tab or a line's end.
fn swallowed_text(runtime: &Runtime, value: &str) -> Option<String> {
    let mut later = value.split([' ', '\u{a0}', ',', ';']).skip(1);
    let advice = later.find_map(|word| match word.split_once('=') {
        _ if word.starts_with("//") => Some("put a comment on a line of its own"),
        fact => runtime.find_key(fact?.0).map(|_| "put a tab before each fact"),
    })?;
    let is_new = runtime.find_word(value).is_none();
    is_new.then(|| format!("all of \"{}\" is one value; {advice}", facts::excerpt(value)))
}

fn other_slip(runtime: &Runtime, value: &str) -> Option<String> {
    let value = facts::as_meant(runtime, value);
    facts::value_slip(runtime, &value).filter(|_| facts::decimal_comma(&value).is_none())
}

fn split_query(line: &str) -> Result<Vec<(&str, &str)>> {
    let fields = line.split('\t').filter(|field| !field.trim().is_empty());
    let pairs = fields.map(facts::split).collect::<Result<Vec<_>>>()?;
    // A value may hold anything, but one that seems to hold the other facts is a mistake.
    if let [(_, value)] = pairs[..]
        && value.split_once('=').is_some_and(|(before, _)| before.contains([' ', ',', ';']))
    {
        return Err(Failure::new("put tabs between the facts, not blanks, commas or semicolons"));
    }
    Ok(pairs)
}
