//! `sayso info`.

use crate::failure::Result;
use crate::load::SourceArgs;
use crate::output::{Output, count};
use sayso::{Config, Database, Runtime};
use sayso_compiler::pack::{Bucket, Shape, shape};
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "DB")]
    database: PathBuf,
    /// How many of the costliest buckets to show
    #[arg(long, value_name = "N", default_value_t = 5)]
    buckets: usize,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    let database = arguments.sources.database(&arguments.database)?;
    let (counts, shape) = (counts(&database)?, shape(&database, arguments.buckets));
    if out.is_json() {
        return out.json(&as_json(&database, &counts, &shape));
    }
    let mut row = |label: &str, value: String| out.line(format_args!("{label:<16}{value}"));
    row("name", database.name().into())?;
    row("format version", database.container().version().to_string())?;
    row("checksum", format!("{:016x}", database.checksum()))?;
    counts.iter().try_for_each(|(what, number)| row(what, number.to_string()))?;
    row("size", count(database.bytes().len(), "byte"))?;
    for (tag, bytes) in sections(&database) {
        row(&format!("  {tag}"), bytes.to_string())?;
    }
    let each = shape.bytes / database.tables().rules.rules.len().max(1);
    row("matching data", format!("{}, {each} a rule", count(shape.bytes, "byte")))?;
    let (splits, blocks) = (count(shape.splits, "split"), count(shape.blocks, "block"));
    row("buckets", format!("{}, with {splits} and {blocks}", shape.buckets))?;
    row("rules a bucket", format!("median {}, most {}", shape.median_rules, shape.most_rules))?;
    row("outside lanes", count(shape.judged_rules, "rule"))?;
    if !shape.costliest.is_empty() {
        out.lines("\nCostliest buckets:")?;
    }
    shape.costliest.iter().try_for_each(|bucket| show_bucket(bucket, out))
}

fn counts(database: &Database) -> Result<[(&'static str, usize); 7]> {
    let (tables, mut runtime) = (database.tables(), Runtime::new(Config::default())?);
    runtime.mount(database.clone())?;
    Ok([
        ("rules", tables.rules.rules.len()),
        ("criteria", tables.rules.criteria.len()),
        ("groups", tables.lines.groups.len()),
        ("lines", runtime.lines().count()),
        ("concepts", runtime.concepts().count()),
        ("keys", tables.names.keys.len()),
        ("words", tables.names.words.len()),
    ])
}

fn sections(database: &Database) -> impl Iterator<Item = (String, usize)> {
    let sections = database.container().sections();
    sections.map(|section| (String::from_utf8_lossy(&section.tag).into(), section.bytes.len()))
}

fn show_bucket(bucket: &Bucket, out: &mut Output) -> Result {
    let path = if bucket.path.is_empty() { "every query".into() } else { bucket.path.join(", ") };
    let (rules, tests) = (count(bucket.rules, "rule"), count(bucket.tests, "test"));
    out.line(format_args!("  {path}: {rules}, {tests}, cost {}", bucket.cost))?;
    bucket.causes.iter().try_for_each(|cause| out.line(format_args!("    {cause}")))
}

fn as_json(database: &Database, counts: &[(&str, usize)], shape: &Shape) -> Value {
    let bucket = |bucket: &Bucket| {
        let causes: Value = bucket.causes.iter().map(ToString::to_string).collect();
        let Bucket { path, rules, tests, cost, .. } = bucket;
        json!({"path": path, "rules": rules, "tests": tests, "cost": cost, "causes": causes})
    };
    json!({
        "type": "info",
        "name": database.name(),
        "format_version": database.container().version(),
        "checksum": format!("{:016x}", database.checksum()),
        "counts": counts.iter().copied().collect::<Value>(),
        "bytes": database.bytes().len(),
        "sections": sections(database).collect::<Value>(),
        "matching_bytes": shape.bytes,
        "buckets": shape.buckets,
        "splits": shape.splits,
        "blocks": shape.blocks,
        "median_bucket_rules": shape.median_rules,
        "most_bucket_rules": shape.most_rules,
        "rules_outside_lanes": shape.judged_rules,
        "costliest": shape.costliest.iter().map(bucket).collect::<Value>(),
    })
}
