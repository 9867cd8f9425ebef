//! Telling an add-on's own findings from those that the game has without it.

use super::findings::Finding;
use super::{Baseline, CheckOptions, check};
use crate::options::Options;
use crate::project::{Project, read_file};
use std::path::Path;

/// Takes the game's findings out of `all`, and gives how many they were. The add-on is the first
/// search path. Errors stay, since they keep it from being built.
pub fn leave_out_the_games(
    project: &Project,
    (options, check_options): (&Options, &CheckOptions),
    all: &mut Vec<Finding>,
) -> usize {
    let (before, files) = (all.len(), &project.model.files);
    let [addon, game @ ..] = &project.layers.folders[..] else { return 0 };
    if game.is_empty() || check_options.whole_game {
        return 0;
    }
    let options = Options { search_paths: game.into(), ..options.clone() };
    let alone = project.layers.entry.as_ref().map(|it| read_file(game[0].join(it), &options));
    // The add-on may bring an entry file of its own, and then there is nothing to compare it with.
    let alone = alone.filter(|it| it.model.files.iter().any(|file| !file.text.is_empty()));
    let mut known: Option<Baseline> = alone.map(|alone| {
        let (baseline, takes) = Default::default();
        let same = CheckOptions { whole_game: true, baseline, takes, ..check_options.clone() };
        check(&alone, &options, &same).baseline().clone()
    });
    let depth = |folder: &Path, path: &str| {
        Path::new(path).starts_with(folder).then(|| folder.iter().count())
    };
    let is_in_game = |finding: &Finding| {
        let file = finding.lines[0].and_then(|(file, _)| files.get(file as usize));
        file.is_some_and(|it| {
            game.iter().any(|game| depth(game, &it.path) > depth(addon, &it.path))
        })
    };
    // If the add-on repeats one of the game's mistakes, the one in its own file is the new one.
    all.sort_by_key(|finding| !is_in_game(finding));
    all.retain(|finding| {
        // With no line, it is about a level that the options name.
        let is_misnamed =
            finding.diagnostic.code == "missing-include" && finding.diagnostic.line == 0;
        // Takes were looked for only with the add-on, so there are none to compare.
        let known = known.as_mut().filter(|_| finding.diagnostic.code != "missing-take");
        finding.diagnostic.is_error()
            || is_misnamed
            || !known.map_or_else(|| is_in_game(finding), |known| known.take(finding))
    });
    before - all.len()
}
