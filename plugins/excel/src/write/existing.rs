//! What becomes of the sheets of a workbook that is there already.

use geoferry_plugin::{Context, Error, Mode, Result, Target};
use geoferry_tabular::settings::is_set_to;

use super::graft::Scion;
use super::sheet::Sheet;
use crate::workbook::Workbook;

const REMEDY: &str =
    "write to another file, or give -w OTHER_SHEETS=keep, or OTHER_SHEETS=drop to replace the whole file";

/// The sheets of the published workbook, unless the user has given them up.
pub fn sheets_to_replace(target: &Target, context: &Context) -> Result<Vec<String>> {
    let path = &target.published_path;
    if (is_set_to(context, "OTHER_SHEETS", "drop") && target.mode != Mode::Append)
        || !path.metadata().is_ok_and(|file| file.len() > 0)
    {
        return Ok(Vec::new());
    }
    let workbook = Workbook::open(path, context).map_err(|error| {
        error.reworded(|reason| format!("cannot tell which sheets would be lost ({reason}); {REMEDY}")).in_file(path)
    })?;
    Ok(workbook.tabs().into_iter().map(|tab| tab.name).collect())
}

/// Whether the published workbook is changed, and not written anew.
pub fn is_kept(target: &Target, context: &Context) -> bool {
    target.mode == Mode::Append || is_set_to(context, "OTHER_SHEETS", "keep")
}

/// Rows are appended to a sheet that has the same names in its first row. One that is blank is replaced.
pub fn scions(target: &Target, context: &Context, sheets: &[Sheet], names: Vec<String>) -> Result<Vec<Scion>> {
    let (mut workbook, mut scions) = (Workbook::open(&target.published_path, context)?, Vec::new());
    for (sheet, name) in sheets.iter().zip(names) {
        let tab = workbook.tabs().into_iter().find(|tab| tab.name.to_lowercase() == name.to_lowercase());
        let (mut header, mut is_appended) = (Vec::new(), false);
        if let Some(tab) = tab.filter(|tab| tab.has_cells && target.mode == Mode::Append) {
            workbook.read(&tab.name, u32::MAX, |row, column, cell| {
                is_appended |= !cell.is_blank();
                header.extend(
                    (row == 0 && !cell.is_blank()).then(|| (column, cell.text().unwrap_or_default().trim().to_owned())),
                );
                Ok(())
            })?;
        }
        let fits = |(column, own): (u32, &String)| header.contains(&(column, own.trim().to_owned()));
        if let Some((column, own)) = (0..).zip(&sheet.names).find(|own| is_appended && !fits(*own)) {
            let message = format!("rows cannot be appended, as column {} of the sheet is not \"{own}\"", column + 1);
            return Err(Error::data(message).in_layer(&name));
        }
        scions.push(Scion { name, is_appended });
    }
    Ok(scions)
}

pub fn check_none_is_lost(replaced: &[String], written: &[String]) -> Result<()> {
    let written: Vec<String> = written.iter().map(|name| name.to_lowercase()).collect();
    let lost = replaced.iter().filter(|name| !written.contains(&name.to_lowercase()));
    let lost: Vec<String> = lost.map(|name| format!("{name:?}")).collect();
    if lost.is_empty() {
        return Ok(());
    }
    Err(Error::unsupported(format!(
        "the workbook has other sheets, which would be lost: {}; {REMEDY}",
        lost.join(", ")
    )))
}
