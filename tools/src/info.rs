//! A database's counts, sizes and costliest buckets.

use crate::Result;
use crate::event::{Bucket, Event, Info, Map};
use sayso::{Config, Database, Runtime};

/// Lists up to `buckets` of the costliest.
pub fn describe(database: &Database, buckets: usize) -> Result<Event> {
    let (tables, mut runtime) = (database.tables(), Runtime::new(Config::default())?);
    runtime.mount(database.clone())?;
    let counts = [
        ("rules", tables.rules.rules.len()),
        ("criteria", tables.rules.criteria.len()),
        ("groups", tables.lines.groups.len()),
        ("lines", runtime.lines().count()),
        ("concepts", runtime.concepts().count()),
        ("keys", tables.names.keys.len()),
        ("words", tables.names.words.len()),
    ];
    let (container, shape) = (database.container(), sayso_compiler::pack::shape(database, buckets));
    let sections =
        container.sections().map(|it| (String::from_utf8_lossy(&it.tag).into(), it.bytes.len()));
    let costliest = shape.costliest.into_iter().map(|it| Bucket {
        causes: it.causes.iter().map(ToString::to_string).collect(),
        path: it.path,
        rules: it.rules,
        tests: it.tests,
        cost: it.cost,
    });
    Ok(Event::Info(Box::new(Info {
        name: database.name().into(),
        format_version: container.version(),
        checksum: format!("{:016x}", database.checksum()),
        counts: Map(counts.map(|(what, number)| (what.into(), number)).into()),
        bytes: database.bytes().len(),
        sections: Map(sections.collect()),
        matching_bytes: shape.bytes,
        buckets: shape.buckets,
        splits: shape.splits,
        blocks: shape.blocks,
        median_bucket_rules: shape.median_rules,
        most_bucket_rules: shape.most_rules,
        rules_outside_lanes: shape.judged_rules,
        costliest: costliest.collect(),
    })))
}
