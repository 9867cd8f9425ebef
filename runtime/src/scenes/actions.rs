//! What a rule does besides speak and remember. What opens something happens as the line is
//! chosen; what closes something waits for its end, so that the line is heard inside it.

use crate::mounts::Spot;
use crate::runtime::Engine;
use crate::speech::{Opening, Plan, Standing, add};
use crate::state::{Character, Job, Mark};
use crate::vocabulary::{Label, keys};
use crate::{Capacity, Error, Fact, Key, Moment, Speaker, Word};
use sayso_kernel::format::{Action, ActionKind, NONE};

/// An action that waits for a line's start or end.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Deed {
    CloseScene { scene: Word, key: Key },
    EndConversation { name: Option<Word> },
    Introduce { whom: Speaker, label: Label },
    Stimulate { concept: Word },
}

impl Deed {
    /// A goodbye that is cut off still ends the call, but a name that is cut off is not learnt.
    pub fn survives_a_cut(self) -> bool {
        matches!(self, Self::CloseScene { .. } | Self::EndConversation { .. })
    }
}

/// One of a rule's actions, with its names in the game's numbering.
struct Step<'a> {
    action: &'a Action,
    name: Option<Word>,
    label: Option<Label>,
}

impl<'a> Moment<'a> {
    #[inline]
    fn steps(&self, rule: Spot) -> impl Iterator<Item = Step<'a>> + use<'a> {
        let mounted = self.engine.mounts.at(rule);
        self.engine.mounts.rule_options(rule).actions.range().map(|position| {
            let action = &mounted.tables().rules.actions[position];
            let name = (action.name != NONE).then(|| mounted.matcher.word(action.name));
            Step { action, name, label: mounted.labels[position] }
        })
    }

