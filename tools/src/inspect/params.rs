//! What a view is asked.

use crate::{Failure, Result};
use sayso::{SECOND, Time};
use std::str::FromStr;

/// Names and values, as in a URL's query.
#[derive(Debug, Default)]
pub struct Params(Vec<(String, String)>);

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Params {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl Params {
    pub(super) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |it| it.0 == name).map(|it| &*it.1)
    }

    /// An empty one counts as not given.
    pub(super) fn text<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.all(name).next().filter(|it| !it.is_empty())
    }

    pub(super) fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let wrong = |_| Failure::Usage(format!("`{name}` must be a number"));
        self.text(name).map(|text| text.parse().map_err(wrong)).transpose()
    }

    /// From seconds. A time before 0 is 0.
    pub(super) fn time(&self, name: &str) -> Result<Option<Time>> {
        Ok(self.number::<f64>(name)?.map(|seconds| (seconds * SECOND as f64).round() as Time))
    }
}
