//! A database's sections: the tables in each, as the compiler owns them and as a game borrows them.

use super::records::*;
use crate::container::{Container, OpenError};
use alloc::{string::String, vec::Vec};
use rkyv::api::high::HighSerializer;
use rkyv::ser::allocator::{Arena, ArenaHandle};
use rkyv::{rancor::Failure, util::AlignedVec};

/// Declares a section: `$owned` for writing, `$view` for reading, and the archive between them.
/// Records are archived as runs of `u32`, so reading a table is one cast.
macro_rules! section {
    ($(#[$doc:meta])* $tag:literal, $version:literal, $part:literal, $owned:ident, $view:ident,
     { $($(#[$table_doc:meta])* $table:ident: $record:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $owned { $($(#[$table_doc])* pub $table: alloc::vec::Vec<$record>,)* }

        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $view<'a> { $($(#[$table_doc])* pub $table: &'a [$record],)* }

        const _: () = {
            use $crate::container::{Container, OpenError};

            #[derive(rkyv::Archive, rkyv::Serialize)]
            struct Tables { $($table: alloc::vec::Vec<u32>,)* }

            impl $owned {
                pub const TAG: [u8; 4] = *$tag;
                pub const VERSION: u32 = $version;

                pub fn view(&self) -> $view<'_> {
                    $view { $($table: &self.$table,)* }
                }

                /// `None` if the tables are too large for an archive.
                pub fn to_bytes(&self) -> Option<rkyv::util::AlignedVec> {
                    let tables = Tables { $($table: bytemuck::cast_slice(&self.$table).to_vec(),)* };
                    $crate::format::archive(&tables)
                }
            }

            impl<'a> $view<'a> {
                /// Finds the tables without reading them. An absent section has empty ones.
                pub(crate) fn read(file: &Container<'a>) -> Result<Self, OpenError> {
                    let Some(section) = file.section($owned::TAG) else { return Ok(Self::default()) };
                    let damaged = OpenError::Damaged { part: $part };
                    let bytes = section.up_to($owned::VERSION)?;
                    let tables = rkyv::access::<ArchivedTables, rkyv::rancor::Failure>(bytes)
                        .map_err(|_| damaged)?;
                    Ok(Self {
                        $($table: bytemuck::try_cast_slice(tables.$table.as_slice()).map_err(|_| damaged)?,)*
                    })
                }
            }
        };
    };
}
pub(crate) use section;

section! {
    /// The keys and words that the database uses.
    b"NAME", 1, "name section", NameTables, NameView, {
        keys: KeyRecord,
        words: WordRecord,
        /// One text: the database's own name.
        title: Text,
        /// The words that a rule requires `concept` to be, in rising order, then `NONE` if some
        /// rule can answer other concepts too.
        answered_concepts: u32,
        /// The words that are members of enumerations.
        enumerated: u32,
        /// The fingerprints of what a database built against this one may copy, in rising order.
        exports: Wide,
        /// What this one copied from its base.
        imports: Definition,
    }
}

section! {
    /// Rules and their criteria. Version 2 has the same tables, and more that their records can say.
    b"RULE", 2, "rule section", RuleTables, RuleView, {
        rules: Rule,
        /// Positions in `rules`, in order of id.
        by_id: u32,
        options: RuleOptions,
        criteria: Criterion,
        /// The criteria that a database built against this one may name.
        named_criteria: u32,
        /// Lists of positions in other tables.
        lists: u32,
        concepts: Concept,
        overrides: Override,
        writes: Write,
        followups: Followup,
        actions: Action,
        targets: Target,
    }
}

section! {
    /// Groups and their lines. Followups are in the rule section.
    b"LINE", 1, "line section", LineTables, LineView, {
        groups: Group,
        /// Positions of the groups that are not imported, in order of id.
        groups_by_id: u32,
        lines: Line,
        /// Positions in `lines`, in order of id.
        lines_by_id: u32,
        details: LineDetails,
        options: LineOptions,
        fields: Field,
    }
}

section! {
    /// Where each thing was written. A stripped database has no such section.
    b"SRCE", 1, "source section", SourceTables, SourceView, {
        /// Paths, relative to the folder of the entry file.
        files: Text,
        /// One for each rule, and so on.
        rules: Place,
        criteria: Place,
        lines: Place,
    }
}

/// Every string in the database.
#[derive(Clone, Debug, rkyv::Archive, rkyv::Serialize)]
pub struct TextTables {
    /// The strings, each followed by a NUL so that C can use it in place.
    text: String,
    /// Where each starts, then where the last one ends.
    starts: Vec<u32>,
}

impl Default for TextTables {
    fn default() -> Self {
        Self { text: "\0".into(), starts: alloc::vec![0, 1] }
    }
}

impl TextTables {
    pub const TAG: [u8; 4] = *b"TEXT";
    pub const VERSION: u32 = 1;

    pub fn push(&mut self, text: &str) -> Text {
        self.text.push_str(text);
        self.text.push('\0');
        self.starts.push(self.text.len() as u32);
        (self.starts.len() - 2) as u32
    }

    pub fn view(&self) -> TextView<'_> {
        TextView { text: &self.text, starts: &self.starts }
    }

    /// `None` if there is too much text for an archive.
    pub fn to_bytes(&self) -> Option<AlignedVec> {
        archive(self)
    }
}

