//! Events as text for people: any number of lines, and none for what only programs want to know.
//! `{:#}` adds the details: lines' ids and payloads, and the director's lesser spawns.

use super::{Chosen, Event, Info, OwnedFact, Remark, Seconds, Spawn, Tagged, Unspoken};
use sayso::SECOND;
use sayso_compiler::diagnostic::printable;
use std::fmt::{self, Display, Formatter};

/// How many warnings are shown for a source that is compiled only on the way to something else.
const WARNINGS_SHOWN: usize = 3;
/// The width of the column of forms in `help`.
const FORM_WIDTH: usize = 36;

/// `1 rule`, `2 rules`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// In a sentence, to the millisecond as explanations give it.
impl Display for Seconds {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} s", Self(self.0 - self.0 % (SECOND / 1000)).as_f64())
    }
}

/// In whichever unit is easiest to read.
fn roughly(time: &Seconds) -> String {
    match time.as_f64() {
        seconds @ ..120.0 => format!("{seconds:.0} s"),
        seconds @ ..7200.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3600.0),
    }
}

/// Exactly one line, whatever `text` holds.
fn row(text: String) -> String {
    printable(&text).into_owned() + "\n"
}

/// A row with a time in its margin.
fn timed(time: &Seconds, text: String) -> String {
    row(format!("{:6.1}  {text}", time.as_f64()))
}

/// The row of a line. One with no text shows its id.
fn spoken(it: &Chosen, audience: &str, details: &str) -> String {
    let Chosen { time, speaker, rule, line, text, .. } = it;
    let said = if text.trim().is_empty() { format!("<{line}>") } else { text.replace('\n', " / ") };
    timed(time, format!("{speaker}{audience}: {said}  [{rule}{details}]"))
}

/// A rule or a line in a list.
fn item(name: &str, location: &Option<String>, text: &str) -> String {
    let location = location.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    let text = if text.is_empty() { String::new() } else { format!(" \"{text}\"") };
    format!("  {name}{location}{text}")
}

impl Display for OwnedFact {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}={}", self.owner, self.key, self.value)
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(f.alternate()).unwrap_or_default())
    }
}

