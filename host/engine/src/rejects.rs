//! The file of the rows that were set aside.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_schema::DataType;
use geoferry_data::{Attribute, Error, ErrorKind, Feature, Layer, Packer, Result, Value};
use geoferry_formats::{Mode, Rejection, Session};
use geoferry_tables::Spool;

use crate::delivery::Delivery;
use crate::{Destination, Output};

const LAYER: &str = "rejects";
const BYTES_A_TABLE: usize = 4 << 20;

pub struct RejectsFile {
    delivery: Delivery,
    path: PathBuf,
    is_stale: bool,
}

impl RejectsFile {
    /// The rows of an earlier run are replaced only if the destination's mode is `Replace`.
    pub fn new(session: &Session, mut destination: Destination) -> Result<Self> {
        let is_stale = destination.path.exists();
        if destination.mode != Mode::Replace {
            if is_stale {
                let message = "it may hold the rejects of an earlier run; remove it, or name another file";
                return Err(Error::io(message).in_file(&destination.path));
            }
            destination.mode = Mode::Create;
        }
        // A loss in this file has nowhere to go, so it fails the job.
        let session = Arc::new(session.apart()?);
        let path = destination.path.clone();
        Ok(Self { path, delivery: Delivery::new(&session, &Arc::default(), Output::new(destination))?, is_stale })
    }

    /// What there is to publish: nothing if no row was set aside, and no earlier file says otherwise.
    pub(crate) fn write(mut self, session: &Session) -> Result<Option<Delivery>> {
        let (mut spool, mut packer) = (Spool::new(session), Packer::new(layer()));
        let mut is_empty = true;
        for rejection in session.take_rejects().sorted()? {
            packer.push(feature_of(rejection?));
            is_empty = false;
            if packer.bytes() >= BYTES_A_TABLE {
                spool.push(packer.take_table()?)?;
            }
        }
        if is_empty && !self.is_stale {
            return Ok(None);
        }
        if is_empty || packer.rows() > 0 {
            spool.push(packer.take_table()?)?;
        }
        let explain = |mut error: Error| {
            error.position_mut().file = Some(self.path.clone());
            // The usual remedies are the options that have led here.
            let is_loss = error.kind() == ErrorKind::Loss;
            error.reworded(|message| match message.split_once("; ").filter(|_| is_loss) {
                Some((what, _)) => format!("the rejects cannot be written: {what}; use a .csv or a .gpkg for them"),
                None => format!("the rejects cannot be written: {message}"),
            })
        };
        self.delivery.receive_spooled(spool).map_err(explain)?;
        Ok(Some(self.delivery))
    }

    /// Writes the file, and gives the second phase, which publishes it.
    pub fn prepare(self, session: &Session) -> Result<impl FnOnce(&mut Vec<PathBuf>) -> Result<()> + use<>> {
        let delivery = self.write(session)?;
        Ok(move |published: &mut Vec<PathBuf>| delivery.map_or(Ok(()), |delivery| delivery.publish(published)))
    }
}

fn layer() -> Layer {
    let names = ["reject_reason", "reject_file", "reject_layer", "reject_row", "reject_column", "reject_crs"];
    let attribute = |name| Attribute::new(name, if name == "reject_row" { DataType::Int64 } else { DataType::Utf8 });
    Layer::new(LAYER, names.map(attribute).into(), None)
}

fn feature_of(rejection: Rejection) -> Feature {
    let Rejection { reason, file, layer, row, column, values, wkt, crs } = rejection;
    let text = |value: Option<String>| value.map_or(Value::Null, Value::from);
    let mut feature = Feature::new(LAYER);
    feature.set("reject_reason", reason);
    feature.set("reject_file", file);
    feature.set("reject_layer", text(layer));
    feature.set("reject_row", row.map_or(Value::Null, |row| Value::Integer(row as i64)));
    feature.set("reject_column", text(column));
    feature.set("reject_crs", text(crs));
    for (mut name, value) in wkt.map(|wkt| ("WKT".to_owned(), Some(wkt))).into_iter().chain(values) {
        while *feature.get(&name) != Value::Missing {
            name.push('_');
        }
        feature.set(&name, text(value));
    }
    feature
}
