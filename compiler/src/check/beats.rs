//! Beats whose point of no return comes so late that an interruption replays much of them.

use super::{Context, Findings, quoted};
use crate::model::{Interval, Line, PointOfNoReturn, Time};

const SECOND: Time = 1_000_000;
const LATEST_POINT: Time = SECOND * 3 / 2;
/// How long the runtime, and so `sayso play`, takes a line to be if it states no duration.
const DEFAULT_DURATION: Time = 2 * SECOND;
/// The pace of everyday speech, which is nearer to how long its audio will be.
const CHARACTERS_A_SECOND: Time = 15;

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    for (id, rule) in
        context.rules().filter(|(_, rule)| rule.beat.is_some() && rule.keeps_place.is_none())
    {
        let Some(&group) = rule.groups.first() else { continue };
        let lines = &context.model.groups[group].lines;
        let marked = lines.iter().position(|line| line.options.point_of_no_return.is_some());
        let Some((line, before)) = lines.get(..=marked.unwrap_or(0)).and_then(<[_]>::split_last)
        else {
            continue;
        };
        let played = time_to_point(before, line, |_| DEFAULT_DURATION);
        let spoken = time_to_point(before, line, |line| {
            line.text.chars().count() as Time * SECOND / CHARACTERS_A_SECOND
        });
        if played.min(spoken) > LATEST_POINT {
            let [played, spoken] =
                [played, spoken].map(|time| format!("{:.1} s", time as f64 / SECOND as f64));
            let mut message = format!(
                "the point of no return in rule {} comes about {played} into its beat",
                quoted(&rule.name)
            );
            if spoken != played {
                message += &format!(", or {spoken} once it is voiced at an everyday pace");
            }
            let help = match marked {
                Some(_) => "an interruption before it replays the beat; put it in the first 1.5 s",
                None => "unmarked, it is the end of the first line; put [!] in the first 1.5 s",
            };
            findings.add("late-point-of-no-return", line.at, message).rule(id).help(help);
        }
    }
}

/// The least that it can be, from the start of the first line.
fn time_to_point(before: &[Line], line: &Line, estimate: fn(&Line) -> Time) -> Time {
    let duration = |line: &Line| line.options.duration.unwrap_or_else(|| estimate(line));
    let within = match line.options.point_of_no_return {
        Some(PointOfNoReturn::Time(time)) => time,
        Some(PointOfNoReturn::Mark(thousandths)) => {
            duration(line).saturating_mul(thousandths.into()) / 1000
        }
        Some(PointOfNoReturn::Reported) => 0,
        None => duration(line),
    };
    let least = |wait: Option<Interval>| wait.map_or(0, |wait| wait.low);
    let earlier = before.iter().flat_map(|line| [duration(line), least(line.options.delay)]);
    let predelays = before.iter().chain([line]).skip(1).map(|line| least(line.options.predelay));
    earlier.chain(predelays).fold(within, Time::saturating_add)
}
