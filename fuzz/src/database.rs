//! Databases: whatever opens is mounted, listed, queried, spoken, explained and saved.

use crate::samples::{self, GAME, MOD};
use crate::{choices::noise, game::Game, pace::goes_deep, parts};
use sayso::{AlignedBytes, Database};
use sayso_compiler::{Options, compile_text};
use sayso_kernel::container::HEADER;

/// Resealing leaves the input's own checksum free, so that is the game's seed.
pub fn run(input: &[u8]) -> bool {
    let Some(&seed) = input.get(HEADER - 8..).and_then(<[u8]>::first_chunk) else { return false };
    let (seed, mut bytes) = (u64::from_le_bytes(seed), input.to_vec());
    parts::reseal(&mut bytes);
    let Ok(database) = Database::open(AlignedBytes::from(&bytes[..])) else { return false };

    if !goes_deep() {
        return true;
    }

    let is_mod = !database.tables().names.imports.is_empty() || seed % 4 == 0;
    let beside = is_mod.then_some(&*GAME);
    let Ok(mut game) = Game::new(beside.into_iter().chain([&database]), seed) else { return false };
    game.survey();
    game.play(&noise(seed, 250));
    game.save_and_load();
    if seed % 8 == 1 {
        let mut options = Options::default();
        options.base = Some(database);
        let compiled = compile_text("mod.say", include_str!("../samples/mod.say"), &options);
        assert!(compiled.diagnostics().iter().all(|it| it.code != "internal"));
    }
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let compile = |name: &'static str| {
        let (samples, options) = (samples::of_kind(&name[2..]), Options::default());
        let texts = samples.into_iter().map(|text| sayso_compiler::decode(&text));
        texts.filter_map(move |text| compile_text(name, &text, &options).database())
    };
    let all = compile("a.say").chain(compile("a.txt")).chain([MOD.clone()]);
    all.map(|database| database.bytes().to_vec()).filter(|bytes| bytes.len() < 24_000).collect()
}

/// Changes a few four-byte fields in place. Inserting or removing a byte would only ever give a
/// file that is refused.
pub fn mutate_database(file: &mut [u8], seed: u32) {
    let (mut random, (fields, _)) = (fastrand::Rng::with_seed(seed.into()), file.as_chunks_mut());
    for _ in 0..random.usize(1..=3).min(fields.len()) {
        let at = random.usize(..fields.len());
        let old = u32::from_le_bytes(fields[at]);
        let new = match random.u8(..7) {
            0 => old.wrapping_add(1),
            1 => old.wrapping_sub(1),
            2 | 3 => random.u32(..12),
            4 => old ^ 1 << random.u32(..32),
            5 => [u32::MAX, u32::MAX - 1, 1 << 31, i32::MAX as u32, 0xffff][random.usize(..5)],
            _ => u32::from_le_bytes(fields[at.saturating_sub(random.usize(1..40))]),
        };
        fields[at] = new.to_le_bytes();
    }
}
