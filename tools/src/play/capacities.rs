//! Giving a session the room that a game has.

use crate::{Failure, Result, did_you_mean};
use sayso::{Capacity, Config};

/// As much as a log may ask for, so that every session can be replayed.
const MOST_BYTES: u64 = 8 << 30;

/// The capacity of this name, as `replay --suggest-config` spells it.
fn capacity(name: &str) -> Result<Capacity> {
    let names = || Capacity::ALL.iter().map(|it| it.name());
    let is_it = |it: &Capacity| it.name().eq_ignore_ascii_case(&name.replace('-', "_"));
    Capacity::ALL.iter().copied().find(is_it).ok_or_else(|| {
        let hint = Some(did_you_mean(name, names())).filter(|hint| !hint.is_empty());
        let hint =
            hint.unwrap_or_else(|| format!("; they are {}", Vec::from_iter(names()).join(", ")));
        Failure::new(format_args!("no capacity is called \"{name}\"{hint}"))
    })
}

/// Reads the two halves of `NAME=NUMBER`.
pub fn parse(name: &str, size: &str) -> Result<(Capacity, u32)> {
    let not_a_size =
        |_| Failure::new(format_args!("a capacity is a whole number, as in {name}=64"));
    Ok((capacity(name)?, size.parse().map_err(not_a_size)?))
}

pub fn apply(sizes: &[(Capacity, u32)], config: &mut Config) {
    sizes.iter().for_each(|&(capacity, size)| *config.capacity_mut(capacity) = size);
}

pub fn check(config: &Config) -> Result {
    match config.bytes(&[])? {
        0..=MOST_BYTES => Ok(()),
        _ => Err(Failure::new(format_args!("these capacities take over {} GB", MOST_BYTES >> 30))),
    }
}
