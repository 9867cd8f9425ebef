#![no_main]

use sayso_fuzz::EDITOR;

libfuzzer_sys::fuzz_target!(init: EDITOR.prepare(), |input: &[u8]| EDITOR.run(input));
