//! Translations that choose a variant by a fact or a word that the game may never send.

use super::{Context, quoted, schema::is_supplied};
use crate::diagnostic::Diagnostic;
use crate::model::{SchemaValues, fold_key, fold_word};
use crate::suggest::{Suggester, suggest};
use crate::translation::{Choice, Review, Translated};
use ahash::AHashSet;
use sayso_kernel::number::whole_decimal;
use std::borrow::Cow;

/// The facts that a translation may choose by.
pub(super) struct Facts<'m> {
    context: &'m Context<'m>,
    /// Folded.
    known: AHashSet<Cow<'m, str>>,
    suggester: Suggester<'m>,
    /// The schema lists what the game sends, so any other fact is a mistake.
    is_complete: bool,
}

impl<'m> Facts<'m> {
    pub fn new(context: &'m Context<'m>) -> Self {
        let declared = || context.schema.iter().map(|entry| &*entry.key);
        let used = context.usage.keys.iter().map(|key| key.spelling);
        let memories = context.model.memories.iter().map(|memory| &*memory.key);
        let keys =
            Vec::from_iter(declared().chain(used).chain(memories).chain(context.base_keys()));
        Self {
            context,
            known: keys.iter().map(|key| fold_key(key)).collect(),
            suggester: Suggester::new(keys),
            is_complete: declared().any(|key| fold_key(key) != "concept"),
        }
    }

    pub fn check(&self, review: &Review<'_>, translated: &Translated) -> Vec<Diagnostic> {
        let (source, mut found) = (&translated.source, Vec::new());
        let mut report = |code, what: String, help: String| {
            let message = format!("the translation of {} {what}", quoted(&source.id));
            let diagnostic = review.diagnostic(code, translated.line, message);
            if found.iter().all(|it: &Diagnostic| it.message != diagnostic.message) {
                found.push(Diagnostic { help: Some(help), ..diagnostic });
            }
        };
        let is_field = |name: &str| source.fields.iter().any(|it| it.eq_ignore_ascii_case(name));
        for choice in translated.choices().into_iter().filter(|it| !is_field(&it.name)) {
            let key = choice.name.strip_prefix("listener.").unwrap_or(&choice.name);
            if let Some((case, words)) = self.unlisted_case(key, choice) {
                let what = format!("has a variant for {}, which {key} never is", quoted(case));
                report("unknown-choice", what, format!("it is one of: {}", words.join(", ")));
            }
            if self.known.contains(&fold_key(key)) || is_supplied(&fold_key(key)) {
                continue;
            }
            if source.text.contains(&format!("{{{key}}}")) {
                let what = format!("chooses by {}, and the line has no value for it", quoted(key));
                report("unknown-choice", what, "write \"fill\" after the line's text".into());
                continue;
            }
            let field = suggest(key, source.fields.iter().map(String::as_str));
            let nearest = field.or_else(|| self.suggester.nearest(key));
            let is_wrong = self.is_complete || nearest.is_some();
            let help = match nearest {
                Some(nearest) => format!("did you mean {}?", quoted(nearest)),
                None => format!("if the game sends it, declare it: fact {key}"),
            };
            let what = format!("chooses by {}, which the script does not know", quoted(key));
            report(if is_wrong { "unknown-choice" } else { "unchecked-choice" }, what, help);
        }
        found
    }

    /// A case of a `select` that is none of the words that the schema lists, with those words.
    fn unlisted_case<'c>(&self, key: &str, choice: &'c Choice) -> Option<(&'c str, Vec<&'m str>)> {
        let (mut words, mut has_numbers) = (Vec::new(), false);
        for entry in self.context.schema.iter().filter(|it| fold_key(&it.key) == fold_key(key)) {
            match &entry.values {
                SchemaValues::Anything => return None,
                SchemaValues::Numbers { .. } => has_numbers = true,
                SchemaValues::Words(listed) => words.extend(listed.iter().map(String::as_str)),
            }
        }
        // Rules may give it words of their own.
        let is_used = |case| {
            let usage = &self.context.usage;
            usage.key_id(key).and_then(|id| usage.word(id, case)).is_some_and(|it| it.written.any())
        };
        let is_possible = |case| {
            case == "other"
                || words.iter().any(|word| fold_word(word) == fold_word(case))
                || has_numbers && whole_decimal(case).is_some()
                || is_used(case)
        };
        let unlisted = choice.cases.iter().map(|(case, _)| &**case).find(|&it| !is_possible(it));
        unlisted.filter(|_| !choice.is_plural && !words.is_empty()).map(|case| (case, words))
    }
}
