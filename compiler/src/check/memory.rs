//! Memory that is tested and never written, written and never tested, or written amiss.

use super::usage::{Name, Sites};
use super::{Context, Findings, and_others, quoted};
use crate::model::{Constant, Language, Operand, Rule, Write, WriteOp, fold_key};
use crate::suggest::Suggester;
use crate::survey::{LOOK_LIMIT, NameId, RuleId};
use ahash::{AHashMap, AHashSet};

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    unpaired(context, findings);
    let flags = Flags::new(context);
    for (id, rule) in context.rules() {
        overwritten(id, rule, findings);
        flags.check(id, rule, findings);
    }
}

/// `.txt` declares no memory, so there a key's name has to tell.
fn is_named_like_memory(key: &str) -> bool {
    let key = fold_key(key);
    key.starts_with("world") || key.contains("said")
}

fn unpaired(context: &Context<'_>, findings: &mut Findings<'_>) {
    let Context { model, usage, .. } = context;
    let declared = model.memories.iter().filter(|memory| !memory.imported);
    let declared: AHashSet<_> = declared.map(|memory| fold_key(&memory.key)).collect();
    let escalations = model.concepts.iter().filter_map(|concept| concept.escalation.as_ref());
    // The runtime, the game or the base deals with these too.
    let shared = escalations.map(|escalation| &*escalation.level);
    let shared = shared.chain(context.schema.iter().map(|entry| &*entry.key));
    let shared: AHashSet<_> = shared.chain(context.base_keys()).map(fold_key).collect();
    let spellings = |wanted: fn(&Name<'_>) -> bool| {
        Suggester::new(usage.keys.iter().filter(|key| wanted(key)).map(|key| key.spelling))
    };
    let only_read = spellings(|key| !key.written.any());
    let only_written = spellings(|key| !key.read.any());

    for key in usage.keys.iter().filter(|key| !key.is_paired()) {
        let (name, folded) = (key.spelling, fold_key(key.spelling));
        if shared.contains(&folded) || folded.starts_with("quest.") {
            continue;
        }
        let mut report = |code, sites: Sites, verb: &str, lack: &str, others: &Suggester<'_>| {
            let Some(rule) = sites.uses.first_rule else { return };
            let message = format!(
                "no rule {lack} the memory {}, which rule {} {verb}{}",
                quoted(name),
                quoted(&model.rules[rule].name),
                and_others(sites.uses.count, "rule")
            );
            let finding = findings.add(code, sites.first, message).about(name).rule(rule);
            match in_other_memory(context, name) {
                Some(help) => finding.help(help),
                None => finding.suggest(others.nearest(name)),
            };
        };
        let in_txt = context.language(key.all_sites().first) == Language::Txt;
        if key.read.any() && (declared.contains(&folded) || in_txt && is_named_like_memory(name)) {
            report("never-written", key.read, "tests", "writes", &only_written);
        }
        // Source games show the player's memory to others with `player` before each key.
        if key.written.any() && !(in_txt && usage.key(&format!("player{name}")).read.any()) {
            report("never-tested", key.written, "writes", "tests", &only_read);
        }
    }
}

/// A hint, if rules write the key to the speaker and test it in the world, or the reverse.
fn in_other_memory(context: &Context<'_>, name: &str) -> Option<String> {
    let folded = fold_key(name);
    let other =
        folded.strip_prefix("world").map_or_else(|| format!("world{folded}"), str::to_owned);
    let (key, other) = (context.usage.key(name), context.usage.key(&other));
    let (verb, fits) = match key.read.any() {
        true => ("write", other.written.any()),
        false => ("test", other.read.any()),
    };
    let owner = if folded.starts_with("world") { "speaker's" } else { "world's" };
    fits.then(|| format!("rules do {verb} {}, in the {owner} memory", quoted(other.spelling)))
}

fn overwritten(id: RuleId, rule: &Rule, findings: &mut Findings<'_>) {
    let mut earlier = AHashMap::<_, &Write>::new();
    for write in &rule.writes {
        let Some(lost) = earlier.insert(fold_key(&write.key), write) else { continue };
        let replaces = matches!(write.op, WriteOp::Set(Operand::Constant(_)) | WriteOp::Forget);
        if replaces && (&lost.op, lost.expiry) != (&write.op, write.expiry) {
            let (rule, key) = (quoted(&rule.name), quoted(&write.key));
            let message = format!("rule {rule} writes {key} twice, and only the last counts");
            findings
                .add("written-twice", write.at, message)
                .about(format!("{rule} {key}"))
                .rule(id);
        }
    }
}

/// Finds a rule that tests one "already said" flag and sets another.
struct Flags<'c> {
    context: &'c Context<'c>,
    /// Keys that some rule waits for: setting one is a step in a sequence.
    awaited: AHashSet<NameId>,
    /// Keys that some rule both requires to be unset, and sets.
    self_guarding: AHashSet<NameId>,
}

