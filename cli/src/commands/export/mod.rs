//! `sayso export`.

mod call_sheets;
mod strings;

use crate::{arguments::SourceArgs, files, output::Output};
use sayso_compiler::Project;
use sayso_compiler::export::{self, Diagram, ExportError, Table};
use sayso_tools::workspace::has_ending;
use sayso_tools::{Event, Failure, FileKind, Remark, Result, Sink, Sources, Workspace};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Each actor's lines, with their situations and the lines they answer
    CallSheets(call_sheets::Arguments),
    /// Every text that a player reads, for translators. Translations that are in OUT already are kept
    Strings(strings::Arguments),
    /// The keys, words and concepts as constants, so that a misspelling in the game does not compile
    Header {
        /// The namespace around `keys`, `words` and `concepts`, such as game::talk, or in C# Game.Talk
        #[arg(long, value_name = "NAME")]
        namespace: Option<String>,
        #[command(flatten)]
        job: Job<Code>,
    },
    /// Every clip and branch of the strategies, for a motion capture shoot
    Shoot {
        #[command(flatten)]
        job: Job<Sheet>,
    },
    /// A picture of how lines lead to one another, and of the strategies
    Graph {
        /// Only what follows from this concept or rule, or only this strategy
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
        #[command(flatten)]
        job: Job<Picture>,
    },
    /// A picture of the quests' points, and what enables each
    Quests {
        /// Only this quest, with its subquests
        #[arg(long, value_name = "NAME")]
        quest: Option<String>,
        #[command(flatten)]
        job: Job<Picture>,
    },
}

/// A kind of file. The default is the one that can be printed.
trait Kind: clap::ValueEnum + Copy + Default + Send + Sync + 'static {
    /// The endings that give a kind.
    const ENDINGS: &[(&str, Self)];
    /// Whether what comes back is matched to lines by their ids.
    const NEEDS_IDS: bool = false;
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Sheet {
    #[default]
    Csv,
    Xlsx,
}

impl Kind for Sheet {
    const ENDINGS: &[(&str, Self)] = &[("csv", Self::Csv), ("xlsx", Self::Xlsx)];
    const NEEDS_IDS: bool = true;
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Picture {
    #[default]
    Dot,
    Mermaid,
}

impl Kind for Picture {
    const ENDINGS: &[(&str, Self)] = &[
        ("dot", Self::Dot),
        ("gv", Self::Dot),
        ("mmd", Self::Mermaid),
        ("mermaid", Self::Mermaid),
    ];
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Code {
    #[default]
    Cpp,
    Csharp,
}

impl Kind for Code {
    const ENDINGS: &[(&str, Self)] = &[
        ("h", Self::Cpp),
        ("hpp", Self::Cpp),
        ("hh", Self::Cpp),
        ("hxx", Self::Cpp),
        ("cs", Self::Csharp),
    ];
}

#[derive(clap::Args)]
struct Job<K: Kind> {
    /// A .say or .txt script, or a spreadsheet [default: the project's entry]
    source: Option<PathBuf>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The kind of file [default: as OUT ends, or else the first]
    #[arg(long = "as", value_enum, value_name = "KIND")]
    kind: Option<K>,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result {
    match arguments.what {
        What::CallSheets(arguments) => call_sheets::run(arguments, out),
        What::Strings(arguments) => strings::run(arguments, out),
        What::Header { namespace, job } => {
            let (kind, (project, sources)) = (job.kind(out)?, job.read(out)?);
            let names = export::vocabulary(&project);
            let text = match kind {
                Code::Cpp => export::to_cpp_header(&names, namespace.as_deref()),
                Code::Csharp => export::to_csharp(&names, namespace.as_deref()),
            };
            let text = text.map_err(|error| Failure::Usage(error.to_string()))?;
            let count = names.keys.len() + names.words.len() + names.concepts.len();
            check_output(job.output.as_deref(), &*sources.workspace)?;
            write(job.output.as_deref(), text.as_bytes(), (count, "name"), out)
        }
        What::Shoot { job } => {
            let (kind, (project, sources)) = (job.kind(out)?, job.read_as(true, out)?);
            let table = export::shoot_list(&project)?;
            check_output(job.output.as_deref(), &*sources.workspace)?;
            let rows = (table.rows().len(), "row");
            write(
                job.output.as_deref(),
                &sheet_bytes(job.output.as_deref(), &[table], kind)?,
                rows,
                out,
            )
        }
        What::Quests { quest, job } => {
            job.draw(|project| export::quest_graph(project, quest.as_deref()), "--quest", out)
        }
        What::Graph { from, job } => {
            job.draw(|project| export::followup_graph(project, from.as_deref()), "--from", out)
        }
    }
}

impl<K: Kind> Job<K> {
    fn read(&self, out: &mut Output) -> Result<(Project, Sources)> {
        self.read_as(!K::NEEDS_IDS, out)
    }

