//! The format's limits, and what a writer is told on passing one.

use crate::diagnostic::{Diagnostic, Severity};
use crate::model::{Interval, Model, Place, Score, Time};
use sayso_kernel::format::{
    self, Excess, MAX_NAME_BYTES, MAX_STEPS, MAX_TEXT_BYTES, MAX_TIME, MAX_WEIGHT, Wide,
};

/// One oversized definition can be used thousands of times.
const MAX_FAULTS: usize = 50;

/// For a model whose tables are past a limit, or that no file could hold.
pub fn too_large(model: &Model, excess: Option<Excess>) -> Diagnostic {
    let message = match excess {
        None => "the database would be larger than 2 GB; split it into regions".into(),
        Some(Excess::Name) => format!("a name or path is longer than {MAX_NAME_BYTES} bytes"),
        Some(Excess::Text) => format!("some text is longer than {MAX_TEXT_BYTES} bytes"),
        Some(Excess::Steps) => format!(
            "the rules come to more than {MAX_STEPS} tests, lines and effects, counting a \
             criterion's tests each time that it is used; use large criteria in fewer rules"
        ),
    };
    Diagnostic::new(model, Place::default(), Severity::Error, "limit", message)
}

/// Converts the model's numbers to the format's, noting each that does not fit.
#[derive(Default)]
pub struct Limits {
    faults: Vec<(Place, String)>,
}

impl Limits {
    pub fn passed(&mut self, at: Place, message: String) {
        let fault = (at, message);
        if self.faults.len() < MAX_FAULTS && !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    pub fn is_clean(&self) -> bool {
        self.faults.is_empty()
    }

    pub fn into_diagnostics(mut self, model: &Model) -> Vec<Diagnostic> {
        self.faults.sort();
        let error = |(at, message)| Diagnostic::new(model, at, Severity::Error, "limit", message);
        self.faults.into_iter().map(error).collect()
    }

    /// The runtime would refuse a line with more, and only when it came to be spoken.
    pub fn effects(&mut self, count: usize, what: &str, at: Place) {
        if count > format::MAX_EFFECTS {
            self.passed(at, format!("a line may have {} {what} at most", format::MAX_EFFECTS));
        }
    }

    pub fn weight(&mut self, weight: Score, at: Place) -> Wide {
        if !(-MAX_WEIGHT..=MAX_WEIGHT).contains(&weight.thousandths()) {
            let limit = Score::from_thousandths(MAX_WEIGHT);
            self.passed(at, format!("a weight or score may be {limit} at most, not {weight}"));
        }
        Wide::from_signed(weight.thousandths())
    }

    pub fn time(&mut self, time: Time, at: Place) -> Wide {
        if time > MAX_TIME {
            let limit = MAX_TIME / 1_000_000;
            self.passed(at, format!("a time may be {limit} seconds at most"));
        }
        Wide::new(time)
    }

    /// An absent interval is stored as 0.
    pub fn interval(&mut self, interval: Option<Interval>, at: Place) -> format::Interval {
        let Interval { low, high } = interval.unwrap_or_default();
        format::Interval { low: Wide::new(low), high: self.time(high, at) }
    }
}
