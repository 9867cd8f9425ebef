//! What may come next in a half-typed command. The commands' own forms say.

use super::{Session, grammar::forms};
use std::collections::BTreeSet;

/// Where the word being typed starts, and what it could become. `None` if it is a path.
pub fn complete(session: &Session, typed: &str) -> Option<(usize, Vec<String>)> {
    let partial = typed.rsplit(char::is_whitespace).next().unwrap_or_default();
    let before: Vec<_> = typed[..typed.len() - partial.len()].split_whitespace().collect();
    let slots: BTreeSet<_> = match partial.contains('=') {
        true => ["VALUE"].into(),
        false => slots(&before),
    };
    if slots.contains("FILE") {
        return None;
    }
    let partial = partial.rsplit('=').next().unwrap_or_default();
    let fits = |name: &String| {
        name.get(..partial.len()).is_some_and(|it| it.eq_ignore_ascii_case(partial))
    };
    let names: BTreeSet<_> =
        slots.iter().flat_map(|slot| names_for(session, slot)).filter(fits).collect();
    Some((typed.len() - partial.len(), names.into_iter().collect()))
}

/// What any command allows after these words: keywords, and capitals such as `SPEAKER`.
pub fn slots(before: &[&str]) -> BTreeSet<&'static str> {
    forms().flat_map(|form| slots_after(form.0, before)).collect()
}

fn is_keyword(slot: &str) -> bool {
    slot.starts_with(|c: char| c.is_ascii_lowercase())
}

/// What `form` allows after the words `before`.
fn slots_after(form: &'static str, before: &[&str]) -> Vec<&'static str> {
    let parts: Vec<_> = form.split(' ').collect();
    let choices = |at: usize| parts[at].trim_matches(['[', ']', '.']).split('|');
    // Each optional part may be passed over.
    let and_beyond = |mut at: usize| {
        let mut reached = vec![at];
        while parts.get(at).is_some_and(|part| part.starts_with('[')) {
            at += parts[at..].iter().position(|part| part.ends_with(']')).map_or(1, |end| end + 1);
            reached.push(at);
        }
        reached.into_iter().filter(|&at| at < parts.len())
    };
    let mut open: BTreeSet<_> = and_beyond(0).collect();
    for word in before {
        let takes =
            |&at: &usize| choices(at).any(|it| !is_keyword(it) || it.eq_ignore_ascii_case(word));
        let onward = |at: usize| and_beyond(at + 1).chain(parts[at].contains("...").then_some(at));
        open = open.into_iter().filter(takes).flat_map(onward).collect();
    }
    open.into_iter().flat_map(choices).collect()
}

fn names_for(session: &Session, slot: &str) -> Vec<String> {
    let runtime = &session.runtime;
    let keys = || runtime.keys().filter_map(|key| runtime.key_name(key));
    let names: Vec<&str> = match slot {
        "KEY=VALUE" => return keys().map(|key| format!("{key}=")).collect(),
        "KEY" => keys().collect(),
        "VALUE" | "PLACE" => runtime.words().map(|word| session.word_name(word)).collect(),
        "SPEAKER" => session.speaker_labels().collect(),
        "OWNER" => session.speaker_labels().chain(["world", "region"]).collect(),
        "CONCEPT" => runtime.concepts().map(|word| session.word_name(word)).collect(),
        "RULE" => runtime.rules().map(|rule| rule.name()).collect(),
        "LINE" => runtime.lines().map(|line| line.name()).collect(),
        "DB" => session.database_names().collect(),
        "STRATEGY" => session.stage.iter().flat_map(|stage| stage.strategies()).collect(),
        "TEST" => session.test_names().collect(),
        "COMMAND" => forms().flat_map(|form| slots_after(form.0, &[])).collect(),
        keyword if is_keyword(keyword) => vec![keyword],
        _ => Vec::new(),
    };
    let typed = |name: &str| {
        let name = sayso_compiler::diagnostic::printable(name);
        if name.contains(' ') { format!("\"{name}\"") } else { name.into() }
    };
    names.into_iter().map(typed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::Settings;

    #[test]
    fn each_position_offers_its_own_names() {
        let script = "rule Ouch { concept OnHit criteria health<1 map=harbour line o1 \"Ow\" }";
        let compiled = sayso_compiler::compile_text("a.say", script, &Default::default());
        let (mut session, events) = (Session::new(Settings::default()).unwrap(), &mut Vec::new());
        session.mount_database(compiled.database().unwrap(), None, events).unwrap();
        session.run_text("a.play", "speaker olga\nspeaker hans", events).unwrap();
        for (typed, start, offered) in [
            ("unp", 0, "unpark"),
            ("say ", 4, "hans olga"),
            ("say olga o", 9, "OnHit"),
            ("SAY olga OnHit map=x h", 21, "health="),
            ("say olga OnHit map=har", 19, "harbour"),
            ("why o", 4, "Ouch"),
            ("stimulus OnHit on olga h", 23, "hans health="),
            ("expect olga Ouch h", 17, "heard"),
            ("open ", 5, "scene"),
        ] {
            let (at, names) = complete(&session, typed).unwrap();
            assert_eq!((at, &*names.join(" ")), (start, offered), "{typed}");
        }
        assert_eq!(complete(&session, "mount ex"), None);
    }
}
