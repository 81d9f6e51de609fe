//! Adds the new sheets' cell formats to those of the workbook.

use geoferry_plugin::Result;

use super::xml::{Element, changed, elements, extend, text_of, unfit};

/// Those below are built in.
const FIRST_OWN_NUMBER_FORMAT: u32 = 164;

/// Gives the number that the first of the new formats has there.
pub fn merge(old: &mut String, new: &str) -> Result<usize> {
    let fonts = elements(text_of(new, "fonts")?, "font")?;
    let font_texts = text_of(new, "fonts")?;
    let first_font =
        extend(old, "fonts", "font", &Vec::from_iter(fonts.into_iter().map(|own| font_texts[own.whole].into())))?;

    let number = |element: &Element, name| element.get(name).parse::<u32>().unwrap_or(0);
    let highest = elements(old, "numFmt")?.iter().map(|own| number(own, "numFmtId")).max().unwrap_or(0);
    let shift = highest.saturating_add(1).saturating_sub(FIRST_OWN_NUMBER_FORMAT);
    let moved = |element: &Element| match number(element, "numFmtId") {
        own @ FIRST_OWN_NUMBER_FORMAT.. => Some(own.saturating_add(shift).to_string()),
        own => Some(own.to_string()),
    };
    let codes = elements(new, "numFmt")?;
    let codes =
        Vec::from_iter(codes.iter().map(|own| format!("<{}/>", &*changed(&own.tag, &[("numFmtId", moved(own))]))));
    if !codes.is_empty() {
        if elements(old, "numFmts")?.is_empty() {
            let fonts = elements(old, "fonts")?.into_iter().next().ok_or_else(|| unfit("it has no fonts"))?;
            old.insert_str(fonts.whole.start, r#"<numFmts count="0"/>"#);
        }
        extend(old, "numFmts", "numFmt", &codes)?;
    }

    let format = |own: &Element| {
        let font = Some((first_font + number(own, "fontId") as usize).to_string());
        format!("<{}/>", &*changed(&own.tag, &[("numFmtId", moved(own)), ("fontId", font)]))
    };
    extend(old, "cellXfs", "xf", &Vec::from_iter(elements(text_of(new, "cellXfs")?, "xf")?.iter().map(format)))
}
