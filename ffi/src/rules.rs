//! Looking up rules and lines.

use crate::guard::{Outcome, read};
use crate::pointers::{GrowableOut, List, Out, text};
use crate::status::Fault;
use crate::strings;
use crate::{
    SAYSO_ERROR_STALE, SAYSO_NEVER, sayso_field, sayso_rule, sayso_runtime, sayso_status,
    sayso_time,
};
use core::ffi::c_char;
use sayso::{Line, Location, RuleHandle, Runtime};

/// Where something was written. In a stripped database it is "", 0 and 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_location {
    /// The path, from the folder of the database's entry file.
    pub file: *const c_char,
    /// The line, or a spreadsheet's row, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl From<Option<Location<'_>>> for sayso_location {
    fn from(location: Option<Location<'_>>) -> Self {
        let (line, column) = location.map_or((0, 0), |at| (at.line, at.column));
        Self { file: strings::file(location), line, column }
    }
}

/// What a rule is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_rule_info {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// Its id, the same in every build and on every machine.
    pub id: u64,
    /// Its name, as written.
    pub name: *const c_char,
    /// Its database's name.
    pub database: *const c_char,
    /// Where it was written.
    pub location: sayso_location,
}

/// What a line is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_line_info {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// How long it says it lasts, or `SAYSO_NEVER` if it does not say.
    pub duration: sayso_time,
    /// Its id as written.
    pub name: *const c_char,
    /// The words that are spoken.
    pub text: *const c_char,
    /// Where it was written.
    pub location: sayso_location,
}

/// Gives a rule's id, name and place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_rule_describe(
    runtime: *const sayso_runtime,
    rule: sayso_rule,
    info: *mut sayso_rule_info,
) -> sayso_status {
    read(runtime, |runtime| {
        let rule =
            runtime.rule(RuleHandle::from_bits(rule)).ok_or(Fault::Status(SAYSO_ERROR_STALE))?;
        GrowableOut::new(info)?.set(sayso_rule_info {
            size: 0,
            id: rule.id(),
            name: strings::rule_name(Some(rule)),
            database: strings::database_name(rule.database()),
            location: rule.location().into(),
        })
    })
}

/// Gives the mounted rule with this id, or `SAYSO_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_rule_find(
    runtime: *const sayso_runtime,
    rule_id: u64,
    rule: *mut sayso_rule,
) -> sayso_status {
    read(runtime, |runtime| {
        Out::required(rule)?.set(runtime.find_rule(rule_id).ok_or(Fault::NONE)?.handle().to_bits())
    })
}

/// Lists every rule that is not replaced or switched off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_rule_list(
    runtime: *const sayso_runtime,
    rules: *mut sayso_rule,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        List::new(rules, capacity, count)?.fill(runtime.rules().map(|rule| rule.handle().to_bits()))
    })
}

unsafe fn find_line(runtime: &Runtime, database: *const c_char, id: u64) -> Outcome<Line<'_>> {
    let line = match database.is_null() {
        true => runtime.find_line(id),
        false => runtime.find_line_in(text(database)?, id),
    };
    line.ok_or(Fault::NONE)
}

/// Gives the mounted line with this id, or `SAYSO_NONE`, so that a server can choose lines and its
/// clients play them. Of two databases that use the id, the later counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_line_describe(
    runtime: *const sayso_runtime,
    line_id: u64,
    info: *mut sayso_line_info,
) -> sayso_status {
    sayso_line_describe_in(runtime, core::ptr::null(), line_id, info)
}

/// The same in the database of this name, which `sayso_cue_database` gives. Null means any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_line_describe_in(
    runtime: *const sayso_runtime,
    database: *const c_char,
    line_id: u64,
    info: *mut sayso_line_info,
) -> sayso_status {
    read(runtime, |runtime| {
        let (out, line) = (GrowableOut::new(info)?, find_line(runtime, database, line_id)?);
        out.set(sayso_line_info {
            size: 0,
            duration: line.duration().unwrap_or(SAYSO_NEVER),
            name: strings::line_name(Some(line)),
            text: strings::line_text(Some(line)),
            location: line.location().into(),
        })
    })
}

/// Lists the fields of a line's payload, or gives `SAYSO_NONE`. Those that take a value from a
/// query are missing here: a cue has them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_line_payload(
    runtime: *const sayso_runtime,
    line_id: u64,
    fields: *mut sayso_field,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    sayso_line_payload_in(runtime, core::ptr::null(), line_id, fields, capacity, count)
}

/// The same in the database of this name. Null means any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_line_payload_in(
    runtime: *const sayso_runtime,
    database: *const c_char,
    line_id: u64,
    fields: *mut sayso_field,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        let list = List::new(fields, capacity, count)?;
        list.fill(find_line(runtime, database, line_id)?.payload().map(Into::into))
    })
}

/// Lists the id of every mounted line, so that audio can be fetched ahead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_line_list(
    runtime: *const sayso_runtime,
    line_ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        List::new(line_ids, capacity, count)?.fill(runtime.lines().map(Line::id))
    })
}
