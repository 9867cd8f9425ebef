//! Quests and a pacing director.
#![no_std]
