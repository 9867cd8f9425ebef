//! Lines that are not ready to translate, and translations that are not ready to ship.

use super::choices::Facts;
use super::{CheckOptions, Context, Findings, and_others, quoted};
use crate::assets::Verdict;
use crate::model::fold_word;
use crate::translation::{Catalog, Problem, Review, falls_back_on, width};
use ahash::{AHashMap, AHashSet};
use sayso_kernel::Database;

pub(super) fn check(
    context: &Context<'_>,
    database: Option<Database>,
    options: &CheckOptions,
    findings: &mut Findings<'_>,
) {
    let lines = || context.model.groups.iter().flat_map(|group| &group.lines);
    let entries = &context.model.draft_entries;
    let drafts = lines().filter(|line| line.lacks_id).map(|line| line.at);
    let drafts = Vec::from_iter(drafts.chain(entries.keys().copied()));
    if let Some(&first) = drafts.iter().min() {
        let what = if entries.contains_key(&first) { "journal entry" } else { "line" };
        let others = and_others(drafts.len(), if entries.is_empty() { "line" } else { "text" });
        let message = format!("this {what}{others} has no id");
        findings
            .add("missing-id", first, message)
            .about("ids")
            .help("run \"sayso ids\" before you build or export");
    }
    let mut limits = AHashMap::new();
    for line in lines() {
        let Some(limit) = line.production().limit.or(options.length_limit) else { continue };
        limits.insert(fold_word(&line.name), limit);
        if let Some(excess) = excess(&line.text, limit) {
            let message = format!("the text of {} {excess}", quoted(&line.name));
            findings.add("overlong", line.at, message).about(&line.name);
        }
    }

    let Some(database) = database else { return };
    let pseudo = options.pseudo.then(|| Catalog::pseudo(&database));
    let catalogs = options.translations.iter().chain(&pseudo);
    let reviews = Vec::from_iter(catalogs.map(|catalog| Review::new(catalog, &database)));
    let facts = Facts::new(context);
    for review in &reviews {
        let file = review.language.as_ref().unwrap_or(&review.catalog.path);
        let mut add =
            |id: &str, diagnostic| findings.adopt_about(diagnostic, format!("{file} {id}"));
        // A table for fr-CA needs only what differs from one for fr.
        let fallbacks = reviews.iter().filter(|other| {
            let tags = review.language.as_ref().zip(other.language.as_ref());
            tags.is_some_and(|(tag, other)| falls_back_on(tag, other))
        });
        let inherited =
            AHashSet::from_iter(fallbacks.flat_map(|it| &it.translated).map(|it| &it.source.id));
        for Problem { code, id, diagnostic } in &review.problems {
            if *code != Problem::MISSING || !inherited.contains(id) {
                add(id, diagnostic.clone());
            }
        }
        let mut seen = AHashSet::new();
        for translated in review.translated.iter().filter(|it| seen.insert(&it.source.id)) {
            let (id, line) = (&translated.source.id, translated.line);
            let limit = limits.get(&*fold_word(id));
            if let Some(excess) = limit.and_then(|&limit| excess(&translated.longest(), limit)) {
                let message = format!("the translation of {} {excess}", quoted(id));
                add(id, review.diagnostic("overlong", line, message));
            }
            facts.check(review, translated).into_iter().for_each(|found| add(id, found));
            if review.language.is_some() && options.has_takes(review.language.as_deref()) {
                if translated.source.is_line() && translated.has_unvoiced_variants() {
                    let message = format!(
                        "the translation of {} has variants, and one recording",
                        quoted(id)
                    );
                    let mut found = review.diagnostic("unvoiced-variant", line, message);
                    found.help = Some("give it an audio that has the same variants".into());
                    add(id, found);
                }
                continue;
            }
            for audio in translated.audio() {
                let (code, message) = match options.assets.as_ref().map(|it| it.judge_name(&audio))
                {
                    Some(Verdict::Missing(what) | Verdict::Unusable(what)) => (
                        "missing-asset",
                        format!("{what}, which the translation of {} uses", quoted(id)),
                    ),
                    Some(Verdict::Unchecked(why)) => {
                        ("unchecked-asset", format!("{} was not looked for: {why}", quoted(&audio)))
                    }
                    _ => continue,
                };
                add(id, review.diagnostic(code, line, message));
            }
        }
    }
}

fn excess(text: &str, limit: u32) -> Option<String> {
    let width = width(text);
    (width > limit as usize)
        .then(|| format!("is {width} characters wide, and its limit is {limit}"))
}
