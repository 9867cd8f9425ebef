//! The editor's answers, as the protocol spells them.

use crate::editor::{Colour, Completions, Heading, Position, Problem, Span, Symbol};
use sayso_compiler::Severity;
use serde_json::{Value, json};

pub const TOKEN_TYPES: [&str; 11] = [
    "keyword",
    "number",
    "string",
    "comment",
    "variable",
    "event",
    "type",
    "function",
    "enumMember",
    "property",
    "parameter",
];

/// A name's `SymbolKind`, its `CompletionItemKind`, and its type of token.
fn kinds(symbol: Symbol) -> (u32, u32, &'static str) {
    match symbol {
        Symbol::Key => (13, 6, "variable"),
        Symbol::Concept => (24, 23, "event"),
        Symbol::Criterion => (17, 8, "type"),
        Symbol::Rule => (12, 3, "function"),
        Symbol::Word | Symbol::Speaker | Symbol::Member => (22, 20, "enumMember"),
        Symbol::Line | Symbol::Field => (7, 10, "property"),
        Symbol::Parameter => (26, 25, "parameter"),
        Symbol::File => (1, 17, "string"),
        _ => (5, 7, "function"),
    }
}

pub fn symbol_kind(symbol: Symbol) -> u32 {
    kinds(symbol).0
}

pub fn diagnostic(it: &Problem) -> Value {
    let severity = match it.severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        _ => 3,
    };
    let message = it
        .help
        .as_ref()
        .map_or_else(|| it.message.clone(), |help| format!("{}\n{help}", it.message));
    json!({"range": it.span, "severity": severity, "code": it.code, "source": "sayso", "message": message})
}

pub fn completions(list: Completions) -> Value {
    const KEYWORD: u32 = 14;
    let items = list.items.iter().enumerate().map(|(rank, it)| {
        let mut item = json!({
            "label": it.text,
            "kind": it.symbol.map_or(KEYWORD, |it| kinds(it).1),
            "sortText": format!("{rank:04}"),
            "filterText": it.text.trim_matches('"'),
            "textEdit": {"range": list.span, "newText": it.text},
        });
        it.detail.iter().for_each(|detail| item["detail"] = json!(detail));
        item
    });
    json!({"isIncomplete": list.is_incomplete, "items": Vec::from_iter(items)})
}

pub fn heading(it: &Heading) -> Value {
    const STRING: u32 = 15;
    json!({
        "name": it.name,
        "kind": it.symbol.map_or(STRING, symbol_kind),
        "range": it.span,
        "selectionRange": it.name_span,
        "children": Vec::from_iter(it.children.iter().map(heading)),
    })
}

pub fn tokens(colours: Vec<(Span, Colour)>) -> Value {
    let mut last = Position::default();
    let data = colours.into_iter().flat_map(|(Span { start, end }, colour)| {
        let name = match colour {
            Colour::Name(symbol) => kinds(symbol).2,
            Colour::Keyword => "keyword",
            Colour::Number => "number",
            Colour::Text => "string",
            Colour::Comment => "comment",
        };
        let kind = TOKEN_TYPES.iter().position(|&it| it == name).unwrap_or(0) as u32;
        let last = std::mem::replace(&mut last, start);
        let column = start.character - if last.line == start.line { last.character } else { 0 };
        [start.line - last.line, column, end.character - start.character, kind, 0]
    });
    json!({"data": Vec::from_iter(data)})
}
