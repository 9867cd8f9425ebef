//! Call sheets.

use super::casting::{ANYONE, Casting};
use super::roster::{Booking, NOT_CAST, Roster};
use super::script::{Part, Script, is_relay, is_txt};
use super::{Budget, Cast, EarlierSheets, ExportError, Table};
use crate::assets::{Assets, Outstanding, Take, Takes, Verdict, audio_of};
use crate::model::{Line, Model, Test, fold_key, fold_word};
use crate::project::Project;
use crate::survey::{MAX_EXPANSION, Survey};
use crate::translation::{Review, Translated, width, words};
use ahash::{AHashMap, AHashSet};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

pub(super) const CALL_SHEET: &[&str] =
    &["Actor", "Id", "Text", "Situation", "Answers", "Rule", "Audio"];
/// Each of these is there only if some row has something under it.
pub(super) const MORE_COLUMNS: [&str; 8] =
    ["Character", "Direction", "Status", "Original", "File", "Words", "Change", "Was"];
const TEXT: usize = 2;
const WORDS: usize = CALL_SHEET.len() + 5;

/// Which lines go on call sheets. Start from `CallSheetOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CallSheetOptions {
    /// The fact that says who speaks. By default `who`, or what Source games use in its place.
    pub speaker_key: Option<String>,
    /// Only this actor's sheet. With no cast, it ends with the lines shared with `anyone`.
    pub actor: Option<String>,
    /// Only the lines that have no audio yet.
    pub unrecorded: bool,
    /// Where audio is. With it, a line has audio if the file or event that it names is there, or a
    /// file called by its id. Without it, if it names any.
    pub assets: Option<Assets>,
    /// Who plays whom. Without it, each speaker is an actor.
    #[doc(hidden)]
    pub cast: Option<Cast>,
    /// Only the lines that are new or reworded since these.
    #[doc(hidden)]
    pub since: Option<EarlierSheets>,
}

/// Call sheets, and what their producer should know.
#[derive(Default)]
pub struct Sessions {
    /// One for each actor.
    pub tables: Vec<Table>,
    /// For each table, how many lines and words.
    pub totals: Vec<[usize; 2]>,
    /// The speakers who have lines and no actor.
    pub uncast: BTreeSet<String>,
    /// The ids of lines that are left out, for want of a fresh translation.
    pub untranslated: BTreeSet<String>,
    /// The ids of lines that are listed since their audio could not be looked for, by the cause.
    pub unchecked: BTreeMap<&'static str, BTreeSet<String>>,
    /// The files of listed lines that are there and are no recording, each with its fault.
    pub unusable: BTreeSet<String>,
    /// With `unrecorded`, the takes that put their lines on the sheets.
    pub takes: Takes,
    /// The ids of lines whose translations have variants, and only one recording.
    pub unvoiced_variants: BTreeSet<String>,
    /// With `since` and a cast, the files whose lines have been reworded.
    pub outdated: BTreeSet<String>,
}

/// A table for each actor, in order of name. With no cast, lines that anyone may speak are on one
/// called `anyone`. If no line is left, there is one table with no rows.
pub fn call_sheets(
    project: &Project,
    options: &CallSheetOptions,
) -> Result<Vec<Table>, ExportError> {
    Ok(sessions(project, options, None)?.tables)
}

