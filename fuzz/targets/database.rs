#![no_main]

use sayso_fuzz::DATABASE;

libfuzzer_sys::fuzz_target!(init: DATABASE.prepare(), |input: &[u8]| DATABASE.run(input));

libfuzzer_sys::fuzz_mutator!(|file: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(8) {
        return libfuzzer_sys::fuzzer_mutate(file, size, most);
    }
    sayso_fuzz::mutate_database(&mut file[..size], seed);
    size.min(most)
});
