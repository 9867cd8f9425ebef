//! The rules, lines and followups of all the databases, whether or not a log mounts them.

use sayso::{Config, Database, Runtime};
use sayso_kernel::format::{self, GroupFlags, NONE, Tables, TargetKind, TestFlags, TestKind};
use std::collections::{HashMap, HashSet};

pub struct Rule {
    pub id: u64,
    pub name: String,
    pub location: Option<String>,
    pub concepts: Vec<String>,
    /// The names that `who` may have. With none, anyone may say it.
    pub speakers: Vec<String>,
    groups: Vec<u64>,
    followups: Vec<Followup>,
}

pub struct Line {
    pub id: u64,
    pub name: String,
    pub text: String,
    pub location: Option<String>,
    groups: Vec<u64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Followup {
    pub concept: String,
    /// As a script writes it.
    pub target: String,
    pub is_named: bool,
}

#[derive(Default)]
struct Group {
    lines: Vec<u64>,
    inner: Vec<u64>,
    outer: Vec<u64>,
    rules: Vec<u64>,
    followups: Vec<Followup>,
}

/// Things in the order they were written. A later one replaces an earlier of its identity.
pub struct Listed<T> {
    pub all: Vec<T>,
    by_id: HashMap<u64, usize>,
}

impl<T> Listed<T> {
    fn new() -> Self {
        Self { all: Vec::new(), by_id: HashMap::new() }
    }

    fn add(&mut self, id: u64, item: T) {
        match *self.by_id.entry(id).or_insert(self.all.len()) {
            at if at < self.all.len() => self.all[at] = item,
            _ => self.all.push(item),
        }
    }

    pub fn get(&self, id: u64) -> Option<&T> {
        self.by_id.get(&id).map(|&at| &self.all[at])
    }
}

pub struct Catalog {
    pub rules: Listed<Rule>,
    pub lines: Listed<Line>,
    groups: HashMap<u64, Group>,
}

fn followups(tables: &Tables<'_>, span: format::Span) -> Vec<Followup> {
    let followup = |it: &format::Followup| Followup {
        concept: tables.word_name(it.concept).into(),
        is_named: it.target.kind == TargetKind::NAMED,
        target: match it.target.kind {
            TargetKind::NAMED => tables.word_name(it.target.name).into(),
            TargetKind::FACT => format!("{{{}}}", tables.key_name(it.target.name)),
            TargetKind::ISSUER => "self".into(),
            TargetKind::LAST => "last".into(),
            TargetKind::ALL => "all".into(),
            _ => "any".into(),
        },
    };
    span.of(tables.rules.followups).iter().map(followup).collect()
}

/// The words that `rule` requires `key` to be one of.
fn words_needed(tables: &Tables<'_>, rule: &format::Rule, key: &str) -> Vec<String> {
    let tests =
        rule.criteria.of(tables.rules.lists).iter().map(|&at| &tables.rules.criteria[at as usize]);
    tests
        .filter(|test| test.kind() == TestKind::Word && !test.flags.has(TestFlags::NEGATED))
        .filter(|test| test.flags.has(TestFlags::REQUIRED))
        .filter(|test| tables.key_name(test.key).eq_ignore_ascii_case(key))
        .flat_map(|test| test.list.of(tables.rules.lists))
        .map(|&word| tables.word_name(word).into())
        .collect()
}

impl Catalog {
    pub fn of(databases: &[Database]) -> Self {
        let mut catalog =
            Self { rules: Listed::new(), lines: Listed::new(), groups: HashMap::new() };
        databases.iter().for_each(|database| catalog.add(database));
        let inner =
            catalog.groups.iter().flat_map(|(&id, it)| it.inner.iter().map(move |&to| (id, to)));
        let mut links = Vec::from_iter(inner);
        links.sort_unstable();
        links.into_iter().for_each(|(id, to)| catalog.groups.entry(to).or_default().outer.push(id));
        for rule in &catalog.rules.all {
            rule.groups
                .iter()
                .for_each(|&id| catalog.groups.entry(id).or_default().rules.push(rule.id));
        }
        catalog
    }

