//! A runtime's callbacks, and what they may ask about the query.

use crate::guard::{call, write};
use crate::hooks::{Message, has_log, log, zone};
use crate::pointers::{GrowableOut, Out, growable_or_default, required, text, try_box};
use crate::status::Fault;
use crate::strings;
use crate::{
    SAYSO_LOG_INFO, SAYSO_LOG_WARNING, sayso_key, sayso_outcome, sayso_runtime, sayso_speaker,
    sayso_status, sayso_time, sayso_value, sayso_word,
};
use core::ffi::{CStr, c_char, c_void};
use sayso::{
    EarshotCandidates, Host, Key, Moment, Notice, Outcome, Pair, Speaker, UnsaidReason, Word,
};

/// `SAYSO_YES`, `SAYSO_NO` or `SAYSO_UNANSWERED`. Any other value counts as the last.
pub type sayso_answer = i32;
/// No.
pub const SAYSO_NO: sayso_answer = 0;
/// Yes.
pub const SAYSO_YES: sayso_answer = 1;
/// The game has no answer.
pub const SAYSO_UNANSWERED: sayso_answer = -1;

/// A rule uses a game-defined test that the game does not have.
pub const SAYSO_NOTICE_UNKNOWN_TEST: u32 = 1;
/// Followups with no time between them kept coming, and were stopped.
pub const SAYSO_NOTICE_FOLLOWUP_LOOP: u32 = 2;
/// An interrupted talk, or a request that waited, ran out of time.
pub const SAYSO_NOTICE_LAPSED: u32 = 3;
/// A database copied a definition from its base, which has since changed.
pub const SAYSO_NOTICE_STALE_COPY: u32 = 4;
/// A database uses a group that none that is mounted has.
pub const SAYSO_NOTICE_MISSING_GROUP: u32 = 5;
/// A followup, a reaction, a request that waited or the rest of a beat will not be spoken.
pub const SAYSO_NOTICE_UNSAID: u32 = 6;
/// A beat passed its point of no return with no room for all that its rule writes.
pub const SAYSO_NOTICE_UNWRITTEN: u32 = 7;
/// A rule would have won, but stepped aside for lack of room.
pub const SAYSO_NOTICE_STEPPED_ASIDE: u32 = 8;
/// `sayso_speak` spoke another line than was previewed.
pub const SAYSO_NOTICE_OTHER_LINE: u32 = 9;
/// Two databases have a rule of one name, and so share what it has spent.
pub const SAYSO_NOTICE_RULE_CLASH: u32 = 10;
/// Two databases give one id to different lines.
pub const SAYSO_NOTICE_LINE_CLASH: u32 = 11;
/// The log has ended, for lack of memory or of room in its buffer.
pub const SAYSO_NOTICE_RECORDING_STOPPED: u32 = 12;
/// A message is from a server that has another build of a database.
pub const SAYSO_NOTICE_OTHER_BUILD: u32 = 13;
/// A library, such as the action stack, reports something of its own.
pub const SAYSO_NOTICE_LIBRARY: u32 = 14;
/// Talk has been interrupted, and will go on when its criteria hold.
pub const SAYSO_NOTICE_KEEPS_PLACE: u32 = 15;

/// A query at the moment it is made. It lasts until the callback that was given it returns.
pub struct sayso_moment<'a> {
    pub(crate) moment: &'a Moment<'a>,
    /// Explaining asks the game's tests, so a test that explained would never end.
    pub(crate) may_explain: bool,
}

/// A speaker, and someone who may hear it. Only sayso makes one, so later releases may add fields.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct sayso_pair {
    /// Who speaks.
    pub speaker: sayso_speaker,
    /// Its lasting id.
    pub speaker_id: u64,
    /// Who may hear.
    pub listener: sayso_speaker,
    /// Its lasting id.
    pub listener_id: u64,
}

