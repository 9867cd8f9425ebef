//! Reading string tables back, and exporting over them.

use super::some_of;
use crate::outputs::{MOST_BYTES, not_replaced};
use crate::{Failure, Remark, Result, Sink, Sources, count};
use sayso::Database;
use sayso_compiler::export::read_earlier;
use sayso_compiler::translation::{Catalog, Problem, Review};
use std::{borrow::Cow, path::Path};

/// What `--strings` names.
#[derive(Clone)]
pub enum Strings {
    File(Box<Catalog>),
    Pseudo,
}

impl Strings {
    pub fn read(sources: &Sources, path: &Path) -> Result<Self> {
        if path == Path::new("pseudo") {
            return Ok(Self::Pseudo);
        }
        sources.workspace.watch(path);
        sources.workspace.refuse_pack(path)?;
        let bytes = sources.workspace.read_undecoded(path)?;
        let catalog = Catalog::read(&path.display().to_string(), &bytes, sources.encoding);
        let foreign = "it is no string table: not PO, XLIFF, or a sheet with the headings Id, Text and Translation";
        match catalog.map_err(|cause| Failure::at(path, cause))? {
            Some(catalog) => Ok(Self::File(catalog.into())),
            None => Err(Failure::at(path, foreign)),
        }
    }

    /// The language of a file that states one.
    pub fn tag(&self) -> Option<String> {
        match self {
            Self::File(catalog) => catalog.tag(),
            Self::Pseudo => None,
        }
    }

    pub fn catalog(&self, database: &Database) -> Cow<'_, Catalog> {
        match self {
            Self::File(catalog) => Cow::Borrowed(catalog),
            Self::Pseudo => Cow::Owned(Catalog::pseudo(database)),
        }
    }

    /// Judges a catalog for use. It shows what is broken, and then fails; and warns of what is
    /// left out.
    pub fn review<'c>(
        catalog: &'c Catalog,
        database: &Database,
        sink: &mut dyn Sink,
    ) -> Result<Review<'c>> {
        let mut review = Review::new(catalog, database);
        let misfits = review.leave_out_misfits();
        let with_code = |code| review.problems.iter().filter(move |it| it.code == code);
        let broken = Vec::from_iter(with_code(Problem::BROKEN).map(|it| it.diagnostic.clone()));
        if !broken.is_empty() {
            return sink.emit(Remark::Compiled(broken).into()).and(Err(Failure::Reported));
        }
        if let stale @ 1.. = with_code(Problem::STALE).count() {
            let ids = some_of(with_code(Problem::STALE).map(|it| &it.id));
            sink.warn(format!(
                "{}: {} left out: {ids}",
                catalog.path,
                count(stale, "stale translation")
            ))?;
        }
        if !misfits.is_empty() {
            let (path, texts) = (&catalog.path, count(misfits.len(), "translation"));
            let ids = some_of(misfits);
            sink.warn(format!("{path}: {texts} with different placeholders left out: {ids}"))?;
        }
        Ok(review)
    }
}

const NO_LANGUAGE: &str = "it does not say what language it is in";
const NAME_ONE: &str = "export it again with --language, such as --language fr";

/// The tag of a reviewed file's language, for work that cannot do without.
pub fn language_of<'r>(review: &'r Review<'_>) -> Result<&'r str> {
    review.language.as_deref().ok_or_else(|| {
        Failure::at(review.catalog.path.as_ref(), format_args!("{NO_LANGUAGE}; {NAME_ONE}"))
    })
}

/// Readies a string table to be written to `path`, by merging in what translators have put there.
/// Gives the warnings to show once it is written.
pub fn keep_translations(
    catalog: &mut Catalog,
    path: &Path,
    sources: &Sources,
) -> Result<Vec<String>> {
    catalog.path = path.display().to_string();
    sources.workspace.check_destinations(&[path])?;
    let old = sources.workspace.read_old(path, MOST_BYTES)?;
    let old = old.map_or(Ok(None), |old| read_earlier(&catalog.path, &old, sources.encoding));
    let merged = old.and_then(|old| old.map(|old| catalog.merge(old)).transpose());
    let merged = merged.map_err(|cause| not_replaced(path, &cause))?.unwrap_or_default();
    let (unit, mark) = match catalog.format {
        sayso_compiler::translation::Format::Sheet => ("row", "which is under \"Translated from\""),
        _ => ("text", "and marked for review"),
    };
    let kinds = [
        (merged.stale, &*format!("translated from an older text, {mark}")),
        (merged.removed, "kept at the end, with no line in the script"),
        (
            merged.replaced,
            "had a Text that is not the script's, which is now under \"Replaced text\"",
        ),
    ];
    let warnings = kinds.into_iter().filter(|(ids, _)| !ids.is_empty()).map(|(ids, what)| {
        format!("{}: {} {what}: {}", path.display(), count(ids.len(), unit), some_of(ids))
    });
    // Otherwise this is found out only when the translator has sent it back.
    let unnamed = format!("{}: {NO_LANGUAGE}, which a build needs; {NAME_ONE}", path.display());
    Ok(warnings.chain(catalog.tag().is_none().then_some(unnamed)).collect())
}
