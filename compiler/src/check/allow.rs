//! `// allow CODE` comments, which silence findings.

use super::codes::{CODES, Code};
use super::findings::Finding;
use super::{Findings, quoted};
use crate::model::{Model, Place};
use crate::suggest::Suggester;
use ahash::AHashSet;

#[derive(Default)]
pub struct Allowances {
    everywhere: AHashSet<&'static str>,
    /// By file and line.
    on_lines: AHashSet<(&'static str, (u32, u32))>,
}

impl Allowances {
    /// Reads every source's comments, and reports those that misspell a code.
    pub fn read(model: &Model, everywhere: &[String], findings: &mut Findings<'_>) -> Self {
        let everywhere =
            everywhere.iter().filter_map(|name| Code::find(name)).map(|code| code.name);
        let mut allowances = Self { everywhere: everywhere.collect(), ..Self::default() };
        let suggester = Suggester::new(CODES.iter().map(|code| code.name));
        for (source, file) in model.files.iter().zip(0..) {
            for comment in &source.xref.comments {
                let text = source.xref.spelling(&comment.bytes);
                let (names, is_everywhere) = directive(text.trim_start_matches('/'));
                for name in names {
                    match Code::find(name) {
                        Some(code) if is_everywhere => allowances.everywhere.extend([code.name]),
                        Some(code) => {
                            allowances.on_lines.extend([(code.name, (file, comment.subject_line))])
                        }
                        None => {
                            let at =
                                Place { file, line: comment.line, column: 1, length: 0, stamp: 0 };
                            unknown(name, at, &suggester, findings);
                        }
                    }
                }
            }
        }
        allowances
    }

    pub fn silence(&self, finding: &Finding) -> bool {
        let code = finding.diagnostic.code;
        let mut lines = finding.lines.iter().flatten();
        self.everywhere.contains(code) || lines.any(|&line| self.on_lines.contains(&(code, line)))
    }
}

fn unknown(name: &str, at: Place, codes: &Suggester<'_>, findings: &mut Findings<'_>) {
    // Otherwise it is prose: "allow the player to finish".
    if let Some(meant) = codes.nearest(name) {
        let message = format!("no finding has the code {}, so this allows nothing", quoted(name));
        findings.add("unknown-code", at, message).about(name).suggest(Some(meant));
    }
}

/// The codes that a comment allows, and whether it says `everywhere`. A reason may follow them.
fn directive(comment: &str) -> (Vec<&str>, bool) {
    // In `.txt`, the comment after a line already holds its text.
    let mut parts = comment.split("//").map(|part| {
        part.split(|c: char| c.is_whitespace() || ",:;.".contains(c)).filter(|w| !w.is_empty())
    });
    let is_allow = |word: &str| word.eq_ignore_ascii_case("allow");
    let Some(words) =
        parts.find_map(|mut words| words.next().is_some_and(is_allow).then_some(words))
    else {
        return (Vec::new(), false);
    };
    let mut names = Vec::new();
    for word in words {
        let is_code = word.trim_matches('-').contains('-') || Code::find(word).is_some();
        if !is_code && !names.is_empty() {
            return (names, word.eq_ignore_ascii_case("everywhere"));
        }
        names.push(word);
        if !is_code {
            break;
        }
    }
    (names, false)
}