    /// A draft's lines need no ids.
    fn read_as(&self, is_draft: bool, out: &mut Output) -> Result<(Project, Sources)> {
        let sources = self.sources.for_file(self.source.as_ref(), out)?;
        let source = sources.entry_or(self.source.as_deref())?;
        let mut options = sources.options_for(&source, out)?;
        options.draft = is_draft;
        let project = sources.project(&source, &options)?;
        out.emit(Remark::Compiled(project.diagnostics().to_vec()).into())?;
        if project.has_errors() { Err(Failure::Reported) } else { Ok((project, sources)) }
    }

    fn kind(&self, out: &Output) -> Result<K> {
        let Some(path) = &self.output else {
            let clash =
                || Failure::Usage("--format json reports on a file, so give one with -o".into());
            return if out.is_json() { Err(clash()) } else { Ok(self.kind.unwrap_or_default()) };
        };
        let by_ending = K::ENDINGS.iter().find(|(ending, _)| has_ending(path, ending));
        self.kind.or(by_ending.map(|&(_, kind)| kind)).ok_or_else(|| {
            let endings: Vec<_> =
                K::ENDINGS.iter().map(|(ending, _)| format!(".{ending}")).collect();
            let (path, endings) = (path.display(), endings.join(" or "));
            Failure::Usage(format!("{path} does not end in {endings}; rename it, or use --as"))
        })
    }
}

impl Job<Picture> {
    fn draw(
        &self,
        diagram: impl FnOnce(&Project) -> std::result::Result<Diagram, ExportError>,
        narrowing_flag: &str,
        out: &mut Output,
    ) -> Result {
        let (kind, (project, sources)) = (self.kind(out)?, self.read(out)?);
        let diagram = diagram(&project)?;
        let text = match kind {
            Picture::Dot => diagram.to_dot(),
            Picture::Mermaid => diagram.to_mermaid(),
        };
        check_output(self.output.as_deref(), &*sources.workspace)?;
        if let Picture::Mermaid = kind
            && let Some(size) = diagram.past_mermaids_limits()
        {
            out.warn(format!(
                "by default, Mermaid may refuse this picture, which has {size}; \
                 draw a part of it with {narrowing_flag}, or write a .dot file"
            ))?;
        }
        write(self.output.as_deref(), text.as_bytes(), (diagram.node_count(), "node"), out)
    }
}

fn check_output(path: Option<&Path>, workspace: &dyn Workspace) -> Result {
    path.map_or(Ok(()), |path| workspace.check_outputs(&[(path, FileKind::Export)]))
}

fn write_tables(
    path: Option<&Path>,
    tables: &[Table],
    lines: usize,
    kind: Sheet,
    out: &mut Output,
) -> Result {
    write(path, &sheet_bytes(path, tables, kind)?, (lines, "line"), out)
}

fn sheet_bytes(path: Option<&Path>, tables: &[Table], kind: Sheet) -> Result<Vec<u8>> {
    Ok(match kind {
        Sheet::Csv => export::to_csv(tables).into_bytes(),
        Sheet::Xlsx if path.is_some() => export::to_xlsx(tables)?,
        Sheet::Xlsx => {
            return Err(Failure::Usage("a workbook cannot be printed; give a file with -o".into()));
        }
    })
}

fn write(
    path: Option<&Path>,
    bytes: &[u8],
    (count, unit): (usize, &'static str),
    out: &mut Output,
) -> Result {
    let Some(path) = path else { return out.file(bytes) };
    files::write(path, bytes)?;
    out.emit(Event::Exported { file: path.display().to_string(), count, unit })
}
