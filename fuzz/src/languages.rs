//! Translators' files, and the packs that are built of them.

use crate::samples::{self, GAME};
use crate::{choices::noise, game::Game, pace::goes_deep, parts};
use sayso::language::{Languages, Pack};
use sayso_compiler::export::to_csv;
use sayso_compiler::translation::{Catalog, Format, Review};
use std::sync::LazyLock;

fn read(bytes: &[u8]) -> Option<Catalog> {
    Catalog::read("fuzz", bytes, None).ok().flatten()
}

fn written(catalog: &Catalog) -> Vec<u8> {
    match catalog.format {
        Format::Po => catalog.to_po().into(),
        Format::Xliff => catalog.to_xliff().into(),
        Format::Sheet => to_csv(&[catalog.clone().into()]).into(),
    }
}

/// A string table, or a pack whose checksum is made good.
pub fn run(input: &[u8]) -> bool {
    let Some(catalog) = read(input) else {
        let mut pack = input.to_vec();
        parts::reseal(&mut pack);
        return Pack::open(pack).map(|pack| goes_deep().then(|| speak(pack))).is_ok();
    };
    if !goes_deep() {
        return true;
    }
    if let Some(pack) = Review::new(&catalog, &GAME).pack(&GAME, "ru") {
        speak(Pack::open(pack).expect("a pack that was built does not open"));
    }
    let mut export = Catalog::pseudo(&GAME);
    export.format = catalog.format;
    if export.merge(catalog).is_ok() {
        assert!(read(&written(&export)).is_some(), "its own export is refused");
    }
    true
}

fn speak(pack: Pack) {
    let (mut game, mut languages) = (Game::new([&*GAME], 0).unwrap(), Languages::default());
    let tag = pack.language().to_owned();
    languages.mount(pack).unwrap();
    _ = (languages.set_subtitles(&tag), languages.set_voice(&tag));
    game.play(&noise(1, 40));
    let (runtime, listener) = (&game.runtime, game.runtime.find_speaker(1));
    let cue = runtime.speakers().iter().find_map(|&it| runtime.current_line(it).unwrap());
    for line in runtime.lines() {
        let audio = languages.voice(line).and_then(|voice| voice.audio);
        for text in audio.into_iter().chain([languages.line_text(line)]) {
            text.display(runtime, cue, listener).to_string();
        }
    }
}

fn russian() -> Catalog {
    let mut catalog = Catalog::pseudo(&GAME);
    catalog.language = Some("ru".into());
    let varying = [
        "{n, plural, =0 {нет} one {# монета} few {# монеты} many {# монет} other {# монеты}}",
        "{listener.who, select, a {Он[!] тут} other {Она {hp} '{тут}'}}",
    ];
    for (entry, text) in catalog.entries.iter_mut().zip(varying) {
        entry.translation = text.into();
    }
    catalog
}

pub static PACK: LazyLock<Vec<u8>> =
    LazyLock::new(|| Review::new(&russian(), &GAME).pack(&GAME, "ru").unwrap());

pub fn seeds() -> Vec<Vec<u8>> {
    let (mut catalog, mut seeds) = (russian(), vec![PACK.clone()]);
    for entries in std::mem::take(&mut catalog.entries).chunks(2) {
        catalog.entries = entries.to_vec();
        seeds.extend(Review::new(&catalog, &GAME).pack(&GAME, "ru"));
        seeds.extend([Format::Po, Format::Xliff, Format::Sheet].map(|format| {
            catalog.format = format;
            written(&catalog)
        }));
    }
    [seeds, samples::of_kind("po")].concat()
}
