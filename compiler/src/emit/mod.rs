//! Turns the rule model into a database. The same model always gives the same bytes.

mod criteria;
mod dialect;
mod extensions;
pub(crate) mod fingerprint;
mod identities;
mod limits;
mod lines;
mod names;
mod pool;
mod rules;

use crate::diagnostic::Diagnostic;
use crate::model::{Model, Place, Voices};
use crate::options::Options;
use names::Names;
use pool::Pool;
use sayso_kernel::container::{self, Section};
use sayso_kernel::format::dialect::DialectTables;
use sayso_kernel::format::{
    self, Excess, ExtensionTables, LineTables, NameTables, RuleTables, SourceTables, Tables,
    TextTables, VoiceLimit, VoiceScope,
};
use sayso_kernel::index::IndexTables;

/// Builds a database that `Database::open` accepts, or says which limit the model is past.
pub fn emit(model: &Model, options: &Options) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let mut emitter = Emitter::new(model, options);
    let rule_ids = identities::of_rules(model, &emitter.fingerprints);
    emitter.declared_names();
    emitter.criteria();
    emitter.groups(&rule_ids);
    emitter.rules(&rule_ids);
    emitter.concepts();
    emitter.voice_limits();
    emitter.extensions();
    emitter.definitions();
    emitter.names.tables.answered_concepts = emitter.answered_concepts();
    emitter.check_name_counts();
    if !emitter.limits.is_clean() {
        return Err(emitter.limits.into_diagnostics(model));
    }
    emitter.into_file().map_err(|excess| vec![limits::too_large(model, excess)])
}

/// The tables being filled, and where each thing in the model went.
struct Emitter<'m> {
    model: &'m Model,
    options: &'m Options,
    /// For each of the model's criteria.
    fingerprints: Vec<u64>,
    limits: limits::Limits,
    names: Names<'m>,
    rules: RuleTables,
    lines: LineTables,
    source: SourceTables,
    extensions: ExtensionTables,
    voices: Vec<VoiceLimit>,
    /// By position in the model. `NONE` for what was left out.
    criterion_positions: Vec<u32>,
    group_positions: Vec<u32>,
    rule_options: Pool<format::RuleOptions>,
    line_details: Pool<format::LineDetails>,
    line_options: Pool<format::LineOptions>,
    fields: Pool<format::Field>,
    writes: Pool<format::Write>,
    followups: Pool<format::Followup>,
    actions: Pool<format::Action>,
    targets: Pool<format::Target>,
}

impl<'m> Emitter<'m> {
    fn new(model: &'m Model, options: &'m Options) -> Self {
        Self {
            model,
            options,
            fingerprints: fingerprint::of_criteria(model),
            limits: limits::Limits::default(),
            names: Names::default(),
            rules: RuleTables::default(),
            lines: LineTables::default(),
            source: SourceTables::default(),
            extensions: ExtensionTables::default(),
            voices: Vec::new(),
            criterion_positions: Vec::new(),
            group_positions: Vec::new(),
            rule_options: Pool::default(),
            line_details: Pool::default(),
            line_options: Pool::default(),
            fields: Pool::default(),
            writes: Pool::default(),
            followups: Pool::default(),
            actions: Pool::default(),
            targets: Pool::default(),
        }
    }

    /// Appends to `lists`. Equal lists are not shared, since validation refuses overlap.
    fn list(&mut self, positions: &[u32]) -> format::Span {
        let start = self.rules.lists.len() as u32;
        self.rules.lists.extend(positions);
        format::Span { start, len: positions.len() as u32 }
    }

    fn voice_limits(&mut self) {
        for declared in &self.model.voice_limits {
            let (scope, word) = match &declared.voices {
                Voices::All => (VoiceScope::ALL, 0),
                Voices::Concept(name) => (VoiceScope::CONCEPT, self.names.word(name)),
                Voices::Around(name) => (VoiceScope::AROUND, self.names.word(name)),
            };
            self.voices.push(VoiceLimit { scope, word, limit: declared.limit });
        }
    }

