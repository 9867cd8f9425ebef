//! The global allocator of the C libraries.

use crate::hooks::{Hold, sayso_hooks};
use core::alloc::{GlobalAlloc, Layout};

/// The game's hooks, or else the system's allocator.
pub struct HookedAllocator;

// SAFETY: each block keeps a hold, so it goes back to the allocator that gave it, and the header
// asks of the hooks what this trait does.
unsafe impl GlobalAlloc for HookedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        #[cfg(feature = "compiler")]
        if IS_SEEDING.get() {
            return std::alloc::System.alloc(layout);
        }
        let hold = Hold::new();
        let block: *mut u8 = match hold.hooks() {
            Some(&sayso_hooks { allocate: Some(allocate), user, .. }) => {
                // SAFETY: the game gave this function for this use.
                unsafe { allocate(user, layout.size(), layout.align()) }.cast()
            }
            #[cfg(feature = "std")]
            // SAFETY: the caller owes it the same layout.
            _ => unsafe { std::alloc::System.alloc(layout) },
            #[cfg(not(feature = "std"))]
            _ => core::ptr::null_mut(),
        };
        if !block.is_null() {
            core::mem::forget(hold);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        #[cfg(feature = "compiler")]
        if IS_SEEDING.get() {
            return std::alloc::System.dealloc(block, layout);
        }
        // SAFETY: `alloc` forgot one for this block.
        let hold = unsafe { Hold::resume() };
        match hold.hooks() {
            Some(&sayso_hooks { deallocate: Some(deallocate), user, .. }) => {
                // SAFETY: with hooks set, every block came from `allocate`.
                unsafe { deallocate(user, block.cast(), layout.size(), layout.align()) }
            }
            #[cfg(feature = "std")]
            // SAFETY: with none, every block came from the system.
            _ => unsafe { std::alloc::System.dealloc(block, layout) },
            #[cfg(not(feature = "std"))]
            _ => {}
        }
    }
}

#[cfg(feature = "compiler")]
std::thread_local! {
    static IS_SEEDING: core::cell::Cell<bool> = const { core::cell::Cell::new(false) };
}

/// The compiler's first hash table puts seeds on the heap for the life of the process. They come
/// from the system, or the hooks could never be replaced after compiling.
#[cfg(feature = "compiler")]
pub(crate) fn seed_hash_tables() {
    static SEEDED: std::sync::Once = std::sync::Once::new();
    SEEDED.call_once(|| {
        IS_SEEDING.set(true);
        ahash::RandomState::new();
        IS_SEEDING.set(false);
    });
}
