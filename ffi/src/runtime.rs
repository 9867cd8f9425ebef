//! Creating a runtime, and mounting databases in it.

use crate::guard::{Outcome, Usage, call, read, write};
use crate::hooks::{check_allocator, has_profiler};
use crate::host::Callbacks;
use crate::libraries::Libraries;
use crate::pointers::{GrowableOut, List, Out, growable_or_default, required, try_box};
use crate::status::Fault;
use crate::types::optional_word;
use crate::{
    sayso_database, sayso_database_info, sayso_mount, sayso_status, sayso_time, sayso_word,
};
use alloc::boxed::Box;
use core::{cell::UnsafeCell, mem::ManuallyDrop};
use sayso::{Config, Error, LineEnds, Mount, Runtime, Simd, WhenFull};
use sayso_kernel::matcher::Lanes;

/// Mounted databases, speakers, and all that they remember and are about to say.
pub struct sayso_runtime {
    pub(crate) usage: Usage,
    pub(crate) inner: UnsafeCell<ManuallyDrop<Runtime>>,
    pub(crate) libraries: UnsafeCell<Libraries>,
}

/// A `SAYSO_LINES_` constant: how the runtime learns that a line is over.
pub type sayso_line_ends = u32;
/// After the line's own duration, or `default_duration`. For games without audio.
pub const SAYSO_LINES_TIMED: sayso_line_ends = 0;
/// When the game calls `sayso_line_end`.
pub const SAYSO_LINES_REPORTED: sayso_line_ends = 1;

/// A `SAYSO_WHEN_FULL_` constant: what happens when the rule that wins needs more room than is left.
pub type sayso_when_full = u32;
/// The request gives `SAYSO_ERROR_FULL`.
pub const SAYSO_WHEN_FULL_FAIL: sayso_when_full = 0;
/// The rule steps aside with a notice, and the next best answers. Full cues and listeners still
/// fail, since polling cures them.
pub const SAYSO_WHEN_FULL_STEP_ASIDE: sayso_when_full = 1;

/// A `SAYSO_SIMD_` constant. Every level gives the same answers.
pub type sayso_simd = u32;
/// One test at a time.
pub const SAYSO_SIMD_SCALAR: sayso_simd = 0;
/// SSE2.
pub const SAYSO_SIMD_SSE: sayso_simd = 1;
/// All of x86-64-v3.
pub const SAYSO_SIMD_AVX2: sayso_simd = 2;
/// The AVX-512 of Ice Lake, Zen 4 and later.
pub const SAYSO_SIMD_AVX512: sayso_simd = 3;
/// NEON, on AArch64.
pub const SAYSO_SIMD_NEON: sayso_simd = 4;

/// By their constants.
const LEVELS: [Simd; 5] = [Simd::Scalar, Simd::Sse, Simd::Avx2, Simd::Avx512, Simd::Neon];

/// Settings for a runtime. Start from `sayso_config_default`. All this room is reserved up front:
/// a call that needs more gives `SAYSO_ERROR_FULL`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sayso_config {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// Where all chance comes from.
    pub seed: u64,
    /// How long a timed line lasts if it does not say.
    pub default_duration: sayso_time,
    /// How lines end.
    pub line_ends: sayso_line_ends,
    /// How far a line carries, between speakers who have positions.
    pub earshot: f32,
    /// Speakers at once, parked ones included.
    pub speakers: u32,
    /// Facts of each speaker.
    pub speaker_facts: u32,
    /// Things that each speaker remembers.
    pub speaker_memory: u32,
    /// Facts of the world.
    pub world_facts: u32,
    /// Things that the world remembers.
    pub world_memory: u32,
    /// Facts of each mounted database.
    pub region_facts: u32,
    /// Keys, and also words, and also the names by which speakers are known, beyond those that
    /// databases bring.
    pub names: u32,
    /// Spent rules, cooldowns, lines said once, and names that listeners have learnt.
    pub marks: u32,
    /// Lines used in their groups' current rounds.
    pub used_lines: u32,
    /// Followups, waiting requests, stimuli and beats under way.
    pub pending: u32,
    /// Facts that each of those carries.
    pub pending_facts: u32,
    /// Cues not yet polled. Stopping a line never lacks room.
    pub cues: u32,
    /// Listeners of the cues not yet polled. At 0, the default, cues list no listeners.
    pub listeners: u32,
    /// Conversations at once.
    pub conversations: u32,
    /// Members of each conversation.
    pub members: u32,
    /// Unused. It keeps the struct free of padding, so that it can grow.
    pub reserved: u32,
    /// What a rule does that lacks room.
    pub when_full: sayso_when_full,
    /// Unused, likewise.
    pub reserved_2: u32,
}

