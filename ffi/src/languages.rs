//! Languages: translated subtitles and voices.

use crate::characters::Characters;
use crate::guard::{Outcome, call, read};
use crate::hooks::check_allocator;
use crate::pointers::{GrowableOut, Out, array, growable, optional_text};
use crate::pointers::{required, text, try_box};
use crate::status::Fault;
use crate::{SAYSO_NEVER, SAYSO_OPEN_COPY, sayso_cue, sayso_runtime};
use crate::{sayso_speaker, sayso_status, sayso_time};
use alloc::boxed::Box;
use core::ffi::{c_char, c_void};
use sayso::language::{Languages, Pack, Subject, Text};
use sayso::{AlignedBytes, Cue, Error, Line, Runtime, Speaker};

/// One database's texts in one language: a .saylang file, as `sayso build --strings` writes it.
pub struct sayso_pack(Pack);

/// The mounted packs, and which languages the player reads and hears: at first, the source's.
///
/// It belongs to no runtime and changes no choice, so a server and its clients may differ. A call
/// that takes it without `const` must overlap no other call on it.
pub struct sayso_languages(Languages);

/// What a listener calls someone, as in `sayso_listener.knows_as`.
pub const SAYSO_STRING_NAME: u32 = 1;
/// The title of the quest of this name.
pub const SAYSO_STRING_QUEST: u32 = 2;
/// The journal entry with this id, as written.
pub const SAYSO_STRING_JOURNAL: u32 = 3;

/// How a line is spoken in a language other than the source's.
#[repr(C)]
#[derive(Default)]
pub struct sayso_voice {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The language's tag. It lasts until its pack is unmounted.
    pub language: *const c_char,
    /// How long it lasts, or `SAYSO_NEVER` if that is not known.
    pub duration: sayso_time,
    /// How far along the translation has its `[!]`, from 0 to 1. Negative if it has none.
    pub point_of_no_return: f64,
}

/// Validates a .saylang file's bytes and uses them in place, at any alignment. Any thread may do
/// it. `flags` is 0 or `SAYSO_OPEN_COPY`, without which the bytes must stay unchanged until the
/// pack is closed, unmounted or replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_pack_open(
    bytes: *const c_void,
    length: usize,
    flags: u32,
    pack: *mut *mut sayso_pack,
) -> sayso_status {
    call(|| {
        let (out, bytes) = (Out::required(pack)?.emptied(), array(bytes.cast::<u8>(), length)?);
        check_allocator()?;
        let pack = match flags {
            0 => Pack::open(bytes),
            SAYSO_OPEN_COPY => Pack::open(AlignedBytes::try_copy(bytes).ok_or(Error::OutOfMemory)?),
            _ => return Err(Fault::invalid("a pack's flags are 0 or SAYSO_OPEN_COPY")),
        };
        out.set(Box::into_raw(try_box(sayso_pack(pack?))?))
    })
}

/// Frees a pack that was not mounted. Null does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_pack_close(pack: *mut sayso_pack) {
    if !pack.is_null() {
        // SAFETY: it came from `sayso_pack_open`, and the game gives it up.
        drop(unsafe { Box::from_raw(pack) });
    }
}

/// Creates a set of languages, with no packs. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_languages_create(
    languages: *mut *mut sayso_languages,
) -> sayso_status {
    call(|| {
        let out = Out::required(languages)?.emptied();
        check_allocator()?;
        out.set(Box::into_raw(try_box(sayso_languages(Languages::default()))?))
    })
}

/// Frees it, and its packs. Null does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_languages_destroy(languages: *mut sayso_languages) {
    if !languages.is_null() {
        // SAFETY: it came from `sayso_languages_create`, and the game gives it up.
        drop(unsafe { Box::from_raw(languages) });
    }
}

unsafe fn exclusive<'a>(languages: *mut sayso_languages) -> Outcome<&'a mut Languages> {
    required(languages)?;
    // SAFETY: it passed its check, and the header forbids any other call on it meanwhile.
    Ok(unsafe { &mut (*languages).0 })
}

/// Adds a pack, in place of any for the same database and language. It takes the pack, even if it
/// fails. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_languages_mount(
    languages: *mut sayso_languages,
    pack: *mut sayso_pack,
) -> sayso_status {
    call(|| {
        required(pack)?;
        // SAFETY: it came from `sayso_pack_open`, and the game gives it up.
        let pack = unsafe { Box::from_raw(pack) };
        Ok(exclusive(languages)?.mount(pack.0)?)
    })
}

/// Frees the packs of the database of this name, of a language, or of both. Null stands for any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_languages_unmount(
    languages: *mut sayso_languages,
    database: *const c_char,
    language: *const c_char,
) -> sayso_status {
    call(|| {
        // A voice's `language` lies in a pack, which must outlive the comparing.
        let (mut room, given) = ([0; 64], optional_text(language)?);
        let copy = room.get_mut(..given.map_or(0, str::len));
        let copy = copy.ok_or(Fault::invalid("a language's tag is 64 bytes long at most"))?;
        copy.copy_from_slice(given.unwrap_or_default().as_bytes());
        let language = given.and(str::from_utf8(copy).ok());
        exclusive(languages)?.unmount(optional_text(database)?, language);
        Ok(())
    })
}

