#![no_main]

use sayso_fuzz::SAVE;

libfuzzer_sys::fuzz_target!(init: SAVE.prepare(), |input: &[u8]| SAVE.run(input));
