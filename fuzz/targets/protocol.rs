#![no_main]

use sayso_fuzz::PROTOCOL;

libfuzzer_sys::fuzz_target!(init: PROTOCOL.prepare(), |input: &[u8]| PROTOCOL.run(input));