/// The game's side of a runtime. Any callback may be null. They run inside the runtime's calls, on
/// the calling thread: `test` and `notice` on several at once, if several preview or explain.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct sayso_host {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Answers the game-defined test called `name`, for a rule that passes everything else. If it
    /// is unanswered the rule fails, and a notice is given once.
    pub test: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            name: sayso_word,
            moment: *const sayso_moment,
        ) -> sayso_answer,
    >,
    /// Says whether the listener is in earshot. Unanswered leaves it to places and positions. It is
    /// asked about every speaker, so a game that has many should use `in_earshot_nearby`.
    pub in_earshot:
        Option<unsafe extern "C" fn(user: *mut c_void, pair: *const sayso_pair) -> sayso_answer>,
    /// Hears of what went amiss, with a `SAYSO_NOTICE_` constant. If null, the log hook does.
    pub notice: Option<unsafe extern "C" fn(user: *mut c_void, kind: u32, message: *const c_char)>,
    /// While tracing is on, sees each query that is made in earnest, followups included, before its
    /// outcome changes anything.
    pub trace: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            moment: *const sayso_moment,
            outcome: sayso_outcome,
        ),
    >,
    /// In place of `in_earshot`. It is asked only about those in the speaker's place and within the
    /// config's `earshot`, so it can afford a ray cast. Nobody else hears.
    pub in_earshot_nearby:
        Option<unsafe extern "C" fn(user: *mut c_void, pair: *const sayso_pair) -> sayso_answer>,
}

#[derive(Default)]
pub(crate) struct Callbacks(sayso_host);

// SAFETY: `user` is never read here, and the header says on which threads each callback runs.
unsafe impl Send for Callbacks {}
// SAFETY: as for `Send`.
unsafe impl Sync for Callbacks {}

fn answered(answer: sayso_answer) -> Option<bool> {
    matches!(answer, SAYSO_NO | SAYSO_YES).then_some(answer == SAYSO_YES)
}

impl Host for Callbacks {
    fn test(&self, name: Word, moment: &Moment<'_>) -> Option<bool> {
        let moment = sayso_moment { moment, may_explain: false };
        // SAFETY: the game gave this function for this use.
        answered(unsafe { self.0.test?(self.0.user, name.0, &moment) })
    }

    fn in_earshot(&self, pair: &Pair) -> Option<bool> {
        let pair = sayso_pair {
            speaker: pair.speaker.to_bits(),
            speaker_id: pair.speaker_id,
            listener: pair.listener.to_bits(),
            listener_id: pair.listener_id,
        };
        let ask = self.0.in_earshot.or(self.0.in_earshot_nearby)?;
        // SAFETY: the game gave this function for this use.
        answered(unsafe { ask(self.0.user, &pair) })
    }

    fn earshot_candidates(&self) -> EarshotCandidates {
        match (self.0.in_earshot, self.0.in_earshot_nearby) {
            (Some(_), _) => EarshotCandidates::Everyone,
            (_, Some(_)) => EarshotCandidates::Nearby,
            _ => EarshotCandidates::Nobody,
        }
    }

    fn begin_zone(&self, name: &'static CStr) {
        zone(name, true);
    }

    fn end_zone(&self, name: &'static CStr) {
        zone(name, false);
    }

    fn notice(&self, notice: &Notice<'_>) {
        if self.0.notice.is_none() && !has_log() {
            return;
        }
        let message = Message::new(format_args!("{notice}"));
        let kind = match notice {
            Notice::UnknownTest(_) => SAYSO_NOTICE_UNKNOWN_TEST,
            Notice::FollowupLoop(_) => SAYSO_NOTICE_FOLLOWUP_LOOP,
            Notice::Lapsed(_) => SAYSO_NOTICE_LAPSED,
            Notice::StaleCopy { .. } => SAYSO_NOTICE_STALE_COPY,
            Notice::MissingGroup { .. } => SAYSO_NOTICE_MISSING_GROUP,
            Notice::Unsaid { .. } => SAYSO_NOTICE_UNSAID,
            Notice::Unwritten { .. } => SAYSO_NOTICE_UNWRITTEN,
            Notice::SteppedAside { .. } => SAYSO_NOTICE_STEPPED_ASIDE,
            Notice::OtherLine { .. } => SAYSO_NOTICE_OTHER_LINE,
            Notice::RuleClash { .. } => SAYSO_NOTICE_RULE_CLASH,
            Notice::LineClash { .. } => SAYSO_NOTICE_LINE_CLASH,
            Notice::RecordingStopped(_) => SAYSO_NOTICE_RECORDING_STOPPED,
            Notice::OtherBuild(_) => SAYSO_NOTICE_OTHER_BUILD,
            Notice::KeepsPlace(_) => SAYSO_NOTICE_KEEPS_PLACE,
            Notice::Library(_) => SAYSO_NOTICE_LIBRARY,
            _ => 0,
        };
        let level = match notice {
            Notice::Unsaid {
                reason: UnsaidReason::Full(_) | UnsaidReason::Limit(_) | UnsaidReason::NoVoice(_),
                ..
            } => SAYSO_LOG_WARNING,
            Notice::Unsaid { .. } | Notice::KeepsPlace(_) => SAYSO_LOG_INFO,
            _ => SAYSO_LOG_WARNING,
        };
        match self.0.notice {
            // SAFETY: the game gave this function for this use.
            Some(notice) => unsafe { notice(self.0.user, kind, message.as_ptr()) },
            None => log(level, &message),
        }
    }

