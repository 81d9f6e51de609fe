//! A reader's searches against the host's own filters.

mod searches;

use std::collections::HashMap;
use std::path::Path;

use geoferry_data::{Feature, Result, SearchKind};

use self::searches::Trial;
pub(super) use self::searches::trials;
use super::properties::offered;
use crate::bench::{Bench, Outcome, name_of, of_call, skipped};
use crate::reading::{Reading, describe_row};

const RESTART_FIX: &str = "set_constraints starts reading again from the first row and replaces any earlier search. Before open, keep the search for open.";

pub(super) fn against_host(bench: &Bench) -> Outcome {
    let mut has_run = false;
    for sample in bench.samples()? {
        bench.journal.doing(&format!("reading {}", name_of(&sample)));
        let rows = Reading::whole(bench, &sample)?;
        let mut reader = Reading::create(bench, &sample)?.plugin;
        let search_types = offered(&mut reader, "fme_search_type");
        if search_types.is_empty() || !reader.takes_constraints() {
            return skipped("the reader offers no search, so the host does all filtering");
        }
        for search_type in search_types {
            let trials = trials(&search_type, &offered(&mut reader, &search_type), &rows)?;
            if trials.is_empty() {
                bench.journal.note(&format!("{search_type} was not tried: the host has nothing to compare it with"));
            }
            has_run |= !trials.is_empty();
            run_trials(bench, &sample, &rows, &trials)?;
        }
    }
    if has_run { Ok(()) } else { skipped("no search on offer could be tried") }
}

fn run_trials(bench: &Bench, sample: &Path, rows: &[Feature], trials: &[Trial]) -> Result<()> {
    let mut sound = Vec::new();
    for trial in trials {
        bench.journal.doing(&format!("searching {} for {}", name_of(sample), trial.wording));
        let mut reading = Reading::opened(bench, sample)?;
        match search(&mut reading, trial, rows)? {
            Some(seen) => bench.journal.fail(&format!("{} gave {seen}", trial.wording), trial.fix),
            None => sound.push(trial),
        }
        reading.close()?;
    }
    // A search that is wrong anyway would tell nothing about restarting.
    let (Some(widest), Some(narrow)) = (sound.first(), sound.iter().rfind(|trial| !trial.expected.is_empty())) else {
        return Ok(());
    };
    let report = |moment: &str, trial: &Trial, seen: Option<String>| {
        seen.inspect(|seen| bench.journal.fail(&format!("set {moment}, {} gave {seen}", trial.wording), RESTART_FIX));
    };

    bench.journal.doing("setting constraints before open");
    let mut reading = Reading::create(bench, sample)?;
    constrain(&mut reading, narrow)?;
    reading.open()?;
    report("before open", narrow, mistake(narrow, rows, &reading.rest()?));

    bench.journal.doing("setting constraints after the end");
    report("after GF_END", widest, search(&mut reading, widest, rows)?);
    reading.close()?;
    drop(reading);

    bench.journal.doing("setting constraints midway");
    let mut reading = Reading::opened(bench, sample)?;
    reading.piece()?;
    report("midway", widest, search(&mut reading, widest, rows)?);
    reading.close()
}

fn constrain(reading: &mut Reading, trial: &Trial) -> Result<()> {
    reading.plugin.set_constraints(trial.search.to_feature()).map_err(of_call("set_constraints"))
}

fn search(reading: &mut Reading, trial: &Trial, rows: &[Feature]) -> Result<Option<String>> {
    constrain(reading, trial)?;
    Ok(mistake(trial, rows, &reading.rest()?))
}

/// What is wrong with the rows that a search found among `rows`.
pub(super) fn mistake(trial: &Trial, rows: &[Feature], found: &[Feature]) -> Option<String> {
    let describe = |row: &Feature| describe_row(row, trial.search.needed_attributes.as_deref());
    let described = |indexes: &[usize]| Vec::from_iter(indexes.iter().map(|index| describe(&rows[*index])));
    let (expected, allowed) = (described(&trial.expected), described(&trial.allowed));
    let found = Vec::from_iter(found.iter().map(describe));
    let counts = format!("{} rows where the host keeps {}", found.len(), expected.len());
    if let Some(row) = first_surplus(&expected, &found) {
        return Some(format!("{counts}, and lacks {row:.160}"));
    }
    if let Some(row) = first_surplus(&found, &allowed) {
        return Some(format!("{counts}, and should not have {row:.160}"));
    }
    let is_ordered = matches!(trial.search.kind, SearchKind::EnvelopeIntersects { ordered: true, .. });
    let mut in_order = allowed.iter();
    let misplaced = found.iter().find(|row| is_ordered && !in_order.any(|next| next == *row))?;
    Some(format!("{misplaced:.160} out of the order of a plain read"))
}

/// The first of `rows` that `others` has less often.
fn first_surplus<'a>(rows: &'a [String], others: &[String]) -> Option<&'a String> {
    let mut left: HashMap<&String, isize> = HashMap::new();
    others.iter().for_each(|row| *left.entry(row).or_default() += 1);
    let index = rows.iter().position(|row| {
        let count = left.entry(row).or_default();
        *count -= 1;
        *count < 0
    });
    index.map(|index| &rows[index])
}
