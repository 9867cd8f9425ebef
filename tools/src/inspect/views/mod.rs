//! One module for each view. A view is a function from a recording and its parameters to JSON.

mod actions;
mod changes;
mod conversations;
mod describe;
mod find;
mod heard;
mod level;
mod rule;
mod search;
mod status;
mod story;
mod timeline;
mod tracks;
mod transcript;
mod why;

use super::{Inspector, Params, recording::Recording};
use crate::{Failure, Result};
use serde_json::Value;

/// What a view has to go on.
struct Request<'a> {
    inspector: &'a Inspector,
    recording: &'a Recording,
    params: &'a Params,
}

type View = fn(&Request<'_>) -> Result<Value>;

const VIEWS: &[(&str, View)] = &[
    ("actions", actions::answer),
    ("changes", changes::answer),
    ("conversations", conversations::answer),
    ("find", find::answer),
    ("ground", level::ground),
    ("heard", heard::answer),
    ("level", level::answer),
    ("rule", rule::answer),
    ("search", search::answer),
    ("story", story::answer),
    ("timeline", timeline::answer),
    ("tracks", tracks::answer),
    ("transcript", transcript::answer),
    ("why", why::answer),
];

pub fn answer(inspector: &Inspector, name: &str, params: &Params) -> Option<Result<Value>> {
    if name == "status" {
        return Some(Ok(status::answer(inspector)));
    }
    let (_, view) = VIEWS.iter().find(|view| view.0 == name)?;
    Some(params.number("epoch").and_then(|epoch| {
        let recording = inspector.recording.as_ref();
        let recording = recording.ok_or_else(|| Failure::new("there is nothing to show yet"))?;
        if epoch.is_some_and(|epoch: u64| epoch != inspector.epoch) {
            return Err(Failure::new("the log or the rules have just changed; choose it again"));
        }
        view(&Request { inspector, recording, params })
    }))
}