/// The same, in the language of `translation` if there is one.
pub fn sessions(
    project: &Project,
    options: &CallSheetOptions,
    translation: Option<&Review<'_>>,
) -> Result<Sessions, ExportError> {
    let (model, mut budget) = (&project.model, Budget::new());
    let survey = Survey::new(model, options.speaker_key.as_deref());
    let roster =
        Roster::new(options.cast.as_ref(), translation.and_then(|it| it.language.as_deref()))?;
    let casting = Casting::new(&survey, &roster.roles, &mut budget)?;
    let script = Script::new(&casting, &mut budget)?;
    let mut parts = Vec::from_iter(script.parts.iter().filter(|part| is_voiced(model, part.line)));
    parts.sort_by_key(|part| part.speaker.is_none());

    let (mut booked, mut characters) = (Vec::new(), AHashMap::<_, AHashSet<_>>::new());
    for part in parts {
        for booking in roster.bookings(&casting, part) {
            budget.spend(booking.actor.len() + booking.character.len())?;
            let character =
                if options.cast.is_some() { &booking.character } else { &booking.actor };
            characters
                .entry(fold_word(&part.line.name))
                .or_default()
                .insert(character.to_lowercase());
            booked.push((part, booking));
        }
    }
    let translated = translation.map(|review| {
        AHashMap::from_iter(review.translated.iter().map(|it| (fold_word(&it.source.id), it)))
    });
    let mut writer = Writer {
        script: &script,
        roster: &roster,
        options,
        translated: translated.as_ref(),
        sessions: Sessions::default(),
    };
    writer.sessions.takes.language = translation.and_then(|it| it.language.clone());
    let wanted = options.actor.as_deref().map(str::to_lowercase);
    let (mut sheets, mut listed) = (BTreeMap::<_, (String, Vec<_>)>::new(), AHashSet::new());
    for (part, booking) in booked {
        let id = fold_word(&part.line.name);
        let sharer = wanted.as_ref().filter(|&wanted| {
            booking.actor == ANYONE
                && sheets.contains_key(wanted)
                && !rules_out(&survey, part, wanted)
        });
        let actor = sharer.cloned().unwrap_or_else(|| booking.actor.to_lowercase());
        let (name, rows) =
            sheets.entry(actor.clone()).or_insert_with(|| (booking.actor.clone(), Vec::new()));
        let is_wanted = wanted.as_ref().is_none_or(|wanted| *wanted == actor);
        if !is_wanted || !listed.insert((actor, booking.character.to_lowercase(), id.clone())) {
            continue;
        }
        let translated = translated.as_ref().map(|all| all.get(&*id).copied());
        if translated.is_some_and(|it| it.is_none()) && !part.line.text.trim().is_empty() {
            writer.sessions.untranslated.insert(part.line.name.clone());
            continue;
        }
        let booking =
            if sharer.is_some() { booking } else { Booking { actor: name.clone(), ..booking } };
        if let Some(row) =
            writer.row(part, &booking, translated.flatten(), characters[&id].len() > 1)
        {
            budget.spend(row.iter().map(|cell| size_of::<String>() + cell.len()).sum())?;
            rows.push(row);
        }
    }
    if let Some(actor) =
        options.actor.as_ref().filter(|it| !sheets.contains_key(&it.to_lowercase()))
    {
        return Err(ExportError::unknown("actor", actor, sheets.values().map(|(name, _)| &**name)));
    }
    Ok(writer.finish(sheets.into_values().filter(|(_, rows)| !rows.is_empty()).collect()))
}

struct Writer<'w> {
    script: &'w Script<'w>,
    roster: &'w Roster<'w>,
    options: &'w CallSheetOptions,
    /// By folded id.
    translated: Option<&'w AHashMap<Cow<'w, str>, &'w Translated>>,
    sessions: Sessions,
}