/// Chooses the language of texts, at any time. `tags` is a list in order of preference, such as
/// "fr-CA" or "gl, es". Each tag falls back on its shorter forms, and the last on the source, so
/// "" is the source. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_languages_set_subtitles(
    languages: *mut sayso_languages,
    tags: *const c_char,
) -> sayso_status {
    call(|| Ok(exclusive(languages)?.set_subtitles(text(tags)?)?))
}

/// Chooses the language of `sayso_cue_voice`, in the same way. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_languages_set_voice(
    languages: *mut sayso_languages,
    tags: *const c_char,
) -> sayso_status {
    call(|| Ok(exclusive(languages)?.set_voice(text(tags)?)?))
}

fn fill(
    out: Characters<'_>,
    text: Option<Text<'_>>,
    runtime: &Runtime,
    cue: Option<Cue<'_>>,
    listener: sayso_speaker,
) -> Outcome {
    let listener = (listener != 0).then(|| Speaker::from_bits(listener));
    match text {
        Some(text) => out.fill(&text.display(runtime, cue, listener)),
        None => out.fill(&""),
    }
}

/// The cue's line, and the runtime's own record of the cue if it still has one.
unsafe fn line_of(
    runtime: &Runtime,
    cue: *const sayso_cue,
) -> Outcome<(Line<'_>, Option<Cue<'_>>)> {
    let sayso_cue { ticket, speaker, line_id, .. } = growable(cue)?;
    let records =
        [runtime.last_cue(), runtime.current_line(Speaker::from_bits(speaker)).ok().flatten()];
    let cue = records.into_iter().flatten().find(|it| it.ticket().to_bits() == ticket);
    let line = cue.map_or_else(|| runtime.find_line(line_id), Cue::line).ok_or(Fault::NONE)?;
    let is_fact = |(_, field)| matches!(field, sayso::Payload::Value(it) if it.is_missing());
    if cue.is_none() && ticket != 0 && line.payload().any(is_fact) {
        return Err(sayso::Error::StaleTicket.into());
    }
    Ok((line, cue))
}

/// Writes a cue's subtitle, or gives `SAYSO_NONE` if its line is not mounted. `listener`, or 0, is
/// the one whose facts it may vary with.
///
/// It is a list of characters, with its NUL counted, and `count` may be null. An array that is too
/// short still gets as many whole characters as fit, and a NUL.
///
/// Of a cue that is neither the last one polled nor still in progress, only `line_id` is read, so
/// a client may fill in no more than that. The text then sees no payload and no speaker. So if
/// it has a `ticket`, and its line has `fill` or a `{key}` field, this gives `SAYSO_ERROR_STALE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_cue_subtitle(
    runtime: *const sayso_runtime,
    languages: *const sayso_languages,
    cue: *const sayso_cue,
    listener: sayso_speaker,
    subtitle: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        let (out, languages) =
            (Characters::new(subtitle, capacity, count)?, &required(languages)?.0);
        let (line, cue) = line_of(runtime, cue)?;
        fill(out, Some(languages.line_text(line)), runtime, cue, listener)
    })
}

/// Says what to play for a cue, on the same terms. `SAYSO_NONE` means the source's recording.
/// `audio` gets the file or event that the translation names, or "" to go by the line's payload.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_cue_voice(
    runtime: *const sayso_runtime,
    languages: *const sayso_languages,
    cue: *const sayso_cue,
    listener: sayso_speaker,
    voice: *mut sayso_voice,
    audio: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        let (audio, out) = (Characters::new(audio, capacity, count)?, GrowableOut::new(voice)?);
        let (languages, (line, cue)) = (&required(languages)?.0, line_of(runtime, cue)?);
        let voice = languages.voice(line).ok_or(Fault::NONE)?;
        out.set(sayso_voice {
            size: 0,
            // A pack is checked to have a NUL after it.
            language: voice.language.as_ptr().cast(),
            duration: voice.duration.unwrap_or(SAYSO_NEVER),
            point_of_no_return: voice.point_of_no_return.map_or(-1.0, f64::from),
        })?;
        fill(audio, voice.audio, runtime, cue, listener)
    })
}

/// Writes the translation of a name, a title or a journal entry as a subtitle is written, or gives
/// `SAYSO_NONE`. `kind` is a `SAYSO_STRING_` constant, and says what `name` is. `source` is the title
/// or text that the story gives, so that an older pack's translation of other words is passed over.
/// For a name it is ignored, and may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_languages_string(
    runtime: *const sayso_runtime,
    languages: *const sayso_languages,
    kind: u32,
    name: *const c_char,
    source: *const c_char,
    listener: sayso_speaker,
    translation: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> sayso_status {
    read(runtime, |runtime| {
        let subject = match kind {
            SAYSO_STRING_NAME => Subject::Name(text(name)?),
            SAYSO_STRING_QUEST => Subject::Quest { name: text(name)?, title: text(source)? },
            SAYSO_STRING_JOURNAL => Subject::Journal { id: text(name)?, text: text(source)? },
            _ => return Err(Fault::invalid("the kind is not one of the SAYSO_STRING_ constants")),
        };
        // `name` and `source` may be in the array, so they are read first.
        let found = required(languages)?.0.string(subject).ok_or(Fault::NONE)?;
        fill(Characters::new(translation, capacity, count)?, Some(found), runtime, None, listener)
    })
}
