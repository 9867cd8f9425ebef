//! Where each key and word is used, and how.

use crate::model::{
    Constant, Derivation, Dialect, FieldValue, Followup, Model, Operand, Place, Target,
};
use crate::survey::{Interner, NameId, RuleId, Survey, Uses};
use ahash::AHashMap;
use sayso_agents::stage::format::RULE_PREFIX;
use sayso_story::format::CONCEPT_PREFIX;

/// One way in which a name is used.
#[derive(Clone, Copy, Default)]
pub struct Sites {
    pub uses: Uses,
    /// How many times it is written out. A named criterion spells it once for all its rules.
    pub spellings: usize,
    pub first: Place,
}

impl Sites {
    fn add(&mut self, at: Place, uses: Uses) {
        if self.spellings == 0 {
            self.first = at;
        }
        self.spellings += 1;
        self.uses.add(uses);
    }

    pub fn any(&self) -> bool {
        self.spellings > 0
    }
}

#[derive(Clone, Copy, Default)]
pub struct Name<'m> {
    pub spelling: &'m str,
    /// Rules test it, or take its value.
    pub read: Sites,
    /// Rules write it to memory.
    pub written: Sites,
    /// Followups carry it. For a concept: they raise it.
    pub carried: Sites,
}

impl Name<'_> {
    pub fn all_sites(&self) -> Sites {
        let mut all = Sites::default();
        for sites in [self.read, self.written, self.carried].iter().filter(|sites| sites.any()) {
            all.add(sites.first, sites.uses);
            all.spellings += sites.spellings - 1;
        }
        all
    }

    /// Rules both supply it and read it, so it works however it is spelled.
    pub fn is_paired(&self) -> bool {
        self.read.any() && (self.written.any() || self.carried.any())
    }
}

/// A derived key counts as the key that it comes from.
pub struct Usage<'m> {
    model: &'m Model,
    key_ids: Interner<'m>,
    word_ids: Interner<'m>,
    pub keys: Vec<Name<'m>>,
    /// For each key, the words that its facts are tested for or given.
    pub words: Vec<Vec<Name<'m>>>,
    word_positions: AHashMap<(NameId, NameId), usize>,
}

#[derive(Clone, Copy)]
enum Access {
    Read,
    Written,
    Carried,
}

impl<'m> Usage<'m> {
    /// Counts only what rules can reach.
    pub fn new(survey: &Survey<'m>) -> Self {
        let (key_ids, word_ids) = (Interner::of_keys(), Interner::of_words());
        let (keys, words, word_positions) = Default::default();
        let mut usage =
            Self { model: survey.model, key_ids, word_ids, keys, words, word_positions };
        usage.add_criteria(survey);
        (0..survey.model.rules.len()).for_each(|id| usage.add_rule(survey, id));
        survey.followups().for_each(|issued| usage.add_followup(issued.followup, issued.rule));
        for (group, facts) in survey.model.groups.iter().zip(&survey.groups) {
            let Some(rule) = facts.first_rule else { continue };
            for line in &group.lines {
                line.options.by.iter().for_each(|by| usage.add_target(by, line.at, rule));
                for field in &line.payload {
                    if let FieldValue::Fact(key) = &field.value {
                        usage.add(key, [], Access::Read, line.at, Uses::by(Some(rule)));
                    }
                }
            }
        }
        for concept in &survey.model.concepts {
            if let Some(Target::Fact(key)) =
                concept.cooldown.as_ref().and_then(|it| it.1.index.as_ref())
            {
                usage.add(key, [], Access::Read, concept.at, Uses::by(None));
            }
        }
        for (concept, at, rule) in super::followups::raised(survey) {
            usage.add("concept", [concept], Access::Carried, at, Uses::by(Some(rule)));
        }
        usage
    }

    pub fn key_id(&self, key: &str) -> Option<NameId> {
        self.key_ids.find(self.model.source_key(key)?)
    }

