//! Shares a run's time between many inputs and deep ones.
//!
//! Every input is parsed. What may follow, such as playing a game on it, takes many times as long,
//! so it is done whenever the run is ahead of its pace. Outside a run it is always done, so that a
//! failing input fails again.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::LocalKey;
use std::{cell::RefCell, time::Duration, time::Instant};

/// A little over a million inputs in ten minutes.
const PACE: Duration = Duration::from_micros(560);
/// For the seeds.
const HEAD_START: Duration = Duration::from_secs(5);
/// One in so many gets time however late the run is.
const RAREST: u32 = 256;
/// How many inputs a spare serves.
const WEAR: u32 = 64;

static START: OnceLock<Instant> = OnceLock::new();
static INPUTS: AtomicU32 = AtomicU32::new(0);
static DEEP: AtomicU32 = AtomicU32::new(0);

pub fn start() {
    START.get_or_init(Instant::now);
}

pub fn is_running() -> bool {
    START.get().is_some()
}

/// Counts an input. Gives how many there have been, and how many of those went deep.
pub fn count() -> (u32, u32) {
    (INPUTS.fetch_add(1, Relaxed) + 1, DEEP.load(Relaxed))
}

/// Whether this input goes on to the slow stages. Ask once for each.
pub fn goes_deep() -> bool {
    let inputs = INPUTS.load(Relaxed);
    let is_ahead = START.get().is_none_or(|it| it.elapsed() < HEAD_START + PACE * inputs);
    let goes = is_ahead || inputs.is_multiple_of(RAREST);
    DEEP.fetch_add(goes.into(), Relaxed);
    goes
}

/// Something that takes longer to make than to give an input to.
pub type Spare<T> = RefCell<Option<T>>;

/// Lends the spare. In a run it serves a few inputs in a row, and otherwise one.
pub fn reuse<T, R>(
    spare: &'static LocalKey<Spare<T>>,
    make: impl FnOnce() -> T,
    work: impl FnOnce(&mut T) -> R,
) -> R {
    let is_worn = !is_running() || INPUTS.load(Relaxed).is_multiple_of(WEAR);
    let mut it = spare.take().filter(|_| !is_worn).unwrap_or_else(make);
    let result = work(&mut it);
    spare.set(Some(it));
    result
}
