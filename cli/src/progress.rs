//! A line that shows long work going on. It appears only on a terminal.

use sayso_compiler::diagnostic::printable;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Work that is over sooner than this shows nothing.
const TICK: Duration = Duration::from_millis(400);
/// Short enough that the line does not wrap, which would keep it from being erased.
const LONGEST_LABEL: usize = 50;

/// Shows until it is dropped.
pub struct Progress {
    done: Arc<AtomicUsize>,
    ticker: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start(label: impl AsRef<str>) -> Self {
        let done = Arc::new(AtomicUsize::new(0));
        let ticker = io::stderr().is_terminal().then(|| {
            let label = printable(label.as_ref()).chars().take(LONGEST_LABEL).collect();
            let ((stop, stopped), done) = (mpsc::channel(), done.clone());
            Some((stop, thread::Builder::new().spawn(move || tick(label, &done, &stopped)).ok()?))
        });
        Self { done, ticker: ticker.flatten() }
    }

    /// For work that prints as it goes: on a terminal, those results are progress enough.
    pub fn unless_results_show(label: impl AsRef<str>) -> Self {
        if io::stdout().is_terminal() {
            return Self { done: Arc::default(), ticker: None };
        }
        Self::start(label)
    }

    /// Counts one more item done.
    pub fn step(&self) {
        self.done.fetch_add(1, Relaxed);
    }
}

fn tick(label: String, done: &AtomicUsize, stopped: &mpsc::Receiver<()>) {
    let (start, mut width) = (Instant::now(), 0);
    while stopped.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
        let line = match (done.load(Relaxed), start.elapsed().as_secs()) {
            (0, seconds) => format!("{label}... {seconds} s"),
            (done, seconds) => format!("{label}... {done} in {seconds} s"),
        };
        width = line.len();
        let _ = write!(io::stderr(), "\r{line}");
    }
    if width > 0 {
        let _ = write!(io::stderr(), "\r{:width$}\r", "");
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, ticker)) = self.ticker.take() {
            drop(stop);
            let _ = ticker.join();
        }
    }
}
