//! The keywords of each dialect.

use super::Keywords;
use crate::model::Dialect;

pub struct Grammar {
    /// What starts a definition.
    pub statements: Keywords,
    pub rule_statements: Keywords,
    /// These also end a line's options, inside a group's braces.
    pub line_types: Keywords,
    /// What ends a line's options outside them.
    pub ends_outside: Keywords,
    pub options: Keywords,
}

macro_rules! grammar {
    ($($statement:literal)*; $($in_rule:literal)*; $($line_type:literal)*; $($option:literal)*) => {
        Grammar {
            statements: &["rule", "response", "criterion", "criteria", "enumeration", "#include", $($statement),*],
            rule_statements: &[
                "criteria", "response", "applycontext", "applycontexttoworld", "criterion", "matchonce",
                $($in_rule),*
            ],
            line_types: &["scene", "speak", "response", "print", "sentence", "entityio", $($line_type),*],
            ends_outside: &[
                "scene", "speak", "response", "print", "sentence", "entityio", "rule", "criterion",
                "criteria", "enumeration", "#include", $($statement,)* $($line_type),*
            ],
            options: &[
                "then", "predelay", "odds", "respeakdelay", "delay", "defaultdelay", "nodelay", "weight",
                "displayfirst", "displaylast", "speakonce", "weapondelay", "noscene", "stop_on_nonidle",
                "soundlevel", "fire", $($option),*
            ],
        }
    };
}

const VALVE: Grammar = grammar!(; "forceweight";;);
const MAPBASE: Grammar =
    grammar!(; "applycontexttosquad" "applycontexttoenemy"; "vscript" "vscript_file";);
const SOURCE2: Grammar = grammar!("conceptpriority"; "forceweight";; "thensimple" "interrupt_and_cancel" "cancel_existing");

impl Grammar {
    pub fn of(dialect: Option<Dialect>) -> &'static Self {
        match dialect {
            None | Some(Dialect::Valve) => &VALVE,
            Some(Dialect::Mapbase) => &MAPBASE,
            Some(Dialect::Source2) => &SOURCE2,
        }
    }
}
