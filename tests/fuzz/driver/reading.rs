//! The targets that read a file to its end, through the host and a real plugin.

use std::path::Path;
use std::sync::Arc;

use geoferry_catalogue::{Catalogue, Direction};
use geoferry_formats::{Dataset, ReadScope, Reader, Session, SessionOptions, admit, check_library, read_schema};
use geoferry_plugin::geometry::Envelope;
use geoferry_plugin::{Result, Search, SearchKind};

use crate::{Target, assert_no_bug, explain, files};

/// A format and its settings, among which `bbox` stands for a search.
type Way = (&'static str, &'static str);

/// The input's length picks one, so that an input is a file with nothing added.
fn ways(target: &str) -> &'static [Way] {
    match target {
        "csv" => &[
            ("CSV2", ""),
            ("CSV2", "CHUNK_BYTES=23 BAD_GEOMETRY=null"),
            ("CSV2", "DECIMAL=comma DATE_ORDER=DMY NULL_TEXT=NA EMPTY_ROWS=keep BAD_GEOMETRY=null"),
            ("CSV2", "ENCODING=shift_jis HEADER=none SEPARATOR=space CHUNK_BYTES=50"),
            ("CSV2", "ENCODING=windows-1252 HEADER=2 DATE_ORDER=MDY X_COLUMN=x Y_COLUMN=y Z_COLUMN=z"),
        ],
        "excel" => &[
            ("XLSX", ""),
            ("XLSX", "MERGED_CELLS=fill HIDDEN_SHEETS=read ERROR_CELLS=text BAD_GEOMETRY=null"),
            ("XLSX", "HEADER=none LAST_ROW=9 EMPTY_ROWS=keep INFER_TYPES=no"),
        ],
        "flatgeobuf" => &[("FLATGEOBUF", ""), ("FLATGEOBUF", "bbox")],
        "geojson" => &[("GEOJSON", ""), ("GEOJSONSEQ", ""), ("GEOJSON", "INFER_TYPES=no")],
        "gpx" => &[("GPX", ""), ("GPX", "METADATA=Yes")],
        "json" => &[
            ("JSON", ""),
            ("JSON", "FLATTEN=yes"),
            ("JSON", r#"QUERY=json["items"][*] FLATTEN=yes LAYER=rows"#),
            ("JSON", "QUERY=json[*][0] GEOMETRY=none"),
        ],
        "parquet" => {
            &[("PARQUET", ""), ("PARQUET", "bbox"), ("PARQUET", "TRUST_GEOMETRY_TYPES=no INT96_UNIT=nanoseconds")]
        }
        "shapefile" => {
            &[("SHAPEFILE", ""), ("SHAPEFILE", "CHECK_ALL_ROWS=yes CHUNK_BYTES=100"), ("SHAPEFILE", "ENCODING=932")]
        }
        other => panic!("there is no target {other}"),
    }
}

const SHAPEFILE_PARTS: [&str; 7] = ["in.shp", "in.dbf", "in.shx", "in.prj", "in.cpg", "in.dbt", "in.fpt"];

pub fn target(formats: &Path, target: &str) -> Target {
    let folder = if target == "json" { "plain" } else { target };
    let (ways, catalogue) = (ways(target), Catalogue::scan(&[formats.join(folder)]));
    let dataset_for = |(name, settings): &Way| {
        let format = catalogue.by_name(name).expect("the format is built");
        check_library(&format, Direction::Read).expect("the plugin loads");
        let pairs = settings.split(' ').filter_map(|setting| setting.split_once('='));
        let given = Vec::from_iter(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let settings = format.resolve_settings(Direction::Read, &given).expect("the format has these settings");
        let file = format!("in.{}", format.extensions.first().map_or(target, String::as_str));
        Dataset { settings, ..Dataset::new(format, file.into()) }
    };
    let datasets = Vec::from_iter(ways.iter().map(dataset_for));
    let session = Session::new(SessionOptions { threads: Some(1), ..SessionOptions::default() }).expect("a thread");

    Box::new(move |input| {
        let index = input.len() % ways.len();
        let ((format, settings), mut dataset) = (ways[index], datasets[index].clone());
        let file = dataset.location.to_str().expect("a name of ours");
        files::clear();
        match format {
            "XLSX" => files::write(file, &files::zipped(input)),
            "SHAPEFILE" => {
                let first = files::write_parts(input, &SHAPEFILE_PARTS);
                let Some(file @ ("in.shp" | "in.dbf")) = first else { return };
                (dataset.location, dataset.shown) = (file.into(), file.into());
            }
            _ => files::write(file, input),
        }
        explain(|| format!("reading {} as {format} {settings}", dataset.location.display()));
        if let Err(error) = read(&session, &dataset, settings == "bbox") {
            assert_no_bug(&error);
            assert!(error.position().file.is_some(), "this names no file: {error}");
        }
    })
}

fn read(session: &Arc<Session>, dataset: &Dataset, searches: bool) -> Result<()> {
    let mut reader = Reader::open(session, dataset, &ReadScope::default())?;
    if searches {
        // As the engine does before it searches.
        read_schema(session, dataset, &[])?;
        let envelope = Envelope::new(0.0, 0.0, 5.0, 5.0);
        reader.search(&Search::new(SearchKind::EnvelopeIntersects { envelope, ordered: false }))?;
    }
    while let Some(table) = reader.read()? {
        let table = admit(table)?;
        explain(|| format!("{} rows of {}", table.rows(), table.layer().name));
    }
    reader.close()
}
