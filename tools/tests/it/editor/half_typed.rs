//! No buffer, however broken, makes a request panic or point outside the text.

use super::{Buffer, FILES, apply, text_of};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sayso_tools::editor::{Lines, Position, Span};

const SLIPS: &[&str] = &[
    "", "{", "}", "\"", "“", "\n", "\r", "\r\n", "//", "=", "|", "$", "\0", "\u{feff}", "\u{e000}",
    "🌧", "é", "≥", " rule ", ",", ":", "\\", "[",
];

fn ask_everything(buffer: &mut Buffer, at: Position) {
    let (lines, text) = (Lines::new(&buffer.text), buffer.text.clone());
    let is_inside = |span: Span| {
        span.start <= span.end && lines.position(lines.offset(&text, span.end)) == span.end
    };
    for is_read in [false, true] {
        if is_read {
            buffer.editor.catch_up();
        }
        let Some(view) = buffer.editor.view(&buffer.path) else { continue };
        assert!(is_inside(view.complete(at).span));
        assert!(view.hover(at).is_none_or(|it| is_inside(it.0)));
        if !is_read {
            continue;
        }
        let problems = buffer.editor.problems().get(&*buffer.path).copied().unwrap_or_default();
        assert!(problems.iter().all(|it| is_inside(it.span)));
        let found = view.definition(at).into_iter().chain(view.references(at, true));
        assert!(found.filter(|it| it.path == buffer.path).all(|it| is_inside(it.span)));
        for it in view.outline() {
            assert!(
                is_inside(it.span)
                    && it.span.start <= it.name_span.start
                    && it.name_span.end <= it.span.end
            );
        }
        let colours = view.colours();
        assert!(
            colours.iter().all(|it| is_inside(it.0))
                && colours.windows(2).all(|it| it[0].0.end <= it[1].0.start)
        );
        for fix in view.fixes(lines.span(0..text.len()), problems) {
            assert_ne!(apply(&text, &fix.edits), text, "{fix:?}");
        }
        buffer.editor.search("e");
        _ = buffer.editor.run(&buffer.path, at.line);
        _ = buffer.editor.rename(&buffer.path, at, "Other");
    }
}

#[test]
fn prefixes_of_every_file() {
    for (name, _) in FILES {
        let (mut buffer, text) = (Buffer::open(name), text_of(name));
        for (end, _) in text.char_indices().step_by(19) {
            let at = buffer.set(&format!("{}¦", &text[..end])).at;
            ask_everything(&mut buffer, at);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 8, ..ProptestConfig::default() })]

    /// The edits are sent as spans, and are held to the same ones made in a plain string.
    #[test]
    fn slips_anywhere(
        (name, _) in select(&FILES[..]),
        slips in prop::collection::vec((any::<Index>(), 0..12usize, select(SLIPS)), 1..6),
        astray in prop::option::weighted(0.1, (0..60u32, 0..200u32)),
    ) {
        let mut buffer = Buffer::open(name);
        for (start, length, slip) in slips {
            let (text, lines) = (&mut buffer.text, Lines::new(&text_of(name)));
            let at = lines.position(start.index(text_of(name).len()));
            let span = Span { start: at, end: Position { character: at.character + length as u32, ..at } };
            let [start, end] = [span.start, span.end].map(|at| plain_offset(text, at));
            text.replace_range(start..end, slip);
            buffer.editor.edit(&buffer.path, Some(span), slip);
            buffer.at = at;
        }
        let at = astray.map_or(buffer.at, |(line, character)| Position { line, character });
        ask_everything(&mut buffer, at);
    }
}

/// Counts as the protocol says, a character at a time.
fn plain_offset(text: &str, wanted: Position) -> usize {
    let mut at = Position::default();
    for (offset, c) in text.char_indices().filter(|&it| it != (0, '\u{feff}')) {
        let ends_line = c == '\r' || c == '\n';
        if c == '\n' && text[..offset].ends_with('\r') {
            continue;
        }
        at.character += c.len_utf16() as u32;
        if at.line == wanted.line && (ends_line || at.character > wanted.character) {
            return offset;
        }
        if ends_line {
            at = Position { line: at.line + 1, character: 0 };
        }
    }
    text.len()
}
