//! Why a command stopped.

use sayso::Config;
use std::{fmt, io, path::Path};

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
    Output(io::Error),
}

impl Failure {
    pub fn new(message: impl fmt::Display) -> Self {
        Self::Fault(message.to_string())
    }

    /// A fault in the file at `path`.
    pub fn at(path: &Path, message: impl fmt::Display) -> Self {
        Self::Fault(format!("{}: {message}", path.display()))
    }

    /// Whether whoever reads the results has seen enough, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        // Windows' ERROR_PIPE_NOT_CONNECTED has no kind of its own.
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe
            || cfg!(windows) && error.raw_os_error() == Some(233))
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
            // This is in the runtimes that the tools make. A log brings capacities of its own.
            &sayso::Error::Full(capacity) => Self::new(format_args!(
                "the capacity `{}` is used up: it is {} here, and a game sets its own",
                capacity.name(),
                Config::roomy().capacity_mut(capacity)
            )),
            _ => Self::new(error),
        }
    }
}

impl From<sayso_agents::navigation::Error> for Failure {
    fn from(error: sayso_agents::navigation::Error) -> Self {
        Self::new(error)
    }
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
