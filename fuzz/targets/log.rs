#![no_main]

use sayso_fuzz::LOG;

libfuzzer_sys::fuzz_target!(init: LOG.prepare(), |input: &[u8]| LOG.run(input));
