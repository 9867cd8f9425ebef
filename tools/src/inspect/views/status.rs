//! What is open, how large it is, and what is wrong. The page asks again and again.

use crate::event::Seconds;
use crate::inspect::{Input, Inspector, index::Index};
use serde_json::{Value, json};

/// How many parts the picture of the whole log has.
const PARTS: u128 = 240;

fn activity(index: &Index) -> Vec<usize> {
    let (start, length) = (index.start(), u128::from(index.end.saturating_sub(index.start())) + 1);
    let before = |part| {
        index
            .marks
            .partition_point(|it| u128::from(it.at) < u128::from(start) + length * part / PARTS)
    };
    (0..PARTS).map(|part| before(part + 1) - before(part)).collect()
}

pub fn answer(inspector: &Inspector) -> Value {
    let log = inspector.recording.as_ref().map(|recording| {
        let index = &recording.index;
        let loads = index
            .loads
            .iter()
            .map(|&(at, clock)| json!({"at": Seconds(at), "clock": Seconds(clock)}));
        json!({
            "start": Seconds(index.start()),
            "end": Seconds(index.end),
            "loads": Value::from_iter(loads),
            "speakers": index.namesakes.values().sum::<u32>(),
            "lines": index.concepts.iter().map(|it| it.lines).sum::<usize>(),
            "marks": index.marks.len(),
            "differences": recording.changes.differences().len(),
            "is_cut_short": recording.is_cut_short,
            "activity": activity(index),
        })
    });
    json!({
        "file": inspector.input.path().display().to_string(),
        "is_play": matches!(inspector.input, Input::Play(_)),
        "epoch": inspector.epoch,
        "version": inspector.version,
        "problems": inspector.problems(),
        "log": log,
    })
}