    /// The speakers that an action names.
    fn named_by(
        &self,
        issuer: &'a Character,
        rule: Spot,
        action: &'a Action,
    ) -> impl Iterator<Item = &'a Character> {
        let targets = action.targets.of(self.engine.mounts.at(rule).tables().rules.targets);
        targets.iter().filter_map(move |target| self.find_target(issuer, rule, target))
    }

    /// Plans what happens as the rule's first line is chosen, or as it starts.
    #[inline]
    pub(crate) fn plan_opening_actions(&self, plan: &mut Plan, rule: Spot) -> Result<(), Error> {
        let (Some(speaker), matcher) = (self.character, &self.engine.mounts.at(rule).matcher)
        else {
            return Ok(());
        };
        for Step { action, name, label } in self.steps(rule) {
            match (action.kind, name, label) {
                (ActionKind::OPEN_SCENE, ..) => {
                    plan.write(
                        None,
                        Fact::new(matcher.key(action.key), 1.0),
                        self.origin(rule, 0),
                    )?;
                }
                (ActionKind::BEGIN_CONVERSATION, Some(name), _) => {
                    self.plan_conversation(plan, speaker, rule, action, name)?
                }
                (ActionKind::LEARN, _, Some(label)) => {
                    for whom in self.named_by(speaker, rule, action) {
                        plan.mark(
                            Mark::Knows { whom: whom.id, speaker: speaker.id },
                            label.0.into(),
                        )?;
                    }
                }
                (ActionKind::ABANDON_TALK, ..) => plan.abandoner = Some(speaker.handle),
                (ActionKind::STIMULUS, Some(concept), _) => {
                    plan.task(speaker.handle, Job::Deed(Deed::Stimulate { concept }), true)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn plan_conversation(
        &self,
        plan: &mut Plan,
        speaker: &'a Character,
        rule: Spot,
        action: &'a Action,
        name: Word,
    ) -> Result<(), Error> {
        let start = plan.members.len();
        for member in core::iter::once(speaker).chain(self.named_by(speaker, rule, action)) {
            if !plan.members[start..].contains(&member.handle) {
                add(&mut plan.members, member.handle, Capacity::Members)?;
            }
        }
        // A line that is said again, as a replayed beat is, does not nest a conversation in itself.
        let (members, current) =
            (&plan.members[start..], self.engine.state.scenes.current(speaker.handle));
        if current.is_some_and(|circle| {
            circle.name == name && members.iter().all(|it| circle.members.contains(it))
        }) {
            return Ok(());
        }
        let scene =
            (action.scene != NONE).then(|| self.engine.mounts.at(rule).matcher.word(action.scene));
        add(
            &mut plan.openings,
            Opening { name, scene, members: start..plan.members.len() },
            Capacity::Conversations,
        )
    }

    /// Plans what follows the rule's last line: its closing actions, then its own followups.
    #[inline]
    pub(crate) fn plan_sequel(
        &self,
        plan: &mut Plan,
        rule: Spot,
        standing: Standing,
    ) -> Result<(), Error> {
        let (Some(speaker), mounts) = (self.character, &self.engine.mounts) else { return Ok(()) };
        let followups_of_line = plan.tasks.len();
        for Step { action, name, label } in self.steps(rule) {
            let mut at_end = |deed| plan.task(speaker.handle, Job::Deed(deed), false);
            match (action.kind, name, label) {
                (ActionKind::CLOSE_SCENE, Some(scene), _) => {
                    at_end(Deed::CloseScene {
                        scene,
                        key: mounts.at(rule).matcher.key(action.key),
                    })?;
                }
                (ActionKind::END_CONVERSATION, ..) => at_end(Deed::EndConversation { name })?,
                (ActionKind::INTRODUCE, _, Some(label)) => {
                    for whom in self.named_by(speaker, rule, action) {
                        at_end(Deed::Introduce { whom: whom.handle, label })?;
                    }
                }
                _ => {}
            }
        }
        // Tasks that fall due together run in this order, and a reply should know the new name.
        if plan.tasks.len() > followups_of_line {
            plan.tasks.rotate_left(followups_of_line);
        }
        self.plan_followups(plan, speaker, rule, mounts.rule_options(rule).followups, standing)
    }
}

impl Engine {
    pub(crate) fn do_deed(&mut self, speaker: Speaker, deed: Deed) -> Result<(), Error> {
        match deed {
            Deed::CloseScene { scene, key } => return self.close_scene(scene, key),
            Deed::EndConversation { name } => {
                let ending = self
                    .state
                    .scenes
                    .of(speaker)
                    .find(|circle| name.is_none_or(|name| circle.name == name));
                let handle = ending.map(|circle| circle.handle);
                self.state.scenes.end(|circle| Some(circle.handle) == handle);
            }
            Deed::Introduce { whom, label } => {
                let Ok(whom) = self.state.speakers.get(whom).map(|whom| whom.id) else {
                    return Ok(());
                };
                self.for_each_listener(speaker, |Engine { state, .. }, _, speaker| {
                    state.marks.set(Mark::Knows { whom, speaker }, label.0.into(), state.now)
                })?;
            }
            Deed::Stimulate { concept } => {
                self.for_each_listener(speaker, |engine, listener, _| {
                    engine.state.agenda.check_room(1, 1)?;
                    engine.notice_stimulus(listener, concept, &[Fact::new(keys::FROM, speaker)])
                })?;
                self.state.raises = self.state.raises.wrapping_add(1);
            }
        }
        Ok(())
    }

    /// Gives `each` the handle and lasting id of everyone who hears `speaker`.
    fn for_each_listener(
        &mut self,
        speaker: Speaker,
        mut each: impl FnMut(&mut Self, Speaker, u64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for position in 0..self.state.speakers.order.len() {
            let listener = self.state.speakers.get(self.state.speakers.order[position])?;
            if self.state.speakers.present(speaker).is_ok_and(|voice| self.hears(voice, listener)) {
                each(self, listener.handle, listener.id)?;
            }
        }
        Ok(())
    }
}
