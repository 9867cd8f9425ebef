//! Whole-database checks.

mod advice;
mod behaviours;
mod corpus;
mod findings;
mod manual;
mod properties;
mod silencing;
mod slips;
mod unincluded;

pub use corpus::entry;

use sayso_compiler::check::{CheckOptions, Report, check};
use sayso_compiler::{Options, read_text};

fn report_with(file_name: &str, source: &str, set: impl FnOnce(&mut CheckOptions)) -> Report {
    let (options, mut check_options) = (Options::default(), CheckOptions::default());
    set(&mut check_options);
    check(&read_text(file_name, source, &options), &options, &check_options)
}

fn report(file_name: &str, source: &str) -> Report {
    report_with(file_name, source, |_| {})
}

/// Each finding's code and rule.
fn brief(report: &Report) -> String {
    let brief = report.findings().iter().map(|finding| match &finding.rule {
        Some(rule) => format!("{} {rule}", finding.code),
        None => finding.code.to_owned(),
    });
    brief.collect::<Vec<_>>().join("; ")
}

fn shown(report: &Report) -> String {
    report.findings().iter().map(|finding| format!("{finding}\n")).collect()
}

/// Writes out `A: concept C; criteria x=1 / B: ...` as rules, each with a line that ends in
/// `LINE`'s options, if it has those. A part with no name is left as it is.
fn script(short: &str) -> String {
    let part = |part: &str| match part.split_once(": ") {
        Some((name, body)) => {
            let line = format!("line {name}_01 \"This is {name}.\"");
            let has_lines =
                ["LINE", "line ", "response ", "silence"].iter().any(|word| body.contains(word));
            let body =
                if has_lines { body.replace("LINE", &line) } else { format!("{body}; {line}") };
            format!("rule {name} {{\n{}\n}}\n", body.replace("; ", "\n"))
        }
        None => format!("{}\n", part.replace("; ", "\n")),
    };
    short.split(" / ").map(str::trim).map(part).collect()
}
