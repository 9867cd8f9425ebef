//! Zips, saves and logs have lengths and checksums, which nearly any mutation would break. Their
//! inputs are therefore bare parts, and the target builds a sound file around them.

use std::sync::{Arc, Mutex};

pub const SEPARATOR: &[u8] = b"\n--8<--\n";

pub fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    memchr::memmem::find(bytes, wanted)
}

pub fn split(mut input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(end) = find(input, SEPARATOR) {
        parts.push(&input[..end]);
        input = &input[end + SEPARATOR.len()..];
    }
    parts.push(input);
    parts
}

/// Recomputes the checksum of the database or save that `bytes` starts with.
pub fn reseal(bytes: &mut [u8]) {
    let stated = bytes.get(16..24).map(|length| u64::from_le_bytes(length.try_into().unwrap()));
    if let Some(file) = stated.and_then(|length| bytes.get_mut(..length as usize)) {
        sayso_kernel::container::reseal(file);
    }
}

/// Records a runtime, as the parts of a log.
pub struct Recorder(Arc<Mutex<Vec<Vec<u8>>>>);

impl Recorder {
    pub fn start(runtime: &mut sayso::Runtime) -> Self {
        let frames = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&frames);
        let keep = move |frame: &[u8]| sink.lock().unwrap().push(frame.to_vec());
        runtime.start_recording(Box::new(keep)).unwrap();
        Self(frames)
    }

    pub fn parts(self) -> Vec<u8> {
        let frames = self.0.lock().unwrap();
        let records = frames.iter().skip(1).map(|frame| {
            &frame[frame.iter().position(|&byte| byte < 0x80).unwrap() + 1..frame.len() - 2]
        });
        records.collect::<Vec<_>>().join(SEPARATOR)
    }
}