impl Writer<'_> {
    /// With a cell for each column that there may be. `None` if the options leave it out.
    fn row(
        &mut self,
        part: &Part<'_>,
        booking: &Booking,
        translated: Option<&Translated>,
        has_others: bool,
    ) -> Option<Vec<String>> {
        let (line, has_cast) = (part.line, self.options.cast.is_some());
        let variants =
            translated.map_or_else(|| vec![(String::new(), line.text.clone())], |it| it.variants());
        let labelled = variants.iter().map(|(keys, text)| match keys.trim() {
            "" => text.clone(),
            keys => format!("({keys}) {text}"),
        });
        let text = Vec::from_iter(labelled).join("\n");
        let since = self.options.since.as_ref();
        let (change, was) =
            match since.map(|it| it.text(&booking.actor, &booking.character, &line.name)) {
                Some(Some(was)) if words(was) == words(&text) => return None,
                Some(Some(was)) => ("reworded", was),
                Some(None) => ("new", ""),
                None => ("", ""),
            };

        let own = translated.map(Translated::audio).unwrap_or_default();
        let audio = match &own[..] {
            [] => vec![audio_of(line).map(|(_, audio)| audio)],
            own => own.iter().map(|audio| Some(&**audio)).collect(),
        };
        let take = |&audio: &_| {
            self.roster.take(booking, (&line.name, audio, !own.is_empty()), has_others)
        };
        let takes = Vec::from_iter(audio.iter().map(take));
        if translated.is_some_and(Translated::has_unvoiced_variants) {
            self.sessions.unvoiced_variants.insert(line.name.clone());
        }
        // The recording of a reworded line is of its old words.
        if change == "reworded" {
            self.sessions.outdated.extend(takes.iter().filter(|_| has_cast).map(Take::file_name));
        } else if self.options.unrecorded
            && self.is_recorded(line, booking, &takes, translated.is_none() || !own.is_empty())
        {
            return None;
        }
        self.sessions.uncast.extend((booking.actor == NOT_CAST).then(|| booking.character.clone()));

        let production = line.production();
        let files = Vec::from_iter(takes.iter().filter(|_| has_cast).map(|take| take.file_name()));
        Some(vec![
            booking.actor.clone(),
            line.name.clone(),
            text,
            self.script.situation(part),
            self.script.answers(part, |line| {
                Some(self.translated?.get(&*fold_word(&line.name))?.variants().pop()?.1)
            }),
            self.script.survey.model.rules[part.rule].name.clone(),
            Vec::from_iter(audio.into_iter().flatten()).join("\n"),
            booking.character.clone(),
            production.note.clone().unwrap_or_default(),
            production.status.clone().unwrap_or_default(),
            translated.map(|_| line.text.clone()).unwrap_or_default(),
            files.join("\n"),
            variants.iter().map(|(_, text)| count_words(text)).sum::<usize>().to_string(),
            change.into(),
            was.into(),
        ])
    }

    /// Notes each take that is not. `is_own` if the audio that they name is this language's.
    fn is_recorded(
        &mut self,
        line: &Line,
        booking: &Booking,
        takes: &[Take<'_>],
        is_own: bool,
    ) -> bool {
        let Sessions { takes: Takes { outstanding, .. }, unchecked, unusable, .. } =
            &mut self.sessions;
        let before = outstanding.len();
        for take in takes {
            let verdict = match (&self.options.assets, &take.audio) {
                (Some(assets), _) => assets.judge(take),
                (None, Some(_)) if is_own => Verdict::Found,
                (None, _) => Verdict::Missing(String::new()),
            };
            match verdict {
                Verdict::Found => continue,
                Verdict::Unchecked(why) => {
                    _ = unchecked.entry(why).or_default().insert(line.name.clone())
                }
                Verdict::Unusable(ref what) => _ = unusable.insert(what.clone()),
                Verdict::Missing(_) => {}
            }
            let actor = Some(booking.actor.clone()).filter(|actor| actor != NOT_CAST);
            let (id, file) = (line.name.clone(), take.file_name());
            outstanding.push(Outstanding { id, at: line.at, actor, file, verdict });
        }
        outstanding.len() == before
    }

    fn finish(mut self, mut sheets: Vec<(String, Vec<Vec<String>>)>) -> Sessions {
        if sheets.is_empty() {
            sheets.push((self.options.actor.as_deref().unwrap_or(ANYONE).into(), Vec::new()));
        }
        let (has_cast, all) = (self.options.cast.is_some(), [CALL_SHEET, &MORE_COLUMNS].concat());
        let is_kept = Vec::from_iter((0..all.len()).map(|column| {
            let is_used =
                sheets.iter().flat_map(|(_, rows)| rows).any(|row| !row[column].is_empty());
            column < CALL_SHEET.len() || is_used && (has_cast || column != WORDS)
        }));
        let kept = |row: Vec<String>| {
            Vec::from_iter(row.into_iter().zip(&is_kept).filter(|it| *it.1).map(|it| it.0))
        };
        for (name, mut rows) in sheets {
            let (lines, words) =
                (rows.len(), rows.iter().filter_map(|it| it[WORDS].parse::<usize>().ok()).sum());
            if has_cast && lines > 0 {
                let mut total = vec![String::new(); all.len()];
                total[TEXT] = format!("Total: {lines} line{}", if lines == 1 { "" } else { "s" });
                (total[0], total[WORDS]) = (name.clone(), format!("{words}"));
                rows.push(total);
            }
            let headings = kept(all.iter().map(|&heading| heading.into()).collect());
            self.sessions.tables.push(Table::new(
                &name,
                headings,
                rows.into_iter().map(kept).collect(),
            ));
            self.sessions.totals.push([lines, words]);
        }
        self.sessions
    }
}

/// Chinese and Japanese have no blanks, and are counted by the character.
fn count_words(text: &str) -> usize {
    let is_wide = |c: char| c.is_alphanumeric() && width(c.encode_utf8(&mut [0; 4])) > 1;
    let narrow = text.split(|c: char| c.is_whitespace() || is_wide(c));
    narrow.filter(|word| word.contains(char::is_alphanumeric)).count()
        + text.matches(is_wide).count()
}

/// Whether the part is written in a rule that says `who!=actor`. `actor` is folded.
fn rules_out(survey: &Survey<'_>, part: &Part<'_>, actor: &str) -> bool {
    let (model, rule) = (survey.model, &survey.model.rules[part.rule]);
    let own_lines = rule.groups.first().map(|&id| &model.groups[id]).filter(|group| group.inline);
    let is_own = own_lines
        .is_some_and(|it| it.lines.as_ptr_range().contains(&std::ptr::from_ref(part.line)));
    let mut criteria = rule.criteria.iter().take(MAX_EXPANSION).map(|&id| &model.criteria[id]);
    is_own
        && part.line.options.by.is_none()
        && criteria.any(|criterion| match &criterion.test {
            Test::Word { key, words, negated: true, .. } if criterion.required => {
                fold_key(key) == fold_key(survey.speaker_key)
                    && words.iter().take(MAX_EXPANSION).any(|word| fold_word(word) == actor)
            }
            _ => false,
        })
}

/// In `.txt`, `print` and `entityio` lines are not for actors.
fn is_voiced(model: &Model, line: &Line) -> bool {
    audio_of(line).is_some() || !is_relay(model, line) && !is_txt(model, line)
}
