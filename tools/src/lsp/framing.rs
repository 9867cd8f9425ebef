//! Reading one message within limits. `lsp_server`'s own reader allocates whatever a header claims.

use crate::{Failure, Result};
use lsp_server::Message;
use std::io::{BufRead, Read};

const MOST_HEADER_BYTES: u64 = 4096;
/// Enough for the largest source, with its quotes and line breaks escaped.
const MOST_BYTES: u64 = 2 * sayso_compiler::limits::MAX_FILE_BYTES as u64;
/// What is outside a message's strings can take 200 times its size once parsed.
const MOST_BYTES_OUTSIDE_STRINGS: usize = 2 << 20;

/// `None` at the end of the input.
pub fn read_message(input: &mut dyn BufRead) -> Result<Option<Message>> {
    let Some(length) = read_header(input)? else { return Ok(None) };
    if length > MOST_BYTES {
        return Err(Failure::new(format_args!(
            "the editor sent a message of {length} bytes, over the limit of {} MB",
            MOST_BYTES >> 20
        )));
    }
    let mut json = Vec::new();
    if (input.take(length).read_to_end(&mut json).map_err(malformed)? as u64) < length {
        return Err(malformed("the input ends inside a message"));
    }
    if bytes_outside_strings(&json) > MOST_BYTES_OUTSIDE_STRINGS {
        return Err(Failure::new(format_args!(
            "the editor sent a message that is over the limit of {} MB outside its strings",
            MOST_BYTES_OUTSIDE_STRINGS >> 20
        )));
    }
    serde_json::from_slice(&json).map(Some).map_err(malformed)
}

fn malformed(cause: impl std::fmt::Display) -> Failure {
    Failure::new(format_args!(
        "this command is for editors, and speaks the Language Server Protocol: {cause}"
    ))
}

/// Gives the length of what follows.
fn read_header(input: &mut dyn BufRead) -> Result<Option<u64>> {
    let (mut header, mut length) = (input.take(MOST_HEADER_BYTES), None);
    loop {
        let mut line = String::new();
        if header.read_line(&mut line).map_err(malformed)? == 0 && header.limit() > 0 {
            return Ok(None);
        }
        if line == "\r\n" {
            return length.map(Some).ok_or_else(|| malformed("a header has no Content-Length"));
        }
        match line.strip_suffix("\r\n").and_then(|field| field.split_once(':')) {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                let no_length = |_| malformed(format_args!("{value:?} is no Content-Length"));
                length = Some(value.trim().parse().map_err(no_length)?);
            }
            Some(_) => {}
            None if header.limit() == 0 => {
                let cause = format!("a header is over the limit of {MOST_HEADER_BYTES} bytes");
                return Err(malformed(cause));
            }
            None => return Err(malformed(format_args!("{line:?} is no header"))),
        }
    }
}

fn bytes_outside_strings(json: &[u8]) -> usize {
    let (mut bytes, mut is_outside, mut count) = (json.iter(), true, 0);
    while let Some(byte) = bytes.next() {
        count += usize::from(is_outside);
        match byte {
            b'"' => is_outside = !is_outside,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    count
}