impl Event {
    fn text(&self, details: bool) -> Option<String> {
        Some(match self {
            Self::Chosen(_) | Self::Verdict(_) | Self::WhyNotice { .. } | Self::Summary { .. } => {
                return None;
            }
            Self::Line { chosen, payload, audience, .. } => {
                let fields: String =
                    payload.0.iter().map(|(name, it)| format!(" {name}={it}")).collect();
                let details =
                    if details { format!(" {}{fields}", chosen.line) } else { String::new() };
                let audience = audience.as_ref().map(|it| format!(" (to {it})"));
                spoken(chosen, &audience.unwrap_or_default(), &details)
            }
            Self::Stopped { chosen: Chosen { time, speaker, .. }, reason } => match *reason {
                // A notice tells of a line that is unmounted before it starts.
                "ended" | "unmounted" => return None,
                "audio-failed" => timed(time, format!("({speaker}'s audio fails)")),
                "voice-stolen" => timed(time, format!("({speaker} is cut off, to free a voice)")),
                _ => timed(time, format!("({speaker} is cut off)")),
            },
            Self::Silence(Unspoken { time, speaker, concept, was_requested: true, .. }) => {
                timed(time, format!("({speaker} has no answer to {concept})"))
            }
            Self::Silence(it) => timed(&it.time, format!("(no answer to {})", it.concept)),
            Self::Waiting(Unspoken { time, speaker, concept, .. }) => {
                timed(time, format!("({speaker} waits to answer {concept})"))
            }
            Self::Dropped(Unspoken {
                time, speaker, concept, voice_limit: Some(limit), ..
            }) => timed(
                time,
                format!("({speaker} drops {concept}, as voices are limited to {limit})"),
            ),
            Self::Dropped(Unspoken { time, speaker, concept, .. }) => {
                timed(time, format!("({speaker} drops {concept}, as someone is talking)"))
            }
            Self::Notice { message, time } => timed(time, format!("({message})")),
            Self::Saved { file, time } => timed(time, format!("(saved {file})")),
            Self::Loaded { file, lost, time } => {
                let lost: String =
                    lost.iter().map(|it| format!("; {it} is gone, or is not mounted")).collect();
                timed(time, format!("(loaded {file}{lost})"))
            }
            Self::Note { text } => format!("# {text}"),

            Self::Speaker { speaker, name, parked, conversations, heard_by } => {
                let parts = [
                    (!name.eq_ignore_ascii_case(speaker)).then(|| format!("named {name}")),
                    parked.then(|| "parked".into()),
                    (!conversations.is_empty())
                        .then(|| format!("in {}", conversations.join(" within "))),
                    (!heard_by.is_empty()).then(|| format!("heard by {}", heard_by.join(", "))),
                    (heard_by.is_empty() && !parked).then(|| "heard by nobody".into()),
                ];
                format!("{speaker}: {}", Vec::from_iter(parts.into_iter().flatten()).join("; "))
            }
            Self::Fact(fact) => fact.to_string(),
            Self::Memory { fact, written_by, written_at, expires_at } => {
                let writer = written_by.as_deref().unwrap_or("the game");
                let expires = expires_at.map(|at| format!(", expires at {at}")).unwrap_or_default();
                format!("{fact} (written by {writer} at {written_at}{expires})")
            }
            Self::Moment { moment, time, speaker, concept, outcome } => {
                timed(time, format!("moment {moment}: {speaker} {concept}, {outcome}"))
            }
            Self::Listed { line, text, location, payload, duration, is_brief } => {
                let fields = payload.0.iter().map(|(name, it)| format!(" {name}={it}"));
                let more = format!(", {:.1} s{}", duration.as_f64(), String::from_iter(fields));
                row(item(line, location, text) + if *is_brief { "" } else { &more })
            }
            Self::Wear { last_new: None, .. } => "No line has been heard.".into(),
            Self::Wear { heard, different, span, last_new: Some(last_new) } => {
                let (lines, span, last_new) =
                    (count(*heard, "line"), roughly(span), roughly(last_new));
                let repeats = if heard > different { "\n heard   soonest    median" } else { "" };
                format!(
                    "Heard {lines} in {span}, {different} different. The last new one came after {last_new}.{repeats}"
                )
            }
            Self::WornLine { line, text, heard, soonest, median, .. } => {
                let (soonest, median) = (roughly(soonest), roughly(median));
                row(format!("{heard:6}{soonest:>10}{median:>10}{}", item(line, &None, text)))
            }
            Self::Help { form, about } if form.len() > FORM_WIDTH => {
                format!("  {form}\n  {:FORM_WIDTH$}  {about}", "")
            }
            Self::Help { form, about } => format!("  {form:FORM_WIDTH$}  {about}"),

            Self::Quest { explanation, is_brief: false, .. } => explanation.clone(),
            Self::Quest { quest, title, status, .. } => {
                format!("{status:9}  {quest}  {title}").trim_end().into()
            }
            Self::Change { quest, point, status, count, time, goal } => {
                let point = point.as_ref().map(|point| format!(".{point}")).unwrap_or_default();
                let state = count.zip(*goal).map(|(count, goal)| format!("{count} of {goal}"));
                timed(
                    time,
                    format!("(quest {quest}{point}: {})", state.as_deref().unwrap_or(status)),
                )
            }
            Self::Journal { time, entry, text, .. } => {
                format!("{:6.1}  journal {entry}: {text}", time.as_f64())
            }
            Self::Director { phase, progress, players, time } => {
                let players = players.iter().map(|it| format!("{} {}", it.player, it.intensity));
                let players = Vec::from_iter(players).join(", ");
                timed(
                    time,
                    format!("(director: {phase}, {progress}% of the way; intensity {players})"),
                )
            }
            Self::Track(it) => timed(&it.time, it.text(details)?),
            Self::Tracks { explanation, .. } => explanation.clone(),
            Self::Filled { time, explanation, .. } => format!("at {time}, {explanation}"),
            Self::Phase { phase, time } => timed(time, format!("(director: {phase})")),
            Self::Spawn(it) | Self::Despawn(it) if it.is_detail && !details => return None,
            Self::Spawn(it) | Self::Despawn(it) => {
                let Spawn { role, kind, count, area, side, time, .. } = it;
                let verb = if matches!(self, Self::Spawn(_)) { "spawn" } else { "despawn" };
                timed(
                    time,
                    format!("(director: {verb} {role}, {count} {kind} in area {area}, {side})"),
                )
            }
            Self::Simulation { summary, .. } | Self::Playtest { summary, .. } => summary.clone(),

            Self::Answer { rule: None, .. } => "no rule matches".into(),
            Self::Answer { rule: Some(rule), score, line, text } => {
                let text = text.as_ref().filter(|it| !it.is_empty()).map(|it| format!(" \"{it}\""));
                let (line, text) = (line.as_deref().unwrap_or("silence"), text.unwrap_or_default());
                row(format!("{rule} (score {}): {line}{text}", score.0))
            }
            Self::Ties { score, rules } => {
                format!("{}\t{}", score.0, row(rules.join(",").to_ascii_lowercase()))
            }
            Self::Explanation(explanation) => explanation.report.to_string(),
            Self::Why(why) => why.to_string(),
            Self::Tally(tally) | Self::ClosingTally(tally) => tally.to_string(),

            Self::Logged(chosen) => spoken(chosen, "", ""),
            Self::Restored { time } => timed(time, "(a save was loaded)".into()),
            Self::Transition { time, speaker, text, .. } => {
                timed(time, format!("{speaker}, {text}"))
            }
            Self::Difference { was, now } => {
                let side =
                    |sign: &str, Tagged::Chosen(it): &Tagged| sign.to_owned() + &spoken(it, "", "");
                was.iter()
                    .map(|it| side("-", it))
                    .chain(now.iter().map(|it| side("+", it)))
                    .collect()
            }
            Self::Capacity { name, given, peak, was_full, suggested } => {
                let peak =
                    peak.map_or("its use is not logged".into(), |it| format!("held {it} at most"));
                let full = if *was_full { ", and ran out" } else { "" };
                format!("{:<26}// was {given}{full}; {peak}", format!("{name} = {suggested}"))
            }
            Self::Budget { given, suggested } => {
                let size = |it: &Option<u64>| {
                    it.map_or("more than a config may have".into(), |it| {
                        format!("{} KB", it.div_ceil(1024))
                    })
                };
                format!(
                    "With these databases that takes {}, in place of {}.",
                    size(suggested),
                    size(given)
                )
            }
            Self::Replayed { time, lines, differences, edited, cut_short, .. } => {
                let (time, all) = (time.as_f64(), count(*lines, "line"));
                let cut = if *cut_short {
                    format!(" The log is cut short at {time} s.")
                } else {
                    String::new()
                };
                match (edited.is_empty(), *differences) {
                    (true, 0) => format!("Replayed {all} exactly, over {time} s.{cut}"),
                    (true, some) => {
                        format!("Replayed {all}, with {}.{cut}", count(some, "difference"))
                    }
                    (false, some) => format!(
                        "The edits to {} make {} to which lines are chosen, or when, among the \
                         log's {all}. Wording is not compared: a log holds no text.{cut}",
                        edited.join(", "),
                        count(some, "change")
                    ),
                }
            }
            Self::Listening { address } => format!("The inspector is at {address} until Ctrl-C."),
            Self::Coverage { rules, rules_heard, lines, lines_heard } => {
                let (rules, lines) = (count(*rules, "rule"), count(*lines, "line"));
                format!("Heard {rules_heard} of {rules}, and {lines_heard} of {lines}.")
            }
            Self::SilentConcept {
                concept,
                raised,
                silences,
                examined,
                obstacle,
                obstacle_count,
            } => {
                let among = if examined == silences {
                    String::new()
                } else {
                    format!(" of {examined} examined")
                };
                let why = obstacle.as_ref().zip(*obstacle_count);
                let why = why
                    .map(|(what, times)| format!("; in {times}{among}, {what}"))
                    .unwrap_or_default();
                row(format!("  {concept}: {silences} of {}{why}", count(*raised, "time")))
            }
            Self::OverusedLine { line, location, heard, within, text } => row(format!(
                "{}: {}, {heard} in all",
                item(line, location, text),
                count(*within, "time")
            )),
            Self::UnheardRule { rule, location } => row(item(rule, location, "")),
            Self::UnheardLine { line, location, text } => row(item(line, location, text)),

            Self::Diagnostic(diagnostic) => format!("{diagnostic}\n\n"),
            Self::Baseline { file, findings } => format!("{file}: {}", count(*findings, "finding")),
            Self::Built { file, rules, bytes, warnings } => {
                let counts =
                    [count(*rules, "rule"), count(*bytes, "byte"), count(*warnings, "warning")];
                format!("{file}: {}", counts.join(", "))
            }
            Self::Pack { file, translated, texts, bytes, .. } => {
                format!("{file}: {translated} of {}, {bytes} bytes", count(*texts, "text"))
            }
            Self::Ids { file, count: 0 } => format!("{file}: every line has an id"),
            Self::Ids { file, count: ids } => format!("{file}: {}", count(*ids, "new id")),
            Self::CallSheet { actor, lines, words } => {
                format!("{actor}: {}, {}", count(*lines, "line"), count(*words, "word"))
            }
            Self::Renamed { file, count: number } => format!("{file}: {}", count(*number, "place")),
            Self::Created { files: [script, play, ..] } => {
                let play = if play.contains(' ') { format!("\"{play}\"") } else { play.clone() };
                format!("Write in {script}, and hear it with:\n\n    sayso play --file {play}")
            }
            Self::Exported { file, count: number, unit } => {
                format!("{file}: {}", count(*number, unit))
            }
            Self::Info(info) => info.to_string(),
            Self::Caption(text) => format!("{text}\n"),
            Self::Remark(remark) => remark.to_string(),
        })
    }
}

