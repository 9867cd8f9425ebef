//! `sayso export strings`.

use super::{Job, Kind, Sheet, write, write_tables};
use crate::output::Output;
use sayso_compiler::export;
use sayso_compiler::translation::{Format, language_tag};
use sayso_tools::{Result, Sink, production::keep_translations};

#[derive(clap::Args)]
pub struct Arguments {
    /// The language to translate into, such as fr or pt-BR [default: as OUT states, or is named]
    #[arg(long, value_name = "TAG", value_parser = tag)]
    language: Option<String>,
    /// The script's language, which XLIFF states [default: en]
    #[arg(long, value_name = "TAG", value_parser = tag)]
    source_language: Option<String>,
    /// The length limit of lines that state none, in characters
    #[arg(long, value_name = "N")]
    length_limit: Option<u32>,
    #[command(flatten)]
    job: Job<Table>,
}

fn tag(text: &str) -> std::result::Result<String, &'static str> {
    language_tag(text).ok_or("write a language's tag, such as fr, pt-BR or zh-Hant")
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Table {
    #[default]
    Csv,
    Xlsx,
    Po,
    Xliff,
}

impl Kind for Table {
    const ENDINGS: &[(&str, Self)] = &[
        ("csv", Self::Csv),
        ("xlsx", Self::Xlsx),
        ("po", Self::Po),
        ("xliff", Self::Xliff),
        ("xlf", Self::Xliff),
    ];
    const NEEDS_IDS: bool = true;
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let Arguments { language, source_language, length_limit, job } = arguments;
    let (kind, (project, sources)) = (job.kind(out)?, job.read(out)?);
    let (mut catalog, path) = (export::catalog(&project, length_limit)?, job.output.as_deref());
    (catalog.language, catalog.source_language) = (language, source_language);
    catalog.format = match kind {
        Table::Csv | Table::Xlsx => Format::Sheet,
        Table::Po => Format::Po,
        Table::Xliff => Format::Xliff,
    };
    let warnings = path.map(|path| keep_translations(&mut catalog, path, &sources)).transpose()?;
    let lines = catalog.entries.len();
    match kind {
        Table::Csv => write_tables(path, &[catalog.into()], lines, Sheet::Csv, out),
        Table::Xlsx => write_tables(path, &[catalog.into()], lines, Sheet::Xlsx, out),
        Table::Po => write(path, catalog.to_po().as_bytes(), (lines, "line"), out),
        Table::Xliff => write(path, catalog.to_xliff().as_bytes(), (lines, "line"), out),
    }?;
    warnings.into_iter().flatten().try_for_each(|warning| out.warn(warning))
}
