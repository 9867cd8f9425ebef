//! The cast: which actors record which characters and voice types, in which languages.

use crate::decode::Encoding;
use crate::limits::MAX_CAST;
use crate::sheet::{self, Anomaly, Grid, Row};
use crate::translation::{USE_UTF8, language_tag};

/// The headings of each column: the actor, what they play, and the language.
const HEADINGS: [&[&str]; 3] = [
    &["actor", "voiceactor"],
    &["character", "role", "plays", "voicetype", "speaker"],
    &["language"],
];

/// Who plays whom.
#[derive(Clone, Debug, Default)]
pub struct Cast {
    pub(super) members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub actor: String,
    pub role: Role,
    /// `None` for the script's own.
    pub language: Option<String>,
}

/// The facts that tell a character or a voice type from the others. A bare name has no key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Role(pub Vec<(Option<String>, String)>);

impl Role {
    pub fn name(&self) -> String {
        Vec::from_iter(self.0.iter().map(|(_, value)| &**value)).join(" ")
    }

    pub fn is(&self, other: &Self) -> bool {
        let fold = |(key, value): &(Option<String>, String)| {
            format!("{}={value}", key.as_deref().unwrap_or("who")).to_ascii_lowercase()
        };
        self.0.iter().map(fold).eq(other.0.iter().map(fold))
    }

    /// `odo`, `Old Tom`, or `voice=grunt gender=female`.
    fn parse(text: &str) -> Option<Self> {
        if !text.contains('=') {
            return Some(Self(vec![(None, text.into())]));
        }
        let text = Vec::from_iter(text.split('=').map(str::trim)).join("=");
        let fact = |word: &str| match word.split_once('=') {
            Some((key, value)) if key.is_empty() || value.is_empty() || value.contains('=') => None,
            Some((key, value)) => Some((Some(key.into()), value.into())),
            None => Some((None, word.into())),
        };
        text.split_whitespace().map(fact).collect::<Option<_>>().map(Self)
    }
}

impl Cast {
    /// Reads a sheet with the columns Actor, Character and perhaps Language. An error names the
    /// place and the cause.
    pub fn read(bytes: &[u8], encoding: Option<Encoding>) -> Result<Self, String> {
        let (grids, is_exact) = sheet::read_cells(bytes, encoding)?;
        if !is_exact {
            return Err(format!("it is not UTF-8, so its names could be garbled; {USE_UTF8}"));
        }
        let mut cast = Self::default();
        grids.iter().try_for_each(|grid| cast.add(grid))?;
        match cast.members.is_empty() {
            true => {
                Err("it casts nobody; it needs rows under the headings Actor and Character".into())
            }
            false => Ok(cast),
        }
    }

    fn add(&mut self, grid: &Grid) -> Result<(), String> {
        let mut header = None;
        for (&number, row) in &grid.rows {
            let found = HEADINGS.map(|headings| column(row, headings));
            if found[0].is_some() && found[1].is_some() {
                header = Some((number, found));
                continue;
            }
            let Some((header, columns)) = header else { continue };
            let cells = columns.map(|column| sheet::cell_at(row, column?));
            let is_open = row.iter().any(|(_, cell)| cell.anomaly == Some(Anomaly::OpenQuote));
            if is_open || grid.widths.get(&number) > grid.widths.get(&header) {
                return Err(format!(
                    "row {number} has a comma outside quotes, or a quote that is not closed"
                ));
            }
            let [actor, roles, language] = cells.map(|cell| cell.map(|cell| &*cell.text));
            // A role with no actor is yet to be cast.
            let Some(actor) = actor.filter(|it| !it.starts_with("//")) else { continue };
            let roles =
                roles.ok_or_else(|| format!("row {number} does not say whom {actor} plays"))?;
            let refusal =
                |it| format!("row {number} has \"{it}\" where a tag belongs, such as fr or pt-BR");
            let language =
                language.map(|it| language_tag(it).ok_or_else(|| refusal(it))).transpose()?;
            for role in roles.split(['|', ',']).map(str::trim).filter(|it| !it.is_empty()) {
                let refusal = || {
                    format!("row {number} has \"{role}\", which is neither a name nor KEY=VALUE")
                };
                let role = Role::parse(role).ok_or_else(refusal)?;
                if self.members.len() == MAX_CAST {
                    return Err(format!("at row {number} it has more than {MAX_CAST} parts"));
                }
                self.members.push(Member { actor: actor.into(), role, language: language.clone() });
            }
        }
        Ok(())
    }
}

fn column(row: &Row, headings: &[&str]) -> Option<u32> {
    let headed = |heading| row.iter().find(|(_, cell)| sheet::plain_heading(&cell.text) == heading);
    headings.iter().find_map(|&heading| headed(heading)).map(|&(column, _)| column)
}
