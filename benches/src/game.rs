//! sayso, driven as a Rust game drives it.

use crate::workload::{NamedFacts, Packed, Workload, answer};
use sayso::{Best, Config, Database, Fact, Query, RuleHandle, Runtime, Simd, Value};
use sayso_compiler::model::Constant;

/// Room for any workload's ties.
pub const TIES: usize = 256;

pub struct Game {
    pub runtime: Runtime,
    pub queries: Packed<Fact>,
    pub ties: [RuleHandle; TIES],
}

pub fn levels() -> impl Iterator<Item = Simd> {
    Simd::ALL.iter().copied().filter(|level| level.is_available())
}

impl Game {
    /// Mounts `databases`, then looks up the names in `queries`.
    pub fn new(
        config: Config,
        databases: &[Database],
        queries: &[NamedFacts],
    ) -> Result<Self, sayso::Error> {
        let mut runtime = Runtime::new(config)?;
        for database in databases {
            runtime.mount(database.clone())?;
        }
        let mut failure = Ok(());
        let queries = Packed::new(queries, |key, value| {
            fact(&mut runtime, key, value).unwrap_or_else(|error| {
                failure = Err(error);
                Fact::new(sayso::Key(0), Value::MISSING)
            })
        });
        failure.map(|()| Self { runtime, queries, ties: [RuleHandle::from_bits(0); TIES] })
    }

    /// A game that has been seen to give the right answers at `level`.
    pub fn verified(workload: &Workload, level: Simd) -> Self {
        let databases = std::slice::from_ref(&workload.database);
        let mut game =
            Self::new(Config::default(), databases, &workload.queries).expect("there is room");
        game.runtime.set_simd(level).expect("the CPU has the level");
        workload.verify(level.name(), |query| {
            let best = game.query(query);
            game.answer(best)
        });
        game
    }

    /// A bare match, with all of a query's facts handed over.
    #[inline]
    pub fn query(&mut self, query: usize) -> Best {
        let layers = [&self.queries[query]];
        self.runtime.find_best(&Query::new(&layers), &mut self.ties).expect("the query is sound")
    }

    /// The last query's answer.
    pub fn answer(&self, best: Best) -> String {
        let name = |&tie| self.runtime.rule(tie).expect("the rule is mounted").name();
        answer(best.score, self.ties[..best.count.min(TIES)].iter().map(name))
    }
}

fn fact(runtime: &mut Runtime, key: &str, value: &Constant) -> Result<Fact, sayso::Error> {
    let value = match value {
        Constant::Number(number) => Value::number(*number),
        Constant::Word(word) => runtime.word(word)?.into(),
    };
    Ok(Fact::new(runtime.key(key)?, value))
}
