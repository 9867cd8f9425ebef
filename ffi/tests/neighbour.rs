//! Some other Rust static library in the same game, with its own allocator and panics.

#[unsafe(no_mangle)]
pub extern "C" fn neighbour_survives_a_panic() -> bool {
    let payload = Box::new(vec![7u8; 100]);
    std::panic::catch_unwind(|| std::panic::resume_unwind(payload)).is_err()
}
