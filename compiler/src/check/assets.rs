//! Files and audio events that lines name and the game lacks.

use super::{Context, Findings, quoted};
use crate::assets::{Assets, Verdict, audio_of, is_path, is_path_when_filled, normal};
use crate::model::{FieldValue, Language, Line};
use ahash::AHashSet;
use std::collections::BTreeMap;

/// Payload fields whose value, if it is no path, is the name of an event or of Source's sound.
const EVENT_FIELDS: [&str; 3] = ["sound", "audio", "speak"];

/// Each path and event that a line names.
fn names(line: &Line) -> impl Iterator<Item = &str> {
    line.payload.iter().filter_map(|field| {
        let FieldValue::Text(text) = &field.value else { return None };
        let is_event = EVENT_FIELDS.iter().any(|name| name.eq_ignore_ascii_case(&field.name));
        let is_file = is_path_when_filled(text) && *text != line.text;
        (is_file || is_event && !text.is_empty()).then_some(&**text)
    })
}

/// If `has_takes`, a line's own audio may be in its actors' folders, and is looked for there.
pub(super) fn check(
    context: &Context<'_>,
    assets: &Assets,
    has_takes: bool,
    findings: &mut Findings<'_>,
) {
    let (mut seen, mut unchecked) = (AHashSet::new(), BTreeMap::new());
    for (group, facts) in context.model.groups.iter().zip(&context.survey.groups) {
        let Some(rule) = facts.first_rule else { continue };
        let user = quoted(&context.model.rules[rule].name);
        for (line, name) in group.lines.iter().flat_map(|it| names(it).map(move |name| (it, name)))
        {
            let spoken = assets.spoken_in(name).iter().map(String::as_str);
            for name in [name].into_iter().chain(spoken).filter(|name| seen.insert(normal(name))) {
                // Source games ignore letter case, and keep sounds in a folder. Others may not.
                let is_txt = context.language(line.at) == Language::Txt;
                let found =
                    assets.find(name).or(assets.find(&format!("sound/{name}")).filter(|_| is_txt));
                let verdict = match found {
                    Some(found) if is_txt || found == normal(name) => Verdict::Found,
                    _ if is_path(name) && assets.has_files() => {
                        Verdict::Missing(format!("there is no file {}", quoted(name)))
                    }
                    _ => assets.judge_name(name),
                };
                let is_take = has_takes && audio_of(line).is_some_and(|(_, it)| it == name);
                match verdict {
                    Verdict::Found => {}
                    Verdict::Missing(_) if is_take && is_path(name) && found.is_none() => {}
                    Verdict::Unchecked(_) if is_take => {}
                    Verdict::Missing(what) | Verdict::Unusable(what) => {
                        let message = format!("{what}, which rule {user} uses");
                        findings
                            .add("missing-asset", line.at, message)
                            .about(name)
                            .rule(rule)
                            .suggest(found);
                    }
                    Verdict::Unchecked(why) => {
                        unchecked.entry(why).or_insert((line.at, name, 0)).2 += 1
                    }
                }
            }
        }
    }
    for (why, (at, name, count)) in unchecked {
        let (name, others) = (quoted(name), super::and_others(count, "name"));
        findings
            .add("unchecked-asset", at, format!("{name}{others} was not looked for: {why}"))
            .about(why);
    }
}
