//! Small changes to the parts of a workbook, which leave the rest of their text as it is.

use std::fmt::Display;
use std::ops::Range;

use geoferry_plugin::{Error, Result};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

pub fn unfit(reason: impl Display) -> Error {
    Error::unsupported(format!("the workbook cannot be changed: {reason}; write to another file"))
}

/// An element, with its place in the text.
pub struct Element {
    pub tag: BytesStart<'static>,
    pub whole: Range<usize>,
    /// Between its tags. `None` if it is one empty tag.
    pub content: Option<Range<usize>>,
}

impl Element {
    pub fn get(&self, name: &str) -> String {
        attribute(&self.tag, name).unwrap_or_default()
    }
}

/// By its local name.
pub fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|own| own.key.local_name().as_ref() == name)?;
    unescape(&found.value).ok().map(Into::into)
}

/// The tag with these attributes set, or taken out where there is no value.
pub fn changed(tag: &BytesStart<'_>, changes: &[(&str, Option<String>)]) -> BytesStart<'static> {
    let mut new = tag.to_owned();
    new.clear_attributes();
    new.extend_attributes(
        tag.attributes().flatten().filter(|own| changes.iter().all(|(key, _)| own.key.as_ref() != *key)),
    );
    new.extend_attributes(changes.iter().filter_map(|(key, value)| Some((*key, value.as_deref()?))));
    new
}

/// Those of this name that lie within no other of it.
pub fn elements(xml: &str, name: &str) -> Result<Vec<Element>> {
    let (mut reader, mut found) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        let start = reader.buffer_position() as usize;
        let (tag, content) = match reader.read_event().map_err(unfit)? {
            Event::Eof => return Ok(found),
            Event::Empty(tag) if tag.name().as_ref() == name => (tag, None),
            Event::Start(tag) if tag.name().as_ref() == name => {
                let span = reader.read_to_end(tag.name()).map_err(unfit)?;
                (tag, Some(span.start as usize..span.end as usize))
            }
            _ => continue,
        };
        found.push(Element { tag: tag.into_owned(), whole: start..reader.buffer_position() as usize, content });
    }
}

/// The text of the first element of this name, or empty.
pub fn text_of<'x>(xml: &'x str, name: &str) -> Result<&'x str> {
    Ok(elements(xml, name)?.first().map_or("", |element| &xml[element.whole.clone()]))
}

/// Adds `items`, which are elements named `item`, at the end of `list`. Gives the number that it had.
pub fn extend(xml: &mut String, list: &str, item: &str, items: &[String]) -> Result<usize> {
    let own = elements(xml, list)?.into_iter().next().ok_or_else(|| unfit(format!("it has no plain {list}")))?;
    let old = own.content.clone().map_or("", |content| &xml[content]);
    let count = elements(old, item)?.len();
    let total = attribute(&own.tag, "count").map(|_| (count + items.len()).to_string());
    let new = format!("<{}>{old}{}</{list}>", &*changed(&own.tag, &[("count", total)]), items.concat());
    xml.replace_range(own.whole, &new);
    Ok(count)
}

pub fn remove(xml: &mut String, name: &str, goes: impl Fn(&Element) -> bool) -> Result<()> {
    elements(xml, name)?.into_iter().rev().filter(goes).for_each(|element| xml.replace_range(element.whole, ""));
    Ok(())
}
