//! The inspector's views of a log.

use crate::choices::{Choices, noise};
use crate::samples::{GAME, MOD, STAGE};
use sayso_compiler::MemoryFiles;
use sayso_tools::inspect::{Input, Inspector};

const VIEWS: &str = "actions changes conversations find ground heard level rule search status story \
    timeline tracks transcript why";
const PARAMETERS: &str = "actor at concept count fact first from kind line mark mesh misses order \
    performance pixels quest rule speaker speaker_id step to words";
const VALUES: &str = "0 1 2 3 0.5 9 -1 1e30 NaN 18446744073709551615 a Greet g1 hp Errand é";

pub fn inspect(log: &[u8], seed: u64) {
    let (mut files, paths) = (MemoryFiles::default(), ["game.saydb", "mod.saydb", "stage.saydb"]);
    files.insert("a.saylog", log);
    paths.iter().zip([&GAME, &MOD, &STAGE]).for_each(|(path, it)| files.insert(path, it.bytes()));
    let (input, paths) = (Input::Log("a.saylog".into()), paths.map(Into::into).into());
    let inspector = Inspector::open_with_spacing(input, paths, files.into(), Some(300));
    let (bytes, words) = (noise(seed, 64), |text: &'static str| Vec::from_iter(text.split(' ')));
    let (choices, [views, names, values]) =
        (&mut Choices(&bytes), [VIEWS, PARAMETERS, VALUES].map(words));
    for _ in 0..3 {
        let view = choices.any(&views).unwrap();
        let asked = choices.up_to(9, |it| (it.any(&names).unwrap(), it.any(&values).unwrap()));
        _ = inspector.answer(view, &asked.into_iter().collect()).expect("there is such a view");
    }
}
