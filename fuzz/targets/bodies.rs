#![no_main]

use sayso_fuzz::BODIES;

libfuzzer_sys::fuzz_target!(init: BODIES.prepare(), |input: &[u8]| BODIES.run(input));