/// The conversions in both directions, from one list of the fields that both sides share.
macro_rules! share_fields {
    ($($field:ident)*) => {
        impl From<&Config> for sayso_config {
            fn from(config: &Config) -> Self {
                let line_ends = (config.line_ends == LineEnds::Reported).into();
                let when_full = (config.when_full == WhenFull::StepAside).into();
                let (size, reserved, reserved_2) = (size_of::<Self>(), 0, 0);
                Self { size, line_ends, when_full, reserved, reserved_2, $($field: config.$field),* }
            }
        }

        impl sayso_config {
            pub(crate) fn to_config(self) -> Outcome<Config> {
                let mut config = Config::default();
                $(config.$field = self.$field;)*
                config.line_ends = match self.line_ends {
                    SAYSO_LINES_TIMED => LineEnds::Timed,
                    SAYSO_LINES_REPORTED => LineEnds::Reported,
                    _ => return Err(Fault::invalid("line_ends is not a SAYSO_LINES_ constant")),
                };
                config.when_full = match self.when_full {
                    SAYSO_WHEN_FULL_FAIL => WhenFull::Fail,
                    SAYSO_WHEN_FULL_STEP_ASIDE => WhenFull::StepAside,
                    _ => return Err(Fault::invalid("when_full is not a SAYSO_WHEN_FULL_ constant")),
                };
                Ok(config)
            }
        }
    };
}

share_fields!(
    seed default_duration earshot speakers speaker_facts speaker_memory world_facts world_memory
    region_facts names marks used_lines pending pending_facts cues listeners conversations members
);

impl Default for sayso_config {
    fn default() -> Self {
        Self::from(&Config::default())
    }
}

/// Fills in the default settings: 64 speakers, timed lines, and unlimited earshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_config_default(config: *mut sayso_config) -> sayso_status {
    call(|| GrowableOut::new(config)?.set(sayso_config::default()))
}

/// Creates a runtime, with its clock at 0. A null `config` gives the defaults. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_create(
    config: *const sayso_config,
    runtime: *mut *mut sayso_runtime,
) -> sayso_status {
    call(|| {
        let out = Out::required(runtime)?.emptied();
        check_allocator()?;
        let mut inner = Runtime::new(growable_or_default(config)?.to_config()?)?;
        inner.set_host(try_box(Callbacks::default())?);
        inner.set_profiling(has_profiler());
        let mut place = try_box(core::mem::MaybeUninit::uninit())?;
        let inner = UnsafeCell::new(ManuallyDrop::new(inner));
        place.write(sayso_runtime {
            usage: Usage::default(),
            inner,
            libraries: UnsafeCell::new(Libraries::NEW),
        });
        out.set(Box::into_raw(place).cast())
    })
}

/// Destroys a runtime, and lets go of its databases. Null does nothing. It fails only inside one of
/// that runtime's callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_destroy(runtime: *mut sayso_runtime) -> sayso_status {
    call(|| {
        if !runtime.is_null() {
            let shell = required(runtime)?;
            shell.usage.check_free()?;
            // SAFETY: no call has borrowed them.
            unsafe { &*shell.libraries.get() }.actions.check_idle()?;
            shell.usage.retire()?;
            // Release callbacks run here, while `usage` is still there to refuse their calls.
            // SAFETY: `retire` found no call under way, and refuses all later ones.
            unsafe { ManuallyDrop::drop(&mut *(*runtime).inner.get()) };
            // SAFETY: it came from `sayso_runtime_create`, and the game gives it up.
            drop(unsafe { Box::from_raw(runtime) });
        }
        Ok(())
    })
}

