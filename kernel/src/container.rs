//! The envelope around databases and saves: a header, a directory, and tagged sections.
//!
//! ```text
//! 0   magic, 8 bytes        16  length of the whole file, u64
//! 8   format version, u32   24  XXH3-64 of everything from byte 32, xor the section count, u64
//! 12  section count, u32    32  per section: tag, version, offset, length (4 bytes each)
//! ```

use alloc::vec::Vec;
use core::fmt;
use xxhash_rust::xxh3::xxh3_64;

pub const HEADER: usize = 32;
const ENTRY: usize = 16;
/// Sections start on cache lines, when the file does.
const SECTION_ALIGNMENT: usize = 64;

/// Why a database, save or log was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OpenError {
    /// It does not start as this kind of file does.
    WrongKind {
        /// The kind of file that was wanted.
        expected: &'static str,
    },
    /// It ends early.
    Truncated {
        /// How many bytes it should have.
        expected: u64,
        /// How many it has.
        found: u64,
    },
    /// Its checksum is wrong, or its contents contradict each other.
    Damaged {
        /// The part at fault.
        part: &'static str,
    },
    /// Its address is not a multiple of [`Database::ALIGNMENT`](crate::Database::ALIGNMENT).
    Misaligned,
    /// A later release wrote it.
    Newer {
        /// The format version that it has.
        found: u32,
        /// The latest that this release reads.
        supported: u32,
    },
    /// The allocator refused the room to check it in. The file may be sound.
    OutOfMemory,
    /// It was built from Mapbase's or Source 2's scripts, and this build lacks the feature `dialects`.
    NeedsDialects,
}

impl fmt::Display for OpenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongKind { expected } => write!(f, "not a sayso {expected}"),
            Self::Truncated { expected, found } => {
                write!(f, "the file is truncated: it needs {expected} bytes and has {found}")
            }
            Self::Damaged { part } => write!(f, "the file is damaged: bad {part}"),
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::NeedsDialects => f.write_str(
                "the database is in a dialect: build sayso with the feature dialects (SAYSO_DIALECTS)",
            ),
            Self::Misaligned => {
                f.write_str("the bytes are misaligned: their address must be a multiple of 16")
            }
            Self::Newer { found, supported } => write!(
                f,
                "the file is from a newer sayso: it has format {found}, and this one reads up to {supported}"
            ),
        }
    }
}

impl core::error::Error for OpenError {}

/// A kind of file.
pub struct Kind {
    pub name: &'static str,
    pub magic: [u8; 8],
    pub version: u32,
}

/// One part of a database or a save.
#[derive(Clone, Copy, Debug)]
pub struct Section<'a> {
    /// Which part it is.
    pub tag: [u8; 4],
    /// The version of its contents, from 1.
    pub version: u32,
    /// Its contents.
    pub bytes: &'a [u8],
}

impl<'a> Section<'a> {
    /// The bytes, if they are in the form of `version`. Raising a section's version so refuses its
    /// older forms, which the frozen fixtures notice, until each has a reader or a migration.
    pub fn in_version(self, version: u32) -> Result<&'a [u8], OpenError> {
        check_version(self.version, version)?;
        let is_known = self.version == version;
        is_known.then_some(self.bytes).ok_or(OpenError::Damaged { part: "section version" })
    }

    /// The bytes, unless they are in a later form than `supported`.
    pub fn up_to(self, supported: u32) -> Result<&'a [u8], OpenError> {
        check_version(self.version, supported).map(|()| self.bytes)
    }
}

pub fn check_version(found: u32, supported: u32) -> Result<(), OpenError> {
    match found {
        0 => Err(OpenError::Damaged { part: "format version" }),
        _ if found > supported => Err(OpenError::Newer { found, supported }),
        _ => Ok(()),
    }
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    core::array::from_fn(|i| bytes[at + i])
}

/// A file whose header and directory are sound.
#[derive(Clone, Copy)]
pub struct Container<'a> {
    bytes: &'a [u8],
    directory: &'a [u8],
}