/// `rkyv::to_bytes` would keep its arena for the life of the thread, which an engine sees as a leak.
pub(crate) fn archive(
    value: &impl for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Failure>>,
) -> Option<AlignedVec> {
    rkyv::api::high::to_bytes_in_with_alloc(value, AlignedVec::new(), Arena::new().acquire()).ok()
}

#[derive(Clone, Copy)]
pub struct TextView<'a> {
    text: &'a str,
    starts: &'a [u32],
}

impl<'a> TextView<'a> {
    /// # Safety
    /// If `trusted`, the section must be as the compiler wrote it.
    #[allow(unsafe_code)]
    pub(crate) unsafe fn read(file: &Container<'a>, trusted: bool) -> Result<Self, OpenError> {
        let damaged = OpenError::Damaged { part: "text section" };
        let bytes =
            file.section(TextTables::TAG).ok_or(damaged)?.in_version(TextTables::VERSION)?;
        let tables = if trusted {
            // SAFETY: the caller vouches for the archive, which spares a scan of all its UTF-8.
            unsafe { rkyv::access_unchecked::<ArchivedTextTables>(bytes) }
        } else {
            rkyv::access::<ArchivedTextTables, Failure>(bytes).map_err(|_| damaged)?
        };
        let starts = bytemuck::cast_slice(tables.starts.as_slice());
        let view = Self { text: tables.text.as_str(), starts };
        (trusted || view.is_sound())
            .then_some(view)
            .ok_or(OpenError::Damaged { part: "text table" })
    }

    pub fn count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// The string, which a NUL follows in memory.
    #[inline]
    #[allow(unsafe_code)]
    pub fn get(&self, text: Text) -> &'a str {
        let range =
            self.starts[text as usize] as usize..self.starts[text as usize + 1] as usize - 1;
        debug_assert!(self.text.get(range.clone()).is_some());
        // SAFETY: a view is only made of sound tables, whose strings lie between NULs. Checking
        // would fetch two cache lines of text that the game may never read.
        unsafe { self.text.get_unchecked(range) }
    }

    /// The bytes in all the strings.
    pub(crate) fn size(&self) -> usize {
        self.text.len()
    }

    /// The bytes in the longest string.
    pub(crate) fn longest(&self) -> usize {
        self.starts.windows(2).map(|pair| pair[1] - pair[0] - 1).max().unwrap_or(0) as usize
    }

    /// Whether `get` is safe for every text below `count`.
    fn is_sound(&self) -> bool {
        let ends_in_nul = |end: u32| self.text.as_bytes().get(end as usize - 1) == Some(&0);
        self.starts.starts_with(&[0, 1])
            && self.starts.windows(2).all(|pair| pair[0] < pair[1] && ends_in_nul(pair[1]))
    }
}

/// All the tables of one database.
#[derive(Clone, Copy)]
pub struct Tables<'a> {
    pub text: TextView<'a>,
    pub names: NameView<'a>,
    pub rules: RuleView<'a>,
    pub lines: LineView<'a>,
    pub source: SourceView<'a>,
    pub dialect: super::dialect::DialectView<'a>,
    pub extensions: super::ExtensionView<'a>,
}

fn find_by_id(order: &[u32], id: u64, id_of: impl Fn(usize) -> Wide) -> Option<u32> {
    let at = order.partition_point(|&position| id_of(position as usize).get() < id);
    order.get(at).copied().filter(|&position| id_of(position as usize).get() == id)
}

impl<'a> Tables<'a> {
    pub fn find_rule(&self, id: u64) -> Option<u32> {
        find_by_id(self.rules.by_id, id, |at| self.rules.rules[at].id)
    }

    pub fn find_group(&self, id: u64) -> Option<u32> {
        find_by_id(self.lines.groups_by_id, id, |at| self.lines.groups[at].id)
    }

    pub fn find_line(&self, id: u64) -> Option<u32> {
        find_by_id(self.lines.lines_by_id, id, |at| self.lines.lines[at].id)
    }

    /// The identity of the rule's name, by which it is replaced or switched off.
    #[inline]
    pub fn name_id(&self, rule: &Rule) -> u64 {
        match rule.flags.has(RuleFlags::SHARES_NAME) {
            true => crate::identity::of_name(self.text.get(rule.name)),
            false => rule.id.get(),
        }
    }

    pub fn key_name(&self, key: u32) -> &'a str {
        self.text.get(self.names.keys[key as usize].name)
    }

    pub fn word_name(&self, word: u32) -> &'a str {
        self.text.get(self.names.words[word as usize].name)
    }
}
