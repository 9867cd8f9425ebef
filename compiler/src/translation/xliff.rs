//! String tables as XLIFF 1.2, the version that all translators' programs read.

use super::catalog::{Catalog, Entry, Format, language_tag};
use super::cell_text;
use crate::decode::{Decoded, Doubt, Encoding, normalize};
use crate::limits::MAX_XML_TAGS;
use roxmltree::{Document, Node};
use std::collections::BTreeSet;

/// The author of the notes, and the origin of the earlier versions, that each export writes anew.
const AUTHOR: &str = "developer";
const ORIGIN: &str = "sayso";
/// The attributes of a unit that each export writes anew.
const UNIT_ATTRIBUTES: [&str; 6] = ["id", "resname", "translate", "space", "maxwidth", "size-unit"];

pub(super) fn read(bytes: &[u8], encoding: Option<Encoding>) -> Result<Option<Catalog>, String> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(100)]);
    let label = start.split_once("encoding=").and_then(|(_, it)| it.split(['"', '\'']).nth(1));
    let decoded = Decoded::new(bytes, encoding.or(label.and_then(Encoding::for_label)));
    let text = normalize(&decoded.text);
    if !text.contains("<xliff") {
        return Ok(None);
    }
    if !matches!(decoded.doubt, None | Some(Doubt::Damaged)) {
        return Err("it is not in the encoding that it states; save it as UTF-8".into());
    }
    if text.matches('<').count() > MAX_XML_TAGS {
        return Err(format!("it has more than {MAX_XML_TAGS} tags; split the rules into regions"));
    }
    let document = Document::parse(text.trim_start())
        .map_err(|error| format!("it is not well-formed XML: {error}"))?;
    if document.root_element().attribute("version").is_some_and(|it| !it.starts_with("1.")) {
        return Err("it is not XLIFF 1.2; save it in that version".into());
    }
    let mut catalog = Catalog { format: Format::Xliff, ..Catalog::default() };
    let (mut namespaces, mut files) = (BTreeSet::new(), 0);
    // Counting from the start for each unit would take quadratic time.
    let (mut line, mut counted) = (1, 0);
    for node in document.descendants() {
        let passed = document.input_text().get(counted..node.range().start).unwrap_or_default();
        (line, counted) = (line + passed.matches('\n').count() as u32, counted + passed.len());
        let is_outer = node.parent().is_some_and(|it| ["body", "group"].contains(&name(it)));
        match name(node) {
            "file" => {
                let tag = |attribute| node.attribute(attribute).and_then(language_tag);
                catalog.language = catalog.language.take().or(tag("target-language"));
                (catalog.source_language, files) = (tag("source-language"), files + 1);
            }
            "header" if files == 1 => catalog.header = verbatim(node).into(),
            "trans-unit" => {
                let entry =
                    unit(node).map_err(|cause| format!("the unit at line {line} {cause}"))?;
                // Converters from PO put its header in a unit.
                let is_header = node.attribute("restype") == Some("x-gettext-domain-header");
                let language = super::po::language(&entry.translation).filter(|_| is_header);
                catalog.language = catalog.language.take().or(language);
                catalog.entries.extend((!is_header).then_some(Entry { line, ..entry }));
                catalog.check_size()?;
                let prefixed = node.namespaces().filter_map(|it| Some((it.name()?, it.uri())));
                namespaces.extend(prefixed);
            }
            "group" => {}
            _ if is_outer && !node.is_text() => {
                let loss = format!(
                    "line {line} is outside any unit, and would be lost; move it to a note"
                );
                catalog.loss.get_or_insert(loss);
            }
            _ => {}
        }
    }
    let mut namespaces = Vec::from_iter(namespaces);
    namespaces.dedup_by_key(|(prefix, _)| *prefix);
    let declare = |(prefix, uri)| format!(" xmlns:{prefix}=\"{}\"", escaped(uri));
    catalog.namespaces = namespaces.into_iter().map(declare).collect();
    Ok(Some(catalog))
}

fn name<'t>(node: Node<'_, 't>) -> &'t str {
    node.tag_name().name()
}

fn verbatim<'t>(node: Node<'_, 't>) -> &'t str {
    &node.document().input_text()[node.range()]
}

/// As they are written.
fn attributes(node: Node<'_, '_>, but_for: &[&str]) -> Vec<String> {
    let kept = node.attributes().filter(|it| !but_for.contains(&it.name()));
    kept.map(|it| node.document().input_text()[it.range()].into()).collect()
}

/// Programs wrap segments in `mrk`. Any other markup stands for something that sayso cannot show.
fn text(node: Node<'_, '_>) -> Result<String, String> {
    match node.descendants().skip(1).find(|it| it.is_element() && name(*it) != "mrk") {
        Some(markup) => Err(format!("has <{}> in its text; write a < as &lt;", name(markup))),
        None => Ok(node.descendants().filter(Node::is_text).filter_map(|it| it.text()).collect()),
    }
}

