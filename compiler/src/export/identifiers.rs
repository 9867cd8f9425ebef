//! Any names as identifiers of a language like C.

use ahash::AHashMap;
use sayso_kernel::identity::of_name;

/// The first line of such a file, by which a later export knows that it may replace it.
pub(super) const OPENING: &str = "// Written by `sayso export header`. Do not edit it.";

/// A different identifier for each of `names`, in ASCII, which is none of the `reserved` words.
///
/// Names that would share one all get a suffix. So adding a name may break the code that uses
/// another, but never changes what that code means.
pub(super) fn identifiers(names: &[String], reserved: impl Fn(&str) -> bool) -> Vec<String> {
    let mut all = Vec::from_iter(names.iter().map(|name| mangle(name, &reserved)));
    loop {
        let mut counts = AHashMap::<_, usize>::new();
        all.iter().for_each(|identifier| *counts.entry(identifier.clone()).or_default() += 1);
        if counts.len() == all.len() {
            return all;
        }
        for (position, (identifier, name)) in all.iter_mut().zip(names).enumerate() {
            if counts[&*identifier] > 1 {
                let suffix = format!("_{:06x}", of_name(name) >> 40);
                *identifier = match identifier.ends_with(&suffix) {
                    // The hashes clash too.
                    true => format!("{identifier}_{position}"),
                    false => format!("{}{suffix}", identifier.trim_end_matches('_')),
                };
            }
        }
    }
}

fn mangle(name: &str, reserved: impl Fn(&str) -> bool) -> String {
    let spelled = String::from_iter(name.chars().map(|c| match c {
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ if c.is_ascii() => "_".into(),
        _ => format!("_u{:04x}_", u32::from(c)),
    }));
    // Two underscores, or one in front of a letter, are the compiler's.
    let mut identifier = Vec::from_iter(spelled.split('_').filter(|it| !it.is_empty())).join("_");
    // Capitals are for macros, such as EOF, and Source's TLK_IDLE.
    if !name.contains(|c: char| c.is_ascii_lowercase()) {
        identifier.make_ascii_lowercase();
    }
    match identifier.chars().next() {
        None => "unnamed".into(),
        Some('0'..='9') => format!("_{identifier}"),
        _ if reserved(&identifier) => identifier + "_",
        _ => identifier,
    }
}
