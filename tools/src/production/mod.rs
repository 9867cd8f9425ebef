//! What goes to translators and actors, and what comes back.

mod audio;
mod durations;
mod examiner;
mod packs;
mod sessions;
mod strings;
mod takes;

pub use durations::Recordings;
pub use examiner::read_takes;
pub use packs::{BuiltPack, build_packs};
pub use sessions::{keep_records, read_cast, read_earlier_sheets, report_sessions};
pub use strings::{Strings, keep_translations, language_of};
pub use takes::outstanding_takes;

use crate::{Failure, Result, Sources};
use sayso_compiler::check::Assets;
use std::path::PathBuf;

/// What is in folders, lists of events and sound scripts. `None` if there are no `paths`.
pub fn read_assets(sources: &Sources, paths: &[PathBuf]) -> Result<Option<Assets>> {
    let (mut assets, files) = (Assets::default(), sources.workspace.files());
    for path in paths {
        let _progress = sources.workspace.progress(format!("Listing {}", path.display()), false);
        let refusal = |error| Failure::at(path, format_args!("cannot list it: {error}"));
        assets.add(&*files, path).map_err(refusal)?;
    }
    Ok((!paths.is_empty()).then_some(assets))
}

/// `a, b, c, d, e, …`
fn some_of(ids: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let shown = ids.into_iter().take(6).enumerate();
    Vec::from_iter(shown.map(|(at, id)| if at < 5 { id.as_ref() } else { "…" }.to_owned()))
        .join(", ")
}
