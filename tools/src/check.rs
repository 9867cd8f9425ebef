//! What `check` reads beside the sources, and its report as events.

use crate::event::{Event, Map};
use crate::production::{Strings, outstanding_takes, read_assets, read_cast, read_takes};
use crate::project::Unit;
use crate::sources::make_regional;
use crate::{Failure, Remark, Result, Sink, Sources};
use sayso_compiler::check::{Baseline, CheckOptions, Report, check};
use sayso_compiler::{Diagnostic, Options, Project, Severity};
use std::path::{Path, PathBuf};

/// What a check reads beside the sources, as flags give it. The project file has the rest.
#[derive(Clone, Default)]
pub struct Inputs {
    pub assets: Vec<PathBuf>,
    pub cast: Option<PathBuf>,
    pub speaker_key: Option<String>,
    pub strings: Vec<PathBuf>,
    pub schema: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    /// Keeps the project's baseline from being read, as when it is being written.
    pub ignores_baseline: bool,
    pub allow: Vec<String>,
    pub length_limit: Option<u32>,
    pub whole_game: bool,
    /// Opens the audio files of a cast's takes, which is too slow to do at each edit.
    pub opens_takes: bool,
}

impl Inputs {
    /// Reads the files with which `unit` is checked.
    pub fn read(
        &self,
        sources: &Sources,
        unit: &Unit,
        sink: &mut dyn Sink,
    ) -> Result<CheckOptions> {
        let (manifest, mut options) =
            (sources.manifest.clone().unwrap_or_default(), CheckOptions::default());
        (options.allow, options.length_limit) = (self.allow.clone(), self.length_limit);
        options.whole_game = self.whole_game;
        let has_cast = self.cast.is_some() || manifest.cast.is_some();
        let assets = given_or(&self.assets, &manifest.assets);
        options.assets = match self.opens_takes && has_cast {
            true => read_takes(sources, assets, has_cast),
            false => read_assets(sources, assets),
        }?;
        for path in given_or(&self.strings, &unit.languages) {
            match Strings::read(sources, path)? {
                Strings::File(catalog) => options.translations.push(*catalog),
                Strings::Pseudo => options.pseudo = true,
            }
        }
        let baseline = self
            .baseline
            .as_ref()
            .or(manifest.baseline.as_ref())
            .filter(|_| !self.ignores_baseline);
        options.baseline = baseline.map(|it| read_baseline(sources, it)).transpose()?;
        let schema = self.schema.as_ref().or(manifest.schema.as_ref());
        options.schema = schema.map(|it| read_schema(sources, it, sink)).transpose()?;
        Ok(options)
    }

    /// Checks one database's sources, with what [`Inputs::read`] gave.
    pub fn check(
        &self,
        sources: &Sources,
        (project, options): (&Project, &Options),
        check_options: &mut CheckOptions,
        sink: &mut dyn Sink,
    ) -> Result<Report> {
        let cast = self.cast.as_ref().or(sources.manifest.as_ref().and_then(|it| it.cast.as_ref()));
        if let Some(path) = cast.filter(|_| check_options.assets.is_some()) {
            let cast = (&read_cast(sources, path)?, self.speaker_key.as_deref());
            check_options.takes = outstanding_takes((project, options), check_options, cast, sink)?;
        }
        let _progress =
            sources.workspace.progress(format!("Checking {}", project.model.name), false);
        Ok(check(project, options, check_options))
    }

