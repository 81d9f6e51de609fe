//! The writer. Values are made into cells on all cores. Each sheet's rows go to a temporary file, and are zipped at the end.

mod encode;
mod existing;
mod graft;
mod names;
mod sheet;

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};

use geoferry_plugin::{Context, Error, OrderedTasks, Result, Table, Target, Writer, WriterSupport};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, XlsxError};

use self::encode::Encoded;
use self::sheet::Sheet;
use crate::guard::guarded;

const CELLS_A_TASK: usize = 1 << 15;
const ROWS_A_TASK: usize = 1 << 11;

/// Far quicker than the usual 6, for a slightly larger file.
const COMPRESSION_LEVEL: u8 = 2;

/// Writes each layer as a sheet.
pub struct WorkbookWriter {
    context: Context,
    target: Target,
    file: File,
    workbook: Workbook,
    /// The sheets of the workbook that is replaced, none of which may go missing.
    replaced: Vec<String>,
    sheets: Vec<Sheet>,
    sheet_of_layer: HashMap<String, usize>,
    tasks: OrderedTasks<(usize, Table, Encoded)>,
}

impl Writer for WorkbookWriter {
    const SUPPORTS: &'static [WriterSupport] =
        &[WriterSupport::Append, WriterSupport::Curves, WriterSupport::UtcOffsets, WriterSupport::SeveralGeometries];

    fn open(target: &Target, context: &Context) -> Result<Self> {
        let extension = target.extension.to_lowercase();
        if ["xls", "xlsm", "xlsb", "ods"].contains(&extension.as_str()) {
            return Err(Error::unsupported(format!(
                ".{extension} files can be read but not written; name the target .xlsx"
            )));
        }
        let replaced = existing::sheets_to_replace(target, context)?;
        let mut workbook = Workbook::new();
        workbook.set_tempdir(context.scratch_folder()?).map_err(failed)?.set_zip_compression_level(COMPRESSION_LEVEL);
        // The same data gives the same file. This is the date that its zip entries have too.
        let created = ExcelDateTime::from_ymd(1980, 1, 1).map_err(failed)?;
        workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
        Ok(Self {
            context: context.clone(),
            target: target.clone(),
            file: File::create(target.path())?,
            workbook,
            replaced,
            sheets: Vec::new(),
            sheet_of_layer: HashMap::new(),
            tasks: OrderedTasks::new(context),
        })
    }

    fn write(&mut self, table: Table) -> Result<()> {
        let index = self.sheet_for(&table)?;
        let slots = self.sheets[index].slots.clone();
        let rows_a_task = (CELLS_A_TASK / slots.len().max(1)).clamp(1, ROWS_A_TASK);
        for start in (0..table.rows()).step_by(rows_a_task) {
            let (table, slots, rows) = (table.clone(), slots.clone(), start..table.rows().min(start + rows_a_task));
            self.tasks.push(move || encode::rows(&slots, &table, rows).map(|encoded| (index, table, encoded)));
            while self.tasks.is_full() {
                self.write_oldest()?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        while !self.tasks.is_empty() {
            self.write_oldest()?;
        }
        let layers: Vec<&str> = self.sheets.iter().map(|sheet| sheet.layer.as_str()).collect();
        let names = names::for_sheets(&layers, &self.context);
        let published = &self.target.published_path;
        let is_grafted = !self.replaced.is_empty() && existing::is_kept(&self.target, &self.context);
        if !is_grafted {
            existing::check_none_is_lost(&self.replaced, &names).map_err(|error| error.in_file(published))?;
        }
        for (worksheet, name) in self.workbook.worksheets_mut().iter_mut().zip(&names) {
            worksheet.set_name(name).map_err(failed)?;
        }
        let is_large = self.sheets.iter().any(Sheet::may_pass_4_gib);
        self.workbook.use_zip_large_file(is_large);
        let new =
            if is_grafted { tempfile::tempfile_in(self.context.scratch_folder()?)? } else { self.file.try_clone()? };
        let mut file = BufWriter::with_capacity(1 << 16, &new);
        guarded(|| self.workbook.save_to_writer(&mut file).map_err(failed), cannot_write)?;
        file.flush()?;
        if !is_grafted {
            return Ok(());
        }
        let grafted = existing::scions(&self.target, &self.context, &self.sheets, names)
            .and_then(|scions| graft::graft(File::open(published)?, new.try_clone()?, &scions, is_large, &self.file));
        grafted.map_err(|error| error.in_file(published))
    }
}

impl WorkbookWriter {
    fn sheet_for(&mut self, table: &Table) -> Result<usize> {
        let layer = table.layer();
        if let Some(&index) = self.sheet_of_layer.get(&layer.name) {
            return Ok(index);
        }
        let worksheet = self.workbook.add_worksheet_with_constant_memory().map_err(failed)?;
        self.sheets.push(Sheet::start(layer, worksheet, &self.context).map_err(|error| error.in_layer(&layer.name))?);
        self.sheet_of_layer.insert(layer.name.clone(), self.sheets.len() - 1);
        Ok(self.sheets.len() - 1)
    }

    fn write_oldest(&mut self) -> Result<()> {
        let Some((index, table, encoded)) = self.tasks.pop()? else { return Ok(()) };
        let worksheet = self.workbook.worksheet_from_index(index).map_err(failed)?;
        guarded(|| self.sheets[index].write(&table, &encoded, worksheet, &self.context), cannot_write)
    }
}

fn failed(error: XlsxError) -> Error {
    cannot_write(&error.to_string())
}

fn cannot_write(reason: &str) -> Error {
    Error::io(format!("cannot write the workbook or its temporary files: {reason}"))
}
