//! What depends on a name from outside the sources: saves, the game's code and other files.

use super::super::analysis::Analysis;
use super::super::fixes::find_word;
use super::super::setup::read_verbatim;
use super::Rename;
use sayso_compiler::model::{Language, Role, Symbol, Test};

impl Analysis {
    pub(super) fn dependents(&self, rename @ Rename { symbol, old, new }: &Rename) -> Vec<String> {
        if rename.is_old(new) {
            return Vec::new();
        }
        let in_sources = |role| {
            self.index
                .uses(*symbol, old)
                .any(|(file, it)| it.role == role && file.source().is_some())
        };
        let rules = || self.models().flat_map(|it| &it.rules);
        let mut warnings = Vec::new();
        match symbol {
            Symbol::Key => {
                let is_declared =
                    self.models().flat_map(|it| &it.memories).any(|it| rename.is_old(&it.key));
                let escalations =
                    self.models().flat_map(|it| &it.concepts).flat_map(|it| &it.escalation);
                let mut written = rules()
                    .flat_map(|it| &it.writes)
                    .map(|it| &it.key)
                    .chain(escalations.map(|it| &it.level));
                if is_declared || written.any(|key| rename.is_old(key)) {
                    warnings.push(format!(
                        "saved games hold the memory \"{old}\" by name, so they will lose it"
                    ));
                } else if !in_sources(Role::Writes(Symbol::Key)) {
                    warnings.push(format!("no rule writes \"{old}\", so the game's code sends it, and must now send \"{new}\""));
                }
            }
            Symbol::Concept => {
                warnings.push(match in_sources(Role::Writes(Symbol::Concept)) {
                    true => format!("if the game's code also raises \"{old}\", it must now raise \"{new}\"; a saved game will drop a followup that it was waiting for"),
                    false => format!("no rule raises \"{old}\", so the game's code does, and must now raise \"{new}\""),
                });
                if let Some((file, it)) = self.index.uses(Symbol::Word, old).next() {
                    let place = file.describe(file.span(it).start.line);
                    warnings.push(format!("\"{old}\" is also the value of another key, as at {place}, and that is left as it is"));
                }
            }
            Symbol::Criterion => {
                let mut tests = self.models().flat_map(|it| &it.criteria).map(|it| &it.test);
                if tests.any(|it| matches!(it, Test::Game { name, .. } if rename.is_old(name))) {
                    warnings.push(format!("the game's code registers the test \"{old}\", and must now register \"{new}\""));
                }
            }
            _ => {
                warnings.push(format!("saved games know \"{old}\" by name, so they will forget that it was spent or cooling down, and its place in its lines"));
                let is_txt = self.index.uses(*symbol, old).any(|(file, it)| {
                    it.role == Role::Defines(Symbol::Group)
                        && file.language() == Some(Language::Txt)
                });
                warnings.extend(is_txt.then(|| "the ids of its lines are made from its name, so their translations and recordings will no longer match".into()));
            }
        }
        warnings.extend(self.mentions(rename));
        warnings
    }

    /// Files that name keys, and the baseline, which names anything.
    fn mentions(&self, Rename { symbol, old, .. }: &Rename) -> Vec<String> {
        let Some(manifest) = &self.sources.manifest else { return Vec::new() };
        let (old, is_key) = (old.to_lowercase(), *symbol == Symbol::Key);
        let tables =
            manifest.units().flat_map(|it| &it.languages).map(|path| (path, format!("{{{old}")));
        let whole =
            manifest.cast.iter().chain(manifest.fact_weights.first().map(|_| &manifest.path));
        let of_keys = tables.chain(whole.map(|path| (path, old.clone()))).filter(|_| is_key);
        let files = of_keys.chain(manifest.baseline.iter().map(|path| (path, old.clone())));
        let found = files.filter_map(|(path, word)| {
            let text = read_verbatim(&self.sources, path)?.to_lowercase();
            let line =
                text[..find_word(&text, 0..text.len(), &word)?.start].matches('\n').count() + 1;
            Some(format!("{}:{line} has the name too, and is left as it is", path.display()))
        });
        found.collect()
    }
}
