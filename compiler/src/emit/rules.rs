//! The rule section: rules, concepts, and what they do when a line is spoken.

use super::{Emitter, in_order_of_id, place};
use crate::model::{
    ActionKind, Followup, Guard, Language, Place, Policy, Rule, Scope, Score, Target, Test, Time,
    WhenBusy, Write, WriteOp,
};
use ahash::AHashSet;
use sayso_kernel::format::{
    self, ConceptFlags, FollowupFlags, NONE, PolicyFlags, RuleFlags, Span, Wide, WriteFlags,
};
use sayso_kernel::identity::of_name;
use std::slice;

/// A chance of 1, in millionths.
const CERTAIN: u32 = 1_000_000;

/// One for each value of a fact is kept as a write instead.
fn plain_cooldown(rule: &Rule) -> Option<(Time, Scope)> {
    rule.cooldown.as_ref().filter(|it| it.1.index.is_none()).map(|it| (it.0, it.1.scope))
}

impl<'m> Emitter<'m> {
    pub(super) fn rules(&mut self, ids: &[u64]) {
        let model = self.model;
        for (rule, &id) in model.rules.iter().zip(ids) {
            let record = self.rule(rule, id);
            self.rules.rules.push(record);
            self.source.rules.push(place(rule.at));
        }
        self.rules.by_id = in_order_of_id(self.rules.rules.iter().map(|r| r.id).enumerate());

        let replaced = model.rules.iter().filter(|rule| rule.replaces).map(|rule| &rule.name);
        for name in replaced.chain(model.disabled.iter().map(|disabled| &disabled.rule)) {
            let name_id = Wide::new(of_name(name));
            self.rules.overrides.push(format::Override { name_id, name: self.names.text(name) });
        }
        self.rules.overrides.sort_by_key(|record| record.name_id.get());
        self.rules.overrides.dedup_by_key(|record| record.name_id);
    }

    fn rule(&mut self, rule: &'m Rule, id: u64) -> format::Rule {
        let is_game_test = |&id: &usize| matches!(self.model.criteria[id].test, Test::Game { .. });
        let file = self.model.files.get(rule.at.file as usize);
        let repeats_group = rule.groups.len() > 1
            && file.is_some_and(|file| file.language == Language::Txt)
            && AHashSet::from_iter(&rule.groups).len() < rule.groups.len();
        let spendings = self.spending_writes(rule);
        let flags = RuleFlags::default()
            .with(RuleFlags::ONCE, rule.once == Some(Scope::Everyone.into()))
            .with(RuleFlags::ONCE_EACH, rule.once == Some(Scope::EachSpeaker.into()))
            .with(
                RuleFlags::COOLDOWN_EACH,
                plain_cooldown(rule).is_some_and(|it| it.1 == Scope::EachSpeaker),
            )
            .with(RuleFlags::SPENT_BY_VALUE, !spendings.is_empty())
            .with(RuleFlags::KEEPS_PLACE, rule.keeps_place.is_some())
            .with(RuleFlags::SHARES_NAME, id != of_name(&rule.name))
            .with(RuleFlags::REPLACES, rule.replaces)
            .with(RuleFlags::REPEATS_GROUP, repeats_group)
            .with(RuleFlags::BEAT, rule.beat.is_some())
            .with(RuleFlags::ASKS_GAME, rule.criteria.iter().any(is_game_test));
        let criteria: Vec<_> = rule.criteria.iter().map(|&c| self.criterion_positions[c]).collect();
        let groups: Vec<_> = rule.groups.iter().map(|&g| self.group_positions[g]).collect();
        self.limits.effects(rule.writes.len(), "writes to memory", rule.at);
        let writes: Vec<_> =
            rule.writes.iter().map(|it| self.write(it, rule)).chain(spendings).collect();
        let options = self.rule_options(rule);
        format::Rule {
            id: Wide::new(id),
            name: self.names.text(&rule.name),
            flags,
            options: self.rule_options.position(options),
            criteria: self.list(&criteria),
            groups: self.list(&groups),
            writes: self.writes.span(&writes),
        }
    }

