//! Four shipped games' rules, and Mapbase's, give the known answers.

use super::{LEVELS, Mounted, in_float_mode};
use sayso_compiler::{Dialect, Options, compile_file, model::Constant, naive::value_of};
use sayso_kernel::Score;
use std::path::PathBuf;

fn check(game_name: &str) -> Mounted {
    let (game, usual_queries) = check_in(None, game_name, 4000);
    assert!(usual_queries > 3800, "the quick path took only {usual_queries} queries");
    game
}

/// Also gives how many of the queries the quick path took.
fn check_in(dialect: Option<Dialect>, game_name: &str, count: usize) -> (Mounted, usize) {
    let folder = PathBuf::from(std::env::var_os("SAYSO_CORPUS").unwrap()).join(game_name);
    let read = |name| std::fs::read_to_string(folder.join(name)).unwrap();
    let (queries, answers) = (read("queries.tsv"), read("expected.tsv"));
    assert_eq!([&queries, &answers].map(|text| text.lines().count()), [count; 2]);
    let entry = folder.join("scripts/talker/response_rules.txt");
    let mut options = Options::default();
    options.dialect = dialect;
    let mut game = Mounted::new(compile_file(entry, &options).database().unwrap(), &[]);
    let mut usual_queries = 0;

    for (number, (query, expected)) in (1..).zip(queries.lines().zip(answers.lines())) {
        let pairs = query.split('\t').filter_map(|fact| fact.split_once('='));
        // Patterns see how a numeral is spelled, so they get it as a word.
        let value = |text: &str| {
            value_of(text).map(|it| dialect.map_or(it, |_| Constant::Word(text.into())))
        };
        let facts: Vec<_> =
            pairs.filter_map(|(key, text)| Some(game.fact(key, &value(text)?))).collect();
        for (&lanes, flush) in LEVELS.iter().flat_map(|lanes| [(lanes, false), (lanes, true)]) {
            let search = || {
                let full = game.best(lanes, (&[&facts], None), Score::ZERO, |_| true);
                (full, game.best_usual(lanes, &facts, None))
            };
            let (full, usual) = in_float_mode(flush, search);
            assert!(usual.is_none_or(|usual| usual == full), "query {number}");
            let (score, mut ties) = full;
            ties.iter_mut().for_each(|name| name.make_ascii_lowercase());
            ties.sort();
            let (found, level) = (format!("{score}\t{}", ties.join(",")), lanes.level());
            assert_eq!(found, expected, "query {number}, {level:?}, flushing: {flush}");
        }
        usual_queries += usize::from(game.best_usual(LEVELS[0], &facts, None).is_some());
    }
    (game, usual_queries)
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn mapbase_answers_right() {
    check_in(Some(Dialect::Mapbase), "mapbase", 2000);
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn l4d2_answers_right_from_at_most_128_bytes_a_rule() {
    let game = check("l4d2");
    let database = game.matcher.database();
    let bytes = database.index().bytes() / database.tables().rules.rules.len();
    assert!(bytes <= 128, "{bytes} bytes a rule");
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn tf2_answers_right() {
    check("tf2");
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn csgo_answers_right() {
    check("csgo");
}

#[test]
#[ignore = "needs SAYSO_CORPUS"]
fn hl2_answers_right() {
    check("hl2");
}
