//! A table that holds each distinct run of records once.

use ahash::AHashMap;
use sayso_kernel::format::Span;
use std::hash::Hash;

#[derive(Default)]
pub struct Pool<T> {
    records: Vec<T>,
    starts: AHashMap<Box<[T]>, u32>,
}

impl<T: Copy + Eq + Hash> Pool<T> {
    pub fn span(&mut self, run: &[T]) -> Span {
        if run.is_empty() {
            return Span::default();
        }
        let start = self.starts.get(run).copied().unwrap_or_else(|| {
            let start = self.records.len() as u32;
            self.records.extend(run);
            self.starts.insert(run.into(), start);
            start
        });
        Span { start, len: run.len() as u32 }
    }

    pub fn position(&mut self, record: T) -> u32 {
        self.span(&[record]).start
    }

    pub fn into_records(self) -> Vec<T> {
        self.records
    }
}