    /// An error of `None` means that no file could hold it.
    fn into_file(mut self) -> Result<Vec<u8>, Option<Excess>> {
        let model = self.model;
        if !self.options.strip {
            let paths = model.files.iter().map(|file| self.names.text(&file.stored_path));
            self.source.files = paths.collect();
        }
        self.rules.options = self.rule_options.into_records();
        self.rules.writes = self.writes.into_records();
        self.rules.followups = self.followups.into_records();
        self.rules.actions = self.actions.into_records();
        self.rules.targets = self.targets.into_records();
        self.lines.details = self.line_details.into_records();
        self.lines.options = self.line_options.into_records();
        self.lines.fields = self.fields.into_records();
        self.names.note_views(&self.rules.criteria);
        let patterns = std::mem::take(&mut self.names.dialect);
        let dialect = dialect::section(model, patterns, &self.rules.criteria);
        let (text, names) = self.names.finish(&model.name);
        let source = (!self.options.strip).then_some(&self.source);

        let tables = Tables {
            text: text.view(),
            names: names.view(),
            rules: self.rules.view(),
            lines: self.lines.view(),
            source: source.map(SourceTables::view).unwrap_or_default(),
            dialect: dialect.as_ref().map(DialectTables::view).unwrap_or_default(),
            extensions: self.extensions.view(),
        };
        if let Some(excess) = format::excess(&tables).expect("the compiler has memory") {
            return Err(Some(excess));
        }
        let index = crate::pack::pack(&tables);
        let voices = (VoiceLimit::TAG, VoiceLimit::VERSION, bytemuck::cast_slice(&self.voices));
        let extra = model.sections.iter().map(|extra| (extra.tag, extra.version, &extra.bytes[..]));
        let dialect = dialect.map(|tables| tables.to_bytes().ok_or(None)).transpose()?;
        let extra = extra
            .chain(dialect.iter().map(|it| (DialectTables::TAG, DialectTables::VERSION, &it[..])));
        let mut plain: Vec<_> = extra.chain((!self.voices.is_empty()).then_some(voices)).collect();
        let extensions = self.extensions.to_bytes().ok_or(None)?;
        if !self.extensions.view().is_empty() {
            plain.push((ExtensionTables::TAG, ExtensionTables::VERSION, &extensions));
        }
        assemble(&plain, &index, &text, &names, &self.rules, &self.lines, source).ok_or(None)
    }
}

/// `plain` are the sections that are ready as they are: the tag, version and bytes of each.
fn assemble(
    plain: &[([u8; 4], u32, &[u8])],
    index: &IndexTables,
    text: &TextTables,
    names: &NameTables,
    rules: &RuleTables,
    lines: &LineTables,
    source: Option<&SourceTables>,
) -> Option<Vec<u8>> {
    let mut archives = vec![
        (IndexTables::TAG, IndexTables::VERSION, index.to_bytes()?),
        (NameTables::TAG, NameTables::VERSION, names.to_bytes()?),
        (RuleTables::TAG, rule_version(rules, plain), rules.to_bytes()?),
        (LineTables::TAG, LineTables::VERSION, lines.to_bytes()?),
        (TextTables::TAG, TextTables::VERSION, text.to_bytes()?),
    ];
    if let Some(source) = source {
        archives.push((SourceTables::TAG, SourceTables::VERSION, source.to_bytes()?));
    }
    let own = archives.iter().map(|(tag, version, bytes)| (*tag, *version, &bytes[..]));
    let all = own.chain(plain.iter().copied());
    let sections = all.map(|(tag, version, bytes)| Section { tag, version, bytes });
    container::write(&format::DATABASE, &sections.collect::<Vec<_>>())
}

/// The earliest that can say all of `rules`, so that a release refuses only what it would misread.
fn rule_version(rules: &RuleTables, others: &[([u8; 4], u32, &[u8])]) -> u32 {
    // An earlier release would pass over these sections.
    let is_needed = |tag| [ExtensionTables::TAG, DialectTables::TAG].contains(tag);
    let is_new = rules.criteria.iter().any(|criterion| criterion.kind().is_deferred())
        || others.iter().any(|section| is_needed(&section.0));
    if is_new { RuleTables::VERSION } else { 1 }
}

fn place(at: Place) -> format::Place {
    format::Place { file: at.file, line: at.line, column: at.column }
}

/// The positions of `ids`' entries, in order of id.
fn in_order_of_id(ids: impl Iterator<Item = (usize, format::Wide)>) -> Vec<u32> {
    let mut order: Vec<_> = ids.map(|(position, id)| (id.get(), position as u32)).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, position)| position).collect()
}
