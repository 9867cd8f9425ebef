//! The most that sources may hold. Past any of these, reading stops with an error whose code is
//! `limit`. Each is far above what shipped games need, and together they bound time and memory.

use sayso_kernel::format;

/// Bytes in one file.
pub const MAX_FILE_BYTES: usize = 64 << 20;
/// Bytes in all files together.
pub const MAX_TOTAL_BYTES: usize = 128 << 20;
/// Cells with something in them, in one spreadsheet. A workbook may also unpack to no more than
/// [`MAX_FILE_BYTES`].
pub const MAX_CELLS: usize = 2_000_000;
/// Files, counting each `include` whether or not it finds one.
pub const MAX_FILES: usize = 10_000;
/// How deep includes may nest.
pub const MAX_INCLUDE_DEPTH: usize = 32;
/// How deep templates may use templates.
pub const MAX_TEMPLATE_DEPTH: usize = 16;
/// Rules.
pub const MAX_RULES: usize = 250_000;
/// Criteria, named or not.
pub const MAX_CRITERIA: usize = 1_000_000;
/// Groups, those written inside rules included.
pub const MAX_GROUPS: usize = 500_000;
/// Lines.
pub const MAX_LINES: usize = 500_000;
/// Entries of a string table: the lines, and room for names and quests.
pub(crate) const MAX_TRANSLATIONS: usize = 600_000;
/// Tags of an XLIFF file, all of which are held at once.
pub(crate) const MAX_XML_TAGS: usize = 3_000_000;
/// Parts in a cast. Each line is tried against each.
pub(crate) const MAX_CAST: usize = 5000;
/// Everything together: lines, uses of names, listed words, payload fields, followups, write-backs
/// and so on. Each counts for one part or a few, by the memory that it takes.
pub const MAX_PARTS: usize = 5_000_000;
/// Bytes in a name, key or word.
pub const MAX_NAME_BYTES: usize = 256;
/// Bytes in a line's text or a payload value.
pub const MAX_TEXT_BYTES: usize = format::MAX_TEXT_BYTES;
/// Payload fields in one line.
pub const MAX_PAYLOAD_FIELDS: usize = format::MAX_PAYLOAD_FIELDS;
/// Payload fields in one line that take their value from the query.
pub const MAX_PAYLOAD_FACTS: usize = format::MAX_PAYLOAD_FACTS;
/// How deep composite criteria, or brackets, may nest.
pub const MAX_COMPOSITE_DEPTH: usize = format::MAX_COMPOSITE_DEPTH as usize;
/// How many tests one composite criterion may expand to.
pub const MAX_COMPOSITE_TESTS: usize = format::MAX_COMPOSITE_TESTS as usize;
/// Tests, write-backs, followups and lines in a database, counting each use of a shared one.
pub const MAX_STEPS: usize = format::MAX_STEPS as usize;
/// How many groups a chain of groups that refer to groups may hold.
pub const MAX_GROUP_DEPTH: usize = format::MAX_GROUP_DEPTH;
/// Errors, and likewise warnings, that are reported. More warnings are only counted.
pub const MAX_DIAGNOSTICS: usize = 10_000;