impl Display for Remark {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Warning { place: Some(place), message } => {
                writeln!(f, "{place}: warning: {message}")
            }
            Self::Warning { message, .. } => writeln!(f, "warning: {message}"),
            Self::Mistake(it) if it.line == 0 => write!(f, "{}: {}", it.severity, it.message),
            Self::Mistake(mistake) => write!(f, "{mistake}"),
            Self::Compiled(diagnostics) => {
                let (errors, warnings): (Vec<_>, Vec<_>) =
                    diagnostics.iter().partition(|it| it.is_error());
                warnings.iter().take(WARNINGS_SHOWN).try_for_each(|it| writeln!(f, "{it}"))?;
                if warnings.len() > WARNINGS_SHOWN {
                    let more = count(warnings.len() - WARNINGS_SHOWN, "more warning");
                    writeln!(f, "and {more}, which `sayso build` lists")?;
                }
                errors.iter().try_for_each(|error| writeln!(f, "{error}"))
            }
            Self::Reloaded(path) => writeln!(f, "reloaded {}", path.display()),
            Self::NotReloaded(path, why) => {
                why.iter().try_for_each(|why| writeln!(f, "error: {why}"))?;
                writeln!(f, "{} was not reloaded; its old rules are still running", path.display())
            }
        }
    }
}

