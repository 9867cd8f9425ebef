//! From a name to its definition, and to its uses.

use super::analysis::{Analysis, Part};
use super::index::File;
use super::text::{Location, Position, Span, widen};
use super::view::{Name, View};
use sayso_compiler::model::{Occurrence, Role, Symbol, fold_word};
use std::path::Path;

impl Analysis {
    /// The rules that name `concept`, and that `speaker` may speak.
    pub fn answers(&self, concept: &str, speaker: Option<&str>) -> Vec<(&Part, usize)> {
        let (concept, speaker) =
            (fold_word(concept).into_owned(), speaker.map(|it| fold_word(it).into_owned()));
        let rules = self
            .parts
            .iter()
            .flat_map(|part| part.standings.rules.iter().enumerate().map(move |it| (part, it)));
        let answers = rules.filter(|(_, (_, it))| {
            it.concepts.contains(&concept)
                && speaker
                    .as_ref()
                    .is_none_or(|who| it.speakers.is_empty() || it.speakers.contains(who))
        });
        answers.map(|(part, (id, _))| (part, id)).collect()
    }
}

impl View<'_> {
    fn locations(
        &self,
        name: &Name,
        is_wanted: impl Fn(&File, &Occurrence) -> bool,
    ) -> Vec<Location> {
        let uses = self
            .analysis
            .index
            .uses(name.symbol, &name.text)
            .filter(|(file, it)| is_wanted(file, it));
        let mut all = Vec::from_iter(uses.map(|(file, it)| file.location(file.span(it))));
        all.dedup();
        all
    }

    /// A concept that is raised leads to the rules that answer it, and a key that nothing declares
    /// to where rules write it.
    pub fn definition(&self, at: Position) -> Vec<Location> {
        let Some(name) = self.name_at(at) else { return Vec::new() };
        // Each play file has speakers of its own.
        let is_seen = |file: &File| file.source().is_some() || std::ptr::eq(file, self.file);
        let defined =
            self.locations(&name, |file, it| matches!(it.role, Role::Defines(_)) && is_seen(file));
        match name.symbol {
            Symbol::File => self.included(&name.text).into_iter().collect(),
            Symbol::Concept if matches!(name.role, Role::Writes(_)) || defined.is_empty() => {
                let answers =
                    self.analysis.answers(&name.text, self.speaker_before(&name)).into_iter();
                answers
                    .filter_map(|(part, id)| {
                        self.analysis.location(part, part.project.model.rules[id].at)
                    })
                    .collect()
            }
            Symbol::Key if defined.is_empty() => self
                .locations(&name, |file, it| matches!(it.role, Role::Writes(_)) && is_seen(file)),
            Symbol::Speaker if defined.is_empty() => {
                self.locations(&name, |_, it| matches!(it.role, Role::Defines(_)))
            }
            _ => defined,
        }
    }

    /// The speaker that a script's followup names. In a play file, a speaker may go by another name.
    fn speaker_before(&self, concept: &Name) -> Option<&str> {
        let (xref, start) = (&self.file.source()?.xref, self.offset(concept.span.start));
        let last =
            xref.occurrences.iter().take_while(|it| (it.bytes.start as usize) < start).last()?;
        let gap = xref.text.get(widen(&last.bytes).end..start)?;
        (last.role == Role::Reads(Symbol::Speaker) && gap.trim_matches([' ', '\t', '"']).is_empty())
            .then(|| xref.name(last))
    }

    /// An include may start from other folders, and match in any letter case.
    fn included(&self, written: &str) -> Option<Location> {
        let written = written.replace('\\', "/");
        let (index, beside) = (&self.analysis.index, self.document.path.with_file_name(&written));
        let ends_so = |file: &&File| {
            Path::new(&file.path.to_string_lossy().to_lowercase()).ends_with(written.to_lowercase())
        };
        let file = index
            .file(&self.analysis.real(&beside))
            .or_else(|| index.files.iter().find(ends_so))?;
        Some(file.location(Span::default()))
    }

    pub fn references(&self, at: Position, with_definition: bool) -> Vec<Location> {
        let is_wanted =
            |_: &File, it: &Occurrence| with_definition || !matches!(it.role, Role::Defines(_));
        self.name_at(at).map(|name| self.locations(&name, is_wanted)).unwrap_or_default()
    }
}
