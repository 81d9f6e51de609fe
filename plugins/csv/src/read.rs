//! The reader. It passes over the file twice, each time on all cores: a survey finds where rows begin and what each
//! column holds, and then the rows are decoded into columns of those types.

mod column_survey;
mod decode;
mod grid;
mod header;
mod numbers;
mod options;
mod records;
mod schema;
mod sniff;
mod survey;
#[cfg(test)]
mod tests;
mod text;

use std::path::Path;
use std::sync::Arc;
use std::vec;

use geoferry_plugin::{Context, Layer, OrderedTasks, Reader, Result, Source, Table};
use geoferry_tabular::Schema;

pub use self::options::Options;
pub use self::survey::Sheet;
pub use self::text::Text;

use self::decode::Decoder;
use self::survey::{Piece, Survey};

/// Reads one file as one layer.
pub struct CsvReader {
    context: Context,
    decoder: Arc<Decoder>,
    /// The layer, until it has been handed on.
    unannounced: Option<Arc<Layer>>,
    pieces: vec::IntoIter<Piece>,
    tasks: OrderedTasks<(Table, u64)>,
}

impl Reader for CsvReader {
    fn open(source: &Source, context: &Context) -> Result<Self> {
        let options = Options::from_settings(context)?;
        let text = Text::open(source.path(), options.encoding, context)?;
        let sheet = Arc::new(Sheet::new(text, options, extension(source.path()))?);
        let size = sheet.text.size();
        let survey = run_survey(&sheet, context, |done| context.progress(done, 2 * size))?;
        let schema = schema::plan(&sheet, &survey, source.stem())?;
        schema.warnings.iter().for_each(|warning| context.warn(warning));
        Ok(Self {
            context: context.clone(),
            unannounced: Some(schema.layer.clone()),
            decoder: Arc::new(Decoder { sheet, schema }),
            pieces: survey.pieces.into_iter(),
            tasks: OrderedTasks::new(context),
        })
    }

    fn read_schema(&mut self) -> Result<Option<Arc<Layer>>> {
        Ok(self.unannounced.take())
    }

    fn read(&mut self) -> Result<Option<Table>> {
        while !self.tasks.is_full()
            && let Some(piece) = self.pieces.next()
        {
            let decoder = self.decoder.clone();
            self.tasks.push(move || Ok((decoder.decode(&piece)?, piece.bytes.end)));
        }
        let unannounced = self.unannounced.take();
        let Some((table, done)) = self.tasks.pop()? else { return Ok(unannounced.map(Table::empty)) };
        let size = self.decoder.sheet.text.size();
        self.context.progress(size + done, 2 * size);
        Ok(Some(table))
    }
}

/// Checks a file that is to be appended to, and finds what its columns hold.
pub fn examine(text: Text, options: Options, extension: &str, context: &Context) -> Result<(Arc<Sheet>, Schema)> {
    let sheet = Arc::new(Sheet::new(text, options, extension)?);
    let schema = schema::plan(&sheet, &run_survey(&sheet, context, |_| {})?, "")?;
    Ok((sheet, schema))
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

fn run_survey(sheet: &Arc<Sheet>, context: &Context, progress: impl Fn(u64)) -> Result<Survey> {
    let mut survey = Survey::new(sheet, sheet.header.rows_start);
    let mut tasks = OrderedTasks::new(context);
    let mut next = sheet.header.rows_start;
    loop {
        while !tasks.is_full() && next < sheet.text.size() {
            let (sheet, chunk) = (sheet.clone(), sheet.chunk_at(next)?);
            next = chunk.end;
            tasks.push(move || sheet.survey(chunk));
        }
        let Some(part) = tasks.pop()? else { return Ok(survey) };
        progress(part.chunk.end);
        survey.extend(sheet, part)?;
    }
}
