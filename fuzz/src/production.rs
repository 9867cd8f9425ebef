//! What a recording studio sends back: casts, earlier call sheets and audio.

use crate::{pace::goes_deep, samples};
use sayso_compiler::export::{self, CallSheetOptions, Cast};
use sayso_compiler::{MemoryFiles, Options, Project, read_text};
use sayso_tools::production::Recordings;
use std::cell::RefCell;

const CAST: &str = "Actor,Character,Language\nAnn,ada,\nBo,who=bram mood=1,\nCy,anyone,fr\n";
const SCRIPT: &str = "rule A { concept C criteria who=ada line a \"One.\" }
    rule B { concept C criteria who=bram line b \"Two.\" sound=\"b.wav\" }";

thread_local! {
    static PROJECT: RefCell<Project> = read_text("a.say", SCRIPT, &Options::default()).into();
}

fn call_sheets(options: &CallSheetOptions) -> Option<String> {
    let tables = PROJECT.with_borrow(|project| export::call_sheets(project, options)).ok()?;
    Some(export::to_csv(&tables))
}

/// The first byte says what the rest is.
pub fn run(input: &[u8]) -> bool {
    let Some((kind, bytes)) = input.split_first() else { return false };
    let mut options = CallSheetOptions::default();
    match kind % 3 {
        0 => {
            options.cast = Cast::read(bytes, None).ok();
            options.cast.is_some() && goes_deep() && call_sheets(&options).is_some()
        }
        1 => {
            _ = export::read_earlier("a.csv", bytes, None);
            let mut sheets = export::EarlierSheets::default();
            sheets.add(bytes, None).is_ok() && goes_deep() && {
                options.since = Some(sheets);
                call_sheets(&options).is_some()
            }
        }
        _ => is_timed(bytes),
    }
}

fn is_timed(audio: &[u8]) -> bool {
    let mut files = MemoryFiles::default();
    files.insert("vo/a.wav", audio);
    let mut recordings = Recordings::new(&files.into(), "vo".as_ref(), &[], None).unwrap();
    PROJECT.with_borrow_mut(|project| {
        recordings.time_script(project, &mut |_| Ok(())).unwrap();
        let lines = project.model.groups.iter_mut().flat_map(|group| &mut group.lines);
        lines.filter_map(|line| line.options.duration.take()).count() > 0
    })
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut options = CallSheetOptions::default();
    let plain = call_sheets(&options).unwrap();
    options.cast = Some(Cast::read(CAST.as_bytes(), None).unwrap());
    let audio = samples::files_under("fuzz/samples/audio").into_iter();
    let seeds = [(0, CAST.into()), (1, plain.into()), (1, call_sheets(&options).unwrap().into())];
    let seeds = seeds.into_iter().chain(audio.map(|path| (2, std::fs::read(path).unwrap())));
    let seeds = Vec::from_iter(seeds.map(|(kind, bytes)| [vec![kind], bytes].concat()));
    seeds.iter().for_each(|it| assert!(run(it), "a seed is refused: {}", it.escape_ascii()));
    seeds
}
