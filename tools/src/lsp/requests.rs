//! Each request, and which of the editor's answers it gets.

use super::shapes;
use super::uri::{Uris, to_path};
use crate::editor::rename::KINDS;
use crate::editor::{Editor, Location, Position, Span, Symbol, View};
use crate::{Failure, Result, workspace::has_ending};
use serde_json::{Map, Value, from_value, json};
use std::{cell::Cell, path::PathBuf};

/// Takes a document's URI and a line, and gives the transcript.
const RUN: &str = "sayso.run";

pub struct Asked<'a> {
    editor: &'a Editor,
    uris: &'a Uris,
    params: &'a Value,
    /// Empty if the request is about no file.
    path: PathBuf,
    /// For the editor to show.
    pub warnings: Cell<Vec<String>>,
}

/// How recently the project must have been read.
#[derive(PartialEq)]
enum Needs {
    Nothing,
    AnyReading,
    Latest,
}

pub struct Handler {
    pub method: &'static str,
    needs: Needs,
    pub answer: fn(&Asked<'_>) -> Result<Value>,
}

const fn on(
    method: &'static str,
    needs: Needs,
    answer: fn(&Asked<'_>) -> Result<Value>,
) -> Handler {
    Handler { method, needs, answer }
}

#[rustfmt::skip]
pub const HANDLERS: &[Handler] = &[
    on("initialize", Needs::Nothing, |_| Ok(capabilities())),
    on("shutdown", Needs::Nothing, |_| Ok(Value::Null)),
    on("textDocument/completion", Needs::AnyReading, |it| it.at_cursor(|view, at| shapes::completions(view.complete(at)))),
    on("textDocument/hover", Needs::AnyReading, |it| it.at_cursor(hover)),
    on("textDocument/prepareRename", Needs::AnyReading, |it| it.at_cursor(prepare_rename)),
    on("textDocument/definition", Needs::Latest, |it| it.at_cursor(|view, at| it.locations(view.definition(at)))),
    on("textDocument/references", Needs::Latest, |it| {
        it.at_cursor(|view, at| it.locations(view.references(at, it.params["context"]["includeDeclaration"] == true)))
    }),
    on("textDocument/documentSymbol", Needs::Latest, |it| Ok(it.of_view(|view| view.outline().iter().map(shapes::heading).collect()))),
    on("textDocument/semanticTokens/full", Needs::Latest, |it| Ok(it.of_view(|view| shapes::tokens(view.colours())))),
    on("textDocument/codeLens", Needs::Latest, |it| Ok(it.of_view(|view| lenses(it, view)))),
    on("textDocument/codeAction", Needs::Latest, fixes),
    on("textDocument/rename", Needs::Latest, rename),
    on("workspace/symbol", Needs::Latest, search),
    on("workspace/executeCommand", Needs::Latest, run),
];

impl Handler {
    pub fn can_answer_early(&self, asked: &Asked<'_>) -> bool {
        self.needs == Needs::Nothing
            || self.needs == Needs::AnyReading && asked.editor.view(&asked.path).is_some()
    }
}

fn capabilities() -> Value {
    const INCREMENTAL: u32 = 2;
    json!({
        "serverInfo": {"name": "sayso", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
            "completionProvider": {"triggerCharacters": ["=", "|", "/"]},
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
            "codeLensProvider": {},
            "renameProvider": {"prepareProvider": true},
            "executeCommandProvider": {"commands": [RUN]},
            "semanticTokensProvider": {"full": true, "legend": {"tokenTypes": shapes::TOKEN_TYPES, "tokenModifiers": []}},
        },
    })
}

fn malformed(error: serde_json::Error) -> Failure {
    Failure::Usage(error.to_string())
}

impl<'a> Asked<'a> {
    pub fn new(editor: &'a Editor, uris: &'a Uris, params: &'a Value) -> Self {
        let uri = params["textDocument"]["uri"].as_str().or(params["arguments"][0].as_str());
        let path = uri.and_then(to_path).unwrap_or_default();
        Self { editor, uris, params, path, warnings: Cell::default() }
    }

    /// A file that is not sayso's gets `null`.
    fn of_view(&self, answer: impl FnOnce(View<'_>) -> Value) -> Value {
        self.editor.view(&self.path).map(answer).unwrap_or_default()
    }

    fn position(&self) -> Result<Position> {
        from_value(self.params["position"].clone()).map_err(malformed)
    }

    fn at_cursor(&self, answer: impl FnOnce(View<'_>, Position) -> Value) -> Result<Value> {
        self.position().map(|at| self.of_view(|view| answer(view, at)))
    }

    fn location(&self, it: &Location) -> Value {
        json!({"uri": self.uris.of(&it.path), "range": it.span})
    }

    fn locations(&self, all: Vec<Location>) -> Value {
        all.iter().map(|it| self.location(it)).collect()
    }
}

fn hover(view: View<'_>, at: Position) -> Value {
    json!(view.hover(at).map(
        |(span, text)| json!({"range": span, "contents": {"kind": "markdown", "value": text}})
    ))
}

fn prepare_rename(view: View<'_>, at: Position) -> Value {
    let name = view.name_at(at).filter(|name| KINDS.iter().any(|kind| kind.1 == name.symbol));
    json!(name.map(|it| json!({"range": it.span, "placeholder": it.text})))
}

fn lenses(asked: &Asked<'_>, view: View<'_>) -> Value {
    let lens = |span: Span, title| {
        let arguments = json!([asked.uris.of(&asked.path), span.start.line]);
        json!({"range": span, "command": {"title": title, "command": RUN, "arguments": arguments}})
    };
    if has_ending(&asked.path, "play") {
        return json!([lens(Span::default(), "Play this file")]);
    }
    let rules = view.outline().into_iter().filter(|it| it.symbol == Some(Symbol::Rule));
    rules.map(|it| lens(it.name_span, "Play this rule")).collect()
}

fn fixes(asked: &Asked<'_>) -> Result<Value> {
    let span = from_value(asked.params["range"].clone()).map_err(malformed)?;
    let (uri, problems) = (asked.uris.of(&asked.path), asked.editor.problems());
    let problems = problems.get(&*asked.path).copied().unwrap_or_default();
    Ok(asked.of_view(|view| {
        let actions = view.fixes(span, problems).into_iter().map(|fix| {
            let diagnostics = Vec::from_iter(fix.problem.iter().map(shapes::diagnostic));
            json!({"title": fix.title, "kind": "quickfix", "diagnostics": diagnostics, "edit": {"changes": {&uri: fix.edits}}})
        });
        actions.collect()
    }))
}

fn rename(asked: &Asked<'_>) -> Result<Value> {
    let new = asked.params["newName"].as_str().unwrap_or_default();
    let plan = asked.editor.rename(&asked.path, asked.position()?, new)?;
    if !plan.obstacles.is_empty() {
        return Err(Failure::new(format_args!(
            "{}; \"sayso rename\" in a terminal can go further",
            plan.refusal()
        )));
    }
    asked.warnings.set(plan.warnings);
    let changes = plan.changes.iter().map(|it| (asked.uris.of(&it.path), json!(it.edits)));
    Ok(json!({"changes": Map::from_iter(changes)}))
}

fn search(asked: &Asked<'_>) -> Result<Value> {
    let found = asked.editor.search(asked.params["query"].as_str().unwrap_or_default()).into_iter();
    Ok(found.map(|(name, symbol, at)| json!({"name": name, "kind": shapes::symbol_kind(symbol), "location": asked.location(&at)})).collect())
}

fn run(asked: &Asked<'_>) -> Result<Value> {
    if asked.params["command"] != RUN {
        return Err(Failure::Usage(format!("the only command is {RUN}")));
    }
    let line = from_value(asked.params["arguments"][1].clone()).unwrap_or(0);
    asked.editor.run(&asked.path, line).map(Value::String)
}
