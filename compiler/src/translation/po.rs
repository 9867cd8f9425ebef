//! String tables as gettext's `.po` files. An entry's id is its `msgctxt`.
//!
//! The libraries for these drop `#|` and `#~` lines and unknown headers, which are where stale
//! and removed translations are kept, or they open files themselves.

use super::catalog::{Catalog, Entry, Format, language_tag};
use super::cell_text;
use crate::decode::{Decoded, Doubt, Encoding, normalize};

/// Some converters drop `msgctxt`, so a comment has the id too. A reference with it keeps them
/// from merging lines that have the same words.
pub(super) const ID_COMMENT: &str = "Id: ";
const ESCAPES: [(char, char); 9] = [
    ('"', '"'),
    ('\\', '\\'),
    ('n', '\n'),
    ('t', '\t'),
    ('r', '\r'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('v', '\x0b'),
    ('f', '\x0c'),
];
/// The fields that `msgfmt -c` asks for.
const FIELDS: [(&str, &str); 8] = [
    ("Project-Id-Version", "dialogue"),
    ("PO-Revision-Date", ""),
    ("Last-Translator", ""),
    ("Language-Team", ""),
    ("Language", ""),
    ("MIME-Version", "1.0"),
    ("Content-Type", CONTENT_TYPE),
    ("Content-Transfer-Encoding", "8bit"),
];
const CONTENT_TYPE: &str = "text/plain; charset=UTF-8";

/// An entry as it is written.
#[derive(Default)]
struct Message {
    entry: Entry,
    context: Option<String>,
    text: Option<String>,
    translation: Option<String>,
    previous_context: Option<String>,
    previous_text: Option<String>,
    commented_id: Option<String>,
    reference: Option<String>,
}

/// The string that a line with only a string goes on with.
type Slot = fn(&mut Message) -> &mut Option<String>;

pub(super) fn read(bytes: &[u8], encoding: Option<Encoding>) -> Result<Catalog, String> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1 << 16)]);
    let charset = start.split_once("; charset=").and_then(|(_, it)| it.split(['\\', '"']).next());
    let decoded = Decoded::new(bytes, encoding.or(charset.and_then(Encoding::for_label)));
    if !matches!(decoded.doubt, None | Some(Doubt::Damaged)) {
        let first = decoded.doubtful(0..decoded.text.len() as u32).next().unwrap_or(0);
        let line = decoded.text[..first as usize].matches('\n').count() + 1;
        return Err(format!("line {line} is not in the file's character set; save it as UTF-8"));
    }
    let mut catalog = Catalog { format: Format::Po, ..Catalog::default() };
    let (mut message, mut slot) = (Message::default(), None);
    for (line, number) in normalize(&decoded.text).lines().map(str::trim).zip(1..) {
        let rest = line.strip_prefix("#~").filter(|it| !it.starts_with('|')).map(str::trim_start);
        let is_continued = rest.unwrap_or(line).starts_with('"') || line.is_empty();
        if message.translation.is_some() && !is_continued {
            add(&mut catalog, std::mem::take(&mut message));
            catalog.check_size()?;
            slot = None;
        }
        message.entry.is_removed |= rest.is_some();
        read_line(rest.unwrap_or(line), number, &mut message, &mut slot)
            .map_err(|cause| format!("line {number} {cause}"))?;
    }
    match message {
        Message { translation: Some(_), .. } => add(&mut catalog, message),
        Message { text: None, context: None, entry, .. } => {
            let loss = "the comment after its last entry would be lost; move it above an entry";
            catalog.loss = (!entry.own.is_empty()).then(|| loss.into());
        }
        _ => return Err(format!("the entry at line {} has no msgstr", message.entry.line)),
    }
    Ok(catalog)
}

fn read_line(
    line: &str,
    number: u32,
    message: &mut Message,
    slot: &mut Option<Slot>,
) -> Result<(), String> {
    let previous = line.strip_prefix("#|").or(line.strip_prefix("#~|")).map(str::trim_start);
    if let Some(comment) = line.strip_prefix('#').filter(|_| previous.is_none()) {
        if let Some(flags) = comment.strip_prefix(',') {
            message.entry.markup.flags.extend(flags.split(',').map(|flag| flag.trim().to_owned()));
        } else if let Some(note) = comment.strip_prefix('.') {
            message.entry.context.read_note(note);
            let id = note.trim_start().strip_prefix(ID_COMMENT).map(String::from);
            message.commented_id = message.commented_id.take().or(id);
        } else if let Some(reference) = comment.strip_prefix(':') {
            message.reference.get_or_insert_with(|| reference.trim().into());
        } else {
            message.entry.own.push(comment.strip_prefix(' ').unwrap_or(comment).into());
        }
        return Ok(());
    }
    let line = previous.unwrap_or(line);
    let (keyword, string) = line.split_at(line.find(['"', ' ', '\t']).unwrap_or(line.len()));
    let next: Slot = match (keyword, previous.is_some()) {
        _ if line.is_empty() => return Ok(()),
        ("", _) => slot.ok_or("has a string with no msgid or msgstr before it")?,
        ("msgctxt", true) => |it| &mut it.previous_context,
        ("msgid", true) => |it| &mut it.previous_text,
        ("msgctxt" | "msgid", false) if message.text.is_some() => {
            return Err("starts an entry, but the one before has no msgstr".into());
        }
        ("msgctxt", false) => |it| &mut it.context,
        ("msgid", false) => |it| &mut it.text,
        ("msgstr", false) if message.text.is_some() => |it| &mut it.translation,
        ("msgstr", false) => return Err("has a msgstr with no msgid before it".into()),
        _ if keyword == "msgid_plural" || keyword.starts_with("msgstr[") => {
            return Err("has gettext's plural forms; write {count, plural, one {…} other {…}} in one msgstr".into());
        }
        _ => return Err("is not msgctxt, msgid, msgstr, a string or a comment".into()),
    };
    if !keyword.is_empty() && next(message).is_some() {
        return Err(format!("has a second {keyword}"));
    }
    if !keyword.is_empty() && previous.is_none() {
        message.entry.line = number;
    }
    *slot = Some(next);
    unquote(string.trim_start(), next(message).get_or_insert_default())
}

