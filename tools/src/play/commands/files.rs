//! Databases and saves. Paths start from the play file's folder.

use super::Command;
use crate::failure::{Failure, Result};
use crate::play::{Session, words::Words};
use crate::{files, output::remark};
use serde_json::json;

pub const COMMANDS: &[Command] = &[
    Command("mount FILE", "Mounts a database or a script beside the others", mount),
    Command("unmount DB", "Unmounts one, by its name or its path", unmount),
    Command("reload", "Reads the mounted files again, keeping memory", reload),
    Command("save FILE", "Saves all state, as a game does", save),
    Command("load FILE", "Goes back to a save", load),
];

fn mount(session: &mut Session, words: &mut Words<'_>) -> Result {
    session.mount(&session.path(&words.rest("a file")?)?)
}

fn unmount(session: &mut Session, words: &mut Words<'_>) -> Result {
    session.unmount(session.find_mount(&words.rest("a database")?)?)
}

fn reload(session: &mut Session, words: &mut Words<'_>) -> Result {
    words.finish()?;
    let (report, is_sound) = session.reload();
    session.flush()?;
    remark(report);
    if is_sound { Ok(()) } else { Err(Failure::new("not everything was reloaded")) }
}

fn save(session: &mut Session, words: &mut Words<'_>) -> Result {
    let name = words.rest("a file")?;
    let path = session.path(&name)?;
    let is_other_file = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    let libraries: Vec<_> = session.extensions.iter_mut().map(|it| &*it.library()).collect();
    let save = session.runtime.save_with(&libraries)?;
    // A slip in a play file must not cost a writer a script.
    if is_other_file && !files::starts_with(&path, &save[..files::MAGIC_BYTES]) {
        return Err(Failure::at(&path, "it is not a save, so it will not be replaced"));
    }
    files::replace(&path, &save)?;
    session.tell(json!({"type": "saved", "file": name}), &format!("(saved {name})"))
}

fn load(session: &mut Session, words: &mut Words<'_>) -> Result {
    let name = words.rest("a file")?;
    let path = session.path(&name)?;
    let lost = load_save(session, &files::read(&path)?).map_err(|why| Failure::at(&path, why))?;
    let object = json!({"type": "loaded", "file": name, "lost": lost});
    let text = [format!("loaded {name}")].into_iter().chain(lost).collect::<Vec<_>>().join("; ");
    session.tell(object, &format!("({text})"))
}

fn load_save(session: &mut Session, save: &[u8]) -> Result<Vec<String>> {
    let mut libraries: Vec<_> = session.extensions.iter_mut().map(|it| it.library()).collect();
    Ok(session.runtime.load_with(save, &mut libraries)?.iter().map(ToString::to_string).collect())
}
