//! The writer: tables are encoded on all cores, and written in order, one feature a line.

mod append;
mod feature;
mod geometry;
mod output;

use std::ops::Range;
use std::sync::Arc;

use geoferry_plugin::{Context, Error, Loss, OrderedTasks, Result, Table, Target, Verdict, Writer, WriterSupport};

use self::feature::{Encoded, Encoder};
use self::geometry::Style;
use self::output::Output;

/// Bounds the text of one task, however large a table is.
const CELLS_A_TASK: usize = 1 << 15;

/// Writes one layer to one file.
pub struct GeoJsonWriter {
    context: Context,
    target: Target,
    /// Made from the first table, whose layer has the name and the CRS.
    started: Option<(Output, Arc<Encoder>)>,
    tasks: OrderedTasks<(Table, Encoded)>,
    /// Buffers that have been written. Reusing them spares the system's work of handing out fresh memory.
    spare: Vec<Vec<u8>>,
    has_geometry: bool,
    is_out_of_range: bool,
}

impl Writer for GeoJsonWriter {
    const SUPPORTS: &'static [WriterSupport] = &[
        WriterSupport::OnlyOneLayer,
        WriterSupport::OnlyLonLat,
        WriterSupport::Missing,
        WriterSupport::UtcOffsets,
        WriterSupport::Append,
    ];

    fn open(target: &Target, context: &Context) -> Result<Self> {
        Ok(Self {
            context: context.clone(),
            target: target.clone(),
            started: None,
            tasks: OrderedTasks::new(context),
            spare: Vec::new(),
            has_geometry: false,
            is_out_of_range: false,
        })
    }

    fn write(&mut self, table: Table) -> Result<()> {
        let encoder = match &self.started {
            Some((_, encoder)) => encoder.clone(),
            None => {
                let output = Output::start(&self.target, table.layer(), &self.context)?;
                let decimals = self.context.setting("DECIMALS").and_then(|decimals| decimals.parse().ok());
                let style = Style { keeps_winding: self.context.flag("KEEP_WINDING", false), decimals };
                let encoder = Arc::new(Encoder::new(table.layer().clone(), output.framing, style));
                self.started.insert((output, encoder)).1.clone()
            }
        };
        let rows_a_task = (CELLS_A_TASK / (table.columns().len() + 2)).max(1);
        for start in (0..table.rows()).step_by(rows_a_task) {
            let rows = start..table.rows().min(start + rows_a_task);
            let (table, encoder, buffer) = (table.clone(), encoder.clone(), self.spare.pop().unwrap_or_default());
            self.tasks.push(move || encoder.encode(&table, rows, buffer).map(|encoded| (table, encoded)));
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
        let (output, encoder) = self.started.take().ok_or(Error::bug("the writer was given no table"))?;
        if self.has_geometry && encoder.layer.crs().is_none() {
            self.context.warn(if self.is_out_of_range {
                "the coordinate system is unknown and the coordinates are not longitude and latitude, so other \
                 programs will misplace this GeoJSON; name the system with --from-crs"
            } else {
                "the coordinate system is unknown, so coordinates were written as they are, and will be taken for \
                 longitude and latitude; name the system with --from-crs"
            });
        }
        output.finish()
    }
}

impl GeoJsonWriter {
    /// Losses are reported here rather than in the tasks, so that they come in the order of the rows.
    fn write_oldest(&mut self) -> Result<()> {
        let (Some((table, encoded)), Some((output, _))) = (self.tasks.pop()?, &mut self.started) else { return Ok(()) };
        let mut left_out: Range<usize> = 0..0;
        for change in &encoded.changes {
            if change.text == left_out {
                continue;
            }
            let loss = match change.attribute {
                Some(index) => Loss::of_value(&table.layer().attributes[index].name, change.what),
                None => Loss::of_geometry(change.what),
            };
            let loss = loss.with_remedy("write a format that holds such numbers, such as GeoPackage");
            if self.context.report_loss(&table, change.row, loss)? == Verdict::LeaveRowOut {
                output.write_features(&encoded.text[left_out.end..change.text.start])?;
                left_out = change.text.clone();
            }
        }
        output.write_features(&encoded.text[left_out.end..])?;

        let counts = &encoded.geometries;
        self.context.adapted("GeoJSON has no measures, so M was dropped from geometries", counts.measured);
        self.context.adapted("triangles, TINs and polyhedral surfaces were written as polygons", counts.surfaces);
        self.context.adapted("empty points were left out of multipoints", counts.empty_points);
        self.context.adapted("GeoJSON has no bytes, so they were written as hexadecimal text", encoded.byte_values);
        self.has_geometry |= counts.written > 0;
        self.is_out_of_range |= counts.is_out_of_range;
        self.spare.push(encoded.text);
        Ok(())
    }
}
