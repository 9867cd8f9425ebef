//! The simulated team.

use sayso::SECOND;
use sayso_story::format::Tuning;
use sayso_tools::simulation::{STEP, Team, simulate, street};

#[test]
fn a_simulation_is_the_same_on_every_platform_and_its_chart_keeps_names_as_text() {
    let mut tuning = Tuning::default();
    tuning.waves[1].kind = "<a & \"b\">\u{1b}".into();
    let run = simulate(&tuning, street(1000, &tuning), Team::default(), 1).unwrap();
    assert_eq!(
        run.summary(),
        "seed 1: finished in 10:38; peaks 5, mobs 3, specials 15, bosses 3; 22% of the time in Relax"
    );
    assert!(run.samples.len() as u64 * STEP > 500 * SECOND);
    let chart = run.chart().to_string();
    assert!(chart.contains("&#60;a &#38; &#34;b&#34;&#62;\u{fffd}") && !chart.contains("<a"));
}
