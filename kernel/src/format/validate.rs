//! Checks what rkyv cannot: that every position, count and number means something. The runtime
//! indexes these tables directly, on the strength of this.

use super::*;
use crate::OpenError;

pub(crate) fn validate(tables: &Tables<'_>) -> Result<(), OpenError> {
    let Tables { names, rules, lines, source, .. } = tables;
    let check = |sound: bool, part| sound.then_some(()).ok_or(OpenError::Damaged { part });
    let t = Checker(tables);

    check(names.keys.len() <= MAX_KEYS && names.keys.iter().all(|r| t.key_record(r)), "key table")?;
    check(names.words.iter().all(|r| t.text(r.name) && is_number(r.reading)), "word table")?;
    check(names.title.len() == 1 && t.text(names.title[0]), "database name")?;
    check(names.answered_concepts.iter().all(|&word| t.word_or_none(word)), "concept list")?;
    check(all_below(names.enumerated, names.words), "enumeration list")?;
    check(names.imports.iter().all(|r| t.text(r.description)), "definition table")?;

    check(!crate::DIALECTS || dialect::is_sound(tables), "dialect section")?;

    let criteria = rules.criteria.iter().enumerate();
    check(t.lists_are_proportionate(), "list table")?;
    check(criteria.into_iter().all(|(at, r)| t.criterion(at, r)), "criterion table")?;
    check(t.composites_are_bounded(excess::room_for_criteria(tables)?), "composite criteria")?;
    check(all_below(rules.named_criteria, rules.criteria), "criterion names")?;
    check(rules.rules.iter().all(|r| t.rule(r)), "rule table")?;
    check(all_below(rules.by_id, rules.rules), "rule order")?;
    check(rules.options.iter().all(|r| t.rule_options(r)), "rule options")?;
    check(rules.concepts.iter().all(|r| t.concept(r)), "concept table")?;
    check(rules.overrides.iter().all(|r| t.text(r.name)), "override table")?;
    check(rules.writes.iter().all(|r| t.write(r)), "write-back table")?;
    check(rules.followups.iter().all(|r| t.followup(r)), "followup table")?;
    check(rules.actions.iter().all(|r| t.action(r)), "action table")?;
    check(rules.targets.iter().all(|r| t.target(r)), "target table")?;

    check(
        lines.groups.iter().all(|r| t.text(r.name) && fits(r.lines, lines.lines)),
        "group table",
    )?;
    check(all_below(lines.groups_by_id, lines.groups), "group order")?;
    check(lines.lines.iter().all(|r| t.line(r)), "line table")?;
    check(lines.details.iter().all(|r| t.line_details(r)), "line details")?;
    check(all_below(lines.lines_by_id, lines.lines), "line order")?;
    check(lines.options.iter().all(|r| t.line_options(r)), "line options")?;
    check(
        lines.fields.iter().all(|r| t.text(r.name) && t.payload_operand(&r.value)),
        "payload table",
    )?;

    check(t.extensions(), "extension section")?;

    let mut places = source.rules.iter().chain(source.criteria).chain(source.lines);
    let files_named = source.files.iter().all(|&file| t.text(file));
    check(
        files_named && places.all(|r| r.line == 0 || below(r.file, source.files)),
        "source places",
    )?;
    check(t.names_are_proportionate(), "name table")?;
    check(excess(tables)?.is_none(), "size, which is past a limit")
}

fn below<T>(position: u32, table: &[T]) -> bool {
    (position as usize) < table.len()
}

fn all_below<T>(positions: &[u32], table: &[T]) -> bool {
    positions.iter().max().is_none_or(|&highest| below(highest, table))
}

fn fits<T>(span: Span, table: &[T]) -> bool {
    u64::from(span.start) + u64::from(span.len) <= table.len() as u64
}

fn is_number(bits: u32) -> bool {
    crate::Value::number(f32::from_bits(bits)).as_number().is_some()
}

fn is_weight(weight: Wide) -> bool {
    (-MAX_WEIGHT..=MAX_WEIGHT).contains(&weight.signed())
}

fn is_time(time: Wide) -> bool {
    time.get() <= MAX_TIME
}

fn is_interval(interval: &Interval) -> bool {
    interval.low.get() <= interval.high.get() && is_time(interval.high)
}

