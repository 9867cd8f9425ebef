#![no_main]

use sayso_fuzz::LEVEL;

libfuzzer_sys::fuzz_target!(init: LEVEL.prepare(), |input: &[u8]| LEVEL.run(input));
