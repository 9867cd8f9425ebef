//! What the reader keeps of templates that are stamped out.

use super::{Name, Reader};
use crate::model::{Place, Stamp};

impl Reader {
    /// Notes one more stamp of the template, or sheet's row, that is used at `at`. Gives that
    /// place in the new stamp.
    pub fn begin_stamp(
        &mut self,
        at: Place,
        template: Option<&Name>,
        member: Option<&Name>,
    ) -> Place {
        let [template, member] = [template, member].map(|name| name.map(|it| it.text.clone()));
        let bytes: usize = template.iter().chain(&member).map(String::len).sum();
        self.count_parts(4 + bytes / 32, at);
        self.model.stamps.push(Stamp { template, member, at });
        Place { stamp: self.model.stamps.len() as u32, ..at }
    }

    /// How many `replace rule` and `disable rule` statements have been read.
    pub fn overrides_read(&self) -> usize {
        self.overrides.len()
    }

    /// Puts them in the order of their `ranks`, and those of one rank in the order read.
    pub fn sort_overrides(&mut self, ranks: Vec<impl Ord + Copy>) {
        let mut ranked = Vec::from_iter(ranks.into_iter().zip(self.overrides.drain(..)));
        ranked.sort_by_key(|&(rank, _)| rank);
        self.overrides.extend(ranked.into_iter().map(|(_, entry)| entry));
    }
}

/// The help for a name that is defined twice, if that is because a template is stamped twice.
pub(super) fn help_if_stamped_twice(at: Place, first: Place) -> Option<&'static str> {
    (at != first && at.written() == first.written()).then_some(
        "each stamp needs a name of its own: put a parameter in it, as in $who_hello, and use the template once for each character",
    )
}
