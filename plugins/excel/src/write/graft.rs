//! Puts the sheets of a new workbook into a copy of one that exists. Its other parts are copied as they are, so its other
//! sheets keep their formulas, formats and charts.

mod rows;
mod styles;
mod xml;

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use geoferry_plugin::Result;
use quick_xml::escape::escape;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use self::xml::{elements, extend, remove, unfit};

const WORKBOOK: &str = "xl/workbook.xml";
const RELATIONS: &str = "xl/_rels/workbook.xml.rels";
const STYLES: &str = "xl/styles.xml";
const TYPES: &str = "[Content_Types].xml";
/// It lists the cells that have formulas. Excel makes it again.
const CHAIN: &str = "calcChain.xml";

const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const SHEET_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml";

type Package = ZipArchive<BufReader<File>>;

/// A sheet of the new workbook.
pub struct Scion {
    pub name: String,
    /// Its rows go below those of the old sheet of its name, which it otherwise replaces.
    pub is_appended: bool,
}

pub fn graft(old: File, new: File, scions: &[Scion], is_large: bool, out: &File) -> Result<()> {
    let open = |file| ZipArchive::new(BufReader::new(file)).map_err(unfit);
    let (mut old, mut new) = (open(old)?, open(new)?);
    let mut text = |name| text_of(&mut old, name);
    let (mut workbook, mut relations, mut types, mut styles) =
        (text(WORKBOOK)?, text(RELATIONS)?, text(TYPES)?, text(STYLES)?);
    let formats = styles::merge(&mut styles, &text_of(&mut new, STYLES)?)?;
    remove(&mut relations, "Relationship", |own| own.get("Target").ends_with(CHAIN))?;
    remove(&mut types, "Override", |own| own.get("PartName").ends_with(CHAIN))?;

    let (mut parts, mut left_out) = (Vec::new(), vec![format!("xl/{CHAIN}")]);
    for scion in scions {
        let part = match part_of(&workbook, &relations, &scion.name)? {
            Some(part) => part,
            None => add_sheet(&old, &scion.name, [&mut workbook, &mut relations, &mut types])?,
        };
        let (folder, file) = part.rsplit_once('/').unwrap_or_default();
        left_out.extend((!scion.is_appended).then(|| format!("{folder}/_rels/{file}.rels")));
        parts.push(part);
    }

    let (mut out, options) = (ZipWriter::new(BufWriter::new(out)), SimpleFileOptions::default());
    let changed = [(TYPES, types), (WORKBOOK, workbook), (RELATIONS, relations), (STYLES, styles)];
    for (name, text) in &changed {
        out.start_file(*name, options).map_err(unfit)?;
        out.write_all(text.as_bytes())?;
    }
    for index in 0..old.len() {
        let part = old.by_index_raw(index).map_err(unfit)?;
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        if !(parts.contains(&name) || left_out.contains(&name) || changed.iter().any(|(own, _)| *own == name)) {
            out.raw_copy_file(part).map_err(unfit)?;
        }
    }
    for (number, (scion, part)) in (1..).zip(scions.iter().zip(&parts)) {
        out.start_file(part.as_str(), options.large_file(is_large)).map_err(unfit)?;
        let (sheet, mut to) =
            (reader_of(&mut new, &format!("xl/worksheets/sheet{number}.xml"))?, BufWriter::new(&mut out));
        match scion.is_appended {
            true => rows::below(reader_of(&mut old, part)?, sheet, formats, &mut to)?,
            false => rows::whole(sheet, formats, &mut to)?,
        }
        to.flush()?;
    }
    Ok(out.finish().map_err(unfit)?.flush()?)
}

fn reader_of<'p>(package: &'p mut Package, name: &str) -> Result<impl BufRead + use<'p>> {
    package.by_name(name).map(BufReader::new).map_err(|_| unfit(format!("it has no part {name}")))
}

fn text_of(package: &mut Package, name: &str) -> Result<String> {
    let text = io::read_to_string(reader_of(package, name)?).map_err(unfit)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn part_of(workbook: &str, relations: &str, name: &str) -> Result<Option<String>> {
    let sheets = elements(workbook, "sheet")?;
    let Some(sheet) = sheets.iter().find(|own| own.get("name").to_lowercase() == name.to_lowercase()) else {
        return Ok(None);
    };
    let relation = elements(relations, "Relationship")?.into_iter().find(|own| own.get("Id") == sheet.get("id"));
    let relation = relation.filter(|own| own.get("Type").ends_with("/worksheet"));
    let target = relation.ok_or_else(|| unfit(format!("\"{name}\" is no sheet of cells")))?.get("Target");
    Ok(Some(target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned)))
}

/// Lists a further sheet, and gives the name of its part.
fn add_sheet(old: &Package, name: &str, [workbook, relations, types]: [&mut String; 3]) -> Result<String> {
    let highest = elements(workbook, "sheet")?.iter().filter_map(|own| own.get("sheetId").parse::<u32>().ok()).max();
    let is_free = |number: &u64| {
        old.index_for_name(&format!("xl/worksheets/sheet{number}.xml")).is_none()
            && !relations.contains(&format!("\"sheet{number}\""))
    };
    let number = (u64::from(highest.unwrap_or(0)) + 1..).find(is_free).unwrap_or_default();
    let (name, part) = (escape(name), format!("worksheets/sheet{number}.xml"));
    let sheet = format!(r#"<sheet xmlns:r="{RELATION}" name="{name}" sheetId="{number}" r:id="sheet{number}"/>"#);
    extend(workbook, "sheets", "sheet", &[sheet])?;
    let relation = format!(r#"<Relationship Id="sheet{number}" Type="{RELATION}/worksheet" Target="{part}"/>"#);
    extend(relations, "Relationships", "Relationship", &[relation])?;
    extend(types, "Types", "Override", &[format!(r#"<Override PartName="/xl/{part}" ContentType="{SHEET_TYPE}"/>"#)])?;
    Ok(format!("xl/{part}"))
}
