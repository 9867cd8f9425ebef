//! Bots in whole levels.

mod recast;
mod referee;

use referee::Referee;
use sayso::{Database, SECOND};
use sayso_tools::simulation::bots::{Game, Level, Options, Playtest, Scene, cast};
use std::path::Path;
use std::sync::LazyLock;

pub static TOWN: LazyLock<Level> = LazyLock::new(|| Level::new(&Scene::town()).unwrap());

fn build(script: &str) -> Database {
    sayso_compiler::compile_text("bots.say", script, &Default::default()).database().unwrap()
}

pub fn play(
    level: &Level,
    databases: &[Database],
    seed: u64,
    look: impl FnMut(&Game<'_>),
) -> Playtest {
    let options =
        Options { names: cast(databases, 4), skill: 50, seed, is_recorded: !databases.is_empty() };
    Game::new(level, databases, &options).unwrap().play(look).unwrap()
}

#[test]
fn four_bots_finish_the_town_fairly() {
    for seed in 0..3 {
        let (mut referee, mut harsh) = (Referee::default(), Referee::default());
        let run = play(&TOWN, &[], seed, |game| {
            referee.watch(game, &TOWN, 0);
            if game.now() < 60 * SECOND {
                harsh.watch(game, &TOWN, SECOND);
            }
        });
        assert!(
            run.run.finished && run.kills > 30 && referee.acts > 500,
            "{}",
            sayso_tools::Event::from(&run)
        );
        assert_eq!((run.friendly_hits, referee.fouls), (0, 0), "seed {seed}");
        assert!(harsh.fouls > 0, "the referee can fail");
    }
}

#[test]
fn a_seed_gives_one_run_whose_picture_keeps_text_as_text() {
    let databases = [build(
        r#"rule Go { concept LevelStart  line go "<b> & \"c\"" }  rule Mine { concept Idle  criteria who=ada  line mine "Hm." }"#,
    )];
    let [first, second, other] = [5, 5, 6].map(|seed| play(&TOWN, &databases, seed, |_| {}));
    assert!(first.log == second.log && first.log != other.log);
    let picture = first.picture(&TOWN);
    assert!(
        picture.contains("&#60;b&#62; &#38; &#34;c&#34;")
            && picture.contains(" ada: Hm.")
            && !picture.contains("<b>")
    );
}

/// A square floor as an object of a Wavefront file, with corners that count back from its end.
fn floor(name: &str, [x, y, z]: [f32; 3], [wide, deep]: [f32; 2]) -> String {
    let corners = [[x, z], [x, z + deep], [x + wide, z + deep], [x + wide, z]];
    format!(
        "o {name}\n{}f -4 -3 -2 -1\n",
        corners.map(|[x, z]| format!("v {x} {y} {z}\n")).concat()
    )
}

fn level(text: &str) -> Result<Level, String> {
    Scene::from_obj(Path::new("a.obj"), text)
        .and_then(|it| Level::new(&it))
        .map_err(|it| it.to_string())
}

#[test]
fn a_level_s_objects_give_its_markers_and_its_gaps_give_links() {
    let text = [
        floor("exit_road", [0.0; 3], [20.0, 6.0]),
        floor("Far", [21.4, 0.0, 0.0], [10.0, 6.0]),
        floor("Roof", [31.4, 3.0, 0.0], [10.0, 6.0]),
        floor("Cellar", [41.4, 0.0, 0.0], [20.0, 6.0]),
        "o Ladder.001\nv 31.3 0 3\nv 31.3 3 3\nv 31.3 3 3.5\nf -3 -2 -1\n".into(),
        "o prop_wall\nv 10 0 -1\nv 11 1 7\nv 11 0 7\nf -3 -2 -1\n".into(),
        floor("Start", [1.0, 0.0, 2.0], [1.0; 2]),
        floor("EXIT", [59.0, 0.0, 2.0], [1.0; 2]),
    ];
    let mut crossed = Vec::new();
    let run = play(&level(&text.concat()).unwrap(), &[], 0, |game| {
        crossed.extend(game.bodies.state(1).unwrap().crossing.map(|it| format!("{:?}", it.kind)));
    });
    crossed.dedup();
    assert!(run.run.finished && crossed == ["Climb", "Jump", "Ladder", "Drop"], "{crossed:?}");
}

#[test]
fn a_level_that_cannot_be_played_says_why() {
    let ground = floor("Floor", [0.0; 3], [30.0, 6.0]);
    let with = |name, at| ground.clone() + &floor(name, at, [3.0; 2]);
    let cases = [
        ("v 0 0 0\nv 1 0,5 0\n".into(), "a.obj:2: position parse error in \"v 1 0,5 0\""),
        (
            "v 0 0 0\nf 1 2 3\n".into(),
            "a.obj:2: the object that ends here has a face with a vertex that is not there",
        ),
        ("start 0\nexit 1\n".into(), "a.obj: it has no faces to walk on"),
        (
            floor("Void", [f32::NAN; 3], [1.0; 2]),
            "a.obj: the object \"Void\" has a coordinate that is not a number",
        ),
        (
            floor("Floor", [0.0; 3], [3000.0, 600.0]),
            "it is 3000 across, and may be 400 at most; export it in metres",
        ),
        (floor("Ceiling", [0.0; 3], [-30.0, 6.0]), "it has no floor that a person fits on"),
        (floor("Floor", [0.0; 3], [3.0; 2]), "its start and its exit are in one area"),
        (with("start", [0.0, 9.0, 0.0]), "the start at 1.5 9.0 1.5 is not on a floor"),
        (
            with("start", [0.0; 3]) + &floor("start.001", [1.0; 3], [1.0; 2]),
            "a.obj: the object \"start.001\" is a second start",
        ),
        (
            with("ladder", [0.0, 9.0, 0.0]),
            "the ladder at 1.5 9.0 1.5 has no floor beside one of its ends",
        ),
        (
            with("start", [0.0; 3])
                + &floor("Isle", [50.0, 0.0, 0.0], [5.0; 2])
                + &floor("exit", [51.0, 0.0, 1.0], [1.0; 2]),
            "there is no way from the start to the exit",
        ),
    ];
    for (text, start) in cases {
        let message = level(&text).err().expect(start);
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn a_face_with_a_wild_index_is_refused_by_its_line() {
    let read = |corner: &str| {
        let text = format!("v 0 0 0\nv 0 0 3\nv 3 0 0\nf {corner} 2 3\no next");
        Scene::from_obj(Path::new("a.obj"), &text).map(drop).map_err(|it| it.to_string())
    };
    assert_eq!(["1", "-3", "1/0/0"].map(read), [Ok(()), Ok(()), Ok(())]);
    for corner in ["0", "-4", "1/-2", "1//-2", "6148914691236517206"] {
        assert!(read(corner).unwrap_err().starts_with("a.obj:4: this face has"), "{corner}");
    }
}
