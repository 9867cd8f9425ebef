//! Drafts to their stored form and to rules.

use super::track::{self, Field, Verb};
use super::{Repertoire, Site, Statements, is_same, refuse_cycle, stored};
use crate::model::{
    self, CarriedFact, Constant, FieldValue, Followup, Operand, Place, Rule, Target, Test, WriteOp,
    fold_key,
};
use crate::reader::{Expression, Modifiers, Name, Parsed, Reader, Reported};
use crate::suggest::Suggester;
use ahash::AHashMap;
use sayso_agents::stage::format::{
    Action, Behaviour, Book, Change, Clip, Input, Interval, Kind, RULE_PREFIX, Value, Write,
};
use sayso_kernel::identity::of_name;
use std::mem::discriminant;

struct Lowering<'a> {
    statements: &'a Statements,
    clips: AHashMap<u64, &'a Clip>,
    clip_names: Suggester<'a>,
    /// Of the memories that have a number for one, by folded key.
    defaults: AHashMap<String, f32>,
}

pub fn book(reader: &mut Reader, statements: &Statements, base: &Book) -> Book {
    let clips =
        || base.clips.iter().map(|it| &it.0).chain(statements.clips.iter().map(|it| &it.clip));
    let defaults = reader.model.memories.iter().filter_map(|it| match it.default {
        Some(Constant::Number(number)) => Some((fold_key(&it.key).into_owned(), number)),
        _ => None,
    });
    let lowering = Lowering {
        statements,
        clips: clips().map(|clip| (clip.name.id(), clip)).collect(),
        clip_names: Suggester::new(clips().map(|clip| &*clip.name)),
        defaults: defaults.collect(),
    };
    let mut book = Book::default();
    for draft in &statements.clips {
        note(reader, Site::Clip(&draft.clip.name), draft.at);
        book.clips.push((draft.clip.clone(), draft.note.clone()));
    }
    for draft in &statements.behaviours {
        add_rule(reader, draft);
        book.behaviours.extend(lowering.behaviour(reader, draft));
    }
    for draft in &statements.strategies {
        let name = stored(&draft.name);
        for (at, block) in draft.blocks.iter().enumerate() {
            note(reader, Site::Block(&name, at), block.name.at);
        }
        book.strategies.extend(draft.lower(reader));
    }
    super::casting::check(reader, statements, &Repertoire::new(book.clone(), base));
    book
}

fn note(reader: &mut Reader, site: Site<'_>, at: Place) {
    reader.model.behaviour_places.insert(site.key(), at);
}

