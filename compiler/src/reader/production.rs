//! Lines that have no id yet, and lines that are cut.

use super::{Name, Parsed, Reader};
use crate::model::{Place, Rule};

impl Reader {
    /// What stands in for the id that belongs at `at`, if this is a draft.
    pub fn draft_id(&mut self, at: Place) -> Parsed<Name> {
        self.draft_id_of("line", at)
    }

    /// The same, for a line or whatever else has an id.
    pub fn draft_id_of(&mut self, what: &str, at: Place) -> Parsed<Name> {
        if !self.is_draft {
            let help = "run \"sayso ids\" to give it one; or type a name that never changes, such as nick_ouch_01";
            return self
                .error(at, "missing-id", format!("this {what} has no id"))
                .help(help)
                .fail();
        }
        let file = self.model.files.get(at.file as usize);
        let path = file.map_or("", |file| &file.stored_path);
        let sheet = file.and_then(|file| file.sheet.as_ref()).map(|sheet| format!(":{sheet}"));
        let mut text = format!("{path}{}:{}:{}", sheet.unwrap_or_default(), at.line, at.column);
        if at.stamp > 0 {
            text += &format!(":{}", at.stamp);
        }
        Ok(Name { text, at })
    }

    /// What is left with no line goes too, or it would win and say nothing.
    pub(super) fn leave_out_cut_lines(&mut self) {
        let groups = &mut self.model.groups;
        let mut is_cut = vec![false; groups.len()];
        // Groups nest only so deep, which bounds the rounds.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (id, group) in groups.iter_mut().enumerate().filter(|(_, it)| !it.lines.is_empty())
            {
                group.lines.retain(|line| {
                    !line.production().is_cut() && line.group.is_none_or(|inner| !is_cut[inner])
                });
                is_cut[id] = group.lines.is_empty();
                has_changed |= is_cut[id];
            }
        }
        self.model.rules.retain_mut(|Rule { groups, .. }| {
            let had_none = groups.is_empty();
            groups.retain(|&group| !is_cut[group]);
            had_none || !groups.is_empty()
        });
    }
}
