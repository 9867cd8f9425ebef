//! Boxes and arrows, in the languages of Graphviz and Mermaid.

use crate::translation::cell_text;
use std::fmt::Write;

const DOT_OPENING: &str =
    "digraph {\n  rankdir=LR\n  node [fontname=Helvetica]\n  edge [fontname=Helvetica]\n";
const MERMAID_OPENING: &str = "flowchart LR\n";
const MERMAID_MOST_CHARACTERS: usize = 50_000;
const MERMAID_MOST_EDGES: usize = 500;
/// What Mermaid acts on even when it is written as codes, so that an invisible word joiner must go
/// between the halves: an icon, a formula, a line break, and its own stand-ins for codes.
const MERMAID_MARKUP: [(&str, &str); 5] =
    [(":", "fa-"), ("$", "$"), ("\\", "n"), ("ﬂ", "°"), ("¶", "ß")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Box,
    Oval,
    /// An oval with a dashed edge, for something that is missing.
    Missing,
}

/// A picture, ready to be written out.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    nodes: Vec<(Shape, String)>,
    edges: Vec<(usize, usize, String)>,
}

impl Diagram {
    /// A label may have several lines.
    pub(crate) fn node(&mut self, shape: Shape, label: &str) -> usize {
        self.nodes.push((shape, cell_text(label)));
        self.nodes.len() - 1
    }

    pub(crate) fn edge(&mut self, from: usize, to: usize, label: &str) {
        self.edges.push((from, to, cell_text(label)));
    }

    /// How many boxes and ovals it has.
    #[doc(hidden)]
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Whether `text` is laid out as [`Diagram::to_dot`] or [`Diagram::to_mermaid`] would have it.
    pub(super) fn is_written_in(text: &str) -> bool {
        let dot = || text.strip_prefix(DOT_OPENING)?.strip_suffix("}\n");
        let is_own = |line: &str| {
            let node = line.strip_prefix("  n").or(line.strip_prefix("  style n"));
            node.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
        };
        dot().or(text.strip_prefix(MERMAID_OPENING)).is_some_and(|body| body.lines().all(is_own))
    }

    /// For Graphviz's `dot`.
    pub fn to_dot(&self) -> String {
        let escape = |text: &str| {
            text.replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;")
                .replace('\n', "\\n")
        };
        let mut dot = DOT_OPENING.to_owned();
        for (id, (shape, label)) in self.nodes.iter().enumerate() {
            let look = match shape {
                Shape::Box => "shape=box",
                Shape::Oval => "shape=oval",
                Shape::Missing => "shape=oval style=dashed",
            };
            _ = writeln!(dot, "  n{id} [{look} label=\"{}\"]", escape(label));
        }
        for (from, to, label) in &self.edges {
            _ = match label.is_empty() {
                true => writeln!(dot, "  n{from} -> n{to}"),
                false => writeln!(dot, "  n{from} -> n{to} [label=\"{}\"]", escape(label)),
            };
        }
        dot + "}\n"
    }

    /// A Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        let mut chart = MERMAID_OPENING.to_owned();
        for (id, (shape, label)) in self.nodes.iter().enumerate() {
            let (open, close) = if *shape == Shape::Box { ("[", "]") } else { ("([", "])") };
            _ = writeln!(chart, "  n{id}{open}\"{}\"{close}", mermaid_label(label));
            if *shape == Shape::Missing {
                _ = writeln!(chart, "  style n{id} stroke-dasharray: 4 4");
            }
        }
        for (from, to, label) in &self.edges {
            _ = match label.is_empty() {
                true => writeln!(chart, "  n{from} --> n{to}"),
                false => writeln!(chart, "  n{from} -->|\"{}\"| n{to}", mermaid_label(label)),
            };
        }
        chart
    }

    /// Why Mermaid, as wikis set it up, would refuse to draw [`Diagram::to_mermaid`].
    #[doc(hidden)]
    pub fn past_mermaids_limits(&self) -> Option<String> {
        // It counts as JavaScript does.
        let characters = self.to_mermaid().encode_utf16().count();
        let past: Vec<_> = [
            (characters, MERMAID_MOST_CHARACTERS, "characters", "maxTextSize"),
            (self.edges.len(), MERMAID_MOST_EDGES, "arrows", "maxEdges"),
        ]
        .into_iter()
        .filter(|(count, most, ..)| count > most)
        .map(|(count, most, what, setting)| format!("{count} {what} (its {setting} is {most})"))
        .collect();
        (!past.is_empty()).then(|| past.join(" and "))
    }
}

/// Labels are read as HTML and as Markdown, so all but the plainest signs become codes.
fn mermaid_label(text: &str) -> String {
    let mut label = String::new();
    for (at, c) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        if MERMAID_MARKUP.iter().any(|(a, b)| before.ends_with(a) && rest.starts_with(b)) {
            label.push_str("#8288;");
        }
        // `direction TB` is a statement anywhere in a line, even between quotes.
        let is_blank = c.is_whitespace() || c == '\u{feff}';
        let needs_code = (c.is_ascii_punctuation() && !",.?!'()".contains(c))
            || (is_blank && before.ends_with("direction"));
        match c {
            '\n' => label.push_str("<br>"),
            _ if needs_code => _ = write!(label, "#{};", c as u32),
            _ => label.push(c),
        }
    }
    label
}
