#![no_main]

use sayso_fuzz::C_AGENTS;

libfuzzer_sys::fuzz_target!(init: C_AGENTS.prepare(), |input: &[u8]| C_AGENTS.run(input));
