#![no_main]

use sayso_fuzz::STAGE;

libfuzzer_sys::fuzz_target!(init: STAGE.prepare(), |input: &[u8]| STAGE.run(input));
