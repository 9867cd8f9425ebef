//! Which vector instructions matching runs on.

/// A set of vector instructions. Every level gives the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simd {
    /// None: one test at a time.
    Scalar,
    /// SSE, on x86-64.
    Sse,
    /// AVX2, on x86-64.
    Avx2,
    /// AVX-512, on Ice Lake, Zen 4 and later.
    Avx512,
    /// NEON, on AArch64.
    Neon,
}

impl Simd {
    /// Every level, slowest first.
    pub const ALL: &[Self] = &[Self::Scalar, Self::Sse, Self::Avx2, Self::Avx512, Self::Neon];

    /// The level's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Sse => "sse",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
        }
    }

    /// Whether this CPU is known to have the level.
    pub fn is_available(self) -> bool {
        Lanes::new(self).is_some()
    }

    /// The fastest level that is available.
    pub fn best() -> Self {
        Self::ALL.iter().copied().rfind(|level| level.is_available()).unwrap_or(Self::Scalar)
    }
}

/// Proof that the CPU has a level.
#[derive(Clone, Copy, Debug)]
pub struct Lanes(Simd);

impl Lanes {
    pub fn new(level: Simd) -> Option<Self> {
        (level == Simd::Scalar).then_some(Self(level))
    }

    pub fn level(self) -> Simd {
        self.0
    }
}
