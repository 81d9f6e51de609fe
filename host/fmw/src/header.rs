//! Reads the XML that a `.fmw` or `.fmx` file holds in its `#!` lines.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use encoding_rs::{Encoding, UTF_8};
use geoferry_data::{Error, Result};
use geoferry_graph::Place;
use regex::bytes::Regex;

use crate::element::Element;

const ENCRYPTED: &[u8] = b"FMW0001";
const MOST_LEVELS: usize = 64;
/// They are most of a header, and concern only the editor.
const LEFT_OUT: &[&str] = &["COMMENTS", "BOOKMARKS", "BREAKPOINTS", "FEAT_COLLAPSED", "A0_PREVIEW_IMAGE"];

static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\A#!\s*<\?xml[^>]*encoding="([^"]*)""#).expect("a valid pattern"));

/// A workspace, or one version of a linked transformer.
pub(crate) struct Section {
    pub root: Element,
    /// The mapping file below the header.
    pub body: String,
}

impl Section {
    pub fn is_transformer(&self) -> bool {
        self.root.name == "TRANSFORMER"
    }
}

/// There is at least one. A linked transformer has its newest version first.
pub(crate) fn sections(bytes: &[u8], file: &Path) -> Result<Vec<Section>> {
    let text = decoded(bytes).map_err(|error| error.in_file(file))?;
    let (lines, file) = (Vec::from_iter(text.lines()), Arc::<Path>::from(file));
    let is_start = |line: &str| xml_of(line).is_some_and(|xml| xml.starts_with("<?xml"));
    let (mut sections, mut first_line) = (Vec::new(), 1);
    for lines in lines.chunk_by(|_, next| !is_start(next)) {
        sections.push(section(lines, &Place { file: file.clone(), line: first_line, character: 1 })?);
        first_line += lines.len() as u64;
        if !sections[0].is_transformer() {
            break;
        }
    }
    Ok(sections)
}

fn decoded(bytes: &[u8]) -> Result<String> {
    if bytes.starts_with(ENCRYPTED) {
        return Err(Error::unsupported("this file is encrypted; take its password off in FME, and save it again"));
    }
    let label = DECLARATION.captures(bytes).map(|found| found[1].to_vec());
    let encoding = label.map_or(Ok(UTF_8), |label| {
        let unknown = || Error::unsupported(format!("the encoding {} is unknown", String::from_utf8_lossy(&label)));
        Encoding::for_label(&label).ok_or_else(unknown)
    })?;
    let (text, encoding, is_damaged) = encoding.decode(bytes);
    if !text.starts_with("#!") {
        return Err(if text.contains("TRANSFORMER_NAME:") {
            Error::unsupported("this defines a transformer by FME's factories, and holds no graph that could be read")
        } else {
            Error::data("this file is malformed: it does not begin with the #! header of an FME workspace")
        });
    }
    if is_damaged {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let message = format!("this file is malformed: it is not {}, as it says it is", encoding.name());
        return Err(Error::data(message).at_line(before.matches('\n').count() as u64 + 1));
    }
    Ok(text.into_owned())
}

fn xml_of(line: &str) -> Option<&str> {
    line.strip_prefix("#!").map(str::trim_start)
}

fn section(lines: &[&str], start: &Place) -> Result<Section> {
    let opening = lines.iter().filter_map(|line| xml_of(line)?.strip_prefix('<')).find(|tag| !tag.starts_with('?'));
    let root = opening.and_then(|tag| tag.split([' ', '\t', '>', '/']).next()).unwrap_or_default();
    let closing = format!("</{root}>");
    let is_end = |line: &&str| line.starts_with("#!") && line.trim_end().ends_with(&closing);
    let last = match root {
        "WORKSPACE" => lines.iter().position(is_end),
        // The transformers inside have the same tag.
        "TRANSFORMER" => lines.iter().rposition(is_end),
        "DV_WORKSPACE" => {
            let message = "this is a Data Virtualization workspace, which answers requests to FME Flow and is no job";
            return Err(Error::unsupported(message).in_file(&start.file));
        }
        _ => return Err(start.error("this file is malformed: its header holds no WORKSPACE and no TRANSFORMER")),
    };
    let last =
        last.ok_or_else(|| start.error(format!("this file is malformed: its header does not end with {closing}")))?;

    // Comments become empty lines, so that each line keeps its number.
    let (mut xml, mut line_starts) = (String::new(), Vec::new());
    for line in &lines[..=last] {
        line_starts.push(xml.len());
        xml.extend([xml_of(line).unwrap_or_default(), "\n"]);
    }
    let document = roxmltree::Document::parse(&xml).map_err(|error| {
        let (position, text) = (error.pos(), error.to_string());
        let place = Place { line: start.line + u64::from(position.row) - 1, ..start.clone() };
        place.error(format!("this file is malformed: {}", text.replace(&format!(" at {position}"), "")))
    })?;
    let place_of = |offset: usize| Place {
        line: start.line + line_starts.partition_point(|own| *own <= offset) as u64 - 1,
        ..start.clone()
    };
    Ok(Section { root: element(document.root_element(), &place_of, 0)?, body: lines[last + 1..].join("\n") })
}

fn element(node: roxmltree::Node<'_, '_>, place_of: &dyn Fn(usize) -> Place, level: usize) -> Result<Element> {
    let place = place_of(node.range().start);
    if level > MOST_LEVELS {
        return Err(place.error("this file is malformed: its elements are nested too deeply"));
    }
    let (mut attributes, mut children) = (Vec::new(), Vec::new());
    for attribute in node.attributes() {
        if level > 0 || !LEFT_OUT.contains(&attribute.name()) {
            attributes.push((attribute.name().to_owned(), attribute.value().to_owned()));
        }
    }
    for child in node.children() {
        if child.is_element() && !LEFT_OUT.contains(&child.tag_name().name()) {
            children.push(element(child, place_of, level + 1)?);
        }
    }
    Ok(Element { name: node.tag_name().name().to_owned(), attributes, children, place })
}
