//! ECMAScript's syntax, as C++ reads it over bytes, put into the syntax of the regex crates.
//!
//! The two differ in what an escape or a bracket means, so every literal is written as a hex escape.

use super::Refusal;
use std::fmt::Write;

/// The expression is in lower case.
pub fn translate(expression: &str) -> Result<String, Refusal> {
    let mut translator = Translator { rest: expression.as_bytes(), out: String::new() };
    translator.expression().map(|()| translator.out)
}

struct Translator<'e> {
    rest: &'e [u8],
    out: String,
}

impl Translator<'_> {
    fn next(&mut self) -> Result<u8, Refusal> {
        self.rest.split_off_first().copied().ok_or(Refusal::Invalid)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.rest.strip_prefix(wanted.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    /// Copies what comes next, up to and with `end`.
    fn copy_through(&mut self, end: u8, is_allowed: fn(&u8) -> bool) -> Result<(), Refusal> {
        let length = self.rest.iter().take_while(|&byte| is_allowed(byte)).count();
        let copied = self.rest.split_off(..=length).filter(|it| it.ends_with(&[end]));
        self.out.extend(copied.ok_or(Refusal::Invalid)?.iter().map(|&byte| char::from(byte)));
        Ok(())
    }

    fn literal(&mut self, byte: u8) {
        _ = write!(self.out, "\\x{byte:02x}");
    }

    fn expression(&mut self) -> Result<(), Refusal> {
        let (mut depth, mut can_repeat) = (0usize, false);
        while let Ok(byte) = self.next() {
            let is_repetition = b"*+?{".contains(&byte);
            let is_boundary = byte == b'\\' && self.eat("b");
            match byte {
                _ if is_repetition && !can_repeat => return Err(Refusal::Invalid),
                _ if is_repetition => self.repetition(byte)?,
                _ if is_boundary => self.out += "\\b",
                b'\\' => self.escape()?,
                b'[' => self.class()?,
                b'.' => self.out += "[^\\n\\r]",
                b'(' => {
                    self.eat("?:");
                    self.out += "(?:";
                    depth += 1;
                }
                b')' => {
                    self.out += ")";
                    depth = depth.checked_sub(1).ok_or(Refusal::Invalid)?;
                }
                b'^' | b'$' | b'|' => self.out.push(byte.into()),
                _ => self.literal(byte),
            }
            can_repeat = !(is_repetition || is_boundary || b"(^$|".contains(&byte));
        }
        if depth == 0 { Ok(()) } else { Err(Refusal::Invalid) }
    }

    fn repetition(&mut self, sign: u8) -> Result<(), Refusal> {
        self.out.push(sign.into());
        if sign == b'{' {
            self.copy_through(b'}', |byte| matches!(byte, b'0'..=b'9' | b','))?;
        }
        // Laziness changes nothing when the whole text must match.
        self.eat("?");
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Refusal> {
        let byte = match self.next()? {
            letter @ (b'd' | b's' | b'w' | b'f' | b'n' | b'r' | b't' | b'v') => {
                self.out.extend(['\\', letter.into()]);
                return Ok(());
            }
            b'1'..=b'9' => return Err(Refusal::Backreference),
            b'0' => 0,
            b'b' => 8,
            b'c' => {
                Some(self.next()?).filter(u8::is_ascii_alphabetic).ok_or(Refusal::Invalid)? % 32
            }
            b'x' => self.hexadecimal(2)?,
            b'u' => self.hexadecimal(4)?,
            other => other,
        };
        self.literal(byte);
        Ok(())
    }

    fn hexadecimal(&mut self, digits: usize) -> Result<u8, Refusal> {
        let number = (0..digits).try_fold(0, |number, _| {
            Ok(number * 16 + char::from(self.next()?).to_digit(16).ok_or(Refusal::Invalid)?)
        });
        u8::try_from(number?).map_err(|_| Refusal::Invalid)
    }

    fn class(&mut self) -> Result<(), Refusal> {
        let is_negated = self.eat("^");
        if self.eat("]") {
            self.out += if is_negated { "[\\x00-\\xff]" } else { "[^\\x00-\\xff]" };
            return Ok(());
        }
        self.out += if is_negated { "[^" } else { "[" };
        while !self.eat("]") {
            self.member()?;
            if !self.rest.starts_with(b"-]") && self.eat("-") {
                self.out += "-";
                self.member()?;
            }
        }
        self.out += "]";
        Ok(())
    }

    fn member(&mut self) -> Result<(), Refusal> {
        if self.eat("[:") {
            self.out += "[:";
            return self.copy_through(b']', |byte| matches!(byte, b'a'..=b'z' | b':'));
        }
        match self.next()? {
            b'\\' => self.escape()?,
            byte => self.literal(byte),
        }
        Ok(())
    }
}
