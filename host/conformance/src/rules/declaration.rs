//! The text files against the library.

use std::sync::{Mutex, PoisonError};

use geoferry_catalogue::{DatasetType, Direction};
use geoferry_formats::{MappingFile, PluginReader, PluginWriter, Services, Target, check_library};

use crate::bench::{Bench, Outcome, name_of};

pub(super) fn entry_points(bench: &Bench) -> Outcome {
    let (format, journal) = (bench.format(), bench.journal);
    if let Err(problem) = format.library() {
        journal.fail(&problem.to_string(), "Build the library into the folder of the .db, or correct the file named.");
        return Ok(());
    }
    let db = name_of(&format.db_file);
    if format.dataset_type == DatasetType::File && format.extensions.is_empty() {
        journal.note(&format!("the FILTER in {db} names no extension, so users will need --from and --to"));
    }
    // Whether a module has a create function shows when that is called.
    let [reads, writes] =
        if format.python_module.is_some() { [format.reads, format.writes] } else { exports(bench, &db)? };

    journal.doing("making an object to see its methods");
    let (session, nowhere) = (bench.session()?, bench.new_folder()?.join("unopened"));
    if reads {
        let dataset = bench.source(&nowhere);
        let mapping = MappingFile::for_reader(&dataset, &[], None);
        keep(PluginReader::create(Services::new(&session, &dataset, mapping))?);
    }
    if writes {
        let dataset = bench.destination(&nowhere);
        let services = Services::new(&session, &dataset, MappingFile::for_writer(&dataset));
        keep(PluginWriter::create(services.with_target(Target::default()))?);
    }
    Ok(())
}

/// Whether the reader, and the writer, are both declared and exported.
fn exports(bench: &Bench, db: &str) -> Outcome<[bool; 2]> {
    let (format, journal) = (bench.format(), bench.journal);
    let (reader, writer) = (check_library(format, Direction::Read), check_library(format, Direction::Write));
    let (declared, other) = if format.reads { (&reader, &writer) } else { (&writer, &reader) };
    if let (Err(error), Err(_)) = (declared, other) {
        return Err(error.clone().into());
    }
    let sides = [("FME_createReader", format.reads, reader), ("FME_createWriter", format.writes, writer)];
    for (symbol, is_declared, found) in &sides {
        match (is_declared, found) {
            (true, Err(_)) => journal.fail(
                &format!("the DIRECTION in {db} needs {symbol}, which the library does not export"),
                &format!("Export {symbol}, or set DIRECTION, the fourth column, to INPUT or OUTPUT."),
            ),
            // Several formats may share a library, so this is no fault.
            (false, Ok(())) => {
                journal.note(&format!("{symbol} is exported, but the DIRECTION in {db} leaves it unused"))
            }
            _ => {}
        }
    }
    Ok(sides.map(|(_, is_declared, found)| is_declared && found.is_ok()))
}

/// Destroying an unopened object has a rule, and advice, of its own. Forgetting it would look like the plugin's leak.
fn keep(object: impl Send + 'static) {
    static KEPT: Mutex<Vec<Box<dyn Send>>> = Mutex::new(Vec::new());
    KEPT.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(object));
}
