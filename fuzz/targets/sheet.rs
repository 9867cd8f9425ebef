#![no_main]

use sayso_fuzz::SHEET;

libfuzzer_sys::fuzz_target!(init: SHEET.prepare(), |input: &[u8]| SHEET.run(input));