    fn rule_options(&mut self, rule: &'m Rule) -> format::RuleOptions {
        let actions: Vec<_> = rule.actions.iter().map(|action| self.action(&action.kind)).collect();
        let resuming = rule.keeps_place.as_ref().or(rule.beat.as_ref());
        format::RuleOptions {
            forced_score: self.limits.weight(rule.forced_score.unwrap_or(Score::ZERO), rule.at),
            cooldown: self.limits.time(plain_cooldown(rule).map_or(0, |(time, _)| time), rule.at),
            miss_chance: CERTAIN.saturating_sub(rule.chance.unwrap_or(CERTAIN)),
            policy: self.policy(&rule.policy, rule.at),
            actions: self.actions.span(&actions),
            followups: self.followups(&rule.followups),
            rejoin: self.word_or_none(rule.rejoin()),
            lapse: self.limits.time(resuming.map_or(0, |it| it.lapse), rule.at),
        }
    }

    fn word_or_none(&mut self, word: Option<&'m String>) -> u32 {
        word.map_or(NONE, |word| self.names.word(word))
    }

    fn policy(&mut self, policy: &Policy, at: Place) -> format::Policy {
        let (when_busy, wait_limit) = match policy.when_busy {
            None => (format::WhenBusy::UNDECLARED, 0),
            Some(WhenBusy::Interrupt) => (format::WhenBusy::INTERRUPT, 0),
            Some(WhenBusy::Wait(limit)) => (format::WhenBusy::WAIT, limit),
            Some(WhenBusy::Outrank) => (format::WhenBusy::OUTRANK, 0),
            Some(WhenBusy::Drop) => (format::WhenBusy::DROP, 0),
        };
        let (guard, guard_wait_limit) = match policy.uninterruptible {
            None => (format::Guard::UNDECLARED, 0),
            Some(Guard::Wait(limit)) => (format::Guard::WAIT, limit),
            Some(Guard::Ignore) => (format::Guard::IGNORE, 0),
        };
        format::Policy {
            flags: PolicyFlags::default().with(PolicyFlags::PRIORITY, policy.priority.is_some()),
            priority: policy.priority.unwrap_or(0),
            when_busy,
            wait_limit: self.limits.time(wait_limit, at),
            guard,
            guard_wait_limit: self.limits.time(guard_wait_limit, at),
        }
    }

    fn write(&mut self, write: &'m Write, rule: &Rule) -> format::Write {
        let (op, value) = match &write.op {
            WriteOp::Set(value) => (format::WriteOp::SET, Some(value)),
            WriteOp::Add(value) => (format::WriteOp::ADD, Some(value)),
            WriteOp::Subtract(value) => (format::WriteOp::SUBTRACT, Some(value)),
            WriteOp::Multiply(value) => (format::WriteOp::MULTIPLY, Some(value)),
            WriteOp::Divide(value) => (format::WriteOp::DIVIDE, Some(value)),
            WriteOp::Toggle => (format::WriteOp::TOGGLE, None),
            WriteOp::Forget => (format::WriteOp::FORGET, None),
        };
        format::Write {
            key: self.names.key(&write.key),
            op,
            flags: WriteFlags::default()
                .with(WriteFlags::WORLD, write.to_world)
                .with(WriteFlags::WHOLE, write.whole)
                .with(WriteFlags::KEYED, self.model.derivation(&write.key).is_some())
                .with(WriteFlags::SQUAD, rule.to_squad && !write.to_world)
                .with(WriteFlags::ENEMY, rule.to_enemy && !write.to_world),
            value: value.map(|value| self.names.operand(value)).unwrap_or_default(),
            expiry: self.limits.time(write.expiry.unwrap_or(0), write.at),
        }
    }

    pub(super) fn followups(&mut self, followups: &'m [Followup]) -> Span {
        if let Some(last) = followups.last() {
            self.limits.effects(followups.len(), "followups", last.at);
        }
        let records: Vec<_> = followups.iter().map(|followup| self.followup(followup)).collect();
        self.followups.span(&records)
    }

