//! An enumeration's member that is not spelled `[Mood::calm]`.

use super::profile::Profiles;
use super::{Slip, Word};
use crate::check::Context;
use crate::model::fold_word;
use crate::reader::is_member_name;
use crate::suggest::Suggester;
use ahash::{AHashMap, AHashSet};
use std::borrow::Cow;

pub struct Members<'m> {
    /// By the folded names of its enumeration and itself.
    by_parts: AHashMap<[Cow<'m, str>; 2], &'m str>,
    /// By its own folded name, the first of that name.
    by_name: AHashMap<Cow<'m, str>, &'m str>,
    enumerations: AHashSet<Cow<'m, str>>,
    suggester: Suggester<'m>,
}

fn without_brackets(word: &str) -> &str {
    word.trim_matches(['[', ']', '(', ')', ' '])
}

/// The enumeration and the member, however they are bracketed and joined.
fn parts(word: &str) -> Option<[Cow<'_, str>; 2]> {
    let bare = without_brackets(word);
    let (enumeration, member) = bare.split_once("::").or_else(|| bare.split_once([':', '.']))?;
    Some([enumeration, member].map(|part| fold_word(without_brackets(part))))
}

impl<'m> Members<'m> {
    pub fn new(context: &Context<'m>) -> Self {
        let words = || context.model.enumerations.iter().rev().map(|member| &*member.word);
        let split = || words().filter_map(|word| Some((parts(word)?, word)));
        Self {
            by_parts: split().collect(),
            by_name: split().map(|([_, member], word)| (member, word)).collect(),
            enumerations: split().map(|([enumeration, _], _)| enumeration).collect(),
            suggester: Suggester::new(words()),
        }
    }

    pub fn slip(&self, word: &Word<'_>, profiles: &Profiles<'_>) -> Option<Slip> {
        // Reading it has already said if it is unknown.
        if self.by_parts.is_empty() || is_member_name(word.text) {
            return None;
        }
        let member = match parts(word.text) {
            Some(parts) => self.by_parts.get(&parts).copied().or_else(|| {
                let is_known = self.enumerations.contains(&parts[0]);
                self.suggester
                    .nearest(&format!("[{}::{}]", parts[0], parts[1]))
                    .filter(|_| is_known)
            }),
            None => self.named_alone(word, profiles),
        }?;
        Some(Slip {
            code: "member-as-word",
            problem: "is not spelled as an enumeration's member, so it stands for no number".into(),
            help: format!("write \"{member}\", with its square brackets"),
        })
    }

    /// `calm` alone may be a plain word, unless its key is `mood` or is tested as a number.
    fn named_alone(&self, word: &Word<'_>, profiles: &Profiles<'_>) -> Option<&'m str> {
        let name = fold_word(without_brackets(word.text));
        let has_numbers = profiles.get(word.key)?.number_test.is_some();
        if word.name.is_paired() && !has_numbers {
            return None;
        }
        let of_key = self.by_parts.get(&[fold_word(word.key), name.clone()]).copied();
        let is_bracketed = name.len() < word.text.len();
        of_key.or_else(|| self.by_name.get(&name).copied().filter(|_| has_numbers || is_bracketed))
    }
}
