//! Telling a mistyped name from another of its series.

/// Whether `rare` is `common` with a character added, lost or changed, or two swapped, other than
/// in the ways that tell names of a series apart: `room2`, `intro3b`, `DoorA`, `rick` and `nick`.
pub fn is_slip(rare: &str, common: &str) -> bool {
    let (rare, common): (Vec<_>, Vec<_>) = (rare.chars().collect(), common.chars().collect());
    let same = |(a, b): &(&char, &char)| a.eq_ignore_ascii_case(b);
    let head = rare.iter().zip(&common).take_while(same).count();
    let tail = rare[head..].iter().rev().zip(common[head..].iter().rev()).take_while(same).count();
    let (typed, meant) = (&rare[head..rare.len() - tail], &common[head..common.len() - tail]);
    let is_one_edit = match (typed, meant) {
        ([_], [_]) => head > 0,
        ([_], []) | ([], [_]) => true,
        ([a, b], [c, d]) => a.eq_ignore_ascii_case(d) && b.eq_ignore_ascii_case(c),
        _ => false,
    };
    let changed = || typed.iter().chain(meant);
    let starts_a_part = head > 0 && !rare[head - 1].is_alphabetic();
    let ends_a_part = tail == 0 || !rare[rare.len() - tail].is_lowercase();
    let is_series_letter = ends_a_part && (starts_a_part || changed().any(|c| c.is_uppercase()));
    is_one_edit && !is_series_letter && !changed().any(|c| c.is_numeric() || !c.is_ascii())
}

#[cfg(test)]
mod tests {
    use super::is_slip;

    #[test]
    fn a_slip_is_one_edit_that_does_not_mark_a_series() {
        for typed in ["helth", "healht", "heallth", "Heakth", "healt", "ealth"] {
            assert!(is_slip(typed, "health"), "{typed}");
        }
        let others =
            [("room2", "room1"), ("intro3b", "intro3a"), ("DoorA", "DoorB"), ("rick", "nick")];
        for (rare, common) in others.into_iter().chain([("health", "HEALTH"), ("hlth", "health")]) {
            assert!(!is_slip(rare, common), "{rare}");
        }
    }
}