impl Display for Info {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut put =
            |label: &str, value: &dyn Display| f.write_str(&row(format!("{label:<16}{value}")));
        put("name", &self.name)?;
        put("format version", &self.format_version)?;
        put("checksum", &self.checksum)?;
        self.counts.0.iter().try_for_each(|(what, number)| put(what, number))?;
        put("size", &count(self.bytes, "byte"))?;
        self.sections.0.iter().try_for_each(|(tag, bytes)| put(&format!("  {tag}"), bytes))?;
        let each =
            self.matching_bytes / self.counts.0.first().map_or(1, |(_, rules)| *rules.max(&1));
        put("matching data", &format!("{}, {each} a rule", count(self.matching_bytes, "byte")))?;
        let (splits, blocks) = (count(self.splits, "split"), count(self.blocks, "block"));
        put("buckets", &format!("{}, with {splits} and {blocks}", self.buckets))?;
        let (median, most) = (self.median_bucket_rules, self.most_bucket_rules);
        put("rules a bucket", &format!("median {median}, most {most}"))?;
        put("outside lanes", &count(self.rules_outside_lanes, "rule"))?;
        if !self.costliest.is_empty() {
            f.write_str("\nCostliest buckets:\n")?;
        }
        self.costliest.iter().try_for_each(|it| {
            let path = if it.path.is_empty() { "every query".into() } else { it.path.join(", ") };
            let (rules, tests) = (count(it.rules, "rule"), count(it.tests, "test"));
            f.write_str(&row(format!("  {path}: {rules}, {tests}, cost {}", it.cost)))?;
            it.causes.iter().try_for_each(|cause| f.write_str(&row(format!("    {cause}"))))
        })
    }
}
