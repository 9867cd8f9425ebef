//! The commands of a play file. Each reads all its words before it changes anything.

mod cast;
mod expect;
mod explain;
mod files;
mod knowledge;
mod speech;

pub use knowledge::test_names;

use super::{Session, extension::Form, words::Words};
use crate::facts::excerpt;
use crate::failure::{Failure, Result, did_you_mean};
use serde_json::json;

/// How a command is written, what it does, and the code for what follows its opening keywords.
struct Command(&'static str, &'static str, fn(&mut Session, &mut Words<'_>) -> Result);

const SUBJECTS: [(&str, &[Command]); 7] = [
    ("Speakers, and who hears", cast::COMMANDS),
    ("Facts and memory", knowledge::COMMANDS),
    ("Talk", speech::COMMANDS),
    ("Checking", expect::COMMANDS),
    ("Finding out why", explain::COMMANDS),
    ("Files", files::COMMANDS),
    ("The session", COMMANDS),
];

const COMMANDS: &[Command] = &[
    Command("seed NUMBER", "Sets where chance comes from. It must come first", seed),
    Command("note TEXT", "Puts a heading in the transcript", note),
    Command("help [COMMAND]", "Lists the commands", help),
    Command("quit", "Ends the session", quit),
];

/// The lower-case words that a form starts with.
fn opening(form: &str) -> &str {
    form[..form.find(|c: char| c != ' ' && !c.is_ascii_lowercase()).unwrap_or(form.len())]
        .trim_end()
}

fn first_word(form: &str) -> &str {
    form.split(' ').next().unwrap_or(form)
}

fn all() -> impl Iterator<Item = &'static Command> {
    SUBJECTS.iter().flat_map(|(_, commands)| *commands)
}

pub fn forms(session: &Session) -> impl Iterator<Item = Form> {
    let extended = session.extensions.iter().flat_map(|extension| extension.forms()).copied();
    all().map(|command| (command.0, command.1)).chain(extended)
}

pub fn run(session: &mut Session, words: &mut Words<'_>) -> Result {
    let keeps_nothing = ["mount", "seed", "earshot reaches", "note", "help"];
    let begins = !keeps_nothing.iter().any(|opening| words.clone().keyword(opening));
    if session.ask_extensions(|it, session| Ok(it.run(session, words)?.then_some(())))?.is_none() {
        // Of `expect silence` and `expect SPEAKER`, the longer opening is meant.
        let fitting = all().filter(|command| words.clone().keyword(opening(command.0)));
        let Some(command) = fitting.max_by_key(|command| opening(command.0).len()) else {
            return Err(unknown(session, &words.word("a command")?));
        };
        words.keyword(opening(command.0));
        command.2(session, words)?;
    }
    session.has_begun |= begins;
    words.finish()
}

fn forms_of(session: &Session, name: &str) -> Vec<Form> {
    forms(session).filter(|(form, _)| first_word(form).eq_ignore_ascii_case(name)).collect()
}

fn unknown(session: &Session, name: &str) -> Failure {
    let ways: Vec<_> = forms_of(session, name).into_iter().map(|(form, _)| form).collect();
    if !ways.is_empty() {
        return Failure::new(format_args!("write it as: {}", ways.join(", or: ")));
    }
    let hint = did_you_mean(name, forms(session).map(|(form, _)| first_word(form)));
    let hint = if hint.is_empty() { "; \"help\" lists them" } else { &hint };
    Failure::new(format_args!("no command is called \"{}\"{hint}", excerpt(name)))
}

fn seed(session: &mut Session, words: &mut Words<'_>) -> Result {
    let seed = words.parsed(|word| word.parse().ok());
    let seed = seed.ok_or_else(|| words.unexpected("a whole number"))?;
    words.finish()?;
    let seed = session.settings.seed.unwrap_or(seed);
    session.reconfigure(|config| config.seed = seed)
}

fn note(session: &mut Session, words: &mut Words<'_>) -> Result {
    let text = words.rest("the text")?;
    let gap = if session.transcript.len() > 0 { "\n" } else { "" };
    session.out.either(json!({"type": "note", "text": text}), format_args!("{gap}# {text}"))
}

fn help(session: &mut Session, words: &mut Words<'_>) -> Result {
    if !words.is_done() {
        let name = words.rest("a command")?;
        let forms = forms_of(session, first_word(&name));
        if forms.is_empty() {
            return Err(unknown(session, &name));
        }
        return show_forms(session, &forms);
    }
    let own = SUBJECTS.map(|(title, all)| (title, all.iter().map(|it| (it.0, it.1)).collect()));
    let extended: Vec<_> = forms(session).skip(all().count()).collect();
    for (title, forms) in own.into_iter().chain([("The story", extended)]) {
        if !session.out.is_json() && !forms.is_empty() {
            session.out.line(title)?;
        }
        show_forms(session, &forms)?;
    }
    Ok(())
}

fn show_forms(session: &mut Session, forms: &[Form]) -> Result {
    const WIDTH: usize = 36;
    forms.iter().try_for_each(|(form, about)| {
        let gap = if form.len() > WIDTH { format!("\n  {:WIDTH$}", "") } else { String::new() };
        session.out.either(
            json!({"type": "help", "form": form, "about": about}),
            format_args!("  {form:WIDTH$}{gap}  {about}"),
        )
    })
}

fn quit(session: &mut Session, words: &mut Words<'_>) -> Result {
    words.finish()?;
    session.has_quit = true;
    Ok(())
}
