//! Why a command stopped.

use sayso::{Capacity, Config};
use std::{fmt, path::Path};

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// A fault in the input, or a failed expectation.
    Fault(String),
    /// The same, when it has been shown already.
    Reported,
    /// The arguments make no sense.
    Usage(String),
    /// The results cannot be written.
    Output(std::io::Error),
}

impl Failure {
    pub fn new(message: impl fmt::Display) -> Self {
        Self::Fault(message.to_string())
    }

    /// A fault in the file at `path`.
    pub fn at(path: &Path, message: impl fmt::Display) -> Self {
        Self::Fault(format!("{}: {message}", path.display()))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fault(message) | Self::Usage(message) => f.write_str(message),
            Self::Reported => f.write_str("stopped by the errors above"),
            Self::Output(error) => write!(f, "cannot write the results: {error}"),
        }
    }
}

impl From<sayso::Error> for Failure {
    fn from(error: sayso::Error) -> Self {
        match &error {
            sayso::Error::DatabaseNeeded(name) => Self::new(format_args!(
                "{error}; add it or its script, such as {name}.say, to the command"
            )),
            &sayso::Error::Full(capacity) => match room_for(capacity) {
                Some(room) => Self::new(format_args!(
                    "the capacity `{}` is used up: it is {room} here, and a game sets its own",
                    capacity.name()
                )),
                None => Self::new(error),
            },
            _ => Self::new(error),
        }
    }
}

/// In the runtimes that the tools make. A log brings capacities of its own.
fn room_for(capacity: Capacity) -> Option<u32> {
    let config = Config::roomy();
    Some(match capacity {
        Capacity::Speakers => config.speakers,
        Capacity::SpeakerFacts => config.speaker_facts,
        Capacity::SpeakerMemory => config.speaker_memory,
        Capacity::WorldFacts => config.world_facts,
        Capacity::WorldMemory => config.world_memory,
        Capacity::RegionFacts => config.region_facts,
        Capacity::Names => config.names,
        Capacity::Marks => config.marks,
        Capacity::UsedLines => config.used_lines,
        Capacity::Pending => config.pending,
        Capacity::PendingFacts => config.pending_facts,
        Capacity::Cues => config.cues,
        Capacity::Listeners => config.listeners,
        Capacity::Conversations => config.conversations,
        Capacity::Members => config.members,
        _ => return None,
    })
}

impl From<sayso_story::Error> for Failure {
    fn from(error: sayso_story::Error) -> Self {
        match error {
            sayso_story::Error::Runtime(error) => error.into(),
            error => Self::new(error),
        }
    }
}

impl From<sayso_compiler::export::ExportError> for Failure {
    fn from(error: sayso_compiler::export::ExportError) -> Self {
        Self::new(error)
    }
}

/// `; did you mean "…"?` if one of `names` is near `unknown`, and otherwise nothing.
pub fn did_you_mean<'a>(unknown: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let near = sayso_compiler::suggest::suggest(unknown, names);
    near.map(|name| format!("; did you mean \"{name}\"?")).unwrap_or_default()
}
