//! Decides what a game character says next.