    fn add(&mut self, database: &Database) {
        // Only a runtime spells places out.
        let mounted = |mut runtime: Runtime| runtime.mount(database.clone()).map(|_| runtime);
        let runtime = Runtime::new(Config::default()).and_then(mounted).ok();
        let (tables, view) = (database.tables(), &database.tables().lines);
        let group_id = |at: u32| view.groups[at as usize].id.get();
        for record in view.groups.iter().filter(|it| !it.flags.has(GroupFlags::IMPORTED)) {
            let mut group = Group::default();
            for line in record.lines.of(view.lines) {
                let (id, details) = (line.id.get(), &view.details[line.details as usize]);
                group.followups.extend(followups(tables, details.followups));
                if details.group != NONE {
                    group.inner.push(group_id(details.group));
                    continue;
                }
                group.lines.push(id);
                let known = self.lines.by_id.get(&id).map(|&at| &mut self.lines.all[at].groups);
                let mut groups = known.map(std::mem::take).unwrap_or_default();
                groups.push(record.id.get());
                let place = runtime.as_ref().and_then(|it| it.find_line(id)?.location());
                let [name, text] = [line.name, details.text].map(|it| tables.text.get(it).into());
                let location = place.map(|it| it.to_string());
                self.lines.add(id, Line { id, name, text, location, groups });
            }
            self.groups.insert(record.id.get(), group);
        }
        for record in tables.rules.rules {
            let (id, name) = (record.id.get(), tables.text.get(record.name));
            let place = runtime.as_ref().and_then(|it| it.find_rule(id)?.location());
            let rule = Rule {
                id,
                name: name.into(),
                location: place.map(|it| it.to_string()),
                concepts: words_needed(tables, record, "concept"),
                speakers: words_needed(tables, record, "who"),
                groups: record
                    .groups
                    .of(tables.rules.lists)
                    .iter()
                    .map(|&at| group_id(at))
                    .collect(),
                followups: followups(
                    tables,
                    tables.rules.options[record.options as usize].followups,
                ),
            };
            // A quest's encounters are rules too, but nobody wrote them as such.
            if !crate::logs::is_generated(name) {
                self.rules.add(id, rule);
            }
        }
    }

    /// `start`, and all that `next` leads to from them.
    fn reach(&self, start: &[u64], next: fn(&Group) -> &[u64]) -> Vec<&Group> {
        let (mut ids, mut seen, mut found) = (start.to_vec(), HashSet::new(), Vec::new());
        let mut at = 0;
        while let Some(&id) = ids.get(at) {
            if let Some(group) = self.groups.get(&id).filter(|_| seen.insert(id)) {
                ids.extend(next(group));
                found.push(group);
            }
            at += 1;
        }
        found
    }

    pub fn lines_of(&self, rule: &Rule) -> Vec<&Line> {
        let (groups, mut seen) = (self.reach(&rule.groups, |it| &it.inner), HashSet::new());
        let ids = groups.into_iter().flat_map(|it| &it.lines).filter(|&&id| seen.insert(id));
        ids.filter_map(|&id| self.lines.get(id)).collect()
    }

    pub fn rules_of(&self, line: &Line) -> Vec<&Rule> {
        let (groups, mut seen) = (self.reach(&line.groups, |it| &it.outer), HashSet::new());
        let ids = groups.into_iter().flat_map(|it| &it.rules).filter(|&&id| seen.insert(id));
        ids.filter_map(|&id| self.rules.get(id)).collect()
    }

    /// Its own and its lines', each once.
    pub fn followups_of<'a>(&'a self, rule: &'a Rule) -> Vec<&'a Followup> {
        let (groups, mut seen) = (self.reach(&rule.groups, |it| &it.inner), HashSet::new());
        let all = groups.into_iter().flat_map(|it| &it.followups).chain(&rule.followups);
        all.filter(|&it| seen.insert(it)).collect()
    }
}