impl Lowering<'_> {
    fn behaviour(&self, reader: &mut Reader, draft: &track::Draft) -> Parsed<Behaviour> {
        let (name, errors) = (stored(&draft.name), reader.errors());
        check_shape(reader, draft);
        note(reader, Site::Behaviour(&name), draft.name.at);
        let tracks = || draft.tracks.iter().zip(0u32..);
        let halts = tracks().map(|(it, track)| (track, &it.actions[0]));
        let rest =
            tracks().flat_map(|(it, track)| it.actions[1..].iter().map(move |it| (track, it)));
        let drafts: Vec<_> = halts.chain(rest).collect();
        let mut actions = Vec::new();
        for (at, &(track, action)) in drafts.iter().enumerate() {
            note(reader, Site::Action(&name, at), action.name.at);
            let (inputs, kind) = (inputs(reader, &drafts, at), self.kind(reader, action));
            let fields =
                action.fields.iter().map(|(name, field)| (stored(name), value(field))).collect();
            let (label, is_uninterruptible) = (stored(action.title()), action.is_uninterruptible);
            actions.push(kind.map(|kind| Action {
                label,
                track,
                kind,
                inputs,
                fields,
                is_uninterruptible,
            }));
        }
        let actions: Vec<_> = actions.into_iter().collect::<Parsed<_>>()?;
        refuse_cycle(reader, &Vec::from_iter(drafts.iter().map(|it| it.1.title())), |at| {
            actions[at].sources()
        })?;
        let category = draft.category.as_ref().map_or_else(|| name.clone(), stored);
        let tracks = draft.tracks.iter().map(|track| stored(&track.role)).collect();
        let behaviour =
            Behaviour { edition: 0, name, category, is_outro: draft.is_outro, tracks, actions };
        if reader.errors() == errors && !reader.has_stopped() {
            Ok(behaviour)
        } else {
            Err(Reported)
        }
    }

    fn kind(&self, reader: &mut Reader, action: &track::Action) -> Parsed<Kind> {
        Ok(match &action.verb {
            &Verb::Halt { within, afterwards } => Kind::Halt { within, afterwards },
            Verb::Say => Kind::Say(stored(&action.name)),
            Verb::Do => Kind::Do(stored(&action.name)),
            Verb::Wait(time) => Kind::Wait(*time),
            Verb::Play { clips, times } => {
                let clips: Vec<_> = clips.iter().map(|name| self.clip(reader, name)).collect();
                Kind::Play { clips: clips.into_iter().collect::<Parsed<_>>()?, times: *times }
            }
            Verb::Remember(writes) => Kind::Remember(
                writes.iter().map(|it| self.write(reader, it)).collect::<Parsed<_>>()?,
            ),
        })
    }

    fn clip(&self, reader: &mut Reader, Name { text, at }: &Name) -> Parsed<Clip> {
        match self.clips.get(&of_name(text)) {
            Some(&clip) => {
                reader.count_parts(3 + clip.changes.len(), *at);
                if reader.has_stopped() { Err(Reported) } else { Ok(clip.clone()) }
            }
            None if self.statements.is_defined("clip", text) => Err(Reported),
            None => {
                let report =
                    reader.error(*at, "unknown-clip", format!("no clip is called \"{text}\""));
                report.suggest_from(text, &self.clip_names).fail()
            }
        }
    }

    fn write(&self, reader: &mut Reader, write: &model::Write) -> Parsed<Write> {
        use Operand::Constant as Fixed;
        let default = self.defaults.get(&*fold_key(&write.key)).copied().unwrap_or(0.0);
        let change = match &write.op {
            WriteOp::Set(Fixed(Constant::Word(word))) => {
                Change::Set(Value::Text(word.as_str().into()))
            }
            &WriteOp::Set(Fixed(Constant::Number(low))) => {
                Change::Set(Value::Number { low, high: low })
            }
            WriteOp::Set(Operand::Fact(role)) => Change::Set(Value::Role(role.as_str().into())),
            &WriteOp::Add(Fixed(Constant::Number(amount))) => Change::Add { amount, default },
            WriteOp::Subtract(Fixed(Constant::Number(amount))) => {
                Change::Add { amount: -amount, default }
            }
            WriteOp::Toggle => Change::Toggle { default },
            WriteOp::Forget => Change::Forget,
            _ => {
                return reader
                    .error(write.at, "syntax", "a track can add and subtract only a number")
                    .fail();
            }
        };
        Ok(Write {
            key: write.key.as_str().into(),
            to_world: write.to_world,
            change,
            lasts: write.expiry,
        })
    }
}

fn value(field: &Field) -> Value {
    match field {
        Field::Role(role) => Value::Role(stored(role)),
        Field::Value(FieldValue::Text(text) | FieldValue::Fact(text)) => {
            Value::Text(text.as_str().into())
        }
        &Field::Value(FieldValue::Number(low)) => Value::Number { low, high: low },
        &Field::Value(FieldValue::Between(low, high)) => Value::Number { low, high },
    }
}

