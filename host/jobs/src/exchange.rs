//! Jobs from 1Exchange. `docs/exchange.md` describes them.

mod metadata;
mod summary;

use std::path::PathBuf;

use clap::Args;
use geoferry_data::{Error, Result};

pub(crate) use self::metadata::Metadata;
pub use self::summary::Summary;
use crate::{JobFile, RunArguments};

const RESOURCES: &str = "FME_SHAREDRESOURCE_DATA";
pub(crate) const SUMMARY: &str = "summary.json";
pub(crate) const FOLDERS: [&str; 3] = ["INPUT_FOLDER", "OUTPUT_FOLDER", RESOURCES];

/// What `exchange` takes.
#[derive(Args, Clone, Debug)]
pub struct ExchangeArguments {
    /// The folder with job-metadata.xml and any uploaded changes
    #[arg(long = "INPUT_FOLDER", value_name = "DIR")]
    input_folder: String,

    /// The folder for summary.json and any downloaded features
    #[arg(long = "OUTPUT_FOLDER", value_name = "DIR")]
    output_folder: String,

    /// What $(FME_SHAREDRESOURCE_DATA) stands for, also in those two [default: the environment variable of this name]
    #[arg(long = RESOURCES, value_name = "DIR")]
    resources: Option<String>,

    #[command(flatten)]
    run: RunArguments,
}

pub(crate) struct Exchange {
    pub metadata: Metadata,
    pub output_folder: PathBuf,
}

fn resources_or_usual(given: Option<&str>) -> Option<String> {
    given.map(str::to_owned).or_else(|| std::env::var(RESOURCES).ok()).filter(|folder| !folder.is_empty())
}

/// The folder that 1Exchange means by a value of `INPUT_FOLDER` or `OUTPUT_FOLDER`.
pub fn exchange_folder(written: &str, resources: Option<&str>) -> Result<PathBuf> {
    let Some(rest) = written.strip_prefix(&format!("$({RESOURCES})")) else {
        return if written.is_empty() { Err(Error::usage("a folder's name is empty")) } else { Ok(written.into()) };
    };
    let root = resources_or_usual(resources).ok_or_else(|| {
        Error::usage(format!("$({RESOURCES}) has no value; give --{RESOURCES} DIR, or set the environment variable"))
    })?;
    Ok(rest.split(['/', '\\']).filter(|part| !part.is_empty()).fold(root.into(), |path: PathBuf, part| path.join(part)))
}

impl ExchangeArguments {
    /// Fails if the metadata is missing or tells of a conflict.
    pub fn load(&self) -> Result<JobFile> {
        let [input, output] =
            [&self.input_folder, &self.output_folder].map(|own| exchange_folder(own, self.resources.as_deref()));
        let (input, output_folder) = (input?, output?);
        let metadata = Metadata::read(&input.join("job-metadata.xml"))?;
        metadata.check_for_conflict()?;
        let resources = resources_or_usual(self.resources.as_deref()).map(PathBuf::from);
        let mut run = self.run.clone();
        for (name, folder) in FOLDERS.into_iter().zip([Some(&input), Some(&output_folder), resources.as_ref()]) {
            // With a final separator, both "$(NAME)file" and "$(NAME)/file" are inside the folder.
            run.macros.extend(folder.map(|folder| (name.to_owned(), folder.join("").display().to_string())));
        }
        JobFile::load_for(&run, Some(Exchange { metadata, output_folder }))
    }
}
