#![no_main]

use sayso_fuzz::TXT;

libfuzzer_sys::fuzz_target!(init: TXT.prepare(), |input: &[u8]| TXT.run(input));
