//! Random rules, and what the referee must know about them.

use super::Random;
use crate::stage::build;
use sayso::{Database, SECOND, Time};
use sayso_kernel::identity::of_name;
use std::collections::HashMap;

pub const CAST: [&str; 4] = ["a", "b", "c", "d"];
/// Every `wait` and `lapse`.
pub const PATIENCE: Time = 3 * SECOND;
const PRIORITIES: [i32; 3] = [0, 5, 9];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The game raises it, and so do followups to one speaker.
    Topic,
    /// It declares no priority. Only followups to one speaker from lines of its own raise it.
    Reply,
    /// Followups to `any` and `all` raise it, and those of beats.
    Chorus,
    /// Only an uninterruptible line's followup raises it.
    Amen,
    Rejoin,
}

pub struct Concept {
    pub name: String,
    pub role: Role,
    pub priority: i32,
    pub drops_when_busy: bool,
    pub has_beat: bool,
    declaration: String,
}

#[derive(Clone)]
pub struct Line {
    pub name: String,
    pub concept: usize,
    pub is_guarded: bool,
    /// Who speaks it, if not the one who was asked.
    pub voice: Option<usize>,
    /// Its followup to one speaker: who, unless it is `self`, and what about.
    pub then: Option<(Option<usize>, usize)>,
    /// Its number in its beat, and the line after it.
    pub in_beat: Option<(usize, Option<u64>)>,
    pub has_delay: bool,
    pub is_once: bool,
}

pub struct Script {
    pub concepts: Vec<Concept>,
    pub lines: HashMap<u64, Line>,
    pub text: String,
    pub base: Database,
    pub region: Database,
}

fn concepts(random: &mut Random) -> Vec<Concept> {
    let topics = (0..7).map(|_| (Role::Topic, random.pick(&[0, 0, 0, 5, 5, 9])));
    let others = [Role::Reply, Role::Chorus, Role::Amen, Role::Rejoin];
    let others = others.into_iter().flat_map(|role| PRIORITIES.map(|priority| (role, priority)));
    let all = Vec::from_iter(topics.chain(others));
    let concept = |(number, (role, priority))| {
        let has_policy = matches!(role, Role::Topic | Role::Chorus);
        let policies = [
            "",
            "",
            "when busy wait 3",
            "when busy wait 3",
            "when busy interrupt",
            "when busy drop",
        ];
        let when_busy = if has_policy { random.pick(&policies) } else { "" };
        let declares = has_policy && (priority > 0 || random.one_in(4));
        let own = if declares { format!("priority {priority}") } else { String::new() };
        let name = format!("C{number}");
        Concept {
            declaration: format!("concept {name} {{; {own}; {when_busy}; }}"),
            name,
            role,
            priority,
            drops_when_busy: when_busy.ends_with("drop"),
            has_beat: role == Role::Topic && random.one_in(3),
        }
    };
    all.into_iter().enumerate().map(concept).collect()
}

struct Writer<'a> {
    random: &'a mut Random,
    concepts: &'a [Concept],
    lines: HashMap<u64, Line>,
}

