//! The variants of Valve's `.txt` language.

/// Which engine's reading of `.txt` scripts is meant. Nothing in a file says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Half-Life 2, Team Fortress 2, Left 4 Dead and their kin.
    Valve,
    /// Mapbase, the fork of the Source SDK that many mods use.
    Mapbase,
    /// Source 2, as in Half-Life: Alyx.
    Source2,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Self] = &[Self::Valve, Self::Mapbase, Self::Source2];

    /// The name that `--dialect` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Valve => "valve",
            Self::Mapbase => "mapbase",
            Self::Source2 => "source2",
        }
    }

    /// The dialect of that name, in any letter case.
    pub fn for_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|dialect| dialect.name().eq_ignore_ascii_case(name))
    }
}
