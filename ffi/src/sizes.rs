//! How large each struct that may grow was in the release that brought it.

use crate::pointers::Growable;
use crate::*;
use core::mem::offset_of;

const fn size_of_field<T, Field>(_: fn(&T) -> &Field) -> usize {
    size_of::<Field>()
}

/// Takes each struct with the field that it first ended in, since sizes differ between targets.
macro_rules! first_ended_in {
    ($($name:ident . $last:ident,)*) => {
        $(
            // SAFETY: it is `repr(C)`, and its fields are numbers and pointers, for which any bytes
            // are valid. The assertion checks the rest.
            unsafe impl Growable for $name {
                const FIRST_SIZE: usize = {
                    assert!(offset_of!(Self, size) == 0);
                    let end = offset_of!(Self, $last) + size_of_field(|it: &Self| &it.$last);
                    end.next_multiple_of(align_of::<Self>())
                };
            }
        )*

        #[cfg(test)]
        #[allow(dead_code, reason = "only some targets can run its test")]
        const FIRST_SIZES: &[(&str, usize)] = &[$((stringify!($name), $name::FIRST_SIZE)),*];
    };
}

// A new field changes no line here. It must need no more alignment than its struct has.
first_ended_in! {
    sayso_hooks.fatal,
    sayso_database_info.length,
    sayso_config.reserved,
    sayso_usage.needed,
    sayso_query.layer_count,
    sayso_cue.text,
    sayso_host.trace,
    sayso_moment_info.time,
    sayso_rule_info.location,
    sayso_line_info.location,
    sayso_reason.time,
    sayso_voice.point_of_no_return,
    sayso_compile_options.on_file,
    sayso_level.cache_count,
    sayso_director_info.players,
    sayso_action_class.answer,
    sayso_actions_config.reserved,
    sayso_stage_config.cues,
    sayso_stage_cue.blends,
    sayso_mesh_data.reach,
    sayso_surroundings.link_cost,
    sayso_path_query.body,
    sayso_bodies_config.search,
    sayso_body.reserved,
    sayso_body_state.is_crossing,
    sayso_crossing.reserved,
    sayso_teammates_config.turn_speed,
    sayso_condition.has_kit,
    sayso_controls.move_to,
}

// These targets link with `cc`, so they have one, and all of them lay structs out alike.
#[cfg(all(test, feature = "std", unix, target_pointer_width = "64"))]
mod tests {
    use super::*;
    use std::process::{Command, Stdio};
    use std::{format, io::Write, string::String, vec::Vec};

    const FROZEN_HEADER: &str = include_str!("../tests/frozen/sayso.h");

    macro_rules! sizes {
        ($($name:ident)*) => { [$((stringify!($name), size_of::<$name>())),*] };
    }

    #[test]
    fn every_struct_of_the_frozen_header_has_its_first_size() {
        let fixed = sizes!(
            sayso_buffer sayso_value sayso_fact sayso_owner sayso_remembered sayso_layer sayso_best
            sayso_scored sayso_request sayso_outcome sayso_choice sayso_field sayso_listener
            sayso_membership sayso_location sayso_fact_weight sayso_point sayso_journal_entry
            sayso_quest sayso_area sayso_link sayso_cache sayso_spawn
        );
        // Only sayso makes these, so they may grow without its being told a size.
        let given = sizes!(sayso_pair sayso_diagnostic);
        let exact = FIRST_SIZES.iter().chain(&fixed).map(|&(name, size)| (name, "==", size));
        let all: Vec<_> = exact.chain(given.map(|(name, size)| (name, "<=", size))).collect();

        let mut program = String::from(FROZEN_HEADER);
        let declared =
            FROZEN_HEADER.lines().filter_map(|line| line.strip_prefix("typedef struct "));
        for name in declared.filter_map(|rest| rest.strip_suffix(" {")) {
            let (_, relation, size) = all.iter().find(|it| it.0 == name).expect(name);
            program += &format!("_Static_assert(sizeof({name}) {relation} {size}, \"{name}\");\n");
        }
        assert_eq!(program.matches("_Static_assert").count(), 37);

        let mut compiler = Command::new("cc");
        compiler.args(["-std=c11", "-fsyntax-only", "-xc", "-"]).stdin(Stdio::piped());
        let mut compiler = compiler.spawn().unwrap();
        compiler.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
        assert!(compiler.wait().unwrap().success());
    }
}
