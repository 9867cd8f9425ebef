#![no_main]

use sayso_fuzz::ACTIONS;

libfuzzer_sys::fuzz_target!(init: ACTIONS.prepare(), |input: &[u8]| ACTIONS.run(input));
