//! Times a studio's own databases on its own queries, and says where the time goes.

use sayso::{Config, Database, Simd};
use sayso_benches::game::{Game, levels};
use sayso_benches::timing::{self, Pass, race_all};
use sayso_benches::workload::parse_queries;
use sayso_compiler::model::Constant;
use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

const USAGE: &str = "usage: profile DB... QUERIES.tsv
Each DB is a .saydb or a source file. Each line of QUERIES.tsv is a query: key=value, with tabs between.";
/// How many queries and buckets are listed.
const LISTED: usize = 5;

fn open(path: &str) -> Result<Database, Box<dyn Error>> {
    if path.to_ascii_lowercase().ends_with(".saydb") {
        return Ok(Database::open(sayso::AlignedBytes::from(&std::fs::read(path)?[..]))?);
    }
    let compiled = sayso_compiler::compile_file(path, &Default::default());
    Ok(compiled.database().ok_or("it does not compile; `sayso build` says why")?)
}

fn read_text(path: &str) -> Result<String, Box<dyn Error>> {
    Ok(sayso_compiler::decode(&std::fs::read(path)?).to_string())
}

fn profile(databases: &[String], queries_path: &str) -> Result<(), Box<dyn Error>> {
    let databases = databases.iter().map(|path| open(path).map_err(|e| format!("{path}: {e}")));
    let databases = databases.collect::<Result<Vec<_>, _>>()?;
    let text = read_text(queries_path).map_err(|e| format!("{queries_path}: {e}"))?;
    let lines = (1..).zip(parse_queries(&text).map_err(|e| format!("{queries_path}:{e}"))?);
    let (line_numbers, queries): (Vec<usize>, Vec<_>) = lines.filter(|it| !it.1.is_empty()).unzip();
    if queries.is_empty() {
        return Err(format!("{queries_path}: there are no queries in it").into());
    }
    let (count, facts) = (queries.len(), queries.iter().map(Vec::len).sum::<usize>());
    let game = |level| -> Result<Game, sayso::Error> {
        let mut game = Game::new(Config::roomy(), &databases, &queries)?;
        game.runtime.set_simd(level).map(|()| game)
    };

    let mut best = game(Simd::best())?;
    let answered = (0..count).filter(|&query| best.query(query).count > 0).count();
    println!("queries: {count}, of which {answered} match; facts in each: {}", facts / count);
    if count < 1000 {
        println!("A CPU learns so few queries by heart. Give thousands for true figures.");
    }
    let pass = |level| game(level).map(|mut it| timing::pass(count, move |query| it.query(query)));
    let mut passes: Vec<Pass<'_>> = levels().map(pass).collect::<Result<_, _>>()?;
    println!("\nnanoseconds a query, with its facts handed over");
    for (level, time) in levels().zip(race_all(Duration::from_secs(3), &mut passes)) {
        println!("{time:>8.0}  {}", level.name());
    }
    let cold = timing::cold(count, |query| best.query(query));
    println!("{cold:>8.0}  {}, with a cold cache", Simd::best().name());

    let mut times: Vec<_> =
        timing::each(count, |it| best.query(it)).into_iter().enumerate().collect();
    times.sort_by(|a, b| b.1.total_cmp(&a.1));
    println!("\nthe slowest queries");
    for &(query, time) in times.iter().take(LISTED) {
        let concept = queries[query].iter().find_map(|(key, value)| match value {
            Constant::Word(word) if key.eq_ignore_ascii_case("concept") => Some(word.as_str()),
            _ => None,
        });
        let concept = concept.unwrap_or("no concept").escape_debug();
        println!("{time:>8.0}  line {}: {concept}", line_numbers[query]);
    }
    databases.iter().for_each(print_buckets);
    Ok(())
}

fn print_buckets(database: &Database) {
    let plain = |text: &str| text.replace(char::is_control, " ");
    println!("\nthe costliest buckets of {}, in tests", plain(database.name()));
    for bucket in sayso_compiler::pack::shape(database, LISTED).costliest {
        let path = if bucket.path.is_empty() { "all rules".into() } else { bucket.path.join(", ") };
        println!("{:>8}  {}", bucket.cost, plain(&path));
        bucket.causes.iter().for_each(|cause| println!("{:12}{}", "", plain(&cause.to_string())));
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some((queries, databases @ [_, ..])) = arguments.split_last() else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    match profile(databases, queries) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