impl Writer<'_> {
    /// A concept with one of these roles, that has the priority it should after `issuer`.
    fn target(&mut self, issuer: usize, roles: &[Role]) -> usize {
        let priority = self.concepts[issuer].priority;
        let fits = |it: &Concept| {
            roles.contains(&it.role)
                && (it.priority == priority || it.declaration.contains("priority"))
        };
        let all = (0..self.concepts.len()).filter(|&at| fits(&self.concepts[at]));
        self.random.pick(&Vec::from_iter(all))
    }

    fn line(&mut self, mut line: Line) -> String {
        let timing = self.random.pick(&["", "", "", "predelay 0.4", "delay 0.3"]);
        let duration = self.random.pick(&["0.5", "1", "1.5", "2.5"]);
        let by = line.voice.map_or(String::new(), |voice| format!("by {}", CAST[voice]));
        let text = format!("line {} \"\" duration {duration} {timing} {by};", line.name);
        line.has_delay = timing.starts_with("delay");
        self.lines.insert(of_name(&line.name), line);
        text
    }

    /// A concept's first rule is the more particular, and uses up more room.
    fn rule(&mut self, concept: usize, is_first: bool) -> String {
        let Concept { name: about, role, has_beat, .. } = &self.concepts[concept];
        let name = format!("{about}_{}", u8::from(is_first));
        let is_beat = *has_beat && is_first;
        let is_guarded = *role == Role::Topic && self.random.one_in(7);
        let mut body = format!("concept {about}; criteria hush is missing;");
        if is_guarded {
            let others = self.random.pick(&["wait 3", "ignored"]);
            body += &format!("uninterruptible others {others};");
        }
        let spends =
            self.random.pick(&["", "", "", "once", "once each", "cooldown 4", "cooldown 6 each"]);
        if is_first {
            let key = self.random.pick(&["x", "y", "z", "world.x", "world.y"]);
            body += &format!("criteria gloom is missing; {spends}; remember {key}:=1 for 5;");
        }

        let (mut then, after) = (None, self.random.pick(&["", "", "after 0.6", "after 2"]));
        if *role == Role::Rejoin || self.random.one_in(3) {
        } else if is_guarded {
            body += &format!("then self C{} {after};", self.target(concept, &[Role::Amen]));
        } else if is_beat || self.random.one_in(3) {
            let whom = self.random.pick(&["any", "all"]);
            body += &format!("then {whom} C{} {after};", self.target(concept, &[Role::Chorus]));
        } else {
            let whom = Some(self.random.below(CAST.len())).filter(|_| self.random.one_in(2));
            let target = self.target(concept, &[Role::Topic, Role::Reply]);
            let after = if self.random.one_in(5) { "after 0.3 from start" } else { after };
            body += &format!("then {} C{target} {after};", whom.map_or("self", |it| CAST[it]));
            then = Some((whom, target));
        }

        let count = if is_beat { 2 + self.random.below(2) } else { 1 + self.random.below(2) };
        let mut lines = String::new();
        for number in 0..count {
            let next = (number + 1 < count).then(|| of_name(&format!("{name}_{}", number + 1)));
            let has_voice = is_beat && (number > 0 || self.random.one_in(4));
            let line = Line {
                name: format!("{name}_{number}"),
                concept,
                is_guarded,
                voice: has_voice.then(|| self.random.below(CAST.len())),
                then,
                in_beat: is_beat.then_some((number, next)),
                has_delay: false,
                is_once: is_first && spends == "once",
            };
            lines += &self.line(line);
        }
        if is_beat {
            let rejoin = self.target(concept, &[Role::Rejoin]);
            lines = format!("beat {{; {lines} rejoin C{rejoin}; lapse 3; }};");
        }
        format!("rule {name} {{; {body} {lines} }}\n")
    }
}

impl Script {
    pub fn new(random: &mut Random) -> Self {
        let concepts = concepts(random);
        let mut writer = Writer { random, concepts: &concepts, lines: HashMap::new() };
        let memory = "memory x; memory y; memory z; memory world.x; memory world.y\n";
        let mut texts = [memory.to_owned(), memory.to_owned()];
        for (number, concept) in concepts.iter().enumerate() {
            texts[0] += &format!("{}\n", concept.declaration);
            let text = &mut texts[usize::from(number == 0 || writer.random.one_in(4))];
            if concept.role == Role::Topic || writer.random.one_in(3) {
                *text += &writer.rule(number, true);
            }
            if concept.role != Role::Topic || !writer.random.one_in(3) {
                *text += &writer.rule(number, false);
            }
        }
        let (base, region) = (build("base.say", &texts[0]), build("region.say", &texts[1]));
        let lines = writer.lines;
        Self { concepts, lines, text: texts.join("// The region\n"), base, region }
    }

    pub fn concept(&self, name: &str) -> usize {
        self.concepts.iter().position(|concept| concept.name == name).unwrap()
    }

    pub fn priority(&self, line: &Line) -> i32 {
        self.concepts[line.concept].priority
    }
}
