#![no_main]

use sayso_fuzz::PRODUCTION;

libfuzzer_sys::fuzz_target!(init: PRODUCTION.prepare(), |input: &[u8]| PRODUCTION.run(input));
