#![no_main]

use sayso_fuzz::PLAY;

libfuzzer_sys::fuzz_target!(init: PLAY.prepare(), |input: &[u8]| PLAY.run(input));