    fn trace(&self, moment: &Moment<'_>, outcome: Outcome) {
        if let Some(trace) = self.0.trace {
            let moment = sayso_moment { moment, may_explain: true };
            // SAFETY: the game gave this function for this use.
            unsafe { trace(self.0.user, &moment, outcome.into()) };
        }
    }
}

/// Who is asked what, and when.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct sayso_moment_info {
    /// Set by `SAYSO_INIT`.
    pub size: usize,
    /// The concept.
    pub concept_id: sayso_word,
    /// Who is asked.
    pub speaker: sayso_speaker,
    /// Their lasting id.
    pub speaker_id: u64,
    /// The runtime's clock.
    pub time: sayso_time,
}

/// Sets a runtime's callbacks, from a copy of `host`. Null removes them. Allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_set_host(
    runtime: *mut sayso_runtime,
    host: *const sayso_host,
) -> sayso_status {
    write(runtime, |runtime| {
        let host = growable_or_default(host)?;
        if host.in_earshot.is_some() && host.in_earshot_nearby.is_some() {
            return Err(Fault::invalid("give in_earshot or in_earshot_nearby, not both"));
        }
        runtime.set_host(try_box(Callbacks(host))?);
        Ok(())
    })
}

/// Turns calls to `sayso_host.trace` on or off. They start off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_runtime_set_tracing(
    runtime: *mut sayso_runtime,
    on: bool,
) -> sayso_status {
    write(runtime, |runtime| {
        runtime.set_tracing(on);
        Ok(())
    })
}

/// Gives a query's speaker, concept and time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_moment_describe(
    moment: *const sayso_moment,
    info: *mut sayso_moment_info,
) -> sayso_status {
    call(|| {
        let moment = required(moment)?.moment;
        GrowableOut::new(info)?.set(sayso_moment_info {
            size: 0,
            concept_id: moment.concept().map_or(0, |concept| concept.0),
            speaker: moment.speaker().map_or(0, Speaker::to_bits),
            speaker_id: moment.speaker_id().unwrap_or(0),
            time: moment.time(),
        })
    })
}

/// Gives the value of `key` in the first layer that has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_moment_fact(
    moment: *const sayso_moment,
    key: sayso_key,
    value: *mut sayso_value,
) -> sayso_status {
    call(|| Out::required(value)?.set(bytemuck::cast(required(moment)?.moment.fact(Key(key)))))
}

/// As `sayso_key_find`, for use inside a callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_moment_key_find(
    moment: *const sayso_moment,
    name: *const c_char,
    key: *mut sayso_key,
) -> sayso_status {
    call(|| {
        Out::required(key)?
            .set(required(moment)?.moment.find_key(text(name)?).ok_or(Fault::NONE)?.0)
    })
}

/// As `sayso_word_name`, for use inside a callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sayso_moment_word_name(
    moment: *const sayso_moment,
    word: sayso_word,
    name: *mut *const c_char,
) -> sayso_status {
    call(|| {
        let moment = required(moment)?.moment;
        Out::required(name)?.set(strings::word_name_during(moment, Word(word))?)
    })
}