/// Those that the action at `at` names, and those that its place in its track gives it.
fn inputs(reader: &mut Reader, drafts: &[(u32, &track::Action)], at: usize) -> Vec<Input> {
    let (track, action) = drafts[at];
    let labelled = |label: &Name| {
        drafts.iter().position(|it| it.1.label.as_ref().is_some_and(|it| is_same(it, label)))
    };
    if let Some((label, first)) =
        action.label.as_ref().and_then(|it| Some((it, labelled(it).filter(|&first| first != at)?)))
    {
        reader.repeated("label", &label.text, label.at, drafts[first].1.title().at);
    }
    let earlier = || (0..at).rev().filter(|&other| drafts[other].0 == track);
    let above = earlier().next().map(|it| it as u32);
    let from_above = Input {
        action: above,
        on_start: action.is_meanwhile && above != Some(track),
        delay: Interval::default(),
    };
    let mut inputs = Vec::from_iter(above.map(|_| from_above));
    // A character has one voice and one body.
    let is_exclusive = matches!(action.verb, Verb::Say | Verb::Play { .. });
    let rival = earlier()
        .find(|&it| is_exclusive && discriminant(&drafts[it].1.verb) == discriminant(&action.verb));
    let rival = rival.map(|it| Input {
        action: Some(it as u32),
        on_start: false,
        delay: Interval::default(),
    });
    inputs.extend(rival.filter(|it| *it != from_above));
    for &track::Input { ref label, on_start, delay } in &action.inputs {
        match label.as_ref().map(|label| (label, labelled(label))) {
            None => inputs.push(Input { delay, ..from_above }),
            Some((_, Some(source))) => {
                inputs.push(Input { action: Some(source as u32), on_start, delay })
            }
            Some((Name { text, at }, None)) => {
                let labels = drafts.iter().flat_map(|it| &it.1.label).map(|it| &*it.text);
                let report = reader.error(
                    *at,
                    "unknown-label",
                    format!("no action of this behaviour has the label \"{text}\""),
                );
                report
                    .help(format!("write \"as {text}\" after the action that is meant"))
                    .suggest(text, labels);
            }
        }
    }
    inputs
}

fn check_shape(reader: &mut Reader, draft: &track::Draft) {
    let Name { text: name, at } = &draft.name;
    let (code, message, help) = match (&draft.category, draft.criteria.is_empty()) {
        _ if draft.tracks.is_empty() => {
            ("incomplete", "has no track", "give it one for each role: track ROLE { ... }")
        }
        (Some(category), _) if is_same(category, &draft.name) => {
            ("cycle", "specialises itself", "give it a name of its own")
        }
        (Some(_), true) => (
            "incomplete",
            "is a specialisation, so it needs criteria",
            "say when it takes the default's place: criteria annoyance>=2",
        ),
        (None, false) => (
            "conflict",
            "is a default, so it cannot have criteria",
            "to make it a specialisation, write \"for\" and a category after its name",
        ),
        _ => return,
    };
    reader.error(*at, code, format!("the behaviour \"{name}\" {message}")).help(help);
}

/// The kernel chooses by its criteria. It never speaks: its writes and followups only show the
/// checks what the behaviour remembers and raises.
fn add_rule(reader: &mut Reader, draft: &track::Draft) {
    let Name { text: name, at } = &draft.name;
    let words =
        vec![format!("{RULE_PREFIX}{}", draft.category.as_ref().map_or(name, |it| &it.text))];
    let test = Test::Word { key: "concept".into(), words, negated: false, if_missing: false };
    let mut criteria =
        vec![reader.add_criterion(Expression::Test(test), Modifiers::default(), *at)];
    criteria.extend(&draft.criteria);
    let mut rule = Rule {
        name: format!("{RULE_PREFIX}{name}"),
        criteria,
        generated: true,
        at: *at,
        ..Rule::default()
    };
    for action in draft.tracks.iter().flat_map(|track| &track.actions) {
        let carried = |(key, field): &(Name, Field)| {
            let value = match value(field) {
                Value::Text(word) => Operand::Constant(Constant::Word(word.to_string())),
                Value::Number { low, .. } => Operand::Constant(Constant::Number(low)),
                Value::Role(role) => Operand::Fact(role.to_string()),
            };
            CarriedFact { key: key.text.clone(), value, remembered: false }
        };
        match &action.verb {
            Verb::Remember(writes) => rule.writes.extend(writes.iter().cloned()),
            Verb::Say => rule.followups.push(Followup {
                target: Target::Any,
                concept: action.name.text.clone(),
                facts: action.fields.iter().map(carried).collect(),
                delay: 0,
                from_start: false,
                at: action.name.at,
            }),
            _ => {}
        }
    }
    reader.add_rule(rule);
}
