//! Four bots play the sample level with each of 200 seeds, under a referee and then against the clock.
//!
//! `cargo run --release -p sayso-benches --features bots --bin bots`. It fails if fewer than 190 runs
//! finish, if one is under 100 times real speed, or if a bot hits a teammate or acts unfairly.

#[path = "../../../tools/tests/it/bots/referee.rs"]
mod referee;

use sayso_benches::timing::once;
use sayso_tools::simulation::bots::{Game, Level, Options, Scene, cast};
use std::process::ExitCode;

const SEEDS: u64 = 200;

fn main() -> ExitCode {
    let script = include_str!("../../../examples/bots/bots.say");
    let compiled = sayso_compiler::compile_text("bots.say", script, &Default::default());
    let sample = [compiled.database().expect("the script is sound")];
    let level = Level::new(&Scene::town()).expect("the town can be played");
    let mut status = ExitCode::SUCCESS;
    for (name, databases) in [("the default director", &[][..]), ("examples/bots", &sample)] {
        let (mut totals, mut speeds) = ([0u64; 9], Vec::new());
        for seed in 0..SEEDS {
            let options =
                Options { names: cast(databases, 4), skill: 50, seed, is_recorded: false };
            let game = || Game::new(&level, databases, &options).expect("the game starts");
            let mut referee = referee::Referee::default();
            let run = game().play(|it| referee.watch(it, &level, 0)).expect("nothing fails");
            speeds.push(run.run.duration() as f64 * 1e3 / once(|| game().play(|_| {})));
            if !run.run.finished {
                println!("With {name}, {}", run.run.summary());
            }
            let is_whole = run.run.finished && run.survivors() == 4;
            let counts = [
                run.run.finished.into(),
                is_whole.into(),
                run.shots,
                run.friendly_hits,
                run.revives,
                run.heals,
            ];
            let counts = counts.map(u64::from).into_iter().chain([
                run.moves() as u64,
                referee.acts,
                referee.fouls,
            ]);
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
        speeds.sort_by(f64::total_cmp);
        let [finished, whole, shots, friendly, revives, heals, moves, acts, fouls] = totals;
        println!("With {name}, {finished} of {SEEDS} finish, {whole} with all four alive.");
        println!(
            "  {:.0} times real speed at the median, and {:.0} at the slowest",
            speeds[speeds.len() / 2],
            speeds[0]
        );
        println!(
            "  {shots} shots, of which {friendly} hit a teammate; {acts} acts, of which {fouls} were unfair"
        );
        println!(
            "  {revives} revives, {heals} heals, and {moves} bots moved for being out of place"
        );
        if finished < 190 || speeds[0] < 100.0 || friendly + fouls > 0 {
            status = ExitCode::FAILURE;
        }
    }
    status
}
