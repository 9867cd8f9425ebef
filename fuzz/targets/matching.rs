#![no_main]

use sayso_fuzz::MATCHING;

libfuzzer_sys::fuzz_target!(init: MATCHING.prepare(), |input: &[u8]| MATCHING.run(input));
