//! Lines that last about as long as they take to say.

use super::Session;
use sayso::{CueKind, Line, SECOND, Time};
use std::ops::RangeInclusive;
use unicode_width::UnicodeWidthStr;

/// In words a minute.
pub const USUAL_PACE: u32 = 150;
pub const PACES: RangeInclusive<u32> = 10..=1000;
/// With the blank after it. Counting letters serves languages with long words, or with no blanks.
const LETTERS_IN_A_WORD: u64 = 6;
const BREATH: Time = SECOND * 3 / 10;

impl Session {
    /// How long `text` takes to say, if there is a pace and the line states no duration.
    pub(super) fn paced(&self, line: Line<'_>, text: &str) -> Option<Time> {
        let pace = self.overrides.pace.or(self.pace).filter(|_| line.duration().is_none())?;
        // A wide character is a syllable, which is about three letters.
        let wide = text.width().saturating_sub(text.chars().count());
        let letters = (text.trim().width() + wide) as u64;
        (letters > 0)
            .then(|| BREATH + letters * 60 * SECOND / (LETTERS_IN_A_WORD * u64::from(pace)))
    }

    /// Times the line that was last polled by its words.
    pub(super) fn time_words(&mut self) {
        let is_paced = self.overrides.pace.or(self.pace).is_some();
        let cue = self.runtime.last_cue().filter(|cue| is_paced && cue.kind() == CueKind::Started);
        let timed =
            cue.and_then(|cue| Some((cue.ticket(), self.paced(cue.line()?, &self.subtitle(cue))?)));
        // It may have been cut off since.
        _ = timed.map(|(ticket, duration)| self.runtime.set_duration(ticket, duration));
    }
}