fn unit(node: Node<'_, '_>) -> Result<Entry, String> {
    let mut entry =
        Entry { is_removed: node.attribute("translate") == Some("no"), ..Entry::default() };
    entry.markup.flags = attributes(node, &UNIT_ATTRIBUTES);
    let (mut needs_review, mut earlier, mut noted_id, mut targets) = (false, None, None, 0);
    for child in node.children().filter(|it| !it.is_text()) {
        match name(child) {
            "source" => entry.text = text(child)?,
            "seg-source" => {}
            "target" => {
                let state = child.attribute("state").unwrap_or_default();
                needs_review = state == "new" || state.starts_with("needs-");
                entry.markup.target =
                    attributes(child, if needs_review { &["state"] } else { &[] });
                (entry.translation, targets) = (text(child)?, targets + 1);
            }
            "alt-trans" if child.attribute("origin") == Some(ORIGIN) => {
                earlier =
                    child.children().find(|it| name(*it) == "source").map(text).transpose()?;
            }
            "note" if child.attribute("from") == Some(AUTHOR) => {
                let note = text(child)?;
                note.lines().for_each(|line| entry.context.read_note(line));
                let id = note.lines().find_map(|line| line.strip_prefix(super::po::ID_COMMENT));
                noted_id = noted_id.or(id.map(String::from));
            }
            other => {
                entry.own.extend((other == "note").then(|| text(child)).transpose()?);
                entry.markup.elements.push(verbatim(child).into());
            }
        }
    }
    if targets > 1 {
        return Err("has two targets".into());
    }
    let id = node.attribute("resname").or(noted_id.as_deref()).or(node.attribute("id"));
    entry.id = id.ok_or("has no id")?.into();
    if needs_review {
        entry.mark_stale(earlier);
    }
    Ok(entry)
}

impl Catalog {
    pub fn to_xliff(&self) -> String {
        let source = self.source_language.as_deref().unwrap_or("en");
        let target = String::from_iter(self.tag().map(|tag| format!(" target-language=\"{tag}\"")));
        let mut xml = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
            <xliff version=\"1.2\" xmlns=\"urn:oasis:names:tc:xliff:document:1.2\"{}>\n\
            <file original=\"dialogue\" datatype=\"plaintext\" source-language=\"{source}\"{target}>\n\
            {}<body>\n",
            self.namespaces, self.header
        );
        xml.extend(self.entries.iter().map(write_unit));
        xml + "</body>\n</file>\n</xliff>\n"
    }
}

fn write_unit(entry: &Entry) -> String {
    let (id, translation) = (escaped(&entry.id), escaped(&entry.translation));
    // What vouched for the old translation does not vouch for it now.
    let holds = |attribute: &&String| {
        let name = attribute.split('=').next().unwrap_or_default().trim();
        entry.translated_from.is_none() || !["approved", "state"].contains(&name)
    };
    let kept =
        |all: &[String]| String::from_iter(all.iter().filter(holds).map(|it| format!(" {it}")));
    let (mut unit, mut target) = (kept(&entry.markup.flags), kept(&entry.markup.target));
    unit.extend(entry.context.limit.map(|it| format!(" maxwidth=\"{it}\" size-unit=\"char\"")));
    unit.extend(entry.is_removed.then_some(" translate=\"no\""));
    target.extend(entry.translated_from.iter().map(|_| " state=\"needs-review-translation\""));

    let mut elements = vec![
        format!("<source>{}</source>", escaped(&entry.text)),
        format!("<target{target}>{translation}</target>"),
    ];
    let notes = [format!("{}{}", super::po::ID_COMMENT, entry.id)].into_iter();
    let notes = Vec::from_iter(notes.chain(entry.context.notes())).join("\n");
    elements.push(format!("<note from=\"{AUTHOR}\">{}</note>", escaped(&notes)));
    elements.extend(entry.markup.elements.iter().cloned());
    elements.extend(entry.translated_from.iter().filter(|it| *it != Entry::UNKNOWN).map(|text| {
        format!(
            "<alt-trans origin=\"{ORIGIN}\" alttranstype=\"previous-version\">\
            <source>{}</source><target>{translation}</target></alt-trans>",
            escaped(text)
        )
    }));
    let elements = elements.join("\n  ");
    format!(
        "<trans-unit id=\"{id}\" resname=\"{id}\" xml:space=\"preserve\"{unit}>\n  {elements}\n</trans-unit>\n"
    )
}

fn escaped(text: &str) -> String {
    let pieces = Vec::from_iter(text.split('\t').map(cell_text));
    let text = pieces.join("\t").replace('&', "&amp;").replace('"', "&quot;");
    text.replace('<', "&lt;").replace('>', "&gt;")
}
