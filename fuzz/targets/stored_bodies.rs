#![no_main]

use sayso_fuzz::STORED_BODIES;

libfuzzer_sys::fuzz_target!(init: STORED_BODIES.prepare(), |input: &[u8]| STORED_BODIES.run(input));
