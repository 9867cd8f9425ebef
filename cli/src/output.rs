//! All that the program prints goes through here, so that no text can steer the terminal and no
//! failed write can panic.

use sayso_compiler::diagnostic::printable;
use sayso_tools::{Event, Failure, Remark, Result, Sink};
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON object a line
    Json,
}

/// Standard output for results, and standard error for remarks.
pub struct Output {
    writer: BufWriter<io::Stdout>,
    format: Format,
    /// Shows each line's id and payload.
    pub details: bool,
}

impl Output {
    pub fn standard(format: Format) -> Self {
        Self { writer: BufWriter::new(io::stdout()), format, details: false }
    }

    pub fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    /// Exactly one line, whatever `text` holds.
    pub fn line(&mut self, text: impl Display) -> Result {
        self.put(&printable(&text.to_string()))
    }

    /// Any number of lines.
    pub fn lines(&mut self, text: impl Display) -> Result {
        text.to_string().lines().try_for_each(|line| self.line(line))
    }

    /// Bytes that are already fit to print.
    pub fn verbatim(&mut self, bytes: &[u8]) -> Result {
        self.writer.write_all(bytes).map_err(Failure::Output)
    }

    /// The text of a file. It keeps its marks of direction, unless a terminal is to show it.
    pub fn file(&mut self, bytes: &[u8]) -> Result {
        match self.writer.get_ref().is_terminal() {
            true => self.lines(String::from_utf8_lossy(bytes)),
            false => self.verbatim(bytes),
        }
    }

    pub fn flush(&mut self) -> Result {
        self.writer.flush().map_err(Failure::Output)
    }

    fn put(&mut self, line: &str) -> Result {
        self.verbatim(line.as_bytes())?;
        self.verbatim(b"\n")
    }
}

impl Sink for Output {
    fn emit(&mut self, event: Event) -> Result {
        match &event {
            Event::Remark(it) => {
                let mistake =
                    if let Remark::Mistake(mistake) = it { Some(&**mistake) } else { None };
                mistake.filter(|_| self.is_json()).map_or(Ok(()), |it| self.emit(it.into()))?;
                // The results come first, but a remark is worth showing even if they are lost.
                let flushed = self.flush();
                remark(it);
                if mistake.is_some_and(|it| it.is_error()) { Ok(()) } else { flushed }
            }
            _ if self.is_json() && !event.has_json() => Ok(()),
            _ if self.is_json() => {
                let json =
                    serde_json::to_string(&event).map_err(|error| Failure::Output(error.into()))?;
                self.put(&escape_unprintable(json))
            }
            Event::Ties { .. } => {
                let text = event.to_string();
                let fields = text.trim_end_matches('\n').split('\t').map(printable);
                self.put(&Vec::from_iter(fields).join("\t"))
            }
            _ if self.details => self.lines(format_args!("{event:#}")),
            _ => self.lines(event),
        }
    }
}

/// JSON itself escapes only the control codes below the blank.
fn escape_unprintable(json: String) -> String {
    let shown = printable(&json);
    if shown == json {
        return json;
    }
    let escape = |(c, shown): (char, char)| {
        if c == shown { c.to_string() } else { format!("\\u{:04x}", c as u32) }
    };
    json.chars().zip(shown.chars()).map(escape).collect()
}

/// Shows lines on standard error, which has nowhere to report its own failure.
pub fn remark(text: impl Display) {
    let _ = io::stderr().write_all(printable_lines(&text.to_string()).as_bytes());
}

pub fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(line) + "\n").collect()
}