    fn followup(&mut self, followup: &'m Followup) -> format::Followup {
        let implied = self.implied_facts(followup);
        let facts = followup.facts.iter().map(|fact| format::Write {
            key: self.names.key(&fact.key),
            op: format::WriteOp::SET,
            flags: WriteFlags::default().with(WriteFlags::WORLD, fact.remembered),
            value: self.names.operand(&fact.value),
            expiry: Wide::new(0),
        });
        let facts: Vec<_> = implied.into_iter().chain(facts).collect();
        format::Followup {
            target: self.names.target(&followup.target),
            concept: self.names.word(&followup.concept),
            flags: FollowupFlags::default().with(FollowupFlags::FROM_START, followup.from_start),
            delay: self.limits.time(followup.delay, followup.at),
            facts: self.writes.span(&facts),
        }
    }

    fn action(&mut self, action: &'m ActionKind) -> format::Action {
        use format::ActionKind as Kind;
        let (kind, name) = match action {
            ActionKind::OpenScene(name) => (Kind::OPEN_SCENE, Some(name)),
            ActionKind::CloseScene(name) => (Kind::CLOSE_SCENE, Some(name)),
            ActionKind::BeginConversation { name, .. } => (Kind::BEGIN_CONVERSATION, Some(name)),
            ActionKind::EndConversation(name) => (Kind::END_CONVERSATION, name.as_ref()),
            ActionKind::Introduce { .. } => (Kind::INTRODUCE, None),
            ActionKind::Learn { .. } => (Kind::LEARN, None),
            ActionKind::AbandonTalk => (Kind::ABANDON_TALK, None),
            ActionKind::Stimulus(concept) => (Kind::STIMULUS, Some(concept)),
        };
        let name = self.word_or_none(name);
        let mut record =
            format::Action { kind, name, key: NONE, scene: NONE, ..Default::default() };
        match action {
            ActionKind::OpenScene(name) | ActionKind::CloseScene(name) => {
                record.key = self.names.key(format!("scene.{name}"));
            }
            ActionKind::BeginConversation { members, scene, .. } => {
                record.scene = self.word_or_none(scene.as_ref());
                record.targets = self.targets(members);
            }
            ActionKind::Introduce { whom, label } | ActionKind::Learn { whom, label } => {
                record.label = self.names.text(label);
                record.targets = self.targets(slice::from_ref(whom));
            }
            _ => {}
        }
        record
    }

    fn targets(&mut self, targets: &'m [Target]) -> Span {
        let records: Vec<_> = targets.iter().map(|target| self.names.target(target)).collect();
        self.targets.span(&records)
    }

    pub(super) fn concepts(&mut self) {
        for concept in &self.model.concepts {
            let (level_key, step_key, top_step) = match &concept.escalation {
                Some(escalation) => (
                    self.names.key(&escalation.level),
                    self.names.key(format!("{}.{}", escalation.level, concept.name)),
                    escalation.top_step,
                ),
                None => (NONE, NONE, 0),
            };
            let cooldown = concept.cooldown.as_ref().filter(|it| it.0 > 0);
            cooldown
                .into_iter()
                .for_each(|it| self.concept_cooldown(&concept.name, it, concept.at));
            let record = format::Concept {
                word: self.names.word(&concept.name),
                flags: ConceptFlags::default()
                    .with(ConceptFlags::REACTION, concept.reaction.is_some())
                    .with(ConceptFlags::COOLS, cooldown.is_some())
                    .with(ConceptFlags::HELD, concept.hold.is_some()),
                policy: self.policy(&concept.policy, concept.at),
                reaction: self.limits.interval(concept.reaction, concept.at),
                hold: self.limits.time(concept.hold.unwrap_or(0), concept.at),
                level_key,
                step_key,
                top_step,
            };
            self.rules.concepts.push(record);
        }
    }
}
