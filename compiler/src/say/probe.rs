//! Hears which keywords the parser looks for at one word, so that an editor can offer them.
//!
//! Tokens are compared far from any parser, and patterns are parsed by readers of their own. So the
//! list is the thread's, and lasts for one call of [`keywords_tried`].

use std::cell::RefCell;
use std::collections::BTreeSet;

/// The word that stands for an editor's cursor. It is a character for private use.
pub const CURSOR: &str = "\u{e000}";

thread_local! {
    static TRIED: RefCell<Option<BTreeSet<String>>> = const { RefCell::new(None) };
}

/// The parser has compared the word `found` with `keyword`.
#[inline]
pub fn compared(found: &str, keyword: &str) {
    if found == CURSOR {
        TRIED.with_borrow_mut(|tried| tried.as_mut().map(|it| it.insert(keyword.into())));
    }
}

/// All that `parse` compares with [`CURSOR`], even if only to refuse it.
pub fn keywords_tried(parse: impl FnOnce()) -> BTreeSet<String> {
    TRIED.set(Some(BTreeSet::new()));
    parse();
    TRIED.take().unwrap_or_default()
}
