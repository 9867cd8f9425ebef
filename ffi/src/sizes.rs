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
    sayso_body_info.is_crossing,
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

    const HEADER: &str = include_str!("../../include/sayso.h");
    const FROZEN_HEADERS: [&str; 2] =
        [include_str!("../tests/frozen/sayso.h"), include_str!("../tests/frozen/second/sayso.h")];

    macro_rules! sizes {
        ($($name:ident)*) => { [$((stringify!($name), size_of::<$name>())),*] };
    }

    #[test]
    fn every_struct_of_the_frozen_headers_has_its_first_size() {
        let fixed = sizes!(
            sayso_buffer sayso_value sayso_fact sayso_owner sayso_remembered sayso_layer sayso_best
            sayso_scored sayso_request sayso_outcome sayso_choice sayso_field sayso_listener
            sayso_membership sayso_location sayso_fact_weight sayso_point sayso_journal_entry
            sayso_quest sayso_area sayso_link sayso_cache sayso_spawn
            sayso_winner sayso_received sayso_action sayso_transition sayso_action_event
            sayso_query_answer sayso_action_frame sayso_action_record sayso_vector sayso_mesh_link
            sayso_waypoint sayso_body_event sayso_known
        );
        // Only sayso makes these, so they may grow without its being told a size.
        let given = sizes!(sayso_pair sayso_diagnostic sayso_action_context sayso_trace);
        let exact = FIRST_SIZES.iter().chain(&fixed).map(|&(name, size)| (name, "==", size));
        let all: Vec<_> = exact.chain(given.map(|(name, size)| (name, "<=", size))).collect();

        let mut counts = Vec::new();
        for (release, header) in FROZEN_HEADERS.into_iter().enumerate() {
            let earlier = FROZEN_HEADERS[..release].concat();
            let mut program = String::from(header);
            for (name, _) in structs(header).filter(|it| structs(&earlier).all(|old| old.0 != it.0))
            {
                let (_, relation, size) = all.iter().find(|it| it.0 == name).expect(name);
                program +=
                    &format!("_Static_assert(sizeof({name}) {relation} {size}, \"{name}\");\n");
            }
            counts.push(program.matches("_Static_assert").count());
            assert!(compiles(&program));
        }
        assert_eq!(counts, [37, 32]);
    }

    #[test]
    fn the_header_keeps_every_frozen_function_constant_and_field() {
        for header in FROZEN_HEADERS {
            let (header, _) = header.split_once("// ==== Inline helpers").unwrap_or((header, ""));
            let mut program = format!("#include <stddef.h>\n{HEADER}");
            let mut require =
                |claim: String| program += &format!("_Static_assert({claim}, \"\");\n");
            for line in header.lines().filter_map(|line| line.strip_prefix("#define SAYSO_")) {
                let Some((name, value)) = line.split_once(' ') else { continue };
                let may_rise = name.ends_with("_MINOR") || name.ends_with("_COUNT");
                if value.trim_start_matches('-').parse::<u64>().is_ok() {
                    require(format!("SAYSO_{name} {} {value}", if may_rise { ">=" } else { "==" }));
                }
            }
            for (name, body) in structs(header) {
                let old = format!("struct {{{body}\n}}");
                for field in fields(body).filter(|field| !field.starts_with("reserved")) {
                    let at = |of: &str| format!("offsetof({of}, {field})");
                    let size = |of: &str| format!("sizeof((({of} *)0)->{field})");
                    require(format!(
                        "{} == {} && {} == {}",
                        at(name),
                        at(&old),
                        size(name),
                        size(&old)
                    ));
                }
            }
            // C refuses a second declaration that differs from the first.
            for start in header
                .match_indices("\nsayso_status sayso_")
                .chain(header.match_indices("\nvoid sayso_"))
            {
                program.extend(header[start.0..].split_inclusive(';').next());
            }
            assert!(compiles(&program));
        }
    }

    /// Each one's name, and what stands between its braces.
    fn structs(header: &str) -> impl Iterator<Item = (&str, &str)> {
        header.split("\ntypedef struct ").skip(1).filter_map(|rest| {
            let (name, body) = rest.split_once(' ')?;
            Some((name, body.strip_prefix('{')?.split_once("\n}")?.0))
        })
    }

    fn fields(body: &str) -> impl Iterator<Item = &str> {
        let lines = body.lines().filter_map(|line| line.strip_prefix("    "));
        lines.filter(|line| line.starts_with(char::is_alphabetic)).filter_map(|line| {
            let declared = line.split([')', '[', ';']).next()?;
            declared.rsplit([' ', '*']).next()
        })
    }

    fn compiles(program: &str) -> bool {
        let mut compiler = Command::new("cc");
        compiler.args(["-std=c11", "-fsyntax-only", "-xc", "-"]).stdin(Stdio::piped());
        let mut compiler = compiler.spawn().unwrap();
        compiler.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
        compiler.wait().unwrap().success()
    }
}
