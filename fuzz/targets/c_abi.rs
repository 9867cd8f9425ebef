#![no_main]

use sayso_fuzz::C_ABI;

libfuzzer_sys::fuzz_target!(init: C_ABI.prepare(), |input: &[u8]| C_ABI.run(input));
