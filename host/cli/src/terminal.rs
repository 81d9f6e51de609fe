//! What the user sees and does while a job runs: the progress bar, Ctrl-C, and the two output streams.

use std::io::{self, Write};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use geoferry_data::{Error, Result};
use geoferry_formats::{LossPolicy, SessionOptions};
use geoferry_jobs::{CommonArguments, Job, describe_notice};
use indicatif::{ProgressBar, ProgressStyle};

const PROGRESS_STEPS: u64 = 1000;
/// What shells report for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Stops the job once it is set.
pub static CANCEL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Runs a job under a progress bar, which shows only on a terminal, and then tells its notices.
pub fn run_job<T>(
    common: &CommonArguments,
    loss_policy: LossPolicy,
    work: impl FnOnce(&Job) -> Result<T>,
) -> Result<T> {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {elapsed}").map_err(Error::bug)?;
    let bar = ProgressBar::new(PROGRESS_STEPS).with_style(style);
    let shared = bar.clone();
    let on_progress = Box::new(move |share| shared.set_position((share * PROGRESS_STEPS as f64) as u64));
    let (cancel, program) = (cancel_on_interrupt(), crate::program());
    let options = SessionOptions { cancel, on_progress: Some(on_progress), program, ..Default::default() };
    let job = Job::new(common, loss_policy, crate::program_folder().as_deref(), options)?;
    let outcome = work(&job);
    bar.finish_and_clear();
    job.notices().iter().for_each(|notice| say(&describe_notice(notice)));
    outcome
}

/// The first Ctrl-C lets the job clear up. The second does not wait, and the next run clears up instead.
fn cancel_on_interrupt() -> Arc<AtomicBool> {
    let handler = || {
        if CANCEL.swap(true, Ordering::Relaxed) {
            process::exit(INTERRUPTED);
        }
    };
    // Without a handler a signal still ends the run, and the next one clears up.
    crate::ffi::keeping_ignored_signals(|| drop(ctrlc::set_handler(handler)));
    CANCEL.clone()
}

/// Writes a line to standard error.
pub fn say(message: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{}", harmless(message));
}

/// Writes lines to standard output. A reader that has left, as `head` does, is no failure.
pub fn print(lines: &[String]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match lines.iter().try_for_each(|line| writeln!(stdout, "{}", harmless(line))) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::io(error)),
        _ => Ok(()),
    }
}

/// Names come from files, and a control character in one would be a command to the terminal. JSON stays valid.
fn harmless(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\n' => letter.to_string(),
        _ if letter.is_control() => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    };
    text.chars().map(shown).collect()
}

/// The rows with their cells lined up.
pub fn aligned<const N: usize>(indent: &str, rows: &[[String; N]]) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells: Vec<String> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.chars().count())))
            .collect();
        format!("{indent}{}", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