impl<'a> Container<'a> {
    /// Bytes after the stated length are ignored, since pack files pad what they hold.
    pub fn open(kind: &Kind, bytes: &'a [u8]) -> Result<Self, OpenError> {
        if !bytes.iter().zip(kind.magic).all(|(&found, expected)| found == expected) {
            return Err(OpenError::WrongKind { expected: kind.name });
        }
        let truncated = |expected| OpenError::Truncated { expected, found: bytes.len() as u64 };
        if bytes.len() < HEADER {
            return Err(truncated(HEADER as u64));
        }
        check_version(u32::from_le_bytes(field(bytes, 8)), kind.version)?;
        let count = u32::from_le_bytes(field(bytes, 12)) as usize;
        let length = u64::from_le_bytes(field(bytes, 16));
        let bytes =
            usize::try_from(length).ok().and_then(|n| bytes.get(..n)).ok_or(truncated(length))?;

        let damaged = OpenError::Damaged { part: "section directory" };
        let directory = bytes.get(HEADER..).and_then(|rest| rest.get(..count.checked_mul(ENTRY)?));
        let container = Self { bytes, directory: directory.ok_or(damaged)? };
        if container.sections().count() != count {
            return Err(damaged);
        }
        Ok(container)
    }

    pub fn version(&self) -> u32 {
        u32::from_le_bytes(field(self.bytes, 8))
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn checksum(&self) -> u64 {
        u64::from_le_bytes(field(self.bytes, 24))
    }

    pub fn verify_checksum(&self) -> Result<(), OpenError> {
        let sound = checksum_of(self.bytes) == self.checksum();
        sound.then_some(()).ok_or(OpenError::Damaged { part: "checksum" })
    }

    pub fn sections(&self) -> impl Iterator<Item = Section<'a>> + use<'a> {
        let bytes = self.bytes;
        self.directory.chunks_exact(ENTRY).filter_map(move |entry| {
            let number = |at| u32::from_le_bytes(field(entry, at));
            let bytes = bytes.get(number(8) as usize..)?.get(..number(12) as usize)?;
            Some(Section { tag: field(entry, 0), version: number(4), bytes })
        })
    }

    pub fn section(&self, tag: [u8; 4]) -> Option<Section<'a>> {
        self.sections().find(|section| section.tag == tag)
    }
}

/// The section count is folded in, so that damage to it cannot hide a section.
fn checksum_of(file: &[u8]) -> u64 {
    xxh3_64(&file[HEADER..]) ^ u64::from(u32::from_le_bytes(field(file, 12)))
}

/// Lays `sections` out as a file. Gives `None` if it would pass 4 GB or memory runs out.
pub fn write(kind: &Kind, sections: &[Section<'_>]) -> Option<Vec<u8>> {
    let after = |end: usize, section: &Section<'_>| {
        end.next_multiple_of(SECTION_ALIGNMENT) + section.bytes.len()
    };
    let directory_end = HEADER + ENTRY * sections.len();
    let length = u32::try_from(sections.iter().fold(directory_end, after)).ok()?;

    let mut file = Vec::new();
    // A byte to spare lets the C API end it with a NUL, and not copy it.
    file.try_reserve_exact((length as usize).checked_add(1)?).ok()?;
    file.extend(kind.magic);
    file.extend(kind.version.to_le_bytes());
    file.extend((sections.len() as u32).to_le_bytes());
    file.extend(u64::from(length).to_le_bytes());
    file.extend([0; 8]);
    let mut end = directory_end;
    for section in sections {
        end = after(end, section);
        file.extend(section.tag);
        for number in
            [section.version, (end - section.bytes.len()) as u32, section.bytes.len() as u32]
        {
            file.extend(number.to_le_bytes());
        }
    }
    for section in sections {
        file.resize(file.len().next_multiple_of(SECTION_ALIGNMENT), 0);
        file.extend_from_slice(section.bytes);
    }
    reseal(&mut file);
    Some(file)
}

/// Recomputes the checksum. Tests use it to get damage past the checksum to the validation.
pub fn reseal(file: &mut [u8]) {
    if file.len() >= HEADER {
        let checksum = checksum_of(file);
        file[24..HEADER].copy_from_slice(&checksum.to_le_bytes());
    }
}
