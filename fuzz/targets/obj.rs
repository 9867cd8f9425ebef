#![no_main]

use sayso_fuzz::OBJ;

libfuzzer_sys::fuzz_target!(init: OBJ.prepare(), |input: &[u8]| OBJ.run(input));