    pub fn key(&self, key: &str) -> Name<'m> {
        self.key_id(key).map(|id| self.keys[id]).unwrap_or_default()
    }

    /// How rules use `word` as a value of `key`, if they do.
    pub fn word(&self, key: NameId, word: &str) -> Option<&Name<'m>> {
        Some(&self.words[key][*self.word_positions.get(&(key, self.word_ids.find(word)?))?])
    }

    /// The concepts that rules test for.
    pub fn concepts(&self) -> impl Iterator<Item = &'m str> {
        let concepts = self.key_id("concept").into_iter().flat_map(|id| &self.words[id]);
        concepts.filter(|concept| concept.read.any()).map(|concept| concept.spelling)
    }

    fn add_criteria(&mut self, survey: &Survey<'m>) {
        for (criterion, &uses) in survey.model.criteria.iter().zip(&survey.criterion_uses) {
            let Some(key) = criterion.test.key().filter(|_| uses.count > 0) else { continue };
            let words = criterion.test.words();
            // A copy from the base has no place of its own.
            let rule = uses.first_rule.filter(|_| criterion.imported);
            let at = rule.map_or(criterion.at, |rule| survey.model.rules[rule].at);
            // An encounter's concept is judged as the game spells it.
            let words = words.iter().map(|word| word.strip_prefix(CONCEPT_PREFIX).unwrap_or(word));
            self.add(
                key,
                words.filter(|word| !word.is_empty() && !word.starts_with(RULE_PREFIX)),
                Access::Read,
                at,
                uses,
            );
            criterion.test.keys().skip(1).for_each(|key| self.add(key, [], Access::Read, at, uses));
        }
    }

    fn add_rule(&mut self, survey: &Survey<'m>, id: RuleId) {
        let rule = &survey.model.rules[id];
        for write in &rule.writes {
            // Mapbase shows the world's memory under its bare keys too.
            let is_mapbase = survey.model.dialect == Some(Dialect::Mapbase);
            let bare = write.key.get(5..).filter(|_| is_mapbase && write.to_world);
            let bare =
                bare.map(|key| key.trim_start_matches('.')).filter(|key| self.key(key).read.any());
            let own = (bare.is_none() || self.key(&write.key).read.any()).then_some(&*write.key);
            for key in own.into_iter().chain(bare) {
                self.add_value(key, write.op.operand(), Access::Written, write.at, id);
            }
        }
        rule.indexes().for_each(|index| self.add_target(index, rule.at, id));
        for action in &rule.actions {
            action.targets().iter().for_each(|target| self.add_target(target, action.at, id));
        }
    }

    fn add_followup(&mut self, followup: &'m Followup, rule: RuleId) {
        self.add_target(&followup.target, followup.at, rule);
        for fact in &followup.facts {
            let access = if fact.remembered { Access::Written } else { Access::Carried };
            self.add_value(&fact.key, Some(&fact.value), access, followup.at, rule);
        }
    }

    fn add_target(&mut self, target: &'m Target, at: Place, rule: RuleId) {
        if let Target::Fact(key) = target {
            self.add(key, [], Access::Read, at, Uses::by(Some(rule)));
        }
    }

    fn add_value(
        &mut self,
        key: &'m str,
        value: Option<&'m Operand>,
        access: Access,
        at: Place,
        rule: RuleId,
    ) {
        let uses = Uses::by(Some(rule));
        match value {
            Some(Operand::Constant(Constant::Word(word))) => {
                self.add(key, [&**word], access, at, uses)
            }
            _ => self.add(key, [], access, at, uses),
        }
        if let Some(Operand::Fact(source)) = value {
            self.add(source, [], Access::Read, at, uses);
        }
    }

    fn add(
        &mut self,
        key: &'m str,
        words: impl IntoIterator<Item = &'m str>,
        access: Access,
        at: Place,
        uses: Uses,
    ) {
        let count = |name: &mut Name<'m>| match access {
            Access::Read => name.read.add(at, uses),
            Access::Written => name.written.add(at, uses),
            Access::Carried => name.carried.add(at, uses),
        };
        for target in self.model.derivation(key).into_iter().flat_map(Derivation::targets) {
            // A quoted key may be spelled like a derived one.
            if let Target::Fact(key) = target
                && self.model.derivation(key).is_none()
            {
                self.add(key, [], Access::Read, at, uses);
            }
        }
        let Some(key) = self.model.source_key(key) else { return };
        let id = self.key_ids.add(key);
        if id == self.keys.len() {
            self.keys.push(Name { spelling: key, ..Name::default() });
            self.words.push(Vec::new());
        }
        count(&mut self.keys[id]);
        let known = &mut self.words[id];
        for word in words {
            let position = self.word_positions.entry((id, self.word_ids.add(word)));
            let position = *position.or_insert_with(|| {
                known.push(Name { spelling: word, ..Name::default() });
                known.len() - 1
            });
            count(&mut known[position]);
        }
    }
}
