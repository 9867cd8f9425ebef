//! The compiler's tests, in one program so that they link once.

mod language;
mod matching;
