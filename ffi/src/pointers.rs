//! Reading and writing through C's pointers.
//!
//! # Safety
//! Each unsafe function here needs its pointer to be null, misaligned, or valid for its type and
//! count during the export that was given it.

use crate::status::{Fault, Outcome};
use crate::{SAYSO_ERROR_NULL, SAYSO_ERROR_SHORT_BUFFER, SAYSO_ERROR_UTF8, SAYSO_ERROR_VERSION};
use alloc::boxed::Box;
use core::any::type_name;
use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;
use core::ptr;

const ARRAY: &str = "array, whose count is not 0,";

/// MSVC for 32-bit x86 keeps the stack aligned to 4, whatever is on it. Rust allows for that: on
/// this target it generates no code that relies on more.
const MOST_ALIGNMENT: usize = if cfg!(all(windows, target_arch = "x86")) { 4 } else { usize::MAX };

/// The alignment that C can be held to.
const fn alignment<T>() -> usize {
    if align_of::<T>() < MOST_ALIGNMENT { align_of::<T>() } else { MOST_ALIGNMENT }
}

/// Whether it is not null, misaligned or too long.
#[inline(always)]
fn is_array<T>(first: *const T, count: usize) -> bool {
    !first.is_null()
        && first.addr().is_multiple_of(alignment::<T>())
        && count <= isize::MAX as usize / size_of::<T>()
}

/// `role` says what the pointer is for, or is the path of its type.
#[inline]
fn check<T>(pointer: *const T, count: usize, role: &'static str) -> Outcome {
    if is_array(pointer, count) {
        return Ok(());
    }
    Err(match flaw(pointer.addr(), alignment::<T>()) {
        Some(why) => Fault::invalid(why),
        // The console flavour has no room for the words.
        None if cfg!(feature = "std") => Fault::Null(role),
        None => Fault::Status(SAYSO_ERROR_NULL),
    })
}

/// What is wrong with a pointer that is not null.
#[cold]
#[inline(never)]
fn flaw(address: usize, alignment: usize) -> Option<&'static str> {
    (address != 0).then_some(match address.is_multiple_of(alignment) {
        true => "a count is larger than any array",
        false => "a pointer is misaligned for its type",
    })
}

#[inline]
pub(crate) unsafe fn required<'a, T>(pointer: *const T) -> Outcome<&'a T> {
    check(pointer, 1, type_name::<T>())?;
    // SAFETY: it is not null or misaligned, and the caller vouches for the rest.
    Ok(unsafe { &*pointer })
}

#[inline]
pub(crate) unsafe fn array<'a, T>(first: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(first, count, ARRAY)?;
    // SAFETY: it is not null, misaligned or too long, and the caller vouches for the rest.
    Ok(unsafe { &*ptr::slice_from_raw_parts(first, count) })
}

/// An array for results, which C need not have initialised.
#[inline]
pub(crate) unsafe fn uninit_array<'a, T>(
    first: *mut T,
    count: usize,
) -> Outcome<&'a mut [MaybeUninit<T>]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check(first, count, ARRAY)?;
    // SAFETY: it is not null, misaligned or too long, and the caller vouches for the rest.
    Ok(unsafe { &mut *ptr::slice_from_raw_parts_mut(first.cast(), count) })
}

/// An array whose items lie any number of bytes apart, aligned or not.
#[derive(Clone, Copy)]
pub(crate) struct Strided(*const u8, usize);

impl Strided {
    pub fn new(first: *const c_void, stride: usize, count: usize) -> Outcome<Self> {
        if count > 0 {
            check(first.cast::<u8>(), stride.saturating_mul(count), ARRAY)?;
        }
        Ok(Self(first.cast(), stride))
    }

    #[inline(always)]
    pub unsafe fn get<T: bytemuck::Pod>(self, nth: usize) -> T {
        // SAFETY: the caller vouches for the item, and any bytes are a `T`.
        unsafe { self.0.add(nth * self.1).cast::<T>().read_unaligned() }
    }
}

#[inline(always)]
pub(crate) unsafe fn text_bytes<'a>(text: *const c_char) -> Outcome<&'a [u8]> {
    check(text, 1, "string")?;
    // SAFETY: it is not null, and the caller vouches for its NUL.
    Ok(unsafe { CStr::from_ptr(text) }.to_bytes())
}

pub(crate) unsafe fn text<'a>(text: *const c_char) -> Outcome<&'a str> {
    str::from_utf8(text_bytes(text)?).map_err(|_| Fault::Status(SAYSO_ERROR_UTF8))
}

pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char) -> Outcome<Option<&'a str>> {
    if pointer.is_null() { Ok(None) } else { text(pointer).map(Some) }
}

/// Where a result goes. It is checked before the work, so that a refused call changes nothing.
pub(crate) struct Out<T>(*mut T);

impl<T> Out<T> {
    #[inline]
    pub unsafe fn required(pointer: *mut T) -> Outcome<Self> {
        check(pointer, 1, "pointer for the result").map(|()| Self(pointer))
    }

    #[inline]
    pub unsafe fn optional(pointer: *mut T) -> Outcome<Self> {
        if pointer.is_null() { Ok(Self(pointer)) } else { Self::required(pointer) }
    }

    /// Also empties it, so that what a failed call leaves is safe to destroy.
    pub fn emptied(self) -> Self
    where
        T: Default,
    {
        let _ = self.set(T::default());
        self
    }

    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    /// Never fails: it returns an outcome so that it can end an export.
    #[inline]
    pub fn set(&self, value: T) -> Outcome {
        if self.is_wanted() {
            // SAFETY: the constructors checked the pointer, and their caller vouched for it.
            unsafe { self.0.write(value) };
        }
        Ok(())
    }
}

