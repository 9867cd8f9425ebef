//! The part of compiling that needs the compiler's crate.

use super::{
    SAYSO_COMPILE_STRIP, SAYSO_COMPILE_STRIP_TEXT, SAYSO_DIALECT_MAPBASE, SAYSO_DIALECT_SOURCE2,
    SAYSO_DIALECT_UNNAMED, SAYSO_DIALECT_VALVE, sayso_compile_options, sayso_diagnostic,
};
use crate::guard::Outcome;
use crate::pointers::{array, optional_text, required, text};
use crate::status::Fault;
use crate::{SAYSO_ERROR_COMPILE, sayso_location};
use alloc::{ffi::CString, string::ToString};
use sayso::{Database, Score};
use sayso_compiler::{Diagnostic, Dialect, Options, compile_file, compile_text};

/// Compiles `source`, or if there is none the file at `path`.
pub(super) unsafe fn compile(
    path: &str,
    source: Option<&str>,
    given: &sayso_compile_options,
) -> Outcome<Database> {
    crate::allocator::seed_hash_tables();
    let options = convert(given)?;
    let compiled = match source {
        Some(source) => compile_text(path, source, &options),
        None => compile_file(path, &options),
    };
    compiled.diagnostics().iter().for_each(|diagnostic| report(diagnostic, given));
    if let Some(on_file) = given.on_file {
        for file in compiled.files() {
            // SAFETY: the game gave this function for this use.
            unsafe { on_file(given.user, c_string(&file.to_string_lossy()).as_ptr()) };
        }
    }
    compiled.database().ok_or_else(|| {
        let first = compiled.diagnostics().iter().find(|diagnostic| diagnostic.is_error());
        Fault::Described(SAYSO_ERROR_COMPILE, first.map(ToString::to_string).unwrap_or_default())
    })
}

unsafe fn convert(given: &sayso_compile_options) -> Outcome<Options> {
    if given.flags & !(SAYSO_COMPILE_STRIP | SAYSO_COMPILE_STRIP_TEXT) != 0 {
        return Err(Fault::invalid("a flag is not one of the SAYSO_COMPILE_ constants"));
    }
    let mut options = Options::default();
    options.strip = given.flags & SAYSO_COMPILE_STRIP != 0;
    options.strip_text = given.flags & SAYSO_COMPILE_STRIP_TEXT != 0;
    options.dialect = match given.dialect {
        SAYSO_DIALECT_UNNAMED => None,
        SAYSO_DIALECT_VALVE => Some(Dialect::Valve),
        SAYSO_DIALECT_MAPBASE => Some(Dialect::Mapbase),
        SAYSO_DIALECT_SOURCE2 => Some(Dialect::Source2),
        _ => return Err(Fault::invalid("the dialect is not one of the SAYSO_DIALECT_ constants")),
    };
    options.map = optional_text(given.map)?.map(Into::into);
    options.name = optional_text(given.name)?.map(Into::into);
    if !given.base.is_null() {
        options.base = Some(required(given.base)?.0.clone());
    }
    for &folder in array(given.include_dirs, given.include_dir_count)? {
        options.include_dirs.push(text(folder)?.into());
    }
    for &folder in array(given.search_paths, given.search_path_count)? {
        options.search_paths.push(text(folder)?.into());
    }
    for fact in array(given.fact_weights, given.fact_weight_count)? {
        options.fact_weights.push((text(fact.key)?.into(), Score::from_thousandths(fact.weight)));
    }
    Ok(options)
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}

unsafe fn report(diagnostic: &Diagnostic, given: &sayso_compile_options) {
    let Some(on_diagnostic) = given.on_diagnostic else { return };
    let Diagnostic { file, code, message, line, column, .. } = diagnostic;
    let help = diagnostic.help.as_deref().unwrap_or_default();
    let [file, code, message, help, report] =
        [file, *code, message, help, &diagnostic.to_string()].map(c_string);
    let converted = sayso_diagnostic {
        size: size_of::<sayso_diagnostic>(),
        is_error: diagnostic.is_error(),
        location: sayso_location { file: file.as_ptr(), line: *line, column: *column },
        code: code.as_ptr(),
        message: message.as_ptr(),
        help: help.as_ptr(),
        report: report.as_ptr(),
    };
    // SAFETY: the game gave this function for this use.
    unsafe { on_diagnostic(given.user, &converted) };
}