fn is_policy(policy: &Policy) -> bool {
    policy.when_busy.is_known()
        && policy.guard.is_known()
        && is_time(policy.wait_limit)
        && is_time(policy.guard_wait_limit)
}

struct Checker<'a>(&'a Tables<'a>);

impl Checker<'_> {
    fn text(&self, text: Text) -> bool {
        (text as usize) < self.0.text.count()
    }

    fn key(&self, key: u32) -> bool {
        below(key, self.0.names.keys)
    }

    fn word(&self, word: u32) -> bool {
        below(word, self.0.names.words)
    }

    fn pattern(&self, pattern: u32) -> bool {
        crate::DIALECTS && below(pattern, self.0.dialect.patterns)
    }

    fn word_or_none(&self, word: u32) -> bool {
        word == NONE || self.word(word)
    }

    fn list<T>(&self, span: Span, table: &[T]) -> bool {
        fits(span, self.0.rules.lists) && all_below(span.of(self.0.rules.lists), table)
    }

    /// The compiler never lets lists overlap. A file that did could make checking them quadratic.
    fn lists_are_proportionate(&self) -> bool {
        let rules = &self.0.rules;
        let in_rules =
            rules.rules.iter().map(|r| u64::from(r.criteria.len) + u64::from(r.groups.len));
        let in_criteria = rules.criteria.iter().map(|r| u64::from(r.list.len));
        in_rules.chain(in_criteria).sum::<u64>() <= rules.lists.len() as u64
    }

    /// Nor does it name two words, or two keys, with one text. Mounting copies each.
    fn names_are_proportionate(&self) -> bool {
        let Tables { names, text, .. } = self.0;
        let bytes = |name| text.get(name).len() as u64;
        let of_keys: u64 = names.keys.iter().map(|key| bytes(key.name)).sum();
        of_keys.max(names.words.iter().map(|word| bytes(word.name)).sum()) <= text.size() as u64
    }

    fn constant(&self, operand: &Operand) -> bool {
        match operand.kind {
            OperandKind::MISSING => true,
            OperandKind::NUMBER => is_number(operand.a),
            OperandKind::WORD => self.word(operand.a),
            _ => false,
        }
    }

    fn operand(&self, operand: &Operand) -> bool {
        if operand.kind == OperandKind::FACT { self.key(operand.a) } else { self.constant(operand) }
    }

    fn payload_operand(&self, operand: &Operand) -> bool {
        match operand.kind {
            OperandKind::TEXT => self.text(operand.a),
            OperandKind::LINE_NAME => true,
            OperandKind::BETWEEN => is_number(operand.a) && is_number(operand.b),
            _ => self.operand(operand),
        }
    }

    fn key_record(&self, key: &KeyRecord) -> bool {
        self.text(key.name) && is_weight(key.weight) && self.constant(&key.default)
    }

    fn criterion(&self, position: usize, criterion: &Criterion) -> bool {
        let test = match criterion.kind() {
            TestKind::Word => {
                self.key(criterion.key) && self.list(criterion.list, self.0.names.words)
            }
            TestKind::Number => {
                self.key(criterion.key) && is_number(criterion.low) && is_number(criterion.high)
            }
            TestKind::Compare => {
                criterion.keys().all(|key| self.key(key))
                    && Relation::from_code(criterion.high).is_some()
            }
            TestKind::Pattern => self.key(criterion.key) && self.pattern(criterion.low),
            TestKind::Bits => self.key(criterion.key),
            TestKind::Game => self.word(criterion.key),
            // Members come first, so there is no cycle.
            TestKind::Sum | TestKind::Any | TestKind::All => {
                self.list(criterion.list, &self.0.rules.criteria[..position])
            }
        };
        let is_known = TestKind::from_code(criterion.kind_code).is_some();
        is_known && test && self.text(criterion.name) && is_weight(criterion.weight)
    }

    /// Trusts `criterion`.
    fn composites_are_bounded(&self, mut shapes: alloc::vec::Vec<(u32, u32)>) -> bool {
        let rules = &self.0.rules;
        rules.criteria.iter().all(|criterion| {
            let (mut depth, mut tests) = (0, 0u32);
            if matches!(criterion.kind(), TestKind::Sum | TestKind::Any | TestKind::All) {
                for &member in criterion.list.of(rules.lists) {
                    depth = depth.max(shapes[member as usize].0 + 1);
                    tests = tests.saturating_add(shapes[member as usize].1);
                }
            }
            shapes.push((depth, tests.max(1)));
            depth <= MAX_COMPOSITE_DEPTH && tests <= MAX_COMPOSITE_TESTS
        })
    }

    fn rule(&self, rule: &Rule) -> bool {
        let tables = &self.0.rules;
        self.text(rule.name)
            && below(rule.options, tables.options)
            && self.list(rule.criteria, tables.criteria)
            && self.list(rule.groups, self.0.lines.groups)
            && fits(rule.writes, tables.writes)
            && (!rule.flags.has(RuleFlags::BEAT) || rule.groups.len == 1)
    }

    fn rule_options(&self, options: &RuleOptions) -> bool {
        is_weight(options.forced_score)
            && is_time(options.cooldown)
            && is_time(options.lapse)
            && is_policy(&options.policy)
            && fits(options.actions, self.0.rules.actions)
            && fits(options.followups, self.0.rules.followups)
            && self.word_or_none(options.rejoin)
    }

    fn concept(&self, concept: &Concept) -> bool {
        self.word(concept.word)
            && is_policy(&concept.policy)
            && is_interval(&concept.reaction)
            && is_time(concept.hold)
            && (concept.level_key == NONE
                || self.key(concept.level_key) && self.key(concept.step_key))
    }

    fn write(&self, write: &Write) -> bool {
        self.key(write.key)
            && write.op.is_known()
            && self.operand(&write.value)
            && is_time(write.expiry)
    }

    fn target(&self, target: &Target) -> bool {
        match target.kind {
            TargetKind::NAMED => self.word(target.name),
            TargetKind::FACT => self.key(target.name),
            TargetKind::PATTERN => self.pattern(target.name),
            kind => kind.is_known(),
        }
    }

    fn followup(&self, followup: &Followup) -> bool {
        self.target(&followup.target)
            && self.word(followup.concept)
            && is_time(followup.delay)
            && fits(followup.facts, self.0.rules.writes)
    }

    fn action(&self, action: &Action) -> bool {
        let named = match action.kind {
            ActionKind::OPEN_SCENE | ActionKind::CLOSE_SCENE => {
                self.word(action.name) && self.key(action.key)
            }
            ActionKind::BEGIN_CONVERSATION | ActionKind::STIMULUS => self.word(action.name),
            kind => kind.is_known() && self.word_or_none(action.name),
        };
        named
            && self.word_or_none(action.scene)
            && self.text(action.label)
            && fits(action.targets, self.0.rules.targets)
    }

    /// A table that is out of order only hides records from a search, which is safe.
    fn extensions(&self) -> bool {
        let Tables { rules, lines, extensions: it, .. } = self.0;
        it.derived.iter().all(|r| self.derived(r))
            && it.reads.iter().all(|r| self.word_or_none(r.concept) && self.key(r.key))
            && it.cooldowns.iter().all(|r| self.key(r.key) && is_time(r.time))
            && (it.conditions.iter())
                .all(|r| below(r.line, lines.lines) && below(r.criterion, rules.criteria))
            && it.openers.iter().all(|r| self.word(r.name))
    }

    fn derived(&self, derived: &Derived) -> bool {
        let source = match derived.kind {
            DerivedKind::COUNT => {
                derived.source == NONE || below(derived.source, self.0.rules.criteria)
            }
            kind => kind == DerivedKind::HEARS || kind.is_known() && self.key(derived.source),
        };
        source
            && self.key(derived.key)
            && [derived.owner, derived.index].iter().all(|it| self.target(it))
    }

    fn line(&self, line: &Line) -> bool {
        self.text(line.name) && below(line.details, self.0.lines.details)
    }

    fn line_details(&self, line: &LineDetails) -> bool {
        let tables = &self.0.lines;
        self.text(line.text)
            && below(line.options, tables.options)
            && (line.group == NONE || below(line.group, tables.groups))
            && fits(line.fields, tables.fields)
            && line.fields.len as usize <= MAX_PAYLOAD_FIELDS
            && fits(line.followups, self.0.rules.followups)
    }

    fn line_options(&self, options: &LineOptions) -> bool {
        (0..=MAX_WEIGHT).contains(&options.weight.signed())
            && [&options.predelay, &options.delay, &options.respeak].into_iter().all(is_interval)
            && is_time(options.duration)
            && options.point_kind.is_known()
            && is_time(options.point)
            && self.target(&options.by)
    }
}
