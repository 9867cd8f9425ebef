#![no_main]

use sayso_fuzz::SAY;

libfuzzer_sys::fuzz_target!(init: SAY.prepare(), |input: &[u8]| SAY.run(input));
