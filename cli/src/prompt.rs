//! Taking commands from a terminal or a pipe, and reloading meanwhile.

use crate::files::Disk;
use crate::output::{Output, printable_lines, remark};
use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::error::ReadlineError;
use rustyline::{CompletionType, Config, Context, Editor};
use sayso_compiler::diagnostic::printable;
use sayso_tools::play::{Session, complete};
use sayso_tools::{Failure, Result, Sources};
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

const PROMPT: &str = "sayso> ";
const IN_A_BLOCK: &str = "  ...> ";
/// The longest line that a pipe may bring.
const MAX_LINE_BYTES: u64 = sayso_compiler::limits::MAX_FILE_BYTES as u64;

/// A session that the prompt, its completion and the watcher all reach.
#[derive(Clone)]
pub struct Shared(Arc<Mutex<Session>>);

impl Shared {
    pub fn new(session: Session) -> Self {
        Self(Arc::new(Mutex::new(session)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Takes commands from standard input until it ends. `after_each` follows every command. With a
/// disk to `watch`, it reloads when files are saved.
pub fn run(
    session: &Shared,
    watch: Option<&Arc<Disk>>,
    out: &mut Output,
    mut after_each: impl FnMut(&Session) -> Result,
) -> Result {
    let run_line = |number, line: &str| {
        let mut session = session.lock();
        if let Some(report) = watch.and_then(|disk| reload_if_saved(&mut session, disk)) {
            remark(report);
            session.catch_up(out)?;
        }
        let result = session.run_line("standard input", number, line, out);
        result.and(out.flush()).and(after_each(&session)).map(|()| !session.has_quit())
    };
    if io::stdin().is_terminal() {
        return from_terminal(session, watch, run_line);
    }
    if let Some(disk) = watch {
        start_watcher(session, disk.clone(), remark);
    }
    let sources = session.lock().sources().clone();
    from_pipe(&sources, run_line)?;
    session.lock().end_input(out)
}

/// Gives what there is to tell the user.
fn reload_if_saved(session: &mut Session, disk: &Disk) -> Option<String> {
    let was_saved = disk.stamps().have_changed();
    was_saved.then(|| session.reload().iter().map(ToString::to_string).collect())
}

/// A pipe is a play file that arrives a line at a time, so its first mistake ends it.
fn from_pipe(sources: &Sources, mut run_line: impl FnMut(u32, &str) -> Result<bool>) -> Result {
    let cannot = |error| Failure::new(format_args!("cannot read standard input: {error}"));
    let (mut input, mut number, mut has_warned) = (io::stdin().lock(), 0_u32, false);
    let start = input.fill_buf().map_err(cannot)?;
    let is_utf16 = start.iter().take(2).any(|byte| matches!(byte, 0 | 0xfe | 0xff));
    loop {
        let (mut bytes, mut bounded) = (Vec::new(), input.by_ref().take(MAX_LINE_BYTES));
        let read = match is_utf16 {
            true => bounded.read_to_end(&mut bytes),
            false => bounded.read_until(b'\n', &mut bytes),
        };
        match read.map_err(cannot)? as u64 {
            0 => return Ok(()),
            MAX_LINE_BYTES => return Err(Failure::new("a line of standard input is too long")),
            _ => {}
        }
        let (text, warning) = sources.decode("standard input", &bytes);
        if let Some(mut warning) = warning.filter(|_| !has_warned) {
            (warning.line, has_warned) = (warning.line.saturating_add(number), true);
            remark(warning);
        }
        for line in text.lines() {
            number = number.saturating_add(1);
            if !run_line(number, line)? {
                return Ok(());
            }
        }
    }
}

fn from_terminal(
    session: &Shared,
    watch: Option<&Arc<Disk>>,
    mut run_line: impl FnMut(u32, &str) -> Result<bool>,
) -> Result {
    let cannot = |error| Failure::new(format_args!("cannot use the terminal: {error}"));
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
    let config = config.behavior(rustyline::Behavior::PreferTerm);
    let mut editor = Editor::with_config(config.build()).map_err(cannot)?;
    let shown = Shown::default();
    editor.set_helper(Some(Helper { session: session.clone(), shown: shown.clone() }));
    if let Some(disk) = watch {
        let shown = shown.clone();
        start_watcher(session, disk.clone(), move |report| shown.interrupt(&report));
    }
    remark("Type \"help\" for the commands. Tab completes names, and Ctrl-D leaves.");
    loop {
        let prompt = if session.lock().is_in_block() { IN_A_BLOCK } else { PROMPT };
        shown.set(Some(("", 0)));
        let typed = editor.readline(prompt);
        shown.set(None);
        let typed = match typed {
            Ok(typed) => typed,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(cannot(error)),
        };
        // A paste may bring several lines at once.
        for line in typed.split(['\n', '\r']) {
            match run_line(0, line) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(Failure::Reported) => break,
                Err(failure @ Failure::Output(_)) => return Err(failure),
                Err(failure) => remark(format_args!("error: {failure}")),
            }
        }
    }
}

/// Reloads whenever a file is saved, for as long as the session lasts.
fn start_watcher(session: &Shared, disk: Arc<Disk>, mut tell: impl FnMut(String) + Send + 'static) {
    let session: Weak<_> = Arc::downgrade(&session.0);
    std::thread::spawn(move || {
        while let Some(session) = session.upgrade().map(Shared) {
            let stamps = disk.stamps().clone();
            // A command may have reloaded meanwhile, so the stamps are compared again.
            let report = stamps.poll().then(|| reload_if_saved(&mut session.lock(), &disk));
            report.flatten().filter(|report| !report.is_empty()).map(&mut tell);
        }
    });
}

/// While the prompt waits, what draws it again: its line, and then the part before the cursor.
#[derive(Clone, Default)]
struct Shown(Arc<Mutex<Option<String>>>);

impl Shown {
    fn set(&self, typed: Option<(&str, usize)>) {
        let redraw = typed.map(|(line, cursor)| {
            format!("{PROMPT}{}\r{PROMPT}{}", printable(line), printable(&line[..cursor]))
        });
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = redraw;
    }

    /// The editor's own way to print from another thread stalls on pasted text.
    fn interrupt(&self, report: &str) {
        match &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(redraw) => _ = write!(io::stderr(), "\n{}{redraw}", printable_lines(report)),
            None => remark(report),
        }
    }
}

struct Helper {
    session: Shared,
    shown: Shown,
}

impl Completer for Helper {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        if let Some(names) = complete(&self.session.lock(), &line[..at]) {
            return Ok(names);
        }
        let (start, paths) = FilenameCompleter::new().complete_path(line, at)?;
        // Commands take a path as it is, with no escapes.
        let plain = |path: String| path.replace("\\ ", " ").replace(char::is_control, "?");
        Ok((start, paths.into_iter().map(|path| plain(path.replacement)).collect()))
    }
}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;

    fn hint(&self, line: &str, cursor: usize, _: &Context<'_>) -> Option<String> {
        self.shown.set(Some((line, cursor)));
        None
    }
}

impl rustyline::highlight::Highlighter for Helper {}

impl rustyline::validate::Validator for Helper {}

impl rustyline::Helper for Helper {}