/// An array of the caller's, and where to say how many items there are for it.
pub(crate) struct List<T> {
    first: *mut T,
    capacity: usize,
    count: Out<usize>,
    len: usize,
}

impl<T> List<T> {
    pub unsafe fn new(first: *mut T, capacity: usize, count: *mut usize) -> Outcome<Self> {
        if capacity > 0 {
            check(first, capacity, ARRAY)?;
        }
        Ok(Self { first, capacity, count: Out::required(count)?.emptied(), len: 0 })
    }

    pub fn push(&mut self, item: T) {
        if self.len < self.capacity {
            // SAFETY: `new` checked the array, and this is within it.
            unsafe { self.first.add(self.len).write(item) };
        }
        self.len += 1;
    }

    pub fn finish(self) -> Outcome {
        self.count.set(self.len)?;
        check_room(self.first, self.capacity, self.len)
    }

    pub fn fill(mut self, items: impl IntoIterator<Item = T>) -> Outcome {
        items.into_iter().for_each(|item| self.push(item));
        self.finish()
    }
}

/// A null array asks only for the count.
#[inline]
pub(crate) fn check_room<T>(first: *const T, capacity: usize, needed: usize) -> Outcome {
    let fits = needed <= capacity || first.is_null();
    if fits { Ok(()) } else { Err(Fault::Status(SAYSO_ERROR_SHORT_BUFFER)) }
}

/// A struct that later releases may lengthen.
///
/// # Safety
/// It is `repr(C)`, its first field is `size: usize`, and its default has valid bytes throughout.
pub(crate) unsafe trait Growable: Default {
    /// Its size in the release that brought it, which is the least that a caller may state.
    const FIRST_SIZE: usize;
}

#[inline]
unsafe fn stated_size<T: Growable>(pointer: *const T) -> Outcome<usize> {
    check(pointer, 1, type_name::<T>())?;
    // SAFETY: the pointer passed its check, and every release's struct starts with its size.
    let size = unsafe { pointer.cast::<usize>().read() };
    let is_known = (T::FIRST_SIZE..=size_of::<T>()).contains(&size) && size % align_of::<T>() == 0;
    if is_known { Ok(size) } else { Err(Fault::Status(SAYSO_ERROR_VERSION)) }
}

/// The struct itself, if the caller's header has all of its fields.
#[inline(always)]
pub(crate) unsafe fn whole<'a, T: Growable>(pointer: *const T) -> Option<&'a T> {
    // SAFETY: the pointer passes its check, and every release's struct starts with its size.
    unsafe {
        (is_array(pointer, 1) && pointer.cast::<usize>().read() == size_of::<T>())
            .then(|| &*pointer)
    }
}

/// The fields that the caller's header has, and the defaults of the rest.
#[inline]
pub(crate) unsafe fn growable<T: Growable>(pointer: *const T) -> Outcome<T> {
    let size = stated_size(pointer)?;
    let mut value = T::default();
    // SAFETY: the caller's struct has `size` bytes, and `T` has at least as many.
    unsafe { ptr::copy_nonoverlapping(pointer.cast::<u8>(), (&raw mut value).cast(), size) };
    Ok(value)
}

pub(crate) unsafe fn growable_or_default<T: Growable>(pointer: *const T) -> Outcome<T> {
    if pointer.is_null() { Ok(T::default()) } else { growable(pointer) }
}

/// As [`Out`], but writes only the fields that the caller's header has, and leaves its size.
pub(crate) struct GrowableOut<T>(*mut T, usize);

impl<T: Growable> GrowableOut<T> {
    #[inline]
    pub unsafe fn new(pointer: *mut T) -> Outcome<Self> {
        Ok(Self(pointer, stated_size(pointer)?))
    }

    #[inline]
    pub fn set(&self, value: T) -> Outcome {
        let Self(pointer, size) = *self;
        // SAFETY: the caller's struct has `size` bytes, and `T` has at least as many.
        unsafe {
            if size == size_of::<T>() {
                pointer.write(value);
            } else {
                ptr::copy_nonoverlapping((&raw const value).cast::<u8>(), pointer.cast(), size);
            }
            pointer.cast::<usize>().write(size);
        }
        Ok(())
    }
}

/// `Box::new`, with an error in place of an abort.
pub(crate) fn try_box<T>(value: T) -> Outcome<Box<T>> {
    Ok(sayso_kernel::shared::try_box(value).ok_or(sayso::Error::OutOfMemory)?)
}

/// The game's own pointer, which only its callbacks see.
#[derive(Clone, Copy)]
pub(crate) struct User(pub *mut c_void);

// SAFETY: it is never read here, and the header says on which threads each callback runs.
unsafe impl Send for User {}
// SAFETY: as for `Send`.
unsafe impl Sync for User {}

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    struct Grown {
        size: usize,
        old: usize,
        new: usize,
    }

    impl Default for Grown {
        fn default() -> Self {
            Self { size: 0, old: 1, new: 2 }
        }
    }

    // SAFETY: it starts with its size.
    unsafe impl Growable for Grown {
        const FIRST_SIZE: usize = 2 * size_of::<usize>();
    }

    #[test]
    fn an_older_struct_gets_defaults_and_is_not_overrun() {
        let mut old = [Grown::FIRST_SIZE, 10, 99];
        let pointer = old.as_mut_ptr().cast::<Grown>();
        // SAFETY: the array is as large as the struct.
        let (read, out) = unsafe { (growable(pointer), GrowableOut::new(pointer)) };
        assert_eq!(read.ok().map(|read| (read.old, read.new)), Some((10, 2)));
        assert!(out.and_then(|out| out.set(Grown::default())).is_ok());
        assert_eq!(old, [Grown::FIRST_SIZE, 1, 99]);
    }
}