    /// Checks `file` as part of its project if it is in one, and with no file, the whole project.
    pub fn check_project(
        &self,
        sources: &Sources,
        file: Option<&Path>,
        sink: &mut dyn Sink,
    ) -> Result<Report> {
        let alone = |sink: &mut dyn Sink| {
            let unit = Unit { entry: sources.entry_or(file)?, languages: Vec::new() };
            let (options, mut check_options) =
                (sources.options_for(&unit.entry, sink)?, self.read(sources, &unit, sink)?);
            self.check(
                sources,
                (&sources.project(&unit.entry, &options)?, &options),
                &mut check_options,
                sink,
            )
        };
        let Some(manifest) = &sources.manifest else { return alone(sink) };
        manifest
            .warnings
            .iter()
            .try_for_each(|it| sink.emit(Remark::Mistake(it.clone().into()).into()))?;
        let main_options = sources.options(sink)?;
        let (main, mut region_options) =
            (sources.project(&manifest.main.entry, &main_options)?, main_options.clone());
        let mut regions = Vec::new();
        if !manifest.regions.is_empty() {
            make_regional(&mut region_options, main.compile(&main_options).database());
            let read =
                manifest.regions.iter().map(|it| sources.project(&it.entry, &region_options));
            regions = read.collect::<Result<_>>()?;
        }

        let is_file = |path: &Path| file.is_none_or(|file| sources.is_same_file(path, file));
        let mut whole: Option<Report> = None;
        for (unit, project) in manifest.units().zip([&main].into_iter().chain(&regions)) {
            let own = Vec::from_iter(project.files().iter().filter(|it| is_file(it)));
            // Until the entry builds, its errors are all that can be said of a region.
            let lacks_base = *unit != manifest.main && region_options.base.is_none();
            if own.is_empty() || lacks_base && whole.is_some() {
                continue;
            }
            let mut check_options = self.read(sources, unit, sink)?;
            let mut read = (project, &region_options);
            if *unit == manifest.main || lacks_base {
                (read, check_options.regions) = ((&main, &main_options), regions.clone());
            }
            let mut report = self.check(sources, read, &mut check_options, sink)?;
            if !is_file(&unit.entry) {
                // An error anywhere holds back findings here.
                report.retain(|it| {
                    it.is_error() || own.iter().any(|own| **own == Path::new(&it.file))
                });
            }
            match &mut whole {
                Some(whole) => whole.absorb(report),
                None => whole = Some(report),
            }
        }
        whole.map_or_else(
            || {
                let (file, project) =
                    (file.unwrap_or(&manifest.path).display(), manifest.path.display());
                let report = alone(sink)?;
                sink.warn(format!("nothing in {project} includes {file}, so it is checked alone"))
                    .and(Ok(report))
            },
            Ok,
        )
    }
}

/// A list that a flag has given takes the place of the project's.
pub fn given_or<'a>(given: &'a [PathBuf], own: &'a [PathBuf]) -> &'a [PathBuf] {
    if given.is_empty() { own } else { given }
}

pub fn read_baseline(sources: &Sources, path: &Path) -> Result<Baseline> {
    let baseline = Baseline::parse(&sources.workspace.read_text(path)?);
    baseline.ok_or_else(|| Failure::at(path, "it is not a baseline that --write-baseline wrote"))
}

/// A script whose `fact` statements say what the game sends.
pub fn read_schema(sources: &Sources, path: &Path, sink: &mut dyn Sink) -> Result<Project> {
    let mut options = Options::default();
    (options.files, options.encoding) = (Some(sources.workspace.files()), sources.encoding);
    let schema = sources.project(path, &options)?;
    let mut doubts = schema.diagnostics().iter().filter(|it| it.code.ends_with("-encoding"));
    doubts.try_for_each(|it| emit_remark(it, sink))?;
    refuse_errors(schema.diagnostics(), sink)?;
    if schema.model.schema.is_empty() {
        return Err(Failure::at(path, "it has no \"fact\" statements, so it is no schema"));
    }
    Ok(schema)
}

/// Emits any errors, and fails if there are some.
pub fn refuse_errors(diagnostics: &[Diagnostic], sink: &mut dyn Sink) -> Result {
    let errors = Vec::from_iter(diagnostics.iter().filter(|it| it.is_error()));
    errors.iter().try_for_each(|error| emit_remark(error, sink))?;
    if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}

fn emit_remark(diagnostic: &Diagnostic, sink: &mut dyn Sink) -> Result {
    sink.emit(Remark::Compiled(vec![diagnostic.clone()]).into())
}

/// The findings of each code. Errors keep the order of the sources, so they count as one kind.
pub fn kinds(report: &Report) -> impl Iterator<Item = &[Diagnostic]> {
    report
        .findings()
        .chunk_by(|a, b| a.severity == b.severity && (a.is_error() || a.code == b.code))
}

/// How many errors, warnings and notes.
pub fn totals(report: &Report) -> [usize; 3] {
    [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| report.findings().iter().filter(|found| found.severity == severity).count())
}

/// Every finding, and then the summary.
pub fn emit_report(report: &Report, sink: &mut dyn Sink) -> Result {
    report.findings().iter().try_for_each(|finding| sink.emit(finding.into()))?;
    let [errors, warnings, notes] = totals(report);
    let kinds = kinds(report).filter(|kind| !kind[0].is_error());
    let codes = Map(kinds.map(|kind| (kind[0].code.into(), kind.len())).collect());
    let (allowed, known, fixed) = (report.allowed(), report.known(), report.fixed());
    sink.emit(Event::Summary { errors, warnings, notes, codes, allowed, known, fixed })
}
