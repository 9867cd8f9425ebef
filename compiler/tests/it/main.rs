//! The compiler's tests, in one program so that they link once.

mod checks;
mod emit;
mod exports;
mod language;
mod matching;
mod sheets;
mod translations;
