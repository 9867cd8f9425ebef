#![no_main]

use sayso_fuzz::QUERIES;

libfuzzer_sys::fuzz_target!(init: QUERIES.prepare(), |input: &[u8]| QUERIES.run(input));
