//! Level files: an area graph with one statement a line, for play files and `sayso simulate`.

use crate::{Failure, Result, words::Words};
use sayso_story::Level;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Default)]
struct Draft {
    start: Option<u32>,
    exit: Option<u32>,
    /// Each area's height, and whether it is safe. A link is enough to make one.
    areas: BTreeMap<u32, (f32, bool)>,
    links: Vec<(u32, u32, f32)>,
    caches: Vec<(u32, String)>,
}

pub(crate) fn area(words: &mut Words<'_>) -> Result<u32> {
    words.parsed(|word| word.parse().ok()).ok_or_else(|| words.unexpected("an area's number"))
}

impl Draft {
    fn statement(&mut self, words: &mut Words<'_>) -> Result {
        if words.keyword("link") {
            let link = (area(words)?, area(words)?, words.number("a length")?);
            if link.2 < 0.001 {
                return Err(Failure::new("a length must be 0.001 or more"));
            }
            [link.0, link.1].into_iter().for_each(|id| _ = self.areas.entry(id).or_default());
            self.links.push(link);
        } else if words.keyword("area") {
            let (height, safe) = self.areas.entry(area(words)?).or_default();
            *safe |= words.keyword("safe");
            if words.keyword("height") {
                *height = words.number("a height")?;
            }
            *safe |= words.keyword("safe");
        } else if words.keyword("cache") {
            let kind = words.word("a kind of cache")?;
            self.caches.push((area(words)?, kind));
        } else {
            let is_start = words.keyword("start");
            if !is_start && !words.keyword("exit") {
                return Err(words.unexpected("start, exit, link, area or cache"));
            }
            if (if is_start { &mut self.start } else { &mut self.exit })
                .replace(area(words)?)
                .is_some()
            {
                return Err(Failure::new("a level has one start and one exit"));
            }
        }
        words.finish()
    }
}

/// `path` is what errors call the file.
pub fn parse(path: &Path, text: &str) -> Result<Level> {
    let mut draft = Draft::default();
    for (number, line) in (1u64..).zip(text.lines()) {
        let mut words = Words::new(line);
        if !words.is_done() {
            draft.statement(&mut words).map_err(|why| {
                let column = line[..words.span().start].chars().count() + 1;
                Failure::new(format_args!("{}:{number}:{column}: {why}", path.display()))
            })?;
        }
    }
    let ends = draft.start.zip(draft.exit);
    let (start, exit) = ends
        .ok_or_else(|| Failure::at(path, "a level needs a \"start\" line and an \"exit\" line"))?;
    let mut level = Level::new(start, exit);
    for (id, (height, is_safe)) in draft.areas {
        if is_safe {
            level.safe_area(id, height)
        } else {
            level.area(id, height)
        };
    }
    draft.links.into_iter().for_each(|(from, to, length)| _ = level.link(from, to, length));
    (0..).zip(draft.caches).for_each(|(spot, (area, kind))| _ = level.cache(spot, area, &kind));
    Ok(level)
}
