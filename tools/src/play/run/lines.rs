//! Looking lines up, and taking back what has been said.

use crate::event::{Event, Seconds};
use crate::facts::{excerpt, plain};
use crate::play::Session;
use crate::{Failure, Result, did_you_mean};
use sayso::{Line, SaveOptions, Snapshot};
use sayso_kernel::format::{Group, NONE, Tables};
use std::collections::HashSet;

/// How many lines `find` shows.
const MOST_FOUND: usize = 50;

/// What a name stands for, by identity.
struct Named {
    rules: Vec<u64>,
    /// With those that stand for a group inside another.
    lines: HashSet<u64>,
}

/// In lower case, with the quotes that a word processor curls made straight.
fn comparable(text: &str) -> String {
    plain(text).to_lowercase().replace(['‘', '’'], "'").replace(['“', '”'], "\"")
}

impl Session {
    /// The rules of this name and all their lines, or else the lines with this id.
    fn named(&self, name: &str) -> Result<Named> {
        let (runtime, wanted) = (&self.runtime, plain(name));
        let is_it = |known: &str| plain(known).eq_ignore_ascii_case(&wanted);
        let rules = Vec::from_iter(runtime.rules().filter(|it| is_it(it.name())).map(|it| it.id()));
        let lines = match rules.is_empty() {
            true => runtime.lines().filter(|it| is_it(it.name())).map(Line::id).collect(),
            false => self.lines_of(&rules),
        };
        if rules.is_empty() && lines.is_empty() {
            let known = runtime.rules().map(|it| it.name()).chain(runtime.lines().map(Line::name));
            let (hint, name) = (did_you_mean(name, known), excerpt(name));
            return Err(Failure::new(format_args!("no rule or line is called \"{name}\"{hint}")));
        }
        Ok(Named { rules, lines })
    }

    /// Groups are followed by identity, since a mod's rule may use one of its base's.
    fn lines_of(&self, rules: &[u64]) -> HashSet<u64> {
        let all = Vec::from_iter(self.runtime.mounts().map(|(_, database)| database.tables()));
        let id_of = |tables: &Tables<'_>, at: u32| tables.lines.groups[at as usize].id.get();
        let (mut open, mut seen, mut lines) = (Vec::new(), HashSet::new(), HashSet::new());
        for tables in &all {
            let own = tables.rules.rules.iter().filter(|rule| rules.contains(&rule.id.get()));
            let groups = own.flat_map(|rule| rule.groups.of(tables.rules.lists));
            open.extend(groups.map(|&at| id_of(tables, at)));
        }
        while let Some(id) = open.pop() {
            for tables in all.iter().filter(|_| !seen.contains(&id)) {
                let group = tables.find_group(id).map(|at| &tables.lines.groups[at as usize]);
                for line in group.iter().flat_map(|it: &&Group| it.lines.of(tables.lines.lines)) {
                    lines.insert(line.id.get());
                    let inner = tables.lines.details[line.details as usize].group;
                    open.extend((inner != NONE).then(|| id_of(tables, inner)));
                }
            }
            seen.insert(id);
        }
        lines
    }

    fn shown_text(&self, line: Line<'_>) -> String {
        self.languages.line_text(line).display(&self.runtime, None, None).to_string()
    }

    fn listing(&self, line: Line<'_>, is_brief: bool) -> Event {
        let text = self.shown_text(line);
        let duration = self.languages.voice(line).and_then(|it| it.duration);
        let duration = duration.or_else(|| self.paced(line, &text)).or(line.duration());
        let is_placeholder = |name: &str| line.text().contains(&format!("{{{name}}}"));
        Event::Listed {
            line: line.name().into(),
            text,
            location: line.location().map(|it| it.to_string()),
            payload: self.payload(line.payload().filter(|(name, _)| !is_placeholder(name))),
            duration: Seconds(duration.unwrap_or(self.runtime.config().default_duration)),
            is_brief,
        }
    }

    pub(super) fn audition(&mut self, name: &str) -> Result {
        let named = self.named(name)?;
        let lines = self.runtime.lines().filter(|line| named.lines.contains(&line.id()));
        let listed = Vec::from_iter(lines.map(|line| self.listing(line, false)));
        if listed.is_empty() {
            return Err(Failure::new(format_args!("the rule \"{name}\" has no lines")));
        }
        self.events.extend(listed);
        Ok(())
    }

    pub(super) fn find_lines(&mut self, words: &str) {
        let wanted = comparable(words);
        let has_all = |&line: &Line<'_>| {
            let all = comparable(&[line.name(), line.text(), &self.shown_text(line)].join(" "));
            wanted.split_whitespace().all(|word| all.contains(word))
        };
        let found = Vec::from_iter(self.runtime.lines().filter(has_all));
        let listed =
            Vec::from_iter(found.iter().take(MOST_FOUND).map(|&it| self.listing(it, true)));
        let remark = match found.len() {
            0 => Some("no line has those words".to_owned()),
            1..=MOST_FOUND => None,
            all => Some(format!("and {} more; add a word to find fewer", all - MOST_FOUND)),
        };
        self.events.extend(listed);
        remark.into_iter().for_each(|it| self.notice(it));
    }

    pub(super) fn unspend(&mut self, name: &str) -> Result {
        let Named { rules, lines } = self.named(name)?;
        let mut snapshot =
            self.runtime.snapshot_with(SaveOptions::default(), &[&self.story, &self.stage])?;
        if !snapshot.forget_spent(&rules, &|line| lines.contains(&line)) {
            self.notice(format!("{name} is not spent"));
            return Ok(());
        }
        self.restore(&snapshot, format!("{name} is as good as new"))
    }

    /// With no section of the story's, the quests start afresh too.
    pub(super) fn reset(&mut self) -> Result {
        let mut snapshot = self.runtime.snapshot(SaveOptions::default())?;
        snapshot.forget_talk();
        self.restore(&snapshot, "all that was said is forgotten".into())?;
        self.enemies.clear();
        self.transcript.start_afresh();
        Ok(())
    }

    /// A log holds a load whole, so it replays.
    fn restore(&mut self, snapshot: &Snapshot, notice: String) -> Result {
        self.runtime.load_with(&snapshot.encode()?, &mut [&mut self.story, &mut self.stage])?;
        self.notice(notice);
        Ok(())
    }

    fn notice(&mut self, message: String) {
        self.events.push(Event::Notice { message, time: self.now() });
    }
}