impl<'c> Flags<'c> {
    fn new(context: &'c Context<'c>) -> Self {
        let mut flags = Self { context, awaited: AHashSet::new(), self_guarding: AHashSet::new() };
        for (id, criterion) in context.model.criteria.iter().enumerate() {
            let is_used = context.survey.criterion_uses[id].count > 0;
            if is_used && !flags.requires_unset(id) {
                flags
                    .awaited
                    .extend(criterion.test.key().and_then(|key| context.usage.key_id(key)));
            }
        }
        for (_, rule) in context.rules() {
            let (guards, set) = (flags.guards(rule), flags.set_by(rule));
            flags
                .self_guarding
                .extend(set.iter().map(|&(key, _)| key).filter(|k| guards.contains(k)));
        }
        flags
    }

    fn requires_unset(&self, criterion: usize) -> bool {
        self.context.logic.condition(criterion).is_some_and(|condition| {
            let values = &condition.values;
            (values.has_missing() || values.has_number(0.0)) && !values.has_number(1.0)
        })
    }

    /// The keys that the rule requires to be unset.
    fn guards(&self, rule: &Rule) -> Vec<NameId> {
        let Context { model, logic, usage, .. } = self.context;
        let tests =
            logic.required_tests(rule).into_iter().filter(|&(id, _)| self.requires_unset(id));
        let keys = tests.filter_map(|(id, _)| usage.key_id(model.criteria[id].test.key()?));
        keys.take(LOOK_LIMIT).collect()
    }

    /// The keys that the rule sets to 1.
    fn set_by<'r>(&self, rule: &'r Rule) -> Vec<(NameId, &'r Write)> {
        let one = WriteOp::Set(Operand::Constant(Constant::Number(1.0)));
        let writes = rule.writes.iter().filter(|write| write.op == one).take(LOOK_LIMIT);
        writes.filter_map(|write| Some((self.context.usage.key_id(&write.key)?, write))).collect()
    }

    fn check(&self, id: RuleId, rule: &Rule, findings: &mut Findings<'_>) {
        let Context { model, usage, survey, .. } = self.context;
        let (mut guards, mut set) = (self.guards(rule), self.set_by(rule));
        let Some(tests) = survey.plain_tests(rule) else { return };
        let tested = tests.iter().filter_map(|&test| model.criteria[test].test.key());
        let tested: AHashSet<_> = tested.filter_map(|key| usage.key_id(key)).collect();
        let written: AHashSet<_> =
            rule.writes.iter().filter_map(|w| usage.key_id(&w.key)).collect();
        let name = |key: NameId| usage.keys[key].spelling;

        // A rule that minds one flag properly sets others of the kind on purpose.
        let minded: Vec<_> = guards.iter().copied().filter(|key| written.contains(key)).collect();
        guards.retain(|key| !written.contains(key) && self.context.is_memory(name(*key)));
        set.retain(|(key, _)| !tested.contains(key) && !self.awaited.contains(key));
        set.retain(|&(key, _)| !minded.iter().any(|&flag| are_of_a_kind(name(flag), name(key))));
        let is_pasted = |guard: NameId, key: NameId| {
            are_of_a_kind(name(guard), name(key))
                || self.self_guarding.contains(&key) && !usage.keys[guard].written.any()
        };
        let mut pairs =
            set.iter().flat_map(|&(key, write)| guards.iter().map(move |&g| (g, key, write)));
        if let Some((guard, _, write)) = pairs.find(|&(guard, key, _)| is_pasted(guard, key)) {
            let (guard, key) = (quoted(name(guard)), quoted(&write.key));
            let message =
                format!("rule {} tests the flag {guard} but sets {key}", quoted(&rule.name));
            let help = "so speaking does not keep it from being said again; was it pasted?";
            findings.add("wrong-flag", write.at, message).rule(id).help(help);
        }
    }
}

impl Context<'_> {
    fn is_memory(&self, key: &str) -> bool {
        self.usage.key(key).written.any()
            || is_named_like_memory(key)
            || self.declared_memory.contains(&fold_key(key))
    }
}

/// Whether two keys are named as flags of one kind: `saidDoor` and `saidLamp`.
fn are_of_a_kind(a: &str, b: &str) -> bool {
    let bare = |key| {
        let key = fold_key(key);
        key.strip_prefix("world").unwrap_or(&key).to_owned()
    };
    let (a, b) = (bare(a), bare(b));
    let share = |a: &mut dyn Iterator<Item = u8>, b: &mut dyn Iterator<Item = u8>| {
        a.zip(b).take_while(|(a, b)| a == b).count() >= 4
    };
    a.contains("said") && b.contains("said") || share(&mut a.bytes(), &mut b.bytes())
}
