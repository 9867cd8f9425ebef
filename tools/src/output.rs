//! All that the program prints goes through here, so that no text can steer the terminal and no
//! failed write can panic.

use crate::failure::{Failure, Result};
use sayso::{SECOND, Time};
use sayso_compiler::diagnostic::printable;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON object a line
    Json,
}

/// Where results go.
pub struct Output {
    /// `None` discards them.
    writer: Option<Box<dyn Write + Send>>,
    format: Format,
}

impl Output {
    pub fn standard(format: Format) -> Self {
        Self { writer: Some(Box::new(BufWriter::new(io::stdout()))), format }
    }

    pub fn nowhere() -> Self {
        Self { writer: None, format: Format::Text }
    }

    pub fn format(&self) -> Format {
        self.format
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

    /// One line of tab-separated fields.
    pub fn row(&mut self, fields: &[&str]) -> Result {
        self.put(&fields.iter().map(|field| printable(field)).collect::<Vec<_>>().join("\t"))
    }

    pub fn json(&mut self, object: &serde_json::Value) -> Result {
        self.put(&escape_unprintable(object.to_string()))
    }

    /// `object` or `text`, as the user asked.
    pub fn either(&mut self, object: serde_json::Value, text: impl Display) -> Result {
        if self.is_json() { self.json(&object) } else { self.lines(text) }
    }

    /// Bytes that are already fit to print.
    pub fn verbatim(&mut self, bytes: &[u8]) -> Result {
        self.writer.iter_mut().try_for_each(|to| to.write_all(bytes)).map_err(Failure::Output)
    }

    pub fn flush(&mut self) -> Result {
        self.writer.iter_mut().try_for_each(|to| to.flush()).map_err(Failure::Output)
    }

    fn put(&mut self, line: &str) -> Result {
        self.verbatim(line.as_bytes())?;
        self.verbatim(b"\n")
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

/// `1 rule`, `2 rules`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn seconds(time: Time) -> f64 {
    time as f64 / SECOND as f64
}

/// A time in the margin of a transcript.
pub fn clock(time: Time) -> String {
    format!("{:6.1}", seconds(time))
}

/// A time in a sentence, to the millisecond as explanations give it.
pub fn in_words(time: Time) -> String {
    format!("{} s", seconds(time - time % (SECOND / 1000)))
}