/// Gives the settings that the runtime was created with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_config(
    runtime: *const sayso_runtime,
    config: *mut sayso_config,
) -> sayso_status {
    read(runtime, |runtime| GrowableOut::new(config)?.set(runtime.config().into()))
}

/// Gives the vector instructions in use. The standard flavour starts with the best that the CPU
/// has, and the console flavour with the best that it was compiled for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_simd(
    runtime: *const sayso_runtime,
    level: *mut sayso_simd,
) -> sayso_status {
    read(runtime, |runtime| {
        let position = LEVELS.iter().position(|&level| level == runtime.simd());
        Out::required(level)?.set(position.unwrap_or_default() as sayso_simd)
    })
}

/// Chooses the vector instructions. The standard flavour refuses a level that the CPU lacks. The
/// console flavour cannot ask the CPU and takes the game's word, so a wrong level crashes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_set_simd(
    runtime: *mut sayso_runtime,
    level: sayso_simd,
) -> sayso_status {
    write(runtime, |runtime| {
        let unknown = Fault::invalid("the level is not a SAYSO_SIMD_ constant");
        let level = *LEVELS.get(level as usize).ok_or(unknown)?;
        let lanes = if cfg!(feature = "std") {
            Lanes::new(level)
        } else {
            // SAFETY: without `std` the game vouches for the CPU, as the header says.
            unsafe { Lanes::assume(level) }
        };
        runtime.set_lanes(lanes.ok_or(Error::SimdUnavailable(level))?);
        Ok(())
    })
}

/// Gives the sum of all the time that `sayso_advance` has let pass. A load restores it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_now(
    runtime: *const sayso_runtime,
    now: *mut sayso_time,
) -> sayso_status {
    read(runtime, |runtime| Out::required(now)?.set(runtime.now()))
}

/// Mounts a base game, a region or a mod. All that are mounted are searched as one, and later
/// mounts win conflicts. It takes time for each name, and none for each rule. `mount` may be null.
/// Allocates, mostly 4 bytes for each of its keys times the config's `speakers`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_mount(
    runtime: *mut sayso_runtime,
    database: *const sayso_database,
    mount: *mut sayso_mount,
) -> sayso_status {
    write(runtime, |runtime| {
        Out::optional(mount)?.emptied().set(runtime.mount(required(database)?.0.clone())?.to_bits())
    })
}

/// Unmounts a database, with its facts. The runtime keeps nothing of its bytes, even in
/// mid-conversation: its lines run their time, but their cues have only ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_unmount(
    runtime: *mut sayso_runtime,
    mount: sayso_mount,
) -> sayso_status {
    write(runtime, |runtime| Ok(runtime.unmount(Mount::from_bits(mount))?))
}

/// Swaps a mounted database for a new build. Memory, spent rules, ids and its facts are kept.
/// Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_reload(
    runtime: *mut sayso_runtime,
    mount: sayso_mount,
    database: *const sayso_database,
) -> sayso_status {
    write(runtime, |runtime| {
        Ok(runtime.reload(Mount::from_bits(mount), required(database)?.0.clone())?)
    })
}

/// Makes a region's rules and facts apply only to the speakers in `place`, or with 0 to all. That
/// goes for the rules that it replaces or switches off too, but not for what it declares of concepts
/// and voices. A query with no speaker sees every region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mount_set_place(
    runtime: *mut sayso_runtime,
    mount: sayso_mount,
    place: sayso_word,
) -> sayso_status {
    write(runtime, |runtime| {
        Ok(runtime.set_region_place(Mount::from_bits(mount), optional_word(place))?)
    })
}

/// Lists the mounts, earliest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mount_list(
    runtime: *const sayso_runtime,
    mounts: *mut sayso_mount,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        List::new(mounts, capacity, count)?.fill(runtime.mounts().map(|(mount, _)| mount.to_bits()))
    })
}

/// Gives a mounted database's name, checksum and bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_mount_describe(
    runtime: *const sayso_runtime,
    mount: sayso_mount,
    info: *mut sayso_database_info,
) -> sayso_status {
    read(runtime, |runtime| {
        let found = runtime.mounts().find(|(other, _)| other.to_bits() == mount);
        GrowableOut::new(info)?.set(sayso_database_info::of(found.ok_or(Error::StaleMount)?.1))
    })
}