fn unquote(string: &str, text: &mut String) -> Result<(), String> {
    let mut characters =
        string.strip_prefix('"').ok_or("lacks the straight quote that opens its text")?.chars();
    loop {
        match characters.next().ok_or("opens a quote and does not close it")? {
            '"' => match characters.as_str().trim_start() {
                "" => return Ok(()),
                _ => {
                    return Err(
                        "goes on after its closing quote; write a quote in text as \\\"".into()
                    );
                }
            },
            '\\' => {
                let letter = characters.next();
                let escape = ESCAPES.iter().find(|(known, _)| Some(*known) == letter);
                text.push(escape.ok_or("has an unknown escape; write a backslash as \\\\")?.1);
            }
            c => text.push(c),
        }
    }
}

pub(super) fn language(header: &str) -> Option<String> {
    let tag = header.lines().find_map(|line| line.strip_prefix("Language:"))?;
    // gettext writes a script as sr@latin.
    language_tag(&tag.replace("@latin", "-Latn"))
}

fn add(catalog: &mut Catalog, message: Message) {
    let Message { mut entry, context, previous_context, previous_text, .. } = message;
    (entry.text, entry.translation) =
        (message.text.unwrap_or_default(), message.translation.unwrap_or_default());
    if context.is_none() && entry.text.is_empty() {
        catalog.language = language(&entry.translation);
        catalog.headings = entry.own;
        catalog.header = entry.translation;
        return;
    }
    entry.id = context
        .filter(|id| !id.is_empty())
        .or(message.commented_id)
        .or(message.reference)
        .unwrap_or_default();
    let flags = &mut entry.markup.flags;
    if flags.extract_if(.., |flag| flag == "fuzzy").count() > 0 {
        // msgmerge borrows translations from other lines.
        let is_own = previous_context.is_none_or(|id| id == entry.id);
        entry.mark_stale(previous_text.filter(|_| is_own));
    }
    catalog.entries.push(entry);
}

impl Catalog {
    pub fn to_po(&self) -> String {
        let mut po = String::from_iter(self.headings.iter().map(|line| comment("#", line)));
        po += "msgid \"\"\nmsgstr \"\"\n";
        po.extend(
            self.po_fields().iter().map(|field| format!("{}\n", quoted(&format!("{field}\n")))),
        );
        for entry in &self.entries {
            po.push('\n');
            po.extend(entry.own.iter().map(|line| comment("#", line)));
            let (id, text) = (&entry.id, &entry.text);
            let (start, before) = if entry.is_removed { ("#~ ", "#~|") } else { ("", "#|") };
            if !entry.is_removed && !id.is_empty() {
                let notes = [format!("{ID_COMMENT}{id}")].into_iter().chain(entry.context.notes());
                po.extend(notes.map(|note| comment("#.", &note)));
                po += &comment("#:", &id.replace(' ', "_"));
            }
            let fuzzy = entry.translated_from.iter().map(|_| "fuzzy");
            let flags = Vec::from_iter(fuzzy.chain(entry.markup.flags.iter().map(|it| &**it)));
            po.extend((!flags.is_empty()).then(|| comment("#,", &flags.join(", "))));
            let earlier = entry.translated_from.iter().filter(|it| *it != Entry::UNKNOWN);
            po.extend(earlier.map(|text| format!("{before} msgid {}\n", quoted(text))));
            po.extend((!id.is_empty()).then(|| format!("{start}msgctxt {}\n", quoted(id))));
            po += &format!("{start}msgid {}\n", quoted(&cell_text(text)));
            po += &format!("{start}msgstr {}\n", quoted(&entry.translation));
        }
        po
    }

    /// Those that the file had, and any that it lacks.
    fn po_fields(&self) -> Vec<String> {
        let mut fields = Vec::from_iter(self.header.lines().map(String::from));
        for (name, default) in FIELDS {
            let known = fields.iter().position(|it| it.split(':').next() == Some(name));
            let language = self.tag().filter(|_| name == "Language").map(|it| it.replace('-', "_"));
            let field = format!("{name}: {}", language.as_deref().unwrap_or(default));
            match known {
                Some(at) if default == CONTENT_TYPE || language.is_some() => fields[at] = field,
                Some(_) => {}
                None => fields.push(field),
            }
        }
        fields
    }
}

fn comment(start: &str, text: &str) -> String {
    format!("{start} {}", text.replace(['\n', '\r'], " ")).trim_end().to_owned() + "\n"
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().flat_map(|c| match ESCAPES.iter().find(|(_, it)| *it == c) {
        Some(&(letter, _)) => [Some('\\'), Some(letter)],
        None => [None, Some(c)],
    });
    format!("\"{}\"", String::from_iter(escaped.flatten()))
}
