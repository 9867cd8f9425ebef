//! Says what sources lack, if they are only a part of a game's.

use super::Reader;
use crate::model::{Place, fold_word};
use ahash::AHashSet;

/// Fewer dropped rules than this are more likely a slip.
const FEWEST_RULES: usize = 3;
const MOST_NAMED: usize = 5;
const HELP: &str = "if this is an add-on, check the game's entry file with --search-path ADDON --search-path GAME; if it is mounted beside the game, give that as --base; if it includes the game's files, give their folder as --include-dir";

impl Reader {
    /// Reports it if at least half of the `written` rules were `dropped` for names that nothing
    /// defines.
    pub(super) fn check_needs(&mut self, dropped: usize, written: usize) {
        let (mut seen, is_all) = (AHashSet::new(), dropped == written);
        // One slip in a template may make a name for each stamp.
        let mut places = AHashSet::new();
        let reports =
            self.reports.list.iter().filter(|(at, _)| at.stamp == 0 || places.insert(at.written()));
        let names = reports.filter_map(|(_, it)| it.undefined.as_deref());
        let names = Vec::from_iter(names.filter(|name| seen.insert(fold_word(name))));
        // Where the names are errors, those say all that there is to say of a few.
        let is_fatal = is_all && self.errors() == 0;
        let is_part = dropped >= FEWEST_RULES && dropped * 2 >= written && names.len() > 1;
        if names.is_empty() || dropped == 0 || !is_fatal && !is_part {
            return;
        }
        let mut list = names[..names.len().min(MOST_NAMED)].join(", ");
        if names.len() > MOST_NAMED {
            list += &format!(" and {} more", names.len() - MOST_NAMED);
        }
        let rules = match written {
            1 => "the one rule here needs".to_owned(),
            _ if is_all => format!("all {written} rules here need"),
            _ => format!("{dropped} of the {written} rules here need"),
        };
        let message = format!("{rules} names that these files do not define: {list}");
        match is_fatal {
            true => self.error(Place::default(), "no-rules", message).help(HELP),
            false => self.warning(Place::default(), "needs-game", message).help(HELP),
        };
    }
}
